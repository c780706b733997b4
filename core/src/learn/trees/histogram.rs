//! The best split of a boosted tree's leaf, from the residuals summed in each bin.

use fearless_simd::{Simd, f32x8, i32x8, i32x16, i64x8, prelude::*};

use super::bins::{Bins, GROUP, MOST_BINS};

/// The fewest sampled rows in a leaf.
pub const SMALLEST_LEAF: usize = 10;

/// One row as a summand: a count of 1 in the low half, and its residual in the high half.
/// Residuals are whole numbers here, so that sums are exact in any order.
#[inline(always)]
fn summand(residual: i32) -> i64 {
    i64::from(residual) << 32 | 1
}

/// The sums of one group's features, for each bin.
#[derive(Clone)]
#[repr(align(64))]
struct Sums([[i64; GROUP]; MOST_BINS]);

/// For each feature and bin, the sum of some rows' summands.
#[derive(Clone)]
pub struct Histogram {
    groups: Vec<Sums>,
    total: i64,
}

#[derive(Debug, Clone, Copy, Default)]
pub struct BestSplit {
    /// The fall in the residuals' sum of squares; 0 if there is no split.
    pub gain: f32,
    pub feature: usize,
    /// The last bin that goes left.
    pub bin: usize,
}

impl Histogram {
    pub fn new(bins: &Bins) -> Self {
        Self { groups: vec![Sums([[0; GROUP]; MOST_BINS]); bins.groups.len()], total: 0 }
    }

    /// The number of rows.
    #[inline(always)]
    pub fn rows(&self) -> usize {
        self.total as u32 as usize
    }

    /// The number of rows that a split sends left.
    #[inline(always)]
    pub fn rows_left(&self, split: BestSplit) -> usize {
        let bins = &self.groups[split.feature / GROUP].0[..=split.bin];
        bins.iter().map(|sums| sums[split.feature % GROUP]).sum::<i64>() as u32 as usize
    }

    #[inline(always)]
    pub fn fill(&mut self, bins: &Bins, rows: &[i32], residuals: &[i32]) {
        for (Sums(sums), group) in self.groups.iter_mut().zip(&bins.groups) {
            sums[..group.bins].fill([0; GROUP]);
            let sums = sums.as_flattened_mut();
            // A constant count of features unrolls the loop over them.
            let total = match group.features {
                GROUP => add_rows(sums, &group.rows, GROUP, rows, residuals),
                features => add_rows(sums, &group.rows, features, rows, residuals),
            };
            self.total = total;
        }
    }

    /// Takes some of the rows away again.
    #[inline(always)]
    pub fn subtract(&mut self, bins: &Bins, part: &Self) {
        for ((Sums(sums), Sums(part)), group) in
            self.groups.iter_mut().zip(&part.groups).zip(&bins.groups)
        {
            let pairs = sums[..group.bins].as_flattened_mut().iter_mut().zip(part.as_flattened());
            pairs.for_each(|(sum, part)| *sum -= part);
        }
        self.total -= part.total;
    }

    #[inline(always)]
    pub fn best_split<S: Simd>(&self, simd: S, bins: &Bins) -> BestSplit {
        const BIN_BITS: i32 = MOST_BINS as i32 - 1;
        if self.rows() < 2 * SMALLEST_LEAF {
            return BestSplit::default();
        }
        let rows = self.rows() as f32;
        let mean = (self.total >> 32) as f32 / rows;
        let mut best = 0;
        let mut best_feature = 0;
        for (index, (Sums(sums), group)) in self.groups.iter().zip(&bins.groups).enumerate() {
            let mut so_far = i64x8::splat(simd, 0);
            let mut marked = i32x8::splat(simd, 0);
            for (bin, sums) in (0..).zip(&sums[..group.bins - 1]) {
                so_far += i64x8::load_array_ref(simd, sums);
                let (first, second) = so_far.bitcast::<i32x16<S>>().split();
                let (left, sum) = first.deinterleave(second);
                let left = left.to_float::<f32x8<S>>();
                let sum = sum.to_float::<f32x8<S>>();
                let right = -left + rows;
                let excess = sum - left * mean;
                let gains: i32x8<S> = (excess * excess / (left * right)).bitcast();
                let is_allowed = left.min(right).simd_ge(SMALLEST_LEAF as f32).to_vector();
                // The bin rides in the last bits, so that one maximum finds both.
                marked = marked.max(((gains & !BIN_BITS) | bin) & is_allowed);
            }
            let top = marked.reduce_max();
            if top | BIN_BITS > best | BIN_BITS {
                (best, best_feature) = (
                    top,
                    index * GROUP + marked.simd_eq(top).to_bitmask().trailing_zeros() as usize,
                );
            }
        }
        let gain = f32::from_bits((best & !BIN_BITS) as u32) * rows;
        BestSplit { gain, feature: best_feature, bin: (best & BIN_BITS) as usize }
    }
}

/// Adds each row's summand to its cell of each feature. Answers with the sum of the summands.
#[inline(always)]
fn add_rows(
    sums: &mut [i64],
    cells: &[[u16; GROUP]],
    features: usize,
    rows: &[i32],
    residuals: &[i32],
) -> i64 {
    let residuals = &residuals[..cells.len()];
    let mut total = 0;
    for &row in rows {
        let summand = summand(residuals[row as usize]);
        total += summand;
        for &cell in cells[row as usize].iter().take(features) {
            sums[usize::from(cell)] += summand;
        }
    }
    total
}
