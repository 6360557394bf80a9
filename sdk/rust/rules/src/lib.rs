//! The rules of President, with the names that the Python SDK gives them. The referee is the Python one, and tests
//! hold the two equal.
//!
//! A [`Move`] is cards as people write them. A [`Play`] is a move that the rules have settled, and is what a search
//! should use, since it is small and needs no checking.
//!
//! ```
//! use arena_rules::{Deal, Random, Rulebook};
//!
//! let book = Rulebook::parse("classic players=3 pass_locks=true")?;
//! let mut deal = Deal::parse(book, &["3S 9H", "5C 5D", "4H KD"], 0)?;
//! deal.play(&"3S".parse()?)?;
//! assert_eq!(format!("{:?}", deal.legal_moves()), "[5C, pass]");
//!
//! let (mut plays, mut random) = (Vec::new(), Random::new(1));
//! while !deal.is_over() {
//!     deal.list_plays(&mut plays);
//!     deal.make(plays[random.below(plays.len())]);
//! }
//! assert_eq!(deal.points().iter().sum::<u8>(), 3);
//! # Ok::<(), arena_rules::Error>(())
//! ```

mod cards;
mod deal;
mod effects;
mod errors;
mod events;
mod hand;
mod leg;
mod moves;
mod plays;
mod random;
mod ranking;
mod rulebook;
pub mod rules;
mod sampling;
mod seats;
mod simulation;
mod tracing;
mod trick;
mod validation;
mod view;

pub use cards::{Card, NotationError, Rank, Suit, format_cards, parse_cards};
pub use deal::Deal;
pub use effects::Effect;
pub use errors::Error;
pub use events::{CardsGiven, DealStarted, Event, Listener};
pub use hand::{Hand, Unit, ones, ranks_in};
pub use leg::{Decision, Leg};
pub use moves::Move;
pub use plays::{Kind, Pile, Play};
pub use random::Random;
pub use ranking::Ranking;
pub use rulebook::Rulebook;
pub use rules::Rules;
pub use sampling::{Knowledge, Sampler};
pub use seats::{BySeat, Seats, title};
pub use simulation::Simulation;
pub use tracing::{Trace, trace};
pub use trick::Trick;
pub use view::{Question, View};
