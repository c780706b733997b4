//! Curves as sequences of points, which views and encodings both work on.

use ndarray::{Array2, Array3, ArrayView2, ArrayView3, Axis, CowArray, Ix3};
use rayon::prelude::*;

use crate::cancel::checkpoint;
use crate::numeric::stats::{mean, standard_deviation};

/// Trials by points by coordinates.
pub type Points<'a> = CowArray<'a, f64, Ix3>;

/// Changes each curve by itself, on all cores.
pub fn each<'a>(
    curves: Points<'a>,
    encode: impl Fn(ArrayView2<f64>) -> Array2<f64> + Sync,
) -> Points<'a> {
    let encode = |row: usize| encode(curves.index_axis(Axis(0), row));
    let first = encode(0);
    let mut all = Array3::zeros((curves.dim().0, first.nrows(), first.ncols()));
    let rows =
        all.as_slice_mut().expect("the layout is standard").par_chunks_mut(first.len()).enumerate();
    rows.for_each(|(row, values)| {
        checkpoint();
        let own = (row > 0).then(|| encode(row));
        values
            .iter_mut()
            .zip(own.as_ref().unwrap_or(&first))
            .for_each(|(value, &own)| *value = own);
    });
    all.into()
}

/// Each channel's mean and SD. A channel that varies by rounding alone has an infinite SD.
pub fn channel_scales(curves: ArrayView3<f64>) -> Vec<(f64, f64)> {
    let scale = |values: Vec<f64>| {
        let count = values.len() as f64;
        let centre = mean(values.iter().copied()).unwrap_or(0.0);
        let spread =
            standard_deviation(&values).map(|spread| spread * ((count - 1.0) / count).sqrt());
        (centre, spread.filter(|&spread| spread > 1e-13 * centre.abs()).unwrap_or(f64::INFINITY))
    };
    curves.axis_iter(Axis(2)).map(|channel| scale(channel.iter().copied().collect())).collect()
}
