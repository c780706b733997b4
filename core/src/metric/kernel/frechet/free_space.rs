//! Sweeps of the free-space diagram, whose cells are pairs of segments. An edge of a cell is a
//! point of one curve against a segment of the other.

use fearless_simd::{Simd, prelude::*};
use itertools::{Itertools, izip};

use crate::metric::block::Block;
use crate::metric::kernel::{Scratch, squared_distance, width};
use crate::numeric::simd::{Floats, Lanes};

/// For each segment, its direction as a unit vector (any, if it is a point), then its length.
#[inline(always)]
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
        for (coordinate, direction) in direction.iter_mut().enumerate() {
            let any = f32::from(coordinate == 0);
            izip!(&mut direction.0, length.0)
                .for_each(|(step, length)| *step = if length > 0.0 { *step / length } else { any });
        }
    }
    segments
}

/// One curve and its prepared segments.
#[derive(Clone, Copy)]
pub struct Query<'a> {
    pub points: &'a [f32],
    pub segments: &'a [f32],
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
        let mut along = Floats::splat(simd, -0.0);
        let mut squared_height = Floats::splat(simd, -0.0);
        for (point, start, direction) in izip!(point, start, segment) {
            along += (point.lanes(simd) - start.lanes(simd)) * direction.lanes(simd);
        }
        if let ([x, y], [from_x, from_y], [across, up, length]) = (point, start, segment) {
            // In a plane, the height is a cross product.
            let height = (x.lanes(simd) - from_x.lanes(simd)) * up.lanes(simd)
                - (y.lanes(simd) - from_y.lanes(simd)) * across.lanes(simd);
            return Self { along, squared_height: height * height, length: length.lanes(simd) };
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

    /// The step of [`guess`]. An edge has the squared leash that got there, and the foot of the
    /// earlier point that holds the walker furthest along the segment.
    #[inline(always)]
    fn reached_from(self, opposite: [Floats<S>; 3], adjacent: Floats<S>) -> [Floats<S>; 3] {
        let [before, held_along, held_height] = opposite;
        let own = self.squared_distance();
        // Where this point lies behind the earlier one, the walker waits equally far from both.
        // An edge that was never reached is infinite, and makes `leash` ignore what comes of it.
        let held_along = held_along.min(1e15);
        let held_height = held_height.min(1e30);
        let behind = (held_along - self.along).max(f32::MIN_POSITIVE);
        let wait = ((behind * behind + held_height - self.squared_height) / (behind + behind))
            .max(0.0)
            .min(behind);
        let place = self.along + wait;
        let waits = wait.simd_lt(behind) & place.simd_gt(0.0) & place.simd_lt(self.length);
        let straight = before.max(waits.select(self.squared_height + wait * wait, own)).max(own);
        let turning = adjacent.max(own);
        let leash = straight.min(turning);
        let earliest = (
            held_along - (leash - held_height).sqrt(),
            self.along - (leash - self.squared_height).sqrt(),
        );
        let still_holds = straight.simd_lt(turning) & earliest.0.simd_gt(earliest.1);
        [
            leash,
            still_holds.select(held_along, self.along),
            still_holds.select(held_height, self.squared_height),
        ]
    }
}

/// The shortest leash if the walkers may go back and forth within a pair of segments.
#[inline(always)]
pub fn lower_bound<S: Simd, const WIDTH: usize>(
    simd: S,
    query: Query,
    targets: &Block,
    scratch: &mut Scratch,
) -> Lanes {
    let width = targets.width;
    let start = squared_distance(simd, &query.points[..width], &targets.lanes[..width]);
    let ends = (
        &query.points[query.points.len() - width..],
        &targets.lanes[targets.lanes.len() - width..],
    );
    let bound = sweep::<S, WIDTH, 1>(
        simd,
        query,
        targets,
        start,
        scratch,
        #[inline(always)]
        |foot, [opposite], adjacent| [opposite.min(adjacent).max(foot.squared_distance())],
    );
    bound.load(simd).max(squared_distance(simd, ends.0, ends.1)).sqrt().into()
}

/// Finite in the lanes whose leash, which must span the starts and the ends, is long enough.
#[inline(always)]
pub fn decide<S: Simd, const WIDTH: usize>(
    simd: S,
    query: Query,
    targets: &Block,
    leashes: Lanes,
    scratch: &mut Scratch,
) -> Lanes {
    let zero = Floats::splat(simd, 0.0);
    let squared = leashes.load(simd) * leashes.load(simd);
    // Who enters a cell can leave it anywhere on an adjacent edge, but on the opposite edge only
    // further along.
    sweep::<S, WIDTH, 1>(
        simd,
        query,
        targets,
        zero,
        scratch,
        #[inline(always)]
        |foot, [opposite], adjacent| {
            [foot.first_reached(squared, adjacent.simd_lt(f32::INFINITY).select(zero, opposite))]
        },
    )
}

/// What a greedy walk needs that starts with these leashes and lets them out where it must. This
/// is usually the distance, and the more often the closer the leashes are to it.
#[inline(always)]
pub fn guess<S: Simd, const WIDTH: usize>(
    simd: S,
    query: Query,
    targets: &Block,
    leashes: Lanes,
    scratch: &mut Scratch,
) -> Lanes {
    let squared = leashes.load(simd) * leashes.load(simd);
    let needed = sweep::<S, WIDTH, 3>(
        simd,
        query,
        targets,
        squared,
        scratch,
        #[inline(always)]
        |foot, opposite, adjacent| foot.reached_from(opposite, adjacent),
    );
    needed.load(simd).sqrt().into()
}

/// Passes over the diagram. `cross` makes an edge's `N` values from its foot, the values of the
/// opposite edge, and the first value of the adjacent edge. Answers with the first value at the
/// top of each lane's last cell.
#[inline(always)]
fn sweep<S: Simd, const WIDTH: usize, const N: usize>(
    simd: S,
    query: Query,
    targets: &Block,
    start: Floats<S>,
    scratch: &mut Scratch,
    cross: impl Fn(Foot<S>, [Floats<S>; N], Floats<S>) -> [Floats<S>; N],
) -> Lanes {
    let width = width::<WIDTH>(targets);
    let [edges] = scratch.rows((targets.points() - 1) * N);
    let edges = edges.as_chunks_mut::<N>().0;
    let mut entry = start;
    let points = query.points.chunks_exact(width);
    for (from, to, segment) in
        izip!(points.clone(), points.skip(1), query.segments.chunks_exact(width + 1))
    {
        let mut left = [Floats::splat(simd, 0.0); N];
        (left[0], entry) = (entry, Floats::splat(simd, f32::INFINITY));
        let starts = targets.lanes.chunks_exact(width);
        let ends = targets.lanes[width..].chunks_exact(width);
        for (edge, start, end, other) in
            izip!(&mut *edges, starts, ends, targets.prepared.chunks_exact(width + 1))
        {
            let mut below = left;
            (0..N).for_each(
                #[inline(always)]
                |n| below[n] = edge[n].load(simd),
            );
            let top = cross(Foot::of(simd, to, start, other), below, left[0]);
            left = cross(Foot::of(simd, end, from, segment), left, below[0]);
            (0..N).for_each(
                #[inline(always)]
                |n| edge[n] = top[n].into(),
            );
        }
    }
    let mut last = Lanes::default();
    for (lane, sequence) in targets.sequences.iter().enumerate() {
        last.0[lane] = edges[sequence.len() / width - 2][0].0[lane];
    }
    last
}
