//! Tunes every weak learner in every outer fold, one matrix at a time.

use itertools::{Itertools, iproduct};
use rayon::prelude::*;

use super::{CrossValidation, Protocol};
use crate::Result;
use crate::cache::{Category, Key};
use crate::context::Context;
use crate::learn::weak::Tuned;
use crate::learn::{Objective, Problem};
use crate::metric::Matrix;
use crate::numeric::random::digest;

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
struct LearnerTask<'a> {
    weak: usize,
    objective: Objective,
    problems: &'a [Problem],
    key: Key,
}

/// The tasks by protocol, then by weak learner, then by seed.
fn tasks<'a>(validation: CrossValidation<'a>, protocols: &[Protocol]) -> Vec<LearnerTask<'a>> {
    let matrices = validation.matrices();
    let repeats =
        validation.design.repeats().map(|problems| (problems, digest(&problems))).collect_vec();
    let covariates = digest(validation.covariates);
    let weak = validation.experiment.weak.iter().enumerate();
    let all = iproduct!(protocols, weak, &repeats).map(
        |(protocol, (weak, model), &(problems, folds))| {
            let objective = protocol.objective();
            let covariates = model.takes_covariates.then_some(covariates);
            let key = Key::new(
                Category::Learners,
                &(matrices.key(model.metric), covariates, &model.learner, objective, folds),
            );
            LearnerTask { weak, objective, problems, key }
        },
    );
    all.collect()
}

impl CrossValidation<'_> {
    /// How many weak learners are tuned already for every seed and protocol.
    pub fn cached_learners(self, protocols: &[Protocol], context: &Context) -> usize {
        let tasks = tasks(self, protocols);
        let missing =
            tasks.iter().filter(|task| !context.cache.has(task.key)).map(|task| task.weak);
        self.experiment.weak.len() - missing.unique().count()
    }
}

/// For each protocol, a candidate for each of the experiment's weak learners.
pub fn tune(
    validation: CrossValidation,
    protocols: &[Protocol],
    context: &Context,
) -> Result<Vec<Vec<Candidate>>> {
    let weak = &validation.experiment.weak;
    let data = validation.observations;
    let matrices = validation.matrices();
    let tasks = tasks(validation, protocols);
    let mut results: Vec<Option<Vec<Tuned>>> = context.timed("weak_learners", || {
        tasks.par_iter().map(|task| context.cache.get(task.key)).collect()
    });

    let (on_features, on_matrices): (Vec<usize>, Vec<usize>) = (0..tasks.len())
        .filter(|&task| results[task].is_none())
        .partition(|&task| weak[tasks[task].weak].learner.reads_features());
    let open = on_matrices.into_iter().into_group_map_by(|&task| weak[tasks[task].weak].metric);
    let (refitted, wanted): (Vec<usize>, Vec<usize>) = open
        .keys()
        .copied()
        .sorted()
        .partition(|&metric| validation.experiment.metrics[metric].reads_labels());
    let problems: usize = open.values().flatten().map(|&task| tasks[task].problems.len()).sum();
    let cost = COST_PER_PROBLEM * (problems / wanted.len().max(1)) as u64;
    let tune = |task: usize, matrix: &Matrix| {
        let LearnerTask { weak: position, objective, problems, key } = tasks[task];
        let tune =
            || Ok(weak[position].learner.tune(matrix, data.training_rows, problems, objective));
        context.cache.remember(key, tune).map(|tuned| (task, tuned))
    };
    let tune_all = |metric, matrix: &Matrix| {
        open[&metric].iter().map(|&task| tune(task, matrix)).collect::<Result<Vec<_>>>()
    };
    for (task, tuned) in
        matrices.visit(&wanted, ("weak_learners", cost), context, tune_all)?.into_iter().flatten()
    {
        results[task] = Some(tuned);
    }

    for (metric, task) in refitted.iter().flat_map(|metric| {
        open[metric].iter().map(|&task| (&validation.experiment.metrics[*metric], task))
    }) {
        let LearnerTask { weak: position, objective, problems, key } = tasks[task];
        let matrix = |fit: &Problem| {
            metric.matrix_in(matrices.shape(), data, Some(fit.supervision()), &|_| {})
        };
        let tune = |problem| {
            weak[position].learner.tune_refitting(matrix, data.training_rows, problem, objective)
        };
        results[task] = Some(context.timed("weak_learners", || {
            context.cache.remember(key, || problems.par_iter().map(tune).collect())
        })?);
    }

    for task in on_features {
        results[task] = Some(
            context
                .timed("weak_learners", || tune_on_features(validation, &tasks[task], context))?,
        );
    }

    let mut candidates = vec![vec![Candidate::default(); weak.len()]; protocols.len()];
    let tasks_per_protocol = tasks.len() / protocols.len();
    for (position, (task, tuned)) in tasks.iter().zip(results).enumerate() {
        let candidate = &mut candidates[position / tasks_per_protocol][task.weak];
        candidate.keys.extend(task.problems.iter().map(|_| task.key));
        candidate.folds.extend(tuned.expect("every task is done"));
    }
    Ok(candidates)
}

fn tune_on_features(
    validation: CrossValidation,
    task: &LearnerTask,
    context: &Context,
) -> Result<Vec<Tuned>> {
    let model = &validation.experiment.weak[task.weak];
    context.cache.remember(task.key, || {
        let trees: u64 =
            task.problems.iter().map(|problem| model.learner.trees_grown(problem)).sum();
        context.record(|ledger| ledger.trees_fitted += trees);
        model.learner.tune_on_features(
            &validation.features(model.metric)?,
            task.problems,
            task.objective,
        )
    })
}
