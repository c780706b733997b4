//! `train`.

use std::fs::File;
use std::io::{self, BufWriter, Read};
use std::path::Path;

use curvestack_core::internal::MARK;
use curvestack_core::{Model, Purpose, Scoring};

use super::job::Job;
use super::{estimate, output};
use crate::files::{folder_holding, replace, unwritable};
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
    let dataset = plan.dataset_named(dataset)?;
    if file.metadata().is_ok_and(|old| old.len() > 0) && !is_model(file).unwrap_or(false) {
        return Err(Error::input(format!("{} is there already, and is no model", file.display()))
            .help("name another file with --model"));
    }
    let job = Job::load(dataset, Purpose::Train, work)?;
    output::require_writable(folder_holding(file), "--model")?;
    estimate::of_run(std::slice::from_ref(&job), work).require(work, None)?;
    let mut model = job.study.train(id, &work.context)?;
    let mut source = job.plan.source.clone();
    job.supplement.settle_source(&mut source, model.covariates().next().is_some());
    source.store_in(&mut model)?;
    save(&model, file).map_err(|cause| unwritable(file, cause))?;
    let fullest = Scoring { within_participant: true, ..Scoring::default() };
    Ok(format!(
        "{}: {} with {} members, fitted on {} trials of {}\n",
        file.display(),
        model.id(fullest),
        model.members(fullest).count(),
        job.study.dataset.observations.training_rows,
        job.plan.title()
    ))
}

/// Whether a file begins as a model does.
fn is_model(path: &Path) -> io::Result<bool> {
    let mut start = Vec::new();
    File::open(path)?.take(MARK.len() as u64).read_to_end(&mut start)?;
    Ok(start == MARK)
}

/// Replaces the file only once the new one is whole.
fn save(model: &Model, path: &Path) -> io::Result<()> {
    replace(path, |file| {
        let mut sink = BufWriter::new(file);
        model.write(&mut sink)?;
        sink.into_inner()?.sync_all()
    })
}
