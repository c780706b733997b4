//! The training trials or the test trials, measured and sorted by what becomes of them.

use itertools::Itertools;
use rayon::prelude::*;

use super::measure::{Disposition, Measured, Measurer};
use super::preparation::{MEASURED_BYTES, Preparation};
use crate::curve::personalise::FEWEST_TRIALS;
use crate::curve::{self, PositiveSide, Repairs};
use crate::error::excerpt;
use crate::trial::{Exclusion, Reason, Schema, Trials};
use crate::{Error, Result, memory};

/// Trials that are measured at once. Only so many are held in two forms.
const CHUNK: usize = 4096;

pub struct Part {
    pub schema: Schema,
    pub trials: Vec<Measured>,
    /// Trials that serve personalisation only.
    pub baselines: Vec<Measured>,
    pub exclusions: Vec<Exclusion>,
    pub repairs: Repairs,
}

impl Part {
    pub fn measure(trials: Trials, settings: &Preparation, side: PositiveSide) -> Result<Self> {
        settings.check(trials.schema.has_participants)?;
        let bytes = (trials.trials.len() * MEASURED_BYTES) as f64;
        memory::require_more(bytes, "keep fewer trials")?;
        trials.check()?;
        let Trials { schema, trials, exclusions } = trials;
        let measurer = Measurer::new(&schema, settings, side)?;
        let measure = |(position, trial)| {
            let mut repairs = Repairs::default();
            (measurer.measure(position, trial, &mut repairs), repairs)
        };
        let mut part = Self {
            schema: schema.clone(),
            trials: Vec::with_capacity(trials.len()),
            baselines: Vec::new(),
            exclusions,
            repairs: Repairs::default(),
        };
        for chunk in &trials.into_iter().enumerate().chunks(CHUNK) {
            let measured: Vec<_> = chunk.collect_vec().into_par_iter().map(measure).collect();
            for (trial, repairs) in measured {
                part.repairs += repairs;
                match trial? {
                    Disposition::Analysed(trial) => part.trials.push(trial),
                    Disposition::Baseline(trial) => part.baselines.push(trial),
                    Disposition::Excluded(exclusion) => part.exclusions.push(exclusion),
                }
            }
        }
        Ok(part)
    }

    pub fn measure_names(&self) -> Vec<String> {
        [curve::measure_names(self.schema.channels.len()), self.schema.measures.clone()].concat()
    }

    pub fn append(&mut self, other: Self) {
        self.trials.extend(other.trials);
        self.exclusions.extend(other.exclusions);
        self.repairs += other.repairs;
    }

    pub fn ids(&mut self) -> impl Iterator<Item = &mut String> {
        let kept = self.trials.iter_mut().map(|trial| &mut trial.row.id);
        kept.chain(self.exclusions.iter_mut().map(|exclusion| &mut exclusion.id))
    }

    /// Excludes the participants who have too few trials to compare within.
    pub fn exclude_lone_trials(&mut self) {
        let trials = self.trials.iter().filter_map(|trial| trial.row.participant.clone()).counts();
        let is_lone = |trial: &mut Measured| {
            trial.row.participant.as_ref().is_some_and(|name| trials[name] < FEWEST_TRIALS)
        };
        let lone = self.trials.extract_if(.., is_lone);
        self.exclusions.extend(lone.map(|trial| trial.excluded(Reason::TooFewTrials)));
    }

    pub fn require_trials(&self) -> Result<()> {
        match self.trials.is_empty() {
            true => Err(no_trials(&self.exclusions).key(self.schema.names.key)),
            false => Ok(()),
        }
    }
}

/// The error for data of which nothing is left.
pub fn no_trials(exclusions: &[Exclusion]) -> Error {
    let Some(Exclusion { id, reason, .. }) = exclusions.first() else {
        return Error::input("the data holds no trials");
    };
    let count = exclusions.len();
    Error::input(format!("all {count} trials were excluded, such as `{}`: {reason}", excerpt(id)))
}
