//! Trials that stand in the data more than once.

use std::collections::HashMap;

use itertools::Itertools;
use rayon::prelude::*;

use super::measure::Measured;
use super::part::Part;
use crate::cancel::checkpoint;
use crate::curve::Curve;
use crate::numeric::random::digest;
use crate::numeric::stats;
use crate::trial::Reason;

/// Equal trials are copies if chance would make them equal in fewer than one dataset in so many.
const ODDS: f64 = 1000.0;

/// A change of position from one sample to the next, in single precision.
type Step = Vec<u32>;

/// For each trial that is a copy, the position of the first trial with the same samples.
///
/// A pointer that never moved, or a short curve of round numbers, may equal another by chance. So a
/// curve counts only if its steps are together too rare in this data for that.
fn originals(trials: &[&Measured]) -> Vec<Option<usize>> {
    let digests: Vec<_> = trials.par_iter().map(|trial| fingerprint(&trial.curve)).collect();
    let mut alike =
        (0..trials.len()).into_group_map_by(|&at| digests[at]).into_values().collect_vec();
    alike.retain(|equals| equals.len() > 1);
    let repeated = alike.iter().map(|equals| &trials[equals[0]].curve);
    let frequencies = Frequencies::of(repeated, trials);
    let pairs = (trials.len() * trials.len()) as f64 / 2.0;
    let mut originals = vec![None; trials.len()];
    for equals in alike {
        if frequencies.chance_of(&trials[equals[0]].curve) * pairs * ODDS < 1.0 {
            equals[1..].iter().for_each(|&copy| originals[copy] = Some(equals[0]));
        }
    }
    originals
}

/// Tells each copy its original.
pub fn mark(trials: &mut [Measured]) {
    let originals = originals(&trials.iter().collect_vec());
    trials.iter_mut().zip(originals).for_each(|(trial, original)| trial.row.copy_of = original);
}

/// Excludes the training trials of which there is a copy to test on. The test trials all stay.
pub fn exclude_from_training(training: &mut Part, test: &Part) {
    let originals = originals(&test.trials.iter().chain(&training.trials).collect_vec());
    let of_training = &originals[test.trials.len()..];
    for (trial, original) in std::mem::take(&mut training.trials).into_iter().zip(of_training) {
        match original.and_then(|original| test.trials.get(original)) {
            Some(original) => training
                .exclusions
                .push(trial.excluded(Reason::CopyOfTestTrial(original.row.id.clone()))),
            None => training.trials.push(trial),
        }
    }
}

/// Single precision hides what saving a file again, or counting from another start, may change.
fn rounded(value: f64) -> u32 {
    (value as f32 + 0.0).to_bits()
}

fn fingerprint(curve: &Curve) -> [u8; 32] {
    checkpoint();
    let changes =
        curve.channels.iter().chain([&curve.times]).flat_map(|values| stats::steps(values));
    digest(&(curve.point(0).collect_vec(), changes.map(rounded).collect_vec()))
}

fn steps(curve: &Curve) -> impl Iterator<Item = Step> {
    checkpoint();
    (1..curve.samples()).map(|sample| {
        let channels = curve.channels.iter();
        channels.map(|values| rounded(values[sample] - values[sample - 1])).collect()
    })
}

/// How often some steps occur in the data.
struct Frequencies {
    counts: HashMap<Step, usize>,
    total: usize,
}

impl Frequencies {
    /// Counts the steps of the `wanted` curves among those of all trials.
    fn of<'a>(wanted: impl Iterator<Item = &'a Curve>, trials: &[&Measured]) -> Self {
        let mut counts: HashMap<Step, usize> =
            wanted.flat_map(steps).map(|step| (step, 0)).collect();
        let mut total = 0;
        if !counts.is_empty() {
            for step in trials.iter().flat_map(|trial| steps(&trial.curve)) {
                counts.entry(step).and_modify(|count| *count += 1);
                total += 1;
            }
        }
        Self { counts, total }
    }

    /// The chance of drawing each of a curve's different steps.
    fn chance_of(&self, curve: &Curve) -> f64 {
        steps(curve).unique().map(|step| self.counts[&step] as f64 / self.total as f64).product()
    }
}
