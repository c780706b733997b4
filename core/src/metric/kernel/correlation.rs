//! One minus the distance correlation of Székely, Rizzo and Bakirov (2007).
//!
//! The squared correlation is the cosine between two curves' double-centred distance matrices.
//! Those are made row by row as they are needed, so memory does not grow with the square of the
//! steps.

use std::f32::consts::FRAC_1_SQRT_2;

use fearless_simd::{Simd, prelude::*};

use super::lockstep::{SQUARE, add_terms};
use super::{Tile, width};
use crate::cancel::checkpoint;
use crate::metric::block::Block;
use crate::numeric::simd::{Floats, Lanes};

/// For each point, its share of the double centring; then the factor that makes the centred
/// matrix a unit vector, which is 0 for a constant curve.
#[inline(always)]
pub fn prepare<S: Simd, const WIDTH: usize>(simd: S, block: &Block) -> Vec<Lanes> {
    let points = block.points();
    let zero = Floats::splat(simd, 0.0);
    let mut prepared = Vec::with_capacity(points + 1);
    let mut total = zero;
    for row in 0..points {
        let mut sum = zero;
        for column in 0..points {
            sum += gap::<S, WIDTH>(simd, block, row, column);
        }
        prepared.push(Lanes::from(sum / points as f32));
        total += sum / points as f32;
    }
    for mean in &mut prepared {
        *mean = (mean.load(simd) - total / (2 * points) as f32).into();
    }
    prepared.push((zero + 1.0).into());
    let mut row = Vec::new();
    let mut squares = zero;
    for index in 0..points {
        centred_row::<S, WIDTH>(simd, block, &prepared, index, &mut row);
        let mut sum = zero;
        for entry in &row {
            sum += entry.load(simd) * entry.load(simd);
        }
        squares += sum;
    }
    prepared[points] = squares.simd_gt(0.0).select((zero + 1.0) / squares.sqrt(), zero).into();
    prepared
}

#[inline(always)]
pub fn tile<S: Simd, const WIDTH: usize>(simd: S, queries: &Block, targets: &Block) -> Tile {
    let points = queries.points();
    let mut own = Vec::new();
    let mut others = Vec::new();
    let mut tile = Tile::default();
    for index in 0..points {
        checkpoint();
        centred_row::<S, WIDTH>(simd, queries, &queries.prepared, index, &mut own);
        centred_row::<S, WIDTH>(simd, targets, &targets.prepared, index, &mut others);
        add_terms::<S, SQUARE>(simd, &own, &others, &mut tile);
    }
    for (lane, query) in queries.sequences.iter().enumerate() {
        // Between unit vectors, the cosine is 1 - |u - v|² / 2: exactly 1 if they are equal.
        let cosine = (tile[lane].load(simd) * -0.5 + 1.0).max(0.0);
        tile[lane] = (-cosine.sqrt() + 1.0).into();
        for (other, target) in targets.sequences.iter().enumerate() {
            if queries.prepared[points].0[lane] == 0.0 || targets.prepared[points].0[other] == 0.0 {
                tile[lane].0[other] = f32::from(query != target);
            }
        }
    }
    tile
}

/// A row of the centred matrix up to the diagonal, which counts half as much as the mirrored rest.
#[inline(always)]
fn centred_row<S: Simd, const WIDTH: usize>(
    simd: S,
    block: &Block,
    prepared: &[Lanes],
    index: usize,
    row: &mut Vec<Lanes>,
) {
    let own_share = prepared[index].load(simd);
    let factor = prepared[block.points()].load(simd);
    row.resize(index + 1, Lanes::default());
    for (column, (entry, share)) in row.iter_mut().zip(prepared).enumerate() {
        *entry = ((gap::<S, WIDTH>(simd, block, index, column) - own_share - share.load(simd))
            * factor)
            .into();
    }
    row[index] = (row[index].load(simd) * FRAC_1_SQRT_2).into();
}

/// The distance between two points of each sequence.
#[inline(always)]
fn gap<S: Simd, const WIDTH: usize>(simd: S, block: &Block, a: usize, b: usize) -> Floats<S> {
    let width = width::<WIDTH>(block);
    let mut sum = Floats::splat(simd, 0.0);
    for (a, b) in block.lanes[a * width..][..width].iter().zip(&block.lanes[b * width..][..width]) {
        let difference = a.load(simd) - b.load(simd);
        sum += difference * difference;
    }
    sum.sqrt()
}
