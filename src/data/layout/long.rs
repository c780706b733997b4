//! One row per sample. The rows of different trials may be interleaved.

use std::collections::HashMap;

use super::Request;
use super::identity::Identity;
use crate::data::table::Table;
use crate::data::{Trial, Trials, is_missing, limits};
use crate::error::excerpt;
use crate::{Error, Result};

pub fn read(mut table: Table, request: &Request) -> Result<Trials> {
    let mut identity = Identity::find(&mut table, request)?;
    let mut budget = limits::Budget::default();
    let (time, channels) = request.sample_columns(&table)?;
    let mut all = request.no_trials();
    let mut positions: HashMap<String, usize> = HashMap::new();
    let mut id = String::new();
    let mut current = 0;
    while table.advance()? {
        identity.lookup.fill(&mut table.row);
        identity.write_id(&table.row, &mut id);
        if all.trials.get(current).is_none_or(|trial| trial.id != id) {
            current = positions.get(&id).copied().unwrap_or(all.trials.len());
        }
        if current == all.trials.len() {
            limits::TRIALS.check(current + 1).map_err(|error| error.at(&table.row.place))?;
            all.trials.last_mut().into_iter().for_each(|trial| trial.curve.shrink_to_fit());
            all.trials.push(identity.trial(&mut table, channels.len())?);
            positions.insert(id.clone(), current);
        }
        let trial = &mut all.trials[current];
        merge_cells(trial, &mut table, &identity, request)
            .and_then(|()| budget.spend(1 + channels.len()))
            .and_then(|()| push_sample(trial, &mut table, time, &channels))
            .map_err(|error| error.at(format!("{} (trial `{}`)", table.row.place, excerpt(&id))))?;
    }
    all.trials.iter_mut().for_each(|trial| trial.curve.shrink_to_fit());
    Ok(all)
}

/// A trial's cells may be repeated on its rows or left empty, but not contradicted.
fn merge_cells(
    trial: &mut Trial,
    table: &mut Table,
    identity: &Identity,
    request: &Request,
) -> Result<()> {
    for (position, known) in trial.cells.iter_mut().enumerate() {
        let text = table.row.cell(identity.cells[position]);
        if text == known || is_missing(text) {
            continue;
        }
        let cell = identity.cell(table, position)?;
        if is_missing(known) {
            *known = cell;
        } else if cell != *known {
            let column = request.cells().nth(position).expect("one column per cell");
            let [name, now, before] = [&column.name, &cell, &*known].map(|text| excerpt(text));
            let message = format!("`{name}` is `{now}` here, but `{before}` on an earlier row");
            let help = format!("if these are two trials, add `{name}` to `id`");
            return Err(Error::input(message).help(help).key(column.key));
        }
    }
    Ok(())
}

fn push_sample(
    trial: &mut Trial,
    table: &mut Table,
    time: Option<usize>,
    channels: &[usize],
) -> Result<()> {
    let curve = &mut trial.curve;
    curve.times.push(match time {
        Some(column) => table.numbers.time(table.row.cell(column))?,
        None => curve.samples() as f64,
    });
    for (values, &column) in curve.channels.iter_mut().zip(channels) {
        values.push(table.numbers.parse(table.row.cell(column))?);
    }
    limits::SAMPLES.check(curve.samples())
}
