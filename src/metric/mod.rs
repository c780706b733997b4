//! Semi-metrics and their distance matrices.
//!
//! A built-in semi-metric is three things in a row: a [`View`] of the curves, an *encoding* of
//! that view as a sequence of points, and a *kernel* that compares two sequences. The [catalogue]
//! names the combinations. A user's own is a [`Matrix`] or a [`Distance`].

mod block;
pub mod catalogue;
mod custom;
mod definition;
mod encode;
mod kernel;
mod matrix;
mod packed;
mod view;

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::curve::Observations;
use crate::{Error, Result};
use custom::Custom;
pub use custom::Distance;
use definition::Definition;
pub use definition::Index;
use encode::Encoding;
pub use encode::{Areas, Supervision};
pub use matrix::{Matrix, Shape};
pub use view::{Transform, View};

/// The five families of the ensembles paper, and the user's own.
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
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct SemiMetric {
    /// Such as `dtw.d0` or `measure.hovers`.
    pub id: String,
    /// The name in the paper's tables, such as `globMax-y`.
    pub label: String,
    /// The family.
    pub family: Family,
    /// The derivative that it looks at; `None` for measures and for a given matrix.
    pub derivative: Option<usize>,
    source: Source,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
enum Source {
    Method(Definition),
    #[serde(skip)]
    Custom(Custom),
}

impl SemiMetric {
    /// A semi-metric whose distances are given, in the order of the dataset's rows.
    pub fn from_matrix(name: &str, matrix: Matrix) -> Self {
        let source = Source::Custom(Custom::of_matrix(matrix));
        Self {
            id: format!("matrix.{name}"),
            label: name.to_owned(),
            family: Family::Own,
            derivative: None,
            source,
        }
    }

    /// A semi-metric that compares one derivative of the curves in the user's own way.
    pub fn from_distance(name: &str, derivative: usize, distance: impl Distance + 'static) -> Self {
        let source = Source::Custom(Custom::Function(name.to_owned(), Arc::new(distance)));
        Self {
            id: format!("{name}.d{derivative}"),
            label: name.to_owned(),
            family: Family::Own,
            derivative: Some(derivative),
            source,
        }
    }

    /// Gives the areas of interest. They are positions, so only the curves themselves use them.
    pub fn with_areas(mut self, areas: Option<&Areas>) -> Self {
        if let (Source::Method(definition), Some(0)) = (&mut self.source, self.derivative)
            && let Encoding::Composition(own) | Encoding::Symbols(own) = &mut definition.encoding
            && definition.view.keeps_positions()
        {
            *own = areas.cloned();
        }
        self
    }

    /// Fails if the data lacks something that this needs.
    pub fn check(&self, data: &Observations) -> Result<()> {
        self.definition().map_or(Ok(()), |definition| definition.check(data))
    }

    /// Whether it is fitted on labels, and so has another matrix in each training fold.
    pub fn reads_labels(&self) -> bool {
        self.definition().is_some_and(|definition| matches!(definition.encoding, Encoding::Pls(_)))
    }

    /// Whether it compares each trial with its participant's others.
    pub fn needs_participants(&self) -> bool {
        self.definition().is_some_and(|definition| definition.view.needs_participants())
    }

    /// Whether it looks at measures, not at curves.
    pub fn is_on_measures(&self) -> bool {
        self.definition()
            .is_some_and(|definition| matches!(definition.encoding, Encoding::Measures(_)))
    }

    /// The distances between all trials. `advance` is told of each batch of finished pairs.
    /// Only a semi-metric that [reads labels](Self::reads_labels) needs `supervision`.
    pub fn matrix(
        &self,
        data: &Observations,
        supervision: Option<Supervision>,
        advance: &(dyn Fn(u64) + Sync),
    ) -> Result<Matrix> {
        self.matrix_in(Shape::whole(data.rows()), data, supervision, advance)
    }

    /// The same for the pairs of one shape.
    pub(crate) fn matrix_in(
        &self,
        shape: Shape,
        data: &Observations,
        supervision: Option<Supervision>,
        advance: &(dyn Fn(u64) + Sync),
    ) -> Result<Matrix> {
        match &self.source {
            Source::Method(definition) => {
                Ok(definition.index(self.derivative, data, supervision)?.matrix(shape, advance))
            }
            Source::Custom(custom) => custom.matrix(shape, self.derivative, data),
        }
    }

    /// Readies the training trials for comparison with new ones.
    pub fn index(
        &self,
        training: &Observations,
        supervision: Option<Supervision>,
    ) -> Result<Index> {
        let own = || {
            Error::input(format!("`{}` is not built in, so it cannot measure new trials", self.id))
        };
        self.definition().ok_or_else(own)?.index(self.derivative, training, supervision)
    }

    /// All that decides the distances, apart from the curves.
    pub(crate) fn identity(&self, data: &Observations) -> impl Serialize {
        let custom =
            if let Source::Custom(custom) = &self.source { Some(custom.identity()) } else { None };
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
        if let Source::Method(definition) = &self.source { Some(definition) } else { None }
    }
}
