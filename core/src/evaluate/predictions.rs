//! What the ensembles predict, and what stands in for participants with too few trials.

use itertools::izip;

use super::Choice;
use super::ensembles::{Chosen, Ensembles};
use crate::Result;
use crate::learn::{Probabilities, Problem, replace_lone};

/// What a model predicts in one problem.
#[derive(Debug, Clone)]
pub struct HeldOut {
    pub test: Probabilities,
    /// For the training rows, from the inner folds.
    pub inner: Probabilities,
}

/// What an experiment's ensembles predict in each problem.
#[derive(Clone)]
pub struct Predictions {
    pub ensembles: Vec<Vec<HeldOut>>,
    pub selected: Vec<HeldOut>,
}

impl Predictions {
    pub fn of(ensembles: &Ensembles, chosen: &Chosen) -> Result<Self> {
        let ensembles = ensembles.predict(chosen)?;
        let of_selected = |problem| {
            ensembles[Choice::of(&chosen.choices, problem).selected].get(problem).cloned()
        };
        let selected = (0..).map_while(of_selected).collect();
        Ok(Self { ensembles, selected })
    }

    /// Takes over what `alone` predicts for the trials whose participant has too few others.
    pub fn fall_back_on(&mut self, alone: &Self, problems: &[Problem], has_peers: &[bool]) {
        let own = self.ensembles.iter_mut().chain([&mut self.selected]);
        for (own, alone) in own.zip(alone.ensembles.iter().chain([&alone.selected])) {
            for (own, alone, problem) in izip!(own, alone, problems) {
                replace_lone(
                    &mut own.test,
                    &alone.test,
                    problem.test.iter().map(|&row| has_peers[row]),
                );
                replace_lone(
                    &mut own.inner,
                    &alone.inner,
                    problem.train.iter().map(|&row| has_peers[row]),
                );
            }
        }
    }
}
