//! Cards and moves, and their notation.

use std::fmt;
use std::str::FromStr;

/// Text that is not a card or a move.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct NotationError(String);

impl fmt::Display for NotationError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{:?} is not a card: write one like 3S, TH or JK", self.0)
    }
}

impl std::error::Error for NotationError {}

/// A card's face. These compare in the classic order, which house rules and revolutions can change.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Rank {
    Three,
    Four,
    Five,
    Six,
    Seven,
    Eight,
    Nine,
    Ten,
    Jack,
    Queen,
    King,
    Ace,
    Two,
    Joker,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Suit {
    Clubs,
    Diamonds,
    Hearts,
    Spades,
}

const RANKS: [Rank; 13] = {
    use Rank::*;
    [Three, Four, Five, Six, Seven, Eight, Nine, Ten, Jack, Queen, King, Ace, Two]
};
const SUITS: [Suit; 4] = [Suit::Clubs, Suit::Diamonds, Suit::Hearts, Suit::Spades];
const RANK_LETTERS: &str = "3456789TJQKA2";
const SUIT_LETTERS: &str = "CDHS";

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Card {
    pub rank: Rank,
    /// `None` for a joker.
    pub suit: Option<Suit>,
}

impl Card {
    pub const JOKER: Card = Card { rank: Rank::Joker, suit: None };

    /// One deck without jokers, lowest first.
    pub(crate) fn deck() -> impl Iterator<Item = Card> {
        RANKS.into_iter().flat_map(|rank| SUITS.map(|suit| Card { rank, suit: Some(suit) }))
    }
}

impl FromStr for Card {
    type Err = NotationError;

    fn from_str(text: &str) -> Result<Self, NotationError> {
        let find = |letters: &str, letter: &u8| letters.bytes().position(|known| known == *letter);
        match text.to_ascii_uppercase().replace("10", "T").as_bytes() {
            b"JK" => Some(Card::JOKER),
            [rank, suit] => find(RANK_LETTERS, rank)
                .zip(find(SUIT_LETTERS, suit))
                .map(|(rank, suit)| Card { rank: RANKS[rank], suit: Some(SUITS[suit]) }),
            _ => None,
        }
        .ok_or_else(|| NotationError(text.to_owned()))
    }
}

impl fmt::Display for Card {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match (RANK_LETTERS.chars().nth(self.rank as usize), self.suit) {
            (Some(rank), Some(suit)) => write!(f, "{rank}{}", char::from(SUIT_LETTERS.as_bytes()[suit as usize])),
            _ => f.write_str("JK"),
        }
    }
}

impl fmt::Debug for Card {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// Read cards with spaces or commas between them: `"3S 3H TD"`.
pub fn parse_cards(text: &str) -> Result<Vec<Card>, NotationError> {
    words(text).map(str::parse).collect()
}

pub(crate) fn format_cards(cards: &[Card]) -> String {
    cards.iter().map(Card::to_string).collect::<Vec<_>>().join(" ")
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|letter: char| letter.is_whitespace() || letter == ',').filter(|word| !word.is_empty())
}

/// Some cards, or a pass. Read one with `"7S JK=7".parse()`, and write it with `to_string()`.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Move {
    cards: Vec<Card>,
    /// Also holds what each wild card stands for. Empty for a pass.
    notation: String,
}

impl Move {
    pub const PASS: Move = Move { cards: Vec::new(), notation: String::new() };

    /// The play of these cards. A wild card takes its strongest legal reading.
    pub fn of(cards: &[Card]) -> Move {
        Move { cards: cards.to_vec(), notation: format_cards(cards) }
    }

    /// The cards that leave the hand.
    pub fn cards(&self) -> &[Card] {
        &self.cards
    }

    pub fn is_pass(&self) -> bool {
        self.cards.is_empty()
    }
}

impl FromStr for Move {
    type Err = NotationError;

    fn from_str(text: &str) -> Result<Self, NotationError> {
        if text.trim().eq_ignore_ascii_case("pass") {
            return Ok(Move::PASS);
        }
        let mut cards = Vec::new();
        let mut notation = Vec::new();
        for word in words(text) {
            let (face, meaning) = word.split_at(word.find('=').unwrap_or(word.len()));
            let card: Card = face.parse()?;
            cards.push(card);
            notation.push(format!("{card}{}", meaning.to_ascii_uppercase()));
        }
        if cards.is_empty() {
            return Err(NotationError(text.to_owned()));
        }
        Ok(Move { cards, notation: notation.join(" ") })
    }
}

impl fmt::Display for Move {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(if self.is_pass() { "pass" } else { &self.notation })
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
        for (text, culprit) in [("3S 1H", "1H"), ("", ""), ("é", "é"), ("3S pass", "pass")] {
            assert_eq!(text.parse::<Move>(), Err(NotationError(culprit.to_owned())));
        }
    }
}
