//! The public API, on trials that never were in a file.

mod cancelling;
mod datasets;
mod models;

use curvestack_core::Trial;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

/// Simulated pointer trials of unequal length, eight of each participant. The `hard` ones bow.
fn trials(participants: usize) -> impl Iterator<Item = Trial> {
    let mut rng = ChaCha8Rng::seed_from_u64(3);
    (0..8 * participants).map(move |number| {
        let samples = rng.gen_range(12..30);
        let (class, bow) = if number % 8 < 3 { ("hard", 150.0) } else { ("easy", 0.0) };
        let shares = (0..samples).map(|sample| f64::from(sample) / f64::from(samples - 1));
        let xs = shares.clone().map(|share| bow * share * (1.0 - share) + rng.gen_range(-9.0..9.0));
        let channels = [xs.collect(), shares.map(|share| 300.0 * share).collect()];
        let times = (0..samples).map(|sample| f64::from(16 * sample)).collect();
        Trial::new(times, channels).by(number / 8).labelled(class)
    })
}
