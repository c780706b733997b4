//! `cache list` and `cache prune`.

use std::time::Duration;

use crate::disk_cache::{DiskCache, Prune, Usage, subfolders};
use crate::{Error, Result};
use bytesize::ByteSize;

use super::arguments::CacheCommand;

pub fn execute(command: &CacheCommand, cache: Option<&DiskCache>) -> Result<String> {
    let missing = || Error::input("there is no cache folder").help("name one with --cache");
    let cache = cache.ok_or_else(missing)?;
    let describe = |usage: Usage| {
        format!("{} entries, {}", usage.entries, ByteSize(usage.bytes).display().si())
    };
    match *command {
        CacheCommand::List => {
            let line = |name| format!("  {name:<13} {}\n", describe(cache.usage(name)));
            let lines: String = subfolders().map(line).collect();
            Ok(format!("{}\n{lines}", cache.folder().display()))
        }
        CacheCommand::Prune { older_than, max_size, all } => {
            let unused_for = Duration::from_hours(if all { 0 } else { 24 * u64::from(older_than) });
            let removed = cache
                .prune(Prune { unused_for, down_to: max_size.map_or(u64::MAX, |size| size.0) })?;
            Ok(format!("removed {}\n", describe(removed)))
        }
    }
}
