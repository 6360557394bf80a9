//! A deal that remembers what has happened, so that each seat can be given its view.

use std::ops::Deref;
use std::rc::Rc;

use crate::errors::illegal;
use crate::{Deal, Error, Event, Move, Play, Question, View};

/// A [`Deal`] with its history, for letting bots choose its moves. A bare `Deal` has none, so that it is quick to copy.
#[derive(Clone, Debug)]
pub struct Simulation {
    deal: Deal,
    /// What one seat knew as it began.
    origin: Rc<View>,
    first: Deal,
    events: Vec<Event>,
}

impl Deref for Simulation {
    type Target = Deal;

    fn deref(&self) -> &Deal {
        &self.deal
    }
}

impl From<Deal> for Simulation {
    /// A leg of its own, in which the cards that no seat holds have been played.
    fn from(deal: Deal) -> Simulation {
        Simulation::new(&View::before(&deal), deal)
    }
}

impl Simulation {
    /// Goes on from a view's position. The `deal` must be as that view's `sample` or `with_hands` gave it.
    pub fn new(view: &View, deal: Deal) -> Simulation {
        Simulation { deal, origin: Rc::new(view.clone()), first: deal, events: Vec::new() }
    }

    /// What a seat can see. Only `to_move()` has any moves. Panics if there is no such seat.
    ///
    /// The history lacks the cards of any exchange that the first view did not see.
    pub fn view(&self, seat: usize) -> View {
        if self.is_offer() && seat != self.to_move() {
            // Nobody else may learn of an offer, since it shows what the seat holds.
            let mut declined = self.clone();
            while declined.decline().is_ok() {}
            return declined.view(seat);
        }
        let mut view = self.origin.retold(seat, self.first.hands()[seat]);
        self.events.iter().for_each(|&event| view.see(event));
        view.ask(if self.is_offer() { Question::Offer } else { Question::Turn });
        view.wait_for(self.to_move());
        view
    }

    /// As [`Deal::play`].
    pub fn play(&mut self, written: &Move) -> Result<(), Error> {
        self.make(self.judge(written)?);
        Ok(())
    }

    /// As [`Deal::decline`].
    pub fn decline(&mut self) -> Result<(), Error> {
        if !self.is_offer() {
            return illegal("there is no offer to decline");
        }
        self.make(Play::PASS);
        Ok(())
    }

    /// As [`Deal::make`].
    pub fn make(&mut self, play: Play) {
        self.deal.make_and_tell(play, &mut self.events);
    }
}
