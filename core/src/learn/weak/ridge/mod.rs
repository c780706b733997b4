//! Kernel ridge regression on the class indicators, with calibrated probabilities.
//!
//! A score here is a class's predicted indicator less its share among the training rows.

mod exact;
mod landmarks;

use itertools::{Itertools, iproduct};
use ndarray::Array2;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::votes::Votes;
use super::{Setting, sample_distances};
use crate::cancel::checkpoint;
use crate::learn::{Problem, class_shares};
use crate::metric::Matrix;
use crate::numeric::linear::Cholesky;
use crate::numeric::stats::{dot, median};

/// The default grid of penalties.
pub const DEFAULT_PENALTIES: [f64; 4] = [0.01, 0.1, 1.0, 10.0];
/// With more training rows than this, the kernel is approximated from landmarks.
pub const MOST_EXACT_ROWS: usize = 2500;

/// How a distance, in bandwidths, becomes a similarity.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Similarity {
    /// exp(-u)
    Laplacian,
    /// exp(-u²/2)
    Gaussian,
}

#[derive(Debug, Clone, Copy)]
pub struct RidgeKernel {
    pub similarity: Similarity,
    pub bandwidth: f64,
}

impl RidgeKernel {
    fn of(self, distance: f32) -> f64 {
        let u = f64::from(distance) / self.bandwidth;
        // Smaller similarities change nothing, and would slow the arithmetic to a crawl.
        libm::exp(
            (if self.similarity == Similarity::Gaussian { -u * u / 2.0 } else { -u }).max(-60.0),
        )
    }

    /// The similarities between some rows.
    fn among(self, matrix: &Matrix, rows: &[usize]) -> Array2<f64> {
        upper_triangle(rows, |row| move |other| self.of(matrix.get(row, other)))
    }
}

/// A square with a value for each of some rows and each from it on, and with zeros below.
fn upper_triangle<F: Fn(usize) -> f64>(rows: &[usize], of_row: impl Fn(usize) -> F) -> Array2<f64> {
    let mut square = Array2::zeros((rows.len(), rows.len()));
    for (at, values) in square.rows_mut().into_iter().enumerate() {
        checkpoint();
        let value_of = of_row(rows[at]);
        let values = values.into_slice().expect("rows are contiguous");
        values[at..]
            .iter_mut()
            .zip(&rows[at..])
            .for_each(|(value, &other)| *value = value_of(other));
    }
    square
}

/// The scores of a new row are sums of its similarities to some training rows.
#[derive(Debug, Clone)]
pub struct Expansion {
    pub kernel: RidgeKernel,
    pub rows: Vec<usize>,
    /// Classes by those rows.
    pub coefficients: Array2<f64>,
}

impl Expansion {
    /// Fits on all of a problem's training rows. The first `training_rows` of the matrix may be landmarks.
    pub fn fit(
        matrix: &Matrix,
        training_rows: usize,
        problem: &Problem,
        similarity: Similarity,
        [bandwidth, penalty]: [f64; 2],
    ) -> Self {
        let kernel = RidgeKernel { similarity, bandwidth };
        if training_rows > MOST_EXACT_ROWS {
            return landmarks::Features::new(matrix, training_rows, kernel)
                .expansion(problem, penalty);
        }
        let targets = targets(&problem.labels, problem.classes);
        let (factored, _) = factor(&kernel.among(matrix, &problem.train), penalty, &targets);
        Self { kernel, rows: problem.train.clone(), coefficients: factored.solutions() }
    }

    /// Each class's score, from a row's distance to each training row.
    pub fn scores(&self, distance: impl Fn(usize) -> f32) -> Vec<f32> {
        let similarities = self.rows.iter().map(|&row| self.kernel.of(distance(row))).collect_vec();
        weighted_sums(&self.coefficients, &similarities)
    }
}

/// Each class's score, from its coefficients and a row's similarities to the same rows.
fn weighted_sums(coefficients: &Array2<f64>, similarities: &[f64]) -> Vec<f32> {
    let rows = coefficients.rows().into_iter();
    rows.map(|own| dot(own.to_slice().expect("rows are contiguous"), similarities) as f32).collect()
}

/// The class indicators less the class shares: rows by classes.
fn targets(labels: &[usize], classes: usize) -> Array2<f64> {
    let shares = class_shares(labels, classes, 1);
    Array2::from_shape_fn((labels.len(), classes), |(row, class)| {
        f64::from(labels[row] == class) - shares[[0, class]]
    })
}

/// Factors the matrix with the penalty on its diagonal, and tells the penalty that was used.
///
/// Some distances give indefinite similarities. The penalty then grows until the sum is positive
/// definite, and once more so that it is not nearly singular. No label has a part in this.
fn factor(matrix: &Array2<f64>, penalty: f64, right_sides: &Array2<f64>) -> (Cholesky, f64) {
    let size = matrix.nrows();
    let attempt = |penalty: f64, right_sides: ndarray::ArrayView2<f64>| {
        let mut system = Array2::zeros((size, size + right_sides.ncols()));
        system.slice_mut(ndarray::s![.., ..size]).assign(matrix);
        system.slice_mut(ndarray::s![.., size..]).assign(&right_sides);
        system.diag_mut().iter_mut().for_each(|value| *value += penalty);
        Cholesky::new(system)
    };
    let larger = std::iter::successors(Some(2.0 * penalty), |penalty| Some(2.0 * penalty));
    let suffices =
        |&penalty: &f64| attempt(penalty, right_sides.slice(ndarray::s![.., ..0])).is_some();
    let penalties =
        [penalty].into_iter().chain(larger.filter(suffices).map(|penalty| 2.0 * penalty));
    penalties
        .into_iter()
        .find_map(|penalty| Some((attempt(penalty, right_sides.view())?, penalty)))
        .expect("a large penalty suffices")
}

/// The grid, and each row's scores at each of its points.
pub fn vote(
    matrix: &Matrix,
    training_rows: usize,
    problems: &[Problem],
    (similarity, bandwidths, penalties): (Similarity, &[f64], &[f64]),
) -> (Vec<Setting>, Votes) {
    let typical = [median(sample_distances(matrix, training_rows)).unwrap_or(1.0)];
    let bandwidths = if bandwidths.is_empty() { &typical } else { bandwidths };
    let of_bandwidth = |&bandwidth: &f64| {
        let kernel = RidgeKernel { similarity, bandwidth };
        match training_rows > MOST_EXACT_ROWS {
            true => {
                landmarks::Features::new(matrix, training_rows, kernel).scores(problems, penalties)
            }
            false => exact::scores(matrix, training_rows, problems, kernel, penalties),
        }
    };
    let (used, scores): (Vec<f64>, Vec<Vec<Array2<f32>>>) =
        bandwidths.par_iter().flat_map_iter(of_bandwidth).unzip();
    let grid = iproduct!(bandwidths, penalties)
        .zip(used)
        .map(|((&bandwidth, _), penalty)| Setting::Ridge { bandwidth, penalty });
    let mut votes = Votes::empty(matrix.size(), problems, scores.len());
    for (value, scores) in scores.iter().enumerate() {
        for (problem, scores) in scores.iter().enumerate() {
            scores.indexed_iter().for_each(|((row, class), &score)| {
                votes.of_mut(problem, row, class)[value] = score
            });
        }
    }
    (grid.collect(), votes)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::learn::Split;

    #[test]
    fn one_inverse_gives_what_each_fold_s_own_fit_gives() {
        let points = [0.0f32, 0.4, 1.0, 1.7, 2.1, 3.0, 3.2, 4.5];
        let triangle = (0..8).flat_map(|a| (0..a).map(move |b| points[a] - points[b])).collect();
        let matrix = Matrix::from_triangle(8, triangle).unwrap();
        let splits = vec![
            Split { fit: vec![0, 2, 4], held: vec![1, 3, 5] },
            Split { fit: vec![0, 1, 3, 5], held: vec![2] },
            Split { fit: vec![1, 2, 3, 5], held: vec![0, 4] },
        ];
        let problem = Problem {
            identity: (1, 0),
            classes: 2,
            train: vec![0, 2, 3, 4, 6, 7],
            labels: vec![0, 0, 1, 0, 1, 1],
            splits,
            test: vec![1, 5],
        };
        let (_, votes) = vote(
            &matrix,
            8,
            std::slice::from_ref(&problem),
            (Similarity::Laplacian, &[2.0], &[0.1]),
        );
        for fit in problem.fits() {
            let own = Expansion::fit(&matrix, 8, &fit, Similarity::Laplacian, [2.0, 0.1]);
            for row in fit.test {
                assert!(
                    own.scores(|other| matrix.get(row, other))
                        .iter()
                        .zip(votes.of(0, row, 0))
                        .all(|(a, b)| (a - b).abs() < 1e-6)
                );
            }
        }
        // scikit-learn 1.9.1: KernelRidge(alpha=0.1, kernel="laplacian", gamma=0.5) on y - mean(y).
        assert!((votes.of(0, 5, 0).nth(1).unwrap() - 0.2935452).abs() < 1e-6);
    }
}
