//! The best cut of a node on one feature, by Gini impurity.
//!
//! Nothing is sorted. Each SIMD lane holds the value of one of the node's rows as its cut, and
//! counts the rows at or below it. Most nodes have at most sixteen rows, and so get the exact best
//! cut; larger ones get the best of sixteen, taken at even strides through their rows.

use fearless_simd::{Simd, i32x16, prelude::*};

use crate::numeric::simd::{Floats, LANES};

/// A row of a bootstrap sample.
#[derive(Debug, Clone, Copy)]
pub struct Draw {
    /// The class in the top byte, above the row.
    class_and_row: u32,
    /// How often it was drawn, shifted as its [`Packing`] says.
    weight: u32,
}

impl Draw {
    pub fn new(row: usize, class: usize) -> Self {
        Self { class_and_row: (class << 24 | row) as u32, weight: 0 }
    }

    #[inline(always)]
    pub fn row(self) -> usize {
        (self.class_and_row & 0xff_ffff) as usize
    }

    #[inline(always)]
    pub fn class(self) -> u32 {
        self.class_and_row >> 24
    }
}

/// While counts fit 16 bits, two classes are counted at once, in the halves of one integer.
#[derive(Debug, Clone, Copy)]
pub struct Packing {
    /// 1 if classes go in pairs, else 0.
    paired: u32,
}

impl Packing {
    pub fn for_rows(rows: usize) -> Self {
        Self { paired: u32::from(rows < 1 << 15) }
    }

    #[inline(always)]
    fn shift(self, draw: Draw) -> u32 {
        16 * (draw.class() & self.paired)
    }

    #[inline(always)]
    pub fn weigh(self, draw: Draw, count: u32) -> Draw {
        Draw { weight: count << self.shift(draw), ..draw }
    }

    #[inline(always)]
    pub fn count(self, draw: Draw) -> u32 {
        draw.weight >> self.shift(draw)
    }

    /// Draws with the same group are counted together.
    #[inline(always)]
    fn group(self, draw: Draw) -> u32 {
        draw.class() >> self.paired
    }

    /// The bits of the first of a group's two counts.
    #[inline(always)]
    fn low_bits(self) -> u32 {
        31 - 15 * self.paired
    }
}

#[derive(Debug, Clone, Copy)]
pub struct Cut {
    /// The bits of a positive float that grows as the impurity falls; 0 if there is no cut.
    merit: i32,
    /// The largest value that goes left.
    pub last_left: f32,
}

impl Cut {
    pub const NONE: Self = Self { merit: 0, last_left: 0.0 };

    #[inline(always)]
    pub fn is_some(self) -> bool {
        self.merit > 0
    }

    #[inline(always)]
    pub fn beats(self, other: Self) -> bool {
        self.merit > other.merit
    }
}

/// The best cut of draws that stand class by class. `phase` shifts the strides.
#[inline(always)]
pub fn best_cut<S: Simd>(
    simd: S,
    draws: &[Draw],
    column: &[f32],
    packing: Packing,
    phase: u8,
) -> Cut {
    let offset = draws.len() * usize::from(phase) / 256;
    let cuts =
        Floats::from_fn(simd, |lane| column[draws[(lane * draws.len() + offset) / LANES].row()]);
    let (none, zero) = (i32x16::splat(simd, 0), Floats::splat(simd, 0.0));
    let (mut left, mut all, mut left_squares, mut right_squares) = (zero, 0.0, zero, zero);
    let mut rest = draws;
    while let [first, ..] = *rest {
        let (mut below, mut total) = (none, 0);
        while let [draw, others @ ..] = rest
            && packing.group(*draw) == packing.group(first)
        {
            below += cuts.simd_ge(column[draw.row()]).to_vector() & draw.weight as i32;
            (total, rest) = (total + draw.weight as i32, others);
        }
        let (bits, mask) = (packing.low_bits(), i32::MAX >> (31 - packing.low_bits()));
        for (below, total) in [(below & mask, total & mask), (below >> bits, total >> bits)] {
            let (below, total) = (below.to_float::<Floats<S>>(), total as f32);
            (left, all) = (left + below, all + total);
            left_squares += below * below;
            right_squares += (below - total) * (below - total);
        }
    }
    let right = Floats::splat(simd, all) - left;
    let merits: i32x16<S> =
        ((left_squares * right + right_squares * left) / (left * right)).bitcast();
    // The lane rides in the last bits, so that one maximum finds both.
    let marked = (merits & !(LANES as i32 - 1)) | i32x16::from_fn(simd, |lane| lane as i32);
    let best = (marked & right.simd_gt(0.0).to_vector()).reduce_max();
    Cut { merit: best & !(LANES as i32 - 1), last_left: cuts[best as usize % LANES] }
}
