//! Big Two's plays of five cards. Its singles, pairs and triples are sets.

use crate::rules::{Flush, Plays, Straights};
use crate::{Hand, Kind, Pile, Play, Rulebook, ones, ranks_in};

const FIVE: u8 = 5;
const TWO: u8 = 12;

/// Five ranks that make a straight.
pub(crate) struct Run {
    /// The first bit of each.
    ranks: u64,
    top: u8,
}

/// From low to high.
pub(crate) fn runs(straights: Straights) -> Vec<Run> {
    let in_a_row = |low: u8| Run { ranks: 0x11111 << (4 * low), top: low + 4 };
    let two_to_six = |top| Run { ranks: 0x1_0000_0000_1111, top };
    let ace_to_five = |top| Run { ranks: 0x1_1000_0000_0111, top };
    let up_to_ace = (0..8).map(in_a_row);
    match straights {
        Straights::TwoHigh => up_to_ace.chain([in_a_row(8)]).collect(),
        Straights::HongKong => up_to_ace.chain([two_to_six(TWO), ace_to_five(TWO)]).collect(),
        Straights::Poker => [ace_to_five(2), two_to_six(3)].into_iter().chain(up_to_ace).collect(),
    }
}

/// Calls `found` with `chosen` and each `count` of the cards.
fn combinations(mut cards: u64, count: u8, chosen: u64, found: &mut impl FnMut(u64)) {
    while cards != 0 {
        let card = cards & cards.wrapping_neg();
        cards ^= card;
        if count == 1 { found(chosen | card) } else { combinations(cards, count - 1, chosen | card, found) }
    }
}

/// Calls `found` with `chosen` and each way to take one of the cards from each of the ranks.
fn one_of_each(cards: u64, ranks: u64, chosen: u64, found: &mut impl FnMut(u64)) {
    let rank = ranks & ranks.wrapping_neg();
    for unit in ones(cards & (15 * rank)) {
        let chosen = chosen | 1 << unit;
        if ranks == rank { found(chosen) } else { one_of_each(cards, ranks ^ rank, chosen, found) }
    }
}

#[inline]
fn five(cards: u64, kind: Kind, key: u8, rank: u8) -> Play {
    Play { low: cards, kind, key, rank, size: FIVE, ..Play::PASS }
}

impl Rulebook {
    /// Adds each five cards of a hand that make a play and beat the pile, weakest first.
    pub(crate) fn list_fives(&self, pile: Pile, hand: Hand, plays: &mut Vec<Play>) {
        let (cards, start, ranks) = (hand.low, plays.len(), ranks_in(hand.low));
        let mut add = |play: Play| {
            if pile.size == 0 || (play.kind, play.key) > (pile.kind, pile.key) {
                plays.push(play);
            }
        };
        for (place, run) in self.runs.iter().enumerate().filter(|(_, run)| ranks & run.ranks == run.ranks) {
            one_of_each(cards, run.ranks, 0, &mut |cards| add(straight(cards, place as u8, run)));
        }
        for suit in (0..4).map(|suit| cards & Hand::RANKS << suit).filter(|_| pile.kind <= Kind::Flush) {
            if (suit >> (suit.trailing_zeros() % 4)).wrapping_mul(Hand::RANKS) >> 60 >= FIVE.into() {
                combinations(suit, FIVE, 0, &mut |cards| self.flush(cards).into_iter().for_each(&mut add));
            }
        }
        for first in ones(hand.ranks_with(3)) {
            let (own, rank) = (cards & 15 << first, first / 4);
            for other in ones(hand.ranks_with(2) ^ 1 << first) {
                combinations(own, 3, 0, &mut |three| {
                    combinations(cards & 15 << other, 2, three, &mut |cards| {
                        add(five(cards, Kind::FullHouse, rank, rank))
                    });
                });
            }
            if own == 15 << first {
                combinations(cards ^ own, 1, own, &mut |cards| add(five(cards, Kind::FourOfAKind, rank, rank)));
            }
        }
        plays[start..].sort_unstable_by_key(|play| (play.kind as u64) << 60 | u64::from(play.key) << 52 | play.low);
    }

    /// The play that exactly these cards are, if they are one.
    pub(crate) fn read_five(&self, cards: Hand) -> Option<Play> {
        let mut plays = Vec::new();
        if self.rules.plays == Plays::BigTwo && cards.len() == FIVE.into() {
            self.list_fives(Pile::default(), cards, &mut plays);
        }
        plays.pop()
    }

    /// Five cards of one suit, unless they are a straight flush.
    fn flush(&self, cards: u64) -> Option<Play> {
        let top = cards.ilog2() as u8;
        let key = if self.rules.flush == Flush::TopCard { top } else { 13 * (top % 4) + top / 4 };
        let is_straight = self.runs.iter().any(|run| run.ranks == cards >> (top % 4));
        (!is_straight).then(|| five(cards, Kind::Flush, key, top / 4))
    }
}

#[inline]
fn straight(cards: u64, place: u8, run: &Run) -> Play {
    let suit = (cards >> (4 * run.top)).trailing_zeros() as u8;
    let kind = if cards == run.ranks << suit { Kind::StraightFlush } else { Kind::Straight };
    five(cards, kind, 4 * place + suit, run.top)
}
