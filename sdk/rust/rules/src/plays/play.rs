//! What every family of plays has in common.

use std::fmt;
use std::ops::Range;

use crate::ranking::WILD_TWOS;
use crate::rules::Plays;
use crate::{Card, Hand, Move, Rulebook, Unit};

/// Big Two's five kinds come last, from low to high.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Kind {
    #[default]
    Set,
    Sequence,
    Straight,
    Flush,
    FullHouse,
    FourOfAKind,
    StraightFlush,
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let names = ["set", "sequence", "straight", "flush", "full house", "four of a kind", "straight flush"];
        f.write_str(names[*self as usize])
    }
}

/// Cards that go together, with every wild card settled, or a pass. [`Rulebook::move_of`] writes one out.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[repr(C)]
pub struct Play {
    /// As in [`Hand`].
    pub(crate) low: u64,
    /// The upper bits of the hand, which only a set has: four for its rank, then four for wild 2s.
    pub(crate) high: u8,
    pub(crate) jokers: u8,
    pub kind: Kind,
    /// Of two plays of one kind and size, the higher has the greater key, unless there is a revolution.
    pub key: u8,
    /// A sequence's lowest rank without revolution; else the rank that decides the play.
    pub rank: u8,
    pub size: u8,
    /// How many of its cards stand for another.
    pub wilds: u8,
    /// Under `suit_lock`, a bit for the place of each of its suits.
    pub suits: u8,
}

impl Play {
    /// At an offer, this stands for declining it.
    pub const PASS: Play =
        Play { low: 0, high: 0, jokers: 0, kind: Kind::Set, key: 0, rank: 0, size: 0, wilds: 0, suits: 0 };

    #[inline]
    pub fn is_pass(self) -> bool {
        self.size == 0
    }

    /// The cards that leave the hand.
    #[inline]
    pub fn cards(self) -> Hand {
        let high = match u64::from(self.high) {
            0 => 0,
            high => (high & 15) << (4 * self.rank) | (high >> 4) << (4 * WILD_TWOS),
        };
        Hand { low: self.low, high, jokers: self.jokers }
    }

    /// The ranks that it counts as.
    #[inline]
    pub fn ranks(self) -> Range<u8> {
        self.rank..self.rank + if self.kind == Kind::Sequence { self.size } else { 1 }
    }

    #[inline]
    pub(crate) fn with_cards(self, cards: Hand) -> Play {
        let high = match cards.high {
            0 => 0,
            high => (high >> (4 * self.rank) & 15 | (high >> (4 * WILD_TWOS) & 15) << 4) as u8,
        };
        Play { low: cards.low, high, jokers: cards.jokers, ..self }
    }
}

impl Rulebook {
    /// Whether any rule looks at a card's suit.
    fn suit_matters(&self, unit: Unit) -> bool {
        self.every_suit_matters() || self.spade_three == 1 << unit
    }

    #[inline]
    fn every_suit_matters(&self) -> bool {
        self.rules.plays == Plays::BigTwo || self.rules.sequences || self.rules.suit_lock
    }

    /// Cards that agree in this play alike.
    pub fn card_likeness(&self, unit: Unit) -> u8 {
        if unit != Hand::JOKER && self.suit_matters(unit) { unit } else { 128 + unit / 4 }
    }

    /// What the rules see of a play. Of the plays that agree in this, only one is listed as legal.
    #[inline]
    pub fn likeness(&self, play: Play) -> Play {
        if self.every_suit_matters() {
            play
        } else {
            play.with_cards(Hand { jokers: play.jokers, ..play.cards().among(self.spade_three) })
        }
    }

    /// A play as it would be recorded.
    pub fn move_of(&self, play: Play) -> Move {
        let (ranking, cards) = (&self.ranking, play.cards());
        let mut written = Move::PASS;
        if play.kind == Kind::Sequence {
            for unit in play.ranks().map(|rank| 4 * rank + play.low.trailing_zeros() as u8 % 4) {
                match cards.count(unit) {
                    0 => written.push(Card::JOKER, ranking.card(unit).to_string()),
                    _ => written.push(ranking.card(unit), String::new()),
                }
            }
            return written;
        }
        let wilds = if play.wilds > 0 { self.wilds_in(cards) } else { Hand::EMPTY };
        for unit in (cards - wilds).units() {
            written.push(ranking.card(unit), String::new());
        }
        let held = play.low.unbounded_shr(4 * u32::from(play.rank)) as u8;
        let mut taken = ranking.suits_in(play.suits & !held);
        for unit in wilds.units() {
            let symbol = ranking.faces[usize::from(play.rank)].letter();
            let meaning = [Some(symbol), taken.next().map(|suit| suit.letter())];
            written.push(ranking.card(unit), meaning.into_iter().flatten().collect());
        }
        written
    }
}
