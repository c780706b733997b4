//! Named columns of numbers.

use ndarray::{Array2, ArrayView1, Axis};
use serde::{Deserialize, Serialize};

use crate::{Error, Result};

/// Named columns of numbers, a row per trial. NaN marks a missing value.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Frame {
    /// The name of each column.
    pub names: Vec<String>,
    /// The values, rows by columns.
    pub values: Array2<f64>,
}

impl Frame {
    /// A frame from its rows, each as long as `names`.
    pub fn from_rows<R: AsRef<[f64]>>(names: Vec<String>, rows: &[R]) -> Self {
        let shape = (rows.len(), names.len());
        Self { names, values: Array2::from_shape_fn(shape, |(row, at)| rows[row].as_ref()[at]) }
    }

    /// The position of a column.
    pub fn position(&self, name: &str) -> Result<usize> {
        let position = self.names.iter().position(|known| known == name);
        position.ok_or_else(|| Error::unknown("measure", name, &self.names))
    }

    /// The values of a column.
    pub fn column(&self, name: &str) -> Result<ArrayView1<'_, f64>> {
        Ok(self.values.column(self.position(name)?))
    }

    /// The named columns, in the given order.
    pub fn select(&self, names: &[String]) -> Result<Self> {
        let positions: Vec<usize> =
            names.iter().map(|n| self.position(n)).collect::<Result<_>>()?;
        Ok(Self { names: names.to_vec(), values: self.values.select(Axis(1), &positions) })
    }

    /// This frame's columns, then the other's.
    pub fn beside(&self, other: &Self) -> Self {
        let values = ndarray::concatenate![Axis(1), self.values, other.values];
        Self { names: [self.names.as_slice(), &other.names].concat(), values }
    }
}
