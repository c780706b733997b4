//! Random forests: fully grown trees on bootstrap samples.

use fearless_simd::{Simd, dispatch};
use itertools::Itertools;
use ndarray::Array2;
use rand::{Rng, RngCore};
use serde::{Deserialize, Serialize};

use super::gini::{Cut, Draw, Draws, Packing, sortable};
use super::{FeatureColumns, TreeEnsemble, between};
use crate::cancel::checkpoint;
use crate::learn::Probabilities;
use crate::numeric::random::{Stream, below};
use crate::numeric::simd;

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct ForestSettings {
    /// The features tried at each split.
    pub features: usize,
}

#[derive(Debug, Clone)]
pub struct Forest {
    pub classes: usize,
    pub trees: Vec<Tree>,
}

#[derive(Debug, Clone, Default)]
pub struct Tree {
    pub nodes: Vec<Node>,
    /// For each leaf, a run of classes with their shares. Most runs are one class long.
    pub shares: Vec<(u32, f32)>,
}

#[derive(Debug, Clone, Copy, Default)]
pub struct Node {
    pub feature: u32,
    pub threshold: f32,
    /// The left child, which the right one follows. A leaf leads to itself.
    pub left: u32,
    /// A leaf's run in `shares`; empty in other nodes.
    pub first_share: u32,
    pub shares: u32,
}

/// The tally for each row and class, and room to find the rows' leaves in.
pub struct LeafSums {
    sums: Array2<f64>,
    /// The rows that are still on their way down, each with its node.
    descending: Vec<(u32, u32)>,
    nodes: Vec<u32>,
}

impl TreeEnsemble for Forest {
    type Settings = ForestSettings;
    type Round = Tree;
    type Tally = LeafSums;

    fn initial(_: &[usize], classes: usize) -> Self {
        Self { classes, trees: Vec::new() }
    }

    fn grow(
        &self,
        settings: ForestSettings,
        train: &FeatureColumns,
        labels: &[usize],
        trees: usize,
        rng: Stream,
        visit: &mut dyn FnMut(&Tree),
    ) {
        let mut grower = Grower::new(settings, train, labels, rng);
        for _ in 0..trees {
            checkpoint();
            dispatch!(simd::level(), simd => grower.grow(simd));
            visit(&grower.tree);
        }
    }

    fn rounds(&self) -> &[Tree] {
        &self.trees
    }

    fn with_rounds(self, trees: Vec<Tree>) -> Self {
        Self { trees, ..self }
    }

    fn start(&self, rows: &FeatureColumns) -> LeafSums {
        LeafSums {
            sums: Array2::zeros((rows.rows, self.classes)),
            descending: Vec::new(),
            nodes: vec![0; rows.rows],
        }
    }

    /// All rows descend together, a level at a time, so that no branch depends on the data.
    fn add(
        tree: &Tree,
        rows: &FeatureColumns,
        LeafSums { sums, descending, nodes }: &mut LeafSums,
    ) {
        let values: &[f32] = bytemuck::cast_slice(&rows.values);
        let stride = rows.vectors() * simd::LANES;
        descending.extend((0..rows.rows as u32).map(|row| (row, 0)));
        while !descending.is_empty() {
            let mut still = 0;
            for at in 0..descending.len() {
                let (row, index) = descending[at];
                let node = &tree.nodes[index as usize];
                let value = values[node.feature as usize * stride + row as usize];
                let next = node.left + u32::from(value > node.threshold);
                (nodes[row as usize], descending[still]) = (next, (row, next));
                still += usize::from(tree.nodes[next as usize].shares == 0);
            }
            descending.truncate(still);
        }
        for (row, &leaf) in nodes.iter().enumerate() {
            let leaf = &tree.nodes[leaf as usize];
            for &(class, share) in &tree.shares[leaf.first_share as usize..][..leaf.shares as usize]
            {
                sums[[row, class as usize]] += f64::from(share);
            }
        }
    }

    fn probabilities(&self, _: &FeatureColumns, tally: &LeafSums) -> Probabilities {
        let mut shares = tally.sums.clone();
        for mut row in shares.rows_mut() {
            row /= row.iter().sum::<f64>();
        }
        shares
    }
}

/// A node that is still to be split, and where its draws are.
#[derive(Clone, Copy)]
struct OpenNode {
    node: usize,
    start: usize,
    end: usize,
    /// Which of the two buffers holds the draws. Its children's go into the other.
    buffer: usize,
}

struct Grower {
    settings: ForestSettings,
    /// Each feature's values, as [`sortable`] integers.
    columns: Vec<Vec<i32>>,
    packing: Packing,
    /// Every row, drawn no times, class after class.
    undrawn: Vec<Draw>,
    rng: Stream,
    features: Vec<usize>,
    bits: Vec<u32>,
    counts: Vec<u32>,
    buffers: [Vec<Draw>; 2],
    group_ends: [u32; 256],
    open_nodes: Vec<OpenNode>,
    tree: Tree,
}

impl Grower {
    fn new(
        settings: ForestSettings,
        train: &FeatureColumns,
        labels: &[usize],
        rng: Stream,
    ) -> Self {
        let by_class = (0..train.rows).sorted_by_key(|&row| labels[row]);
        let undrawn = by_class.map(|row| Draw::new(row, labels[row])).collect_vec();
        let column = |feature| {
            train
                .column(feature)
                .iter()
                .map(|value| sortable((value + 0.0).to_bits() as i32))
                .collect()
        };
        Self {
            settings,
            columns: (0..train.features).map(column).collect(),
            packing: Packing::for_rows(train.rows),
            rng,
            features: (0..train.features).collect(),
            bits: vec![0; train.rows],
            counts: vec![0; train.rows],
            buffers: [undrawn.clone(), undrawn.clone()],
            undrawn,
            group_ends: [0; 256],
            open_nodes: Vec::new(),
            tree: Tree::default(),
        }
    }

    #[inline(always)]
    fn grow<S: Simd>(&mut self, simd: S) {
        let end = self.bootstrap();
        self.tree.shares.clear();
        self.tree.nodes.clear();
        self.tree.nodes.push(Node::default());
        self.open_nodes.push(OpenNode { node: 0, start: 0, end, buffer: 0 });
        while let Some(open) = self.open_nodes.pop() {
            match self.choose(simd, open) {
                Some((feature, cut)) => self.split(open, feature, cut),
                None => self.close(open),
            }
        }
    }

    /// Puts the rows that were drawn into the first buffer, and tells their number.
    #[inline(always)]
    fn bootstrap(&mut self) -> usize {
        self.rng.fill(&mut self.bits[..]);
        self.counts.fill(0);
        let counts = &mut self.counts[..];
        self.bits.iter().for_each(|&bits| counts[below(bits, counts.len())] += 1);
        let mut drawn = 0;
        for (&draw, &count) in self.undrawn.iter().zip(&self.counts) {
            self.buffers[0][drawn] = self.packing.weigh(draw, count);
            drawn += usize::from(count > 0);
        }
        drawn
    }

    /// The best cut on some random features. More are tried until one can be cut at all.
    #[inline(always)]
    fn choose<S: Simd>(&mut self, simd: S, open: OpenNode) -> Option<(usize, i32)> {
        let draws = &self.buffers[open.buffer][open.start..open.end];
        if draws[0].class() == draws[draws.len() - 1].class() {
            return None;
        }
        let draws = Draws::new(draws, self.packing, &mut self.group_ends);
        let mut best = Cut::NONE;
        let mut best_feature = 0;
        let mut tried = 0;
        let features = &mut self.features[..];
        let columns = &self.columns;
        while tried < self.settings.features || (!best.is_some() && tried < features.len()) {
            let is_pair = tried + 2 <= self.settings.features;
            let mut draw_feature = || {
                let bits = self.rng.next_u32();
                features.swap(tried, tried + below(bits, features.len() - tried));
                tried += 1;
                (features[tried - 1], bits as u8)
            };
            let (first, phase) = draw_feature();
            let second = if is_pair { draw_feature().0 } else { first };
            let cuts = match is_pair {
                true => draws.best_cuts(simd, [&columns[first], &columns[second]], phase),
                false => [draws.best_cuts(simd, [&columns[first]], phase)[0], Cut::NONE],
            };
            for (cut, feature) in [(cuts[0], first), (cuts[1], second)] {
                (best, best_feature) = std::hint::select_unpredictable(
                    cut.beats(best),
                    (cut, feature),
                    (best, best_feature),
                );
            }
        }
        best.is_some().then_some((best_feature, best.last_left))
    }

    /// Sends draws left from the start and right from the end, which keeps classes together.
    #[inline(always)]
    fn split(
        &mut self,
        OpenNode { node, start, end, buffer }: OpenNode,
        feature: usize,
        last_left: i32,
    ) {
        let [from, to] = self.buffers.get_disjoint_mut([buffer, 1 - buffer]).expect("two buffers");
        let from = &from[start..end];
        let to = &mut to[start..end];
        let column = &self.columns[feature][..];
        let mut left = 0;
        let mut right = to.len();
        let mut gap = u32::MAX;
        for &draw in from {
            let value = column[draw.row()];
            // Both ends are written; one is written over later.
            (to[left], to[right - 1]) = (draw, draw);
            left += usize::from(value <= last_left);
            right -= usize::from(value > last_left);
            // Values that go left wrap around to the largest gaps.
            gap = gap.min((value.wrapping_sub(last_left) as u32).wrapping_sub(1));
        }
        let ends = [last_left, last_left.wrapping_add_unsigned(gap) + 1];
        let [lower, higher] = ends.map(|key| f32::from_bits(sortable(key) as u32));
        let child = self.tree.nodes.len();
        let threshold = between(lower, higher);
        self.tree.nodes[node] =
            Node { feature: feature as u32, threshold, left: child as u32, ..Node::default() };
        self.tree.nodes.extend([Node::default(); 2]);
        let middle = start + left;
        let buffer = 1 - buffer;
        self.open_nodes.extend([
            OpenNode { node: child, start, end: middle, buffer },
            OpenNode { node: child + 1, start: middle, end, buffer },
        ]);
    }

    #[inline(always)]
    fn close(&mut self, open: OpenNode) {
        let draws = &self.buffers[open.buffer][open.start..open.end];
        let shares = &mut self.tree.shares;
        let first_share = shares.len() as u32;
        if draws[0].class() == draws[draws.len() - 1].class() {
            shares.push((draws[0].class(), 1.0));
        } else {
            let count = |draws: &[Draw]| {
                draws.iter().map(|&draw| self.packing.count(draw)).sum::<u32>() as f32
            };
            let classes = draws.chunk_by(|a, b| a.class() == b.class());
            let total = count(draws);
            shares.extend(classes.map(|draws| (draws[0].class(), count(draws) / total)));
        }
        let shares = shares.len() as u32 - first_share;
        self.tree.nodes[open.node] = Node {
            feature: 0,
            threshold: f32::INFINITY,
            left: open.node as u32,
            first_share,
            shares,
        };
    }
}
