//! Measures, distances and scores.

use curvestack_core::settings::{Personalisation, Preparation};
use curvestack_core::{
    Context, Dataset, ErrorKind, Purpose, Reason, SELECTED, Score, SemiMetric, Settings, Study,
    Trial, Trials, Value,
};
use itertools::Itertools;
use ndarray::s;

use crate::trials;

type Change = fn(&mut Trial);

fn unlabelled(participants: usize) -> impl Iterator<Item = Trial> {
    trials(participants).map(|trial| trial.labelled(Value::Missing))
}

#[test]
fn measures_need_no_labels() {
    let corner = Trial::new(vec![0.0, 10.0, 20.0], [vec![0.0, 3.0, 3.0], vec![0.0, 4.0, 6.0]]);
    let point = Trial::new(vec![0.0], [vec![1.0], vec![1.0]]);
    let dataset = Dataset::new(Trials::pointer([point, corner]), &Preparation::default()).unwrap();
    assert_eq!(dataset.measures.column("total_distance").unwrap().to_vec(), [7.0]);
    assert_eq!(dataset.curves(0).unwrap().slice(s![0, 50, ..]).to_vec(), [3.0, 4.0]);
    assert_eq!(dataset.rows[0].position, 1);
    assert_eq!(dataset.exclusions[0].reason, Reason::TooFewSamples(1));
}

#[test]
fn distances_between_two_sets_are_a_block_of_those_within_both() {
    let prepare = |trials: Vec<Trial>| {
        Dataset::new(Trials::pointer(trials), &Preparation::default()).unwrap()
    };
    let all = unlabelled(5).collect_vec();
    let both = prepare(all.clone());
    let reference = prepare(all[..23].to_vec());
    let new = reference.prepare_like(Trials::pointer(all[23..].to_vec())).unwrap();
    for name in ["l1", "l2.5", "dtw", "msm", "frechet", "hausdorff", "dcor", "measure.x_flips"] {
        let metric = SemiMetric::named(name).unwrap();
        let within = both.distances(&metric).unwrap();
        let between = new.distances_to(&reference, &metric).unwrap();
        assert_eq!(between.dim(), (17, 23));
        for ((row, column), distance) in between.indexed_iter() {
            let expected = within.get(23 + row, column);
            assert!(
                (distance - expected).abs() <= 1e-4 * expected,
                "{name}: {distance} for {expected}"
            );
        }
    }
}

#[test]
fn folds_hold_out_participants_and_covariates_are_used() {
    let is_old = |number: usize| number.is_multiple_of(3);
    let aged = unlabelled(12).enumerate().map(|(number, trial)| {
        let age = if is_old(number) { 60.0 } else { 20.0 };
        trial.labelled(age).with_covariate(age).with_covariate(["left", "right"][number % 2])
    });
    let trials = Trials::pointer(aged).with_covariates(["age", "hand"]);
    let study = Study::new(trials, &Settings::default(), Purpose::Score).unwrap();
    assert_eq!(study.target.classes(), ["20", "60"]);
    assert_eq!(study.dataset.covariates.names, ["age", "hand=left", "hand=right"]);
    let evaluation = study.evaluate(&Context::default()).unwrap();
    assert!(evaluation.comparisons.interval(SELECTED, Score::Auc).unwrap().value > 0.95);
    for fold in study.held_out_rows() {
        let of_each = fold.iter().counts_by(|&row| &study.dataset.rows[row].participant);
        assert!(of_each.values().all(|&trials| trials == 8));
    }
}

#[test]
fn settings_come_from_any_serde_format() {
    let json =
        r#"{"models": {"semi_metrics": [{"use": "dtw", "window": 0.1}]}, "folds": {"outer": 3}}"#;
    let settings: Settings = serde_json::from_str(json).unwrap();
    let study = Study::new(Trials::pointer(trials(9)), &settings, Purpose::Score).unwrap();
    let outcome = study.evaluate(&Context::default()).unwrap().outcome;
    assert_eq!(outcome.model("kncd:dtw_w0.1.d0").unwrap().probabilities.len(), 3);
}

#[test]
fn each_fault_has_its_kind_and_its_place() {
    let fault = |change: Change, settings: &Settings| {
        let mut all = trials(6).collect_vec();
        change(&mut all[4]);
        Study::new(Trials::pointer(all), settings, Purpose::Score).err().unwrap()
    };
    let changes: [(Change, &str); 6] = [
        (|trial| _ = trial.curve.times.pop(), "one for each time"),
        (|trial| _ = trial.curve.channels.pop(), "2 channels"),
        (|trial| trial.curve.channels[0][2] = f64::INFINITY, "too large"),
        (|trial| trial.curve.times[0] = f64::NEG_INFINITY, "infinite"),
        (|trial| trial.covariates.push(1.0.into()), "named covariates"),
        (|trial| trial.start = Some("noon".into()), "not a number"),
    ];
    for (change, words) in changes {
        let error = fault(change, &Settings::default());
        let text = error.to_string();
        assert!(
            error.kind() == ErrorKind::Data && text.contains("trial `5`") && text.contains(words),
            "{text}"
        );
    }

    let mut settings = Settings::default();
    settings.folds.inner = Some(1);
    let error = fault(|_| {}, &settings);
    assert_eq!(
        (error.kind(), error.key_path().join(".")),
        (ErrorKind::Settings, "folds.inner".into())
    );

    let personalise = Some(Personalisation::WithinParticipant);
    let nameless = Trials::pointer(trials(2).map(|trial| Trial { participant: None, ..trial }));
    let error = Dataset::new(nameless, &Preparation { personalise, ..Preparation::default() });
    assert_eq!(error.unwrap_err().kind(), ErrorKind::Settings);

    for trials in
        [Trials::pointer([]), Trials::pointer(unlabelled(6)), Trials::curves([Trial::default()])]
    {
        let error = Study::new(trials, &Settings::default(), Purpose::Score).err().unwrap();
        assert_eq!(error.kind(), ErrorKind::Data);
    }
}
