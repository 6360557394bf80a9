//! Says in a note what it sees, as bot.py beside it does.

use arena_sdk::{Bot, Move, View};

struct Narrator;

impl Bot for Narrator {
    fn play(&mut self, view: &View) -> Move {
        let place = (view.deal, view.deals, view.seat, &view.players, &view.counts, view.history.len());
        let table = view.table.as_ref().unwrap_or(&Move::PASS).to_string();
        let is_timed = view.time_left().is_some() && !view.bank().is_zero();
        let seats = (view.last_player().map_or(-1, |seat| seat as i32), view.waiting(), view.scores());
        let past: Vec<_> = view.past_deals.iter().map(Vec::len).collect();
        let moves: Vec<_> = view.sample().legal_moves().into_iter().take(9).collect();
        let known = format!("{seats:?} {past:?} {:?} {:?} {moves:?}", view.given(), view.received());
        view.note(format!("{known} {place:?} {table} {:?} {:?} {} {is_timed}", view.played, view.unseen(), view.reversed));
        view.legal_moves[view.history.len() % view.legal_moves.len()].clone()
    }

    fn interject(&mut self, view: &View) -> Option<Move> {
        Some(self.play(view))
    }
}

fn main() -> std::process::ExitCode {
    arena_sdk::run(Narrator)
}
