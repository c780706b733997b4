//! The variance that a score's design leads one to expect. Predictions with few errors, or of few
//! participants, say too little about it themselves.

use itertools::Itertools;

use super::influence::Blocks;
use crate::dataset::Target;
use crate::evaluate::cases::{Fold, rankings_by_class};
use crate::evaluate::{Case, Score};
use crate::numeric::stats::{mean, ratio};

/// One seed's held-out trials, and how a model ranks them.
pub struct Expectation<'a> {
    folds: &'a [Fold],
    sides: &'a [Blocks],
    positive: Option<usize>,
    /// For each class: each of its rows, with the rank of its Brier score in the class from -½ to ½.
    ranks: Vec<Vec<(usize, f64)>>,
}

impl<'a> Expectation<'a> {
    pub fn new(folds: &'a [Fold], target: &Target, sides: &'a [Blocks]) -> Self {
        let ranks_in = |class: usize| {
            let own = folds.iter().flat_map(|fold| &fold.cases).filter(|case| case.truth == class);
            let own = own.sorted_by(|a, b| a.error.total_cmp(&b.error)).collect_vec();
            let mut ranks = Vec::new();
            for tied in own.chunk_by(|a, b| a.error == b.error) {
                let rank = (ranks.len() as f64 + tied.len() as f64 / 2.0) / own.len() as f64 - 0.5;
                ranks.extend(tied.iter().map(|case| (case.row, rank)));
            }
            ranks
        };
        Self {
            folds,
            sides,
            positive: target.positive(),
            ranks: (0..target.classes().len()).map(ranks_in).collect(),
        }
    }

    /// The variance of a score as a multiple of p(1 - p), once its `value` is scaled to a p from 0 to 1.
    pub fn dispersion(&self, score: Score, value: f64) -> f64 {
        let weights = self.weights(score);
        let clustering = 1.0 + (self.design_effect(score) - 1.0) * self.share_within_classes(score);
        let squares = weights
            .iter()
            .zip(&self.ranks)
            .map(|(weight, rows)| weight * weight * rows.len() as f64);
        let binomial = clustering * squares.sum::<f64>();
        match score {
            Score::Auc => {
                // Hanley and McNeil's variance, with their two terms averaged, beside its value at ½.
                let shape = 1.5 * ((1.0 - value) / (2.0 - value) + value / (1.0 + value));
                clustering * shape * self.variance_of_chance_auc() / 0.25
            }
            Score::Brier => {
                // Calibrated errors have 1 to 2 times the variance score × skill. On half the scale, that is ½ to 1.
                let skill = 1.0 - ratio(value, self.brier_of_shares()).unwrap_or(1.0);
                binomial * 0.75 * skill.max(binomial)
            }
            _ => binomial,
        }
    }

    /// The share of a score's variance that is not owed to how many trials each class happens to have.
    pub fn share_within_classes(&self, score: Score) -> f64 {
        let loss: fn(&Case) -> f64 = match score {
            Score::Accuracy => |case| f64::from(case.truth != case.predicted),
            Score::Brier => |case| case.error,
            _ => return 1.0,
        };
        let squares = |losses: &Vec<f64>| {
            let centre = mean(losses.iter().copied()).unwrap_or(0.0);
            losses.iter().map(|loss| (loss - centre) * (loss - centre)).sum::<f64>()
        };
        let mut by_class = vec![Vec::new(); self.ranks.len()];
        self.folds
            .iter()
            .flat_map(|fold| &fold.cases)
            .for_each(|case| by_class[case.truth].push(loss(case)));
        ratio(by_class.iter().map(squares).sum(), squares(&by_class.concat())).unwrap_or(1.0)
    }

    fn sizes(&self) -> impl Iterator<Item = f64> {
        self.ranks.iter().map(|rows| rows.len() as f64)
    }

    /// About what one trial of each class weighs in a score.
    fn weights(&self, score: Score) -> Vec<f64> {
        let total = self.sizes().sum::<f64>();
        let classes = self.ranks.len() as f64;
        let weight = |(class, size): (usize, f64)| match (score, self.positive) {
            (Score::Accuracy | Score::Brier, _) => ratio(1.0, total),
            (Score::Sensitivity | Score::F1, Some(positive)) => {
                ratio(f64::from(class == positive), size)
            }
            (Score::Specificity, Some(positive)) => {
                ratio(f64::from(class != positive), total - self.ranks[positive].len() as f64)
            }
            (Score::Specificity, None) => ratio(1.0, total * (classes - 1.0).sqrt()),
            _ => ratio(1.0, classes * size),
        };
        self.sizes().enumerate().map(|class| weight(class).unwrap_or(0.0)).collect()
    }

    /// How many times the variance grows because a block's trials fare alike. Ranks show that even
    /// where every prediction is right.
    pub fn design_effect(&self, score: Score) -> f64 {
        let weights = self.weights(score);
        let parts = weights
            .iter()
            .zip(&self.ranks)
            .flat_map(|(weight, rows)| rows.iter().map(move |&(row, rank)| (row, weight * rank)));
        let independent: f64 = parts.clone().map(|(_, part)| part * part).sum();
        let excess = |blocks: &Blocks| {
            let mut sums = vec![0.0; blocks.count];
            parts.clone().for_each(|(row, part)| sums[blocks.of_row[row]] += part);
            let clustered = blocks.variance(sums.iter().map(|sum| sum * sum).sum());
            ratio(clustered, independent).map_or(0.0, |effect| (effect - 1.0).max(0.0))
        };
        1.0 + self.sides.iter().map(excess).sum::<f64>()
    }

    /// Mann and Whitney's, for the mean over folds and classes.
    fn variance_of_chance_auc(&self) -> f64 {
        let by_class = rankings_by_class(self.folds);
        let of_class = by_class.iter().map(|rankings| {
            let each = rankings.iter().map(|ranking| {
                (ranking.totals().iter().sum::<f64>() + 1.0) / (12.0 * ranking.pairs())
            });
            each.sum::<f64>() / (rankings.len() * rankings.len()) as f64
        });
        mean(of_class).unwrap_or(0.0) / (by_class.len().max(2) - 1) as f64
    }

    fn brier_of_shares(&self) -> f64 {
        let total: f64 = self.sizes().sum();
        1.0 - self.sizes().map(|size| (size / total) * (size / total)).sum::<f64>()
    }
}
