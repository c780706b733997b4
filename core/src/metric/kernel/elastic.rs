//! Distances that sweep the grid of all pairs of points, one row at a time.

use fearless_simd::{Simd, prelude::*};
use itertools::izip;

use super::Scratch;
use super::gaps::{Gaps, PLAIN, SQUARED};
use crate::metric::block::Block;
use crate::numeric::simd::{Floats, Lanes};

/// The cells that a sweep has just passed, which the next cell builds on.
pub struct Adjacent<S: Simd> {
    pub left: Floats<S>,
    pub diagonal: Floats<S>,
}

impl<S: Simd> Adjacent<S> {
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

#[inline(always)]
pub fn dtw<S: Simd, const WIDTH: usize>(
    simd: S,
    query: &[f32],
    targets: &Block,
    window: Option<f64>,
    scratch: &mut Scratch,
) -> Lanes {
    let mut gaps = Gaps::<WIDTH, PLAIN>::new(query, targets, window);
    let [cells, costs] = scratch.rows(targets.points());
    let mut previous: &[f32] = &[];
    for nth in 0..gaps.rows {
        let row = gaps.row(simd, nth);
        let mut adjacent = Adjacent::entering(simd, nth, cells, row.band.start);
        if row.point == previous && window.is_none() {
            // A resting pointer repeats its position, and so the last row's square roots.
            for (cell, cost) in izip!(&mut *cells, &*costs) {
                adjacent.warp(cell, cost.load(simd));
            }
        } else {
            for (cell, kept, column) in
                izip!(&mut cells[row.band.clone()], &mut costs[row.band.clone()], row.columns())
            {
                let cost = row.gap(simd, column);
                *kept = cost.into();
                adjacent.warp(cell, cost);
            }
        }
        previous = row.point;
    }
    cells[cells.len() - 1]
}

#[inline(always)]
pub fn discrete_frechet<S: Simd, const WIDTH: usize>(
    simd: S,
    query: &[f32],
    targets: &Block,
    scratch: &mut Scratch,
) -> Lanes {
    let mut gaps = Gaps::<WIDTH, SQUARED>::new(query, targets, None);
    let [cells] = scratch.rows(targets.points());
    for nth in 0..gaps.rows {
        let row = gaps.row(simd, nth);
        let mut adjacent = Adjacent::entering(simd, nth, cells, 0);
        for (cell, column) in izip!(&mut *cells, row.columns()) {
            let best = adjacent.diagonal.min(cell.load(simd)).min(adjacent.left);
            adjacent.settle(cell, best.max(row.gap(simd, column)));
        }
    }
    cells[cells.len() - 1].load(simd).sqrt().into()
}
