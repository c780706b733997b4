//! A built-in semi-metric.

use serde::Serialize;

use super::encode::Encoding;
use super::kernel::Kernel;
use super::view::View;
use crate::curve::Observations;
use crate::curve::personalise::FEWEST_TRIALS;
use crate::{Error, Result};

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Definition {
    pub view: View,
    pub encoding: Encoding,
    pub kernel: Kernel,
    /// Whether each channel is compared by itself, and the distances are added.
    pub per_channel: bool,
}

impl Definition {
    pub fn check(&self, data: &Observations) -> Result<()> {
        self.view.positions(&data.channels)?;
        self.encoding.measures(data)?;
        if self.view.needs_participants() && data.participants.is_none() {
            return Err(Error::input(format!(
                "comparing within participants needs `participant`, and {FEWEST_TRIALS} trials of each"
            )));
        }
        Ok(())
    }

    pub fn cost(&self, data: &Observations) -> u64 {
        let steps = self.view.steps(data.steps());
        let channels = data.channels.len();
        match self.encoding.keeps_steps() {
            true => self.kernel.cost(steps, channels),
            false => self.kernel.cost(1, self.encoding.size(steps, channels)),
        }
    }
}
