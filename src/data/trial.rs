//! What every layout is read into.

use std::fmt;
use std::path::Path;
use std::sync::Arc;

use super::number::is_missing;
use crate::error::excerpt;
use crate::{Error, Result};

/// Samples over time. Before cleaning, NaN marks a missing value.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Curve {
    /// The time of each sample.
    pub times: Vec<f64>,
    /// For each channel, the value of each sample.
    pub channels: Vec<Vec<f64>>,
}

impl Curve {
    /// A curve with no samples yet.
    pub fn empty(channels: usize) -> Self {
        Self { times: Vec::new(), channels: vec![Vec::new(); channels] }
    }

    /// The number of samples.
    pub fn samples(&self) -> usize {
        self.times.len()
    }

    /// The time from the first sample to the last. There must be one.
    pub fn duration(&self) -> f64 {
        self.times[self.samples() - 1] - self.times[0]
    }

    /// Appends a sample.
    pub fn push(&mut self, time: f64, point: impl IntoIterator<Item = f64>) {
        self.times.push(time);
        self.channels.iter_mut().zip(point).for_each(|(channel, value)| channel.push(value));
    }

    /// The position at a sample.
    pub fn point(&self, sample: usize) -> impl Iterator<Item = f64> {
        self.channels.iter().map(move |channel| channel[sample])
    }

    /// The given samples, in the given order.
    pub fn select(&self, samples: &[usize]) -> Self {
        let pick = |values: &Vec<f64>| samples.iter().map(|&sample| values[sample]).collect();
        Self { times: pick(&self.times), channels: self.channels.iter().map(pick).collect() }
    }

    pub(super) fn shrink_to_fit(&mut self) {
        self.times.shrink_to_fit();
        self.channels.iter_mut().for_each(Vec::shrink_to_fit);
    }
}

/// A line of a file.
#[derive(Debug, Clone, PartialEq)]
pub struct Place {
    /// The file.
    pub file: Arc<Path>,
    /// The line or row, counted from 1.
    pub line: u64,
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}, line {}", self.file.display(), self.line)
    }
}

/// One curve and what the data says about it.
#[derive(Debug, Clone)]
pub struct Trial {
    /// The id columns joined with `/`, or a running number.
    pub id: String,
    /// Where the trial begins.
    pub place: Place,
    /// One cell for each of [`Trials::columns`].
    pub cells: Vec<String>,
    /// The samples as recorded.
    pub curve: Curve,
    /// One value for each of [`Trials::measures`].
    pub measures: Vec<f64>,
    /// Named parts of the page, each with its edges along x and along y.
    pub rectangles: Vec<(String, [[f64; 2]; 2])>,
}

impl Trial {
    /// A trial that brings no measures of its own.
    pub fn new(id: String, place: Place, cells: Vec<String>, curve: Curve) -> Self {
        Self { id, place, cells, curve, measures: Vec::new(), rectangles: Vec::new() }
    }

    /// The place and the id, for messages.
    pub fn whereabouts(&self) -> String {
        format!("{} (trial `{}`)", self.place, excerpt(&self.id))
    }

    /// The text of a cell, unless it is empty or `NA`.
    pub fn text(&self, column: usize) -> Option<&str> {
        Some(self.cells[column].as_str()).filter(|cell| !is_missing(cell))
    }

    /// The number in a cell, or `None` where it is missing.
    pub fn number(&self, column: usize) -> Result<Option<f64>> {
        let parse = |text: &str| {
            let wrong = || Error::input(format!("`{}` is not a number", excerpt(text)));
            let number = text.parse::<f64>().ok().filter(|number| number.is_finite());
            number.ok_or_else(|| wrong().at(self.whereabouts()))
        };
        self.text(column).map(parse).transpose()
    }
}

/// The trials of one file, or of several that are laid out alike.
#[derive(Debug, Clone, Default)]
pub struct Trials {
    /// The names of the channels.
    pub channels: Vec<String>,
    /// The names of the cells that each trial has.
    pub columns: Vec<String>,
    /// The names of the measures that each trial brings, beside those of its curve.
    pub measures: Vec<String>,
    /// The trials.
    pub trials: Vec<Trial>,
}

impl Trials {
    /// Numbered trials from an array of trials by steps by channels. A label goes where a `.ts` file's would.
    pub fn from_curves(
        curves: ndarray::ArrayView3<f64>,
        labels: Option<&[String]>,
    ) -> Result<Self> {
        let (trials, steps, channels) = curves.dim();
        if channels == 0
            || labels.is_some_and(|labels| labels.len() != trials)
            || !curves.iter().all(|value| value.abs() <= super::limits::MAGNITUDE)
        {
            return Err(Error::input("curves need a channel, finite values, and one label each"));
        }
        let trial = |(row, curve): (usize, ndarray::ArrayView2<f64>)| {
            let curve = Curve {
                times: (0..steps).map(|step| step as f64).collect(),
                channels: curve.columns().into_iter().map(|c| c.to_vec()).collect(),
            };
            let place = Place { file: Arc::from(Path::new("the array")), line: row as u64 + 1 };
            Trial::new(
                (row + 1).to_string(),
                place,
                vec![labels.map_or(String::new(), |labels| labels[row].clone())],
                curve,
            )
        };
        let channels = super::layout::default_channel_names(channels);
        let columns = vec![super::TS_LABEL.to_owned()];
        Ok(Self {
            channels,
            columns,
            measures: Vec::new(),
            trials: curves.outer_iter().enumerate().map(trial).collect(),
        })
    }

    /// The position of a column among each trial's cells.
    pub fn column(&self, name: &str) -> Result<usize> {
        let position = self.columns.iter().position(|column| column == name);
        position.ok_or_else(|| Error::unknown("column", name, &self.columns))
    }
}
