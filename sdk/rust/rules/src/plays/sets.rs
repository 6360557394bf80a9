//! Sets: one or more cards of one rank.

use std::ops::Range;

use crate::plays::answers::Opening;
use crate::ranking::WILD_TWOS;
use crate::rules::{Joker, Order, Plays};
use crate::{Hand, Play, Rulebook, ones};

const MOST_OF_A_RANK: usize = 12;

/// One rank's cards: the four lower bits of a [`Hand`], and then the four upper ones.
type Part = u8;

/// For each part of a hand and each size, the selections from it that are worth telling apart, weakest first.
#[derive(Default)]
pub(crate) struct Selections {
    spans: Vec<Range<u16>>,
    parts: Vec<Part>,
}

impl Selections {
    /// `likeness` has a value for each suit's place. Of cards that are alike, a selection takes the worst.
    pub(crate) fn new(book: &Rulebook, likeness: [u8; 4]) -> Selections {
        let mut table = Selections::default();
        let parts: Vec<Hand> =
            (0..=if book.rules.decks == 1 { 15 } else { 255 }).map(|part| cards_of(part, 0)).collect();
        for &held in &parts {
            let skips = |chosen: Hand, place: u8| {
                let alike = |&lower: &u8| likeness[usize::from(lower)] == likeness[usize::from(place)];
                (0..place).filter(alike).any(|lower| chosen.count(lower) < held.count(lower))
            };
            let mut choices: Vec<Hand> = parts.iter().copied().filter(|&chosen| held.contains(chosen)).collect();
            choices.retain(|&chosen| !ones(chosen.bits()).any(|place| skips(chosen, place)));
            // In Big Two the best card decides, which is the order that they are in already.
            if book.rules.plays == Plays::Sets {
                choices.sort_by(|one, other| one.units().cmp(other.units()));
            }
            for size in 0..=MOST_OF_A_RANK {
                let start = table.parts.len() as u16;
                table.parts.extend(choices.iter().filter(|cards| cards.len() == size).map(|&cards| part_of(cards, 0)));
                table.spans.push(start..table.parts.len() as u16);
            }
        }
        table
    }

    #[inline]
    fn of(&self, part: Part, size: u8) -> &[Part] {
        let span = &self.spans[usize::from(part) * (MOST_OF_A_RANK + 1) + usize::from(size)];
        &self.parts[span.start.into()..span.end.into()]
    }
}

#[inline]
fn part_of(hand: Hand, rank: u8) -> Part {
    (hand.low >> (4 * rank) & 15 | (hand.high >> (4 * rank) & 15) << 4) as u8
}

#[inline]
fn cards_of(part: Part, rank: u8) -> Hand {
    Hand { low: u64::from(part & 15) << (4 * rank), high: u64::from(part >> 4) << (4 * rank), jokers: 0 }
}

impl Rulebook {
    /// The wild cards among these.
    #[inline]
    pub fn wilds_in(&self, cards: Hand) -> Hand {
        let jokers = if self.rules.joker == Joker::Wild { cards.jokers } else { 0 };
        Hand { jokers, ..cards.among(self.wild_twos) }
    }

    /// The ranks that a wild card can stand for.
    #[inline]
    pub(crate) fn wild_ranks(&self) -> Range<u8> {
        0..if self.rules.order == Order::RedThreeHigh { WILD_TWOS } else { self.ranking.top + 1 }
    }

    #[inline]
    pub(crate) fn largest_set(&self) -> u8 {
        match self.rules.plays {
            Plays::Sets => 24,
            Plays::BigTwo => 2 + u8::from(self.rules.triples),
        }
    }

    /// Adds the sets of one rank that an opening admits, but only one of those that differ in suits that no rule
    /// looks at. They come by size, and then by their number of wild cards.
    #[inline(always)]
    pub(crate) fn list_sets(&self, hand: Hand, rank: u8, opening: Opening, plays: &mut Vec<Play>) {
        if rank == self.ranking.joker {
            let sets = (1..=hand.jokers).map(|jokers| self.set_of(rank, Hand { jokers, ..Hand::EMPTY }, jokers, 0));
            return plays.extend(sets.filter(|&set| opening.admits(set)));
        }
        let part = part_of(hand, rank);
        let held = (hand.rank_counts() >> (4 * rank) & 15) as u8;
        let wilds = if self.wild_ranks().contains(&rank) { self.wilds_in(hand) } else { Hand::EMPTY };
        let spare = if wilds.bits() == 0 { wilds.jokers } else { wilds.len() as u8 };
        let selections = self.selections_of(rank);
        for size in ones(opening.possible_sizes() & ((2 << (held + spare).min(self.largest_set())) - 1)) {
            if size <= held {
                for &chosen in selections.of(part, size) {
                    let set = self.set_of(rank, cards_of(chosen, rank), size, 0);
                    if opening.admits(set) {
                        plays.push(set);
                    }
                }
            }
            // Jokers with no other card are the joker rank, but wild 2s can stand alone.
            for count in size.saturating_sub(held).max(1)..=spare.min(size - u8::from(wilds.jokers > 0)) {
                let used = if wilds.jokers > 0 { Hand { jokers: count, ..wilds } } else { wilds.worst(count.into()) };
                for &chosen in selections.of(part, size - count) {
                    let set = self.set_of(rank, cards_of(chosen, rank) + used, size, count);
                    plays.extend(self.with_wild_suits(set).filter(|&set| opening.admits(set)));
                }
            }
        }
    }

    /// Adds the sets of one rank and size that have no wild card.
    #[inline(always)]
    pub(crate) fn list_natural_sets(&self, hand: Hand, rank: u8, size: u8, plays: &mut Vec<Play>) {
        for &chosen in self.selections_of(rank).of(part_of(hand, rank), size) {
            plays.push(self.set_of(rank, cards_of(chosen, rank), size, 0));
        }
    }

    #[inline(always)]
    fn selections_of(&self, rank: u8) -> &Selections {
        &self.selections[usize::from(self.spade_three >> (4 * rank) & 15 != 0)]
    }

    /// The sets that exactly these cards can be, strongest first.
    pub(crate) fn read_sets(&self, naturals: Hand, wilds: Hand) -> Vec<Play> {
        let mut ranks: Vec<u8> = naturals.units().map(|unit| self.ranking.rank_of(unit)).collect();
        ranks.dedup();
        let size = (naturals + wilds).len() as u8;
        if ranks.len() > 1 || size > self.largest_set() {
            return Vec::new();
        }
        if ranks.is_empty() {
            ranks.extend(self.wild_ranks().rev());
        }
        ranks.retain(|rank| wilds.is_empty() || self.wild_ranks().contains(rank));
        let sets = ranks.into_iter().map(|rank| self.set_of(rank, naturals + wilds, size, wilds.len() as u8));
        sets.flat_map(|set| self.with_wild_suits(set)).collect()
    }

    /// The set of exactly these cards, before its wild cards are given suits.
    #[inline(always)]
    pub(crate) fn set_of(&self, rank: u8, cards: Hand, size: u8, wilds: u8) -> Play {
        let key = if self.rules.plays == Plays::BigTwo { (cards.low | 1).ilog2() as u8 } else { rank };
        let suits = if self.rules.suit_lock { (cards.low >> (4 * rank)) as u8 & 15 } else { 0 };
        Play { key, rank, size, wilds, suits, ..Play::PASS }.with_cards(cards)
    }

    /// A set once for each way to give its wild cards suits.
    #[inline]
    fn with_wild_suits(&self, set: Play) -> impl Iterator<Item = Play> {
        let taken = if self.rules.suit_lock { set.wilds.min(4 - (set.size - set.wilds).min(4)) } else { 0 };
        let choices = self.suit_choices[usize::from(taken)].iter().filter(move |&&suits| suits & set.suits == 0);
        choices.map(move |suits| Play { suits: set.suits | suits, ..set })
    }
}
