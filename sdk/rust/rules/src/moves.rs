//! Moves and their notation: `3S 3H`, `7S JK=7`, `pass`.

use std::fmt;
use std::str::FromStr;

use crate::cards::{Card, NotationError, words};

/// Some cards, or a pass. Read one with `"7S JK=7".parse()`, and write it with `to_string()`.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Move {
    pub(crate) cards: Vec<Card>,
    pub(crate) stands_for: Vec<String>,
}

impl Move {
    pub const PASS: Move = Move { cards: Vec::new(), stands_for: Vec::new() };

    /// The play of these cards. A wild card takes its strongest legal reading.
    pub fn of(cards: &[Card]) -> Move {
        Move { cards: cards.to_vec(), stands_for: vec![String::new(); cards.len()] }
    }

    /// The cards that leave the hand.
    pub fn cards(&self) -> &[Card] {
        &self.cards
    }

    /// For each card, what follows its `=`, such as `7` or `7H`; empty for a card that is itself.
    pub fn stands_for(&self) -> &[String] {
        &self.stands_for
    }

    pub fn is_pass(&self) -> bool {
        self.cards.is_empty()
    }

    pub(crate) fn push(&mut self, card: Card, meaning: String) {
        self.cards.push(card);
        self.stands_for.push(meaning);
    }
}

impl FromStr for Move {
    type Err = NotationError;

    fn from_str(text: &str) -> Result<Self, NotationError> {
        let mut read = Move::PASS;
        if text.trim().eq_ignore_ascii_case("pass") {
            return Ok(read);
        }
        for word in words(text) {
            let (face, meaning) = word.split_once('=').unwrap_or((word, ""));
            let meaning = meaning.to_ascii_uppercase().replace("10", "T");
            let meant = if meaning.len() == 1 { format!("{meaning}S") } else { meaning.clone() };
            if face != word && !meant.parse().is_ok_and(|card: Card| card != Card::JOKER) {
                return Err(NotationError(word.to_owned()));
            }
            read.push(face.parse()?, meaning);
        }
        if read.is_pass() { Err(NotationError(text.to_owned())) } else { Ok(read) }
    }
}

impl fmt::Display for Move {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let word = |(card, meaning): (&Card, &String)| match meaning.as_str() {
            "" => card.to_string(),
            _ => format!("{card}={meaning}"),
        };
        let words: Vec<_> = self.cards.iter().zip(&self.stands_for).map(word).collect();
        if self.is_pass() { f.pad("pass") } else { f.pad(&words.join(" ")) }
    }
}

impl fmt::Debug for Move {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Rank, Suit};

    #[test]
    fn every_card_reads_back_as_itself() {
        for card in Card::deck().chain([Card::JOKER]) {
            assert_eq!(card.to_string().parse(), Ok(card));
        }
    }

    #[test]
    fn a_wild_card_keeps_its_meaning() {
        let play: Move = "10s, jk=t".parse().unwrap();
        assert_eq!(play.to_string(), "TS JK=T");
        assert_eq!(play.cards(), [Card { rank: Rank::Ten, suit: Some(Suit::Spades) }, Card::JOKER]);
    }

    #[test]
    fn bad_notation_is_named() {
        for (text, culprit) in [("3S 1H", "1H"), ("", ""), ("é", "é"), ("3S pass", "pass"), ("JK=X", "JK=X")] {
            assert_eq!(text.parse::<Move>(), Err(NotationError(culprit.to_owned())));
        }
    }
}
