//! How often each of eight random filters beats the others, after Dempster, Schmidt and Webb's
//! Hydra (2023).

use fearless_simd::{Simd, dispatch, prelude::*};
use itertools::{iproduct, izip};
use ndarray::{ArrayView2, ArrayView3};

use super::{ChannelScales, some_channels};
use crate::numeric::random::{Stream, normal, stream};
use crate::numeric::simd::{self, Floats, LANES, Lanes};
use crate::numeric::stats::mean;

const TAPS: usize = 9;
const RIVALS: usize = 8;
const BANKS_PER_DILATION: usize = 2;

pub struct Dictionary {
    pub units: ChannelScales,
    pub banks: Vec<Bank>,
}

/// Sixteen groups of rival filters, one in each lane.
pub struct Bank {
    pub dilation: usize,
    /// For each channel, 1 in the lanes that run over a sum with it, and 0 in the others.
    pub mix: Vec<Lanes>,
    pub filters: [[Lanes; TAPS]; RIVALS],
}

/// The powers of 2 at which a filter fits into a curve; at least 1.
fn dilations(steps: usize) -> impl Iterator<Item = usize> {
    (0..=((steps - 1) / (TAPS - 1)).max(1).ilog2()).map(|power| 1 << power)
}

impl Dictionary {
    pub fn size(steps: usize) -> usize {
        dilations(steps).count() * BANKS_PER_DILATION * 2 * RIVALS * LANES
    }

    pub fn fit(training: ArrayView3<f64>) -> Self {
        let (_, steps, channels) = training.dim();
        let mut rng = stream(&"dictionary");
        let banks = iproduct!(dilations(steps), 0..BANKS_PER_DILATION);
        let banks = banks.map(|(dilation, _)| Bank::draw(dilation, channels, &mut rng)).collect();
        Self { units: ChannelScales::fit(training), banks }
    }

    /// For each filter, the roots of its summed output where that is its group's highest, and of
    /// the number of steps at which it is the lowest.
    pub fn features(&self, curve: ArrayView2<f64>) -> Vec<f64> {
        let curve = self.units.scores(curve);
        let tally = |bank: &Bank| dispatch!(simd::level(), simd => bank.tally(simd, &curve));
        let tallies = self.banks.iter().flat_map(tally).flatten().flat_map(|lanes| lanes.0);
        tallies.map(|tally| f64::from(tally.max(0.0).sqrt())).collect()
    }
}

impl Bank {
    /// A filter's weights add up to 0, and their sizes to 1.
    fn draw(dilation: usize, channels: usize, rng: &mut Stream) -> Self {
        let mut bank =
            Self { dilation, mix: vec![Lanes::default(); channels], filters: Default::default() };
        for lane in 0..LANES {
            some_channels(rng, channels).into_iter().for_each(|at| bank.mix[at].0[lane] = 1.0);
            for filter in &mut bank.filters {
                let draws: [f64; TAPS] = std::array::from_fn(|_| normal(rng));
                let centre = mean(draws).expect("there are taps");
                let weights = draws.map(|draw| draw - centre);
                let size: f64 = weights.iter().map(|weight| weight.abs()).sum();
                izip!(filter, weights).for_each(|(all, own)| all.0[lane] = (own / size) as f32);
            }
        }
        bank
    }

    #[inline(always)]
    fn tally<S: Simd>(&self, simd: S, curve: &[Vec<f64>]) -> [[Lanes; 2]; RIVALS] {
        let steps = curve[0].len();
        let reach = TAPS / 2 * self.dilation;
        let zero = Floats::splat(simd, 0.0);
        let mut input = vec![Lanes::default(); steps + 2 * reach];
        for (mix, values) in izip!(&self.mix, curve) {
            for (sum, &value) in izip!(&mut input[reach..], values) {
                *sum = (sum.load(simd) + mix.load(simd) * value as f32).into();
            }
        }
        let mut tallies = [[Lanes::default(); 2]; RIVALS];
        for window in input.windows(2 * reach + 1) {
            let mut outputs = [zero; RIVALS];
            // Measured from the middle tap, a flat stretch gives exactly 0.
            for tap in (0..TAPS).filter(|&tap| tap != TAPS / 2) {
                let value = window[tap * self.dilation].load(simd) - window[reach].load(simd);
                for (output, filter) in izip!(&mut outputs, &self.filters) {
                    *output += filter[tap].load(simd) * value;
                }
            }
            let mut highest = outputs[0];
            let mut lowest = outputs[0];
            for &output in &outputs[1..] {
                (highest, lowest) = (highest.max(output), lowest.min(output));
            }
            for ([wins, losses], output) in izip!(&mut tallies, outputs) {
                *wins = (wins.load(simd) + output.simd_eq(highest).select(output, zero)).into();
                *losses =
                    (losses.load(simd) + output.simd_eq(lowest).select(zero + 1.0, zero)).into();
            }
        }
        tallies
    }
}

#[cfg(test)]
mod tests {
    use itertools::Itertools;
    use ndarray::{Array3, Axis};

    use super::*;
    use crate::numeric::stats::first_best;

    #[test]
    fn the_tallies_are_those_of_plain_convolutions() {
        let mut rng = stream(&1);
        let curves = Array3::from_shape_fn((5, 20, 3), |_| normal(&mut rng));
        let fitted = Dictionary::fit(curves.view());
        let curve = curves.index_axis(Axis(0), 0);
        let scores = fitted.units.scores(curve);
        let mut tallies = ndarray::Array4::<f64>::zeros((fitted.banks.len(), RIVALS, 2, LANES));
        for ((nth, bank), lane, step) in iproduct!(fitted.banks.iter().enumerate(), 0..LANES, 0..20)
        {
            let outputs = bank.filters.map(|filter| {
                let term = |(tap, channel): (usize, usize)| {
                    let at = (step + tap * bank.dilation).checked_sub(4 * bank.dilation)?;
                    let weight = filter[tap].0[lane] * bank.mix[channel].0[lane];
                    Some(scores[channel].get(at)? * f64::from(weight))
                };
                iproduct!(0..TAPS, 0..3).filter_map(term).sum::<f64>()
            });
            let best = first_best(outputs).unwrap();
            tallies[[nth, best, 0, lane]] += outputs[best];
            tallies[[nth, first_best(outputs.map(|output| -output)).unwrap(), 1, lane]] += 1.0;
        }
        assert_eq!(tallies.len(), Dictionary::size(20));
        let mut pairs = tallies.iter().zip_eq(fitted.features(curve));
        assert!(pairs.all(|(tally, root)| (tally.max(0.0) - root * root).abs() < 1e-4));
    }
}
