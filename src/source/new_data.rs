//! Files for a model to score, of which only the ids and cells are held in memory.

use std::path::Path;

use curvestack_core::internal::{Schema, TrialSource};
use curvestack_core::{Exclusion, Trial};

use super::convert::{Conversion, Factors};
use super::roles::Roles;
use super::{RawData, ReadFor, Source, sampling};
use crate::Result;
use crate::data::{Keeper, RawTrial};
use crate::work::Work;

pub struct NewData {
    trials: Vec<RawTrial>,
    keeper: Keeper,
    roles: Roles,
    factors: Factors,
    exclusions: Vec<Exclusion>,
}

impl NewData {
    /// Reads the source once. Its paths are relative to the working folder.
    pub fn read(source: Source, conversion: &Conversion, work: &Work) -> Result<Self> {
        let mut source = conversion.source(source)?;
        let columns = source.columns_for(ReadFor::Prediction)?;
        let mut keeper = Keeper::spooling();
        let RawData { training: table, exclusions, .. } =
            source.read(Path::new(""), &columns, ReadFor::Prediction, &mut keeper, work)?;
        let roles = Roles::new(&table, &source, &columns, source.key())?;
        let factors = Factors::find(conversion, &table, &roles.schema)?;
        // A factor for the times settles their unit.
        if factors.scale_time() {
            source.format.time_unit.get_or_insert_default();
        }
        sampling::check(&table.trials, &mut keeper, &source)?;
        Ok(Self { trials: table.trials, keeper, roles, factors, exclusions })
    }
}

impl TrialSource for NewData {
    fn schema(&self) -> &Schema {
        &self.roles.schema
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
        self.roles.participant(&self.trials[position])
    }

    fn samples(&self, position: usize) -> usize {
        self.trials[position].samples()
    }

    fn trial(&mut self, position: usize) -> Result<Trial> {
        let mut raw = self.keeper.fetch(&self.trials[position])?;
        self.factors.apply(&mut raw)?;
        Ok(self.roles.trial(raw))
    }
}
