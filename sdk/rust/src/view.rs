//! What one seat knows.

use std::cell::RefCell;
use std::time::Duration;

use crate::cards::{Card, Move, NotationError, parse_cards};
use crate::timing::Countdown;
use crate::{Event, Rules};

/// What this seat knows at a decision. Lists go by seat, and seats count from 0, clockwise.
#[derive(Clone, Debug, Default)]
pub struct View {
    pub rules: Rules,
    /// For the bot's own random numbers, so that a decision can be run again.
    pub seed: u64,
    /// The number of deals in the leg.
    pub deals: usize,
    /// This deal's number, from 0.
    pub deal: usize,
    pub seat: usize,
    /// Who sits where. A player is known by the seat that it had in the leg's first deal.
    pub players: Vec<usize>,
    /// Each seat's place in the last deal, 0 for President. Empty in the first deal.
    pub places: Vec<usize>,
    pub hand: Vec<Card>,
    /// How many cards each seat holds.
    pub counts: Vec<usize>,
    /// The play to beat, or `None` on a lead.
    pub table: Option<Move>,
    /// Weakest first, with the pass last where it is allowed.
    pub legal_moves: Vec<Move>,
    /// Whether a revolution has reversed the order.
    pub reversed: bool,
    /// The cards played so far in this deal.
    pub played: Vec<Card>,
    /// All that this seat has seen of this deal, oldest first.
    pub history: Vec<Event>,
    pub(crate) countdown: Option<Countdown>,
    pub(crate) bank: Duration,
    pub(crate) note: RefCell<String>,
}

impl View {
    /// A view for a test: `View::example("3S 5C 5D", "4H", &["5C", "pass"])`. An empty `table` is a lead.
    ///
    /// This crate does not know the rules, so the test lists the legal moves. Panics on bad notation.
    pub fn example(hand: &str, table: &str, legal_moves: &[&str]) -> View {
        let mut view = View::default();
        view.pose(hand, table, legal_moves).unwrap_or_else(|error| panic!("{error}"));
        view.rules = Rules { players: 4, decks: 1, ..Rules::default() };
        view.counts = vec![view.hand.len(); 4];
        view.players = (0..4).collect();
        view.played = view.table.iter().flat_map(Move::cards).copied().collect();
        view
    }

    /// The cards in the other hands, lowest first.
    pub fn unseen(&self) -> Vec<Card> {
        let jokers = std::iter::repeat_n(Card::JOKER, self.rules.jokers as usize);
        let decks = self.rules.decks as usize;
        let mut cards: Vec<Card> = Card::deck().chain(jokers).flat_map(|card| vec![card; decks]).collect();
        for seen in self.hand.iter().chain(&self.played) {
            if let Ok(index) = cards.binary_search(seen) {
                cards.remove(index);
            }
        }
        cards
    }

    /// What is left of this move's own time, as the referee charges it, or `None` with no time limit.
    pub fn time_left(&self) -> Option<Duration> {
        self.countdown.as_ref().map(Countdown::left)
    }

    /// The leg's spare time when this move began. Time beyond [`View::time_left`] comes out of it.
    pub fn bank(&self) -> Duration {
        self.bank
    }

    /// Attach a remark to this move, which only the bot's owner sees.
    pub fn note(&self, text: impl Into<String>) {
        self.note.replace(text.into());
    }

    pub(crate) fn pose(&mut self, hand: &str, table: &str, legal: &[impl AsRef<str>]) -> Result<(), NotationError> {
        self.hand = parse_cards(hand)?;
        self.table = (!table.is_empty()).then(|| table.parse()).transpose()?;
        self.legal_moves = legal.iter().map(|text| text.as_ref().parse()).collect::<Result<_, _>>()?;
        Ok(())
    }

    pub(crate) fn observe(&mut self, event: Event) -> Result<(), NotationError> {
        match &event {
            Event::DealStarted(deal) => {
                self.deal = deal.number as usize;
                self.seat = deal.seat as usize;
                self.players = indexes(&deal.players);
                self.places = indexes(&deal.places);
                self.counts = indexes(&deal.counts);
                self.reversed = false;
                self.played.clear();
                self.history.clear();
            }
            Event::CardsGiven(gift) => {
                self.counts[gift.giver as usize] -= gift.count as usize;
                self.counts[gift.receiver as usize] += gift.count as usize;
            }
            Event::Played(play) => {
                let cards = play.r#move.parse::<Move>()?.cards().to_vec();
                self.counts[play.seat as usize] -= cards.len();
                self.played.extend(cards);
            }
            Event::Revolution(revolution) => self.reversed = revolution.reversed,
            _ => {}
        }
        self.history.push(event);
        Ok(())
    }
}

fn indexes(numbers: &[u32]) -> Vec<usize> {
    numbers.iter().map(|&number| number as usize).collect()
}
