//! Tests through the binary. Those under `shared` are ignored unless asked for: see `make test`.

mod bad_input;
mod caching;
mod containers;
mod findings;
mod formats;
mod fuzz;
mod init;
mod learning;
mod limits;
mod models;
mod outputs;
mod semi_metrics;
mod shared;
mod support;
mod surveys;
mod trajectories;
