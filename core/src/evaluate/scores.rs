//! How good predictions were.

use std::collections::BTreeMap;

use itertools::{Itertools, izip};
use rand::Rng;
use serde::{Deserialize, Serialize};

use super::cases::{Case, Fold, Ranking, Tally, auc, pooled_auc};
use super::{Design, MAJORITY, Protocol};
use crate::cancel::checkpoint;
use crate::dataset::Target;
use crate::learn::{Objective, Probabilities};
use crate::numeric::random::{below, stream};
use crate::numeric::stats::{extremes, mean};

/// A measure of performance.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Score {
    /// The share of right predictions.
    Accuracy,
    /// The mean of the classes' sensitivities.
    BalancedAccuracy,
    /// The area under the ROC curve.
    Auc,
    /// The squared error of the probabilities, summed over classes. Lower is better.
    Brier,
    /// The share of positives that were found.
    Sensitivity,
    /// The share of negatives that were left alone.
    Specificity,
    /// The harmonic mean of sensitivity and precision.
    F1,
}

/// A value for each score that has one.
pub type ByScore<T> = BTreeMap<Score, T>;

impl Score {
    /// Every score, in the order of the tables.
    pub const ALL: [Self; 7] = [
        Self::Accuracy,
        Self::BalancedAccuracy,
        Self::Auc,
        Self::Brier,
        Self::Sensitivity,
        Self::Specificity,
        Self::F1,
    ];

    /// The value of each score that has one.
    pub(super) fn each<T>(value: impl Fn(Self) -> Option<T>) -> ByScore<T> {
        Self::ALL.into_iter().filter_map(|score| Some((score, value(score)?))).collect()
    }

    /// The column in `scores.csv`, and the heading in a table.
    pub fn names(self) -> (&'static str, &'static str) {
        match self {
            Self::Accuracy => ("accuracy", "Accuracy"),
            Self::BalancedAccuracy => ("balanced_accuracy", "Balanced"),
            Self::Auc => ("auc", "AUC"),
            Self::Brier => ("brier", "Brier"),
            Self::Sensitivity => ("sensitivity", "Sensitivity"),
            Self::Specificity => ("specificity", "Specificity"),
            Self::F1 => ("f1", "F1"),
        }
    }

    /// The mean over some tallies; `None` for the AUC, which counts no trials. A class counts in the
    /// tallies that define its rate, and then as much as any other.
    pub(super) fn counted(self, tallies: &[Tally], positive: Option<usize>) -> Option<f64> {
        let rates = |rate: fn(&Tally, usize) -> Option<f64>, only: Option<usize>| {
            let classes = (0..tallies[0].classes.len())
                .filter(|&class| only.is_none_or(|only| only == class));
            classes
                .filter_map(|class| mean(tallies.iter().filter_map(|tally| rate(tally, class))))
                .collect_vec()
        };
        match self {
            Self::Accuracy => mean(tallies.iter().filter_map(Tally::accuracy)),
            Self::BalancedAccuracy => {
                mean(Some(rates(Tally::sensitivity, None)).filter(|all| all.len() > 1)?)
            }
            Self::Auc => None,
            Self::Brier => mean(tallies.iter().filter_map(Tally::brier)),
            Self::Sensitivity => mean(rates(Tally::sensitivity, positive)),
            Self::Specificity => mean(rates(Tally::specificity, positive)),
            Self::F1 => mean(rates(Tally::f1, positive)),
        }
    }
}

/// Each score's mean over the seeds.
#[derive(Debug, Clone, Default)]
pub struct Scores {
    /// The scores that the held-out trials define.
    pub means: ByScore<f64>,
    /// The AUC with each fold weighted by its pairs of trials.
    pub pooled_auc: Option<f64>,
    /// The folds that have no AUC, because their trials are of one class.
    pub undefined_folds: usize,
}

impl Scores {
    /// One score.
    pub fn get(&self, score: Score) -> Option<f64> {
        self.means.get(&score).copied()
    }

    /// The accuracy, which every fold defines.
    pub fn accuracy(&self) -> f64 {
        self.get(Score::Accuracy).unwrap_or(0.0)
    }
}

/// Compares predictions with the labels that the learners never saw.
pub struct Scorer<'a> {
    design: &'a Design,
    target: &'a Target,
    /// For each problem and test row, the random bits that decide between tied classes.
    lots: Vec<Vec<u32>>,
}

impl<'a> Scorer<'a> {
    /// A scorer for the design's test rows.
    pub fn new(design: &'a Design, target: &'a Target) -> Self {
        let lots = design.problems.iter().map(|problem| {
            let mut rng = stream(&("ties", problem.identity));
            problem.test.iter().map(|_| rng.r#gen()).collect()
        });
        Self { design, target, lots: lots.collect() }
    }

    /// A model's predictions in one problem. Between tied classes lots are drawn, except that the
    /// majority class is always the first.
    pub fn cases(&self, id: &str, probabilities: &Probabilities, problem: usize) -> Vec<Case> {
        let all =
            izip!(probabilities.rows(), &self.design.problems[problem].test, &self.lots[problem]);
        let case = |(own, &row, &lot): (ndarray::ArrayView1<f64>, &usize, &u32)| {
            let own = own.to_slice().expect("rows are contiguous");
            let truth = self.target.of_rows()[row];
            let (_, top) = extremes(own.iter().copied());
            let tied = || own.iter().positions(|&p| p == top);
            let drawn = if id == MAJORITY { 0 } else { below(lot, tied().count()) };
            let predicted = tied().nth(drawn).expect("a class is on top");
            Case { row, truth, predicted, error: -Objective::Brier.merit(own, truth) }
        };
        all.map(case).collect()
    }

    /// For each seed, a model's predictions in each of its folds.
    pub fn repeats(&self, id: &str, probabilities: &[Probabilities]) -> Vec<Vec<Fold>> {
        let classes = self.target.classes().len();
        let positive = self.target.positive();
        let looked_at = (0..classes)
            .filter(|&class| classes > 2 || positive.is_none_or(|positive| positive == class));
        let fold = |problem: usize| {
            checkpoint();
            let cases = self.cases(id, &probabilities[problem], problem);
            let ranking = |class: usize| {
                Ranking::new(
                    class,
                    probabilities[problem].column(class).iter().copied().zip(cases.iter().copied()),
                )
            };
            Fold { rankings: looked_at.clone().filter_map(ranking).collect(), cases }
        };
        self.design.repeat_ranges().map(|problems| problems.map(fold).collect()).collect()
    }

    /// The scores of one model, from its probabilities in each problem. Trials are counted over all
    /// folds, but in each by itself under the paper's protocol. The AUC compares within a fold.
    pub fn score(&self, id: &str, probabilities: &[Probabilities], protocol: Protocol) -> Scores {
        let repeats = self.repeats(id, probabilities);
        let classes = self.target.classes().len();
        let of_seed = |folds: &Vec<Fold>| {
            let tallies = match protocol {
                Protocol::Nested => {
                    vec![Tally::of(folds.iter().flat_map(|fold| &fold.cases), classes)]
                }
                Protocol::Paper => {
                    folds.iter().map(|fold| Tally::of(&fold.cases, classes)).collect()
                }
            };
            Score::each(|score| match score {
                Score::Auc => auc(folds),
                _ => score.counted(&tallies, self.target.positive()),
            })
        };
        let seeds = repeats.iter().map(of_seed).collect_vec();
        Scores {
            means: Score::each(|score| {
                mean(seeds.iter().filter_map(|scores| scores.get(&score).copied()))
            }),
            pooled_auc: mean(repeats.iter().filter_map(|folds| pooled_auc(folds))),
            undefined_folds: repeats
                .iter()
                .flatten()
                .filter(|fold| fold.rankings.is_empty())
                .count(),
        }
    }
}
