//! The keys of a `[[dataset]]`.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Needs, survey};
use crate::curve::Side;
use crate::data::{Decimal, Layout, TS_LABEL, TimeUnit};
use crate::lenient::{self, Text};
use crate::metric::Areas;
use crate::survey::{OptionCounts, Simulation, Thresholds};

/// What the curves are.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    /// Pointer trajectories: times are milliseconds, and gaps in the log are standstills.
    Pointer,
    /// Any other curves, with their times as given.
    Curves,
    /// Event logs of a web survey. Each participant's dealings with an item are one trial.
    Survey,
}

/// Where the data is, how it is laid out, and how it is prepared.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct DatasetSettings {
    /// Names the dataset in tables, and its folder of results.
    pub name: String,
    /// What the curves are.
    pub kind: Kind,
    /// The file, or a pattern such as `logs/*.csv`, relative to the spec.
    pub path: Option<String>,
    /// Where to download the file from, in place of `path`.
    pub url: Option<String>,
    /// The SHA-256 that the downloaded file must have.
    pub sha256: Option<String>,
    /// The sheet of a workbook, or the object of an `.rda` file, where several fit.
    pub table: Option<String>,
    /// A second table, for labels and other columns that the data lacks.
    pub join: Option<JoinSettings>,
    /// A simulated survey, in place of `path`.
    pub simulate: Option<Simulation>,
    /// A fixed test file, laid out like the first. It takes the place of the outer folds.
    pub test_path: Option<String>,
    /// How the file holds its curves.
    pub layout: Option<Layout>,
    /// The text encoding, such as `windows-1252`. By default it is told from the file.
    pub encoding: Option<String>,
    /// The decimal mark. Needed only where the numbers leave it open.
    pub decimal: Option<Decimal>,
    /// The columns that tell trials apart. Without any, rows are numbered.
    #[serde(default, deserialize_with = "lenient::list")]
    #[schemars(with = "lenient::List<String>")]
    pub id: Vec<String>,
    /// The column with each trial's class.
    pub label: Option<String>,
    /// Every class. Needed only where two differ in nothing but letter case or notation.
    #[serde(default)]
    pub classes: Vec<Text>,
    /// The class that sensitivity, specificity and F1 are for. By default the rarer of two.
    pub positive: Option<Text>,
    /// The column that says who made a trial. No fold splits a participant.
    pub participant: Option<String>,
    /// The column that says what was shown. Where the label belongs to it, folds hold out stimuli too.
    pub stimulus: Option<String>,
    /// Columns that join the measures in boosting, type II ensembles and measures-only models.
    #[serde(default, deserialize_with = "lenient::list")]
    #[schemars(with = "lenient::List<String>")]
    pub covariates: Vec<String>,
    /// The column with the times of the samples.
    pub time: Option<String>,
    /// The unit of a pointer's times. By default milliseconds.
    pub time_unit: Option<TimeUnit>,
    /// When a trial begins: a time or a column. By default its first sample.
    pub start: Option<Start>,
    /// The columns with the values of the samples.
    pub channels: Option<Channels>,
    /// For each channel, the column with the size of the window, to divide by.
    #[serde(default)]
    pub window: BTreeMap<String, String>,
    /// For each channel, the columns with the two edges of a rectangle, which become 0 and 1.
    #[serde(default)]
    pub anchor: BTreeMap<String, [String; 2]>,
    /// For each channel, the side of its start on which it should end.
    #[serde(default)]
    pub mirror: BTreeMap<String, Side>,
    /// Whether to move the first sample to the origin.
    #[serde(default)]
    pub align_start: bool,
    /// The steps of a time-normalised curve. By default 101, or an even grid that all curves share.
    pub steps: Option<usize>,
    /// A standstill longer than this is a hover.
    #[serde(default = "default_hover_threshold")]
    pub hover_threshold_ms: f64,
    /// A movement in one direction must be longer than this to make a flip.
    #[serde(default)]
    pub flip_threshold: f64,
    /// The areas of interest. By default, cuts at quantiles of the positions.
    pub areas: Option<Areas>,
    /// Trials that take less time are excluded.
    pub min_duration_ms: Option<f64>,
    /// Trials that take more time are excluded.
    pub max_duration_ms: Option<f64>,
    /// Trials with fewer samples are excluded.
    #[serde(default = "fewest_samples")]
    pub min_samples: usize,
    /// For each column, the values that a trial must have one of.
    #[serde(default, deserialize_with = "lenient::lists")]
    #[schemars(with = "BTreeMap<String, lenient::List<Text>>")]
    pub keep: BTreeMap<String, Vec<Text>>,
    /// For each column, the values that exclude a trial.
    #[serde(default, deserialize_with = "lenient::lists")]
    #[schemars(with = "BTreeMap<String, lenient::List<Text>>")]
    pub drop: BTreeMap<String, Vec<Text>>,
    /// How to correct the measures for each participant's habits.
    pub personalise: Option<Personalise>,
    /// Survey: the table of ratings, with the columns participant, item, rater and rating.
    pub ratings: Option<String>,
    /// Survey: the items in their order. Any other is background. By default all, by page and height.
    #[serde(default)]
    pub items: Vec<Text>,
    /// Survey: how many options the items have. By default, as many as anyone pointed at.
    pub options: Option<OptionCounts>,
    /// Survey: the thresholds of the features.
    pub thresholds: Option<Thresholds>,
    /// Survey, long layout: the column with the item under the pointer. By default `item`.
    pub item: Option<String>,
    /// Survey, long layout: the column with the option under the pointer. By default `option`.
    pub option: Option<String>,
    /// Survey, long layout: the column that says what happened. By default `event` or `type`.
    pub event: Option<String>,
    /// Survey, long layout: the column that tells page loads apart. By default `visit` or `page`.
    pub page: Option<String>,
}

fn default_hover_threshold() -> f64 {
    2000.0
}

fn fewest_samples() -> usize {
    2
}

/// A second table, for labels and other columns that the data lacks.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct JoinSettings {
    /// The file, relative to the spec.
    pub path: String,
    /// Its sheet or R object, where several fit.
    pub table: Option<String>,
    /// The columns that link the tables. By default those of `id` that both have.
    #[serde(default, deserialize_with = "lenient::list")]
    #[schemars(with = "lenient::List<String>")]
    pub on: Vec<String>,
}

/// When a trial begins.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(untagged, expecting = "expected a time, such as 0, or the name of a column")]
pub enum Start {
    /// The same time for every trial.
    Time(f64),
    /// The column with each trial's time.
    Column(String),
}

/// The columns with the values of the samples.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(
    untagged,
    expecting = "expected columns, as in { x = \"xpos\", y = \"ypos\" } or [\"x\", \"y\"]"
)]
pub enum Channels {
    /// Each channel's name and column.
    Named(BTreeMap<String, String>),
    /// Columns that lend the channels their names.
    Columns(Vec<String>),
}

/// How to correct the measures for each participant's habits.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "method", rename_all = "snake_case", deny_unknown_fields)]
pub enum Personalise {
    /// What a regression on the participant's baseline questions leaves.
    Baseline {
        /// The column that names each trial's question.
        question: String,
        /// The baseline questions. Their trials are not classified.
        baseline: Vec<Text>,
        /// The column with the position of the chosen answer, to correct for that first.
        position: Option<String>,
    },
    /// The z-score among the participant's own trials.
    WithinParticipant {},
}

impl DatasetSettings {
    /// Each channel's name and column.
    pub(super) fn channel_columns(&self) -> Vec<(String, String)> {
        match &self.channels {
            Some(Channels::Named(named)) => named.clone().into_iter().collect(),
            Some(Channels::Columns(columns)) => {
                columns.iter().map(|c| (c.clone(), c.clone())).collect()
            }
            None => Vec::new(),
        }
    }

    /// The column that a channel is read from, or else the channel's own name.
    pub(crate) fn column_of(&self, channel: &str) -> String {
        let column = self.channel_columns().into_iter().find(|(name, _)| name == channel);
        column.map_or_else(|| channel.to_owned(), |(_, column)| column)
    }

    /// What messages and options call the times.
    pub(crate) fn time_name(&self) -> &str {
        self.time.as_deref().unwrap_or("time")
    }

    /// The column with the labels. A `.ts` file and a survey's trials have only one to offer.
    pub(super) fn label_column(&self) -> Option<&str> {
        let of_survey = (self.kind == Kind::Survey).then_some(survey::COLUMNS[2]);
        self.label
            .as_deref()
            .or(of_survey)
            .or((self.layout == Some(Layout::Ts)).then_some(TS_LABEL))
    }

    /// The column with each trial's participant.
    pub fn participant_column(&self) -> Option<&str> {
        match (self.kind, self.layout) {
            (Kind::Survey, _) => Some(survey::COLUMNS[0]),
            (_, Some(Layout::Qualtrics)) => self.participant.as_deref().or(Some("ResponseId")),
            (_, Some(Layout::Collector)) => self.participant.as_deref().or(Some("participant")),
            _ => self.participant.as_deref(),
        }
    }

    /// The column with each trial's stimulus, which matters only beside its label.
    pub(super) fn stimulus_column(&self, needs: Needs) -> Option<&str> {
        self.stimulus.as_deref().filter(|_| needs.labels)
    }

    /// The columns that tell trials apart: the spec's, or else those that the layout always has.
    pub(super) fn id_columns(&self) -> Vec<&str> {
        match self.layout.filter(|_| self.id.is_empty()) {
            Some(Layout::Qualtrics) => {
                self.participant_column().into_iter().chain(["page"]).collect()
            }
            Some(Layout::Mousetracker) => vec!["subjID", "order"],
            Some(Layout::Collector) => vec!["participant", "page"],
            _ => self.id.iter().map(String::as_str).collect(),
        }
    }

    /// The key that says where the data comes from.
    pub(crate) fn source_key(&self) -> &'static str {
        [("simulate", self.simulate.is_some()), ("url", self.url.is_some())]
            .iter()
            .find(|key| key.1)
            .map_or("path", |key| key.0)
    }

    /// The unit to convert times from. Only a pointer's are converted.
    pub(super) fn unit(&self) -> TimeUnit {
        self.time_unit.filter(|_| self.kind != Kind::Curves).unwrap_or_default()
    }

    /// The name, marked if the data is simulated.
    pub fn title(&self) -> String {
        format!("{}{}", self.name, if self.simulate.is_some() { " (simulated)" } else { "" })
    }
}
