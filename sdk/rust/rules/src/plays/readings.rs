//! The plays that a written move can mean, in any family.

use crate::errors::illegal;
use crate::rules::Plays;
use crate::{Card, Error, Hand, Move, Pile, Play, Rulebook};

impl Rulebook {
    /// The strongest reading of a move that may go on the pile, whoever holds its cards.
    pub fn read(&self, pile: Pile, written: &Move) -> Result<Play, Error> {
        if written.is_pass() {
            return Ok(Play::PASS);
        }
        if !self.ranking.missing(self.deck, written.cards()).is_empty() {
            return illegal(format!("the deck of these rules does not hold {written}"));
        }
        self.judge(pile, written, false, true)
    }

    /// The strongest legal reading of cards that a seat holds. `bombs` is whether it may play a bomb.
    pub(crate) fn judge(&self, pile: Pile, written: &Move, out_of_turn: bool, bombs: bool) -> Result<Play, Error> {
        let mut objections = Vec::new();
        for play in self.readings(written, pile.reversed)? {
            match self.objection(pile, play, out_of_turn) {
                Some(objection) => objections.push(objection),
                None if bombs || !self.is_bomb(pile, play) => return Ok(play),
                None => objections.push("a bomb may not be led while the hand has another lead".into()),
            }
        }
        illegal(format!("{written} cannot be played: {}", objections[0]))
    }

    /// Sets before sequences, strongest first. There is at least one.
    fn readings(&self, written: &Move, reversed: bool) -> Result<Vec<Play>, Error> {
        let cards = self.ranking.pack(written.cards());
        let alone = cards.bits() == 0;
        let wilds = if alone { Hand::EMPTY } else { self.wilds_in(cards) };
        for (&card, meaning) in written.cards().iter().zip(written.stands_for()) {
            if !meaning.is_empty() && wilds.count(self.ranking.unit(card)) == 0 {
                let why = if alone { "jokers played alone are the joker rank" } else { "it is not wild" };
                return illegal(format!("{card} cannot stand for {meaning}: {why}"));
            }
        }
        let mut plays = self.read_sets(cards - wilds, wilds);
        plays.extend(self.read_sequences(cards - wilds, wilds.jokers, reversed));
        plays.extend(self.read_five(cards));
        if plays.is_empty() {
            return illegal(format!("{written} is not {}", self.shapes()));
        }
        plays.retain(|&play| self.agrees(play, written.stands_for()));
        if plays.is_empty() {
            return illegal(format!("a wild card in {written} cannot stand for that beside the other cards"));
        }
        Ok(plays)
    }

    fn shapes(&self) -> String {
        if self.rules.plays == Plays::BigTwo {
            let sets = if self.rules.triples { "a single, a pair, a triple" } else { "a single, a pair" };
            return format!("{sets}, a straight, a flush, a full house or four of a kind with a fifth card");
        }
        format!("a set of one rank{}", if self.rules.sequences { " or a sequence of one suit" } else { "" })
    }

    /// Whether each stated meaning has a wild card of its own in `play`.
    fn agrees(&self, play: Play, meanings: &[String]) -> bool {
        let mut stated: Vec<&String> = meanings.iter().filter(|meaning| !meaning.is_empty()).collect();
        stated.sort_by_key(|meaning| std::cmp::Reverse(meaning.len()));
        let mut unused = if stated.is_empty() { Vec::new() } else { self.move_of(play).stands_for };
        stated.into_iter().all(|meaning| {
            // A needless suit is ignored, unless it names a card of another rank, such as a red 3.
            let is_barred = |card: Card| !self.wild_ranks().contains(&(self.ranking.unit(card) / 4));
            let fit = unused.iter().position(|other| other.starts_with(meaning) || *other == meaning[..1]);
            !meaning.parse().is_ok_and(is_barred) && fit.map(|index| unused.remove(index)).is_some()
        })
    }
}
