//! Learners on one distance matrix.

mod fknn;
mod kncd;
mod poll;

use ndarray::Array2;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::{Objective, Probabilities, Problem};
use crate::metric::Matrix;
use crate::numeric::stats::first_best;
pub use fknn::DEFAULT_K;
pub use kncd::{DEFAULT_BANDWIDTHS, Window};
use poll::Poll;

/// A weak learner and the grid that it is tuned over.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum WeakLearner {
    /// The k nearest neighbours vote, and all that are tied with the last.
    Fknn {
        /// The numbers of neighbours, rising.
        k: Vec<usize>,
    },
    /// All vote, weighted by a kernel of their distance.
    Kncd {
        /// The bandwidths, rising. If there are none, they are derived from the distances.
        bandwidths: Vec<f64>,
        /// The kernel.
        window: Window,
    },
}

/// A weak learner, tuned on one problem.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Tuned {
    /// Each value of the grid, with its inner score.
    pub curve: Vec<(f64, f64)>,
    /// The position of the best value.
    pub chosen: usize,
    /// With that value, the out-of-fold probabilities of the training rows.
    pub inner: Probabilities,
    /// With that value, the probabilities of the test rows, learnt from all training rows.
    pub test: Probabilities,
}

impl Tuned {
    /// The inner score of the best value.
    pub fn score(&self) -> f64 {
        self.curve[self.chosen].1
    }
}

impl WeakLearner {
    /// The number of values in the grid.
    pub fn grid_size(&self) -> usize {
        match self {
            Self::Fknn { k } => k.len(),
            Self::Kncd { bandwidths, .. } if bandwidths.is_empty() => DEFAULT_BANDWIDTHS,
            Self::Kncd { bandwidths, .. } => bandwidths.len(),
        }
    }

    /// Tunes on each problem. Default bandwidths come from the first `training_rows` rows.
    ///
    /// The problems are taken together, so that each row is sorted or weighted once for all. What
    /// comes out for one problem does not depend on the others.
    pub fn tune(
        &self,
        matrix: &Matrix,
        training_rows: usize,
        problems: &[Problem],
        objective: Objective,
    ) -> Vec<Tuned> {
        let (grid, poll) = match self {
            Self::Fknn { k } => {
                let voter = || fknn::Voter::new(k);
                (
                    k.iter().map(|&k| k as f64).collect(),
                    Poll::hold(matrix, problems, k.len(), voter),
                )
            }
            Self::Kncd { bandwidths, window } => {
                let derived = || kncd::default_bandwidths(matrix, training_rows);
                let grid = if bandwidths.is_empty() { derived() } else { bandwidths.clone() };
                let poll =
                    Poll::hold(matrix, problems, grid.len(), || kncd::Voter::new(&grid, *window));
                (grid, poll)
            }
        };
        let tune = |(index, problem): (usize, &Problem)| {
            let scores = poll.inner_scores(index, problem, objective);
            // Of equally good values, the last is the smoothest.
            let chosen = grid.len() - 1 - first_best(scores.iter().rev().copied()).expect("a grid");
            let probabilities = |rows: &[usize]| {
                let mut all = Array2::zeros((rows.len(), problem.classes));
                for (&row, mut shares) in rows.iter().zip(all.rows_mut()) {
                    poll.shares(
                        index,
                        row,
                        chosen,
                        shares.as_slice_mut().expect("rows are contiguous"),
                    );
                }
                all
            };
            let curve = grid.iter().copied().zip(scores).collect();
            Tuned {
                curve,
                chosen,
                inner: probabilities(&problem.train),
                test: probabilities(&problem.test),
            }
        };
        problems.par_iter().enumerate().map(tune).collect()
    }
}
