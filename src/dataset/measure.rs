//! Each trial by itself: filtered, cleaned, placed in time and space, and measured.

use itertools::Itertools;
use rayon::prelude::*;

use super::settings::Start;
use super::{DatasetSettings, Exclusion, Kind, Needs, Personalise, Row};
use crate::curve::personalise::FEWEST_TRIALS;
use crate::curve::{self, MeasureThresholds, Polled, Repairs};
use crate::data::{Curve, Layout, Trial, Trials};
use crate::error::excerpt;
use crate::lenient::Text;
use crate::numeric::stats::median;
use crate::{Error, Result};

/// Browsers sample no faster than this, in milliseconds; times that do are likely seconds.
pub const FASTEST_SAMPLING: f64 = 0.9;
/// No pointer is sampled more slowly than this, in milliseconds; times that are have a finer unit.
pub const SLOWEST_SAMPLING: f64 = 3000.0;
/// A start this many milliseconds before the first sample is on another clock.
const LONGEST_WAIT: f64 = 7.0 * 24.0 * 3600e3;

/// A trial that passed the filters.
pub struct Prepared {
    pub row: Row,
    pub whereabouts: String,
    pub curve: Curve,
    pub measures: Vec<f64>,
    pub personalised: Vec<f64>,
    pub covariates: Vec<Option<String>>,
    pub rectangles: Vec<(String, [[f64; 2]; 2])>,
    /// The question and the answer's position, where personalisation reads them.
    pub question: String,
    pub position: String,
}

/// The trials of one file, sorted by what becomes of them.
pub struct Sifted {
    pub trials: Vec<Prepared>,
    /// Trials that serve personalisation only.
    pub baselines: Vec<Prepared>,
    pub exclusions: Vec<Exclusion>,
    pub repairs: Repairs,
    /// The names of the measures.
    pub measures: Vec<String>,
}

impl Sifted {
    pub fn append(mut self, other: Self) -> Self {
        self.trials.extend(other.trials);
        self.exclusions.extend(other.exclusions);
        self.repairs += other.repairs;
        self
    }

    pub fn ids(&mut self) -> impl Iterator<Item = &mut String> {
        let kept = self.trials.iter_mut().map(|trial| &mut trial.row.id);
        kept.chain(self.exclusions.iter_mut().map(|exclusion| &mut exclusion.id))
    }

    /// Excludes the participants who have too few trials to compare within.
    pub fn exclude_lone_trials(&mut self) {
        let trials = self.trials.iter().filter_map(|trial| trial.row.participant.clone()).counts();
        let is_lone = |trial: &mut Prepared| {
            trial.row.participant.as_ref().is_some_and(|name| trials[name] < FEWEST_TRIALS)
        };
        self.exclusions.extend(self.trials.extract_if(.., is_lone).map(|trial| Exclusion {
            id: trial.row.id,
            reason: format!("the participant has fewer than {FEWEST_TRIALS} trials"),
        }));
    }

    pub fn require_trials(&self) -> Result<()> {
        match (&self.trials[..], &self.exclusions[..]) {
            ([], []) => Err(Error::input("the data holds no trials")),
            ([], [first, ..]) => {
                let count = self.exclusions.len();
                let id = excerpt(&first.id);
                Err(Error::input(format!(
                    "all {count} trials were excluded, such as `{id}`: {}",
                    first.reason
                )))
            }
            _ => Ok(()),
        }
    }
}

enum Fate {
    Kept(Prepared),
    Baseline(Prepared),
    Excluded(String),
}

/// Prepares each trial, or says why it is left out.
pub fn sift(mut table: Trials, settings: &DatasetSettings, needs: Needs) -> Result<Sifted> {
    let mut trials = std::mem::take(&mut table.trials);
    let clean = |trial: &mut Trial| {
        let mut repairs = Repairs::default();
        trial.curve = curve::clean(&trial.curve, &mut repairs);
        repairs
    };
    let cleaning: Vec<Repairs> = trials.par_iter_mut().map(clean).collect();
    check_sampling(&trials, settings)?;
    let preparer = Preparer::new(&table, settings, needs)?;
    let prepare = |(trial, mut repairs): (Trial, Repairs)| {
        (trial.id.clone(), preparer.fate(trial, &mut repairs), repairs)
    };
    let fates: Vec<_> = trials.into_par_iter().zip(cleaning).map(prepare).collect();
    let mut sifted = Sifted {
        trials: Vec::new(),
        baselines: Vec::new(),
        exclusions: Vec::new(),
        repairs: Repairs::default(),
        measures: [curve::measure_names(table.channels.len()), table.measures.clone()].concat(),
    };
    for (id, fate, repairs) in fates {
        sifted.repairs += repairs;
        match fate? {
            Fate::Kept(trial) => sifted.trials.push(trial),
            Fate::Baseline(trial) => sifted.baselines.push(trial),
            Fate::Excluded(reason) => sifted.exclusions.push(Exclusion { id, reason }),
        }
    }
    Ok(sifted)
}

/// Catches a wrong `id` or `time_unit`, which would pass for odd data.
fn check_sampling(trials: &[Trial], settings: &DatasetSettings) -> Result<()> {
    if trials.len() > 1 && trials.iter().all(|trial| trial.curve.samples() == 1) {
        return Err(Error::input(format!("each of the {} trials has only one sample", trials.len()))
            .help("`id` must name the columns that the samples of a trial share; check `layout` and `time` too")
            .key("id"));
    }
    let some = trials.iter().step_by(trials.len() / 200 + 1).filter(|_| {
        settings.kind == Kind::Pointer
            && matches!(
                settings.layout,
                Some(Layout::Long | Layout::Lists | Layout::Wide | Layout::Ts)
            )
    });
    check_time_unit(median(some.filter_map(|trial| curve::median_interval(&trial.curve))), settings)
}

/// Refuses a typical interval between samples that is implausible in milliseconds, unless the spec
/// gives the unit.
pub fn check_time_unit(interval: Option<f64>, settings: &DatasetSettings) -> Result<()> {
    let (interval, looks_like, unit) = match interval.filter(|_| settings.time_unit.is_none()) {
        Some(interval) if interval < FASTEST_SAMPLING => (interval, "seconds", "s"),
        Some(interval) if interval > SLOWEST_SAMPLING => (interval, "microseconds", "us"),
        _ => return Ok(()),
    };
    Err(Error::input(format!(
        "samples are typically {interval:.3} apart, so the times look like {looks_like}"
    ))
    .help(format!("set `time_unit = \"{unit}\"`, or \"ms\" if they really are milliseconds"))
    .key("time"))
}

struct Preparer<'a> {
    /// The names of the channels and cells.
    table: &'a Trials,
    settings: &'a DatasetSettings,
    needs: Needs<'a>,
    /// The channels that the measures take for x and y.
    plane: [usize; 2],
}

impl<'a> Preparer<'a> {
    fn new(table: &'a Trials, settings: &'a DatasetSettings, needs: Needs<'a>) -> Result<Self> {
        let channels = &table.channels;
        for (key, names) in [
            ("mirror", settings.mirror.keys().collect_vec()),
            ("window", settings.window.keys().collect_vec()),
            ("anchor", settings.anchor.keys().collect_vec()),
        ] {
            if let Some(name) = names.into_iter().find(|name| !channels.contains(name)) {
                return Err(Error::unknown("channel", name, channels).key(name).key(key));
            }
        }
        let named = |name: &str| channels.iter().position(|channel| channel == name);
        let first_two = [0, usize::from(channels.len() > 1)];
        let plane = named("x").zip(named("y")).map_or(first_two, Into::into);
        Ok(Self { table, settings, needs, plane })
    }

    fn text(&self, trial: &Trial, column: Option<&str>) -> Result<Option<String>> {
        let position = column.map(|column| self.table.column(column)).transpose()?;
        Ok(position.and_then(|position| trial.text(position)).map(str::to_owned))
    }

    /// The number in the last of the columns of this name, where the reader puts numbers.
    fn number(&self, trial: &Trial, column: &str) -> Result<Option<f64>> {
        let last = self.table.columns.iter().rposition(|name| name == column);
        trial.number(last.map_or_else(|| self.table.column(column), Ok)?)
    }

    fn fate(&self, mut trial: Trial, repairs: &mut Repairs) -> Result<Fate> {
        let settings = self.settings;
        let (question, position, is_baseline) = match &settings.personalise {
            Some(Personalise::Baseline { question, baseline, position }) => {
                let question = self.text(&trial, Some(question))?.unwrap_or_default();
                let listed = baseline.iter().find(|name| name.matches(&question));
                let position = self.text(&trial, position.as_deref())?.unwrap_or_default();
                (listed.map_or(question, |name| name.0.clone()), position, listed.is_some())
            }
            _ => Default::default(),
        };
        let row = self.row(&trial)?;
        if !is_baseline && let Some(reason) = self.objection(&trial, &row)? {
            return Ok(Fate::Excluded(reason));
        }
        let recorded = trial.curve.samples();
        if recorded < settings.min_samples {
            return Ok(Fate::Excluded(format!("too few samples ({recorded})")));
        }
        let interval = curve::median_interval(&trial.curve).expect("there are two samples");
        if let Some(reason) =
            self.place_in_time(&mut trial, repairs)?.or(self.place_in_space(&mut trial)?)
        {
            return Ok(Fate::Excluded(reason));
        }
        let covariates = settings.covariates.iter().map(|name| self.text(&trial, Some(name)));
        let covariates = covariates.collect::<Result<_>>()?;
        let whereabouts = trial.whereabouts();
        let polled = match settings.kind {
            Kind::Curves => Polled::as_recorded(trial.curve),
            _ => Polled::fill(trial.curve, interval),
        };
        repairs.standstills += polled.standstills;
        let thresholds =
            MeasureThresholds { hover: settings.hover_threshold_ms, flip: settings.flip_threshold };
        let of_curve =
            curve::measure(&polled, recorded, self.plane, thresholds, self.needs.positive_side);
        let measures = [of_curve, trial.measures].concat();
        let curve = polled.curve;
        let personalised = measures.clone();
        let trial = Prepared {
            row,
            whereabouts,
            curve,
            measures,
            personalised,
            covariates,
            rectangles: trial.rectangles,
            question,
            position,
        };
        Ok(if is_baseline { Fate::Baseline(trial) } else { Fate::Kept(trial) })
    }

    fn row(&self, trial: &Trial) -> Result<Row> {
        let label_column = self.settings.label_column().filter(|_| self.needs.labels);
        let label_cell = label_column.map(|name| self.table.column(name)).transpose()?;
        // A class may be called `NA`, if the spec says so.
        let listed = label_cell.map(|at| Text(trial.cells[at].clone()));
        let listed = listed.filter(|label| self.settings.classes.contains(label));
        Ok(Row {
            id: trial.id.clone(),
            participant: self.text(trial, self.settings.participant_column())?,
            stimulus: self.text(trial, self.settings.stimulus_column(self.needs))?,
            label: self.text(trial, label_column)?.or(listed.map(|label| label.0)),
            fold: self.text(trial, self.needs.fold_column)?,
            copy_of: None,
        })
    }

    /// Why the trial's cells exclude it, if they do.
    fn objection(&self, trial: &Trial, row: &Row) -> Result<Option<String>> {
        for (filter, wanted) in [(&self.settings.keep, true), (&self.settings.drop, false)] {
            for (column, values) in filter {
                let cell = &trial.cells[self.table.column(column)?];
                if values.iter().any(|value| value.matches(cell)) != wanted {
                    return Ok(Some(format!("filtered out: {column} is \"{}\"", excerpt(cell))));
                }
            }
        }
        let missing = [
            ("no label", self.needs.labels && row.label.is_none()),
            (
                "no participant",
                self.settings.participant_column().is_some() && row.participant.is_none(),
            ),
            (
                "no stimulus",
                self.settings.stimulus_column(self.needs).is_some() && row.stimulus.is_none(),
            ),
            ("no fold", self.needs.fold_column.is_some() && row.fold.is_none()),
        ];
        Ok(missing
            .into_iter()
            .find(|(_, is_missing)| *is_missing)
            .map(|(reason, _)| reason.to_owned()))
    }

    /// Counts time from the start. Answers why the trial is excluded, if it is.
    fn place_in_time(&self, trial: &mut Trial, repairs: &mut Repairs) -> Result<Option<String>> {
        let settings = self.settings;
        let first = trial.curve.times[0];
        let start = match &settings.start {
            None => Some(first),
            Some(Start::Time(time)) => Some(settings.unit().to_milliseconds(*time)),
            Some(Start::Column(name)) => self.number(trial, name).map_err(|e| e.key("start"))?,
        };
        let Some(start) = start else { return Ok(Some("no start time".to_owned())) };
        if settings.kind != Kind::Curves && first - start > LONGEST_WAIT {
            let message =
                format!("the first sample, at {first}, comes more than a week after the start");
            let error = Error::input(message).help("`start` must be on the same clock as `time`");
            return Err(error.at(trial.whereabouts()).key("start"));
        }
        curve::start_at(&mut trial.curve, start, repairs);
        let duration = trial.curve.duration();
        let too_short = settings.min_duration_ms.is_some_and(|shortest| duration < shortest);
        let too_long = settings.max_duration_ms.is_some_and(|longest| duration > longest);
        Ok(match () {
            () if trial.curve.samples() < 2 => Some("no samples after the start".to_owned()),
            () if too_short => Some(format!("too short ({duration} ms)")),
            () if too_long => Some(format!("too long ({duration} ms)")),
            () => None,
        })
    }

    /// Scales, mirrors and aligns. Answers why the trial is excluded, if it is.
    fn place_in_space(&self, trial: &mut Trial) -> Result<Option<String>> {
        let settings = self.settings;
        for (channel, name) in self.table.channels.iter().enumerate() {
            let number = |key, column| self.number(trial, column).map_err(|error| error.key(key));
            let edges = match (settings.window.get(name), settings.anchor.get(name)) {
                (Some(size), _) => Some(0.0).zip(number("window", size)?),
                (_, Some([low, high])) => number("anchor", low)?.zip(number("anchor", high)?),
                _ => Some((0.0, 1.0)),
            };
            let Some((low, high)) = edges.filter(|(low, high)| low != high) else {
                return Ok(Some(format!("no size to scale {name} by")));
            };
            let values = &mut trial.curve.channels[channel];
            curve::rescale(values, low, high - low);
            for sides in trial.rectangles.iter_mut().filter_map(|(_, edges)| edges.get_mut(channel))
            {
                curve::rescale(sides, low, high - low);
                curve::rescale(sides, if settings.align_start { values[0] } else { 0.0 }, 1.0);
            }
            settings.mirror.get(name).into_iter().for_each(|&side| curve::mirror(values, side));
            if settings.align_start {
                curve::align_start(values);
            }
        }
        Ok(None)
    }
}
