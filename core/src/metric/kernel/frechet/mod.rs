//! The continuous Fréchet distance between polygonal curves.
//!
//! The discrete distance bounds it from above, and a path that may move backwards within a cell
//! of the free-space diagram from below. Alt and Godau's (1995) decision procedure then closes the
//! gap. It first tries the two likeliest values, so few pairs are left to bisect.

mod free_space;

use fearless_simd::{Level, dispatch};
use itertools::{Itertools, izip};

use super::{Scratch, Tile, with_width};
use crate::cancel::checkpoint;
use crate::metric::block::Block;
use crate::numeric::simd::{LANES, Lanes};
use free_space::Query;
pub use free_space::prepare;

/// The search ends when the bounds are this close, relative to the upper one.
const TOLERANCE: f32 = 2e-6;
/// How far to each side of a likely value to try.
const MARGIN: f32 = 0.4 * TOLERANCE;

/// A way to narrow the bounds. After each, the pairs that are still open close ranks.
#[derive(Clone, Copy)]
enum Stage {
    TryLowerBound,
    TryGuess,
    Bisect(usize),
}

const STAGES: [Stage; 7] = {
    use Stage::*;
    [TryLowerBound, TryGuess, Bisect(3), TryGuess, Bisect(3), TryGuess, Bisect(usize::MAX)]
};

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
    let width = queries.width;
    let mut scratch = Scratch::default();
    for (row, points) in queries.sequences.iter().enumerate() {
        let segments = queries.prepared.iter().map(|lanes| lanes.0[row]).collect_vec();
        let query = Query { points, segments: &segments };
        let mut open = Vec::new();
        for (block, targets) in targets.iter().enumerate() {
            checkpoint();
            let lows =
                with_width!(level, width, free_space::lower_bound(query, targets, &mut scratch));
            let bounds = izip!(0..targets.sequences.len(), lows.0, tiles[block][row].0);
            open.extend(bounds.map(|(lane, low, high)| Search { block, lane, low, high }));
        }
        for stage in STAGES {
            open.retain(Search::is_open);
            for searches in open.chunks_mut(LANES) {
                checkpoint();
                let sequences = searches.iter().map(|s| targets[s.block].sequences[s.lane].clone());
                let mut gathered = Block::new(sequences.collect(), width);
                gathered.prepared = dispatch!(level, _ => prepare(&gathered));
                Prober { level, query, targets: &gathered, searches, scratch: &mut scratch }
                    .run(stage);
                searches.iter().for_each(|s| tiles[s.block][row].0[s.lane] = s.high);
            }
        }
    }
}

/// One query, and an open search in each lane.
struct Prober<'a> {
    level: Level,
    query: Query<'a>,
    targets: &'a Block,
    searches: &'a mut [Search],
    scratch: &'a mut Scratch,
}

impl Prober<'_> {
    fn run(&mut self, stage: Stage) {
        let lows = self.each(|search| search.low);
        match stage {
            Stage::TryLowerBound => self.confirm(lows),
            Stage::TryGuess => {
                let Self { level, query, targets, .. } = *self;
                let guesses = with_width!(
                    level,
                    targets.width,
                    free_space::guess(query, targets, lows, self.scratch)
                );
                self.probe(Lanes(guesses.0.map(|guess| guess * (1.0 - MARGIN))));
                self.confirm(guesses);
            }
            Stage::Bisect(times) => {
                for _ in 0..times {
                    if !self.searches.iter().any(Search::is_open) {
                        break;
                    }
                    self.probe(self.each(|search| search.low.midpoint(search.high)));
                }
            }
        }
    }

    /// Tries just above some values. Where that closes a search, the value itself is the answer.
    fn confirm(&mut self, values: Lanes) {
        self.probe(Lanes(values.0.map(|value| value * (1.0 + MARGIN))));
        for (search, value) in izip!(&mut *self.searches, values.0) {
            if !search.is_open() && (search.low..search.high).contains(&value) {
                search.high = value;
            }
        }
    }

    /// Moves one bound of each open search to its leash, if that lies between the bounds.
    fn probe(&mut self, leashes: Lanes) {
        let Self { level, query, targets, .. } = *self;
        let exits = with_width!(
            level,
            targets.width,
            free_space::decide(query, targets, leashes, self.scratch)
        );
        for (search, leash, exit) in izip!(&mut *self.searches, leashes.0, exits.0) {
            if search.is_open() && (search.low..search.high).contains(&leash) {
                *if exit.is_finite() { &mut search.high } else { &mut search.low } = leash;
            }
        }
    }

    fn each(&self, value: impl Fn(&Search) -> f32) -> Lanes {
        Lanes(std::array::from_fn(|lane| self.searches.get(lane).map_or(0.0, &value)))
    }
}
