//! Logistic regression on standardised features, fitted by linfa.

use itertools::Itertools;
use linfa::Dataset;
use linfa::traits::Fit;
use linfa_logistic::{LogisticRegression, MultiLogisticRegression};
use ndarray::{Array1, Array2, ArrayView2, Ix1};

use crate::cancel::abandonable;
use crate::learn::Probabilities;
use crate::numeric::stats::{dot, mean, softmax, standard_deviation};
use crate::{Error, Result};

/// The ridge penalty, scikit-learn's `C = 1`. It keeps separable data finite.
const PENALTY: f64 = 1.0;
const MOST_ITERATIONS: u64 = 1000;
const GRADIENT_TOLERANCE: f64 = 1e-8;
/// linfa uses the platform's `exp` and matrix product, whose last bits vary with the CPU.
/// Coefficients are rounded to multiples of this, far above that noise and far below their errors.
const RESOLUTION: f64 = 1.0 / 16384.0;

/// A fitted logistic regression.
#[derive(Debug, Clone)]
pub struct Logistic {
    /// Each feature's mean and standard deviation in the training rows; `None` if it was dropped.
    pub scales: Vec<Option<(f64, f64)>>,
    /// For each class, the intercept and each standardised feature's coefficient.
    /// Of two classes, the first has only zeros.
    pub coefficients: Vec<(f64, Vec<f64>)>,
}

impl Logistic {
    /// Fits on labels in which each of two or more `classes` occurs. Drops a feature that is
    /// constant, or whose correlation with an earlier one is larger in size than `most_correlation`.
    pub fn fit(
        features: ArrayView2<f64>,
        labels: &[usize],
        classes: usize,
        most_correlation: f64,
    ) -> Result<Self> {
        let scale = |values: Vec<f64>| {
            Some((
                mean(values.iter().copied())?,
                standard_deviation(&values).filter(|&spread| spread > 0.0)?,
            ))
        };
        let scales = features.columns().into_iter().map(|column| scale(column.to_vec())).collect();
        let mut model = Self { scales, coefficients: Vec::new() };
        let mut kept: Vec<Vec<f64>> = Vec::new();
        for (feature, column) in model
            .standardise(features)
            .columns()
            .into_iter()
            .enumerate()
            .filter(|_| most_correlation < 1.0)
        {
            let column = column.to_vec();
            match kept.iter().any(|earlier| {
                dot(earlier, &column).abs() > most_correlation * (labels.len() - 1) as f64
            }) {
                true => model.scales[feature] = None,
                false => kept.push(column),
            }
        }
        let data = Dataset::new(model.standardise(features), Array1::from(labels.to_vec()));
        model.coefficients = abandonable(move || solve(&data, classes))?;
        Ok(model)
    }

    /// The probabilities for each row of features.
    pub fn predict(&self, features: ArrayView2<f64>) -> Probabilities {
        let mut all = Array2::zeros((features.nrows(), self.coefficients.len()));
        for (mut probabilities, row) in
            all.rows_mut().into_iter().zip(self.standardise(features).rows())
        {
            let row = row.to_vec();
            let mut scores = self
                .coefficients
                .iter()
                .map(|(intercept, slopes)| intercept + dot(slopes, &row))
                .collect_vec();
            softmax(&mut scores);
            probabilities.assign(&Array1::from(scores));
        }
        all
    }

    /// The last class's intercept and coefficients, with `None` for the features that were dropped.
    /// Of two classes, these are its log odds.
    pub fn log_odds(&self) -> (f64, Vec<Option<f64>>) {
        let (intercept, slopes) = &self.coefficients[self.coefficients.len() - 1];
        (
            *intercept,
            slopes.iter().zip(&self.scales).map(|(&slope, scale)| scale.map(|_| slope)).collect(),
        )
    }

    fn standardise(&self, features: ArrayView2<f64>) -> Array2<f64> {
        let standard = |(row, column): (usize, usize)| {
            self.scales[column]
                .map_or(0.0, |(mean, spread)| (features[[row, column]] - mean) / spread)
        };
        Array2::from_shape_fn(features.dim(), standard)
    }
}

/// For each class, the intercept and the coefficients.
fn solve(data: &Dataset<f64, usize, Ix1>, classes: usize) -> Result<Vec<(f64, Vec<f64>)>> {
    let failed = |cause| Error::failure(format!("logistic regression failed: {cause}"));
    let round = |value: f64| (value / RESOLUTION).round() * RESOLUTION + 0.0;
    if classes == 2 {
        let settings = LogisticRegression::default().alpha(PENALTY).max_iterations(MOST_ITERATIONS);
        let fitted = settings.gradient_tolerance(GRADIENT_TOLERANCE).fit(data).map_err(failed)?;
        // linfa's coefficients are for whichever class is more common.
        let sign = if fitted.labels().pos.class == 1 { 1.0 } else { -1.0 };
        let slopes = fitted.params().iter().map(|&slope| round(sign * slope)).collect_vec();
        return Ok(vec![
            (0.0, vec![0.0; slopes.len()]),
            (round(sign * fitted.intercept()), slopes),
        ]);
    }
    let settings =
        MultiLogisticRegression::default().alpha(PENALTY).max_iterations(MOST_ITERATIONS);
    let fitted = settings.gradient_tolerance(GRADIENT_TOLERANCE).fit(data).map_err(failed)?;
    let of_class = |class| {
        let slopes = fitted.params().column(class).iter().copied().map(round).collect();
        (round(fitted.intercept()[class]), slopes)
    };
    Ok((0..classes).map(of_class).collect())
}
