//! What to do with some trials: how to prepare them, and which models to score on which folds.

pub(crate) mod checks;
mod learners;
mod models;
mod recipes;
mod semi_metrics;
mod super_learners;

use serde::{Deserialize, Serialize};

pub use crate::curve::Side;
use crate::dataset::Needs;
pub use crate::dataset::{Personalisation, Preparation, TargetSettings};
use crate::error::require;
pub use crate::evaluate::{FoldSettings, MeasureUse, Protocol, Select};
pub use crate::metric::catalogue::{Parameters, find};
pub use crate::metric::{Areas, Transform, View};
use crate::trial::Kind;
use crate::{Error, Result};
pub use learners::{KernelName, LearnerKind, LearnerSettings};
pub use models::Models;
pub use semi_metrics::{Preset, SemiMetricSet};
pub use super_learners::{SuperLearnerKind, SuperLearnerSettings};

const MOST_PERMUTATIONS: usize = 100_000;

/// All that decides a result besides the trials. The defaults suit most studies.
///
/// The names are those of a spec's keys, and any serde format can give them.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct Settings {
    /// How the trials become curves and measures.
    pub preparation: Preparation,
    /// What is predicted.
    pub target: TargetSettings,
    /// The models to compare.
    pub models: Models,
    /// How the trials are divided.
    pub folds: FoldSettings,
    /// How weak learners are tuned, screened and selected.
    pub protocol: Protocol,
    /// How often to repeat everything with shuffled labels, for a permutation test.
    pub permutations: usize,
}

impl Settings {
    /// These settings, checked and with their default models, and what those need of a dataset.
    #[doc(hidden)]
    pub fn completed(&self, kind: Kind, has_covariates: bool) -> Result<(Self, Needs)> {
        let settings =
            Self { models: self.models.with_defaults(kind, has_covariates), ..self.clone() };
        settings.check()?;
        Ok((settings, self.models.needs(kind, has_covariates)))
    }

    /// Checks all that can be checked without the data. The models have their defaults by now.
    #[doc(hidden)]
    pub fn check(&self) -> Result<()> {
        let message = format!("ask for at most {MOST_PERMUTATIONS} permutations");
        require(self.permutations <= MOST_PERMUTATIONS, "permutations", message)
            .and_then(|()| self.models.check())
            .and_then(|()| self.folds.check().map_err(|error| error.key("folds")))
            .map_err(Error::in_settings)
    }
}
