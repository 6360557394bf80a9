//! Write bots for President Arena: implement [`Bot`] and hand it to [`run`].
//!
//! ```no_run
//! use arena_sdk::{Bot, Move, View};
//!
//! struct Lowest;
//!
//! impl Bot for Lowest {
//!     fn play(&mut self, view: &View) -> Move {
//!         view.legal_moves[0].clone()
//!     }
//! }
//!
//! fn main() -> std::process::ExitCode {
//!     arena_sdk::run(Lowest)
//! }
//! ```

mod client;
#[cfg(unix)]
mod direct;
mod parameters;
mod session;
mod timing;
mod view;
mod wire;

/// The protocol's messages, generated from `president_v1.proto`.
#[allow(clippy::large_enum_variant)]
pub mod proto {
    include!(concat!(env!("OUT_DIR"), "/president.v1.rs"));
}

pub use arena_rules as rules;
pub use arena_rules::{Card, Deal, Move, NotationError, Play, Random, Rank, Simulation, Suit, parse_cards};
pub use client::run;
pub use parameters::{Number, parameter};
pub use proto::Rules;
pub use proto::event::Kind as Event;
pub use view::View;

/// A player. One value lives for one leg, so it may remember things from deal to deal.
pub trait Bot {
    /// Called once before the first deal, on the time allowed for starting. The view has the rules and the seed.
    fn start(&mut self, _view: &View) {}

    /// Called for everything that this seat sees, to the end of the leg. Events come just before the next decision,
    /// and on its time.
    fn on_event(&mut self, _event: &Event) {}

    /// Choose one of `view.legal_moves`. A turn with only one legal move is played without asking.
    fn play(&mut self, view: &View) -> Move;

    /// Choose `count` cards to give back in an exchange. Here `view.hand` is worst first.
    fn give_back(&mut self, view: &View, count: usize) -> Vec<Card> {
        view.hand[..count].to_vec()
    }

    /// Play one of `view.legal_moves` out of turn, or decline with `None`.
    fn interject(&mut self, _view: &View) -> Option<Move> {
        None
    }
}
