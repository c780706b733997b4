//! The ways in which curves are laid out in a file.

#[cfg(feature = "collect")]
mod collector;
mod identity;
mod join;
pub(super) mod jspsych;
mod lists;
mod long;
pub(super) mod mousetracker;
pub(super) mod qualtrics;
mod ts;
mod wide;

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use curvestack_core::internal::{default_channel_names, list, memory};
use encoding_rs::Encoding;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::number::{Decimal, Numbers, TimeUnit};
use super::table::Table;
use super::{Keeper, RawTrials};
use crate::{Error, Result};
pub use join::Join;
pub(super) use lists::parse_list;
pub use ts::TS_LABEL;

/// How a file holds its curves.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Layout {
    /// One row per sample.
    Long,
    /// One row per trial; a cell holds a list of samples.
    Lists,
    /// One row per trial; a column per time point, or per channel and step.
    Wide,
    /// The text format of the UEA and UCR archives.
    Ts,
    /// MouseTracker's `.mt` files.
    Mousetracker,
    /// Exports of Mathur and Reichling's tracker for Qualtrics.
    Qualtrics,
    /// jsPsych's mouse-tracking extension, as CSV or JSON.
    Jspsych,
    /// The database of `curvestack collect`.
    Collector,
    /// The files of the uncertainty paper's LimeSurvey tracker.
    Limesurvey,
}

impl Layout {
    /// Whether the spec says where the samples are, and in which unit. Other layouts are one tracker's.
    pub fn has_free_samples(self) -> bool {
        matches!(self, Self::Long | Self::Lists | Self::Wide | Self::Ts)
    }
}

/// A column that the spec names.
#[derive(Debug, Clone)]
pub struct Column {
    /// The key of the spec that names it.
    pub key: &'static str,
    /// The name as the spec has it.
    pub name: String,
}

/// What to read from the files.
#[derive(Debug, Clone)]
pub struct Request {
    /// How the files hold their curves.
    pub layout: Layout,
    /// The columns that tell trials apart. Without any, trials are numbered.
    pub id: Vec<Column>,
    /// The times of the samples. Without it, samples are numbered.
    pub time: Option<Column>,
    /// Each channel's name and column. Layouts that can find their channels need none.
    pub channels: Vec<(String, Column)>,
    /// The columns to keep for each trial as they are.
    pub texts: Vec<Column>,
    /// The columns to keep for each trial, with their numbers in plain notation.
    pub numbers: Vec<Column>,
    /// The columns to keep for each trial as milliseconds.
    pub times: Vec<Column>,
    /// The unit of the times.
    pub time_unit: TimeUnit,
    /// The decimal mark, if the spec gives it.
    pub decimal: Option<Decimal>,
    /// The text encoding, if the spec gives it.
    pub encoding: Option<&'static Encoding>,
    /// The sheet or R object, if the spec names it.
    pub table: Option<String>,
    /// A second table for the columns that the files lack.
    pub join: Option<Join>,
}

impl Request {
    /// The columns to keep for each trial.
    pub fn cells(&self) -> impl Iterator<Item = &Column> {
        self.texts.iter().chain(&self.numbers).chain(&self.times)
    }

    /// A request for nothing but these columns.
    pub fn for_columns(texts: Vec<Column>) -> Self {
        Self {
            layout: Layout::Long,
            id: Vec::new(),
            time: None,
            channels: Vec::new(),
            texts,
            numbers: Vec::new(),
            times: Vec::new(),
            time_unit: TimeUnit::default(),
            decimal: None,
            encoding: None,
            table: None,
            join: None,
        }
    }

    /// A request for nothing but these columns, from a file that was saved in the same way.
    pub fn only(&self, texts: Vec<Column>) -> Self {
        Self {
            time_unit: self.time_unit,
            decimal: self.decimal,
            encoding: self.encoding,
            ..Self::for_columns(texts)
        }
    }

    pub(super) fn column_names(&self) -> impl Iterator<Item = &str> {
        let samples = self.time.iter().chain(self.channels.iter().map(|(_, column)| column));
        let own: &[&str] = match self.layout {
            Layout::Mousetracker => &[mousetracker::SUBJECT],
            Layout::Qualtrics => &qualtrics::SAMPLES,
            Layout::Jspsych => &[jspsych::SAMPLES],
            _ => &[],
        };
        self.id
            .iter()
            .chain(self.cells())
            .chain(samples)
            .map(|column| column.name.as_str())
            .chain(own.iter().copied())
    }

    pub(super) fn numbers(&self, usual: Decimal) -> Numbers {
        Numbers::new(self.decimal, usual, self.time_unit)
    }

    /// The positions of the time column and of each channel's.
    pub(super) fn sample_columns(&self, table: &Table) -> Result<(Option<usize>, Vec<usize>)> {
        let time = self.time.as_ref().map(|column| table.find(column)).transpose()?;
        let channels = self.channels.iter().map(|(_, column)| table.find(column));
        Ok((time, channels.collect::<Result<_>>()?))
    }

    /// No trials yet, with the requested cells and channels.
    fn no_trials(&self) -> RawTrials {
        RawTrials {
            channels: self.channels.iter().map(|(name, _)| name.clone()).collect(),
            columns: self.cells().map(|column| column.name.clone()).collect(),
            ..RawTrials::default()
        }
    }
}

/// Reads the trials of all files, in the natural order of their ids, so that the order of the
/// rows does not matter.
pub fn read(files: &[PathBuf], request: &Request, keeper: &mut Keeper) -> Result<RawTrials> {
    let mut all = request.no_trials();
    for (position, file) in files.iter().enumerate() {
        let part = read_file(file, request, keeper)?;
        if position > 0 && part.channels != all.channels {
            let found = list(&part.channels);
            let expected = list(&all.channels);
            let message = format!("expected the channels {expected}, found {found}");
            return Err(Error::input(message).at(file.display()));
        }
        all.channels = part.channels;
        if all.trials.is_empty() {
            all.trials = part.trials;
        } else {
            part.trials
                .into_iter()
                .try_for_each(|trial| keeper.add(&mut all.trials, trial).map(drop))
                .map_err(|error| error.at(file.display()))?;
        }
    }
    if request.id.is_empty() {
        (1..).zip(&mut all.trials).for_each(|(number, trial)| trial.id = format!("{number}"));
    }
    memory::require_more(all.trials.len() as f64 * 64.0, "keep fewer trials")?;
    let mut places = HashMap::with_capacity(all.trials.len());
    for trial in &all.trials {
        if let Some(first) = places.insert(&trial.id, &trial.place) {
            let error = Error::input(format!("the same id stands at {first}")).key("id");
            let help = "add a column that tells the two apart to `id`; `file` is the file's name";
            return Err(error.at(trial.location()).help(help));
        }
    }
    all.trials.sort_unstable_by(|a, b| super::natural_order(&a.id, &b.id));
    Ok(all)
}

fn read_file(path: &Path, request: &Request, keeper: &mut Keeper) -> Result<RawTrials> {
    match request.layout {
        Layout::Long => long::read(Table::open(path, request)?, request, keeper),
        Layout::Lists => lists::read(Table::open(path, request)?, request, keeper),
        Layout::Wide => wide::read(Table::open(path, request)?, request, keeper),
        Layout::Mousetracker => mousetracker::read(Table::open(path, request)?, request, keeper),
        Layout::Qualtrics => qualtrics::read(Table::open(path, request)?, request, keeper),
        Layout::Jspsych => jspsych::read(Table::open(path, request)?, request, keeper),
        #[cfg(feature = "collect")]
        Layout::Collector => collector::read(path, request, keeper),
        #[cfg(not(feature = "collect"))]
        Layout::Collector => {
            Err(crate::files::unreadable(path, "this build lacks the feature `collect`"))
        }
        Layout::Ts => ts::read(path, request, keeper),
        Layout::Limesurvey => {
            Err(Error::input("this layout needs `kind = \"survey\"`").key("layout"))
        }
    }
}
