//! `features` and `distances`: numbers to take elsewhere. Neither needs a label.

use std::io;
use std::path::{Path, PathBuf};

use itertools::{Itertools, izip};
use ndarray_npy::WriteNpyExt;

use super::job::load_dataset;
use super::output::{Command, Output, folder_of};
use super::survey::load_survey;
use super::{estimate, survey};
use crate::Result;
use crate::curve::Frame;
use crate::dataset::{Dataset, Kind, Needs};
use crate::evaluate::Matrices;
use crate::report::{file_name, records};
use crate::spec::Plan;
use crate::work::Work;

/// Writes each dataset's measures, and a survey's features. Answers with the folders written to.
pub fn features(plan: &Plan, out: &Path, work: &Work) -> Result<Vec<PathBuf>> {
    let output = Output::open(out, Command::Features, plan)?;
    for (index, settings) in plan.spec().datasets.iter().enumerate() {
        let folder = folder_of(settings);
        if settings.kind == Kind::Survey {
            let data = load_survey(plan, index, work)?;
            work.context.timed("write", || survey::write_features(&data, &folder, &output))?;
            continue;
        }
        let dataset = load_dataset(plan, index, Needs::default(), work)?;
        let mut measures = dataset.raw_measures;
        if settings.personalise.is_some() {
            let Frame { names, values } = dataset.observations.measures;
            measures = measures.beside(&Frame {
                names: names.iter().map(|name| format!("{name}_personalised")).collect(),
                values,
            });
        }
        let ids = dataset.rows.iter().map(|row| [row.id.as_str()]);
        output.write(folder.join("measures.csv"), |file| {
            records::frame(file, ["id"], ids, &measures)
        })?;
        output.write(folder.join("exclusions.csv"), |file| {
            records::exclusions(file, &dataset.exclusions)
        })?;
    }
    output.commit(work).map(|()| folders(plan, out))
}

/// Writes each dataset's distance matrices. Answers with the folders written to.
pub fn distances(plan: &Plan, out: &Path, work: &Work) -> Result<Vec<PathBuf>> {
    let load = |index| load_dataset(plan, index, plan.needs(index), work);
    let datasets: Vec<Dataset> =
        (0..plan.spec().datasets.len()).map(load).collect::<Result<_>>()?;
    let data = datasets.iter().map(|dataset| &dataset.observations).collect_vec();
    let metrics = datasets
        .iter()
        .enumerate()
        .map(|(index, dataset)| Ok(plan.experiment(index, dataset)?.metrics));
    let mut metrics: Vec<_> = metrics.collect::<Result<_>>()?;
    for metric in
        metrics.iter_mut().flat_map(|all| all.extract_if(.., |metric| metric.reads_labels()))
    {
        work.progress
            .note(&format!("{} is left out: it is fitted on labels, anew in each fold", metric.id));
    }
    let matrices = work.context.timed("distances", || {
        izip!(&data, &metrics).map(|(data, metrics)| Matrices::new(data, metrics)).collect_vec()
    });
    let output = Output::open(out, Command::Distances, plan)?;
    let sizes = izip!(&data, &metrics, &matrices)
        .map(|(&data, all, matrices)| (data, &all[..], all.len() - matrices.cached(&work.context)));
    estimate::of_distances(sizes).require(work, Some(out))?;
    for (settings, dataset, metrics, matrices) in
        izip!(&plan.spec().datasets, &datasets, &metrics, matrices)
    {
        let folder = folder_of(settings);
        output.text(
            folder.join("ids.txt"),
            &dataset.rows.iter().map(|row| format!("{}\n", row.id)).join(""),
        )?;
        output.write(folder.join("exclusions.csv"), |file| {
            records::exclusions(file, &dataset.exclusions)
        })?;
        matrices.visit(
            &(0..metrics.len()).collect_vec(),
            ("write", 8),
            &work.context,
            |metric, matrix| {
                let path = folder.join(file_name(&metrics[metric].id) + ".npy");
                output.write(path, |file| {
                    matrix.to_square().write_npy(file).map_err(io::Error::other)
                })
            },
        )?;
    }
    output.commit(work).map(|()| folders(plan, out))
}

fn folders(plan: &Plan, out: &Path) -> Vec<PathBuf> {
    plan.spec().datasets.iter().map(|settings| out.join(folder_of(settings))).collect()
}
