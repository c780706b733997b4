//! Excel workbooks.

use std::fs::File;
use std::path::Path;

use calamine::{DataRef, Reader, Xlsx};
use csv::StringRecord;

use super::{Header, Rows, choose};
use crate::data::limits;
use crate::files::unreadable;
use crate::{Error, Result};

/// Excel cuts a cell at this many characters.
const LONGEST_CELL: usize = 32_767;

type Sheet = Vec<(u64, StringRecord)>;

/// The sheet with this name, or else the one that has the wanted columns.
pub fn open(path: &Path, name: Option<&str>, wanted: &[String]) -> Result<(Box<dyn Rows>, Header)> {
    check_size(path)?;
    let mut workbook: Xlsx<_> =
        calamine::open_workbook(path).map_err(|cause| unreadable(path, cause))?;
    let mut sheets = Vec::new();
    for own in workbook.sheet_names() {
        let sheet = read_sheet(&mut workbook, &own)
            .map_err(|error| error.at(format!("{}, sheet {own}", path.display())))?;
        let header = Header::find(&mut sheet.iter().cloned().map(Ok), wanted)?;
        sheets.extend((!sheet.is_empty()).then_some((own, header.wanted_names, (sheet, header))));
    }
    let (sheet, header) = choose(path, sheets, name)?;
    // A sheet does not store the empty cells at the end of a row.
    let width = sheet.get(header.position()).map_or(0, |(_, row)| row.len());
    let pad = move |(line, mut row): (u64, StringRecord)| {
        (row.len()..width).for_each(|_| row.push_field(""));
        Ok((line, row))
    };
    Ok((Box::new(sheet.into_iter().map(pad)), header))
}

fn check_size(path: &Path) -> Result<()> {
    let file = File::open(path).map_err(|cause| unreadable(path, cause))?;
    let limit =
        limits::expanded_bytes(file.metadata().map_err(|cause| unreadable(path, cause))?.len());
    let archive = zip::ZipArchive::new(file).map_err(|cause| unreadable(path, cause))?;
    limit
        .check(archive.decompressed_size().map_or(0, |size| size as usize))
        .map_err(|error| error.at(path.display()))
}

/// Goes cell by cell, so that one stray cell far away costs no memory.
fn read_sheet(workbook: &mut Xlsx<std::io::BufReader<File>>, name: &str) -> Result<Sheet> {
    let (mut sheet, mut cells) = match workbook.worksheet_cells_reader(name) {
        Err(calamine::XlsxError::NotAWorksheet(_)) => return Ok(Sheet::new()),
        cells => (Sheet::new(), cells.map_err(Error::input)?),
    };
    while let Some(cell) = cells.next_cell().map_err(Error::input)? {
        let (row, column) = cell.get_position();
        let text = text(cell.get_value());
        let line = u64::from(row) + 1;
        limits::COLUMNS.check(column as usize)?;
        if text.len() >= LONGEST_CELL && text.chars().count() == LONGEST_CELL {
            return Err(Error::input(format!(
                "Excel has cut a cell of row {line} at {LONGEST_CELL} characters"
            ))
            .help("use the original export"));
        }
        if text.is_empty() {
            continue;
        }
        if sheet.last().is_none_or(|(last, _)| *last != line) {
            sheet.push((line, StringRecord::new()));
        }
        let record = &mut sheet.last_mut().expect("there is a row").1;
        (record.len()..column as usize).for_each(|_| record.push_field(""));
        record.push_field(&text);
    }
    Ok(sheet)
}

fn text(value: &DataRef) -> String {
    match value {
        DataRef::DateTime(time) => {
            let (year, month, day, hour, minute, second, millisecond) = time.to_ymd_hms_milli();
            format!(
                "{year:04}-{month:02}-{day:02}T{hour:02}:{minute:02}:{second:02}.{millisecond:03}"
            )
        }
        other => calamine::Data::from(other.clone()).to_string(),
    }
}
