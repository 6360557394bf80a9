//! The families of plays: which cards go together, and what beats what.

pub(crate) mod answers;
pub(crate) mod five_cards;
mod play;
mod readings;
mod sequences;
pub(crate) mod sets;

pub use answers::Pile;
pub use play::{Kind, Play};
