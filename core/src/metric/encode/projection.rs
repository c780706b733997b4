//! Functional principal components and partial least squares, by Wold's NIPALS algorithm.

use fearless_simd::dispatch;
use itertools::Itertools;
use ndarray::{ArrayView2, ArrayView3, Axis};

use crate::cancel::checkpoint;
use crate::numeric::random::{normal, stream};
use crate::numeric::simd;
use crate::numeric::stats::{add_scaled, dot};

const MOST_ITERATIONS: usize = 500;

pub struct Projection {
    pub mean: Vec<f64>,
    /// Each component's unit direction, and its loading, which is taken off before the next.
    pub components: Vec<(Vec<f64>, Vec<f64>)>,
}

impl Projection {
    /// The directions in which the curves vary most or, with labels, covary most with the classes.
    pub fn fit(curves: ArrayView3<f64>, labels: Option<&[usize]>, count: usize) -> Self {
        let mean = curves.mean_axis(Axis(0)).expect("there are curves").into_iter().collect_vec();
        let mut rows = curves
            .outer_iter()
            .map(|curve| curve.iter().zip(&mean).map(|(v, m)| v - m).collect_vec())
            .collect_vec();
        let mut components = Vec::new();
        let size = rows.iter().map(|row| dot(row, row)).sum::<f64>();
        for _ in 0..count {
            let class_sums = labels.map(|labels| {
                let mut sums =
                    vec![vec![0.0; mean.len()]; labels.iter().max().map_or(0, |last| last + 1)];
                rows.iter()
                    .zip(labels)
                    .for_each(|(row, &label)| add_scaled(&mut sums[label], row, 1.0));
                sums
            });
            let Some(direction) = dispatch!(simd::level(), _ => leading_direction(class_sums.as_ref().unwrap_or(&rows)))
            else {
                break;
            };
            let scores = rows.iter().map(|row| dot(row, &direction)).collect_vec();
            let squares = dot(&scores, &scores);
            let mut loading = vec![0.0; mean.len()];
            if squares <= 1e-20 * size {
                break;
            }
            rows.iter()
                .zip(&scores)
                .for_each(|(row, score)| add_scaled(&mut loading, row, score / squares));
            rows.iter_mut().zip(&scores).for_each(|(row, score)| add_scaled(row, &loading, -score));
            components.push((direction, loading));
        }
        Self { mean, components }
    }

    /// A curve's scores; one 0 if the training curves were all alike.
    pub fn scores(&self, curve: ArrayView2<f64>) -> Vec<f64> {
        let mut rest = curve.iter().zip(&self.mean).map(|(value, mean)| value - mean).collect_vec();
        let score = |(direction, loading): &(Vec<f64>, Vec<f64>)| {
            let score = dot(&rest, direction);
            add_scaled(&mut rest, loading, -score);
            score
        };
        self.components.iter().map(score).pad_using(1, |_| 0.0).collect()
    }
}

/// The first right singular vector, by power iteration; `None` if all rows are 0.
#[inline(always)]
fn leading_direction(rows: &[Vec<f64>]) -> Option<Vec<f64>> {
    let mut rng = stream(&"directions");
    let mut direction = rows[0].iter().map(|_| normal(&mut rng)).collect_vec();
    for iteration in 0..MOST_ITERATIONS {
        checkpoint();
        let mut next = vec![0.0; direction.len()];
        for row in rows {
            add_scaled(&mut next, row, dot(row, &direction));
        }
        let length = Some(dot(&next, &next).sqrt()).filter(|&length| length > 0.0)?;
        next.iter_mut().for_each(|value| *value /= length);
        let has_settled = iteration > 0 && dot(&next, &direction) > 1.0 - 1e-15;
        direction = next;
        if has_settled {
            break;
        }
    }
    Some(direction)
}
