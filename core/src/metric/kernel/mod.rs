//! The distance between two sequences of points, for sixteen pairs at a time.
//!
//! Each lane holds its own pair, so a distance does not depend on its neighbours in the block,
//! nor on the width of the CPU's vectors.

mod correlation;
mod edit;
mod elastic;
mod frechet;
mod gaps;
mod hausdorff;
mod levenshtein;
mod lockstep;
mod srv;
#[cfg(test)]
mod tests;
mod window;

use fearless_simd::{Level, Simd, dispatch, prelude::*};
use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::block::Block;
use crate::cancel::checkpoint;
use crate::numeric::simd::{Floats, LANES, Lanes};

/// For each of a block's queries, its distance to each of a block's targets.
pub type Tile = [Lanes; LANES];

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Kernel {
    Minkowski(f64),
    Correlation,
    /// The window is a share of the longer sequence.
    Dtw {
        window: Option<f64>,
    },
    Adtw {
        window: Option<f64>,
        penalty: f64,
    },
    Msm {
        window: Option<f64>,
        penalty: f64,
    },
    Twe {
        window: Option<f64>,
        penalty: f64,
        stiffness: f64,
    },
    Srv,
    Frechet,
    DiscreteFrechet,
    Hausdorff,
    Levenshtein,
    Hamming,
}

/// Calls a kernel that is generic over the instruction set and over `WIDTH`, the coordinates of
/// a point. Knowing the common widths unrolls the innermost loop; 0 stands for any other.
macro_rules! with_width {
    ($level:expr, $width:expr, $($kernel:ident)::+($($argument:expr),*)) => {
        match $width {
            1 => dispatch!($level, simd => $($kernel)::+::<_, 1>(simd, $($argument),*)),
            2 => dispatch!($level, simd => $($kernel)::+::<_, 2>(simd, $($argument),*)),
            3 => dispatch!($level, simd => $($kernel)::+::<_, 3>(simd, $($argument),*)),
            _ => dispatch!($level, simd => $($kernel)::+::<_, 0>(simd, $($argument),*)),
        }
    };
}
use with_width;

impl Kernel {
    /// Whether the points are symbols, which must not be scaled.
    pub fn reads_symbols(self) -> bool {
        matches!(self, Self::Levenshtein | Self::Hamming)
    }

    /// The sequence in the form that is quickest, with the same distances.
    pub fn arrange(self, sequence: Vec<f32>, width: usize) -> Vec<f32> {
        match self {
            Self::Frechet | Self::DiscreteFrechet => without_repeats(&sequence, width),
            Self::Hausdorff => hausdorff::scatter(&without_repeats(&sequence, width), width),
            _ => sequence,
        }
    }

    /// A key to sort sequences by, because a block of like ones is quicker: it takes as long as its
    /// longest, and an edit distance skips what all begin with.
    pub fn likeness(self, sequence: &[f32]) -> (u32, usize) {
        match self {
            Self::Levenshtein => {
                (sequence[0].to_bits(), sequence.iter().take_while(|&&s| s == sequence[0]).count())
            }
            _ => (0, sequence.len()),
        }
    }

    /// This kernel for points that are measured in some unit, and the unit of its distances.
    pub fn in_units(self, unit: f64) -> (Self, f64) {
        match self {
            Self::Correlation => (self, 1.0),
            Self::Adtw { window, penalty } => {
                (Self::Adtw { window, penalty: penalty / (unit * unit) }, unit * unit)
            }
            Self::Msm { window, penalty } => (Self::Msm { window, penalty: penalty / unit }, unit),
            Self::Twe { window, penalty, stiffness } => {
                (Self::Twe { window, penalty: penalty / unit, stiffness: stiffness / unit }, unit)
            }
            _ => (self, unit),
        }
    }

    /// Roughly how many nanoseconds a pair takes.
    pub fn cost(self, points: usize, width: usize) -> u64 {
        let per_point = match self {
            Self::Minkowski(_) | Self::Hamming => width,
            Self::Levenshtein => points / 4,
            Self::Correlation | Self::DiscreteFrechet | Self::Hausdorff => points * (1 + width) / 3,
            Self::Dtw { .. } | Self::Adtw { .. } | Self::Msm { .. } | Self::Twe { .. } => {
                points * (2 + width)
            }
            Self::Srv => points * 300,
            Self::Frechet => points * (2 + width) * 3,
        };
        3 + (points * per_point / 32) as u64
    }

    /// Works out what the kernel needs to know of each sequence by itself.
    pub fn prepare(self, level: Level, block: Block) -> Block {
        checkpoint();
        let prepared = match self {
            Self::Correlation => with_width!(level, block.width, correlation::prepare(&block)),
            Self::Frechet => dispatch!(level, _ => frechet::prepare(&block)),
            Self::Twe { .. } => edit::step_lengths(&block),
            Self::Levenshtein => levenshtein::places(&block),
            Self::Minkowski(_) | Self::Hamming => return Block { sequences: Vec::new(), ..block },
            _ => return block,
        };
        Block { prepared, ..block }
    }

    /// The distances from the queries to the targets: a tile for each block of targets.
    pub fn band(self, level: Level, queries: &Block, targets: &[Block]) -> Vec<Tile> {
        let width = queries.width;
        let mut scratch = Scratch::default();
        let by_query = |distances: &mut dyn FnMut(&[f32], usize) -> Lanes| {
            let mut tile = Tile::default();
            for (lane, query) in queries.sequences.iter().enumerate() {
                checkpoint();
                tile[lane] = distances(query, lane);
            }
            tile
        };
        let tile = |targets: &Block| match self {
            Self::Minkowski(power) => lockstep::minkowski(level, queries, targets, power),
            Self::Hamming => lockstep::hamming(level, queries, targets),
            Self::Correlation => with_width!(level, width, correlation::tile(queries, targets)),
            Self::Levenshtein => {
                dispatch!(level, simd => levenshtein::tile(simd, queries, targets))
            }
            Self::Dtw { window } => by_query(&mut |query, _| {
                with_width!(level, width, elastic::dtw(query, targets, window, &mut scratch))
            }),
            Self::Adtw { window, penalty } => by_query(&mut |query, _| {
                with_width!(
                    level,
                    width,
                    edit::adtw(query, targets, (window, penalty as f32), &mut scratch)
                )
            }),
            Self::Msm { window, penalty } => by_query(
                &mut |query, _| dispatch!(level, simd => edit::msm(simd, query, targets, (window, penalty as f32), &mut scratch)),
            ),
            Self::Twe { window, penalty, stiffness } => by_query(&mut |_, lane| {
                let settings = (window, penalty as f32, stiffness as f32);
                with_width!(
                    level,
                    width,
                    edit::twe((queries, lane), targets, settings, &mut scratch)
                )
            }),
            Self::Srv => by_query(&mut |query, _| {
                with_width!(level, width, srv::distance(query, targets, &mut scratch))
            }),
            Self::DiscreteFrechet | Self::Frechet => by_query(&mut |query, _| {
                with_width!(level, width, elastic::discrete_frechet(query, targets, &mut scratch))
            }),
            Self::Hausdorff => by_query(&mut |query, _| {
                with_width!(level, width, hausdorff::distance(query, targets))
            }),
        };
        let mut tiles: Vec<Tile> = targets.iter().inspect(|_| checkpoint()).map(tile).collect();
        if self == Self::Frechet {
            frechet::refine(level, queries, targets, &mut tiles);
        }
        tiles
    }
}

/// The sequence without the points that repeat the one before; but at least two points.
fn without_repeats(sequence: &[f32], width: usize) -> Vec<f32> {
    let distinct = sequence.chunks_exact(width).dedup().flatten().copied().collect_vec();
    if distinct.len() == width { distinct.repeat(2) } else { distinct }
}

/// Rows of a dynamic programme, kept from pair to pair so that none is allocated twice.
#[derive(Default)]
struct Scratch(Vec<Lanes>);

impl Scratch {
    /// Rows of this length, full of infinity.
    #[inline(always)]
    fn rows<const COUNT: usize>(&mut self, length: usize) -> [&mut [Lanes]; COUNT] {
        self.0.clear();
        self.0.resize(COUNT * length, Lanes([f32::INFINITY; LANES]));
        let mut rows = self.0.chunks_exact_mut(length);
        std::array::from_fn(|_| rows.next().expect("there is room for each row"))
    }
}

/// The coordinates of a block's points, as a constant where it is one.
#[inline(always)]
fn width<const WIDTH: usize>(block: &Block) -> usize {
    if WIDTH == 0 { block.width } else { WIDTH }
}

/// The squared Euclidean distance from one point to the point in each lane.
#[inline(always)]
fn squared_distance<S: Simd>(simd: S, point: &[f32], others: &[Lanes]) -> Floats<S> {
    let first = others[0].load(simd) - point[0];
    let mut sum = first * first;
    for (other, &own) in others[1..].iter().zip(&point[1..]) {
        let difference = other.load(simd) - own;
        sum += difference * difference;
    }
    sum
}

/// The Euclidean distance from one point to the point in each lane.
#[inline(always)]
fn distance<S: Simd, const WIDTH: usize>(simd: S, point: &[f32], others: &[Lanes]) -> Floats<S> {
    match WIDTH {
        1 => (others[0].load(simd) - point[0]).abs(),
        _ => squared_distance(simd, point, others).sqrt(),
    }
}
