//! The part of a row that says which trial it is: the id and the cells.

use curvestack_core::internal::excerpt;

use super::join::Lookup;
use super::{Request, default_channel_names};
use crate::data::table::{Row, Table};
use crate::data::{Curve, Keeper, RawTrial, RawTrials, is_missing};
use crate::{Error, Result};

/// Where a table has the id and the cells of a request.
pub struct Identity<'a> {
    request: &'a Request,
    pub id: Vec<usize>,
    pub cells: Vec<usize>,
    pub lookup: Lookup,
}

impl<'a> Identity<'a> {
    pub fn find(table: &mut Table, request: &'a Request) -> Result<Self> {
        let lookup = Lookup::attach(table, request)?;
        let id = request.id.iter().map(|column| table.find(column)).collect::<Result<_>>()?;
        let cells = request.cells().map(|column| table.find(column)).collect::<Result<_>>()?;
        Ok(Self { request, id, cells, lookup })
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
    pub fn trial(&self, table: &mut Table) -> Result<RawTrial> {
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
        Ok(RawTrial::new(id, place, cells, Curve::default()))
    }
}

/// The trials of a table so far.
pub struct Collection<'a> {
    pub identity: Identity<'a>,
    all: RawTrials,
    keeper: &'a mut Keeper,
}

impl<'a> Collection<'a> {
    pub fn new(table: &mut Table, request: &'a Request, keeper: &'a mut Keeper) -> Result<Self> {
        Ok(Self { identity: Identity::find(table, request)?, all: request.no_trials(), keeper })
    }

    /// Adds the current row's trial.
    pub fn push(
        &mut self,
        table: &mut Table,
        curve: impl FnOnce(&mut Table) -> Result<Curve>,
    ) -> Result<&mut RawTrial> {
        self.identity.lookup.fill(&mut table.row);
        let mut trial = self.identity.trial(table)?;
        if self.identity.id.is_empty() {
            trial.id = (self.all.trials.len() + 1).to_string();
        }
        let kept = curve(table).and_then(|mut curve| self.keeper.append(&mut trial, &mut curve));
        kept.map_err(|error| error.at(trial.location()))?;
        self.keeper.add(&mut self.all.trials, trial).map_err(|error| error.at(&table.row.place))
    }

    /// Gives each trial the samples that a later part of the file holds.
    pub fn append_all(&mut self, curves: Vec<Curve>) -> Result<()> {
        let mut all = self.all.trials.iter_mut().zip(curves);
        all.try_for_each(|(trial, mut curve)| self.keeper.append(trial, &mut curve))
    }

    pub fn clear(&mut self) {
        self.all.trials.clear();
    }

    /// Reads on to the end, where each row is one trial.
    pub fn read_rows(
        mut self,
        mut table: Table,
        mut curve: impl FnMut(&mut Table) -> Result<Curve>,
    ) -> Result<RawTrials> {
        while table.advance()? {
            self.push(&mut table, &mut curve)?;
        }
        Ok(self.all)
    }

    /// The trials of a layout whose channels are always x and y.
    pub fn in_plane(self) -> RawTrials {
        RawTrials { channels: default_channel_names(2), ..self.all }
    }
}

/// Refuses text in which decoding lost a character: two names might have become one.
pub fn legible(text: &str) -> Result<()> {
    if text.contains(char::REPLACEMENT_CHARACTER) {
        return Err(Error::input(format!(
            "`{}` has a character that could not be decoded",
            excerpt(text)
        ))
        .help("name the file's encoding, as in `encoding = \"windows-1252\"`")
        .key("encoding"));
    }
    Ok(())
}
