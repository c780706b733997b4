//! Fits one point of a super-learner's grid.

use itertools::Itertools;

use super::fitted::widen;
use super::inputs::Medians;
use super::recalibrate::Recalibration;
use super::{Combiner, Inputs, Logistic, Stack, StackSetting, linear};
use crate::Result;
use crate::learn::trees::{Boosted, FeatureColumns, Forest, TreeEnsemble};
use crate::learn::{Probabilities, class_shares};
use crate::numeric::random::Stream;

/// Training rows, readied once for all settings.
pub(in crate::learn) struct TrainingRows {
    inputs: Inputs,
    labels: Vec<usize>,
    present: Vec<usize>,
    /// The labels as positions in `present`.
    ranks: Vec<usize>,
    medians: Medians,
}

impl TrainingRows {
    pub fn new(inputs: &Inputs, labels: &[usize]) -> Self {
        let present = labels.iter().copied().sorted_unstable().dedup().collect_vec();
        let ranks =
            labels.iter().map(|label| present.partition_point(|class| class < label)).collect();
        Self {
            inputs: inputs.clone(),
            labels: labels.to_vec(),
            present,
            ranks,
            medians: Medians::of(inputs),
        }
    }

    fn columns(&self, inputs: &Inputs) -> FeatureColumns {
        FeatureColumns::new(inputs.design(&self.medians).view())
    }

    pub fn fit(&self, setting: StackSetting, trees: usize, rng: Stream) -> Result<Stack> {
        let inputs = &self.inputs;
        let ranks = &self.ranks;
        let classes = self.present.len();
        let combiner = match setting {
            StackSetting::Plain if inputs.members.len() == 1 => Combiner::Weights(vec![1.0]),
            StackSetting::Linear { shrinkage, calibrate: false } => {
                Combiner::Weights(linear::fit(inputs, &self.labels, shrinkage)?)
            }
            StackSetting::Linear { shrinkage, calibrate: true } => {
                let weights = linear::fit(inputs, &self.labels, shrinkage)?;
                let recalibration =
                    Recalibration::fit(&linear::combine(inputs, &weights), &self.labels);
                Combiner::Recalibrated(weights, recalibration)
            }
            StackSetting::Logistic { max_correlation } if classes > 1 => {
                Combiner::Logistic(Logistic::fit(
                    inputs.design(&self.medians).view(),
                    ranks,
                    classes,
                    max_correlation,
                )?)
            }
            StackSetting::Forest(forest) if classes > 1 => Combiner::Forest(Forest::fit(
                forest,
                &self.columns(inputs),
                ranks,
                classes,
                trees,
                rng,
            )),
            StackSetting::Boosting(boosting) if classes > 1 => Combiner::Boosted(Boosted::fit(
                boosting,
                &self.columns(inputs),
                ranks,
                classes,
                trees,
                rng,
            )),
            _ => Combiner::Shares(
                class_shares(&self.labels, inputs.classes, 1).into_iter().collect(),
            ),
        };
        Ok(Stack { present: self.present.clone(), medians: self.medians.clone(), combiner })
    }

    /// What fits with each of these numbers of trees would predict. Fewer trees are the first of
    /// more, so they are grown once, and none is kept.
    pub fn predict_staged(
        &self,
        setting: StackSetting,
        stages: &[usize],
        rng: Stream,
        held: &Inputs,
    ) -> Result<Vec<Probabilities>> {
        let ranks = &self.ranks;
        let classes = self.present.len();
        let columns = || (self.columns(&self.inputs), self.columns(held));
        let staged = match setting {
            StackSetting::Forest(forest) if classes > 1 => {
                Forest::predict_staged(forest, columns(), ranks, classes, stages, rng)
            }
            StackSetting::Boosting(boosting) if classes > 1 => {
                Boosted::predict_staged(boosting, columns(), ranks, classes, stages, rng)
            }
            _ => return Ok(vec![self.fit(setting, 0, rng)?.predict(held); stages.len()]),
        };
        Ok(staged.iter().map(|p| widen(p.view(), &self.present, held.classes)).collect())
    }

    pub fn trees_grown(&self, setting: StackSetting, rounds: usize) -> u64 {
        let per_round = match setting {
            _ if self.present.len() < 2 => 0,
            StackSetting::Forest(_) => 1,
            StackSetting::Boosting(_) => Boosted::trees_per_round(self.present.len()),
            _ => 0,
        };
        (rounds * per_round) as u64
    }
}
