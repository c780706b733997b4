//! What a spec says about a survey's analysis.

use std::collections::BTreeMap;

use curvestack_core::internal::{Text, require};
use itertools::Itertools;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Result;
use crate::data::Layout;

/// The keys of a `[[dataset]]` that only a survey has.
#[derive(Debug, Clone, Default)]
pub struct SurveySettings {
    /// The table of ratings.
    pub ratings: Option<String>,
    /// The items in their order. If there are none, all.
    pub items: Vec<Text>,
    pub options: Option<OptionCounts>,
    pub thresholds: Option<Thresholds>,
    /// In the long layout, the columns with the item and the option under the pointer, with what
    /// happened, and with the page load.
    pub item: Option<String>,
    pub option: Option<String>,
    pub event: Option<String>,
    pub page: Option<String>,
}

/// The columns of a survey's items as trials. The participant's features follow them.
pub const ITEM_COLUMNS: [&str; 3] = ["participant", "item", "rating"];

impl SurveySettings {
    pub fn check_layout(layout: Layout, channels: usize) -> Result<()> {
        let has_events = matches!(layout, Layout::Limesurvey | Layout::Long | Layout::Collector);
        require(has_events, "layout", "a survey's layout is `limesurvey`, `long` or `collector`")?;
        require(
            layout != Layout::Long || channels == 2,
            "channels",
            "a survey has two channels, x and y",
        )
    }

    pub fn check(&self) -> Result<()> {
        let is_unique = self.items.iter().map(|item| &item.0).all_unique();
        require(is_unique, "items", "an item is listed twice")?;
        self.thresholds
            .iter()
            .try_for_each(Thresholds::check)
            .map_err(|error| error.key("thresholds"))
    }
}

/// The thresholds of the survey features. The defaults are the paper's.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, default)]
pub struct Thresholds {
    /// A rest this long is a pause, and ends a stroke.
    pub pause_ms: f64,
    /// A shorter visit with no press is a zapp.
    pub zapp_ms: f64,
    /// An interaction this many times as long as the participant's mean is an abandon.
    pub abandon_factor: f64,
    /// An overview goes further ahead than this share of the items.
    pub overview_share: f64,
    /// A log with fewer moves for each press is from a touch device.
    pub moves_per_press: f64,
    /// A stroke's spline is sampled at this many mean intervals.
    pub time_step_factor: f64,
}

impl Default for Thresholds {
    fn default() -> Self {
        Self {
            pause_ms: 1000.0,
            zapp_ms: 100.0,
            abandon_factor: 10.0,
            overview_share: 0.25,
            moves_per_press: 2.0,
            time_step_factor: 1.0,
        }
    }
}

impl Thresholds {
    pub(crate) fn check(&self) -> Result<()> {
        [
            ("pause_ms", self.pause_ms, 1.0),
            ("zapp_ms", self.zapp_ms, 0.0),
            ("abandon_factor", self.abandon_factor, 1.0),
            ("overview_share", self.overview_share, 0.0),
            ("moves_per_press", self.moves_per_press, 0.0),
            ("time_step_factor", self.time_step_factor, 0.01),
        ]
        .iter()
        .try_for_each(|(key, value, least)| {
            require(
                value >= least && value.is_finite(),
                key,
                format!("`{key}` must be {least} or more"),
            )
        })
    }
}

/// How many options the items have.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(
    untagged,
    expecting = "expected a number for all items, or one for each, as in { q1 = 5, q2 = 7 }"
)]
pub enum OptionCounts {
    /// The same for all.
    All(usize),
    /// By item, with `"*"` for the others. Any that is left has as many as anyone pointed at.
    Each(BTreeMap<String, usize>),
}

impl OptionCounts {
    /// The key for all items that are not listed.
    pub const OTHERS: &str = "*";

    pub(super) fn of(&self, item: &str) -> Option<usize> {
        match self {
            Self::All(count) => Some(*count),
            Self::Each(counts) => counts.get(item).or(counts.get(Self::OTHERS)).copied(),
        }
    }
}
