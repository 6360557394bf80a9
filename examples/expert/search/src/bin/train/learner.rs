//! Gathers the gradient of a network's weights, and follows it by the method called Adam.

use arena_expert::network::{Inputs, Row, WIDTH, cut, with_wide_instructions};
use arena_rules::Random;

const MOMENTUM: f32 = 0.9;
const MEMORY: f32 = 0.999;

pub struct Learner {
    pub rows: Vec<Row>,
    gradient: Vec<Row>,
    mean: Vec<Row>,
    square: Vec<Row>,
    /// The share of `square` that is still its start at 0.
    unfilled: f32,
}

impl Learner {
    pub fn new(rows: usize, random: &mut Random) -> Learner {
        let zeros = || vec![Row::ZERO; rows];
        let rows = (0..rows).map(|_| Row(std::array::from_fn(|_| 0.12 * (random.fraction() - 0.48)))).collect();
        Learner { rows, gradient: zeros(), mean: zeros(), square: zeros(), unfilled: 1.0 }
    }

    /// Asks for the output whose weights are in row `output` to rise `by` so much. It adds the hidden layer's part in
    /// that to `slope`.
    #[inline(always)]
    pub fn raise_output(&mut self, layer: &Row, output: usize, by: f32, slope: &mut Row) {
        let (weights, gradient) = (&self.rows[output].0, &mut self.gradient[output].0);
        for at in 0..WIDTH {
            let value = cut(layer.0[at]);
            gradient[at] += by * value * value;
            slope.0[at] += 2.0 * by * weights[at] * if value < 1.0 { value } else { 0.0 };
        }
    }

    #[inline(always)]
    pub fn raise_inputs(&mut self, inputs: &Inputs, slope: &Row, times: f32) {
        for &input in inputs.iter() {
            self.gradient[usize::from(input)].add(slope, times);
        }
    }

    pub fn step(&mut self, rate: f32) {
        self.unfilled *= MEMORY;
        let rate = rate * (1.0 - self.unfilled).sqrt();
        let rows = self.rows.iter_mut().zip(&mut self.gradient).zip(self.mean.iter_mut().zip(&mut self.square));
        with_wide_instructions(
            #[inline(always)]
            || {
                for ((row, gradient), (mean, square)) in rows {
                    for at in 0..WIDTH {
                        // The tiny term keeps unused inputs from sinking into numbers that are slow to work with.
                        let slope = gradient.0[at] + 1e-15;
                        mean.0[at] = MOMENTUM * mean.0[at] + (1.0 - MOMENTUM) * slope;
                        square.0[at] = MEMORY * square.0[at] + (1.0 - MEMORY) * slope * slope;
                        row.0[at] += rate * mean.0[at] / (square.0[at] + 1e-4).sqrt();
                    }
                    *gradient = Row::ZERO;
                }
            },
        );
    }
}
