//! The page on which a rater judges replays.

use std::fs::{self, File};
use std::io::{self, Write};
use std::net::{Ipv4Addr, SocketAddr};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use axum::Router;
use axum::extract::{self, State};
use axum::http::StatusCode;
use axum::response::Html;
use axum::routing::{get, post};
use curvestack_core::internal::{digest, require};
use itertools::Itertools;
use serde_json::json;

use super::replay::Replay;
use super::serve::{script, serve};
use crate::data::Request;
use crate::data::events::ratings::{self, CERTAIN, COLUMNS, UNCERTAIN};
use crate::files::{unreadable, unwritable};
use crate::report::CsvWriter;
use crate::source::each_log;
use crate::spec::Plan;
use crate::work::Work;
use crate::{Error, Result};

struct Session {
    rater: String,
    file: PathBuf,
    replays: Vec<Replay>,
    /// Whether this rater has judged each replay.
    judged: Mutex<Vec<bool>>,
}

/// Serves the rating page for a survey of the plan, on this machine alone, until told to stop.
pub fn rate(plan: &Plan, dataset: Option<&str>, rater: &str, port: u16, work: &Work) -> Result<()> {
    let dataset = plan.dataset_named(dataset)?;
    let help =
        "rating needs `kind = \"survey\"` and one CSV file, as in `ratings = \"ratings.csv\"`";
    let no_table =
        || dataset.blame(Error::input("there is no table to save ratings in").help(help));
    let settings = dataset.source.survey().ok_or_else(no_table)?;
    let file =
        settings.ratings.as_ref().filter(|name| name.ends_with(".csv") && !name.contains('*'));
    let file = plan.folder().join(file.ok_or_else(no_table)?);
    require(!rater.trim().is_empty(), "rater", "--rater needs a name")?;
    let (replays, ..) = each_log(&dataset.source, settings, plan.folder(), work, Replay::all)
        .map_err(|error| dataset.blame(error))?;
    let is_listed = |replay: &Replay| {
        settings.items.is_empty() || settings.items.iter().any(|item| item.0 == replay.item)
    };
    // All raters get one order, so that their first ratings are of the same items.
    let replays = replays
        .into_iter()
        .flatten()
        .filter(is_listed)
        .sorted_by_cached_key(|replay| digest(&(&replay.participant, &replay.item)))
        .collect_vec();
    let earlier = open_table(&file)?;
    let is_judged = |replay: &Replay| {
        earlier
            .get(&(replay.participant.clone(), replay.item.clone()))
            .is_some_and(|raters| raters.contains_key(&rater.trim().to_lowercase()))
    };
    let session = Session {
        rater: rater.trim().to_owned(),
        file,
        judged: Mutex::new(replays.iter().map(is_judged).collect()),
        replays,
    };

    // No other site or user can guess this path.
    let path = format!("/{:032x}/", rand::random::<u128>());
    let routes = Router::new()
        .route(&path, get(Html(include_str!("web/rate.html"))))
        .route(&format!("{path}rate.js"), get(async || script(include_str!("web/rate.js"))))
        .route(&format!("{path}next"), get(next))
        .route(&format!("{path}{{replay}}/{{rating}}"), post(save));
    serve(
        routes.with_state(Arc::new(session)),
        SocketAddr::from((Ipv4Addr::LOCALHOST, port)),
        |address| {
            work.progress.note(&format!(
                "rate {} at http://{address}{path} ; Ctrl-C stops",
                dataset.title()
            ));
        },
    )
}

/// The ratings so far, from a table that rows can be added to.
fn open_table(file: &Path) -> Result<ratings::Ratings> {
    let header = COLUMNS.join(",");
    if !file.exists() {
        fs::write(file, format!("{header}\n")).map_err(|cause| unwritable(file, cause))?;
    }
    let text = fs::read_to_string(file).map_err(|cause| unreadable(file, cause))?;
    if text.trim_start_matches('\u{feff}').lines().next() != Some(&header) {
        return Err(unreadable(
            file,
            format!("rows can be added only under the header `{header}`"),
        ));
    }
    if !text.ends_with('\n') {
        append(file, b"\n").map_err(|cause| unwritable(file, cause))?;
    }
    ratings::read(&[file.to_owned()], &Request::for_columns(Vec::new()))
}

fn append(file: &Path, bytes: &[u8]) -> io::Result<()> {
    let mut file = File::options().append(true).open(file)?;
    file.write_all(bytes).and_then(|()| file.sync_data())
}

async fn next(State(session): State<Arc<Session>>) -> String {
    let judged = session.judged.lock().expect("nothing here panics");
    let position = judged.iter().position(|is_judged| !is_judged);
    let done = judged.iter().filter(|is_judged| **is_judged).count();
    json!({ "position": position, "done": done, "total": judged.len(), "replay": position.map(|at| &session.replays[at]) }).to_string()
}

async fn save(
    State(session): State<Arc<Session>>,
    extract::Path((position, rating)): extract::Path<(usize, String)>,
) -> Result<StatusCode, (StatusCode, String)> {
    let replay =
        session.replays.get(position).filter(|_| [CERTAIN, UNCERTAIN, "skip"].contains(&&*rating));
    let replay =
        replay.ok_or((StatusCode::NOT_FOUND, "there is no such replay or rating".to_owned()))?;
    let mut judged = session.judged.lock().expect("nothing here panics");
    let mut row = Vec::new();
    let written =
        CsvWriter::new(&mut row, &[&replay.participant, &replay.item, &session.rater, &rating])
            .and_then(CsvWriter::finish);
    written.and_then(|()| append(&session.file, &row)).map_err(|cause| {
        (StatusCode::INSUFFICIENT_STORAGE, unwritable(&session.file, cause).to_string())
    })?;
    judged[position] = true;
    Ok(StatusCode::NO_CONTENT)
}
