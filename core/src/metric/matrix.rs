//! A symmetric matrix of distances.

use std::ops::Range;

use ndarray::Array2;
use serde::Serialize;

use crate::curve::Observations;
use crate::{Error, Result};

/// The pairs that a matrix holds: each trial with each earlier one among the first `columns`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
pub struct Shape {
    /// The number of trials.
    pub rows: usize,
    /// How many of them the others are compared with.
    pub columns: usize,
}

impl Shape {
    /// All pairs.
    pub fn whole(rows: usize) -> Self {
        Self { rows, columns: rows }
    }

    /// What a learner needs, which never compares two trials of a test file.
    pub fn for_learning(data: &Observations) -> Self {
        Self { rows: data.rows(), columns: data.training_rows }
    }

    /// The number of pairs.
    pub fn pairs(self) -> usize {
        self.start(self.rows)
    }

    /// The bytes of a matrix.
    pub fn bytes(self) -> usize {
        self.pairs() * size_of::<f32>()
    }

    /// The number of pairs before a row's.
    pub(super) fn start(self, row: usize) -> usize {
        Matrix::pairs(self.length(row)) + row.saturating_sub(self.columns) * self.columns
    }

    /// The number of a row's own pairs.
    pub(super) fn length(self, row: usize) -> usize {
        row.min(self.columns)
    }
}

/// The distances between some trials. Only the part below the diagonal is stored.
#[derive(Debug, Clone, PartialEq)]
pub struct Matrix {
    shape: Shape,
    triangle: Vec<f32>,
}

impl Matrix {
    /// The number of pairs among `size` trials.
    pub fn pairs(size: usize) -> usize {
        size * size.saturating_sub(1) / 2
    }

    /// A matrix from all values below its diagonal, row by row.
    pub fn from_triangle(size: usize, triangle: Vec<f32>) -> Result<Self> {
        Self::new(Shape::whole(size), triangle)
    }

    pub(crate) fn new(shape: Shape, triangle: Vec<f32>) -> Result<Self> {
        let rows = shape.rows;
        let expected = shape.pairs();
        let found = triangle.len();
        if found != expected {
            return Err(Error::input(format!(
                "{rows} trials have {expected} distances, not {found}"
            )));
        }
        Ok(Self { shape, triangle })
    }

    /// The sums of two matrices' distances.
    pub(super) fn plus(mut self, other: Self) -> Self {
        self.triangle.iter_mut().zip(other.triangle).for_each(|(sum, other)| *sum += other);
        self
    }

    /// The number of trials.
    pub fn size(&self) -> usize {
        self.shape.rows
    }

    /// Which pairs it holds.
    pub(crate) fn shape(&self) -> Shape {
        self.shape
    }

    /// The values below the diagonal, row by row.
    pub fn triangle(&self) -> &[f32] {
        &self.triangle
    }

    /// One row's values below the diagonal.
    #[inline]
    pub(super) fn stored(&self, row: usize) -> &[f32] {
        &self.triangle[self.shape.start(row)..][..self.shape.length(row)]
    }

    /// The distance between two trials, one of which is among the columns.
    #[inline]
    pub fn get(&self, a: usize, b: usize) -> f32 {
        if a == b { 0.0 } else { self.stored(a.max(b))[a.min(b)] }
    }

    /// Some whole rows. Taking neighbours together is far faster than taking each alone.
    pub fn rows(&self, rows: Range<usize>) -> Array2<f32> {
        let columns = self.shape.columns;
        let mut values = vec![0.0; rows.len() * columns];
        for (row, values) in rows.clone().zip(values.chunks_exact_mut(columns.max(1))) {
            values[..self.shape.length(row)].copy_from_slice(self.stored(row));
        }
        for later in rows.start + 1..columns {
            for (offset, &distance) in
                self.stored(later)[rows.start..rows.end.min(later)].iter().enumerate()
            {
                values[offset * columns + later] = distance;
            }
        }
        Array2::from_shape_vec((rows.len(), columns), values).expect("the shape fits")
    }

    /// All rows.
    pub fn to_square(&self) -> Array2<f32> {
        const BAND: usize = 32;
        let mut square = Array2::zeros((self.shape.rows, self.shape.columns));
        for (band, mut rows) in square.axis_chunks_iter_mut(ndarray::Axis(0), BAND).enumerate() {
            rows.assign(&self.rows(band * BAND..band * BAND + rows.nrows()));
        }
        square
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn sizes_do_not_overflow_32_bits() {
        assert_eq!(super::Matrix::pairs(92_684), 4_295_115_586);
    }
}
