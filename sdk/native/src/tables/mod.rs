//! The tables of the batched environment. They do just what `arena_sdk/rl/tables.py` does, and a test holds them equal.

mod encoder;
mod episode;

use std::collections::HashMap;

use pyo3::buffer::PyBuffer;
use pyo3::prelude::*;
use pyo3::types::PyByteArray;

use crate::{book_of, refusal};
use encoder::Encoder;
use episode::{Episode, Opponent, Start};

/// All that is needed to play an episode again: its start, the actions taken, and the points and deals paid.
type Saved = (Start, Vec<usize>, (u32, usize));

/// The bytes of a numpy array.
type Array<'py> = PyResult<Bound<'py, PyByteArray>>;

#[pyclass]
pub struct Tables {
    encoder: Encoder,
    opponents: Vec<Opponent>,
    deals: usize,
    episodes: Vec<Option<Episode>>,
}

#[pymethods]
impl Tables {
    /// `actions` has a move for each action that is no gift, `sections` the start of each, and `most` each number's divisor.
    #[new]
    fn new(
        rules: &str,
        deals: usize,
        opponents: Vec<String>,
        cards: &str,
        actions: Vec<String>,
        sections: HashMap<String, usize>,
        most: Vec<f32>,
    ) -> PyResult<Tables> {
        let encoder = Encoder::new(book_of(rules)?, cards, &actions, &sections, most)?;
        let opponents = opponents.iter().map(|name| Opponent::named(name)).collect();
        Ok(Tables { encoder, opponents, deals, episodes: Vec::new() })
    }

    fn restart(&mut self, table: usize, start: Start) {
        self.episodes.resize_with(self.episodes.len().max(table + 1), || None);
        self.episodes[table] = Some(Episode::new(&self.encoder, self.deals, start));
    }

    /// Plays on, and gives a byte for who owes an action at each table: 0 for the agent, and from 1 for the opponents.
    fn advance(&mut self, python: Python, tables: PyBuffer<i64>) -> PyResult<Vec<u8>> {
        let advance = |table| Ok(at(&mut self.episodes, table)?.advance(&self.encoder, &self.opponents) as u8);
        tables.to_vec(python)?.into_iter().map(advance).collect()
    }

    /// Takes an action at each table. If one is not allowed, it takes none, and returns that one's row.
    fn act(&mut self, python: Python, tables: PyBuffer<i64>, actions: PyBuffer<i64>) -> PyResult<Option<usize>> {
        let rows: Vec<_> = tables.to_vec(python)?.into_iter().zip(actions.to_vec(python)?).collect();
        for (row, &(table, action)) in rows.iter().enumerate() {
            if !at(&mut self.episodes, table)?.actions().any(|allowed| allowed as i64 == action) {
                return Ok(Some(row));
            }
        }
        for (table, action) in rows {
            at(&mut self.episodes, table)?.act(action as usize);
        }
        Ok(None)
    }

    fn allowed(&mut self, table: i64) -> PyResult<Vec<usize>> {
        Ok(at(&mut self.episodes, table)?.actions().collect())
    }

    /// A row of 32-bit floats for each table.
    fn numbers<'py>(&mut self, python: Python<'py>, tables: PyBuffer<i64>) -> Array<'py> {
        let (encoder, mut counts) = (&self.encoder, vec![0; self.encoder.most.len()]);
        rows(python, &mut self.episodes, tables, 4 * counts.len(), |episode, row| {
            counts.fill(0);
            encoder.count(episode, &mut counts);
            for ((number, &count), most) in row.as_chunks_mut().0.iter_mut().zip(&counts).zip(&encoder.most) {
                *number = (f32::from(count) / most).to_ne_bytes();
            }
        })
    }

    fn masks<'py>(&mut self, python: Python<'py>, tables: PyBuffer<i64>) -> Array<'py> {
        rows(python, &mut self.episodes, tables, self.encoder.actions, |episode, row| {
            episode.actions().for_each(|action| row[action] = 1);
        })
    }

    /// Three 64-bit numbers for each table: the agent's points since the last call, their deals, and 1 at the end.
    fn pay<'py>(&mut self, python: Python<'py>, tables: PyBuffer<i64>) -> Array<'py> {
        rows(python, &mut self.episodes, tables, 24, |episode, row| {
            row.copy_from_slice(episode.pay().map(i64::to_ne_bytes).as_flattened());
        })
    }

    fn save(&self) -> Vec<Option<Saved>> {
        let saved = |episode: &Episode| (episode.start.clone(), episode.taken.clone(), episode.paid);
        self.episodes.iter().map(|episode| episode.as_ref().map(saved)).collect()
    }

    fn load(&mut self, saved: Vec<Option<Saved>>) {
        let play_again = |(start, taken, paid): Saved| {
            let mut episode = Episode::new(&self.encoder, self.deals, start);
            episode.advance(&self.encoder, &self.opponents);
            for action in taken {
                episode.act(action);
                episode.advance(&self.encoder, &self.opponents);
            }
            episode.paid = paid;
            episode
        };
        self.episodes = saved.into_iter().map(|saved| saved.map(play_again)).collect();
    }
}

fn at(episodes: &mut [Option<Episode>], table: i64) -> PyResult<&mut Episode> {
    episodes.get_mut(table as usize).and_then(Option::as_mut).ok_or_else(|| refusal("that table has not been reset"))
}

/// A row of `width` bytes for each table, which are 0 until `fill` changes them.
fn rows<'py>(
    python: Python<'py>,
    episodes: &mut [Option<Episode>],
    tables: PyBuffer<i64>,
    width: usize,
    mut fill: impl FnMut(&mut Episode, &mut [u8]),
) -> Array<'py> {
    let tables = tables.to_vec(python)?;
    PyByteArray::new_with(python, tables.len() * width, |bytes| {
        for (table, row) in tables.into_iter().zip(bytes.chunks_mut(width)) {
            fill(at(episodes, table)?, row);
        }
        Ok(())
    })
}
