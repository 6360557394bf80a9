//! The learned policy, which gives each move a chance without looking ahead.

use std::sync::OnceLock;

use arena_rules::{Deal, Hand, Play, Random, Rulebook, ones};

use crate::features::{Asked, INPUTS, Position, house_rules};
use crate::network::{Inputs, Row, exp, from_bytes, with_wide_instructions};

/// A network's output is multiplied by this to give a move's score, which is its log-odds.
pub const SCALE: f32 = 4.0;

/// A row for each input, and then the output's weights.
pub struct Policy(pub Vec<Row>);

impl Policy {
    /// The policy that was trained for the rules most like these.
    pub fn of(book: &Rulebook) -> &'static Policy {
        static POLICIES: [OnceLock<Policy>; 3] = [const { OnceLock::new() }; 3];
        let (nth, bytes): (usize, &[u8]) = match house_rules(book) {
            _ if book.rules.sequences => (0, include_bytes!("../weights/uecda.bin")),
            0 if book.rules.players <= 4 && book.rules.jokers == 0 => (1, include_bytes!("../weights/classic.bin")),
            _ => (2, include_bytes!("../weights/others.bin")),
        };
        POLICIES[nth].get_or_init(|| Policy(from_bytes(bytes)))
    }

    /// Fills `scores` with a score for each play.
    pub fn score(&self, position: Position, plays: &[Play], scores: &mut Vec<f32>) {
        scores.clear();
        self.each_layer(
            position,
            plays,
            |_| {},
            #[inline(always)]
            |layer, _, _| scores.push(self.score_of(layer)),
        );
    }

    #[inline(always)]
    pub fn score_of(&self, layer: &Row) -> f32 {
        SCALE * layer.output(&self.0[INPUTS])
    }

    /// Gives the inputs that all plays share, and then each play's hidden layer with the inputs added and removed.
    #[inline(always)]
    pub fn each_layer(
        &self,
        position: Position,
        plays: &[Play],
        mut shared: impl FnMut(&Inputs),
        mut each: impl FnMut(&Row, &Inputs, &Inputs),
    ) {
        with_wide_instructions(
            #[inline(always)]
            || {
                let (outlook, mut base) = (position.outlook(), Row::ZERO);
                let (mut added, mut removed) = (Inputs::NONE, Inputs::NONE);
                position.show(&outlook, &mut added);
                base.add_rows(&self.0, &added, 1.0);
                shared(&added);
                for &play in plays {
                    added.clear();
                    removed.clear();
                    position.show_move(&outlook, play, &mut added, &mut removed);
                    let mut layer = base;
                    layer.add_rows(&self.0, &added, 1.0);
                    layer.add_rows(&self.0, &removed, -1.0);
                    each(&layer, &added, &removed);
                }
            },
        );
    }
}

/// The position of the seat to move.
#[inline]
pub fn position_in(deal: &Deal) -> Position<'_> {
    let asked = if deal.is_offer() { Asked::Offer } else { Asked::Turn };
    Position { trick: deal, hand: deal.hands()[deal.to_move()], unseen: deal.unseen(deal.to_move()), asked }
}

/// The play that needs no thought: the only one, or one that goes out and keeps its place.
#[inline]
pub fn obvious(position: Position, plays: &[Play]) -> Option<Play> {
    let (trick, count) = (position.trick, position.trick.counts()[position.trick.to_move()]);
    let goes_out = |play: &&Play| play.size == count && !trick.book().effect_of(trick.pile(), **play).demotes;
    if let [only] = plays { Some(*only) } else { plays.iter().find(goes_out).copied() }
}

/// Each card that a hand could give back.
pub fn gifts(book: &Rulebook, hand: Hand) -> Vec<Play> {
    ones(hand.bits()).chain((hand.jokers > 0).then_some(Hand::JOKER)).map(|unit| book.single(unit)).collect()
}

/// Turns scores into chances. A `sharpness` above 1 favours the best more than training did.
#[inline]
pub fn to_chances(scores: &mut [f32], sharpness: f32) {
    let best = scores.iter().copied().fold(f32::MIN, f32::max);
    scores.iter_mut().for_each(|score| *score = exp(sharpness * (*score - best)));
    let total: f32 = scores.iter().sum();
    scores.iter_mut().for_each(|score| *score /= total);
}

#[inline]
pub fn draw(chances: &[f32], random: &mut Random) -> usize {
    let mut left = random.fraction();
    let reaches = |chance: &f32| {
        left -= chance;
        left < 0.0
    };
    chances.iter().position(reaches).unwrap_or_else(|| best_of(chances))
}

#[inline]
pub fn best_of(scores: &[f32]) -> usize {
    (0..scores.len()).fold(0, |best, nth| if scores[nth] > scores[best] { nth } else { best })
}
