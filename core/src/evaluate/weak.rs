//! Tunes every weak learner in every outer fold, one matrix at a time.

use itertools::{Itertools, iproduct};
use rayon::prelude::*;

use super::{CrossValidation, Protocol};
use crate::Result;
use crate::cache::{Key, Section};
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
struct Batch<'a> {
    weak: usize,
    objective: Objective,
    problems: &'a [Problem],
    key: Key,
}

/// The batches by protocol, then by weak learner, then by seed.
fn batches<'a>(study: CrossValidation<'a>, protocols: &[Protocol]) -> Vec<Batch<'a>> {
    let matrices = study.matrices();
    let repeats =
        study.design.repeats().map(|problems| (problems, digest(&problems))).collect_vec();
    let covariates = digest(study.covariates);
    let weak = study.experiment.weak.iter().enumerate();
    let all = iproduct!(protocols, weak, &repeats).map(
        |(protocol, (weak, model), &(problems, folds))| {
            let objective = protocol.objective();
            let covariates = model.takes_covariates.then_some(covariates);
            let key = Key::new(
                Section::Learners,
                &(matrices.key(model.metric), covariates, &model.learner, objective, folds),
            );
            Batch { weak, objective, problems, key }
        },
    );
    all.collect()
}

impl CrossValidation<'_> {
    /// How many weak learners are tuned already for every seed and protocol.
    pub fn cached_learners(self, protocols: &[Protocol], context: &Context) -> usize {
        let batches = batches(self, protocols);
        let missing =
            batches.iter().filter(|batch| !context.cache.has(batch.key)).map(|batch| batch.weak);
        self.experiment.weak.len() - missing.unique().count()
    }
}

/// For each protocol, a candidate for each of the experiment's weak learners.
pub fn tune(
    study: CrossValidation,
    protocols: &[Protocol],
    context: &Context,
) -> Result<Vec<Vec<Candidate>>> {
    let weak = &study.experiment.weak;
    let data = study.observations;
    let matrices = study.matrices();
    let batches = batches(study, protocols);
    let mut results: Vec<Option<Vec<Tuned>>> = context.timed("weak_learners", || {
        batches.par_iter().map(|batch| context.cache.get(batch.key)).collect()
    });

    let (on_features, on_matrices): (Vec<usize>, Vec<usize>) = (0..batches.len())
        .filter(|&batch| results[batch].is_none())
        .partition(|&batch| weak[batches[batch].weak].learner.reads_features());
    let open = on_matrices.into_iter().into_group_map_by(|&batch| weak[batches[batch].weak].metric);
    let (refitted, wanted): (Vec<usize>, Vec<usize>) = open
        .keys()
        .copied()
        .sorted()
        .partition(|&metric| study.experiment.metrics[metric].reads_labels());
    let problems: usize = open.values().flatten().map(|&batch| batches[batch].problems.len()).sum();
    let cost = COST_PER_PROBLEM * (problems / wanted.len().max(1)) as u64;
    let tune = |batch: usize, matrix: &Matrix| {
        let Batch { weak: position, objective, problems, key } = batches[batch];
        let tune =
            || Ok(weak[position].learner.tune(matrix, data.training_rows, problems, objective));
        context.cache.remember(key, tune).map(|tuned| (batch, tuned))
    };
    let tune_all = |metric, matrix: &Matrix| {
        open[&metric].iter().map(|&batch| tune(batch, matrix)).collect::<Result<Vec<_>>>()
    };
    for (batch, tuned) in
        matrices.visit(&wanted, ("weak_learners", cost), context, tune_all)?.into_iter().flatten()
    {
        results[batch] = Some(tuned);
    }

    for (metric, batch) in refitted.iter().flat_map(|metric| {
        open[metric].iter().map(|&batch| (&study.experiment.metrics[*metric], batch))
    }) {
        let Batch { weak: position, objective, problems, key } = batches[batch];
        let matrix = |fit: &Problem| {
            metric.matrix_in(matrices.shape(), data, Some(fit.supervision()), &|_| {})
        };
        let tune = |problem| {
            weak[position].learner.tune_refitting(matrix, data.training_rows, problem, objective)
        };
        results[batch] = Some(context.timed("weak_learners", || {
            context.cache.remember(key, || problems.par_iter().map(tune).collect())
        })?);
    }

    for batch in on_features {
        results[batch] = Some(
            context.timed("weak_learners", || tune_on_features(study, &batches[batch], context))?,
        );
    }

    let mut candidates = vec![vec![Candidate::default(); weak.len()]; protocols.len()];
    let batches_per_protocol = batches.len() / protocols.len();
    for (position, (batch, tuned)) in batches.iter().zip(results).enumerate() {
        let candidate = &mut candidates[position / batches_per_protocol][batch.weak];
        candidate.keys.extend(batch.problems.iter().map(|_| batch.key));
        candidate.folds.extend(tuned.expect("every batch is done"));
    }
    Ok(candidates)
}

fn tune_on_features(
    study: CrossValidation,
    batch: &Batch,
    context: &Context,
) -> Result<Vec<Tuned>> {
    let model = &study.experiment.weak[batch.weak];
    context.cache.remember(batch.key, || {
        let trees: u64 =
            batch.problems.iter().map(|problem| model.learner.trees_grown(problem)).sum();
        context.record(|ledger| ledger.trees_fitted += trees);
        model.learner.tune_on_features(
            &study.features(model.metric)?,
            batch.problems,
            batch.objective,
        )
    })
}
