//! Boosted trees on the numbers that a semi-metric compares. A distance blurs one telling number
//! among many; a tree picks it out.

use itertools::{Itertools, iproduct};
use ndarray::{Array2, Axis};
use rayon::prelude::*;

use super::Setting;
use super::poll::Poll;
use crate::Result;
use crate::learn::stack::{Inputs, Lesson, Method, Stack};
use crate::learn::trees::Boosting;
use crate::learn::{Probabilities, Problem};
use crate::numeric::random::{Stream, stream};

/// The default numbers of trees.
pub const DEFAULT_TREES: [usize; 3] = [20, 60, 200];
/// The splits of each tree.
pub const SPLITS: [usize; 2] = [1, 3];
const SHRINKAGE: f64 = 0.05;

fn method(splits: usize) -> Method {
    Method::Boosting(Boosting { splits, shrinkage: SHRINKAGE })
}

/// Features as a stack takes them.
pub fn inputs(features: Array2<f64>, classes: usize) -> Inputs {
    Inputs { classes, members: Vec::new(), covariates: features }
}

fn lesson(features: &Array2<f64>, problem: &Problem) -> Lesson {
    Lesson::new(&inputs(features.select(Axis(0), &problem.train), problem.classes), &problem.labels)
}

fn draws(problem: &Problem, splits: usize) -> Stream {
    stream(&("boosting", problem.identity, splits as u64))
}

/// The grid, and each row's probabilities at each of its points. `features` has a row for each trial.
pub fn poll(
    features: &Array2<f64>,
    problems: &[Problem],
    trees: &[usize],
) -> Result<(Vec<Setting>, Poll)> {
    // Of equal points the last wins, so the simplest stands last.
    let grid = iproduct!(SPLITS.iter().rev(), trees.iter().rev());
    let grid = grid.map(|(&splits, &trees)| Setting::Boosting { splits, trees }).collect_vec();
    let of_ward = |ward: &Problem| -> Result<Vec<Probabilities>> {
        let lesson = lesson(features, ward);
        let held = inputs(features.select(Axis(0), &ward.test), ward.classes);
        let staged =
            SPLITS.map(|splits| lesson.rehearse(method(splits), trees, draws(ward, splits), &held));
        staged.into_iter().flatten_ok().rev().collect()
    };
    let wards = problems
        .iter()
        .enumerate()
        .flat_map(|(at, problem)| problem.wards().map(move |ward| (at, ward)))
        .collect_vec();
    let predicted: Vec<_> =
        wards.par_iter().with_max_len(1).map(|(_, ward)| of_ward(ward)).collect::<Result<_>>()?;
    let mut poll = Poll::empty(features.nrows(), problems, grid.len());
    for ((problem, ward), predicted) in wards.iter().zip(predicted) {
        for (value, probabilities) in predicted.iter().enumerate() {
            for ((at, class), &p) in probabilities.indexed_iter() {
                poll.votes_mut(*problem, ward.test[at], class)[value] = p as f32;
            }
        }
    }
    Ok((grid, poll))
}

/// The trees that predicted the problem's test rows in [`poll`].
pub fn fit(
    features: &Array2<f64>,
    problem: &Problem,
    splits: usize,
    trees: usize,
) -> Result<Stack> {
    lesson(features, problem).fit(method(splits), trees, draws(problem, splits))
}
