//! A square of distances that the user computed elsewhere.

use std::collections::HashMap;
use std::ops::ControlFlow;
use std::path::Path;

use curvestack_core::internal::excerpt;
use ndarray::Array2;

use super::table::{Table, each_line};
use super::{Column, Request};
use crate::files::unreadable;
use crate::{Error, Result};

/// Reads a `.npy` file whose ids are the lines of `id_file`, or a table whose header and first
/// column hold them. Answers with the distances between the `wanted` ids, below the diagonal.
pub fn read(path: &Path, id_file: Option<&Path>, wanted: &[&str]) -> Result<Vec<f32>> {
    let (ids, square) = match path.extension().is_some_and(|ending| ending == "npy") {
        true => read_npy(path, id_file.unwrap_or(&path.with_file_name("ids.txt")))?,
        false => read_table(path, wanted)?,
    };
    let wrong = |message: String| Error::input(message).at(path.display());
    if square.dim() != (ids.len(), ids.len()) {
        return Err(wrong(format!(
            "there are {} ids for a matrix of {} × {}",
            ids.len(),
            square.nrows(),
            square.ncols()
        )));
    }
    let positions: HashMap<&str, usize> = ids.iter().map(String::as_str).zip(0..).collect();
    if positions.len() < ids.len() {
        return Err(wrong("an id stands twice".to_owned()));
    }
    let position = |id: &&str| {
        positions
            .get(id)
            .copied()
            .ok_or_else(|| wrong(format!("the trial `{}` is missing", excerpt(id))))
    };
    let rows: Vec<usize> = wanted.iter().map(position).collect::<Result<_>>()?;
    let largest = square.iter().copied().fold(0.0, f32::max);
    let distance = |(a, b): (usize, usize)| {
        let there = square[[a, b]];
        let back = square[[b, a]];
        let is_sound =
            there.is_finite() && there.min(back) >= 0.0 && (there - back).abs() <= 1e-4 * largest;
        let unsound = || {
            wrong(format!(
                "from `{}` to `{}` is {there}, and back {back}",
                excerpt(&ids[a]),
                excerpt(&ids[b])
            ))
        };
        is_sound
            .then(|| there.midpoint(back))
            .ok_or_else(|| unsound().help("distances must be finite, 0 or more, and symmetric"))
    };
    rows.iter()
        .enumerate()
        .flat_map(|(at, &a)| rows[..at].iter().map(move |&b| (a, b)))
        .map(distance)
        .collect()
}

fn read_npy(path: &Path, id_file: &Path) -> Result<(Vec<String>, Array2<f32>)> {
    let mut ids = Vec::new();
    each_line(id_file, None, |id, _| {
        ids.extend(Some(id.to_owned()).filter(|id| !id.is_empty()));
        Ok(ControlFlow::Continue(()))
    })?;
    let doubles = |_| {
        ndarray_npy::read_npy::<_, Array2<f64>>(path)
            .map(|square| square.mapv(|value| value as f32))
    };
    Ok((
        ids,
        ndarray_npy::read_npy(path).or_else(doubles).map_err(|cause| unreadable(path, cause))?,
    ))
}

fn read_table(path: &Path, wanted: &[&str]) -> Result<(Vec<String>, Array2<f32>)> {
    let some = wanted.iter().take(8).map(|id| Column { key: "matrix", name: (*id).to_owned() });
    let mut table = Table::open(path, &Request::for_columns(some.collect()))?;
    let mut ids = Vec::new();
    let mut values = Vec::new();
    while table.advance()? {
        let Table { row, numbers, .. } = &mut table;
        ids.push(row.whole().next().unwrap_or_default().to_owned());
        for cell in row.whole().skip(1) {
            values.push(numbers.parse(cell).map_err(|error| error.at(&row.place))? as f32);
        }
    }
    let columns = &table.header[table.header.len().saturating_sub(ids.len())..];
    let square =
        Array2::from_shape_vec((ids.len(), ids.len()), values).ok().filter(|_| columns == ids);
    let unlike = || {
        Error::input("the header and the first column must list the same ids, in one order")
            .at(path.display())
    };
    Ok((ids, square.ok_or_else(unlike)?))
}
