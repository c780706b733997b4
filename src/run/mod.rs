//! The commands: from a [`Plan`] to files in a folder.

mod check;
mod estimate;
mod export;
mod job;
mod output;
mod survey;
mod verify;

use std::path::Path;

use serde_json::json;

use crate::Result;
use crate::evaluate::Uncertainty;
use crate::report::{self, Findings, Table, paper, records, summary};
use crate::spec::Plan;
use crate::work::Work;
pub use check::check;
pub use export::{distances, features};
use job::Job;
use output::Output;
pub use verify::verify;

/// Runs the experiment and writes its results into `out`. Answers with the main tables.
///
/// All data is read and checked first. Earlier results are replaced only once the new are whole.
pub fn run(plan: &Plan, out: &Path, work: &Work) -> Result<Vec<Table>> {
    let jobs = Job::load_all(plan, work)?;
    let output = Output::open(out)?;
    estimate::of_run(&jobs, work).require(work, Some(out))?;
    let (mut all, mut main) = (Vec::new(), Vec::new());
    for job in &jobs {
        let findings = job.evaluate(work)?;
        work.timed("write", || write_dataset(job, &findings, &output))?;
        main.push(summary::table(&findings));
        if let Some(data) = &job.dataset.survey {
            let model = Uncertainty::of(
                &data.survey,
                job.study(),
                &job.dataset.rows,
                &job.labels,
                &findings.outcome,
            )?;
            survey::write_findings(job.settings, data, &findings.outcome, &model, &output)?;
            main.push(report::survey::most_uncertain(&findings.title, &data.survey, &model));
        }
        all.push(findings);
    }
    work.timed("write", || {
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
        output.json("manifest.json", &manifest(plan, &jobs))
    })?;
    output.commit(work)?;
    Ok(main)
}

fn write_dataset(job: &Job, findings: &Findings, output: &Output) -> Result<()> {
    let (folder, dataset) = (output::folder_of(job.settings), &job.dataset);
    output.csv(folder.join("scores.csv"), &summary::scores(findings))?;
    output.write(folder.join("exclusions.csv"), |file| {
        records::exclusions(file, &dataset.exclusions)
    })?;
    output.write(folder.join("predictions.csv"), |file| {
        records::predictions(file, &findings.outcome, &job.design, &dataset.rows, &job.labels)
    })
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
            "models": plan.models(index, &job.dataset),
            "semi_metrics": job.experiment.metrics.iter().map(|metric| &metric.id).collect::<Vec<_>>(),
            "ensembles": ensembles.collect::<Vec<_>>(),
        })
    };
    let datasets: Vec<_> = jobs.iter().enumerate().map(dataset).collect();
    json!({ "format": 1, "version": env!("CARGO_PKG_VERSION"), "spec": plan.spec(), "datasets": datasets })
}
