//! Symmetric positive definite systems.
//!
//! Libraries for this fuse and reorder sums to suit the CPU, so their last bits vary with it.

use std::ops::Range;

use fearless_simd::{Simd, dispatch, f64x8, prelude::*};
use ndarray::{Array2, ArrayView2, ArrayViewMut2, Axis, s};

use super::simd;
use super::stats::{add_scaled, dot};
use crate::cancel::checkpoint;

/// Rows that are eliminated together.
const PANEL: usize = 16;
/// Terms that are summed while their factors are in the fastest cache.
const DEPTH: usize = 128;
/// The columns of a [`Strip`].
const WIDTH: usize = 8;

/// A matrix as UᵀU, and some right-hand sides B as U⁻ᵀB.
pub struct Cholesky(Array2<f64>);

impl Cholesky {
    /// Factors the square at the left of `system`, of which only the upper half is read. The
    /// other columns are right-hand sides. `None` unless the square is positive definite.
    pub fn new(mut system: Array2<f64>) -> Option<Self> {
        let size = system.nrows();
        let mut done = vec![Strip::default(); system.ncols().div_ceil(WIDTH)];
        for first in (0..size).step_by(PANEL) {
            let mut panel = system.slice_mut(s![first..size.min(first + PANEL), first..]);
            let done = &mut done[first / WIDTH..];
            subtract(panel.view_mut(), done, done);
            dispatch!(simd::level(), _ => eliminate(&mut rows_of(&mut panel)))?;
            append(done, panel.view());
        }
        Some(Self(system))
    }

    /// The solution for each right-hand side, as a row.
    pub fn solutions(&self) -> Array2<f64> {
        let size = self.0.nrows();
        let mut all = self.0.slice(s![.., size..]).t().as_standard_layout().into_owned();
        dispatch!(simd::level(), _ => for at in (0..size).rev() {
            let row = &self.0.row(at).to_slice().expect("rows are contiguous")[..size];
            for solution in all.as_slice_mut().expect("the layout is standard").chunks_exact_mut(size) {
                solution[at] = (solution[at] - dot(&row[at + 1..], &solution[at + 1..])) / row[at];
            }
        });
        all
    }

    /// U⁻ᵀB. Its [`gram`] is BᵀA⁻¹B, which for B = I is the inverse.
    pub fn halfway(&self) -> ArrayView2<'_, f64> {
        self.0.slice(s![.., self.0.nrows()..])
    }
}

#[inline(always)]
fn eliminate(rows: &mut [&mut [f64]]) -> Option<()> {
    for at in 0..rows.len() {
        let (row, later) = rows[at..].split_first_mut().expect("the row is there");
        let scale = Some(row[at]).filter(|&pivot| pivot > 0.0)?.sqrt().recip();
        row[at..].iter_mut().for_each(|value| *value *= scale);
        for (offset, other) in (at + 1..).zip(later) {
            add_scaled(&mut other[offset..], &row[offset..], -row[offset]);
        }
    }
    Some(())
}

/// XᵀX.
pub fn gram(x: ArrayView2<f64>) -> Array2<f64> {
    let size = x.ncols();
    let strips = strips_of(x);
    let mut products = Array2::zeros((size, size));
    for first in (0..size).step_by(PANEL) {
        let strips = &strips[first / WIDTH..];
        let end = size.min(first + PANEL);
        subtract(products.slice_mut(s![first..end, first..]), strips, strips);
        let (mut upper, mut lower) =
            products.slice_mut(s![first.., first..]).split_at(Axis(0), end - first);
        upper.mapv_inplace(|negated| -negated);
        lower.slice_mut(s![.., ..end - first]).assign(&upper.slice(s![.., end - first..]).t());
    }
    products
}

/// Takes LᵀR from `out`.
pub fn subtract_products(
    mut out: ArrayViewMut2<f64>,
    left: ArrayView2<f64>,
    right: ArrayView2<f64>,
) {
    let left = strips_of(left);
    let right = strips_of(right);
    for (out, left) in out.axis_chunks_iter_mut(Axis(0), PANEL).zip(left.chunks(PANEL / WIDTH)) {
        subtract(out, left, &right);
    }
}

/// Neighbouring columns of a matrix, row after row.
#[derive(Clone, Default)]
struct Strip {
    /// The first rows are left out while they are all 0, as they are in a triangle.
    skipped: usize,
    rows: Vec<[f64; WIDTH]>,
}

fn strips_of(matrix: ArrayView2<f64>) -> Vec<Strip> {
    let mut strips = vec![Strip::default(); matrix.ncols().div_ceil(WIDTH)];
    matrix.axis_chunks_iter(Axis(0), PANEL).for_each(|panel| append(&mut strips, panel));
    strips
}

fn append(strips: &mut [Strip], panel: ArrayView2<f64>) {
    let rows = panel.rows().into_iter().map(|row| row.to_slice().expect("rows are contiguous"));
    let rows: Vec<_> = rows.map(<[f64]>::as_chunks::<WIDTH>).collect();
    for (at, strip) in strips.iter_mut().enumerate() {
        for (whole, rest) in &rows {
            let padded = || std::array::from_fn(|column| rest.get(column).copied().unwrap_or(0.0));
            match whole.get(at).copied().unwrap_or_else(padded) {
                values if strip.rows.is_empty() && values == [0.0; WIDTH] => strip.skipped += 1,
                values => strip.rows.push(values),
            }
        }
    }
}

fn rows_of<'a>(matrix: &'a mut ArrayViewMut2<f64>) -> Vec<&'a mut [f64]> {
    let rows = matrix.rows_mut().into_iter();
    rows.map(|row| row.into_slice().expect("rows are contiguous")).collect()
}

/// Takes LᵀR from `out`, for as many columns of L as `out` has rows.
fn subtract(mut out: ArrayViewMut2<f64>, left: &[Strip], right: &[Strip]) {
    checkpoint();
    let mut out = rows_of(&mut out);
    let depth = left[0].skipped + left[0].rows.len();
    for terms in (0..depth).step_by(DEPTH).map(|first| first..depth.min(first + DEPTH)) {
        dispatch!(simd::level(), simd => subtract_terms(simd, &mut out, left, right, terms));
    }
}

#[inline(always)]
fn subtract_terms<S: Simd>(
    simd: S,
    out: &mut [&mut [f64]],
    left: &[Strip],
    right: &[Strip],
    terms: Range<usize>,
) {
    for (tile, right) in right.iter().enumerate() {
        for (half, rows) in out.chunks_mut(WIDTH / 2).enumerate() {
            let left = &left[half / 2];
            let first = terms.start.max(left.skipped).max(right.skipped);
            if first >= terms.end {
                continue;
            }
            let [factors, values] = [left, right]
                .map(|strip| &strip.rows[first - strip.skipped..terms.end - strip.skipped]);
            let mut sums = [f64x8::splat(simd, 0.0); WIDTH / 2];
            for (factors, values) in factors.iter().zip(values) {
                for (sum, &factor) in sums.iter_mut().zip(&factors[half % 2 * WIDTH / 2..]) {
                    *sum += f64x8::load_array_ref(simd, values) * factor;
                }
            }
            for (row, sum) in rows.iter_mut().zip(sums) {
                let row = &mut row[WIDTH * tile..];
                match row.first_chunk_mut() {
                    Some(whole) => *whole = (f64x8::load_array_ref(simd, whole) - sum).to_array(),
                    None => {
                        row.iter_mut().zip(sum.to_array()).for_each(|(value, sum)| *value -= sum)
                    }
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::numeric::random::{normal, stream};

    #[test]
    fn solves_and_inverts_at_any_size() {
        let mut rng = stream(&1);
        for size in [1, 7, 33, 130] {
            let x = Array2::from_shape_fn((size + 9, size), |_| normal(&mut rng));
            let matrix = gram(x.view());
            let identity = Array2::<f64>::eye(size);
            let system = Array2::from_shape_fn((size, 2 * size), |(a, b)| {
                if b < size { matrix[[a, b]] } else { identity[[a, b - size]] }
            });
            let factored = Cholesky::new(system).unwrap();
            for inverse in [factored.solutions(), gram(factored.halfway())] {
                assert!(
                    (x.t().dot(&x).dot(&inverse) - &identity)
                        .iter()
                        .all(|error| error.abs() < 1e-9)
                );
            }
            assert!(Cholesky::new(-matrix).is_none());
        }
    }
}
