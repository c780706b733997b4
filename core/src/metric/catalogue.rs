//! The table of semi-metrics. It drives lookup, suggestions, the schema and the tests.

use super::definition::Definition;
use super::encode::{Encoding, Statistic};
use super::kernel::Kernel;
use super::{Family, Provenance, SemiMetric, View};
use crate::curve::PAPER_MEASURES;
use crate::{Error, Result};

/// What goes before a measure's name to make it a semi-metric.
const MEASURE_PREFIX: &str = "measure.";

/// A name, its label in tables, its family, its encoding and its kernel.
type Entry = (&'static str, &'static str, Family, Encoding, Kernel);

const EUCLIDEAN: Kernel = Kernel::Minkowski(2.0);

#[rustfmt::skip]
static ENTRIES: [Entry; 27] = {
    use {Encoding::*, Family::{Elastic, LockStep, Summary}, Kernel::*};
    [
        ("l1", "L¹", LockStep, Curve, Minkowski(1.0)),
        ("l2", "L²", LockStep, Curve, EUCLIDEAN),
        ("l3", "L³", LockStep, Curve, Minkowski(3.0)),
        ("l4", "L⁴", LockStep, Curve, Minkowski(4.0)),
        ("dcor", "correlation", LockStep, Curve, Correlation),
        ("pca", "PCA", LockStep, Pca(5), EUCLIDEAN),
        ("pls", "PLS", LockStep, Pls(5), EUCLIDEAN),
        ("dtw", "DTW", Elastic, Curve, Dtw { window: None }),
        ("adtw", "ADTW", Elastic, Curve, Adtw { window: None, penalty: 1.0 }),
        ("msm", "MSM", Elastic, Curve, Msm { window: None, penalty: 1.0 }),
        ("twe", "TWE", Elastic, Curve, Twe { window: None, penalty: 1.0, stiffness: 0.001 }),
        ("srv", "SRV", Elastic, SquareRootVelocity, Srv),
        ("frechet", "Fréchet", Elastic, Curve, Frechet),
        ("frechet_discrete", "discrete Fréchet", Elastic, Curve, DiscreteFrechet),
        ("hausdorff", "Hausdorff", Elastic, Curve, Hausdorff),
        ("mean", "mean", Summary, PerChannel(Statistic::Mean), EUCLIDEAN),
        ("max", "globMax", Summary, PerChannel(Statistic::Max), EUCLIDEAN),
        ("min", "globMin", Summary, PerChannel(Statistic::Min), EUCLIDEAN),
        ("range", "globRange", Summary, PerChannel(Statistic::Range), EUCLIDEAN),
        ("quantiles", "quantiles", Summary, Quantiles, EUCLIDEAN),
        ("convolutions", "convolutions", Summary, Convolutions, EUCLIDEAN),
        ("shapelets", "shapelets", Summary, Shapelets, EUCLIDEAN),
        ("dictionary", "dictionary", Summary, Dictionary, EUCLIDEAN),
        ("measures", "all measures", Summary, Measures(Vec::new()), EUCLIDEAN),
        ("aitchison", "Aitchison", Family::Composition, Composition(None), EUCLIDEAN),
        ("levenshtein", "Levenshtein", Family::Symbols, Symbols(None), Levenshtein),
        ("hamming", "Hamming", Family::Symbols, Symbols(None), Hamming),
    ]
};

/// The paper's semi-metrics on curves, in the order in which its tied learners stand.
#[rustfmt::skip]
const PAPER: [&str; 21] = [
    "l1", "l2", "mean", "l3", "l4", "frechet", "hausdorff", "dtw", "levenshtein", "hamming", "max",
    "min", "max_x", "min_x", "max_y", "min_y", "range", "range_x", "range_y", "dcor", "aitchison",
];

/// What a semi-metric can be composed with. One that it has no use for is ignored.
#[derive(Debug, Clone, Default)]
pub struct Parameters {
    /// The part of the curves, and the changes to it.
    pub view: View,
    /// Whether to compare each channel by itself, and add the distances.
    pub per_channel: bool,
    /// How far warping may stray from the diagonal, as a share of the steps.
    pub window: Option<f64>,
    /// What ADTW, MSM and TWE charge for a step off the diagonal.
    pub penalty: Option<f64>,
    /// What TWE charges for each step between matched times.
    pub stiffness: Option<f64>,
    /// The number of components of PCA and PLS.
    pub components: Option<usize>,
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

/// The semi-metric of this name on a derivative. Measures ignore the derivative.
///
/// ```
/// use curvestack_core::settings::{Parameters, find};
///
/// let banded = Parameters { window: Some(0.1), ..Parameters::default() };
/// assert_eq!(find("dtw", 1, &banded)?.id, "dtw_w0.1.d1");
/// # Ok::<(), curvestack_core::Error>(())
/// ```
pub fn find(name: &str, derivative: usize, parameters: &Parameters) -> Result<SemiMetric> {
    let known = || [names().into_iter().map(str::to_owned).collect(), paper_names()].concat();
    let (label, family, mut definition) =
        look_up(name).ok_or_else(|| Error::unknown("semi-metric", name, &known()))?;
    let tags = compose(&mut definition, parameters);
    let derivative =
        Some(derivative).filter(|_| !matches!(definition.encoding, Encoding::Measures(_)));
    let id = [vec![name.to_owned()], tags.clone()].concat().join("_")
        + &derivative.map_or(String::new(), |order| format!(".d{order}"));
    Ok(SemiMetric {
        id,
        label: [vec![label], tags].concat().join(", "),
        family,
        derivative,
        provenance: Provenance::BuiltIn(definition),
    })
}

fn look_up(name: &str) -> Option<(String, Family, Definition)> {
    let plain = |name: &str| {
        let (_, label, family, encoding, kernel) = ENTRIES.iter().find(|entry| entry.0 == name)?;
        let per_channel = matches!(kernel, Kernel::Msm { .. });
        Some((
            (*label).to_owned(),
            *family,
            Definition {
                view: View::default(),
                encoding: encoding.clone(),
                kernel: *kernel,
                per_channel,
            },
        ))
    };
    let of_measure = || {
        let measure = name.strip_prefix(MEASURE_PREFIX)?;
        let (_, family, definition) = plain("measures")?;
        let names = if measure == "flips" {
            vec!["x_flips".to_owned(), "y_flips".to_owned()]
        } else {
            vec![measure.to_owned()]
        };
        Some((
            measure_label(measure),
            family,
            Definition { encoding: Encoding::Measures(names), ..definition },
        ))
    };
    let of_one_channel = || {
        let (statistic, channel) = name.split_once('_')?;
        let (label, family, mut definition) =
            plain(statistic).filter(|found| matches!(found.2.encoding, Encoding::PerChannel(_)))?;
        definition.view.channels = vec![channel.to_owned()];
        Some((format!("{label}-{channel}"), family, definition))
    };
    let of_any_power = || {
        let power =
            name.strip_prefix('l')?.parse().ok().filter(|power| (1.0..=1e6).contains(power))?;
        let (_, family, definition) = plain("l1")?;
        Some((
            format!("L{power}"),
            family,
            Definition { kernel: Kernel::Minkowski(power), ..definition },
        ))
    };
    plain(name).or_else(of_measure).or_else(of_one_channel).or_else(of_any_power)
}

fn measure_label(name: &str) -> String {
    match name {
        "response_time" => "RT".to_owned(),
        "samples" => "length".to_owned(),
        "length" => "path length".to_owned(),
        "flips" => "bivariate flips".to_owned(),
        _ if name.starts_with("x_") || name.starts_with("y_") => name.replace('_', "-"),
        _ => name.replace('_', " "),
    }
}

/// Gives a definition the parameters that it has a use for. Answers with a tag for each.
fn compose(definition: &mut Definition, parameters: &Parameters) -> Vec<String> {
    let mut view = parameters.view.clone();
    match definition.encoding {
        Encoding::Measures(_) => {
            view = View {
                transforms: view
                    .transforms
                    .into_iter()
                    .filter(|transform| transform.needs_participants())
                    .collect(),
                ..View::default()
            }
        }
        Encoding::Symbols(_) => view.transforms.retain(|transform| !transform.needs_participants()),
        _ if !definition.view.channels.is_empty() => view.channels.clear(),
        _ => {}
    }
    let mut tags: Vec<String> = view.tags().collect();
    view.channels.append(&mut definition.view.channels);
    definition.view = view;
    if parameters.per_channel
        && !definition.per_channel
        && matches!(definition.encoding, Encoding::Curve | Encoding::SquareRootVelocity)
    {
        definition.per_channel = true;
        tags.push("each".to_owned());
    }
    fn set<T: PartialEq + Copy + ToString>(
        own: &mut T,
        given: Option<T>,
        prefix: &str,
        tags: &mut Vec<String>,
    ) {
        if let Some(given) = given.filter(|given| given != own) {
            *own = given;
            tags.push(format!("{prefix}{}", given.to_string()));
        }
    }
    if let Kernel::Dtw { window }
    | Kernel::Adtw { window, .. }
    | Kernel::Msm { window, .. }
    | Kernel::Twe { window, .. } = &mut definition.kernel
    {
        let mut share = 1.0;
        set(&mut share, parameters.window, "w", &mut tags);
        *window = Some(share).filter(|&share| share < 1.0);
    }
    if let Kernel::Adtw { penalty, .. }
    | Kernel::Msm { penalty, .. }
    | Kernel::Twe { penalty, .. } = &mut definition.kernel
    {
        set(penalty, parameters.penalty, "p", &mut tags);
    }
    if let Kernel::Twe { stiffness, .. } = &mut definition.kernel {
        set(stiffness, parameters.stiffness, "s", &mut tags);
    }
    if let Encoding::Pca(components) | Encoding::Pls(components) = &mut definition.encoding {
        set(components, parameters.components, "c", &mut tags);
    }
    tags
}

impl SemiMetric {
    /// The keys among `window`, `penalty`, `stiffness` and `components` that it has a use for.
    pub(crate) fn parameter_keys(&self) -> &'static [&'static str] {
        match self.definition().map(|definition| (definition.kernel, &definition.encoding)) {
            Some((Kernel::Dtw { .. }, _)) => &["window"],
            Some((Kernel::Adtw { .. } | Kernel::Msm { .. }, _)) => &["window", "penalty"],
            Some((Kernel::Twe { .. }, _)) => &["window", "penalty", "stiffness"],
            Some((_, Encoding::Pca(_) | Encoding::Pls(_))) => &["components"],
            _ => &[],
        }
    }
}
