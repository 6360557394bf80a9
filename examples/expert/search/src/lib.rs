//! How the example bot `expert` chooses its moves. README.md, one folder up, explains the parts.

pub mod endings;
pub mod features;
pub mod guesses;
pub mod network;
pub mod playouts;
pub mod policy;
pub mod search;
