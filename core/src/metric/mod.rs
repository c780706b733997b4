//! Semi-metrics and their distance matrices.
//!
//! A built-in semi-metric is three things in a row: a [`View`] of the curves, an *encoding* of
//! that view as a sequence of points, and a *kernel* that compares two sequences. The [catalogue]
//! names the combinations. A user's own is a [`Matrix`] or a [`Distance`].

pub(crate) mod block;
pub mod catalogue;
mod custom;
pub(crate) mod definition;
pub(crate) mod encode;
pub(crate) mod index;
pub(crate) mod kernel;
mod matrix;
pub(crate) mod packed;
mod points;
pub(crate) mod view;

use std::sync::Arc;

use serde::Serialize;

use crate::curve::Observations;
use crate::{Error, Result};
use custom::Custom;
pub use custom::Distance;
use definition::Definition;
use encode::Encoding;
pub use encode::{Areas, Supervision};
pub use index::Index;
pub use matrix::{Matrix, Shape};
pub use view::{Transform, View};

/// The five families of the ensembles paper, and the user's own.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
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
    /// Comes from the user.
    Own,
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
            Self::Own => "own",
        }
    }
}

/// A way to tell how far apart two trials are.
#[derive(Debug, Clone)]
pub struct SemiMetric {
    /// Such as `dtw.d0` or `measure.hovers`.
    pub id: String,
    /// The name in the paper's tables, such as `globMax-y`.
    pub label: String,
    /// The family.
    pub family: Family,
    /// The derivative that it looks at; `None` for measures and for a given matrix.
    pub derivative: Option<usize>,
    provenance: Provenance,
}

#[derive(Debug, Clone)]
enum Provenance {
    BuiltIn(Definition),
    Custom(Custom),
}

impl SemiMetric {
    /// The built-in semi-metric of this name, such as `dtw`, with its defaults.
    pub fn named(name: &str) -> Result<Self> {
        catalogue::find(name, 0, &catalogue::Parameters::default())
    }

    /// A semi-metric whose distances are given, in the order of the dataset's rows.
    pub fn from_matrix(name: &str, matrix: Matrix) -> Self {
        let provenance = Provenance::Custom(Custom::of_matrix(matrix));
        Self {
            id: format!("matrix.{name}"),
            label: name.to_owned(),
            family: Family::Own,
            derivative: None,
            provenance,
        }
    }

    /// A semi-metric that compares one derivative of the curves in the user's own way.
    pub fn from_distance(name: &str, derivative: usize, distance: impl Distance + 'static) -> Self {
        let provenance = Provenance::Custom(Custom::Function(name.to_owned(), Arc::new(distance)));
        Self {
            id: format!("{name}.d{derivative}"),
            label: name.to_owned(),
            family: Family::Own,
            derivative: Some(derivative),
            provenance,
        }
    }

    /// Gives the areas of interest. They are positions, so only the curves themselves use them.
    pub(crate) fn with_areas(mut self, areas: Option<&Areas>) -> Self {
        if let (Provenance::BuiltIn(definition), Some(0)) = (&mut self.provenance, self.derivative)
            && let Encoding::Composition(own) | Encoding::Symbols(own) = &mut definition.encoding
            && definition.view.keeps_positions()
        {
            *own = areas.cloned();
        }
        self
    }

    /// Fails if the data lacks something that this needs.
    pub(crate) fn check(&self, data: &Observations) -> Result<()> {
        self.definition().map_or(Ok(()), |definition| definition.check(data))
    }

    /// Whether it is fitted on labels, and so has another matrix in each training fold.
    #[doc(hidden)]
    pub fn reads_labels(&self) -> bool {
        self.definition().is_some_and(|definition| matches!(definition.encoding, Encoding::Pls(_)))
    }

    /// Whether it compares each trial with its participant's others.
    pub(crate) fn needs_participants(&self) -> bool {
        self.definition().is_some_and(|definition| definition.view.needs_participants())
    }

    /// Whether it looks at measures, not at curves.
    pub(crate) fn is_on_measures(&self) -> bool {
        self.definition()
            .is_some_and(|definition| matches!(definition.encoding, Encoding::Measures(_)))
    }

    /// The distances between all trials.
    pub(crate) fn matrix(&self, data: &Observations) -> Result<Matrix> {
        let shape = Shape::whole(data.rows());
        crate::memory::require_more(2.0 * shape.bytes() as f64, "keep fewer trials")?;
        self.matrix_in(shape, data, None, &|_| {})
    }

    /// The distances of one shape's pairs. `advance` is told of each batch of finished ones.
    /// Only a semi-metric that [reads labels](Self::reads_labels) needs `supervision`.
    pub(crate) fn matrix_in(
        &self,
        shape: Shape,
        data: &Observations,
        supervision: Option<Supervision>,
        advance: &(dyn Fn(u64) + Sync),
    ) -> Result<Matrix> {
        match &self.provenance {
            Provenance::BuiltIn(definition) => {
                Ok(Index::new(definition, self.derivative, data, supervision)?
                    .matrix(shape, advance))
            }
            Provenance::Custom(custom) => custom.matrix(shape, self.derivative, data),
        }
    }

    /// Fits on the training rows, and readies all rows for comparison. It must read no labels.
    pub(crate) fn index(&self, data: &Observations) -> Result<Index> {
        Index::new(self.built_in()?, self.derivative, data, None)
    }

    /// The definition, which only a built-in semi-metric has.
    pub(crate) fn built_in(&self) -> Result<&Definition> {
        self.definition().ok_or_else(|| {
            let message = format!(
                "`{}` is not built in, so a model cannot measure new trials with it",
                self.id
            );
            Error::input(message).help("leave it out of the spec")
        })
    }

    /// Its position in a list, to which it is added if it is not there yet.
    pub(crate) fn position_in(&self, all: &mut Vec<Self>) -> usize {
        all.iter().position(|known| known.id == self.id).unwrap_or_else(|| {
            all.push(self.clone());
            all.len() - 1
        })
    }

    /// All that decides the distances, apart from the curves.
    pub(crate) fn identity(&self, data: &Observations) -> impl Serialize {
        let custom = if let Provenance::Custom(custom) = &self.provenance {
            Some(custom.identity())
        } else {
            None
        };
        let is_in_clock_time = self
            .definition()
            .is_some_and(|definition| definition.view.transforms.contains(&Transform::ClockTime));
        let measures =
            self.definition().and_then(|definition| definition.encoding.measures(data).ok());
        (
            self.definition(),
            custom,
            measures,
            data.participants.as_ref().filter(|_| self.needs_participants()),
            is_in_clock_time.then_some(&data.durations),
        )
    }

    /// Roughly how long one pair takes, in nanoseconds. Progress bars weigh their steps by it.
    pub(crate) fn cost(&self, data: &Observations) -> u64 {
        self.definition().map_or(1, |definition| definition.cost(data))
    }

    /// The numbers that it holds for each trial while it works.
    pub(crate) fn encoded_size(&self, data: &Observations) -> usize {
        self.definition()
            .map_or(0, |definition| definition.encoding.size(data.steps(), data.channels.len()))
    }

    pub(crate) fn definition(&self) -> Option<&Definition> {
        if let Provenance::BuiltIn(definition) = &self.provenance { Some(definition) } else { None }
    }
}
