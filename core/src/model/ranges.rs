//! How large the training data's values were, so that new data in other units gets no score.

use itertools::Itertools;
use ndarray::{ArrayView1, Axis};

use crate::Error;
use crate::curve::{Frame, Observations};
use crate::error::excerpt;
use crate::numeric::stats::{extremes, mean, median, quantile};
use crate::trial::{ColumnNames, Kind, Reason};

/// Sizes in another unit are at least this many times the typical one, or as many times smaller.
const OTHER_UNIT: f64 = 10.0;
/// Far values lie this many times beyond the usual ones.
const MARGIN: f64 = 3.0;
/// The share of the training trials, at either end, that is not usual.
const TAIL: f64 = 0.05;

/// The key that a refusal of a channel or a covariate blames. The column follows it.
pub const SCALE_KEY: &str = "scale";

/// Where a quantity is read from.
#[derive(Debug, Clone, PartialEq)]
pub enum Column {
    Time,
    Channel(String),
    Covariate(String),
}

/// What a wrong unit changes.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Aspect {
    /// A duration, the extent of a channel, or a covariate without its sign. Zero says nothing.
    Size,
    /// A channel's mean, or a covariate.
    Level,
}

/// One number for each trial; NaN where it has none.
struct Quantity {
    column: Column,
    aspect: Aspect,
    values: Vec<f64>,
}

/// One quantity in the training trials.
#[derive(Debug, Clone)]
pub struct Range {
    pub column: Column,
    pub aspect: Aspect,
    pub median: f64,
    /// Without the tails.
    pub usual: [f64; 2],
    pub extremes: [f64; 2],
    /// How wide a level's own scale is.
    pub width: f64,
}

/// What a model has seen of the times, the channels and the covariates.
#[derive(Debug, Clone)]
pub struct Ranges(pub Vec<Range>);

/// New trials' quantities, each beside its range.
pub struct Quantities<'a>(Vec<(&'a Range, Vec<f64>)>);

/// A quantity that is far outside its range.
pub struct Outlier<'a> {
    range: &'a Range,
    median: f64,
}

fn quantities(trials: &Observations, covariates: Option<&Frame>) -> Vec<Quantity> {
    let size = |column, values: Vec<f64>| {
        let values =
            values.iter().map(|&value| if value == 0.0 { f64::NAN } else { value.abs() }).collect();
        Quantity { column, aspect: Aspect::Size, values }
    };
    let level = |column, values| Quantity { column, aspect: Aspect::Level, values };
    let extent = |values: ArrayView1<f64>| {
        let (low, high) = extremes(values.iter().copied());
        high - low
    };
    let centre = |values: ArrayView1<f64>| mean(values.iter().copied()).expect("a curve has steps");
    let mut all = vec![size(Column::Time, trials.durations.clone())];
    let curves = trials.derivatives.iter().take(1).flat_map(|curves| curves.axis_iter(Axis(2)));
    for (name, curves) in trials.channels.iter().zip(curves) {
        all.push(size(
            Column::Channel(name.clone()),
            curves.rows().into_iter().map(extent).collect(),
        ));
        all.push(level(
            Column::Channel(name.clone()),
            curves.rows().into_iter().map(centre).collect(),
        ));
    }
    for (name, values) in
        covariates.iter().flat_map(|all| all.names.iter().zip(all.values.columns()))
    {
        all.push(size(Column::Covariate(name.clone()), values.to_vec()));
        all.push(level(Column::Covariate(name.clone()), values.to_vec()));
    }
    all
}

impl Ranges {
    /// The bytes of one new trial's quantities.
    pub fn trial_bytes(&self) -> usize {
        self.0.len() * size_of::<f64>()
    }

    /// The ranges among the training rows.
    pub fn of(trials: &Observations, covariates: Option<&Frame>) -> Self {
        let mut all: Vec<Range> = Vec::new();
        for Quantity { column, aspect, values } in quantities(trials, covariates) {
            let known =
                values.into_iter().take(trials.training_rows).filter(|value| !value.is_nan());
            let mut known = known.collect_vec();
            let ends = [0.0, TAIL, 0.5, 1.0 - TAIL, 1.0].map(|share| quantile(&mut known, share));
            let [Some(least), Some(low), Some(median), Some(high), Some(most)] = ends else {
                continue;
            };
            let is_extent =
                |size: &&Range| size.column == column && matches!(column, Column::Channel(_));
            let width = most - least + all.last().filter(is_extent).map_or(0.0, |size| size.median);
            all.push(Range {
                column,
                aspect,
                median,
                usual: [low, high],
                extremes: [least, most],
                width,
            });
        }
        Self(all)
    }
}

impl Range {
    /// Whether the median of so many different values is far outside. One or two may well be unusual.
    fn excludes(&self, median: f64, values: usize) -> bool {
        match self.aspect {
            Aspect::Size => {
                let [low, high] = if values < 3 { self.extremes } else { self.usual };
                median < (self.median / OTHER_UNIT).min(low / MARGIN)
                    || median > (self.median * OTHER_UNIT).max(high * MARGIN)
            }
            Aspect::Level => {
                let [low, high] = self.extremes;
                let margin = MARGIN * self.width;
                margin > 0.0 && (median < low - margin || median > high + margin)
            }
        }
    }
}

impl<'a> Quantities<'a> {
    /// No trials yet, and room for so many.
    pub fn new(ranges: &'a Ranges, trials: usize) -> Self {
        Self(ranges.0.iter().map(|range| (range, Vec::with_capacity(trials))).collect())
    }

    /// Adds a row for each of some trials.
    pub fn add(&mut self, trials: &Observations, covariates: &Frame) {
        let all = quantities(trials, Some(covariates));
        for (range, values) in &mut self.0 {
            let own =
                all.iter().find(|own| own.column == range.column && own.aspect == range.aspect);
            values.extend(&own.expect("new trials have a model's columns").values);
        }
    }

    /// The first quantity in which these rows are typically far outside the range.
    pub fn outlier(&self, rows: impl Iterator<Item = usize> + Clone) -> Option<Outlier<'a>> {
        self.0.iter().find_map(|&(range, ref values)| {
            let known = rows.clone().map(|row| values[row]).filter(|value| !value.is_nan());
            let median = median(known.clone())?;
            let different = known.unique_by(|value| value.to_bits()).take(3).count();
            range.excludes(median, different).then_some(Outlier { range, median })
        })
    }
}

impl Outlier<'_> {
    fn column(&self, names: &ColumnNames) -> String {
        excerpt(match &self.range.column {
            Column::Time => &names.time,
            Column::Channel(name) => names.column_of(name),
            Column::Covariate(name) => name,
        })
    }

    fn is_in_milliseconds(&self, kind: Kind) -> bool {
        self.range.column == Column::Time && kind == Kind::Pointer
    }

    /// The column, and its typical value here and in the training data.
    pub fn reason(&self, names: &ColumnNames, kind: Kind) -> Reason {
        let unit = if self.is_in_milliseconds(kind) { " ms" } else { "" };
        let [here, there] =
            [self.median, self.range.median].map(|value| three_digits(value) + unit);
        let what = match (&self.range.column, self.range.aspect) {
            (Column::Time, _) => "a trial typically lasts",
            (Column::Channel(_), Aspect::Size) => "a trial typically spans",
            _ => "it is typically",
        };
        let sizes = format!("{what} {here} here, and {there} in the training data");
        Reason::FarOutside { column: self.column(names), sizes }
    }

    /// The refusal of all trials. It blames `time_unit`, or else the [`SCALE_KEY`].
    pub fn refusal(&self, names: &ColumnNames, kind: Kind) -> Error {
        let error = Error::input(self.reason(names, kind));
        match self.is_in_milliseconds(kind) {
            true => error.key("time_unit"),
            false => error.key(self.column(names)).key(SCALE_KEY),
        }
    }
}

fn three_digits(value: f64) -> String {
    format!("{value:.2e}").parse::<f64>().expect("a number reads back").to_string()
}
