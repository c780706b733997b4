//! `predict`.

use std::io::{self, Write};
use std::path::Path;

use curvestack_core::Scoring;
use itertools::Itertools;

use super::changes::count_changes;
use crate::model::SavedModel;
use crate::report::records;
use crate::source::Conversion;
use crate::work::Work;
use crate::{Error, Result};

/// How `predict` reads and scores new data.
#[derive(Debug, Clone, Default)]
pub struct PredictOptions {
    /// The second table, if the model's covariates came from one.
    pub join: Option<String>,
    pub scoring: Scoring,
    /// What brings the data to the model's units.
    pub conversion: Conversion,
}

/// Writes a model's predictions for new data as CSV. A reader that has seen enough is no failure.
pub fn predict(
    model: &Path,
    data: &str,
    options: &PredictOptions,
    sink: impl Write,
    work: &Work,
) -> Result<()> {
    let PredictOptions { join, scoring, conversion } = options;
    let saved = SavedModel::open(model, *scoring)?;
    let model = saved.model();
    if model.is_simulated() {
        work.progress.note("this model learnt from simulated data");
    }
    let scored = saved.predict_converted(data, join.as_deref(), conversion, work)?;
    count_changes(&scored.unscored, "not scored", [])
        .iter()
        .for_each(|line| work.progress.note(line));
    let members = model.members(*scoring).take(scored.prediction.votes.len()).collect_vec();
    match records::scored(sink, &scored, model.classes(), &members) {
        Err(cause) if cause.kind() != io::ErrorKind::BrokenPipe => {
            Err(Error::failure(format!("cannot print: {cause}")))
        }
        _ => Ok(()),
    }
}
