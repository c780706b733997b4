//! Random forests and gradient boosting, for millions of trees on small tables.
//!
//! They are written here because no Rust crate gives class probabilities for any number of
//! classes, samples features at each split, and repeats itself from a seed.

mod bins;
pub(crate) mod boosting;
pub(crate) mod forest;
mod gini;
mod histogram;

use ndarray::ArrayView2;

use super::Probabilities;
use crate::numeric::random::Stream;
use crate::numeric::simd::{LANES, Lanes};
pub use boosting::{Boosted, BoostingSettings};
pub use forest::{Forest, ForestSettings};

/// Features, one after the other, each padded with zeros to whole vectors.
pub struct FeatureColumns {
    rows: usize,
    features: usize,
    values: Vec<Lanes>,
}

impl FeatureColumns {
    pub fn new(table: ArrayView2<f64>) -> Self {
        let (rows, features) = table.dim();
        let vectors = rows.div_ceil(LANES);
        let mut values = vec![Lanes::default(); features * vectors];
        for ((row, feature), &value) in table.indexed_iter() {
            values[feature * vectors + row / LANES].0[row % LANES] = value as f32;
        }
        Self { rows, features, values }
    }

    /// The number of vectors that hold one feature.
    #[inline(always)]
    fn vectors(&self) -> usize {
        self.rows.div_ceil(LANES)
    }

    #[inline(always)]
    fn lanes(&self, feature: usize) -> &[Lanes] {
        &self.values[feature * self.vectors()..][..self.vectors()]
    }

    #[inline(always)]
    fn column(&self, feature: usize) -> &[f32] {
        &bytemuck::cast_slice(self.lanes(feature))[..self.rows]
    }
}

/// A threshold between two values: the lower is at most this, and the higher is above it.
#[inline(always)]
fn between(lower: f32, higher: f32) -> f32 {
    let middle = lower / 2.0 + higher / 2.0;
    if middle < higher { middle } else { lower }
}

/// A model that adds up trees, grown in rounds.
pub trait TreeEnsemble: Sized {
    type Settings;
    /// The trees of one round.
    type Round: Clone;
    /// What the rounds so far make of some rows.
    type Tally;

    /// The model before the first round.
    fn initial(labels: &[usize], classes: usize) -> Self;

    /// Grows rounds from the initial model, and shows each to `visit`.
    fn grow(
        &self,
        settings: Self::Settings,
        train: &FeatureColumns,
        labels: &[usize],
        rounds: usize,
        rng: Stream,
        visit: &mut dyn FnMut(&Self::Round),
    );

    fn rounds(&self) -> &[Self::Round];
    fn with_rounds(self, rounds: Vec<Self::Round>) -> Self;

    fn start(&self, rows: &FeatureColumns) -> Self::Tally;
    fn add(round: &Self::Round, rows: &FeatureColumns, tally: &mut Self::Tally);
    fn probabilities(&self, rows: &FeatureColumns, tally: &Self::Tally) -> Probabilities;

    /// Fits on labels in which each of two or more `classes` occurs.
    fn fit(
        settings: Self::Settings,
        train: &FeatureColumns,
        labels: &[usize],
        classes: usize,
        rounds: usize,
        rng: Stream,
    ) -> Self {
        let initial = Self::initial(labels, classes);
        let mut kept = Vec::with_capacity(rounds);
        initial.grow(settings, train, labels, rounds, rng, &mut |round| kept.push(round.clone()));
        initial.with_rounds(kept)
    }

    fn predict(&self, rows: &FeatureColumns) -> Probabilities {
        let mut tally = self.start(rows);
        self.rounds().iter().for_each(|round| Self::add(round, rows, &mut tally));
        self.probabilities(rows, &tally)
    }

    /// What fits of each of these rising numbers of rounds would predict for the held rows.
    fn predict_staged(
        settings: Self::Settings,
        (train, held): (FeatureColumns, FeatureColumns),
        labels: &[usize],
        classes: usize,
        stages: &[usize],
        rng: Stream,
    ) -> Vec<Probabilities> {
        let initial = Self::initial(labels, classes);
        let mut tally = initial.start(&held);
        let mut rounds = 0;
        let mut staged = Vec::new();
        initial.grow(settings, &train, labels, stages[stages.len() - 1], rng, &mut |round| {
            Self::add(round, &held, &mut tally);
            rounds += 1;
            if stages[staged.len()] == rounds {
                staged.push(initial.probabilities(&held, &tally));
            }
        });
        staged
    }
}
