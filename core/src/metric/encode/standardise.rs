//! One scale for features of any unit.

use ndarray::{ArrayView2, s};
use rayon::prelude::*;

use super::Points;
use crate::cancel::checkpoint;
use crate::numeric::stats::{mean, median};

/// Brings features of any unit to one scale, on which an outlier counts for little more than any
/// other large value.
pub struct Standardiser(pub Vec<(f64, f64)>);

impl Standardiser {
    /// The bound that values approach, in mean distances from the median.
    const BOUND: f64 = 4.0;
    /// The rows that suffice to tell a feature's scale.
    const SAMPLE: usize = 1000;

    pub fn fit(training: ArrayView2<f64>) -> Self {
        let sample = training.slice(s![..;training.nrows().div_ceil(Self::SAMPLE), ..]);
        let scale = |feature: usize| {
            let values = sample.column(feature).to_vec();
            let centre = median(values.iter().copied()).unwrap_or(0.0);
            let spread = mean(values.iter().map(|value| (value - centre).abs()));
            (centre, spread.filter(|&spread| spread > 1e-13 * centre.abs()).map_or(0.0, f64::recip))
        };
        Self((0..sample.ncols()).into_par_iter().map(scale).collect())
    }

    pub fn apply(&self, points: &mut Points) {
        for mut features in points.rows_mut() {
            checkpoint();
            for (value, (centre, factor)) in features.iter_mut().zip(&self.0) {
                let score = (*value - centre) * factor;
                *value = score / (1.0 + score * score / (Self::BOUND * Self::BOUND)).sqrt();
            }
        }
    }
}
