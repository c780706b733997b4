//! The edit distance between strings of equal length, by Myers's (1999) bit-parallel method.
//!
//! A word holds 32 rows of the usual table as the rises and falls from each row to the next.

use fearless_simd::{Simd, prelude::*, u32x16};

use super::Tile;
use crate::metric::block::Block;
use crate::numeric::simd::{Floats, LANES};

const WORD: usize = 32;

#[inline(always)]
pub fn tile<S: Simd>(simd: S, queries: &Block, targets: &Block) -> Tile {
    let (length, zero) = (targets.points(), u32x16::splat(simd, 0));
    let symbols = 1 + largest_symbol(simd, queries).max(largest_symbol(simd, targets));
    // For each word and symbol, the places where each target has that symbol.
    let mut places = vec![zero; length.div_ceil(WORD) * symbols];
    for (place, lanes) in targets.lanes.iter().enumerate() {
        let places = &mut places[place / WORD * symbols..][..symbols];
        for lane in 0..LANES {
            places[lanes.0[lane] as u32 as usize][lane] |= 1 << (place % WORD);
        }
    }
    let (mut tile, mut carries) = (Tile::default(), Vec::with_capacity(length));
    for (distances, query) in tile.iter_mut().zip(&queries.sequences) {
        // For each column, the rise and the fall along the row above the current word.
        carries.clear();
        carries.resize(length, (zero + 1, zero));
        let mut distance = zero + length as u32;
        for (word, places) in places.chunks_exact(symbols).enumerate() {
            let (mut rises, mut falls) = (!zero, zero);
            for (&symbol, carry) in query.iter().zip(&mut carries) {
                let (rise_in, fall_in) = *carry;
                let matches = places[symbol as u32 as usize] | fall_in | falls;
                let level = (((matches & rises) + rises) ^ rises) | matches;
                let (rises_across, falls_across) = (falls | !(level | rises), rises & level);
                *carry = (rises_across >> 31, falls_across >> 31);
                let rises_across = (rises_across + rises_across) | rise_in;
                rises = (falls_across + falls_across) | fall_in | !(level | rises_across);
                falls = rises_across & level;
            }
            let used = u32::MAX >> (WORD - (length - word * WORD).min(WORD));
            distance = distance + (rises & used).count_ones() - (falls & used).count_ones();
        }
        *distances = distance.to_float::<Floats<S>>().into();
    }
    tile
}

#[inline(always)]
fn largest_symbol<S: Simd>(simd: S, block: &Block) -> usize {
    let mut largest = Floats::splat(simd, 0.0);
    for lanes in &block.lanes {
        largest = largest.max(lanes.load(simd));
    }
    largest.reduce_max() as usize
}
