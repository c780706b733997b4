//! What to ask the cluster for. None of it changes a result, or is part of a cache key.

use std::num::NonZeroU16;
use std::path::Path;

use serde::Deserialize;

use crate::files::unreadable;
use crate::{Result, data};

/// Each setting is an option of `run --slurm`, and a key of a profile file.
#[derive(Debug, Clone, Default, Deserialize, clap::Args)]
#[serde(deny_unknown_fields)]
#[group(requires = "slurm")]
pub struct Profile {
    /// The partition
    #[arg(long, value_name = "NAME")]
    pub partition: Option<String>,
    /// The account to charge
    #[arg(long, value_name = "NAME")]
    pub account: Option<String>,
    /// The time limit of each task, such as 2:00:00 [default: the partition's]
    #[arg(long)]
    pub time: Option<String>,
    /// The memory of each task, such as 8G [default: twice the estimate]
    #[arg(long, value_name = "SIZE")]
    pub memory: Option<String>,
    /// The cores of each task [default: 1]
    #[arg(long, value_name = "N")]
    pub cpus: Option<NonZeroU16>,
    /// The most tasks that run at once
    #[arg(long, value_name = "N")]
    pub array_cap: Option<NonZeroU16>,
    /// The seconds of work to pack into one task, roughly [default: 300]
    #[arg(long, value_name = "SECONDS")]
    pub task_seconds: Option<f64>,
}

impl Profile {
    /// Takes what is not set from a TOML file.
    pub fn or_from(self, file: &Path) -> Result<Self> {
        let other: Self =
            toml::from_str(&data::read_text(file)?).map_err(|cause| unreadable(file, cause))?;
        Ok(Self {
            partition: self.partition.or(other.partition),
            account: self.account.or(other.account),
            time: self.time.or(other.time),
            memory: self.memory.or(other.memory),
            cpus: self.cpus.or(other.cpus),
            array_cap: self.array_cap.or(other.array_cap),
            task_seconds: self.task_seconds.or(other.task_seconds),
        })
    }

    pub(super) fn cpus(&self) -> usize {
        self.cpus.map_or(1, |cpus| cpus.get().into())
    }

    pub(super) fn task_seconds(&self) -> f64 {
        self.task_seconds.unwrap_or(300.0).max(1e-9)
    }

    /// The options of `sbatch`, for a job that is thought to need `bytes` of memory.
    pub(super) fn options(&self, bytes: f64) -> Vec<String> {
        let memory = self
            .memory
            .clone()
            .unwrap_or_else(|| format!("{}M", (2.0 * bytes / 1e6).ceil().max(500.0)));
        let all = [
            ("partition", &self.partition),
            ("account", &self.account),
            ("time", &self.time),
            ("mem", &Some(memory)),
            ("cpus-per-task", &Some(self.cpus().to_string())),
        ];
        all.iter()
            .filter_map(|(name, value)| Some(format!("--{name}={}", value.as_ref()?)))
            .collect()
    }
}
