use std::process::ExitCode;

use arena_sdk::{Bot, Event, Move, View};

struct MyBot;

impl Bot for MyBot {
    /// The leg is about to begin. Get numbers for `arena tune` here: `arena_sdk::parameter("caution", 0.5, 0.0, 2.0)`.
    fn start(&mut self, _view: &View) {}

    /// Something has happened at the table, such as a play or the end of a deal.
    fn on_event(&mut self, _event: &Event) {}

    /// Play the weakest move that breaks up no set, or else the weakest of all.
    fn play(&mut self, view: &View) -> Move {
        let moves = &view.legal_moves;
        let whole = moves.iter().find(|play| is_whole_set(view, play));
        whole.unwrap_or(&moves[0]).clone()
    }
}

fn is_whole_set(view: &View, play: &Move) -> bool {
    let Some(first) = play.cards().first() else {
        return false;
    };
    view.hand
        .iter()
        .filter(|card| card.rank == first.rank)
        .count()
        == play.cards().len()
}

fn main() -> ExitCode {
    arena_sdk::run(MyBot)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keeps_a_pair_together() {
        let view = View::example("5C 5D 9H", "4H", &["5C", "9H", "pass"]);
        assert_eq!(MyBot.play(&view).to_string(), "9H");
    }
}
