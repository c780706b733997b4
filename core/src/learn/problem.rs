//! What a learner is given, and how it is judged while it is tuned.

use itertools::izip;
use ndarray::{Array2, ArrayView2};
use serde::{Deserialize, Serialize};

use crate::metric::Supervision;
use crate::numeric::stats::{extremes, mean};

/// Class probabilities: rows by classes.
pub type Probabilities = Array2<f64>;

/// What tuning and selection aim at.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Objective {
    /// The Brier score, negated.
    Brier,
    /// Accuracy, in which a tie of k classes counts as 1/k.
    Accuracy,
}

impl Objective {
    /// The mean merit of some predictions. Higher is better.
    pub fn score(
        self,
        probabilities: ArrayView2<f64>,
        labels: impl IntoIterator<Item = usize>,
    ) -> f64 {
        let classes = probabilities.ncols();
        let probabilities = probabilities.as_standard_layout();
        let rows = probabilities.as_slice().expect("the layout is standard").chunks_exact(classes);
        mean(rows.zip(labels).map(|(row, label)| self.merit(row, label))).unwrap_or(0.0)
    }

    /// The merit of one prediction.
    #[inline]
    pub fn merit(self, probabilities: &[f64], label: usize) -> f64 {
        match self {
            Self::Brier => {
                let misses = probabilities
                    .iter()
                    .enumerate()
                    .map(|(class, p)| p - f64::from(class == label));
                -misses.map(|miss| miss * miss).sum::<f64>()
            }
            Self::Accuracy => {
                let (_, top) = extremes(probabilities.iter().copied());
                let tied = probabilities.iter().filter(|&&p| p == top).count();
                f64::from(probabilities[label] == top) / tied as f64
            }
        }
    }
}

/// One inner fold, as positions among a problem's training rows.
#[derive(Debug, Clone, Serialize)]
pub struct Split {
    /// The rising positions to learn from.
    pub fit: Vec<usize>,
    /// The positions to predict.
    pub held: Vec<usize>,
}

impl Split {
    /// The positions below `end` that it does not learn from: the held ones, and any that share a
    /// participant or a stimulus with them.
    pub fn left_out(&self, end: usize) -> Vec<usize> {
        let mut fit = self.fit.iter().peekable();
        (0..end).filter(|position| fit.next_if_eq(&position).is_none()).collect()
    }
}

/// Labelled rows to learn from, their inner folds, and unlabelled rows to predict.
#[derive(Debug, Clone, Serialize)]
pub struct Problem {
    /// The seed and the number of the outer fold, from which random streams are derived.
    pub identity: (u64, u64),
    /// The number of classes, some of which the training rows may lack.
    pub classes: usize,
    /// The training rows.
    pub train: Vec<usize>,
    /// The class of each training row.
    pub labels: Vec<usize>,
    /// The inner folds.
    pub splits: Vec<Split>,
    /// The rows to predict.
    pub test: Vec<usize>,
}

impl Problem {
    /// The labels at some positions among the training rows.
    pub fn labels_at(&self, positions: &[usize]) -> Vec<usize> {
        positions.iter().map(|&position| self.labels[position]).collect()
    }

    /// The training rows and their labels, for a semi-metric that reads labels.
    pub fn supervision(&self) -> Supervision<'_> {
        Supervision { rows: &self.train, labels: &self.labels }
    }

    /// Each fit that tuning and testing need, as a problem without inner folds: one for each inner
    /// fold, and last this one's own.
    pub fn fits(&self) -> impl Iterator<Item = Self> {
        let rows =
            |positions: &[usize]| positions.iter().map(|&position| self.train[position]).collect();
        let fit = |train, labels, test| Self { train, labels, splits: Vec::new(), test, ..*self };
        let inner = self
            .splits
            .iter()
            .map(move |split| fit(rows(&split.fit), self.labels_at(&split.fit), rows(&split.held)));
        inner.chain([fit(self.train.clone(), self.labels.clone(), self.test.clone())])
    }

    /// The inner score of predicting the class shares, which a weak learner has to beat.
    pub fn inner_score_of_shares(&self, objective: Objective) -> f64 {
        let of_split = |split: &Split| {
            let shares = class_shares(&self.labels_at(&split.fit), self.classes, split.held.len());
            objective.score(shares.view(), self.labels_at(&split.held))
        };
        mean(self.splits.iter().map(of_split)).expect("there are inner folds")
    }
}

/// The share of each class among `labels`, as the prediction for each of `rows` rows.
pub fn class_shares(labels: &[usize], classes: usize, rows: usize) -> Probabilities {
    let mut counts = vec![0.0; classes];
    labels.iter().for_each(|&label| counts[label] += 1.0);
    Array2::from_shape_fn((rows, classes), |(_, class)| counts[class] / labels.len() as f64)
}

/// Gives each row without peers its probabilities from `alone`.
pub fn replace_lone(
    own: &mut Probabilities,
    alone: &Probabilities,
    has_peers: impl IntoIterator<Item = bool>,
) {
    for (mut own, alone, _) in izip!(own.rows_mut(), alone.rows(), has_peers).filter(|row| !row.2) {
        own.assign(&alone);
    }
}
