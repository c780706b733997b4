//! Selects, tunes and fits the ensembles. Each step in each fold is an entry of the cache.

use std::ops::Range;

use itertools::Itertools;
use ndarray::{Array2, Axis};
use rayon::prelude::*;

use super::importance::{self, Input, Losses};
use super::{Candidate, Choice, CrossValidation, EnsembleModel, HeldOut, Insight, Protocol};
use crate::Result;
use crate::cache::{Category, Key};
use crate::context::Context;
use crate::dataset::Target;
use crate::learn::select::{beats, screen};
use crate::learn::stack::{Inputs, Stack, SuperLearner, TunedStack};
use crate::learn::{Probabilities, Problem};
use crate::numeric::random::digest;
use crate::numeric::stats::mean;

pub struct Ensembles<'a> {
    validation: CrossValidation<'a>,
    protocol: Protocol,
    candidates: &'a [Candidate],
    context: &'a Context<'a>,
    /// Each ensemble's covariates, for all rows, and their digest.
    covariates: Vec<(Array2<f64>, [u8; 32])>,
    problem_digests: Vec<[u8; 32]>,
}

/// One ensemble with some members in one problem.
#[derive(Clone, Copy)]
struct Attempt<'a> {
    ensemble: usize,
    members: &'a [usize],
    problem: usize,
}

/// The members of every ensemble, and the ensembles as tuned with them.
pub struct Chosen {
    pub choices: Vec<Choice>,
    /// For each choice, each ensemble, and each of the choice's problems.
    tuned: Vec<Vec<Vec<TunedStack>>>,
}

impl Chosen {
    fn of(&self, ensemble: usize, problem: usize) -> (Attempt<'_>, &TunedStack) {
        let choices = self.choices.len();
        let members = &Choice::of(&self.choices, problem).selections[ensemble].best().members;
        let tuned = &self.tuned[problem % choices][ensemble][problem / choices];
        (Attempt { ensemble, members, problem }, tuned)
    }
}

impl<'a> Ensembles<'a> {
    pub fn new(
        validation: CrossValidation<'a>,
        protocol: Protocol,
        candidates: &'a [Candidate],
        context: &'a Context<'a>,
    ) -> Result<Self> {
        let covariates = |ensemble: &EnsembleModel| {
            let values = ensemble
                .scalar_inputs()
                .of(&validation.observations.measures, validation.covariates)?
                .values;
            Ok((values.clone(), digest(&values)))
        };
        let covariates =
            validation.experiment.ensembles.iter().map(covariates).collect::<Result<_>>()?;
        let problem_digests = validation.design.problems.iter().map(digest).collect();
        Ok(Self { validation, protocol, candidates, context, covariates, problem_digests })
    }

    /// Screens and selects. Only the paper's protocol looks at `outer_accuracies`.
    pub fn select(&self, outer_accuracies: &[f64]) -> Result<Chosen> {
        let ensembles = &self.validation.experiment.ensembles;
        let count = self.validation.design.problems.len();
        let screened: Vec<(Range<usize>, Vec<usize>)> = match self.protocol {
            Protocol::Paper => vec![(0..count, Protocol::screen_on_test_folds(outer_accuracies))],
            Protocol::Nested => {
                (0..count).map(|problem| (problem..problem + 1, self.screen(problem))).collect()
            }
        };
        let steps =
            screened.iter().cartesian_product(ensembles).map(|((problems, ranked), ensemble)| {
                let (shortlist, initial) = self.protocol.shortlist(ensemble, ranked);
                cost(ensemble)
                    * (problems.len() * (1 + shortlist.len().saturating_sub(initial))) as u64
            });
        let stage = if self.protocol == Protocol::Paper {
            "ensembles, as in the paper"
        } else {
            "ensembles"
        };
        self.context.progress.begin(stage, steps.sum());
        let choose = |(problems, ranked)| self.choose(problems, ranked);
        let (choices, tuned) =
            screened.into_par_iter().with_max_len(1).map(choose).collect::<Result<_>>()?;
        Ok(Chosen { choices, tuned })
    }

    /// Selects among the `ranked` weak learners, on the mean inner score of some problems.
    fn choose(
        &self,
        problems: Range<usize>,
        ranked: Vec<usize>,
    ) -> Result<(Choice, Vec<Vec<TunedStack>>)> {
        let ensembles = &self.validation.experiment.ensembles;
        Choice::make(self.protocol, ensembles, ranked, |ensemble, members| {
            let tune = |problem| {
                let tuned = self.tune(Attempt { ensemble, members, problem })?;
                self.context.progress.advance(cost(&ensembles[ensemble]));
                Ok(tuned)
            };
            let tuned: Vec<TunedStack> = problems
                .clone()
                .into_par_iter()
                .with_max_len(1)
                .map(tune)
                .collect::<Result<_>>()?;
            let score = mean(tuned.iter().map(|tuned| tuned.score)).expect("a choice has problems");
            Ok((score, tuned))
        })
    }

    /// Puts all that one problem needs under `nested` into the cache.
    pub fn prepare(&self, problem: usize) -> Result<()> {
        let (choice, tuned) = self.choose(problem..problem + 1, self.screen(problem))?;
        for (ensemble, (selection, tuned)) in choice.selections.iter().zip(tuned).enumerate() {
            let members = &selection.best().members;
            self.held_out((Attempt { ensemble, members, problem }, &tuned[0]))?;
        }
        Ok(())
    }

    fn held_out(&self, (attempt, tuned): (Attempt, &TunedStack)) -> Result<HeldOut> {
        let test = self.context.cache.remember(self.key("predict", attempt), || {
            Ok(self.fit(attempt, tuned)?.predict(&self.test(attempt)))
        })?;
        Ok(HeldOut { test, inner: tuned.inner.clone() })
    }

    /// For each ensemble and problem, its predictions.
    pub fn predict(&self, chosen: &Chosen) -> Result<Vec<Vec<HeldOut>>> {
        let predict = |ensemble, problem| self.held_out(chosen.of(ensemble, problem));
        let problems = (0..self.validation.design.problems.len()).into_par_iter().with_max_len(1);
        let ensembles =
            (0..self.validation.experiment.ensembles.len()).into_par_iter().with_max_len(1);
        ensembles
            .map(|ensemble| problems.clone().map(|problem| predict(ensemble, problem)).collect())
            .collect()
    }

    /// One ensemble, with the members that were chosen, fitted in one problem.
    pub fn stack(&self, chosen: &Chosen, ensemble: usize, problem: usize) -> Result<Stack> {
        let (attempt, tuned) = chosen.of(ensemble, problem);
        self.fit(attempt, tuned)
    }

    /// Looks inside the finished models. Only this reads the test rows' labels.
    pub fn insight(&self, chosen: &Chosen, target: &Target) -> Result<Insight> {
        let experiment = self.validation.experiment;
        let problems = &self.validation.design.problems;
        let tuning = self
            .candidates
            .iter()
            .map(|one| one.folds.iter().map(|fold| (fold.curve.clone(), fold.chosen)).collect());
        let linear = experiment
            .ensembles
            .iter()
            .positions(|ensemble| matches!(ensemble.learner, SuperLearner::Linear { .. }));
        let weights = |(ensemble, problem)| {
            let (attempt, tuned) = chosen.of(ensemble, problem);
            let fit = || Ok(self.fit(attempt, tuned)?.weights().unwrap_or_default().to_vec());
            Ok((ensemble, problem, self.context.cache.remember(self.key("weights", attempt), fit)?))
        };
        let weights =
            linear.cartesian_product(0..problems.len()).collect_vec().into_par_iter().map(weights);
        let losses = (0..problems.len()).into_par_iter().map(|problem| {
            let selected = Choice::of(&chosen.choices, problem).selected;
            self.losses(chosen.of(selected, problem), target)
        });
        let mut counts = vec![0; target.classes().len()];
        problems
            .iter()
            .flat_map(|problem| &problem.test)
            .for_each(|&row| counts[target.of_rows()[row]] += 1);
        let importance =
            importance::summarise(losses.collect::<Result<Vec<_>>>()?.concat(), &counts);
        Ok(Insight {
            tuning: tuning.collect(),
            weights: weights.collect::<Result<_>>()?,
            importance,
        })
    }

    fn losses(
        &self,
        (attempt, tuned): (Attempt, &TunedStack),
        target: &Target,
    ) -> Result<Vec<Losses>> {
        let experiment = self.validation.experiment;
        let problem = self.problem(attempt);
        let members = attempt.members.iter().enumerate().flat_map(|(at, &member)| {
            let weak = &experiment.weak[member];
            let metric = &experiment.metrics[weak.metric];
            [
                ((Input::SemiMetric, weak.inputs(&metric.id)), at),
                ((Input::Family, weak.inputs(metric.family.name())), at),
            ]
        });
        let names = experiment.ensembles[attempt.ensemble]
            .scalar_inputs()
            .of(&self.validation.observations.measures, self.validation.covariates)?
            .names;
        // The indicators of one text covariate go together.
        let covariates = names.iter().enumerate().map(|(at, name)| {
            ((Input::Covariate, name.split('=').next().unwrap_or(name).to_owned()), at)
        });
        let groups = members.chain(covariates).into_group_map().into_iter().sorted().collect_vec();
        let truth = problem.test.iter().map(|&row| target.of_rows()[row]).collect_vec();
        self.context.cache.remember(
            Key::new(Category::Ensembles, &(self.key("importance", attempt), &groups, &truth)),
            || {
                let inputs = self.test(attempt);
                Ok(importance::losses(
                    &self.fit(attempt, tuned)?,
                    &inputs,
                    &truth,
                    groups.clone(),
                    problem.identity,
                ))
            },
        )
    }

    /// The weak learners whose inner score beats that of the class shares, best first.
    fn screen(&self, problem: usize) -> Vec<usize> {
        let to_beat = self.validation.design.problems[problem]
            .inner_score_of_shares(self.protocol.objective());
        let scores =
            self.candidates.iter().map(|candidate| candidate.folds[problem].score()).collect_vec();
        screen(&scores, |score| beats(score, to_beat))
    }

    fn tune(&self, attempt: Attempt) -> Result<TunedStack> {
        self.context.cache.remember(self.key("tune", attempt), || {
            let learner = &self.validation.experiment.ensembles[attempt.ensemble].learner;
            let tuning = learner.tune(
                &self.training(attempt),
                self.problem(attempt),
                self.protocol.objective(),
            )?;
            self.context.record(|ledger| ledger.trees_fitted += tuning.trees_grown);
            Ok(tuning)
        })
    }

    fn fit(&self, attempt: Attempt, tuned: &TunedStack) -> Result<Stack> {
        let (stack, trees) = tuned.fit(&self.training(attempt), self.problem(attempt))?;
        self.context.record(|ledger| ledger.trees_fitted += trees);
        Ok(stack)
    }

    fn problem(&self, attempt: Attempt) -> &Problem {
        &self.validation.design.problems[attempt.problem]
    }

    fn training(&self, attempt: Attempt) -> Inputs {
        self.inputs(attempt, &self.problem(attempt).train, |tuned| &tuned.inner)
    }

    fn test(&self, attempt: Attempt) -> Inputs {
        self.inputs(attempt, &self.problem(attempt).test, |tuned| &tuned.test)
    }

    fn inputs(
        &self,
        attempt: Attempt,
        rows: &[usize],
        part: fn(&crate::learn::weak::Tuned) -> &Probabilities,
    ) -> Inputs {
        let members = attempt
            .members
            .iter()
            .map(|&member| part(&self.candidates[member].folds[attempt.problem]).clone());
        let covariates = self.covariates[attempt.ensemble].0.select(Axis(0), rows);
        Inputs { classes: self.problem(attempt).classes, members: members.collect(), covariates }
    }

    fn key(&self, purpose: &str, Attempt { ensemble, members, problem }: Attempt) -> Key {
        let members =
            members.iter().map(|&member| self.candidates[member].keys[problem]).collect_vec();
        let learner =
            (&self.validation.experiment.ensembles[ensemble].learner, self.protocol.objective());
        Key::new(
            Category::Ensembles,
            &(
                purpose,
                learner,
                members,
                self.covariates[ensemble].1,
                self.problem_digests[problem],
            ),
        )
    }
}

/// Roughly what one fit takes, in trees.
pub fn cost(ensemble: &EnsembleModel) -> u64 {
    100 + ensemble.learner.trees_per_fit() as u64
}
