//! Guesses the hidden hands, favouring those that explain the exchange and how each seat has played.
//!
//! `View::sample` treats all possible hands alike. Here cards are swapped between the hands of such a sample, and a
//! swap is often refused if the policy would less likely have made the seats' moves with the new hands.

use arena_rules::{BySeat, Event, Hand, Knowledge, Play, Random, Trick, Unit, View};

use crate::features::{Asked, Position};
use crate::policy::{Policy, obvious, to_chances};

/// Other bots do not play just as the policy does. So it is blurred, and a share of moves are taken to be at random.
const SHARPNESS: f32 = 0.6;
const AT_RANDOM: f32 = 0.06;
/// The chance that a seat gave back a card that is better than all that its partner kept.
const GAVE_BACK_THE_BEST: f32 = 0.01;
/// Swaps to try before the first guess, and before each of the others.
const FIRST_SWAPS: usize = 120;
const SWAPS: usize = 4;
/// After so many guesses it starts again from a new sample, in case the swaps are stuck among similar hands.
const GUESSES_IN_A_ROW: usize = 150;

/// A turn that another seat has had.
struct Turn {
    trick: Trick,
    /// The cards that the seat has played since, this play's included.
    played_since: Hand,
    /// All the cards that were in the hands.
    unplayed: Hand,
    play: Play,
}

pub struct Guesses<'a> {
    view: &'a View,
    knowledge: &'a Knowledge,
    policy: &'static Policy,
    turns: Vec<Vec<Turn>>,
    /// The upper seat, the lower one and the number of cards of each exchange that this seat had no part in.
    trades: Vec<(usize, usize, usize)>,
    hands: BySeat<Hand>,
    /// For each seat, the chance of all its moves, given its hand.
    fits: BySeat<f64>,
    /// Each card that may be elsewhere, with its seat.
    slots: Vec<(usize, Unit)>,
    drawn: usize,
    plays: Vec<Play>,
    scores: Vec<f32>,
}

impl<'a> Guesses<'a> {
    pub fn new(view: &'a View) -> Guesses<'a> {
        let knowledge = &view.sampler().knowledge;
        let mut turns: Vec<Vec<Turn>> = view.counts().iter().map(|_| Vec::new()).collect();
        let (mut trick, mut played_since) = (Trick::at_start(view.book(), view.start()), knowledge.played);
        let mut unplayed = view.unseen_cards() + view.own_cards() + played_since.iter().copied().sum();
        for event in view.events() {
            let (seat, play, in_turn) = match *event {
                Event::Played { seat, play, out_of_turn } => (seat, play, !out_of_turn),
                Event::Passed { seat } => (seat, Play::PASS, true),
                _ => (view.seat(), Play::PASS, false),
            };
            if in_turn && seat != view.seat() {
                turns[seat].push(Turn {
                    trick: trick.snapshot(seat),
                    played_since: played_since[seat],
                    unplayed,
                    play,
                });
            }
            played_since[seat] -= play.cards();
            unplayed -= play.cards();
            trick.follow(event);
        }
        let is_unseen = |gift: &arena_rules::CardsGiven| gift.cards.is_empty() && !view.book().rules.communism;
        let trades = view.gifts().step_by(2).filter(is_unseen).map(|gift| (gift.receiver, gift.giver, gift.count));
        let (hands, fits, slots, drawn, plays, scores) = Default::default();
        let policy = Policy::of(view.book());
        Guesses { view, knowledge, policy, turns, trades: trades.collect(), hands, fits, slots, drawn, plays, scores }
    }

    pub fn draw(&mut self, random: &mut Random) -> BySeat<Hand> {
        let starts_again = self.drawn.is_multiple_of(GUESSES_IN_A_ROW);
        if starts_again {
            let hands = self.view.sampler().draw(random).expect("the real hands agree with the view");
            let free = |seat: usize| (hands[seat] - self.knowledge.held[seat]).units().map(move |unit| (seat, unit));
            self.slots = (0..hands.len()).flat_map(free).collect();
            self.fits = (0..hands.len()).map(|seat| self.fit(seat, hands[seat], 0.0)).collect();
            self.hands = hands;
        }
        self.drawn += 1;
        for _ in 0..if starts_again { FIRST_SWAPS } else { SWAPS } {
            self.try_a_swap(random);
        }
        self.hands
    }

    fn try_a_swap(&mut self, random: &mut Random) {
        if self.slots.is_empty() {
            return;
        }
        let (first, second) = (random.below(self.slots.len()), random.below(self.slots.len()));
        let ((one, card), (two, other)) = (self.slots[first], self.slots[second]);
        if one == two || !self.knowledge.is_possible(one, other) || !self.knowledge.is_possible(two, card) {
            return;
        }
        let mut hands = self.hands;
        hands[one] = hands[one] - Hand::of(card) + Hand::of(other);
        hands[two] = hands[two] - Hand::of(other) + Hand::of(card);
        if !self.knowledge.keeps_the_splits(&hands) {
            return;
        }
        let before = self.fits[one] * self.fits[two] * self.fit_of_the_trades(&self.hands);
        let needed = f64::from(random.fraction()) * before / self.fit_of_the_trades(&hands);
        let fit = self.fit(one, hands[one], needed);
        let other_fit = if fit > needed { self.fit(two, hands[two], needed / fit) } else { 0.0 };
        if fit * other_fit > needed {
            (self.hands, self.fits[one], self.fits[two]) = (hands, fit, other_fit);
            (self.slots[first].1, self.slots[second].1) = (other, card);
        }
    }

    /// The chance of a seat's moves if it holds `hand`. It stops early once that is no more than is `needed`.
    fn fit(&mut self, seat: usize, hand: Hand, needed: f64) -> f64 {
        let (book, mut fit) = (self.view.book(), 1.0);
        for turn in &self.turns[seat] {
            if fit <= needed {
                break;
            }
            let hand = hand + turn.played_since;
            let position = Position { trick: &turn.trick, hand, unseen: turn.unplayed - hand, asked: Asked::Turn };
            turn.trick.list_turn(hand, &mut self.plays);
            let is_made = |play: Play| book.likeness(play) == book.likeness(turn.play);
            let chance = obvious(position, &self.plays).map_or_else(
                || {
                    self.policy.score(position, &self.plays, &mut self.scores);
                    to_chances(&mut self.scores, SHARPNESS);
                    self.plays.iter().position(|&play| is_made(play)).map_or(0.0, |nth| self.scores[nth])
                },
                |play| is_made(play).into(),
            );
            fit *= f64::from((1.0 - AT_RANDOM) * chance + AT_RANDOM / self.plays.len() as f32);
        }
        fit
    }

    /// A lower seat gave up its best cards, so its partner should have begun with as many that beat all that it kept.
    fn fit_of_the_trades(&self, hands: &[Hand]) -> f64 {
        let at_the_start = |seat: usize| hands[seat] + self.knowledge.played[seat];
        let fit_of = |&(upper, lower, count): &(usize, usize, usize)| {
            let kept = at_the_start(lower).units().last();
            let better = at_the_start(upper).units().filter(|&unit| Some(unit) >= kept).count();
            (better..count).map(|_| f64::from(GAVE_BACK_THE_BEST)).product::<f64>()
        };
        self.trades.iter().map(fit_of).product()
    }
}
