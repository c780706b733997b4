//! The whole method on curves that are already in memory, with linfa's `Fit` and `Predict`.

use itertools::Itertools;
use linfa::DatasetBase;
use linfa::dataset::AsSingleTargets;
use linfa::traits::{Fit, PredictInplace};
use ndarray::{Array1, Array2, ArrayBase, ArrayView3, Data, Ix3};

use crate::dataset::{Dataset, Needs};
use crate::evaluate::{Outcome, SELECTED};
use crate::metric::Matrix;
use crate::model::LoadedModel;
use crate::numeric::stats::first_best;
use crate::run::{Job, Purpose};
use crate::spec::Plan;
use crate::work::Work;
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
#[derive(Debug, Clone)]
pub struct Recipe(Plan);

impl Default for Recipe {
    /// The default for `curves`.
    fn default() -> Self {
        Self::parse("").expect("the defaults are valid")
    }
}

impl Recipe {
    /// From a spec that has no `[[dataset]]`.
    pub fn parse(spec: &str) -> Result<Self> {
        Plan::parse(
            &format!(
                "{spec}\n[[dataset]]\nname = 'curves'\nkind = 'curves'\nlayout = 'wide'\npath = ''"
            ),
            "recipe",
        )
        .map(Self)
    }

    /// Each semi-metric's id and matrix.
    pub fn distances(&self, curves: ArrayView3<f64>) -> Result<Vec<(String, Matrix)>> {
        let dataset = self.dataset(curves, None)?;
        let metrics = self
            .0
            .experiment(0, &dataset)?
            .metrics
            .into_iter()
            .filter(|metric| !metric.reads_labels());
        metrics
            .map(|metric| {
                Ok((metric.id.clone(), metric.matrix(&dataset.observations, None, &|_| {})?))
            })
            .collect()
    }

    /// Scores every model in nested cross-validation. The classes are numbered in their sorted order.
    pub fn evaluate(&self, curves: ArrayView3<f64>, labels: &[impl Ord]) -> Result<Outcome> {
        let job = self.job(curves, labels, Purpose::Score)?;
        Ok(job.study().evaluate(&job.labels, &[job.protocol], true, &Default::default())?.remove(0))
    }

    fn job(
        &self,
        curves: ArrayView3<f64>,
        labels: &[impl Ord],
        purpose: Purpose,
    ) -> Result<Job<'_>> {
        let classes = labels.iter().sorted().dedup().collect_vec();
        let names = labels
            .iter()
            .map(|label| format!("{:03}", classes.partition_point(|&class| class < label)))
            .collect_vec();
        Job::new(&self.0, 0, purpose, self.dataset(curves, Some(&names))?)
    }

    fn dataset(&self, curves: ArrayView3<f64>, labels: Option<&[String]>) -> Result<Dataset> {
        let needs = Needs { labels: labels.is_some(), ..self.0.needs(0) };
        Dataset::from_curves(curves, labels, &self.0.spec().datasets[0], needs, None)
    }
}

/// A fitted ensemble whose classes are of the type `L`.
pub struct Ensemble<L> {
    model: LoadedModel,
    classes: Vec<L>,
}

impl<L> Ensemble<L> {
    /// The classes, sorted.
    pub fn classes(&self) -> &[L] {
        &self.classes
    }

    /// Each curve's probability of each of the [classes](Self::classes).
    pub fn probabilities(&self, curves: ArrayView3<f64>) -> Result<Array2<f64>> {
        Ok(self.model.predict_curves(curves)?.prediction.probabilities)
    }
}

impl<D: Data<Elem = f64>, L: Ord + Clone, T: AsSingleTargets<Elem = L>>
    Fit<ArrayBase<D, Ix3>, T, Error> for Recipe
{
    type Object = Ensemble<L>;

    fn fit(&self, data: &DatasetBase<ArrayBase<D, Ix3>, T>) -> Result<Ensemble<L>> {
        let labels = data.targets().as_single_targets().to_vec();
        let model = self
            .job(data.records().view(), &labels, Purpose::Train)?
            .train(SELECTED, &Work::default())?
            .into_loaded()?;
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
