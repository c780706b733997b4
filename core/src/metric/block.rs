//! Sixteen sequences side by side, one in each SIMD lane.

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
        let mut lanes = vec![Lanes::default(); longest];
        for (lane, sequence) in sequences.iter().enumerate() {
            let (own, padding) = lanes.split_at_mut(sequence.len());
            own.iter_mut().zip(sequence).for_each(|(lanes, &value)| lanes.0[lane] = value);
            let last_point = sequence[sequence.len() - width..].iter().cycle();
            padding.iter_mut().zip(last_point).for_each(|(lanes, &value)| lanes.0[lane] = value);
        }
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
