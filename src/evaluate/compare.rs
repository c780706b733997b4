//! How sure a score is, and whether two models differ. Participants are resampled, not rows.

use itertools::{Itertools, iproduct};
use rand::Rng;
use rayon::prelude::*;
use statrs::distribution::{ContinuousCDF, StudentsT};

use super::scores::mean_of_each;
use super::{Interval, Model, Outcome, Role, SELECTED, Score, Scorer, Study};
use crate::dataset::Labels;
use crate::numeric::random::{below, stream};
use crate::numeric::stats::standard_deviation;

const RESAMPLES: u64 = 1000;
/// The scores on which models are compared.
const COMPARED: [Score; 3] = [Score::Accuracy, Score::Auc, Score::Brier];

/// Every model's scores on one resample.
type Resample = [[Option<f64>; 7]];

/// One model's score less another's, on the same folds.
#[derive(Debug, Clone)]
pub struct Difference {
    /// The two models.
    pub models: [String; 2],
    /// The score.
    pub score: Score,
    /// The difference, with its 95% interval.
    pub interval: Interval,
    /// The two-sided p-value.
    pub p: f64,
    /// The same after Holm's correction for all comparisons on this score.
    pub corrected_p: f64,
}

/// The intervals and differences of the ensembles, the baselines and the best weak learner.
#[derive(Debug, Clone, Default)]
pub struct Comparisons {
    /// Each model's 95% intervals, in the order of [`Score::ALL`].
    pub intervals: Vec<(String, [Option<Interval>; 7])>,
    /// `selected` against each other model, and each ensemble against the best weak learner and the
    /// measures-only models.
    pub differences: Vec<Difference>,
}

impl Comparisons {
    /// Resamples the participants of the held-out rows; where none are named, the rows.
    pub fn of(study: Study, labels: &Labels, outcome: &Outcome) -> Self {
        let models = outcome
            .models
            .iter()
            .filter(|model| model.role != Role::Weak)
            .chain(&outcome.best_weak)
            .collect_vec();
        let unit = |row: usize| study.design.grouping.units.of_row[row];
        let tested = study
            .design
            .repeats()
            .next()
            .into_iter()
            .flatten()
            .flat_map(|problem| &problem.test)
            .collect_vec();
        let units = tested.iter().map(|&&row| unit(row)).sorted().dedup().collect_vec();
        let Ok(student) = StudentsT::new(0.0, 1.0, units.len() as f64 - 1.0) else {
            return Self::default();
        };

        let scorer = Scorer::new(study.design, labels);
        let cases =
            models.iter().map(|model| scorer.pooled(&model.id, &model.probabilities)).collect_vec();
        let resample = |number: u64| {
            let (mut rng, mut counts) =
                (stream(&("participants", number)), vec![0.0; study.observations.rows()]);
            units.iter().for_each(|_| counts[units[below(rng.r#gen(), units.len())]] += 1.0);
            cases
                .iter()
                .map(|seeds| {
                    mean_of_each(
                        &seeds
                            .iter()
                            .map(|cases| cases.scores(|row| counts[unit(row)]))
                            .collect_vec(),
                    )
                })
                .collect_vec()
        };
        let resamples: Vec<_> = (0..RESAMPLES).into_par_iter().map(resample).collect();
        // Few participants make the resamples too alike, which this factor and Student's t allow for.
        let error = |value: &dyn Fn(&Resample) -> Option<f64>| {
            let spread = standard_deviation(
                &resamples.iter().filter_map(|scores| value(scores)).collect_vec(),
            )?;
            Some(spread * (units.len() as f64 / (units.len() - 1) as f64).sqrt())
        };
        let reach = portable(student.inverse_cdf(0.975));
        let around = |value: f64, error: f64| Interval {
            value,
            low: value - reach * error,
            high: value + reach * error,
        };

        let interval = |model: usize, score: Score| {
            let mut interval = around(
                models[model].scores.get(score)?,
                error(&|scores| scores[model][score as usize])?,
            );
            // No resample of flawless predictions has a flaw, but the next rows may.
            if score == Score::Accuracy && models[model].id != super::MAJORITY {
                interval.low = interval.low.min(wilson_low(interval.value, tested.len() as f64));
            }
            Some(Interval {
                low: interval.low.max(0.0),
                high: interval.high.min(if score == Score::Brier { 2.0 } else { 1.0 }),
                ..interval
            })
        };
        let difference = |score: Score, (a, b): (usize, usize)| {
            let value = models[a].scores.get(score)? - models[b].scores.get(score)?;
            let error =
                error(&|scores| Some(scores[a][score as usize]? - scores[b][score as usize]?))?;
            let p = if value == 0.0 {
                1.0
            } else {
                portable(2.0 * student.sf((value / error).abs().min(1e9)))
            };
            Some(Difference {
                models: [a, b].map(|at| models[at].id.clone()),
                score,
                interval: around(value, error),
                p,
                corrected_p: p,
            })
        };
        let pairs = iproduct!((0..models.len()).rev(), 0..models.len())
            .filter(|&(a, b)| is_compared(models[a], models[b]))
            .collect_vec();
        Self {
            intervals: (0..models.len())
                .map(|at| (models[at].id.clone(), Score::ALL.map(|score| interval(at, score))))
                .collect(),
            differences: COMPARED
                .iter()
                .flat_map(|&score| {
                    holm(pairs.iter().filter_map(|&pair| difference(score, pair)).collect())
                })
                .collect(),
        }
    }

    /// One model's interval for one score.
    pub fn interval(&self, model: &str, score: Score) -> Option<Interval> {
        self.intervals.iter().find(|(id, _)| id == model)?.1[score as usize]
    }
}

fn is_compared(a: &Model, b: &Model) -> bool {
    let is_yardstick = b.role != Role::Ensemble && b.id != super::MAJORITY;
    a.role == Role::Ensemble
        && (a.id == SELECTED || is_yardstick)
        && a.probabilities != b.probabilities
}

fn holm(mut all: Vec<Difference>) -> Vec<Difference> {
    let (count, mut largest) = (all.len(), 0.0f64);
    for (rank, difference) in all.iter_mut().sorted_by(|a, b| a.p.total_cmp(&b.p)).enumerate() {
        largest = largest.max(difference.p * (count - rank) as f64);
        difference.corrected_p = largest.min(1.0);
    }
    all
}

/// The lower end of Wilson's 95% interval for a share.
fn wilson_low(share: f64, count: f64) -> f64 {
    const Z: f64 = 1.959_964;
    let margin = Z * (share * (1.0 - share) / count + Z * Z / (4.0 * count * count)).sqrt();
    (share + Z * Z / (2.0 * count) - margin) / (1.0 + Z * Z / count)
}

/// statrs uses the platform's `exp` and `ln`, whose last bits vary. Six digits do not.
fn portable(value: f64) -> f64 {
    format!("{value:.5e}").parse().expect("a number reads back")
}
