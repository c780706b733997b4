//! How near a curve comes to each of many short shapes, after Guillaume, Vrain and Elloumi's
//! random dilated shapelet transform (2022).

use fearless_simd::{Simd, dispatch, prelude::*};
use itertools::{Itertools, iproduct, izip};
use ndarray::{ArrayView2, ArrayView3};
use rand::Rng;
use rayon::prelude::*;

use super::{ChannelScales, some_channels};
use crate::numeric::random::{Stream, below, normal, stream};
use crate::numeric::simd::{self, Floats, LANES, Lanes};
use crate::numeric::stats::{add_scaled, mean};

const TAPS: usize = 11;
const DILATIONS: usize = 16;
/// For each dilation, whether each bank disregards a window's level and scale.
const BANKS: [bool; 8] = [true, true, true, true, true, true, false, false];
/// A shape is a random blend of this many windows. One that was cut from a single curve would suit
/// that curve, and so flatter its score in cross-validation.
const BLENDED: usize = 32;
/// A window whose SD is below this share of its channel's is flat, and is not magnified.
const FLAT: f64 = 1e-4;

pub struct Shapelets {
    pub units: ChannelScales,
    pub banks: Vec<Bank>,
}

/// Sixteen shapes, one in each lane.
pub struct Bank {
    pub windowing: Windowing,
    /// The channels that they look at, each with its values.
    pub channels: Vec<(usize, [Lanes; TAPS])>,
}

/// A way to cut windows from a channel.
#[derive(Clone, Copy, PartialEq)]
pub struct Windowing {
    /// The taps in use. The others are 0.
    pub taps: usize,
    pub dilation: usize,
    pub normalises: bool,
}

impl Shapelets {
    pub const FEATURES: usize = DILATIONS * BANKS.len() * LANES;

    pub fn fit(training: ArrayView3<f64>) -> Self {
        let steps = training.dim().1;
        let units = ChannelScales::fit(training);
        let taps = (steps / 2).clamp(2, TAPS);
        let widest = (steps - 1) as f64 / (taps - 1) as f64;
        let windowings = iproduct!(0..DILATIONS, BANKS).map(|(nth, normalises)| {
            let dilation = libm::pow(widest, nth as f64 / DILATIONS as f64) as usize;
            Windowing { taps, dilation, normalises }
        });
        let draw = |(nth, windowing)| {
            Bank::draw(windowing, training, &units, &mut stream(&("shapelets", nth as u64)))
        };
        let mut banks: Vec<Bank> =
            windowings.collect_vec().into_par_iter().enumerate().map(draw).collect();
        banks.sort_by_key(|bank| (bank.windowing.dilation, bank.windowing.normalises));
        Self { units, banks }
    }

    /// For each shape, its Euclidean distance from the curve's nearest window.
    pub fn features(&self, curve: ArrayView2<f64>) -> Vec<f64> {
        let curve = self.units.scores(curve);
        let mut features = Vec::with_capacity(Self::FEATURES);
        for banks in self.banks.chunk_by(|a, b| a.windowing == b.windowing) {
            let mut windows = vec![Vec::new(); curve.len()];
            for &(channel, _) in banks.iter().flat_map(|bank| &bank.channels) {
                if windows[channel].is_empty() {
                    windows[channel] = banks[0].windowing.windows(&curve[channel]);
                }
            }
            for bank in banks {
                let nearest = dispatch!(simd::level(), simd => bank.nearest(simd, &windows));
                features.extend(nearest.0.map(f64::from));
            }
        }
        features
    }
}

impl Bank {
    /// Draws shapes with the mean and the covariance of some training windows.
    fn draw(
        windowing: Windowing,
        training: ArrayView3<f64>,
        units: &ChannelScales,
        rng: &mut Stream,
    ) -> Self {
        let (rows, steps, channels) = training.dim();
        let empty = |channel| (channel, [Lanes::default(); TAPS]);
        let mut channels = some_channels(rng, channels).into_iter().map(empty).collect_vec();
        for lane in 0..LANES {
            let places: [_; BLENDED] = std::array::from_fn(|_| {
                (below(rng.r#gen(), rows), below(rng.r#gen(), windowing.starts(steps)), normal(rng))
            });
            let mean_draw = mean(places.map(|place| place.2)).expect("there are windows");
            for (channel, values) in &mut channels {
                let mut shape = [0.0; TAPS];
                for (row, start, draw) in places {
                    let value = |step| units.score(*channel, training[[row, step, *channel]]);
                    let weight =
                        1.0 / BLENDED as f64 + (draw - mean_draw) / (BLENDED as f64 - 1.0).sqrt();
                    add_scaled(&mut shape, &windowing.window(start, value), weight);
                }
                izip!(values, windowing.normalised(shape))
                    .for_each(|(all, own)| all.0[lane] = own as f32);
            }
        }
        Self { windowing, channels }
    }

    #[inline(always)]
    fn nearest<S: Simd>(&self, simd: S, windows: &[Vec<[f32; TAPS]>]) -> Lanes {
        let channels =
            self.channels.iter().map(|(at, shapes)| (shapes, &windows[*at][..])).collect_vec();
        let mut least = Floats::splat(simd, f32::INFINITY);
        for start in 0..channels[0].1.len() {
            let mut sum = Floats::splat(simd, 0.0);
            for &(shapes, windows) in &channels {
                for (shapes, &value) in izip!(shapes, &windows[start]) {
                    let difference = shapes.load(simd) - value;
                    sum += difference * difference;
                }
            }
            least = least.min(sum);
        }
        least.sqrt().into()
    }
}

impl Windowing {
    /// The number of steps at which a window can start.
    fn starts(self, steps: usize) -> usize {
        steps - (self.taps - 1) * self.dilation
    }

    fn windows(self, values: &[f64]) -> Vec<[f32; TAPS]> {
        let window = |start| self.window(start, |step| values[step]).map(|value| value as f32);
        (0..self.starts(values.len())).map(window).collect()
    }

    #[inline(always)]
    fn window(self, start: usize, value: impl Fn(usize) -> f64) -> [f64; TAPS] {
        let tap = |tap| if tap < self.taps { value(start + tap * self.dilation) } else { 0.0 };
        self.normalised(std::array::from_fn(tap))
    }

    /// Gives a window the mean 0 and the SD 1, if this windowing normalises.
    #[inline(always)]
    fn normalised(self, mut window: [f64; TAPS]) -> [f64; TAPS] {
        if self.normalises {
            let share = 1.0 / self.taps as f64;
            let mean = window.iter().sum::<f64>() * share;
            window[..self.taps].iter_mut().for_each(|value| *value -= mean);
            let spread = (window.iter().map(|value| value * value).sum::<f64>() * share).sqrt();
            let factor = spread.max(FLAT).recip();
            window.iter_mut().for_each(|value| *value *= factor);
        }
        window
    }
}

#[cfg(test)]
mod tests {
    use ndarray::{Array3, Axis};

    use super::*;

    #[test]
    fn each_feature_is_the_distance_to_the_nearest_window() {
        let mut rng = stream(&1);
        for steps in [2, 9, 40] {
            let curves = Array3::from_shape_fn((5, steps, 3), |_| normal(&mut rng));
            let fitted = Shapelets::fit(curves.view());
            let curve = curves.index_axis(Axis(0), 0);
            let scores = fitted.units.scores(curve);
            let plain =
                iproduct!(&fitted.banks, 0..LANES).map(|(Bank { windowing, channels }, lane)| {
                    let squares = |start: usize, (channel, shape): &(usize, [Lanes; TAPS])| {
                        let taps = scores[*channel][start..].iter().step_by(windowing.dilation);
                        let mut window =
                            ndarray::Array1::from_iter(taps.take(windowing.taps).copied());
                        if windowing.normalises {
                            window = (&window - window.mean().unwrap()) / window.std(0.0).max(FLAT);
                        }
                        izip!(&window, shape)
                            .map(|(a, b)| (a - f64::from(b.0[lane])).powi(2))
                            .sum::<f64>()
                    };
                    let at =
                        |start| channels.iter().map(|own| squares(start, own)).sum::<f64>().sqrt();
                    (0..windowing.starts(steps)).map(at).fold(f64::INFINITY, f64::min)
                });
            assert!(plain.zip_eq(fitted.features(curve)).all(|(a, b)| (a - b).abs() < 1e-4));
        }
    }
}
