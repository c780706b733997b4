//! The models for one dataset: those that the spec names, and defaults for the rest.

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::{LearnerSettings, SemiMetricSet, Spec, SuperLearnerSettings, each, unique};
use crate::Result;
use crate::curve::Observations;
use crate::dataset::{DatasetSettings, Kind};
use crate::evaluate::{Experiment, MeasureUse};

/// The `[[semi_metrics]]`, `[[learner]]` and `[[super_learner]]` tables that apply to a dataset.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct Models {
    semi_metrics: Vec<SemiMetricSet>,
    #[serde(rename = "learner")]
    learners: Vec<LearnerSettings>,
    #[serde(rename = "super_learner")]
    super_learners: Vec<SuperLearnerSettings>,
    /// The defaults that were used whole, as TOML.
    #[serde(skip)]
    recipe: Option<&'static str>,
}

const PLAIN: &str = include_str!("recipes/plain.toml");
const SURVEY: &str = include_str!("recipes/survey.toml");

impl Models {
    fn parse(recipe: &'static str) -> Self {
        Self { recipe: Some(recipe), ..toml::from_str(recipe).expect("the recipes are valid") }
    }

    pub(super) fn of(spec: &Spec, dataset: &DatasetSettings) -> Self {
        let Spec { semi_metrics, learners, super_learners, .. } = spec.clone();
        let mut models = Self { semi_metrics, learners, super_learners, recipe: None };
        let names_ensemble =
            models.super_learners.iter().any(|settings| settings.measures != [MeasureUse::Only]);
        let names_weak = !models.semi_metrics.is_empty() || !models.learners.is_empty();
        if dataset.kind != Kind::Survey || names_weak || names_ensemble {
            let defaults = Self::parse(PLAIN);
            if models.semi_metrics.is_empty() {
                models.semi_metrics = defaults.semi_metrics;
            }
            if models.learners.is_empty() {
                models.learners = defaults.learners;
            }
            models
                .super_learners
                .extend(defaults.super_learners.into_iter().filter(|_| !names_ensemble));
        }
        if dataset.kind == Kind::Survey
            && !models.super_learners.iter().any(SuperLearnerSettings::is_uncertainty_model)
        {
            models.super_learners.extend(Self::parse(SURVEY).super_learners);
            models.recipe = models.recipe.or((!names_weak).then_some(SURVEY));
        }
        models
    }

    /// The default recipe as TOML to paste into a spec, if the dataset gets it.
    pub fn recipe(&self) -> Option<&str> {
        self.recipe
    }

    /// The highest derivative that a semi-metric looks at.
    pub fn highest_derivative(&self) -> usize {
        self.semi_metrics.iter().flat_map(SemiMetricSet::derivatives).max().unwrap_or(0)
    }

    pub(super) fn check(&self) -> Result<()> {
        each("semi_metrics", &self.semi_metrics, SemiMetricSet::check)?;
        each("learner", &self.learners, |learner| learner.check(&self.semi_metrics))?;
        each("super_learner", &self.super_learners, SuperLearnerSettings::check)?;
        unique(
            "semi_metrics",
            self.semi_metrics.iter().map(|set| Vec::from_iter(set.name.clone())),
        )?;
        unique("learner", self.learners.iter().map(|learner| vec![learner.name().to_owned()]))?;
        unique("super_learner", self.super_learners.iter().map(SuperLearnerSettings::names))
    }

    pub(super) fn resolve(
        &self,
        settings: &DatasetSettings,
        data: &Observations,
    ) -> Result<Experiment> {
        let sets = each("semi_metrics", &self.semi_metrics, |set| set.resolve(settings, data))?;
        let metrics = sets.iter().flatten().unique_by(|metric| &metric.id).cloned().collect_vec();
        let weak = self
            .learners
            .iter()
            .flat_map(|learner| learner.resolve(&self.semi_metrics, &sets, &metrics))
            .collect_vec();
        let ensembles = each("super_learner", &self.super_learners, |one| {
            one.resolve(&weak, &metrics, settings.kind, data)
        })?;
        Ok(Experiment { metrics, weak, ensembles: ensembles.concat() })
    }
}
