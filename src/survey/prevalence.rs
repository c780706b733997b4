//! The share of a class among unlabelled rows, corrected for the classifier's errors.

use std::collections::HashMap;

use curvestack_core::internal::{Stream, below, quantile, ratio, stream};
use curvestack_core::results::Interval;
use itertools::Itertools;
use rand::Rng;

const RESAMPLES: usize = 1000;

/// The middle 95% of the resamples, widened if need be to hold the estimate.
fn interval_around(value: f64, mut resamples: Vec<f64>) -> Interval {
    let [low, high] = [0.025, 0.975].map(|share| quantile(&mut resamples, share).unwrap_or(value));
    Interval { value, low: low.min(value), high: high.max(value) }
}

/// How many of some rows were flagged, and what that says.
#[derive(Debug, Clone, Copy)]
pub struct Share {
    /// The rows that were scored.
    pub scored: usize,
    /// Those that were flagged.
    pub flagged: usize,
    /// The share that was flagged.
    pub raw: Option<Interval>,
    /// The share that truly belongs to the class. `None` if the classifier is no better than chance.
    pub corrected: Option<Interval>,
}

/// A classifier's sensitivity and specificity.
#[derive(Debug, Clone, Copy)]
pub struct Rates {
    /// The share of positives that are flagged.
    pub sensitivity: f64,
    /// The share of negatives that are not.
    pub specificity: f64,
}

impl Rates {
    /// From pairs of truth and flag.
    fn of(cases: impl Iterator<Item = (bool, bool)>) -> Option<Self> {
        let mut counts = [[0.0; 2]; 2];
        cases.for_each(|(truth, flag)| counts[usize::from(truth)][usize::from(flag)] += 1.0);
        let right = |truth: usize| ratio(counts[truth][truth], counts[truth][0] + counts[truth][1]);
        Some(Self { sensitivity: right(1)?, specificity: right(0)? })
    }

    /// Rogan and Gladen's (1978) estimate of the true share, from the flagged one.
    pub fn correct(self, flagged: f64) -> Option<f64> {
        let youden = self.sensitivity + self.specificity - 1.0;
        (youden > 0.0).then(|| ((flagged + self.specificity - 1.0) / youden).clamp(0.0, 1.0))
    }
}

/// Turns counts of flags into shares.
pub struct Corrector {
    /// The held-out rates.
    pub rates: Option<Rates>,
    resampled: Vec<Option<Rates>>,
    known: HashMap<(usize, usize), Share>,
}

impl Corrector {
    /// From each labelled participant's held-out pairs of truth and flag. With so few
    /// participants, both they and their rows are resampled.
    pub fn new(participants: &[Vec<(bool, bool)>]) -> Self {
        fn resample<'a, T>(all: &'a [T], rng: &mut Stream) -> Vec<&'a T> {
            all.iter().map(|_| &all[below(rng.r#gen(), all.len())]).collect()
        }
        let mut rng = stream(&"error rates");
        let mut once = || {
            Rates::of(
                resample(participants, &mut rng)
                    .into_iter()
                    .flat_map(|own| resample(own, &mut rng))
                    .copied(),
            )
        };
        let resampled = (0..RESAMPLES).map(|_| once()).collect();
        Self {
            rates: Rates::of(participants.iter().flatten().copied()),
            resampled,
            known: HashMap::new(),
        }
    }

    /// The shares where `flagged` of `scored` rows were flagged.
    pub fn share(&mut self, flagged: usize, scored: usize) -> Share {
        let Some(raw) = ratio(flagged as f64, scored as f64) else {
            return Share { scored, flagged, raw: None, corrected: None };
        };
        *self.known.entry((flagged, scored)).or_insert_with(|| {
            // Half a row either way keeps "none of them" from seeming certain.
            let chance =
                ((flagged as f64 + 0.5) / (scored as f64 + 1.0) * f64::from(u32::MAX)) as u32;
            let mut rng = stream(&("share", flagged as u64, scored as u64));
            let mut once = || {
                (0..scored).filter(|_| rng.r#gen::<u32>() < chance).count() as f64 / scored as f64
            };
            let shares = (0..RESAMPLES).map(|_| once()).collect_vec();
            // A resample in which the classifier is useless allows any share: half count as 0, half as 1.
            let correct = |(at, rates): (usize, &Option<Rates>)| {
                Some(rates.as_ref()?.correct(shares[at]).unwrap_or((at % 2) as f64))
            };
            let corrected = self.resampled.iter().enumerate().filter_map(correct).collect();
            let estimate = self.rates.and_then(|rates| rates.correct(raw));
            Share {
                scored,
                flagged,
                raw: Some(interval_around(raw, shares)),
                corrected: estimate.map(|value| interval_around(value, corrected)),
            }
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn at_the_paper_s_rates_a_flagged_tenth_is_a_true_twentieth() {
        let own = [(true, true, 39), (true, false, 11), (false, false, 47), (false, true, 3)];
        let own = own
            .into_iter()
            .flat_map(|(truth, flag, count)| vec![(truth, flag); count])
            .collect_vec();
        let share = Corrector::new(&vec![own; 6]).share(96, 1000);
        let raw = share.raw.unwrap();
        let corrected = share.corrected.unwrap();
        assert!((corrected.value - 0.05).abs() < 1e-12);
        // R 4.5.3: binom.test(96, 1000) gives 0.078 to 0.116.
        assert!((raw.low - 0.078).abs() < 0.003 && (raw.high - 0.116).abs() < 0.003);
        assert!(corrected.high - corrected.low > (raw.high - raw.low) / 0.72);
    }
}
