//! Cards packed into integers, in the order of a [`Ranking`](crate::Ranking).

use std::iter::{Sum, repeat_n};
use std::ops::{Add, AddAssign, Sub, SubAssign};

/// A card as its place from worst to best: four times its rank, plus its suit's place. The joker is 64.
pub type Unit = u8;

/// The places of the bits that are set, lowest first.
#[inline]
pub fn ones(mut bits: u64) -> impl Iterator<Item = u8> {
    std::iter::from_fn(move || {
        let lowest = (bits != 0).then(|| bits.trailing_zeros() as u8);
        bits &= bits.wrapping_sub(1);
        lowest
    })
}

/// The first bit of each rank that has one of these units.
#[inline]
pub fn ranks_in(cards: u64) -> u64 {
    (cards | cards >> 1 | cards >> 2 | cards >> 3) & Hand::RANKS
}

/// Any cards from up to three decks. `+` and `-` add and take away; take only what is [held](Hand::contains).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Hand {
    /// The lower and the upper bit of the number of copies of each unit.
    pub(crate) low: u64,
    pub(crate) high: u64,
    pub jokers: u8,
}

impl Hand {
    pub const EMPTY: Hand = Hand { low: 0, high: 0, jokers: 0 };
    pub const JOKER: Unit = 64;
    /// The first bit of every rank.
    pub const RANKS: u64 = 0x1111_1111_1111_1111;

    #[inline]
    pub fn of(unit: Unit) -> Hand {
        Hand { low: 1u64.unbounded_shl(unit.into()), high: 0, jokers: (unit == Hand::JOKER).into() }
    }

    /// A bit for each unit of which there is a copy, without the jokers.
    #[inline]
    pub fn bits(self) -> u64 {
        self.low | self.high
    }

    #[inline]
    pub fn is_empty(self) -> bool {
        self.bits() == 0 && self.jokers == 0
    }

    #[inline]
    pub fn len(self) -> usize {
        (self.low.count_ones() + 2 * self.high.count_ones()) as usize + usize::from(self.jokers)
    }

    /// How many copies there are of a card.
    #[inline]
    pub fn count(self, unit: Unit) -> usize {
        if unit == Hand::JOKER {
            return self.jokers.into();
        }
        ((self.low >> unit & 1) + 2 * (self.high >> unit & 1)) as usize
    }

    /// How many cards there are of each rank, without the jokers: a hex digit for each, the lowest rank last.
    #[inline]
    pub fn rank_counts(self) -> u64 {
        let digits = |bits: u64| {
            let pairs = bits - (bits >> 1 & (5 * Hand::RANKS));
            (pairs & (3 * Hand::RANKS)) + (pairs >> 2 & (3 * Hand::RANKS))
        };
        if self.high == 0 { digits(self.low) } else { digits(self.low) + 2 * digits(self.high) }
    }

    /// The first bit of each rank of which there are at least `count` cards.
    #[inline]
    pub fn ranks_with(self, count: u8) -> u64 {
        let counts = self.rank_counts();
        let at_least = |count: u8| (counts & (7 * Hand::RANKS)) + u64::from(8 - count) * Hand::RANKS;
        let eights = match count {
            0..=8 => at_least(count) | counts,
            _ => at_least(count.min(16) - 8) & counts,
        };
        eights >> 3 & Hand::RANKS
    }

    pub fn contains(self, cards: Hand) -> bool {
        cards.units().all(|unit| cards.count(unit) <= self.count(unit))
    }

    /// What is left when as many of `cards` as are here are taken away.
    pub fn without(self, cards: Hand) -> Hand {
        cards.units().fold(self, |rest, unit| if rest.count(unit) > 0 { rest - Hand::of(unit) } else { rest })
    }

    /// Those of the cards whose units are among `bits`. It leaves out the jokers.
    #[inline]
    pub fn among(self, bits: u64) -> Hand {
        Hand { low: self.low & bits, high: self.high & bits, jokers: 0 }
    }

    /// Each card, worst first.
    pub fn units(self) -> impl Iterator<Item = Unit> {
        let ordinary = ones(self.bits()).flat_map(move |unit| repeat_n(unit, self.count(unit)));
        ordinary.chain(repeat_n(Hand::JOKER, self.jokers.into()))
    }

    pub fn worst(self, count: usize) -> Hand {
        self.units().take(count).map(Hand::of).sum()
    }

    pub fn best(self, count: usize) -> Hand {
        self - self.worst(self.len().saturating_sub(count))
    }
}

impl Add for Hand {
    type Output = Hand;

    #[inline]
    fn add(self, other: Hand) -> Hand {
        let high = self.high ^ other.high ^ (self.low & other.low);
        Hand { low: self.low ^ other.low, high, jokers: self.jokers + other.jokers }
    }
}

impl Sub for Hand {
    type Output = Hand;

    #[inline]
    fn sub(self, other: Hand) -> Hand {
        let high = self.high ^ other.high ^ (!self.low & other.low);
        Hand { low: self.low ^ other.low, high, jokers: self.jokers - other.jokers }
    }
}

impl AddAssign for Hand {
    #[inline]
    fn add_assign(&mut self, other: Hand) {
        *self = *self + other;
    }
}

impl SubAssign for Hand {
    #[inline]
    fn sub_assign(&mut self, other: Hand) {
        *self = *self - other;
    }
}

impl Sum for Hand {
    #[inline]
    fn sum<I: Iterator<Item = Hand>>(hands: I) -> Hand {
        hands.fold(Hand::EMPTY, Add::add)
    }
}
