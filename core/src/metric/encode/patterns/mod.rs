//! Thousands of features that tell where and how well a curve fits small random patterns.
//!
//! A model file before format 4 has its patterns drawn anew on loading. Its fixtures pin the draws.

pub(crate) mod convolutions;
pub(crate) mod dictionary;
pub(crate) mod shapelets;

use ndarray::{ArrayView2, ArrayView3};
use rand::Rng;
use rand::seq::index::sample;

use crate::metric::packed::FARTHEST;
use crate::metric::points::channel_scales;
use crate::numeric::random::Stream;
pub use convolutions::Convolutions;
pub use dictionary::Dictionary;
pub use shapelets::Shapelets;

/// The channels that one pattern looks at: up to nine, and most often one.
fn some_channels(rng: &mut Stream, channels: usize) -> Vec<usize> {
    let count = libm::pow((channels.min(9) + 1) as f64, rng.r#gen()) as usize;
    sample(rng, channels, count).into_vec()
}

/// Each channel's mean and SD in the training curves, so that no unit outweighs another.
pub struct ChannelScales(pub Vec<(f64, f64)>);

impl ChannelScales {
    fn fit(training: ArrayView3<f64>) -> Self {
        Self(channel_scales(training))
    }

    #[inline(always)]
    fn score(&self, channel: usize, value: f64) -> f64 {
        let (mean, spread) = self.0[channel];
        ((value - mean) / spread).clamp(-FARTHEST, FARTHEST)
    }

    /// A curve's z-scores, channel by channel.
    fn scores(&self, curve: ArrayView2<f64>) -> Vec<Vec<f64>> {
        let channels = curve.columns().into_iter().enumerate();
        channels.map(|(at, values)| values.iter().map(|&v| self.score(at, v)).collect()).collect()
    }
}
