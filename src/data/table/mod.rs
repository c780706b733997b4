//! A table that is read row by row, whatever file holds it.

mod text;

use std::path::Path;
use std::sync::Arc;

use csv::StringRecord;

use super::limits;
use super::number::{Decimal, Numbers};
use super::{Column, Place, Request};
use crate::error::excerpt;
use crate::{Error, Result};
pub use text::{each_line, open_text};

/// The header is looked for this far down, under titles and notes.
const HEADER_SEARCH: usize = 50;

/// A column that every table has unless it has its own: the file's name without its endings.
const FILE_COLUMN: &str = "file";

/// The rows of one kind of file, from the top.
trait Rows {
    /// Reads the next row into `record` and tells its line, or `None` at the end.
    fn read(&mut self, record: &mut StringRecord) -> Result<Option<u64>>;
}

/// A header and the row that is being read.
pub struct Table {
    rows: Box<dyn Rows>,
    pub header: Vec<String>,
    pub row: Row,
    pub numbers: Numbers,
    /// Whether a row may end early, the other cells being empty.
    pub ragged: bool,
    /// The cells that each row has before the header's first; known from the first row.
    row_names: Option<usize>,
}

/// One row of a [`Table`].
pub struct Row {
    record: StringRecord,
    skipped: usize,
    file_stem: String,
    pub place: Place,
}

impl Row {
    /// Every cell, a row name included.
    pub fn whole(&self) -> impl Iterator<Item = &str> {
        self.record.iter().map(str::trim)
    }

    /// The text of a cell, without spaces around it.
    #[inline]
    pub fn cell(&self, column: usize) -> &str {
        match column {
            usize::MAX => &self.file_stem,
            _ => self.record.get(column + self.skipped).unwrap_or("").trim(),
        }
    }
}

impl Table {
    /// Opens a file and moves past the header: the row that names most of the request's columns.
    pub fn open(path: &Path, request: &Request) -> Result<Self> {
        let wanted: Vec<String> = request.column_names().map(loosely).collect();
        let mut best = None;
        for delimiter in text::DELIMITERS {
            let mut rows = text::Delimited::open(path, delimiter, request.encoding)?;
            match find_header(&mut rows, &wanted) {
                Ok(header) if best.as_ref().is_none_or(|(most, _)| header > *most) => {
                    best = Some((header, delimiter));
                }
                Err(error) if best.is_none() => return Err(error),
                _ => {}
            }
        }
        let (header, delimiter) = best.expect("there are delimiters");
        let rows = Box::new(text::Delimited::open(path, delimiter, request.encoding)?);
        let usual = if delimiter == b';' { Decimal::Comma } else { Decimal::Point };
        Self::new(path, rows, header, request.numbers(usual))
    }

    fn new(path: &Path, mut rows: Box<dyn Rows>, header: Header, numbers: Numbers) -> Result<Self> {
        let mut record = StringRecord::new();
        let mut line = None;
        for _ in 0..=header.position.0 {
            line = rows.read(&mut record)?;
        }
        let line = line.ok_or_else(|| Error::input(format!("{} is empty", path.display())))?;
        let place = Place { file: Arc::from(path), line };
        limits::COLUMNS.check(record.len()).map_err(|error| error.at(&place))?;
        let header = record.iter().map(|name| name.trim().to_owned()).collect();
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let stem = Path::new(name.trim_end_matches(".gz")).file_stem().unwrap_or_default();
        let row = Row { record, skipped: 0, file_stem: stem.to_string_lossy().into(), place };
        Ok(Self { rows, header, row, numbers, ragged: false, row_names: None })
    }

    /// The position of a column. Letter case, spaces and punctuation count only to break a tie.
    pub fn find(&self, column: &Column) -> Result<usize> {
        let matching = |same: &dyn Fn(&str) -> bool| -> Vec<usize> {
            (0..self.header.len()).filter(|&at| same(&self.header[at])).collect()
        };
        let mut found = matching(&|name| name == column.name);
        if found.is_empty() {
            found = matching(&|name| loosely(name) == loosely(&column.name));
        }
        let error = match found[..] {
            [position] => return Ok(position),
            [] if column.name == FILE_COLUMN => return Ok(usize::MAX),
            [] => Error::unknown("column", &column.name, &self.header),
            _ => Error::input(format!("several columns are called `{}`", excerpt(&column.name)))
                .help("rename all but one"),
        };
        Err(error.at(&self.row.place).key(column.key))
    }

    /// Moves to the next row that holds data. At the end, answers `false`.
    pub fn advance(&mut self) -> Result<bool> {
        while let Some(line) = self.rows.read(&mut self.row.record)? {
            self.row.place.line = line;
            let cells = || self.row.record.iter().map(str::trim);
            if !cells().all(str::is_empty) && !cells().eq(&self.header) {
                return self.check_width().map(|()| true);
            }
        }
        self.numbers.finish().map_err(|error| error.at(self.row.place.file.display()))?;
        Ok(false)
    }

    fn check_width(&mut self) -> Result<()> {
        let (record, columns) = (&self.row.record, self.header.len());
        let has_data_past = |end| record.iter().skip(end).any(|cell| !cell.trim().is_empty());
        // R's `write.table` gives the row names no header cell.
        let skipped = *self.row_names.get_or_insert_with(|| {
            usize::from(!self.ragged && record.len() == columns + 1 && has_data_past(columns))
        });
        self.row.skipped = skipped;
        let width = columns + skipped;
        let named =
            self.header.iter().rposition(|name| !name.is_empty()).map_or(0, |last| last + 1);
        let is_short = record.len() < named + skipped && !self.ragged;
        if is_short || (record.len() > width && has_data_past(width)) {
            let message = format!("expected {width} cells, found {}", record.len());
            return Err(Error::input(message)
                .at(&self.row.place)
                .help("a cell that holds the delimiter must stand in double quotes"));
        }
        Ok(())
    }
}

/// How well a row serves as the header. The better one is the greater.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Header {
    wanted_names: usize,
    /// Where no name is wanted, the first widest row is the header.
    filled_cells: usize,
    position: std::cmp::Reverse<usize>,
}

fn find_header(rows: &mut dyn Rows, wanted: &[String]) -> Result<Header> {
    let (mut record, mut best) = (StringRecord::new(), Header::default());
    for position in 0..HEADER_SEARCH {
        if rows.read(&mut record)?.is_none() {
            break;
        }
        let short_cells = record.iter().filter(|cell| cell.len() < 1000);
        let names: Vec<String> = short_cells.take(limits::COLUMNS.most).map(loosely).collect();
        let header = Header {
            wanted_names: wanted.iter().filter(|name| names.contains(name)).count(),
            filled_cells: names.iter().filter(|name| !name.is_empty()).count(),
            position: std::cmp::Reverse(position),
        };
        best = if position == 0 { header } else { best.max(header) };
        if !wanted.is_empty() && best.wanted_names == wanted.len() {
            break;
        }
    }
    Ok(best)
}

/// A name without what spreadsheets and R change in a header.
pub fn loosely(name: &str) -> String {
    name.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}
