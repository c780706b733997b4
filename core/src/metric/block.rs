//! Sixteen sequences side by side, one in each SIMD lane.

use std::borrow::Cow;

use crate::numeric::simd::{LANES, Lanes};

/// Up to sixteen sequences of points. A shorter one repeats its last point; a spare lane is 0.
#[derive(Debug, Clone, Default)]
pub struct Block {
    /// The coordinates of a point.
    pub width: usize,
    /// The numbers in each sequence.
    pub lengths: Vec<usize>,
    /// Each sequence by itself, point after point; none, if the kernel reads only the lanes.
    pub sequences: Vec<Vec<f32>>,
    /// All sequences together: for each point and coordinate, the value in each lane.
    pub lanes: Vec<Lanes>,
    /// What the kernel worked out in advance for each sequence.
    pub prepared: Vec<Lanes>,
}

impl Block {
    pub fn new(sequences: Vec<Vec<f32>>, width: usize) -> Self {
        debug_assert!(sequences.len() <= LANES);
        let longest = sequences.iter().map(Vec::len).max().unwrap_or(0);
        let padded: [Cow<[f32]>; LANES] = std::array::from_fn(|lane| match sequences.get(lane) {
            Some(sequence) => pad(sequence, width, longest),
            None => vec![0.0; longest].into(),
        });
        let padded = padded.each_ref().map(|sequence| &sequence[..longest]);
        let lanes =
            (0..longest).map(|at| Lanes(std::array::from_fn(|lane| padded[lane][at]))).collect();
        let lengths = sequences.iter().map(Vec::len).collect();
        Self { width, lengths, sequences, lanes, prepared: Vec::new() }
    }

    /// The sequence in one lane.
    pub fn sequence(&self, lane: usize) -> impl ExactSizeIterator<Item = f32> {
        self.lanes[..self.lengths[lane]].iter().map(move |lanes| lanes.0[lane])
    }

    /// The number of points of the longest sequence.
    pub fn points(&self) -> usize {
        self.lanes.len() / self.width
    }
}

/// The sequence, with its last point repeated until it has so many numbers.
fn pad(sequence: &[f32], width: usize, length: usize) -> Cow<'_, [f32]> {
    if sequence.len() == length {
        return sequence.into();
    }
    let last_point = &sequence[sequence.len() - width..];
    sequence.iter().chain(last_point.iter().cycle()).take(length).copied().collect()
}
