//! The distances from each point of a query to the points of sixteen targets, row after row.

use std::ops::Range;
use std::slice::ChunksExact;

use fearless_simd::{Simd, prelude::*};
use itertools::{Itertools, izip};

use super::window::Window;
use super::{distance, squared_distance, width};
use crate::metric::block::Block;
use crate::numeric::simd::{Floats, Lanes};

/// Points with many coordinates would spend their time on loading the targets. So this many rows
/// are worked out together, before the first of them is swept.
const AHEAD: usize = 4;

/// Plain Euclidean distances, or else their squares.
pub const PLAIN: bool = true;
pub const SQUARED: bool = false;

pub struct Gaps<'a, const WIDTH: usize, const FORM: bool> {
    query: &'a [f32],
    targets: &'a Block,
    pub rows: usize,
    columns: usize,
    window: Window,
    /// For any width but the common ones: the distances of the next rows.
    ahead: Vec<Lanes>,
}

/// One point of the query, and the columns that a path may visit in its row.
pub struct Row<'q, 'a, const WIDTH: usize, const FORM: bool> {
    pub point: &'q [f32],
    pub band: Range<usize>,
    /// For each column of the band, what its distance is made from.
    makings: &'a [Lanes],
}

impl<'a, const WIDTH: usize, const FORM: bool> Gaps<'a, WIDTH, FORM> {
    #[inline(always)]
    pub fn new(query: &'a [f32], targets: &'a Block, window: Option<f64>) -> Self {
        let rows = query.len() / width::<WIDTH>(targets);
        let columns = targets.points();
        let ahead = vec![Lanes::default(); if WIDTH == 0 { AHEAD * columns } else { 0 }];
        Self { query, targets, rows, columns, window: Window::new(rows, columns, window), ahead }
    }

    /// The rows must be asked for in order.
    #[inline(always)]
    pub fn row<S: Simd>(&mut self, simd: S, row: usize) -> Row<'a, '_, WIDTH, FORM> {
        if WIDTH == 0 && row.is_multiple_of(AHEAD) {
            self.work_ahead(simd, row);
        }
        let band = self.window.band(row);
        let makings = match WIDTH {
            0 => &self.ahead[row % AHEAD * self.columns..][band.clone()],
            _ => &self.targets.lanes[band.start * WIDTH..band.end * WIDTH],
        };
        Row { point: self.point(row), band, makings }
    }

    #[inline(always)]
    fn point(&self, row: usize) -> &'a [f32] {
        let width = width::<WIDTH>(self.targets);
        &self.query[row * width..][..width]
    }

    #[inline(always)]
    fn work_ahead<S: Simd>(&mut self, simd: S, first: usize) {
        let width = self.targets.width;
        let columns = self.columns;
        let rows: [usize; AHEAD] = std::array::from_fn(|nth| (first + nth).min(self.rows - 1));
        let points = (0..width).map(|at| rows.map(|row| self.point(row)[at])).collect_vec();
        for column in self.window.band(first).start..self.window.band(rows[AHEAD - 1]).end {
            let mut sums = [Floats::splat(simd, 0.0); AHEAD];
            for (others, own) in izip!(&self.targets.lanes[column * width..], &points) {
                for (sum, &own) in izip!(&mut sums, own) {
                    let difference = others.load(simd) - own;
                    *sum += difference * difference;
                }
            }
            for (nth, sum) in sums.into_iter().enumerate() {
                self.ahead[nth * columns + column] =
                    (if FORM == PLAIN { sum.sqrt() } else { sum }).into();
            }
        }
    }
}

impl<'a, const WIDTH: usize, const FORM: bool> Row<'_, 'a, WIDTH, FORM> {
    /// For each column of the band, what [`gap`](Self::gap) takes.
    #[inline(always)]
    pub fn columns(&self) -> ChunksExact<'a, Lanes> {
        self.makings.chunks_exact(WIDTH.max(1))
    }

    #[inline(always)]
    pub fn gap<S: Simd>(&self, simd: S, column: &[Lanes]) -> Floats<S> {
        match (WIDTH, FORM) {
            (0, _) => column[0].load(simd),
            (_, PLAIN) => distance::<S, WIDTH>(simd, self.point, column),
            (_, SQUARED) => squared_distance(simd, self.point, column),
        }
    }
}
