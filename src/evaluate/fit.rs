//! An ensemble that has learnt from all training rows, for new ones.

use std::collections::HashMap;

use itertools::Itertools;
use ndarray::Array2;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::ensembles::Ensembles;
use super::{
    Candidate, EnsembleModel, Protocol, SELECTED, SELECTED_ALONE, Study, replace_lone, weak,
};
use crate::context::Context;
use crate::curve::{Frame, Observations};
use crate::learn::Probabilities;
use crate::learn::stack::{Inputs, Stack};
use crate::learn::weak::FittedLearner;
use crate::metric::{Index, SemiMetric, Supervision};
use crate::{Error, Result};

/// All that prediction needs, the training curves included.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Classifier {
    /// What predicts by default.
    #[serde(flatten)]
    usual: Fitted,
    /// The same ensemble with its optional members, which look at a participant's other trials.
    #[serde(default)]
    within_participant: Option<Fitted>,
    training: Observations,
    labels: Vec<usize>,
    classes: usize,
}

/// A stack and its members.
#[derive(Debug, Clone, Serialize, Deserialize)]
struct Fitted {
    ensemble: EnsembleModel,
    stack: Stack,
    /// Each member's id, its semi-metric's position, and its rule.
    members: Vec<(String, usize, FittedLearner)>,
    metrics: Vec<SemiMetric>,
}

impl Study<'_> {
    /// Tunes and selects as each outer fold does, but on all training rows. `id` names the ensemble to keep.
    pub fn fit(self, id: &str, context: &Context) -> Result<Classifier> {
        let problem = &self.design.whole;
        let alone = self.experiment.without_optional();
        let ids = self.experiment.ensembles.iter().map(|ensemble| &*ensemble.id);
        let named = ids.clone().position(|known| known == id);
        let known = ids
            .chain([SELECTED])
            .chain(self.experiment.has_alone.then_some(SELECTED_ALONE))
            .collect_vec();
        if !known.contains(&id) {
            return Err(Error::unknown("ensemble", id, &known));
        }
        let context = &context.keeping_matrices();
        let candidates = weak::tune(self, &[Protocol::Nested], context)?.remove(0);
        let fit =
            |experiment| Study { experiment, ..self }.fit_ensemble(named, &candidates, context);
        let usual = fit(alone.as_ref().unwrap_or(self.experiment))?;

        let within_participant =
            (alone.is_some() && id != SELECTED_ALONE).then(|| fit(self.experiment)).transpose()?;
        let metrics =
            usual.metrics.iter().chain(within_participant.iter().flat_map(|own| &own.metrics));
        Ok(Classifier {
            training: self
                .observations
                .training_part(metrics.filter_map(|metric| metric.derivative).max()),
            usual,
            within_participant,
            labels: problem.labels.clone(),
            classes: problem.classes,
        })
    }

    /// Fits the ensemble at a position, or else the one with the best inner score.
    fn fit_ensemble(
        self,
        named: Option<usize>,
        candidates: &[Candidate],
        context: &Context,
    ) -> Result<Fitted> {
        let experiment = self.experiment;
        let data = self.observations;
        let problem = &self.design.whole;
        let ensembles = Ensembles::new(self, Protocol::Nested, candidates, context)?;
        let chosen = ensembles.select(&[])?;
        let ensemble = named.unwrap_or(chosen.choices[0].selected);
        let members = &chosen.choices[0].selections[ensemble].best().members;
        let used =
            members.iter().map(|&member| experiment.weak[member].metric).unique().collect_vec();
        let matrices = self.matrices();
        let fit = |&member: &usize| {
            let weak = &experiment.weak[member];
            let metric = &experiment.metrics[weak.metric];
            let matrix = || {
                if metric.reads_labels() {
                    metric.matrix_in(matrices.shape(), data, Some(problem.supervision()), &|_| {})
                } else {
                    matrices.fetch(weak.metric, 0, context)
                }
            };
            let features = || self.features(weak.metric);
            let rule = FittedLearner::fit(
                &weak.learner,
                &candidates[member].folds[0],
                problem,
                matrix,
                features,
            )?;
            let position = used.iter().position(|&used| used == weak.metric).expect("it is used");
            Ok((weak.id.clone(), position, rule))
        };
        Ok(Fitted {
            ensemble: experiment.ensembles[ensemble].clone(),
            stack: ensembles.stack(&chosen, ensemble, 0)?,
            members: members.iter().map(fit).collect::<Result<_>>()?,
            metrics: used.iter().map(|&metric| experiment.metrics[metric].clone()).collect(),
        })
    }
}

impl Classifier {
    /// The fullest ensemble that it holds.
    fn fullest(&self) -> &Fitted {
        self.within_participant.as_ref().unwrap_or(&self.usual)
    }

    fn fitted(&self) -> impl Iterator<Item = &Fitted> {
        [&self.usual].into_iter().chain(&self.within_participant)
    }

    /// The ensemble that was fitted.
    pub fn ensemble(&self) -> &EnsembleModel {
        &self.fullest().ensemble
    }

    /// The ids of its members.
    pub fn members(&self) -> impl Iterator<Item = &str> {
        self.fullest().members.iter().map(|(id, ..)| id.as_str())
    }

    /// The semi-metrics that it uses, each once.
    pub fn metrics(&self) -> impl Iterator<Item = &SemiMetric> {
        self.fitted().flat_map(|fitted| &fitted.metrics).unique_by(|metric| &metric.id)
    }

    /// Whether it reads the dataset's covariates.
    pub fn takes_covariates(&self) -> bool {
        self.fitted().any(|Fitted { ensemble, members, .. }| {
            ensemble.takes_covariates || members.iter().any(|(.., rule)| rule.reads_features())
        })
    }

    /// Whether it cannot score a trial without its participant's others.
    pub fn requires_peers(&self) -> bool {
        self.usual.metrics.iter().any(SemiMetric::needs_participants)
    }

    /// The training trials.
    pub(crate) fn training(&self) -> &Observations {
        &self.training
    }

    /// Leaves out the optional members that look at a participant's other trials.
    pub fn alone(self) -> Self {
        Self { within_participant: None, ..self }
    }

    /// Readies the training curves for comparison, once for any number of predictions.
    pub fn into_predictor(self) -> Result<Predictor> {
        let rows = (0..self.labels.len()).collect_vec();
        let supervision = Some(Supervision { rows: &rows, labels: &self.labels });
        let index = |metric: &SemiMetric| {
            Ok((metric.id.clone(), metric.index(&self.training, supervision)?))
        };
        let indexes =
            self.metrics().collect_vec().into_par_iter().map(index).collect::<Result<_>>()?;
        Ok(Predictor { indexes, classifier: self })
    }
}

/// A [`Classifier`] that is ready to predict.
pub struct Predictor {
    classifier: Classifier,
    /// By the id of their semi-metric.
    indexes: HashMap<String, Index>,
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
        let Classifier { usual, within_participant, labels, .. } = &self.classifier;
        let bytes =
            new.rows() as f64 * labels.len() as f64 * 8.0 * rayon::current_num_threads() as f64;
        crate::memory::require(bytes, "predict fewer participants at a time")?;
        let Some(within_participant) = within_participant else {
            return self.apply(usual, new, covariates);
        };
        let mut prediction = self.apply(within_participant, new, covariates)?;
        let has_peers = new.has_peers();
        if has_peers.contains(&false) {
            let alone = self.apply(usual, new, covariates)?;
            replace_lone(&mut prediction.probabilities, &alone.probabilities, has_peers);
        }
        Ok(prediction)
    }

    fn apply(&self, fitted: &Fitted, new: &Observations, covariates: &Frame) -> Result<Prediction> {
        let Classifier { labels, classes, .. } = &self.classifier;
        let of_metric = |(position, metric): (usize, &SemiMetric)| {
            let index = &self.indexes[&metric.id];
            let distances = index.distances(new)?;
            let features = || index.features(new, covariates);
            let own = fitted.members.iter().enumerate().filter(|(_, member)| member.1 == position);
            own.map(|(at, (.., rule))| {
                Ok((at, rule.predict(distances.view(), features, labels, *classes)?))
            })
            .collect()
        };
        let votes: Vec<Vec<(usize, Array2<f64>)>> =
            fitted.metrics.par_iter().enumerate().map(of_metric).collect::<Result<_>>()?;
        let members = votes
            .into_iter()
            .flatten()
            .sorted_by_key(|(at, _)| *at)
            .map(|(_, votes)| votes)
            .collect();
        let inputs = Inputs {
            classes: *classes,
            members,
            covariates: fitted.ensemble.covariates(&new.measures, covariates)?.values,
        };
        Ok(Prediction { probabilities: fitted.stack.predict(&inputs), votes: inputs.members })
    }
}
