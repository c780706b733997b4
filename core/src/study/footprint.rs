//! The memory that the work on one dataset will take, known before it starts.

use super::Study;
use crate::curve::Observations;
use crate::evaluate::Matrices;
use crate::metric::{SemiMetric, Shape};
use crate::{Result, memory};

/// What to do about a study that does not fit.
pub const MEMORY_REMEDY: &str =
    "memory grows with the square of the trials: keep fewer, or use fewer seeds and semi-metrics";

/// Sizes in bytes.
#[derive(Debug, Clone, Copy)]
pub struct Footprint {
    /// The curves, and the results once they are there.
    pub lasting: f64,
    /// What is held only while the work goes on.
    pub passing: f64,
}

impl Footprint {
    /// That of writing out the distances of all pairs.
    pub fn of_distances(data: &Observations, metrics: &[SemiMetric]) -> Self {
        let shape = Shape::whole(data.rows());
        let passing = matrix_memory(shape, data, metrics) + shape.bytes() as f64;
        Self { lasting: curve_bytes(data), passing }
    }
}

fn curve_bytes(data: &Observations) -> f64 {
    data.derivatives.iter().map(|curves| curves.len() as f64 * 8.0).sum()
}

/// The memory for a batch of matrices. One that is being made is held twice, as are its curves.
fn matrix_memory(shape: Shape, data: &Observations, metrics: &[SemiMetric]) -> f64 {
    let held = metrics.len().min(Matrices::batch_size(shape));
    let one = shape.bytes() as f64;
    let in_the_making = held.min(rayon::current_num_threads()) as f64;
    let encoded = metrics.iter().map(|metric| metric.encoded_size(data)).max().unwrap_or(0) as f64
        * data.rows() as f64
        * 16.0;
    held as f64 * one + in_the_making * (one + encoded)
}

#[doc(hidden)]
impl Study {
    /// The bytes of one weak learner's probabilities, in all problems.
    pub fn tuned_bytes(&self) -> f64 {
        let protocols = self.protocol.with_check().len();
        let rows = self.design.problems.len() * self.dataset.rows.len();
        (protocols * rows * self.target.classes().len() * 8) as f64
    }

    /// The held-out predictions of all models, under one protocol.
    pub fn predictions(&self) -> f64 {
        let tested: usize = self.design.problems.iter().map(|problem| problem.test.len()).sum();
        ((self.experiment.weak.len() + self.experiment.ensembles.len() + 2) * tested) as f64
    }

    pub fn footprint(&self) -> Footprint {
        let Self { experiment, design, .. } = self;
        let data = &self.dataset.observations;
        let classes = self.target.classes().len();
        let learners = experiment.weak.iter().map(|weak| &weak.learner);
        let largest_grid = learners.clone().map(|learner| learner.grid_size()).max().unwrap_or(0);
        let votes = data.rows() * design.folds.len() * classes * largest_grid * 4;
        let working = learners.map(|learner| learner.working_memory(data.training_rows)).max();
        let working = working.unwrap_or(0) * rayon::current_num_threads();
        let folds = design.problems.len() * data.rows() * 8 * (2 + design.problems[0].splits.len());
        let predictions =
            self.predictions() * (self.protocol.with_check().len() * classes * 8) as f64;
        let matrices = matrix_memory(Shape::for_learning(data), data, &experiment.metrics);
        let tuned = experiment.weak.len() as f64 * self.tuned_bytes();
        Footprint {
            lasting: curve_bytes(data) + folds as f64 + predictions,
            passing: matrices + working as f64 + tuned + votes as f64,
        }
    }

    pub(super) fn require_memory(&self) -> Result<()> {
        memory::require_more(self.footprint().passing, MEMORY_REMEDY)
    }
}
