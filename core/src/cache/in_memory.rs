//! Entries in memory, for a job that needs them twice and has no other store.

use std::collections::HashMap;
use std::sync::{Mutex, MutexGuard};

use super::{Key, Store};
use crate::{Result, memory};

/// The entries take at most one part in so many of the memory. Later ones are not kept.
const MEMORY_PARTS: u64 = 4;

#[derive(Default)]
pub struct InMemory(Mutex<HashMap<Key, Vec<u8>>>);

impl InMemory {
    fn entries(&self) -> MutexGuard<'_, HashMap<Key, Vec<u8>>> {
        self.0.lock().expect("nothing panics under the lock")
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
        let mut entries = self.entries();
        let total = entries.values().map(Vec::len).sum::<usize>() + bytes.len();
        if memory::limit().is_none_or(|limit| total as u64 <= limit / MEMORY_PARTS) {
            entries.insert(key, bytes.to_vec());
        }
        Ok(())
    }

    fn remove(&self, key: Key) {
        self.entries().remove(&key);
    }
}
