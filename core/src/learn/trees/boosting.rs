//! Gradient boosting on the log loss, as in R's gbm: each tree fits the residuals of half the
//! rows with best-first splits, and each leaf takes a Newton step.

use std::f32::consts::LOG2_E;

use fearless_simd::{Simd, dispatch, i32x16, mask32x16, prelude::*};
use itertools::izip;
use ndarray::Array2;
use rand::{Rng, RngCore};
use serde::{Deserialize, Serialize};

use super::bins::Bins;
use super::histogram::{BestSplit, Histogram};
use super::{FeatureColumns, TreeEnsemble};
use crate::cancel::checkpoint;
use crate::learn::{Probabilities, class_shares};
use crate::numeric::random::{Stream, below};
use crate::numeric::simd::{self, Floats, LANES, Lanes, exp2};
use crate::numeric::stats::softmax;

/// A Newton step is cut to this. It runs away where all of a leaf's rows are sure and wrong.
const LONGEST_STEP: f32 = 10.0;

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct BoostingSettings {
    pub splits: usize,
    pub shrinkage: f64,
}

#[derive(Debug, Clone)]
pub struct Boosted {
    /// The first score of each class. Of two classes, the first stays at 0 and has none.
    pub priors: Vec<f32>,
    /// For each round, a tree for each score.
    pub rounds: Vec<Vec<Tree>>,
}

/// All rows start in leaf 0. The nth split moves some rows of one leaf to the new leaf n.
#[derive(Debug, Clone, Default)]
pub struct Tree {
    pub splits: Vec<Branch>,
    pub values: Vec<f32>,
}

#[derive(Debug, Clone, Copy)]
pub struct Branch {
    pub leaf: i32,
    pub feature: u32,
    /// The rows above this move.
    pub threshold: f32,
}

impl Branch {
    /// Which rows move.
    #[inline(always)]
    fn moves<S: Simd>(self, leaves: i32x16<S>, values: &Lanes) -> mask32x16<S> {
        leaves.simd_eq(self.leaf) & values.load(leaves.simd).simd_gt(self.threshold)
    }
}

impl Tree {
    #[inline(always)]
    fn add_to<S: Simd>(&self, simd: S, rows: &FeatureColumns, scores: &mut [Lanes]) {
        for (vector, score) in scores.iter_mut().enumerate() {
            let mut leaves = i32x16::splat(simd, 0);
            let mut value = Floats::splat(simd, self.values[0]);
            for (leaf, split, &its_value) in izip!(1.., &self.splits, &self.values[1..]) {
                let moves = split
                    .moves(leaves, &rows.values[split.feature as usize * rows.vectors() + vector]);
                leaves = moves.select(i32x16::splat(simd, leaf), leaves);
                value = moves.select(Floats::splat(simd, its_value), value);
            }
            *score = (score.load(simd) + value).into();
        }
    }
}

impl Boosted {
    pub fn trees_per_round(classes: usize) -> usize {
        if classes == 2 { 1 } else { classes }
    }
}

impl TreeEnsemble for Boosted {
    type Settings = BoostingSettings;
    type Round = Vec<Tree>;
    /// For each score, its value in each row.
    type Tally = Vec<Vec<Lanes>>;

    fn initial(labels: &[usize], classes: usize) -> Self {
        let shares = class_shares(labels, classes, 1);
        let scored = classes - Self::trees_per_round(classes)..classes;
        let priors = scored.map(|class| libm::log(shares[[0, class]] / shares[[0, 0]]) as f32);
        Self { priors: priors.collect(), rounds: Vec::new() }
    }

    fn grow(
        &self,
        boosting: BoostingSettings,
        train: &FeatureColumns,
        labels: &[usize],
        rounds: usize,
        rng: Stream,
        visit: &mut dyn FnMut(&Vec<Tree>),
    ) {
        let scores = self.start(train);
        dispatch!(simd::level(), simd => Grower::new(simd, boosting, train, rng).run(labels, scores, rounds, visit));
    }

    fn rounds(&self) -> &[Vec<Tree>] {
        &self.rounds
    }

    fn with_rounds(self, rounds: Vec<Vec<Tree>>) -> Self {
        Self { rounds, ..self }
    }

    fn start(&self, rows: &FeatureColumns) -> Self::Tally {
        self.priors.iter().map(|&prior| vec![Lanes([prior; LANES]); rows.vectors()]).collect()
    }

    fn add(round: &Vec<Tree>, rows: &FeatureColumns, tally: &mut Self::Tally) {
        for (tree, scores) in round.iter().zip(tally) {
            dispatch!(simd::level(), simd => tree.add_to(simd, rows, scores));
        }
    }

    fn probabilities(&self, rows: &FeatureColumns, tally: &Self::Tally) -> Probabilities {
        let mut all = Array2::zeros((rows.rows, tally.len().max(2)));
        for (row, mut probabilities) in all.rows_mut().into_iter().enumerate() {
            let scores = probabilities.as_slice_mut().expect("rows are contiguous");
            for (score, tally) in scores.iter_mut().rev().zip(tally.iter().rev()) {
                *score = tally[row / LANES].0[row % LANES].into();
            }
            softmax(scores);
        }
        all
    }
}

struct Grower<'a, S: Simd> {
    simd: S,
    boosting: BoostingSettings,
    train: &'a FeatureColumns,
    bins: Bins,
    rng: Stream,
    /// This round's half of the rows: as bits, as masks, and as a list.
    bag_bits: Vec<u16>,
    bag: Vec<mask32x16<S>>,
    bag_rows: RowList,
    /// The sampled rows' residuals and the loss's curvature; 0 in other rows.
    residuals: Vec<Floats<S>>,
    curvatures: Vec<Floats<S>>,
    whole_residuals: Vec<i32>,
    leaf_of: Vec<i32x16<S>>,
    /// For each leaf, its histogram and its best split.
    leaves: Vec<(Histogram, BestSplit)>,
    some_rows: RowList,
}

impl<'a, S: Simd> Grower<'a, S> {
    #[inline(always)]
    fn new(simd: S, boosting: BoostingSettings, train: &'a FeatureColumns, rng: Stream) -> Self {
        let bins = Bins::new(train);
        let vectors = train.vectors();
        let zero = Floats::splat(simd, 0.0);
        Self {
            simd,
            boosting,
            train,
            rng,
            bag_bits: vec![0; vectors],
            bag: vec![mask32x16::splat(simd, false); vectors],
            bag_rows: RowList::new(vectors),
            residuals: vec![zero; vectors],
            curvatures: vec![zero; vectors],
            whole_residuals: vec![0; vectors * LANES],
            leaf_of: vec![i32x16::splat(simd, 0); vectors],
            leaves: vec![(Histogram::new(&bins), BestSplit::default()); boosting.splits + 1],
            some_rows: RowList::new(vectors),
            bins,
        }
    }

    #[inline(always)]
    fn run(
        &mut self,
        labels: &[usize],
        mut scores: Vec<Vec<Lanes>>,
        rounds: usize,
        visit: &mut dyn FnMut(&Vec<Tree>),
    ) {
        let simd = self.simd;
        let is_binary = scores.len() == 1;
        let class_of = |labels: &[usize]| {
            i32x16::from_fn(simd, |lane| labels.get(lane).map_or(-1, |&l| l as i32))
        };
        let labels: Vec<i32x16<S>> = labels.chunks(LANES).map(class_of).collect();
        let mut odds = scores.clone();
        let mut totals = vec![Floats::splat(simd, 0.0); labels.len()];
        let mut round = vec![Tree::default(); scores.len()];
        for _ in 0..rounds {
            checkpoint();
            totals.fill(Floats::splat(simd, f32::from(is_binary)));
            for (odds, scores) in izip!(&mut odds, &scores) {
                for (odds, score, total) in izip!(odds, scores, &mut totals) {
                    let power = exp2((score.load(simd) * LOG2_E).clamp(-100.0, 100.0));
                    (*odds, *total) = (power.into(), *total + power);
                }
            }
            self.sample();
            for (class, tree, odds, scores) in
                izip!(i32::from(is_binary).., &mut round, &odds, &mut scores)
            {
                self.take_residuals(class, &labels, odds, &totals);
                self.split_leaves(tree);
                self.step(tree, scores);
            }
            visit(&round);
        }
    }

    /// Tosses a coin for each row, then flips random rows until exactly half are in.
    #[inline(always)]
    fn sample(&mut self) {
        let rows = self.train.rows;
        let bits = &mut self.bag_bits[..];
        self.rng.fill(bits);
        bits[bits.len() - 1] &= u16::MAX >> (bits.len() * LANES - rows);
        let sampled: usize = bits.iter().map(|bits| bits.count_ones() as usize).sum();
        let too_many = u16::from(sampled > rows / 2);
        let mut flips = sampled.abs_diff(rows / 2);
        while flips > 0 {
            let row = below(self.rng.next_u32(), rows);
            let flip = u16::from(bits[row / LANES] >> (row % LANES) & 1 == too_many);
            bits[row / LANES] ^= flip << (row % LANES);
            flips -= usize::from(flip);
        }
        self.bag_rows.length = 0;
        for (vector, (mask, &bits)) in izip!(&mut self.bag, &*bits).enumerate() {
            *mask = mask32x16::from_bitmask(self.simd, bits.into());
            self.bag_rows.extend(vector, *mask);
        }
    }

    #[inline(always)]
    fn take_residuals(
        &mut self,
        class: i32,
        labels: &[i32x16<S>],
        odds: &[Lanes],
        totals: &[Floats<S>],
    ) {
        let zero = Floats::splat(self.simd, 0.0);
        let mut size = zero;
        for (residual, curvature, bag, labels, odds, &total) in
            izip!(&mut self.residuals, &mut self.curvatures, &self.bag, labels, odds, totals)
        {
            let p = odds.load(self.simd) / total;
            *residual = bag.select(labels.simd_eq(class).select(zero + 1.0, zero) - p, zero);
            *curvature = bag.select(p - p * p, zero);
            size += residual.abs();
        }
        // The residuals' sizes add up to 2³⁰ at most, so that no sum overflows.
        let scale = (1 << 30) as f32 / sum_lanes(size).max(1e-20);
        for (whole, &residual) in izip!(self.whole_residuals.as_chunks_mut().0, &self.residuals) {
            (residual * scale).to_int::<i32x16<S>>().store_array(whole);
        }
    }

    /// Splits the leaf that gains most, again and again.
    #[inline(always)]
    fn split_leaves(&mut self, tree: &mut Tree) {
        let Self { simd, bins, leaves, whole_residuals, some_rows, .. } = self;
        tree.splits.clear();
        self.leaf_of.fill(i32x16::splat(*simd, 0));
        leaves[0].0.fill(bins, self.bag_rows.rows(), whole_residuals);
        leaves[0].1 = leaves[0].0.best_split(*simd, bins);
        for new in 1..=self.boosting.splits {
            let old = (0..new).fold(0, |best, leaf| {
                if leaves[leaf].1.gain > leaves[best].1.gain { leaf } else { best }
            });
            let best = leaves[old].1;
            if best.gain == 0.0 {
                break;
            }
            let threshold = bins.thresholds[best.feature][best.bin];
            let split = Branch { leaf: old as i32, feature: best.feature as u32, threshold };
            tree.splits.push(split);
            let is_last = new == self.boosting.splits;
            // Only the smaller part is summed up. The larger is what is left of the whole.
            let most_move = !is_last && 2 * leaves[old].0.rows_left(best) < leaves[old].0.rows();
            let smaller = i32x16::splat(*simd, if most_move { old } else { new } as i32);
            some_rows.length = 0;
            for (vector, (leaf, values, &bag)) in
                izip!(&mut self.leaf_of, self.train.lanes(best.feature), &self.bag).enumerate()
            {
                *leaf = split.moves(*leaf, values).select(i32x16::splat(*simd, new as i32), *leaf);
                if !is_last {
                    some_rows.extend(vector, leaf.simd_eq(smaller) & bag);
                }
            }
            if is_last {
                break;
            }
            let [larger, smaller] = leaves.get_disjoint_mut([old, new]).expect("two leaves");
            smaller.0.fill(bins, some_rows.rows(), whole_residuals);
            larger.0.subtract(bins, &smaller.0);
            for (histogram, candidate) in [larger, smaller] {
                *candidate = histogram.best_split(*simd, bins);
            }
            leaves.swap(old, if most_move { new } else { old });
        }
    }

    /// Gives each leaf its value, and adds it to the scores of its rows.
    #[inline(always)]
    fn step(&self, tree: &mut Tree, scores: &mut [Lanes]) {
        let simd = self.simd;
        let zero = Floats::splat(self.simd, 0.0);
        tree.values.clear();
        for leaf in 0..=tree.splits.len() as i32 {
            let mut slope = zero;
            let mut total_curvature = zero;
            for (leaves, &residual, &curvature) in
                izip!(&self.leaf_of, &self.residuals, &self.curvatures)
            {
                let is_in = leaves.simd_eq(leaf);
                slope += is_in.select(residual, zero);
                total_curvature += is_in.select(curvature, zero);
            }
            let step = (sum_lanes(slope) / sum_lanes(total_curvature).max(1e-20))
                .clamp(-LONGEST_STEP, LONGEST_STEP);
            tree.values.push(step * self.boosting.shrinkage as f32);
        }
        for (score, leaves) in izip!(scores, &self.leaf_of) {
            let mut value = Floats::splat(simd, tree.values[0]);
            for (leaf, &its_value) in izip!(1.., &tree.values[1..]) {
                value = leaves.simd_eq(leaf).select(Floats::splat(simd, its_value), value);
            }
            *score = (score.load(simd) + value).into();
        }
    }
}

/// The sum of all lanes, in an order that no instruction set changes.
#[inline(always)]
fn sum_lanes<S: Simd>(lanes: Floats<S>) -> f32 {
    let (low, high) = lanes.split();
    let (low, high) = (low + high).split();
    let four = low + high;
    (four[0] + four[2]) + (four[1] + four[3])
}

/// A list of rows that is filled from masks.
struct RowList {
    rows: Vec<i32>,
    length: usize,
}

impl RowList {
    fn new(vectors: usize) -> Self {
        Self { rows: vec![0; vectors * LANES], length: 0 }
    }

    #[inline(always)]
    fn extend<S: Simd>(&mut self, vector: usize, mask: mask32x16<S>) {
        let rows = i32x16::from_fn(mask.token(), |lane| lane as i32) + (vector * LANES) as i32;
        rows.compress(mask).store_slice(&mut self.rows[self.length..][..LANES]);
        self.length += mask.to_bitmask().count_ones() as usize;
    }

    #[inline(always)]
    fn rows(&self) -> &[i32] {
        &self.rows[..self.length]
    }
}
