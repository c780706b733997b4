//! `check`: what a run would do, without doing it.

use itertools::Itertools;

use super::job::{Job, Purpose, changes};
use super::{estimate, survey};
use crate::Result;
use crate::dataset::{DEFAULT_STEPS, Kind};
use crate::error::excerpt;
use crate::memory::readable;
use crate::spec::Plan;
use crate::work::Work;

/// Reads and checks the data, and describes it and the work. Computes no distance.
pub fn check(plan: &Plan, work: &Work) -> Result<String> {
    let quiet = work.quietly();
    let mut jobs = Vec::new();
    let mut descriptions = Vec::new();
    let mut recipes = Vec::new();
    let mut reminders = String::new();
    for (index, settings) in plan.spec().datasets.iter().enumerate() {
        if settings.kind == Kind::Survey
            && settings.ratings.is_none()
            && settings.simulate.is_none()
        {
            let survey = survey::describe(settings, &survey::load_survey(plan, index, &quiet)?);
            descriptions.push(format!("{survey}\n  `features` can run; `run` needs `ratings`\n"));
            continue;
        }
        let job = Job::load(plan, index, Purpose::Score, &quiet)?;
        recipes.extend(plan.models(index).recipe().map(str::to_owned));
        descriptions.push(describe(&job, work));
        let steps = job.dataset.observations.steps();
        if plan.needs(index).keeps_detail && settings.steps.is_none() && steps > DEFAULT_STEPS {
            reminders +=
                &format!("# Then set `steps = {steps}` in the dataset {:?}, too.\n", settings.name);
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
    let dataset = &job.dataset;
    let experiment = &job.experiment;
    let data = &job.dataset.observations;
    let classes = job
        .labels
        .classes
        .iter()
        .zip(job.labels.counts())
        .map(|(class, count)| format!("{} {count}", excerpt(class)));
    let participants = match dataset.participants() {
        0 => "not named, so each trial stands alone".to_owned(),
        count => count.to_string(),
    };
    let matrices = job.study().matrices();
    let metrics = experiment.metrics.len();
    let pairs = matrices.shape().pairs();
    let cached_matrices = matrices.cached(&work.context);
    let cached_learners =
        job.study().cached_learners(job.protocol.with_check(), &matrices, &work.context);
    let facts = [
        ("trials", format!("{}, and {} excluded", dataset.rows.len(), dataset.exclusions.len())),
        ("classes", classes.collect_vec().join(", ")),
        ("participants", participants),
        ("curves", format!("{} steps of {}", data.steps(), crate::error::list(&data.channels))),
        ("folds", job.describe_folds()),
        ("scope", job.scope()),
        ("matrices", format!("{metrics} of {pairs} pairs, {cached_matrices} cached")),
        ("weak learners", format!("{}, {cached_learners} cached", experiment.weak.len())),
        ("ensembles", experiment.ensembles.iter().map(|ensemble| &ensemble.id).join(", ")),
    ];
    let facts = facts.map(|(name, value)| format!("{:<15}{value}", format!("{name}:")));
    let lines = facts.into_iter().chain(changes(dataset)).chain(job.warnings());
    format!("{}\n{}", job.settings.title(), lines.map(|line| format!("  {line}\n")).join(""))
}
