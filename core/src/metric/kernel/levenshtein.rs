//! The edit distance between strings of equal length, by Myers's (1999) bit-parallel method.
//!
//! A word holds 32 rows of the usual table as the rises and falls from each row to the next.

use fearless_simd::{Simd, prelude::*, u32x16};
use itertools::izip;

use super::Tile;
use crate::metric::block::Block;
use crate::numeric::simd::{Floats, LANES, Lanes};

const WORD: usize = 32;

/// For each symbol and word, the places where each string has that symbol, as bits. Each symbol
/// ends in a spare word.
pub fn places(block: &Block) -> Vec<Lanes> {
    let largest =
        block.sequences.iter().flatten().fold(0.0, |largest, &symbol| symbol.max(largest));
    let words = words(block);
    let mut places = vec![Lanes::default(); (1 + largest as usize) * words];
    let bits: &mut [[u32; LANES]] = bytemuck::cast_slice_mut(&mut places);
    for (place, symbols) in block.lanes.iter().enumerate() {
        for (lane, &symbol) in symbols.0.iter().enumerate() {
            bits[symbol as usize * words + place / WORD][lane] |= 1 << (place % WORD);
        }
    }
    places
}

fn words(block: &Block) -> usize {
    block.lanes.len().div_ceil(WORD) + 1
}

#[inline(always)]
pub fn tile<S: Simd>(simd: S, queries: &Block, targets: &Block) -> Tile {
    // What all the strings begin or end with costs nothing. Trajectories begin alike for long.
    let mut own = &queries.lanes[..];
    let mut others = &targets.lanes[..];
    while let ([a, own_rest @ ..], [b, others_rest @ ..]) = (own, others)
        && agree(simd, a, b)
    {
        (own, others) = (own_rest, others_rest);
    }
    let skipped = queries.lanes.len() - own.len();
    while let ([own_rest @ .., a], [others_rest @ .., b]) = (own, others)
        && agree(simd, a, b)
    {
        (own, others) = (own_rest, others_rest);
    }
    let length = own.len();
    let zero = u32x16::splat(simd, 0);
    let own = symbols(simd, own);
    let words = words(targets);
    // For each word of what is left and each symbol, the places where each target has that symbol.
    let alphabet = queries.prepared.len().max(targets.prepared.len()) / words;
    let mut places = vec![zero; length.div_ceil(WORD) * alphabet];
    for (word, places) in places.chunks_exact_mut(alphabet).enumerate() {
        let at = word + skipped / WORD;
        let shift = (skipped % WORD) as u32;
        for (places, whole) in izip!(places, targets.prepared.chunks_exact(words)) {
            let low: u32x16<S> = whole[at].load(simd).bitcast();
            let high: u32x16<S> = whole[at + 1].load(simd).bitcast();
            *places = (low >> shift) | ((high << 1) << (31 - shift));
        }
    }
    let top_row = [Change { rises: zero + 1, falls: zero }; 2];
    let mut tile = Tile::default();
    let mut carries = vec![top_row; length];
    // Each step waits for the last, so two queries go together to keep the CPU busy.
    for (pair, distances) in tile[..queries.sequences.len().next_multiple_of(2)]
        .as_chunks_mut::<2>()
        .0
        .iter_mut()
        .enumerate()
    {
        let mut sums = [zero + length as u32; 2];
        for (word, places) in places.chunks_exact(alphabet).enumerate() {
            let mut columns = [Change { rises: !zero, falls: zero }; 2];
            for (symbols, carries) in izip!(&own, &mut carries) {
                if word == 0 {
                    *carries = top_row;
                }
                for which in 0..2 {
                    let symbol = symbols[(2 * pair + which) % LANES];
                    columns[which].advance(places[symbol as usize], &mut carries[which]);
                }
            }
            let used = u32::MAX >> (WORD - (length - word * WORD).min(WORD));
            for (sum, Change { rises, falls }) in izip!(&mut sums, columns) {
                *sum += (rises & used).count_ones() - (falls & used).count_ones();
            }
        }
        for (distances, sum) in izip!(distances, sums) {
            *distances = sum.to_float::<Floats<S>>().into();
        }
    }
    tile
}

/// As bits, where the table rises by one and where it falls by one.
#[derive(Clone, Copy)]
struct Change<S: Simd> {
    rises: u32x16<S>,
    falls: u32x16<S>,
}

impl<S: Simd> Change<S> {
    /// Moves one word of a column to the next column, whose symbol `matches` some rows. `carry`
    /// comes in as the change along the row above the word, and leaves as that along its last row.
    #[inline(always)]
    fn advance(&mut self, matches: u32x16<S>, carry: &mut Self) {
        let matches = matches | carry.falls | self.falls;
        let level = (((matches & self.rises) + self.rises) ^ self.rises) | matches;
        let across = Self { rises: self.falls | !(level | self.rises), falls: self.rises & level };
        let rises = (across.rises + across.rises) | carry.rises;
        let falls = (across.falls + across.falls) | carry.falls;
        *self = Self { rises: falls | !(level | rises), falls: rises & level };
        *carry = Self { rises: across.rises >> 31, falls: across.falls >> 31 };
    }
}

/// Whether all lanes of both have one symbol.
#[inline(always)]
fn agree<S: Simd>(simd: S, a: &Lanes, b: &Lanes) -> bool {
    (a.load(simd).simd_eq(a.0[0]) & b.load(simd).simd_eq(a.0[0])).all_true()
}

#[inline(always)]
fn symbols<S: Simd>(simd: S, places: &[Lanes]) -> Vec<u32x16<S>> {
    let mut symbols = Vec::with_capacity(places.len());
    for lanes in places {
        symbols.push(lanes.load(simd).to_int());
    }
    symbols
}
