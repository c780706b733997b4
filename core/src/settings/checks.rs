//! Checks that several kinds of settings share.

use itertools::Itertools;

use crate::error::require;
use crate::{Error, Result};

/// Maps each entry of a `[[table]]`, and tells an error which entry it is about.
pub fn each<'a, T, U>(
    table: &str,
    entries: &'a [T],
    map: impl Fn(&'a T) -> Result<U>,
) -> Result<Vec<U>> {
    let map = |(index, entry)| map(entry).map_err(|error: Error| error.within(table, index));
    entries.iter().enumerate().map(map).collect()
}

/// Refuses a name that two entries of a `[[table]]` take.
pub fn unique(table: &str, names: impl Iterator<Item = Vec<String>>) -> Result<()> {
    let all = names
        .enumerate()
        .flat_map(|(index, names)| names.into_iter().map(move |name| (index, name)));
    match all.duplicates_by(|(_, name)| name.clone()).next() {
        Some((index, name)) => Err(Error::input(format!("the name `{name}` is taken"))
            .help(format!("give each [[{table}]] its own `name`"))
            .key("name")
            .within(table, index)),
        None => Ok(()),
    }
}

/// A grid in rising order, so that its order in the spec changes nothing.
pub fn rising<T: PartialOrd + Copy>(values: &[T]) -> Vec<T> {
    let sorted =
        values.iter().copied().sorted_by(|a, b| a.partial_cmp(b).expect("grids are checked"));
    sorted.dedup().collect()
}

/// Checks a grid: it belongs to this `kind`, is not too long, and has only allowed values.
pub fn check_grid<T>(
    key: &str,
    values: &[T],
    applies: bool,
    (allowed, rule): (impl Fn(&T) -> bool, &str),
) -> Result<()> {
    const LONGEST_GRID: usize = 1000;
    require(applies || values.is_empty(), key, format!("this `kind` takes no `{key}`"))?;
    require(
        values.len() <= LONGEST_GRID,
        key,
        format!("a grid has at most {LONGEST_GRID} values"),
    )?;
    require(values.iter().all(allowed), key, format!("`{key}` must be {rule}"))
}
