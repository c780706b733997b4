//! A run on a Slurm cluster: job arrays fill a shared cache, and a last job writes the tables.

mod cluster;
mod profile;
mod script;
mod submission;

use std::fs;
use std::path::Path;
use std::time::Duration;

use curvestack_core::Purpose;
use itertools::Itertools;

pub use profile::Profile;

use super::{Job, estimate};
use crate::disk_cache::versioned_name;
use crate::files::unwritable;
use crate::spec::Plan;
use crate::work::Work;
use crate::{Error, Result};
use script::Script;
use submission::{Submission, TABLES};

/// `--wait` asks the controller this rarely at most.
const LONGEST_PAUSE: Duration = Duration::from_secs(30);

/// How far to go.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    /// Show the scripts.
    DryRun,
    /// Submit them, and return.
    Submit,
    /// Submit them, and follow them to their end.
    Wait,
}

/// Submits what the cache lacks, unless an earlier submission is still at work. Answers with text
/// for the user.
pub fn run(spec: &Path, out: &Path, profile: &Profile, mode: Mode, work: &Work) -> Result<String> {
    let cache = work
        .cache_folder()
        .ok_or_else(|| Error::input("--slurm needs a --cache that all nodes share"))?;
    let folder = cache.join("slurm").join(&versioned_name(&script::absolute(out)?)[..16]);
    let earlier = Submission::load(&folder)
        .ok()
        .filter(|earlier| mode != Mode::DryRun && !earlier.jobs.is_empty());
    let submission = match earlier {
        Some(earlier) if cluster::has_any(&earlier.jobs)? => {
            work.progress.note("an earlier submission for these results is still at work, so nothing new is submitted");
            earlier
        }
        _ => {
            earlier
                .iter()
                .flat_map(Submission::failures)
                .for_each(|line| work.progress.note(&format!("last time, {line}")));
            let most = if mode == Mode::DryRun {
                cluster::array_size().unwrap_or(cluster::USUAL_ARRAY_SIZE)
            } else {
                cluster::array_size()?
            };
            let (submission, scripts) = prepare([spec, out, &folder], profile, most, work)?;
            if mode == Mode::DryRun {
                return show(&scripts);
            }
            submit(submission, &scripts)?
        }
    };
    if mode == Mode::Wait {
        wait(&submission, work)?;
        return crate::data::read_text(&out.join("summary.md"));
    }
    let lines = submission
        .stages
        .iter()
        .zip(&submission.jobs)
        .map(|((stage, packs), job)| format!("job {job}: {stage}, {} tasks\n", packs.len()));
    Ok(lines.collect::<String>() + &format!("logs: {}\n", folder.display()))
}

fn prepare(
    [spec, out, folder]: [&Path; 3],
    profile: &Profile,
    most: usize,
    work: &Work,
) -> Result<(Submission, Vec<Script>)> {
    let plan = Plan::load(spec)?;
    let jobs = Job::load_all(&plan, work)?;
    let mut tasks = Vec::new();
    let mut fingerprints = Vec::new();
    for (dataset, own) in jobs.iter().map(|job| job.study.tasks()).enumerate() {
        tasks.extend(
            own.missing(profile.task_seconds(), &work.context)
                .into_iter()
                .map(|(task, seconds)| (dataset, task, seconds)),
        );
        fingerprints.push(versioned_name(&own.fingerprint()));
    }
    let node = rayon::ThreadPoolBuilder::new()
        .num_threads(profile.cpus())
        .build()
        .map_err(Error::failure)?;
    let memory = node.install(|| estimate::of_run(&jobs, work).memory);
    let submission =
        Submission::new(folder.to_owned(), fingerprints, tasks, profile.task_seconds(), most);
    let scripts = script::all(&submission, [spec, out], profile, memory, work)?;
    Ok((submission, scripts))
}

fn show(scripts: &[Script]) -> Result<String> {
    let show = |(nth, Script { text, options, .. }): (usize, &Script)| {
        let dependency = if nth > 0 { " --dependency=afterok:$job" } else { "" };
        Ok(format!("job=$(sbatch {}{dependency} <<'END'\n{text}END\n)\n", script::quoted(options)?))
    };
    scripts.iter().enumerate().map(show).collect()
}

/// Submits all stages or none.
fn submit(mut submission: Submission, scripts: &[Script]) -> Result<Submission> {
    if submission.folder.exists() {
        fs::remove_dir_all(&submission.folder)
            .map_err(|cause| unwritable(&submission.folder, cause))?;
    }
    submission.save()?;
    let submitted = scripts.iter().try_for_each(|Script { file, text, options }| {
        fs::write(file, text).map_err(|cause| unwritable(file, cause))?;
        let dependency = submission.jobs.last().map(|job| format!("--dependency=afterok:{job}"));
        let job = cluster::submit(
            &options
                .iter()
                .cloned()
                .chain(dependency)
                .chain([script::absolute(file)?])
                .collect_vec(),
        )?;
        submission.jobs.push(job);
        Ok(())
    });
    submitted
        .and_then(|()| submission.save())
        .or_else(|error| cluster::cancel(&submission.jobs).and(Err(error)))?;
    Ok(submission)
}

fn wait(submission: &Submission, work: &Work) -> Result<()> {
    let mut left = submission.unfinished().len();
    let mut pause = Duration::from_secs(1);
    work.progress.begin("tasks on the cluster", left as u64);
    while left > 0 && cluster::has_any(&submission.jobs)? {
        std::thread::sleep(pause);
        pause = pause.mul_f64(1.05).min(LONGEST_PAUSE);
        let before = std::mem::replace(&mut left, submission.unfinished().len());
        work.progress.advance(before.saturating_sub(left) as u64);
    }
    match &submission.failures()[..] {
        [] => Ok(()),
        failures => {
            Err(Error::failure(format!("no tables were written:\n  {}", failures.join("\n  ")))
                .help("the same command submits what is missing"))
        }
    }
}

/// Does one pack of the submission in `folder`. This is what the scripts call.
pub fn execute(
    spec: &Path,
    out: &Path,
    folder: &Path,
    (stage, pack): (&str, usize),
    work: &Work,
) -> Result<()> {
    let plan = Plan::load(spec)?;
    let submission = Submission::load(folder)?;
    let tasks =
        submission.stages.iter().find(|own| own.0 == stage).and_then(|(_, packs)| packs.get(pack));
    for (dataset, tasks) in tasks
        .ok_or_else(|| Error::input("the submission has no such task"))?
        .iter()
        .copied()
        .into_group_map()
    {
        let changed =
            || Error::input("the spec, the data or curvestack has changed since the submission");
        let job =
            Job::load(plan.datasets().nth(dataset).ok_or_else(changed)?, Purpose::Score, work)?;
        let own = Some(job.study.tasks())
            .filter(|own| versioned_name(&own.fingerprint()) == submission.fingerprints[dataset])
            .ok_or_else(changed)?;
        tasks.into_iter().try_for_each(|task| own.execute(task, &work.context))?;
    }
    if stage == TABLES {
        super::run(&plan, out, work)?;
    }
    let done = submission.file(stage, pack, "done");
    fs::write(&done, "").map_err(|cause| unwritable(&done, cause))
}
