//! Boosted trees on the numbers that a semi-metric compares. A distance blurs one telling number
//! among many; a tree picks it out.

use itertools::{Itertools, iproduct};
use ndarray::{Array2, Axis};
use rayon::prelude::*;

use super::Setting;
use super::votes::Votes;
use crate::Result;
use crate::learn::stack::{Inputs, Stack, StackSetting, TrainingRows};
use crate::learn::trees::BoostingSettings;
use crate::learn::{Probabilities, Problem};
use crate::numeric::random::{Stream, stream};

/// The default numbers of trees.
pub const DEFAULT_TREES: [usize; 3] = [20, 60, 200];
/// The splits of each tree.
pub const SPLITS: [usize; 2] = [1, 3];
const SHRINKAGE: f64 = 0.05;

fn setting(splits: usize) -> StackSetting {
    StackSetting::Boosting(BoostingSettings { splits, shrinkage: SHRINKAGE })
}

/// Features as a stack takes them.
pub fn inputs(features: Array2<f64>, classes: usize) -> Inputs {
    Inputs { classes, members: Vec::new(), covariates: features }
}

fn training(features: &Array2<f64>, problem: &Problem) -> TrainingRows {
    TrainingRows::new(
        &inputs(features.select(Axis(0), &problem.train), problem.classes),
        &problem.labels,
    )
}

fn draws(problem: &Problem, splits: usize) -> Stream {
    stream(&("boosting", problem.identity, splits as u64))
}

/// The grid, and each row's probabilities at each of its points. `features` has a row for each trial.
pub fn vote(
    features: &Array2<f64>,
    problems: &[Problem],
    trees: &[usize],
) -> Result<(Vec<Setting>, Votes)> {
    // Of equal points the last wins, so the simplest stands last.
    let grid = iproduct!(SPLITS.iter().rev(), trees.iter().rev());
    let grid = grid.map(|(&splits, &trees)| Setting::Boosting { splits, trees }).collect_vec();
    let of_fit = |fit: &Problem| -> Result<Vec<Probabilities>> {
        let training = training(features, fit);
        let held = inputs(features.select(Axis(0), &fit.test), fit.classes);
        let staged = SPLITS.map(|splits| {
            training.predict_staged(setting(splits), trees, draws(fit, splits), &held)
        });
        staged.into_iter().flatten_ok().rev().collect()
    };
    let fits = problems
        .iter()
        .enumerate()
        .flat_map(|(at, problem)| problem.fits().map(move |fit| (at, fit)))
        .collect_vec();
    let predicted: Vec<_> =
        fits.par_iter().with_max_len(1).map(|(_, fit)| of_fit(fit)).collect::<Result<_>>()?;
    let mut votes = Votes::empty(features.nrows(), problems, grid.len());
    for ((problem, fit), predicted) in fits.iter().zip(predicted) {
        for (value, probabilities) in predicted.iter().enumerate() {
            for ((at, class), &p) in probabilities.indexed_iter() {
                votes.of_mut(*problem, fit.test[at], class)[value] = p as f32;
            }
        }
    }
    Ok((grid, votes))
}

/// The trees that predicted the problem's test rows in [`vote`].
pub fn fit(
    features: &Array2<f64>,
    problem: &Problem,
    splits: usize,
    trees: usize,
) -> Result<Stack> {
    training(features, problem).fit(setting(splits), trees, draws(problem, splits))
}
