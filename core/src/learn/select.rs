//! Which weak learners join an ensemble.

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use crate::Result;

/// Scores that differ by less than this are equal: they differ by the order of their sums.
const ROUNDING: f64 = 1e-12;

/// Whether one score is strictly better than another.
pub fn beats(score: f64, other: f64) -> bool {
    score > other + ROUNDING
}

/// The positions of the scores that pass, best first. Equals keep their order.
pub fn screen(scores: &[f64], passes: impl Fn(f64) -> bool) -> Vec<usize> {
    let passed = (0..scores.len()).filter(|&at| passes(scores[at]));
    passed.sorted_by_key(|&at| -(scores[at] / ROUNDING).round() as i64).collect()
}

/// One set of members that was tried.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Step {
    /// The members; the last was added.
    pub members: Vec<usize>,
    /// Their inner score.
    pub score: f64,
    /// Whether the last one stayed.
    pub kept: bool,
}

/// The sets of members that were tried, in order.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Selection(pub Vec<Step>);

impl Selection {
    /// Starts with the first `initial` of `ranked`, and keeps each next one if it strictly improves
    /// the score. `tune` gives some members' score, and what it took to find it. That of the final
    /// members is handed on.
    pub fn forward<T>(
        ranked: &[usize],
        initial: usize,
        mut tune: impl FnMut(&[usize]) -> Result<(f64, T)>,
    ) -> Result<(Self, T)> {
        let (initial, others) = ranked.split_at(initial.min(ranked.len()));
        let (score, mut best_tuned) = tune(initial)?;
        let mut selection = Self(vec![Step { members: initial.to_vec(), score, kept: true }]);
        for &added in others {
            let best = selection.best();
            let members = [&best.members[..], &[added]].concat();
            let (score, tuned) = tune(&members)?;
            let kept = beats(score, best.score);
            if kept {
                best_tuned = tuned;
            }
            selection.0.push(Step { members, score, kept });
        }
        Ok((selection, best_tuned))
    }

    /// The final members and their score.
    pub fn best(&self) -> &Step {
        self.0.iter().rfind(|step| step.kept).expect("the first step is kept")
    }
}
