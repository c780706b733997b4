//! `features` and `distances`: numbers to take elsewhere. Neither needs a label.

use std::io;
use std::path::{Path, PathBuf};

use curvestack_core::internal::{Matrices, MatrixKeys, Needs, Shape};
use curvestack_core::{Dataset, Frame, SemiMetric};
use itertools::Itertools;
use ndarray_npy::WriteNpyExt;

use super::output::{Command, Output, folder_of};
use super::{estimate, job, survey};
use crate::Result;
use crate::report::{file_name, records};
use crate::source::ReadFor;
use crate::spec::{DatasetPlan, Plan};
use crate::work::Work;

/// Writes each dataset's measures, and a survey's features. Answers with the folders written to.
pub fn features(plan: &Plan, out: &Path, work: &Work) -> Result<Vec<PathBuf>> {
    let output = Output::open(out, Command::Features, plan)?;
    for dataset in plan.datasets() {
        match dataset.source.survey() {
            Some(settings) => survey::write_features(&dataset, settings, &output, work)?,
            None => write_measures(&dataset, &output, work)?,
        }
    }
    output.commit(work).map(|()| folders(plan, out))
}

fn write_measures(plan: &DatasetPlan, output: &Output, work: &Work) -> Result<()> {
    let folder = folder_of(plan.name);
    let dataset = job::load(plan, ReadFor::Description, Needs::default(), work)?.dataset;
    let mut measures = dataset.measures;
    if plan.settings.preparation.personalise.is_some() {
        let Frame { names, values } = dataset.observations.measures;
        let names = names.iter().map(|name| format!("{name}_personalised")).collect();
        measures = measures.beside(&Frame { names, values });
    }
    let ids = dataset.rows.iter().map(|row| [row.id.as_str()]);
    output
        .write(folder.join("measures.csv"), |file| records::frame(file, ["id"], ids, &measures))?;
    output
        .write(folder.join("exclusions.csv"), |file| records::exclusions(file, &dataset.exclusions))
}

/// A dataset and its semi-metrics that need no labels.
struct Compared {
    folder: PathBuf,
    dataset: Dataset,
    metrics: Vec<SemiMetric>,
    keys: MatrixKeys,
}

impl Compared {
    fn load(mut plan: DatasetPlan, work: &Work) -> Result<Self> {
        let dataset = job::load(&plan, ReadFor::Description, plan.needs, work)?.dataset;
        plan.read_matrices(&dataset)?;
        let mut metrics =
            plan.settings.models.resolve(&dataset).map_err(|error| plan.blame(error))?.metrics;
        for metric in metrics.extract_if(.., |metric| metric.reads_labels()) {
            work.progress.note(&format!(
                "{} is left out: it is fitted on labels, anew in each fold",
                metric.id
            ));
        }
        let data = &dataset.observations;
        let keys = work
            .context
            .timed("distances", || MatrixKeys::new(Shape::whole(data.rows()), data, &metrics));
        Ok(Self { folder: folder_of(plan.name), dataset, metrics, keys })
    }

    fn matrices(&self) -> Matrices<'_> {
        Matrices::new(&self.dataset.observations, &self.metrics, &self.keys)
    }

    fn write(&self, output: &Output, work: &Work) -> Result<()> {
        let Self { folder, dataset, metrics, .. } = self;
        let ids = dataset.rows.iter().map(|row| format!("{}\n", row.id)).join("");
        output.text(folder.join("ids.txt"), &ids)?;
        output.write(folder.join("exclusions.csv"), |file| {
            records::exclusions(file, &dataset.exclusions)
        })?;
        let all = (0..metrics.len()).collect_vec();
        let written = self.matrices().visit(&all, ("write", 8), &work.context, |metric, matrix| {
            let path = folder.join(file_name(&metrics[metric].id) + ".npy");
            output.write(path, |file| matrix.to_square().write_npy(file).map_err(io::Error::other))
        });
        written.map(drop)
    }
}

/// Writes each dataset's distance matrices. Answers with the folders written to.
pub fn distances(plan: &Plan, out: &Path, work: &Work) -> Result<Vec<PathBuf>> {
    let all: Vec<Compared> =
        plan.datasets().map(|dataset| Compared::load(dataset, work)).try_collect()?;
    let output = Output::open(out, Command::Distances, plan)?;
    let sizes = all.iter().map(|one| {
        let uncached = one.metrics.len() - one.matrices().cached(&work.context);
        (&one.dataset.observations, &one.metrics[..], uncached)
    });
    estimate::of_distances(&sizes.collect_vec()).require(work, Some(out))?;
    all.iter().try_for_each(|one| one.write(&output, work))?;
    output.commit(work).map(|()| folders(plan, out))
}

fn folders(plan: &Plan, out: &Path) -> Vec<PathBuf> {
    plan.datasets().map(|dataset| out.join(folder_of(dataset.name))).collect()
}
