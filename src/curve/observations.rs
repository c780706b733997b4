//! All that a semi-metric may look at.

use ndarray::Array3;
use serde::{Deserialize, Serialize};

use super::Frame;

/// Prepared trials, without their ids and labels.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Observations {
    /// The names of the channels.
    pub channels: Vec<String>,
    /// For derivative 0, 1 and so on: trials by steps by channels.
    pub derivatives: Vec<Array3<f64>>,
    /// The measures, personalised if the spec says so.
    pub measures: Frame,
    /// How many of the first trials a step that reads no labels may be fitted on.
    /// The others come from a test file.
    pub training_rows: usize,
}

impl Observations {
    /// The number of trials.
    pub fn rows(&self) -> usize {
        self.measures.values.nrows()
    }

    /// The number of steps of each curve.
    pub fn steps(&self) -> usize {
        self.derivatives[0].dim().1
    }
}
