//! The connection of `arena compare --fast` and `arena tune`: the same messages with no gRPC around them.
//!
//! Standard input is a socket. Each message follows its length, which is four bytes, least first.

use std::error::Error;
use std::io::{self, BufReader, Read, Write};
use std::os::fd::AsFd;
use std::os::unix::net::UnixStream;

use prost::Message;

use crate::Bot;
use crate::proto::RefereeMessage;
use crate::session::Session;

/// The arena looks for this name in an executable, to learn that it can set it.
pub(crate) const VARIABLE: &str = "ARENA_DIRECT_CONNECTION";

pub(crate) fn play_leg(bot: impl Bot) -> Result<(), Box<dyn Error>> {
    let socket = UnixStream::from(io::stdin().as_fd().try_clone_to_owned()?);
    let (mut messages, mut session) = (BufReader::new(&socket), Session::new(bot));
    let mut length = [0; 4];
    while messages.read_exact(&mut length).is_ok() {
        let mut message = vec![0; u32::from_le_bytes(length) as usize];
        messages.read_exact(&mut message)?;
        let reply = session.answer(RefereeMessage::decode(&*message)?)?.encode_to_vec();
        (&socket).write_all(&[&(reply.len() as u32).to_le_bytes()[..], &reply].concat())?;
    }
    Ok(())
}
