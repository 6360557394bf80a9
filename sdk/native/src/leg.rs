//! A leg, for the tests that hold the two engines equal.

use arena_rules::{Event, Rulebook};
use pyo3::prelude::*;

use crate::view::View;
use crate::{book_of, cards_of, hand_of, move_of, numbers, refusal, text_of, texts};

#[pyclass]
pub struct Leg(arena_rules::Leg);

#[pymethods]
impl Leg {
    #[new]
    fn new(rules: &str, shuffles: Vec<String>) -> PyResult<Leg> {
        arena_rules::Leg::new(book_of(rules)?, cards_of(&shuffles)?).map(Leg).map_err(refusal)
    }

    /// The kind, the seat, the player, the number of cards to give, the hand and the legal moves.
    fn decision(&self) -> Option<(String, usize, usize, usize, String, Vec<String>)> {
        let asked = self.0.decision()?;
        let (kind, hand) = (format!("{:?}", asked.kind).to_lowercase(), self.0.hands()[asked.seat]);
        let moves = self.0.deal().map(|deal| texts(deal.legal_moves())).unwrap_or_default();
        Some((kind, asked.seat, asked.player, asked.give, text_of(self.0.book(), hand), moves))
    }

    fn play(&mut self, text: &str) -> PyResult<()> {
        self.0.play(&move_of(text)?).map_err(refusal)
    }

    fn decline(&mut self) -> PyResult<()> {
        self.0.decline().map_err(refusal)
    }

    fn give(&mut self, cards: &str) -> PyResult<()> {
        self.0.give(hand_of(self.0.book(), cards)?).map_err(refusal)
    }

    fn points(&self) -> Vec<u32> {
        self.0.points().to_vec()
    }

    fn view(&self, player: usize) -> View {
        View(self.0.view(player, 0))
    }
}

/// An event's name in Python, its numbers in the order of its fields, and its cards or its move.
pub fn plain_event(book: &Rulebook, event: &Event) -> (&'static str, Vec<usize>, String) {
    let bare = |name, values: &[usize]| (name, values.to_vec(), String::new());
    match *event {
        Event::DealStarted(start) => {
            let first = vec![start.number, start.seat.unwrap_or_default()];
            let values =
                [first, numbers(&start.players), vec![start.dealer], numbers(&start.counts), numbers(&start.places)];
            ("DealStarted", values.concat(), text_of(book, start.hand))
        }
        Event::CardsGiven(gift) => {
            ("CardsGiven", vec![gift.giver, gift.receiver, gift.count], text_of(book, gift.cards))
        }
        Event::PlayStarted { leader } => bare("PlayStarted", &[leader]),
        Event::Played { seat, play, out_of_turn } => {
            ("Played", vec![seat, out_of_turn.into()], book.move_of(play).to_string())
        }
        Event::Passed { seat } => bare("Passed", &[seat]),
        Event::Skipped { seat } => bare("Skipped", &[seat]),
        Event::Cleared { leader } => bare("Cleared", &[leader]),
        Event::Revolution { reversed } => bare("Revolution", &[reversed.into()]),
        Event::WentOut { seat, place } => bare("WentOut", &[seat, place]),
        Event::DealEnded { finish, points } => bare("DealEnded", &[numbers(&finish), numbers(&points)].concat()),
    }
}
