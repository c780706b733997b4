//! The commands: from a [`Plan`] to files in a folder.

mod check;
mod estimate;
mod export;
mod job;
mod output;
pub mod slurm;
mod survey;
mod train;
mod verify;
mod wording;

use std::path::Path;

use serde_json::json;

use crate::Result;
use crate::evaluate::Uncertainty;
use crate::report::page::{self, Subject};
use crate::report::{self, Findings, Table, insight, paper, records, summary};
use crate::spec::Plan;
use crate::work::Work;
pub use check::check;
pub use export::{distances, features};
pub(crate) use job::{Job, Purpose};
use output::{Command, MANIFEST, Output};
pub use train::{PredictOptions, predict, train};
pub use verify::verify;

/// Runs the experiment and writes its results into `out`. Answers with the main tables.
///
/// All data is read and checked first. Earlier results are replaced only once the new are whole.
pub fn run(plan: &Plan, out: &Path, work: &Work) -> Result<Vec<Table>> {
    let jobs = Job::load_all(plan, work)?;
    let output = Output::open(out, Command::Run, plan)?;
    estimate::of_run(&jobs, work).require(work, Some(out))?;
    let mut all = Vec::new();
    let mut main = Vec::new();
    let mut chapters = Vec::new();
    for job in &jobs {
        let Job { dataset, labels, design, .. } = job;
        let findings = job.evaluate(work)?;
        let mut uncertainty = None;
        main.push(summary::table(&findings));
        if let Some(data) = &dataset.survey {
            let model = uncertainty.insert(Uncertainty::of(
                &data.survey,
                job.study(),
                &dataset.rows,
                labels,
                &findings.outcome,
            )?);
            survey::write_findings(job.settings, data, &findings.outcome, model, &output)?;
            main.push(report::survey::most_uncertain(&findings.title, &data.survey, model));
        }
        let subject = Subject {
            dataset,
            labels,
            design,
            findings: &findings,
            uncertainty: uncertainty.as_ref(),
            changes: job::changes(dataset),
        };
        let (written, chapter) = work.context.timed("write", || {
            rayon::join(|| write_dataset(job, &findings, &output), || subject.chapter())
        });
        let folder = output::folder_of(job.settings).join("figures");
        written.and(chapter.figures.iter().try_for_each(|(name, svg)| {
            output.text(folder.join(name).with_extension("svg"), svg)
        }))?;
        chapters.push(chapter);
        all.push(findings);
    }
    work.context.timed("write", || {
        output.tables(Path::new("summary"), &main, &summary::records(&all))?;
        all.retain(|findings| !findings.experiment.weak.is_empty());
        if !all.is_empty() {
            output.tables(
                Path::new("table2"),
                &paper::table2(&all),
                &paper::table2_records(&all),
            )?;
            output.tables(
                Path::new("table3"),
                &paper::table3(&all),
                &paper::table3_records(&all),
            )?;
        }
        output.text("report.html", &page::page(&chapters, &resolved_spec(plan)?))?;
        output.json(MANIFEST, &manifest(plan, &jobs))
    })?;
    output.commit(work)?;
    Ok(main)
}

fn write_dataset(job: &Job, findings: &Findings, output: &Output) -> Result<()> {
    let folder = output::folder_of(job.settings);
    let dataset = &job.dataset;
    output.csv(folder.join("scores.csv"), &summary::scores(findings))?;
    for (name, table) in [
        ("intervals", Some(insight::intervals(findings))),
        ("comparisons", Some(insight::comparisons(findings))),
        ("permutation_test", insight::permutation_test(findings)),
        ("importance", Some(insight::importance(findings, &job.labels.classes))),
        ("weights", Some(insight::weights(findings, &job.design))),
        ("selection", Some(insight::selection(findings, job.design.problems.len()))),
    ] {
        table
            .iter()
            .try_for_each(|table| output.csv(folder.join(name).with_extension("csv"), table))?;
    }
    output.write(folder.join("exclusions.csv"), |file| {
        records::exclusions(file, &dataset.exclusions)
    })?;
    output.write(folder.join("predictions.csv"), |file| {
        records::predictions(file, &findings.outcome, &job.design, &dataset.rows, &job.labels)
    })
}

/// The spec as TOML, with the first dataset's default models spelt out.
fn resolved_spec(plan: &Plan) -> Result<String> {
    let mut spec = json!(plan.spec());
    spec.as_object_mut().into_iter().for_each(|spec| {
        spec.extend(json!(plan.models(0)).as_object().cloned().unwrap_or_default())
    });
    output::drop_unset(&mut spec);
    toml::to_string(&spec).map_err(crate::Error::failure)
}

/// What was run, on what, and by which version.
fn manifest(plan: &Plan, jobs: &[Job]) -> serde_json::Value {
    let dataset = |(index, job): (usize, &Job)| {
        let ensembles = job
            .experiment
            .ensembles
            .iter()
            .map(|e| json!({ "id": e.id, "grid": e.learner, "select": e.select }));
        json!({
            "name": job.settings.name,
            "simulated": job.settings.simulate.is_some(),
            "files": job.dataset.files,
            "trials": job.dataset.rows.len(),
            "classes": job.labels.classes,
            "steps": job.dataset.observations.steps(),
            "outer_folds": job.design.folds.len(),
            "models": plan.models(index),
            "semi_metrics": job.experiment.metrics.iter().map(|metric| &metric.id).collect::<Vec<_>>(),
            "ensembles": ensembles.collect::<Vec<_>>(),
        })
    };
    let datasets: Vec<_> = jobs.iter().enumerate().map(dataset).collect();
    json!({ "format": 1, "version": env!("CARGO_PKG_VERSION"), "spec": plan.spec(), "datasets": datasets })
}
