//! The batch scripts. Every name and path in them is quoted.

use std::path::{self, Path, PathBuf};

use super::Profile;
use super::submission::Submission;
use crate::files::unreadable;
use crate::work::Work;
use crate::{Error, Result};

/// One job array.
pub struct Script {
    pub file: PathBuf,
    pub text: String,
    /// The options of `sbatch`, but for the dependency.
    pub options: Vec<String>,
}

pub fn absolute(path: &Path) -> Result<String> {
    let whole = path::absolute(path).map_err(|cause| unreadable(path, cause))?;
    whole.into_os_string().into_string().map_err(|_| unreadable(path, "its name is no Unicode"))
}

pub fn quoted(words: &[String]) -> Result<String> {
    shlex::try_join(words.iter().map(String::as_str)).map_err(Error::input)
}

/// A script for each stage. `bytes` is the memory that the run is thought to need.
pub fn all(
    submission: &Submission,
    [spec, out]: [&Path; 2],
    profile: &Profile,
    bytes: f64,
    work: &Work,
) -> Result<Vec<Script>> {
    let program = std::env::current_exe().map_err(Error::failure)?;
    let mut words = vec![
        absolute(&program)?,
        "task".to_owned(),
        absolute(spec)?,
        absolute(&submission.folder)?,
        format!("--threads={}", profile.cpus()),
    ];
    for (option, folder) in [
        ("out", Some(out)),
        ("cache", work.cache_folder()),
        ("data-dir", work.data_folder.as_deref()),
    ] {
        words
            .extend(folder.map(absolute).transpose()?.map(|folder| format!("--{option}={folder}")));
    }
    let folder = absolute(&submission.folder)?;
    if folder.contains('\\') {
        return Err(Error::input(
            "Slurm cannot write logs into a folder whose path has a backslash",
        )
        .help("name another --cache"));
    }
    let cap = profile.array_cap.map_or(String::new(), |cap| format!("%{cap}"));
    let script = |(stage, packs): &(String, Vec<_>)| {
        let own = [
            "--parsable".to_owned(),
            "--kill-on-invalid-dep=yes".to_owned(),
            format!("--job-name=curvestack-{stage}"),
            format!("--array=0-{}{cap}", packs.len() - 1),
            format!("--output={}/{stage}-%a.log", folder.replace('%', "%%")),
        ];
        let text =
            format!("#!/bin/sh\nexec {} {stage} \"$SLURM_ARRAY_TASK_ID\"\n", quoted(&words)?);
        Ok(Script {
            file: Path::new(&folder).join(format!("{stage}.sh")),
            text,
            options: own.into_iter().chain(profile.options(bytes)).collect(),
        })
    };
    submission.stages.iter().map(script).collect()
}
