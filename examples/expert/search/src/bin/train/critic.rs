//! Estimates each seat's points from all the hands. It is used only in training, to take the luck out of a result.

use arena_expert::blocks;
use arena_expert::features::{Asked, LEVELS, Outlook, SHAPES, house_rules, shape, standing};
use arena_expert::network::{Inputs, Row, with_wide_instructions};
use arena_rules::{BySeat, Deal, ones, ranks_in};

use crate::learner::Learner;

/// Seats that hold cards are counted from the one to move.
const SEATS: usize = 6;

blocks! { 0 => INPUTS;
    RULE [8]
    STAGE [SEATS, 2, 4]
    TABLE [SHAPES, LEVELS]
    LOCKED [SHAPES]
    CARDS [SEATS, 12, 3]
    /// How many ways a seat has to answer the play on the table.
    ANSWERS [SEATS, 4, 3]
    LOSERS [SEATS, 9, 4]
    JOKERS [SEATS, 2]
    GROUP [SEATS, LEVELS, 5]
    GROUP_THREATS [SEATS, 3, 3, 6]
}

pub const ROWS: usize = INPUTS + SEATS;

pub struct Estimate {
    inputs: Inputs,
    layer: Row,
    holders: BySeat<usize>,
    /// By seat.
    pub points: BySeat<f32>,
}

pub fn estimate(rows: &[Row], deal: &Deal, asked: Asked) -> Estimate {
    with_wide_instructions(
        #[inline(always)]
        || {
            let (seats, first) = (deal.counts().len(), deal.to_move());
            let holders = (first..first + seats).map(|seat| seat % seats).filter(|&seat| deal.holders().contains(seat));
            let holders: BySeat<usize> = holders.collect();
            let (inputs, mut layer) = (show(deal, asked, &holders), Row::ZERO);
            layer.add_rows(rows, &inputs, 1.0);
            let points_of = |place: &Option<u8>| place.map_or(0.0, |place| (seats - 1 - usize::from(place)) as f32);
            let mut points: BySeat<f32> = deal.places().iter().map(points_of).collect();
            let par = ((seats * (seats - 1) / 2) as f32 - points.iter().sum::<f32>()) / holders.len() as f32;
            for (nth, &seat) in holders.iter().enumerate() {
                points[seat] = par + layer.output(&rows[INPUTS + nth]);
            }
            Estimate { inputs, layer, holders, points }
        },
    )
}

#[inline(always)]
fn show(deal: &Deal, asked: Asked, holders: &[usize]) -> Inputs {
    let (book, pile, mut inputs) = (deal.book(), deal.pile(), Inputs::NONE);
    for rule in ones(house_rules(book)) {
        inputs.set(RULE, [rule.into()]);
    }
    let question = if let Asked::Gift(count) = asked { 1 + count } else { (asked == Asked::Offer).into() };
    inputs.set(STAGE, [holders.len() - 1, pile.reversed.into(), question]);
    for (nth, &seat) in holders.iter().enumerate() {
        let (hand, outlook) = (deal.hands()[seat], Outlook::new(book, deal.unseen(seat), pile.reversed));
        let standing = if deal.locked_out().contains(seat) { 2 } else { standing(deal, seat) };
        inputs.set(CARDS, [nth, hand.len() - 1, standing]);
        if pile.size > 0 {
            inputs.set(ANSWERS, [nth, Outlook::new(book, hand, pile.reversed).answers(pile), standing]);
        }
        if pile.size > 0 && nth == 0 {
            inputs.set(TABLE, [shape(pile.kind, pile.size), outlook.level(pile.rank)]);
        }
        let (losers, winners) = outlook.losers_and_winners(hand);
        inputs.set(LOSERS, [nth, losers, winners]);
        if hand.jokers > 0 {
            inputs.set(JOKERS, [nth, usize::from(hand.jokers) - 1]);
        }
        let groups = outlook.groups(hand);
        for first in ones(ranks_in(groups)) {
            let (rank, size) = (first / 4, (groups >> first & 15) as usize % 5);
            inputs.set(GROUP, [nth, outlook.level(rank), size]);
            // With many cards out, a group's level says as much.
            if size > 0 && hand.len() <= 6 {
                let (ranks, cards) = outlook.threats(rank, size);
                inputs.set(GROUP_THREATS, [nth, size - 1, ranks, cards]);
            }
        }
    }
    if pile.locked {
        inputs.set(LOCKED, [shape(pile.kind, pile.size)]);
    }
    inputs
}

impl Estimate {
    /// Moves the critic towards these points.
    #[inline(always)]
    pub fn correct(&self, critic: &mut Learner, points: &[f32]) {
        let mut slope = Row::ZERO;
        for (nth, &seat) in self.holders.iter().enumerate() {
            critic.raise_output(&self.layer, INPUTS + nth, points[seat] - self.points[seat], &mut slope);
        }
        critic.raise_inputs(&self.inputs, &slope, 1.0);
    }
}
