//! How much one participant may send. Addresses play no part, so a classroom is no burst.

use std::collections::HashMap;
use std::sync::Mutex;
use std::time::{Duration, Instant};

/// The time that one event uses up: 5,000 pass in a second.
const PER_EVENT: Duration = Duration::from_micros(200);
/// How far a participant may run ahead of that: a backlog of 200,000 events.
const LEAD: Duration = Duration::from_secs(40);
/// A smaller batch counts as this many events.
const SMALLEST_BATCH: usize = 100;

/// For each participant, when all that they sent is paid for.
#[derive(Default)]
pub struct Throttle(Mutex<HashMap<String, Instant>>);

impl Throttle {
    pub fn admits(&self, participant: &str, events: usize) -> bool {
        let mut all = self.0.lock().expect("nothing here panics");
        let now = Instant::now();
        if all.len() == all.capacity() {
            all.retain(|_, paid| *paid > now);
            all.reserve(1024);
        }
        let paid = all.entry(participant.to_owned()).or_insert(now);
        let is_admitted = *paid <= now + LEAD;
        if is_admitted {
            *paid = now.max(*paid) + PER_EVENT * events.max(SMALLEST_BATCH) as u32;
        }
        is_admitted
    }
}
