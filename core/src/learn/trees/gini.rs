//! The best cut of a node on one feature, by Gini impurity.
//!
//! Nothing is sorted. Each SIMD lane holds the value of one of the node's rows as its cut, and
//! counts the rows at or below it. Most nodes have at most sixteen rows, and so get the exact best
//! cut; larger ones get the best of sixteen, taken at even strides through their rows.

use fearless_simd::{Simd, i32x16, prelude::*};

use crate::numeric::simd::{Floats, LANES};

/// Turns a float's bits into an integer that sorts as the float does, and back. Unlike floats,
/// integers can be chosen between without a branch.
#[inline(always)]
pub fn sortable(bits: i32) -> i32 {
    bits ^ (bits >> 31 & i32::MAX)
}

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
    pub last_left: i32,
}

impl Cut {
    pub const NONE: Self = Self { merit: 0, last_left: 0 };

    #[inline(always)]
    pub fn is_some(self) -> bool {
        self.merit > 0
    }

    #[inline(always)]
    pub fn beats(self, other: Self) -> bool {
        self.merit > other.merit
    }
}

/// A node's draws, which stand class by class.
#[derive(Clone, Copy)]
pub struct Draws<'a> {
    all: &'a [Draw],
    packing: Packing,
    /// Where each group ends.
    ends: &'a [u32],
}

impl<'a> Draws<'a> {
    /// `room` must have a place for each class.
    #[inline(always)]
    pub fn new(all: &'a [Draw], packing: Packing, room: &'a mut [u32; 256]) -> Self {
        let mut last = 0;
        if packing.group(all[0]) != packing.group(all[all.len() - 1]) {
            for (end, pair) in (1..).zip(all.windows(2)) {
                room[last % 256] = end;
                last += usize::from(packing.group(pair[0]) != packing.group(pair[1]));
            }
        }
        room[last] = all.len() as u32;
        Self { all, packing, ends: &room[..=last] }
    }

    /// The best cut on each of some features, which go together because they share most of the
    /// work. `phase` shifts the strides.
    #[inline(always)]
    pub fn best_cuts<S: Simd, const N: usize>(
        self,
        simd: S,
        columns: [&[i32]; N],
        phase: u8,
    ) -> [Cut; N] {
        let draws = self.all;
        let rows = columns[0].len();
        let columns = columns.map(|column| &column[..rows]);
        let mut cuts = [[0; LANES]; N];
        let mut stride = draws.len() * usize::from(phase) / 256;
        for lane in 0..LANES {
            let row = draws[stride / LANES].row();
            cuts.iter_mut().zip(columns).for_each(|(cuts, column)| cuts[lane] = column[row]);
            stride += draws.len();
        }
        let mut sides = [Sides::new(simd); N];
        let mut start = 0;
        for &end in self.ends {
            let (above, total) = count_above(simd, &draws[start..end as usize], &columns, &cuts);
            let bits = self.packing.low_bits();
            let mask = i32::MAX >> (31 - self.packing.low_bits());
            for n in 0..N {
                sides[n].add(above[n] & mask, total & mask);
                sides[n].add(above[n] >> bits, total >> bits);
            }
            start = end as usize;
        }
        let mut best = [Cut::NONE; N];
        for n in 0..N {
            let marked = sides[n].best();
            best[n] = Cut {
                merit: marked & !(LANES as i32 - 1),
                last_left: cuts[n][marked as usize % LANES],
            };
        }
        best
    }
}

/// The weight above each cut, and the whole weight.
#[inline(always)]
fn count_above<S: Simd, const N: usize>(
    simd: S,
    draws: &[Draw],
    columns: &[&[i32]; N],
    cuts: &[[i32; LANES]; N],
) -> ([i32x16<S>; N], i32x16<S>) {
    let none = i32x16::splat(simd, 0);
    let mut above = [none; N];
    let mut total = none;
    for draw in draws {
        let weight = i32x16::splat(simd, draw.weight as i32);
        total += weight;
        for n in 0..N {
            above[n] +=
                i32x16::load_array_ref(simd, &cuts[n]).simd_lt(columns[n][draw.row()]).to_vector()
                    & weight;
        }
    }
    (above, total)
}

/// For each cut, the rows on its two sides and the sums of their classes' squared counts.
#[derive(Clone, Copy)]
struct Sides<S: Simd> {
    rows: [Floats<S>; 2],
    squares: [Floats<S>; 2],
}

impl<S: Simd> Sides<S> {
    #[inline(always)]
    fn new(simd: S) -> Self {
        let zero = Floats::splat(simd, 0.0);
        Self { rows: [zero; 2], squares: [zero; 2] }
    }

    /// Takes in one class.
    #[inline(always)]
    fn add(&mut self, above: i32x16<S>, total: i32x16<S>) {
        for (side, count) in [total - above, above].into_iter().enumerate() {
            let count = count.to_float::<Floats<S>>();
            self.rows[side] += count;
            self.squares[side] += count * count;
        }
    }

    /// The best merit. Its lane rides in the last bits, so that one maximum finds both.
    #[inline(always)]
    fn best(self) -> i32 {
        let [left, right] = self.rows;
        let squares = self.squares;
        let merits: i32x16<S> =
            ((squares[0] * right + squares[1] * left) / (left * right)).bitcast();
        let marked =
            (merits & !(LANES as i32 - 1)) | i32x16::from_fn(left.simd, |lane| lane as i32);
        (marked & right.simd_gt(0.0).to_vector()).reduce_max()
    }
}
