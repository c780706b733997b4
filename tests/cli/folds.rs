//! The default folds, and what they keep apart: participants, copies and stimuli.

use itertools::{Itertools, iproduct};
use rand::Rng;

use crate::support::*;

const QUICK: &str = "[[semi_metrics]]\nuse = ['l2', 'max_x']\n";

fn coin(who: usize, trial: usize) -> String {
    rng((who * 8 + trial) as u64).gen_bool(0.5).to_string()
}

/// The first number of a trial's id is its participant, and the second its trial.
fn part_of_id(row: &Record, nth: usize) -> &str {
    row["id"].split('/').nth(nth).unwrap()
}

#[test]
fn with_one_label_a_person_each_fold_holds_both_classes_and_guessing_gets_half() {
    for (people, folds) in [(4, 2), (8, 4), (12, 6), (22, 10), (30, 10)] {
        let data = trials_with(people, |who, _| (format!("c{}", who % 2), 0.0));
        let sandbox = Sandbox::new(&format!("{DATASET}{QUICK}"), data);
        sandbox.ok("run");
        assert_eq!(sandbox.score("d", "majority", "accuracy"), 0.5, "{people} people");
        let rows = sandbox.predictions("selected");
        assert_eq!(
            rows.iter().map(|row| (&row["fold"], &row["truth"])).unique().count(),
            2 * folds
        );
    }
}

#[test]
fn uneven_folds_that_the_spec_asks_for_get_a_warning() {
    let data = trials_with(8, |who, _| (format!("c{}", who % 2), 0.0));
    let sandbox = Sandbox::new(&format!("{DATASET}{QUICK}[folds]\nouter = 8"), data);
    assert_mentions(&sandbox.ok("check").out, &["guessing gets 0% right, not 50%"]);
}

#[test]
fn three_participants_suffice_to_score_and_two_to_train() {
    let study = |people| {
        let data = trials_with(people, |_, trial| (format!("c{}", trial % 2), 0.0));
        Sandbox::new(DATASET, data)
    };
    assert_mentions(&study(3).ok("run").out, &["3 × 2 folds"]);
    study(2).refuses("run", &["only 1 participants to learn from", "scoring a third"]);
    study(2).succeed(&["train", "spec.toml", "--model", "model"]);
}

/// Each participant's trials again under another name, and later on the clock.
fn twice(data: &str) -> String {
    let again = data.lines().skip(1).map(|line| {
        let (y, x, time, rest) = line.rsplitn(4, ',').collect_tuple().unwrap();
        format!("again-{rest},{},{x},{y}\n", time.parse::<u32>().unwrap() + 5000)
    });
    format!("{data}{}", again.collect::<String>())
}

#[test]
fn a_copy_is_never_learnt_from_while_its_original_is_tested() {
    let data = twice(&trials_with(12, |who, trial| (coin(who, trial), 0.0)));
    let apart = data.lines().map(|line| match line.starts_with("again") {
        true => line.replacen("e,", "e,1", 1),
        false => line.to_owned(),
    });
    let without_participants = DATASET.replace("participant = \"who\"", "");
    for (spec, data) in [
        (format!("{DATASET}{QUICK}"), data.clone()),
        (format!("{without_participants}{QUICK}"), data.clone()),
        (format!("{DATASET}{QUICK}[folds]\ncolumn = 'fold'"), apart.format("\n").to_string()),
    ] {
        let sandbox = Sandbox::new(&spec, data);
        assert_mentions(&sandbox.ok("run").err, &["96 copies"]);
        assert_mentions(&sandbox.read("out/report.html"), &["96 copies"]);
        assert_eq!(sandbox.predictions("selected").len(), 192);
        assert!(sandbox.score("d", "selected", "auc") < 0.7, "{spec}");
    }
}

#[test]
fn nothing_is_learnt_from_a_copy_of_a_test_trial() {
    let all = trials_with(8, |who, trial| (coin(who, trial), 0.0));
    let lines = |text: &str, starts: &[&str]| {
        text.lines().filter(|line| starts.iter().any(|start| line.starts_with(start))).join("\n")
    };
    let spec = format!("{DATASET}test_path = 'test.csv'\n{QUICK}");
    let sandbox = Sandbox::new(&spec, lines(&all, &["who", "p0", "p1", "p2", "p3"]));
    sandbox.write("test.csv", lines(&twice(&all), &["who", "p7", "again-p1"]));
    assert_mentions(&sandbox.ok("run").err, &["8 excluded: a copy of a test trial"]);
    assert!(sandbox.csv("out/d/exclusions.csv").iter().all(|row| part_of_id(row, 0) == "p1"));
    assert_eq!(sandbox.predictions("selected").len(), 16);
}

#[test]
fn pointers_that_never_move_or_only_jump_are_no_copies() {
    let plain = iproduct!(0..15, 0..10).map(|(who, sample)| {
        let time = 16 * sample;
        let jump = 300 * (sample / 9);
        format!("p{who},still,easy,0,{time},5,5\np{who},jump,hard,0,{time},0,{jump}\n")
    });
    let sandbox = Sandbox::new(&format!("{DATASET}{QUICK}"), trials() + &plain.collect::<String>());
    let answer = sandbox.ok("run");
    assert!(
        !answer.err.contains("copies") && answer.out.contains("150 trials, 10 × 5"),
        "{answer:?}"
    );
}

/// Each of the 8 stimuli has a bow of its own, which says nothing of its class.
fn words(class: impl Fn(usize, usize) -> usize) -> String {
    trials_with(20, |who, word| (format!("c{}", class(who, word)), 150.0 * word as f64))
}

#[test]
fn where_the_label_belongs_to_the_stimulus_both_are_held_out() {
    let sandbox = Sandbox::new(&format!("{DATASET}{QUICK}"), words(|_, word| word % 2));
    assert_mentions(&sandbox.ok("run").out, &["new participants who see the same stimuli"]);
    assert!(sandbox.score("d", "selected", "auc") > 0.9);

    sandbox.write("spec.toml", format!("permutations = 3\n{DATASET}stimulus = 'trial'\n{QUICK}"));
    sandbox.ok("run");
    assert_mentions(&sandbox.read("out/report.html"), &["new participants and to new stimuli"]);
    assert_eq!(sandbox.csv("out/d/permutation_test.csv")[0]["shuffled"], "between stimuli");
    let rows = sandbox.predictions("selected");
    assert_eq!(rows.iter().map(|row| &row["id"]).unique().count(), 160);
    for (side, units) in [(0, 20), (1, 8)] {
        let places =
            rows.iter().map(|row| (part_of_id(row, side), row["fold"].split('x').nth(side)));
        assert_eq!(places.unique().count(), units);
    }
    assert!(sandbox.interval("selected", "auc")[0] < 0.5);
}

#[test]
fn stimuli_that_occur_in_every_class_or_alone_in_one_are_not_held_out() {
    let counterbalanced = words(|who, word| (who + word) % 2);
    let one_in_a_class = words(|_, word| usize::from(word == 0));
    for data in [counterbalanced, one_in_a_class] {
        let sandbox = Sandbox::new(&format!("{DATASET}stimulus = 'trial'\n{QUICK}"), data);
        assert_mentions(&sandbox.ok("run").out, &["10 × 5 folds", "who see the same stimuli"]);
    }
}

#[test]
fn a_test_file_may_not_share_the_stimuli_that_carry_the_label() {
    let spec = format!("{DATASET}stimulus = 'trial'\ntest_path = 'test.csv'\n{QUICK}");
    let sandbox = Sandbox::new(&spec, words(|_, word| word % 2));
    let others = trials_with(2, |_, word| (format!("c{}", word % 2), 77.0));
    sandbox.write("test.csv", others.replace("\np", "\nq"));
    sandbox.refuses("run", &["stimulus `0`", "remove `stimulus`"]);
}
