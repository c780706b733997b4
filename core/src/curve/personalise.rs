//! Correcting a measure for how a participant moves anyway. Nothing here reads a label.

use std::collections::BTreeMap;

use itertools::Itertools;

use crate::numeric::stats::{add_scaled, dot, mean, standard_deviation};

/// The trials that a participant needs for z-scores among them.
pub const FEWEST_TRIALS: usize = 5;

/// The z-scores of one participant's values: 0 where they do not vary. NaN stays NaN.
pub fn z_scores(values: &[f64]) -> Vec<f64> {
    let known: Vec<f64> = values.iter().copied().filter(|value| !value.is_nan()).collect();
    let centre = mean(known.iter().copied()).unwrap_or(0.0);
    let spread = standard_deviation(&known).filter(|&spread| spread > 0.0);
    let spread = spread.unwrap_or(f64::INFINITY);
    values.iter().map(|value| (value - centre) / spread + 0.0).collect()
}

/// One participant's values less their mean: exactly 0 where they do not vary.
pub fn centred(values: &[f64]) -> Vec<f64> {
    let offsets = values.iter().map(|value| value - values[0]);
    let centre = mean(offsets.clone()).unwrap_or(0.0);
    offsets.map(|offset| offset - centre).collect()
}

/// A least-squares fit with an intercept. A predictor that adds nothing gets the slope 0.
#[derive(Debug, Clone)]
pub struct Regression {
    pub intercept: f64,
    pub slopes: Vec<f64>,
}

impl Regression {
    /// Fits `targets` on `predictors`, which holds one row for each target.
    pub fn fit(predictors: &[Vec<f64>], targets: &[f64]) -> Self {
        let count = predictors.first().map_or(0, Vec::len);
        let mut columns: Vec<Vec<f64>> = vec![vec![1.0; targets.len()]];
        columns.extend((0..count).map(|at| predictors.iter().map(|row| row[at]).collect()));
        // Gram-Schmidt, keeping for each new direction the weights of the columns that make it.
        let mut directions: Vec<(Vec<f64>, Vec<f64>)> = Vec::new();
        let mut fit = vec![0.0; count + 1];
        for (at, mut column) in columns.into_iter().enumerate() {
            let size = dot(&column, &column);
            let mut weights = vec![0.0; count + 1];
            weights[at] = 1.0;
            for (direction, its_weights) in &directions {
                let overlap = dot(&column, direction) / dot(direction, direction);
                add_scaled(&mut column, direction, -overlap);
                add_scaled(&mut weights, its_weights, -overlap);
            }
            if dot(&column, &column) > 1e-20 * size {
                add_scaled(&mut fit, &weights, dot(targets, &column) / dot(&column, &column));
                directions.push((column, weights));
            }
        }
        Self { intercept: fit.remove(0), slopes: fit }
    }

    /// What the fit leaves of a target.
    pub fn residual(&self, predictors: &[f64], target: f64) -> f64 {
        target - self.intercept - dot(&self.slopes, predictors)
    }
}

/// The mean of a measure for each position of the chosen answer: in each baseline question, and in
/// the classified questions together.
#[derive(Debug, Clone, Default)]
pub struct PositionMeans(pub BTreeMap<String, BTreeMap<String, f64>>);

impl PositionMeans {
    /// Stands for all classified questions. A mean for each would mark its trials with their
    /// question, which may be their class.
    pub const CLASSIFIED: &str = "";

    /// Averages values, each given with its question and position.
    pub fn fit<'a>(answers: impl Iterator<Item = ((&'a str, &'a str), f64)>) -> Self {
        let mut means = Self::default();
        for ((question, position), values) in answers.into_group_map() {
            let positions = means.0.entry(question.to_owned()).or_default();
            positions.extend(mean(values).map(|mean| (position.to_owned(), mean)));
        }
        means
    }

    /// The mean for a position; for one that nobody chose, the mean of the question's positions.
    pub fn get(&self, question: &str, position: &str) -> f64 {
        let of_question = |positions: &BTreeMap<String, f64>| {
            positions.get(position).copied().or_else(|| mean(positions.values().copied()))
        };
        let of_all = || mean(self.0.values().flat_map(|positions| positions.values().copied()));
        let positions = self.0.get(question).or(self.0.get(Self::CLASSIFIED));
        positions.map_or_else(of_all, of_question).unwrap_or(0.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_repeated_or_constant_predictor_changes_no_residual() {
        // R 4.5.3: resid(lm(c(1, 3, 2, 6) ~ c(0, 1, 2, 3)))
        let targets = [1.0, 3.0, 2.0, 6.0];
        let expected = [0.1, 0.7, -1.7, 0.9];
        let rows: Vec<Vec<f64>> = (0..4).map(|x| vec![7.0, x as f64, x as f64]).collect();
        let fit = Regression::fit(&rows, &targets);
        for at in 0..4 {
            assert!((fit.residual(&rows[at], targets[at]) - expected[at]).abs() < 1e-12);
        }
    }
}
