//! The linear ensemble: a weighted mean of the members' probabilities.

use clarabel::algebra::CscMatrix;
use clarabel::solver::{DefaultSettings, DefaultSolver, IPSolver, NonnegativeConeT, ZeroConeT};
use fearless_simd::dispatch;
use itertools::Itertools;
use ndarray::Array2;

use super::Inputs;
use crate::learn::Probabilities;
use crate::numeric::simd;
use crate::numeric::stats::dot;
use crate::{Error, Result};

/// An interior-point solver never quite reaches 0. A weight below this is 0.
const NEGLIGIBLE: f64 = 1e-6;

/// The weights on the simplex with the least Brier score. Identical members share theirs.
///
/// Shrinkage s adds s/(1-s) times the members' mean Brier score times the sum of squared weights,
/// so 1 gives equal weights.
pub fn fit(inputs: &Inputs, labels: &[usize], shrinkage: f64) -> Result<Vec<f64>> {
    // The weights add up to 1, so the ensemble's error is the weighted sum of the members' errors.
    let errors_of = |member: &Probabilities| {
        member
            .indexed_iter()
            .map(|((row, class), p)| p - f64::from(labels[row] == class))
            .collect_vec()
    };
    let errors = inputs.members.iter().map(errors_of).collect_vec();
    let count = errors.len();
    let mut products = vec![vec![0.0; count]; count];
    for (a, b) in (0..count).flat_map(|a| (a..count).map(move |b| (a, b))) {
        products[a][b] =
            dispatch!(simd::level(), _ => dot(&errors[a], &errors[b])) / labels.len() as f64;
    }
    let typical = (0..count).map(|member| products[member][member]).sum::<f64>() / count as f64;
    for (member, products) in products.iter_mut().enumerate() {
        products.iter_mut().for_each(|product| *product *= 1.0 - shrinkage);
        products[member] += shrinkage * typical;
    }
    let at_least_zero =
        |member: usize| (0..count).map(|other| -f64::from(other == member)).collect();
    let constraints =
        [vec![1.0; count]].into_iter().chain((0..count).map(at_least_zero)).collect_vec();
    let bounds = [vec![1.0], vec![0.0; count]].concat();
    let cones = [ZeroConeT(1), NonnegativeConeT(count)];
    let settings = DefaultSettings { verbose: false, ..Default::default() };
    let products = CscMatrix::from(&products);
    let constraints = CscMatrix::from(&constraints);
    let mut solver =
        DefaultSolver::new(&products, &vec![0.0; count], &constraints, &bounds, &cones, settings)
            .map_err(Error::failure)?;
    solver.solve();
    let weights =
        solver.solution.x.iter().map(|&w| if w < NEGLIGIBLE { 0.0 } else { w }).collect_vec();
    let total: f64 = weights.iter().sum();
    if !(0.99..1.01).contains(&total) {
        return Err(Error::failure(format!(
            "no linear weights were found: {}",
            solver.solution.status
        )));
    }
    Ok(weights.into_iter().map(|weight| weight / total).collect())
}

/// The weighted mean.
pub fn combine(inputs: &Inputs, weights: &[f64]) -> Probabilities {
    let mut mean = Array2::zeros((inputs.rows(), inputs.classes));
    inputs
        .members
        .iter()
        .zip(weights)
        .for_each(|(member, &weight)| mean.scaled_add(weight, member));
    mean.mapv_into(|p| p.min(1.0))
}
