//! Slurm's commands.

use std::process::Command;

use crate::{Error, Result};

/// Slurm's own default for `MaxArraySize`.
pub const USUAL_ARRAY_SIZE: usize = 1001;

fn call(program: &str, arguments: &[impl AsRef<str>]) -> Result<String> {
    let output = Command::new(program).args(arguments.iter().map(AsRef::as_ref)).output();
    let output = output.map_err(|cause| {
        Error::failure(format!("cannot run {program}: {cause}"))
            .help("--slurm needs a login node of a Slurm cluster")
    })?;
    match output.status.success() {
        true => Ok(String::from_utf8_lossy(&output.stdout).into_owned()),
        false => Err(Error::failure(format!(
            "{program} failed: {}",
            String::from_utf8_lossy(&output.stderr).trim()
        ))),
    }
}

/// The most tasks of one array.
pub fn array_size() -> Result<usize> {
    let settings = call("scontrol", &["show", "config"])?;
    let size = settings.lines().find_map(|line| {
        line.strip_prefix("MaxArraySize")?.trim_start_matches([' ', '=']).parse().ok()
    });
    size.filter(|&size| size > 0).ok_or_else(|| Error::failure("this cluster allows no job arrays"))
}

/// Submits a job, and answers with its id.
pub fn submit(arguments: &[String]) -> Result<String> {
    // `--parsable` prints the id, and on some clusters `;` and their name.
    Ok(call("sbatch", arguments)?.trim().split(';').next().unwrap_or_default().to_owned())
}

/// Whether any of the jobs waits or runs. Asking by id would fail for a job that Slurm has forgotten.
pub fn has_any(jobs: &[String]) -> Result<bool> {
    Ok(call("squeue", &["--me", "--all", "--noheader", "--format=%F"])?
        .lines()
        .any(|line| jobs.iter().any(|job| job == line.trim())))
}

pub fn cancel(jobs: &[String]) -> Result<()> {
    if jobs.is_empty() { Ok(()) } else { call("scancel", jobs).map(drop) }
}
