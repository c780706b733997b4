//! The memory and disk that a job will need, known before it starts.

use std::path::Path;

use super::job::Job;
use super::output::require_writable;
use crate::curve::Observations;
use crate::evaluate::Matrices;
use crate::metric::{SemiMetric, Shape};
use crate::work::Work;
use crate::{Result, files, memory};

/// The program itself, its threads and its buffers.
const BASE_MEMORY: f64 = 20e6;
/// The characters of a row of `predictions.csv`, apart from its probabilities, and of each one.
const ROW_TEXT: (f64, f64) = (50.0, 20.0);

/// Sizes in bytes.
#[derive(Debug, Clone, Copy, Default)]
pub struct Estimate {
    pub memory: f64,
    /// What the cache will grow by.
    pub cache: f64,
    pub results: f64,
}

impl Estimate {
    /// Refuses a job that cannot fit, or whose cache cannot be written.
    pub fn require(self, work: &Work, out: Option<&Path>) -> Result<()> {
        let fewer_trials = "memory grows with the square of the trials: keep fewer, or use fewer seeds and semi-metrics";
        memory::require(self.memory, fewer_trials)?;
        if let Some(cache) = work.cache_folder() {
            require_writable(cache, "--cache")?;
            let remedy = "use fewer trials or semi-metrics, run `curvestack cache prune`, or name a larger disk with --cache";
            files::require_disk(self.cache, cache, remedy)?;
        }
        out.iter().try_for_each(|out| {
            files::require_disk(self.results, out, "make room, or name a larger disk with --out")
        })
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

/// What `run` needs. Datasets are all in memory, and are worked on one at a time.
pub fn of_run(jobs: &[Job], work: &Work) -> Estimate {
    let mut estimate = Estimate { memory: BASE_MEMORY, ..Estimate::default() };
    let mut busiest = 0.0f64;
    for job in jobs {
        let data = &job.dataset.observations;
        let experiment = &job.experiment;
        let protocols = job.protocol.with_check();
        let matrices = job.study().matrices();
        let rows = data.rows() as f64;
        let classes = job.labels.classes.len() as f64;
        let problems = job.design.problems.len() as f64;
        let learners = experiment.weak.len() as f64;
        let tested: f64 = job.design.problems.iter().map(|problem| problem.test.len() as f64).sum();
        let models = learners + experiment.ensembles.len() as f64 + 2.0;

        let one_tuned = protocols.len() as f64 * problems * rows * classes * 8.0;
        let largest_grid =
            experiment.weak.iter().map(|weak| weak.learner.grid_size()).max().unwrap_or(0);
        let poll = rows * job.design.folds.len() as f64 * classes * largest_grid as f64 * 4.0;
        let working = experiment
            .weak
            .iter()
            .map(|weak| weak.learner.working_memory(data.training_rows))
            .max()
            .unwrap_or(0);
        let working = (working * rayon::current_num_threads()) as f64;
        let folds = problems * rows * 8.0 * (2 + job.design.problems[0].splits.len()) as f64;
        estimate.memory +=
            curve_bytes(data) + folds + protocols.len() as f64 * models * tested * classes * 8.0;
        busiest = busiest.max(
            matrix_memory(matrices.shape(), data, &experiment.metrics)
                + working
                + learners * one_tuned
                + poll,
        );

        let untuned = experiment.weak.len()
            - job.study().cached_learners(protocols, &matrices, &work.context);
        let uncached = experiment.metrics.len() - matrices.cached(&work.context);
        estimate.cache += uncached.min(untuned) as f64 * matrices.shape().bytes() as f64
            + untuned as f64 * one_tuned;
        estimate.results += models * tested * (ROW_TEXT.0 + classes * ROW_TEXT.1);
    }
    Estimate { memory: estimate.memory + busiest, ..estimate }
}

/// What `distances` needs for datasets, each with its semi-metrics and the number of those not cached.
pub fn of_distances<'a>(
    datasets: impl Iterator<Item = (&'a Observations, &'a [SemiMetric], usize)>,
) -> Estimate {
    let mut estimate = Estimate { memory: BASE_MEMORY, ..Estimate::default() };
    let mut busiest = 0.0f64;
    for (data, matrices, uncached) in datasets {
        let shape = Shape::whole(data.rows());
        let triangle = shape.bytes() as f64;
        estimate.memory += curve_bytes(data);
        busiest = busiest.max(matrix_memory(shape, data, matrices) + triangle);
        estimate.cache += uncached as f64 * triangle;
        estimate.results += matrices.len() as f64 * 2.0 * triangle;
    }
    Estimate { memory: estimate.memory + busiest, ..estimate }
}
