//! Covariates as numbers.

use itertools::Itertools;

use super::measure::Measured;
use crate::curve::Frame;
use crate::error::{excerpt, list};
use crate::lenient::canonical;
use crate::limits;
use crate::trial::Value;
use crate::{Error, Result};

/// Each covariate's name and, if it is text, its values in the training trials.
#[derive(Debug, Clone, Default)]
pub struct Coding(pub Vec<(String, Option<Vec<String>>)>);

/// The value as one of a text covariate's levels.
fn level(value: &Value) -> Option<String> {
    (!value.is_missing()).then(|| canonical(&value.to_string()))
}

impl Coding {
    /// A covariate is text unless most of its values are numbers.
    pub fn fit(names: &[String], training: &[Measured]) -> Result<Self> {
        let code = |(at, name): (usize, &String)| {
            let values = training.iter().map(|trial| &trial.covariates[at]);
            let known = values.filter(|value| !value.is_missing());
            let numbers = known.clone().filter(|value| matches!(value, Value::Number(_))).count();
            if 2 * numbers >= known.clone().count() {
                return Ok((name.clone(), None));
            }
            let levels = known.filter_map(level).sorted().dedup().collect_vec();
            limits::LEVELS.check(levels.len()).map_err(|error| error.at(name).key("covariates"))?;
            Ok((name.clone(), Some(levels)))
        };
        names.iter().enumerate().map(code).collect::<Result<_>>().map(Self)
    }

    /// Refuses new trials that lack these covariates.
    pub fn require_names(&self, found: &[String]) -> Result<()> {
        let expected = self.0.iter().map(|(name, _)| name);
        if self.0.is_empty() || expected.clone().eq(found) {
            return Ok(());
        }
        let expected = list(expected);
        Err(Error::input(format!("the trials need the covariates {expected}, in this order")))
    }

    /// Refuses a value of a text covariate that the training trials lack.
    pub fn require_seen(&self, trials: &[Measured]) -> Result<()> {
        for trial in trials {
            for ((name, levels), value) in self.0.iter().zip(&trial.covariates) {
                if let Some(levels) = levels
                    && level(value).is_some_and(|level| !levels.contains(&level))
                {
                    let value = excerpt(&value.to_string());
                    let message = format!("the model never saw the value `{value}` of `{name}`");
                    let help = format!("write one of {}, or leave it empty", list(levels));
                    return Err(Error::input(message).help(help).at(trial.location()));
                }
            }
        }
        Ok(())
    }

    pub fn apply(&self, trials: &[Measured]) -> Result<Frame> {
        let names = self.0.iter().flat_map(|(name, levels)| match levels {
            Some(levels) => levels.iter().map(|level| format!("{name}={level}")).collect(),
            None => vec![name.clone()],
        });
        let rows: Vec<Vec<f64>> =
            trials.iter().map(|trial| self.row(trial)).collect::<Result<_>>()?;
        Ok(Frame::from_rows(names.collect(), &rows))
    }

    fn row(&self, trial: &Measured) -> Result<Vec<f64>> {
        let mut row = Vec::new();
        for ((name, levels), value) in self.0.iter().zip(&trial.covariates) {
            if let Some(levels) = levels {
                let own = level(value);
                row.extend(levels.iter().map(|level| f64::from(Some(level) == own.as_ref())));
                continue;
            }
            let no_number = |_| {
                let message =
                    format!("`{name}` holds numbers, but here `{}`", excerpt(&value.to_string()));
                let error = Error::input(message).help("leave a missing value empty, or write NA");
                error.at(trial.location()).key("covariates")
            };
            row.push(value.number().map_err(no_number)?.unwrap_or(f64::NAN));
        }
        Ok(row)
    }
}
