//! Semi-metrics and their distance matrices.
//!
//! A semi-metric is three things in a row: a *view* of the curves, an *encoding* of that view as
//! a sequence of points, and a *kernel* that compares two sequences. The [catalogue] names the
//! combinations.

mod areas;
mod block;
pub mod catalogue;
mod encode;
mod kernel;
mod matrix;
mod packed;

use ndarray::{Array3, Axis, CowArray, Ix3};
use serde::{Deserialize, Serialize};

use crate::curve::Observations;
use crate::{Error, Result};
pub use areas::Areas;
use encode::{Encoder, Encoding};
use kernel::Kernel;
pub use matrix::Matrix;
use packed::{Packed, Scale};

/// The five families of the ensembles paper.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Family {
    /// Compares values at the same step.
    LockStep,
    /// Matches steps to each other first.
    Elastic,
    /// Compares scalar or vector summaries.
    Summary,
    /// Compares the time spent in each area.
    Composition,
    /// Compares the strings of areas.
    Symbols,
}

impl Family {
    /// The name in the paper's tables.
    pub fn name(self) -> &'static str {
        match self {
            Self::LockStep => "lock-step",
            Self::Elastic => "elastic",
            Self::Summary => "svs",
            Self::Composition => "composition",
            Self::Symbols => "symbol sequence",
        }
    }
}

/// A way to tell how far apart two trials are.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct SemiMetric {
    /// Such as `dtw.d0` or `measure.hovers`.
    pub id: String,
    /// The name in the paper's tables, such as `globMax-y`.
    pub label: String,
    /// The family.
    pub family: Family,
    /// The derivative that it looks at; `None` for a measure.
    pub derivative: Option<usize>,
    /// The channels that it looks at; all, if empty.
    channels: Vec<String>,
    encoding: Encoding,
    kernel: Kernel,
}

impl SemiMetric {
    /// Gives the areas of interest. They are positions, so derivatives do not use them.
    pub fn with_areas(mut self, areas: Option<&Areas>) -> Self {
        if let (Encoding::Composition(own) | Encoding::Symbols(own), Some(0)) =
            (&mut self.encoding, self.derivative)
        {
            *own = areas.cloned();
        }
        self
    }

    /// Fails if the data lacks a channel or a measure that this needs.
    pub fn check(&self, data: &Observations) -> Result<()> {
        self.channel_positions(data)?;
        self.encoding.check(data)
    }

    /// The distances between all trials. `advance` is told of each batch of finished pairs.
    pub fn matrix(&self, data: &Observations, advance: &(dyn Fn(u64) + Sync)) -> Result<Matrix> {
        let view = self.view(data)?;
        let encoder = Encoder::fit(&self.encoding, view.view(), data)?;
        let points = encoder.encode(view, data)?;
        let scale = Scale::fit(points.view(), data.training_rows, self.kernel);
        Ok(Packed::new(points.view(), data.training_rows, &scale, self.kernel).matrix(advance))
    }

    /// All that decides the distances, apart from the data.
    pub(crate) fn definition(&self) -> impl Serialize {
        (&self.channels, &self.encoding, self.kernel)
    }

    /// The measures that it reads.
    pub(crate) fn measures(&self) -> &[String] {
        match &self.encoding {
            Encoding::Measures(names) => names,
            _ => &[],
        }
    }

    /// Roughly how long one pair takes, in nanoseconds. Progress bars weigh their steps by it.
    pub(crate) fn cost(&self, data: &Observations) -> u64 {
        let steps = if self.encoding.keeps_steps() { data.steps() } else { 1 };
        self.kernel.cost(steps, data.channels.len())
    }

    fn channel_positions(&self, data: &Observations) -> Result<Vec<usize>> {
        let position = |name: &String| {
            let found = data.channels.iter().position(|channel| channel == name);
            found.ok_or_else(|| Error::unknown("channel", name, &data.channels))
        };
        self.channels.iter().map(position).collect()
    }

    fn view<'a>(&self, data: &'a Observations) -> Result<CowArray<'a, f64, Ix3>> {
        let Some(derivative) = self.derivative else { return Ok(Array3::zeros((0, 0, 0)).into()) };
        let missing = || Error::input(format!("derivative {derivative} was not prepared"));
        let curves = data.derivatives.get(derivative).ok_or_else(missing)?;
        Ok(match &self.channel_positions(data)?[..] {
            [] => curves.view().into(),
            chosen => curves.select(Axis(2), chosen).into(),
        })
    }
}
