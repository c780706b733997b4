//! The whole procedure on shuffled labels.

use itertools::Itertools;
use rand::seq::SliceRandom;

use super::{ByScore, CrossValidation, Design, FoldSettings, Protocol, SELECTED, Score, Scores};
use crate::Result;
use crate::cache::{Category, Key};
use crate::context::Context;
use crate::dataset::{Row, Target};
use crate::numeric::random::stream;

/// How the permutation test moves the labels.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Shuffling {
    /// Among each participant's trials.
    WithinParticipants,
    /// Among the participants, who each have one; among the trials, where none are named.
    BetweenParticipants,
    /// Among the stimuli, to which they belong.
    BetweenStimuli,
}

impl Shuffling {
    /// The words in `permutation_test.csv`.
    pub fn name(self) -> &'static str {
        match self {
            Self::WithinParticipants => "within participants",
            Self::BetweenParticipants => "between participants",
            Self::BetweenStimuli => "between stimuli",
        }
    }
}

/// How often shuffled labels did as well as the real ones.
#[derive(Debug, Clone)]
pub struct PermutationTest {
    /// The number of shuffles.
    pub count: usize,
    /// How the labels moved.
    pub shuffling: Shuffling,
    /// For each score of `selected`, the p-value.
    pub p_values: ByScore<f64>,
}

/// A study to run again and again with its labels shuffled.
pub struct Permutations<'a> {
    validation: CrossValidation<'a>,
    protocol: Protocol,
    folds: &'a FoldSettings,
    rows: &'a [Row],
    target: &'a Target,
    /// Stands for all that the permutations have in common.
    key: Key,
}

impl<'a> Permutations<'a> {
    /// `folds`, `rows` and `labels` are what the study's design was made from.
    pub fn new(
        validation: CrossValidation<'a>,
        protocol: Protocol,
        folds: &'a FoldSettings,
        rows: &'a [Row],
        target: &'a Target,
    ) -> Self {
        let experiment = validation.experiment;
        let data = validation.observations;
        let matrices = validation.matrices();
        let weak = experiment
            .weak
            .iter()
            .map(|weak| (matrices.key(weak.metric), &weak.learner))
            .collect_vec();
        let ensembles = experiment.ensembles.iter().map(|e| {
            (
                &e.learner,
                &e.pool,
                e.select,
                e.measures,
                e.scalar_inputs().of(&data.measures, validation.covariates).ok(),
            )
        });
        let division = (
            folds,
            rows.iter()
                .map(|row| (&row.participant, &row.stimulus, &row.fold, row.copy_of))
                .collect_vec(),
            target.of_rows(),
            target.positive(),
        );
        Self {
            validation,
            protocol,
            folds,
            rows,
            target,
            key: Key::new(
                Category::Permutations,
                &(
                    weak,
                    ensembles.collect_vec(),
                    experiment.has_alone,
                    validation.covariates,
                    protocol,
                    division,
                ),
            ),
        }
    }

    pub(crate) fn key(&self, number: usize) -> Key {
        Key::new(Category::Permutations, &(self.key, number as u64))
    }

    /// The scores of `selected` under one shuffle. Only they and the matrices are cached.
    pub fn scores(&self, number: usize, context: &Context) -> Result<ByScore<f64>> {
        context.cache.remember(self.key(number), || {
            let target = self.target.with_rows(self.shuffled(number));
            let design = Design::new(
                self.folds,
                self.rows,
                self.validation.observations.training_rows,
                &target,
            )?;
            let inner = context.for_permutation();
            let outcomes = CrossValidation { design: &design, ..self.validation }.evaluate(
                &target,
                &[self.protocol],
                false,
                &inner,
            )?;
            context.record(|ledger| ledger.trees_fitted += inner.ledger().trees_fitted);
            Ok(outcomes[0].model(SELECTED).expect("it is always there").scores.means.clone())
        })
    }

    /// For each score, the share of shuffles that did at least as well, counting the real labels as one.
    pub fn test(
        &self,
        count: usize,
        observed: &Scores,
        context: &Context,
    ) -> Result<PermutationTest> {
        context.progress.begin("permutations", count as u64);
        let all: Vec<_> = (0..count)
            .map(|number| self.scores(number, context).inspect(|_| context.progress.advance(1)))
            .collect::<Result<_>>()?;
        let p_values = Score::each(|score| {
            let observed = observed.get(score)?;
            let sign = if score == Score::Brier { -1.0 } else { 1.0 };
            let as_good = all.iter().filter(|scores| {
                scores.get(&score).is_none_or(|value| sign * (value - observed) >= -1e-12)
            });
            Some((1 + as_good.count()) as f64 / (1 + count) as f64)
        });
        Ok(PermutationTest { count, shuffling: self.shuffling(), p_values })
    }

    /// Where the label lives, and so how it is shuffled.
    pub fn shuffling(&self) -> Shuffling {
        let grouping = &self.validation.design.grouping;
        let has_one_label =
            |rows: &Vec<usize>| rows.iter().map(|&row| self.target.of_rows()[row]).all_equal();
        let units = grouping.units.groups(0..self.rows.len());
        let stimuli = grouping.stimuli.as_ref().map(|stimuli| stimuli.groups(0..self.rows.len()));
        let repeated = stimuli.filter(|stimuli| stimuli.len() < self.rows.len());
        match (units.iter().all(has_one_label), repeated) {
            (true, Some(stimuli)) if stimuli.len() <= units.len() => Shuffling::BetweenStimuli,
            (true, _) => Shuffling::BetweenParticipants,
            (false, Some(_)) => Shuffling::BetweenStimuli,
            (false, None) => Shuffling::WithinParticipants,
        }
    }

    /// No label moves between the training file and the test file, and a copy keeps its original's.
    fn shuffled(&self, number: usize) -> Vec<usize> {
        let grouping = &self.validation.design.grouping;
        let real = self.target.of_rows();
        let mut labels = real.to_vec();
        let shuffling = self.shuffling();
        let mut rng = stream(&("permutation", self.folds.seeds[0], number as u64));
        let split = self.validation.observations.training_rows;
        for rows in [0..split, split..labels.len()] {
            let each_row = |own: Vec<usize>| own.into_iter().map(|row| vec![row]).collect();
            let pools = match (shuffling, &grouping.stimuli) {
                (Shuffling::BetweenStimuli, Some(stimuli)) => vec![stimuli.groups(rows)],
                (Shuffling::WithinParticipants, _) => {
                    grouping.units.groups(rows).into_iter().map(each_row).collect()
                }
                _ => vec![grouping.units.groups(rows)],
            };
            for labelled in pools {
                let mut sources = labelled.iter().collect_vec();
                sources.shuffle(&mut rng);
                for (own, source) in labelled.iter().zip(sources) {
                    own.iter()
                        .zip(source.iter().cycle())
                        .for_each(|(&row, &from)| labels[row] = real[from]);
                }
            }
        }
        let original =
            |row: usize| self.rows[row].copy_of.filter(|&first| real[first] == real[row]);
        (0..labels.len()).map(|row| labels[original(row).unwrap_or(row)]).collect()
    }
}
