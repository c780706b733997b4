//! The TOML file that describes an experiment, and the checked [`Plan`] that it becomes.

mod diagnose;
pub mod init;
mod learners;
mod models;
mod semi_metrics;
mod super_learners;

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use itertools::Itertools;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::dataset::{Dataset, DatasetSettings, Kind, Needs};
use crate::error::require;
use crate::evaluate::{Experiment, FoldSettings, Protocol};
use crate::metric::SemiMetric;
use crate::{Error, Result};
use diagnose::Source;
use learners::LearnerSettings;
pub use models::Models;
use semi_metrics::SemiMetricSet;
use super_learners::SuperLearnerSettings;

/// A curvestack experiment.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Spec {
    /// How weak learners are tuned, screened and selected.
    #[serde(default)]
    pub protocol: Protocol,
    /// How often to repeat everything with shuffled labels, for a permutation test.
    #[serde(default)]
    pub permutations: usize,
    /// The data. Every model runs on each dataset.
    #[serde(rename = "dataset")]
    pub datasets: Vec<DatasetSettings>,
    /// Named sets of semi-metrics.
    #[serde(default)]
    semi_metrics: Vec<SemiMetricSet>,
    /// The weak learners.
    #[serde(default, rename = "learner")]
    learners: Vec<LearnerSettings>,
    /// The ensembles and the measures-only models.
    #[serde(default, rename = "super_learner")]
    super_learners: Vec<SuperLearnerSettings>,
    /// How the rows are divided.
    #[serde(default)]
    pub folds: FoldSettings,
}

impl Spec {
    /// The JSON Schema, for editors.
    pub fn schema() -> String {
        let generator = schemars::generate::SchemaSettings::draft07().into_generator();
        format!("{:#}\n", generator.into_root_schema_for::<Self>().as_value())
    }

    fn check(&self) -> Result<()> {
        require(!self.datasets.is_empty(), "dataset", "a spec needs a [[dataset]]")?;
        require(
            self.permutations <= 100_000,
            "permutations",
            "ask for at most 100000 permutations",
        )?;
        each("dataset", &self.datasets, DatasetSettings::check)?;
        self.datasets.iter().try_for_each(|dataset| Models::of(self, dataset).check())?;
        unique(
            "dataset",
            self.datasets.iter().map(|dataset| vec![dataset.name.trim().to_lowercase()]),
        )?;
        self.folds.check().map_err(|error| error.key("folds"))
    }
}

/// Maps each entry of a `[[table]]`, and tells an error which entry it is about.
fn each<'a, T, U>(
    table: &str,
    entries: &'a [T],
    map: impl Fn(&'a T) -> Result<U>,
) -> Result<Vec<U>> {
    let map = |(index, entry)| map(entry).map_err(|error: Error| error.within(table, index));
    entries.iter().enumerate().map(map).collect()
}

/// Refuses a name that two entries of a `[[table]]` take.
fn unique(table: &str, names: impl Iterator<Item = Vec<String>>) -> Result<()> {
    let all = names
        .enumerate()
        .flat_map(|(index, names)| names.into_iter().map(move |name| (index, name)));
    match all.duplicates_by(|(_, name)| name.clone()).next() {
        Some((index, name)) => Err(Error::input(format!("the name `{name}` is taken"))
            .help(format!("give each [[{table}]] its own `name`"))
            .key("name")
            .within(table, index)),
        None => Ok(()),
    }
}

/// A spec that has been checked, with its defaults filled in. Only a plan can run.
#[derive(Debug, Clone)]
pub struct Plan {
    spec: Spec,
    source: Source,
}

impl Plan {
    /// Reads and checks a spec.
    pub fn load(path: &Path) -> Result<Self> {
        Self::parse(&crate::data::read_text(path)?, path)
    }

    /// Checks the text of a spec. Its paths are relative to the folder of `path`.
    pub fn parse(text: &str, path: impl Into<PathBuf>) -> Result<Self> {
        let source = Source { path: path.into(), text: text.to_owned() };
        let spec = toml::from_str::<Spec>(text).map_err(|error| source.explain(&error))?;
        spec.check().map_err(|error| source.locate(error))?;
        Ok(Self { spec, source })
    }

    /// Adds a semi-metric of the program's own, as one more set of the spec.
    pub fn with_metric(mut self, metric: SemiMetric) -> Self {
        self.spec.semi_metrics.push(SemiMetricSet::of(metric));
        self
    }

    /// The spec.
    pub fn spec(&self) -> &Spec {
        &self.spec
    }

    /// The position of the dataset with this name. Without a name, the plan must have only one.
    pub(crate) fn dataset_named(&self, name: Option<&str>) -> Result<usize> {
        let names: Vec<&str> = self.spec.datasets.iter().map(|settings| &*settings.name).collect();
        match name {
            Some(name) => names
                .iter()
                .position(|&own| own == name)
                .ok_or_else(|| Error::unknown("dataset", name, &names)),
            None if names.len() == 1 => Ok(0),
            None => Err(Error::input(format!(
                "the spec has several datasets: {}",
                crate::error::list(&names)
            ))
            .help("name one with --dataset")),
        }
    }

    /// The folder that the spec's paths are relative to.
    pub fn folder(&self) -> &Path {
        self.source.path.parent().unwrap_or(Path::new(""))
    }

    /// The spec's own file and those that it names, with links resolved.
    pub(crate) fn inputs(&self) -> HashSet<PathBuf> {
        let patterns = self.spec.datasets.iter().flat_map(|dataset| {
            let join = dataset.join.iter().map(|join| &join.path);
            dataset.path.iter().chain(&dataset.test_path).chain(&dataset.ratings).chain(join)
        });
        let data = patterns
            .flat_map(|pattern| crate::data::files(self.folder(), pattern).unwrap_or_default());
        let matrices = self.spec.semi_metrics.iter().flat_map(|set| set.files(self.folder()));
        data.chain(matrices)
            .chain([self.source.path.clone()])
            .flat_map(|file| file.canonicalize())
            .collect()
    }

    /// What one of the datasets must offer its semi-metrics.
    pub fn needs(&self, dataset: usize) -> Needs<'static> {
        let kind = self.spec.datasets[dataset].kind;
        let models = self.models(dataset);
        Needs {
            derivative: models.highest_derivative(),
            keeps_detail: kind == Kind::Curves && models.recipe().is_some(),
            peers: models.require_peers(),
            ..Needs::default()
        }
    }

    /// The models for one of the datasets as the spec would list them, defaults included.
    pub fn models(&self, dataset: usize) -> Models {
        Models::of(&self.spec, &self.spec.datasets[dataset])
    }

    /// The models for one of the datasets. Presets give those semi-metrics that fit its data.
    pub fn experiment(&self, dataset: usize, data: &Dataset) -> Result<Experiment> {
        let settings = &self.spec.datasets[dataset];
        if let Some(areas) = &data.areas {
            areas
                .resolve(&data.observations.channels)
                .map_err(|error| self.blame(dataset, error.key("areas")))?;
        }
        self.models(dataset)
            .resolve(settings, data, self.folder())
            .map_err(|error| self.source.locate(error))
    }

    /// Shows the line of the spec that an error about one of its datasets blames.
    pub fn blame(&self, dataset: usize, error: Error) -> Error {
        self.source.locate(error.within("dataset", dataset))
    }
}

/// A grid in rising order, so that its order in the spec changes nothing.
fn rising<T: PartialOrd + Copy>(values: &[T]) -> Vec<T> {
    let sorted =
        values.iter().copied().sorted_by(|a, b| a.partial_cmp(b).expect("grids are checked"));
    sorted.dedup().collect()
}

/// Checks a grid: it belongs to this `kind`, is not too long, and has only allowed values.
fn check_grid<T>(
    key: &str,
    values: &[T],
    applies: bool,
    (allowed, rule): (impl Fn(&T) -> bool, &str),
) -> Result<()> {
    const LONGEST_GRID: usize = 1000;
    require(applies || values.is_empty(), key, format!("this `kind` takes no `{key}`"))?;
    require(
        values.len() <= LONGEST_GRID,
        key,
        format!("a grid has at most {LONGEST_GRID} values"),
    )?;
    require(values.iter().all(allowed), key, format!("`{key}` must be {rule}"))
}
