//! The first pass over new trials, which settles those that get a score.

use super::batches::{Batch, TrialSource};
use super::ranges::Quantities;
use super::{Model, Scoring};
use crate::Result;
use crate::dataset::no_trials;
use crate::trial::{Exclusion, Reason};

/// The trials that get a score, in their order, and the others.
#[derive(Default)]
pub struct Screened {
    pub ids: Vec<String>,
    pub positions: Vec<usize>,
    pub unscored: Vec<Exclusion>,
}

/// A trial that could be prepared.
struct Prepared {
    position: usize,
    /// Its row among the quantities.
    row: usize,
    /// Why it gets no score all the same.
    reason: Option<Box<Reason>>,
}

/// What preparing all trials has shown.
struct AllPrepared<'a> {
    prepared: Vec<Prepared>,
    quantities: Quantities<'a>,
    excluded: Vec<Exclusion>,
}

impl Model {
    /// `participants` has a number for each trial that its participant's trials share.
    pub(super) fn screen(
        &self,
        source: &mut impl TrialSource,
        batches: &[Batch],
        participants: &[usize],
        scoring: Scoring,
    ) -> Result<Screened> {
        let AllPrepared { mut prepared, quantities, excluded } =
            self.prepare_all(source, batches, scoring)?;
        if prepared.is_empty() {
            return Err(no_trials(&excluded));
        }

        let names = &source.schema().names;
        let kind = self.preparation.kind;
        if let Some(outlier) = quantities.outlier(0..prepared.len()) {
            return Err(outlier.refusal(names, kind));
        }
        prepared.sort_unstable_by_key(|trial| participants[trial.position]);
        for own in
            prepared.chunk_by_mut(|a, b| participants[a.position] == participants[b.position])
        {
            if let Some(outlier) = quantities.outlier(own.iter().map(|trial| trial.row)) {
                own.iter_mut()
                    .for_each(|trial| trial.reason = Some(outlier.reason(names, kind).into()));
            }
        }

        prepared.sort_unstable_by_key(|trial| trial.position);
        let mut screened = Screened { unscored: excluded, ..Screened::default() };
        drop(quantities);
        for Prepared { position, reason, .. } in prepared {
            let id = source.id(position).to_owned();
            if let Some(reason) = reason {
                screened.unscored.push(Exclusion { id, position: Some(position), reason: *reason });
            } else {
                screened.ids.push(id);
                screened.positions.push(position);
            }
        }
        Ok(screened)
    }

    fn prepare_all(
        &self,
        source: &mut impl TrialSource,
        batches: &[Batch],
        scoring: Scoring,
    ) -> Result<AllPrepared<'_>> {
        let requires_peers = self.classifier.reads_peers(false);
        let mut quantities = Quantities::new(&self.ranges, source.count());
        let mut prepared = Vec::with_capacity(source.count());
        let mut excluded = Vec::new();
        for batch in batches {
            let dataset = self.prepare(batch.fetch(source)?, scoring)?;
            quantities.add(&dataset.observations, &dataset.covariates);
            for (row, has_peers) in dataset.rows.iter().zip(dataset.observations.has_peers()) {
                prepared.push(Prepared {
                    position: batch.positions[row.position],
                    row: prepared.len(),
                    reason: (requires_peers && !has_peers).then(|| Reason::TooFewTrials.into()),
                });
            }
            excluded.extend(dataset.exclusions.into_iter().map(|exclusion| Exclusion {
                position: exclusion.position.map(|own| batch.positions[own]),
                ..exclusion
            }));
        }
        // As if all had been one batch, in which personalisation comes last.
        let is_late =
            |reason: &Reason| matches!(reason, Reason::TooFewTrials | Reason::NoBaseline(_));
        excluded.sort_unstable_by_key(|one| (is_late(&one.reason), one.position));
        excluded.splice(..0, source.exclusions().iter().cloned());
        Ok(AllPrepared { prepared, quantities, excluded })
    }
}
