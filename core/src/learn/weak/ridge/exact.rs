//! Every fold's ridge scores from one inverse.
//!
//! With B the inverse of the penalised similarities among all rows, a fit on the rows T predicts
//! -(B_SS)⁻¹ B_ST y_T for the other rows S. That reads the labels of T alone, and S is mostly small.
//! Where S is the larger, as when stimuli are held out too, the fit on T itself is quicker.

use itertools::{Itertools, izip};
use ndarray::{Array2, Axis};
use rayon::prelude::*;

use super::{Expansion, RidgeKernel, factor, targets, upper_triangle, weighted_sums};
use crate::learn::{Problem, class_shares};
use crate::metric::Matrix;
use crate::numeric::linear::gram;

/// For each penalty: the one that was used, and each problem's scores for all rows of the matrix.
pub fn scores(
    matrix: &Matrix,
    training_rows: usize,
    problems: &[Problem],
    kernel: RidgeKernel,
    penalties: &[f64],
) -> Vec<(f64, Vec<Array2<f32>>)> {
    let similarities = kernel.among(matrix, &(0..training_rows).collect_vec());
    let of_penalty = |&penalty: &f64| {
        let (factored, penalty) = factor(&similarities, penalty, &Array2::eye(training_rows));
        let system = System {
            matrix,
            kernel,
            similarities: &similarities,
            penalty,
            inverse: gram(factored.halfway()),
        };
        drop(factored);
        (penalty, problems.iter().map(|problem| system.scores(problem)).collect())
    };
    penalties.par_iter().with_max_len(1).map(of_penalty).collect()
}

/// The similarities among the training rows, with one penalty.
struct System<'a> {
    matrix: &'a Matrix,
    kernel: RidgeKernel,
    /// From the diagonal up.
    similarities: &'a Array2<f64>,
    penalty: f64,
    inverse: Array2<f64>,
}

impl System<'_> {
    fn scores(&self, problem: &Problem) -> Array2<f32> {
        let mut scores = Array2::zeros((self.matrix.size(), problem.classes));
        let whole = sums_by_class(&self.inverse, problem, 0..problem.train.len());
        let left_out = problem.splits.iter().map(|split| split.left_out(problem.train.len()));
        for (fit, left_out) in problem.fits().zip(left_out.chain([Vec::new()])) {
            let has_test_file = fit.test.last().is_some_and(|&row| row >= self.inverse.nrows());
            let weighted = || {
                centred(
                    &whole - sums_by_class(&self.inverse, problem, left_out.iter().copied()),
                    &fit,
                )
            };
            let of_test = match 2 * fit.train.len() < self.inverse.nrows() {
                true => self.by_own_fit(&fit),
                false if has_test_file => self.of_test_file(&fit, weighted()),
                false => self.by_inverse(&fit, &weighted()),
            };
            for (&row, own) in fit.test.iter().zip(of_test) {
                scores.row_mut(row).assign(&ndarray::aview1(&own));
            }
        }
        scores
    }

    fn by_own_fit(&self, fit: &Problem) -> Vec<Vec<f32>> {
        let square = submatrix(self.similarities, &fit.train);
        let (factored, _) = factor(&square, self.penalty, &targets(&fit.labels, fit.classes));
        let coefficients = factored.solutions();
        let of_row = |&row: &usize| {
            let similarity = |&other: &usize| self.similarities[[row.min(other), row.max(other)]];
            weighted_sums(&coefficients, &fit.train.iter().map(similarity).collect_vec())
        };
        fit.test.iter().map(of_row).collect()
    }

    /// The rows of a test file lie beyond B, which then is the training rows' own inverse.
    fn of_test_file(&self, fit: &Problem, coefficients: Array2<f64>) -> Vec<Vec<f32>> {
        let expansion = Expansion { kernel: self.kernel, rows: fit.train.clone(), coefficients };
        fit.test.iter().map(|&row| expansion.scores(|other| self.matrix.get(row, other))).collect()
    }

    /// `weighted` is B y, with y = 0 outside the fit's rows.
    fn by_inverse(&self, fit: &Problem, weighted: &Array2<f64>) -> Vec<Vec<f32>> {
        if fit.test.is_empty() {
            return Vec::new();
        }
        let others = (0..self.inverse.nrows())
            .filter(|row| fit.train.binary_search(row).is_err())
            .collect_vec();
        let square = submatrix(&self.inverse, &others);
        let right_sides = Array2::from_shape_fn((others.len(), weighted.nrows()), |(at, class)| {
            -weighted[[class, others[at]]]
        });
        let predicted = factor(&square, 1e-13 * square[[0, 0]], &right_sides).0.solutions();
        let of_row = |row: &usize| {
            let at = others.partition_point(|other| other < row);
            predicted.column(at).iter().map(|&score| score as f32).collect()
        };
        fit.test.iter().map(of_row).collect()
    }
}

/// The upper triangle among some rising rows.
fn submatrix(square: &Array2<f64>, rows: &[usize]) -> Array2<f64> {
    upper_triangle(rows, |row| {
        let row = square.row(row).to_slice().expect("rows are contiguous");
        |other| row[other]
    })
}

/// B y, from the rows of B summed by class: y is the class indicators less the shares.
fn centred(mut sums: Array2<f64>, fit: &Problem) -> Array2<f64> {
    let total = sums.sum_axis(Axis(0));
    for (mut own, share) in izip!(sums.rows_mut(), class_shares(&fit.labels, fit.classes, 1)) {
        own.scaled_add(-share, &total);
    }
    sums
}

/// The rows of B at some positions among a problem's training rows, summed by class.
fn sums_by_class(
    inverse: &Array2<f64>,
    problem: &Problem,
    positions: impl Iterator<Item = usize>,
) -> Array2<f64> {
    let mut sums = Array2::zeros((problem.classes, inverse.ncols()));
    for position in positions {
        sums.row_mut(problem.labels[position])
            .scaled_add(1.0, &inverse.row(problem.train[position]));
    }
    sums
}
