//! Recording pointer movement in a live survey, and rating its replays.

mod batch;
mod export;
mod rate;
mod replay;
mod serve;
mod server;
mod store;
mod throttle;

pub use export::export;
pub use rate::rate;
pub use server::{ServerSettings, collect};
pub use store::erase;
