//! The continuous Fréchet distance between polygonal curves.
//!
//! The discrete distance bounds it from above. From below it is bounded by the best path through
//! the free-space diagram that may move backwards within a cell, and it mostly equals that bound.
//! Alt and Godau's (1995) decision procedure confirms this, or else bisects between the two.

use fearless_simd::{Level, Simd, dispatch, prelude::*};
use itertools::{Itertools, izip};

use super::{Scratch, Tile, squared_distance, width, with_width};
use crate::metric::block::Block;
use crate::numeric::simd::{Floats, LANES, Lanes};

/// The search ends when the bounds are this close, relative to the upper one.
const TOLERANCE: f32 = 2e-6;

/// For each segment, its direction as a unit vector (0 if it has none), then its length.
pub fn prepare(block: &Block) -> Vec<Lanes> {
    let mut segments = vec![Lanes::default(); (block.points() - 1) * (block.width + 1)];
    let ends = block.lanes.chunks_exact(block.width).tuple_windows();
    for (segment, (from, to)) in segments.chunks_exact_mut(block.width + 1).zip(ends) {
        let (direction, [length]) = segment.split_at_mut(block.width) else { unreachable!() };
        for (direction, from, to) in izip!(&mut *direction, from, to) {
            direction.0 = std::array::from_fn(|lane| to.0[lane] - from.0[lane]);
            izip!(&mut length.0, direction.0).for_each(|(sum, step)| *sum += step * step);
        }
        length.0 = length.0.map(f32::sqrt);
        for direction in direction {
            izip!(&mut direction.0, length.0)
                .for_each(|(step, length)| *step /= length.max(f32::MIN_POSITIVE));
        }
    }
    segments
}

/// A pair whose distance is known to lie between two bounds.
struct Search {
    block: usize,
    lane: usize,
    low: f32,
    high: f32,
}

impl Search {
    fn is_open(&self) -> bool {
        self.high - self.low > (TOLERANCE * self.high).max(1e-12)
    }
}

/// Lowers the discrete distances in `tiles` to the continuous ones.
pub fn refine(level: Level, queries: &Block, targets: &[Block], tiles: &mut [Tile]) {
    let (width, mut scratch) = (queries.width, Scratch::default());
    for (row, points) in queries.sequences.iter().enumerate() {
        let segments = queries.prepared.iter().map(|lanes| lanes.0[row]).collect_vec();
        let query = Query { points, segments: &segments };
        let mut open = Vec::new();
        for (block, targets) in targets.iter().enumerate() {
            let lows = with_width!(level, width, sweep_bound(query, targets, &mut scratch));
            let bounds = izip!(0..targets.sequences.len(), lows.0, tiles[block][row].0);
            open.extend(
                bounds
                    .map(|(lane, low, high)| Search { block, lane, low, high })
                    .filter(Search::is_open),
            );
        }
        // First try just above the lower bound. Then bisect the few pairs that are left.
        for bisects in [false, true] {
            for searches in open.chunks_mut(LANES) {
                let sequences = searches.iter().map(|s| targets[s.block].sequences[s.lane].clone());
                let mut gathered = Block::new(sequences.collect(), width);
                gathered.prepared = prepare(&gathered);
                narrow(level, query, &gathered, searches, bisects, &mut scratch);
                searches.iter().for_each(|s| tiles[s.block][row].0[s.lane] = s.high);
            }
            open.retain(Search::is_open);
        }
    }
}

fn narrow(
    level: Level,
    query: Query,
    targets: &Block,
    searches: &mut [Search],
    bisects: bool,
    scratch: &mut Scratch,
) {
    while searches.iter().any(Search::is_open) {
        let mut leashes = Lanes::default();
        for (leash, &mut Search { low, high, .. }) in izip!(&mut leashes.0, &mut *searches) {
            *leash = if bisects { low.midpoint(high) } else { low * (1.0 + TOLERANCE / 2.0) };
        }
        let entries =
            with_width!(level, targets.width, sweep_leash(query, targets, leashes, scratch));
        for (search, leash, entry) in
            izip!(&mut *searches, leashes.0, entries.0).filter(|(s, ..)| s.is_open())
        {
            match (entry.is_finite(), bisects) {
                (true, false) => search.high = search.low,
                (true, true) => search.high = leash,
                (false, _) => search.low = leash,
            }
        }
        if !bisects {
            return;
        }
    }
}

#[derive(Clone, Copy)]
struct Query<'a> {
    points: &'a [f32],
    segments: &'a [f32],
}

/// A point seen from a segment: how far along it the foot lies, and the squared distance to it.
#[derive(Clone, Copy)]
struct Foot<S: Simd> {
    along: Floats<S>,
    squared_height: Floats<S>,
    length: Floats<S>,
}

/// A coordinate that is the same in each lane, or not.
trait Coordinate {
    fn lanes<S: Simd>(&self, simd: S) -> Floats<S>;
}

impl Coordinate for f32 {
    #[inline(always)]
    fn lanes<S: Simd>(&self, simd: S) -> Floats<S> {
        Floats::splat(simd, *self)
    }
}

impl Coordinate for Lanes {
    #[inline(always)]
    fn lanes<S: Simd>(&self, simd: S) -> Floats<S> {
        self.load(simd)
    }
}

impl<S: Simd> Foot<S> {
    #[inline(always)]
    fn of<P: Coordinate, Q: Coordinate>(simd: S, point: &[P], start: &[Q], segment: &[Q]) -> Self {
        let (mut along, mut squared_height) =
            (Floats::splat(simd, -0.0), Floats::splat(simd, -0.0));
        for (point, start, direction) in izip!(point, start, segment) {
            along += (point.lanes(simd) - start.lanes(simd)) * direction.lanes(simd);
        }
        for (point, start, direction) in izip!(point, start, segment) {
            let rest = point.lanes(simd) - start.lanes(simd) - along * direction.lanes(simd);
            squared_height += rest * rest;
        }
        Self { along, squared_height, length: segment[point.len()].lanes(simd) }
    }

    /// The squared distance to the nearest point of the segment.
    #[inline(always)]
    fn squared_distance(self) -> Floats<S> {
        let beyond = self.along - self.along.max(0.0).min(self.length);
        self.squared_height + beyond * beyond
    }

    /// The first place on the segment, from `earliest` on, that the leash reaches; else infinity.
    #[inline(always)]
    fn first_reached(self, squared_leash: Floats<S>, earliest: Floats<S>) -> Floats<S> {
        // Where the leash is too short, the root is NaN and fails the comparison.
        let slack = (squared_leash - self.squared_height).sqrt();
        let first = (self.along - slack).max(earliest);
        let is_reached = first.simd_le(self.along + slack) & first.simd_le(self.length);
        is_reached.select(first, Floats::splat(first.simd, f32::INFINITY))
    }
}

/// The lower bound.
#[inline(always)]
fn sweep_bound<S: Simd, const WIDTH: usize>(
    simd: S,
    query: Query,
    targets: &Block,
    scratch: &mut Scratch,
) -> Lanes {
    let start =
        squared_distance(simd, &query.points[..targets.width], &targets.lanes[..targets.width]);
    let ends = (
        &query.points[query.points.len() - targets.width..],
        &targets.lanes[targets.lanes.len() - targets.width..],
    );
    let bound = sweep::<S, WIDTH>(
        simd,
        query,
        targets,
        start,
        scratch,
        #[inline(always)]
        |left, below, right, top| {
            let inside = left.min(below);
            (inside.max(right.squared_distance()), inside.max(top.squared_distance()))
        },
    );
    bound.load(simd).max(squared_distance(simd, ends.0, ends.1)).sqrt().into()
}

/// Finite in the lanes whose leash, which must span the starts and the ends, is long enough.
#[inline(always)]
fn sweep_leash<S: Simd, const WIDTH: usize>(
    simd: S,
    query: Query,
    targets: &Block,
    leashes: Lanes,
    scratch: &mut Scratch,
) -> Lanes {
    let (zero, squared) = (Floats::splat(simd, 0.0), leashes.load(simd) * leashes.load(simd));
    sweep::<S, WIDTH>(
        simd,
        query,
        targets,
        zero,
        scratch,
        #[inline(always)]
        |left, below, right, top| {
            // Who enters a cell from one side can leave it anywhere on the next side, but on the
            // opposite side only further along.
            let on_right = below.simd_lt(f32::INFINITY).select(zero, left);
            let on_top = left.simd_lt(f32::INFINITY).select(zero, below);
            (right.first_reached(squared, on_right), top.first_reached(squared, on_top))
        },
    )
}

/// Passes over the free-space diagram. `cross` makes the values of a cell's right and top edge
/// from those of its left and bottom edge. Answers with the top edge of each lane's last cell.
#[inline(always)]
fn sweep<S: Simd, const WIDTH: usize>(
    simd: S,
    query: Query,
    targets: &Block,
    start: Floats<S>,
    scratch: &mut Scratch,
    cross: impl Fn(Floats<S>, Floats<S>, Foot<S>, Foot<S>) -> (Floats<S>, Floats<S>),
) -> Lanes {
    let width = width::<WIDTH>(targets);
    let [edges] = scratch.rows(targets.points() - 1);
    let mut left = start;
    let points = query.points.chunks_exact(width);
    for (from, to, segment) in
        izip!(points.clone(), points.skip(1), query.segments.chunks_exact(width + 1))
    {
        let (starts, ends) =
            (targets.lanes.chunks_exact(width), targets.lanes[width..].chunks_exact(width));
        for (edge, start, end, other) in
            izip!(&mut *edges, starts, ends, targets.prepared.chunks_exact(width + 1))
        {
            let feet = (Foot::of(simd, end, from, segment), Foot::of(simd, to, start, other));
            let (right, top) = cross(left, edge.load(simd), feet.0, feet.1);
            (left, *edge) = (right, top.into());
        }
        left = Floats::splat(simd, f32::INFINITY);
    }
    let mut last = Lanes::default();
    for (lane, sequence) in targets.sequences.iter().enumerate() {
        last.0[lane] = edges[sequence.len() / width - 2].0[lane];
    }
    last
}
