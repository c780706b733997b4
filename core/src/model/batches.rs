//! New trials, taken a batch at a time so that few are in memory.

use itertools::Itertools;

use crate::Result;
use crate::trial::{Exclusion, Schema, Trial, Trials};

/// The memory that the work on one batch should take.
const BATCH_BYTES: usize = 32 << 20;
/// What a sample's number takes while it is read, cleaned and filled in.
const SAMPLE_BYTES: usize = 24;

/// Trials that can be fetched in any order, and more than once.
pub trait TrialSource {
    /// What the trials have in common.
    fn schema(&self) -> &Schema;

    /// What the source has left out already.
    fn exclusions(&self) -> &[Exclusion];

    /// The number of trials.
    fn count(&self) -> usize;

    /// What results call a trial.
    fn id(&self, position: usize) -> &str;

    /// Who made a trial.
    fn participant(&self, position: usize) -> Option<&str>;

    /// How long a trial is, which is known without fetching it.
    fn samples(&self, position: usize) -> usize;

    /// Fetches a trial.
    fn trial(&mut self, position: usize) -> Result<Trial>;
}

impl TrialSource for &Trials {
    fn schema(&self) -> &Schema {
        &self.schema
    }

    fn exclusions(&self) -> &[Exclusion] {
        &self.exclusions
    }

    fn count(&self) -> usize {
        self.trials.len()
    }

    fn id(&self, position: usize) -> &str {
        &self.trials[position].id
    }

    fn participant(&self, position: usize) -> Option<&str> {
        self.trials[position].participant.as_deref()
    }

    fn samples(&self, position: usize) -> usize {
        self.trials[position].curve.samples()
    }

    fn trial(&mut self, position: usize) -> Result<Trial> {
        Ok(self.trials[position].clone())
    }
}

/// Some of a source's trials.
#[derive(Default)]
pub struct Batch {
    /// Their positions, of which each participant's rise.
    pub positions: Vec<usize>,
    /// The memory that the work on them takes.
    pub bytes: usize,
}

impl Batch {
    pub fn fetch(&self, source: &mut impl TrialSource) -> Result<Trials> {
        let trials = self.positions.iter().map(|&position| source.trial(position)).try_collect()?;
        Ok(Trials::with_schema(source.schema().clone(), trials, Vec::new()))
    }
}

/// For each trial, the position of its participant's first; its own, if it has no participant.
pub fn first_of_participant(source: &impl TrialSource) -> Vec<usize> {
    let mut firsts = std::collections::HashMap::new();
    let first = |position| match source.participant(position) {
        Some(name) => *firsts.entry(name).or_insert(position),
        None => position,
    };
    (0..source.count()).map(first).collect()
}

/// Divides the trials into batches. Those of one `group` stay together, however many they are.
/// The work on one trial takes `trial_bytes` beside its samples.
pub fn divide(
    source: &impl TrialSource,
    group: impl Fn(usize) -> usize,
    trial_bytes: usize,
) -> Vec<Batch> {
    let sample_bytes = SAMPLE_BYTES * (1 + source.schema().channels.len());
    let positions = (0..source.count()).sorted_by_key(|&position| group(position)).collect_vec();
    let mut batches: Vec<Batch> = Vec::new();
    for own in positions.chunk_by(|&a, &b| group(a) == group(b)) {
        let samples: usize = own.iter().map(|&position| source.samples(position)).sum();
        let bytes = own.len() * trial_bytes + samples * sample_bytes;
        let batch = match batches.last_mut() {
            Some(last) if last.bytes + bytes <= BATCH_BYTES => last,
            _ => batches.push_mut(Batch::default()),
        };
        batch.positions.extend(own);
        batch.bytes += bytes;
    }
    batches
}
