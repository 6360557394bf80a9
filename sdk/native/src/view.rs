//! What a seat knows, built from the events that Python has.

use arena_rules::{BySeat, CardsGiven, DealStarted, Event, Question, format_cards};
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::leg::plain_event;
use crate::{book_of, cards_of, hand_of, move_of, numbers, refusal, text_of, texts};

#[pyclass(unsendable)]
pub struct View(pub arena_rules::View);

#[pymethods]
impl View {
    /// From one deal's events, each as `plain_event` gives it, and the cards that were played before them.
    #[new]
    fn new(rules: &str, kind: &str, events: Vec<(String, Vec<usize>, String)>, played_before: &str) -> PyResult<View> {
        let book = book_of(rules)?;
        let mut view = arena_rules::View::new(book, 1, 0);
        for (name, values, text) in events {
            let by_seat = |from: usize| -> BySeat<u8> {
                values[from..].iter().take(book.rules.players).map(|&v| v as u8).collect()
            };
            let (seats, first) = (book.rules.players, values[0]);
            view.see(match name.as_str() {
                "DealStarted" => Event::DealStarted(DealStarted {
                    number: first,
                    seat: Some(values[1]),
                    players: by_seat(2),
                    dealer: values[2 + seats],
                    counts: by_seat(3 + seats),
                    places: by_seat(3 + 2 * seats),
                    hand: hand_of(book, &text)?,
                }),
                "CardsGiven" => Event::CardsGiven(CardsGiven {
                    giver: first,
                    receiver: values[1],
                    count: values[2],
                    cards: hand_of(book, &text)?,
                }),
                "PlayStarted" => Event::PlayStarted { leader: first },
                "Played" => {
                    let play = book.read(view.pile(), &move_of(&text)?).map_err(refusal)?;
                    Event::Played { seat: first, play, out_of_turn: values[1] == 1 }
                }
                "Passed" => Event::Passed { seat: first },
                "Skipped" => Event::Skipped { seat: first },
                "Cleared" => Event::Cleared { leader: first },
                "Revolution" => Event::Revolution { reversed: first == 1 },
                "WentOut" => Event::WentOut { seat: first, place: values[1] },
                _ => Event::DealEnded { finish: by_seat(0), points: by_seat(seats) },
            });
        }
        view.leave_out(hand_of(book, played_before)?);
        view.ask(match kind {
            "offer" => Question::Offer,
            "exchange" => Question::Exchange,
            _ => Question::Turn,
        });
        Ok(View(view))
    }

    /// What the view says, under the names that Python's has, for the tests.
    fn facts<'py>(&self, python: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        let (view, book, facts) = (&self.0, self.0.book(), PyDict::new(python));
        let plain = |events: &[Event]| events.iter().map(|event| plain_event(book, event)).collect::<Vec<_>>();
        facts.set_item("history", plain(view.events()))?;
        facts.set_item("past_deals", view.past_deals().iter().map(|events| plain(events)).collect::<Vec<_>>())?;
        facts.set_item("hand", text_of(book, view.own_cards()))?;
        facts.set_item("unseen", text_of(book, view.unseen_cards()))?;
        facts.set_item("given", format_cards(&view.given()))?;
        facts.set_item("received", format_cards(&view.received()))?;
        facts.set_item("leads", texts(view.leads().into_iter().map(|play| book.move_of(play))))?;
        facts.set_item("table", view.table().map(|table| table.to_string()))?;
        facts.set_item("last_player", view.last_player())?;
        facts.set_item("counts", numbers(view.counts()))?;
        facts.set_item("reversed", view.reversed())?;
        facts.set_item("locked_out", view.locked_out().iter().collect::<Vec<_>>())?;
        facts.set_item("waiting", view.waiting().iter().collect::<Vec<_>>())?;
        facts.set_item("locked_suits", view.locked_suits())?;
        facts.set_item("places", view.places())?;
        facts.set_item("titles", view.titles())?;
        facts.set_item("scores", view.scores())?;
        Ok(facts)
    }

    /// The settled move, its strength, its wild cards, and whether it is a bomb, clears, reverses, skips and demotes.
    fn effect(&self, text: &str) -> PyResult<(String, u8, u8, [bool; 5])> {
        let written = move_of(text)?;
        let (effect, play) =
            self.0.effect(&written).and_then(|effect| Ok((effect, self.0.judge(&written)?))).map_err(refusal)?;
        let flags = [effect.is_bomb, effect.clears, effect.reverses, effect.skips, effect.demotes];
        Ok((self.0.book().move_of(play).to_string(), effect.strength, play.wilds, flags))
    }

    fn sample_hands(&self) -> Vec<String> {
        self.0.sample_hands().iter().map(|&hand| text_of(self.0.book(), hand)).collect()
    }

    /// Whether `with_hands` takes these hands, one for each seat.
    fn allows(&self, hands: Vec<String>) -> PyResult<bool> {
        let hands = cards_of(&hands)?;
        Ok(self.0.with_hands(&hands.iter().map(Vec::as_slice).enumerate().collect::<Vec<_>>()).is_ok())
    }
}
