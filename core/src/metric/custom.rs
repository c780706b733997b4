//! The user's own semi-metrics.

use std::fmt;
use std::sync::Arc;

use ndarray::{ArrayView2, Axis};
use rayon::prelude::*;
use sha2::{Digest, Sha256};

use super::{Matrix, Shape};
use crate::cancel::checkpoint;
use crate::curve::Observations;
use crate::{Error, Result};

/// A distance between curves, for [`SemiMetric::from_distance`](super::SemiMetric::from_distance).
pub trait Distance: Send + Sync {
    /// How far apart two curves are, each given as steps by channels: finite, and 0 or more.
    fn between(&self, a: ArrayView2<f64>, b: ArrayView2<f64>) -> f64;

    /// Part of the cache's key, beside the name. Change it whenever the distances change.
    fn version(&self) -> String;
}

#[derive(Clone)]
pub enum Custom {
    /// With the SHA-256 of its values.
    Matrix(Arc<Matrix>, [u8; 32]),
    /// With its name.
    Function(String, Arc<dyn Distance>),
}

impl fmt::Debug for Custom {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.identity().fmt(f)
    }
}

impl Custom {
    pub fn of_matrix(matrix: Matrix) -> Self {
        let digest = Sha256::digest(bytemuck::cast_slice(matrix.triangle())).into();
        Self::Matrix(Arc::new(matrix), digest)
    }

    pub fn identity(&self) -> (String, Vec<u8>) {
        match self {
            Self::Matrix(_, digest) => (String::new(), digest.to_vec()),
            Self::Function(name, distance) => (name.clone(), distance.version().into_bytes()),
        }
    }

    pub fn matrix(
        &self,
        shape: Shape,
        derivative: Option<usize>,
        data: &Observations,
    ) -> Result<Matrix> {
        let (name, distance) = match self {
            Self::Matrix(matrix, _) => {
                let rows = (0..matrix.size())
                    .flat_map(|row| matrix.stored(row).iter().take(shape.columns));
                return Matrix::new(shape, rows.copied().collect());
            }
            Self::Function(name, distance) => (name, distance),
        };
        let curves = data.derivative(derivative.unwrap_or(0))?;
        let between = move |a, b| {
            checkpoint();
            distance.between(curves.index_axis(Axis(0), a), curves.index_axis(Axis(0), b)) as f32
        };
        let triangle: Vec<f32> = (0..data.rows())
            .into_par_iter()
            .flat_map_iter(|a| (0..shape.length(a)).map(move |b| between(a, b)))
            .collect();
        match triangle.iter().find(|distance| !(0.0..f32::INFINITY).contains(*distance)) {
            Some(wrong) => Err(Error::input(format!("`{name}` gave the distance {wrong}"))),
            None => Matrix::new(shape, triangle),
        }
    }
}
