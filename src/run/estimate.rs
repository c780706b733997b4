//! The memory and disk that a job will need, known before it starts.

use std::path::Path;

use curvestack_core::internal::{
    Experiment, Footprint, MEMORY_REMEDY, Observations, Shape, memory,
};
use curvestack_core::{SemiMetric, Study};

use super::job::Job;
use super::output::require_writable;
use crate::work::Work;
use crate::{Result, files};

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
        memory::require(self.memory, MEMORY_REMEDY)?;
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

/// Datasets are all in memory, and are worked on one at a time.
fn memory_of(footprints: impl Iterator<Item = Footprint> + Clone) -> f64 {
    let lasting: f64 = footprints.clone().map(|one| one.lasting).sum();
    BASE_MEMORY + lasting + footprints.map(|one| one.passing).fold(0.0, f64::max)
}

/// What `run` needs.
pub fn of_run(jobs: &[Job], work: &Work) -> Estimate {
    let studies = jobs.iter().map(|job| &job.study);
    let cache = |study: &Study| {
        let Experiment { metrics, weak, .. } = &study.experiment;
        let validation = study.cross_validation();
        let matrices = validation.matrices();
        let untuned =
            weak.len() - validation.cached_learners(study.protocol.with_check(), &work.context);
        let uncached = metrics.len() - matrices.cached(&work.context);
        uncached.min(untuned) as f64 * matrices.shape().bytes() as f64
            + untuned as f64 * study.tuned_bytes()
    };
    let results = |study: &Study| {
        study.predictions() * (ROW_TEXT.0 + study.target.classes().len() as f64 * ROW_TEXT.1)
    };
    Estimate {
        memory: memory_of(studies.clone().map(Study::footprint)),
        cache: studies.clone().map(cache).sum(),
        results: studies.map(results).sum(),
    }
}

/// What `distances` needs for datasets, each with its semi-metrics and the number of those not cached.
pub fn of_distances(datasets: &[(&Observations, &[SemiMetric], usize)]) -> Estimate {
    let triangle = |data: &Observations| Shape::whole(data.rows()).bytes() as f64;
    let all = datasets.iter();
    Estimate {
        memory: memory_of(
            all.clone().map(|(data, metrics, _)| Footprint::of_distances(data, metrics)),
        ),
        cache: all.clone().map(|(data, _, uncached)| *uncached as f64 * triangle(data)).sum(),
        results: all.map(|(data, metrics, _)| metrics.len() as f64 * 2.0 * triangle(data)).sum(),
    }
}
