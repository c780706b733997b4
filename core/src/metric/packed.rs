//! Sequences in blocks, and the matrix of their distances.

use itertools::Itertools;
use ndarray::{Array2, ArrayView2, ArrayView3, Axis, s};
use rayon::prelude::*;

use super::block::Block;
use super::kernel::Kernel;
use super::{Matrix, Shape};
use crate::cancel::checkpoint;
use crate::numeric::simd::{self, LANES};
use crate::numeric::stats::{extremes, median};

/// A scaled value is held below this, so that even its fourth power is finite.
pub const FARTHEST: f64 = 1e7;

/// Brings coordinates near 0 and within ±1, where single precision loses least.
#[derive(Debug, Clone)]
pub struct Scale {
    pub centre: Vec<f64>,
    /// A power of two, so that dividing by it rounds nothing.
    pub unit: f64,
}

impl Scale {
    pub fn fit(points: ArrayView3<f64>, training_rows: usize, kernel: Kernel) -> Self {
        let width = points.dim().2;
        if kernel.reads_symbols() {
            return Self { centre: vec![0.0; width], unit: 1.0 };
        }
        let is_centred = kernel != Kernel::Srv;
        let middles = points.slice(s![..training_rows, points.dim().1 / 2, ..]);
        let centre = middles.columns().into_iter().map(|values| median(values.iter().copied()));
        let centre =
            centre.map(|centre| centre.filter(|_| is_centred).unwrap_or(0.0)).collect_vec();
        let reach = |curve: ArrayView2<f64>| {
            let columns = curve.columns().into_iter().zip(&centre);
            let reaches = columns.map(|(values, centre)| {
                let (low, high) = extremes(values.iter().copied());
                (high - centre).max(centre - low)
            });
            reaches.fold(0.0, f64::max)
        };
        // The median trial sets the unit, so that a wild one costs the others no range.
        let some = points.slice(s![..training_rows; training_rows / 256 + 1, .., ..]);
        let typical = median(some.outer_iter().map(reach).filter(|&reach| reach > 0.0));
        let unit = libm::exp2(libm::log2(typical.unwrap_or(1.0)).ceil());
        // A round centre keeps whole numbers whole, and so keeps tied distances tied.
        let round = |centre: f64| (centre / unit * 16.0).round() * unit / 16.0;
        Self { centre: centre.into_iter().map(round).collect(), unit }
    }

    /// The coordinates of a point.
    pub fn width(&self) -> usize {
        self.centre.len()
    }

    fn apply(&self, points: ArrayView2<f64>) -> Vec<f32> {
        let points = points.as_standard_layout();
        let factor = 1.0 / self.unit;
        let values = points.as_slice().expect("the layout is standard").iter();
        let scaled =
            values.zip(self.centre.iter().cycle()).map(|(value, centre)| (value - centre) * factor);
        scaled.map(|value| value.clamp(-FARTHEST, FARTHEST) as f32).collect()
    }
}

/// Trials that are ready for a kernel.
pub struct Packed {
    kernel: Kernel,
    /// What the kernel's results are multiplied by.
    unit: f32,
    blocks: Vec<Block>,
    /// The trial in each lane, block after block.
    order: Vec<usize>,
}

impl Packed {
    /// Packs trials. The first `training_rows` keep their place before the others.
    pub fn new(
        points: ArrayView3<f64>,
        training_rows: usize,
        scale: &Scale,
        kernel: Kernel,
    ) -> Self {
        let (rows, _, width) = points.dim();
        let sequence =
            |row| (row, kernel.arrange(scale.apply(points.index_axis(Axis(0), row)), width));
        let mut sequences: Vec<(usize, Vec<f32>)> =
            (0..rows).into_par_iter().map(sequence).collect();
        sequences.sort_by_cached_key(|(row, sequence)| {
            (*row >= training_rows, kernel.likeness(sequence))
        });
        let (order, sequences): (Vec<_>, Vec<_>) = sequences.into_iter().unzip();
        let block = |sequences| Self::block(sequences, scale, kernel);
        Self::of_blocks(
            sequences.into_par_iter().chunks(LANES).map(block).collect(),
            order,
            scale,
            kernel,
        )
    }

    /// Up to [`LANES`] sequences that are scaled and arranged already.
    pub fn block(sequences: Vec<Vec<f32>>, scale: &Scale, kernel: Kernel) -> Block {
        kernel.prepare(simd::level(), Block::new(sequences, scale.width()))
    }

    /// Blocks, of which all but the last are full, and the trial in each of their lanes.
    pub fn of_blocks(blocks: Vec<Block>, order: Vec<usize>, scale: &Scale, kernel: Kernel) -> Self {
        let (kernel, unit) = kernel.in_units(scale.unit);
        Self { kernel, unit: unit as f32, blocks, order }
    }

    /// Each trial and its sequence, in the order of the lanes.
    pub fn sequences(&self) -> impl Iterator<Item = (usize, impl ExactSizeIterator<Item = f32>)> {
        let places = self.order.iter().enumerate();
        places.map(|(place, &row)| (row, self.blocks[place / LANES].sequence(place % LANES)))
    }

    /// The numbers in the longest sequence.
    pub fn longest(&self) -> usize {
        self.blocks.iter().map(|block| block.lanes.len()).max().unwrap_or(0)
    }

    /// One of `count` pieces of the triangle, in the order of the lanes. They take about equally long.
    pub fn piece(
        &self,
        shape: Shape,
        (nth, count): (usize, usize),
        advance: &(dyn Fn(u64) + Sync),
    ) -> Vec<f32> {
        let first_row = |block: usize| shape.rows.min(block * LANES);
        let pairs_before = |block: usize| shape.start(first_row(block));
        let [start, end] = [nth, nth + 1].map(|edge| {
            (0..self.blocks.len())
                .take_while(|&block| pairs_before(block) * count < shape.pairs() * edge)
                .count()
        });
        let mut piece = vec![0.0; pairs_before(end) - pairs_before(start)];
        // The longest bands go first, so that no thread is left alone with one at the end.
        let mut rest = &mut piece[..];
        let bands = (start..end).rev().map(|block| {
            (
                block,
                rest.split_off_mut(pairs_before(block) - pairs_before(start)..)
                    .expect("the band lies in the piece"),
            )
        });
        bands.par_bridge().for_each(|(block, band)| {
            let targets = &self.blocks[..shape.columns.div_ceil(LANES).min(block + 1)];
            let tiles = self.kernel.band(simd::level(), &self.blocks[block], targets);
            for (lane, row) in (first_row(block)..first_row(block + 1)).enumerate() {
                let distances =
                    &mut band[shape.start(row) - pairs_before(block)..][..shape.length(row)];
                for (distances, tile) in distances.chunks_mut(LANES).zip(&tiles) {
                    distances
                        .iter_mut()
                        .zip(tile[lane].0)
                        .for_each(|(d, value)| *d = value * self.unit);
                }
            }
            advance(band.len() as u64);
        });
        piece
    }

    /// The distances between all trials, from all pieces in order.
    pub fn join(&self, shape: Shape, pieces: impl Iterator<Item = Vec<f32>>) -> Matrix {
        self.in_order_of_trials(
            Matrix::new(shape, itertools::concat(pieces)).expect("the size fits"),
        )
    }

    /// The distances from each of these trials to each of some others.
    pub fn distances_to(&self, others: &Self) -> Array2<f32> {
        let mut all = Array2::zeros((self.order.len(), others.order.len()));
        let band = |queries: &Block| self.kernel.band(simd::level(), queries, &others.blocks);
        let bands: Vec<_> = self.blocks.par_iter().map(band).collect();
        for (place, &row) in self.order.iter().enumerate() {
            let distances = bands[place / LANES].iter().flat_map(|tile| tile[place % LANES].0);
            others
                .order
                .iter()
                .zip(distances)
                .for_each(|(&column, distance)| all[[row, column]] = distance * self.unit);
        }
        all
    }

    fn in_order_of_trials(&self, by_lane: Matrix) -> Matrix {
        if self.order.is_sorted() {
            return by_lane;
        }
        let size = self.order.len();
        let shape = by_lane.shape();
        let lanes = (0..size).sorted_by_key(|&lane| self.order[lane]).collect_vec();
        let mut triangle = vec![0.0; shape.pairs()];
        let mut rest = &mut triangle[..];
        let mut rows = (0..size)
            .map(|row| (row, rest.split_off_mut(..shape.length(row)).expect("the row exists")))
            .collect_vec();
        rows.sort_by_key(|(row, _)| lanes[*row]);
        rows.par_chunks_mut(LANES).enumerate().for_each(|(block, rows)| {
            checkpoint();
            let whole = by_lane.rows(block * LANES..block * LANES + rows.len());
            for ((_, distances), whole) in rows.iter_mut().zip(whole.rows()) {
                distances
                    .iter_mut()
                    .zip(&lanes)
                    .for_each(|(distance, &lane)| *distance = whole[lane]);
            }
        });
        Matrix::new(shape, triangle).expect("the size fits")
    }
}

#[cfg(test)]
mod tests {
    use ndarray::Array3;
    use rand::Rng;

    use super::*;
    use crate::numeric::random::stream;

    #[test]
    fn any_shape_in_any_number_of_pieces_holds_the_whole_matrix_s_distances() {
        let mut rng = stream(&1);
        // Repeated points leave the curves with unequal lengths, which reorders the lanes.
        let points = Array3::from_shape_fn((70, 9, 1), |_| f64::from(rng.gen_range(0..4)));
        for (columns, count) in itertools::iproduct!([1, 16, 21, 70], [1, 3, 9]) {
            let kernel = Kernel::DiscreteFrechet;
            let shape = Shape { rows: 70, columns };
            let scale = Scale::fit(points.view(), columns, kernel);
            let packed = Packed::new(points.view(), columns, &scale, kernel);
            let pieces = (0..count).map(|nth| packed.piece(shape, (nth, count), &|_| {}));
            let whole = packed.distances_to(&packed);
            assert_eq!(packed.join(shape, pieces).to_square(), whole.slice(s![.., ..columns]));
        }
    }
}
