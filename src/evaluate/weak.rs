//! Tunes every weak learner in every outer fold, one matrix at a time.

use itertools::{Itertools, iproduct};
use rayon::prelude::*;

use super::{Matrices, Protocol, Study};
use crate::Result;
use crate::cache::{Key, Shelf};
use crate::learn::weak::Tuned;
use crate::learn::{Objective, Problem};
use crate::metric::Matrix;
use crate::numeric::random::digest;
use crate::work::Work;

/// Roughly what tuning one learner on one problem takes, in nanoseconds for each pair of rows.
pub const COST_PER_PROBLEM: u64 = 3;

/// A weak learner, tuned in each of the design's problems.
#[derive(Debug, Clone, Default)]
pub struct Candidate {
    /// The result in each problem.
    pub folds: Vec<Tuned>,
    /// For each problem, the cache key of all that went into the result.
    pub(super) keys: Vec<Key>,
}

/// One weak learner on one seed's problems, which is one entry of the cache.
struct Job<'a> {
    weak: usize,
    objective: Objective,
    problems: &'a [Problem],
    key: Key,
}

/// The jobs by protocol, then by weak learner, then by seed.
fn jobs<'a>(study: Study<'a>, protocols: &[Protocol], matrices: &Matrices) -> Vec<Job<'a>> {
    let repeats =
        study.design.repeats().map(|problems| (problems, digest(&problems))).collect_vec();
    let covariates = digest(study.covariates);
    let weak = study.experiment.weak.iter().enumerate();
    let all = iproduct!(protocols, weak, &repeats).map(
        |(protocol, (weak, model), &(problems, folds))| {
            let objective = protocol.objective();
            let covariates = model.takes_covariates.then_some(covariates);
            let key = Key::new(
                Shelf::Learners,
                &(matrices.key(model.metric), covariates, &model.learner, objective, folds),
            );
            Job { weak, objective, problems, key }
        },
    );
    all.collect()
}

impl Study<'_> {
    /// How many weak learners are tuned already for every seed and protocol, on the study's `matrices`.
    pub fn cached_learners(
        self,
        protocols: &[Protocol],
        matrices: &Matrices,
        work: &Work,
    ) -> usize {
        let jobs = jobs(self, protocols, matrices);
        let missing = jobs.iter().filter(|job| !work.cache.has(job.key)).map(|job| job.weak);
        self.experiment.weak.len() - missing.unique().count()
    }
}

/// For each protocol, a candidate for each of the experiment's weak learners.
pub fn tune(study: Study, protocols: &[Protocol], work: &Work) -> Result<Vec<Vec<Candidate>>> {
    let weak = &study.experiment.weak;
    let data = study.observations;
    let matrices = work.timed("distances", || study.matrices());
    let jobs = jobs(study, protocols, &matrices);
    let mut results: Vec<Option<Vec<Tuned>>> = work
        .timed("weak_learners", || jobs.par_iter().map(|job| work.cache.get(job.key)).collect());

    let (on_features, on_matrices): (Vec<usize>, Vec<usize>) = (0..jobs.len())
        .filter(|&job| results[job].is_none())
        .partition(|&job| weak[jobs[job].weak].learner.reads_features());
    let open = on_matrices.into_iter().into_group_map_by(|&job| weak[jobs[job].weak].metric);
    let (refitted, wanted): (Vec<usize>, Vec<usize>) = open
        .keys()
        .copied()
        .sorted()
        .partition(|&metric| study.experiment.metrics[metric].reads_labels());
    let problems: usize = open.values().flatten().map(|&job| jobs[job].problems.len()).sum();
    let cost = COST_PER_PROBLEM * (problems / wanted.len().max(1)) as u64;
    let tune = |job: usize, matrix: &Matrix| {
        let Job { weak: position, objective, problems, key } = jobs[job];
        let tune =
            || Ok(weak[position].learner.tune(matrix, data.training_rows, problems, objective));
        work.cache.remember(key, tune).map(|tuned| (job, tuned))
    };
    let tune_all = |metric, matrix: &Matrix| {
        open[&metric].iter().map(|&job| tune(job, matrix)).collect::<Result<Vec<_>>>()
    };
    for (job, tuned) in
        matrices.visit(&wanted, ("weak_learners", cost), work, tune_all)?.into_iter().flatten()
    {
        results[job] = Some(tuned);
    }

    for (metric, job) in refitted.iter().flat_map(|metric| {
        open[metric].iter().map(|&job| (&study.experiment.metrics[*metric], job))
    }) {
        let Job { weak: position, objective, problems, key } = jobs[job];
        let matrix = |ward: &Problem| {
            metric.matrix_in(matrices.shape(), data, Some(ward.supervision()), &|_| {})
        };
        let tune = |problem| {
            weak[position].learner.tune_refitting(matrix, data.training_rows, problem, objective)
        };
        results[job] = Some(work.timed("weak_learners", || {
            work.cache.remember(key, || problems.par_iter().map(tune).collect())
        })?);
    }

    for job in on_features {
        results[job] =
            Some(work.timed("weak_learners", || tune_on_features(study, &jobs[job], work))?);
    }

    let mut candidates = vec![vec![Candidate::default(); weak.len()]; protocols.len()];
    let jobs_per_protocol = jobs.len() / protocols.len();
    for (position, (job, tuned)) in jobs.iter().zip(results).enumerate() {
        let candidate = &mut candidates[position / jobs_per_protocol][job.weak];
        candidate.keys.extend(job.problems.iter().map(|_| job.key));
        candidate.folds.extend(tuned.expect("every job is done"));
    }
    Ok(candidates)
}

fn tune_on_features(study: Study, job: &Job, work: &Work) -> Result<Vec<Tuned>> {
    let model = &study.experiment.weak[job.weak];
    work.cache.remember(job.key, || {
        let trees: u64 =
            job.problems.iter().map(|problem| model.learner.trees_grown(problem)).sum();
        work.record(|ledger| ledger.trees_fitted += trees);
        model.learner.tune_on_features(&study.features(model.metric)?, job.problems, job.objective)
    })
}
