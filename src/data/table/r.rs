//! R's `.rds` and `.rda` files, with data frames or mousetrap objects in them.

use std::io::Read;
use std::path::Path;

use csv::StringRecord;
use itertools::Itertools;
use rds2rust::{Logical, ParseConfig, RObject};

use super::text::open_bytes;
use super::{Rows, choose, list_cell, loosely};
use crate::Result;
use crate::data::limits;
use crate::files::unreadable;

/// A column's name, its length, and the text in each row.
type Column = (String, usize, Box<dyn Fn(usize) -> String>);

/// The object with this name, or else the one that has the wanted columns.
pub fn open(path: &Path, name: Option<&str>, wanted: &[String]) -> Result<Box<dyn Rows>> {
    let mut bytes = Vec::new();
    open_bytes(path)?.read_to_end(&mut bytes).map_err(|cause| unreadable(path, cause))?;
    // After five bytes of its own, an `.rda` file is an `.rds` file that holds a list of objects.
    let serialised = if bytes.starts_with(b"RDX") { &bytes[5..] } else { &bytes };
    let config = ParseConfig::new()
        .with_max_nesting_depth(limits::NESTING.most)
        .with_max_allocation_bytes(2 * bytes.len().max(64 << 20));
    let objects = match rds2rust::read_rds_with_config(serialised, config)
        .map_err(|cause| unreadable(path, cause))?
        .object
        .into_concrete()
    {
        RObject::Pairlist(all) => all
            .into_iter()
            .map(|one| (one.tag.as_deref().unwrap_or_default().to_owned(), one.value))
            .collect(),
        only => vec![(String::new(), only)],
    };
    let table = |(name, object): (String, RObject)| {
        let columns = columns(object)?;
        Some((
            name,
            columns.iter().filter(|(name, ..)| wanted.contains(&loosely(name))).count(),
            columns,
        ))
    };
    let columns = choose(path, objects.into_iter().filter_map(table).collect(), name)?;
    let header: StringRecord = columns.iter().map(|(name, ..)| name).collect();
    let rows = columns.iter().map(|column| column.1).min();
    let row = move |row: usize| {
        Ok((row as u64 + 1, columns.iter().map(|(.., cell)| cell(row)).collect()))
    };
    Ok(Box::new([Ok((0, header))].into_iter().chain((0..rows.unwrap_or(0)).map(row))))
}

/// An object without its wrappers, and a way to look its attributes up.
fn unwrap(object: RObject) -> (RObject, impl Fn(&str) -> Option<RObject>) {
    let (bare, classes, attributes) = match object.into_concrete() {
        RObject::WithAttributes { object, attributes } => {
            (object.into_concrete(), Vec::new(), attributes)
        }
        RObject::S3Object(object) => (object.base.into_concrete(), object.class, object.attributes),
        bare => (bare, Vec::new(), rds2rust::Attributes::new()),
    };
    let classes = RObject::Character(classes.into_iter().map(Some).collect_vec().into());
    (bare, move |name| {
        attributes
            .get(name)
            .map(RObject::as_concrete)
            .or((name == "class").then(|| classes.clone()))
    })
}

fn texts(vector: RObject) -> Vec<String> {
    cells(vector).map(|(length, cell)| (0..length).map(cell).collect()).unwrap_or_default()
}

/// A data frame's columns; for a mousetrap object, those of its `data` and a list for each variable
/// of its `trajectories`.
fn columns(object: RObject) -> Option<Vec<Column>> {
    let (parts, attribute) = match unwrap(object) {
        (RObject::DataFrame(frame), _) => {
            let column = |(name, values): (std::sync::Arc<str>, RObject)| {
                cells(values).map(|(length, cell)| (name.to_string(), length, cell))
            };
            return Some(frame.columns.into_iter().filter_map(column).collect());
        }
        (RObject::List(parts), attribute) => (parts, attribute),
        _ => return None,
    };
    let names = texts(attribute("names")?);
    let part = |name: &str| parts.get(names.iter().position(|own| own == name)?).cloned();
    let (mut columns, (RObject::Real(values), attribute)) =
        (columns(part("data")?)?, unwrap(part("trajectories")?))
    else {
        return None;
    };
    let (RObject::List(dimensions), _) = unwrap(attribute("dimnames")?) else { return None };
    let trials = texts(dimensions.first()?.clone());
    let variables = texts(dimensions.get(2)?.clone());
    let values = std::rc::Rc::new(values.into_vec());
    let samples = values.len().checked_div(trials.len() * variables.len())?;
    // The trial table may have been sorted or filtered by itself; `mt_id` links the two.
    let (_, rows, id) = columns.iter().find(|(name, ..)| name == "mt_id")?;
    let positions: std::collections::HashMap<&String, usize> = trials.iter().zip(0..).collect();
    let links = (0..*rows).map(|row| positions.get(&id(row)).copied()).collect_vec();
    let count = trials.len();
    for (variable, name) in variables.into_iter().enumerate() {
        let values = values.clone();
        let links = links.clone();
        let rows = links.len();
        let cell = move |row: usize| {
            let own = links[row].iter().flat_map(|trial| {
                (0..samples).map(move |sample| (variable * samples + sample) * count + trial)
            });
            list_cell(
                own.map(|at| values[at])
                    .take_while(|value| !value.is_nan())
                    .map(|value| value.to_string()),
            )
        };
        columns.push((name, rows, Box::new(cell)));
    }
    Some(columns)
}

/// A vector's length, and the text of each entry.
type Cells = (usize, Box<dyn Fn(usize) -> String>);

fn cells(vector: RObject) -> Option<Cells> {
    fn of<T: 'static>(
        values: Vec<T>,
        text: impl Fn(&T) -> Option<String> + 'static,
    ) -> Option<Cells> {
        Some((
            values.len(),
            Box::new(move |row| text(&values[row]).unwrap_or_else(|| "NA".to_owned())),
        ))
    }
    let (vector, attribute) = unwrap(vector);
    let is_time = attribute("class").is_some_and(|class| matches!(class, RObject::Character(names) if names.iter_strs().contains(&Some("POSIXct"))));
    match vector {
        RObject::Real(values) if is_time => of(values.into_vec(), |&seconds| {
            Some(
                jiff::Timestamp::from_microsecond((seconds * 1e6).round() as i64)
                    .ok()
                    .filter(|_| seconds.is_finite())?
                    .to_string(),
            )
        }),
        RObject::Real(values) => {
            of(values.into_vec(), |value| (!value.is_nan()).then(|| value.to_string()))
        }
        RObject::Integer(values) => of(values.into_vec(), |&value| {
            (!RObject::is_na_integer(value)).then(|| value.to_string())
        }),
        RObject::Logical(values) => of(values.into_vec(), |&value| {
            (value != Logical::Na).then(|| (value == Logical::True).to_string().to_uppercase())
        }),
        RObject::Character(values) => {
            of(values.into_vec(), |text| text.as_deref().map(str::to_owned))
        }
        RObject::Factor(factor) => of(factor.values.clone(), move |&level| {
            factor.levels.get((level as usize).wrapping_sub(1))?.as_deref().map(str::to_owned)
        }),
        RObject::List(entries) => {
            of(entries, |entry| Some(list_cell(texts(entry.clone()).into_iter())))
        }
        _ => None,
    }
}
