//! All curves on one number of steps.

use ndarray::{Array3, Axis};
use rayon::prelude::*;

use super::measure::Measured;
use super::{DEFAULT_STEPS, Needs};
use crate::cancel::checkpoint;
use crate::numeric::stats::median;
use crate::trial::Kind;
use crate::{Error, Result, curve, limits, memory};

/// The most steps that curves get for the sake of their detail.
const MOST_DETAILED_STEPS: usize = 1000;

pub fn default_steps(kind: Kind, needs: Needs, training: &[Measured]) -> usize {
    let first = &training[0].curve;
    let shared = || training.iter().all(|trial| trial.curve.times == first.times);
    let keeps_grid = kind == Kind::Curves && curve::has_even_grid(first) && shared();
    match median(training.iter().map(|trial| trial.curve.samples() as f64)) {
        _ if keeps_grid => first.samples(),
        Some(typical) if needs.keeps_detail => {
            (typical as usize).clamp(DEFAULT_STEPS, MOST_DETAILED_STEPS)
        }
        _ => DEFAULT_STEPS,
    }
}

pub fn normalise(
    trials: &[Measured],
    kind: Kind,
    [steps, channels]: [usize; 2],
    highest: usize,
) -> Result<Vec<Array3<f64>>> {
    const CHUNK: usize = 256;
    let shape = (trials.len(), steps, channels);
    let bytes =
        [shape.0, shape.1, shape.2, highest + 1, 8].map(|size| size as f64).iter().product();
    memory::require_more(bytes, "lower `steps`, or keep fewer trials")
        .map_err(|error| error.key("steps"))?;
    let mut derivatives = vec![Array3::zeros(shape); highest + 1];
    let one = |trial: &Measured| {
        let curve = &trial.curve;
        let is_on_grid =
            kind == Kind::Curves && curve.samples() == steps && curve::has_even_grid(curve);
        curve::normalise(curve, (!is_on_grid).then_some(steps), highest)
    };
    for (chunk, trials) in trials.chunks(CHUNK).enumerate() {
        checkpoint();
        let normalised: Vec<_> = trials.par_iter().map(one).collect();
        for (at, orders) in normalised.iter().enumerate() {
            if !orders.iter().flatten().all(|value| value.abs() <= limits::MAGNITUDE) {
                let message = "a derivative is too large, because samples are too close in time";
                return Err(Error::input(message).at(trials[at].location()));
            }
            for (all, one) in derivatives.iter_mut().zip(orders) {
                all.index_axis_mut(Axis(0), chunk * CHUNK + at).assign(one);
            }
        }
    }
    Ok(derivatives)
}
