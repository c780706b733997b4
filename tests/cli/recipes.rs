//! The default recipes.

use itertools::Itertools;
use rand::Rng;

use crate::support::*;

#[test]
fn the_printed_recipe_gives_what_the_default_gives() {
    for (kind, member) in
        [("pointer", "ridge:l1_clock_centred.d0"), ("curves", "ridge-gaussian:shapelets_z.d0")]
    {
        let dataset = DATASET.replace("pointer", kind) + "[folds]\nouter = 3\n";
        let sandbox = Sandbox::new(&dataset, trials());
        let recipe =
            sandbox.ok("check").out.lines().skip_while(|line| !line.starts_with('#')).join("\n");
        sandbox.ok("run");
        assert!(
            sandbox.score("d", "selected", "auc") > 0.95 && sandbox.score("d", member, "auc") > 0.5
        );
        let scores = sandbox.read("out/d/scores.csv");
        sandbox.write("spec.toml", dataset + &recipe);
        sandbox.ok("run");
        assert_eq!(sandbox.read("out/d/scores.csv"), scores);
    }
}

#[test]
fn the_default_scores_chance_on_labels_that_mean_nothing() {
    let coin = |who: usize, trial: usize| rng((who * 8 + trial) as u64).gen_bool(0.5);
    let data =
        trials_with(50, |who, trial| (coin(who, trial).to_string(), 60.0 * (trial % 3) as f64));
    let sandbox = Sandbox::new(DATASET, data);
    sandbox.ok("run");
    // 400 rows: a standard error of 0.029.
    assert_close(sandbox.score("d", "selected", "auc"), 0.5, 0.075);
    assert_close(sandbox.score("d", "selected", "brier"), 0.5, 0.03);
}

#[test]
fn the_default_gives_the_same_bytes_on_any_cpu() {
    for kind in ["pointer", "curves"] {
        let sandbox = Sandbox::new(
            &(DATASET.replace("pointer", kind) + "[folds]\nouter = 2\ninner = 2"),
            trials(),
        );
        sandbox.ok("run");
        let plainest = curvestack_core::internal::simd::levels()[0].0;
        sandbox.succeed(&[
            "run",
            "spec.toml",
            "--out",
            "plain",
            "--cache",
            "other",
            "--threads",
            "1",
            "--simd",
            plainest,
        ]);
        sandbox.assert_same("out", "plain");
    }
}

#[test]
fn the_default_takes_curves_that_are_tiny_flat_or_wild() {
    let spec = "[[dataset]]\nname = 'd'\nkind = 'curves'\nlayout = 'ts'\npath = 'data.csv'\ntest_path = 'test.ts'";
    for steps in [2, 3, 9, 23] {
        let case = |level: f64, class: usize| {
            format!(
                "{}:{}:{class}\n",
                (0..steps).map(|step| level * f64::from(step)).join(","),
                vec!["7"; steps as usize].join(",")
            )
        };
        let cases = (0..20).map(|row| case((row % 2 * 100 + row) as f64 * 1e-9, row % 2)).join("");
        let sandbox = Sandbox::new(spec, format!("@classLabel true\n@data\n{cases}"));
        sandbox.write(
            "test.ts",
            format!(
                "@classLabel true\n@data\n{}{}{}",
                case(5e-9, 0),
                case(1.1e-7, 1),
                case(1e12, 1)
            ),
        );
        sandbox.ok("run");
        assert!(
            sandbox.predictions("selected")[..2].iter().all(|row| row["predicted"] == row["truth"])
        );
        assert!(
            sandbox
                .csv("out/d/predictions.csv")
                .iter()
                .all(|row| (0.0..=1.0).contains(&number(row, "p_1")))
        );
    }
}

#[test]
fn long_curves_of_unequal_length_keep_their_detail() {
    let spec = "[[dataset]]\nname = 'd'\nkind = 'curves'\nlayout = 'ts'\npath = 'data.csv'\n";
    let case = |row: usize| {
        format!("{}:{}\n", (0..300 + row).map(|step| step % (2 + row % 2)).join(","), row % 2)
    };
    let sandbox =
        Sandbox::new(spec, format!("@classLabel true\n@data\n{}", (0..21).map(case).join("")));
    assert_mentions(&sandbox.ok("check").out, &["310 steps", "set `steps = 310`"]);
    sandbox.write("spec.toml", format!("{spec}[[semi_metrics]]\nuse = 'l2'"));
    assert_mentions(&sandbox.ok("check").out, &["101 steps"]);
}

#[test]
fn selected_uses_the_covariates_that_its_baseline_does() {
    // The covariate `fold` tells the class, and the curves only hint at it.
    let data =
        trials_with(
            24,
            |who, _| if who % 3 == 0 { ("hard".into(), 20.0) } else { ("easy".into(), 0.0) },
        );
    for (kind, models) in
        [("pointer", ""), ("curves", ""), ("pointer", "[[semi_metrics]]\nuse = 'l2'")]
    {
        let spec = format!("{}covariates = 'fold'\n{models}", DATASET.replace("pointer", kind));
        let sandbox = Sandbox::new(&spec, &data);
        sandbox.ok("run");
        assert!(sandbox.score("d", "selected", "auc") > 0.99, "{spec}");
    }
}

#[test]
fn where_people_differ_in_pace_neither_selected_nor_its_baseline_lags() {
    // Hard trials take a third longer, and one person is up to 20 times as slow as another.
    let mut text = "who,trial,label,t,x,y\n".to_owned();
    let mut rng = rng(3);
    for (who, trial) in itertools::iproduct!(0..20, 0..8) {
        let pace = f64::from(who + 1) * (3.0 + f64::from(trial % 2)) * rng.gen_range(0.93..1.07);
        for sample in 0..15 {
            let time = pace * f64::from(sample);
            let x = rng.gen_range(0..40);
            text += &format!("p{who},{trial},{},{time},{x},{}\n", trial % 2, 20 * sample);
        }
    }
    let sandbox = Sandbox::new(DATASET, text);
    sandbox.ok("run");
    let auc = |model| sandbox.score("d", model, "auc");
    assert!(auc("selected") > 0.99 && auc("measures-only") > 0.99 && auc("selected-alone") < 0.9);
}
