//! The whole procedure on shuffled labels.

use itertools::Itertools;
use rand::seq::SliceRandom;

use super::{Design, FoldSettings, Protocol, SELECTED, Score, Scores, Study};
use crate::Result;
use crate::cache::{Key, Shelf};
use crate::dataset::{Labels, Row};
use crate::numeric::random::stream;
use crate::work::Work;

/// A study to run again and again with its labels shuffled.
pub struct Permutations<'a> {
    study: Study<'a>,
    protocol: Protocol,
    folds: &'a FoldSettings,
    rows: &'a [Row],
    labels: &'a Labels,
    /// Stands for all that the permutations have in common.
    key: Key,
}

impl<'a> Permutations<'a> {
    /// `folds`, `rows` and `labels` are what the study's design was made from.
    pub fn new(
        study: Study<'a>,
        protocol: Protocol,
        folds: &'a FoldSettings,
        rows: &'a [Row],
        labels: &'a Labels,
    ) -> Self {
        let (experiment, data) = (study.experiment, study.observations);
        let matrices = study.matrices();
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
                e.covariates(&data.measures, study.covariates).ok(),
            )
        });
        let division = (
            folds,
            &data.participants,
            rows.iter().map(|row| &row.fold).collect_vec(),
            &labels.of_row,
            labels.positive,
        );
        Self {
            study,
            protocol,
            folds,
            rows,
            labels,
            key: Key::new(
                Shelf::Permutations,
                &(weak, ensembles.collect_vec(), protocol, division),
            ),
        }
    }

    pub(crate) fn key(&self, number: usize) -> Key {
        Key::new(Shelf::Permutations, &(self.key, number as u64))
    }

    /// The scores of `selected` under one shuffle. Only they and the matrices are cached.
    pub fn scores(&self, number: usize, work: &Work) -> Result<[Option<f64>; 7]> {
        work.cache.remember(self.key(number), || {
            let labels = Labels { of_row: self.shuffled(number), ..self.labels.clone() };
            let design =
                Design::new(self.folds, self.rows, self.study.observations.training_rows, &labels)?;
            let inner = Work::new(work.cache.only(Shelf::Matrices), &crate::work::Silent);
            let outcomes = Study { design: &design, ..self.study }.evaluate(
                &labels,
                &[self.protocol],
                false,
                &inner,
            )?;
            work.record(|ledger| ledger.trees_fitted += inner.ledger().trees_fitted);
            Ok(outcomes[0].model(SELECTED).expect("it is always there").scores.means)
        })
    }

    /// For each score, the share of shuffles that did at least as well, counting the real labels as one.
    pub fn p_values(
        &self,
        count: usize,
        observed: &Scores,
        work: &Work,
    ) -> Result<[Option<f64>; 7]> {
        work.progress.begin("permutations", count as u64);
        let all: Vec<_> = (0..count)
            .map(|number| self.scores(number, work).inspect(|_| work.progress.advance(1)))
            .collect::<Result<_>>()?;
        Ok(Score::ALL.map(|score| {
            let (observed, sign) =
                (observed.get(score)?, if score == Score::Brier { -1.0 } else { 1.0 });
            let as_good = all.iter().filter(|scores| {
                scores[score as usize].is_none_or(|value| sign * (value - observed) >= -1e-12)
            });
            Some((1 + as_good.count()) as f64 / (1 + count) as f64)
        }))
    }

    /// Whether each participant has one label, which then moves between participants.
    pub fn is_between_participants(&self) -> bool {
        self.units(0..self.rows.len())
            .iter()
            .all(|own| own.iter().map(|&row| self.labels.of_row[row]).all_equal())
    }

    /// Each participant's rows; each row, where none are named.
    fn units(&self, rows: std::ops::Range<usize>) -> Vec<Vec<usize>> {
        let unit = |&row: &usize| self.study.observations.unit(row);
        rows.into_group_map_by(unit).into_values().sorted().collect()
    }

    /// No label moves between the training file and the test file.
    fn shuffled(&self, number: usize) -> Vec<usize> {
        let (mut labels, mut rng) = (
            self.labels.of_row.clone(),
            stream(&("permutation", self.folds.seeds[0], number as u64)),
        );
        let (split, is_between) =
            (self.study.observations.training_rows, self.is_between_participants());
        for units in [0..split, split..labels.len()].map(|rows| self.units(rows)) {
            let pools = if is_between {
                vec![units]
            } else {
                units
                    .into_iter()
                    .map(|own| own.into_iter().map(|row| vec![row]).collect())
                    .collect()
            };
            for bearers in pools {
                let mut drawn =
                    bearers.iter().map(|rows: &Vec<usize>| labels[rows[0]]).collect_vec();
                drawn.shuffle(&mut rng);
                bearers
                    .iter()
                    .zip(drawn)
                    .for_each(|(rows, label)| rows.iter().for_each(|&row| labels[row] = label));
            }
        }
        labels
    }
}
