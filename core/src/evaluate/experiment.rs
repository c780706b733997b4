//! The models to compare on one dataset.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::learn::stack::{ScalarInputs, SuperLearner};
use crate::learn::weak::WeakLearner;
use crate::metric::SemiMetric;

/// The models to compare on one dataset.
#[derive(Debug, Clone)]
pub struct Experiment {
    /// The semi-metrics.
    pub metrics: Vec<SemiMetric>,
    /// Each learner on each of its semi-metrics.
    pub weak: Vec<WeakModel>,
    /// The ensembles and the measures-only models.
    pub ensembles: Vec<EnsembleModel>,
    /// Whether members that look at a participant's other trials are optional, so that there is
    /// a model `selected-alone`.
    pub has_alone: bool,
}

impl Experiment {
    /// The same ensembles without their optional members, if there are any.
    pub fn without_optional(&self) -> Option<Self> {
        let has_optional =
            self.has_alone && self.metrics.iter().any(SemiMetric::needs_participants);
        let is_alone = |&weak: &usize| !self.metrics[self.weak[weak].metric].needs_participants();
        let mut alone = has_optional.then(|| Self { has_alone: false, ..self.clone() })?;
        alone.ensembles.iter_mut().for_each(|ensemble| ensemble.pool.retain(is_alone));
        Some(alone)
    }
}

/// A learner on one semi-metric.
#[derive(Debug, Clone)]
pub struct WeakModel {
    /// Such as `kncd:dtw.d0`.
    pub id: String,
    /// The learner's name, such as `kncd`.
    pub name: String,
    /// The learner and its grid.
    pub learner: WeakLearner,
    /// The position among the experiment's semi-metrics.
    pub metric: usize,
    /// Whether it learns from the dataset's covariates too.
    pub takes_covariates: bool,
}

impl WeakModel {
    /// What it learns from, given the name of its semi-metric or family.
    pub fn inputs(&self, name: &str) -> String {
        format!("{name}{}", if self.takes_covariates { " and covariates" } else { "" })
    }
}

/// How an ensemble takes in the scalar measures.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum MeasureUse {
    /// Type I: through weak learners on the measures' own semi-metrics.
    SemiMetrics,
    /// Type II: as covariates of the super-learner.
    Covariates,
    /// With no curves beside them, as a baseline. A linear ensemble pools the weak learners on them.
    Only,
}

/// Which of the weak learners that pass screening join an ensemble.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Select {
    /// The best two, and each next one that improves the inner score.
    Forward,
    /// All of them.
    All,
}

/// A super-learner and what it may combine.
#[derive(Debug, Clone)]
pub struct EnsembleModel {
    /// Such as `kncd:forest-II`.
    pub id: String,
    /// The column's heading in Table 3, such as `RF II`.
    pub heading: String,
    /// The super-learner and its grid.
    pub learner: SuperLearner,
    /// The weak learners that may join, as positions among the experiment's.
    pub pool: Vec<usize>,
    /// How members are chosen.
    pub select: Select,
    /// How it takes in the measures.
    pub measures: MeasureUse,
    /// The measures that are covariates.
    pub measure_set: Vec<String>,
    /// Whether the dataset's covariates join them.
    pub takes_covariates: bool,
}

impl EnsembleModel {
    /// What the super-learner sees of each trial besides the members' probabilities.
    pub fn scalar_inputs(&self) -> ScalarInputs {
        let takes_measures = self.measures != MeasureUse::SemiMetrics;
        let measures = if takes_measures { self.measure_set.clone() } else { Vec::new() };
        ScalarInputs { measures, takes_covariates: self.takes_covariates }
    }

    /// Whether this sees no curves, and so does not compete for `selected`.
    pub fn is_baseline(&self) -> bool {
        self.measures == MeasureUse::Only
    }
}
