//! Calibrates a mean of probabilities, which is less sure than it has reason to be.

use itertools::Itertools;
use ndarray::ArrayView1;

use crate::learn::{Calibration, Probabilities, class_shares};

/// Members were chosen for doing well on these rows, so faint evidence is partly luck. A prior of
/// this precision keeps the power near 1 then.
const PRIOR_PRECISION: f64 = 4.0;

/// Raises each probability's ratio to its class's share to a fitted power.
#[derive(Debug, Clone)]
pub struct Recalibration {
    pub ratios: LogRatios,
    pub calibration: Calibration,
}

#[derive(Debug, Clone)]
pub struct LogRatios {
    pub shares: Vec<f64>,
    /// No probability counts as much below this, so that one confident miss decides nothing.
    pub floor: f64,
}

impl LogRatios {
    fn of(&self, probabilities: ArrayView1<f64>) -> Vec<f32> {
        let ratio = |(p, share)| libm::log((p + self.floor) / (share + self.floor)) as f32;
        probabilities.iter().zip(&self.shares).map(ratio).collect()
    }
}

impl Recalibration {
    /// Fits on out-of-fold probabilities.
    pub fn fit(probabilities: &Probabilities, labels: &[usize]) -> Self {
        let classes = probabilities.ncols();
        let ratios = LogRatios {
            shares: class_shares(labels, classes, 1).into_iter().collect(),
            floor: 1.0 / probabilities.len() as f64,
        };
        let scores = probabilities.rows().into_iter().flat_map(|row| ratios.of(row)).collect_vec();
        Self { calibration: Calibration::fit(&scores, labels, classes, PRIOR_PRECISION), ratios }
    }

    pub fn apply(&self, mut probabilities: Probabilities) -> Probabilities {
        for row in probabilities.rows_mut() {
            let scores = self.ratios.of(row.view()).into_iter();
            self.calibration.apply(scores, row.into_slice().expect("rows are contiguous"));
        }
        probabilities
    }
}
