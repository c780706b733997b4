//! Distances that add up a term for each step and channel.

use fearless_simd::{Level, Simd, dispatch, prelude::*};

use super::Tile;
use crate::metric::block::Block;
use crate::numeric::simd::{Floats, LANES, Lanes, exp2, log2};

/// Queries whose sums stay in registers together, so that a target is loaded once for all.
const TOGETHER: usize = 4;
/// Terms are summed in runs of this length, which bounds the rounding error on long curves.
const RUN: usize = 256;

/// The terms that [`add_terms`] knows.
pub const MISMATCH: u8 = 0;
pub const ABSOLUTE: u8 = 1;
pub const SQUARE: u8 = 2;
const CUBE: u8 = 3;
const FOURTH: u8 = 4;

pub fn minkowski(level: Level, queries: &Block, targets: &Block, power: f64) -> Tile {
    match power {
        1.0 => dispatch!(level, simd => tile::<_, ABSOLUTE>(simd, queries, targets)),
        2.0 => dispatch!(level, simd => tile::<_, SQUARE>(simd, queries, targets)),
        3.0 => dispatch!(level, simd => tile::<_, CUBE>(simd, queries, targets)),
        4.0 => dispatch!(level, simd => tile::<_, FOURTH>(simd, queries, targets)),
        _ => dispatch!(level, simd => any_power(simd, queries, targets, power as f32)),
    }
}

pub fn hamming(level: Level, queries: &Block, targets: &Block) -> Tile {
    dispatch!(level, simd => tile::<_, MISMATCH>(simd, queries, targets))
}

#[inline(always)]
fn tile<S: Simd, const TERM: u8>(simd: S, queries: &Block, targets: &Block) -> Tile {
    let mut sums = Tile::default();
    for (own, others) in queries.lanes.chunks(RUN).zip(targets.lanes.chunks(RUN)) {
        add_terms::<S, TERM>(
            simd,
            own,
            others,
            &mut sums[..queries.lengths.len().next_multiple_of(TOGETHER)],
        );
    }
    for sum in &mut sums {
        *sum = match TERM {
            SQUARE => sum.load(simd).sqrt().into(),
            CUBE => Lanes(sum.0.map(libm::cbrtf)),
            FOURTH => sum.load(simd).sqrt().sqrt().into(),
            _ => *sum,
        };
    }
    sums
}

/// Adds to each query's sum the terms of its differences from the targets.
#[inline(always)]
pub fn add_terms<S: Simd, const TERM: u8>(
    simd: S,
    queries: &[Lanes],
    targets: &[Lanes],
    sums: &mut [Lanes],
) {
    let zero = Floats::splat(simd, 0.0);
    for (group, sums) in sums.as_chunks_mut::<TOGETHER>().0.iter_mut().enumerate() {
        let first = group * TOGETHER % LANES;
        let mut run = [zero; TOGETHER];
        for (own, others) in queries.iter().zip(targets) {
            let others = others.load(simd);
            for (sum, &own) in run.iter_mut().zip(&own.0[first..first + TOGETHER]) {
                let difference = others - own;
                let square = difference * difference;
                *sum += match TERM {
                    MISMATCH => square.min(1.0),
                    ABSOLUTE => difference.abs(),
                    SQUARE => square,
                    CUBE => square * difference.abs(),
                    _ => square * square,
                };
            }
        }
        for (sum, run) in sums.iter_mut().zip(run) {
            *sum = (sum.load(simd) + run).into();
        }
    }
}

/// Divides by each pair's largest difference first, so that no power overflows.
#[inline(always)]
fn any_power<S: Simd>(simd: S, queries: &Block, targets: &Block, power: f32) -> Tile {
    let mut tile = Tile::default();
    for (lane, distances) in tile[..queries.lengths.len()].iter_mut().enumerate() {
        let mut largest = Floats::splat(simd, 0.0);
        let mut sum = Floats::splat(simd, 0.0);
        for (own, others) in queries.sequence(lane).zip(&targets.lanes) {
            largest = largest.max((others.load(simd) - own).abs());
        }
        let divisor = largest.max(f32::MIN_POSITIVE);
        for (own, others) in queries.sequence(lane).zip(&targets.lanes) {
            sum += exp2(log2((others.load(simd) - own).abs() / divisor) * power);
        }
        *distances = (largest * exp2(log2(sum) / power)).into();
    }
    tile
}
