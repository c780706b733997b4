//! What this machine has room for, so that a job that cannot fit is refused before it starts.

use std::path::Path;

use bytesize::ByteSize;

use crate::{Error, Result};

/// A number of bytes as people read it.
pub fn readable(bytes: f64) -> String {
    ByteSize(bytes as u64).display().si().to_string()
}

/// The memory that this process may use: the machine's, or less under a container's or the
/// shell's limit. `None` where the system does not tell.
pub fn memory() -> Option<u64> {
    let mut system = sysinfo::System::new().ok()?;
    system.refresh_memory_specifics(sysinfo::MemoryRefreshKind::nothing().with_ram());
    let container = system.cgroup_limits().map(|limits| limits.total_memory);
    #[cfg(unix)]
    let shell = rlimit::Resource::AS.get_soft().ok();
    #[cfg(not(unix))]
    let shell = None;
    [Some(system.total_memory()), container, shell].into_iter().flatten().filter(|&b| b > 0).min()
}

/// Refuses a job that needs more memory than there is.
pub fn require_memory(bytes: f64, remedy: &str) -> Result<()> {
    require(bytes, memory(), "memory", remedy)
}

/// Refuses a job that needs more room in an existing folder than there is.
pub fn require_disk(bytes: f64, folder: &Path, remedy: &str) -> Result<()> {
    let what = format!("disk space in {}", folder.display());
    require(bytes, fs4::available_space(folder).ok(), &what, remedy)
}

fn require(bytes: f64, room: Option<u64>, what: &str, remedy: &str) -> Result<()> {
    match room.map(|room| room as f64).filter(|&room| bytes > room) {
        None => Ok(()),
        Some(room) => {
            let needed = readable(bytes);
            let room = readable(room);
            Err(Error::input(format!("this job needs {needed} of {what}, and there is {room}"))
                .help(remedy))
        }
    }
}
