//! Exports of Mathur and Reichling's tracker for Qualtrics: one row for all of a respondent's pages.

use itertools::izip;

use super::Request;
use super::identity::Collection;
use crate::data::Keeper;
use crate::data::table::{Table, loosely};
use crate::data::{Curve, RawTrials, is_missing, limits};
use crate::{Error, Result};

/// The columns by which such an export is known: all pages' samples.
pub const SAMPLES: [&str; 3] = ["time", "xPos", "yPos"];
/// The columns with a value for each page. Only the first two must be there.
pub const PER_PAGE: [&str; 4] = ["onReadyTime", "buttonClickTime", "windowWidth", "windowHeight"];
/// The columns that this layout adds: the page's number, and its entry of `stimulusOrder`.
pub const ADDED: [&str; 2] = ["page", "stimulus"];

/// Whether a column tells who or where a respondent is. No spec can read it.
pub fn is_private(column: &str) -> bool {
    ["ipaddress", "location", "recipient", "externalreference", "externaldatareference"]
        .iter()
        .any(|start| loosely(column).starts_with(start))
}

/// Whether a row is one of the two further header rows, told by its cell for `xPos`.
pub fn is_heading(cell: &str) -> bool {
    cell.starts_with("{\"ImportId") || loosely(cell) == loosely(SAMPLES[1])
}

pub fn read(mut table: Table, request: &Request, keeper: &mut Keeper) -> Result<RawTrials> {
    table
        .header
        .iter_mut()
        .filter(|name| is_private(name))
        .for_each(|name| *name = "(private)".to_owned());
    if let Some(column) =
        request.id.iter().chain(request.cells()).find(|column| loosely(&column.name) == "private")
    {
        return Err(Error::unknown("column", &column.name, &ADDED).key(column.key));
    }
    let samples: Vec<usize> =
        SAMPLES.iter().map(|name| table.find_own(name)).collect::<Result<_>>()?;
    PER_PAGE[..2].iter().try_for_each(|name| table.find_own(name).map(drop))?;
    let per_page = PER_PAGE.map(|name| table.find_own(name).ok());
    let order = table.find_own("stimulusOrder").ok();
    let own = PER_PAGE.map(|name| table.add_column(name));
    let [page_column, stimulus_column] = ADDED.map(|name| table.add_column(name));
    let mut all = Collection::new(&mut table, request, keeper)?;
    while table.advance()? {
        if is_heading(table.row.cell(samples[1])) {
            continue;
        }
        let mut list = |column: Option<usize>, name: &str| {
            let entries = column
                .map_or("", |column| table.row.cell(column))
                .split('a')
                .filter(|entry| !is_missing(entry));
            let values = entries
                .take(limits::SAMPLES.most + 1)
                .map(|entry| table.numbers.parse(entry.trim()))
                .collect::<Result<Vec<f64>>>();
            values
                .and_then(|values| limits::SAMPLES.check(values.len()).map(|()| values))
                .map_err(|e| e.at(format!("{}: `{name}`", table.row.place)))
        };
        let lists: Vec<Vec<f64>> = izip!(&samples, SAMPLES)
            .map(|(&column, name)| list(Some(column), name))
            .collect::<Result<_>>()?;
        let values: Vec<Vec<f64>> = izip!(per_page, PER_PAGE)
            .map(|(column, name)| list(column, name))
            .collect::<Result<_>>()?;
        let stimuli: Vec<String> = order
            .map_or("", |column| table.row.cell(column))
            .split('|')
            .map(str::to_owned)
            .collect();
        limits::PAGES.check(values[0].len()).map_err(|error| error.at(&table.row.place))?;
        // A page that was never finished has no samples, and is listed as excluded for that.
        for page in 0..values[0].len().max(1) {
            let span = values[0].get(page).zip(values[1].get(page));
            let mut curve = Curve::empty(2);
            for (sample, &time) in lists[0].iter().enumerate().filter(|(_, time)| {
                span.is_some_and(|(ready, click)| ready < time && *time < click)
            }) {
                curve.push(
                    time,
                    [1, 2].map(|axis| lists[axis].get(sample).copied().unwrap_or(f64::NAN)),
                );
            }
            izip!(own, &values).for_each(|(column, values)| {
                table.row.set(column, values.get(page).unwrap_or(&f64::NAN))
            });
            table.row.set(page_column, page + 1);
            table.row.set(stimulus_column, stimuli.get(page).map_or("", |name| name.trim()));
            all.push(&mut table, |_| Ok(curve))?;
        }
    }
    Ok(all.in_plane())
}
