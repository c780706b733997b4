//! Listing and trimming the cache.

use std::fs;
use std::io::ErrorKind;
use std::path::PathBuf;
use std::time::Duration;

use super::{Cache, DRAFT_PREFIX, Key, Section};
use crate::{Error, Result};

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

/// What [`Cache::prune`] removes.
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

impl Cache {
    /// What one section holds.
    pub fn usage(&self, section: Section) -> Usage {
        let entries = self.entries(section);
        Usage { entries: entries.len(), bytes: entries.iter().map(|entry| entry.bytes).sum() }
    }

    /// Removes entries and tells how much went. Files that are not the cache's own stay.
    pub fn prune(&self, rule: Prune) -> Result<Usage> {
        let mut entries: Vec<Entry> = Section::ALL.iter().flat_map(|&s| self.entries(s)).collect();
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
                return Err(Error::unwritable(&entry.path, cause));
            }
            removed.entries += 1;
            removed.bytes += entry.bytes;
        }
        Ok(removed)
    }

    fn entries(&self, section: Section) -> Vec<Entry> {
        let files = self.folder().and_then(|folder| fs::read_dir(folder.join(section.name())).ok());
        let entry = |file: fs::DirEntry| {
            let name = file.file_name().into_string().ok()?;
            let metadata = file.metadata().ok()?;
            let unused_for = metadata.modified().ok()?.elapsed().unwrap_or_default();
            let is_dead_draft = name.starts_with(DRAFT_PREFIX) && unused_for > DEAD_DRAFT;
            let entry = Entry { path: file.path(), bytes: metadata.len(), unused_for };
            (Key::is_name(&name) || is_dead_draft).then_some(entry)
        };
        files.into_iter().flatten().flatten().filter_map(entry).collect()
    }
}
