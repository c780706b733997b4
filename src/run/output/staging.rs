//! Where new results wait until they are whole, and how they then take the place of the old.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use tempfile::TempDir;

use super::record::RECORD;
use super::{MANIFEST, files_in};

const PREFIX: &str = ".staging-";
const LOCK: &str = ".lock";

/// A hidden folder that vanishes with this value, or at the next run if this one is killed.
pub struct Staging {
    /// The folder of results, with links resolved.
    target: PathBuf,
    /// Held while the folder is in use, so that other runs can tell it from a leftover.
    _lock: File,
    folder: TempDir,
}

impl Staging {
    /// Beside the target where the two can swap places, and otherwise inside it.
    pub fn new(target: &Path) -> io::Result<Self> {
        let target = target.canonicalize()?;
        target.ancestors().take(2).for_each(remove_leftovers);
        let holds_working_folder =
            Path::new(".").canonicalize().is_ok_and(|own| own.starts_with(&target));
        let parent = target.parent().filter(|_| !holds_working_folder);
        let beside = parent.and_then(|parent| Self::within(parent, &target).ok());
        beside
            .filter(|beside| are_alike(&beside.files(), &target))
            .map_or_else(|| Self::within(&target, &target), Ok)
    }

    fn within(parent: &Path, target: &Path) -> io::Result<Self> {
        let folder = tempfile::Builder::new().prefix(PREFIX).tempdir_in(parent)?;
        let lock = tempfile::NamedTempFile::new_in(&folder)?;
        // Where a file system has no locks, leftovers stay, which is harmless.
        lock.as_file().try_lock().ok();
        let staging = Self {
            target: target.to_owned(),
            _lock: lock.persist(folder.path().join(LOCK))?,
            folder,
        };
        fs::create_dir(staging.files())?;
        Ok(staging)
    }

    /// The folder to write the new files in.
    pub fn files(&self) -> PathBuf {
        self.folder.path().join("files")
    }

    /// Removes the `old` files from the target, and puts the new ones there. All others stay.
    pub fn commit(self, old: &BTreeSet<PathBuf>) -> io::Result<()> {
        let new = BTreeSet::from_iter(files_in(&self.files()));
        self.swap(old, &new).or_else(|_| self.move_each(old, &new))
    }

    /// One step that no kill can cut in two. Not every folder or file system allows it.
    fn swap(&self, old: &BTreeSet<PathBuf>, new: &BTreeSet<PathBuf>) -> io::Result<()> {
        if self.folder.path().starts_with(&self.target) {
            return Err(io::ErrorKind::Unsupported.into());
        }
        self.link_others(Path::new(""), old, new)?;
        fs::set_permissions(self.files(), self.target.metadata()?.permissions())?;
        exchange(&self.files(), &self.target)
    }

    /// Links the files that stay into the new folder. Fails at a subfolder that holds no results.
    fn link_others(
        &self,
        subfolder: &Path,
        old: &BTreeSet<PathBuf>,
        new: &BTreeSet<PathBuf>,
    ) -> io::Result<()> {
        for entry in fs::read_dir(self.target.join(subfolder))? {
            let entry = entry?;
            let path = subfolder.join(entry.file_name());
            let kind = entry.file_type()?;
            if kind.is_dir() && old.union(new).any(|file| file.starts_with(&path)) {
                self.link_others(&path, old, new)?;
            } else if !kind.is_file() {
                return Err(io::ErrorKind::Unsupported.into());
            } else if !old.contains(&path) && !new.contains(&path) {
                fs::create_dir_all(self.files().join(subfolder))?;
                fs::hard_link(entry.path(), self.files().join(&path))?;
            }
        }
        Ok(())
    }

    /// All old files go before the first new one comes, so two runs' files never stand together. The
    /// manifest goes first and comes last, so a folder that has one is whole.
    fn move_each(&self, old: &BTreeSet<PathBuf>, new: &BTreeSet<PathBuf>) -> io::Result<()> {
        let in_order = |files: &BTreeSet<PathBuf>| {
            let mut files = Vec::from_iter(files.iter().cloned());
            files.sort_by_key(|file| (file != Path::new(RECORD), file == Path::new(MANIFEST)));
            files
        };
        for folder in new.iter().filter_map(|file| file.parent()) {
            fs::create_dir_all(self.target.join(folder))?;
        }
        in_order(old).iter().rev().try_for_each(|file| fs::remove_file(self.target.join(file)))?;
        in_order(new)
            .iter()
            .try_for_each(|file| fs::rename(self.files().join(file), self.target.join(file)))
    }
}

impl Drop for Staging {
    /// The files go before the lock, without which the next run would not know them for a leftover.
    fn drop(&mut self) {
        fs::remove_dir_all(self.files()).ok();
    }
}

/// Whether two folders are on one file system, and have the same owner and group.
#[cfg(unix)]
fn are_alike(a: &Path, b: &Path) -> bool {
    use std::os::unix::fs::MetadataExt;
    let [a, b] =
        [a, b].map(|folder| folder.metadata().ok().map(|own| (own.dev(), own.uid(), own.gid())));
    a == b
}

#[cfg(not(unix))]
fn are_alike(_: &Path, _: &Path) -> bool {
    false
}

#[cfg(any(target_os = "linux", target_os = "macos"))]
fn exchange(a: &Path, b: &Path) -> io::Result<()> {
    use rustix::fs::{CWD, RenameFlags, renameat_with};
    Ok(renameat_with(CWD, a, CWD, b, RenameFlags::EXCHANGE)?)
}

#[cfg(not(any(target_os = "linux", target_os = "macos")))]
fn exchange(_: &Path, _: &Path) -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}

/// Removes the staging folders of runs that were killed.
fn remove_leftovers(folder: &Path) {
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        let is_staging = entry.file_name().to_string_lossy().starts_with(PREFIX);
        let is_free = || {
            let lock = File::options().write(true).open(entry.path().join(LOCK));
            lock.is_ok_and(|lock| lock.try_lock().is_ok())
        };
        if is_staging && is_free() {
            fs::remove_dir_all(entry.path()).ok();
        }
    }
}
