//! Entries in memory, for a job that needs them twice and has no other store.

use std::collections::HashMap;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Mutex, MutexGuard};

use super::{Key, Store};
use crate::{Result, memory};

/// The entries take at most one part in so many of the memory. Later ones are not kept.
const MEMORY_PARTS: u64 = 4;

pub struct InMemory {
    entries: Mutex<HashMap<Key, Vec<u8>>>,
    /// The bytes that may still be written.
    room: AtomicU64,
}

impl InMemory {
    pub fn new() -> Self {
        let room = memory::limit().unwrap_or(u64::MAX) / MEMORY_PARTS;
        Self { entries: Mutex::default(), room: room.into() }
    }

    fn entries(&self) -> MutexGuard<'_, HashMap<Key, Vec<u8>>> {
        self.entries.lock().expect("nothing panics under the lock")
    }
}

impl Store for InMemory {
    fn size(&self, key: Key) -> Option<usize> {
        self.entries().get(&key).map(Vec::len)
    }

    fn read(&self, key: Key, bytes: &mut [u8]) -> bool {
        self.entries().get(&key).map(|entry| bytes.copy_from_slice(entry)).is_some()
    }

    fn write(&self, key: Key, bytes: &[u8]) -> Result<()> {
        let take = |room: u64| room.checked_sub(bytes.len() as u64);
        if self.room.fetch_update(Relaxed, Relaxed, take).is_ok() {
            self.entries().insert(key, bytes.to_vec());
        }
        Ok(())
    }

    fn remove(&self, key: Key) {
        self.entries().remove(&key);
    }
}
