//! Random streams, derived from what a task is and never from when it runs.

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use serde::Serialize;
use sha2::{Digest, Sha256};

/// A seeded generator that is the same on every platform.
pub type Stream = ChaCha8Rng;

/// The SHA-256 of a value's content.
pub fn digest(content: &impl Serialize) -> [u8; 32] {
    Sha256::digest(postcard::to_stdvec(content).expect("plain data serialises")).into()
}

/// The stream that belongs to an identity, such as `("folds", seed)`.
pub fn stream(identity: &impl Serialize) -> Stream {
    Stream::from_seed(digest(identity))
}

/// Maps 32 random bits to a number below `bound`. The bias is under `bound` in 2³².
#[inline(always)]
pub fn below(bits: u32, bound: usize) -> usize {
    ((u64::from(bits) * bound as u64) >> 32) as usize
}

/// A draw from the standard normal distribution.
pub fn normal(rng: &mut Stream) -> f64 {
    let (radius, turn): (f64, f64) = rng.r#gen();
    (-2.0 * libm::log(1.0 - radius)).sqrt() * libm::cos(std::f64::consts::TAU * turn)
}

/// A draw from the log-normal distribution with this median and this SD of the logarithm.
pub fn log_normal(rng: &mut Stream, median: f64, spread: f64) -> f64 {
    median * libm::exp(spread * normal(rng))
}
