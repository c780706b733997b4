//! How much of what a model predicts is owed to the luck of its training trials.
//!
//! A participant moves a cross-validated score twice: as a case in one fold, and as training data in
//! all others. Learners are symmetric in those roles, so in what they have learnt by luck the two effects
//! are at most alike, which doubles the error. No one participant moves what they have learnt for good.

use itertools::izip;
use ndarray::{Array2, Axis};

use crate::evaluate::{Design, ModelResult};
use crate::numeric::stats::{mean, ratio};

/// What the variance for fixed predictions is multiplied by. Twice the error is four times the variance.
pub fn inflation(noise: f64) -> f64 {
    1.0 - noise + 4.0 * noise
}

/// The share of noise, from 0 to 1, in what one model's probabilities add to another's.
///
/// Each trial is predicted once in its own outer fold and once inside each of the others, from other
/// training trials every time. What varies between those predictions is noise.
pub fn noise_share(design: &Design, model: &ModelResult, other: &ModelResult) -> f64 {
    let rows = design.grouping.units.of_row.len();
    let classes = design.whole.classes;
    let mut sums = Array2::<f64>::zeros((rows, classes));
    let mut squares = vec![0.0; rows];
    let mut counts = vec![0.0; rows];
    for (at, problem) in design.problems.iter().enumerate() {
        let outer = &model.probabilities[at] - &other.probabilities[at];
        let inner = &model.inner[at] - &other.inner[at];
        let rows = problem.test.iter().chain(&problem.train);
        for (&row, gap) in rows.zip(outer.axis_iter(Axis(0)).chain(inner.axis_iter(Axis(0)))) {
            sums.row_mut(row).scaled_add(1.0, &gap);
            squares[row] += gap.iter().map(|gap| gap * gap).sum::<f64>();
            counts[row] += 1.0;
        }
    }
    let mut variance = 0.0;
    let mut size = 0.0;
    for (sums, squares, count) in izip!(sums.rows(), squares, counts).filter(|row| row.2 > 1.0) {
        variance +=
            (squares - sums.iter().map(|sum| sum * sum).sum::<f64>() / count) / (count - 1.0);
        size += squares / count;
    }
    let share_of_rows = |fits: Vec<usize>| {
        mean(fits.into_iter().map(|fit| fit as f64 / rows as f64)).expect("there are folds")
    };
    let splits = design.problems.iter().flat_map(|problem| &problem.splits);
    let inner = share_of_rows(splits.map(|split| split.fit.len()).collect());
    let outer = share_of_rows(design.problems.iter().map(|problem| problem.train.len()).collect());
    // The fits have trials in common, so they vary less than fits on new studies would.
    let noise = ratio(variance / (1.0 - inner), size).map_or(1.0, |share| share.clamp(0.0, 1.0));
    // Most are inner fits. The outer ones have the same signal, and less noise for their more trials.
    let outer_noise = noise * inner / outer;
    outer_noise / (outer_noise + 1.0 - noise)
}
