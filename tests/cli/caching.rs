//! The same bytes every time, and no work done twice.

use std::fs;
use std::process::Stdio;

use crate::support::*;

/// Every kernel and every learner.
fn everything() -> Sandbox {
    let metrics = "[[semi_metrics]]\npreset = 'paper'\n[[semi_metrics]]\nuse = ['l1.5', 'frechet_discrete', 'adtw', 'msm', 'twe', 'srv', 'pca', 'quantiles', 'convolutions', 'measures']\n[folds]\nouter = 3\ninner = 2";
    Sandbox::new(&format!("{DATASET}steps = 37\n{metrics}{ALL_MODELS}"), trials())
}

#[test]
fn threads_simd_and_the_working_folder_change_no_byte() {
    let sandbox = everything();
    sandbox.ok("run");
    sandbox.ok("distances");
    let levels =
        curvestack_core::internal::simd::levels().into_iter().map(|(name, _)| ["--simd", name]);
    for [option, value] in levels.chain([["--threads", "1"], ["--threads", "7"]]) {
        let spec = sandbox.path("spec.toml");
        let out = sandbox.path(value);
        for command in ["run", "distances"] {
            let arguments =
                [command, spec.to_str().unwrap(), option, value, "--out", out.to_str().unwrap()];
            Sandbox::empty().succeed(&arguments);
        }
        sandbox.assert_same("out", value);
    }
}

#[test]
fn a_warm_or_damaged_cache_changes_no_byte() {
    let sandbox = everything();
    sandbox.succeed(&["run", "spec.toml", "--out", "cold"]);
    sandbox.ok("run");
    sandbox.assert_same("cold", "out");
    assert_eq!(
        ["matrices_computed", "matrices_cached", "trees_fitted"].map(|count| sandbox.ledger(count)),
        [0, 84, 0]
    );

    let mut previous = Vec::new();
    for (position, (path, mut bytes)) in sandbox.files("cache").into_iter().enumerate() {
        let middle = bytes.len() / 2;
        let whole = bytes.clone();
        match position % 5 {
            0 => bytes.truncate(middle),
            1 => bytes[middle] ^= 1,
            2 => bytes.clear(),
            3 => bytes = previous,
            _ => {}
        }
        previous = whole;
        fs::write(sandbox.path("cache").join(path), bytes).unwrap();
    }
    sandbox.ok("run");
    sandbox.assert_same("cold", "out");
    assert!(sandbox.ledger("matrices_computed") > 0);
}

#[test]
fn killed_and_simultaneous_runs_share_a_cache() {
    let sandbox = everything();
    sandbox.succeed(&["run", "spec.toml", "--out", "clean", "--cache", "elsewhere"]);
    let start = |out| {
        sandbox
            .command(&["run", "spec.toml", "--out", out])
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()
            .unwrap()
    };
    let mut doomed = start("out");
    let is_finished = |entry: fs::DirEntry| !entry.file_name().to_string_lossy().starts_with('.');
    while !fs::read_dir(sandbox.path("cache/matrices"))
        .into_iter()
        .flatten()
        .flatten()
        .any(is_finished)
    {
        assert!(doomed.try_wait().unwrap().is_none_or(|status| status.success()));
    }
    doomed.kill().unwrap();
    doomed.wait().unwrap();
    for mut run in [start("out"), start("twin")] {
        assert!(run.wait().unwrap().success());
    }
    assert!(sandbox.ledger("matrices_cached") > 0);
    sandbox.assert_same("clean", "out");
    sandbox.assert_same("clean", "twin");
}

#[test]
fn only_what_depends_on_a_change_is_computed_again() {
    let spec = format!(
        "{DATASET}hover_threshold_ms = 10\n{}{ALL_MODELS}",
        SMALL.replace("response_time", "hovers")
    );
    let sandbox = Sandbox::new(&spec, trials());
    let work = |spec: &str| {
        sandbox.write("spec.toml", spec);
        sandbox.ok("run");
        (sandbox.ledger("matrices_computed"), sandbox.ledger("trees_fitted"))
    };
    assert_eq!(work(&spec).0, 4);
    let scores = sandbox.csv("out/d/scores.csv");

    sandbox.write("moved/data.csv", trials());
    let reworded = spec
        .replace("data.csv\"", "moved/data.csv\" # moved\nsteps = 101")
        .replace("[5, 20]", "[20, 5]");
    assert_eq!(work(&reworded.replace("{ x = \"x\", y = \"y\" }", "{ y = 'y', x = 'x' }")), (0, 0));
    assert_mentions(&sandbox.ok("check").out, &["4 of 7140 pairs, 4 cached", "12, 12 cached"]);

    // One forest of 7 trees in each of 3 × (3 + 1) folds.
    assert_eq!(
        work(&format!(
            "{spec}[[super_learner]]\nname = 'new'\nkind = 'forest'\nmeasures = 'only'\ntrees = 7"
        )),
        (0, 84)
    );
    assert!(scores.iter().all(|row| sandbox.csv("out/d/scores.csv").contains(row)));

    assert_eq!(work(&spec.replace("hover_threshold_ms = 10", "steps = 50")).0, 3);
    sandbox.write("data.csv", trials().replacen(",300\n", ",301\n", 1));
    assert_eq!(work(&spec).0, 3);
}

#[test]
fn the_cache_is_listed_and_pruned_and_other_files_stay() {
    let sandbox = Sandbox::new(&format!("{DATASET}{SMALL}"), trials());
    sandbox.ok("distances");
    sandbox.write("cache/matrices/notes.txt", "mine");
    assert_mentions(&sandbox.succeed(&["cache", "list"]).out, &["matrices      4 entries"]);
    assert_mentions(&sandbox.succeed(&["cache", "prune"]).out, &["removed 0"]);
    assert_mentions(
        &sandbox.succeed(&["cache", "prune", "--max-size", "30kB"]).out,
        &["removed 3"],
    );
    assert_mentions(&sandbox.succeed(&["cache", "prune", "--all"]).out, &["removed 1"]);
    assert_eq!(sandbox.files("cache").len(), 1);
}

#[test]
fn keys_depend_on_all_source_and_on_the_dependencies_versions() {
    use sha2::{Digest, Sha256};
    let root = std::path::Path::new(env!("CARGO_MANIFEST_DIR"));
    let files =
        |pattern| glob::glob(root.join(pattern).to_str().unwrap()).unwrap().map(Result::unwrap);
    let source = files("src/**/*.rs").chain(files("core/src/**/*.rs"));
    let code: Vec<u8> =
        source.chain([root.join("Cargo.lock")]).flat_map(|file| fs::read(file).unwrap()).collect();
    assert_eq!(format!("{:x}", Sha256::digest(code)), env!("CODE_DIGEST"));
}

#[test]
fn without_a_cache_no_more_is_computed_than_with_an_empty_one() {
    use curvestack::{run, spec::Plan, work::Work};
    let with_optional = "[[super_learner]]\nkind = 'forest'\nmeasures = 'only'\ntrees = 5";
    for spec in [
        format!("permutations = 2\n{DATASET}{SMALL}{ALL_MODELS}"),
        format!("{DATASET}{with_optional}"),
    ] {
        let sandbox = Sandbox::new(&spec, trials());
        let work = || ["matrices_computed", "trees_fitted"].map(|count| sandbox.ledger(count));
        sandbox.ok("run");
        let with_cache = work();
        let plan = Plan::load(&sandbox.path("spec.toml")).unwrap();
        run::run(&plan, &sandbox.path("out"), &Work::default()).unwrap();
        assert_eq!(work(), with_cache);
    }
}
