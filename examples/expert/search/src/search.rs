//! Plays each candidate out on many guesses at the hidden hands, and takes the best on average.
//!
//! All candidates meet the same guesses and the same luck, so that both cancel between them.

use arena_rules::{BySeat, Deal, Hand, Play, Question, Random, View};

use crate::endings::Duel;
use crate::features::{Asked, Position};
use crate::guesses::Guesses;
use crate::playouts::Playouts;
use crate::policy::{Policy, obvious};

/// The points that a unit of the policy's score is worth.
const POINTS_PER_SCORE: f32 = 0.025;
/// How far behind the policy's favourite, in points, a candidate is still tried.
const MOST_DOUBT: f32 = 0.17;
const MOST_CANDIDATES: usize = 6;
/// The guesses that the policy's own opinion counts for.
const TRUST: f32 = 120.0;
/// The standard errors behind the best at which a candidate is dropped.
const CLEARLY: f32 = 1.8;
const GUESSES_PER_ROUND: usize = 16;
const DUEL_POSITIONS: usize = 100_000;

/// A choice, with the points by which it is thought to be behind the best.
pub type Doubted<T> = (T, f32);

pub struct Verdict<T> {
    /// The candidates that were still in the running, best first.
    pub ranked: Vec<Doubted<T>>,
    pub guesses: usize,
}

/// The plays that the policy likes best, best first.
pub fn candidates(view: &View) -> Vec<Doubted<Play>> {
    let asked = if view.kind() == Question::Offer { Asked::Offer } else { Asked::Turn };
    let position = Position { trick: view, hand: view.own_cards(), unseen: view.unseen_cards(), asked };
    let (plays, mut scores) = (view.plays(), Vec::new());
    if let Some(play) = obvious(position, &plays) {
        return vec![(play, 0.0)];
    }
    Policy::of(view.book()).score(position, &plays, &mut scores);
    best_first(plays.into_iter().zip(scores).map(|(play, score)| (play, -POINTS_PER_SCORE * score)).collect())
}

/// The gifts of `count` cards that the policy likes best, best first.
pub fn gift_candidates(view: &View, count: usize) -> Vec<Doubted<Hand>> {
    let (book, hands) = (view.book(), view.sampler().draw(&mut Random::new(0)).expect("the real hands agree"));
    let (mut playouts, mut gifts) = (Playouts::new(book), vec![(Hand::EMPTY, 0.0)]);
    for left in (1..=count).rev() {
        let mut longer = Vec::new();
        for (chosen, doubt) in gifts {
            let cards = playouts.score_gifts(book, hands, view.seat(), chosen, left);
            let best = playouts.scores().iter().copied().fold(f32::MIN, f32::max);
            let with =
                |(card, score): (&Play, &f32)| (chosen + card.cards(), doubt + POINTS_PER_SCORE * (best - score));
            longer.extend(cards.iter().zip(playouts.scores()).map(with));
        }
        let likeness = |gift: Hand| gift.units().map(|unit| book.card_likeness(unit)).collect::<Vec<_>>();
        let mut seen = std::collections::HashSet::new();
        gifts = best_first(longer).into_iter().filter(|&(gift, _)| seen.insert(likeness(gift))).collect();
        gifts.truncate(2 * MOST_CANDIDATES);
    }
    gifts
}

/// Chooses a play, or at an offer `Play::PASS` to decline. `may_go_on` is asked before each guess, with the number made.
pub fn choose(view: &View, may_go_on: impl FnMut(usize) -> bool) -> Verdict<Play> {
    let (candidates, mut random) = (candidates(view), Random::new(view.random().bits()));
    let resume = |hands| Deal::resume(**view, hands, view.kind() == Question::Offer);
    if view.holders().len() == 2 {
        let (deal, mut duel) = (view.sample(), Duel::default());
        let share = DUEL_POSITIONS / candidates.len();
        if let Some(win) = candidates.iter().find(|each| duel.solve_after(&deal, each.0, share) == Some(view.seat())) {
            return Verdict { ranked: vec![(win.0, 0.0)], guesses: 0 };
        }
    }
    let (mut guesses, mut playouts) = (Guesses::new(view), Playouts::new(view.book()));
    race(candidates, may_go_on, |plays, places| {
        let (deal, luck) = (resume(guesses.draw(&mut random)), random.bits());
        places.extend(plays.iter().map(|&play| playouts.place_after(deal, play, &mut Random::new(luck))));
    })
}

/// Chooses `count` cards to give back.
pub fn give_back(view: &View, count: usize, may_go_on: impl FnMut(usize) -> bool) -> Verdict<Hand> {
    let (mut playouts, mut random) = (Playouts::new(view.book()), Random::new(view.random().bits()));
    race(gift_candidates(view, count), may_go_on, |gifts, places| {
        let (dealt, luck) = (guess_as_dealt(view, &mut random), random.bits());
        places.extend(gifts.iter().map(|&gift| playouts.place_after_gift(view, dealt, gift, &mut Random::new(luck))));
    })
}

/// In an exchange, the hands as they might have been before the seat was given its cards.
pub fn guess_as_dealt(view: &View, random: &mut Random) -> BySeat<Hand> {
    let mut hands = view.sampler().draw(random).expect("the real hands agree with the view");
    for gift in view.gifts().filter(|gift| gift.receiver == view.seat()) {
        hands[gift.receiver] -= gift.cards;
        hands[gift.giver] += gift.cards;
    }
    hands
}

fn best_first<T>(mut choices: Vec<Doubted<T>>) -> Vec<Doubted<T>> {
    choices.sort_by(|one, other| one.1.total_cmp(&other.1));
    let least = choices[0].1;
    choices.into_iter().map(|(choice, doubt)| (choice, doubt - least)).collect()
}

/// A candidate's record: the policy's doubt of it, and the place that it came to on each guess.
struct Record {
    doubt: f32,
    places: Vec<u8>,
}

impl Record {
    fn total(&self) -> f32 {
        TRUST * self.doubt + self.places.iter().map(|&place| u32::from(place)).sum::<u32>() as f32
    }

    /// Whether this is clearly worse than the best, or has come to the same place on many guesses.
    fn is_behind(&self, best: &Record) -> bool {
        let square = |(&own, &other): (&u8, &u8)| u32::from(own.abs_diff(other)).pow(2);
        let (squares, guesses) = (self.places.iter().zip(&best.places).map(square).sum::<u32>(), self.places.len());
        let spread = ((squares + 2) as f32 * (1.0 + TRUST / guesses as f32)).sqrt();
        self.total() - best.total() > CLEARLY * spread || (squares == 0 && guesses >= 4 * GUESSES_PER_ROUND)
    }
}

/// `try_all` makes a guess, and adds the place that each of the choices comes to on it.
fn race<T: Copy>(
    candidates: Vec<Doubted<T>>,
    mut may_go_on: impl FnMut(usize) -> bool,
    mut try_all: impl FnMut(&[T], &mut Vec<u8>),
) -> Verdict<T> {
    let worth_trying = candidates.into_iter().take(MOST_CANDIDATES).filter(|each| each.1 <= MOST_DOUBT);
    let (mut choices, mut records): (Vec<T>, Vec<Record>) =
        worth_trying.map(|(choice, doubt)| (choice, Record { doubt, places: Vec::new() })).unzip();
    let (mut guesses, mut places) = (0, Vec::new());
    while choices.len() > 1 && may_go_on(guesses) {
        try_all(&choices, &mut places);
        records.iter_mut().zip(places.drain(..)).for_each(|(record, place)| record.places.push(place));
        guesses += 1;
        if guesses % GUESSES_PER_ROUND == 0 {
            let best = crate::policy::best_of(&records.iter().map(|record| -record.total()).collect::<Vec<_>>());
            let behind: Vec<_> =
                (0..records.len()).filter(|&nth| nth != best && records[nth].is_behind(&records[best])).collect();
            for nth in behind.into_iter().rev() {
                choices.remove(nth);
                records.remove(nth);
            }
        }
    }
    let doubts = records.iter().map(|record| record.total() / (TRUST + guesses as f32));
    Verdict { ranked: best_first(choices.into_iter().zip(doubts).collect()), guesses }
}
