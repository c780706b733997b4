//! The table in which raters say which answers looked uncertain.

use std::collections::BTreeMap;
use std::path::PathBuf;

use crate::data::table::Table;
use crate::data::{Column, Request, is_missing};
use crate::{Error, Result};

/// The columns of a ratings table.
pub const COLUMNS: [&str; 4] = ["participant", "item", "rater", "rating"];
/// The class of an answer that looked sure.
pub const CERTAIN: &str = "certain";
/// The class of an answer that did not.
pub const UNCERTAIN: &str = "uncertain";

/// For each participant and item, each rater's verdict: whether it was uncertain, or `None` for a
/// skip. Where a rater judged twice, the later counts.
pub type Ratings = BTreeMap<(String, String), BTreeMap<String, Option<bool>>>;

/// Reads ratings. `like` gives the encoding.
pub fn read(files: &[PathBuf], like: &Request) -> Result<Ratings> {
    let columns = COLUMNS.map(|name| Column { key: "ratings", name: name.to_owned() });
    let request = like.only(columns.to_vec());
    let mut ratings = Ratings::new();
    for file in files {
        let mut table = Table::open(file, &request)?;
        let positions: Vec<usize> =
            columns.iter().map(|column| table.find(column)).collect::<Result<_>>()?;
        while table.advance()? {
            let [participant, item, rater, rating] =
                [0, 1, 2, 3].map(|at| table.row.cell(positions[at]));
            let verdict = match rating.to_lowercase().as_str() {
                UNCERTAIN | "high" | "1" | "true" => Some(true),
                CERTAIN | "low" | "0" | "false" => Some(false),
                other if other == "skip" || is_missing(rating) => None,
                _ => {
                    return Err(Error::unknown("rating", rating, &[CERTAIN, UNCERTAIN, "skip"])
                        .at(&table.row.place));
                }
            };
            // Text that was guarded against spreadsheets has an apostrophe before it.
            let plain = |text: &str| {
                text.strip_prefix('\'')
                    .filter(|rest| rest.starts_with(['=', '+', '-', '@']))
                    .unwrap_or(text)
                    .to_owned()
            };
            ratings
                .entry((plain(participant), plain(item)))
                .or_default()
                .insert(plain(rater).to_lowercase(), verdict);
        }
    }
    Ok(ratings)
}
