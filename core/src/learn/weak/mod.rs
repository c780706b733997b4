//! Learners on one semi-metric.

mod boosting;
pub(crate) mod fitted;
mod fknn;
mod kncd;
pub(crate) mod ridge;
pub(crate) mod votes;

use itertools::Itertools;
use ndarray::Array2;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::trees::Boosted;
use super::{Calibration, Objective, Probabilities, Problem};
use crate::Result;
use crate::metric::Matrix;
use crate::numeric::stats::first_best;
pub use boosting::DEFAULT_TREES;
pub use fitted::FittedLearner;
pub use fknn::DEFAULT_K;
pub use kncd::KncdKernel;
pub use ridge::{DEFAULT_PENALTIES, Similarity};
use votes::{Link, Votes};

/// A weak learner and the grid that it is tuned over. Each list rises.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum WeakLearner {
    /// The k nearest neighbours vote, and all that are tied with the last.
    Fknn {
        /// The numbers of neighbours.
        k: Vec<usize>,
    },
    /// All vote, weighted by a kernel of their distance.
    Kncd {
        /// The bandwidths. If there are none, they are derived from the distances.
        bandwidths: Vec<f64>,
        /// The kernel.
        window: KncdKernel,
    },
    /// Kernel ridge regression.
    Ridge {
        /// The bandwidths. If there are none, the median distance.
        bandwidths: Vec<f64>,
        /// The kernel.
        similarity: Similarity,
        /// The penalties.
        penalties: Vec<f64>,
    },
    /// Boosted trees, which read features and no distances.
    Boosting {
        /// The numbers of trees.
        trees: Vec<usize>,
    },
}

/// A point of a weak learner's grid.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Setting {
    /// fkNN's number of neighbours.
    Neighbours(usize),
    /// kNCD's bandwidth.
    Bandwidth(f64),
    /// Ridge's two values.
    Ridge {
        /// The bandwidth.
        bandwidth: f64,
        /// The penalty, which an indefinite kernel may have raised.
        penalty: f64,
    },
    /// Boosting's two values.
    Boosting {
        /// The splits of each tree.
        splits: usize,
        /// The number of trees.
        trees: usize,
    },
}

/// A weak learner, tuned on one problem.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Tuned {
    /// Each point of the grid, with its inner score.
    pub curve: Vec<(Setting, f64)>,
    /// The position of the best point.
    pub chosen: usize,
    /// There, the out-of-fold probabilities of the training rows.
    pub inner: Probabilities,
    /// There, the probabilities of the test rows, learnt from all training rows.
    pub test: Probabilities,
    link: Link,
}

impl Tuned {
    /// The inner score of the best point.
    pub fn score(&self) -> f64 {
        self.curve[self.chosen].1
    }
}

impl WeakLearner {
    /// The number of points in the grid.
    pub fn grid_size(&self) -> usize {
        match self {
            Self::Fknn { k } => k.len(),
            Self::Kncd { bandwidths, .. } if bandwidths.is_empty() => kncd::DEFAULT_BANDWIDTHS,
            Self::Kncd { bandwidths, .. } => bandwidths.len(),
            Self::Ridge { bandwidths, penalties, .. } => bandwidths.len().max(1) * penalties.len(),
            Self::Boosting { trees } => trees.len() * boosting::SPLITS.len(),
        }
    }

    /// Whether it learns from features, with [`Self::tune_on_features`], and not from a matrix.
    pub fn reads_features(&self) -> bool {
        matches!(self, Self::Boosting { .. })
    }

    /// The trees that tuning grows on one problem.
    pub fn trees_grown(&self, problem: &Problem) -> u64 {
        let Self::Boosting { trees } = self else { return 0 };
        let fits = (problem.splits.len() + 1) * boosting::SPLITS.len();
        (fits * trees[trees.len() - 1] * Boosted::trees_per_round(problem.classes)) as u64
    }

    /// Roughly the bytes that one thread needs to work in, beside the matrix and the votes.
    pub fn working_memory(&self, rows: usize) -> usize {
        match self {
            Self::Ridge { .. } if rows <= ridge::MOST_EXACT_ROWS => 5 * rows * rows * 8,
            Self::Ridge { .. } => 3 * 512 * rows * 8,
            _ => 0,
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
        let (grid, votes) = self.vote(matrix, training_rows, problems);
        self.choose_each(&grid, &votes, problems, objective)
    }

    /// Tunes on each problem, with a row of features for each trial.
    pub fn tune_on_features(
        &self,
        features: &Array2<f64>,
        problems: &[Problem],
        objective: Objective,
    ) -> Result<Vec<Tuned>> {
        let Self::Boosting { trees } = self else { unreachable!("only boosting reads features") };
        let (grid, votes) = boosting::vote(features, problems, trees)?;
        Ok(self.choose_each(&grid, &votes, problems, objective))
    }

    /// Tunes where the distances depend on labels. `matrix` makes them from the training rows of
    /// each inner and outer fold.
    pub fn tune_refitting(
        &self,
        matrix: impl Fn(&Problem) -> Result<Matrix> + Sync,
        training_rows: usize,
        problem: &Problem,
        objective: Objective,
    ) -> Result<Tuned> {
        let mut grid = Vec::new();
        let mut all = None;
        for fit in problem.fits() {
            let (its_grid, votes) =
                self.vote(&matrix(&fit)?, training_rows, std::slice::from_ref(&fit));
            all.get_or_insert_with(|| votes.clone()).copy_rows(&votes, &fit.test);
            grid = its_grid;
        }
        Ok(self.choose(&grid, &all.expect("there are fits"), (0, problem), objective))
    }

    fn vote(
        &self,
        matrix: &Matrix,
        training_rows: usize,
        problems: &[Problem],
    ) -> (Vec<Setting>, Votes) {
        match self {
            Self::Fknn { k } => (
                k.iter().copied().map(Setting::Neighbours).collect(),
                Votes::count(matrix, problems, k.len(), || fknn::Voter::new(k)),
            ),
            Self::Kncd { bandwidths, window } => {
                let derived = || kncd::default_bandwidths(sample_distances(matrix, training_rows));
                let grid = if bandwidths.is_empty() { derived() } else { bandwidths.clone() };
                let votes =
                    Votes::count(matrix, problems, grid.len(), || kncd::Voter::new(&grid, *window));
                (grid.into_iter().map(Setting::Bandwidth).collect(), votes)
            }
            Self::Ridge { bandwidths, similarity, penalties } => {
                ridge::vote(matrix, training_rows, problems, (*similarity, bandwidths, penalties))
            }
            Self::Boosting { .. } => unreachable!("boosting reads no matrix"),
        }
    }

    fn choose_each(
        &self,
        grid: &[Setting],
        votes: &Votes,
        problems: &[Problem],
        objective: Objective,
    ) -> Vec<Tuned> {
        let problems = problems.par_iter().enumerate();
        problems.map(|problem| self.choose(grid, votes, problem, objective)).collect()
    }

    fn choose(
        &self,
        grid: &[Setting],
        votes: &Votes,
        (index, problem): (usize, &Problem),
        objective: Objective,
    ) -> Tuned {
        let link = |value: usize| match self {
            Self::Ridge { .. } => {
                let scores =
                    problem.train.iter().flat_map(|&row| votes.of(index, row, value)).collect_vec();
                Link::Scores(Calibration::fit(&scores, &problem.labels, problem.classes, 0.0))
            }
            _ => Link::Shares,
        };
        let mut links = (0..grid.len()).map(link).collect_vec();
        let mut scores = votes.inner_scores((index, problem), &links, objective);
        // Shares that were taken from all training rows must not pass for a learner that beats them.
        for (score, _) in scores.iter_mut().zip(&links).filter(|(_, link)| !link.is_informative()) {
            *score = problem.inner_score_of_shares(objective);
        }
        // Of equally good points, the last is the smoothest.
        let chosen =
            grid.len() - 1 - first_best(scores.iter().rev().copied()).expect("a grid has points");
        let link = links.swap_remove(chosen);
        let probabilities = |rows: &[usize]| {
            let mut all = Array2::zeros((rows.len(), problem.classes));
            for (&row, own) in rows.iter().zip(all.rows_mut()) {
                link.apply(
                    votes.of(index, row, chosen),
                    own.into_slice().expect("rows are contiguous"),
                );
            }
            all
        };
        let inner = probabilities(&problem.train);
        let test = probabilities(&problem.test);
        Tuned { curve: grid.iter().copied().zip(scores).collect(), chosen, inner, test, link }
    }
}

/// Some of the positive distances among the first `training_rows` rows, evenly spread.
fn sample_distances(matrix: &Matrix, training_rows: usize) -> Vec<f64> {
    const SAMPLE: usize = 10_000;
    let pairs = &matrix.triangle()[..Matrix::pairs(training_rows)];
    let positive = |stride| {
        pairs.iter().step_by(stride).filter(|&&d| d > 0.0).map(|&d| f64::from(d)).collect_vec()
    };
    Some(positive(pairs.len() / SAMPLE + 1))
        .filter(|sample| !sample.is_empty())
        .unwrap_or_else(|| positive(1))
}
