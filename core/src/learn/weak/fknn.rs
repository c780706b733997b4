//! Functional k nearest neighbours.

use super::votes::{Neighbours, Vote};

/// The default grid: the paper's range, in steps that grow with k.
pub const DEFAULT_K: [usize; 16] = [1, 3, 5, 7, 9, 11, 15, 21, 27, 35, 45, 55, 70, 85, 105, 125];

pub struct Voter<'a> {
    k: &'a [usize],
    /// Each row as the bits of its distance, which sort as the distance does, above its number.
    neighbours: Vec<u64>,
    /// How many of the neighbours are in order. Few rows need more than the nearest.
    sorted: usize,
    tally: Vec<f32>,
}

impl<'a> Voter<'a> {
    pub fn new(k: &'a [usize]) -> Self {
        Self { k, neighbours: Vec::new(), sorted: 0, tally: Vec::new() }
    }

    /// The distance's bits and the row of the neighbour with this rank.
    #[inline]
    fn neighbour(&mut self, rank: usize) -> Option<(u32, usize)> {
        if rank == self.sorted && rank < self.neighbours.len() {
            let rest = &mut self.neighbours[rank..];
            let more = (2 * self.k[self.k.len() - 1]).max(3 * rank).max(64).min(rest.len());
            rest.select_nth_unstable(more - 1);
            rest[..more].sort_unstable();
            self.sorted += more;
        }
        self.neighbours
            .get(rank)
            .map(|&neighbour| ((neighbour >> 32) as u32, neighbour as u32 as usize))
    }
}

impl Vote for Voter<'_> {
    fn consider(&mut self, distances: &[f32]) {
        let keys = distances
            .iter()
            .zip(0..)
            .map(|(distance, row)| u64::from(distance.abs().to_bits()) << 32 | row);
        self.neighbours.clear();
        self.neighbours.extend(keys);
        self.sorted = 0;
    }

    fn count(&mut self, _: &[f32], neighbours: &Neighbours, votes: &mut [f32]) {
        let grid = self.k;
        self.tally.clear();
        self.tally.resize(neighbours.by_class.len(), 0.0);
        let mut rank = 0;
        let mut voters = 0;
        let mut last = 0;
        for (value, &k) in grid.iter().enumerate() {
            while let Some((distance, row)) =
                self.neighbour(rank).filter(|&(d, _)| voters < k || d == last)
            {
                if let Some(class) = neighbours.class_of[row] {
                    self.tally[usize::from(class)] += 1.0;
                    (voters, last) = (voters + 1, distance);
                }
                rank += 1;
            }
            for (class, &count) in self.tally.iter().enumerate() {
                votes[class * grid.len() + value] = count;
            }
        }
    }
}
