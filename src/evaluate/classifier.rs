//! An ensemble that has learnt from all training rows, for new ones.

use itertools::Itertools;
use ndarray::Array2;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::ensembles::Ensembles;
use super::{Design, Ensemble, Protocol, SELECTED, Study, weak};
use crate::curve::{Frame, Observations};
use crate::learn::Probabilities;
use crate::learn::stack::{Inputs, Stack};
use crate::learn::weak::Rule;
use crate::metric::{Index, SemiMetric, Supervision};
use crate::work::Work;
use crate::{Error, Result};

/// All that prediction needs, the training curves included.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Classifier {
    ensemble: Ensemble,
    stack: Stack,
    /// Each member's id, its semi-metric's position, and its rule.
    members: Vec<(String, usize, Rule)>,
    metrics: Vec<SemiMetric>,
    training: Observations,
    labels: Vec<usize>,
    classes: usize,
}

impl Study<'_> {
    /// Tunes and selects as each outer fold does, but on all training rows. `id` names the ensemble to keep.
    pub fn fit(self, id: &str, work: &Work) -> Result<Classifier> {
        let (experiment, data, problem) = (self.experiment, self.observations, &self.design.whole);
        let known = experiment
            .ensembles
            .iter()
            .map(|ensemble| &*ensemble.id)
            .chain([SELECTED])
            .collect_vec();
        let named = known
            .iter()
            .position(|&known| known == id)
            .ok_or_else(|| Error::unknown("ensemble", id, &known))?;
        let design = Design::of_one(problem.clone(), self.design.grouping.clone());
        let study = Study { design: &design, ..self };
        let candidates = weak::tune(study, &[Protocol::Nested], work)?.remove(0);
        let ensembles = Ensembles::new(study, Protocol::Nested, &candidates, work)?;
        let rounds = ensembles.select(&[])?;
        let chosen = if id == SELECTED { rounds[0].selected } else { named };
        let members = &rounds[0].selections[chosen].best().members;
        let used =
            members.iter().map(|&member| experiment.weak[member].metric).unique().collect_vec();
        let matrices = self.matrices();
        let fit = |&member: &usize| {
            let (weak, metric) =
                (&experiment.weak[member], &experiment.metrics[experiment.weak[member].metric]);
            let matrix = || {
                if metric.reads_labels() {
                    metric.matrix_in(matrices.shape(), data, Some(problem.supervision()), &|_| {})
                } else {
                    matrices.fetch(weak.metric, 0, work)
                }
            };
            let position = used.iter().position(|&used| used == weak.metric).expect("it is used");
            Ok((
                weak.id.clone(),
                position,
                Rule::fit(&weak.learner, &candidates[member].folds[0], problem, matrix)?,
            ))
        };
        let metrics = used.iter().map(|&metric| experiment.metrics[metric].clone()).collect_vec();
        Ok(Classifier {
            ensemble: experiment.ensembles[chosen].clone(),
            stack: ensembles.stack(&rounds, chosen, 0)?,
            members: members.iter().map(fit).collect::<Result<_>>()?,
            training: data
                .training_part(metrics.iter().filter_map(|metric| metric.derivative).max()),
            metrics,
            labels: problem.labels.clone(),
            classes: problem.classes,
        })
    }
}

impl Classifier {
    /// The ensemble that was fitted.
    pub fn ensemble(&self) -> &Ensemble {
        &self.ensemble
    }

    /// The ids of its members.
    pub fn members(&self) -> impl Iterator<Item = &str> {
        self.members.iter().map(|(id, ..)| id.as_str())
    }

    /// The semi-metrics that they use.
    pub fn metrics(&self) -> &[SemiMetric] {
        &self.metrics
    }

    /// Readies the training curves for comparison, once for any number of predictions.
    pub fn into_predictor(self) -> Result<Predictor> {
        let rows = (0..self.labels.len()).collect_vec();
        let index = |metric: &SemiMetric| {
            metric.index(&self.training, Some(Supervision { rows: &rows, labels: &self.labels }))
        };
        Ok(Predictor {
            indexes: self.metrics.par_iter().map(index).collect::<Result<_>>()?,
            classifier: self,
        })
    }
}

/// A [`Classifier`] that is ready to predict.
pub struct Predictor {
    classifier: Classifier,
    indexes: Vec<Index>,
}

/// What an ensemble makes of some trials.
#[derive(Debug, Clone)]
pub struct Prediction {
    /// The ensemble's probabilities.
    pub probabilities: Probabilities,
    /// Each member's.
    pub votes: Vec<Probabilities>,
}

impl Predictor {
    /// The classifier.
    pub fn classifier(&self) -> &Classifier {
        &self.classifier
    }

    /// Predicts trials that were prepared as the training trials were.
    pub fn predict(&self, new: &Observations, covariates: &Frame) -> Result<Prediction> {
        let Classifier { ensemble, stack, members, labels, classes, .. } = &self.classifier;
        let bytes =
            new.rows() as f64 * labels.len() as f64 * 8.0 * rayon::current_num_threads() as f64;
        crate::machine::require_memory(bytes, "predict fewer participants at a time")?;
        let of_metric = |(metric, index): (usize, &Index)| {
            let distances = index.distances(new)?;
            let own = members.iter().enumerate().filter(|(_, member)| member.1 == metric);
            Ok(own
                .map(|(at, (.., rule))| (at, rule.predict(distances.view(), labels, *classes)))
                .collect_vec())
        };
        let votes: Vec<Vec<(usize, Array2<f64>)>> =
            self.indexes.par_iter().enumerate().map(of_metric).collect::<Result<_>>()?;
        let members = votes
            .into_iter()
            .flatten()
            .sorted_by_key(|(at, _)| *at)
            .map(|(_, votes)| votes)
            .collect();
        let inputs = Inputs {
            classes: *classes,
            members,
            covariates: ensemble.covariates(&new.measures, covariates)?.values,
        };
        Ok(Prediction { probabilities: stack.predict(&inputs), votes: inputs.members })
    }
}
