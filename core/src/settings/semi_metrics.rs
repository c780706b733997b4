//! The keys of a `[[semi_metrics]]`.

use itertools::{Itertools, iproduct};
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Serialize};

use super::checks::rising;
use crate::curve::HIGHEST_DERIVATIVE;
use crate::dataset::Dataset;
use crate::error::require;
use crate::metric::catalogue::{self, Parameters};
use crate::metric::{SemiMetric, Transform, View};
use crate::trial::Kind;
use crate::{Result, lenient};

/// A ready-made list of semi-metrics.
#[derive(Debug, Clone, Copy, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Preset {
    /// The paper's 21 on derivatives 0, 1 and 2, and its 11 measures: those that fit the data.
    Paper,
}

/// A set of semi-metrics. Each takes those of the set's other keys that it has a use for.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, default)]
pub struct SemiMetricSet {
    /// What a learner's `on` calls this set.
    pub name: Option<String>,
    /// The semi-metrics, such as `l2`, `dtw`, `max_y` or `measure.hovers`.
    #[serde(rename = "use", deserialize_with = "lenient::list")]
    #[schemars(schema_with = "names_schema")]
    pub names: Vec<String>,
    /// A ready-made list, in place of `use`.
    pub preset: Option<Preset>,
    /// Your own distances, in place of `use`: a `.npy` file, or a table with ids in its header and first column.
    pub matrix: Option<String>,
    /// The ids of a `.npy` file's rows, one on each line. By default `ids.txt` beside it.
    pub ids: Option<String>,
    /// 0 for the curve, 1 for its velocity, 2 for its acceleration. By default 0, or the preset's.
    #[serde(deserialize_with = "lenient::list")]
    #[schemars(with = "lenient::List<usize>")]
    pub derivatives: Vec<usize>,
    /// The channels to look at. By default all.
    #[serde(deserialize_with = "lenient::list")]
    #[schemars(with = "lenient::List<String>")]
    pub channels: Vec<String>,
    /// From where to where to look, as shares of the time. By default [0, 1].
    pub section: Option<[f64; 2]>,
    /// Changes to the curves, in order.
    #[serde(deserialize_with = "lenient::list")]
    #[schemars(with = "lenient::List<Transform>")]
    pub transforms: Vec<Transform>,
    /// For a set that compares within participants: whether ensembles do without it where a
    /// participant has too few trials. Otherwise that participant is excluded.
    pub optional: Option<bool>,
    /// Longer curves are averaged down to this many steps, which makes elastic distances quicker.
    pub max_steps: Option<usize>,
    /// Whether to compare each channel by itself, and add the distances.
    pub per_channel: Option<bool>,
    /// How far warping may stray from the diagonal, as a share of the steps. By default any way.
    pub window: Option<f64>,
    /// What ADTW, MSM and TWE charge for a step off the diagonal. By default 1.
    pub penalty: Option<f64>,
    /// What TWE charges for each step between matched times. By default 0.001.
    pub stiffness: Option<f64>,
    /// The number of components of PCA and PLS. By default 5.
    pub components: Option<usize>,
    /// Semi-metrics that a program added. It is the program that reads a `matrix`, and adds it here.
    #[serde(skip)]
    pub added: Vec<SemiMetric>,
}

/// Any string is allowed, and editors offer the catalogue's.
fn names_schema(_: &mut SchemaGenerator) -> Schema {
    let known =
        catalogue::names().into_iter().map(str::to_owned).chain(catalogue::paper_names()).unique();
    let name = json_schema!({ "anyOf": [{ "enum": known.collect_vec() }, { "type": "string" }] });
    json_schema!({ "anyOf": [{ "type": "array", "items": name }, { "type": "string" }] })
}

impl SemiMetricSet {
    /// The built-in semi-metrics of these names, on the curves themselves.
    pub fn using(names: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { names: names.into_iter().map(Into::into).collect(), ..Self::default() }
    }

    /// One semi-metric, which may be the program's own.
    pub fn of(metric: SemiMetric) -> Self {
        Self {
            derivatives: Vec::from_iter(metric.derivative),
            added: vec![metric],
            ..Self::default()
        }
    }

    pub(super) fn derivatives(&self) -> Vec<usize> {
        match (&self.derivatives[..], self.preset) {
            ([], Some(Preset::Paper)) => vec![0, 1, 2],
            ([], None) => vec![0],
            (given, _) => rising(given),
        }
    }

    pub(super) fn is_optional(&self) -> bool {
        self.optional == Some(true)
    }

    /// Whether it compares within participants, and no ensemble may do without it.
    pub(super) fn requires_peers(&self) -> bool {
        let listed = self.listed().unwrap_or_default();
        !self.is_optional() && listed.iter().any(|(_, metric)| metric.needs_participants())
    }

    pub(super) fn check(&self) -> Result<()> {
        let is_own = self.matrix.is_some() || !self.added.is_empty();
        let sources = [!self.names.is_empty(), self.preset.is_some(), is_own];
        require(
            sources.iter().filter(|&&is_given| is_given).count() == 1,
            "use",
            "a set needs one of `use`, `preset` and `matrix`",
        )?;
        require(self.ids.is_none() || self.matrix.is_some(), "ids", "`ids` belongs to a `matrix`")?;
        require(
            self.derivatives.iter().all(|&order| order <= HIGHEST_DERIVATIVE),
            "derivatives",
            "the derivatives are 0, 1 and 2",
        )?;
        let is_section =
            self.section.is_none_or(|[from, to]| 0.0 <= from && from < to && to <= 1.0);
        require(is_section, "section", "a section rises within 0 and 1, as in [0.5, 1]")?;
        require(self.transforms.iter().all_unique(), "transforms", "a transform is listed twice")?;
        require(
            self.max_steps.is_none_or(|steps| steps >= 2),
            "max_steps",
            "`max_steps` must be 2 or more",
        )?;
        let listed = self.listed()?;
        require(
            !self.is_optional() || listed.iter().any(|(_, metric)| metric.needs_participants()),
            "optional",
            "only a set that compares within participants can be optional",
        )?;
        for (key, value, range) in [
            ("window", self.window, 0.0..=1.0),
            ("penalty", self.penalty, 0.0..=1e20),
            ("stiffness", self.stiffness, 0.0..=1e20),
            ("components", self.components.map(|count| count as f64), 1.0..=1000.0),
        ] {
            let Some(value) = value else { continue };
            require(
                range.contains(&value),
                key,
                format!("`{key}` must be from {} to {:e}", range.start(), range.end())
                    .replace("1e0", "1"),
            )?;
            let is_used = listed.iter().any(|(_, metric)| metric.parameter_keys().contains(&key));
            require(is_used, key, format!("no semi-metric of this set takes a `{key}`"))?;
        }
        Ok(())
    }

    /// The set's semi-metrics for one dataset.
    pub(super) fn resolve(&self, dataset: &Dataset) -> Result<Vec<SemiMetric>> {
        let data = &dataset.observations;
        if self.is_optional() && !data.has_peers()[..data.training_rows].contains(&true) {
            return Ok(Vec::new());
        }
        let mut fitting = self.added.clone();
        let is_read = self.matrix.is_none() || !fitting.is_empty();
        require(
            is_read,
            "matrix",
            "give the distances themselves, with `SemiMetric::from_matrix`",
        )?;
        for (position, metric) in self.listed()? {
            let suits_kind = !metric.is_on_measures() || dataset.kind() != Kind::Curves;
            match (metric.check(data), self.preset) {
                (Err(error), None) => return Err(error.key(position).key("use")),
                (Ok(()), preset) if preset.is_none() || suits_kind => {
                    fitting.push(metric.with_areas(dataset.areas.as_ref()))
                }
                _ => {}
            }
        }
        require(
            !fitting.is_empty(),
            "preset",
            "none of the preset's semi-metrics fits the data and this set's keys",
        )?;
        Ok(fitting)
    }

    /// Each semi-metric with the position of its name: derivative by derivative, the measures last.
    fn listed(&self) -> Result<Vec<(usize, SemiMetric)>> {
        let names =
            if self.preset.is_some() { catalogue::paper_names() } else { self.names.clone() };
        let Self { window, penalty, stiffness, components, .. } = *self;
        let view = View {
            channels: self.channels.clone(),
            section: self.section.filter(|&ends| ends != [0.0, 1.0]),
            transforms: self.transforms.clone(),
            max_steps: self.max_steps,
        };
        let parameters = Parameters {
            view,
            per_channel: self.per_channel == Some(true),
            window,
            penalty,
            stiffness,
            components,
        };
        let all = iproduct!(self.derivatives(), names.iter().enumerate()).map(
            |(order, (position, name))| {
                Ok((
                    position,
                    catalogue::find(name, order, &parameters)
                        .map_err(|error| error.key(position).key("use"))?,
                ))
            },
        );
        let all =
            all.collect::<Result<Vec<_>>>()?.into_iter().unique_by(|(_, metric)| metric.id.clone());
        Ok(all.sorted_by_key(|(_, metric)| metric.derivative.is_none()).collect())
    }
}
