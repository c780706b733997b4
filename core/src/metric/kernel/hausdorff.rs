//! The Hausdorff distance, with Taha and Hanbury's (2015) early break.

use fearless_simd::{Simd, prelude::*};
use itertools::Itertools;

use super::{squared_distance, width};
use crate::metric::block::Block;
use crate::numeric::simd::{Floats, Lanes};

/// The points that are tried between two looks at whether a search can end.
const STRIDE: usize = 8;

/// The points from coarse to fine, so that any first few are spread along the whole curve.
pub fn scatter(sequence: &[f32], width: usize) -> Vec<f32> {
    let points = sequence.chunks_exact(width).rev().enumerate();
    points
        .sorted_by_key(|(at, _)| at.reverse_bits())
        .flat_map(|(_, point)| point)
        .copied()
        .collect()
}

#[inline(always)]
pub fn distance<S: Simd, const WIDTH: usize>(simd: S, query: &[f32], targets: &Block) -> Lanes {
    let width = width::<WIDTH>(targets);
    let zero = Floats::splat(simd, 0.0);
    let one_way = farthest(
        query,
        &targets.lanes,
        width,
        zero,
        #[inline(always)]
        |own, others| squared_distance(simd, own, others),
    );
    let both = farthest(
        &targets.lanes,
        query,
        width,
        one_way,
        #[inline(always)]
        |others, own| squared_distance(simd, own, others),
    );
    both.sqrt().into()
}

/// Raises `bound` to each point's gap from the nearest candidate. A point's search ends once it
/// has a candidate within the bound in every lane.
#[inline(always)]
fn farthest<S: Simd, A, B>(
    points: &[A],
    candidates: &[B],
    width: usize,
    mut bound: Floats<S>,
    gap: impl Fn(&[A], &[B]) -> Floats<S>,
) -> Floats<S> {
    let strides = candidates.chunks_exact(STRIDE * width);
    'points: for point in points.chunks_exact(width) {
        let mut nearest = Floats::splat(bound.simd, f32::INFINITY);
        for stride in strides.clone() {
            for candidate in stride.chunks_exact(width) {
                nearest = nearest.min(gap(point, candidate));
            }
            if nearest.simd_le(bound).all_true() {
                continue 'points;
            }
        }
        for candidate in strides.remainder().chunks_exact(width) {
            nearest = nearest.min(gap(point, candidate));
        }
        bound = bound.max(nearest);
    }
    bound
}
