//! Where a dataset's trials come from, and how they are read.

use std::collections::BTreeMap;

use curvestack_core::Kind;
use curvestack_core::internal::{ColumnNames, Text, lenient, require};
use itertools::Itertools;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::data::{Decimal, Layout, TS_LABEL, TimeUnit, limits};
use crate::survey::{ITEM_COLUMNS, Simulation, SurveySettings};
use crate::{Error, Result};

/// Where a dataset's trials come from, and how they are read.
#[derive(Debug, Clone)]
pub struct Source {
    pub origin: Origin,
    /// A fixed test file, laid out like the first.
    pub test_path: Option<String>,
    pub format: Format,
    /// As they were given. [`Source::columns_in_effect`] fills in the rest.
    pub columns: Columns,
    pub content: Content,
}

#[derive(Debug, Clone)]
pub enum Origin {
    /// A file, or a pattern of files.
    Path(String),
    Url {
        url: String,
        sha256: String,
    },
    Simulated(Simulation),
}

/// What the files hold.
#[derive(Debug, Clone)]
pub enum Content {
    Trials(Kind),
    /// Event logs, in which each participant's dealings with an item are one trial.
    Survey(Box<SurveySettings>),
}

/// What the trials are read for.
#[derive(Debug, Clone, Copy)]
pub enum ReadFor<'a> {
    /// Measures and distances, of all trials.
    Description,
    /// Learning, from the labelled trials. A column may give the outer folds.
    Learning { fold_column: Option<&'a str> },
    /// Being scored by a model.
    Prediction,
}

/// How a file is written.
#[derive(Debug, Clone, Default)]
pub struct Format {
    pub layout: Option<Layout>,
    pub encoding: Option<String>,
    pub decimal: Option<Decimal>,
    /// The sheet or R object.
    pub table: Option<String>,
    pub time_unit: Option<TimeUnit>,
}

/// Which column says what about a trial. The spec's keys of these names explain them.
#[derive(Debug, Clone, Default)]
pub struct Columns {
    pub id: Vec<String>,
    pub time: Option<String>,
    pub channels: Option<Channels>,
    pub start: Option<Start>,
    pub window: BTreeMap<String, String>,
    pub anchor: BTreeMap<String, [String; 2]>,
    pub participant: Option<String>,
    pub stimulus: Option<String>,
    pub label: Option<String>,
    /// Labels that are classes, even if they look like missing values.
    pub classes: Vec<Text>,
    pub fold: Option<String>,
    pub covariates: Vec<String>,
    /// For personalising by baseline.
    pub question: Option<String>,
    pub answer_position: Option<String>,
    pub keep: BTreeMap<String, Vec<Text>>,
    pub drop: BTreeMap<String, Vec<Text>>,
    pub join: Option<JoinSettings>,
}

/// What the curves are.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[schemars(rename = "Kind")]
pub enum DatasetKind {
    /// Pointer trajectories: times are milliseconds, and gaps in the log are standstills.
    Pointer,
    /// Any other curves, with their times as given.
    Curves,
    /// Event logs of a web survey. Each participant's dealings with an item are one trial.
    Survey,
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

impl DatasetKind {
    /// `survey` is for that kind alone.
    pub fn content(self, survey: SurveySettings) -> Content {
        match self {
            Self::Pointer => Content::Trials(Kind::Pointer),
            Self::Curves => Content::Trials(Kind::Curves),
            Self::Survey => Content::Survey(Box::new(survey)),
        }
    }
}

impl Columns {
    /// Each channel's name and column.
    pub fn channel_columns(&self) -> Vec<(String, String)> {
        match &self.channels {
            Some(Channels::Named(named)) => named.clone().into_iter().collect(),
            Some(Channels::Columns(columns)) => {
                columns.iter().map(|c| (c.clone(), c.clone())).collect()
            }
            None => Vec::new(),
        }
    }

    /// What messages and options call the parts of the data. `key` is that of the file.
    pub fn names(&self, key: &'static str) -> ColumnNames {
        let time = self.time.clone().unwrap_or_else(|| "time".to_owned());
        ColumnNames { key, time, columns: self.channel_columns() }
    }

    /// Fills in the columns that a layout always has.
    fn with_defaults_of(mut self, layout: Option<Layout>) -> Self {
        let mut participant = |name: &str| self.participant.get_or_insert(name.to_owned()).clone();
        let id = match layout {
            Some(Layout::Qualtrics) => vec![participant("ResponseId"), "page".to_owned()],
            Some(Layout::Collector) => {
                participant("participant");
                vec!["participant".to_owned(), "page".to_owned()]
            }
            Some(Layout::Mousetracker) => vec!["subjID".to_owned(), "order".to_owned()],
            _ => Vec::new(),
        };
        if self.id.is_empty() {
            self.id = id;
        }
        if layout == Some(Layout::Ts) {
            self.label.get_or_insert(TS_LABEL.to_owned());
        }
        self
    }
}

impl Source {
    /// What the curves are.
    pub fn kind(&self) -> Kind {
        if let Content::Trials(kind) = self.content { kind } else { Kind::Pointer }
    }

    /// The settings of a survey, if this is one.
    pub fn survey(&self) -> Option<&SurveySettings> {
        if let Content::Survey(survey) = &self.content { Some(survey) } else { None }
    }

    pub fn is_simulated(&self) -> bool {
        matches!(self.origin, Origin::Simulated(_))
    }

    /// The columns of the trials as they are read.
    pub fn columns_in_effect(&self) -> Columns {
        match self.content {
            Content::Trials(_) => self.columns.clone().with_defaults_of(self.format.layout),
            Content::Survey(_) => {
                let [participant, _, label] = ITEM_COLUMNS.map(|name| Some(name.to_owned()));
                Columns { participant, label, ..self.columns.clone() }
            }
        }
    }

    /// The key of the spec that says where the data comes from.
    pub fn key(&self) -> &'static str {
        match self.origin {
            Origin::Path(_) => "path",
            Origin::Url { .. } => "url",
            Origin::Simulated(_) => "simulate",
        }
    }

    /// The unit to convert times from. Only a pointer's are converted.
    pub fn unit(&self) -> TimeUnit {
        self.format.time_unit.filter(|_| self.kind() == Kind::Pointer).unwrap_or_default()
    }

    /// Checks that the layout goes with the other keys.
    pub fn check_layout(&self) -> Result<()> {
        let Columns { id, time, join, .. } = &self.columns;
        let missing =
            || Error::input("`layout` is missing").help("add `layout = \"long\"`, or another");
        let layout = self.format.layout.ok_or_else(|| missing().key("layout"))?;
        let channels = self.columns.channel_columns();
        limits::CHANNELS.check(channels.len()).map_err(|error| error.key("channels"))?;
        let is_unique = channels.iter().map(|(name, _)| name).all_unique();
        require(is_unique, "channels", "a channel is listed twice")?;
        if matches!(layout, Layout::Long | Layout::Lists) {
            let message = "this layout needs `channels`, such as { x = \"xpos\", y = \"ypos\" }";
            require(!channels.is_empty(), "channels", message)?;
            let has_time = time.is_some() || self.kind() == Kind::Curves;
            require(has_time, "time", "pointer data needs `time`, the column with the timestamps")?;
        }
        if !layout.has_free_samples() {
            require(time.is_none(), "time", "this layout knows where its times are")?;
            require(channels.is_empty(), "channels", "this layout's channels are always x and y")?;
            let is_in_ms = self.format.time_unit.is_none_or(|unit| unit == TimeUnit::Ms);
            require(is_in_ms, "time_unit", "this layout's times are always milliseconds")?;
        }
        let can_join = layout != Layout::Ts || join.is_none();
        require(can_join, "join", "a .ts file has no columns to link a table by")?;
        match self.content {
            Content::Survey(_) => SurveySettings::check_layout(layout, channels.len()),
            Content::Trials(_) => {
                let has_id = layout != Layout::Long || !id.is_empty();
                require(
                    has_id,
                    "id",
                    "the long layout needs `id`, the columns that tell trials apart",
                )
            }
        }
    }
}
