//! Text files, plain or gzipped, and the delimited tables in them.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use csv::StringRecord;
use encoding_rs::{Encoding, UTF_8};
use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::read::MultiGzDecoder;

use super::Rows;
use crate::data::limits::{self, Limit};
use crate::{Error, Result};

pub const DELIMITERS: [u8; 4] = *b",;\t|";

/// A reader that fails once it has given more than a limit.
pub struct Bounded<R> {
    inner: R,
    limit: Limit,
    /// The bytes given so far. Set it to 0 to grant the limit anew.
    pub used: usize,
}

impl<R> Bounded<R> {
    pub fn new(inner: R, limit: Limit) -> Self {
        Self { inner, limit, used: 0 }
    }
}

impl<R: Read> Read for Bounded<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.limit.check(self.used).map_err(io::Error::other)?;
        let count = self.inner.read(buffer)?;
        self.used += count;
        Ok(count)
    }
}

/// A file's text as UTF-8, limited to the length of one row until `used` is reset.
pub fn open_text(
    path: &Path,
    encoding: Option<&'static Encoding>,
) -> Result<Bounded<Box<dyn Read>>> {
    let unreadable = |cause| Error::unreadable(path, cause);
    let file = File::open(path).map_err(unreadable)?;
    let limit = limits::expanded_bytes(file.metadata().map_err(unreadable)?.len());
    let bytes: Box<dyn Read> = match path.extension() {
        Some(ending) if ending.eq_ignore_ascii_case("gz") => {
            Box::new(Bounded::new(MultiGzDecoder::new(file), limit))
        }
        _ => Box::new(file),
    };
    let text = DecodeReaderBytesBuilder::new()
        .encoding(Some(encoding.unwrap_or(UTF_8)))
        .bom_override(true)
        .strip_bom(true)
        .build(bytes);
    Ok(Bounded::new(Box::new(text), limits::ROW_BYTES))
}

/// Shows `visit` each line of a text file, trimmed, with its number. Errors get the line's place.
pub fn each_line(
    path: &Path,
    encoding: Option<&'static Encoding>,
    mut visit: impl FnMut(&str, u64) -> Result<ControlFlow<()>>,
) -> Result<()> {
    let (mut reader, mut text) = (BufReader::new(open_text(path, encoding)?), String::new());
    for line in 1.. {
        text.clear();
        reader.get_mut().used = 0;
        let is_end =
            reader.read_line(&mut text).map_err(|cause| Error::unreadable(path, cause))? == 0;
        if is_end
            || visit(text.trim(), line)
                .map_err(|error| error.at(format!("{}, line {line}", path.display())))?
                .is_break()
        {
            break;
        }
    }
    Ok(())
}

/// The rows of a CSV file or one of its kin.
pub struct Delimited {
    path: PathBuf,
    reader: csv::Reader<Bounded<Box<dyn Read>>>,
}

impl Delimited {
    pub fn open(path: &Path, delimiter: u8, encoding: Option<&'static Encoding>) -> Result<Self> {
        let reader = csv::ReaderBuilder::new()
            .delimiter(delimiter)
            .has_headers(false)
            .flexible(true)
            .buffer_capacity(1 << 16)
            .from_reader(open_text(path, encoding)?);
        Ok(Self { path: path.to_owned(), reader })
    }
}

impl Rows for Delimited {
    fn read(&mut self, record: &mut StringRecord) -> Result<Option<u64>> {
        self.reader.get_mut().used = 0;
        let line = self.reader.position().line();
        match self.reader.read_record(record) {
            Ok(found) => Ok(found.then_some(line)),
            Err(cause) => Err(Error::unreadable(&self.path, format!("line {line}: {cause}"))),
        }
    }
}
