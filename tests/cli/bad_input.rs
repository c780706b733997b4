//! Bad input gets exit status 2 and a message with its place.

use crate::support::*;

#[test]
fn a_mistake_in_the_spec_is_shown_at_its_line() {
    let sandbox = Sandbox::new(&DATASET.replace("participant =", "participent ="), trials());
    insta::assert_snapshot!(sandbox.call(&["check", "spec.toml"]).err, @r#"
    error: there is no key `participent`
     --> spec.toml:9:1
      |
    9 | participent = "who"
      | ^^^^^^^^^^^
    help: did you mean `participant`?
    "#);
}

#[test]
fn each_wrong_value_is_named() {
    for (addition, words) in [
        ("steps = -1", &["spec.toml:12", "whole number"][..]),
        ("steps = 1", &["spec.toml:12", "at least 2"]),
        ("steps = 9999999999", &["spec.toml:12", "limit"]),
        ("positive = 'hrad'", &["spec.toml:12", "did you mean `hard`"]),
        ("covariates = ['Label']", &["label cannot be a covariate"]),
        ("mirror = { z = 'negative' }", &["no channel `z`"]),
        ("areas = { x = [5, 1] }", &["low to high"]),
        ("test_path = 'C:\\data.csv'", &["there is no file"]),
        ("[[semi_metrics]]\nuse = ['l2', 'dwt']", &["spec.toml:13:14", "dtw"]),
        ("[[semi_metrics]]\nuse = ['l0.5']", &["no semi-metric"]),
        ("[[semi_metrics]]\nuse = ['max_z']", &["spec.toml:13", "no channel `z`"]),
        ("[[semi_metrics]]\nuse = ['measure.hover']", &["did you mean `hovers`"]),
        ("[[semi_metrics]]\nuse = ['l2']\nderivatives = [3]", &["spec.toml:14"]),
        ("[[semi_metrics]]\nuse = ['l2']\nwindow = 0.1", &["takes a `window`"]),
        ("[[learner]]\nkind = 'knn'", &["spec.toml:13", "fknn"]),
        ("[[learner]]\nkind = 'kncd'\nk = [3]", &["spec.toml:14", "takes no `k`"]),
        ("[[learner]]\nkind = 'kncd'\nbandwidths = [nan]", &["above 0"]),
        ("[[learner]]\nkind = 'kncd'\non = ['shapes']", &["no set of semi-metrics"]),
        ("[[learner]]\nkind = 'kncd'\n[[learner]]\nkind = 'kncd'", &["spec.toml:14", "taken"]),
        ("[learner]\nkind = 'kncd'", &["double brackets"]),
        ("[[super_learner]]\nkind = 'linear'\nmeasures = ['covariates']", &["takes no covariates"]),
        ("[[super_learner]]\nkind = 'forest'\ntrees = [0]", &["spec.toml:14"]),
        ("[folds]\nouter = 16", &["16 outer folds, but only 15 participants", "spec.toml:13"]),
        ("[folds]\nouter = 3\ninner = 11", &["11 inner folds, but only 10 participants"]),
        ("[folds]\ncolumn = 'trial'", &["participant `p0`", "both"]),
        ("[folds]\ncolumn = 'flod'", &["did you mean `fold`"]),
    ] {
        let sandbox = Sandbox::new(&format!("{DATASET}{addition}"), trials());
        sandbox.refuses("run", words);
        assert!(
            !sandbox.path("cache").exists() && !sandbox.path("out").exists(),
            "work began for {addition}"
        );
    }
}

#[test]
fn faults_in_a_long_table_are_named_with_their_line() {
    let header = "who,trial,label,t,x,y\n";
    for (rows, words) in [
        (
            "a,1,e,0,0,0\na,1,h,10,1,1\n",
            &["data.csv, line 3", "trial `a/1`", "`h` here, but `e`"][..],
        ),
        ("a,1,e,0,0,0\na,1,e,10,abc,1\n", &["data.csv, line 3", "`abc` is not a number"]),
        ("a,1,e,0,0,0\na,1,e,10,inf,1\n", &["data.csv, line 3", "`inf`"]),
        ("a,1,e,0,0,0\na,1,e,10,1\n", &["line 3", "expected 6 cells, found 5"]),
        ("a,1,e,0,0,0\n,1,e,10,1,1\n", &["line 3", "`who` is empty"]),
        ("a,1,e,0,0,0\na,2,h,10,1,1\n", &["only one sample", "`id`"]),
        ("a,1,Easy,0,0,0\na,1,Easy,9,1,1\nb,1,easy ,0,0,0\nb,1,easy,9,1,1\n", &["`Easy`, `easy`"]),
        ("a,1,e,0,0,0\na,1,e,9,1,1\n", &["every trial has the label `e`"]),
        ("", &["no trials"]),
    ] {
        Sandbox::new(DATASET, format!("{header}{rows}")).refuses("check", words);
    }
    Sandbox::new(DATASET, "").refuses("check", &["data.csv is empty"]);
    Sandbox::new(DATASET, "who,trial,lable,t,x,y\n")
        .refuses("check", &["no column `label`", "spec.toml:8", "`lable`"]);
}

#[test]
fn faults_in_a_list_are_named_with_their_trial() {
    for (row, words) in [
        ("0 10 20,1 2 3,1 2", &["`x` has 3 values, but `y` has 2"][..]),
        ("0 10 20,1 NA 3,1 2 3", &["`x`", "value 2 is `NA`"]),
        ("0 10 20,1 2 3,1 2 inf", &["`y`", "value 3", "`inf`"]),
        ("0 10 20,[1 2 3,1 2 3", &["does not end with `]`"]),
    ] {
        let sandbox = Sandbox::new(
            &DATASET.replace("long", "lists"),
            format!("who,trial,label,t,x,y\na,7,e,{row}\n"),
        );
        sandbox.refuses("features", &[words, &["data.csv, line 2", "trial `a/7`"]].concat());
    }
}

#[test]
fn a_ts_file_must_keep_its_header_s_promises() {
    let spec = "[[dataset]]\nname = 'd'\nkind = 'curves'\nlayout = 'ts'\npath = 'data.csv'";
    let header = "@missing false\n@dimensions 2\n@seriesLength 2\n@classLabel true a A\n@data\n";
    for (row, found) in [
        ("1,2:a", "expected 2 channels, found 1"),
        ("1,2,3:1,2,3:a", "expected 2 values in each channel, found 3"),
        ("1,2:1,2:b", "expected one of the labels `a`, `A`, found `b`"),
        ("1,?:1,2:a", "found `?`"),
    ] {
        Sandbox::new(spec, format!("{header}{row}")).refuses("features", &["line 6", found]);
    }
    let unlabelled = Sandbox::new(spec, "@classLabel false\n@data\n1,2\n3,4\n");
    unlabelled.refuses("run", &["expected labels"]);
    unlabelled.ok("distances");
}

#[test]
fn a_job_that_cannot_fit_is_refused_with_its_size() {
    let rows: String = (0..250_000).map(|row| format!("{},{row},1\n", row % 2)).collect();
    let spec =
        "[[dataset]]\nname = 'd'\nkind = 'curves'\nlayout = 'wide'\npath = 'data.csv'\nlabel = 'c'";
    Sandbox::new(spec, format!("c,1,2\n{rows}")).refuses("run", &["this job needs", "B of"]);
}

#[test]
fn earlier_results_outlive_a_failed_run() {
    let sandbox = Sandbox::new(&format!("{DATASET}{SMALL}"), trials());
    sandbox.ok("run");
    let before = sandbox.files("out");
    sandbox.write("data.csv", trials() + "p1,1,hard,1,oops,1,1\n");
    sandbox.refuses("run", &["oops"]);
    assert!(sandbox.files("out") == before);

    sandbox.write("data.csv", trials());
    for option in ["--out", "--cache"] {
        let answer = sandbox.call(&["run", "spec.toml", option, "data.csv/inside"]);
        assert_eq!(answer.status, 2);
        assert_mentions(&answer.err, &["cannot write in", option]);
    }
}
