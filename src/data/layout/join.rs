//! A second table, such as one of labels or of participants, that lends its columns to the trials.

use std::collections::HashMap;
use std::path::PathBuf;

use curvestack_core::internal::list;

use super::{Column, Request};
use crate::data::table::{Row, Table};
use crate::{Error, Result};

/// Where the second table is, and what links it to the first.
#[derive(Debug, Clone)]
pub struct Join {
    /// The file.
    pub path: PathBuf,
    /// The sheet or R object, if the file has several.
    pub table: Option<String>,
    /// The columns that both tables have. If there are none, those of the id that both have.
    pub on: Vec<Column>,
}

/// The columns that a table lacks, from the second table.
#[derive(Default)]
pub struct Lookup {
    /// The linking columns' positions in the first table.
    keys: Vec<usize>,
    /// The positions of the columns that were added to it.
    added: Vec<usize>,
    rows: HashMap<Vec<String>, Vec<String>>,
    current: Vec<String>,
}

impl Lookup {
    /// Adds to `table` the request's columns that only the second table has.
    pub fn attach(table: &mut Table, request: &Request) -> Result<Self> {
        let Some(join) = &request.join else { return Ok(Self::default()) };
        let lacking: Vec<Column> = request
            .id
            .iter()
            .chain(request.cells())
            .filter(|column| table.find(column).is_err())
            .cloned()
            .collect();
        let may_link = if join.on.is_empty() { &request.id } else { &join.on };
        let wanted = request.only(lacking.iter().chain(may_link).cloned().collect());
        let mut second = Table::open(
            &join.path,
            &Request { table: join.table.clone(), decimal: None, ..wanted },
        )?;
        let links: Vec<&Column> = may_link
            .iter()
            .filter(|c| !join.on.is_empty() || (table.find(c).is_ok() && second.find(c).is_ok()))
            .collect();
        if links.is_empty() {
            return Err(Error::input("the two tables share no column of `id`")
                .help("name the linking columns in `on`")
                .key("join"));
        }
        let find_in = |table: &Table, columns: &mut dyn Iterator<Item = &Column>| {
            columns.map(|c| table.find(c)).collect::<Result<Vec<_>>>()
        };
        let keys = find_in(table, &mut links.iter().copied())?;
        let its_keys = find_in(&second, &mut links.iter().copied())?;
        let lent = find_in(&second, &mut lacking.iter())?;
        let mut rows = HashMap::new();
        let is_number =
            |column: &Column| request.numbers.iter().any(|number| number.name == column.name);
        while second.advance()? {
            let Table { row, numbers, .. } = &mut second;
            let mut plain = |column: &Column, text: &str| {
                Some(text).filter(|_| is_number(column)).and_then(|text| numbers.parse(text).ok())
            };
            let values = lacking.iter().zip(&lent).map(|(column, &at)| {
                plain(column, row.cell(at)).map_or(row.cell(at).to_owned(), |n| n.to_string())
            });
            let key: Vec<String> = its_keys.iter().map(|&at| row.cell(at).to_owned()).collect();
            let values: Vec<String> = values.collect();
            if *rows.entry(key.clone()).or_insert_with(|| values.clone()) != values {
                let error = Error::input(format!(
                    "{} stands on an earlier row with other values",
                    list(&key)
                ));
                return Err(error
                    .at(&row.place)
                    .help("add a column that tells the two apart to `on`")
                    .key("join"));
            }
        }
        Ok(Self {
            keys,
            added: lacking.iter().map(|column| table.add_column(&column.name)).collect(),
            rows,
            current: Vec::new(),
        })
    }

    /// Fills in the added columns. A row that the second table lacks gets empty cells.
    #[inline]
    pub fn fill(&mut self, row: &mut Row) {
        if self.keys.iter().map(|&at| row.cell(at)).eq(&self.current) {
            return;
        }
        self.current = self.keys.iter().map(|&at| row.cell(at).to_owned()).collect();
        let values = self.rows.get(&self.current);
        self.added
            .iter()
            .enumerate()
            .for_each(|(nth, &column)| row.set(column, values.map_or("", |values| &values[nth])));
    }
}
