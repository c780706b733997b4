//! Ridge on Nyström features, whose cost grows only in step with the rows.

use itertools::Itertools;
use ndarray::{Array2, Axis};
use rand::seq::index::sample;
use rayon::prelude::*;

use super::{Expansion, RidgeKernel, factor, targets};
use crate::learn::Problem;
use crate::metric::Matrix;
use crate::numeric::linear::{gram, subtract_products};
use crate::numeric::random::stream;
use crate::numeric::stats::dot;

const LANDMARKS: usize = 512;
/// Keeps landmarks that are alike from making their similarities singular.
const JITTER: f64 = 1e-4;

/// Rows whose inner products approximate their similarities.
pub struct Features {
    kernel: RidgeKernel,
    landmarks: Vec<usize>,
    /// Turns similarities to the landmarks into features: features by landmarks.
    whitening: Array2<f64>,
    /// Rows by features.
    values: Array2<f64>,
    /// The products of the features, summed over the first `training_rows` rows.
    products: Array2<f64>,
    training_rows: usize,
}

impl Features {
    pub fn new(matrix: &Matrix, training_rows: usize, kernel: RidgeKernel) -> Self {
        let landmarks = sample(&mut stream(&"landmarks"), training_rows, LANDMARKS)
            .into_iter()
            .sorted()
            .collect_vec();
        let whitening = factor(&kernel.among(matrix, &landmarks), JITTER, &Array2::eye(LANDMARKS))
            .0
            .halfway()
            .to_owned();
        let negated = Array2::from_shape_fn((LANDMARKS, matrix.size()), |(at, row)| {
            -kernel.of(matrix.get(landmarks[at], row))
        });
        let mut values = Array2::zeros((matrix.size(), LANDMARKS));
        subtract_products(
            values.view_mut(),
            negated.view(),
            whitening.t().as_standard_layout().view(),
        );
        let products = gram(values.slice(ndarray::s![..training_rows, ..]));
        Self { kernel, landmarks, whitening, values, products, training_rows }
    }

    /// For each penalty: itself, and each problem's scores for all rows.
    pub fn scores(&self, problems: &[Problem], penalties: &[f64]) -> Vec<(f64, Vec<Array2<f32>>)> {
        let of_problem = |problem: &Problem| {
            let mut scores =
                vec![Array2::zeros((self.values.nrows(), problem.classes)); penalties.len()];
            let outer = self.products_of(problem);
            for (nth, fit) in problem.fits().enumerate() {
                let left_out =
                    problem.splits.get(nth).map(|split| split.left_out(problem.train.len()));
                let left_out = left_out.iter().flatten().map(|&position| problem.train[position]);
                let products = self.products_without(&outer, &left_out.collect_vec());
                for (scores, weights) in
                    scores.iter_mut().zip(self.weights(&products, &fit, penalties))
                {
                    for (&row, (class, weights)) in
                        fit.test.iter().cartesian_product(weights.rows().into_iter().enumerate())
                    {
                        scores[[row, class]] = dot(
                            self.values.row(row).to_slice().expect("contiguous"),
                            weights.to_slice().expect("contiguous"),
                        ) as f32;
                    }
                }
            }
            scores
        };
        let by_problem: Vec<Vec<Array2<f32>>> = problems.par_iter().map(of_problem).collect();
        penalties
            .iter()
            .enumerate()
            .map(|(at, &penalty)| {
                (penalty, by_problem.iter().map(|scores| scores[at].clone()).collect())
            })
            .collect()
    }

    pub fn expansion(self, problem: &Problem, penalty: f64) -> Expansion {
        let weights = self.weights(&self.products_of(problem), problem, &[penalty]).remove(0);
        let mut coefficients = Array2::zeros(weights.dim());
        subtract_products(
            coefficients.view_mut(),
            (-weights).t().as_standard_layout().view(),
            self.whitening.view(),
        );
        Expansion { kernel: self.kernel, rows: self.landmarks, coefficients }
    }

    /// The products summed over a problem's training rows, which are most rows.
    fn products_of(&self, problem: &Problem) -> Array2<f64> {
        self.products_without(
            &self.products,
            &(0..self.training_rows)
                .filter(|row| problem.train.binary_search(row).is_err())
                .collect_vec(),
        )
    }

    fn products_without(&self, products: &Array2<f64>, rows: &[usize]) -> Array2<f64> {
        products - &gram(self.values.select(Axis(0), rows).view())
    }

    /// For each penalty, the weights: classes by features.
    fn weights(
        &self,
        products: &Array2<f64>,
        problem: &Problem,
        penalties: &[f64],
    ) -> Vec<Array2<f64>> {
        let mut right_sides = Array2::zeros((LANDMARKS, problem.classes));
        let features = self.values.select(Axis(0), &problem.train);
        let targets = -targets(&problem.labels, problem.classes);
        subtract_products(right_sides.view_mut(), features.view(), targets.view());
        penalties
            .iter()
            .map(|&penalty| factor(products, penalty, &right_sides).0.solutions())
            .collect()
    }
}
