//! Kernel-based nonparametric curves discrimination, with one bandwidth in each SIMD lane.

use fearless_simd::{Simd, dispatch, prelude::*};
use serde::{Deserialize, Serialize};

use super::votes::{Neighbours, Vote};
use crate::numeric::simd::{self, Floats, LANES, Lanes, exp2};
use crate::numeric::stats::quantile;

/// The size of the default grid.
pub const DEFAULT_BANDWIDTHS: usize = LANES;

/// exp(-u²/2) is 2 to the power of -(u × this)².
const GAUSSIAN_FACTOR: f64 = 0.849_321_800_288_019;
/// Once the nearest neighbour weighs less than 2 to the minus this, weights are taken relative to
/// its weight. That changes no share, and keeps a far-away curve from 0/0.
const FAINT: f32 = 40.0;

/// The kernel that turns a distance, in bandwidths, into a weight.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum KncdKernel {
    /// exp(-u²/2)
    #[default]
    Gaussian,
    /// 1 up to u = 1.
    Uniform,
    /// 1 - u up to u = 1.
    Triangular,
    /// 1 - u² up to u = 1.
    Epanechnikov,
}

/// A geometric grid up to the upper quartile of the positive distances. It starts at their first
/// percentile, or at 1/32 of their lower quartile if that is less: in many dimensions, all
/// distances are alike, and the best bandwidth is far below the smallest.
pub fn default_bandwidths(mut sample: Vec<f64>) -> Vec<f64> {
    let [first, lower, upper] =
        [0.01, 0.25, 0.75].map(|share| quantile(&mut sample, share).unwrap_or(1.0));
    let lowest = first.min(lower / 32.0);
    let step =
        |at: usize| lowest * libm::pow(upper / lowest, at as f64 / (DEFAULT_BANDWIDTHS - 1) as f64);
    (0..DEFAULT_BANDWIDTHS).map(step).collect()
}

pub struct Voter {
    window: KncdKernel,
    grid: usize,
    groups: Vec<Bandwidths>,
}

/// Sixteen bandwidths.
struct Bandwidths {
    /// What a distance is multiplied by.
    factors: Lanes,
    /// The weight of each row of the matrix.
    weights: Vec<Lanes>,
    /// The distance that the weights are relative to; `None` while they are another row's.
    reference: Option<f32>,
}

impl Voter {
    pub fn new(bandwidths: &[f64], window: KncdKernel) -> Self {
        let factor = if window == KncdKernel::Gaussian { GAUSSIAN_FACTOR } else { 1.0 };
        let group = |bandwidths: &[f64]| {
            let bandwidth = |lane: usize| bandwidths[lane.min(bandwidths.len() - 1)];
            let factors =
                std::array::from_fn(|lane| ((factor / bandwidth(lane)) as f32).min(f32::MAX));
            Bandwidths { factors: Lanes(factors), weights: Vec::new(), reference: None }
        };
        Self {
            window,
            grid: bandwidths.len(),
            groups: bandwidths.chunks(LANES).map(group).collect(),
        }
    }

    #[inline(always)]
    fn count_with<S: Simd>(
        &mut self,
        simd: S,
        distances: &[f32],
        neighbours: &Neighbours,
        votes: &mut [f32],
    ) {
        let nearest = nearest(simd, distances, neighbours);
        for (index, group) in self.groups.iter_mut().enumerate() {
            group.weigh(simd, distances, nearest, self.window);
            let values = index * LANES..self.grid.min((index + 1) * LANES);
            for (rows, votes) in neighbours.by_class.iter().zip(votes.chunks_exact_mut(self.grid)) {
                votes[values.clone()]
                    .copy_from_slice(&total(simd, &group.weights, rows).as_slice()[..values.len()]);
            }
        }
        if self.window == KncdKernel::Gaussian {
            return;
        }
        for value in 0..self.grid {
            let is_empty = votes[value..].iter().step_by(self.grid).all(|&votes| votes == 0.0);
            for (class, rows) in neighbours.by_class.iter().enumerate().filter(|_| is_empty) {
                let nearest = rows.iter().filter(|&&row| distances[row as usize] == nearest);
                votes[class * self.grid + value] = nearest.count() as f32;
            }
        }
    }
}

impl Vote for Voter {
    fn consider(&mut self, _: &[f32]) {
        self.groups.iter_mut().for_each(|group| group.reference = None);
    }

    fn count(&mut self, distances: &[f32], neighbours: &Neighbours, votes: &mut [f32]) {
        dispatch!(simd::level(), simd => self.count_with(simd, distances, neighbours, votes));
    }
}

impl Bandwidths {
    /// Brings the weights up to date. They are the same in most folds.
    #[inline(always)]
    fn weigh<S: Simd>(&mut self, simd: S, distances: &[f32], nearest: f32, window: KncdKernel) {
        let zero = Floats::splat(simd, 0.0);
        // A bandwidth so narrow that the square would overflow leaves the nearest alone anyway.
        let factors = self.factors.load(simd).min(1e15 / nearest);
        let faintness = (factors * nearest) * (factors * nearest);
        let is_faint = faintness.simd_gt(FAINT);
        let reference =
            if window == KncdKernel::Gaussian && is_faint.any_true() { nearest } else { 0.0 };
        if self.reference.replace(reference) == Some(reference) {
            return;
        }
        self.weights.resize(distances.len(), Lanes::default());
        let weights = self.weights.iter_mut().zip(distances);
        if window == KncdKernel::Gaussian {
            let offset = is_faint.select(faintness, zero);
            for (weight, &distance) in weights {
                *weight = exp2(offset - (factors * distance) * (factors * distance)).into();
            }
            return;
        }
        for (weight, &distance) in weights {
            let u = self.factors.load(simd) * distance;
            *weight = Lanes::from(match window {
                // The product may round up where the distance equals the bandwidth.
                KncdKernel::Uniform => u.simd_le(1.0 + f32::EPSILON).select(zero + 1.0, zero),
                KncdKernel::Triangular => (-u + 1.0).max(zero),
                _ => (-u * u + 1.0).max(zero),
            });
        }
    }
}

/// The distance to the nearest row that may vote.
#[inline(always)]
fn nearest<S: Simd>(simd: S, distances: &[f32], neighbours: &Neighbours) -> f32 {
    let (whole, rest) = distances.as_chunks::<LANES>();
    let mut nearest = Floats::splat(simd, f32::INFINITY);
    for (distances, mask) in whole.iter().zip(&neighbours.mask) {
        nearest = nearest.min(Floats::load_array_ref(simd, distances) + mask.load(simd));
    }
    let last = neighbours.mask[neighbours.mask.len() - 1].0;
    rest.iter().zip(last).fold(nearest.reduce_min(), |nearest, (d, mask)| nearest.min(d + mask))
}

/// The sum of some rows' weights.
#[inline(always)]
fn total<S: Simd>(simd: S, weights: &[Lanes], rows: &[u32]) -> Floats<S> {
    let (fours, rest) = rows.as_chunks::<4>();
    let mut sums = [Floats::splat(simd, 0.0); 4];
    for four in fours {
        for (sum, &row) in sums.iter_mut().zip(four) {
            *sum += weights[row as usize].load(simd);
        }
    }
    for &row in rest {
        sums[0] += weights[row as usize].load(simd);
    }
    (sums[0] + sums[1]) + (sums[2] + sums[3])
}
