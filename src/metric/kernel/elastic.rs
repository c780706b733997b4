//! Distances that sweep the grid of all pairs of points, one row at a time.

use std::ops::Range;

use fearless_simd::{Simd, prelude::*};
use itertools::izip;

use super::{Scratch, distance, squared_distance, width};
use crate::metric::block::Block;
use crate::numeric::simd::{Floats, Lanes};

/// The cells that a sweep has just passed, which the next cell builds on.
pub struct Neighbours<S: Simd> {
    pub left: Floats<S>,
    pub diagonal: Floats<S>,
}

impl<S: Simd> Neighbours<S> {
    /// Before the first cell of a row. Only the first row can be entered from the left, for free.
    #[inline(always)]
    pub fn entering(simd: S, row: usize, above: &[Lanes], column: usize) -> Self {
        let wall = Floats::splat(simd, f32::INFINITY);
        let left = if row == 0 { Floats::splat(simd, 0.0) } else { wall };
        Self { left, diagonal: if column == 0 { wall } else { above[column - 1].load(simd) } }
    }

    /// Replaces the cell above with this row's value, and moves on.
    #[inline(always)]
    pub fn settle(&mut self, cell: &mut Lanes, value: Floats<S>) {
        (self.diagonal, self.left) = (cell.load(value.simd), value);
        *cell = value.into();
    }

    /// DTW's symmetric step, in which the diagonal costs twice.
    #[inline(always)]
    fn warp(&mut self, cell: &mut Lanes, cost: Floats<S>) {
        let best = (self.diagonal + cost).min(cell.load(cost.simd)).min(self.left);
        self.settle(cell, best + cost);
    }
}

/// The columns that a warping path may visit in a row. The band widens by the difference in
/// length, so there is always a path.
#[inline(always)]
pub fn band(row: usize, rows: usize, columns: usize, window: Option<f64>) -> Range<usize> {
    let Some(share) = window else { return 0..columns };
    let radius = (share * rows.max(columns) as f64) as usize;
    let (before, after) =
        (radius + rows.saturating_sub(columns), radius + columns.saturating_sub(rows));
    row.saturating_sub(before)..columns.min(row + after + 1)
}

#[inline(always)]
pub fn dtw<S: Simd, const WIDTH: usize>(
    simd: S,
    query: &[f32],
    targets: &Block,
    window: Option<f64>,
    scratch: &mut Scratch,
) -> Lanes {
    let (width, columns) = (width::<WIDTH>(targets), targets.points());
    let [cells, costs] = scratch.rows(columns);
    let mut previous: &[f32] = &[];
    for (row, point) in query.chunks_exact(width).enumerate() {
        let band = band(row, query.len() / width, columns, window);
        let mut neighbours = Neighbours::entering(simd, row, cells, band.start);
        if point == previous && window.is_none() {
            // A resting pointer repeats its position, and so the last row's square roots.
            for (cell, cost) in izip!(&mut *cells, &*costs) {
                neighbours.warp(cell, cost.load(simd));
            }
        } else {
            let others = targets.lanes[band.start * width..].chunks_exact(width);
            for (cell, kept, others) in
                izip!(&mut cells[band.clone()], &mut costs[band.clone()], others)
            {
                let cost = distance::<S, WIDTH>(simd, point, others);
                *kept = cost.into();
                neighbours.warp(cell, cost);
            }
        }
        previous = point;
    }
    cells[columns - 1]
}

#[inline(always)]
pub fn discrete_frechet<S: Simd, const WIDTH: usize>(
    simd: S,
    query: &[f32],
    targets: &Block,
    scratch: &mut Scratch,
) -> Lanes {
    let width = width::<WIDTH>(targets);
    let [cells] = scratch.rows(targets.points());
    for (row, point) in query.chunks_exact(width).enumerate() {
        let mut neighbours = Neighbours::entering(simd, row, cells, 0);
        for (cell, others) in izip!(&mut *cells, targets.lanes.chunks_exact(width)) {
            let best = neighbours.diagonal.min(cell.load(simd)).min(neighbours.left);
            neighbours.settle(cell, best.max(squared_distance(simd, point, others)));
        }
    }
    cells[cells.len() - 1].load(simd).sqrt().into()
}

#[inline(always)]
pub fn hausdorff<S: Simd, const WIDTH: usize>(
    simd: S,
    query: &[f32],
    targets: &Block,
    scratch: &mut Scratch,
) -> Lanes {
    let width = width::<WIDTH>(targets);
    let [to_query] = scratch.rows(targets.points());
    let mut farthest = Floats::splat(simd, 0.0);
    for point in query.chunks_exact(width) {
        let mut to_target = Floats::splat(simd, f32::INFINITY);
        for (nearest, others) in izip!(&mut *to_query, targets.lanes.chunks_exact(width)) {
            let squared = squared_distance(simd, point, others);
            to_target = to_target.min(squared);
            *nearest = nearest.load(simd).min(squared).into();
        }
        farthest = farthest.max(to_target);
    }
    for nearest in to_query {
        farthest = farthest.max(nearest.load(simd));
    }
    farthest.sqrt().into()
}
