//! Web surveys.

mod simulate;

pub use simulate::{Question, Simulation};
