//! What was handed to the cluster. It lies in a folder of the cache, beside its scripts and logs.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use curvestack_core::internal::Task;
use itertools::Itertools;
use serde::{Deserialize, Serialize};

use crate::Result;
use crate::files::{unreadable, unwritable};

const FILE: &str = "submission.json";
/// The last stage, which is a plain run on the filled cache.
pub const TABLES: &str = "tables";

/// The tasks of one element of an array, each with the position of its dataset.
pub type Pack = Vec<(usize, Task)>;

#[derive(Serialize, Deserialize)]
pub struct Submission {
    #[serde(skip)]
    pub folder: PathBuf,
    /// For each dataset, all that its tasks depend on.
    pub fingerprints: Vec<String>,
    /// The name and the packs of each job array. Each waits for the one before.
    pub stages: Vec<(String, Vec<Pack>)>,
    /// Slurm's ids of the arrays.
    pub jobs: Vec<String>,
}

impl Submission {
    /// Packs tasks of the given seconds, so that a pack takes about `seconds` and a stage has at most `most`.
    pub fn new(
        folder: PathBuf,
        fingerprints: Vec<String>,
        tasks: Vec<(usize, Task, f64)>,
        seconds: f64,
        most: usize,
    ) -> Self {
        let by_stage = tasks
            .into_iter()
            .into_group_map_by(|(_, task, _)| task.stage())
            .into_iter()
            .sorted_by_key(|(stage, _)| *stage);
        let stages = by_stage
            .map(|(stage, tasks)| (Task::STAGES[stage].to_owned(), pack(tasks, seconds, most)));
        Self {
            folder,
            fingerprints,
            stages: stages.chain([(TABLES.to_owned(), vec![Vec::new()])]).collect(),
            jobs: Vec::new(),
        }
    }

    pub fn load(folder: &Path) -> Result<Self> {
        let file = folder.join(FILE);
        let text = fs::read(&file).map_err(|cause| unreadable(&file, cause))?;
        Ok(Self {
            folder: folder.to_owned(),
            ..serde_json::from_slice(&text).map_err(|cause| unreadable(&file, cause))?
        })
    }

    /// Replaces the file in one step, as tasks may be reading it.
    pub fn save(&self) -> Result<()> {
        let save = |file: &mut fs::File| file.write_all(&serde_json::to_vec(self)?);
        crate::files::replace(&self.folder.join(FILE), save)
            .map_err(|cause| unwritable(&self.folder, cause))
    }

    /// A file of one pack: its `log`, or the `done` that it leaves.
    pub fn file(&self, stage: &str, pack: impl std::fmt::Display, ending: &str) -> PathBuf {
        self.folder.join(format!("{stage}-{pack}.{ending}"))
    }

    /// Each pack that has not finished, by its stage and number.
    pub fn unfinished(&self) -> Vec<(&str, usize)> {
        let all = self
            .stages
            .iter()
            .flat_map(|(stage, packs)| (0..packs.len()).map(move |pack| (&**stage, pack)));
        all.filter(|(stage, pack)| !self.file(stage, pack, "done").exists()).collect()
    }

    /// Once the cluster is through: a line for each pack that kept the later stages from running.
    pub fn failures(&self) -> Vec<String> {
        let unfinished = self.unfinished();
        let describe = |&(stage, pack): &(&str, usize)| {
            let log = self.file(stage, pack, "log");
            let last_line = fs::read_to_string(&log)
                .map(|text| text.lines().last().unwrap_or_default().to_owned());
            let what = last_line.map_or("was cancelled before it began".to_owned(), |line| {
                format!("failed, was cancelled or timed out ({line})")
            });
            format!("task {stage}-{pack} {what}; log: {}", log.display())
        };
        unfinished.iter().take_while(|(stage, _)| *stage == unfinished[0].0).map(describe).collect()
    }
}

/// The longest task goes first, each into the pack that has least so far.
fn pack(mut tasks: Vec<(usize, Task, f64)>, seconds: f64, most: usize) -> Vec<Pack> {
    let total: f64 = tasks.iter().map(|task| task.2).sum();
    let mut packs = vec![
        (0.0f64, Pack::new());
        ((total / seconds).ceil() as usize).clamp(1, most.min(tasks.len()))
    ];
    tasks.sort_by(|a, b| b.2.total_cmp(&a.2));
    for (dataset, task, seconds) in tasks {
        let (load, pack) =
            packs.iter_mut().min_by(|a, b| a.0.total_cmp(&b.0)).expect("there is a pack");
        *load += seconds;
        pack.push((dataset, task));
    }
    packs.into_iter().map(|(_, pack)| pack).collect()
}
