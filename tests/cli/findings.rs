//! Importance, comparisons and the permutation test.

use itertools::Itertools;
use rand::Rng;

use crate::support::*;

const MODELS: &str = "[[semi_metrics]]\nuse = ['max_x', 'measure.response_time']\n[folds]\nouter = 3\ninner = 3\n\
                      [[learner]]\nkind = 'kncd'\n[[super_learner]]\nkind = 'forest'\nmeasures = ['covariates']\nmeasure_set = ['samples']\ntrees = 50";

#[test]
fn a_planted_signal_ranks_first_and_noise_is_near_zero() {
    let sandbox = Sandbox::new(&format!("{DATASET}covariates = ['fold']\n{MODELS}"), trials());
    sandbox.ok("run");
    let all = sandbox.csv("out/d/importance.csv");
    let overall: Vec<_> = all.iter().filter(|row| row["class"].is_empty()).cloned().collect();
    let harm = |name| number(find(&overall, "name", name), "brier_increase");
    assert!(harm("max_x.d0") > 0.2, "{overall:?}");
    assert!(overall.iter().all(|row| number(row, "brier_increase") <= harm("max_x.d0") + 0.05));
    assert_close(harm("fold"), 0.0, 0.03);
    assert!(all.iter().any(|row| row["class"] == "hard"));
}

#[test]
fn intervals_hold_their_score_and_a_real_difference_is_found() {
    let sandbox = Sandbox::new(&format!("{DATASET}{MODELS}"), trials());
    sandbox.ok("run");
    for row in
        sandbox.csv("out/d/intervals.csv").into_iter().filter(|row| row["model"] != "best-weak")
    {
        assert_close(number(&row, "value"), sandbox.score("d", &row["model"], &row["score"]), 1e-9);
        assert!(
            number(&row, "low") <= number(&row, "value")
                && number(&row, "value") <= number(&row, "high")
        );
    }
    let all = sandbox.csv("out/d/comparisons.csv");
    assert!(all.iter().all(|row| number(row, "p") <= number(row, "p_holm")));
    let holds_zero = |row: &Record| number(row, "low") <= 0.0 && 0.0 <= number(row, "high");
    assert!(all.iter().all(|row| holds_zero(row) == (number(row, "p") >= 0.05)));
    assert!(number(&sandbox.difference("majority", "auc").unwrap(), "p_holm") < 0.001);
}

#[test]
fn the_auc_s_interval_holds_chance_on_random_walks() {
    let spec = "[[dataset]]\nname = 'd'\nkind = 'curves'\nlayout = 'ts'\npath = 'data.csv'";
    let misses = (0..60).filter(|&seed| {
        let mut rng = rng(seed);
        let mut walk = |row: usize| {
            let steps = (0..12).scan(0.0, |sum, _| {
                *sum += rng.gen_range(-1.0..1.0);
                Some(*sum)
            });
            format!("{}:{}\n", steps.format(","), row % 2)
        };
        let sandbox = Sandbox::new(
            spec,
            format!("@classLabel true\n@data\n{}", (0..40).map(&mut walk).join("")),
        );
        sandbox.ok("run");
        let [low, high] = sandbox.interval("selected", "auc");
        low > 0.5 || high < 0.5
    });
    // At 5%, more than 6 of 60 has a chance of 3%.
    assert!(misses.count() <= 6);
}

#[test]
fn flawless_predictions_of_few_people_are_not_certain() {
    let data = trials_with(8, |who, _| (format!("c{}", who % 2), 2000.0 * (who % 2) as f64));
    let sandbox = Sandbox::new(DATASET, data);
    sandbox.ok("run");
    for score in ["accuracy", "auc", "sensitivity"] {
        let [low, high] = sandbox.interval("selected", score);
        assert!(sandbox.score("d", "selected", score) == 1.0 && high == 1.0);
        assert!((0.5..0.98).contains(&low), "{score}: {low}");
    }
}

#[test]
fn the_permutation_test_shuffles_where_the_label_lives_and_reuses_the_matrices() {
    let by_participant = trials_with(15, |who, _| (format!("c{}", who % 2), 0.0));
    for (data, level, is_real) in
        [(trials(), "within participants", true), (by_participant, "between participants", false)]
    {
        let sandbox = Sandbox::new(&format!("{DATASET}{SMALL}"), data);
        sandbox.ok("run");
        sandbox.write("spec.toml", format!("permutations = 19\n{DATASET}{SMALL}"));
        sandbox.ok("run");
        let test = sandbox.csv("out/d/permutation_test.csv");
        let auc = find(&test, "score", "auc");
        assert_eq!((&*auc["shuffled"], number(auc, "p") <= 0.05), (level, is_real));
        assert_eq!(sandbox.ledger("matrices_computed"), 0);
    }
}
