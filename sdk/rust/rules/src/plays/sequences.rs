//! Sequences: three or more cards of one suit in a row.

use crate::plays::answers::sequence_fits;
use crate::{Hand, Kind, Pile, Play, Rulebook, Unit, ones};

const SHORTEST: u8 = 3;
const RANKS: u8 = 13;
const MOST_JOKERS: usize = 6;

impl Rulebook {
    /// Adds every sequence in a hand that may go on the pile, in no order.
    #[inline]
    pub(crate) fn list_sequences(&self, pile: Pile, hand: Hand, plays: &mut Vec<Play>) {
        let (held, jokers) = (hand.bits(), usize::from(self.wilds_in(hand).jokers));
        // For each number of jokers, the first units of the runs that lack no more cards than that.
        let mut starts = [u64::MAX; MOST_JOKERS + 1];
        for size in 1..=if pile.size > 0 { pile.size } else { RANKS } {
            let last = held >> (4 * (size - 1));
            for used in (1..=jokers).rev() {
                starts[used] = starts[used] & last | starts[used - 1];
            }
            starts[0] &= last;
            let fitting = starts[jokers] & ((1 << (4 * (RANKS + 1 - size))) - 1);
            if fitting == 0 {
                return;
            }
            if size >= SHORTEST.max(pile.size) {
                for start in ones(fitting) {
                    let play = self.sequence(start, size, held & (Hand::RANKS >> (64 - 4 * size)) << start);
                    if play.low != 0 && sequence_fits(pile, play) {
                        with_spare_jokers(play, play.low, jokers as u8, plays);
                    }
                }
            }
        }
    }

    /// The sequences that exactly these cards and wild jokers can be, strongest first.
    pub(crate) fn read_sequences(&self, naturals: Hand, jokers: u8, reversed: bool) -> Vec<Play> {
        let (size, cards) = (naturals.len() as u8 + jokers, naturals.low);
        let first = cards.trailing_zeros() as u8;
        let is_plain = naturals.high == 0 && naturals.jokers == 0 && cards != 0;
        if !self.rules.sequences || !(SHORTEST..=RANKS).contains(&size) || !is_plain {
            return Vec::new();
        }
        let lows = (cards.ilog2() as u8 / 4 + 1).saturating_sub(size)..=(first / 4).min(RANKS - size);
        let mut plays: Vec<Play> = lows.map(|low| self.sequence(4 * low + first % 4, size, cards)).collect();
        plays.retain(|_| cards & !(Hand::RANKS << (first % 4)) == 0);
        if !reversed {
            plays.reverse();
        }
        plays
    }

    #[inline]
    fn sequence(&self, start: Unit, size: u8, naturals: u64) -> Play {
        let (rank, wilds) = (start / 4, size - naturals.count_ones() as u8);
        let suits = u8::from(self.rules.suit_lock) << (start % 4);
        Play { low: naturals, high: 0, jokers: wilds, kind: Kind::Sequence, key: rank, rank, size, wilds, suits }
    }

    /// Sorts sets and sequences weakest first, provided that the sort keeps the order of sets that tie.
    #[inline]
    pub(crate) fn order_of(&self, play: Play, reversed: bool) -> u64 {
        let strength = u64::from(self.strength_of(play, reversed));
        let weight = (strength << 16 | u64::from(play.size) << 8 | u64::from(play.wilds)) << 32;
        if play.kind == Kind::Set {
            return weight;
        }
        // Card by card, a joker comes after every natural card.
        let first = play.low.trailing_zeros() as u8;
        let is_joker = |rank: u8| u64::from(play.low >> (4 * rank) & 15 == 0);
        let jokers = if play.wilds > 0 { play.ranks().fold(0, |bits, rank| bits << 1 | is_joker(rank)) } else { 0 };
        weight | 1 << 31 | u64::from(first) << 16 | jokers
    }
}

/// Adds a sequence, and those in which jokers also stand for some of the `replaceable` cards, which the hand keeps.
fn with_spare_jokers(play: Play, replaceable: u64, jokers: u8, plays: &mut Vec<Play>) {
    plays.push(play);
    if play.wilds < jokers && play.wilds + 1 < play.size {
        for unit in ones(replaceable) {
            let other = Play { low: play.low ^ 1 << unit, jokers: play.wilds + 1, wilds: play.wilds + 1, ..play };
            with_spare_jokers(other, replaceable >> unit >> 1 << 1 << unit, jokers, plays);
        }
    }
}
