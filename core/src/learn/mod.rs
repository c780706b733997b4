//! Weak learners, super-learners and the selection of members.
//!
//! This module knows matrices and labels, not files. All of it learns from a [`Problem`], which
//! holds no label of a test row, so none can leak.

pub(crate) mod calibrate;
mod problem;
pub mod select;
pub mod stack;
pub(crate) mod trees;
pub mod weak;

use calibrate::Calibration;
pub use problem::{Objective, Probabilities, Problem, Split, class_shares, replace_lone};
