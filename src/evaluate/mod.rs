//! Nested cross-validation: folds, the two protocols, and scores.

mod classifier;
mod compare;
mod ensembles;
mod experiment;
mod folds;
mod importance;
mod matrices;
mod permutation;
mod prevalence;
mod protocol;
mod scores;
mod tasks;
mod uncertainty;
mod weak;

use ndarray::Array2;
use rayon::prelude::*;

use crate::Result;
use crate::curve::{Frame, Observations};
use crate::dataset::Labels;
use crate::learn::weak::Setting;
use crate::learn::{Probabilities, class_shares};
use crate::metric::Shape;
use crate::numeric::stats::first_best;
use crate::work::Work;
pub use classifier::{Classifier, Prediction, Predictor};
pub use compare::{Comparisons, Difference};
use ensembles::Ensembles;
pub use experiment::{Ensemble, Experiment, MeasureUse, Select, WeakModel};
pub use folds::{Design, FoldSettings, Grouping, Units};
pub use importance::{Importance, Input};
pub use matrices::Matrices;
pub use permutation::{Permutations, Shuffling};
pub use prevalence::{Interval, Rates, Share};
pub use protocol::{Protocol, Round};
pub use scores::{Cases, Score, Scorer, Scores};
pub(crate) use tasks::{Task, Tasks};
pub use uncertainty::{UNCERTAINTY, Uncertainty};
pub use weak::Candidate;

/// The id of the baseline that predicts the training rows' class shares.
pub const MAJORITY: &str = "majority";
/// The id of the model that is, in each outer fold, the ensemble with the best inner score.
pub const SELECTED: &str = "selected";

/// The id of the model that is, in each outer fold, the weak learner with the best inner score.
pub const BEST_WEAK: &str = "best-weak";

/// An experiment and the data to run it on.
#[derive(Clone, Copy)]
pub struct Study<'a> {
    /// The models.
    pub experiment: &'a Experiment,
    /// The curves and measures.
    pub observations: &'a Observations,
    /// Further columns for type II ensembles and measures-only models.
    pub covariates: &'a Frame,
    /// The folds, which hold the training labels.
    pub design: &'a Design,
}

/// What a model is for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// What the curves have to beat.
    Baseline,
    /// A learner on one semi-metric.
    Weak,
    /// A combination of weak learners.
    Ensemble,
}

impl Role {
    /// The name in `scores.csv`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Baseline => "baseline",
            Self::Weak => "weak",
            Self::Ensemble => "ensemble",
        }
    }
}

/// How one model did on the held-out rows.
#[derive(Debug, Clone)]
pub struct Model {
    /// Such as `kncd:dtw.d0` or `selected`.
    pub id: String,
    /// What it is for.
    pub role: Role,
    /// For each of the design's problems, the probabilities of its test rows.
    pub probabilities: Vec<Probabilities>,
    /// The means over folds and seeds.
    pub scores: Scores,
}

/// All that one protocol found.
#[derive(Debug, Clone)]
pub struct Outcome {
    /// The protocol.
    pub protocol: Protocol,
    /// The majority class, the weak learners, the ensembles, and last `selected`.
    pub models: Vec<Model>,
    /// How members were chosen: for each problem under `nested`, once for all under `paper`.
    pub rounds: Vec<Round>,
    /// In each fold, the weak learner with the best inner score.
    pub best_weak: Option<Model>,
    /// What the models learnt; empty unless it was asked for.
    pub insight: Insight,
}

/// A look inside the models.
#[derive(Debug, Clone, Default)]
pub struct Insight {
    /// For each weak learner and problem, how it was tuned.
    pub tuning: Vec<Vec<Tuning>>,
    /// The weights of each linear ensemble in each problem, both by position.
    pub weights: Vec<(usize, usize, Vec<f64>)>,
    /// What `selected` relies on.
    pub importance: Vec<Importance>,
}

impl Outcome {
    /// The model with this id.
    pub fn model(&self, id: &str) -> Option<&Model> {
        self.models.iter().find(|model| model.id == id)
    }
}

impl<'a> Study<'a> {
    /// The matrices that the weak learners work on.
    pub fn matrices(self) -> Matrices<'a> {
        Matrices::in_shape(
            Shape::for_learning(self.observations),
            self.observations,
            &self.experiment.metrics,
        )
    }

    /// Tunes, selects, predicts and scores under each of the protocols. With `looks_inside`, the
    /// first outcome has its [`Insight`].
    pub fn evaluate(
        self,
        labels: &Labels,
        protocols: &[Protocol],
        looks_inside: bool,
        work: &Work,
    ) -> Result<Vec<Outcome>> {
        let candidates = weak::tune(self, protocols, work)?;
        let outcome = |(nth, (&protocol, candidates))| {
            self.outcome(labels, protocol, candidates, looks_inside && nth == 0, work)
        };
        protocols.iter().zip(candidates).enumerate().map(outcome).collect()
    }

    fn outcome(
        self,
        labels: &Labels,
        protocol: Protocol,
        candidates: Vec<Candidate>,
        looks_inside: bool,
        work: &Work,
    ) -> Result<Outcome> {
        let (problems, scorer) = (&self.design.problems, Scorer::new(self.design, labels));
        let test_probabilities = |candidate: &Candidate| -> Vec<Array2<f64>> {
            candidate.folds.iter().map(|fold| fold.test.clone()).collect()
        };
        let score = |id: &str, role, probabilities: Vec<Probabilities>| {
            let scores = scorer.score(id, &probabilities);
            Model { id: id.to_owned(), role, probabilities, scores }
        };
        let shares = problems.iter().map(|p| class_shares(&p.labels, p.classes, p.test.len()));
        let mut models = vec![score(MAJORITY, Role::Baseline, shares.collect())];
        let weak = self.experiment.weak.par_iter().zip(&candidates);
        work.timed("scores", || {
            models.par_extend(
                weak.map(|(weak, c)| score(&weak.id, Role::Weak, test_probabilities(c))),
            )
        });

        let ensembles = Ensembles::new(self, protocol, &candidates, work)?;
        let accuracies: Vec<f64> =
            models[1..].iter().map(|model| model.scores.accuracy()).collect();
        let (rounds, predictions) = work.timed("ensembles", || -> Result<_> {
            let rounds = ensembles.select(&accuracies)?;
            let predictions = ensembles.predict(&rounds)?;
            Ok((rounds, predictions))
        })?;
        let selected =
            (0..problems.len()).map(|p| predictions[Round::of(&rounds, p).selected][p].clone());
        let selected = score(SELECTED, Role::Ensemble, selected.collect());
        for (ensemble, probabilities) in self.experiment.ensembles.iter().zip(predictions) {
            let role = if ensemble.is_baseline() { Role::Baseline } else { Role::Ensemble };
            models.push(score(&ensemble.id, role, probabilities));
        }
        models.push(selected);
        let best = |fold: usize| {
            Some(
                candidates[first_best(candidates.iter().map(|c| c.folds[fold].score()))?].folds
                    [fold]
                    .test
                    .clone(),
            )
        };
        let best_weak = (0..problems.len())
            .map(best)
            .collect::<Option<_>>()
            .map(|probabilities| score(BEST_WEAK, Role::Weak, probabilities));
        let insight = if looks_inside {
            work.timed("importance", || ensembles.insight(&rounds, labels))?
        } else {
            Insight::default()
        };
        Ok(Outcome { protocol, models, rounds, best_weak, insight })
    }
}

/// Each point of a grid with its inner score, and the position of the chosen one.
pub type Tuning = (Vec<(Setting, f64)>, usize);
