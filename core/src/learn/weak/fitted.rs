//! A tuned weak learner, ready for new rows.

use ndarray::{Array2, ArrayView2};

use super::ridge::Expansion;
use super::votes::{Link, Neighbours, Vote};
use super::{KncdKernel, Setting, Tuned, WeakLearner, boosting, fknn, kncd};
use crate::Result;
use crate::learn::stack::Stack;
use crate::learn::{Probabilities, Problem};
use crate::metric::Matrix;

/// A weak learner that has learnt from all training rows.
#[derive(Debug, Clone)]
pub struct FittedLearner {
    pub estimator: Estimator,
    pub link: Link,
}

#[derive(Debug, Clone)]
pub enum Estimator {
    Fknn(usize),
    Kncd(f64, KncdKernel),
    Ridge(Expansion),
    Boosting(Stack),
}

impl FittedLearner {
    /// Fits the best point of the grid on a problem whose training rows are the matrix's first.
    /// It asks for the matrix or for the features only if it reads them.
    pub fn fit(
        learner: &WeakLearner,
        tuned: &Tuned,
        problem: &Problem,
        matrix: impl FnOnce() -> Result<Matrix>,
        features: impl FnOnce() -> Result<Array2<f64>>,
    ) -> Result<Self> {
        let estimator = match (learner, tuned.curve[tuned.chosen].0) {
            (WeakLearner::Fknn { .. }, Setting::Neighbours(k)) => Estimator::Fknn(k),
            (&WeakLearner::Kncd { window, .. }, Setting::Bandwidth(bandwidth)) => {
                Estimator::Kncd(bandwidth, window)
            }
            (&WeakLearner::Ridge { similarity, .. }, Setting::Ridge { bandwidth, penalty }) => {
                Estimator::Ridge(Expansion::fit(
                    &matrix()?,
                    problem.train.len(),
                    problem,
                    similarity,
                    [bandwidth, penalty],
                ))
            }
            (WeakLearner::Boosting { .. }, Setting::Boosting { splits, trees }) => {
                Estimator::Boosting(boosting::fit(&features()?, problem, splits, trees)?)
            }
            _ => unreachable!("a learner tunes its own kind of setting"),
        };
        Ok(Self { estimator, link: tuned.link.clone() })
    }

    /// Whether it reads features, and so the covariates among them.
    pub fn reads_features(&self) -> bool {
        matches!(self.estimator, Estimator::Boosting(_))
    }

    /// The probabilities of new rows, from their distances to the training rows or from their features.
    pub fn predict(
        &self,
        distances: ArrayView2<f32>,
        features: impl FnOnce() -> Result<Array2<f64>>,
        labels: &[usize],
        classes: usize,
    ) -> Result<Probabilities> {
        let neighbours = Neighbours::new(labels.len(), classes, labels.iter().copied().enumerate());
        let count = |voter: &mut dyn Vote, distances: &[f32]| {
            let mut votes = vec![0.0; classes];
            voter.consider(distances);
            voter.count(distances, &neighbours, &mut votes);
            votes
        };
        let read = |votes: &dyn Fn(&[f32]) -> Vec<f32>| {
            let mut all = Array2::zeros((distances.nrows(), classes));
            for (distances, probabilities) in distances.rows().into_iter().zip(all.rows_mut()) {
                let probabilities = probabilities.into_slice().expect("rows are contiguous");
                self.link.apply(votes(&distances.to_vec()).into_iter(), probabilities);
            }
            all
        };
        Ok(match &self.estimator {
            &Estimator::Fknn(k) => read(&|row| count(&mut fknn::Voter::new(&[k]), row)),
            &Estimator::Kncd(bandwidth, window) => {
                read(&|row| count(&mut kncd::Voter::new(&[bandwidth], window), row))
            }
            Estimator::Ridge(expansion) => read(&|row| expansion.scores(|other| row[other])),
            Estimator::Boosting(stack) => stack.predict(&boosting::inputs(features()?, classes)),
        })
    }
}
