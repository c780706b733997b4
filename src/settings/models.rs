//! The models for one dataset: those that the spec names, and defaults for the rest.

use std::path::Path;

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::{LearnerSettings, SemiMetricSet, Spec, SuperLearnerSettings, each, unique};
use crate::Result;
use crate::dataset::{Dataset, DatasetSettings, Kind};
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
    recipe: Option<String>,
}

const PLAIN: &str = include_str!("recipes/plain.toml");
const PLAIN_COVARIATES: &str = include_str!("recipes/plain-covariates.toml");
const POINTER: &str = include_str!("recipes/pointer.toml");
const CURVES: &str = include_str!("recipes/curves.toml");
const CURVES_COVARIATES: &str = include_str!("recipes/curves-covariates.toml");
const SURVEY: &str = include_str!("recipes/survey.toml");

impl Models {
    fn parse(recipe: &str) -> Self {
        Self {
            recipe: Some(recipe.to_owned()),
            ..toml::from_str(recipe).expect("the recipes are valid")
        }
    }

    /// A spec that names no semi-metrics and no learners gets the recipe for its kind of data.
    /// One that names either gets the paper's for the other.
    pub(super) fn of(spec: &Spec, dataset: &DatasetSettings) -> Self {
        let kind = dataset.kind;
        let with_covariates = |recipe: &str, addition: &str| {
            Self::parse(
                &[recipe, if dataset.covariates.is_empty() { "" } else { addition }].concat(),
            )
        };
        let Spec { semi_metrics, learners, super_learners, .. } = spec.clone();
        let names_ensemble =
            super_learners.iter().any(|settings| settings.measures != [MeasureUse::Only]);
        let names_weak = !semi_metrics.is_empty() || !learners.is_empty();
        let mut models = match kind {
            _ if names_weak => Self { recipe: None, ..with_covariates(PLAIN, PLAIN_COVARIATES) },
            Kind::Survey if !names_ensemble => Self::default(),
            Kind::Curves => with_covariates(CURVES, CURVES_COVARIATES),
            _ => Self::parse(POINTER),
        };
        if !semi_metrics.is_empty() {
            models.semi_metrics = semi_metrics;
        }
        if !learners.is_empty() {
            models.learners = learners;
        }
        let names_baseline =
            super_learners.iter().any(|settings| settings.measures.contains(&MeasureUse::Only));
        models.super_learners.retain(|default| {
            !if default.measures == [MeasureUse::Only] { names_baseline } else { names_ensemble }
        });
        models.super_learners.splice(..0, super_learners);
        if kind == Kind::Survey
            && !models.super_learners.iter().any(SuperLearnerSettings::is_uncertainty_model)
        {
            models.super_learners.extend(Self::parse(SURVEY).super_learners);
            models.recipe = models.recipe.or((!names_weak).then(|| SURVEY.to_owned()));
        }
        models
    }

    /// The default recipe as TOML to paste into a spec, if the dataset gets it.
    pub fn recipe(&self) -> Option<&str> {
        self.recipe.as_deref()
    }

    /// The highest derivative that a semi-metric looks at.
    pub(super) fn highest_derivative(&self) -> usize {
        self.semi_metrics.iter().flat_map(SemiMetricSet::derivatives).max().unwrap_or(0)
    }

    /// Whether some semi-metric cannot do without each participant's other trials.
    pub(super) fn require_peers(&self) -> bool {
        self.semi_metrics.iter().any(SemiMetricSet::requires_peers)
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
        dataset: &Dataset,
        folder: &Path,
    ) -> Result<Experiment> {
        let data = &dataset.observations;
        let sets =
            each("semi_metrics", &self.semi_metrics, |set| set.resolve(settings, dataset, folder))?;
        let metrics = sets.iter().flatten().unique_by(|metric| &metric.id).cloned().collect_vec();
        let weak = each("learner", &self.learners, |learner| {
            learner.resolve(&self.semi_metrics, &sets, &metrics, !settings.covariates.is_empty())
        })?
        .concat();
        let ensembles = each("super_learner", &self.super_learners, |one| {
            one.resolve(&weak, &metrics, settings.kind, data)
        })?;
        let has_alone =
            self.semi_metrics.iter().any(SemiMetricSet::is_optional) && !self.require_peers();
        Ok(Experiment { metrics, weak, ensembles: ensembles.concat(), has_alone })
    }
}
