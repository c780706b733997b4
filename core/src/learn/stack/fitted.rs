//! A fitted super-learner and its predictions.

use ndarray::{Array2, ArrayView2, Axis};

use super::inputs::Medians;
use super::recalibrate::Recalibration;
use super::{Inputs, Logistic, linear};
use crate::cancel::checkpoint;
use crate::learn::Probabilities;
use crate::learn::trees::{Boosted, FeatureColumns, Forest, TreeEnsemble};

/// A fitted super-learner.
#[derive(Debug, Clone)]
pub struct Stack {
    /// The classes that the training rows had. The others get the probability 0.
    pub present: Vec<usize>,
    pub medians: Medians,
    pub combiner: Combiner,
}

#[derive(Debug, Clone)]
pub enum Combiner {
    Shares(Vec<f64>),
    Weights(Vec<f64>),
    Recalibrated(Vec<f64>, Recalibration),
    Logistic(Logistic),
    Forest(Forest),
    Boosted(Boosted),
}

impl Stack {
    /// The probabilities for each row of the inputs.
    pub fn predict(&self, inputs: &Inputs) -> Probabilities {
        checkpoint();
        let features = || inputs.design(&self.medians);
        let among_present = match &self.combiner {
            Combiner::Weights(weights) => return linear::combine(inputs, weights),
            Combiner::Recalibrated(weights, recalibration) => {
                return recalibration.apply(linear::combine(inputs, weights));
            }
            Combiner::Shares(shares) => {
                return Array2::from_shape_fn((inputs.rows(), shares.len()), |(_, class)| {
                    shares[class]
                });
            }
            Combiner::Logistic(model) => model.predict(features().view()),
            Combiner::Forest(model) => model.predict(&FeatureColumns::new(features().view())),
            Combiner::Boosted(model) => model.predict(&FeatureColumns::new(features().view())),
        };
        widen(among_present.view(), &self.present, inputs.classes)
    }

    /// The regression, if this is one.
    pub fn logistic(&self) -> Option<&Logistic> {
        if let Combiner::Logistic(model) = &self.combiner { Some(model) } else { None }
    }

    /// The members' weights, if this is a linear ensemble.
    pub fn weights(&self) -> Option<&[f64]> {
        match &self.combiner {
            Combiner::Weights(weights) | Combiner::Recalibrated(weights, _) => Some(weights),
            _ => None,
        }
    }
}

/// Puts a column of zeros where a class is not present.
pub(super) fn widen(
    among_present: ArrayView2<f64>,
    present: &[usize],
    classes: usize,
) -> Probabilities {
    let mut all = Array2::zeros((among_present.nrows(), classes));
    for (&class, column) in present.iter().zip(among_present.axis_iter(Axis(1))) {
        all.column_mut(class).assign(&column);
    }
    all
}
