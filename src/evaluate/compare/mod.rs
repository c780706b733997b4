//! How sure a score is, and whether two models differ.
//!
//! A standard error has three sources: the [influence] of each participant and stimulus on fixed
//! predictions, the variance that the design leads one to [expect](expected), and the
//! [instability] of what was learnt.

mod expected;
mod influence;
mod instability;

use itertools::{Itertools, iproduct, izip};
use rayon::prelude::*;
use statrs::distribution::{ContinuousCDF, StudentsT};

use super::{
    Design, Interval, MAJORITY, Model, Outcome, Role, SELECTED, SELECTED_ALONE, Score, Scorer,
    Study,
};
use crate::dataset::Labels;
use crate::numeric::stats::ratio;
use expected::Expectation;
use influence::{Blocks, Influence};

/// The expected variance weighs as much as this many participants' own.
const PRIOR_DEGREES: f64 = 4.0;
/// Wilson's interval takes the variance at its own ends, which suits counts of trials.
const WILSON: f64 = 1.0;
/// Two thirds of the way there it is close to Jeffreys's, which suits a mean of ranks.
const JEFFREYS: f64 = 2.0 / 3.0;
/// A smaller variance comes from the order of sums.
const ROUNDING: f64 = 1e-24;
/// The scores on which models are compared.
const COMPARED: [Score; 3] = [Score::Accuracy, Score::Auc, Score::Brier];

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
    /// None, where fewer than two participants or trials are held out.
    pub fn of(study: Study, labels: &Labels, outcome: &Outcome) -> Self {
        let Some(sampling) = Sampling::new(study, labels, outcome) else { return Self::default() };
        let models = outcome
            .models
            .iter()
            .filter(|model| model.role != Role::Weak)
            .chain(&outcome.best_weak)
            .collect_vec();
        let estimates: Vec<_> = models.par_iter().map(|model| sampling.estimates(model)).collect();
        let pairs = iproduct!((0..models.len()).rev(), 0..models.len())
            .filter(|&(a, b)| is_compared(models[a], models[b]));
        let pairs =
            pairs.map(|(a, b)| (a, b, sampling.inflation(models[a], models[b]))).collect_vec();
        let on_score = |score: Score| {
            let difference = |&(a, b, inflation): &(usize, usize, f64)| {
                let [first, second] = [a, b].map(|at| estimates[at][score as usize].as_ref());
                let (interval, p) = sampling.difference(first?, second?, inflation);
                let models = [a, b].map(|at| models[at].id.clone());
                Some(Difference { models, score, interval, p, corrected_p: p })
            };
            holm(pairs.iter().filter_map(difference).collect())
        };
        let intervals = izip!(&models, &estimates).map(|(model, estimates)| {
            (
                model.id.clone(),
                estimates.each_ref().map(|estimate| Some(estimate.as_ref()?.interval)),
            )
        });
        Self {
            intervals: intervals.collect(),
            differences: COMPARED.into_iter().flat_map(on_score).collect(),
        }
    }

    /// One model's interval for one score.
    pub fn interval(&self, model: &str, score: Score) -> Option<Interval> {
        self.intervals.iter().find(|(id, _)| id == model)?.1[score as usize]
    }
}

/// One score of one model.
struct Estimate {
    interval: Interval,
    /// For each side of the design.
    influences: Vec<Influence>,
}

/// How another study of the same design would differ from this one.
struct Sampling<'a> {
    design: &'a Design,
    labels: &'a Labels,
    majority: &'a Model,
    /// The participants, and the stimuli where they are crossed with them.
    sides: Vec<Blocks>,
    /// The degrees of freedom of the side with fewer blocks.
    degrees: f64,
    /// A test file scores one fitted model, which its trials did not teach.
    has_test_file: bool,
}

impl<'a> Sampling<'a> {
    fn new(study: Study<'a>, labels: &'a Labels, outcome: &'a Outcome) -> Option<Self> {
        let design = study.design;
        let tested =
            design.repeats().next()?.iter().flat_map(|problem| problem.test.iter().copied());
        let sides =
            design.grouping.sides().map(|units| Blocks::new(units, tested.clone())).collect_vec();
        let fewest = sides.iter().map(|blocks| blocks.count).min().filter(|&count| count > 1)?;
        Some(Self {
            design,
            labels,
            majority: outcome.model(MAJORITY)?,
            sides,
            degrees: (fewest - 1) as f64,
            has_test_file: !design.whole.test.is_empty(),
        })
    }

    /// What a standard error for fixed predictions is multiplied by.
    fn inflation(&self, model: &Model, other: &Model) -> f64 {
        if self.has_test_file { 1.0 } else { instability::inflation(self.design, model, other) }
    }

    fn variance(&self, influences: &[Influence]) -> f64 {
        izip!(influences, &self.sides).map(|(influence, blocks)| influence.variance(blocks)).sum()
    }

    fn estimates(&self, model: &Model) -> [Option<Estimate>; 7] {
        let repeats =
            Scorer::new(self.design, self.labels).repeats(&model.id, &model.probabilities);
        let expectation = Expectation::new(&repeats[0], self.labels);
        let inflation = self.inflation(model, self.majority);
        Score::ALL.map(|score| {
            let value = model.scores.get(score)?;
            let influences = self
                .sides
                .iter()
                .map(|blocks| Influence::of(score, &repeats, blocks, self.labels))
                .collect_vec();
            let (variance, top) =
                (self.variance(&influences), if score == Score::Brier { 2.0 } else { 1.0 });
            let [below, above] = match &*model.id {
                // Guessing learns nothing, and is as sure as the class shares are.
                MAJORITY => [reach(self.degrees) * variance.sqrt(); 2],
                _ => {
                    let expected = expectation.dispersion(score, value, &self.sides);
                    self.margins(score, value / top, variance / (top * top), expected, inflation)
                        .map(|margin| margin * top)
                }
            };
            let interval =
                Interval { value, low: (value - below).max(0.0), high: (value + above).min(top) };
            Some(Estimate { interval, influences })
        })
    }

    /// How far the interval of a `share` from 0 to 1 reaches down and up. Its variance is taken as a
    /// dispersion times p(1 - p), and the observed dispersion is drawn towards the `expected` one.
    fn margins(
        &self,
        score: Score,
        share: f64,
        variance: f64,
        expected: f64,
        inflation: f64,
    ) -> [f64; 2] {
        let spread = (share * (1.0 - share)).max(0.0);
        let observed = ratio(variance, spread).unwrap_or(0.0);
        // The observed dispersion rests on no more degrees than there are independent errors.
        let degrees = if variance > ROUNDING { self.degrees.min(spread / expected) } else { 0.0 };
        let blended = (degrees * observed + PRIOR_DEGREES * expected) / (degrees + PRIOR_DEGREES);
        let (dispersion, towards_end) = match score {
            Score::Auc => (blended, JEFFREYS),
            _ => (blended.max(observed), WILSON),
        };
        let errors = inflation * reach(self.degrees + PRIOR_DEGREES);
        score_margins(share, errors * errors * dispersion, towards_end)
    }

    /// One estimate less another, and its p-value.
    fn difference(&self, first: &Estimate, second: &Estimate, inflation: f64) -> (Interval, f64) {
        let (a, b, t) = (first.interval, second.interval, reach(self.degrees));
        let influences = izip!(&first.influences, &second.influences).map(|(a, b)| a.less(b));
        let paired = t * inflation * self.variance(&influences.collect_vec()).sqrt();
        // However closely two scores go together, their difference is as unsure as their margins differ.
        let below = paired.max(((a.value - a.low) - (b.high - b.value)).abs());
        let above = paired.max(((a.high - a.value) - (b.value - b.low)).abs());
        let value = a.value - b.value;
        let towards_zero = if value > 0.0 { below } else { above };
        let p = ratio(t * value.abs(), towards_zero)
            .map_or(1.0, |t| portable(2.0 * student(self.degrees).sf(t.min(1e9))));
        (Interval { value, low: value - below, high: value + above }, p)
    }
}

/// How far from an observed share p lie the two true shares that make it just significant. The
/// squared margin is `factor` times q(1 - q), where q lies `towards_end` of the way from p to the end.
fn score_margins(share: f64, factor: f64, towards_end: f64) -> [f64; 2] {
    let square = 1.0 + factor * towards_end * towards_end;
    let shift = factor * towards_end * (0.5 - share) / square;
    let half = (shift * shift + (factor * share * (1.0 - share) / square).max(0.0)).sqrt();
    [half - shift, half + shift]
}

fn student(degrees: f64) -> StudentsT {
    StudentsT::new(0.0, 1.0, degrees).expect("there are two blocks")
}

/// The standard errors on either side of a 95% interval.
fn reach(degrees: f64) -> f64 {
    portable(student(degrees).inverse_cdf(0.975))
}

/// `selected-alone` lacks members that the other yardsticks have, so only guessing is its match.
fn is_compared(a: &Model, b: &Model) -> bool {
    let is_match = match &*a.id {
        SELECTED => true,
        SELECTED_ALONE => b.id == MAJORITY,
        _ => b.role != Role::Ensemble && b.id != MAJORITY,
    };
    a.role == Role::Ensemble && is_match && a.probabilities != b.probabilities
}

fn holm(mut all: Vec<Difference>) -> Vec<Difference> {
    let (count, mut largest) = (all.len(), 0.0f64);
    for (rank, difference) in all.iter_mut().sorted_by(|a, b| a.p.total_cmp(&b.p)).enumerate() {
        largest = largest.max(difference.p * (count - rank) as f64);
        difference.corrected_p = largest.min(1.0);
    }
    all
}

/// statrs uses the platform's `exp` and `ln`, whose last bits vary. Six digits do not.
fn portable(value: f64) -> f64 {
    format!("{value:.5e}").parse().expect("a number reads back")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn independent_trials_get_wilson_s_and_nearly_jeffreys_s_interval() {
        let ends = |towards_end| {
            let [below, above] = score_margins(0.9, 1.959_964 * 1.959_964 / 50.0, towards_end);
            [0.9 - below, 0.9 + above]
        };
        // SciPy 1.17.1: binomtest(45, 50).proportion_ci(method="wilson"), and beta.ppf(q, 45.5, 5.5).
        let expected =
            [(WILSON, [0.786_398, 0.956_524], 1e-6), (JEFFREYS, [0.794_645, 0.960_806], 5e-3)];
        for (towards_end, expected, tolerance) in expected {
            assert!(
                izip!(ends(towards_end), expected)
                    .all(|(found, end)| (found - end).abs() < tolerance)
            );
        }
    }
}
