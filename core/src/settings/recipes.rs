//! The default models for each kind of data.

use super::{
    KernelName, LearnerKind, LearnerSettings, Models, Preset, SemiMetricSet, SuperLearnerKind,
    SuperLearnerSettings,
};
use crate::evaluate::MeasureUse;
use crate::metric::Transform::{
    self, ClockTime, ParticipantCentred, Standardise, WithinParticipant, ZNormalise,
};

/// The name of the baseline that sees no curves.
const MEASURES_ONLY: &str = "measures-only";

fn set(names: &[&str], derivatives: &[usize], transforms: &[Transform]) -> SemiMetricSet {
    SemiMetricSet {
        derivatives: derivatives.to_vec(),
        transforms: transforms.to_vec(),
        ..SemiMetricSet::using(names.iter().copied())
    }
}

fn named(name: &str, set: SemiMetricSet) -> SemiMetricSet {
    SemiMetricSet { name: Some(name.to_owned()), ..set }
}

fn optional(set: SemiMetricSet) -> SemiMetricSet {
    SemiMetricSet { optional: Some(true), ..set }
}

fn learner(kind: LearnerKind, on: &[&str]) -> LearnerSettings {
    let on = on.iter().map(|&name| name.to_owned()).collect();
    LearnerSettings { on, ..LearnerSettings::new(kind) }
}

fn calibrated_mean(shrinkage: f64) -> SuperLearnerSettings {
    SuperLearnerSettings {
        shrinkage: vec![shrinkage],
        calibrate: true,
        ..SuperLearnerSettings::new(SuperLearnerKind::Linear)
    }
}

fn measures_only(learner: SuperLearnerSettings) -> SuperLearnerSettings {
    SuperLearnerSettings {
        name: Some(MEASURES_ONLY.to_owned()),
        measures: vec![MeasureUse::Only],
        ..learner
    }
}

pub fn pointer() -> Models {
    let of_velocity = ["quantiles", "convolutions", "measure.response_time"];
    Models {
        semi_metrics: vec![
            set(&["l1", "convolutions"], &[], &[]),
            set(&of_velocity, &[1], &[]),
            named("measures", set(&["measures"], &[], &[])),
            set(&["l1", "quantiles"], &[0, 1], &[ClockTime]),
            optional(set(&of_velocity, &[1], &[WithinParticipant])),
            optional(named("measures-within", set(&["measures"], &[], &[WithinParticipant]))),
            optional(set(
                &["l1", "quantiles", "measures"],
                &[0, 1],
                &[ClockTime, ParticipantCentred],
            )),
        ],
        learners: vec![
            learner(LearnerKind::Kncd, &[]),
            LearnerSettings { penalties: vec![2.0, 12.0], ..learner(LearnerKind::Ridge, &[]) },
            learner(LearnerKind::Boosting, &["measures", "measures-within"]),
        ],
        super_learners: vec![
            SuperLearnerSettings { pool: true, ..calibrated_mean(0.1) },
            measures_only(calibrated_mean(0.1)),
        ],
    }
}

pub fn curves(has_covariates: bool) -> Models {
    let patterns = set(&["shapelets", "convolutions", "dictionary", "quantiles"], &[0, 1], &[]);
    let warps = SemiMetricSet {
        window: Some(0.2),
        max_steps: Some(256),
        ..set(&["dtw"], &[0, 1], &[Standardise])
    };
    let mut models = Models {
        semi_metrics: vec![
            named("patterns", patterns),
            named("outlines", set(&["shapelets"], &[], &[ZNormalise])),
            named("values", set(&["l2"], &[0, 1], &[Standardise])),
            named("warps", warps),
        ],
        learners: vec![
            learner(LearnerKind::Kncd, &["values", "warps"]),
            learner(LearnerKind::Ridge, &["warps"]),
            LearnerSettings {
                name: Some("ridge-gaussian".to_owned()),
                kernel: Some(KernelName::Gaussian),
                penalties: vec![0.0001, 0.1, 1.0, 10.0],
                ..learner(LearnerKind::Ridge, &["patterns", "outlines", "values"])
            },
        ],
        super_learners: vec![SuperLearnerSettings { pool: true, ..calibrated_mean(0.3) }],
    };
    if has_covariates {
        models.semi_metrics.push(named("measures", set(&["measures"], &[], &[])));
        models.learners.push(learner(LearnerKind::Boosting, &["measures"]));
        models
            .super_learners
            .push(measures_only(SuperLearnerSettings::new(SuperLearnerKind::Linear)));
    }
    models
}

/// The ensembles paper's, for what is left open once semi-metrics or learners are named.
pub fn paper(has_covariates: bool) -> Models {
    let with_covariates = has_covariates.then(|| SuperLearnerSettings {
        measures: vec![MeasureUse::Covariates],
        ..SuperLearnerSettings::new(SuperLearnerKind::Logistic)
    });
    let linear = SuperLearnerSettings::new(SuperLearnerKind::Linear);
    Models {
        semi_metrics: vec![SemiMetricSet { preset: Some(Preset::Paper), ..Default::default() }],
        learners: vec![learner(LearnerKind::Kncd, &[])],
        super_learners: [linear].into_iter().chain(with_covariates).collect(),
    }
}
