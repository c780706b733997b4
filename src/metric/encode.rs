//! What a semi-metric makes of each curve before it compares them.

use ndarray::{Array1, Array2, Array3, ArrayView1, ArrayView2, ArrayView3, Axis, CowArray, Ix3, s};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::areas::{Areas, Partition};
use crate::Result;
use crate::curve::Observations;
use crate::numeric::stats::{extremes, mean, median};

/// The count that stands in for an area that a curve never enters, which has no logarithm.
const UNVISITED: f64 = 0.5;

/// Trials by points by coordinates.
pub type Points<'a> = CowArray<'a, f64, Ix3>;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Encoding {
    /// The curve itself.
    Curve,
    /// One number for each channel.
    PerChannel(Statistic),
    /// The centred log-ratios of the steps spent in each area.
    Composition(Option<Areas>),
    /// The area at each step.
    Symbols(Option<Areas>),
    /// These measures.
    Measures(Vec<String>),
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Statistic {
    Mean,
    Max,
    Min,
    Range,
}

impl Statistic {
    fn of(self, values: ArrayView1<f64>) -> f64 {
        let (low, high) = extremes(values.iter().copied());
        match self {
            Self::Mean => mean(values.iter().copied()).expect("a curve has steps"),
            Self::Max => high,
            Self::Min => low,
            Self::Range => high - low,
        }
    }
}

impl Encoding {
    pub fn check(&self, data: &Observations) -> Result<()> {
        match self {
            Self::Measures(names) => data.measures.select(names).map(drop),
            _ => Ok(()),
        }
    }

    /// Whether there is a point for each step.
    pub fn keeps_steps(&self) -> bool {
        matches!(self, Self::Curve | Self::Symbols(_))
    }
}

/// An [`Encoding`], fitted on the training rows. It never sees a label.
pub enum Encoder {
    Curve,
    PerChannel(Statistic),
    Composition(Partition),
    Symbols(Partition),
    /// The measures, and the medians that stand in for missing values.
    Measures(Vec<String>, Vec<f64>),
}

impl Encoder {
    pub fn fit(encoding: &Encoding, curves: ArrayView3<f64>, data: &Observations) -> Result<Self> {
        let partition = |areas: &Option<Areas>| match areas {
            Some(areas) => areas.resolve(&data.channels),
            None => Ok(Partition::derive(curves.slice(s![..data.training_rows, .., ..]))),
        };
        Ok(match encoding {
            Encoding::Curve => Self::Curve,
            Encoding::PerChannel(statistic) => Self::PerChannel(*statistic),
            Encoding::Composition(areas) => Self::Composition(partition(areas)?),
            Encoding::Symbols(areas) => Self::Symbols(partition(areas)?),
            Encoding::Measures(names) => {
                let values = data.measures.select(names)?.values;
                let training = values.slice(s![..data.training_rows, ..]);
                let typical = |column: ArrayView1<f64>| {
                    median(column.iter().copied().filter(|v| !v.is_nan()))
                };
                let medians =
                    training.columns().into_iter().map(|column| typical(column).unwrap_or(0.0));
                Self::Measures(names.clone(), medians.collect())
            }
        })
    }

    pub fn encode<'a>(&self, curves: Points<'a>, data: &Observations) -> Result<Points<'a>> {
        let as_point = |vector: Array1<f64>| vector.insert_axis(Axis(0));
        Ok(match self {
            Self::Curve => curves,
            Self::PerChannel(statistic) => each(curves, |curve| {
                as_point(curve.map_axis(Axis(0), |values| statistic.of(values)))
            }),
            Self::Composition(partition) => {
                each(curves, |curve| as_point(log_ratios(curve, partition)))
            }
            Self::Symbols(partition) => each(curves, |curve| {
                curve.map_axis(Axis(1), |point| partition.locate(point) as f64).insert_axis(Axis(1))
            }),
            Self::Measures(names, medians) => {
                let mut values = data.measures.select(names)?.values;
                for ((_, column), value) in values.indexed_iter_mut().filter(|(_, v)| v.is_nan()) {
                    *value = medians[column];
                }
                values.insert_axis(Axis(1)).into()
            }
        })
    }
}

/// Encodes each curve by itself, on all cores.
fn each<'a>(
    curves: Points<'a>,
    encode: impl Fn(ArrayView2<f64>) -> Array2<f64> + Sync,
) -> Points<'a> {
    let rows = (0..curves.dim().0).into_par_iter();
    let encoded: Vec<Array2<f64>> =
        rows.map(|row| encode(curves.index_axis(Axis(0), row))).collect();
    let (points, coordinates) = encoded.first().map_or((0, 0), Array2::dim);
    let mut all = Array3::zeros((encoded.len(), points, coordinates));
    all.outer_iter_mut().zip(&encoded).for_each(|(mut row, encoded)| row.assign(encoded));
    all.into()
}

fn log_ratios(curve: ArrayView2<f64>, partition: &Partition) -> Array1<f64> {
    let mut counts = Array1::<f64>::zeros(partition.count());
    curve.rows().into_iter().for_each(|point| counts[partition.locate(point)] += 1.0);
    let logs = counts.mapv(|count| libm::log(count.max(UNVISITED)));
    let centre = mean(logs.iter().copied()).expect("there are areas");
    logs - centre
}
