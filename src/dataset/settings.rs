//! The keys of a `[[dataset]]`.

use std::collections::BTreeMap;

use itertools::Itertools;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::curve::Side;
use crate::data::{Decimal, Layout, TS_LABEL, TimeUnit, limits};
use crate::error::require;
use crate::lenient::{self, Text};
use crate::metric::Areas;
use crate::survey::Simulation;
use crate::{Error, Result};

/// What the curves are.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    /// Pointer trajectories: times are milliseconds, and gaps in the log are standstills.
    Pointer,
    /// Any other curves, with their times as given.
    Curves,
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
    /// A simulated survey, in place of `path`.
    pub simulate: Option<Simulation>,
    /// A fixed test file, laid out like the first. It takes the place of the outer folds.
    pub test_path: Option<String>,
    /// How the file holds its curves.
    pub layout: Option<Layout>,
    /// The text encoding, such as `windows-1252`. UTF-8 and UTF-16 with a byte-order mark need none.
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
    /// Columns that join the measures in type II ensembles and measures-only models.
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
}

fn default_hover_threshold() -> f64 {
    2000.0
}

fn fewest_samples() -> usize {
    2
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

    /// The column with the labels. A `.ts` file has only one to offer.
    pub(super) fn label_column(&self) -> Option<&str> {
        self.label.as_deref().or((self.layout == Some(Layout::Ts)).then_some(TS_LABEL))
    }

    /// The key that says where the data comes from.
    pub(crate) fn source_key(&self) -> &'static str {
        if self.simulate.is_some() { "simulate" } else { "path" }
    }

    /// The unit to convert times from. Only a pointer's are converted.
    pub(super) fn unit(&self) -> TimeUnit {
        self.time_unit.filter(|_| self.kind != Kind::Curves).unwrap_or_default()
    }

    /// The name, marked if the data is simulated.
    pub fn title(&self) -> String {
        format!("{}{}", self.name, if self.simulate.is_some() { " (simulated)" } else { "" })
    }

    /// Checks all that can be checked without the data.
    pub fn check(&self) -> Result<()> {
        let name_length = self.name.trim().len();
        require((1..=80).contains(&name_length), "name", "a name needs 1 to 80 characters")?;
        match (&self.path, &self.simulate) {
            (Some(_), None) => self.check_layout()?,
            (None, Some(simulation)) => {
                require(
                    self.test_path.is_none(),
                    "test_path",
                    "a simulated survey has no test file",
                )?;
                simulation.check().map_err(|error| error.key("simulate"))?;
            }
            _ => {
                return Err(Error::input("a dataset needs either `path` or `simulate`").key("path"));
            }
        }
        require(
            self.steps.is_none_or(|steps| steps >= 2),
            "steps",
            "a curve needs at least 2 steps",
        )?;
        require(self.min_samples >= 2, "min_samples", "a curve needs at least 2 samples")?;
        for (key, value) in [
            ("hover_threshold_ms", Some(self.hover_threshold_ms)),
            ("flip_threshold", Some(self.flip_threshold)),
            ("min_duration_ms", self.min_duration_ms),
            ("max_duration_ms", self.max_duration_ms),
        ] {
            let is_size = value.is_none_or(|value| value >= 0.0 && value.is_finite());
            require(is_size, key, format!("`{key}` must be a number from 0 up"))?;
        }
        let is_finite = !matches!(self.start, Some(Start::Time(time)) if !time.is_finite());
        require(is_finite, "start", "`start` must be a finite time")?;
        let scaled_twice = self.window.keys().any(|channel| self.anchor.contains_key(channel));
        require(
            !scaled_twice,
            "anchor",
            "a channel is scaled by `window` or by `anchor`, not both",
        )?;
        let leaks = self.covariates.iter().any(|name| self.is_label(name));
        require(!leaks, "covariates", "the label cannot be a covariate")?;
        self.areas.iter().try_for_each(Areas::check).map_err(|error| error.key("areas"))?;
        self.check_personalisation().map_err(|error| error.key("personalise"))
    }

    fn is_label(&self, column: &str) -> bool {
        self.label_column()
            .is_some_and(|label| crate::data::loosely(label) == crate::data::loosely(column))
    }

    fn check_layout(&self) -> Result<()> {
        let missing =
            || Error::input("`layout` is missing").help("add `layout = \"long\"`, or another");
        let layout = self.layout.ok_or_else(|| missing().key("layout"))?;
        let channels = self.channel_columns();
        limits::CHANNELS.check(channels.len()).map_err(|error| error.key("channels"))?;
        require(
            channels.iter().map(|(name, _)| name).all_unique(),
            "channels",
            "a channel is listed twice",
        )?;
        if matches!(layout, Layout::Long | Layout::Lists) {
            let message = "this layout needs `channels`, such as { x = \"xpos\", y = \"ypos\" }";
            require(!channels.is_empty(), "channels", message)?;
            let has_time = self.time.is_some() || self.kind == Kind::Curves;
            require(has_time, "time", "pointer data needs `time`, the column with the timestamps")?;
        }
        let has_id = layout != Layout::Long || !self.id.is_empty();
        require(has_id, "id", "the long layout needs `id`, the columns that tell trials apart")
    }

    fn check_personalisation(&self) -> Result<()> {
        let Some(method) = &self.personalise else { return Ok(()) };
        require(self.participant.is_some(), "method", "personalising needs `participant`")?;
        if let Personalise::Baseline { baseline, position, .. } = method {
            require(!baseline.is_empty(), "baseline", "list at least one baseline question")?;
            let leaks = position.as_ref().is_some_and(|position| self.is_label(position));
            require(!leaks, "position", "the label cannot be the answer's position")?;
        }
        Ok(())
    }
}
