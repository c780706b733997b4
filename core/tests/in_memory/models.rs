//! Training, storing and predicting.

use curvestack_core::settings::{LearnerKind, LearnerSettings, SemiMetricSet, Transform};
use curvestack_core::{
    Context, ErrorKind, Model, Purpose, Reason, SELECTED, Scored, Scoring, Settings, Study, Trial,
    Trials,
};
use itertools::Itertools;

use crate::trials;

fn train(settings: &Settings) -> Model {
    let study = Study::new(Trials::pointer(trials(6)), settings, Purpose::Train).unwrap();
    study.train(SELECTED, &Context::default()).unwrap()
}

fn predict(
    model: &Model,
    new: impl IntoIterator<Item = Trial>,
    within_participant: bool,
) -> Scored {
    let scoring = Scoring { within_participant, explain: true };
    model.predict(&Trials::pointer(new), scoring, &Context::default()).unwrap()
}

#[test]
fn a_model_predicts_the_same_bits_once_it_has_been_bytes() {
    let names = "l2 dcor pca pls dtw adtw msm twe srv frechet hausdorff max_x quantiles shapelets dictionary \
                 aitchison levenshtein hamming";
    let mut every_kind = Settings::default();
    every_kind.preparation.steps = Some(20);
    every_kind.models.semi_metrics = vec![
        SemiMetricSet::using(names.split(' ')),
        SemiMetricSet {
            transforms: vec![Transform::Standardise],
            per_channel: Some(true),
            ..SemiMetricSet::using(["dtw"])
        },
    ];
    every_kind.models.learners =
        [LearnerKind::Fknn, LearnerKind::Ridge].map(LearnerSettings::new).into();
    for settings in [Settings::default(), every_kind] {
        let model = train(&settings);
        let bytes = model.to_bytes();
        let read = Model::from_bytes(&bytes).unwrap();
        assert!(read.to_bytes() == bytes);
        for within_participant in [false, true] {
            let [before, after] =
                [&model, &read].map(|model| predict(model, trials(9).skip(48), within_participant));
            assert_eq!(before.prediction.probabilities, after.prediction.probabilities);
            assert_eq!(before.prediction.votes, after.prediction.votes);
        }
    }
}

#[test]
fn any_damage_is_found_whether_or_not_the_part_is_used() {
    let bytes = train(&Settings::default()).to_bytes();
    for at in (0..30).chain((30..bytes.len()).step_by(bytes.len() / 23)).chain([bytes.len() - 1]) {
        let mut changed = bytes.clone();
        changed[at] ^= 1;
        for damaged in [&changed[..], &bytes[..at]] {
            assert_eq!(
                Model::read(damaged, false).err().map(|error| error.kind()),
                Some(ErrorKind::Model)
            );
        }
    }
}

#[test]
fn a_score_does_not_depend_on_the_batch_that_a_trial_is_in() {
    let model = train(&Settings::default());
    // Each participant's trials are spread over all of them, which are more than one batch.
    let many = trials(150)
        .enumerate()
        .sorted_by_key(|(number, _)| number % 8)
        .map(|(_, trial)| trial)
        .collect_vec();
    let is_wanted = |trial: &Trial| trial.participant.as_deref() == Some("140");
    for within_participant in [false, true] {
        let all = predict(&model, many.clone(), within_participant).prediction.probabilities;
        let own = predict(
            &model,
            many.iter().filter(|trial| is_wanted(trial)).cloned(),
            within_participant,
        );
        let rows = many.iter().positions(is_wanted).collect_vec();
        assert_eq!(all.select(ndarray::Axis(0), &rows), own.prediction.probabilities);
    }
}

#[test]
fn trials_without_a_score_come_with_their_reasons() {
    let mut new = trials(3).collect_vec();
    new[1] = Trial::new(vec![0.0], [vec![0.0], vec![0.0]]).by(0);
    new[16..].iter_mut().flat_map(|trial| &mut trial.curve.times).for_each(|time| *time /= 1000.0);
    let scored = predict(&train(&Settings::default()), new, false);
    assert_eq!(scored.positions, (0..16).filter(|&position| position != 1).collect_vec());
    assert_eq!(scored.unscored[0].reason, Reason::TooFewSamples(1));
    assert!(
        matches!(&scored.unscored[1].reason, Reason::FarOutside { column, .. } if column == "time")
    );
    assert_eq!(scored.unscored.len(), 9);
}
