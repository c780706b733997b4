//! Tests on the real data and reference values in `../shared`.

mod kh2017;
mod published;

use std::path::{Path, PathBuf};

use crate::support::*;

pub fn path(file: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../shared").join(file)
}

/// Runs a command on one of the shared specs, with results in `out`.
pub fn run_spec(sandbox: &Sandbox, command: &str, spec: &str) -> Answer {
    sandbox.succeed(&[
        command,
        path(&format!("specs/{spec}.toml")).to_str().unwrap(),
        "--out",
        "out",
    ])
}

#[test]
#[ignore = "needs ../shared"]
fn the_example_specs_run() {
    // Stress barely shows in these trajectories, so that spec only has to run.
    for (spec, rows, to_beat) in [("libras", 180, 0.85), ("growth", 93, 0.85), ("stress", 106, 0.0)]
    {
        let sandbox = Sandbox::empty();
        run_spec(&sandbox, "run", spec);
        let predictions = sandbox.csv(&format!("out/{spec}/predictions.csv"));
        assert_eq!(predictions.iter().filter(|row| row["model"] == "selected").count(), rows);
        assert!(sandbox.score(spec, "selected", "accuracy") > to_beat);
    }
}

#[test]
#[ignore = "needs ../shared"]
fn the_example_survey_gives_the_reference_items() {
    let sandbox = Sandbox::empty();
    run_spec(&sandbox, "features", "survey-example");
    let reference = read_csv(&path("reference/survey_example/items.csv"));
    for (found, expected) in itertools::zip_eq(sandbox.csv("out/survey/items.csv"), reference) {
        for (name, value) in &expected {
            let is_close =
                value.parse().is_ok_and(|value: f64| (number(&found, name) - value).abs() <= 1e-6);
            assert!(
                is_close || found[name] == *value,
                "{name} is {}, not {value}, in {found:?}",
                found[name]
            );
        }
    }
}
