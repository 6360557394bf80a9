//! What one seat knows.

use std::cell::RefCell;
use std::ops::Deref;
use std::time::Duration;

use arena_rules::{Card, Error, Event as Happened, Move, Play, Question, Rulebook, parse_cards};

use crate::timing::Countdown;
use crate::{Event, Rules, proto, wire};

/// What this seat knows at a decision. Lists go by seat, and seats count from 0, clockwise.
///
/// It also has every method of [`arena_rules::View`], such as `sample`, `last_player`, `waiting`, `given` and `scores`.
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
    /// Each seat's place in the last deal, 0 for President. Empty in the first deal. For this deal, call `places()`.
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
    /// The whole `history` of each earlier deal of this leg.
    pub past_deals: Vec<Vec<Event>>,
    known: arena_rules::View,
    pub(crate) countdown: Option<Countdown>,
    pub(crate) bank: Duration,
    pub(crate) note: RefCell<String>,
}

impl Deref for View {
    type Target = arena_rules::View;

    fn deref(&self) -> &arena_rules::View {
        &self.known
    }
}

impl From<arena_rules::View> for View {
    /// For asking a bot about a [`Simulation`](crate::Simulation). The view has no clock.
    ///
    /// ```
    /// use arena_sdk::{Simulation, View};
    ///
    /// let view = View::of("classic", "4C 9D", "5H");
    /// let mut simulation = Simulation::new(&view, view.sample());
    /// while !simulation.is_over() {
    ///     let seen = View::from(simulation.view(simulation.to_move()));
    ///     assert_eq!(seen.hand.len() + seen.played.len() + seen.unseen_cards().len(), 52);
    ///     simulation.play(&seen.legal_moves[0])?;
    /// }
    /// # Ok::<(), arena_sdk::rules::Error>(())
    /// ```
    fn from(known: arena_rules::View) -> View {
        let (book, start) = (known.book(), known.start());
        let written = |events: &[Happened]| events.iter().map(|&event| wire::write_event(book, event)).collect();
        let plays = known.events().iter().filter_map(|event| match event {
            Happened::Played { play, .. } => Some(*play),
            _ => None,
        });
        // A deal that was made from hands alone has no history of the cards that it left out.
        let gone = book.deck - known.own_cards() - known.unseen_cards();
        let mut played = book.ranking.unpack(plays.clone().fold(gone, |rest, play| rest - play.cards()));
        plays.for_each(|play| played.extend(book.move_of(play).cards()));
        let is_listed = |play: &Play| !(play.is_pass() && known.kind() == Question::Offer);
        let seed = known.random().bits();
        View {
            rules: wire::write_rules(&book.rules),
            seed,
            deals: known.deals(),
            deal: start.number,
            seat: known.seat(),
            players: indexes(&start.players),
            places: indexes(&start.places),
            hand: book.ranking.unpack(known.own_cards()),
            counts: indexes(known.counts()),
            table: known.table(),
            legal_moves: known.plays().into_iter().filter(is_listed).map(|play| book.move_of(play)).collect(),
            reversed: known.reversed(),
            played,
            history: written(known.events()),
            past_deals: known.past_deals().iter().map(|events| written(events)).collect(),
            known,
            countdown: None,
            bank: Duration::ZERO,
            note: RefCell::default(),
        }
    }
}

impl View {
    /// A view for a test: `View::of("uecda", "3S 5C 5D", "4H")`. An empty `table` is a lead.
    ///
    /// The rules are a preset's name and any changes, such as `classic players=3`. Panics on what they do not allow.
    pub fn of(rules: &str, hand: &str, table: &str) -> View {
        View::staged(rules, hand, table).unwrap_or_else(|error| panic!("{error}"))
    }

    /// A view for a test that lists its own legal moves: `View::example("3S 5C 5D", "4H", &["5C", "pass"])`.
    ///
    /// The position need not be one that the classic game allows. Panics on bad notation.
    pub fn example(hand: &str, table: &str, legal_moves: &[&str]) -> View {
        let mut view = View::staged("classic", hand, table).unwrap_or_else(|_| View::of("classic", "", ""));
        view.pose(Question::Turn, hand, table, legal_moves).unwrap_or_else(|error| panic!("{error}"));
        view.counts = vec![view.hand.len(); 4];
        view.played = view.table.iter().flat_map(Move::cards).copied().collect();
        view
    }

    fn staged(rules: &str, hand: &str, table: &str) -> Result<View, Error> {
        let (book, hand) = (Rulebook::parse(rules)?, parse_cards(hand)?);
        let known = arena_rules::View::of(book, &hand, &if table.is_empty() { Move::PASS } else { table.parse()? })?;
        Ok(View { hand, ..known.into() })
    }

    /// The cards in the other hands, lowest first.
    pub fn unseen(&self) -> Vec<Card> {
        let mut cards = self.book().rules.deck();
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

    pub(crate) fn start_leg(&mut self, start: &proto::Start) -> Result<(), Error> {
        (self.rules, self.seed, self.deals) =
            (start.rules.clone().unwrap_or_default(), start.seed, start.deals as usize);
        self.known = arena_rules::View::new(wire::read_rules(&self.rules)?, self.deals, self.seed);
        Ok(())
    }

    pub(crate) fn pose(
        &mut self,
        kind: Question,
        hand: &str,
        table: &str,
        legal: &[impl AsRef<str>],
    ) -> Result<(), Error> {
        self.known.ask(kind);
        self.hand = parse_cards(hand)?;
        self.table = (!table.is_empty()).then(|| table.parse()).transpose()?;
        self.legal_moves = legal.iter().map(|text| text.as_ref().parse()).collect::<Result<_, _>>()?;
        Ok(())
    }

    pub(crate) fn observe(&mut self, event: Event) -> Result<(), Error> {
        self.known.see(wire::read_event(&self.known, &event)?);
        (self.counts, self.reversed) = (indexes(self.known.counts()), self.known.reversed());
        match &event {
            Event::DealStarted(_) => {
                let start = self.known.start();
                (self.deal, self.seat) = (start.number, self.known.seat());
                (self.players, self.places) = (indexes(&start.players), indexes(&start.places));
                self.past_deals.extend((!self.history.is_empty()).then(|| std::mem::take(&mut self.history)));
                self.played.clear();
            }
            Event::Played(play) => self.played.extend(play.r#move.parse::<Move>()?.cards()),
            _ => {}
        }
        self.history.push(event);
        Ok(())
    }
}

fn indexes(numbers: &[u8]) -> Vec<usize> {
    numbers.iter().map(|&number| number.into()).collect()
}
