//! A built-in semi-metric, and what it has learnt from the training trials.

use itertools::Itertools;
use ndarray::{Array2, Array3, ArrayView3, Axis, s};
use serde::{Deserialize, Serialize};

use super::encode::{Encoder, Encoding, Points, Standardiser, Supervision};
use super::kernel::Kernel;
use super::packed::{Packed, Scale};
use super::view::{Scales, Transform, View};
use super::{Matrix, Shape};
use crate::cancel::checkpoint;
use crate::curve::personalise::{FEWEST_TRIALS, centred, z_scores};
use crate::curve::{Frame, Observations};
use crate::{Error, Result};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Definition {
    pub view: View,
    pub encoding: Encoding,
    pub kernel: Kernel,
    /// Whether each channel is compared by itself, and the distances are added.
    pub per_channel: bool,
}

impl Definition {
    pub fn check(&self, data: &Observations) -> Result<()> {
        self.view.positions(&data.channels)?;
        self.encoding.measures(data)?;
        if self.view.needs_participants() && data.participants.is_none() {
            return Err(Error::input(format!(
                "comparing within participants needs `participant`, and {FEWEST_TRIALS} trials of each"
            )));
        }
        Ok(())
    }

    pub fn cost(&self, data: &Observations) -> u64 {
        let steps = self.view.steps(data.steps());
        let channels = data.channels.len();
        match self.encoding.keeps_steps() {
            true => self.kernel.cost(steps, channels),
            false => self.kernel.cost(1, self.encoding.size(steps, channels)),
        }
    }

    /// Fits on the training rows, and packs all rows.
    pub fn index(
        &self,
        derivative: Option<usize>,
        data: &Observations,
        supervision: Option<Supervision>,
    ) -> Result<Index> {
        let mut scales = Scales::default();
        let curves = self.show(derivative, data, &mut scales)?;
        let encoder = Encoder::fit(&self.encoding, curves.view(), data, supervision)?;
        let mut points = self.encode(&encoder, curves, data)?;
        let standardiser = self
            .encoding
            .mixes_units()
            .then(|| Standardiser::fit(points.slice(s![..data.training_rows, 0, ..])));
        standardiser.iter().for_each(|standardiser| standardiser.apply(&mut points));
        let pack = |points: ArrayView3<f64>| {
            let scale = Scale::fit(points, data.training_rows, self.kernel);
            (Packed::new(points, data.training_rows, &scale, self.kernel), scale)
        };
        let parts = self.parts(&points).map(pack).collect();
        Ok(Index { definition: self.clone(), derivative, scales, encoder, standardiser, parts })
    }

    fn show<'a>(
        &self,
        derivative: Option<usize>,
        data: &'a Observations,
        scales: &mut Scales,
    ) -> Result<Points<'a>> {
        match derivative {
            Some(order) => self.view.show(data, order, scales),
            None => Ok(Array3::zeros((0, 0, 0)).into()),
        }
    }

    fn encode<'a>(
        &self,
        encoder: &Encoder,
        curves: Points<'a>,
        data: &Observations,
    ) -> Result<Points<'a>> {
        let mut points = encoder.encode(curves, data)?;
        let participants = data.participants.iter().filter(|_| self.view.needs_participants());
        let scales = self.view.transforms.contains(&Transform::WithinParticipant);
        for own in participants
            .flat_map(|all| (0..all.len()).into_group_map_by(|&row| all[row]).into_values())
        {
            for mut values in points.lanes_mut(Axis(0)) {
                checkpoint();
                let raw = own.iter().map(|&row| values[row]).collect_vec();
                let compared = if scales { z_scores(&raw) } else { centred(&raw) };
                own.iter().zip(compared).for_each(|(&row, value)| values[row] = value);
            }
        }
        Ok(points)
    }

    fn parts<'a>(&self, points: &'a Points) -> impl Iterator<Item = ArrayView3<'a, f64>> {
        points.axis_chunks_iter(Axis(2), if self.per_channel { 1 } else { points.dim().2 })
    }
}

/// Trials that are ready to be compared, with each other or with new ones.
pub struct Index {
    definition: Definition,
    derivative: Option<usize>,
    scales: Scales,
    encoder: Encoder,
    standardiser: Option<Standardiser>,
    parts: Vec<(Packed, Scale)>,
}

impl Index {
    pub(super) fn matrix(self, shape: Shape, advance: &(dyn Fn(u64) + Sync)) -> Matrix {
        let count = self.parts.len() as u64;
        let matrices = self.parts.into_iter().map(|(packed, _)| {
            packed.join(
                shape,
                [packed.piece(shape, (0, 1), &|pairs| advance(pairs / count))].into_iter(),
            )
        });
        matrices.reduce(Matrix::plus).expect("there is a channel")
    }

    /// One of several pieces of the matrix, which other machines can share.
    pub(crate) fn piece(&self, shape: Shape, nth_of: (usize, usize)) -> Vec<Vec<f32>> {
        self.parts.iter().map(|(packed, _)| packed.piece(shape, nth_of, &|_| {})).collect()
    }

    /// The matrix, from all its pieces in order.
    pub(crate) fn join(&self, shape: Shape, mut pieces: Vec<Vec<Vec<f32>>>) -> Matrix {
        let matrices = self.parts.iter().enumerate().map(|(part, (packed, _))| {
            packed.join(shape, pieces.iter_mut().map(|piece| std::mem::take(&mut piece[part])))
        });
        matrices.reduce(Matrix::plus).expect("there is a channel")
    }

    fn points<'a>(&self, new: &'a Observations) -> Result<Points<'a>> {
        let curves = self.definition.show(self.derivative, new, &mut self.scales.clone())?;
        let mut points = self.definition.encode(&self.encoder, curves, new)?;
        self.standardiser.iter().for_each(|standardiser| standardiser.apply(&mut points));
        Ok(points)
    }

    /// A row for each trial: the numbers that it compares, and then the covariates.
    pub fn features(&self, trials: &Observations, covariates: &Frame) -> Result<Array2<f64>> {
        let points = self.points(trials)?;
        let (rows, steps, channels) = points.dim();
        let own = points.to_shape((rows, steps * channels)).expect("the size is the same");
        Ok(ndarray::concatenate![Axis(1), own, covariates.values])
    }

    /// The distances from each new trial to each trial of the index.
    pub fn distances(&self, new: &Observations) -> Result<Array2<f32>> {
        let definition = &self.definition;
        let points = self.points(new)?;
        let parts = definition.parts(&points).zip(&self.parts);
        let distances = parts.map(|(points, (packed, scale))| {
            Packed::new(points, 0, scale, definition.kernel).distances_to(packed)
        });
        Ok(distances.reduce(|sum, part| sum + part).expect("there is a channel"))
    }
}
