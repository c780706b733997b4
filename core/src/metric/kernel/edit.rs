//! Elastic distances that charge for each step off the diagonal, as aeon defines them.

use fearless_simd::{Simd, prelude::*};
use itertools::{Itertools, izip};

use super::Scratch;
use super::elastic::Adjacent;
use super::gaps::{Gaps, PLAIN, SQUARED};
use super::window::Window;
use crate::metric::block::Block;
use crate::numeric::simd::{Floats, Lanes};

/// Before the first cell of a row. The first cell of all is entered along the diagonal.
#[inline(always)]
fn entering<S: Simd>(simd: S, row: usize, above: &[Lanes], column: usize) -> Adjacent<S> {
    let usual = Adjacent::entering(simd, row, above, column);
    if row == 0 { Adjacent { left: usual.diagonal, diagonal: usual.left } } else { usual }
}

/// Amerced DTW (Herrmann and Webb 2023): squared distances, and a penalty for each warp.
#[inline(always)]
pub fn adtw<S: Simd, const WIDTH: usize>(
    simd: S,
    query: &[f32],
    targets: &Block,
    (window, penalty): (Option<f64>, f32),
    scratch: &mut Scratch,
) -> Lanes {
    let mut gaps = Gaps::<WIDTH, SQUARED>::new(query, targets, window);
    let [cells] = scratch.rows(targets.points());
    for nth in 0..gaps.rows {
        let row = gaps.row(simd, nth);
        let mut adjacent = entering(simd, nth, cells, row.band.start);
        for (column, cell) in izip!(row.columns(), &mut cells[row.band.clone()]) {
            let cost = row.gap(simd, column);
            let from_above = (cell.load(simd) + penalty).min(adjacent.diagonal) + cost;
            adjacent.settle(cell, from_above.min(adjacent.left + (cost + penalty)));
        }
    }
    cells[cells.len() - 1]
}

/// Move-split-merge (Stefan, Athitsos and Das 2013), on one channel.
#[inline(always)]
pub fn msm<S: Simd>(
    simd: S,
    query: &[f32],
    targets: &Block,
    (window, penalty): (Option<f64>, f32),
    scratch: &mut Scratch,
) -> Lanes {
    /// What it costs to split or merge a value that lies this far above each of its two neighbours.
    #[inline(always)]
    fn cost<S: Simd>(above_one: Floats<S>, above_other: Floats<S>, penalty: f32) -> Floats<S> {
        above_one.min(above_other).max(-above_one.max(above_other)).max(0.0) + penalty
    }
    let window = Window::new(query.len(), targets.points(), window);
    let [cells] = scratch.rows(targets.points());
    for (nth, &value) in query.iter().enumerate() {
        let band = window.band(nth);
        let mut adjacent = entering(simd, nth, cells, band.start);
        let rise = Floats::splat(simd, value - query[nth.saturating_sub(1)]);
        let mut previous = targets.lanes[band.start.saturating_sub(1)].load(simd);
        for (other, cell) in izip!(&targets.lanes[band.start..], &mut cells[band]) {
            let gap = other.load(simd) - value;
            let other = other.load(simd);
            let from_above =
                (adjacent.diagonal + gap.abs()).min(cell.load(simd) + cost(rise, -gap, penalty));
            adjacent
                .settle(cell, from_above.min(adjacent.left + cost(other - previous, gap, penalty)));
            previous = other;
        }
    }
    cells[cells.len() - 1]
}

/// For each point, its distance from the one before.
pub fn step_lengths(block: &Block) -> Vec<Lanes> {
    let length = |(from, to): (&[Lanes], &[Lanes])| {
        Lanes(std::array::from_fn(|lane| {
            izip!(from, to).map(|(a, b)| a.0[lane] - b.0[lane]).map(|d| d * d).sum::<f32>().sqrt()
        }))
    };
    [Lanes::default()]
        .into_iter()
        .chain(block.lanes.chunks_exact(block.width).tuple_windows().map(length))
        .collect()
}

/// Time warp edit distance (Marteau 2009). `lane` is the query's place in its block.
#[inline(always)]
pub fn twe<S: Simd, const WIDTH: usize>(
    simd: S,
    (queries, lane): (&Block, usize),
    targets: &Block,
    (window, penalty, stiffness): (Option<f64>, f32, f32),
    scratch: &mut Scratch,
) -> Lanes {
    let mut gaps = Gaps::<WIDTH, PLAIN>::new(&queries.sequences[lane], targets, window);
    // A match also pays for the points before it, so a diagonal neighbour comes with its own gap.
    let [cells, for_match] = scratch.rows(targets.points());
    for nth in 0..gaps.rows {
        let row = gaps.row(simd, nth);
        let band = row.band.clone();
        let skip = queries.prepared[nth].0[lane] + penalty + stiffness;
        let mut adjacent = entering(simd, nth, for_match, band.start);
        let mut offset = Floats::splat(simd, band.start as f32 - nth as f32);
        let columns = izip!(row.columns(), &targets.prepared[band.start..]);
        for ((column, step), cell, kept) in
            izip!(columns, &mut cells[band.clone()], &mut for_match[band])
        {
            let gap = row.gap(simd, column) + offset.abs() * stiffness;
            let from_above = (adjacent.diagonal + gap).min(cell.load(simd) + skip);
            let value = from_above.min(adjacent.left + (step.load(simd) + (penalty + stiffness)));
            adjacent = Adjacent { left: value, diagonal: kept.load(simd) };
            (*cell, *kept) = (value.into(), (value + gap).into());
            offset += 1.0;
        }
    }
    cells[cells.len() - 1]
}
