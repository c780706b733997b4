//! The keys of a `[[learner]]`.

use itertools::Itertools;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::checks::{check_grid, rising};
use super::semi_metrics::SemiMetricSet;
use crate::error::require;
use crate::evaluate::WeakModel;
use crate::learn::weak::{
    DEFAULT_K, DEFAULT_PENALTIES, DEFAULT_TREES, KncdKernel, Similarity, WeakLearner,
};
use crate::metric::{Family, SemiMetric};
use crate::{Error, Result, lenient};

/// A kind of weak learner.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum LearnerKind {
    /// The k nearest neighbours vote.
    Fknn,
    /// All curves vote, weighted by a kernel of their distance.
    Kncd,
    /// Kernel ridge regression, with calibrated probabilities.
    Ridge,
    /// Boosted trees on the numbers that a semi-metric compares, and on the covariates.
    Boosting,
}

/// How a distance, in bandwidths, becomes a weight.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum KernelName {
    /// exp(-u²/2)
    Gaussian,
    /// Ridge only: exp(-u)
    Laplacian,
    /// kNCD only: 1 up to u = 1
    Uniform,
    /// kNCD only: 1 - u up to u = 1
    Triangular,
    /// kNCD only: 1 - u² up to u = 1
    Epanechnikov,
}

/// A weak learner, which is trained on each of its semi-metrics.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct LearnerSettings {
    /// The kind.
    pub kind: LearnerKind,
    /// What model ids call this learner. By default its kind.
    pub name: Option<String>,
    /// The names of its sets of semi-metrics. By default all.
    #[serde(default, deserialize_with = "lenient::list")]
    #[schemars(with = "lenient::List<String>")]
    pub on: Vec<String>,
    /// fkNN: the numbers of neighbours to tune over. By default 16 from 1 to 125.
    #[serde(default, deserialize_with = "lenient::list")]
    #[schemars(with = "lenient::List<usize>")]
    pub k: Vec<usize>,
    /// The bandwidths to tune over. By default 16 from the distances in kNCD, and their median in ridge.
    #[serde(default, deserialize_with = "lenient::list")]
    #[schemars(with = "lenient::List<f64>")]
    pub bandwidths: Vec<f64>,
    /// The kernel. By default Gaussian in kNCD, and Laplacian in ridge.
    pub kernel: Option<KernelName>,
    /// Ridge: the penalties to tune over. By default 0.01, 0.1, 1 and 10.
    #[serde(default, deserialize_with = "lenient::list")]
    #[schemars(with = "lenient::List<f64>")]
    pub penalties: Vec<f64>,
    /// Boosting: the numbers of trees to tune over. By default 20, 60 and 200.
    #[serde(default, deserialize_with = "lenient::list")]
    #[schemars(with = "lenient::List<usize>")]
    pub trees: Vec<usize>,
}

impl LearnerSettings {
    /// A learner with its default grid, on all semi-metrics.
    pub fn new(kind: LearnerKind) -> Self {
        Self {
            kind,
            name: None,
            on: Vec::new(),
            k: Vec::new(),
            bandwidths: Vec::new(),
            kernel: None,
            penalties: Vec::new(),
            trees: Vec::new(),
        }
    }

    pub(super) fn name(&self) -> &str {
        self.name.as_deref().unwrap_or(match self.kind {
            LearnerKind::Fknn => "fknn",
            LearnerKind::Kncd => "kncd",
            LearnerKind::Ridge => "ridge",
            LearnerKind::Boosting => "boosting",
        })
    }

    pub(super) fn check(&self, sets: &[SemiMetricSet]) -> Result<()> {
        super::super_learners::check_name(self.name.as_deref())?;
        let known = sets.iter().filter_map(|set| set.name.as_ref()).collect_vec();
        if let Some((position, name)) = self.on.iter().find_position(|name| !known.contains(name)) {
            return Err(Error::unknown("set of semi-metrics", name, &known)
                .key(position)
                .key("on"));
        }
        let is = |kind| self.kind == kind;
        let above_zero = (|&value: &f64| value > 0.0 && value.is_finite(), "above 0");
        check_grid(
            "k",
            &self.k,
            is(LearnerKind::Fknn),
            (|&k| (1..=1_000_000).contains(&k), "from 1 to a million"),
        )?;
        check_grid(
            "trees",
            &self.trees,
            is(LearnerKind::Boosting),
            (|&trees| (1..=1_000_000).contains(&trees), "from 1 to a million"),
        )?;
        check_grid(
            "bandwidths",
            &self.bandwidths,
            is(LearnerKind::Kncd) || is(LearnerKind::Ridge),
            above_zero,
        )?;
        check_grid(
            "penalties",
            &self.penalties,
            is(LearnerKind::Ridge),
            (|p| (1e-8..=1e8).contains(p), "from 1e-8 to 1e8"),
        )?;
        require(self.learner().is_some(), "kernel", "this `kind` does not take this `kernel`")
    }

    /// `None` if the kernel does not go with the kind.
    fn learner(&self) -> Option<WeakLearner> {
        let kncd = |window| WeakLearner::Kncd { bandwidths: rising(&self.bandwidths), window };
        let penalties = rising(if self.penalties.is_empty() {
            &DEFAULT_PENALTIES
        } else {
            &self.penalties[..]
        });
        let ridge = |similarity| WeakLearner::Ridge {
            bandwidths: rising(&self.bandwidths),
            similarity,
            penalties,
        };
        Some(match (self.kind, self.kernel) {
            (LearnerKind::Fknn, None) => WeakLearner::Fknn {
                k: rising(if self.k.is_empty() { &DEFAULT_K } else { &self.k[..] }),
            },
            (LearnerKind::Kncd, None | Some(KernelName::Gaussian)) => kncd(KncdKernel::Gaussian),
            (LearnerKind::Kncd, Some(KernelName::Uniform)) => kncd(KncdKernel::Uniform),
            (LearnerKind::Kncd, Some(KernelName::Triangular)) => kncd(KncdKernel::Triangular),
            (LearnerKind::Kncd, Some(KernelName::Epanechnikov)) => kncd(KncdKernel::Epanechnikov),
            (LearnerKind::Ridge, None | Some(KernelName::Laplacian)) => {
                ridge(Similarity::Laplacian)
            }
            (LearnerKind::Ridge, Some(KernelName::Gaussian)) => ridge(Similarity::Gaussian),
            (LearnerKind::Boosting, None) => WeakLearner::Boosting {
                trees: rising(if self.trees.is_empty() { &DEFAULT_TREES } else { &self.trees[..] }),
            },
            _ => return None,
        })
    }

    /// This learner on each of its semi-metrics. `resolved` holds each set's, `metrics` all.
    pub(super) fn resolve(
        &self,
        sets: &[SemiMetricSet],
        resolved: &[Vec<SemiMetric>],
        metrics: &[SemiMetric],
        has_covariates: bool,
    ) -> Result<Vec<WeakModel>> {
        let learner = self.learner().expect("the settings are checked");
        let is_on = |set: &SemiMetricSet| {
            self.on.is_empty() || set.name.as_ref().is_some_and(|name| self.on.contains(name))
        };
        let own = sets
            .iter()
            .zip(resolved)
            .filter(|(set, _)| is_on(set))
            .flat_map(|(_, metrics)| metrics);
        let has_no_features =
            |metric: &&SemiMetric| metric.family == Family::Own || metric.reads_labels();
        if let Some(metric) = own.clone().find(has_no_features).filter(|_| learner.reads_features())
        {
            return Err(Error::input(format!("boosting cannot learn from `{}`", metric.id))
                .help("name the other sets of semi-metrics in `on`")
                .key("kind"));
        }
        let model = |metric: &SemiMetric| WeakModel {
            id: format!("{}:{}", self.name(), metric.id),
            name: self.name().to_owned(),
            learner: learner.clone(),
            takes_covariates: has_covariates && learner.reads_features(),
            metric: metrics
                .iter()
                .position(|known| known.id == metric.id)
                .expect("`metrics` holds all"),
        };
        Ok(own.unique_by(|metric| &metric.id).map(model).collect())
    }
}
