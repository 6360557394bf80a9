//! A rule set worked out into tables, and the lists of plays that it allows.

use std::collections::HashMap;
use std::fmt;
use std::sync::{LazyLock, Mutex, PoisonError};

use crate::plays::answers::Opening;
use crate::plays::five_cards::{Run, runs};
use crate::plays::sets::Selections;
use crate::ranking::WILD_TWOS;
use crate::rules::{BombCount, EqualRank, Order, Plays};
use crate::{Card, Error, Hand, Kind, Pile, Play, Rank, Ranking, Rules, Unit, ones, ranks_in};

/// There is one for each rule set, which lasts as long as the program. So a position is copied with one pointer.
pub struct Rulebook {
    pub rules: Rules,
    pub ranking: Ranking,
    pub deck: Hand,
    /// The rank of the 8s.
    pub eight: u8,
    /// Under `spade_three`, the bit of `3S`; else 0.
    pub spade_three: u64,
    /// Under `red-three-high`, the bits of the 2s; else 0.
    pub(crate) wild_twos: u64,
    /// For most ranks, and for the rank of `spade_three`.
    pub(crate) selections: [Selections; 2],
    /// For each number of suits, every choice of so many, in the order C D H S.
    pub(crate) suit_choices: [Vec<u8>; 5],
    pub(crate) runs: Vec<Run>,
    /// Whether a set is answered only by one as large, of a higher rank, from one deck.
    plain_answers: bool,
    /// Whether, besides, no rule looks at suits.
    plain_sets: bool,
}

impl Rulebook {
    pub fn of(rules: &Rules) -> Result<&'static Rulebook, Error> {
        static BOOKS: LazyLock<Mutex<HashMap<Rules, &'static Rulebook>>> = LazyLock::new(Mutex::default);
        let mut books = BOOKS.lock().unwrap_or_else(PoisonError::into_inner);
        if !books.contains_key(rules) {
            rules.check()?;
            books.insert(rules.clone(), Box::leak(Box::new(Rulebook::new(rules.clone()))));
        }
        Ok(books[rules])
    }

    /// From a preset's name and any changes, such as `uecda players=4`.
    pub fn parse(rules: &str) -> Result<&'static Rulebook, Error> {
        Rulebook::of(&rules.parse()?)
    }

    fn new(rules: Rules) -> Rulebook {
        let ranking = Ranking::new(&rules);
        let mut suit_choices: Vec<u8> = (0..16).collect();
        suit_choices.sort_by(|&one, &other| ranking.suits_in(one).cmp(ranking.suits_in(other)));
        let of_size = |size: usize| suit_choices.iter().copied().filter(|c| c.count_ones() as usize == size).collect();
        let three = ranking.unit(Card::SPADE_THREE);
        let same_size = rules.bomb_count == BombCount::Same && !rules.pair_tops_bomb && !rules.quick_clear;
        let plain_cards = rules.decks == 1 && rules.order != Order::RedThreeHigh && rules.plays == Plays::Sets;
        let mut book = Rulebook {
            deck: ranking.pack(&rules.deck()),
            eight: ranking.faces.iter().take_while(|&&face| face != Rank::Eight).count() as u8,
            spade_three: u64::from(rules.spade_three) << three,
            wild_twos: if rules.order == Order::RedThreeHigh { 15 << (4 * WILD_TWOS) } else { 0 },
            selections: Default::default(),
            suit_choices: std::array::from_fn(of_size),
            runs: runs(rules.straights),
            plain_answers: same_size && plain_cards && rules.equal_rank == EqualRank::No,
            plain_sets: plain_cards && !(rules.sequences || rules.suit_lock || rules.spade_three),
            ranking,
            rules,
        };
        let likeness = |rank: u8| [0, 1, 2, 3].map(|suit| book.card_likeness(4 * rank + suit));
        book.selections = [book.eight, three / 4].map(|rank| Selections::new(&book, likeness(rank)));
        book
    }

    /// Adds the plays that a hand may make in turn, weakest first; in Big Two, by size and then weakest first.
    #[inline(always)]
    pub fn plays(&self, pile: Pile, hand: Hand, plays: &mut Vec<Play>) {
        if pile.size == 0 {
            self.leads(pile, hand, plays);
        } else if pile.kind == Kind::Set {
            self.answering_sets(pile, hand, plays);
        } else if pile.kind == Kind::Sequence {
            self.with_sequences(pile, hand, plays.len(), plays);
        } else {
            self.list_fives(pile, hand, plays);
        }
    }

    /// Adds the plays that a hand may make out of turn, weakest first.
    pub fn offers(&self, pile: Pile, hand: Hand, plays: &mut Vec<Play>) {
        let top = self.ranking.strength(self.ranking.top, pile.reversed);
        let ranks =
            u64::from(pile.run > 0) << (4 * pile.rank % 64) | u64::from(self.rules.bomb_out_of_turn) << (4 * top);
        self.each_rank(ranks, pile.reversed, |rank| {
            self.list_sets(hand, rank, self.opening_out_of_turn(pile, rank), plays);
        });
    }

    /// One card by itself, as when it is given in an exchange.
    pub fn single(&self, unit: Unit) -> Play {
        self.set_of(self.ranking.rank_of(unit), Hand::of(unit), 1, 0)
    }

    /// Calls `visit` with each rank whose first bit is set, weakest first.
    #[inline(always)]
    fn each_rank(&self, mut ranks: u64, reversed: bool, mut visit: impl FnMut(u8)) {
        while ranks != 0 {
            let ordinary = if reversed { ranks & !self.ranking.above(self.ranking.top, false) } else { 0 };
            let first = if ordinary != 0 { ordinary.ilog2() } else { ranks.trailing_zeros() };
            ranks ^= 1 << first;
            visit(first as u8 / 4);
        }
    }

    /// The first bit of each rank, but the jokers', of which a hand may be able to make a set of `size`.
    #[inline(always)]
    fn ranks_for(&self, hand: Hand, size: u8) -> u64 {
        let wilds = self.wilds_in(hand);
        let naturals = if wilds.bits() == 0 { size.saturating_sub(wilds.jokers).max(1) } else { 0 };
        hand.ranks_with(naturals) & ranks_in(self.deck.bits() & !self.wild_twos)
    }

    #[inline(always)]
    fn answering_sets(&self, pile: Pile, hand: Hand, plays: &mut Vec<Play>) {
        if self.plain_answers && hand.jokers == 0 && pile.rank != self.ranking.joker {
            let higher = hand.among(self.ranking.above(pile.rank, pile.reversed));
            if self.plain_sets {
                let ranks = higher.ranks_with(pile.size);
                return self.each_rank(ranks, pile.reversed, |rank| plays.push(lowest_set(hand, rank, pile.size)));
            }
            let allowed = if pile.locked { higher.among(Hand::RANKS * u64::from(pile.suits)) } else { higher };
            return self.each_rank(allowed.ranks_with(pile.size), pile.reversed, |rank| {
                self.list_natural_sets(allowed, rank, pile.size, plays);
            });
        }
        self.answering_sets_by_any_rule(pile, hand, plays);
    }

    fn answering_sets_by_any_rule(&self, pile: Pile, hand: Hand, plays: &mut Vec<Play>) {
        let same_size = self.rules.bomb_count == BombCount::Same && !self.rules.quick_clear;
        let mut open = self.ranking.above(pile.rank, pile.reversed) | 1u64.unbounded_shl(4 * u32::from(pile.rank));
        if self.spade_three_is_due(pile) {
            open |= ranks_in(self.spade_three);
        }
        let ranks = open & self.ranks_for(hand, if same_size { pile.size } else { 1 });
        self.each_rank(ranks, pile.reversed, |rank| {
            self.list_sets(hand, rank, self.opening_in_turn(pile, rank), plays)
        });
        if hand.jokers > 0 {
            self.list_sets(hand, self.ranking.joker, self.opening_in_turn(pile, self.ranking.joker), plays);
        }
    }

    fn leads(&self, pile: Pile, hand: Hand, plays: &mut Vec<Play>) {
        let start = plays.len();
        if self.rules.plays == Plays::BigTwo {
            for size in 1..=self.largest_set() {
                ones(hand.ranks_with(size)).for_each(|first| self.list_natural_sets(hand, first / 4, size, plays));
            }
            self.list_fives(pile, hand, plays);
        } else {
            self.leading_sets(pile.reversed, hand, plays);
        }
        if self.rules.sequences {
            self.with_sequences(pile, hand, start, plays);
        }
        if !self.rules.lead_bomb && plays[start..].iter().any(|&play| !self.is_bomb(pile, play)) {
            let leads = plays.split_off(start);
            plays.extend(leads.into_iter().filter(|&play| !self.is_bomb(pile, play)));
        }
        if let Some(card) = pile.lead_card {
            let leads = plays.split_off(start);
            plays.extend(leads.into_iter().filter_map(|play| self.holding(card, play)));
        }
    }

    #[inline(always)]
    fn leading_sets(&self, reversed: bool, hand: Hand, plays: &mut Vec<Play>) {
        let (any_size, counts) = (Opening::of_sizes(u32::MAX), hand.rank_counts());
        let sizes = |rank: u8| 1..(counts >> (4 * rank) & 15) as u8 + 1;
        if !self.wilds_in(hand).is_empty() {
            self.each_rank(self.ranks_for(hand, 1), reversed, |rank| self.list_sets(hand, rank, any_size, plays));
        } else if self.plain_sets {
            self.each_rank(ranks_in(hand.bits()), reversed, |rank| {
                sizes(rank).for_each(|size| plays.push(lowest_set(hand, rank, size)));
            });
        } else {
            self.each_rank(ranks_in(hand.bits()), reversed, |rank| {
                sizes(rank).for_each(|size| self.list_natural_sets(hand, rank, size, plays));
            });
        }
        if hand.jokers > 0 {
            self.list_sets(hand, self.ranking.joker, any_size, plays);
        }
    }

    /// Adds the sequences, and sorts them in among the plays from `start` on.
    fn with_sequences(&self, pile: Pile, hand: Hand, start: usize, plays: &mut Vec<Play>) {
        let sets = plays.len();
        self.list_sequences(pile, hand, plays);
        if plays.len() > sets {
            plays[start..].sort_by_key(|&play| self.order_of(play, pile.reversed));
        }
    }

    /// The play with `card` in it, if need be in place of one that plays alike.
    fn holding(&self, card: Unit, play: Play) -> Option<Play> {
        let cards = play.cards();
        if cards.count(card) > 0 {
            return Some(play);
        }
        let other = cards.units().filter(|&other| self.card_likeness(other) == self.card_likeness(card)).last()?;
        Some(play.with_cards(cards - Hand::of(other) + Hand::of(card)))
    }
}

/// The set of the `size` worst cards of a rank, where there is one deck and no rule looks at suits.
#[inline(always)]
fn lowest_set(hand: Hand, rank: u8, size: u8) -> Play {
    // For each size, a hex digit for each value of the rank's four bits.
    const LOWEST: [u64; 4] =
        [0xFEDC_BA98_7654_3210, 0x1214_1218_1214_1210, 0x365C_3A98_3654_3210, 0x7EDC_BA98_7654_3210];
    let held = hand.low >> (4 * rank) & 15;
    let low = (LOWEST[usize::from(size % 4)] >> (4 * held) & 15) << (4 * rank);
    Play { low, key: rank, rank, size, ..Play::PASS }
}

impl fmt::Debug for Rulebook {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.rules.fmt(f)
    }
}
