//! What happens in a leg, as the protocol tells it. Places count from 0 for President.

use crate::{BySeat, Hand, Play};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct DealStarted {
    pub number: usize,
    /// The seat that this is told to; `None` for a spectator.
    pub seat: Option<usize>,
    /// Who sits where. A player is known by the seat that it had in the leg's first deal.
    pub players: BySeat<u8>,
    pub dealer: usize,
    pub counts: BySeat<u8>,
    /// The place that each seat's player took in the last deal; empty in the first.
    pub places: BySeat<u8>,
    /// The seat's cards before any exchange; empty for a spectator.
    pub hand: Hand,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CardsGiven {
    pub giver: usize,
    pub receiver: usize,
    pub count: usize,
    /// Empty unless this is told to the giver or the receiver.
    pub cards: Hand,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Event {
    DealStarted(DealStarted),
    CardsGiven(CardsGiven),
    PlayStarted {
        leader: usize,
    },
    Played {
        seat: usize,
        play: Play,
        out_of_turn: bool,
    },
    Passed {
        seat: usize,
    },
    Skipped {
        seat: usize,
    },
    Cleared {
        leader: usize,
    },
    Revolution {
        reversed: bool,
    },
    WentOut {
        seat: usize,
        place: usize,
    },
    /// `finish` has the seats, best place first.
    DealEnded {
        finish: BySeat<u8>,
        points: BySeat<u8>,
    },
}

/// Is told what happens. `()` ignores it, which costs nothing.
pub trait Listener {
    fn tell(&mut self, event: impl FnOnce() -> Event);
}

impl Listener for () {
    #[inline(always)]
    fn tell(&mut self, _: impl FnOnce() -> Event) {}
}

impl Listener for Vec<Event> {
    #[inline(always)]
    fn tell(&mut self, event: impl FnOnce() -> Event) {
        self.push(event());
    }
}
