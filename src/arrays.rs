//! The whole method on curves that are already in memory, with linfa's `Fit` and `Predict`.

use curvestack_core::internal::first_best;
use curvestack_core::results::Outcome;
use curvestack_core::settings::{
    FoldSettings, LearnerSettings, Models, Protocol, SemiMetricSet, SuperLearnerSettings,
};
use curvestack_core::{
    Context, Dataset, Kind, Matrix, Model, Purpose, SELECTED, SemiMetric, Settings, Study, Trials,
};
use itertools::Itertools;
use linfa::DatasetBase;
use linfa::dataset::AsSingleTargets;
use linfa::traits::{Fit, PredictInplace};
use ndarray::{Array1, Array2, ArrayBase, ArrayView3, Data, Ix3};
use serde::Deserialize;

use crate::spec::SpecText;
use crate::{Error, Result};

/// The models and folds of a spec, for curves given as trials by steps by channels.
///
/// ```
/// use curvestack::Recipe;
/// use linfa::prelude::*;
/// use ndarray::{Array1, Array3};
///
/// // Forty waves; the odd ones are twice as fast.
/// let wave = |(trial, step, _)| ((1 + trial % 2) as f64 * 0.2 * step as f64 + 0.01 * trial as f64).sin();
/// let curves = Array3::from_shape_fn((40, 30, 1), wave);
/// let labels = Array1::from_shape_fn(40, |trial| ["slow", "fast"][trial % 2]);
/// let recipe = Recipe::parse("[[semi_metrics]]\nuse = ['l2', 'dtw']")?;
///
/// let (id, matrix) = &recipe.distances(curves.view())?[1];
/// assert!(id == "dtw.d0" && matrix.get(0, 2) < matrix.get(0, 1));
///
/// let outcome = recipe.evaluate(curves.view(), &labels.to_vec())?;
/// assert_eq!(outcome.model("selected").unwrap().scores.accuracy(), 1.0);
///
/// let ensemble = recipe.fit(&DatasetBase::new(curves.clone(), labels.clone()))?;
/// assert_eq!(ensemble.predict(&curves), labels);
/// # Ok::<(), curvestack::Error>(())
/// ```
#[derive(Debug, Clone, Default)]
pub struct Recipe(Settings);

/// The keys of a spec that are not about files.
#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields, default)]
struct RecipeKeys {
    protocol: Protocol,
    permutations: usize,
    semi_metrics: Vec<SemiMetricSet>,
    learner: Vec<LearnerSettings>,
    super_learner: Vec<SuperLearnerSettings>,
    folds: FoldSettings,
}

impl Recipe {
    /// From a spec that has no `[[dataset]]`.
    pub fn parse(spec: &str) -> Result<Self> {
        let text = SpecText { path: "recipe".into(), text: spec.to_owned() };
        let RecipeKeys { protocol, semi_metrics, learner, super_learner, folds, .. } =
            text.parse()?;
        let models = Models { semi_metrics, learners: learner, super_learners: super_learner };
        let settings = Settings { models, folds, protocol, ..Settings::default() };
        settings.completed(Kind::Curves, false).map_err(|error| text.locate(error))?;
        Ok(Self(settings))
    }

    /// Each semi-metric's id and matrix.
    pub fn distances(&self, curves: ArrayView3<f64>) -> Result<Vec<(String, Matrix)>> {
        let (settings, needs) = self.0.completed(Kind::Curves, false)?;
        let dataset = Dataset::prepare(trials(curves, None)?, None, &settings.preparation, needs)?;
        let metrics = settings.models.resolve(&dataset)?.metrics;
        let matrix = |metric: &SemiMetric| Ok((metric.id.clone(), dataset.distances(metric)?));
        metrics.iter().filter(|metric| !metric.reads_labels()).map(matrix).collect()
    }

    /// Scores every model in nested cross-validation. The classes are numbered in their sorted order.
    pub fn evaluate(&self, curves: ArrayView3<f64>, labels: &[impl Ord]) -> Result<Outcome> {
        Ok(self.study(curves, labels, Purpose::Score)?.evaluate(&Context::default())?.outcome)
    }

    fn study(
        &self,
        curves: ArrayView3<f64>,
        labels: &[impl Ord],
        purpose: Purpose,
    ) -> Result<Study> {
        let classes = labels.iter().sorted().dedup().collect_vec();
        let number = |label| classes.partition_point(|&class| class < label) as f64;
        let numbers = labels.iter().map(number).collect_vec();
        Study::new(trials(curves, Some(&numbers))?, &self.0, purpose)
    }
}

/// No trial is excluded, so the rows of any result are those of the array.
fn trials(curves: ArrayView3<f64>, classes: Option<&[f64]>) -> Result<Trials> {
    if curves.iter().any(|value| value.is_nan())
        || classes.is_some_and(|all| all.len() != curves.dim().0)
    {
        return Err(Error::input("curves need finite values, and one label each"));
    }
    let trials = Trials::on_grid(curves).enumerate();
    Ok(Trials::curves(trials.map(|(row, trial)| trial.labelled(classes.map(|all| all[row])))))
}

/// A fitted ensemble whose classes are of the type `L`.
pub struct Ensemble<L> {
    model: Model,
    classes: Vec<L>,
}

impl<L> Ensemble<L> {
    /// The classes, sorted.
    pub fn classes(&self) -> &[L] {
        &self.classes
    }

    /// Each curve's probability of each of the [classes](Self::classes).
    pub fn probabilities(&self, curves: ArrayView3<f64>) -> Result<Array2<f64>> {
        self.model.probabilities(&trials(curves, None)?)
    }
}

impl<D: Data<Elem = f64>, L: Ord + Clone, T: AsSingleTargets<Elem = L>>
    Fit<ArrayBase<D, Ix3>, T, Error> for Recipe
{
    type Object = Ensemble<L>;

    fn fit(&self, data: &DatasetBase<ArrayBase<D, Ix3>, T>) -> Result<Ensemble<L>> {
        let labels = data.targets().as_single_targets().to_vec();
        let study = self.study(data.records().view(), &labels, Purpose::Train)?;
        let model = study.train(SELECTED, &Context::default())?;
        Ok(Ensemble { model, classes: labels.into_iter().sorted().dedup().collect() })
    }
}

impl<D: Data<Elem = f64>, L: Clone> PredictInplace<ArrayBase<D, Ix3>, Array1<L>> for Ensemble<L> {
    /// # Panics
    ///
    /// As linfa's own models do, on input of the wrong shape. [`Ensemble::probabilities`] returns an error instead.
    fn predict_inplace(&self, curves: &ArrayBase<D, Ix3>, labels: &mut Array1<L>) {
        let probabilities =
            self.probabilities(curves.view()).unwrap_or_else(|error| panic!("{error}"));
        for (label, own) in labels.iter_mut().zip_eq(probabilities.rows()) {
            *label =
                self.classes[first_best(own.iter().copied()).expect("there are classes")].clone();
        }
    }

    fn default_target(&self, curves: &ArrayBase<D, Ix3>) -> Array1<L> {
        Array1::from_elem(curves.dim().0, self.classes[0].clone())
    }
}
