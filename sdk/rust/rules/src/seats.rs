//! Lists and sets of seats that can be copied without allocating.

use std::fmt;
use std::ops::{Deref, DerefMut};

pub(crate) const MOST_PLAYERS: usize = 10;

/// A value for each seat. It is used as a slice.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct BySeat<T> {
    values: [T; MOST_PLAYERS],
    len: u8,
}

impl<T: Copy + Default> FromIterator<T> for BySeat<T> {
    /// Panics on more than ten values.
    fn from_iter<I: IntoIterator<Item = T>>(values: I) -> Self {
        let mut list = BySeat::default();
        for value in values {
            list.values[usize::from(list.len)] = value;
            list.len += 1;
        }
        list
    }
}

impl<T> Deref for BySeat<T> {
    type Target = [T];

    #[inline]
    fn deref(&self) -> &[T] {
        &self.values[..usize::from(self.len).min(MOST_PLAYERS)]
    }
}

impl<T> DerefMut for BySeat<T> {
    #[inline]
    fn deref_mut(&mut self) -> &mut [T] {
        &mut self.values[..usize::from(self.len).min(MOST_PLAYERS)]
    }
}

impl BySeat<u8> {
    /// The first seat that has a value. Panics if none has.
    pub fn seat_of(&self, value: usize) -> usize {
        self.iter().position(|&each| usize::from(each) == value).expect("no seat has that value")
    }
}

impl<T: fmt::Debug> fmt::Debug for BySeat<T> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        (**self).fmt(f)
    }
}

/// A set of seats, as bits.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Seats(pub u16);

impl Seats {
    #[inline]
    pub fn contains(self, seat: usize) -> bool {
        self.0 >> seat & 1 == 1
    }

    #[inline]
    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    #[inline]
    pub fn len(self) -> usize {
        self.0.count_ones() as usize
    }

    #[inline]
    pub fn without(self, seat: usize) -> Seats {
        Seats(self.0 & !(1 << seat))
    }

    /// The first of these seats to the left of `seat`; itself last. There must be one.
    #[inline]
    pub fn next_after(self, seat: usize) -> usize {
        let twice = u32::from(self.0) * 0x1_0001;
        (seat + 1 + (twice >> (seat + 1)).trailing_zeros() as usize) % 16
    }

    pub fn iter(self) -> impl Iterator<Item = usize> {
        crate::ones(self.0.into()).map(usize::from)
    }
}

impl fmt::Debug for Seats {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_list().entries(self.iter()).finish()
    }
}

/// The title of a place, which counts from 0 for President.
pub fn title(place: usize, players: usize) -> &'static str {
    // From the outside in: the fewest players that have the pair, then its upper and lower title.
    const PAIRS: [(usize, &str, &str); 3] =
        [(3, "President", "Scum"), (4, "Vice-President", "High-Scum"), (6, "Secretary", "Clerk")];
    let depth = place.min(players - 1 - place);
    match PAIRS.get(depth) {
        Some(&(fewest, upper, _)) if players >= fewest && depth == place => upper,
        Some(&(fewest, _, lower)) if players >= fewest => lower,
        _ => "Citizen",
    }
}
