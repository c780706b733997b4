//! An ensemble that has learnt from all training rows, for new ones.

use itertools::Itertools;
use rayon::prelude::*;

use crate::Result;
use crate::curve::{Frame, Observations};
use crate::learn::stack::{Inputs, ScalarInputs, Stack};
use crate::learn::weak::FittedLearner;
use crate::learn::{Probabilities, replace_lone};
use crate::metric::Index;

/// All that prediction needs.
pub struct Classifier {
    /// What predicts by default.
    pub usual: FittedEnsemble,
    /// The same ensemble with its optional members, which look at a participant's other trials.
    pub within_participant: Option<FittedEnsemble>,
    /// The training trials, as each semi-metric sees them. Those of the usual ensemble come first.
    pub indexes: Vec<Index>,
    /// The class of each training trial.
    pub labels: Vec<usize>,
    pub classes: usize,
}

/// A stack and its members.
pub struct FittedEnsemble {
    pub id: String,
    pub members: Vec<Member>,
    pub inputs: ScalarInputs,
    pub stack: Stack,
}

pub struct Member {
    pub id: String,
    /// The position of its semi-metric among the indexes.
    pub index: usize,
    pub learner: FittedLearner,
}

/// What an ensemble makes of some trials.
#[derive(Debug, Clone)]
pub struct Prediction {
    /// The ensemble's probabilities, as trials by classes.
    pub probabilities: Probabilities,
    /// Each member's, if they were asked for.
    pub votes: Vec<Probabilities>,
}

impl FittedEnsemble {
    /// How many of the first indexes hold all that it reads.
    pub fn indexes_read(&self) -> usize {
        self.members.iter().map(|member| member.index + 1).max().unwrap_or(0)
    }

    fn takes_covariates(&self) -> bool {
        self.inputs.takes_covariates || self.members.iter().any(|one| one.learner.reads_features())
    }
}

impl Classifier {
    /// The ensemble that scores a trial whose participant has enough others, if they may be used.
    pub fn ensemble(&self, within_participant: bool) -> &FittedEnsemble {
        self.within_participant.as_ref().filter(|_| within_participant).unwrap_or(&self.usual)
    }

    /// The indexes that [that ensemble](Self::ensemble) and the usual one read.
    pub fn indexes_read(&self, within_participant: bool) -> &[Index] {
        let count = self.ensemble(within_participant).indexes_read().max(self.usual.indexes_read());
        &self.indexes[..count]
    }

    pub fn takes_covariates(&self) -> bool {
        [&self.usual]
            .into_iter()
            .chain(&self.within_participant)
            .any(FittedEnsemble::takes_covariates)
    }

    /// Whether it looks at a participant's other trials.
    pub fn reads_peers(&self, within_participant: bool) -> bool {
        self.indexes_read(within_participant)
            .iter()
            .any(|index| index.embedding.needs_participants())
    }

    /// Predicts trials that were prepared as the training trials were.
    pub fn predict(
        &self,
        new: &Observations,
        covariates: &Frame,
        within_participant: bool,
    ) -> Result<Prediction> {
        let mut prediction = self.apply(self.ensemble(within_participant), new, covariates)?;
        let has_peers = new.has_peers();
        if within_participant && self.within_participant.is_some() && has_peers.contains(&false) {
            let alone = self.apply(&self.usual, new, covariates)?;
            replace_lone(&mut prediction.probabilities, &alone.probabilities, has_peers);
        }
        Ok(prediction)
    }

    fn apply(
        &self,
        ensemble: &FittedEnsemble,
        new: &Observations,
        covariates: &Frame,
    ) -> Result<Prediction> {
        let by_index =
            ensemble.members.iter().enumerate().into_group_map_by(|(_, member)| member.index);
        let of_index = |(index, members): (usize, Vec<(usize, &Member)>)| {
            let index = &self.indexes[index];
            let distances = index.distances(new)?;
            let features = || index.features(new, covariates);
            let vote = |(position, Member { learner, .. }): (usize, &Member)| {
                Ok((
                    position,
                    learner.predict(distances.view(), features, &self.labels, self.classes)?,
                ))
            };
            members.into_iter().map(vote).collect()
        };
        let votes: Vec<Vec<(usize, Probabilities)>> =
            by_index.into_par_iter().map(of_index).collect::<Result<_>>()?;
        let in_order = votes.into_iter().flatten().sorted_by_key(|(position, _)| *position);
        let inputs = Inputs {
            classes: self.classes,
            members: in_order.map(|(_, votes)| votes).collect(),
            covariates: ensemble.inputs.of(&new.measures, covariates)?.values,
        };
        Ok(Prediction { probabilities: ensemble.stack.predict(&inputs), votes: inputs.members })
    }
}
