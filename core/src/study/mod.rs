//! A dataset with its target, its models and its folds: all that scoring and training need.

mod footprint;

use crate::cache::Category;
use crate::context::Context;
use crate::dataset::{Dataset, Target};
use crate::evaluate::{
    Comparisons, CrossValidation, Design, Experiment, FoldSettings, MatrixKeys, Outcome,
    PermutationTest, Permutations, Protocol, SELECTED, Tasks,
};
use crate::metric::Shape;
use crate::model::Model;
use crate::settings::Settings;
use crate::trial::Trials;
use crate::{Error, Result};
pub use footprint::{Footprint, MEMORY_REMEDY};

/// What a study's folds are for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    /// Scoring the models, which takes outer folds.
    Score,
    /// Only training one to keep, which takes none, and so fewer participants.
    Train,
}

/// Prepared trials with their target, and the models and folds that suit them.
pub struct Study {
    /// The prepared trials.
    pub dataset: Dataset,
    /// What is predicted.
    pub target: Target,
    #[doc(hidden)]
    pub experiment: Experiment,
    #[doc(hidden)]
    pub folds: FoldSettings,
    #[doc(hidden)]
    pub design: Design,
    #[doc(hidden)]
    pub protocol: Protocol,
    permutations: usize,
    matrix_keys: MatrixKeys,
}

/// How well the models did on trials that they had not learnt from.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Evaluation {
    /// Each model's predictions and scores, under the protocol of the settings.
    pub outcome: Outcome,
    /// The same under `nested`, if that protocol is the paper's.
    pub nested: Option<Outcome>,
    /// Intervals and paired differences.
    pub comparisons: Comparisons,
    /// The permutation test, if the settings ask for one.
    pub permutations: Option<PermutationTest>,
}

impl Study {
    /// Prepares the trials and divides them into folds.
    pub fn new(trials: Trials, settings: &Settings, purpose: Purpose) -> Result<Self> {
        let has_covariates = !trials.schema.covariates.is_empty();
        let (settings, needs) = settings.completed(trials.schema.kind, has_covariates)?;
        let dataset = Dataset::prepare(trials, None, &settings.preparation, needs)?;
        Self::of_dataset(dataset, &settings, purpose)
    }

    /// The second half of [`Self::new`], for checked settings whose models have their defaults.
    #[doc(hidden)]
    pub fn of_dataset(dataset: Dataset, settings: &Settings, purpose: Purpose) -> Result<Self> {
        let data = &dataset.observations;
        let target = Target::of(&dataset.rows, &settings.target)?;
        let experiment = settings.models.resolve(&dataset)?;
        let divide = match purpose {
            Purpose::Score => Design::new,
            Purpose::Train => Design::for_training,
        };
        let design = divide(&settings.folds, &dataset.rows, data.training_rows, &target)?;
        Ok(Self {
            matrix_keys: MatrixKeys::new(Shape::for_learning(data), data, &experiment.metrics),
            dataset,
            target,
            experiment,
            folds: settings.folds.clone(),
            design,
            protocol: settings.protocol,
            permutations: settings.permutations,
        })
    }

    /// Scores every model in nested cross-validation.
    pub fn evaluate(&self, context: &Context) -> Result<Evaluation> {
        if self.design.problems.iter().any(|problem| problem.test.is_empty()) {
            return Err(Error::input("a study for training has no folds to score on").in_settings());
        }
        self.require_memory()?;
        let is_permuted = self.permutations > 0;
        let context = &self.keeping_what_recurs(context, is_permuted);
        let validation = self.cross_validation();
        let mut outcomes =
            validation.evaluate(&self.target, self.protocol.with_check(), true, context)?;
        let outcome = outcomes.remove(0);
        let comparisons =
            context.timed("scores", || Comparisons::of(validation, &self.target, &outcome));
        let observed = &outcome.model(SELECTED).expect("it is always there").scores;
        let test = || self.shuffles().test(self.permutations, observed, context);
        let permutations = is_permuted.then(|| context.timed("permutations", test)).transpose()?;
        Ok(Evaluation { outcome, nested: outcomes.pop(), comparisons, permutations })
    }

    /// For each outer fold of each seed, the dataset's rows that a model's probabilities there are for.
    pub fn held_out_rows(&self) -> impl Iterator<Item = &[usize]> {
        self.design.problems.iter().map(|problem| &problem.test[..])
    }

    /// Tunes and selects as each outer fold does, but on all training trials. `ensemble` is the id of
    /// the one to keep, such as `selected`.
    pub fn train(&self, ensemble: &str, context: &Context) -> Result<Model> {
        self.require_memory()?;
        let context = &self.keeping_what_recurs(context, true);
        let design = self.design.without_outer_folds();
        let validation = CrossValidation { design: &design, ..self.cross_validation() };
        Ok(Model::new(validation.fit(ensemble, context)?, &self.dataset, &self.target))
    }

    #[doc(hidden)]
    pub fn cross_validation(&self) -> CrossValidation<'_> {
        CrossValidation {
            experiment: &self.experiment,
            observations: &self.dataset.observations,
            covariates: &self.dataset.covariates,
            design: &self.design,
            matrix_keys: &self.matrix_keys,
        }
    }

    /// The evaluation, cut into tasks for many machines.
    #[doc(hidden)]
    pub fn tasks(&self) -> Tasks<'_> {
        Tasks {
            validation: self.cross_validation(),
            target: &self.target,
            protocol: self.protocol,
            shuffles: self.shuffles(),
            permutations: self.permutations,
            matrices: self.cross_validation().matrices(),
        }
    }

    /// The ensembles with and without the optional members try some of the same sets of members.
    fn keeping_what_recurs<'a>(&self, context: &Context<'a>, reuses_matrices: bool) -> Context<'a> {
        let matrices = reuses_matrices.then_some(Category::Matrices);
        let ensembles = self.experiment.has_alone.then_some(Category::Ensembles);
        context.keeping(matrices.into_iter().chain(ensembles).collect())
    }

    fn shuffles(&self) -> Permutations<'_> {
        let rows = &self.dataset.rows;
        Permutations::new(self.cross_validation(), self.protocol, &self.folds, rows, &self.target)
    }
}
