//! How much memory there is, so that a job that cannot fit is refused before it starts.

use bytesize::ByteSize;

use crate::{Error, ErrorKind, Result};

/// A number of bytes as people read it.
pub fn readable(bytes: f64) -> String {
    ByteSize(bytes as u64).display().si().to_string()
}

/// The memory that this process may use: the machine's, or less under a container's or the
/// shell's limit. `None` where the system does not tell.
pub fn limit() -> Option<u64> {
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
pub fn require(bytes: f64, remedy: &str) -> Result<()> {
    match limit().filter(|&limit| bytes > limit as f64) {
        None => Ok(()),
        Some(available) => {
            let [needed, room] = [bytes, available as f64].map(readable);
            let message = format!("this job needs {needed} of memory, and there is {room}");
            let kind = ErrorKind::Memory { needed: bytes as u64, available };
            Err(Error::new(kind, message).help(remedy))
        }
    }
}
