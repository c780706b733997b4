//! Runs on Slurm. `tests/slurm/one-node` starts a cluster for those that need one.

use std::process::Command;
use std::time::Duration;

use crate::support::*;

const CACHE: &str = "it's a \"cache\" of 100%a $HOME";
const OUT: &str = "the cluster's `out`";

fn study(top: &str) -> Sandbox {
    let more = "[[semi_metrics]]\nuse = ['msm', 'pls', 'levenshtein']";
    Sandbox::new(&format!("{top}\n{DATASET}{more}{SMALL}seeds = [1, 2]\n{ALL_MODELS}"), trials())
}

fn on_slurm(sandbox: &Sandbox, more: &[&str]) -> Answer {
    sandbox.call(
        &[
            &[
                "run",
                "spec.toml",
                "--slurm",
                "--cache",
                CACHE,
                "--out",
                OUT,
                "--task-seconds",
                "0.001",
            ],
            more,
        ]
        .concat(),
    )
}

#[test]
fn a_dry_run_prints_scripts_that_a_shell_reads_as_meant() {
    let sandbox = study("");
    sandbox.write(
        "cluster.toml",
        "account = \"a b'; touch hacked\"\npartition = 'slow'\narray_cap = 7",
    );
    let printed =
        on_slurm(&sandbox, &["--dry-run", "--profile", "cluster.toml", "--partition", "fast"]).out;
    let script = format!("sbatch() {{ printf '%s\\n' \"$@\" >&2; cat >&2; }}\n{printed}");
    let seen = Command::new("sh")
        .args(["-c", &script])
        .current_dir(sandbox.path(""))
        .output()
        .unwrap()
        .stderr;
    let words = [
        "--account=a b'; touch hacked\n",
        "--partition=fast\n",
        "%7\n",
        "100%%a $HOME",
        "afterok",
        "distances",
        "tables",
    ];
    assert_mentions(&String::from_utf8(seen).unwrap(), &words);
    assert!(!sandbox.path("hacked").exists() && !sandbox.path(CACHE).join("slurm").exists());
}

#[test]
#[ignore = "needs Slurm"]
fn a_cluster_run_with_a_cancelled_task_resumes_and_gives_the_local_bytes() {
    let sandbox = study("protocol = 'paper'\npermutations = 2");
    let slurm = |program: &str, arguments: &[&str]| {
        assert!(Command::new(program).args(arguments).status().unwrap().success())
    };
    slurm("scontrol", &["update", "PartitionName=main", "State=DOWN"]);
    let submitted = on_slurm(&sandbox, &[]);
    assert_mentions(&submitted.out, &["distances, 3 tasks", "learners", "ensembles", "tables"]);
    assert_mentions(&on_slurm(&sandbox, &[]).err, &["nothing new is submitted"]);
    let learners = submitted.out.lines().nth(1).unwrap().split([' ', ':']).nth(1).unwrap();
    slurm("scancel", &[&format!("{learners}_1")]);
    slurm("scontrol", &["update", "PartitionName=main", "State=UP"]);
    let failed = on_slurm(&sandbox, &["--wait"]);
    assert_mentions(&failed.err, &["task learners-1", "learners-1.log"]);
    assert!(failed.status == 1 && !sandbox.path(OUT).join("summary.md").exists());

    std::thread::sleep(Duration::from_secs(1));
    assert!(!on_slurm(&sandbox, &["--dry-run"]).out.contains("curvestack-distances"));
    let resumed = on_slurm(&sandbox, &["--wait"]);
    assert_eq!(resumed.status, 0, "{}", resumed.err);
    let last: serde_json::Value =
        serde_json::from_str(&sandbox.read(&format!("{OUT}/run.json"))).unwrap();
    assert_eq!(last["matrices_computed"], 0);
    sandbox.ok("run");
    sandbox.assert_same("out", OUT);
    assert_eq!(on_slurm(&sandbox, &["--dry-run"]).out.matches("sbatch").count(), 1);
}
