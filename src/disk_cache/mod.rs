//! A folder of finished work, addressed by content.
//!
//! Entries are written atomically and carry a checksum, so any number of processes can share the
//! folder without a lock, and a damaged entry is simply computed again.

mod upkeep;

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use curvestack_core::internal::{Category, Key, Store, digest};
use serde::Serialize;

use crate::Result;
use crate::files::{replace, unwritable};
pub use upkeep::{Prune, Usage};

const CHECKSUM_BYTES: usize = 4;
/// The subfolder for data files, each under its own SHA-256.
pub const DOWNLOADS: &str = "downloads";

/// The cache in a folder, which is made when the first entry is written.
#[derive(Debug, Clone)]
pub struct DiskCache(PathBuf);

/// The names of the cache's subfolders.
pub fn subfolders() -> impl Iterator<Item = &'static str> {
    Category::ALL.into_iter().map(Category::name).chain([DOWNLOADS])
}

/// A name for some content, which changes with the code and with the versions of its dependencies.
pub fn versioned_name(content: &impl Serialize) -> String {
    digest(&(env!("CODE_DIGEST"), content)).map(|byte| format!("{byte:02x}")).concat()
}

/// Whether a file name could be an entry's.
fn is_entry_name(name: &str) -> bool {
    name.len() == 64 && name.bytes().all(|byte| byte.is_ascii_hexdigit())
}

impl DiskCache {
    pub fn at(folder: impl Into<PathBuf>) -> Self {
        Self(folder.into())
    }

    pub fn folder(&self) -> &Path {
        &self.0
    }

    fn path(&self, key: Key) -> PathBuf {
        self.0.join(key.category().name()).join(versioned_name(&key))
    }
}

impl Store for DiskCache {
    fn size(&self, key: Key) -> Option<usize> {
        let metadata = self.path(key).metadata().ok().filter(|metadata| metadata.is_file())?;
        (metadata.len() as usize).checked_sub(CHECKSUM_BYTES)
    }

    fn read(&self, key: Key, bytes: &mut [u8]) -> bool {
        let mut stored = [0; CHECKSUM_BYTES];
        let mut read = || -> io::Result<()> {
            let mut file = File::open(self.path(key))?;
            // Pruning goes by last use. Someone else's entry cannot be touched, and that is harmless.
            file.set_modified(SystemTime::now()).ok();
            file.read_exact(&mut stored)?;
            file.read_exact(bytes)
        };
        read().is_ok() && stored == checksum(key, bytes)
    }

    fn write(&self, key: Key, bytes: &[u8]) -> Result<()> {
        let path = self.path(key);
        let write = |file: &mut File| {
            file.write_all(&checksum(key, bytes))?;
            file.write_all(bytes)
        };
        replace(&path, write).map_err(|cause| {
            unwritable(&path, cause).help("make room, or name another folder with --cache")
        })
    }

    /// Pruning takes an entry that cannot be removed now.
    fn remove(&self, key: Key) {
        fs::remove_file(self.path(key)).ok();
    }
}

/// Covers the name too, so an entry under the wrong one is damaged.
fn checksum(key: Key, bytes: &[u8]) -> [u8; CHECKSUM_BYTES] {
    let mut hasher = crc32fast::Hasher::new();
    hasher.update(versioned_name(&key).as_bytes());
    hasher.update(bytes);
    hasher.finalize().to_le_bytes()
}
