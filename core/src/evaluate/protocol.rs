//! The two ways of choosing members: without the test folds, or as the paper does.

use rayon::prelude::*;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{EnsembleModel, Select};
use crate::Result;
use crate::learn::Objective;
use crate::learn::select::{Selection, beats, screen};

/// The outer accuracy that the paper asks of a weak learner.
const PAPER_THRESHOLD: f64 = 0.55;
/// Under `nested`, forward selection tries this many of the best.
const SHORTLIST: usize = 12;

/// How weak learners are tuned, screened and selected.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Protocol {
    /// Every choice is made inside the training folds, by the Brier score.
    #[default]
    Nested,
    /// The paper's: weak learners are screened on the test folds, so the scores are optimistic.
    Paper,
}

impl Protocol {
    /// What tuning and selection aim at.
    pub fn objective(self) -> Objective {
        match self {
            Self::Nested => Objective::Brier,
            Self::Paper => Objective::Accuracy,
        }
    }

    /// This protocol, and after the optimistic one the honest one, to print beside it.
    pub fn with_check(self) -> &'static [Self] {
        match self {
            Self::Nested => &[Self::Nested],
            Self::Paper => &[Self::Paper, Self::Nested],
        }
    }

    /// The paper's screening: the weak learners with an outer accuracy of 0.55 or more, best first.
    pub fn screen_on_test_folds(outer_accuracies: &[f64]) -> Vec<usize> {
        screen(outer_accuracies, |accuracy| !beats(PAPER_THRESHOLD, accuracy))
    }

    /// The weak learners that an ensemble tries, and how many of them it starts with.
    pub(super) fn shortlist(
        self,
        ensemble: &EnsembleModel,
        ranked: &[usize],
    ) -> (Vec<usize>, usize) {
        let eligible = ranked.iter().copied().filter(|weak| ensemble.pool.contains(weak));
        match (ensemble.select, self) {
            (Select::All, _) => (eligible.collect(), usize::MAX),
            (Select::Forward, Self::Paper) => (eligible.collect(), 2),
            (Select::Forward, Self::Nested) => (eligible.take(SHORTLIST).collect(), 2),
        }
    }
}

/// One choice of members for every ensemble.
#[derive(Debug, Clone)]
pub struct Choice {
    /// The weak learners that passed screening, best first.
    pub ranked: Vec<usize>,
    /// What each ensemble tried.
    pub selections: Vec<Selection>,
    /// The ensemble with the best inner score; the last baseline, where there is nothing else.
    pub selected: usize,
}

impl Choice {
    /// Lets each ensemble choose among the `ranked`. `tune` gives the inner score of the ensemble at
    /// a position with some members, and what it took to find it. That of each one's best is handed on.
    pub fn make<T: Send>(
        protocol: Protocol,
        ensembles: &[EnsembleModel],
        ranked: Vec<usize>,
        tune: impl Fn(usize, &[usize]) -> Result<(f64, T)> + Sync,
    ) -> Result<(Self, Vec<T>)> {
        let select = |(position, ensemble)| {
            let (shortlist, initial) = protocol.shortlist(ensemble, &ranked);
            Selection::forward(&shortlist, initial, |members| tune(position, members))
        };
        let (selections, tuned): (Vec<Selection>, Vec<T>) =
            ensembles.par_iter().with_max_len(1).enumerate().map(select).collect::<Result<_>>()?;
        let score = |position: usize| selections[position].best().score;
        let competing = (0..ensembles.len()).filter(|&position| !ensembles[position].is_baseline());
        let selected = competing
            .reduce(|best, next| if beats(score(next), score(best)) { next } else { best });
        Ok((Self { ranked, selected: selected.unwrap_or(ensembles.len() - 1), selections }, tuned))
    }

    /// The choice that decides a problem: its own, or the one that all share.
    pub fn of(choices: &[Self], problem: usize) -> &Self {
        &choices[problem % choices.len()]
    }
}
