//! Which part of the curves a semi-metric looks at, and in which form.

use itertools::Itertools;
use ndarray::{Array2, ArrayView2, ArrayView3, Axis, s};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::encode::{Points, each};
use crate::curve::normalise;
use crate::data::Curve;
use crate::numeric::stats::{mean, standard_deviation};
use crate::{Error, Result};

/// A change to the curves before they are compared.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Transform {
    /// Each channel of each curve gets the mean 0 and the SD 1.
    ZNormalise,
    /// Each channel gets the mean 0 and the SD 1 over all training curves.
    Standardise,
    /// The steps are spaced equally along the path, not in time.
    ArcLength,
    /// What is compared becomes its z-score among the participant's own trials.
    WithinParticipant,
}

/// A part of the curves, and the changes made to it.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct View {
    /// The channels; all, if there are none.
    pub channels: Vec<String>,
    /// From where to where, as shares of the time; all of it, if `None`.
    pub section: Option<[f64; 2]>,
    /// The changes, in order.
    pub transforms: Vec<Transform>,
}

/// For each [`Transform::Standardise`], each channel's mean and SD.
pub type Scales = Vec<Vec<(f64, f64)>>;

impl View {
    /// What sets this view apart, in ids and labels.
    pub(super) fn tags(&self) -> impl Iterator<Item = String> {
        let channels = (!self.channels.is_empty()).then(|| self.channels.join("+"));
        let transforms = self.transforms.iter().map(|transform| match transform {
            Transform::ZNormalise => "z",
            Transform::Standardise => "std",
            Transform::ArcLength => "arc",
            Transform::WithinParticipant => "within",
        });
        channels
            .into_iter()
            .chain(self.section.map(|[from, to]| format!("t{from}-{to}")))
            .chain(transforms.map(str::to_owned))
    }

    /// Whether all channels are there, in their own units.
    pub(super) fn keeps_positions(&self) -> bool {
        self.channels.is_empty()
            && self
                .transforms
                .iter()
                .all(|t| matches!(t, Transform::ArcLength | Transform::WithinParticipant))
    }

    pub(super) fn positions(&self, channels: &[String]) -> Result<Vec<usize>> {
        let position = |name: &String| {
            channels
                .iter()
                .position(|channel| channel == name)
                .ok_or_else(|| Error::unknown("channel", name, channels))
        };
        self.channels.iter().map(position).collect()
    }

    /// The curves as this view shows them. Scales that `scales` lacks are fitted on the first
    /// `training_rows` curves, and added to it.
    pub(super) fn show<'a>(
        &self,
        curves: ArrayView3<'a, f64>,
        channels: &[String],
        training_rows: usize,
        scales: &mut Scales,
    ) -> Result<Points<'a>> {
        let last = curves.dim().1 - 1;
        let [from, to] = self
            .section
            .map_or([0, last], |ends| ends.map(|share| (share * last as f64).round() as usize));
        let from = from.min(last - 1);
        let curves = curves.slice_move(s![.., from..=to.max(from + 1), ..]);
        let mut curves: Points = match &self.positions(channels)?[..] {
            [] => curves.into(),
            chosen => curves.select(Axis(2), chosen).into(),
        };
        let mut used = 0;
        for transform in &self.transforms {
            curves = match transform {
                Transform::ZNormalise => each(curves, |curve| {
                    rescale(curve, &channel_scales(curve.insert_axis(Axis(0))))
                }),
                Transform::ArcLength => each(curves, by_arc_length),
                Transform::WithinParticipant => curves,
                Transform::Standardise => {
                    if used == scales.len() {
                        scales.push(channel_scales(curves.slice(s![..training_rows, .., ..])));
                    }
                    used += 1;
                    each(curves, |curve| rescale(curve, &scales[used - 1]))
                }
            };
        }
        Ok(curves)
    }
}

/// Each channel's mean and SD. A channel that varies by rounding alone has an infinite SD.
pub(super) fn channel_scales(curves: ArrayView3<f64>) -> Vec<(f64, f64)> {
    let scale = |values: Vec<f64>| {
        let (count, centre) = (values.len() as f64, mean(values.iter().copied()).unwrap_or(0.0));
        let spread =
            standard_deviation(&values).map(|spread| spread * ((count - 1.0) / count).sqrt());
        (centre, spread.filter(|&spread| spread > 1e-13 * centre.abs()).unwrap_or(f64::INFINITY))
    };
    curves.axis_iter(Axis(2)).map(|channel| scale(channel.iter().copied().collect())).collect()
}

fn rescale(curve: ArrayView2<f64>, scales: &[(f64, f64)]) -> Array2<f64> {
    Array2::from_shape_fn(curve.dim(), |(step, channel)| {
        (curve[[step, channel]] - scales[channel].0) / scales[channel].1
    })
}

fn by_arc_length(curve: ArrayView2<f64>) -> Array2<f64> {
    let (mut path, mut length) = (Curve::empty(curve.ncols()), 0.0);
    path.push(0.0, curve.row(0).iter().copied());
    for (from, to) in curve.rows().into_iter().tuple_windows() {
        length += from.iter().zip(to).map(|(a, b)| (a - b) * (a - b)).sum::<f64>().sqrt();
        if length > path.times[path.samples() - 1] {
            path.push(length, to.iter().copied());
        }
    }
    if path.samples() < 2 {
        curve.to_owned()
    } else {
        normalise(&path, Some(curve.nrows()), 0).remove(0)
    }
}
