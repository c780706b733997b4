//! Parquet files.

use std::fs::File;
use std::path::Path;

use csv::StringRecord;
use parquet::file::reader::{FileReader, SerializedFileReader};
use parquet::record::Field;
use parquet::schema::types::Type;

use super::{Rows, list_cell};
use crate::Result;
use crate::data::limits;
use crate::files::unreadable;

pub fn open(path: &Path) -> Result<Box<dyn Rows>> {
    let file = File::open(path).map_err(|cause| unreadable(path, cause))?;
    let size = file.metadata().map_err(|cause| unreadable(path, cause))?.len();
    let reader = SerializedFileReader::new(file).map_err(|cause| unreadable(path, cause))?;
    let expanded = reader
        .metadata()
        .row_groups()
        .iter()
        .map(|group| group.total_byte_size() as usize)
        .fold(0, usize::saturating_add);
    let columns = reader.metadata().file_metadata().schema_descr();
    let depth =
        columns.columns().iter().map(|column| column.path().parts().len()).max().unwrap_or(0);
    limits::expanded_bytes(size)
        .check(expanded)
        .and(limits::NESTING.check(depth))
        .map_err(|error| error.at(path.display()))?;

    let fields = columns.root_schema().get_fields();
    let header: StringRecord = fields.iter().map(|field| field.name()).collect();
    let in_nanoseconds: Vec<bool> = fields.iter().map(|field| is_in_nanoseconds(field)).collect();
    let path = path.to_owned();
    let row = move |(line, row): (u64, parquet::errors::Result<parquet::record::Row>)| {
        let row = row.map_err(|cause| unreadable(&path, cause))?;
        Ok((
            line,
            row.get_column_iter()
                .zip(&in_nanoseconds)
                .map(|((_, field), &is_time)| text(field, is_time))
                .collect(),
        ))
    };
    Ok(Box::new([Ok((0, header))].into_iter().chain((1..).zip(reader).map(row))))
}

/// Such timestamps, which pandas writes, come out as plain integers.
fn is_in_nanoseconds(field: &Type) -> bool {
    matches!(field.get_basic_info().logical_type_ref(), Some(parquet::basic::LogicalType::Timestamp(time)) if time.unit == parquet::basic::TimeUnit::NANOS)
}

fn text(field: &Field, is_in_nanoseconds: bool) -> String {
    let moment = |nanoseconds: i128| {
        jiff::Timestamp::from_nanosecond(nanoseconds)
            .map(|moment| moment.to_string())
            .unwrap_or_default()
    };
    match *field {
        Field::Null => "NA".to_owned(),
        Field::Str(ref text) => text.clone(),
        Field::Float(number) => number.to_string(),
        Field::Double(number) => number.to_string(),
        Field::Long(time) if is_in_nanoseconds => moment(time.into()),
        Field::TimestampMicros(time) => moment(i128::from(time) * 1000),
        Field::TimestampMillis(time) => moment(i128::from(time) * 1_000_000),
        Field::ListInternal(ref list) => {
            list_cell(list.elements().iter().map(|entry| text(entry, false)))
        }
        _ => field.to_string(),
    }
}
