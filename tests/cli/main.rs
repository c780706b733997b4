//! Tests through the binary. Those under `shared` are ignored unless asked for: see `make test`.

mod bad_input;
mod caching;
mod formats;
mod learning;
mod outputs;
mod semi_metrics;
mod shared;
mod support;
mod surveys;
mod trajectories;
