//! The keys of a `[[learner]]`.

use itertools::Itertools;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::semi_metrics::SemiMetricSet;
use super::{check_grid, rising};
use crate::error::require;
use crate::evaluate::WeakModel;
use crate::learn::weak::{DEFAULT_K, WeakLearner, Window};
use crate::metric::SemiMetric;
use crate::{Error, Result, lenient};

/// A kind of weak learner.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum LearnerKind {
    /// The k nearest neighbours vote.
    Fknn,
    /// All curves vote, weighted by a kernel of their distance.
    Kncd,
}

/// A weak learner, which is trained on each of its semi-metrics.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct LearnerSettings {
    /// The kind.
    kind: LearnerKind,
    /// What model ids call this learner. By default its kind.
    name: Option<String>,
    /// The names of its sets of semi-metrics. By default all.
    #[serde(default, deserialize_with = "lenient::list")]
    #[schemars(with = "lenient::List<String>")]
    on: Vec<String>,
    /// fkNN: the numbers of neighbours to tune over. By default 16 from 1 to 125.
    #[serde(default, deserialize_with = "lenient::list")]
    #[schemars(with = "lenient::List<usize>")]
    k: Vec<usize>,
    /// kNCD: the bandwidths to tune over. By default 16, derived from the distances.
    #[serde(default, deserialize_with = "lenient::list")]
    #[schemars(with = "lenient::List<f64>")]
    bandwidths: Vec<f64>,
    /// kNCD: the kernel. By default Gaussian.
    kernel: Option<Window>,
}

impl LearnerSettings {
    pub fn name(&self) -> &str {
        self.name.as_deref().unwrap_or(match self.kind {
            LearnerKind::Fknn => "fknn",
            LearnerKind::Kncd => "kncd",
        })
    }

    pub fn check(&self, sets: &[SemiMetricSet]) -> Result<()> {
        super::super_learners::check_name(self.name.as_deref())?;
        let known = sets.iter().filter_map(|set| set.name.as_ref()).collect_vec();
        if let Some((position, name)) = self.on.iter().find_position(|name| !known.contains(name)) {
            return Err(Error::unknown("set of semi-metrics", name, &known)
                .key(position)
                .key("on"));
        }
        let is_kncd = self.kind == LearnerKind::Kncd;
        check_grid(
            "k",
            &self.k,
            self.kind == LearnerKind::Fknn,
            (|&k| (1..=1_000_000).contains(&k), "from 1 to a million"),
        )?;
        check_grid(
            "bandwidths",
            &self.bandwidths,
            is_kncd,
            (|&h| h > 0.0 && h.is_finite(), "above 0"),
        )?;
        require(is_kncd || self.kernel.is_none(), "kernel", "this `kind` takes no `kernel`")
    }

    /// This learner on each of its semi-metrics. `resolved` holds each set's, `metrics` all.
    pub fn resolve(
        &self,
        sets: &[SemiMetricSet],
        resolved: &[Vec<SemiMetric>],
        metrics: &[SemiMetric],
    ) -> Vec<WeakModel> {
        let learner = match self.kind {
            LearnerKind::Fknn if self.k.is_empty() => WeakLearner::Fknn { k: DEFAULT_K.to_vec() },
            LearnerKind::Fknn => WeakLearner::Fknn { k: rising(&self.k) },
            LearnerKind::Kncd => WeakLearner::Kncd {
                bandwidths: rising(&self.bandwidths),
                window: self.kernel.unwrap_or_default(),
            },
        };
        let is_on = |set: &SemiMetricSet| {
            self.on.is_empty() || set.name.as_ref().is_some_and(|name| self.on.contains(name))
        };
        let own = sets
            .iter()
            .zip(resolved)
            .filter(|(set, _)| is_on(set))
            .flat_map(|(_, metrics)| metrics);
        let model = |metric: &SemiMetric| WeakModel {
            id: format!("{}:{}", self.name(), metric.id),
            name: self.name().to_owned(),
            learner: learner.clone(),
            metric: metrics
                .iter()
                .position(|known| known.id == metric.id)
                .expect("`metrics` holds all"),
        };
        own.unique_by(|metric| &metric.id).map(model).collect()
    }
}
