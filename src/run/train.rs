//! `train` and `predict`.

use std::path::Path;

use itertools::Itertools;

use super::job::{Job, Purpose, count_changes};
use super::{estimate, output};
use crate::dataset::Conversion;
use crate::model::{SavedModel, is_model};
use crate::report::records;
use crate::spec::Plan;
use crate::work::Work;
use crate::{Error, Result};

/// Fits the ensemble `id` on all of a dataset's training rows, saves it, and describes it.
/// `dataset` may be left out where the plan has only one.
pub fn train(
    plan: &Plan,
    dataset: Option<&str>,
    id: &str,
    file: &Path,
    work: &Work,
) -> Result<String> {
    let index = plan.dataset_named(dataset)?;
    if file.metadata().is_ok_and(|old| old.len() > 0) && !is_model(file).unwrap_or(false) {
        return Err(Error::input(format!("{} is there already, and is no model", file.display()))
            .help("name another file with --model"));
    }
    let job = Job::load(plan, index, Purpose::Train, work)?;
    output::require_writable(crate::files::folder_holding(file), "--model")?;
    estimate::of_run(std::slice::from_ref(&job), work).require(work, None)?;
    let model = job.train(id, work)?;
    model.save(file)?;
    let classifier = model.classifier();
    let rows = job.dataset.observations.training_rows;
    Ok(format!(
        "{}: {} with {} members, fitted on {rows} trials of {}\n",
        file.display(),
        classifier.ensemble().id,
        classifier.members().count(),
        job.settings.title()
    ))
}

/// How `predict` reads and scores new data.
#[derive(Debug, Clone, Default)]
pub struct PredictOptions {
    /// The second table, if the model's covariates came from one.
    pub join: Option<String>,
    /// Whether each member's votes follow.
    pub explain: bool,
    /// Whether a default model uses each participant's other trials.
    pub within_participant: bool,
    /// What brings the data to the model's units.
    pub conversion: Conversion,
}

/// A model's predictions for new data, as CSV.
pub fn predict(model: &Path, data: &str, options: &PredictOptions, work: &Work) -> Result<String> {
    let load = if options.within_participant {
        SavedModel::load_within_participant
    } else {
        SavedModel::load
    };
    let model = load(model)?;
    if model.simulated {
        work.progress.note("this model learnt from simulated data");
    }
    let scored =
        model.predict_converted(data, options.join.as_deref(), &options.conversion, work)?;
    for line in count_changes(&scored.unscored, []) {
        work.progress.note(&line.replacen("excluded", "not scored", 1));
    }
    let members = model.classifier().members().filter(|_| options.explain).collect_vec();
    let mut text = Vec::new();
    records::scored(&mut text, &scored, &model.classes, &members).map_err(Error::failure)?;
    String::from_utf8(text).map_err(Error::failure)
}
