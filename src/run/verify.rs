//! `verify`: runs again, and compares with the stored results.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use itertools::{EitherOrBoth, Itertools};

use super::output::folder_of;
use crate::spec::Plan;
use crate::work::Work;
use crate::{Error, Result};

/// The files that are large, and so need not be stored.
const OPTIONAL: [&str; 4] = ["predictions.csv", "uncertainty.csv", "weights.csv", "report.html"];

/// Answers with a line for each score or file that differs from what is stored in `out`.
pub fn verify(plan: &Plan, out: &Path, work: &Work) -> Result<Vec<String>> {
    if !out.join("manifest.json").is_file() {
        return Err(Error::input(format!("there are no results in {}", out.display()))
            .help("run the experiment first, or name their folder with --out"));
    }
    let fresh =
        tempfile::tempdir().map_err(|cause| Error::unwritable(&std::env::temp_dir(), cause))?;
    super::run(plan, fresh.path(), work)?;
    let folders = plan.spec().datasets.iter().map(folder_of);
    let mut moved = Vec::new();
    for folder in folders.chain([Default::default()]) {
        let entries = fs::read_dir(fresh.path().join(&folder)).map_err(Error::failure)?.flatten();
        for name in
            entries.filter(|entry| entry.path().is_file()).map(|entry| entry.file_name()).sorted()
        {
            let file = folder.join(&name);
            if file.extension().is_some_and(|ending| ending == "json") {
                continue;
            }
            let (stored, now) = (
                fs::read(out.join(&file)),
                fs::read(fresh.path().join(&file)).map_err(Error::failure)?,
            );
            let changes = match stored {
                Ok(stored) if stored == now => continue,
                Ok(stored) if name == "scores.csv" => moved_scores(&stored, &now),
                Ok(_) => Vec::new(),
                Err(_) if OPTIONAL.iter().any(|optional| name == *optional) => continue,
                Err(_) => vec!["is missing".to_owned()],
            };
            let changes = changes.into_iter().pad_using(1, |_| "differs".to_owned());
            moved.extend(changes.map(|change| format!("{}: {change}", file.display())));
        }
    }
    Ok(moved)
}

fn moved_scores(stored: &[u8], now: &[u8]) -> Vec<String> {
    let models = itertools::merge_join_by(scores(stored), scores(now), |a, b| a.0.cmp(&b.0));
    let changes = models.flat_map(|model| match model {
        EitherOrBoth::Left((model, _)) => vec![format!("{model} is gone")],
        EitherOrBoth::Right((model, _)) => vec![format!("{model} is new")],
        EitherOrBoth::Both((model, stored), (_, now)) => {
            let moved = now.iter().filter(|(score, value)| stored.get(*score) != Some(value));
            let before = |score: &String| stored.get(score).map_or("nothing", String::as_str);
            moved
                .map(|(score, value)| {
                    format!("{model} {score} moved from {} to {value}", before(score))
                })
                .collect()
        }
    });
    changes.collect()
}

/// Each model's scores by name. Rows that cannot be read count as gone.
fn scores(file: &[u8]) -> BTreeMap<String, BTreeMap<String, String>> {
    let rows =
        csv::Reader::from_reader(file).into_deserialize::<BTreeMap<String, String>>().flatten();
    rows.filter_map(|mut row| Some((row.remove("model")?, row))).collect()
}
