//! `cache list` and `cache prune`.

use std::time::Duration;

use bytesize::ByteSize;
use curvestack::Result;
use curvestack::cache::{Cache, Prune, Section, Usage};

use super::arguments::CacheCommand;

pub fn execute(command: &CacheCommand, cache: &Cache) -> Result<String> {
    let describe = |usage: Usage| {
        format!("{} entries, {}", usage.entries, ByteSize(usage.bytes).display().si())
    };
    match *command {
        CacheCommand::List => {
            let folder =
                cache.folder().map_or("no cache folder".into(), |folder| folder.to_string_lossy());
            let sections = Section::ALL.map(|section| {
                format!("  {:<13} {}\n", section.name(), describe(cache.usage(section)))
            });
            Ok(format!("{folder}\n{}", sections.concat()))
        }
        CacheCommand::Prune { older_than, max_size, all } => {
            let unused_for = Duration::from_hours(if all { 0 } else { 24 * u64::from(older_than) });
            let removed = cache
                .prune(Prune { unused_for, down_to: max_size.map_or(u64::MAX, |size| size.0) })?;
            Ok(format!("removed {}\n", describe(removed)))
        }
    }
}
