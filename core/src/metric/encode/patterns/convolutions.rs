//! Features of many small convolutions, after Dempster, Schmidt and Webb's MiniRocket (2021).

use fearless_simd::dispatch;
use itertools::{Itertools, iproduct};
use ndarray::{ArrayView2, ArrayView3, Axis};
use rand::Rng;

use super::some_channels;
use crate::cancel::checkpoint;
use crate::metric::points::channel_scales;
use crate::numeric::random::{below, stream};
use crate::numeric::simd;
use crate::numeric::stats::quantile;

/// A filter has nine taps. Three of them weigh 2 and the others -1, which makes 84 filters.
const TAPS: usize = 9;
const THRESHOLDS_PER_FILTER: usize = 48;

pub struct Convolutions {
    /// Each channel's mean in the training curves. Beyond its ends, a curve has that value.
    pub centres: Vec<f64>,
    pub filters: Vec<Filter>,
}

pub struct Filter {
    pub heavy_taps: [usize; 3],
    pub dilation: usize,
    /// The channels whose sum it runs over.
    pub channels: Vec<usize>,
    /// Whether it leaves out the steps at which it overhangs the curve.
    pub stays_inside: bool,
    pub thresholds: Vec<f32>,
}

impl Convolutions {
    pub const FEATURES: usize = 84 * THRESHOLDS_PER_FILTER;

    /// Each filter's thresholds are quantiles of its output on one random training curve.
    pub fn fit(training: ArrayView3<f64>) -> Self {
        let (rows, steps, channels) = training.dim();
        let mut rng = stream(&"convolutions");
        let widest = ((steps - 1) as f64 / (TAPS - 1) as f64).max(1.0);
        let dilation = |nth: usize| {
            libm::pow(widest, nth as f64 / (THRESHOLDS_PER_FILTER - 1) as f64) as usize
        };
        let dilations = (0..THRESHOLDS_PER_FILTER).map(dilation).dedup_with_count().enumerate();
        let mut fitted = Self {
            centres: channel_scales(training).into_iter().map(|(mean, _)| mean).collect(),
            filters: Vec::new(),
        };
        let mut shares = (1..).map(|nth| (f64::from(nth) * 0.618_033_988_749_895).fract());
        let mut buffers = Default::default();
        for ((level, (count, dilation)), (nth, heavy_taps)) in
            iproduct!(dilations, (0..TAPS).array_combinations().enumerate())
        {
            let channels = some_channels(&mut rng, channels);
            checkpoint();
            let stays_inside = (level + nth) % 2 == 1 && steps > (TAPS - 1) * dilation;
            let mut filter =
                Filter { heavy_taps, dilation, channels, stays_inside, thresholds: Vec::new() };
            let example = fitted.centred(training.index_axis(Axis(0), below(rng.r#gen(), rows)));
            let mut output = filter
                .run(&example, &mut buffers)
                .iter()
                .map(|&value| f64::from(value))
                .collect_vec();
            filter.thresholds = shares
                .by_ref()
                .take(count)
                .filter_map(|share| quantile(&mut output, share))
                .map(|q| q as f32)
                .collect();
            fitted.filters.push(filter);
        }
        fitted
    }

    /// For each filter and threshold, the share of the steps at which the output is above it.
    pub fn features(&self, curve: ArrayView2<f64>) -> Vec<f64> {
        let curve = self.centred(curve);
        let mut buffers = Default::default();
        let mut features = Vec::with_capacity(Self::FEATURES);
        dispatch!(simd::level(), _ => for filter in &self.filters {
            let output = filter.run(&curve, &mut buffers);
            for &threshold in &filter.thresholds {
                let above: u32 = output.iter().map(|&value| u32::from(value > threshold)).sum();
                features.push(f64::from(above) / output.len() as f64);
            }
        });
        features
    }

    fn centred(&self, curve: ArrayView2<f64>) -> Vec<Vec<f32>> {
        let channels = curve.columns().into_iter().zip(&self.centres);
        channels
            .map(|(values, centre)| values.iter().map(|value| (value - centre) as f32).collect())
            .collect()
    }
}

impl Filter {
    #[inline(always)]
    fn run<'a>(
        &self,
        curve: &[Vec<f32>],
        (input, output): &'a mut (Vec<f32>, Vec<f32>),
    ) -> &'a [f32] {
        let steps = curve[0].len();
        let reach = TAPS / 2 * self.dilation;
        let margin = if self.stays_inside { 0 } else { reach };
        input.clear();
        input.resize(steps + 2 * margin, 0.0);
        for &channel in &self.channels {
            input[margin..].iter_mut().zip(&curve[channel]).for_each(|(sum, value)| *sum += value);
        }
        let length = input.len() - 2 * reach;
        output.resize(length, 0.0);
        let weights: [f32; TAPS] =
            std::array::from_fn(|tap| if self.heavy_taps.contains(&tap) { 2.0 } else { -1.0 });
        let taps: [&[f32]; TAPS] =
            std::array::from_fn(|tap| &input[tap * self.dilation..][..length]);
        // The weights add up to 0. Measured from the middle tap, a flat stretch gives exactly that.
        for (step, sum) in output.iter_mut().enumerate() {
            let term = |tap: usize| weights[tap] * (taps[tap][step] - taps[TAPS / 2][step]);
            *sum = (0..TAPS).fold(0.0, |sum, tap| sum + term(tap));
        }
        output
    }
}
