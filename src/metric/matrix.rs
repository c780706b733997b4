//! A symmetric matrix of distances.

use std::ops::Range;

use ndarray::Array2;

use crate::{Error, Result};

/// The distances between all pairs of some trials. Only the part below the diagonal is stored.
#[derive(Debug, Clone, PartialEq)]
pub struct Matrix {
    size: usize,
    triangle: Vec<f32>,
}

impl Matrix {
    /// The number of pairs among `size` trials, which is also where row `size` begins.
    pub fn pairs(size: usize) -> usize {
        size * size.saturating_sub(1) / 2
    }

    /// A matrix from the values below its diagonal, row by row.
    pub fn from_triangle(size: usize, triangle: Vec<f32>) -> Result<Self> {
        let (expected, found) = (Self::pairs(size), triangle.len());
        if found != expected {
            return Err(Error::input(format!(
                "{size} trials have {expected} distances, not {found}"
            )));
        }
        Ok(Self { size, triangle })
    }

    /// The sums of two matrices' distances.
    pub(super) fn plus(mut self, other: Self) -> Self {
        self.triangle.iter_mut().zip(other.triangle).for_each(|(sum, other)| *sum += other);
        self
    }

    /// The number of trials.
    pub fn size(&self) -> usize {
        self.size
    }

    /// The values below the diagonal, row by row.
    pub fn triangle(&self) -> &[f32] {
        &self.triangle
    }

    /// The distance between two trials.
    #[inline]
    pub fn get(&self, a: usize, b: usize) -> f32 {
        if a == b { 0.0 } else { self.triangle[Self::pairs(a.max(b)) + a.min(b)] }
    }

    /// Some whole rows. Taking neighbours together is far faster than taking each alone.
    pub fn rows(&self, rows: Range<usize>) -> Array2<f32> {
        let size = self.size;
        let mut values = vec![0.0; rows.len() * size];
        for (row, values) in rows.clone().zip(values.chunks_exact_mut(size.max(1))) {
            values[..row].copy_from_slice(&self.triangle[Self::pairs(row)..][..row]);
        }
        for later in rows.start + 1..size {
            let stored = &self.triangle[Self::pairs(later)..][rows.start..rows.end.min(later)];
            for (offset, &distance) in stored.iter().enumerate() {
                values[offset * size + later] = distance;
            }
        }
        Array2::from_shape_vec((rows.len(), size), values).expect("the shape fits")
    }

    /// The whole square.
    pub fn to_square(&self) -> Array2<f32> {
        const BAND: usize = 32;
        let mut square = Array2::zeros((self.size, self.size));
        for (band, mut rows) in square.axis_chunks_iter_mut(ndarray::Axis(0), BAND).enumerate() {
            rows.assign(&self.rows(band * BAND..band * BAND + rows.nrows()));
        }
        square
    }
}
