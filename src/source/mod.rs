//! From a spec's files, or the simulator, to the trials that the core takes.

mod convert;
mod download;
mod files;
mod new_data;
mod roles;
mod sampling;
mod settings;
mod stored;
mod survey;

use std::path::Path;

use curvestack_core::internal::Needs;
use curvestack_core::settings::Preparation;
use curvestack_core::{Dataset, Exclusion, Trials};

use crate::data::{self, Keeper, RawTrials};
use crate::work::Work;
use crate::{Error, Result};
pub use convert::Conversion;
pub use files::FileDigest;
pub use new_data::NewData;
use roles::Roles;
pub use sampling::{FASTEST_SAMPLING, SLOWEST_SAMPLING};
pub use settings::{
    Channels, Columns, Content, DatasetKind, Format, JoinSettings, Origin, ReadFor, Source, Start,
};
pub use survey::SurveyData;
#[cfg(feature = "collect")]
pub use survey::each_log;

/// A source's trials as the readers give them.
struct RawData {
    training: RawTrials,
    test: Option<RawTrials>,
    /// What was left out before it became a trial.
    exclusions: Vec<Exclusion>,
    files: Vec<FileDigest>,
    survey: Option<SurveyData>,
}

/// A source's trials, prepared.
pub struct Loaded {
    pub dataset: Dataset,
    /// The files that were read.
    pub files: Vec<FileDigest>,
    /// If the trials are a survey's items: the whole survey, rated or not.
    pub survey: Option<SurveyData>,
}

impl Source {
    /// Reads and prepares the trials. Paths are relative to `folder`.
    pub fn load(
        &self,
        folder: &Path,
        read_for: ReadFor,
        preparation: &Preparation,
        needs: Needs,
        work: &Work,
    ) -> Result<Loaded> {
        let columns = self.columns_for(read_for)?;
        let mut keeper = Keeper::default();
        let RawData { training, test, exclusions, files, survey } =
            self.read(folder, &columns, read_for, &mut keeper, work)?;
        let count = training.trials.len() + test.as_ref().map_or(0, |test| test.trials.len());
        preparation.require_memory(self.kind(), [count, training.channels.len()], needs)?;
        let mut convert =
            |table: RawTrials, columns: &Columns, key, exclusions| -> Result<Trials> {
                sampling::check(&table.trials, &mut keeper, self)?;
                let roles = Roles::new(&table, self, columns, key)?;
                let trials = table.trials.into_iter().map(|raw| roles.trial(raw)).collect();
                Ok(Trials::with_schema(roles.schema, trials, exclusions))
            };
        let training = convert(training, &columns, self.key(), exclusions)?;
        let test = test.map(|test| convert(test, &columns, "test_path", Vec::new())).transpose()?;
        Ok(Loaded { dataset: Dataset::prepare(training, test, preparation, needs)?, files, survey })
    }

    /// The columns to read. A stimulus matters only beside its label, and a test file is the only fold.
    fn columns_for(&self, read_for: ReadFor) -> Result<Columns> {
        let columns = self.columns_in_effect();
        match read_for {
            ReadFor::Learning { .. } if columns.label.is_none() => Err(Error::input(
                "`label` is missing",
            )
            .help("name the column with each trial's class; `features` and `distances` need none")
            .key("label")),
            ReadFor::Learning { fold_column } => {
                let fold = fold_column.filter(|_| self.test_path.is_none()).map(str::to_owned);
                Ok(Columns { fold, ..columns })
            }
            ReadFor::Description | ReadFor::Prediction => {
                Ok(Columns { label: None, stimulus: None, ..columns })
            }
        }
    }

    fn read(
        &self,
        folder: &Path,
        columns: &Columns,
        read_for: ReadFor,
        keeper: &mut Keeper,
        work: &Work,
    ) -> Result<RawData> {
        let request = files::request(self, columns, folder)?;
        let (training, survey) = match (&self.content, &self.origin) {
            (Content::Survey(settings), _) => {
                let (survey, items) =
                    SurveyData::with_items(self, settings, folder, read_for, work)?;
                (items, Some(survey))
            }
            (Content::Trials(_), Origin::Simulated(simulation)) => (simulation.trials(), None),
            (Content::Trials(_), _) => return self.read_files(folder, &request, keeper, work),
        };
        for column in request.cells() {
            training.column(&column.name).map_err(|error| error.key(column.key))?;
        }
        let exclusions = survey.iter().flat_map(|survey| survey.exclusions.clone()).collect();
        let files = survey.iter().flat_map(|survey| survey.files.clone()).collect();
        Ok(RawData { training, test: None, exclusions, files, survey })
    }

    fn read_files(
        &self,
        folder: &Path,
        request: &data::Request,
        keeper: &mut Keeper,
        work: &Work,
    ) -> Result<RawData> {
        let find_test =
            |pattern| data::files(folder, pattern).map_err(|error| error.key("test_path"));
        let test_files = self.test_path.as_deref().map(find_test).transpose()?;
        let (pattern, training_files) = files::find(self, folder, work)?;
        let (training, digest) = files::read(&pattern, &training_files, request, keeper)?;
        let mut read = RawData {
            training,
            test: None,
            exclusions: Vec::new(),
            files: vec![digest],
            survey: None,
        };
        if let Some((pattern, test_files)) = self.test_path.as_ref().zip(test_files) {
            let (test, digest) = files::read(pattern, &test_files, request, keeper)?;
            read.test = Some(test);
            read.files.push(digest);
        }
        let joined = self
            .columns
            .join
            .iter()
            .map(|join| FileDigest::of(&join.path, &[folder.join(&join.path)]));
        read.files.extend(joined);
        Ok(read)
    }
}
