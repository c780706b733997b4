//! Listing and trimming the cache.

use std::fs;
use std::io::ErrorKind;
use std::path::PathBuf;
use std::time::Duration;

use super::{DiskCache, is_entry_name, subfolders};
use crate::Result;
use crate::files::{DRAFT_PREFIX, unwritable};

/// A draft this old was left by a run that died.
const DEAD_DRAFT: Duration = Duration::from_secs(3600);

/// A number of entries and their size.
#[derive(Debug, Clone, Copy, Default)]
pub struct Usage {
    /// The number of entries.
    pub entries: usize,
    /// Their total size.
    pub bytes: u64,
}

/// What [`DiskCache::prune`] removes.
#[derive(Debug, Clone, Copy)]
pub struct Prune {
    /// Entries that were not used for this long.
    pub unused_for: Duration,
    /// The least recently used entries, until this many bytes are left.
    pub down_to: u64,
}

struct Entry {
    path: PathBuf,
    bytes: u64,
    unused_for: Duration,
}

impl DiskCache {
    /// What one subfolder holds.
    pub fn usage(&self, subfolder: &str) -> Usage {
        let entries = self.entries(subfolder);
        Usage { entries: entries.len(), bytes: entries.iter().map(|entry| entry.bytes).sum() }
    }

    /// Removes entries and tells how much went. Files that are not the cache's own stay.
    pub fn prune(&self, rule: Prune) -> Result<Usage> {
        let mut entries: Vec<Entry> = subfolders().flat_map(|name| self.entries(name)).collect();
        entries.sort_by_key(|entry| entry.unused_for);
        let mut newer_bytes = 0;
        let mut removed = Usage::default();
        for entry in entries {
            newer_bytes += entry.bytes;
            if entry.unused_for < rule.unused_for && newer_bytes <= rule.down_to {
                continue;
            }
            if let Err(cause) = fs::remove_file(&entry.path)
                && cause.kind() != ErrorKind::NotFound
            {
                return Err(unwritable(&entry.path, cause));
            }
            removed.entries += 1;
            removed.bytes += entry.bytes;
        }
        Ok(removed)
    }

    fn entries(&self, subfolder: &str) -> Vec<Entry> {
        let files = fs::read_dir(self.folder().join(subfolder));
        let entry = |file: fs::DirEntry| {
            let name = file.file_name().into_string().ok()?;
            let metadata = file.metadata().ok()?;
            let unused_for = metadata.modified().ok()?.elapsed().unwrap_or_default();
            let is_dead_draft = name.starts_with(DRAFT_PREFIX) && unused_for > DEAD_DRAFT;
            let entry = Entry { path: file.path(), bytes: metadata.len(), unused_for };
            (is_entry_name(&name) || is_dead_draft).then_some(entry)
        };
        files.into_iter().flatten().flatten().filter_map(entry).collect()
    }
}
