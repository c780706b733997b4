//! Where a dataset's trials come from: files or the simulator.

use std::path::{Path, PathBuf};

use encoding_rs::Encoding;
use rayon::prelude::*;
use serde::Serialize;

use super::settings::Start;
use super::{DatasetSettings, Kind, Needs, Personalise, SurveyData};
use crate::data::{self, Column, Layout, Request, Trials};
use crate::work::Work;
use crate::{Error, Result};

/// A file that was read, for the record.
#[derive(Debug, Clone, Serialize)]
pub struct FileDigest {
    /// The path or pattern, as the spec has it.
    pub path: String,
    /// The SHA-256 of each file that it names.
    pub sha256: Vec<String>,
}

impl FileDigest {
    /// A file that cannot be read has an empty digest; reading it for its data says why.
    pub(super) fn of(pattern: &str, files: &[PathBuf]) -> Self {
        Self {
            path: pattern.to_owned(),
            sha256: files.par_iter().map(|file| data::sha256(file).unwrap_or_default()).collect(),
        }
    }
}

/// A dataset as it was read.
pub struct Source {
    /// The trials of the training file, then those of the test file if there is one.
    pub parts: Vec<Trials>,
    pub files: Vec<FileDigest>,
    pub survey: Option<SurveyData>,
}

pub fn read(
    settings: &DatasetSettings,
    folder: &Path,
    needs: Needs,
    work: &Work,
) -> Result<Source> {
    if needs.labels && settings.label_column().is_none() {
        return Err(Error::input("`label` is missing")
            .help("name the column with each trial's class; `features` and `distances` need none")
            .key("label"));
    }
    let (trials, survey) = match &settings.simulate {
        _ if settings.kind == Kind::Survey => {
            SurveyData::with_trials(settings, folder, needs, work)
                .map(|(survey, trials)| (trials, Some(survey)))?
        }
        Some(simulation) => (simulation.trials(), None),
        None => return read_files(settings, folder, needs, work),
    };
    for column in request(settings, needs)?.cells() {
        trials.column(&column.name).map_err(|error| error.key(column.key))?;
    }
    Ok(Source {
        parts: vec![trials],
        files: survey.iter().flat_map(|survey| survey.files.clone()).collect(),
        survey,
    })
}

fn read_files(
    settings: &DatasetSettings,
    folder: &Path,
    needs: Needs,
    work: &Work,
) -> Result<Source> {
    let mut source = Source { parts: Vec::new(), files: Vec::new(), survey: None };
    let find = |key, pattern: &String| -> Result<_> {
        Ok((pattern.clone(), data::files(folder, pattern).map_err(|error: Error| error.key(key))?))
    };
    let test = settings.test_path.as_ref().map(|pattern| find("test_path", pattern)).transpose()?;
    let join = settings.join.as_ref().map(|join| {
        let on = join.on.iter().map(|name| Column { key: "join", name: name.clone() }).collect();
        data::Join { path: folder.join(&join.path), table: join.table.clone(), on }
    });
    for (nth, (pattern, files)) in
        [main_files(settings, folder, work)?].into_iter().chain(test).enumerate()
    {
        let request = Request {
            join: join.clone(),
            ..request(
                settings,
                Needs { fold_column: needs.fold_column.filter(|_| nth == 0), ..needs },
            )?
        };
        let (trials, digest) =
            rayon::join(|| data::read(&files, &request), || FileDigest::of(&pattern, &files));
        source.parts.push(trials?);
        source.files.push(digest);
    }
    source.files.extend(
        settings.join.iter().map(|join| FileDigest::of(&join.path, &[folder.join(&join.path)])),
    );
    Ok(source)
}

/// The dataset's path or URL, and the files that it stands for.
pub fn main_files(
    settings: &DatasetSettings,
    folder: &Path,
    work: &Work,
) -> Result<(String, Vec<PathBuf>)> {
    match (&settings.path, &settings.url, &settings.sha256) {
        (Some(pattern), ..) => {
            Ok((pattern.clone(), data::files(folder, pattern).map_err(|error| error.key("path"))?))
        }
        (_, Some(url), Some(sha256)) => {
            Ok((url.clone(), vec![super::download::fetch(url, sha256, work)?]))
        }
        _ => Err(Error::input("a dataset needs a `path`").key("path")),
    }
}

pub fn request(settings: &DatasetSettings, needs: Needs) -> Result<Request> {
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
        columns("participant", settings.participant_column()),
        columns("stimulus", settings.stimulus_column(needs)),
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
        id: columns("id", settings.id_columns()),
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
        table: settings.table.clone(),
        join: None,
    })
}
