//! Classifies pointer trajectories, or any multivariate curves, with ensembles of distance-based
//! learners.
//!
//! Data flows one way. [`data`] reads files, [`curve`] and [`dataset`] prepare the trials,
//! [`metric`] makes distance matrices, [`learn`] learns from them, [`evaluate`] cross-validates,
//! and [`report`] makes tables. A [`spec`] describes all of it, and [`run`] does it.

pub mod cache;
pub mod curve;
pub mod data;
pub mod dataset;
mod error;
pub mod evaluate;
pub mod learn;
mod lenient;
mod machine;
pub mod metric;
mod numeric;
pub mod report;
pub mod run;
pub mod spec;
pub mod survey;
pub mod work;

pub use error::{Error, Result};
pub use lenient::Text;

/// The choice of SIMD instructions, which changes the speed and never a result.
pub mod simd {
    pub use crate::numeric::simd::{choose, levels};
}
