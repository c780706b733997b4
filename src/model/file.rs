//! The model file: a line that names it, a format version, a SHA-256, and the model in CBOR.
//!
//! CBOR names every field, so a later format can add some and still read these files.

use std::fs::File;
use std::io::{self, Read, Write};
use std::path::Path;

use serde::Serialize;
use serde::de::DeserializeOwned;
use sha2::{Digest, Sha256};

use crate::Result;
use crate::files::{unreadable, unwritable};

const MARK: &[u8] = b"curvestack model\n";
const FORMAT: u32 = 3;

/// Replaces the file only once the new one is whole.
pub fn write(path: &Path, model: &impl Serialize) -> Result<()> {
    let write = |file: &mut File| {
        let mut payload = Vec::new();
        ciborium::into_writer(model, &mut payload).map_err(io::Error::other)?;
        [MARK, &FORMAT.to_le_bytes(), &Sha256::digest(&payload), &payload]
            .iter()
            .try_for_each(|part| file.write_all(part))?;
        file.sync_all()
    };
    crate::files::replace(path, write).map_err(|cause| unwritable(path, cause))
}

/// Whether a file begins as a model does.
pub fn is_model(path: &Path) -> io::Result<bool> {
    let mut start = Vec::new();
    File::open(path)?.take(MARK.len() as u64).read_to_end(&mut start)?;
    Ok(start == MARK)
}

pub fn read<T: DeserializeOwned>(path: &Path) -> Result<T> {
    if !is_model(path).map_err(|cause| unreadable(path, cause))? {
        return Err(
            unreadable(path, "it is not a curvestack model").help("`curvestack train` makes one")
        );
    }
    let bytes = std::fs::read(path).map_err(|cause| unreadable(path, cause))?;
    let damaged =
        || unreadable(path, "the model is damaged").help("copy it again, or train it anew");
    let (format, rest) = bytes[MARK.len()..].split_first_chunk().ok_or_else(damaged)?;
    let format = u32::from_le_bytes(*format);
    if format > FORMAT {
        return Err(unreadable(
            path,
            format!("the model is in format {format}, newer than this version's {FORMAT}"),
        )
        .help("upgrade curvestack"));
    }
    let (_, payload) = rest
        .split_at_checked(32)
        .filter(|(stored, payload)| format > 0 && **stored == Sha256::digest(payload)[..])
        .ok_or_else(damaged)?;
    ciborium::from_reader(payload).map_err(|_| damaged())
}
