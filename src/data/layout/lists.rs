//! One row per trial, with each channel's samples as a list in one cell.

use curvestack_core::internal::excerpt;

use super::Request;
use super::identity::Collection;
use crate::data::Keeper;
use crate::data::table::Table;
use crate::data::{Curve, RawTrials, is_missing, limits};
use crate::{Error, Result};

pub fn read(mut table: Table, request: &Request, keeper: &mut Keeper) -> Result<RawTrials> {
    let (time, channels) = request.sample_columns(&table)?;
    Collection::new(&mut table, request, keeper)?.read_rows(
        table,
        |Table { header, row, numbers, .. }| {
            let name =
                |column: usize| format!("`{}`", excerpt(header.get(column).map_or("", |n| n)));
            let mut list = |column: usize| {
                let parse = |entry: &str| match Some(column) == time {
                    true => numbers.time(entry),
                    false => numbers.parse(entry),
                };
                parse_list(row.cell(column), parse).map_err(|error| error.at(name(column)))
            };
            let values: Vec<Vec<f64>> = channels.iter().map(|&c| list(c)).collect::<Result<_>>()?;
            let times = match time {
                Some(column) => list(column)?,
                None => (0..values[0].len()).map(|sample| sample as f64).collect(),
            };
            if values.iter().all(Vec::is_empty) {
                return Ok(Curve::empty(values.len()));
            }
            let columns = channels.iter().copied().chain(time);
            let lengths = values.iter().chain([&times]).map(Vec::len);
            let odd = columns.zip(lengths).find(|&(_, length)| length != values[0].len());
            if let Some((column, found)) = odd {
                let first = name(channels[0]);
                let expected = values[0].len();
                let other = name(column);
                return Err(Error::input(format!(
                    "{first} has {expected} values, but {other} has {found}"
                )));
            }
            Ok(Curve { times, channels: values })
        },
    )
}

/// The numbers in a cell such as `[1, 2]`, `c(1, 2)`, `1;2` or `1 2`.
///
/// Loggers write empty entries before the first movement; those become NaN. Any other gap is an
/// error, because it may have shifted one list against the others.
pub fn parse_list(cell: &str, mut parse: impl FnMut(&str) -> Result<f64>) -> Result<Vec<f64>> {
    let brackets = [("[", "]"), ("c(", ")"), ("(", ")"), ("{", "}")];
    let inside = match brackets.iter().find(|(open, _)| cell.starts_with(open)) {
        Some((open, close)) => cell[open.len()..].strip_suffix(close).ok_or_else(|| {
            Error::input(format!("the list does not end with `{close}`"))
                .help("spreadsheets cut cells at 32,767 characters: use the original export")
        })?,
        None if is_missing(cell) => "",
        None => cell,
    };
    let inside = inside.trim_end_matches([',', ';', ' ']).trim_start();
    let entries: Box<dyn Iterator<Item = &str>> =
        match [';', ','].iter().find(|&&s| inside.contains(s)) {
            Some(&separator) => Box::new(inside.split(separator)),
            None => Box::new(inside.split_whitespace()),
        };
    let mut values = Vec::new();
    let mut begun = false;
    for entry in entries {
        let entry = entry.trim_ascii().trim_matches(['"', '\'']);
        let position = || format!("value {}", values.len() + 1);
        let value = parse(entry).map_err(|error| error.at(position()))?;
        begun |= !entry.is_empty();
        if begun && value.is_nan() {
            return Err(Error::input(format!(
                "{} is `{}`, not a number",
                position(),
                excerpt(entry)
            )));
        }
        values.push(value);
        limits::SAMPLES.check(values.len())?;
    }
    values.shrink_to_fit();
    Ok(values)
}
