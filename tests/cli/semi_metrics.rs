//! The semi-metrics beyond the paper's, transforms, own matrices and ridge.

use itertools::Itertools;
use rand::Rng;

use crate::support::*;

/// Eight smooth curves of 61 steps and two channels. The first two are the first fold.
fn waves(models: &str) -> Sandbox {
    let header = ["x", "y"]
        .iter()
        .flat_map(|channel| (0..61).map(move |step| format!("{channel}_{step}")))
        .join(",");
    let row = |(nth, class): (u8, u8)| {
        let r = f64::from(nth);
        let times = (0..61).map(|step| f64::from(step) / 60.0);
        let x = times.clone().map(|t| 3.0 * (5.0 * t.powf(1.0 + 0.3 * r)).sin() + r * t);
        format!(
            "{class},{},{}\n",
            u8::from(nth > 1),
            x.chain(times.map(|t| f64::from(1 + nth % 3) * (3.0 * t + r).cos())).join(",")
        )
    };
    let spec = "[[dataset]]\nname = 'd'\nkind = 'curves'\nlayout = 'wide'\npath = 'data.csv'\nlabel = 'class'\n\
                [folds]\ncolumn = 'fold'\ninner = 2\n[[semi_metrics]]\n";
    Sandbox::new(
        &format!("{spec}{models}"),
        format!("class,fold,{header}\n{}", (0..).zip([0, 1, 0, 0, 1, 0, 1, 1]).map(row).join("")),
    )
}

#[test]
fn distances_match_their_peers() {
    for (keys, id, expected) in [
        // aeon 1.6.0: adtw_distance, msm_distance and twe_distance, with the same parameters.
        ("use = 'adtw'\npenalty = 0.1", "adtw_p0.1", 132.573463),
        ("use = 'adtw'\npenalty = 0.1\nwindow = 0.05", "adtw_w0.05_p0.1", 138.577293),
        ("use = 'msm'", "msm", 79.886084),
        (
            "use = 'msm'\npenalty = 0.1\nwindow = 0.05\ntransforms = 'z_normalise'",
            "msm_z_w0.05_p0.1",
            23.756467,
        ),
        ("use = 'twe'", "twe", 117.910362),
        (
            "use = 'twe'\npenalty = 0.2\nstiffness = 0.05\nwindow = 0.05",
            "twe_w0.05_p0.2_s0.05",
            48.524397,
        ),
        // scikit-learn 1.9.1: PCA(2).fit_transform; the rest by NumPy 2.3.
        ("use = 'pca'\ncomponents = 2", "pca_c2", 12.352827),
        ("use = 'l1'\nchannels = 'y'\nsection = [0.5, 1]", "l1_y_t0.5-1", 38.070920),
        ("use = 'l2'\nper_channel = true", "l2_each", 18.212237),
        ("use = 'l2'\ntransforms = 'standardise'", "l2_std", 7.537669),
        ("use = 'l1'\nmax_steps = 7", "l1_n7", 14.387973),
        ("use = 'l2'\nper_channel = true\nmax_steps = 100", "l2_n100_each", 18.212237),
    ] {
        let sandbox = waves(keys);
        sandbox.ok("distances");
        assert_close(
            sandbox.matrix(&format!("out/d/{id}.d0.npy"))[[0, 1]].into(),
            expected,
            1e-5 * expected,
        );
    }
}

#[test]
fn srv_matches_fdasrsf() {
    let sandbox = waves("use = 'srv'\nchannels = 'x'");
    sandbox.ok("distances");
    // fdasrsf 2.7.5: elastic_distance(f1, f2, t)[0]. It differentiates by splines, and measures the
    // distance anew after warping, so the two agree only to the size of a step.
    for (other, expected) in [(1, 0.203103), (2, 0.363580), (4, 0.702000)] {
        assert_close(sandbox.matrix("out/d/srv_x.d0.npy")[[0, other]].into(), expected, 0.04);
    }
}

#[test]
fn pls_is_fitted_on_the_training_fold() {
    let sandbox = waves("use = 'pls'\ncomponents = 2\n[[learner]]\nkind = 'kncd'\nbandwidths = 20");
    sandbox.ok("run");
    // scikit-learn 1.9.1: PLSRegression(2, scale=False) on the last six curves, then the kernel's votes.
    assert_close(number(&sandbox.predictions("kncd:pls_c2.d0")[0], "p_1"), 0.331791, 1e-5);
    assert_mentions(&sandbox.ok("distances").err, &["pls_c2.d0 is left out"]);
}

#[test]
fn arc_length_forgets_the_pace_and_z_scores_the_participant() {
    let spec = "[[dataset]]\nname = 'd'\nkind = 'curves'\nlayout = 'wide'\npath = 'data.csv'\nparticipant = 'who'\n\
                [[semi_metrics]]\nuse = 'l1'\ntransforms = 'arc_length'\n[[semi_metrics]]\nuse = 'max'\ntransforms = 'within_participant'\n\
                [[semi_metrics]]\nuse = 'max'\ntransforms = 'participant_centred'";
    let rows = (1..=5)
        .map(|top| format!("a,0,0,0,{top}\n"))
        .chain((1..=5).map(|top| format!("b,0,1,1,{}\n", 5 * top)))
        .join("");
    let sandbox = Sandbox::new(spec, format!("who,1,2,3,4\n{rows}"));
    sandbox.ok("distances");
    assert!(sandbox.matrix("out/d/l1_arc.d0.npy")[[4, 5]] < 1e-6);
    let within = sandbox.matrix("out/d/max_within.d0.npy");
    assert!(within[[1, 6]] < 1e-6 && within[[1, 7]] > 0.6);
    let centred = sandbox.matrix("out/d/max_centred.d0.npy");
    assert_eq!([centred[[2, 7]], centred[[0, 9]]], [0.0, 12.0]);
    sandbox.write("data.csv", sandbox.read("data.csv") + "c,0,0,0,1\n");
    assert_mentions(
        &sandbox.ok("distances").err,
        &["1 excluded: the participant has fewer than 5"],
    );
    assert_eq!(sandbox.matrix("out/d/max_within.d0.npy"), within);
}

#[test]
fn in_clock_time_a_trial_that_has_ended_rests() {
    let spec = "[[dataset]]\nname = 'd'\nkind = 'curves'\nlayout = 'long'\npath = 'data.csv'\nid = 'id'\ntime = 't'\nchannels = ['x']\nsteps = 5\n\
                [[semi_metrics]]\nuse = 'l1'\nderivatives = [0, 1]\ntransforms = 'clock_time'";
    let sandbox = Sandbox::new(spec, "");
    // At the times 0, 2, 4, 6 and 8, the slow ones are at 0, 2, 4, 6 and 8, with a speed of 1.
    for (duration, position, speed) in [(4, 2.0 + 4.0 + 2.0, 5.0), (2, 6.0 + 4.0 + 2.0, 9.0)] {
        sandbox.write(
            "data.csv",
            format!("id,t,x\n1,0,0\n1,8,8\n2,0,0\n2,8,8\n3,0,0\n3,{duration},8\n"),
        );
        sandbox.ok("distances");
        let found = ["d0", "d1"]
            .map(|order| sandbox.matrix(&format!("out/d/l1_clock.{order}.npy"))[[0, 2]]);
        assert_eq!(found, [position, speed]);
    }
}

#[test]
fn shapelets_and_the_dictionary_find_a_pattern_wherever_it_is_and_in_any_unit() {
    let spec = "[[dataset]]\nname = 'd'\nkind = 'curves'\nlayout = 'ts'\npath = 'data.csv'\n\
                [[semi_metrics]]\nuse = ['shapelets', 'dictionary', 'l2']\n[[learner]]\nkind = 'ridge'";
    let mut rng = rng(3);
    // The second channel is loud noise. The first has a short ramp, which rises or falls.
    let case = |row: usize| {
        let start = rng.gen_range(5..100);
        let rises = row.is_multiple_of(2);
        let ramp = |step: i32| match step - start {
            at @ 0..12 => f64::from(if rises { at } else { 11 - at }),
            _ => 0.0,
        };
        let quiet = (0..120).map(|step| ramp(step) + rng.r#gen::<f64>()).join(",");
        format!("{quiet}:{}:{rises}\n", (0..120).map(|_| rng.gen_range(0..10_000)).join(","))
    };
    let sandbox =
        Sandbox::new(spec, format!("@classLabel true\n@data\n{}", (0..80).map(case).join("")));
    sandbox.ok("run");
    let accuracy = |metric: &str| sandbox.score("d", &format!("ridge:{metric}.d0"), "accuracy");
    assert!(accuracy("shapelets") > 0.95 && accuracy("dictionary") > 0.95 && accuracy("l2") < 0.7);
}

#[test]
fn a_given_matrix_scores_as_the_semi_metric_that_made_it() {
    let sandbox = Sandbox::new(&format!("{DATASET}{SMALL}"), trials());
    sandbox.succeed(&["distances", "spec.toml", "--out", "made"]);
    let square = sandbox.matrix("made/d/dtw.d0.npy");
    let ids = sandbox.read("made/d/ids.txt");
    let rows = ids.lines().enumerate().collect_vec().into_iter().rev().collect_vec();
    let row = |&(a, id): &(usize, &str)| {
        format!("{id},{}\n", rows.iter().map(|&(b, _)| square[[a, b]]).join(","))
    };
    let table = format!(
        "\"\",{}\n{}",
        rows.iter().map(|(_, id)| id).join(","),
        rows.iter().map(row).join("")
    );
    sandbox.write("mine.csv", &table);
    let own = "[[semi_metrics]]\nmatrix = 'mine.csv'\n[[semi_metrics]]\nname = 'binary'\nmatrix = 'made/d/dtw.d0.npy'";
    sandbox.write("spec.toml", format!("{DATASET}{SMALL}{own}"));
    sandbox.ok("run");
    for model in ["kncd:matrix.mine", "kncd:matrix.binary"] {
        assert_eq!(sandbox.score("d", model, "brier"), sandbox.score("d", "kncd:dtw.d0", "brier"));
    }
    sandbox.write("mine.csv", table.replace("p3/1", "other"));
    sandbox.refuses("run", &["the trial `p3/1` is missing"]);
    sandbox.write("mine.csv", table.replacen(",0,", ",0,9", 1));
    sandbox.refuses("run", &["symmetric"]);
}

#[test]
fn ridge_is_calibrated_with_and_without_landmarks() {
    // The chance of class 1 is the curve's level, so no model does much better than the level itself.
    for rows in [900, 3000] {
        let mut rng = rng(5);
        let levels = (0..rows).map(|_| rng.r#gen::<f64>()).collect_vec();
        let drawn =
            levels.into_iter().map(|level| (u8::from(rng.gen_bool(level)), level)).collect_vec();
        let data = drawn.iter().map(|(class, level)| format!("{class},{level},{level}\n")).join("");
        let best = drawn
            .iter()
            .map(|&(class, level)| 2.0 * (f64::from(class) - level).powi(2))
            .sum::<f64>()
            / f64::from(rows);
        let spec = "[[dataset]]\nname = 'd'\nkind = 'curves'\nlayout = 'wide'\npath = 'data.csv'\nlabel = 'class'\n\
                    [folds]\nouter = 3\ninner = 2\n[[semi_metrics]]\nuse = 'max'\n[[learner]]\nkind = 'ridge'";
        let sandbox = Sandbox::new(spec, format!("class,1,2\n{data}"));
        sandbox.ok("run");
        assert_close(sandbox.score("d", "ridge:max.d0", "brier"), best, 0.015);
    }
}
