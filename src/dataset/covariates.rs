//! Covariates as numbers.

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::prepare::Prepared;
use crate::curve::Frame;
use crate::data::limits;
use crate::error::{excerpt, list};
use crate::lenient::canonical;
use crate::{Error, Result};

/// Each covariate's name and, if it is text, its values in the training file.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Coding(Vec<(String, Option<Vec<String>>)>);

fn number(cell: &str) -> Option<f64> {
    cell.parse().ok().filter(|number: &f64| number.is_finite())
}

impl Coding {
    /// A covariate is text unless most of its cells are numbers.
    pub fn fit(names: &[String], training: &[Prepared]) -> Result<Self> {
        let code = |(at, name): (usize, &String)| {
            let cells = training.iter().filter_map(|trial| trial.covariates[at].as_deref());
            let numbers = cells.clone().filter_map(number).count();
            if 2 * numbers >= cells.clone().count() {
                return Ok((name.clone(), None));
            }
            let levels = cells.map(canonical).sorted().dedup().collect_vec();
            limits::LEVELS.check(levels.len()).map_err(|error| error.at(name).key("covariates"))?;
            Ok((name.clone(), Some(levels)))
        };
        names.iter().enumerate().map(code).collect::<Result<_>>().map(Self)
    }

    /// Refuses a value of a text covariate that the training file lacks.
    pub fn require_seen(&self, trials: &[Prepared]) -> Result<()> {
        for trial in trials {
            for ((name, levels), cell) in self.0.iter().zip(&trial.covariates) {
                if let Some((levels, cell)) = levels.as_ref().zip(cell.as_ref())
                    && !levels.contains(&canonical(cell))
                {
                    let message =
                        format!("the model never saw the value `{}` of `{name}`", excerpt(cell));
                    let help = format!("write one of {}, or leave it empty", list(levels));
                    return Err(Error::input(message).help(help).at(&trial.whereabouts));
                }
            }
        }
        Ok(())
    }

    pub fn apply(&self, trials: &[Prepared]) -> Result<Frame> {
        let names = self.0.iter().flat_map(|(name, levels)| match levels {
            Some(levels) => levels.iter().map(|level| format!("{name}={level}")).collect(),
            None => vec![name.clone()],
        });
        let rows: Vec<Vec<f64>> =
            trials.iter().map(|trial| self.row(trial)).collect::<Result<_>>()?;
        Ok(Frame::from_rows(names.collect(), &rows))
    }

    fn row(&self, trial: &Prepared) -> Result<Vec<f64>> {
        let mut row = Vec::new();
        for ((name, levels), cell) in self.0.iter().zip(&trial.covariates) {
            match (levels, cell) {
                (Some(levels), _) => {
                    let value = cell.as_deref().map(canonical);
                    row.extend(levels.iter().map(|level| f64::from(Some(level) == value.as_ref())));
                }
                (None, None) => row.push(f64::NAN),
                (None, Some(cell)) => row.push(number(cell).ok_or_else(|| {
                    let message = format!("`{name}` holds numbers, but here `{}`", excerpt(cell));
                    let error =
                        Error::input(message).help("leave a missing value empty, or write NA");
                    error.at(&trial.whereabouts).key("covariates")
                })?),
            }
        }
        Ok(row)
    }
}
