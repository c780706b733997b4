//! Classifies pointer trajectories, or any multivariate curves, with ensembles of distance-based
//! learners.
//!
//! Data flows one way. [`data`] reads files, [`curve`] and [`dataset`] prepare the trials,
//! [`metric`] makes distance matrices, [`learn`] learns from them, [`evaluate`] cross-validates,
//! and [`report`] makes tables. A [`spec`] describes all of it, and [`run`] does it.
//!
//! For curves in an array, start with [`Recipe`]. For files, with a spec:
//!
//! ```
//! use curvestack::{model::SavedModel, run, spec::Plan, work::Work};
//!
//! let folder = tempfile::tempdir()?;
//! let rows = (0..40).map(|row| format!("{},0,{}\n", row % 2, row % 2 * 100 + row));
//! std::fs::write(folder.path().join("data.csv"), format!("class,1,2\n{}", rows.collect::<String>()))?;
//! let spec = "[[dataset]]\nname = 'ramps'\nkind = 'curves'\nlayout = 'wide'\npath = 'data.csv'\nlabel = 'class'";
//! let (plan, work) = (Plan::parse(spec, folder.path().join("spec.toml"))?, Work::default());
//!
//! run::run(&plan, &folder.path().join("results"), &work)?;
//! run::train(&plan, None, "selected", &folder.path().join("ramps.model"), &work)?;
//!
//! let model = SavedModel::load(&folder.path().join("ramps.model"))?;
//! let scored = model.predict(folder.path().join("data.csv").to_str().unwrap(), None, &work)?;
//! assert!(scored.prediction.probabilities[[1, 1]] > 0.9);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod arrays;
mod cache;
mod cancel;
#[doc(hidden)]
pub mod cli;
#[cfg(feature = "collect")]
pub mod collect;
mod context;
pub mod curve;
pub mod data;
pub mod dataset;
mod disk_cache;
mod error;
pub mod evaluate;
mod files;
pub mod learn;
mod lenient;
mod limits;
mod memory;
pub mod metric;
pub mod model;
mod numeric;
pub mod report;
pub mod run;
mod saved;
mod settings;
mod source;
pub mod spec;
pub mod survey;
mod trial;
pub mod work;

pub use arrays::{Ensemble, Recipe};
pub use cancel::Cancellation;
pub use error::{Error, ErrorKind, Result};
pub use lenient::Text;

/// The choice of SIMD instructions, which changes the speed and never a result.
pub mod simd {
    pub use crate::numeric::simd::{choose, levels};
}
pub use context::Context;
pub use curve::Side;
pub use dataset::{Dataset, Preparation};
pub use evaluate::{Purpose, Score, Study};
pub use settings::Settings;
pub use trial::{Trial, Trials};
