//! A trial's score does not hang on what else is in its file, and data in other units gets none.

use itertools::Itertools;

use crate::models::{assert_same_chances, predict, study, train};
use crate::support::*;

/// The header, and the lines that pass.
fn only(text: &str, passes: impl Fn(&str) -> bool) -> String {
    text.lines().filter(|line| line.starts_with("who") || passes(line)).join("\n")
}

/// The same lines with one of the last three columns multiplied: 0 is y, 1 is x and 2 is t.
fn scaled(text: &str, column: usize, factor: f64) -> String {
    let scale = |(at, cell): (usize, &str)| match cell.parse::<f64>() {
        Ok(value) if at == column => (value * factor).to_string(),
        _ => cell.to_owned(),
    };
    text.lines()
        .map(|line| line.rsplit(',').enumerate().map(scale).collect_vec().iter().rev().join(","))
        .join("\n")
}

#[test]
fn a_default_model_scores_each_trial_alone_unless_asked_otherwise() {
    let sandbox = study("");
    sandbox.ok("run");
    train(&sandbox, "selected");
    let alone = sandbox.predictions("selected-alone");
    let within = sandbox.predictions("selected");
    assert_same_chances(
        &predict(&sandbox, &["new.csv", "--within-participant"]),
        &within,
        "p_hard",
    );
    assert!(alone.iter().zip(&within).any(|(a, b)| a["p_hard"] != b["p_hard"]));
    let by_class = ["easy", "hard"].map(|class| {
        sandbox.write("class.csv", only(&sandbox.read("new.csv"), |line| line.contains(class)));
        predict(&sandbox, &["class.csv"])
    });
    assert_same_chances(&by_class.concat(), &alone, "p_hard");
}

#[test]
fn a_participant_with_few_trials_is_scored_alone_and_changes_no_one_else() {
    let sandbox = study("");
    sandbox.ok("run");
    let others = |rows: Vec<Record>| {
        rows.into_iter().partition::<Vec<_>, _>(|row| !row["id"].starts_with("p14"))
    };
    let (before, _) = others(sandbox.predictions("selected"));
    let is_kept = |line: &str| {
        !line.starts_with("p14") || line.starts_with("p14,2") || line.starts_with("p14,3")
    };
    sandbox.write("new.csv", only(&sandbox.read("new.csv"), is_kept));
    sandbox.ok("run");
    let (after, lone) = others(sandbox.predictions("selected"));
    assert_eq!(after, before);
    assert_same_chances(&lone, &others(sandbox.predictions("selected-alone")).1, "p_hard");
    train(&sandbox, "selected");
    assert_same_chances(
        &predict(&sandbox, &["new.csv", "--within-participant"]),
        &[after, lone].concat(),
        "p_hard",
    );

    sandbox.write(
        "data.csv",
        only(&sandbox.read("data.csv"), |line| !line.starts_with("p0") || line.starts_with("p0,0")),
    );
    sandbox.ok("run");
    assert!(sandbox.score("d", "ridge:l1_clock_centred.d0", "auc") > 0.8);
}

#[test]
fn data_in_another_unit_is_refused_until_the_unit_is_stated() {
    let sandbox = study("time_unit = 's'\n");
    let in_milliseconds = sandbox.read("new.csv");
    for file in ["data.csv", "new.csv"] {
        sandbox.write(file, scaled(&sandbox.read(file), 2, 0.001));
    }
    train(&sandbox, "selected");
    let right = predict(&sandbox, &["new.csv"]);
    let new = sandbox.read("new.csv");
    for (data, column, remedy) in [
        (in_milliseconds, "`t`", ["--time-unit", "ms"]),
        (scaled(&new, 1, 1.0 / 1024.0), "`x`", ["--scale", "x=1024"]),
        (scaled(&new, 0, 64.0), "`y`", ["--scale", "y=0.015625"]),
    ] {
        sandbox.write("other.csv", data);
        let answer = sandbox.call(&["predict", "model", "other.csv"]);
        assert!(answer.status == 2 && answer.out.is_empty(), "{answer:?}");
        assert_mentions(&answer.err, &[column, "far outside", remedy[0]]);
        assert_same_chances(
            &predict(&sandbox, &["other.csv", remedy[0], remedy[1]]),
            &right,
            "p_hard",
        );
    }

    let odd_one = scaled(&only(&new, |line| line.starts_with("p14")), 0, 0.001);
    let rest = only(&new, |line| !line.starts_with("p14"));
    sandbox.write("other.csv", format!("{rest}\n{}", odd_one.split_once('\n').unwrap().1));
    for row in predict(&sandbox, &["other.csv"]) {
        assert!(if row["id"].starts_with("p14") {
            row["p_hard"].is_empty()
        } else {
            right.contains(&row)
        });
    }
}

#[test]
fn a_covariate_that_the_model_never_saw_the_like_of_is_refused() {
    let with = |text: String, cells: &str| {
        let (header, rows) = text.split_once('\n').unwrap();
        let row = |line: &str| {
            format!("{line},{}", if line.contains("hard") { cells } else { "mouse,40" })
        };
        format!("{header},device,age\n{}", rows.lines().map(row).join("\n"))
    };
    let sandbox = study("covariates = ['device', 'age']\n");
    let new = sandbox.read("new.csv");
    for file in ["data.csv", "new.csv"] {
        sandbox.write(file, with(sandbox.read(file), "pad,30"));
    }
    sandbox.ok("run");
    train(&sandbox, "selected");
    let right = sandbox.predictions("selected-alone");
    assert_same_chances(&predict(&sandbox, &["new.csv"]), &right, "p_hard");
    let in_months = with(new.clone(), "pad,360").replace("mouse,40", "mouse,480");
    for (data, words) in
        [(with(new, "touch,30"), ["`device`", "`touch`"]), (in_months, ["`age`", "--scale age="])]
    {
        sandbox.write("other.csv", data);
        let answer = sandbox.call(&["predict", "model", "other.csv"]);
        assert_eq!(answer.status, 2);
        assert_mentions(&answer.err, &words);
    }
    assert_same_chances(
        &predict(&sandbox, &["other.csv", "--scale", "age=0.0833333"]),
        &right,
        "p_hard",
    );
}
