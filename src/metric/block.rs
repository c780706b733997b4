//! Sixteen sequences side by side, one in each SIMD lane.

use crate::numeric::simd::{LANES, Lanes};

/// Up to sixteen sequences of points. A shorter one repeats its last point; a spare lane is 0.
#[derive(Debug, Clone, Default)]
pub struct Block {
    /// The coordinates of a point.
    pub width: usize,
    /// Each sequence by itself: its points, one after the other.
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
        let mut lanes = vec![Lanes::default(); longest];
        for (lane, sequence) in sequences.iter().enumerate() {
            let (own, padding) = lanes.split_at_mut(sequence.len());
            own.iter_mut().zip(sequence).for_each(|(lanes, &value)| lanes.0[lane] = value);
            let last_point = sequence[sequence.len() - width..].iter().cycle();
            padding.iter_mut().zip(last_point).for_each(|(lanes, &value)| lanes.0[lane] = value);
        }
        Self { width, sequences, lanes, prepared: Vec::new() }
    }

    /// The number of points of the longest sequence.
    pub fn points(&self) -> usize {
        self.lanes.len() / self.width
    }
}
