//! Writing files whole, and the errors of the file system.

use std::fmt::Display;
use std::fs::{self, File};
use std::io;
use std::path::Path;

use curvestack_core::internal::readable;

use crate::{Error, Result};

/// What the name of an unfinished file begins with.
pub const DRAFT_PREFIX: &str = ".draft-";

pub fn unreadable(path: &Path, cause: impl Display) -> Error {
    Error::input(format!("cannot read {}: {cause}", path.display()))
}

pub fn unwritable(path: &Path, cause: impl Display) -> Error {
    Error::failure(format!("cannot write {}: {cause}", path.display()))
}

/// Writes a file that takes the place of any old one only once it is whole.
pub fn replace(path: &Path, write: impl FnOnce(&mut File) -> io::Result<()>) -> io::Result<()> {
    let mut draft = draft_in(folder_holding(path))?;
    write(draft.as_file_mut())?;
    Ok(draft.persist(path).map(drop)?)
}

/// The folder of a file, which for a bare name is the working folder.
pub fn folder_holding(file: &Path) -> &Path {
    file.parent().filter(|folder| *folder != Path::new("")).unwrap_or(Path::new("."))
}

/// A hidden file that vanishes unless it is persisted. Unlike other temporary files it heeds the
/// umask, so that colleagues can share the folder.
pub fn draft_in(folder: &Path) -> io::Result<tempfile::NamedTempFile> {
    fs::create_dir_all(folder)?;
    tempfile::Builder::new().prefix(DRAFT_PREFIX).make_in(folder, |path| File::create_new(path))
}

/// Refuses a job that needs more room in an existing folder than there is.
pub fn require_disk(bytes: f64, folder: &Path, remedy: &str) -> Result<()> {
    let room = fs4::available_space(folder).map_or(f64::INFINITY, |room| room as f64);
    if bytes <= room {
        return Ok(());
    }
    let [needed, room] = [bytes, room].map(readable);
    let folder = folder.display();
    let message = format!("this job needs {needed} of disk space in {folder}, and there is {room}");
    Err(Error::input(message).help(remedy))
}
