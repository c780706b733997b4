//! Importance, comparisons and the permutation test.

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
    assert!(number(find(&all, "against", "majority"), "p_holm") < 0.001);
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
