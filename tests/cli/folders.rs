//! A folder of results is one run's, and loses no file of the user's.

use std::fs;
use std::process::Stdio;

use crate::support::*;

fn study() -> Sandbox {
    Sandbox::new(&format!("{DATASET}{SMALL}"), trials())
}

#[test]
fn only_what_curvestack_wrote_is_replaced() {
    for (file, out) in [("table2.tex", "."), ("run.json", "."), ("d/scores.csv", "out")] {
        let sandbox = study();
        let path = format!("{out}/{file}");
        sandbox.write(&path, "mine");
        let answer = sandbox.call(&["run", "spec.toml", "--out", out]);
        assert!(answer.status == 2 && answer.err.contains(file), "{answer:?}");
        assert_eq!(sandbox.read(&path), "mine");
        assert!(!sandbox.path(out).join("manifest.json").exists());
    }
    let edited = study();
    edited.ok("run");
    edited.write("out/table2.tex", "edited");
    edited.refuses("run", &["table2.tex", "changed since"]);
    assert_eq!(edited.read("out/table2.tex"), "edited");
}

#[test]
fn an_input_is_never_replaced_or_removed() {
    let sandbox = study();
    sandbox.succeed(&["run", "spec.toml", "--out", "."]);
    fs::remove_file(sandbox.path(".written.json")).unwrap();
    sandbox.write("summary.csv", trials());
    sandbox.write("spec.toml", sandbox.read("spec.toml").replace("data.csv", "summary.csv"));
    assert_eq!(sandbox.call(&["run", "spec.toml", "--out", "."]).status, 2);
    assert_eq!(sandbox.read("summary.csv"), trials());

    sandbox.ok("distances");
    sandbox.write("spec.toml", format!("{DATASET}[[semi_metrics]]\nmatrix = 'out/d/dtw.d0.npy'"));
    sandbox.ok("distances");
    assert!(sandbox.path("out/d/dtw.d0.npy").exists() && !sandbox.path("out/d/l2.d0.npy").exists());
}

#[test]
fn a_rerun_removes_its_stale_files_and_keeps_all_others() {
    for (out, has_record) in [("out", true), (".", true), ("out", false)] {
        let sandbox = study();
        let path = |file: &str| format!("{out}/{file}");
        let spec = sandbox.read("spec.toml");
        sandbox.write("spec.toml", format!("permutations = 2\n{spec}"));
        sandbox.succeed(&["run", "spec.toml", "--out", out]);
        if !has_record {
            fs::remove_file(sandbox.path(&path(".written.json"))).unwrap();
        }
        sandbox.write(&path("d/notes.txt"), "mine");
        sandbox.write("spec.toml", spec);
        let answer = sandbox.call(&["verify", "spec.toml", "--out", out]);
        assert_mentions(&answer.out, &["permutation_test.csv: is from another run"]);

        sandbox.succeed(&["run", "spec.toml", "--out", out]);
        assert!(!sandbox.path(&path("d/permutation_test.csv")).exists());
        assert_eq!(sandbox.read(&path("d/notes.txt")), "mine");
        sandbox.succeed(&["verify", "spec.toml", "--out", out]);
    }
}

#[test]
fn exports_leave_a_run_s_files_as_they_are() {
    let sandbox = study();
    sandbox.write("data.csv", trials().replace("p0,0,hard", "p0,0,"));
    sandbox.ok("run");
    let of_run = sandbox.read("out/d/exclusions.csv");
    for command in ["features", "distances", "run", "features"] {
        sandbox.ok(command);
        assert_eq!(sandbox.read("out/d/exclusions.csv"), of_run);
        sandbox.ok("verify");
    }
    assert!(sandbox.csv("out/d/features-exclusions.csv").is_empty());
    sandbox.write("spec.toml", DATASET.replace("\"d\"", "'other'"));
    sandbox.ok("features");
    assert_eq!(sandbox.csv("out/d/measures.csv").len(), 120);
}

#[test]
#[cfg(target_os = "linux")]
fn a_run_that_is_killed_at_its_first_change_leaves_whole_results() {
    let sandbox = study();
    let specs = [1, 2].map(|seed| format!("{DATASET}{SMALL}seeds = {seed}"));
    let wholes = specs.each_ref().map(|spec| {
        sandbox.write("spec.toml", spec);
        sandbox.ok("run");
        sandbox.files("out")
    });
    let watched = || fs::read(sandbox.path("out/d/scores.csv")).ok();
    for spec in specs.iter().cycle().take(20) {
        sandbox.write("spec.toml", spec);
        let before = watched();
        let mut command = sandbox.command(&["run", "spec.toml", "--out", "out"]);
        let mut run = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
        while watched() == before && run.try_wait().unwrap().is_none() {}
        run.kill().unwrap();
        run.wait().unwrap();
        assert!(wholes.contains(&sandbox.files("out")));
    }
    sandbox.ok("run");
    assert_eq!(
        glob::glob(sandbox.path("**/.staging-*/files").to_str().unwrap()).unwrap().count(),
        0
    );
}
