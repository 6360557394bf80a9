//! Fits `montecarlo`'s weights from zero by self-play, and writes them into its `weights.py`:
//!
//!     cargo run --release -- train ../../example_bots/montecarlo/weights.py
//!
//! Every seat chooses by a softmax of its scores. After each round, least squares finds how much better than usual a
//! seat did for each feature in which its move was unusual, and the weights move that way. This is the natural policy
//! gradient. It gives the same file on any machine. With `scores` in place of `train`, it prints a deal with the score
//! of every move, by which a test holds this program's features equal to the bot's.

mod outlook;
mod regression;
mod scorer;
mod weights_file;

use std::error::Error;

use arena_expert::network::with_wide_instructions;
use arena_expert::policy::{draw, obvious, position_in, to_chances};
use arena_rules::{Deal, Decision, Leg, Random, Rulebook, format_cards};

use crate::outlook::{FEATURES, STAGES, Values};
use crate::regression::Regression;
use crate::scorer::{Scorer, gifts};
use crate::weights_file::Weights;

const ROUNDS: usize = 60;
const LEGS_IN_A_ROUND: usize = 1200;
const DEALS_IN_A_LEG: usize = 10;
const FIRST_TEMPERATURE: f32 = 0.2;
const LAST_TEMPERATURE: f32 = 0.04;
const COOLING: f32 = 0.92;

/// A choice that was made by chance.
struct Sample {
    player: usize,
    stage: usize,
    /// The points of a middling place among those that were still open.
    par: f32,
    /// The features that were to be expected, and how those of the choice differ from them.
    usual: Values,
    unusual: Values,
}

struct Table {
    book: &'static Rulebook,
    random: Random,
    temperature: f32,
    samples: Vec<Sample>,
}

impl Table {
    fn choose(&mut self, asked: Decision, stage: usize, par: f32, options: &[Values], weights: &Weights) -> usize {
        let mut chances: Vec<f32> = options.iter().map(|values| values.times(&weights[stage])).collect();
        to_chances(&mut chances, 1.0 / self.temperature);
        let (chosen, mut usual) = (draw(&chances, &mut self.random), Values::ZERO);
        for (values, chance) in options.iter().zip(chances) {
            usual.0.iter_mut().zip(values.0).for_each(|(sum, value)| *sum += chance * value);
        }
        let unusual = Values(std::array::from_fn(|nth| options[chosen].0[nth] - usual.0[nth]));
        // That feature is of no use in judging a position, so its place holds a constant.
        usual.0[FEATURES - 1] = 1.0;
        self.samples.push(Sample { player: asked.player, stage, par, usual, unusual });
        chosen
    }

    /// `after_a_deal` is given its samples, and each player's points.
    fn play_leg(&mut self, players: [&Weights; 5], mut after_a_deal: impl FnMut(&[Sample], [f32; 5])) {
        let mut shuffles = vec![self.book.rules.deck(); DEALS_IN_A_LEG];
        shuffles.iter_mut().for_each(|deck| self.random.shuffle(deck));
        let (mut leg, mut plays) = (Leg::new(self.book, shuffles).expect("these are the deck"), Vec::new());
        while let Some(asked) = leg.decision() {
            let (weights, before): (_, [u32; 5]) =
                (players[asked.player], std::array::from_fn(|player| leg.points()[player]));
            let Some(deal) = leg.deal() else {
                let (cards, options): (Vec<_>, Vec<_>) =
                    gifts(self.book, leg.hands()[asked.seat], asked.give).into_iter().unzip();
                leg.give(cards[self.choose(asked, 0, 2.0, &options, weights)]).expect("the cards are in the hand");
                continue;
            };
            deal.list_plays(&mut plays);
            let play = obvious(position_in(deal), &plays).unwrap_or_else(|| {
                let (scorer, par) = (Scorer::new(deal), (deal.holders().len() - 1) as f32 / 2.0);
                let options: Vec<Values> = plays.iter().map(|&play| scorer.features(play)).collect();
                plays[self.choose(asked, scorer.outlook.stage, par, &options, weights)]
            });
            leg.make(play);
            if leg.points() != before {
                after_a_deal(
                    &self.samples,
                    std::array::from_fn(|player| (leg.points()[player] - before[player]) as f32),
                );
                self.samples.clear();
            }
        }
    }

    fn train(&mut self) -> Weights {
        // The second estimates a position's points, to take some of the luck out of each result.
        let (mut weights, mut worth) = ([Values::ZERO; STAGES], [Values::ZERO; STAGES]);
        for round in 0..ROUNDS {
            let mut fits = vec![[Regression::EMPTY, Regression::EMPTY]; STAGES];
            for leg in 0..LEGS_IN_A_ROUND {
                self.play_leg([&weights; 5], |samples, points| {
                    with_wide_instructions(
                        #[inline(always)]
                        || {
                            for &Sample { player, stage, par, ref usual, ref unusual } in samples {
                                let error =
                                    points[player] - par - usual.times(&worth[stage]) - unusual.times(&weights[stage]);
                                fits[stage][0].add(unusual, error);
                                if leg % 8 == 0 {
                                    fits[stage][1].add(usual, error);
                                }
                            }
                        },
                    );
                });
            }
            for (stage, [of_moves, of_positions]) in fits.iter().enumerate() {
                of_moves.improve(&mut weights[stage], 3.0 / (round + 4) as f32);
                of_positions.improve(&mut worth[stage], 0.7);
            }
            self.temperature = LAST_TEMPERATURE.max(COOLING * self.temperature);
            eprint!("\rRound {} of {ROUNDS}", round + 1);
        }
        weights
    }

    /// The points a deal of one seat that makes its best move, against four others.
    fn compare(&mut self, one: &Weights, others: &Weights) -> f32 {
        let (mut total, legs) = (0.0, 4000);
        self.temperature = 0.0001;
        for leg in 0..legs {
            let players = std::array::from_fn(|player| if player == leg % 5 { one } else { others });
            self.play_leg(players, |_, points| total += points[leg % 5]);
        }
        total / (legs * DEALS_IN_A_LEG) as f32
    }

    /// The hands on one line, and then for each turn a line of the move made, and of each move's score.
    fn print_scores(&mut self, weights: &Weights) -> Result<(), Box<dyn Error>> {
        let (mut deck, mut plays) = (self.book.rules.deck(), Vec::new());
        self.random.shuffle(&mut deck);
        let hands: Vec<_> = deck.chunks(11).map(format_cards).collect();
        let mut deal = Deal::parse(self.book, &hands, 0)?;
        println!("{}", hands.join(","));
        while !deal.is_over() {
            deal.list_plays(&mut plays);
            let (scorer, made) = (Scorer::new(&deal), plays[self.random.below(plays.len())]);
            print!("{}", self.book.move_of(made));
            for &play in plays.iter().filter(|play| play.size < deal.counts()[deal.to_move()]) {
                print!(",{}:{}", self.book.move_of(play), scorer.features(play).times(&weights[scorer.outlook.stage]));
            }
            println!();
            deal.make(made);
        }
        println!();
        Ok(())
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let (command, file) = match &arguments[..] {
        [command, file] if command == "train" || command == "scores" => (command, file),
        _ => return Err("Usage: train-montecarlo train|scores WEIGHTS_FILE".into()),
    };
    let text = std::fs::read_to_string(file)?;
    let (book, old) = (Rulebook::parse("uecda")?, weights_file::read(&text)?);
    let mut table = Table { book, random: Random::new(1), temperature: FIRST_TEMPERATURE, samples: Vec::new() };
    if command == "scores" {
        return (0..40).try_for_each(|_| table.print_scores(&old));
    }
    let text = weights_file::rewritten(text, &table.train())?;
    std::fs::write(file, &text)?;
    let points = table.compare(&weights_file::read(&text)?, &old);
    println!("\nAgainst four seats with the file's old weights, the new score {points:.2} points a deal. Par is 2.");
    Ok(())
}
