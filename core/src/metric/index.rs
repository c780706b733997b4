//! A built-in semi-metric, fitted on some trials and ready to compare them.

use itertools::Itertools;
use ndarray::{Array2, Array3, ArrayView3, Axis, s};

use super::definition::Definition;
use super::encode::{Encoder, Standardiser, Supervision};
use super::kernel::Kernel;
use super::packed::{Packed, Scale};
use super::points::Points;
use super::view::{Transform, View, ViewScales};
use super::{Matrix, Shape};
use crate::Result;
use crate::cancel::checkpoint;
use crate::curve::personalise::{centred, z_scores};
use crate::curve::{Frame, Observations};

/// What turns trials into the points that a kernel compares. All of it is fitted on training trials.
pub struct Embedding {
    /// `None` for measures.
    pub derivative: Option<usize>,
    pub view: View,
    pub scales: ViewScales,
    pub encoder: Encoder,
    pub standardiser: Option<Standardiser>,
}

impl Embedding {
    /// Fits on the training rows, and gives the points of all rows.
    fn fit<'a>(
        definition: &Definition,
        derivative: Option<usize>,
        data: &'a Observations,
        supervision: Option<Supervision>,
    ) -> Result<(Self, Points<'a>)> {
        let view = definition.view.clone();
        let mut scales = ViewScales::default();
        let curves = show(&view, derivative, data, &mut scales)?;
        let encoder = Encoder::fit(&definition.encoding, curves.view(), data, supervision)?;
        let mut fitted = Self { derivative, view, scales, encoder, standardiser: None };
        let mut points = fitted.encode(curves, data)?;
        if definition.encoding.mixes_units() {
            let standardiser = Standardiser::fit(points.slice(s![..data.training_rows, 0, ..]));
            fitted.standardiser.insert(standardiser).apply(&mut points);
        }
        Ok((fitted, points))
    }

    fn points<'a>(&self, new: &'a Observations) -> Result<Points<'a>> {
        let curves = show(&self.view, self.derivative, new, &mut self.scales.clone())?;
        let mut points = self.encode(curves, new)?;
        self.standardiser.iter().for_each(|standardiser| standardiser.apply(&mut points));
        Ok(points)
    }

    fn encode<'a>(&self, curves: Points<'a>, data: &Observations) -> Result<Points<'a>> {
        let mut points = self.encoder.encode(curves, data)?;
        let participants = data.participants.iter().filter(|_| self.needs_participants());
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

    /// Whether it compares each trial with its participant's others.
    pub fn needs_participants(&self) -> bool {
        self.view.needs_participants()
    }
}

fn show<'a>(
    view: &View,
    derivative: Option<usize>,
    data: &'a Observations,
    scales: &mut ViewScales,
) -> Result<Points<'a>> {
    match derivative {
        Some(order) => view.show(data, order, scales),
        None => Ok(Array3::zeros((0, 0, 0)).into()),
    }
}

/// The points in parts of so many coordinates.
fn parts<'a>(points: &'a Points, width: usize) -> impl Iterator<Item = ArrayView3<'a, f64>> {
    points.axis_chunks_iter(Axis(2), width)
}

/// Trials that are ready to be compared, with each other or with new ones.
pub struct Index {
    pub embedding: Embedding,
    pub kernel: Kernel,
    /// One for all channels, or one for each. Their distances are added.
    pub parts: Vec<(Packed, Scale)>,
}

impl Index {
    /// Fits on the training rows, and packs all rows.
    pub fn new(
        definition: &Definition,
        derivative: Option<usize>,
        data: &Observations,
        supervision: Option<Supervision>,
    ) -> Result<Self> {
        let (embedding, points) = Embedding::fit(definition, derivative, data, supervision)?;
        let kernel = definition.kernel;
        let pack = |points: ArrayView3<f64>| {
            let scale = Scale::fit(points, data.training_rows, kernel);
            (Packed::new(points, data.training_rows, &scale, kernel), scale)
        };
        let width = if definition.per_channel { 1 } else { points.dim().2 };
        Ok(Self { embedding, kernel, parts: parts(&points, width).map(pack).collect() })
    }

    /// Fits on trials that are all for training, and have these classes.
    pub fn of_training(
        definition: &Definition,
        derivative: Option<usize>,
        training: &Observations,
        labels: &[usize],
    ) -> Result<Self> {
        let rows = (0..labels.len()).collect_vec();
        Self::new(definition, derivative, training, Some(Supervision { rows: &rows, labels }))
    }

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

    /// A row for each trial: the numbers that it compares, and then the covariates.
    pub fn features(&self, trials: &Observations, covariates: &Frame) -> Result<Array2<f64>> {
        let points = self.embedding.points(trials)?;
        let (rows, steps, channels) = points.dim();
        let own = points.to_shape((rows, steps * channels)).expect("the size is the same");
        Ok(ndarray::concatenate![Axis(1), own, covariates.values])
    }

    /// The distances from each new trial to each trial of the index.
    pub fn distances(&self, new: &Observations) -> Result<Array2<f32>> {
        let points = self.embedding.points(new)?;
        let parts = parts(&points, self.parts[0].1.width()).zip(&self.parts);
        let distances = parts.map(|(points, (packed, scale))| {
            Packed::new(points, 0, scale, self.kernel).distances_to(packed)
        });
        Ok(distances.reduce(|sum, part| sum + part).expect("there is a channel"))
    }

    /// The most numbers that a trial has become.
    pub fn encoded_size(&self) -> usize {
        self.parts.iter().map(|(packed, _)| packed.longest()).sum()
    }
}
