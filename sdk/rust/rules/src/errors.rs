//! What the rules refuse. Every message is meant for people.

use std::fmt;

use crate::NotationError;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Error {
    Notation(NotationError),
    /// A well-formed move that may not be made now. The position is left as it was.
    IllegalMove(String),
    /// An unknown option, a value out of range or options that cannot be combined.
    Rules(String),
    /// Hands that the deck, or what a seat knows, does not allow.
    Hands(String),
}

pub(crate) fn illegal<T>(reason: impl Into<String>) -> Result<T, Error> {
    Err(Error::IllegalMove(reason.into()))
}

pub(crate) fn plural(count: usize) -> &'static str {
    if count == 1 { "" } else { "s" }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Error::Notation(error) => error.fmt(f),
            Error::IllegalMove(message) | Error::Rules(message) | Error::Hands(message) => f.write_str(message),
        }
    }
}

impl std::error::Error for Error {}

impl From<NotationError> for Error {
    fn from(error: NotationError) -> Self {
        Error::Notation(error)
    }
}
