//! Each feature's values, grouped once into bins of about equal size.

use itertools::Itertools;

use super::{FeatureColumns, between};

/// Features that are searched together, one in each SIMD lane.
pub const GROUP: usize = 8;
pub const MOST_BINS: usize = 128;
const FEWEST_BINS: usize = 32;
/// Between those bounds, a bin has this many rows. A tree sees half of them, and a leaf needs
/// ten, so finer bins would find little.
const ROWS_PER_BIN: usize = 12;

pub struct Bins {
    /// For each feature and bin but the last, the threshold above it.
    pub thresholds: Vec<Vec<f32>>,
    pub groups: Vec<Group>,
}

pub struct Group {
    pub features: usize,
    /// The most bins of any of the features.
    pub bins: usize,
    /// For each row and feature, its cell in a table of bins by features.
    pub rows: Vec<[u16; GROUP]>,
}

impl Bins {
    pub fn new(train: &FeatureColumns) -> Self {
        let most = (train.rows / ROWS_PER_BIN).clamp(FEWEST_BINS, MOST_BINS);
        let thresholds = (0..train.features)
            .map(|feature| thresholds(train.column(feature), most))
            .collect_vec();
        let group = |(group, thresholds): (usize, &[Vec<f32>])| {
            let mut rows = vec![[0; GROUP]; train.rows];
            for (lane, thresholds) in thresholds.iter().enumerate() {
                for (bins, &value) in rows.iter_mut().zip(train.column(group * GROUP + lane)) {
                    let bin = thresholds.partition_point(|&threshold| threshold < value);
                    bins[lane] = (bin * GROUP + lane) as u16;
                }
            }
            let bins = 1 + thresholds.iter().map(Vec::len).max().unwrap_or(0);
            Group { features: thresholds.len(), bins, rows }
        };
        Self { groups: thresholds.chunks(GROUP).enumerate().map(group).collect(), thresholds }
    }
}

/// Equal values share a bin, and the rows after them share the bins that are left.
fn thresholds(values: &[f32], most: usize) -> Vec<f32> {
    let sorted = values.iter().copied().sorted_unstable_by(f32::total_cmp).collect_vec();
    let runs = sorted.chunk_by(|a, b| a == b).collect_vec();
    let mut thresholds = Vec::new();
    let mut filled = 0;
    let mut left = sorted.len();
    for (at, (run, next)) in runs.iter().tuple_windows().enumerate() {
        let bins_left = most - thresholds.len();
        filled += run.len();
        let is_full = (2 * filled + next.len()) * bins_left > 2 * left;
        if bins_left > 1 && (is_full || runs.len() - at <= bins_left) {
            thresholds.push(between(run[0], next[0]));
            (left, filled) = (left - filled, 0);
        }
    }
    thresholds
}
