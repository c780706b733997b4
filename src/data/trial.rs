//! What every layout is read into.

use curvestack_core::internal::{Place, Rectangle, location};
use curvestack_core::{Curve, Value};

use super::keeper::Spooled;
use super::number::is_missing;
use crate::{Error, Result};

/// One curve and what the data says about it.
#[derive(Debug, Clone)]
pub struct RawTrial {
    /// The id columns joined with `/`, or a running number.
    pub id: String,
    /// Where the trial begins.
    pub place: Place,
    /// One cell for each of [`RawTrials::columns`].
    pub cells: Vec<String>,
    /// The samples as recorded.
    pub curve: Curve,
    /// Where the samples are instead, if a [`Keeper`](super::Keeper) has spooled them.
    pub spooled: Spooled,
    /// One value for each of [`RawTrials::measures`].
    pub measures: Vec<f64>,
    /// Named parts of the page, each with its edges along x and along y.
    pub rectangles: Vec<Rectangle>,
}

impl RawTrial {
    /// A trial that brings no measures of its own.
    pub fn new(id: String, place: Place, cells: Vec<String>, curve: Curve) -> Self {
        Self {
            id,
            place,
            cells,
            curve,
            spooled: Spooled::default(),
            measures: Vec::new(),
            rectangles: Vec::new(),
        }
    }

    /// The place and the id, for messages.
    pub fn location(&self) -> String {
        location(Some(&self.place), &self.id)
    }

    /// The text of a cell, unless it is empty or `NA`.
    pub fn text(&self, column: usize) -> Option<&str> {
        Some(self.cells[column].as_str()).filter(|cell| !is_missing(cell))
    }

    /// The number or the text in a cell.
    pub fn value(&self, column: usize) -> Value {
        let Some(text) = self.text(column) else { return Value::Missing };
        let number = text.parse::<f64>().ok().filter(|number| number.is_finite());
        number.map_or_else(|| text.into(), Value::Number)
    }

    /// The number of samples, wherever they are.
    pub fn samples(&self) -> usize {
        self.curve.samples() + self.spooled.samples()
    }
}

/// The trials of one file, or of several that are laid out alike.
#[derive(Debug, Clone, Default)]
pub struct RawTrials {
    /// The names of the channels.
    pub channels: Vec<String>,
    /// The names of the cells that each trial has.
    pub columns: Vec<String>,
    /// The names of the measures that each trial brings, beside those of its curve.
    pub measures: Vec<String>,
    /// The trials.
    pub trials: Vec<RawTrial>,
}

impl RawTrials {
    /// The position of a column among each trial's cells.
    pub fn column(&self, name: &str) -> Result<usize> {
        let position = self.columns.iter().position(|column| column == name);
        position.ok_or_else(|| Error::unknown("column", name, &self.columns))
    }
}
