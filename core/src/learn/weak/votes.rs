//! For every row, problem and value of a grid, the votes of the rows that it may learn from.

use rayon::prelude::*;

use serde::{Deserialize, Serialize};

use crate::cancel::checkpoint;
use crate::learn::{Calibration, Objective, Problem, Split};
use crate::metric::{Matrix, Shape};
use crate::numeric::simd::{LANES, Lanes};
use crate::numeric::stats::mean;

/// Rows of the matrix that are fetched together.
const BAND: usize = 32;

/// Labelled rows that may vote.
pub struct Neighbours {
    /// The rows of each class, rising.
    pub by_class: Vec<Vec<u32>>,
    /// For each row of the matrix, its class if it may vote.
    pub class_of: Vec<Option<u8>>,
    /// For each row of the matrix, 0 if it may vote and infinity if not.
    pub mask: Vec<Lanes>,
}

impl Neighbours {
    pub fn new(size: usize, classes: usize, voters: impl Iterator<Item = (usize, usize)>) -> Self {
        let mut neighbours = Self {
            by_class: vec![Vec::new(); classes],
            class_of: vec![None; size],
            mask: vec![Lanes([f32::INFINITY; LANES]); size.div_ceil(LANES)],
        };
        for (row, class) in voters {
            neighbours.by_class[class].push(row as u32);
            neighbours.class_of[row] = Some(class as u8);
            neighbours.mask[row / LANES].0[row % LANES] = 0.0;
        }
        neighbours
    }
}

/// A way to turn one row's distances into votes.
pub trait Vote {
    /// Takes up another row.
    fn consider(&mut self, distances: &[f32]);

    /// Fills in `votes`, classes by values of the grid, for the row taken up last.
    fn count(&mut self, distances: &[f32], neighbours: &Neighbours, votes: &mut [f32]);
}

/// The votes: rows by problems by classes by values of the grid.
#[derive(Clone)]
pub struct Votes {
    votes: Vec<f32>,
    problems: usize,
    classes: usize,
    grid: usize,
}

impl Votes {
    /// A training row gets the votes of the other inner folds; a test row those of all training rows.
    pub fn count<V: Vote>(
        matrix: &Matrix,
        problems: &[Problem],
        grid: usize,
        voter: impl Fn() -> V + Sync,
    ) -> Self {
        let size = matrix.size();
        let classes = problems[0].classes;
        let fits: Vec<FoldNeighbours> = problems
            .par_iter()
            .map(|problem| FoldNeighbours::new(matrix.shape(), problem))
            .collect();
        let per_row = problems.len() * classes * grid;
        let mut votes = vec![0.0; size * per_row];
        votes.par_chunks_mut(BAND * per_row).enumerate().for_each_init(
            &voter,
            |voter, (band, votes)| {
                checkpoint();
                let rows = band * BAND..band * BAND + votes.len() / per_row;
                let distances = matrix.rows(rows.clone());
                for ((row, distances), votes) in
                    rows.zip(distances.rows()).zip(votes.chunks_exact_mut(per_row))
                {
                    let distances = distances.as_slice().expect("rows are contiguous");
                    voter.consider(distances);
                    for (fits, votes) in fits.iter().zip(votes.chunks_exact_mut(classes * grid)) {
                        if let Some(fit) = fits.of_row[row] {
                            voter.count(distances, &fits.neighbours[fit], votes);
                        }
                    }
                }
            },
        );
        Self { votes, problems: problems.len(), classes, grid }
    }

    /// No votes yet.
    pub fn empty(size: usize, problems: &[Problem], grid: usize) -> Self {
        let classes = problems[0].classes;
        let problems = problems.len();
        Self { votes: vec![0.0; size * problems * classes * grid], problems, classes, grid }
    }

    /// A row's votes for one class, at each value of the grid.
    pub fn of_mut(&mut self, problem: usize, row: usize, class: usize) -> &mut [f32] {
        &mut self.votes[((row * self.problems + problem) * self.classes + class) * self.grid..]
            [..self.grid]
    }

    /// A row's votes for each class, at one value of the grid.
    #[inline]
    pub fn of(&self, problem: usize, row: usize, value: usize) -> impl Iterator<Item = f32> {
        let own = &self.votes[(row * self.problems + problem) * self.classes * self.grid..]
            [..self.classes * self.grid];
        own[value..].iter().step_by(self.grid).copied()
    }

    /// Takes over some rows' votes from others of the same shape.
    pub fn copy_rows(&mut self, other: &Self, rows: &[usize]) {
        let length = self.problems * self.classes * self.grid;
        rows.iter().for_each(|row| {
            self.votes[row * length..][..length]
                .copy_from_slice(&other.votes[row * length..][..length])
        });
    }

    /// For each value of the grid, read in its own way, the mean score over the inner folds.
    pub fn inner_scores(
        &self,
        (index, problem): (usize, &Problem),
        links: &[Link],
        objective: Objective,
    ) -> Vec<f64> {
        let of_split = |split: &Split| {
            checkpoint();
            let mut sums = vec![0.0; self.grid];
            let mut probabilities = vec![0.0; self.classes];
            for &position in &split.held {
                for (value, (sum, link)) in sums.iter_mut().zip(links).enumerate() {
                    link.apply(self.of(index, problem.train[position], value), &mut probabilities);
                    *sum += objective.merit(&probabilities, problem.labels[position]);
                }
            }
            sums.into_iter().map(|sum| sum / split.held.len() as f64).collect::<Vec<_>>()
        };
        let splits: Vec<Vec<f64>> = problem.splits.iter().map(of_split).collect();
        (0..self.grid).filter_map(|value| mean(splits.iter().map(|scores| scores[value]))).collect()
    }
}

/// How votes become probabilities.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub enum Link {
    /// Each class's share of them.
    Shares,
    /// They are ridge scores.
    Scores(Calibration),
}

impl Link {
    #[inline]
    pub fn apply(&self, votes: impl Iterator<Item = f32>, probabilities: &mut [f64]) {
        match self {
            Self::Scores(calibration) => calibration.apply(votes, probabilities),
            Self::Shares => {
                probabilities.iter_mut().zip(votes).for_each(|(p, votes)| *p = votes.into());
                let total: f64 = probabilities.iter().sum();
                probabilities.iter_mut().for_each(|p| *p /= total);
            }
        }
    }

    pub fn is_informative(&self) -> bool {
        !matches!(self, Self::Scores(calibration) if !calibration.is_informative())
    }
}

/// The neighbours in each fit of one problem, and the fit that predicts each row.
struct FoldNeighbours {
    neighbours: Vec<Neighbours>,
    of_row: Vec<Option<usize>>,
}

impl FoldNeighbours {
    fn new(shape: Shape, problem: &Problem) -> Self {
        let mut fits = Self { neighbours: Vec::new(), of_row: vec![None; shape.rows] };
        for (position, fit) in problem.fits().enumerate() {
            fit.test.iter().for_each(|&row| fits.of_row[row] = Some(position));
            fits.neighbours.push(Neighbours::new(
                shape.columns,
                fit.classes,
                fit.train.into_iter().zip(fit.labels),
            ));
        }
        fits
    }
}
