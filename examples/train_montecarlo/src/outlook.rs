//! `example_bots/montecarlo/outlook.py` again, giving each feature's value where that gives their weighted sum.

use arena_expert::network::exp;
use arena_rules::Hand;

macro_rules! features {
    ($($name:ident)*) => {
        #[allow(non_camel_case_types, dead_code)]
        #[derive(Clone, Copy)]
        pub enum Feature { $($name),* }
        pub const NAMES: &[&str] = &[$(stringify!($name)),*];
    };
}

features! {
    single single_low single_hold pair pair_low pair_hold triple triple_low triple_hold sequence sequence_low sequence_hold
    single_low_squared set_low_squared spare_high eight spare_eight revolution_in_hand joker joker_few spade_three worst
    lowest way_out sure control hold hold_way_out hold_sure hold_control hold_few hold_hurry passing pass_way_out
    pass_control pass_hurry pass_feeds lead_single lead_pair lead_hold lead_low_control lead_cover answer_low
    answer_hold_on_low answer_cover lock_with_best revolution GIVING_THE_LEAD
}

pub const FEATURES: usize = NAMES.len();
pub const STAGES: usize = 4;

#[derive(Clone, Copy)]
pub struct Values(pub [f32; FEATURES]);

impl Values {
    pub const ZERO: Values = Values([0.0; FEATURES]);

    pub fn add(&mut self, feature: Feature, value: f32) {
        self.0[feature as usize] += value;
    }

    pub fn times(&self, weights: &Values) -> f32 {
        self.0.iter().zip(&weights.0).map(|(value, weight)| value * weight).sum()
    }
}

pub const SINGLE: usize = 0;
pub const PAIR: usize = 1;
pub const SEQUENCE: usize = 3;
pub const JOKER: u64 = 1 << 52;
pub const CLUBS: u64 = 0x1_1111_1111_1111;
const DANGER: [f32; 4] = [1.8, 1.7, 1.7, 1.7];
const JOKER_DANGER: f32 = 0.25;

pub fn bits_of(cards: Hand, reversed: bool) -> u64 {
    let bytes = cards.bits().swap_bytes();
    let turned_over = ((bytes & 0x0F0F_0F0F_0F0F_0F0F) << 4 | bytes >> 4 & 0x0F0F_0F0F_0F0F_0F0F) >> 12;
    (if reversed { turned_over } else { cards.bits() }) | (JOKER * u64::from(cards.jokers))
}

pub fn spade_three(reversed: bool) -> u64 {
    if reversed { 8 << 48 } else { 8 }
}

/// The easiest way to be rid of cards without the joker: a rough count of the leads, and the sequences' cards.
fn split(cards: u64, eight: u32) -> (f64, [u64; 6]) {
    let leads_of = |first: u8| match (u32::from(first / 4), (cards >> first & 15).count_ones()) {
        (12, size) => -0.7 * f64::from(size),
        (strength, _) if strength == eight => 0.0,
        (strength, size) => (if size == 1 { 1.0 } else { 0.8 }) * (1.0 - f64::from(strength * strength) / 130.0),
    };
    let mut best = (arena_rules::ones(arena_rules::ranks_in(cards)).map(leads_of).sum(), [0; 6]);
    for first in arena_rules::ones(cards & cards >> 4 & cards >> 8) {
        let (mut run, mut next) = (0x11 << first, 0x100 << first);
        while cards & next != 0 {
            (run, next) = (run | next, next << 4);
            let (leads, mut runs) = split(cards ^ run, eight);
            if leads + 0.3 < best.0 {
                runs.rotate_right(1);
                runs[0] = run;
                best = (leads + 0.3, runs);
            }
        }
    }
    best
}

pub fn dangers(counts: impl Iterator<Item = u8>, unseen: usize) -> [f32; 4] {
    let mut reach = [0.0; 3];
    for count in counts {
        let share = f32::from(count) / unseen as f32;
        for (size, chance) in [share, share * share, share * share * share].into_iter().enumerate() {
            reach[size] += if usize::from(count) > size { chance } else { 0.0 };
        }
    }
    std::array::from_fn(|kind| DANGER[kind] * reach[kind.min(2)])
}

/// What `judge` gives beside the features of the hand.
pub struct Judged {
    pub way_out: f32,
    pub control: f32,
    pub few: f32,
    pub cover: f32,
}

pub struct Outlook {
    pub unseen: u64,
    pub reversed: bool,
    pub stage: usize,
    pub answers: [u64; 4],
    pub joker: f32,
    pub dangers: [f32; 4],
}

impl Outlook {
    /// `counts` are those of the other seats that hold cards.
    pub fn new(hand: Hand, others: Hand, counts: &[u8], reversed: bool) -> Outlook {
        let (unseen, total) = (bits_of(others, reversed), others.len());
        let fewer = |cards: u64| cards & (cards - arena_rules::ranks_in(cards));
        let ones = unseen & !JOKER;
        let is_feared = others.jokers > 0 && bits_of(hand, reversed) & spade_three(reversed) == 0;
        Outlook {
            unseen,
            reversed,
            stage: if counts.len() <= 2 { 4 - counts.len() } else { (total <= 24).into() },
            answers: [ones, fewer(ones), fewer(fewer(ones)), ones & ones >> 4 & ones >> 8],
            joker: f32::from(is_feared) * if counts.len() > 1 { JOKER_DANGER } else { 1.0 },
            dangers: dangers(counts.iter().copied(), total),
        }
    }

    fn hold(&self, kind: usize, strength: u32) -> f32 {
        let answers = (self.answers[kind] >> (4 * strength + 4)).count_ones() as f32;
        exp(-self.dangers[kind] * (answers + if kind == SINGLE { self.joker } else { 0.0 }))
    }

    pub fn lowness(&self, strength: u32) -> f32 {
        (self.unseen >> (4 * strength + 4)).count_ones() as f32 / self.unseen.count_ones() as f32
    }

    pub fn judge(&self, cards: Hand, kind: usize, values: &mut Values) -> Judged {
        use Feature::*;
        let (hand, eights) = (bits_of(cards, self.reversed), if self.reversed { 7 } else { 5 });
        let runs = split(hand & !JOKER, eights).1;
        let rest = hand & !JOKER & !runs.iter().sum::<u64>();
        let sets = arena_rules::ones(arena_rules::ranks_in(rest)).map(|first| (rest & 15 << first, false));
        let (mut groups, mut risks, mut most_risk, mut most_low, mut cover) = (0.0, 0.0, 0f32, 0f32, 0f32);
        for (group, is_run) in sets.chain(runs.into_iter().filter(|&run| run != 0).map(|run| (run, true))) {
            let (strength, size) = (group.ilog2() / 4, group.count_ones() as usize);
            let (its_kind, spare) = if is_run { (SEQUENCE, 0.0) } else { (size.min(3) - 1, (size - 1) as f32) };
            groups += 1.0;
            values.add(revolution_in_hand, (size > 3 + usize::from(is_run)).into());
            if group >> (4 * eights) & 15 != 0 {
                values.add(eight, 1.0);
                values.add(spare_eight, spare);
                continue;
            }
            let (chance, low) = (self.hold(its_kind, strength), self.lowness(strength));
            for (value, more) in values.0[3 * its_kind..].iter_mut().zip([1.0, low, chance]) {
                *value += more;
            }
            values.add(if its_kind == SINGLE { single_low_squared } else { set_low_squared }, low * low);
            values.add(spare_high, spare * (1.0 - low) * (1.0 - low));
            (risks, most_risk) = (risks + 1.0 - chance, most_risk.max(1.0 - chance));
            most_low = most_low.max(if its_kind == SINGLE { low } else { 0.0 });
            cover = cover.max(if its_kind == kind { chance } else { 0.0 });
        }
        let few = 1.0 / (groups + f32::from(cards.jokers));
        if hand >= JOKER {
            values.add(joker, 1.0);
            values.add(joker_few, few);
        } else if self.unseen >= JOKER && hand & self::spade_three(self.reversed) != 0 {
            values.add(Feature::spade_three, 1.0);
        }
        if kind == SINGLE {
            cover = if hand >= JOKER { 1.0 } else { self.hold(SINGLE, hand.ilog2() / 4) };
        }
        let judged = Judged { way_out: exp(1.5 * (most_risk - risks)), control: 1.0 - risks * few, few, cover };
        values.add(worst, most_risk);
        values.add(lowest, most_low);
        values.add(way_out, judged.way_out);
        values.add(sure, fourth_power(judged.way_out));
        values.add(control, judged.control);
        judged
    }
}

pub fn fourth_power(value: f32) -> f32 {
    (value * value) * (value * value)
}
