//! Puts the search in `search/` at a table.

use std::process::ExitCode;
use std::time::Duration;

use arena_expert::search;
use arena_sdk::{Bot, Card, Move, View, parameter};

/// The share of a move's own time that is left unused, and the least that is. The bank is kept for accidents.
const TIME_KEPT: (f32, Duration) = (0.2, Duration::from_millis(5));

struct Expert {
    /// For one decision, if the clock allows. With 0, the policy alone decides.
    most_guesses: usize,
}

impl Expert {
    fn may_go_on(&self, view: &View) -> impl Fn(usize) -> bool {
        let kept = view.time_left().map(|time| time.mul_f32(TIME_KEPT.0).max(TIME_KEPT.1));
        move |guesses| guesses < self.most_guesses && (kept.is_none() || view.time_left() > kept)
    }
}

impl Bot for Expert {
    fn play(&mut self, view: &View) -> Move {
        let verdict = search::choose(view, self.may_go_on(view));
        let moves: Vec<_> = verdict.ranked.iter().map(|&(play, behind)| (view.book().move_of(play), behind)).collect();
        view.note(format!("points behind the best after {} guesses: {moves:.2?}", verdict.guesses));
        moves[0].0.clone()
    }

    fn interject(&mut self, view: &View) -> Option<Move> {
        Some(self.play(view)).filter(|play| !play.is_pass())
    }

    fn give_back(&mut self, view: &View, count: usize) -> Vec<Card> {
        view.book().ranking.unpack(search::give_back(view, count, self.may_go_on(view)).ranked[0].0)
    }
}

fn main() -> ExitCode {
    arena_sdk::run(Expert { most_guesses: parameter("most_guesses", 400, 0, 100_000) })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn takes_the_lead_with_its_best_card_to_go_out() {
        let view = View::of("classic", "4C 4D 2S", "KH");
        assert_eq!(Expert { most_guesses: 50 }.play(&view).to_string(), "2S");
    }
}
