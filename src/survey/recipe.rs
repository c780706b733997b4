//! How a survey's models and target differ from those of other pointer data.

use curvestack_core::internal::{each, require};
use curvestack_core::settings::{MeasureUse, Models, SuperLearnerKind, SuperLearnerSettings};
use curvestack_core::{Kind, Settings};

use super::model_features;
use crate::Result;
use crate::data::events::ratings::UNCERTAIN;

/// The id of the uncertainty paper's logistic model.
pub const UNCERTAINTY: &str = "uncertainty";

fn is_uncertainty_model(learner: &SuperLearnerSettings) -> bool {
    learner.name.as_deref() == Some(UNCERTAINTY)
}

fn uncertainty_model() -> SuperLearnerSettings {
    SuperLearnerSettings {
        name: Some(UNCERTAINTY.to_owned()),
        measures: vec![MeasureUse::Only],
        max_correlation: Some(0.9),
        ignores_covariates: true,
        ..SuperLearnerSettings::new(SuperLearnerKind::Logistic)
    }
}

/// The default recipe: the uncertainty model, or the pointer's if an ensemble needs members.
pub fn defaults(given: &Models) -> Models {
    match given.names_ensemble() {
        true => given.defaults(Kind::Pointer, false),
        false => Models { super_learners: vec![uncertainty_model()], ..Models::default() },
    }
}

/// The given models with their defaults. The uncertainty model is always among them.
pub fn with_defaults(given: &Models, has_covariates: bool) -> Models {
    let has_curves = given.names_weak() || given.names_ensemble();
    let mut models =
        if has_curves { given.with_defaults(Kind::Pointer, has_covariates) } else { given.clone() };
    if !models.super_learners.iter().any(is_uncertainty_model) {
        models.super_learners.push(uncertainty_model());
    }
    models
}

/// The name is kept for the paper's model, in any spec.
pub fn check_name(models: &Models) -> Result<()> {
    let check = |learner: &SuperLearnerSettings| {
        let is_logistic_baseline =
            learner.kind == SuperLearnerKind::Logistic && learner.measures == [MeasureUse::Only];
        let has_measures = learner.measure_set.as_ref().is_none_or(|names| !names.is_empty());
        let is_other = !is_uncertainty_model(learner);
        let message = "the name `uncertainty` is for a logistic model with `measures = \"only\"`";
        require(is_other || is_logistic_baseline, "name", message)?;
        require(is_other || has_measures, "measure_set", "the uncertainty model needs measures")
    };
    each("super_learner", &models.super_learners, check).map(drop)
}

/// Keeps covariates from the uncertainty model, which scores every item from its item features alone.
pub fn without_covariates(mut models: Models) -> Models {
    for learner in &mut models.super_learners {
        learner.ignores_covariates = is_uncertainty_model(learner);
    }
    models
}

/// Makes the item features the usual measures, and uncertainty the positive class.
pub fn adapted(mut settings: Settings) -> Settings {
    for learner in &mut settings.models.super_learners {
        if learner.kind != SuperLearnerKind::Linear && learner.measures != [MeasureUse::SemiMetrics]
        {
            learner.measure_set.get_or_insert_with(model_features);
        }
    }
    settings.target.positive.get_or_insert_with(|| UNCERTAIN.to_owned());
    settings
}
