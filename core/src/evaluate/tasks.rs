//! An evaluation cut into tasks for many machines. A task only fills the cache, by the code that a
//! local run uses, so the run that follows finds its work done and writes the same bytes.

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::ensembles::{self, Ensembles};
use super::{CrossValidation, Experiment, Matrices, Permutations, Protocol, weak};
use crate::Result;
use crate::cache::{Category, Key};
use crate::context::Context;
use crate::dataset::Target;
use crate::metric::Index;

/// Roughly what one row of one tree takes, in seconds.
const TREE_SECONDS: f64 = 5e-8;
/// Roughly how many member sets forward selection tries.
const ATTEMPTS: f64 = 12.0;

/// A part of an evaluation. Its fields are positions in the experiment, and numbers of blocks.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
#[expect(missing_docs, reason = "the variants explain their fields")]
pub enum Task {
    /// A block of rows of one matrix.
    Block { metric: usize, nth: usize, blocks: usize },
    /// One matrix, joined from its blocks if there are several, and its weak learners.
    Learners { metric: usize, blocks: usize },
    /// The ensembles of one seed's outer fold, under `nested`.
    Fold(usize),
    /// One ensemble under `paper`, which selects on all folds together.
    Ensemble(usize),
    /// One shuffle of the permutation test.
    Permutation(usize),
}

impl Task {
    /// What the stages are called. A task needs those of all earlier stages.
    pub const STAGES: [&str; 3] = ["distances", "learners", "ensembles"];

    /// The position of its stage.
    pub fn stage(self) -> usize {
        match self {
            Self::Block { .. } => 0,
            Self::Learners { .. } => 1,
            _ => 2,
        }
    }
}

/// The tasks of one dataset.
pub struct Tasks<'a> {
    pub validation: CrossValidation<'a>,
    pub target: &'a Target,
    pub protocol: Protocol,
    pub shuffles: Permutations<'a>,
    pub permutations: usize,
    pub matrices: Matrices<'a>,
}

impl Tasks<'_> {
    /// Changes with anything that a task depends on.
    pub fn fingerprint(&self) -> Key {
        self.shuffles.key(0)
    }

    /// The tasks that the cache lacks, each with a rough number of seconds on one core. A matrix
    /// that takes longer than `block_seconds` is cut into blocks.
    pub fn missing(&self, block_seconds: f64, context: &Context) -> Vec<(Task, f64)> {
        let CrossValidation { experiment, observations: data, design, .. } = self.validation;
        let per_nanosecond = self.matrices.shape().pairs() as f64 * 1e-9;
        let problems = design.problems.len();
        let tuning = per_nanosecond * (weak::COST_PER_PROBLEM * problems as u64) as f64;
        let mut all = Vec::new();
        for (metric, learners) in
            experiment.weak.iter().map(|weak| weak.metric).counts().into_iter().sorted()
        {
            let own = &experiment.metrics[metric];
            let seconds = if context.cache.has(self.matrices.key(metric)) {
                0.0
            } else {
                per_nanosecond * own.cost(data) as f64
            };
            let blocks = if own.definition().is_some() && !own.reads_labels() {
                (seconds / block_seconds).ceil() as usize
            } else {
                1
            }
            .clamp(1, data.rows().div_ceil(32));
            let whole = Task::Learners { metric, blocks };
            if !self.is_done(whole, context) {
                all.extend(
                    (0..blocks)
                        .filter(|_| blocks > 1)
                        .map(|nth| (Task::Block { metric, nth, blocks }, seconds / blocks as f64)),
                );
                all.push((
                    whole,
                    tuning * learners as f64 + if blocks > 1 { 0.0 } else { seconds },
                ));
            }
        }
        let fits = ATTEMPTS * (design.problems[0].splits.len() * data.rows()) as f64 * TREE_SECONDS;
        let each = experiment
            .ensembles
            .iter()
            .map(|ensemble| fits * ensembles::cost(ensemble) as f64)
            .collect_vec();
        let fold: f64 = each.iter().sum();
        all.extend((0..problems).map(|problem| (Task::Fold(problem), fold)));
        all.extend(
            each.iter()
                .enumerate()
                .filter(|_| self.protocol == Protocol::Paper)
                .map(|(at, seconds)| (Task::Ensemble(at), seconds * problems as f64)),
        );
        all.extend((0..self.permutations).map(|number| {
            (
                Task::Permutation(number),
                fold * problems as f64 + tuning * experiment.weak.len() as f64,
            )
        }));
        all.retain(|&(task, _)| !self.is_done(task, context));
        all
    }

    fn is_done(&self, task: Task, context: &Context) -> bool {
        match task {
            Task::Learners { metric, .. } => {
                let own = self.learners_on(metric);
                let tuned = CrossValidation { experiment: &own, ..self.validation }
                    .cached_learners(self.protocol.with_check(), context);
                tuned == own.weak.len()
                    && (self.permutations == 0
                        || own.metrics[metric].reads_labels()
                        || context.cache.has(self.matrices.key(metric)))
            }
            _ => context.cache.has(self.key(task)),
        }
    }

    /// The entry that a task leaves last.
    fn key(&self, task: Task) -> Key {
        match task {
            Task::Block { metric, nth, blocks } => {
                Key::new(Category::Matrices, &(self.matrices.key(metric), nth, blocks))
            }
            Task::Permutation(number) => self.shuffles.key(number),
            _ => Key::new(Category::Ensembles, &(self.fingerprint(), task)),
        }
    }

    pub fn execute(&self, task: Task, context: &Context) -> Result<()> {
        let validation = self.validation;
        match task {
            Task::Block { metric, nth, blocks } => {
                self.block(&self.index(metric)?, metric, (nth, blocks), context).map(drop)
            }
            Task::Learners { metric, blocks } => {
                if !validation.experiment.metrics[metric].reads_labels() {
                    self.matrix(metric, blocks, context)?;
                }
                weak::tune(
                    CrossValidation { experiment: &self.learners_on(metric), ..validation },
                    self.protocol.with_check(),
                    context,
                )
                .map(drop)
            }
            Task::Fold(problem) => context.cache.remember(self.key(task), || {
                let candidates = weak::tune(validation, &[Protocol::Nested], context)?;
                let alone = validation.experiment.without_optional();
                [validation.experiment].into_iter().chain(&alone).try_for_each(|experiment| {
                    let validation = CrossValidation { experiment, ..validation };
                    Ensembles::new(validation, Protocol::Nested, &candidates[0], context)?
                        .prepare(problem)
                })
            }),
            Task::Ensemble(at) => context.cache.remember(self.key(task), || {
                let experiment = &Experiment {
                    ensembles: vec![validation.experiment.ensembles[at].clone()],
                    ..validation.experiment.clone()
                };
                CrossValidation { experiment, ..validation }
                    .evaluate(self.target, &[Protocol::Paper], false, context)
                    .map(drop)
            }),
            Task::Permutation(number) => self.shuffles.scores(number, context).map(drop),
        }
    }

    fn learners_on(&self, metric: usize) -> Experiment {
        let mut own = Experiment { ensembles: Vec::new(), ..self.validation.experiment.clone() };
        own.weak.retain(|weak| weak.metric == metric);
        own
    }

    fn index(&self, metric: usize) -> Result<Index> {
        self.validation.experiment.metrics[metric].index(self.validation.observations)
    }

    fn block(
        &self,
        index: &Index,
        metric: usize,
        (nth, blocks): (usize, usize),
        context: &Context,
    ) -> Result<Vec<Vec<f32>>> {
        context.cache.remember(self.key(Task::Block { metric, nth, blocks }), || {
            Ok(index.piece(self.matrices.shape(), (nth, blocks)))
        })
    }

    /// Puts the whole matrix into the cache, in place of its blocks.
    fn matrix(&self, metric: usize, blocks: usize, context: &Context) -> Result<()> {
        if blocks == 1 {
            return self.matrices.fetch(metric, 0, context).map(drop);
        }
        let index = self.index(metric)?;
        let pieces = (0..blocks)
            .map(|nth| self.block(&index, metric, (nth, blocks), context))
            .try_collect()?;
        context.cache.write(
            self.matrices.key(metric),
            index.join(self.matrices.shape(), pieces).triangle(),
        )?;
        (0..blocks)
            .for_each(|nth| context.cache.forget(self.key(Task::Block { metric, nth, blocks })));
        Ok(())
    }
}
