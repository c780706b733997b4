//! A folder of results that changes only when the new ones are whole.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use serde::Serialize;
use tempfile::TempDir;

use crate::dataset::DatasetSettings;
use crate::report::{self, Table, file_name};
use crate::work::Work;
use crate::{Error, Result};

const STAGING_PREFIX: &str = ".staging-";
const LOCK: &str = ".lock";

/// The subfolder for a dataset's files. It has no dot, so it is no table's name.
pub fn folder_of(dataset: &DatasetSettings) -> PathBuf {
    let name = file_name(&dataset.name);
    let is_like_a_table = [".md", ".csv", ".tex", ".json", ".html"]
        .iter()
        .any(|end| name.to_lowercase().ends_with(end));
    if is_like_a_table { name.replace('.', "%2E") } else { name }.into()
}

/// Makes a folder, and fails with bad input unless files can be written in it.
pub fn require_writable(folder: &Path, option: &str) -> Result<()> {
    fs::create_dir_all(folder).and_then(|()| tempfile::tempfile_in(folder)).map(drop).map_err(
        |cause| {
            Error::input(format!("cannot write in {}: {cause}", folder.display()))
                .help(format!("name another folder with {option}"))
        },
    )
}

/// Files wait in a hidden subfolder until [`Output::commit`] moves them into place.
pub struct Output {
    folder: PathBuf,
    /// Held while the staging folder is in use, so that other runs can tell it from a leftover.
    _lock: File,
    staging: TempDir,
    files: Mutex<Vec<PathBuf>>,
}

impl Output {
    pub fn open(folder: &Path) -> Result<Self> {
        require_writable(folder, "--out")?;
        remove_leftovers(folder);
        let open = || -> io::Result<Self> {
            let staging = tempfile::Builder::new().prefix(STAGING_PREFIX).tempdir_in(folder)?;
            let lock = tempfile::NamedTempFile::new_in(&staging)?;
            // Where a file system has no locks, leftovers stay, which is harmless.
            lock.as_file().try_lock().ok();
            let lock = lock.persist(staging.path().join(LOCK))?;
            Ok(Self { folder: folder.to_owned(), _lock: lock, staging, files: Mutex::default() })
        };
        open().map_err(|cause| Error::unwritable(folder, cause))
    }

    /// Writes a file, whose path is relative to the folder.
    pub fn write(
        &self,
        path: impl AsRef<Path>,
        content: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> Result<()> {
        let (path, staged) = (path.as_ref(), self.staging.path().join(&path));
        let write = || -> io::Result<()> {
            fs::create_dir_all(staged.parent().expect("it is inside the staging folder"))?;
            let mut file = BufWriter::new(File::create(&staged)?);
            content(&mut file)?;
            file.flush()
        };
        write().map_err(|cause| Error::unwritable(&self.folder.join(path), cause))?;
        self.files.lock().expect("pushing does not panic").push(path.to_owned());
        Ok(())
    }

    pub fn text(&self, path: impl AsRef<Path>, text: &str) -> Result<()> {
        self.write(path, |file| file.write_all(text.as_bytes()))
    }

    pub fn csv(&self, path: impl AsRef<Path>, table: &Table) -> Result<()> {
        self.write(path, |file| report::csv(table, file))
    }

    /// Writes tables for print as Markdown and LaTeX, and the same figures as records in CSV.
    pub fn tables(&self, stem: &Path, printed: &[Table], records: &Table) -> Result<()> {
        self.text(stem.with_extension("md"), &report::markdown(printed))?;
        self.text(stem.with_extension("tex"), &report::latex(printed))?;
        self.csv(stem.with_extension("csv"), records)
    }

    pub fn json(&self, path: impl AsRef<Path>, value: &impl Serialize) -> Result<()> {
        let mut value = serde_json::to_value(value).map_err(Error::failure)?;
        drop_unset(&mut value);
        self.text(path, &format!("{value:#}\n"))
    }

    /// Adds `run.json`, and moves all files into place. Other files in the folder stay.
    pub fn commit(self, work: &Work) -> Result<()> {
        self.json("run.json", &work.ledger())?;
        let files = self.files.into_inner().expect("pushing does not panic");
        // What can go wrong goes wrong before the first file is replaced.
        for target in files.iter().map(|file| self.folder.join(file)) {
            let parent = target.parent().expect("it is inside the folder");
            fs::create_dir_all(parent).map_err(|cause| Error::unwritable(parent, cause))?;
            if target.is_dir() {
                return Err(Error::unwritable(&target, "it is a folder"));
            }
        }
        files.iter().try_for_each(|file| {
            let target = self.folder.join(file);
            fs::rename(self.staging.path().join(file), &target)
                .map_err(|cause| Error::unwritable(&target, cause))
        })
    }
}

/// Leaves out the keys that have no value, as a spec would.
pub fn drop_unset(value: &mut serde_json::Value) {
    use serde_json::Value::{Array, Null, Object};
    match value {
        Array(entries) => entries.iter_mut().for_each(drop_unset),
        Object(entries) => {
            let is_unset = |v: &serde_json::Value| {
                *v == Null || *v == Array(Vec::new()) || *v == Object(Default::default())
            };
            entries.retain(|_, value| !is_unset(value));
            entries.values_mut().for_each(drop_unset);
        }
        _ => {}
    }
}

/// Removes the staging folders of runs that were killed.
fn remove_leftovers(folder: &Path) {
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        let is_staging = entry.file_name().to_string_lossy().starts_with(STAGING_PREFIX);
        let is_free = || {
            File::options()
                .write(true)
                .open(entry.path().join(LOCK))
                .is_ok_and(|lock| lock.try_lock().is_ok())
        };
        if is_staging && is_free() {
            fs::remove_dir_all(entry.path()).ok();
        }
    }
}
