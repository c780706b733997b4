//! Quantiles in dyadic intervals, after Dempster, Schmidt and Webb's QUANT (2024).

use ndarray::ArrayView2;

use crate::numeric::stats::mean;

/// The curve is halved this many times, less one.
const LEVELS: u32 = 6;
/// An interval gets one quantile for each this many of its steps.
const STEPS_PER_QUANTILE: usize = 4;

/// For each channel and level, the quantiles in each interval and in those that straddle two.
/// Every other quantile is taken from the interval's mean, so that shape counts beside level.
pub fn of(curve: ArrayView2<f64>) -> Vec<f64> {
    let steps = curve.nrows();
    let mut features = Vec::new();
    let mut sorted = Vec::new();
    for channel in curve.columns() {
        for parts in (0..LEVELS.min(steps.ilog2() + 1)).map(|level| 1 << level) {
            for half in 0..2 * parts - 1 {
                sorted.clear();
                sorted.extend(
                    (half * steps / (2 * parts)..(half + 2) * steps / (2 * parts))
                        .map(|step| channel[step]),
                );
                sorted.sort_unstable_by(f64::total_cmp);
                let last = sorted.len() - 1;
                let centre = mean(sorted.iter().copied()).expect("an interval has steps");
                let count = 1 + last / STEPS_PER_QUANTILE;
                features.extend((0..count).map(|nth| {
                    let place = last as f64
                        * if count == 1 { 0.5 } else { nth as f64 / (count - 1) as f64 };
                    let below = sorted[place as usize];
                    let above = sorted[last.min(place as usize + 1)];
                    below + (above - below) * place.fract()
                        - if nth % 2 == 1 { centre } else { 0.0 }
                }));
            }
        }
    }
    features
}
