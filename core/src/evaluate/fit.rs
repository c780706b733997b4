//! Fits one ensemble on all training rows, to keep.

use itertools::Itertools;
use rayon::prelude::*;

use super::ensembles::Ensembles;
use super::{Candidate, CrossValidation, Protocol, SELECTED, SELECTED_ALONE, weak};
use crate::context::Context;
use crate::learn::weak::FittedLearner;
use crate::metric::{Index, SemiMetric};
use crate::model::{Classifier, FittedEnsemble, Member};
use crate::{Error, Result, memory};

impl CrossValidation<'_> {
    /// `id` names the ensemble. The design has one problem, which is all training rows.
    pub(crate) fn fit(self, id: &str, context: &Context) -> Result<Classifier> {
        let named = self.position_of(id)?;
        self.require_room_for_indexes()?;
        let candidates = weak::tune(self, &[Protocol::Nested], context)?.remove(0);
        let mut metrics = Vec::new();
        let mut fit = |experiment| {
            CrossValidation { experiment, ..self }.fit_ensemble(
                named,
                &candidates,
                &mut metrics,
                context,
            )
        };
        let alone = self.experiment.without_optional();
        let usual = fit(alone.as_ref().unwrap_or(self.experiment))?;
        let is_optional_wanted = alone.is_some() && id != SELECTED_ALONE;
        let within_participant = is_optional_wanted.then(|| fit(self.experiment)).transpose()?;
        let problem = &self.design.whole;
        Ok(Classifier {
            indexes: self.indexes(&metrics)?,
            usual,
            within_participant,
            labels: problem.labels.clone(),
            classes: problem.classes,
        })
    }

    /// Any semi-metric may be chosen, and that is known only when most of the work is done.
    fn require_room_for_indexes(self) -> Result<()> {
        let data = self.observations;
        let sizes = self
            .experiment
            .metrics
            .iter()
            .map(|metric| metric.encoded_size(data) * data.training_rows);
        // All are kept in single precision, and those in the making are there in two more forms.
        let in_the_making = sizes.clone().max().unwrap_or(0) * rayon::current_num_threads() * 12;
        let remedy = "a model holds each trial once for each semi-metric: train on fewer of either";
        memory::require_more((sizes.sum::<usize>() * 4 + in_the_making) as f64, remedy)
    }

    /// The training rows as each semi-metric sees them.
    fn indexes(self, metrics: &[SemiMetric]) -> Result<Vec<Index>> {
        let highest = metrics.iter().filter_map(|metric| metric.derivative).max();
        let training = self.observations.training_part(highest);
        let index = |metric: &SemiMetric| {
            Index::of_training(
                metric.built_in()?,
                metric.derivative,
                &training,
                &self.design.whole.labels,
            )
        };
        metrics.par_iter().map(index).collect()
    }

    /// The position of the ensemble with this id; `None` for the one that is selected.
    fn position_of(self, id: &str) -> Result<Option<usize>> {
        let ids = self.experiment.ensembles.iter().map(|ensemble| &*ensemble.id);
        let selected =
            [SELECTED].into_iter().chain(self.experiment.has_alone.then_some(SELECTED_ALONE));
        let known = ids.clone().chain(selected).collect_vec();
        match known.contains(&id) {
            true => Ok(ids.into_iter().position(|own| own == id)),
            false => Err(Error::unknown("ensemble", id, &known).in_settings()),
        }
    }

    /// Fits the ensemble at a position, or else the one with the best inner score. Its members'
    /// semi-metrics are added to `metrics`.
    fn fit_ensemble(
        self,
        named: Option<usize>,
        candidates: &[Candidate],
        metrics: &mut Vec<SemiMetric>,
        context: &Context,
    ) -> Result<FittedEnsemble> {
        let ensembles = Ensembles::new(self, Protocol::Nested, candidates, context)?;
        let chosen = ensembles.select(&[])?;
        let position = named.unwrap_or(chosen.choices[0].selected);
        let member = |&weak: &usize| {
            let model = &self.experiment.weak[weak];
            Ok(Member {
                id: model.id.clone(),
                index: self.experiment.metrics[model.metric].position_in(metrics),
                learner: self.fit_learner(weak, &candidates[weak], context)?,
            })
        };
        let members = chosen.choices[0].selections[position].best().members.iter().map(member);
        let ensemble = &self.experiment.ensembles[position];
        Ok(FittedEnsemble {
            id: ensemble.id.clone(),
            members: members.collect::<Result<_>>()?,
            inputs: ensemble.scalar_inputs(),
            stack: ensembles.stack(&chosen, position, 0)?,
        })
    }

    fn fit_learner(
        self,
        weak: usize,
        tuned: &Candidate,
        context: &Context,
    ) -> Result<FittedLearner> {
        let model = &self.experiment.weak[weak];
        let metric = &self.experiment.metrics[model.metric];
        let problem = &self.design.whole;
        let matrices = self.matrices();
        let matrix = || match metric.reads_labels() {
            true => metric.matrix_in(
                matrices.shape(),
                self.observations,
                Some(problem.supervision()),
                &|_| {},
            ),
            false => matrices.fetch(model.metric, 0, context),
        };
        let features = || self.features(model.metric);
        FittedLearner::fit(&model.learner, &tuned.folds[0], problem, matrix, features)
    }
}
