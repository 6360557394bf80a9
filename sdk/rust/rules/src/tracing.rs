//! Plays a list of moves as a trace or a replay writes them.

use crate::errors::illegal;
use crate::{Deal, Error, Move, Play};

/// A position, as `arena rules trace` describes it.
#[derive(Debug)]
pub struct Trace {
    /// The index of the first move that is not allowed, and the reason.
    pub illegal: Option<(usize, Error)>,
    /// At the next ordinary turn before that move, or at the end.
    pub deal: Deal,
}

/// Plays each seat's listed move, or with `None` declines its offer, up to the first that is illegal.
pub fn trace(mut deal: Deal, moves: &[(usize, Option<Move>)]) -> Trace {
    let mut results = moves.iter().map(|(seat, written)| play_listed_move(&mut deal, *seat, written.as_ref()));
    let illegal = results.by_ref().enumerate().find_map(|(index, result)| Some((index, result.err()?)));
    while deal.is_offer() {
        deal.make(Play::PASS);
    }
    Trace { illegal, deal }
}

/// Makes a listed move, after declining the offers that it passes over.
fn play_listed_move(deal: &mut Deal, seat: usize, written: Option<&Move>) -> Result<(), Error> {
    while deal.is_offer() && !(seat == deal.to_move() && written.is_none_or(|written| deal.is_legal(written))) {
        deal.decline()?;
    }
    match written {
        _ if deal.is_over() => illegal("the deal is over"),
        None if deal.is_offer() => deal.decline(),
        None => illegal(format!("seat {seat} has no offer to decline")),
        Some(written) if seat == deal.to_move() => deal.play(written),
        Some(_) => {
            illegal(format!("it is the turn of seat {}, and seat {seat} may not make that move now", deal.to_move()))
        }
    }
}
