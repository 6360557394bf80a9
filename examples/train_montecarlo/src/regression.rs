//! Least squares, from sums that are gathered one sample at a time.

use crate::outlook::{FEATURES, Values};

/// A weight stays where it is unless about this many samples say otherwise.
const CAUTION: f64 = 3.0;

#[derive(Clone)]
pub struct Regression {
    products: [[f32; FEATURES]; FEATURES],
    errors: [f32; FEATURES],
}

impl Regression {
    pub const EMPTY: Regression = Regression { products: [[0.0; FEATURES]; FEATURES], errors: [0.0; FEATURES] };

    /// `error` is how much the weights in use fall short for these values.
    #[inline(always)]
    pub fn add(&mut self, values: &Values, error: f32) {
        for (nth, &value) in values.0.iter().enumerate().filter(|(_, value)| value.abs() > 1e-4) {
            self.errors[nth] += value * error;
            self.products[nth].iter_mut().zip(&values.0).for_each(|(sum, other)| *sum += value * other);
        }
    }

    /// Moves the weights by a `share` of the way to the best fit.
    pub fn improve(&self, weights: &mut Values, share: f32) {
        let row =
            |nth: usize| self.products[nth].iter().chain([&self.errors[nth]]).map(|&sum| f64::from(sum)).collect();
        let mut rows: Vec<Vec<f64>> = (0..FEATURES).map(row).collect();
        (0..FEATURES).for_each(|nth| rows[nth][nth] = 1.001 * rows[nth][nth] + CAUTION);
        for nth in 0..FEATURES {
            let pivot: Vec<f64> = rows[nth].iter().map(|value| value / rows[nth][nth]).collect();
            for row in &mut rows {
                let times = row[nth];
                row.iter_mut().zip(&pivot).for_each(|(value, pivot)| *value -= times * pivot);
            }
            rows[nth] = pivot;
        }
        weights.0.iter_mut().zip(&rows).for_each(|(weight, row)| *weight += share * row[FEATURES] as f32);
    }
}
