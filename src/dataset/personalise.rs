//! Personalises every measure of a file's trials.

use std::collections::HashMap;

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::prepare::{Prepared, Sifted};
use super::{Exclusion, Personalise};
use crate::curve::personalise::{PositionMeans, Regression, z_scores};
use crate::lenient::Text;
use crate::numeric::stats::mean;

/// What personalisation by baseline learnt from the training file, for each measure.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Personaliser(Vec<Correction>);

#[derive(Debug, Clone, Serialize, Deserialize)]
struct Correction {
    positions: Option<PositionMeans>,
    regression: Regression,
}

impl Personaliser {
    pub fn fit(method: Option<&Personalise>, training: &Sifted) -> Self {
        let Some(Personalise::Baseline { baseline, position, .. }) = method else {
            return Self::default();
        };
        let baselines = Baselines::new(baseline, &training.baselines);
        let fit = |measure: usize| {
            let classified = training.trials.iter().map(|trial| (PositionMeans::CLASSIFIED, trial));
            let others = training.baselines.iter().map(|trial| (&*trial.question, trial));
            let answers = classified
                .chain(others)
                .map(|(question, trial)| ((question, &*trial.position), trial.measures[measure]));
            let positions = position.is_some().then(|| PositionMeans::fit(answers));
            let pair = |trial| baselines.regression_row(trial, measure, positions.as_ref()).ok();
            let (predictors, targets): (Vec<_>, Vec<_>) =
                training.trials.iter().filter_map(pair).unzip();
            Correction { regression: Regression::fit(&predictors, &targets), positions }
        };
        Self((0..training.measures.len()).map(fit).collect())
    }

    /// Fills in the personalised measures, and excludes the trials that can have none.
    pub fn apply(&self, method: Option<&Personalise>, part: &mut Sifted) {
        let outcomes: Vec<_> = match method {
            None => return,
            Some(Personalise::WithinParticipant {}) => {
                within_participant(&part.trials).into_iter().map(Ok).collect()
            }
            Some(Personalise::Baseline { baseline, .. }) => {
                let baselines = Baselines::new(baseline, &part.baselines);
                part.trials.iter().map(|trial| self.residuals(trial, &baselines)).collect()
            }
        };
        for (trial, outcome) in std::mem::take(&mut part.trials).into_iter().zip(outcomes) {
            match outcome {
                Ok(personalised) => part.trials.push(Prepared { personalised, ..trial }),
                Err(reason) => part.exclusions.push(Exclusion { id: trial.row.id, reason }),
            }
        }
    }

    fn residuals(&self, trial: &Prepared, baselines: &Baselines) -> Result<Vec<f64>, String> {
        let residual = |(measure, Correction { positions, regression }): (usize, &Correction)| {
            let (predictors, target) =
                baselines.regression_row(trial, measure, positions.as_ref())?;
            Ok(regression.residual(&predictors, target))
        };
        self.0.iter().enumerate().map(residual).collect()
    }
}

/// Each trial's z-scores among its participant's trials.
fn within_participant(trials: &[Prepared]) -> Vec<Vec<f64>> {
    let mut outcomes = vec![Vec::new(); trials.len()];
    let participants = (0..trials.len()).into_group_map_by(|&at| &trials[at].row.participant);
    for own in participants.values() {
        let column =
            |measure| z_scores(&own.iter().map(|&at| trials[at].measures[measure]).collect_vec());
        let columns = (0..trials[own[0]].measures.len()).map(column).collect_vec();
        for (nth, &at) in own.iter().enumerate() {
            outcomes[at] = columns.iter().map(|column| column[nth]).collect();
        }
    }
    outcomes
}

/// The baseline trials of one file.
struct Baselines<'a> {
    questions: &'a [Text],
    by_participant_and_question: HashMap<(Option<&'a str>, &'a str), Vec<&'a Prepared>>,
}

impl<'a> Baselines<'a> {
    fn new(questions: &'a [Text], trials: &'a [Prepared]) -> Self {
        let key = |trial: &&'a Prepared| (trial.row.participant.as_deref(), &*trial.question);
        Self { questions, by_participant_and_question: trials.iter().into_group_map_by(key) }
    }

    /// A trial's predictors and target for one measure, or why it has none.
    fn regression_row(
        &self,
        trial: &Prepared,
        measure: usize,
        positions: Option<&PositionMeans>,
    ) -> Result<(Vec<f64>, f64), String> {
        let value = |trial: &Prepared| {
            trial.measures[measure]
                - positions.map_or(0.0, |p| p.get(&trial.question, &trial.position))
        };
        let baseline = |Text(question): &Text| {
            let key = (trial.row.participant.as_deref(), question.as_str());
            let own = self.by_participant_and_question.get(&key).into_iter().flatten();
            mean(own.map(|trial| value(trial)))
                .ok_or_else(|| format!("the participant lacks the baseline question {question}"))
        };
        let each: Vec<f64> = self.questions.iter().map(baseline).collect::<Result<_, _>>()?;
        let predictors = if positions.is_some() { Vec::from_iter(mean(each)) } else { each };
        Ok((predictors, value(trial)))
    }
}
