//! A tuned weak learner, ready for new rows.

use ndarray::{Array2, ArrayView2};
use serde::{Deserialize, Serialize};

use super::poll::{Electorate, Reading, Vote};
use super::ridge::Expansion;
use super::{Setting, Tuned, WeakLearner, Window, fknn, kncd};
use crate::Result;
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
}

impl Rule {
    /// Fits the best point of the grid on a problem whose training rows are the matrix's first.
    pub fn fit(
        learner: &WeakLearner,
        tuned: &Tuned,
        problem: &Problem,
        matrix: impl FnOnce() -> Result<Matrix>,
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
            _ => unreachable!("a learner tunes its own kind of setting"),
        };
        Ok(Self { method, reading: tuned.reading.clone() })
    }

    /// The probabilities of new rows, from their distances to the training rows.
    pub fn predict(
        &self,
        distances: ArrayView2<f32>,
        labels: &[usize],
        classes: usize,
    ) -> Probabilities {
        let electorate = Electorate::new(labels.len(), classes, labels.iter().copied().enumerate());
        let count = |voter: &mut dyn Vote, distances: &[f32]| {
            let mut votes = vec![0.0; classes];
            voter.consider(distances);
            voter.count(distances, &electorate, &mut votes);
            votes
        };
        let mut all = Array2::zeros((distances.nrows(), classes));
        for (distances, probabilities) in distances.rows().into_iter().zip(all.rows_mut()) {
            let distances = distances.to_vec();
            let votes = match &self.method {
                &Method::Fknn(k) => count(&mut fknn::Voter::new(&[k]), &distances),
                &Method::Kncd(bandwidth, window) => {
                    count(&mut kncd::Voter::new(&[bandwidth], window), &distances)
                }
                Method::Ridge(expansion) => expansion.scores(|row| distances[row]),
            };
            self.reading
                .apply(votes.into_iter(), probabilities.into_slice().expect("rows are contiguous"));
        }
        all
    }
}
