//! `example_bots/montecarlo/daihinmin.py` again, giving the features of each move and gift.

use arena_expert::network::exp;
use arena_rules::{BySeat, Deal, Hand, Kind, Play, Rulebook};

use crate::outlook::Feature::*;
use crate::outlook::{CLUBS, JOKER, Judged, Outlook, PAIR, SEQUENCE, SINGLE, Values, bits_of, dangers, fourth_power};

pub struct Scorer<'a> {
    deal: &'a Deal,
    hand: Hand,
    counts: BySeat<u8>,
    pub outlook: Outlook,
    dangers: [f32; 4],
    hurry: f32,
}

impl Scorer<'_> {
    pub fn new(deal: &Deal) -> Scorer<'_> {
        let (seat, count) = (deal.to_move(), |seat: usize| deal.counts()[seat]);
        let counts: BySeat<u8> = deal.holders().without(seat).iter().map(count).collect();
        let (hand, unseen) = (deal.hands()[seat], deal.unseen(seat));
        let hurry = 1.0 / f32::from(counts.iter().copied().min().unwrap_or(1));
        let outlook = Outlook::new(hand, unseen, &counts, deal.reversed());
        Scorer { deal, hand, counts, outlook, dangers: dangers(deal.waiting().iter().map(count), unseen.len()), hurry }
    }

    /// For any move but one that goes out.
    pub fn features(&self, play: Play) -> Values {
        let mut values = Values::ZERO;
        if play.is_pass() {
            self.of_a_pass(&mut values)
        } else {
            self.of_a_play(play, &mut values)
        }
        values
    }

    fn of_a_play(&self, play: Play, values: &mut Values) {
        let (deal, outlook, pile) = (self.deal, &self.outlook, self.deal.pile());
        let (effect, rest) = (deal.book().effect_of(pile, play), self.hand - play.cards());
        let kind = if play.kind == Kind::Sequence { SEQUENCE } else { usize::from(play.size.min(3)) - 1 };
        let judged = if effect.reverses {
            values.add(revolution, 1.0);
            Outlook::new(self.hand, deal.unseen(deal.to_move()), &self.counts, !pile.reversed).judge(rest, kind, values)
        } else {
            outlook.judge(rest, kind, values)
        };
        let (cards, strength) = (bits_of(play.cards(), pile.reversed), u32::from(effect.strength));
        let lock = if pile.locked || play.suits == pile.suits { u64::from(play.suits) } else { 0 };
        let chance = if effect.clears || effect.reverses { 1.0 } else { self.hold(cards, kind, strength, lock) };
        let (risk, low) = (1.0 - chance, outlook.lowness(strength));
        self.worth_of_the_lead(chance, &judged, values);
        let Some(top) = deal.table_effect() else {
            values.add(lead_single, (kind == SINGLE).into());
            values.add(lead_pair, (kind == PAIR).into());
            values.add(lead_hold, chance);
            values.add(lead_low_control, risk * low * judged.control);
            return values.add(lead_cover, risk * judged.cover * judged.way_out);
        };
        let suit = CLUBS * lock;
        if kind == SINGLE && bits_of(rest, pile.reversed) & suit > cards.max(outlook.unseen & suit) {
            values.add(lock_with_best, risk);
        }
        values.add(answer_low, low);
        values.add(answer_hold_on_low, chance * outlook.lowness(top.strength.into()));
        values.add(answer_cover, risk * judged.cover * judged.way_out);
    }

    fn of_a_pass(&self, values: &mut Values) {
        let (deal, judged) = (self.deal, self.outlook.judge(self.hand, SINGLE, values));
        let last = deal.last_player().unwrap_or_default();
        if last == deal.to_move() {
            return self.worth_of_the_lead(1.0, &judged, values);
        }
        values.add(passing, 1.0);
        values.add(pass_way_out, judged.way_out);
        values.add(pass_control, judged.control);
        values.add(pass_hurry, self.hurry);
        match if deal.holders().contains(last) { last } else { deal.holders().next_after(last) } {
            leader if leader == deal.to_move() => {
                self.worth_of_the_lead(deal.waiting().is_empty().into(), &judged, values)
            }
            leader => values.add(pass_feeds, 1.0 / f32::from(deal.counts()[leader])),
        }
    }

    fn hold(&self, cards: u64, kind: usize, strength: u32, lock: u64) -> f32 {
        let outlook = &self.outlook;
        if cards == JOKER {
            let is_feared = outlook.unseen & crate::outlook::spade_three(outlook.reversed) != 0;
            return exp(-2.0 * self.dangers[SINGLE] * f32::from(is_feared));
        }
        let in_every_suit = || arena_rules::ones(lock).fold(CLUBS, |ranks, suit| ranks & outlook.unseen >> suit);
        let answers = match kind {
            _ if lock == 0 => outlook.answers[kind],
            SINGLE | SEQUENCE => outlook.answers[kind] & (CLUBS * lock),
            _ => in_every_suit(),
        };
        let count = (answers >> (4 * strength + 4)).count_ones() as f32;
        exp(-self.dangers[kind] * (count + if kind == SINGLE { outlook.joker } else { 0.0 }))
    }

    fn worth_of_the_lead(&self, chance: f32, judged: &Judged, values: &mut Values) {
        values.add(hold, chance);
        values.add(hold_way_out, chance * judged.way_out);
        values.add(hold_sure, chance * chance * fourth_power(judged.way_out));
        values.add(hold_control, chance * judged.control);
        values.add(hold_few, chance * judged.few);
        values.add(hold_hurry, chance * self.hurry);
    }
}

/// Each gift of one or two cards that the bot considers, with its features. They belong to the first stage.
pub fn gifts(book: &Rulebook, hand: Hand, count: usize) -> Vec<(Hand, Values)> {
    let (unseen, others) = (book.deck - hand, book.rules.players - 1);
    let outlook = Outlook::new(hand, unseen, &vec![(unseen.len() / others) as u8; others], false);
    let low: Vec<Hand> = hand.units().take(count + 6).map(Hand::of).collect();
    let pairs = low.iter().enumerate().flat_map(|(nth, &one)| low[nth + 1..].iter().map(move |&other| one + other));
    let lead = book.ranking.pack(book.rules.lead_card(true).as_slice());
    let with_features = |gift: Hand| {
        let mut values = Values::ZERO;
        outlook.judge(hand - gift, SINGLE, &mut values);
        values.add(GIVING_THE_LEAD, gift.contains(lead).into());
        (gift, values)
    };
    if count == 1 { low.iter().copied().map(with_features).collect() } else { pairs.map(with_features).collect() }
}
