//! For every row, problem and value of a grid, the votes of the rows that it may learn from.

use rayon::prelude::*;

use crate::learn::{Objective, Problem, Split};
use crate::metric::Matrix;
use crate::numeric::simd::{LANES, Lanes};
use crate::numeric::stats::mean;

/// Rows of the matrix that are fetched together.
const BAND: usize = 32;

/// Labelled rows that may vote.
pub struct Electorate {
    /// The rows of each class, rising.
    pub by_class: Vec<Vec<u32>>,
    /// For each row of the matrix, its class if it may vote.
    pub class_of: Vec<Option<u8>>,
    /// For each row of the matrix, 0 if it may vote and infinity if not.
    pub barred: Vec<Lanes>,
}

impl Electorate {
    pub fn new(size: usize, classes: usize, voters: impl Iterator<Item = (usize, usize)>) -> Self {
        let mut electorate = Self {
            by_class: vec![Vec::new(); classes],
            class_of: vec![None; size],
            barred: vec![Lanes([f32::INFINITY; LANES]); size.div_ceil(LANES)],
        };
        for (row, class) in voters {
            electorate.by_class[class].push(row as u32);
            electorate.class_of[row] = Some(class as u8);
            electorate.barred[row / LANES].0[row % LANES] = 0.0;
        }
        electorate
    }
}

/// A way to turn one row's distances into votes.
pub trait Vote {
    /// Takes up another row.
    fn consider(&mut self, distances: &[f32]);

    /// Fills in `votes`, classes by values of the grid, for the row taken up last.
    fn count(&mut self, distances: &[f32], electorate: &Electorate, votes: &mut [f32]);
}

/// The votes: rows by problems by classes by values of the grid.
pub struct Poll {
    votes: Vec<f32>,
    problems: usize,
    classes: usize,
    grid: usize,
}

impl Poll {
    /// A training row hears the other inner folds; a test row hears all training rows.
    pub fn hold<V: Vote>(
        matrix: &Matrix,
        problems: &[Problem],
        grid: usize,
        voter: impl Fn() -> V + Sync,
    ) -> Self {
        let (size, classes) = (matrix.size(), problems[0].classes);
        let wards: Vec<Wards> =
            problems.par_iter().map(|problem| Wards::new(size, problem)).collect();
        let per_row = problems.len() * classes * grid;
        let mut votes = vec![0.0; size * per_row];
        votes.par_chunks_mut(BAND * per_row).enumerate().for_each_init(
            &voter,
            |voter, (band, votes)| {
                let rows = band * BAND..band * BAND + votes.len() / per_row;
                let distances = matrix.rows(rows.clone());
                for ((row, distances), votes) in
                    rows.zip(distances.rows()).zip(votes.chunks_exact_mut(per_row))
                {
                    let distances = distances.as_slice().expect("rows are contiguous");
                    voter.consider(distances);
                    for (wards, votes) in wards.iter().zip(votes.chunks_exact_mut(classes * grid)) {
                        if let Some(ward) = wards.of_row[row] {
                            voter.count(distances, &wards.electorates[ward], votes);
                        }
                    }
                }
            },
        );
        Self { votes, problems: problems.len(), classes, grid }
    }

    /// Fills in each class's share of a row's votes, at one value of the grid.
    #[inline]
    pub fn shares(&self, problem: usize, row: usize, value: usize, shares: &mut [f64]) {
        let first = (row * self.problems + problem) * self.classes * self.grid + value;
        normalise(self.votes[first..].iter().step_by(self.grid).copied(), shares);
    }

    /// For each value of the grid, the mean score over the inner folds.
    pub fn inner_scores(&self, index: usize, problem: &Problem, objective: Objective) -> Vec<f64> {
        let of_split = |split: &Split| {
            let (mut sums, mut shares) = (vec![0.0; self.grid], vec![0.0; self.classes]);
            for &position in &split.held {
                for (value, sum) in sums.iter_mut().enumerate() {
                    self.shares(index, problem.train[position], value, &mut shares);
                    *sum += objective.merit(&shares, problem.labels[position]);
                }
            }
            sums.into_iter().map(|sum| sum / split.held.len() as f64).collect::<Vec<_>>()
        };
        let splits: Vec<Vec<f64>> = problem.splits.iter().map(of_split).collect();
        (0..self.grid).filter_map(|value| mean(splits.iter().map(|scores| scores[value]))).collect()
    }
}

/// Fills in each class's share of the votes.
#[inline]
pub fn normalise(votes: impl Iterator<Item = f32>, shares: &mut [f64]) {
    shares.iter_mut().zip(votes).for_each(|(share, votes)| *share = votes.into());
    let total: f64 = shares.iter().sum();
    shares.iter_mut().for_each(|share| *share /= total);
}

/// One problem's electorates, and which of them each row hears.
struct Wards {
    electorates: Vec<Electorate>,
    of_row: Vec<Option<usize>>,
}

impl Wards {
    fn new(size: usize, problem: &Problem) -> Self {
        let voter = |position: usize| (problem.train[position], problem.labels[position]);
        let mut wards = Self { electorates: Vec::new(), of_row: vec![None; size] };
        for (ward, split) in problem.splits.iter().enumerate() {
            split
                .held
                .iter()
                .for_each(|&position| wards.of_row[problem.train[position]] = Some(ward));
            wards.electorates.push(Electorate::new(
                size,
                problem.classes,
                split.fit.iter().copied().map(voter),
            ));
        }
        problem.test.iter().for_each(|&row| wards.of_row[row] = Some(problem.splits.len()));
        wards.electorates.push(Electorate::new(
            size,
            problem.classes,
            (0..problem.train.len()).map(voter),
        ));
        wards
    }
}
