//! How good predictions were.

use itertools::Itertools;
use ndarray::ArrayView1;
use rand::Rng;

use super::Design;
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

/// One held-out row.
#[derive(Clone, Copy)]
struct Case<'a> {
    probabilities: &'a [f64],
    truth: usize,
    predicted: usize,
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

    /// The most probable class of each of a problem's test rows. Between tied classes, lots are
    /// drawn or else the first wins.
    pub fn decide(
        &self,
        problem: usize,
        probabilities: &Probabilities,
        draws_lots: bool,
    ) -> Vec<usize> {
        let decide = |(row, &lot): (ArrayView1<f64>, &u32)| {
            let (_, top) = extremes(row.iter().copied());
            let tied = || row.iter().positions(|&p| p == top);
            tied()
                .nth(if draws_lots { below(lot, tied().count()) } else { 0 })
                .expect("a class is on top")
        };
        probabilities.rows().into_iter().zip(&self.lots[problem]).map(decide).collect()
    }

    /// The scores of one model, from its probabilities in each problem.
    pub fn score(&self, probabilities: &[Probabilities], draws_lots: bool) -> Scores {
        let cases = |problem: usize| {
            let all = &probabilities[problem];
            let rows = all.as_slice().expect("the layout is standard").chunks_exact(all.ncols());
            itertools::izip!(
                rows,
                &self.design.problems[problem].test,
                self.decide(problem, all, draws_lots)
            )
            .map(|(probabilities, &row, predicted)| Case {
                probabilities,
                truth: self.labels.of_row[row],
                predicted,
            })
            .collect_vec()
        };
        let folds = (0..probabilities.len()).map(cases).collect_vec();
        let scores = folds
            .iter()
            .map(|cases| Score::ALL.map(|score| self.of_cases(score, cases)))
            .collect_vec();
        let per_seed = self.design.folds.len();
        let of_seed = |score: Score, folds: &[[Option<f64>; 7]]| {
            mean(folds.iter().filter_map(|fold| fold[score as usize]))
        };
        Scores {
            means: Score::ALL.map(|score| {
                mean(scores.chunks(per_seed).filter_map(|folds| of_seed(score, folds)))
            }),
            pooled_auc: mean(
                folds
                    .chunks(per_seed)
                    .filter_map(|folds| self.of_cases(Score::Auc, &folds.concat())),
            ),
            undefined_folds: scores.iter().filter(|fold| fold.contains(&None)).count(),
        }
    }

    fn of_cases(&self, score: Score, cases: &[Case]) -> Option<f64> {
        let classes = 0..self.labels.classes.len();
        let count =
            |holds: &dyn Fn(&Case) -> bool| cases.iter().filter(|case| holds(case)).count() as f64;
        let hits = |class| count(&|case| case.truth == class && case.predicted == class);
        let sensitivity = |class| ratio(hits(class), count(&|case| case.truth == class));
        let against_rest = |of_class: &dyn Fn(usize) -> Option<f64>| match self.labels.positive {
            Some(class) => of_class(class),
            None => mean(classes.clone().filter_map(of_class)),
        };
        match score {
            Score::Accuracy => {
                ratio(count(&|case| case.truth == case.predicted), cases.len() as f64)
            }
            Score::BalancedAccuracy => {
                let present = classes.clone().filter_map(sensitivity).collect_vec();
                (present.len() > 1).then(|| mean(present))?
            }
            Score::Auc if classes.len() == 2 => against_rest(&|class| auc(cases, class)),
            Score::Auc => mean(classes.clone().filter_map(|class| auc(cases, class))),
            Score::Brier => mean(
                cases.iter().map(|case| -Objective::Brier.merit(case.probabilities, case.truth)),
            ),
            Score::Sensitivity => against_rest(&sensitivity),
            Score::Specificity => against_rest(&|class| {
                ratio(
                    count(&|case| case.truth != class && case.predicted != class),
                    count(&|case| case.truth != class),
                )
            }),
            Score::F1 => against_rest(&|class| {
                ratio(
                    2.0 * hits(class),
                    count(&|case| case.truth == class) + count(&|case| case.predicted == class),
                )
            }),
        }
    }
}

/// The chance that a case of the class is given more probability of it than a case of another.
fn auc(cases: &[Case], class: usize) -> Option<f64> {
    let mut ranked =
        cases.iter().map(|case| (case.probabilities[class], case.truth == class)).collect_vec();
    ranked.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
    let (mut wins, mut positives, mut negatives) = (0.0, 0.0, 0.0);
    for tied in ranked.chunk_by(|a, b| a.0 == b.0) {
        let here = tied.iter().filter(|(_, is_positive)| *is_positive).count() as f64;
        let others = tied.len() as f64 - here;
        wins += here * (negatives + others / 2.0);
        (positives, negatives) = (positives + here, negatives + others);
    }
    ratio(wins, positives * negatives)
}
