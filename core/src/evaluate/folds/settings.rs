//! The keys of `[folds]`.

use itertools::Itertools;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::error::require;
use crate::{Result, lenient};

const MOST_SEEDS: usize = 1000;

/// How the rows are divided for nested cross-validation.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, default)]
pub struct FoldSettings {
    /// The number of outer folds, on which models are scored. By default up to 10, as the classes allow.
    pub outer: Option<usize>,
    /// The column that gives each trial's outer fold, in place of `outer`.
    pub column: Option<String>,
    /// The number of inner folds, on which models are tuned. By default up to 5.
    pub inner: Option<usize>,
    /// Each seed is one repeat of the whole procedure.
    #[serde(deserialize_with = "lenient::list")]
    #[schemars(with = "lenient::List<u64>")]
    pub seeds: Vec<u64>,
}

impl Default for FoldSettings {
    fn default() -> Self {
        Self { outer: None, column: None, inner: None, seeds: vec![1] }
    }
}

impl FoldSettings {
    /// Checks all that can be checked without the data.
    pub(crate) fn check(&self) -> Result<()> {
        require(
            self.outer.is_none() || self.column.is_none(),
            "column",
            "give `outer` or `column`, not both",
        )?;
        require(
            self.outer.is_none_or(|outer| outer >= 2),
            "outer",
            "there must be at least 2 outer folds",
        )?;
        require(
            self.inner.is_none_or(|inner| inner >= 2),
            "inner",
            "there must be at least 2 inner folds",
        )?;
        require(
            (1..=MOST_SEEDS).contains(&self.seeds.len()),
            "seeds",
            format!("give 1 to {MOST_SEEDS} seeds"),
        )?;
        require(self.seeds.iter().all_unique(), "seeds", "a seed is listed twice")
    }
}
