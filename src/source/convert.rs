//! New data in other units than a model's.

use super::settings::Start;
use super::{DatasetSettings, Kind};
use crate::data::{TimeUnit, Trials, limits, loosely};
use crate::{Error, Result};

/// What brings new data to the units that a model has learnt in.
#[derive(Debug, Clone, Default)]
pub struct Conversion {
    /// The unit of a pointer's times, if it is not the training data's.
    pub time_unit: Option<TimeUnit>,
    /// Columns or channels, each with the factor to multiply it by.
    pub factors: Vec<(String, f64)>,
}

impl Conversion {
    /// The settings that read the new data.
    pub(crate) fn settings(&self, mut settings: DatasetSettings) -> Result<DatasetSettings> {
        if settings.kind == Kind::Survey && !self.factors.is_empty() {
            return Err(Error::input("a survey's logs are in pixels, and take no --scale"));
        }
        let Some(unit) = self.time_unit else { return Ok(settings) };
        if settings.kind == Kind::Curves {
            let help = format!("multiply them with --scale {}=FACTOR", settings.time_name());
            return Err(Error::input("the times of `curves` have no unit").help(help));
        }
        let in_new_unit =
            |time| settings.unit().to_milliseconds(time) / (unit.to_milliseconds(1e6) / 1e6);
        if let Some(Start::Time(time)) = settings.start {
            settings.start = Some(Start::Time(in_new_unit(time)));
        }
        settings.time_unit = Some(unit);
        settings.check().map(|()| settings)
    }

    /// Multiplies the times, channels and cells that the factors name.
    pub(super) fn apply(&self, table: &mut Trials, settings: &DatasetSettings) -> Result<()> {
        for (name, factor) in &self.factors {
            let is_named = |other: &str| loosely(other) == loosely(name);
            let is_channel =
                |channel: &String| is_named(channel) || is_named(&settings.column_of(channel));
            let is_time = is_named(settings.time_name());
            let channel = table.channels.iter().position(is_channel);
            let cells: Vec<_> =
                (0..table.columns.len()).filter(|&at| is_named(&table.columns[at])).collect();
            if !is_time && channel.is_none() && cells.is_empty() {
                let channels = table.channels.iter().map(|channel| settings.column_of(channel));
                let known = channels
                    .chain([settings.time_name().to_owned()])
                    .chain(settings.covariates.clone());
                return Err(Error::unknown("column to scale", name, &known.collect::<Vec<_>>()));
            }
            for trial in &mut table.trials {
                let times = is_time.then_some(&mut trial.curve.times);
                let values = channel.map(|at| &mut trial.curve.channels[at]);
                for value in times.into_iter().chain(values).flatten() {
                    *value *= factor;
                    if value.abs() > limits::MAGNITUDE {
                        return Err(Error::input(format!("--scale makes `{name}` too large")));
                    }
                }
                for &at in &cells {
                    if let Some(number) = trial.number(at)? {
                        trial.cells[at] = (number * factor).to_string();
                    }
                }
            }
        }
        Ok(())
    }
}
