//! The keys of a `[[super_learner]]`.

use itertools::{Itertools, iproduct};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::checks::{check_grid, rising};
use crate::curve::{Observations, PAPER_MEASURES};
use crate::error::require;
use crate::evaluate::{
    BEST_WEAK, EnsembleModel, MAJORITY, MeasureUse, SELECTED, SELECTED_ALONE, Select, WeakModel,
};
use crate::learn::stack::SuperLearner;
use crate::metric::SemiMetric;
use crate::{Result, lenient};

/// What model ids call all learners together.
const POOL: &str = "pool";

/// A kind of super-learner.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum SuperLearnerKind {
    /// A weighted mean of the members' probabilities.
    Linear,
    /// A random forest.
    Forest,
    /// Gradient boosting.
    Boosting,
    /// Logistic regression.
    Logistic,
}

/// A super-learner. It makes one ensemble for each learner and each entry of `measures`.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct SuperLearnerSettings {
    /// The kind.
    pub kind: SuperLearnerKind,
    /// What model ids call this super-learner. By default its kind.
    pub name: Option<String>,
    /// Whether to make one ensemble of all learners together.
    #[serde(default)]
    pub pool: bool,
    /// How to take in the scalar measures.
    #[serde(default = "type_one", deserialize_with = "lenient::list")]
    #[schemars(with = "lenient::List<MeasureUse>")]
    pub measures: Vec<MeasureUse>,
    /// The measures for `covariates` and `only`. By default the paper's ten, or a survey's item features.
    pub measure_set: Option<Vec<String>>,
    /// How members are chosen. By default `all` for a linear ensemble, else `forward`.
    pub select: Option<Select>,
    /// The numbers of trees to tune over. By default 500 in a forest; 100, 300 and 1000 in boosting.
    #[serde(default, deserialize_with = "lenient::list")]
    #[schemars(with = "lenient::List<usize>")]
    pub trees: Vec<usize>,
    /// Forest: the numbers of features to try at each split. By default the root of their number.
    #[serde(default, deserialize_with = "lenient::list")]
    #[schemars(with = "lenient::List<usize>")]
    pub features_per_split: Vec<usize>,
    /// Boosting: the numbers of splits of each tree. By default 1 and 3.
    #[serde(default, deserialize_with = "lenient::list")]
    #[schemars(with = "lenient::List<usize>")]
    pub splits: Vec<usize>,
    /// Boosting: the shares of each tree's step to take; by default 0.01. Linear: how far the
    /// weights are drawn towards equal ones; by default 0.
    #[serde(default, deserialize_with = "lenient::list")]
    #[schemars(with = "lenient::List<f64>")]
    pub shrinkage: Vec<f64>,
    /// Linear: whether to calibrate the weighted mean, which otherwise is too unsure.
    #[serde(default)]
    pub calibrate: bool,
    /// Logistic: a feature that correlates more than this with an earlier one is dropped.
    pub max_correlation: Option<f64>,
    /// Whether to leave out the dataset's covariates, so that it applies to trials that lack them.
    #[serde(skip)]
    pub ignores_covariates: bool,
}

fn type_one() -> Vec<MeasureUse> {
    vec![MeasureUse::SemiMetrics]
}

/// A name must not make one model's id look like another's.
pub fn check_name(name: Option<&str>) -> Result<()> {
    let Some(name) = name else { return Ok(()) };
    require(
        !name.trim().is_empty() && !name.contains([':', '.']),
        "name",
        "a name needs some text, without `:` or `.`",
    )?;
    require(
        ![MAJORITY, SELECTED, SELECTED_ALONE, BEST_WEAK, POOL].contains(&name),
        "name",
        format!("the name `{name}` is reserved"),
    )
}

impl SuperLearnerSettings {
    /// A super-learner with its default grid, for each learner's weak models.
    pub fn new(kind: SuperLearnerKind) -> Self {
        Self {
            kind,
            name: None,
            pool: false,
            measures: type_one(),
            measure_set: None,
            select: None,
            trees: Vec::new(),
            features_per_split: Vec::new(),
            splits: Vec::new(),
            shrinkage: Vec::new(),
            calibrate: false,
            max_correlation: None,
            ignores_covariates: false,
        }
    }

    pub(super) fn check(&self) -> Result<()> {
        use SuperLearnerKind::*;
        check_name(self.name.as_deref())?;
        let kind = self.kind;
        let measures = &self.measures;
        require(
            !measures.is_empty() && measures.iter().all_unique(),
            "measures",
            "list one or more uses, each once",
        )?;
        let has_covariates = kind != Linear && *measures != type_one();
        require(
            kind != Linear || !measures.contains(&MeasureUse::Covariates),
            "measures",
            "a linear ensemble takes no covariates; try `logistic`",
        )?;
        let message = "`measure_set` needs `measures = [\"covariates\"]` or `[\"only\"]`, and no linear ensemble";
        require(has_covariates || self.measure_set.is_none(), "measure_set", message)?;
        require(
            kind == Linear || !self.calibrate,
            "calibrate",
            "only a linear ensemble takes `calibrate`",
        )?;
        check_grid(
            "max_correlation",
            self.max_correlation.as_slice(),
            kind == Logistic,
            (|r| (0.0..=1.0).contains(r), "from 0 to 1"),
        )?;
        let up_to = |most: usize| move |count: &usize| (1..=most).contains(count);
        check_grid(
            "trees",
            &self.trees,
            matches!(kind, Forest | Boosting),
            (up_to(1_000_000), "from 1 to a million"),
        )?;
        check_grid(
            "features_per_split",
            &self.features_per_split,
            kind == Forest,
            (up_to(usize::MAX), "1 or more"),
        )?;
        check_grid("splits", &self.splits, kind == Boosting, (up_to(256), "from 1 to 256"))?;
        check_grid(
            "shrinkage",
            &self.shrinkage,
            matches!(kind, Boosting | Linear),
            (
                |&s| (s > 0.0 || (kind, s) == (Linear, 0.0)) && s <= 1.0,
                "from 0 to 1, and above 0 in boosting",
            ),
        )
    }

    /// What its models' ids end in, one for each entry of `measures`.
    pub(super) fn names(&self) -> Vec<String> {
        let pool = |measures| {
            if self.pool && measures != MeasureUse::Only {
                format!("{POOL}:")
            } else {
                String::new()
            }
        };
        self.measures.iter().map(|&measures| pool(measures) + &self.name(measures)).collect()
    }

    fn name(&self, measures: MeasureUse) -> String {
        let name = self.name.as_deref().unwrap_or(self.kind_names().0);
        match measures {
            MeasureUse::SemiMetrics => name.to_owned(),
            MeasureUse::Covariates => format!("{name}-II"),
            MeasureUse::Only if self.name.is_some() && self.measures.len() == 1 => name.to_owned(),
            MeasureUse::Only => format!("{name}-only"),
        }
    }

    /// The kind in model ids, and in the paper's Table 3.
    fn kind_names(&self) -> (&'static str, &'static str) {
        match self.kind {
            SuperLearnerKind::Linear => ("linear", "LC"),
            SuperLearnerKind::Forest => ("forest", "RF"),
            SuperLearnerKind::Boosting => ("boosting", "GB"),
            SuperLearnerKind::Logistic => ("logistic", "LR"),
        }
    }

    fn learner(&self) -> SuperLearner {
        fn or<T: PartialOrd + Copy>(given: &[T], default: &[T]) -> Vec<T> {
            rising(if given.is_empty() { default } else { given })
        }
        match self.kind {
            SuperLearnerKind::Linear => SuperLearner::Linear {
                shrinkage: or(&self.shrinkage, &[0.0]),
                calibrate: self.calibrate,
            },
            SuperLearnerKind::Logistic => {
                SuperLearner::Logistic { max_correlation: self.max_correlation.unwrap_or(1.0) }
            }
            SuperLearnerKind::Forest => SuperLearner::Forest {
                trees: or(&self.trees, &[500]),
                features_per_split: rising(&self.features_per_split),
            },
            SuperLearnerKind::Boosting => SuperLearner::Boosting {
                trees: or(&self.trees, &[100, 300, 1000]),
                splits: or(&self.splits, &[1, 3]),
                shrinkage: or(&self.shrinkage, &[0.01]),
            },
        }
    }

    /// The ensembles for one dataset.
    pub(super) fn resolve(
        &self,
        weak: &[WeakModel],
        metrics: &[SemiMetric],
        data: &Observations,
    ) -> Result<Vec<EnsembleModel>> {
        let available = PAPER_MEASURES
            .map(str::to_owned)
            .into_iter()
            .filter(|name| data.measures.names.contains(name));
        let is_linear = self.kind == SuperLearnerKind::Linear;
        let usual = || if is_linear { Vec::new() } else { available.collect() };
        let measure_set = self.measure_set.clone().unwrap_or_else(usual);
        data.measures.select(&measure_set).map_err(|error| error.key("measure_set"))?;
        let ensemble = |(owner, &measures): (&str, &MeasureUse)| {
            let may_join = |model: &WeakModel| match measures {
                MeasureUse::Only => is_linear && metrics[model.metric].is_on_measures(),
                _ if !self.pool && model.name != owner => false,
                MeasureUse::SemiMetrics => true,
                MeasureUse::Covariates => !metrics[model.metric].is_on_measures(),
            };
            let (id, numeral) = match measures {
                MeasureUse::SemiMetrics => (format!("{owner}:"), if is_linear { "" } else { " I" }),
                MeasureUse::Covariates => (format!("{owner}:"), " II"),
                MeasureUse::Only => (String::new(), ""),
            };
            EnsembleModel {
                id: id + &self.name(measures),
                heading: format!(
                    "{}{numeral}",
                    self.name.as_deref().unwrap_or(self.kind_names().1)
                ),
                learner: self.learner(),
                pool: weak.iter().positions(may_join).collect(),
                select: self.select.unwrap_or(if is_linear {
                    Select::All
                } else {
                    Select::Forward
                }),
                measures,
                measure_set: measure_set.clone(),
                takes_covariates: measures != MeasureUse::SemiMetrics
                    && !is_linear
                    && !self.ignores_covariates,
            }
        };
        let owners = weak
            .iter()
            .map(|model| if self.pool { POOL } else { &model.name })
            .unique()
            .pad_using(1, |_| POOL);
        Ok(iproduct!(owners, &self.measures)
            .map(ensemble)
            .unique_by(|ensemble| ensemble.id.clone())
            .collect())
    }
}
