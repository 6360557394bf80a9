//! What the policy is shown of a position and of each move. It sees one hand, and the other hands only as their sum.
//!
//! A *group* is a hand's cards of one rank. A move is shown mostly by the hand that it leaves.

use arena_rules::rules::{BombCount, EqualRank, FinishOnBomb, Plays, Revolution};
use arena_rules::{Effect, Hand, Kind, Pile, Play, Rulebook, Trick, ones, ranks_in};

use crate::blocks;
use crate::network::Inputs;

/// Every strength, and then the two ranks that house rules make special.
pub const LEVELS: usize = 19;
const EIGHT: usize = 17;
const WILD_TWO: usize = 18;
/// A pass or a lead, sets of one to four cards, and then a sequence or five cards.
pub const SHAPES: usize = 6;

blocks! { 0 => INPUTS;
    /// Each house rule that is on.
    RULE [8]
    /// The seats that hold cards, whether there is a revolution, and whether the joker is unseen.
    STAGE [6, 2, 2]
    /// How many cards are still to be given, or 4 at an offer.
    QUESTION [5]
    /// The play to beat; then whether no other seat is still to answer it, and whether it is locked.
    TABLE [SHAPES, LEVELS]
    TABLE_STATE [SHAPES, 2, 2]
    /// For each other seat in turn: its number of cards, and whether it is waiting, made the last play or has passed.
    OPPONENT [5, 12, 3]
    UNSEEN [LEVELS, 4]
    /// A group's level, its cards that are in no run, and whether a run goes through it or starts there.
    GROUP [LEVELS, 15]
    /// Those cards, the unseen ranks that could answer them all, and the unseen cards that are stronger.
    GROUP_THREATS [4, 6, 8]
    /// The jokers in hand, and whether it has the `3S` that beats one.
    JOKERS [3, 2]
    CARDS [15]
    /// The groups that can be beaten, and those that cannot.
    LOSERS [9, 5]
    /// In Big Two, the straights and the flushes in hand.
    FIVES [3, 2]
    /// Whether it is a lead, and the play itself.
    PLAY [2, SHAPES, LEVELS]
    /// The unseen answers to the play, and the seats that may make them.
    ANSWERS [3, 8, 4]
    /// Whether it is a lead, whether it cannot be beaten, and the groups left that can be.
    CONTROL [2, 2, 6]
    /// A play under a lock, and whether the hand keeps the best answer to it.
    LOCK [2, 2]
    /// Wild cards, a revolution, a skip, a demotion, or giving the card that leads.
    EFFECT [5]
    /// Which seat would lead if all passed, and whether any other is still to answer.
    PASS [4, 2]
    GIFT [LEVELS]
}

/// What is being decided.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Asked {
    Turn,
    Offer,
    /// One of so many cards that are still to be given back.
    Gift(usize),
}

/// One seat's knowledge at a decision. It is the seat to move in the trick.
#[derive(Clone, Copy)]
pub struct Position<'a> {
    pub trick: &'a Trick,
    pub hand: Hand,
    pub unseen: Hand,
    pub asked: Asked,
}

/// A hand's groups, against the unseen cards in one order of the ranks.
#[derive(Clone, Copy)]
pub struct Outlook {
    book: &'static Rulebook,
    unseen: Hand,
    reversed: bool,
    /// For sets of one to four cards, the first bit of each rank at which one may be out.
    sets: [u64; 4],
}

impl Outlook {
    #[inline(always)]
    pub fn new(book: &'static Rulebook, unseen: Hand, reversed: bool) -> Outlook {
        let sets = [unseen.ranks_with(1), unseen.ranks_with(2), unseen.ranks_with(3), unseen.ranks_with(4)];
        Outlook { book, unseen, reversed, sets }
    }

    #[inline(always)]
    pub fn level(&self, rank: u8) -> usize {
        let Rulebook { rules, ranking, .. } = self.book;
        match rank {
            _ if rules.eight_cut && rank == self.book.eight => EIGHT,
            12 if ranking.top == 13 => WILD_TWO,
            _ => usize::from(ranking.strength(rank, self.reversed) + 13 - ranking.top),
        }
    }

    /// A hex digit for each rank: its cards that are in no run, plus 5 if a run goes through it, or 10 if one starts.
    #[inline(always)]
    pub fn groups(&self, hand: Hand) -> u64 {
        let held = if self.book.rules.sequences { hand.bits() } else { 0 };
        let starts = held & held >> 4 & held >> 8;
        let runs = starts | starts << 4 | starts << 8;
        let free = hand.among(!runs);
        let large = if self.book.rules.decks > 1 { free.ranks_with(4) } else { 0 };
        (free.rank_counts() & !(15 * large)) + 4 * large + 5 * (ranks_in(runs) + ranks_in(runs & !(runs << 4)))
    }

    /// For `size` cards of a rank, the unseen ranks that could answer them, and a class for the stronger unseen cards.
    #[inline(always)]
    pub fn threats(&self, rank: u8, size: usize) -> (usize, usize) {
        const CLASSES: [u8; 21] = [0, 1, 2, 3, 3, 4, 4, 4, 5, 5, 5, 5, 5, 6, 6, 6, 6, 6, 6, 6, 7];
        let above = self.book.ranking.above(rank, self.reversed);
        let cards = self.unseen.among(above).len();
        ((self.sets[size - 1] & above).count_ones() as usize, CLASSES[cards.min(20)].into())
    }

    #[inline(always)]
    fn show_groups(&self, groups: u64, ranks: u64, inputs: &mut Inputs) {
        for first in ones(ranks & ranks_in(groups)) {
            let (rank, code) = (first / 4, (groups >> first & 15) as usize);
            inputs.set(GROUP, [self.level(rank), code]);
            if code % 5 > 0 && self.level(rank) < EIGHT {
                let (ranks, cards) = self.threats(rank, code % 5);
                inputs.set(GROUP_THREATS, [code % 5 - 1, ranks, cards]);
            }
        }
    }

    /// How many of a hand's groups can be beaten, and how many cannot. It leaves out runs and unseen jokers.
    #[inline(always)]
    pub fn losers_and_winners(&self, hand: Hand) -> (usize, usize) {
        let held = if self.book.rules.sequences { hand.bits() } else { 0 };
        let starts = held & held >> 4 & held >> 8;
        let free = hand.among(!(starts | starts << 4 | starts << 8));
        let mut safe = u64::from(self.book.rules.eight_cut) << (4 * self.book.eight);
        for (size, &sets) in (1..).zip(&self.sets) {
            let unbeaten = match sets {
                0 => u64::MAX,
                _ if self.reversed => sets ^ (sets - 1),
                _ => u64::MAX << sets.ilog2(),
            };
            safe |= free.ranks_with(size) & unbeaten;
        }
        let ranks = ranks_in(free.bits());
        ((ranks & !safe).count_ones() as usize, (ranks & safe).count_ones() as usize + usize::from(hand.jokers))
    }

    /// How many ways the unseen cards, without their jokers, have to answer the pile.
    #[inline(always)]
    pub fn answers(&self, pile: Pile) -> usize {
        let ranking = &self.book.ranking;
        let suits = if pile.locked { Hand::RANKS * u64::from(pile.suits) } else { u64::MAX };
        let unseen = self.unseen.among(suits);
        if pile.kind == Kind::Sequence {
            let highest = if self.reversed { pile.rank } else { pile.rank + pile.size - 1 };
            let held = unseen.bits() & ranking.above(highest, self.reversed);
            return (1..pile.size).fold(held, |starts, step| starts & held >> (4 * step)).count_ones() as usize;
        }
        let stronger = unseen.among(ranking.above(pile.rank, self.reversed));
        match pile.size {
            1 if pile.rank == ranking.joker => usize::from(self.unseen.bits() & self.book.spade_three != 0),
            1 => stronger.len(),
            5 if pile.kind != Kind::Set => 1 + 2 * (Kind::StraightFlush as usize - pile.kind as usize),
            size => stronger.ranks_with(size).count_ones() as usize,
        }
    }
}

#[inline(always)]
pub fn shape(kind: Kind, size: u8) -> usize {
    if kind == Kind::Set { usize::from(size.min(4)) } else { 5 }
}

/// The house rules that one policy must tell apart, as bits.
#[inline(always)]
pub fn house_rules(book: &Rulebook) -> u64 {
    let rules = &book.rules;
    let flags = [
        rules.revolution != Revolution::No,
        rules.bomb_count != BombCount::Same,
        rules.finish_on_bomb == FinishOnBomb::Scum,
        rules.equal_rank != EqualRank::No,
        rules.plays == Plays::BigTwo,
        rules.pass_locks,
        book.ranking.top == 13,
        rules.royal_bombs,
    ];
    flags.into_iter().fold(0, |bits, flag| bits << 1 | u64::from(flag))
}

/// 0 for a seat that is still due a turn on the play to beat, 1 for the one that made it, and 2 for the others.
#[inline(always)]
pub fn standing(trick: &Trick, seat: usize) -> usize {
    if trick.last_player() == Some(seat) { 1 } else { 2 * usize::from(!trick.waiting().contains(seat)) }
}

impl Position<'_> {
    #[inline(always)]
    pub fn outlook(&self) -> Outlook {
        Outlook::new(self.trick.book(), self.unseen, self.trick.reversed())
    }

    /// What all the moves have in common.
    #[inline(always)]
    pub fn show(&self, outlook: &Outlook, inputs: &mut Inputs) {
        let (trick, pile) = (self.trick, self.trick.pile());
        for rule in ones(house_rules(trick.book())) {
            inputs.set(RULE, [rule.into()]);
        }
        let others = trick.holders().without(trick.to_move());
        inputs.set(STAGE, [others.len(), pile.reversed.into(), self.unseen.jokers.into()]);
        match self.asked {
            Asked::Turn => {}
            Asked::Offer => inputs.set(QUESTION, [4]),
            Asked::Gift(count) => inputs.set(QUESTION, [count.min(3)]),
        }
        if pile.size > 0 {
            inputs.set(TABLE, [shape(pile.kind, pile.size), outlook.level(pile.rank)]);
        }

        inputs.set(TABLE_STATE, [shape(pile.kind, pile.size), trick.waiting().is_empty().into(), pile.locked.into()]);
        let mut seat = trick.to_move();
        for nth in 0..others.len() {
            seat = others.next_after(seat);
            inputs.set(OPPONENT, [nth, usize::from(trick.counts()[seat]) - 1, standing(trick, seat)]);
        }
        let counts = self.unseen.rank_counts();
        for first in ones(outlook.sets[0]) {
            inputs.set(UNSEEN, [outlook.level(first / 4), (counts >> first & 15) as usize - 1]);
        }
        outlook.show_groups(outlook.groups(self.hand), u64::MAX, inputs);
    }

    /// The inputs that one move adds to those, and the ones that it takes away.
    #[inline(always)]
    pub fn show_move(&self, outlook: &Outlook, play: Play, added: &mut Inputs, removed: &mut Inputs) {
        let (book, pile) = (self.trick.book(), self.trick.pile());
        let is_play = !play.is_pass() && !matches!(self.asked, Asked::Gift(_));
        let effect = if is_play { book.effect_of(pile, play) } else { Effect::default() };
        let after = Outlook { reversed: outlook.reversed != effect.reverses, ..*outlook };
        let rest = self.hand - play.cards();
        let (before, left) = (outlook.groups(self.hand), outlook.groups(rest));
        let changed = if effect.reverses { u64::MAX } else { ranks_in(before ^ left) };
        outlook.show_groups(before, changed, removed);
        after.show_groups(left, changed, added);
        let (losers, winners) = after.losers_and_winners(rest);
        added.set(LOSERS, [losers, winners]);
        added.set(CARDS, [rest.len()]);
        if book.rules.jokers > 0 {
            added.set(
                JOKERS,
                [rest.jokers.into(), (rest.bits() & book.spade_three != 0 && self.unseen.jokers > 0).into()],
            );
        }
        if book.rules.plays == Plays::BigTwo {
            let straights = (0..5).fold(u64::MAX, |starts, step| starts & ranks_in(rest.bits()) >> (4 * step));
            let has_flush = (0..4).any(|suit| (rest.bits() & Hand::RANKS << suit).count_ones() >= 5);
            added.set(FIVES, [straights.count_ones() as usize, has_flush.into()]);
        }
        if is_play {
            self.show_play(&after, play, effect, losers, added);
        } else if play.is_pass() {
            self.show_pass(added);
        } else {
            added.set(GIFT, [outlook.level(play.rank)]);
            if book.rules.lead_card(true).is_some_and(|card| play.cards().count(book.ranking.unit(card)) > 0) {
                added.set(EFFECT, [4]);
            }
        }
    }

    #[inline(always)]
    fn show_play(&self, after: &Outlook, play: Play, effect: Effect, losers: usize, added: &mut Inputs) {
        let (trick, book) = (self.trick, self.trick.book());
        let (is_lead, pile) = (usize::from(trick.pile().size == 0), book.pile_after(trick.pile(), play, effect));
        added.set(PLAY, [is_lead, shape(play.kind, play.size), after.level(play.rank)]);
        let rivals = trick.holders().len() - trick.locked_out().len() - 1;
        let answers = if effect.clears || rivals == 0 { 0 } else { after.answers(pile) };
        let rivals = if effect.clears { 0 } else { rivals };
        added.set(ANSWERS, [usize::from(play.size) - 1, answers, rivals]);
        added.set(CONTROL, [is_lead, (answers == 0).into(), losers]);
        if pile.locked {
            let in_suit = book.ranking.above(pile.rank, pile.reversed) & (Hand::RANKS * u64::from(pile.suits));
            let (own, theirs) = ((self.hand - play.cards()).bits() & in_suit, self.unseen.bits() & in_suit);
            let is_best = if pile.reversed { own.trailing_zeros() < theirs.trailing_zeros() } else { own > theirs };
            added.set(LOCK, [(play.size > 1).into(), is_best.into()]);
        }
        let demoted = effect.demotes && self.hand == play.cards();
        for (nth, is_so) in [play.wilds > 0, effect.reverses, effect.skips, demoted].into_iter().enumerate() {
            if is_so {
                added.set(EFFECT, [nth]);
            }
        }
    }

    #[inline(always)]
    fn show_pass(&self, added: &mut Inputs) {
        let (trick, seat) = (self.trick, self.trick.to_move());
        let (holders, last) = (trick.holders(), trick.last_player().unwrap_or(seat));
        let leader = if holders.contains(last) { last } else { holders.next_after(last) };
        let who = match leader {
            _ if leader == seat => 0,
            _ if holders.next_after(leader) == seat => 1,
            _ => 2 + usize::from(holders.next_after(seat) == leader),
        };
        added.set(PASS, [who, trick.waiting().is_empty().into()]);
    }
}
