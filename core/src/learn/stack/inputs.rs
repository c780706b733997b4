//! What a super-learner sees of some rows.

use ndarray::{Array2, ArrayView1, Axis, s};

use crate::Result;
use crate::curve::Frame;
use crate::learn::Probabilities;
use crate::numeric::stats::median;

/// The members' probabilities and the covariates, for the same rows.
#[derive(Debug, Clone)]
pub struct Inputs {
    /// The number of classes.
    pub classes: usize,
    /// Each member's probabilities.
    pub members: Vec<Probabilities>,
    /// Rows by covariates. NaN marks a missing value.
    pub covariates: Array2<f64>,
}

/// Which of a trial's own numbers a super-learner takes as covariates.
#[derive(Debug, Clone)]
pub struct ScalarInputs {
    /// The measures.
    pub measures: Vec<String>,
    /// Whether the dataset's covariates join them.
    pub takes_covariates: bool,
}

impl ScalarInputs {
    /// Their values in some trials.
    pub fn of(&self, measures: &Frame, covariates: &Frame) -> Result<Frame> {
        let own = measures.select(&self.measures)?;
        Ok(if self.takes_covariates { own.beside(covariates) } else { own })
    }
}

/// The training rows' median of each covariate, which stands in for a missing value.
#[derive(Debug, Clone)]
pub struct Medians(pub Vec<f64>);

impl Medians {
    pub fn of(training: &Inputs) -> Self {
        let of = |column: ArrayView1<f64>| median(column.iter().copied().filter(|v| !v.is_nan()));
        Self(training.covariates.columns().into_iter().map(|c| of(c).unwrap_or(0.0)).collect())
    }
}

impl Inputs {
    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.covariates.nrows()
    }

    /// Some of the rows.
    pub fn select(&self, rows: &[usize]) -> Self {
        let select = |all: &Array2<f64>| {
            Array2::from_shape_fn((rows.len(), all.ncols()), |(row, column)| {
                all[[rows[row], column]]
            })
        };
        let members = self.members.iter().map(select).collect();
        Self { classes: self.classes, members, covariates: select(&self.covariates) }
    }

    /// Of two classes, the first one's probability says nothing new.
    fn first_class(&self) -> usize {
        usize::from(self.classes == 2)
    }

    /// The number of columns of the design matrix.
    pub(super) fn features(&self) -> usize {
        self.members.len() * (self.classes - self.first_class()) + self.covariates.ncols()
    }

    /// The members' probabilities and the covariates side by side, with no value missing.
    pub(super) fn design(&self, medians: &Medians) -> Array2<f64> {
        let mut covariates = self.covariates.clone();
        for ((_, column), value) in covariates.indexed_iter_mut().filter(|(_, v)| v.is_nan()) {
            *value = medians.0[column];
        }
        let members = self.members.iter().map(|member| member.slice(s![.., self.first_class()..]));
        let parts: Vec<_> = members.chain([covariates.view()]).collect();
        ndarray::concatenate(Axis(1), &parts).expect("all parts have the same rows")
    }
}
