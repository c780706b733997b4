//! Each trial by itself: cleaned, placed in time and space, and measured.

use super::{Preparation, Row};
use crate::cancel::checkpoint;
use crate::curve::{self, Curve, MeasureThresholds, Polled, PositiveSide, Repairs};
use crate::trial::{
    self, Exclusion, Kind, Place, Reason, Rectangle, Scaling, Schema, Trial, Value,
};
use crate::{Error, Result};

/// A start this many milliseconds before the first sample is on another clock.
const LONGEST_WAIT: f64 = 7.0 * 24.0 * 3600e3;

/// A trial that passed the filters.
pub struct Measured {
    pub row: Row,
    pub place: Option<Place>,
    pub curve: Curve,
    pub measures: Vec<f64>,
    /// The measures after personalisation, if there is any.
    pub personalised: Option<Vec<f64>>,
    pub covariates: Vec<Value>,
    pub rectangles: Vec<Rectangle>,
    pub question: String,
    pub answer_position: String,
}

impl Measured {
    pub fn location(&self) -> String {
        trial::location(self.place.as_ref(), &self.row.id)
    }

    pub fn excluded(self, reason: Reason) -> Exclusion {
        Exclusion { id: self.row.id, position: Some(self.row.position), reason }
    }
}

/// What becomes of a trial.
pub enum Disposition {
    Analysed(Measured),
    /// It serves personalisation only.
    Baseline(Measured),
    Excluded(Exclusion),
}

pub struct Measurer<'a> {
    schema: &'a Schema,
    settings: &'a Preparation,
    positive_side: PositiveSide,
    /// The channels that the measures take for x and y.
    plane: [usize; 2],
}

impl<'a> Measurer<'a> {
    pub fn new(
        schema: &'a Schema,
        settings: &'a Preparation,
        positive_side: PositiveSide,
    ) -> Result<Self> {
        let channels = &schema.channels;
        if let Some(name) = settings.mirror.keys().find(|name| !channels.contains(name)) {
            return Err(Error::unknown("channel", name, channels).key(name).key("mirror"));
        }
        let named = |name: &str| channels.iter().position(|channel| channel == name);
        let first_two = [0, usize::from(channels.len() > 1)];
        let plane = named("x").zip(named("y")).map_or(first_two, Into::into);
        Ok(Self { schema, settings, positive_side, plane })
    }

    /// Measures the trial at a position among those given, or says why it is left out.
    pub fn measure(
        &self,
        position: usize,
        mut trial: Trial,
        repairs: &mut Repairs,
    ) -> Result<Disposition> {
        checkpoint();
        let settings = self.settings;
        trial.curve = curve::clean(&trial.curve, repairs);
        let recorded = trial.curve.samples();
        let interval = curve::median_interval(&trial.curve);
        let baseline = settings.personalise.as_ref().and_then(|by| by.baseline(&trial.question));
        if let Some(reason) = self.place(&mut trial, baseline.is_some(), repairs)? {
            return Ok(Disposition::Excluded(Exclusion {
                id: trial.id,
                position: Some(position),
                reason,
            }));
        }
        let polled = match self.schema.kind {
            Kind::Curves => Polled::as_recorded(trial.curve),
            Kind::Pointer => Polled::fill(trial.curve, interval.expect("there are two samples")),
        };
        repairs.standstills += polled.standstills;
        let thresholds =
            MeasureThresholds { hover: settings.hover_threshold_ms, flip: settings.flip_threshold };
        let of_curve =
            curve::measure(&polled, recorded, self.plane, thresholds, self.positive_side);
        let row = Row {
            id: trial.id,
            position,
            participant: trial.participant,
            stimulus: trial.stimulus,
            target: trial.target,
            fold: trial.fold,
            copy_of: None,
        };
        let measured = Measured {
            row,
            place: trial.place,
            curve: polled.curve,
            measures: [of_curve, trial.measures].concat(),
            personalised: None,
            covariates: trial.covariates,
            rectangles: trial.rectangles,
            question: baseline.map_or(trial.question, str::to_owned),
            answer_position: trial.answer_position,
        };
        Ok(if baseline.is_some() {
            Disposition::Baseline(measured)
        } else {
            Disposition::Analysed(measured)
        })
    }

    /// Places the trial in time and space. Answers why it is excluded, if it is.
    fn place(
        &self,
        trial: &mut Trial,
        is_baseline: bool,
        repairs: &mut Repairs,
    ) -> Result<Option<Reason>> {
        let unwanted = trial.filtered.take().map(|reason| *reason).or_else(|| self.lack(trial));
        if unwanted.is_some() && !is_baseline {
            return Ok(unwanted);
        }
        if trial.curve.samples() < self.settings.min_samples {
            return Ok(Some(Reason::TooFewSamples(trial.curve.samples())));
        }
        Ok(self.place_in_time(trial, repairs)?.or(self.place_in_space(trial)?))
    }

    /// What the trial lacks that all should have.
    fn lack(&self, trial: &Trial) -> Option<Reason> {
        let schema = self.schema;
        let lacks = [
            (Reason::NoLabel, schema.has_targets && trial.target.is_missing()),
            (Reason::NoParticipant, schema.has_participants && trial.participant.is_none()),
            (Reason::NoStimulus, schema.has_stimuli && trial.stimulus.is_none()),
            (Reason::NoFold, schema.has_folds && trial.fold.is_none()),
        ];
        lacks.into_iter().find_map(|(reason, is_lacking)| is_lacking.then_some(reason))
    }

    /// Counts time from the start.
    fn place_in_time(&self, trial: &mut Trial, repairs: &mut Repairs) -> Result<Option<Reason>> {
        let first = trial.curve.times[0];
        let blame = |error: Error| error.at(trial.location()).key("start");
        let start = trial.start.as_ref().map_or(Ok(Some(first)), Value::number).map_err(blame)?;
        let Some(start) = start else { return Ok(Some(Reason::NoStart)) };
        if self.schema.kind == Kind::Pointer && first - start > LONGEST_WAIT {
            let message =
                format!("the first sample, at {first}, comes more than a week after the start");
            return Err(blame(
                Error::input(message).help("`start` must be on the same clock as `time`"),
            ));
        }
        curve::start_at(&mut trial.curve, start, repairs);
        let duration = trial.curve.duration();
        let too_short = self.settings.min_duration_ms.is_some_and(|shortest| duration < shortest);
        let too_long = self.settings.max_duration_ms.is_some_and(|longest| duration > longest);
        Ok(match () {
            () if trial.curve.samples() < 2 => Some(Reason::NoSamplesAfterStart),
            () if too_short => Some(Reason::TooShort(duration)),
            () if too_long => Some(Reason::TooLong(duration)),
            () => None,
        })
    }

    /// Scales, mirrors and aligns.
    fn place_in_space(&self, trial: &mut Trial) -> Result<Option<Reason>> {
        let settings = self.settings;
        for (channel, name) in self.schema.channels.iter().enumerate() {
            let number = |key, value: &Value| {
                value.number().map_err(|error| error.at(trial.location()).key(key))
            };
            let edges = match trial.scaling.get(channel) {
                Some(Scaling::Window(size)) => Some(0.0).zip(number("window", size)?),
                Some(Scaling::Anchor(low, high)) => {
                    number("anchor", low)?.zip(number("anchor", high)?)
                }
                Some(Scaling::None) | None => Some((0.0, 1.0)),
            };
            let Some((low, high)) = edges.filter(|(low, high)| low != high) else {
                return Ok(Some(Reason::NoScale(name.clone())));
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
