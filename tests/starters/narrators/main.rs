//! Says in a note what it sees, as bot.py beside it does.

use arena_sdk::{Bot, Move, View};

struct Narrator;

impl Bot for Narrator {
    fn play(&mut self, view: &View) -> Move {
        let place = (view.deal, view.deals, view.seat, &view.players, &view.counts, view.history.len());
        let table = view.table.as_ref().unwrap_or(&Move::PASS).to_string();
        let is_timed = view.time_left().is_some() && !view.bank().is_zero();
        view.note(format!("{place:?} {table} {:?} {:?} {} {is_timed}", view.played, view.unseen(), view.reversed));
        view.legal_moves[view.history.len() % view.legal_moves.len()].clone()
    }

    fn interject(&mut self, view: &View) -> Option<Move> {
        Some(self.play(view))
    }
}

fn main() -> std::process::ExitCode {
    arena_sdk::run(Narrator)
}
