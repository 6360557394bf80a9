//! Trains a policy from nothing by self-play, and writes its weights: `train classic|uecda|others FILE [DEALS]`.
//!
//! Every seat draws its moves from the policy. A move is made likelier if the critic, which sees all the hands, thinks
//! better of the seat's prospects afterwards. The same arguments give the same file on any machine.

mod critic;
mod learner;

use std::process::ExitCode;

use arena_expert::features::{Asked, INPUTS, Position};
use arena_expert::network::{Inputs, Row, to_bytes, with_wide_instructions};
use arena_expert::policy::{Policy, SCALE, draw, gifts, obvious, position_in, to_chances};
use arena_rules::{BySeat, Deal, Decision, Hand, Leg, Play, Random, Rulebook};

use crate::critic::{Estimate, estimate};
use crate::learner::Learner;

/// Each policy's name, the deals that it is trained on, and the rules that it plays in turn.
const COURSES: [(&str, usize, &[&str]); 3] = [
    ("classic", 150_000, &["classic"]),
    ("uecda", 1_200_000, &["uecda"]),
    ("others", 50_000, &["office", "red-three", "revolution", "royal", "party", "big-two", "classic players=5"]),
];
const DEALS_IN_A_LEG: usize = 8;
const LEGS_IN_A_STEP: usize = 14;
/// How much of a later decision's surprise is put down to the one before it.
const CREDIT: f32 = 0.85;
/// These fall from the first value to the second. A move that is `TEMPERATURE` points worse is e times less likely.
const RATE: [f32; 2] = [0.005, 0.00005];
const TEMPERATURE: [f32; 2] = [0.05, 0.02];

/// A decision, with all that is needed to learn from it once the deal is over.
struct Step {
    seat: usize,
    estimate: Estimate,
    shared: Inputs,
    /// Where its moves are among all the deal's options.
    options: std::ops::Range<usize>,
    chosen: usize,
}

struct Trainer {
    actor: Learner,
    critic: Learner,
    random: Random,
    steps: Vec<Step>,
    /// For each move of each step: its hidden layer with the inputs added and removed, its score and its chance.
    layers: Vec<(Row, Inputs, Inputs)>,
    scores: Vec<f32>,
    chances: Vec<f32>,
    /// The sum of the critic's squared errors, and their number.
    errors: (f32, f32),
}

impl Trainer {
    fn choose(&mut self, deal: &Deal, position: Position, plays: &[Play]) -> Play {
        let policy = Policy(std::mem::take(&mut self.actor.rows));
        let (first, mut shared) = (self.scores.len(), Inputs::NONE);
        policy.each_layer(
            position,
            plays,
            |inputs| shared = *inputs,
            #[inline(always)]
            |layer, added, removed| {
                self.scores.push(policy.score_of(layer));
                self.layers.push((*layer, *added, *removed));
            },
        );
        self.actor.rows = policy.0;
        self.chances.extend_from_slice(&self.scores[first..]);
        to_chances(&mut self.chances[first..], 1.0);
        let nth = draw(&self.chances[first..], &mut self.random);
        let (seat, estimate) = (deal.to_move(), estimate(&self.critic.rows, deal, position.asked));
        self.steps.push(Step { seat, estimate, shared, options: first..self.scores.len(), chosen: first + nth });
        plays[nth]
    }

    fn give(&mut self, leg: &Leg, asked: Decision) -> Hand {
        let (book, places, mut hands) = (leg.book(), leg.start().places, *leg.hands());
        let partner = places.seat_of(places.len() - 1 - usize::from(places[asked.seat]));
        for left in (1..=asked.give).rev() {
            let deal = Deal::begin(book, hands, asked.seat, true);
            let position = Position { asked: Asked::Gift(left), ..position_in(&deal) };
            let card = self.choose(&deal, position, &gifts(book, position.hand)).cards();
            hands[asked.seat] -= card;
            hands[partner] += card;
        }
        leg.hands()[asked.seat] - hands[asked.seat]
    }

    fn play_leg(&mut self, book: &'static Rulebook, temperature: f32) {
        let mut shuffles = vec![book.rules.deck(); DEALS_IN_A_LEG];
        shuffles.iter_mut().for_each(|deck| self.random.shuffle(deck));
        let (mut leg, mut plays) = (Leg::new(book, shuffles).expect("these are the deck"), Vec::new());
        while let Some(asked) = leg.decision() {
            let Some(&(mut deal)) = leg.deal() else {
                let gift = self.give(&leg, asked);
                leg.give(gift).expect("the cards are in the hand");
                continue;
            };
            while !deal.is_over() {
                deal.list_plays(&mut plays);
                let position = position_in(&deal);
                let play = obvious(position, &plays).unwrap_or_else(|| self.choose(&deal, position, &plays));
                deal.make(play);
                leg.make(play);
            }
            let points = deal.points().iter().map(|&points| points.into()).collect();
            with_wide_instructions(
                #[inline(always)]
                || self.learn(points, temperature),
            );
        }
    }

    /// Goes back through a deal's decisions. `outcome` is the points, blended with the estimates that came later.
    #[inline(always)]
    fn learn(&mut self, points: BySeat<f32>, temperature: f32) {
        let mut outcome = points;
        for step in self.steps.drain(..).rev() {
            let expected = step.estimate.points;
            let gain = outcome[step.seat] - expected[step.seat];
            let miss = points[step.seat] - expected[step.seat];
            self.errors = (self.errors.0 + miss * miss, self.errors.1 + 1.0);
            step.estimate.correct(&mut self.critic, &outcome);
            let mean: f32 = step.options.clone().map(|nth| self.chances[nth] * self.scores[nth]).sum();
            let mut total = Row::ZERO;
            for nth in step.options {
                // The second term keeps some chance for every move that is nearly as good as the best.
                let (chance, (layer, added, removed)) = (self.chances[nth], &self.layers[nth]);
                let by =
                    gain * (f32::from(nth == step.chosen) - chance) - temperature * chance * (self.scores[nth] - mean);
                if by.abs() > 0.0002 {
                    let mut slope = Row::ZERO;
                    self.actor.raise_output(layer, INPUTS, SCALE * by, &mut slope);
                    self.actor.raise_inputs(added, &slope, 1.0);
                    self.actor.raise_inputs(removed, &slope, -1.0);
                    total.add(&slope, 1.0);
                }
            }
            self.actor.raise_inputs(&step.shared, &total, 1.0);
            for (outcome, expected) in outcome.iter_mut().zip(expected.iter()) {
                *outcome = CREDIT * *outcome + (1.0 - CREDIT) * expected;
            }
        }
        self.layers.clear();
        self.scores.clear();
        self.chances.clear();
    }
}

fn train(rules: &[&str], deals: usize, mut keep: impl FnMut(&[Row])) {
    let mut random = Random::new(1);
    let (actor, critic) = (Learner::new(INPUTS + 1, &mut random), Learner::new(critic::ROWS, &mut random));
    let (steps, layers, scores, chances, errors) = Default::default();
    let mut trainer = Trainer { actor, critic, random, steps, layers, scores, chances, errors };
    let books: Vec<_> = rules.iter().map(|rules| Rulebook::parse(rules).expect("these are presets")).collect();
    let steps = deals.div_ceil(DEALS_IN_A_LEG * LEGS_IN_A_STEP);
    for step in 1..=steps {
        let now = |[first, last]: [f32; 2]| first + (last - first) * step as f32 / steps as f32;
        for book in books.iter().cycle().take(LEGS_IN_A_STEP) {
            trainer.play_leg(book, now(TEMPERATURE));
        }
        trainer.actor.step(now(RATE));
        trainer.critic.step(now(RATE));
        if step * 20 / steps > (step - 1) * 20 / steps {
            let (errors, count) = std::mem::take(&mut trainer.errors);
            println!("{}%: the critic is out by {:.3} points", step * 100 / steps, (errors / count).sqrt());
            keep(&trainer.actor.rows);
        }
    }
}

fn main() -> ExitCode {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let course = COURSES.iter().find(|course| arguments.first().is_some_and(|name| name == course.0));
    let deals = course.and_then(|course| arguments.get(2).map_or(Some(course.1), |deals| deals.parse().ok()));
    let (Some(course), Some(file), Some(deals)) = (course, arguments.get(1), deals) else {
        eprintln!("Usage: train classic|uecda|others FILE [DEALS]");
        return ExitCode::FAILURE;
    };
    train(course.2, deals, |rows| {
        if let Err(error) = std::fs::write(file, to_bytes(rows)) {
            eprintln!("Cannot write {file}: {error}");
            std::process::exit(1);
        }
    });
    ExitCode::SUCCESS
}
