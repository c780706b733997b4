//! Elastic distances that charge for each step off the diagonal, as aeon defines them.

use fearless_simd::{Simd, prelude::*};
use itertools::{Itertools, izip};

use super::elastic::{Neighbours, band};
use super::{Scratch, distance, squared_distance, width};
use crate::metric::block::Block;
use crate::numeric::simd::{Floats, Lanes};

/// Before the first cell of a row. The first cell of all is entered along the diagonal.
#[inline(always)]
fn entering<S: Simd>(simd: S, row: usize, above: &[Lanes], column: usize) -> Neighbours<S> {
    let usual = Neighbours::entering(simd, row, above, column);
    if row == 0 { Neighbours { left: usual.diagonal, diagonal: usual.left } } else { usual }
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
    let (width, columns) = (width::<WIDTH>(targets), targets.points());
    let [cells] = scratch.rows(columns);
    for (row, point) in query.chunks_exact(width).enumerate() {
        let band = band(row, query.len() / width, columns, window);
        let mut near = entering(simd, row, cells, band.start);
        for (others, cell) in
            izip!(targets.lanes[band.start * width..].chunks_exact(width), &mut cells[band])
        {
            let cost = squared_distance(simd, point, others);
            let from_above = (cell.load(simd) + penalty).min(near.diagonal) + cost;
            near.settle(cell, from_above.min(near.left + (cost + penalty)));
        }
    }
    cells[columns - 1]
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
    let [cells] = scratch.rows(targets.lanes.len());
    for (row, &value) in query.iter().enumerate() {
        let band = band(row, query.len(), cells.len(), window);
        let (mut near, rise) = (
            entering(simd, row, cells, band.start),
            Floats::splat(simd, value - query[row.saturating_sub(1)]),
        );
        let mut previous = targets.lanes[band.start.saturating_sub(1)].load(simd);
        for (other, cell) in izip!(&targets.lanes[band.start..], &mut cells[band]) {
            let (other, gap) = (other.load(simd), other.load(simd) - value);
            let from_above =
                (near.diagonal + gap.abs()).min(cell.load(simd) + cost(rise, -gap, penalty));
            near.settle(cell, from_above.min(near.left + cost(other - previous, gap, penalty)));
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
    let (width, columns, query) =
        (width::<WIDTH>(targets), targets.points(), &queries.sequences[lane]);
    // A match also pays for the points before it, so a diagonal neighbour comes with its own gap.
    let [cells, for_match] = scratch.rows(columns);
    for (row, point) in query.chunks_exact(width).enumerate() {
        let band = band(row, query.len() / width, columns, window);
        let (mut near, skip) = (
            entering(simd, row, for_match, band.start),
            queries.prepared[row].0[lane] + penalty + stiffness,
        );
        let mut offset = Floats::splat(simd, band.start as f32 - row as f32);
        let others = izip!(
            targets.lanes[band.start * width..].chunks_exact(width),
            &targets.prepared[band.start..]
        );
        for ((others, step), cell, kept) in
            izip!(others, &mut cells[band.clone()], &mut for_match[band])
        {
            let gap = distance::<S, WIDTH>(simd, point, others) + offset.abs() * stiffness;
            let from_above = (near.diagonal + gap).min(cell.load(simd) + skip);
            let value = from_above.min(near.left + (step.load(simd) + (penalty + stiffness)));
            near = Neighbours { left: value, diagonal: kept.load(simd) };
            (*cell, *kept) = (value.into(), (value + gap).into());
            offset += 1.0;
        }
    }
    cells[columns - 1]
}
