//! `check`: what a run would do, without doing it.

use curvestack_core::Purpose;
use curvestack_core::internal::{DEFAULT_STEPS, excerpt, list, readable};
use itertools::Itertools;
use serde_json::json;

use super::job::Job;
use super::{estimate, kind};
use crate::Result;
use crate::spec::Plan;
use crate::work::Work;

/// Reads and checks the data, and describes it and the work. Computes no distance.
pub fn check(plan: &Plan, work: &Work) -> Result<String> {
    let quiet = work.quietly();
    let mut jobs = Vec::new();
    let mut descriptions = Vec::new();
    let mut recipes = Vec::new();
    let mut reminders = String::new();
    for dataset in plan.datasets() {
        if let Some(description) = kind::describe_unlabelled(&dataset, &quiet)? {
            descriptions.push(description);
            continue;
        }
        let job = Job::load(dataset, Purpose::Score, &quiet)?;
        recipes.extend(
            job.plan.recipe.as_ref().map(|recipe| super::as_toml(json!(recipe))).transpose()?,
        );
        descriptions.push(describe(&job, work));
        let steps = job.study.dataset.observations.steps();
        let is_detailed =
            job.plan.needs.keeps_detail && job.plan.settings.preparation.steps.is_none();
        if is_detailed && steps > DEFAULT_STEPS {
            reminders +=
                &format!("# Then set `steps = {steps}` in the dataset {:?}, too.\n", job.plan.name);
        }
        jobs.push(job);
    }
    let needs = estimate::of_run(&jobs, work);
    needs.require(work, None)?;
    let [memory, cache, results] = [needs.memory, needs.cache, needs.results].map(readable);
    let recipes = recipes
        .iter()
        .unique()
        .map(|recipe| {
            format!(
                "\n# The default recipe. Paste it into the spec to change it.\n{reminders}{recipe}"
            )
        })
        .join("");
    let datasets = descriptions.join("\n");
    Ok(format!(
        "{datasets}\nmemory: about {memory}\ndisk:   about {cache} more in the cache, {results} of results\n{recipes}"
    ))
}

fn describe(job: &Job, work: &Work) -> String {
    let dataset = &job.study.dataset;
    let experiment = &job.study.experiment;
    let data = &job.study.dataset.observations;
    let classes = job
        .study
        .target
        .classes()
        .iter()
        .zip(job.study.target.counts())
        .map(|(class, count)| format!("{} {count}", excerpt(class)));
    let participants = match dataset.participants() {
        0 => "not named, so each trial stands alone".to_owned(),
        count => count.to_string(),
    };
    let matrices = job.study.cross_validation().matrices();
    let metrics = experiment.metrics.len();
    let pairs = matrices.shape().pairs();
    let cached_matrices = matrices.cached(&work.context);
    let cached_learners = job
        .study
        .cross_validation()
        .cached_learners(job.study.protocol.with_check(), &work.context);
    let facts = [
        ("trials", format!("{}, and {} excluded", dataset.rows.len(), dataset.exclusions.len())),
        ("classes", classes.collect_vec().join(", ")),
        ("participants", participants),
        ("curves", format!("{} steps of {}", data.steps(), list(&data.channels))),
        ("folds", job.describe_folds()),
        ("scope", job.scope()),
        ("matrices", format!("{metrics} of {pairs} pairs, {cached_matrices} cached")),
        ("weak learners", format!("{}, {cached_learners} cached", experiment.weak.len())),
        ("ensembles", experiment.ensembles.iter().map(|ensemble| &ensemble.id).join(", ")),
    ];
    let facts = facts.map(|(name, value)| format!("{:<15}{value}", format!("{name}:")));
    let lines = facts.into_iter().chain(job.changes()).chain(job.warnings());
    format!("{}\n{}", job.plan.title(), lines.map(|line| format!("  {line}\n")).join(""))
}
