//! A tuned weak learner, ready for new rows.

use ndarray::{Array2, ArrayView2};
use serde::{Deserialize, Serialize};

use super::poll::{Electorate, Reading, Vote};
use super::ridge::Expansion;
use super::{Setting, Tuned, WeakLearner, Window, boosting, fknn, kncd};
use crate::Result;
use crate::learn::stack::Stack;
use crate::learn::{Probabilities, Problem};
use crate::metric::Matrix;

/// A weak learner that has learnt from all training rows.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Rule {
    method: Method,
    reading: Reading,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
enum Method {
    Fknn(usize),
    Kncd(f64, Window),
    Ridge(Expansion),
    Boosting(Stack),
}

impl Rule {
    /// Fits the best point of the grid on a problem whose training rows are the matrix's first.
    /// It asks for the matrix or for the features only if it reads them.
    pub fn fit(
        learner: &WeakLearner,
        tuned: &Tuned,
        problem: &Problem,
        matrix: impl FnOnce() -> Result<Matrix>,
        features: impl FnOnce() -> Result<Array2<f64>>,
    ) -> Result<Self> {
        let method = match (learner, tuned.curve[tuned.chosen].0) {
            (WeakLearner::Fknn { .. }, Setting::Neighbours(k)) => Method::Fknn(k),
            (&WeakLearner::Kncd { window, .. }, Setting::Bandwidth(bandwidth)) => {
                Method::Kncd(bandwidth, window)
            }
            (&WeakLearner::Ridge { similarity, .. }, Setting::Ridge { bandwidth, penalty }) => {
                Method::Ridge(Expansion::fit(
                    &matrix()?,
                    problem.train.len(),
                    problem,
                    similarity,
                    [bandwidth, penalty],
                ))
            }
            (WeakLearner::Boosting { .. }, Setting::Boosting { splits, trees }) => {
                Method::Boosting(boosting::fit(&features()?, problem, splits, trees)?)
            }
            _ => unreachable!("a learner tunes its own kind of setting"),
        };
        Ok(Self { method, reading: tuned.reading.clone() })
    }

    /// Whether it reads features, and so the covariates among them.
    pub fn reads_features(&self) -> bool {
        matches!(self.method, Method::Boosting(_))
    }

    /// The probabilities of new rows, from their distances to the training rows or from their features.
    pub fn predict(
        &self,
        distances: ArrayView2<f32>,
        features: impl FnOnce() -> Result<Array2<f64>>,
        labels: &[usize],
        classes: usize,
    ) -> Result<Probabilities> {
        let electorate = Electorate::new(labels.len(), classes, labels.iter().copied().enumerate());
        let count = |voter: &mut dyn Vote, distances: &[f32]| {
            let mut votes = vec![0.0; classes];
            voter.consider(distances);
            voter.count(distances, &electorate, &mut votes);
            votes
        };
        let read = |votes: &dyn Fn(&[f32]) -> Vec<f32>| {
            let mut all = Array2::zeros((distances.nrows(), classes));
            for (distances, probabilities) in distances.rows().into_iter().zip(all.rows_mut()) {
                let probabilities = probabilities.into_slice().expect("rows are contiguous");
                self.reading.apply(votes(&distances.to_vec()).into_iter(), probabilities);
            }
            all
        };
        Ok(match &self.method {
            &Method::Fknn(k) => read(&|row| count(&mut fknn::Voter::new(&[k]), row)),
            &Method::Kncd(bandwidth, window) => {
                read(&|row| count(&mut kncd::Voter::new(&[bandwidth], window), row))
            }
            Method::Ridge(expansion) => read(&|row| expansion.scores(|other| row[other])),
            Method::Boosting(stack) => stack.predict(&boosting::inputs(features()?, classes)),
        })
    }
}
