//! JSON: an array of records, or one record after another.

use std::collections::BTreeMap;
use std::io::Read;
use std::path::Path;

use csv::StringRecord;
use encoding_rs::Encoding;
use itertools::Itertools;
use serde_json::value::RawValue;

use super::{Rows, open_text};
use crate::Result;
use crate::data::limits;
use crate::files::unreadable;

type Record = BTreeMap<String, Box<RawValue>>;

/// Whether a file that begins so holds JSON records.
pub fn begins(start: &[u8]) -> bool {
    let mut signs = start.iter().filter(|byte| byte.is_ascii_graphic());
    matches!(
        (signs.next(), signs.next()),
        (Some(b'['), Some(b'{' | b'[')) | (Some(b'{'), Some(b'"'))
    )
}

pub fn open(path: &Path, encoding: Option<&'static Encoding>) -> Result<Box<dyn Rows>> {
    let mut reader = open_text(path, encoding)?;
    let mut bytes = Vec::new();
    while reader
        .by_ref()
        .take(1 << 20)
        .read_to_end(&mut bytes)
        .map_err(|cause| unreadable(path, cause))?
        > 0
    {
        reader.used = 0;
    }
    let text = serde_json::Deserializer::from_slice(&bytes);
    // A server that saves each participant's data by itself leaves several arrays in a row.
    let records: serde_json::Result<Vec<Record>> = match bytes.trim_ascii_start().first() {
        Some(b'[') => text.into_iter::<Vec<Record>>().flatten_ok().collect(),
        _ => text.into_iter().collect(),
    };
    let records = records.map_err(|cause| {
        unreadable(path, cause).help("the file must hold a list of records, one for each row")
    })?;
    let names = records.iter().flat_map(Record::keys).unique().cloned().collect_vec();
    limits::COLUMNS.check(names.len()).map_err(|error| error.at(path.display()))?;
    let header = StringRecord::from(names.clone());
    let path = path.to_owned();
    let row = move |(line, record): (u64, Record)| {
        let cell = |name: &String| {
            record.get(name).map_or(String::new(), |raw| {
                serde_json::from_str(raw.get()).unwrap_or_else(|_| raw.get().to_owned())
            })
        };
        let row: StringRecord = names.iter().map(cell).collect();
        limits::ROW_BYTES
            .check(row.as_slice().len())
            .map_err(|error| error.at(format!("{}, record {line}", path.display())))?;
        Ok((line, row))
    };
    Ok(Box::new([Ok((0, header))].into_iter().chain((1..).zip(records).map(row))))
}
