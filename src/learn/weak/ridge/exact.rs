//! Every fold's ridge scores from one inverse.
//!
//! With B the inverse of the penalised similarities among all rows, a fit on the rows T predicts
//! -(B_SS)⁻¹ B_ST y_T for the other rows S. That reads the labels of T alone, and S is small.

use itertools::{Itertools, izip};
use ndarray::{Array2, Axis};
use rayon::prelude::*;

use super::{Expansion, Kernel, factor, upper_triangle};
use crate::learn::{Problem, class_shares};
use crate::metric::Matrix;
use crate::numeric::linear::gram;

/// For each penalty: the one that was used, and each problem's scores for all rows of the matrix.
pub fn scores(
    matrix: &Matrix,
    training_rows: usize,
    problems: &[Problem],
    kernel: Kernel,
    penalties: &[f64],
) -> Vec<(f64, Vec<Array2<f32>>)> {
    let similarities = kernel.among(matrix, &(0..training_rows).collect_vec());
    let of_penalty = |&penalty: &f64| {
        let (factored, penalty) = factor(&similarities, penalty, &Array2::eye(training_rows));
        let inverse = gram(factored.halfway());
        drop(factored);
        (
            penalty,
            problems.iter().map(|problem| of_problem(&inverse, matrix, kernel, problem)).collect(),
        )
    };
    penalties.par_iter().with_max_len(1).map(of_penalty).collect()
}

fn of_problem(
    inverse: &Array2<f64>,
    matrix: &Matrix,
    kernel: Kernel,
    problem: &Problem,
) -> Array2<f32> {
    let mut scores = Array2::zeros((matrix.size(), problem.classes));
    let whole = sums_by_class(inverse, problem, 0..problem.train.len());
    let left_out = problem.splits.iter().map(|split| &split.held[..]).chain([&[][..]]);
    for (ward, held) in problem.wards().zip(left_out) {
        // B y, with y = 0 outside the training rows: the rows of B summed by class, less the shares.
        let mut weighted = &whole - sums_by_class(inverse, problem, held.iter().copied());
        let total = weighted.sum_axis(Axis(0));
        for (mut own, share) in
            izip!(weighted.rows_mut(), class_shares(&ward.labels, ward.classes, 1))
        {
            own.scaled_add(-share, &total);
        }
        let (inside, beyond): (Vec<usize>, Vec<usize>) =
            ward.test.iter().partition(|&&row| row < inverse.nrows());
        if !inside.is_empty() {
            let others = (0..inverse.nrows())
                .filter(|row| ward.train.binary_search(row).is_err())
                .collect_vec();
            let predicted = predict(inverse, &weighted, &others);
            for row in inside {
                let at = others.partition_point(|&other| other < row);
                scores.row_mut(row).assign(&predicted.column(at).mapv(|score| score as f32));
            }
        }
        // The rows of a test file lie beyond B, which then is the training rows' own inverse.
        let expansion = Expansion { kernel, rows: ward.train, coefficients: weighted };
        for row in beyond {
            scores
                .row_mut(row)
                .assign(&ndarray::aview1(&expansion.scores(|other| matrix.get(row, other))));
        }
    }
    scores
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

/// The scores of all the rows that a fit leaves out, from its B y: classes by those rows.
fn predict(inverse: &Array2<f64>, weighted: &Array2<f64>, others: &[usize]) -> Array2<f64> {
    let square = upper_triangle(others, |row| {
        let row = inverse.row(row).to_slice().expect("rows are contiguous");
        |other| row[other]
    });
    let right_sides = Array2::from_shape_fn((others.len(), weighted.nrows()), |(at, class)| {
        -weighted[[class, others[at]]]
    });
    factor(&square, 1e-13 * square[[0, 0]], &right_sides).0.solutions()
}
