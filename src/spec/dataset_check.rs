//! Checks a `[[dataset]]` as far as can be done without its data.

use itertools::Itertools;

use super::settings::Start;
use super::{DatasetSettings, Kind, Personalise};
use crate::data::{Layout, TimeUnit, limits};
use crate::error::require;
use crate::metric::Areas;
use crate::{Error, Result};

impl DatasetSettings {
    /// Checks all that can be checked without the data.
    pub fn check(&self) -> Result<()> {
        let name_length = self.name.trim().len();
        require((1..=80).contains(&name_length), "name", "a name needs 1 to 80 characters")?;
        self.check_kind()?;
        match (&self.path, &self.url, &self.simulate) {
            (Some(_), None, None) | (None, Some(_), None) => self.check_layout()?,
            (None, None, Some(simulation)) => {
                require(
                    self.test_path.is_none(),
                    "test_path",
                    "a simulated survey has no test file",
                )?;
                simulation
                    .check(self.kind == Kind::Survey)
                    .map_err(|error| error.key("simulate"))?;
            }
            _ => {
                return Err(
                    Error::input("a dataset needs one of `path`, `url` and `simulate`").key("path")
                );
            }
        }
        let is_web = self
            .url
            .as_ref()
            .is_none_or(|url| ["http://", "https://"].iter().any(|scheme| url.starts_with(scheme)));
        require(is_web, "url", "a `url` begins with https:// or http://")?;
        require(
            self.url.is_some() == self.sha256.is_some(),
            "url",
            "`url` and `sha256` go together",
        )?;
        let is_digest = self
            .sha256
            .as_ref()
            .is_none_or(|hex| hex.len() == 64 && hex.bytes().all(|byte| byte.is_ascii_hexdigit()));
        require(is_digest, "sha256", "a SHA-256 is 64 hexadecimal digits")?;
        let is_mirrored = matches!(self.areas, Some(Areas::Recorded(_))) && !self.mirror.is_empty();
        require(
            !is_mirrored,
            "areas",
            "recorded areas would not line up once trials are mirrored",
        )?;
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

    /// Refuses the keys that this kind of data has no use for.
    fn check_kind(&self) -> Result<()> {
        let of_surveys = [
            ("ratings", self.ratings.is_some()),
            ("items", !self.items.is_empty()),
            ("options", self.options.is_some()),
            ("thresholds", self.thresholds.is_some()),
            ("item", self.item.is_some()),
            ("option", self.option.is_some()),
            ("event", self.event.is_some()),
            ("page", self.page.is_some()),
        ];
        let of_trials = [
            ("test_path", self.test_path.is_some()),
            ("id", !self.id.is_empty()),
            ("label", self.label.is_some()),
            ("join", self.join.is_some()),
            ("start", self.start.is_some()),
            ("personalise", self.personalise.is_some()),
        ];
        let (foreign, kind) = if self.kind == Kind::Survey {
            (&of_trials[..], "a survey")
        } else {
            (&of_surveys[..], "data that is no survey")
        };
        foreign.iter().try_for_each(|(key, is_set)| {
            require(!is_set, key, format!("{kind} takes no `{key}`"))
        })?;
        require(
            self.items.iter().map(|item| &item.0).all_unique(),
            "items",
            "an item is listed twice",
        )?;
        self.thresholds
            .iter()
            .try_for_each(|thresholds| thresholds.check())
            .map_err(|error| error.key("thresholds"))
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
        if !matches!(layout, Layout::Long | Layout::Lists | Layout::Wide | Layout::Ts) {
            require(self.time.is_none(), "time", "this layout knows where its times are")?;
            require(channels.is_empty(), "channels", "this layout's channels are always x and y")?;
            require(
                self.time_unit.is_none_or(|unit| unit == TimeUnit::Ms),
                "time_unit",
                "this layout's times are always milliseconds",
            )?;
        }
        require(
            layout != Layout::Ts || self.join.is_none(),
            "join",
            "a .ts file has no columns to link a table by",
        )?;
        if self.kind == Kind::Survey {
            require(
                matches!(layout, Layout::Limesurvey | Layout::Long | Layout::Collector),
                "layout",
                "a survey's layout is `limesurvey`, `long` or `collector`",
            )?;
            return require(
                layout != Layout::Long || channels.len() == 2,
                "channels",
                "a survey has two channels, x and y",
            );
        }
        let has_id = layout != Layout::Long || !self.id.is_empty();
        require(has_id, "id", "the long layout needs `id`, the columns that tell trials apart")
    }

    fn check_personalisation(&self) -> Result<()> {
        let Some(method) = &self.personalise else { return Ok(()) };
        require(
            self.participant_column().is_some(),
            "method",
            "personalising needs `participant`",
        )?;
        if let Personalise::Baseline { baseline, position, .. } = method {
            require(!baseline.is_empty(), "baseline", "list at least one baseline question")?;
            let leaks = position.as_ref().is_some_and(|position| self.is_label(position));
            require(!leaks, "position", "the label cannot be the answer's position")?;
        }
        Ok(())
    }
}
