//! Browsers log only movement. This puts back what a polling logger would have seen in between.

use crate::curve::Curve;
use crate::numeric::stats::{median, steps};

/// A gap is a standstill if it is longer than this many milliseconds…
const SHORTEST_MS: f64 = 100.0;
/// …and than this many median intervals.
const SHORTEST_INTERVALS: f64 = 4.0;
/// Polls kept at each end of a standstill. Second derivatives see no further, so the polls
/// between them would change nothing, and an hour's pause costs no more than a second's.
const KEPT_POLLS: f64 = 2.0;

/// The median time between samples.
pub fn median_interval(curve: &Curve) -> Option<f64> {
    median(steps(&curve.times))
}

/// A curve as a polling logger would have recorded it.
#[derive(Debug, Clone)]
pub struct Polled {
    /// The samples, with the ends of each standstill filled in.
    pub curve: Curve,
    /// How many polls each sample stands for.
    pub polls: Vec<f64>,
    /// The number of standstills that were filled.
    pub standstills: usize,
}

impl Polled {
    /// A curve that has no gaps to fill.
    pub fn as_recorded(curve: Curve) -> Self {
        Self { polls: vec![1.0; curve.samples()], curve, standstills: 0 }
    }

    /// Repeats the position through each standstill, until one `interval` before the next sample.
    pub fn fill(recorded: Curve, interval: f64) -> Self {
        let shortest = SHORTEST_MS.max(SHORTEST_INTERVALS * interval);
        if steps(&recorded.times).all(|gap| gap <= shortest) {
            return Self::as_recorded(recorded);
        }
        let mut filled = Self::as_recorded(Curve::empty(recorded.channels.len()));
        for (sample, &time) in recorded.times.iter().enumerate() {
            let mut hold = |time: f64, polls: f64| {
                if filled.curve.times.last().is_none_or(|&last| time > last) {
                    filled.curve.push(time, recorded.point(sample));
                    filled.polls.push(polls);
                }
            };
            hold(time, 1.0);
            let Some(next) = recorded.times.get(sample + 1).filter(|&next| next - time > shortest)
            else {
                continue;
            };
            let end = next - interval;
            let last_poll = ((end - time) / interval - 1e-6).floor();
            let left_out = (last_poll - 2.0 * KEPT_POLLS).max(0.0);
            hold(time + interval, 1.0);
            hold(time + KEPT_POLLS * interval, 1.0 + left_out);
            hold(time + (last_poll - 1.0) * interval, 1.0);
            hold(time + last_poll * interval, 1.0);
            if end < *next {
                hold(end, 1.0);
            }
            filled.standstills += 1;
        }
        filled
    }
}
