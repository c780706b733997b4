//! From scores to probabilities.

use serde::{Deserialize, Serialize};

use crate::cancel::checkpoint;
use crate::learn::class_shares;
use crate::numeric::stats::softmax;

const MOST_STEPS: usize = 30;

/// A class's probability is proportional to exp(sharpness × score) × its share to some power.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Calibration {
    /// The logarithm of each class's share; `None` where the training rows lack it.
    pub log_shares: Vec<Option<f64>>,
    /// The sharpness and the power.
    pub weights: [f64; 2],
}

impl Calibration {
    /// Fits out-of-fold scores, row after row, by Newton's method. As in Platt's scaling, a label
    /// counts as slightly unsure, so that classes that never overlap leave the sharpness finite.
    /// `prior_precision` is that of a prior that draws the sharpness to 1.
    pub fn fit(scores: &[f32], labels: &[usize], classes: usize, prior_precision: f64) -> Self {
        let shares = class_shares(labels, classes, 1).into_iter().collect::<Vec<_>>();
        let log_shares =
            shares.iter().map(|&share| (share > 0.0).then(|| libm::log(share))).collect();
        let mut fitted = Self { log_shares, weights: [0.0, 1.0] };
        let smoothing = 1.0 / (labels.len() + 1) as f64;
        let mut probabilities = vec![0.0; classes];
        for _ in 0..MOST_STEPS {
            checkpoint();
            // The power is drawn gently to 1, because classes of one size leave it open.
            let mut slope = [prior_precision * (fitted.weights[0] - 1.0), fitted.weights[1] - 1.0];
            let mut curvature = [prior_precision + 1e-12, 0.0, 1.0];
            for (scores, &label) in scores.chunks_exact(classes).zip(labels) {
                fitted.apply(scores.iter().copied(), &mut probabilities);
                let mut means = [0.0; 2];
                let mut squares = [0.0; 3];
                for (class, &p) in probabilities.iter().enumerate() {
                    let [a, b] =
                        [f64::from(scores[class]), fitted.log_shares[class].unwrap_or(0.0)];
                    let miss = p
                        - (1.0 - smoothing) * f64::from(class == label)
                        - smoothing * shares[class];
                    (slope, means) = (
                        [slope[0] + miss * a, slope[1] + miss * b],
                        [means[0] + p * a, means[1] + p * b],
                    );
                    squares =
                        [squares[0] + p * a * a, squares[1] + p * a * b, squares[2] + p * b * b];
                }
                let spread = [means[0] * means[0], means[0] * means[1], means[1] * means[1]];
                (0..3).for_each(|at| curvature[at] += squares[at] - spread[at]);
            }
            let determinant = curvature[0] * curvature[2] - curvature[1] * curvature[1];
            let step = [
                curvature[2] * slope[0] - curvature[1] * slope[1],
                curvature[0] * slope[1] - curvature[1] * slope[0],
            ]
            .map(|s| s / determinant);
            // With many classes the first steps would overshoot, so large ones are damped.
            let gain = (step[0] * slope[0] + step[1] * slope[1]) / labels.len() as f64;
            if !(gain > 1e-10 && determinant > 0.0) {
                break;
            }
            (0..2).for_each(|at| fitted.weights[at] -= step[at] / (1.0 + gain));
        }
        // Scores that point the wrong way are an artefact of cross-validation, not knowledge.
        if fitted.weights[0] <= 0.0 { Self { weights: [0.0, 1.0], ..fitted } } else { fitted }
    }

    /// Fills in the probabilities for one row's scores.
    pub fn apply(&self, scores: impl Iterator<Item = f32>, probabilities: &mut [f64]) {
        for ((p, score), log_share) in probabilities.iter_mut().zip(scores).zip(&self.log_shares) {
            *p = log_share.map_or(f64::NEG_INFINITY, |log| {
                self.weights[0] * f64::from(score) + self.weights[1] * log
            });
        }
        softmax(probabilities);
    }

    /// Whether the scores say anything beyond the class shares.
    pub fn is_informative(&self) -> bool {
        self.weights[0] > 0.0
    }
}
