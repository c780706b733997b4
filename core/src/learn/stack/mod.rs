//! Super-learners, which combine the weak learners' probabilities.

mod fitted;
pub(crate) mod inputs;
mod linear;
mod logistic;
pub(crate) mod recalibrate;
mod training;

use itertools::{Itertools, iproduct};
use ndarray::Array2;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::trees::{BoostingSettings, ForestSettings};
use super::{Objective, Probabilities, Problem, Split};
use crate::Result;
use crate::numeric::random::stream;
use crate::numeric::stats::{first_best, mean};
pub use fitted::{Combiner, Stack};
pub use inputs::{Inputs, ScalarInputs};
pub use logistic::Logistic;
pub(super) use training::TrainingRows;

/// A super-learner and the grid that it is tuned over. Each list rises.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum SuperLearner {
    /// Weights on the simplex that minimise the Brier score.
    Linear {
        /// How far the weights are drawn towards equal ones, from 0 to 1.
        shrinkage: Vec<f64>,
        /// Whether the weighted mean is calibrated in turn.
        calibrate: bool,
    },
    /// Logistic regression with a light penalty.
    Logistic {
        /// A feature that correlates more than this with an earlier one is dropped.
        max_correlation: f64,
    },
    /// A random forest.
    Forest {
        /// The numbers of trees.
        trees: Vec<usize>,
        /// The features tried at each split. If there are none, the root of their number.
        features_per_split: Vec<usize>,
    },
    /// Gradient boosting.
    Boosting {
        /// The numbers of trees.
        trees: Vec<usize>,
        /// The splits of each tree.
        splits: Vec<usize>,
        /// The share of each tree's step that is taken.
        shrinkage: Vec<f64>,
    },
}

/// A point of a super-learner's grid, but for the number of trees.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(super) enum StackSetting {
    /// With nothing to combine: the only member, or else the class shares.
    Plain,
    Linear {
        shrinkage: f64,
        calibrate: bool,
    },
    Logistic {
        max_correlation: f64,
    },
    Forest(ForestSettings),
    Boosting(BoostingSettings),
}

/// The best point of a super-learner's grid.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct TunedStack {
    setting: StackSetting,
    trees: usize,
    /// Its mean score over the inner folds.
    pub score: f64,
    /// What it predicted for each training row there.
    pub inner: Probabilities,
    /// The trees that were grown to find it.
    pub trees_grown: u64,
}

impl SuperLearner {
    /// Cross-validates each point of the grid on the problem's inner folds. `inputs` has a row
    /// for each of its training rows.
    pub fn tune(
        &self,
        inputs: &Inputs,
        problem: &Problem,
        objective: Objective,
    ) -> Result<TunedStack> {
        let (settings, stages) = self.grid(inputs);
        let of_split = |(index, split): (usize, &Split)| {
            let training =
                TrainingRows::new(&inputs.select(&split.fit), &problem.labels_at(&split.fit));
            let held = inputs.select(&split.held);
            let of_setting = |&setting: &StackSetting| {
                let rng = stream(&("inner", problem.identity, index as u64, setting));
                let staged = training.predict_staged(setting, stages, rng, &held)?;
                Ok((staged, training.trees_grown(setting, stages[stages.len() - 1])))
            };
            settings.par_iter().with_max_len(1).map(of_setting).collect::<Result<Vec<_>>>()
        };
        let splits = problem.splits.par_iter().with_max_len(1).enumerate();
        let splits: Vec<Vec<(Vec<Probabilities>, u64)>> =
            splits.map(of_split).collect::<Result<_>>()?;
        let points = iproduct!(0..settings.len(), 0..stages.len()).collect_vec();
        let predicted = |(setting, stage): (usize, usize)| {
            problem
                .splits
                .iter()
                .zip(&splits)
                .map(move |(split, fits)| (&split.held, &fits[setting].0[stage]))
        };
        let score = |&point: &(usize, usize)| {
            let each = predicted(point)
                .map(|(held, own)| objective.score(own.view(), problem.labels_at(held)));
            mean(each).expect("there are inner folds")
        };
        let best = points[first_best(points.iter().map(score)).expect("a grid has points")];
        let mut inner = Array2::zeros((inputs.rows(), inputs.classes));
        for (&row, own) in predicted(best).flat_map(|(held, own)| held.iter().zip(own.rows())) {
            inner.row_mut(row).assign(&own);
        }
        let trees_grown = splits.iter().flatten().map(|(_, trees)| trees).sum();
        Ok(TunedStack {
            setting: settings[best.0],
            trees: stages[best.1],
            score: score(&best),
            inner,
            trees_grown,
        })
    }

    /// The most trees that tuning grows on one inner fold, per class of a boosted model.
    pub fn trees_per_fit(&self) -> usize {
        let most = |trees: &[usize]| trees.last().copied().unwrap_or(0);
        match self {
            Self::Linear { .. } | Self::Logistic { .. } => 0,
            Self::Forest { trees, features_per_split } => {
                most(trees) * features_per_split.len().max(1)
            }
            Self::Boosting { trees, splits, shrinkage } => {
                most(trees) * splits.len() * shrinkage.len()
            }
        }
    }

    /// The settings to try, and the numbers of trees at which to look at each.
    fn grid(&self, inputs: &Inputs) -> (Vec<StackSetting>, &[usize]) {
        match self {
            _ if inputs.members.len() < 2 && inputs.covariates.ncols() == 0 => {
                (vec![StackSetting::Plain], &[0])
            }
            &Self::Linear { ref shrinkage, calibrate } => (
                shrinkage
                    .iter()
                    .rev()
                    .map(|&shrinkage| StackSetting::Linear { shrinkage, calibrate })
                    .collect(),
                &[0],
            ),
            &Self::Logistic { max_correlation } => {
                (vec![StackSetting::Logistic { max_correlation }], &[0])
            }
            Self::Forest { trees, features_per_split } => {
                let root = [inputs.features().isqrt()];
                let counts =
                    if features_per_split.is_empty() { &root } else { &features_per_split[..] };
                let counts = counts.iter().map(|&count| count.min(inputs.features())).dedup();
                (
                    counts
                        .map(|features| StackSetting::Forest(ForestSettings { features }))
                        .collect(),
                    trees,
                )
            }
            Self::Boosting { trees, splits, shrinkage } => {
                let setting = |(&splits, &shrinkage)| {
                    StackSetting::Boosting(BoostingSettings { splits, shrinkage })
                };
                (iproduct!(splits, shrinkage).map(setting).collect(), trees)
            }
        }
    }
}

impl TunedStack {
    /// Fits this point of the grid on all training rows, and tells how many trees that took.
    pub fn fit(&self, inputs: &Inputs, problem: &Problem) -> Result<(Stack, u64)> {
        let training = TrainingRows::new(inputs, &problem.labels);
        let stack = training.fit(
            self.setting,
            self.trees,
            stream(&("outer", problem.identity, self.setting)),
        )?;
        Ok((stack, training.trees_grown(self.setting, self.trees)))
    }
}
