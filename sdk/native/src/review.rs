//! The playouts of `arena review`, with the example bot `expert` in every seat.

use arena_expert::guesses::Guesses;
use arena_expert::{playouts, search};
use arena_rules::{BySeat, Deal, Hand, Play, Question, Random};
use pyo3::prelude::*;

use crate::view::View;
use crate::{hand_of, move_of, refusal, text_of};

/// One decision. A choice is a move, with `pass` for declining an offer, or the cards of a gift.
#[pyclass(unsendable)]
pub struct Playouts(arena_rules::View);

#[pymethods]
impl Playouts {
    #[new]
    fn new(view: &View) -> Playouts {
        Playouts(view.0.clone())
    }

    /// The choices that the policy likes best, each with the points by which it is behind the first.
    fn candidates(&self, give: usize) -> Vec<(String, f32)> {
        let (view, book) = (&self.0, self.0.book());
        if view.kind() == Question::Exchange {
            return search::gift_candidates(view, give)
                .into_iter()
                .map(|(gift, doubt)| (text_of(book, gift), doubt))
                .collect();
        }
        search::candidates(view).into_iter().map(|(play, doubt)| (book.move_of(play).to_string(), doubt)).collect()
    }

    /// For each of so many guesses at the hidden hands, the place that each choice comes to.
    ///
    /// With `careful`, the guesses favour hands that explain the play so far, and the endings are worked out.
    fn places(&self, choices: Vec<String>, guesses: usize, seed: u64, careful: bool) -> PyResult<Vec<Vec<usize>>> {
        let (view, mut random) = (&self.0, Random::new(seed));
        let mut playouts = playouts::Playouts::new(view.book());
        playouts.exact_endings = careful;
        if view.kind() == Question::Exchange {
            let gifts: Vec<Hand> = choices.iter().map(|cards| hand_of(view.book(), cards)).collect::<PyResult<_>>()?;
            let guess = |_| {
                let (dealt, luck) = (search::guess_as_dealt(view, &mut random), random.bits());
                gifts
                    .iter()
                    .map(|&gift| playouts.place_after_gift(view, dealt, gift, &mut Random::new(luck)).into())
                    .collect()
            };
            return Ok((0..guesses).map(guess).collect());
        }
        let read =
            |text: &String| if text == "pass" { Ok(Play::PASS) } else { view.judge(&move_of(text)?).map_err(refusal) };
        let plays: Vec<Play> = choices.iter().map(read).collect::<PyResult<_>>()?;
        let mut likely = careful.then(|| Guesses::new(view));
        let guess = |_| {
            let hands: Option<BySeat<Hand>> = match &mut likely {
                Some(likely) => Some(likely.draw(&mut random)),
                None => view.sampler().draw(&mut random),
            };
            let hands = hands.ok_or_else(|| refusal("no hidden hands agree with this view"))?;
            let (deal, luck) = (Deal::resume(**view, hands, view.kind() == Question::Offer), random.bits());
            Ok(plays.iter().map(|&play| playouts.place_after(deal, play, &mut Random::new(luck)).into()).collect())
        };
        (0..guesses).map(guess).collect()
    }
}
