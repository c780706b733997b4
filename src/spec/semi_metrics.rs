//! The keys of a `[[semi_metrics]]`.

use itertools::{Itertools, iproduct};
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Serialize};

use super::rising;
use crate::curve::{HIGHEST_DERIVATIVE, Observations};
use crate::dataset::{DatasetSettings, Kind};
use crate::error::require;
use crate::metric::SemiMetric;
use crate::metric::catalogue::{self, Parameters};
use crate::{Result, lenient};

/// A ready-made list of semi-metrics.
#[derive(Debug, Clone, Copy, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Preset {
    /// The paper's 21 on derivatives 0, 1 and 2, and its 11 measures: those that fit the data.
    Paper,
}

/// A set of semi-metrics.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, default)]
pub struct SemiMetricSet {
    /// What a learner's `on` calls this set.
    pub name: Option<String>,
    /// The semi-metrics, such as `l2`, `dtw`, `max_y` or `measure.hovers`.
    #[serde(rename = "use", deserialize_with = "lenient::list")]
    #[schemars(schema_with = "names_schema")]
    names: Vec<String>,
    /// A ready-made list, in place of `use`.
    preset: Option<Preset>,
    /// 0 for the curve, 1 for its velocity, 2 for its acceleration. By default 0, or the preset's.
    #[serde(deserialize_with = "lenient::list")]
    #[schemars(with = "lenient::List<usize>")]
    derivatives: Vec<usize>,
    /// How far DTW may stray from the diagonal, as a share of the steps. By default any way.
    window: Option<f64>,
}

/// Any string is allowed, and editors offer the catalogue's.
fn names_schema(_: &mut SchemaGenerator) -> Schema {
    let known =
        catalogue::names().into_iter().map(str::to_owned).chain(catalogue::paper_names()).unique();
    let name = json_schema!({ "anyOf": [{ "enum": known.collect_vec() }, { "type": "string" }] });
    json_schema!({ "anyOf": [{ "type": "array", "items": name }, { "type": "string" }] })
}

impl SemiMetricSet {
    pub fn derivatives(&self) -> Vec<usize> {
        match (&self.derivatives[..], self.preset) {
            ([], Some(Preset::Paper)) => vec![0, 1, 2],
            ([], None) => vec![0],
            (given, _) => rising(given),
        }
    }

    pub fn check(&self) -> Result<()> {
        require(
            self.names.is_empty() != self.preset.is_none(),
            "use",
            "a set needs either `use` or `preset`",
        )?;
        let known = self.derivatives.iter().all(|&order| order <= HIGHEST_DERIVATIVE);
        require(known, "derivatives", "the derivatives are 0, 1 and 2")?;
        let is_share = self.window.is_none_or(|window| (0.0..=1.0).contains(&window));
        require(is_share, "window", "`window` is a share of the steps, from 0 to 1")?;
        let plain = Self { window: None, ..self.clone() };
        let is_used = self.window.is_none() || self.listed()? != plain.listed()?;
        require(is_used, "window", "no semi-metric of this set takes a `window`")?;
        self.listed().map(drop)
    }

    /// The set's semi-metrics for one dataset.
    pub fn resolve(
        &self,
        settings: &DatasetSettings,
        data: &Observations,
    ) -> Result<Vec<SemiMetric>> {
        let mut fitting = Vec::new();
        for (position, metric) in self.listed()? {
            let suits_kind = metric.derivative.is_some() || settings.kind != Kind::Curves;
            match (metric.check(data), self.preset) {
                (Err(error), None) => return Err(error.key(position).key("use")),
                (Ok(()), preset) if preset.is_none() || suits_kind => {
                    fitting.push(metric.with_areas(settings.areas.as_ref()))
                }
                _ => {}
            }
        }
        Ok(fitting)
    }

    /// Each semi-metric with the position of its name: derivative by derivative, the measures last.
    fn listed(&self) -> Result<Vec<(usize, SemiMetric)>> {
        let names =
            if self.preset.is_some() { catalogue::paper_names() } else { self.names.clone() };
        let parameters = Parameters { window: self.window };
        let all = iproduct!(self.derivatives(), names.iter().enumerate()).map(
            |(order, (position, name))| {
                let metric = catalogue::find(name, order, &parameters)
                    .map_err(|error| error.key(position).key("use"))?;
                Ok((position, metric))
            },
        );
        let all =
            all.collect::<Result<Vec<_>>>()?.into_iter().unique_by(|(_, metric)| metric.id.clone());
        Ok(all.sorted_by_key(|(_, metric)| metric.derivative.is_none()).collect())
    }
}
