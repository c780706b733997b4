//! Where a dataset's trials come from: files or the simulator.

use std::path::Path;

use encoding_rs::Encoding;
use serde::Serialize;

use super::settings::Start;
use super::{DatasetSettings, Needs, Personalise};
use crate::data::{self, Column, Layout, Request, Trials};
use crate::{Error, Result};

/// A file that was read, for the record.
#[derive(Debug, Clone, Serialize)]
pub struct FileDigest {
    /// The path or pattern, as the spec has it.
    pub path: String,
    /// The SHA-256 of each file that it names.
    pub sha256: Vec<String>,
}

/// The trials of the training file, then those of the test file if there is one.
pub fn read(
    settings: &DatasetSettings,
    folder: &Path,
    needs: Needs,
) -> Result<(Vec<Trials>, Vec<FileDigest>)> {
    if needs.labels && settings.label_column().is_none() {
        return Err(Error::input("`label` is missing")
            .help("name the column with each trial's class; `features` and `distances` need none")
            .key("label"));
    }
    if let Some(simulation) = &settings.simulate {
        let trials = simulation.trials();
        for column in request(settings, needs)?.cells() {
            trials.column(&column.name).map_err(|error| error.key(column.key))?;
        }
        return Ok((vec![trials], Vec::new()));
    }
    let sources = [
        ("path", &settings.path, needs),
        ("test_path", &settings.test_path, Needs { fold_column: None, ..needs }),
    ];
    let read = |(key, pattern, needs): (&str, &Option<String>, Needs)| -> Option<Result<_>> {
        let pattern = pattern.clone()?;
        Some(data::files(folder, &pattern).map_err(|error| error.key(key)).and_then(|files| {
            let request = request(settings, needs)?;
            let (trials, sha256) = rayon::join(
                || data::read(&files, &request),
                || files.iter().map(|file| data::sha256(file)).collect::<Result<_>>(),
            );
            Ok((trials?, FileDigest { path: pattern, sha256: sha256? }))
        }))
    };
    sources.into_iter().filter_map(read).collect()
}

fn request(settings: &DatasetSettings, needs: Needs) -> Result<Request> {
    fn columns(key: &'static str, names: impl IntoIterator<Item = impl AsRef<str>>) -> Vec<Column> {
        names.into_iter().map(|name| Column { key, name: name.as_ref().to_owned() }).collect()
    }
    let personalise = match &settings.personalise {
        Some(Personalise::Baseline { question, position, .. }) => {
            columns("personalise", [question].into_iter().chain(position))
        }
        _ => Vec::new(),
    };
    let texts = [
        columns("label", settings.label_column().filter(|_| needs.labels)),
        columns("participant", &settings.participant),
        columns("folds", needs.fold_column),
        columns("keep", settings.keep.keys()),
        columns("drop", settings.drop.keys()),
        personalise,
    ];
    let numbers = [
        columns("covariates", &settings.covariates),
        columns("window", settings.window.values()),
        columns("anchor", settings.anchor.values().flatten()),
    ];
    let encoding = settings.encoding.as_ref().map(|label| {
        let unknown = || Error::unknown("encoding", label, &["utf-8", "utf-16le", "windows-1252"]);
        Encoding::for_label_no_replacement(label.as_bytes())
            .ok_or_else(|| unknown().key("encoding"))
    });
    let channel = |(name, column)| (name, Column { key: "channels", name: column });
    Ok(Request {
        layout: settings.layout.unwrap_or(Layout::Long),
        id: columns("id", &settings.id),
        time: columns("time", &settings.time).pop(),
        channels: settings.channel_columns().into_iter().map(channel).collect(),
        texts: texts.concat(),
        numbers: numbers.concat(),
        times: match &settings.start {
            Some(Start::Column(name)) => columns("start", [name]),
            _ => Vec::new(),
        },
        time_unit: settings.unit(),
        decimal: settings.decimal,
        encoding: encoding.transpose()?,
    })
}
