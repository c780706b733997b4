//! The table of semi-metrics. It drives lookup, suggestions, the schema and the tests.

use super::encode::{Encoding, Statistic};
use super::kernel::Kernel;
use super::{Family, SemiMetric};
use crate::curve::PAPER_MEASURES;
use crate::{Error, Result};

/// What goes before a measure's name to make it a semi-metric.
pub const MEASURE_PREFIX: &str = "measure.";

/// A name, its label in the paper's tables, its family, its encoding and its kernel.
type Entry = (&'static str, &'static str, Family, Encoding, Kernel);

const EUCLIDEAN: Kernel = Kernel::Minkowski(2.0);

#[rustfmt::skip]
static ENTRIES: [Entry; 16] = {
    use {Encoding::*, Family::*};
    [
        ("l1",               "L¹",               LockStep,            Curve,                             Kernel::Minkowski(1.0)),
        ("l2",               "L²",               LockStep,            Curve,                             EUCLIDEAN),
        ("l3",               "L³",               LockStep,            Curve,                             Kernel::Minkowski(3.0)),
        ("l4",               "L⁴",               LockStep,            Curve,                             Kernel::Minkowski(4.0)),
        ("dcor",             "correlation",      LockStep,            Curve,                             Kernel::Correlation),
        ("dtw",              "DTW",              Elastic,             Curve,                             Kernel::Dtw { window: None }),
        ("frechet",          "Fréchet",          Elastic,             Curve,                             Kernel::Frechet),
        ("frechet_discrete", "discrete Fréchet", Elastic,             Curve,                             Kernel::DiscreteFrechet),
        ("hausdorff",        "Hausdorff",        Elastic,             Curve,                             Kernel::Hausdorff),
        ("mean",             "mean",             Summary,             PerChannel(Statistic::Mean),       EUCLIDEAN),
        ("max",              "globMax",          Summary,             PerChannel(Statistic::Max),        EUCLIDEAN),
        ("min",              "globMin",          Summary,             PerChannel(Statistic::Min),        EUCLIDEAN),
        ("range",            "globRange",        Summary,             PerChannel(Statistic::Range),      EUCLIDEAN),
        ("aitchison",        "Aitchison",        Family::Composition, Encoding::Composition(None),       EUCLIDEAN),
        ("levenshtein",      "Levenshtein",      Family::Symbols,     Encoding::Symbols(None),           Kernel::Levenshtein),
        ("hamming",          "Hamming",          Family::Symbols,     Encoding::Symbols(None),           Kernel::Hamming),
    ]
};

/// The paper's semi-metrics on curves, in the order in which its tied learners stand.
const PAPER: [&str; 21] = [
    "l1",
    "l2",
    "mean",
    "l3",
    "l4",
    "frechet",
    "hausdorff",
    "dtw",
    "levenshtein",
    "hamming",
    "max",
    "min",
    "max_x",
    "min_x",
    "max_y",
    "min_y",
    "range",
    "range_x",
    "range_y",
    "dcor",
    "aitchison",
];

/// The settings that some semi-metrics take. One that a semi-metric has no use for is ignored.
#[derive(Debug, Clone, Default)]
pub struct Parameters {
    /// How far warping may stray from the diagonal, as a share of the steps.
    pub window: Option<f64>,
}

/// The names in the table. Beside them stand `l<p>`, `<summary>_<channel>` and `measure.<name>`.
pub fn names() -> Vec<&'static str> {
    ENTRIES.iter().map(|entry| entry.0).collect()
}

/// The names in the preset `paper`: 21 for each derivative, and 11 measures.
pub fn paper_names() -> Vec<String> {
    let measures =
        PAPER_MEASURES.iter().chain(&["flips"]).map(|name| format!("{MEASURE_PREFIX}{name}"));
    PAPER.map(str::to_owned).into_iter().chain(measures).collect()
}

/// The semi-metric of this name on a derivative. A measure ignores the derivative.
pub fn find(name: &str, derivative: usize, parameters: &Parameters) -> Result<SemiMetric> {
    if let Some(measure) = name.strip_prefix(MEASURE_PREFIX) {
        return Ok(of_measure(measure));
    }
    let entry = |name: &str| ENTRIES.iter().find(|entry| entry.0 == name);
    let of = |(_, label, family, encoding, kernel): &Entry| SemiMetric {
        id: name.to_owned(),
        label: (*label).to_owned(),
        family: *family,
        derivative: Some(derivative),
        channels: Vec::new(),
        encoding: encoding.clone(),
        kernel: *kernel,
    };
    let of_one_channel = || {
        let (statistic, channel) = name.split_once('_')?;
        let all = of(entry(statistic).filter(|entry| matches!(entry.3, Encoding::PerChannel(_)))?);
        let label = format!("{}-{channel}", all.label);
        Some(SemiMetric { label, channels: vec![channel.to_owned()], ..all })
    };
    let of_any_power = || {
        let power: f64 = name.strip_prefix('l')?.parse().ok()?;
        let general = SemiMetric {
            label: format!("L{power}"),
            kernel: Kernel::Minkowski(power),
            ..of(entry("l1")?)
        };
        (1.0..=1e6).contains(&power).then_some(general)
    };
    let found = entry(name).map(of).or_else(of_one_channel).or_else(of_any_power);
    let known = || [names().into_iter().map(str::to_owned).collect(), paper_names()].concat();
    let mut metric = found.ok_or_else(|| Error::unknown("semi-metric", name, &known()))?;
    if let (Kernel::Dtw { window }, Some(share)) = (&mut metric.kernel, parameters.window) {
        *window = Some(share);
        metric.id += &format!("_w{share}");
        metric.label += &format!(", window {share}");
    }
    metric.id += &format!(".d{derivative}");
    Ok(metric)
}

fn of_measure(name: &str) -> SemiMetric {
    let label = match name {
        "response_time" => "RT".to_owned(),
        "samples" => "length".to_owned(),
        "flips" => "bivariate flips".to_owned(),
        _ if name.starts_with("x_") || name.starts_with("y_") => name.replace('_', "-"),
        _ => name.replace('_', " "),
    };
    let measures = if name == "flips" { vec!["x_flips", "y_flips"] } else { vec![name] };
    SemiMetric {
        id: format!("{MEASURE_PREFIX}{name}"),
        label,
        family: Family::Summary,
        derivative: None,
        channels: Vec::new(),
        encoding: Encoding::Measures(measures.into_iter().map(str::to_owned).collect()),
        kernel: EUCLIDEAN,
    }
}
