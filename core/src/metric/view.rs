//! Which part of the curves a semi-metric looks at, and in which form.

use itertools::Itertools;
use ndarray::{Array2, Array3, ArrayView2, ArrayView3, Axis, s};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::points::{Points, channel_scales, each};
use crate::curve::Curve;
use crate::curve::{Observations, normalise};
use crate::numeric::stats::{mean, quantile};
use crate::{Error, Result};

/// In clock time, the last step is the time by which this share of the training trials has ended.
const ENDED: f64 = 0.95;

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
    /// What is compared has the mean of the participant's own trials taken off.
    ParticipantCentred,
    /// The steps are the same times in all trials, not shares of each one's duration.
    ClockTime,
}

impl Transform {
    /// Whether it compares a trial with its participant's others, once the trials are encoded.
    pub(super) fn needs_participants(self) -> bool {
        matches!(self, Self::WithinParticipant | Self::ParticipantCentred)
    }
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
    /// After them, longer curves are averaged down to this many steps.
    pub max_steps: Option<usize>,
}

/// What a view has learnt from the training trials.
#[derive(Clone, Default)]
pub struct ViewScales {
    /// Each channel's mean and SD.
    pub channels: Option<Vec<(f64, f64)>>,
    /// The time of the last step, in clock time.
    pub horizon: Option<f64>,
}

impl View {
    /// What sets this view apart, in ids and labels.
    pub(super) fn tags(&self) -> impl Iterator<Item = String> {
        let channels = (!self.channels.is_empty()).then(|| self.channels.join("+"));
        let transforms = self.transforms.iter().map(|transform| match transform {
            Transform::ZNormalise => "z",
            Transform::Standardise => "std",
            Transform::ArcLength => "arc",
            Transform::WithinParticipant => "within",
            Transform::ParticipantCentred => "centred",
            Transform::ClockTime => "clock",
        });
        channels
            .into_iter()
            .chain(self.section.map(|[from, to]| format!("t{from}-{to}")))
            .chain(transforms.map(str::to_owned))
            .chain(self.max_steps.map(|steps| format!("n{steps}")))
    }

    /// Whether all channels are there, in their own units.
    pub(super) fn keeps_positions(&self) -> bool {
        self.channels.is_empty()
            && self
                .transforms
                .iter()
                .all(|t| !matches!(t, Transform::ZNormalise | Transform::Standardise))
    }

    pub(super) fn needs_participants(&self) -> bool {
        self.transforms.iter().any(|transform| transform.needs_participants())
    }

    /// The most steps that it leaves of so many.
    pub(super) fn steps(&self, steps: usize) -> usize {
        self.max_steps.map_or(steps, |most| most.min(steps))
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

    /// One derivative of the curves, as this view shows it. What `scales` lacks is fitted on the
    /// training rows, and added to it.
    pub(super) fn show<'a>(
        &self,
        data: &'a Observations,
        derivative: usize,
        scales: &mut ViewScales,
    ) -> Result<Points<'a>> {
        let curves = data.derivative(derivative)?.view();
        let training_rows = data.training_rows;
        let last = curves.dim().1 - 1;
        let [from, to] = self
            .section
            .map_or([0, last], |ends| ends.map(|share| (share * last as f64).round() as usize));
        let from = from.min(last - 1);
        let curves = curves.slice_move(s![.., from..=to.max(from + 1), ..]);
        let mut curves: Points = match &self.positions(&data.channels)?[..] {
            [] => curves.into(),
            chosen => curves.select(Axis(2), chosen).into(),
        };

        for transform in &self.transforms {
            curves = match transform {
                Transform::ZNormalise => each(curves, |curve| {
                    rescale(curve, &channel_scales(curve.insert_axis(Axis(0))))
                }),
                Transform::ArcLength => each(curves, by_arc_length),
                Transform::WithinParticipant | Transform::ParticipantCentred => curves,
                Transform::Standardise => {
                    let fit = || channel_scales(curves.slice(s![..training_rows, .., ..]));
                    let scales = scales.channels.get_or_insert_with(fit);
                    each(curves, |curve| rescale(curve, scales))
                }
                Transform::ClockTime => {
                    let fit = || {
                        quantile(&mut data.durations[..training_rows].to_vec(), ENDED)
                            .expect("there are trials")
                    };
                    let horizon = *scales.horizon.get_or_insert_with(fit);
                    in_clock_time(curves.view(), &data.durations, horizon, derivative).into()
                }
            };
        }
        let steps = self.steps(curves.dim().1);
        Ok(if steps < curves.dim().1 {
            each(curves, |curve| averaged(curve, steps))
        } else {
            curves
        })
    }
}

fn rescale(curve: ArrayView2<f64>, scales: &[(f64, f64)]) -> Array2<f64> {
    Array2::from_shape_fn(curve.dim(), |(step, channel)| {
        (curve[[step, channel]] - scales[channel].0) / scales[channel].1
    })
}

fn by_arc_length(curve: ArrayView2<f64>) -> Array2<f64> {
    let mut path = Curve::empty(curve.ncols());
    let mut length = 0.0;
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

/// Each curve at equal steps from 0 to `horizon`. A trial that has ended rests where it is.
fn in_clock_time(
    curves: ArrayView3<f64>,
    durations: &[f64],
    horizon: f64,
    derivative: usize,
) -> Array3<f64> {
    let last = curves.dim().1 - 1;
    Array3::from_shape_fn(curves.dim(), |(row, step, channel)| {
        let place = step as f64 * (horizon / durations[row]);
        let value = |at| curves[[row, at, channel]];
        if place <= last as f64 {
            let before = value(place as usize);
            let after = value(last.min(place as usize + 1));
            before + (after - before) * place.fract()
        } else if derivative == 0 {
            value(last)
        } else {
            0.0
        }
    })
}

/// The means of a curve's stretches of about equal length.
fn averaged(curve: ArrayView2<f64>, steps: usize) -> Array2<f64> {
    Array2::from_shape_fn((steps, curve.ncols()), |(step, channel)| {
        let stretch = step * curve.nrows() / steps..(step + 1) * curve.nrows() / steps;
        mean(stretch.map(|at| curve[[at, channel]])).expect("a stretch has steps")
    })
}
