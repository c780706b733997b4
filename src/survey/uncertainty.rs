//! The uncertainty model, fitted on all rated items and applied to every item of the survey.

use curvestack_core::Study;
use curvestack_core::internal::{Inputs, Objective, Scorer};
use curvestack_core::results::Outcome;
use itertools::Itertools;

use super::prevalence::{Corrector, Share};
use super::{Survey, UNCERTAINTY};
use crate::{Error, Result};

/// What the uncertainty model makes of a survey.
#[derive(Debug, Clone)]
pub struct Uncertainty {
    /// The coefficient of each standardised feature that was kept, the largest in size first.
    pub coefficients: Vec<(String, f64)>,
    /// The intercept.
    pub intercept: f64,
    /// For each of the survey's rows, the probability that it was uncertain, if it is scored.
    pub probabilities: Vec<Option<f64>>,
    /// The share of uncertain items of each participant.
    pub by_participant: Vec<Share>,
    /// The share of uncertain participants on each item.
    pub by_item: Vec<Share>,
}

impl Uncertainty {
    /// `outcome` gives the model's error rates, from the same `study`.
    pub fn of(survey: &Survey, study: &Study, outcome: &Outcome) -> Result<Self> {
        let rows = &study.dataset.rows;
        let missing = || Error::failure("the experiment has no uncertainty model");
        let model = study
            .experiment
            .ensembles
            .iter()
            .find(|ensemble| ensemble.id == UNCERTAINTY)
            .ok_or_else(missing)?;
        let inputs = |covariates| Inputs { classes: 2, members: Vec::new(), covariates };
        let training =
            inputs(study.dataset.personalised_measures().select(&model.measure_set)?.values);
        let problem = &study.design.whole;
        let (stack, _) =
            model.learner.tune(&training, problem, Objective::Brier)?.fit(&training, problem)?;
        let (intercept, slopes) = stack.logistic().ok_or_else(missing)?.log_odds();
        let kept = model
            .measure_set
            .iter()
            .zip(slopes)
            .filter_map(|(name, slope)| Some((name.clone(), slope?)));
        let coefficients = kept.sorted_by(|a, b| b.1.abs().total_cmp(&a.1.abs())).collect();

        // The classes are `certain` and `uncertain`, in that order.
        let all = survey
            .item_features
            .select(&model.measure_set)
            .map_err(|error| error.help("the uncertainty model reads item features only"))?;
        let chunks = all.values.axis_chunks_iter(ndarray::Axis(0), 4096);
        let all = chunks
            .flat_map(|features| stack.predict(&inputs(features.to_owned())).column(1).to_vec());
        let probabilities = survey
            .rows
            .iter()
            .zip(all)
            .map(|(row, p)| row.unscored.is_none().then_some(p))
            .collect_vec();

        // One seed's folds hold each rated item once.
        let held_out = Scorer::new(&study.design, &study.target)
            .repeats(UNCERTAINTY, &outcome.model(UNCERTAINTY).ok_or_else(missing)?.probabilities)
            .remove(0);
        let cases = held_out
            .iter()
            .flat_map(|fold| &fold.cases)
            .map(|case| (&rows[case.row].participant, (case.truth == 1, case.predicted == 1)));
        let by_participant =
            cases.into_group_map().into_iter().sorted_by_key(|(participant, _)| *participant);
        let mut corrector = Corrector::new(&by_participant.map(|(_, cases)| cases).collect_vec());
        let mut shares = |count: usize, group: fn(&crate::survey::ItemRow) -> usize| {
            let mut tallies = vec![(0, 0); count];
            for (row, p) in
                survey.rows.iter().zip(&probabilities).filter_map(|(row, p)| Some((row, (*p)?)))
            {
                tallies[group(row)] =
                    (tallies[group(row)].0 + usize::from(p >= 0.5), tallies[group(row)].1 + 1);
            }
            tallies.into_iter().map(|(flagged, scored)| corrector.share(flagged, scored)).collect()
        };
        let by_participant = shares(survey.participants.len(), |row| row.participant);
        let by_item = shares(survey.items.len(), |row| row.item);
        Ok(Self { coefficients, intercept, probabilities, by_participant, by_item })
    }
}
