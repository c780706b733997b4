//! Every fold's ridge scores from one inverse.
//!
//! With B the inverse of the penalised similarities among all rows, a fit on the rows T predicts
//! -(B_SS)⁻¹ B_ST y_T for the other rows S. That reads the labels of T alone, and S is small.

use itertools::Itertools;
use ndarray::{Array2, s};
use rayon::prelude::*;

use super::{Expansion, Kernel, factor, targets};
use crate::learn::Problem;
use crate::metric::Matrix;
use crate::numeric::linear::gram;
use crate::numeric::stats::add_scaled;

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
    for ward in problem.wards() {
        let (inside, beyond): (Vec<usize>, Vec<usize>) =
            ward.test.iter().partition(|&&row| row < inverse.nrows());
        let (targets, mut weighted) =
            (targets(&ward.labels, ward.classes), Array2::zeros((ward.classes, inverse.nrows())));
        // B y, with y = 0 outside the training rows: the rows of B summed by class, less the shares.
        let (shares, mut total) = (targets.row(0).to_owned(), vec![0.0; inverse.nrows()]);
        for (&row, &label) in ward.train.iter().zip(&ward.labels) {
            add_scaled(
                weighted.row_mut(label).into_slice().expect("contiguous"),
                inverse.row(row).to_slice().expect("contiguous"),
                1.0,
            );
        }
        weighted
            .rows()
            .into_iter()
            .for_each(|own| add_scaled(&mut total, own.to_slice().expect("contiguous"), 1.0));
        for (class, own) in weighted.rows_mut().into_iter().enumerate() {
            add_scaled(
                own.into_slice().expect("contiguous"),
                &total,
                shares[class] - f64::from(class == ward.labels[0]),
            );
        }

        if !inside.is_empty() {
            let others = (0..inverse.nrows())
                .filter(|row| ward.train.binary_search(row).is_err())
                .collect_vec();
            let square = Array2::from_shape_fn((others.len(), others.len()), |(a, b)| {
                if a <= b { inverse[[others[a], others[b]]] } else { 0.0 }
            });
            let right_sides = Array2::from_shape_fn((others.len(), ward.classes), |(a, class)| {
                -weighted[[class, others[a]]]
            });
            let predicted = factor(&square, 1e-13 * square[[0, 0]], &right_sides).0.solutions();
            for row in inside {
                let at = others.partition_point(|&other| other < row);
                scores.row_mut(row).assign(&predicted.slice(s![.., at]).mapv(|score| score as f32));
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
