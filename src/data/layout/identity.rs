//! The part of a row that says which trial it is: the id and the cells.

use super::Request;
use crate::data::table::{Row, Table};
use crate::data::{Curve, Trial, Trials, is_missing, limits};
use crate::error::excerpt;
use crate::{Error, Result};

/// Where a table has the id and the cells of a request.
pub struct Identity<'a> {
    request: &'a Request,
    pub id: Vec<usize>,
    pub cells: Vec<usize>,
}

impl<'a> Identity<'a> {
    pub fn find(table: &Table, request: &'a Request) -> Result<Self> {
        let id = request.id.iter().map(|column| table.find(column)).collect::<Result<_>>()?;
        let cells = request.cells().map(|column| table.find(column)).collect::<Result<_>>()?;
        Ok(Self { request, id, cells })
    }

    /// Writes the row's id into `id`. A `/` inside one of several parts is escaped.
    pub fn write_id(&self, row: &Row, id: &mut String) {
        id.clear();
        for (position, &column) in self.id.iter().enumerate() {
            if position > 0 {
                id.push('/');
            }
            for character in row.cell(column).chars() {
                if self.id.len() > 1 && matches!(character, '/' | '\\') {
                    id.push('\\');
                }
                id.push(if character.is_control() { ' ' } else { character });
            }
        }
    }

    /// The current row's cell at a position among the request's cells.
    pub fn cell(&self, table: &mut Table, position: usize) -> Result<String> {
        let text = table.row.cell(self.cells[position]);
        let first_number = self.request.texts.len();
        let first_time = first_number + self.request.numbers.len();
        let number = match position {
            _ if position < first_number || is_missing(text) => None,
            _ if position < first_time => table.numbers.parse(text).ok(),
            _ => Some(table.numbers.time(text).map_err(|error| error.at(&table.row.place))?),
        };
        legible(text).map_err(|error| error.at(&table.row.place))?;
        Ok(number.map_or_else(|| text.to_owned(), |number| number.to_string()))
    }

    /// The current row's trial, with no samples yet.
    pub fn trial(&self, table: &mut Table, channels: usize) -> Result<Trial> {
        let place = table.row.place.clone();
        let mut columns = self.id.iter().zip(&self.request.id);
        if let Some((_, column)) = columns.find(|&(&at, _)| table.row.cell(at).is_empty()) {
            let message = format!("the id column `{}` is empty", excerpt(&column.name));
            return Err(Error::input(message).at(place).key("id"));
        }
        let mut id = String::new();
        self.write_id(&table.row, &mut id);
        legible(&id).map_err(|error| error.at(&place))?;
        let cells = (0..self.cells.len()).map(|at| self.cell(table, at)).collect::<Result<_>>()?;
        Ok(Trial::new(id, place, cells, Curve::empty(channels)))
    }
}

/// Reads a table that has one row per trial.
pub fn read_rows(
    mut table: Table,
    request: &Request,
    mut curve: impl FnMut(&mut Table) -> Result<Curve>,
) -> Result<Trials> {
    let identity = Identity::find(&table, request)?;
    let mut all = request.no_trials();
    while table.advance()? {
        let mut trial = identity.trial(&mut table, 0)?;
        if request.id.is_empty() {
            trial.id = (all.trials.len() + 1).to_string();
        }
        trial.curve = curve(&mut table).map_err(|error| error.at(trial.whereabouts()))?;
        all.trials.push(trial);
        limits::TRIALS.check(all.trials.len()).map_err(|error| error.at(&table.row.place))?;
    }
    Ok(all)
}

/// Refuses text in which decoding lost a character: two names might have become one.
pub fn legible(text: &str) -> Result<()> {
    if text.contains(char::REPLACEMENT_CHARACTER) {
        return Err(Error::input(format!("`{}` is not UTF-8 text", excerpt(text)))
            .help("name the file's encoding, as in `encoding = \"windows-1252\"`")
            .key("encoding"));
    }
    Ok(())
}
