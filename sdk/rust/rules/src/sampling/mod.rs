//! Guessing the hidden hands: what a seat knows of them, and drawing hands that agree with it.

mod knowledge;
mod sampler;

pub use knowledge::Knowledge;
pub use sampler::Sampler;
