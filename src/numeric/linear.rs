//! Symmetric positive definite systems.
//!
//! Libraries for this fuse and reorder sums to suit the CPU, so their last bits vary with it.

use fearless_simd::{Simd, dispatch, f64x8, prelude::*};
use ndarray::{Array2, ArrayView2, ArrayViewMut2, Axis, s};

use super::simd;
use super::stats::{add_scaled, dot};

/// Rows that are eliminated together.
const PANEL: usize = 32;
/// Terms that are summed from one packed copy.
const DEPTH: usize = 96;

/// A matrix as UᵀU, and some right-hand sides B as U⁻ᵀB.
pub struct Cholesky(Array2<f64>);

impl Cholesky {
    /// Factors the square at the left of `system`, of which only the upper half is read. The
    /// other columns are right-hand sides. `None` unless the square is positive definite.
    pub fn new(mut system: Array2<f64>) -> Option<Self> {
        let size = system.nrows();
        for first in (0..size).step_by(PANEL) {
            let (done, mut rest) = system.slice_mut(s![.., first..]).split_at(Axis(0), first);
            let mut panel = rest.slice_mut(s![..PANEL.min(size - first), ..]);
            subtract_products(
                panel.view_mut(),
                done.slice(s![.., ..PANEL.min(size - first)]),
                done.view(),
            );
            let mut rows: Vec<&mut [f64]> = panel
                .rows_mut()
                .into_iter()
                .map(|row| row.into_slice().expect("rows are contiguous"))
                .collect();
            dispatch!(simd::level(), _ => eliminate(&mut rows))?;
        }
        Some(Self(system))
    }

    /// The solution for each right-hand side, as a row.
    pub fn solutions(&self) -> Array2<f64> {
        let size = self.0.nrows();
        let mut all = self.0.slice(s![.., size..]).t().as_standard_layout().into_owned();
        for solution in all.as_slice_mut().expect("the layout is standard").chunks_exact_mut(size) {
            for (at, row) in
                self.0.rows().into_iter().enumerate().collect::<Vec<_>>().into_iter().rev()
            {
                let row = &row.to_slice().expect("rows are contiguous")[..size];
                solution[at] = (solution[at] - dot(&row[at + 1..], &solution[at + 1..])) / row[at];
            }
        }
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
    let mut negated = Array2::zeros((size, size));
    for (first, end) in
        (0..size).step_by(2 * PANEL).map(|first| (first, size.min(first + 2 * PANEL)))
    {
        subtract_products(
            negated.slice_mut(s![first..end, first..]),
            x.slice(s![.., first..end]),
            x.slice(s![.., first..]),
        );
    }
    Array2::from_shape_fn((size, size), |(a, b)| -negated[[a.min(b), a.max(b)]])
}

/// Takes LᵀR from `out`.
pub fn subtract_products(
    mut out: ArrayViewMut2<f64>,
    left: ArrayView2<f64>,
    right: ArrayView2<f64>,
) {
    let mut rows: Vec<&mut [f64]> = out
        .rows_mut()
        .into_iter()
        .map(|row| row.into_slice().expect("rows are contiguous"))
        .collect();
    for (left, right) in
        left.axis_chunks_iter(Axis(0), DEPTH).zip(right.axis_chunks_iter(Axis(0), DEPTH))
    {
        let (left, right) = (pack::<4>(left), pack::<8>(right));
        dispatch!(simd::level(), simd => multiply(simd, &mut rows, &left, &right));
    }
}

/// Each group of `N` columns, row after row; nothing for a group that is all zeros.
fn pack<const N: usize>(matrix: ArrayView2<f64>) -> Vec<Vec<[f64; N]>> {
    let mut groups = vec![vec![[0.0; N]; matrix.nrows()]; matrix.ncols().div_ceil(N)];
    for (at, row) in matrix.rows().into_iter().enumerate() {
        let (whole, rest) = row.to_slice().expect("rows are contiguous").as_chunks::<N>();
        groups.iter_mut().zip(whole).for_each(|(group, values)| group[at] = *values);
        groups[whole.len()..]
            .iter_mut()
            .for_each(|group| group[at][..rest.len()].copy_from_slice(rest));
    }
    groups
        .iter_mut()
        .filter(|group| group.as_flattened().iter().all(|&value| value == 0.0))
        .for_each(Vec::clear);
    groups
}

#[inline(always)]
fn multiply<S: Simd>(
    simd: S,
    out: &mut [&mut [f64]],
    left: &[Vec<[f64; 4]>],
    right: &[Vec<[f64; 8]>],
) {
    for (tile, right) in right.iter().enumerate().filter(|(_, group)| !group.is_empty()) {
        for (rows, left) in out.chunks_mut(4).zip(left).filter(|(_, group)| !group.is_empty()) {
            let mut sums = [f64x8::splat(simd, 0.0); 4];
            for (factors, values) in left.iter().zip(right) {
                for (sum, &factor) in sums.iter_mut().zip(factors) {
                    *sum += f64x8::load_array_ref(simd, values) * factor;
                }
            }
            for (row, sum) in rows.iter_mut().zip(sums) {
                row[8 * tile..]
                    .iter_mut()
                    .zip(sum.to_array())
                    .for_each(|(value, sum)| *value -= sum);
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
            let (matrix, identity) = (gram(x.view()), Array2::<f64>::eye(size));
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
