//! The elastic distance between square-root velocities (Srivastava and Klassen 2016): their L²
//! distance after the best warping of time. The warping is piecewise linear, as in fdasrsf.

use std::sync::LazyLock;

use fearless_simd::{Simd, prelude::*};
use itertools::{iproduct, izip};

use super::{Scratch, width};
use crate::metric::block::Block;
use crate::numeric::simd::{Floats, LANES, Lanes};

/// A piece of the warping spans up to this many steps of either curve.
const SPAN: usize = 7;
/// The rows that are kept.
const RING: usize = SPAN + 1;

/// A piece: the steps it spans in each curve, and for each cell it crosses, how far back that
/// lies and what its inner product weighs.
struct Piece {
    span: [usize; 2],
    cells: Vec<([usize; 2], f32)>,
}

static PIECES: LazyLock<Vec<Piece>> = LazyLock::new(|| {
    let is_in_lowest_terms =
        |&(a, b): &(usize, usize)| (2..=SPAN).all(|factor| a % factor != 0 || b % factor != 0);
    let piece = |(a, b): (usize, usize)| {
        let overlaps = iproduct!(0..a, 0..b).map(|(k, l)| {
            ([k, l], ((k + 1) * b).min((l + 1) * a).saturating_sub((k * b).max(l * a)))
        });
        let cells = overlaps
            .filter(|&(_, overlap)| overlap > 0)
            .map(|(back, overlap)| (back, overlap as f32 / ((a * b) as f32).sqrt()));
        Piece { span: [a, b], cells: cells.collect() }
    };
    iproduct!(1..=SPAN, 1..=SPAN).filter(is_in_lowest_terms).map(piece).collect()
});

#[inline(always)]
pub fn distance<S: Simd, const WIDTH: usize>(
    simd: S,
    query: &[f32],
    targets: &Block,
    scratch: &mut Scratch,
) -> Lanes {
    let width = width::<WIDTH>(targets);
    let steps = targets.points();
    let zero = Floats::splat(simd, 0.0);
    // Column SPAN is the start; those before it cannot be reached. Costs are negated inner products.
    let stride = SPAN + 1 + steps;
    let [costs, products] = scratch.rows(RING * stride);
    products.fill(Lanes::default());
    costs[SPAN] = Lanes::default();
    let place =
        |row: usize, [up, left]: [usize; 2]| (row + RING - up) % RING * stride + SPAN + 1 - left;
    let mut sums = vec![Lanes::default(); steps];
    for (row, point) in (1..).zip(query.chunks_exact(width)) {
        for (product, others) in
            izip!(&mut products[place(row, [0, 0])..], targets.lanes.chunks_exact(width))
        {
            let mut sum = zero;
            for (other, &own) in izip!(others, point) {
                sum += other.load(simd) * own;
            }
            *product = sum.into();
        }
        costs[row % RING * stride..][..stride].fill(Lanes([f32::INFINITY; LANES]));
        for piece in PIECES.iter().filter(|piece| piece.span[0] <= row) {
            sums.copy_from_slice(&costs[place(row, piece.span)..][..steps]);
            for &(back, weight) in &piece.cells {
                for (sum, product) in izip!(&mut sums, &products[place(row, back)..]) {
                    *sum = (sum.load(simd) - product.load(simd) * weight).into();
                }
            }
            for (cost, sum) in izip!(&mut costs[place(row, [0, 0])..], &sums) {
                *cost = cost.load(simd).min(sum.load(simd)).into();
            }
        }
    }
    // Rounding in the difference below would keep equal curves apart; no warping at all does not.
    let mut squares = zero;
    let mut unwarped = zero;
    for (other, &own) in izip!(&targets.lanes, query) {
        let other = other.load(simd);
        (squares, unwarped) =
            (squares + (other * other + own * own), unwarped + (other - own) * (other - own));
    }
    (squares + costs[place(steps, [0, 0]) + steps - 1].load(simd) * 2.0)
        .max(0.0)
        .min(unwarped)
        .sqrt()
        .into()
}
