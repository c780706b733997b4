//! A table that is read row by row, whatever file holds it.

mod header;
mod json;
mod parquet;
mod r;
mod text;
mod xlsx;

use std::path::Path;
use std::sync::Arc;

use csv::StringRecord;
use curvestack_core::internal::{excerpt, list};

use super::limits;
use super::number::{Decimal, Numbers};
use super::{Column, Place, Request};
use crate::files::unreadable;
use crate::{Error, Result};
use header::Header;
pub use header::loosely;
pub use text::{each_line, first_bytes, open_text};

/// A column that every table has unless it has its own: the file's name without its endings.
pub const FILE_COLUMN: &str = "file";

/// The rows of one kind of file, from the top.
trait Rows {
    /// Reads the next row into `record` and tells its line, or `None` at the end.
    fn read(&mut self, record: &mut StringRecord) -> Result<Option<u64>>;
}

/// Rows that a container makes one by one, each with its line.
impl<I: Iterator<Item = Result<(u64, StringRecord)>>> Rows for I {
    fn read(&mut self, record: &mut StringRecord) -> Result<Option<u64>> {
        let Some((line, next)) = self.next().transpose()? else { return Ok(None) };
        *record = next;
        Ok(Some(line))
    }
}

/// A header and the row that is being read.
pub struct Table {
    rows: Box<dyn Rows>,
    pub header: Vec<String>,
    pub row: Row,
    pub numbers: Numbers,
    /// Whether a row may have more or fewer cells than the header.
    pub shape: Width,
    /// The names of the columns that were added to the file's.
    added: Vec<String>,
    /// The cells that each row has before the header's first; known from the first row.
    row_names: Option<usize>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Width {
    Even,
    MayEndEarly,
    Any,
}

/// One row of a [`Table`].
pub struct Row {
    record: StringRecord,
    skipped: usize,
    added: Vec<String>,
    pub place: Place,
}

impl Row {
    /// Added columns are numbered from here.
    const ADDED: usize = usize::MAX / 2;

    /// Every cell of the file, a row name included.
    pub fn whole(&self) -> impl Iterator<Item = &str> {
        self.record.iter().map(str::trim)
    }

    /// The text of a cell, without spaces around it.
    #[inline]
    pub fn cell(&self, column: usize) -> &str {
        match column.checked_sub(Self::ADDED) {
            Some(added) => &self.added[added],
            None => self.record.get(column + self.skipped).unwrap_or("").trim(),
        }
    }

    /// Fills in a column that was added.
    pub fn set(&mut self, column: usize, text: impl ToString) {
        self.added[column - Self::ADDED] = text.to_string();
    }
}

impl Table {
    /// Opens a file of any kind that holds a table, and moves past the header: the row that names
    /// most of the request's columns.
    pub fn open(path: &Path, request: &Request) -> Result<Self> {
        let wanted: Vec<String> = request.column_names().map(loosely).collect();
        let sheet = request.table.as_deref();
        let top = Header::default();
        let (rows, header, usual) = match first_bytes(path)?.trim_ascii_start() {
            [b'P', b'K', 3, 4, ..] => xlsx::open(path, sheet, &wanted)
                .map(|(rows, header)| (rows, header, Decimal::Point))?,
            [b'P', b'A', b'R', b'1', ..] => (parquet::open(path)?, top, Decimal::Point),
            [b'R', b'D', b'X', _, b'\n', ..] | [b'X', b'\n', 0, ..] => {
                (r::open(path, sheet, &wanted)?, top, Decimal::Point)
            }
            [0xd0, 0xcf, 0x11, 0xe0, ..] => {
                return Err(
                    unreadable(path, "this is Excel's old format").help("save it as .xlsx or .csv")
                );
            }
            start if json::begins(start) => {
                (json::open(path, request.encoding)?, top, Decimal::Point)
            }
            _ => text::open(path, request.encoding, &wanted)?,
        };
        Self::new(path, rows, header, request.numbers(usual))
    }

    /// A table of records that are at hand, the header first.
    #[cfg(feature = "collect")]
    pub fn of_records(path: &Path, records: Vec<StringRecord>, request: &Request) -> Result<Self> {
        Self::new(
            path,
            Box::new((0..).zip(records).map(Ok)),
            Header::default(),
            request.numbers(Decimal::Point),
        )
    }

    fn new(path: &Path, mut rows: Box<dyn Rows>, header: Header, numbers: Numbers) -> Result<Self> {
        let mut record = StringRecord::new();
        let mut line = None;
        for _ in 0..=header.position() {
            line = rows.read(&mut record)?;
        }
        let line = line.ok_or_else(|| Error::input(format!("{} is empty", path.display())))?;
        let place = Place { file: Arc::from(path), line };
        limits::COLUMNS.check(record.len()).map_err(|error| error.at(&place))?;
        let header = record.iter().map(|name| name.trim().to_owned()).collect();
        let row = Row { record, skipped: 0, added: Vec::new(), place };
        let mut table = Self {
            rows,
            header,
            row,
            numbers,
            shape: Width::Even,
            added: Vec::new(),
            row_names: None,
        };
        if !table.header.iter().any(|name| loosely(name) == FILE_COLUMN) {
            let column = table.add_column(FILE_COLUMN);
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            table.row.set(
                column,
                Path::new(name.trim_end_matches(".gz")).file_stem().unwrap_or_default().display(),
            );
        }
        Ok(table)
    }

    /// Adds a column for a layout to fill in. It hides any of the file's that has its name.
    pub fn add_column(&mut self, name: &str) -> usize {
        self.added.push(name.to_owned());
        self.row.added.push(String::new());
        Row::ADDED + self.added.len() - 1
    }

    /// The position of a column. Letter case, spaces and punctuation count only to break a tie.
    pub fn find(&self, column: &Column) -> Result<usize> {
        let is_alike = |name: &String| !name.is_empty() && loosely(name) == loosely(&column.name);
        if let Some(added) = self.added.iter().position(is_alike) {
            return Ok(Row::ADDED + added);
        }
        let mut found: Vec<usize> =
            (0..self.header.len()).filter(|&at| is_alike(&self.header[at])).collect();
        if found.iter().any(|&at| self.header[at] == column.name) {
            found.retain(|&at| self.header[at] == column.name);
        }
        let error = match found[..] {
            [position] => return Ok(position),
            [] => Error::unknown(
                "column",
                &column.name,
                &self
                    .header
                    .iter()
                    .chain(&self.added)
                    .filter(|name| !name.is_empty())
                    .collect::<Vec<_>>(),
            ),
            _ => Error::input(format!("several columns are called `{}`", excerpt(&column.name)))
                .help("rename all but one"),
        };
        Err(error.at(&self.row.place).key(column.key))
    }

    /// The position of a column that a layout is known by.
    pub fn find_own(&self, name: &str) -> Result<usize> {
        self.find(&Column { key: "layout", name: name.to_owned() })
    }

    /// Moves to the next row that holds data. At the end, answers `false`.
    pub fn advance(&mut self) -> Result<bool> {
        while let Some(line) = self.rows.read(&mut self.row.record)? {
            self.row.place.line = line;
            let is_comment = self.row.record.len() == 1
                && self.row.record[0].starts_with('#')
                && self.header.len() > 1;
            if !is_comment
                && !self.row.whole().all(str::is_empty)
                && !self.row.whole().eq(&self.header)
            {
                return self.check_width().map(|()| true);
            }
        }
        self.numbers.finish().map_err(|error| error.at(self.row.place.file.display()))?;
        Ok(false)
    }

    fn check_width(&mut self) -> Result<()> {
        let record = &self.row.record;
        let columns = self.header.len();
        let is_even = self.shape == Width::Even;
        let has_data_past = |end| record.iter().skip(end).any(|cell| !cell.trim().is_empty());
        // R's `write.table` gives the row names no header cell.
        let skipped = *self.row_names.get_or_insert_with(|| {
            usize::from(is_even && record.len() == columns + 1 && has_data_past(columns))
        });
        self.row.skipped = skipped;
        let width = columns + skipped;
        let named =
            || self.header.iter().rposition(|name| !name.is_empty()).map_or(0, |last| last + 1);
        let is_short = is_even && record.len() < width && record.len() < named() + skipped;
        if is_short || (self.shape != Width::Any && record.len() > width && has_data_past(width)) {
            return Err(Error::input(format!("expected {width} cells, found {}", record.len()))
                .at(&self.row.place)
                .help("a cell that holds the delimiter must stand in double quotes; remove any note below the table"));
        }
        Ok(())
    }
}

/// A list as the `lists` layout reads it.
fn list_cell(entries: impl Iterator<Item = String>) -> String {
    format!("[{}]", entries.collect::<Vec<_>>().join(","))
}

/// Of a file's tables, the one that the spec names, or else the one that has most wanted columns.
fn choose<T>(path: &Path, mut tables: Vec<(String, usize, T)>, name: Option<&str>) -> Result<T> {
    let names: Vec<String> = tables.iter().map(|(name, ..)| name.clone()).collect();
    let most = tables.iter().map(|(_, wanted, _)| *wanted).max();
    tables.retain(|(own, wanted, _)| name.map_or(Some(*wanted) == most, |name| name == own));
    match (tables.len(), name) {
        (1, _) => Ok(tables.remove(0).2),
        (0, None) => Err(unreadable(path, "it holds no table")),
        (_, Some(name)) => {
            Err(Error::unknown("table", name, &names).at(path.display()).key("table"))
        }
        _ => Err(Error::input(format!(
            "{} holds several tables that may be meant: {}",
            path.display(),
            list(tables.iter().map(|t| &t.0))
        ))
        .help("name one, as in `table = \"Sheet1\"`")
        .key("table")),
    }
}
