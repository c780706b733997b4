//! How much of what a model predicts is owed to the luck of its training trials.
//!
//! A participant moves a cross-validated score twice: as a case in one fold, and as a teacher of all
//! others. Learners are symmetric in those roles, so in what they have learnt by luck the two effects
//! are at most alike, which doubles the error. What they have learnt for good, no one teacher moves.

use itertools::izip;
use ndarray::{Array2, Axis};

use crate::evaluate::{Design, Model};
use crate::numeric::stats::{mean, ratio};

/// What the standard error for fixed predictions is multiplied by: from 1 for a settled model to 2
/// for one that has learnt only noise.
pub fn inflation(design: &Design, model: &Model, other: &Model) -> f64 {
    let noise = noise_share(design, model, other);
    (1.0 - noise + 4.0 * noise).sqrt()
}

/// The share of noise, from 0 to 1, in what one model's probabilities add to another's.
///
/// Each trial is predicted once in its own outer fold and once inside each of the others, from other
/// training trials every time. What varies between those predictions is noise.
fn noise_share(design: &Design, model: &Model, other: &Model) -> f64 {
    let (rows, classes) = (design.grouping.units.of_row.len(), design.whole.classes);
    let mut sums = Array2::<f64>::zeros((rows, classes));
    let (mut squares, mut counts) = (vec![0.0; rows], vec![0.0; rows]);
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
    let (mut variance, mut size) = (0.0, 0.0);
    for (sums, squares, count) in izip!(sums.rows(), squares, counts).filter(|row| row.2 > 1.0) {
        variance +=
            (squares - sums.iter().map(|sum| sum * sum).sum::<f64>() / count) / (count - 1.0);
        size += squares / count;
    }
    // The fits share most of their trials, so they vary less than fits on new studies would.
    let splits = design.problems.iter().flat_map(|problem| &problem.splits);
    let shared = mean(splits.map(|split| split.fit.len() as f64 / rows as f64))
        .expect("there are inner folds");
    ratio(variance / (1.0 - shared), size).map_or(1.0, |share| share.clamp(0.0, 1.0))
}
