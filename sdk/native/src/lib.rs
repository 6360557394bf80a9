//! The Python module `arena_native`. Only `arena_sdk.native` imports it, and nothing in it is a public interface.
//!
//! Cards, moves and rules are passed as the text that `arena_rules` reads.

mod leg;
mod review;
mod tables;
mod view;

use arena_rules::{Card, Deal, Hand, Move, Rulebook, Rules};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

/// The same as in `arena_sdk/native.py`. Raise both with any change to what the two pass each other.
const INTERFACE: u32 = 1;

fn refusal(error: impl ToString) -> PyErr {
    PyValueError::new_err(error.to_string())
}

fn book_of(rules: &str) -> PyResult<&'static Rulebook> {
    Rulebook::parse(rules).map_err(refusal)
}

fn move_of(text: &str) -> PyResult<Move> {
    text.parse().map_err(refusal)
}

fn hand_of(book: &Rulebook, cards: &str) -> PyResult<Hand> {
    Ok(book.ranking.pack(&arena_rules::parse_cards(cards).map_err(refusal)?))
}

fn text_of(book: &Rulebook, hand: Hand) -> String {
    arena_rules::format_cards(&book.ranking.unpack(hand))
}

fn texts(moves: impl IntoIterator<Item = Move>) -> Vec<String> {
    moves.into_iter().map(|each| each.to_string()).collect()
}

fn numbers(values: &[u8]) -> Vec<usize> {
    values.iter().map(|&value| value.into()).collect()
}

/// Every option of these rules, with its value as text.
#[pyfunction]
fn options(rules: &str) -> PyResult<Vec<(&'static str, String)>> {
    Ok(rules.parse::<Rules>().map_err(refusal)?.options())
}

type Answer = (Option<usize>, Option<String>, Option<usize>, Vec<String>, Option<Vec<usize>>);

/// The values of `arena rules trace`: illegal, reason, to_move, legal and finish. A move is None for `decline`.
#[pyfunction]
fn trace(rules: &str, hands: Vec<String>, leader: usize, moves: Vec<(usize, Option<String>)>) -> PyResult<Answer> {
    let deal = Deal::parse(book_of(rules)?, &hands, leader).map_err(refusal)?;
    let read = |(seat, text): (usize, Option<String>)| Ok((seat, text.as_deref().map(move_of).transpose()?));
    let arena_rules::Trace { illegal, deal } =
        arena_rules::trace(deal, &moves.into_iter().map(read).collect::<PyResult<Vec<_>>>()?);
    let (index, reason) = illegal.map(|(index, error)| (index, error.to_string())).unzip();
    let finish = deal.is_over().then(|| numbers(&deal.finish()));
    Ok((index, reason, (!deal.is_over()).then(|| deal.to_move()), texts(deal.legal_moves()), finish))
}

fn cards_of(texts: &[String]) -> PyResult<Vec<Vec<Card>>> {
    texts.iter().map(|text| arena_rules::parse_cards(text).map_err(refusal)).collect()
}

#[pymodule]
fn arena_native(module: &Bound<PyModule>) -> PyResult<()> {
    module.add("INTERFACE", INTERFACE)?;
    module.add_function(wrap_pyfunction!(options, module)?)?;
    module.add_function(wrap_pyfunction!(trace, module)?)?;
    module.add_class::<leg::Leg>()?;
    module.add_class::<review::Playouts>()?;
    module.add_class::<tables::Tables>()?;
    module.add_class::<view::View>()
}
