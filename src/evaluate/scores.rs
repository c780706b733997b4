//! How good predictions were.

use std::ops::Range;

use itertools::{Itertools, izip};
use rand::Rng;

use super::{Design, MAJORITY};
use crate::dataset::Labels;
use crate::learn::{Objective, Probabilities};
use crate::numeric::random::{below, stream};
use crate::numeric::stats::{extremes, mean, ratio};

/// A measure of performance.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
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
}

/// Each score's mean over outer folds, then over seeds.
#[derive(Debug, Clone, Default)]
pub struct Scores {
    /// In the order of [`Score::ALL`]; `None` where no fold defines it.
    pub means: [Option<f64>; Score::ALL.len()],
    /// The AUC of all of a seed's folds together, averaged over seeds.
    pub pooled_auc: Option<f64>,
    /// The folds in which some score is undefined, and so left out of its mean.
    pub undefined_folds: usize,
}

impl Scores {
    /// One score.
    pub fn get(&self, score: Score) -> Option<f64> {
        self.means[score as usize]
    }

    /// The accuracy, which every fold defines.
    pub fn accuracy(&self) -> f64 {
        self.get(Score::Accuracy).unwrap_or(0.0)
    }
}

/// Predictions beside the truth, ready to be scored with any weights on the rows.
pub struct Cases {
    classes: usize,
    positive: Option<usize>,
    /// The dataset's row, its class, the predicted class, and its Brier score.
    pub all: Vec<(usize, usize, usize, f64)>,
    /// For each class that the AUC looks at, each case's probability of it and its position, rising.
    ranked: Vec<(usize, Vec<(f64, usize)>)>,
}

/// Compares predictions with the labels that the learners never saw.
pub struct Scorer<'a> {
    design: &'a Design,
    labels: &'a Labels,
    /// For each problem and test row, the random bits that decide between tied classes.
    lots: Vec<Vec<u32>>,
}

impl<'a> Scorer<'a> {
    /// A scorer for the design's test rows.
    pub fn new(design: &'a Design, labels: &'a Labels) -> Self {
        let lots = design.problems.iter().map(|problem| {
            let mut rng = stream(&("ties", problem.identity));
            problem.test.iter().map(|_| rng.r#gen()).collect()
        });
        Self { design, labels, lots: lots.collect() }
    }

    /// A model's predictions in some problems. Between tied classes lots are drawn, except that the
    /// majority class is always the first.
    pub fn cases(
        &self,
        id: &str,
        probabilities: &[Probabilities],
        problems: Range<usize>,
    ) -> Cases {
        let (classes, positive) = (self.labels.classes.len(), self.labels.positive);
        let looked_at = (0..classes)
            .filter(|&class| classes > 2 || positive.is_none_or(|positive| positive == class));
        let mut cases = Cases {
            classes,
            positive,
            all: Vec::new(),
            ranked: looked_at.map(|class| (class, Vec::new())).collect(),
        };
        for problem in problems {
            for (own, &row, &lot) in izip!(
                probabilities[problem].rows(),
                &self.design.problems[problem].test,
                &self.lots[problem]
            ) {
                let (own, truth) =
                    (own.to_slice().expect("rows are contiguous"), self.labels.of_row[row]);
                let (_, top) = extremes(own.iter().copied());
                let tied = || own.iter().positions(|&p| p == top);
                let predicted = tied()
                    .nth(if id == MAJORITY { 0 } else { below(lot, tied().count()) })
                    .expect("a class is on top");
                cases
                    .ranked
                    .iter_mut()
                    .for_each(|(class, ranked)| ranked.push((own[*class], cases.all.len())));
                cases.all.push((row, truth, predicted, -Objective::Brier.merit(own, truth)));
            }
        }
        cases.ranked.iter_mut().for_each(|(_, ranked)| ranked.sort_by(|a, b| a.0.total_cmp(&b.0)));
        cases
    }

    /// For each seed, a model's predictions in all its folds.
    pub fn pooled(&self, id: &str, probabilities: &[Probabilities]) -> Vec<Cases> {
        let folds = self.design.folds.len();
        (0..probabilities.len())
            .step_by(folds)
            .map(|first| self.cases(id, probabilities, first..first + folds))
            .collect()
    }

    /// The scores of one model, from its probabilities in each problem.
    pub fn score(&self, id: &str, probabilities: &[Probabilities]) -> Scores {
        let folds = (0..probabilities.len())
            .map(|fold| self.cases(id, probabilities, fold..fold + 1).scores(|_| 1.0))
            .collect_vec();
        let seeds = folds.chunks(self.design.folds.len()).map(mean_of_each).collect_vec();
        Scores {
            means: mean_of_each(&seeds),
            pooled_auc: mean(
                self.pooled(id, probabilities)
                    .iter()
                    .filter_map(|cases| cases.scores(|_| 1.0)[Score::Auc as usize]),
            ),
            undefined_folds: folds.iter().filter(|fold| fold.contains(&None)).count(),
        }
    }
}

/// Each score's mean, over those that define it.
pub fn mean_of_each(all: &[[Option<f64>; 7]]) -> [Option<f64>; 7] {
    std::array::from_fn(|score| mean(all.iter().filter_map(|scores| scores[score])))
}

impl Cases {
    /// Every score, with each of the dataset's rows counted as often as `weight` says.
    pub fn scores(&self, weight: impl Fn(usize) -> f64) -> [Option<f64>; 7] {
        // For each class: its cases, those predicted as it, and those that are both.
        let (mut counts, mut brier) = (vec![[0.0; 3]; self.classes], 0.0);
        let weights = self.all.iter().map(|case| weight(case.0)).collect_vec();
        for (&(_, truth, predicted, error), weight) in self.all.iter().zip(&weights) {
            counts[truth][0] += weight;
            counts[predicted][1] += weight;
            counts[truth][2] += weight * f64::from(truth == predicted);
            brier += weight * error;
        }
        let total: f64 = weights.iter().sum();
        let against_rest = |score: &dyn Fn(&[f64; 3]) -> Option<f64>| {
            self.positive.map_or_else(
                || mean(counts.iter().filter_map(score)),
                |class| score(&counts[class]),
            )
        };
        let sensitivity = |&[actual, _, hits]: &[f64; 3]| ratio(hits, actual);
        Score::ALL.map(|score| match score {
            Score::Accuracy => ratio(counts.iter().map(|count| count[2]).sum(), total),
            Score::BalancedAccuracy => mean(counts.iter().filter_map(sensitivity))
                .filter(|_| counts.iter().all(|count| count[0] < total)),
            Score::Auc => mean(
                self.ranked.iter().filter_map(|(class, ranked)| self.auc(*class, ranked, &weights)),
            ),
            Score::Brier => ratio(brier, total),
            Score::Sensitivity => against_rest(&sensitivity),
            Score::Specificity => against_rest(&|&[actual, predicted, hits]| {
                ratio(total - actual - predicted + hits, total - actual)
            }),
            Score::F1 => {
                against_rest(&|&[actual, predicted, hits]| ratio(2.0 * hits, actual + predicted))
            }
        })
    }

    /// The chance that a case of the class is given more probability of it than a case of another.
    fn auc(&self, class: usize, ranked: &[(f64, usize)], weights: &[f64]) -> Option<f64> {
        let (mut wins, mut positives, mut negatives) = (0.0, 0.0, 0.0);
        for tied in ranked.chunk_by(|a, b| a.0 == b.0) {
            let mut sums = [0.0; 2];
            tied.iter().for_each(|&(_, case)| {
                sums[usize::from(self.all[case].1 == class)] += weights[case]
            });
            wins += sums[1] * (negatives + sums[0] / 2.0);
            (positives, negatives) = (positives + sums[1], negatives + sums[0]);
        }
        ratio(wins, positives * negatives)
    }

    /// For each class that the AUC looks at: each case's probability of it, rising, and whether it is of it.
    pub fn rankings(&self) -> impl Iterator<Item = (usize, Vec<(f64, bool)>)> {
        self.ranked.iter().map(|(class, ranked)| {
            (*class, ranked.iter().map(|&(p, case)| (p, self.all[case].1 == *class)).collect())
        })
    }
}
