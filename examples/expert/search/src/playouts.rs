//! Plays a deal out with the policy in every seat.

use arena_rules::{BySeat, Deal, Hand, Leg, Play, Random, Rulebook, View};

use crate::endings::Duel;
use crate::features::{Asked, Position};
use crate::policy::{Policy, best_of, draw, gifts, obvious, position_in, to_chances};

const SHARPNESS: f32 = 1.5;
/// The last two seats' play is worked out if they have this few cards, and if that takes this few positions.
const DUEL_CARDS: u8 = 9;
const DUEL_POSITIONS: usize = 150;

pub struct Playouts {
    pub policy: &'static Policy,
    /// Without them, the policy plays to the last card.
    pub exact_endings: bool,
    duel: Duel,
    plays: Vec<Play>,
    scores: Vec<f32>,
}

impl Playouts {
    pub fn new(book: &Rulebook) -> Playouts {
        let (duel, plays, scores) = Default::default();
        Playouts { policy: Policy::of(book), exact_endings: true, duel, plays, scores }
    }

    /// The place that the seat to move comes to after a play.
    pub fn place_after(&mut self, mut deal: Deal, play: Play, random: &mut Random) -> u8 {
        let seat = deal.to_move();
        deal.make(play);
        self.play_out(deal, seat, random)
    }

    /// The place that a seat comes to after a gift. The whole exchange is made again, from the hands as dealt.
    pub fn place_after_gift(&mut self, view: &View, dealt: BySeat<Hand>, gift: Hand, random: &mut Random) -> u8 {
        let mut leg = Leg::from_hands(view.book(), dealt, view.start().places);
        while let (None, Some(asked)) = (leg.deal(), leg.decision()) {
            let cards = if asked.seat == view.seat() { gift } else { self.usual_gift(&leg, asked.seat, asked.give) };
            leg.give(cards).expect("the cards are in the hand");
        }
        self.play_out(*leg.deal().expect("play follows the exchange"), view.seat(), random)
    }

    fn usual_gift(&mut self, leg: &Leg, seat: usize, count: usize) -> Hand {
        let mut gift = Hand::EMPTY;
        for left in (1..=count).rev() {
            let cards = self.score_gifts(leg.book(), *leg.hands(), seat, gift, left);
            gift += cards[best_of(&self.scores)].cards();
        }
        gift
    }

    /// Each card that a seat could add to the `chosen` ones, with `left` still to give. `scores` then has their scores.
    pub fn score_gifts(
        &mut self,
        book: &'static Rulebook,
        mut hands: BySeat<Hand>,
        seat: usize,
        chosen: Hand,
        left: usize,
    ) -> Vec<Play> {
        let other = (seat + 1) % hands.len();
        (hands[seat], hands[other]) = (hands[seat] - chosen, hands[other] + chosen);
        let (deal, cards) = (Deal::begin(book, hands, seat, true), gifts(book, hands[seat]));
        self.policy.score(Position { asked: Asked::Gift(left), ..position_in(&deal) }, &cards, &mut self.scores);
        cards
    }

    pub fn scores(&self) -> &[f32] {
        &self.scores
    }

    fn play_out(&mut self, mut deal: Deal, seat: usize, random: &mut Random) -> u8 {
        let mut may_solve = self.exact_endings;
        loop {
            if let Some(place) = deal.places()[seat] {
                return place;
            }
            if may_solve && deal.holders().len() == 2 && deal.counts().iter().sum::<u8>() <= DUEL_CARDS {
                may_solve = false;
                if let Some(winner) = self.duel.solve(&deal, DUEL_POSITIONS) {
                    let better = (0..).find(|&place| !deal.places().contains(&Some(place))).unwrap_or_default();
                    return better + u8::from(winner != seat);
                }
            }
            deal.list_plays(&mut self.plays);
            let position = position_in(&deal);
            let play = obvious(position, &self.plays).unwrap_or_else(|| {
                self.policy.score(position, &self.plays, &mut self.scores);
                to_chances(&mut self.scores, SHARPNESS);
                self.plays[draw(&self.scores, random)]
            });
            deal.make(play);
        }
    }
}
