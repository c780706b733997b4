//! A folder of finished work, addressed by content.
//!
//! Entries are written atomically and carry a checksum, so any number of processes can share the
//! folder without a lock, and a damaged entry is simply computed again.

mod key;
mod upkeep;

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use serde::{Serialize, de::DeserializeOwned};

use crate::{Error, Result};
pub use key::{Key, Section};
pub use upkeep::{Prune, Usage};

const DRAFT_PREFIX: &str = ".draft-";
const CHECKSUM_BYTES: usize = 4;

/// Where finished work is kept.
#[derive(Debug, Clone)]
pub struct Cache {
    folder: Option<PathBuf>,
    /// The one section that is used, if not all are.
    only: Option<Section>,
}

impl Cache {
    /// The cache in `folder`, which is made when the first entry is written.
    pub fn at(folder: impl Into<PathBuf>) -> Self {
        Self { folder: Some(folder.into()), only: None }
    }

    /// A cache that keeps nothing.
    pub fn none() -> Self {
        Self { folder: None, only: None }
    }

    /// The same cache, for one kind of entry alone.
    pub(crate) fn only(&self, section: Section) -> Self {
        Self { only: Some(section), ..self.clone() }
    }

    /// The folder, unless this cache keeps nothing.
    pub fn folder(&self) -> Option<&Path> {
        self.folder.as_deref()
    }

    /// Whether there is an entry, sound or not.
    pub(crate) fn has(&self, key: Key) -> bool {
        self.path(key).is_some_and(|path| path.is_file())
    }

    /// The stored value, or else the computed one, which is then stored.
    pub(crate) fn remember<T: Serialize + DeserializeOwned>(
        &self,
        key: Key,
        compute: impl FnOnce() -> Result<T>,
    ) -> Result<T> {
        if let Some(value) = self.get(key) {
            return Ok(value);
        }
        let value = compute()?;
        self.write(key, &postcard::to_stdvec(&value).map_err(Error::failure)?)?;
        Ok(value)
    }

    /// The stored value, if there is a sound one.
    pub(crate) fn get<T: DeserializeOwned>(&self, key: Key) -> Option<T> {
        postcard::from_bytes(&self.read::<u8>(key)?).ok()
    }

    /// The stored numbers, if there are sound ones.
    pub(crate) fn read<T: bytemuck::Pod>(&self, key: Key) -> Option<Vec<T>> {
        let mut file = File::open(self.path(key)?).ok()?;
        let bytes = (file.metadata().ok()?.len() as usize).checked_sub(CHECKSUM_BYTES)?;
        let mut values = vec![T::zeroed(); bytes / size_of::<T>()];
        let mut stored = [0; CHECKSUM_BYTES];
        file.read_exact(&mut stored).ok()?;
        file.read_exact(bytemuck::cast_slice_mut(&mut values)).ok()?;
        // Pruning goes by last use. Someone else's entry cannot be touched, and that is harmless.
        file.set_modified(SystemTime::now()).ok();
        (stored == checksum(key, bytemuck::cast_slice(&values))).then_some(values)
    }

    /// Gives up an entry that has served its purpose. Pruning takes any that is left.
    pub(crate) fn forget(&self, key: Key) {
        self.path(key).and_then(|path| fs::remove_file(path).ok());
    }

    /// Stores numbers.
    pub(crate) fn write<T: bytemuck::Pod>(&self, key: Key, values: &[T]) -> Result<()> {
        let Some(path) = self.path(key) else { return Ok(()) };
        let bytes = bytemuck::cast_slice(values);
        let write = |file: &mut File| {
            file.write_all(&checksum(key, bytes))?;
            file.write_all(bytes)
        };
        replace(&path, write).map_err(|cause| {
            Error::unwritable(&path, cause).help("make room, or name another folder with --cache")
        })
    }

    fn path(&self, key: Key) -> Option<PathBuf> {
        let folder =
            self.folder().filter(|_| self.only.is_none_or(|only| only == key.section()))?;
        Some(folder.join(key.section().name()).join(key.to_string()))
    }
}

/// Writes a file that takes the place of any old one only once it is whole.
pub(crate) fn replace(
    path: &Path,
    write: impl FnOnce(&mut File) -> io::Result<()>,
) -> io::Result<()> {
    let mut draft = draft_in(folder_holding(path))?;
    write(draft.as_file_mut())?;
    Ok(draft.persist(path).map(drop)?)
}

/// The folder of a file, which for a bare name is the working folder.
pub(crate) fn folder_holding(file: &Path) -> &Path {
    file.parent().filter(|folder| *folder != Path::new("")).unwrap_or(Path::new("."))
}

/// A hidden file that vanishes unless it is persisted. Unlike other temporary files it heeds the
/// umask, so that colleagues can share the folder.
pub(crate) fn draft_in(folder: &Path) -> io::Result<tempfile::NamedTempFile> {
    fs::create_dir_all(folder)?;
    tempfile::Builder::new().prefix(DRAFT_PREFIX).make_in(folder, |path| File::create_new(path))
}

/// Covers the key too, so an entry under the wrong name is damaged.
fn checksum(key: Key, bytes: &[u8]) -> [u8; CHECKSUM_BYTES] {
    let mut hasher = crc32fast::Hasher::new();
    hasher.update(key.to_string().as_bytes());
    hasher.update(bytes);
    hasher.finalize().to_le_bytes()
}
