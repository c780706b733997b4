//! Permutation importance: how much worse a model gets when one of its inputs is shuffled among
//! the held-out rows.

use itertools::Itertools;
use ndarray::Axis;
use rand::seq::SliceRandom;
use serde::{Deserialize, Serialize};

use crate::learn::stack::{Inputs, Stack};
use crate::learn::{Objective, Probabilities};
use crate::numeric::random::stream;
use crate::numeric::stats::ratio;

const SHUFFLES: usize = 10;

/// What is shuffled.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Input {
    /// The votes of all members on one semi-metric.
    SemiMetric,
    /// The votes of all members of one family.
    Family,
    /// One measure or covariate.
    Covariate,
}

impl Input {
    /// The name in `importance.csv`.
    pub fn name(self) -> &'static str {
        ["semi_metric", "family", "covariate"][self as usize]
    }
}

/// How much the model `selected` relies on one input.
#[derive(Debug, Clone)]
pub struct Importance {
    /// The kind of input.
    pub input: Input,
    /// Its name.
    pub name: String,
    /// The class whose rows this is about; all, if `None`.
    pub class: Option<usize>,
    /// The rise in the Brier score.
    pub brier_increase: f64,
    /// The fall in accuracy.
    pub accuracy_drop: f64,
}

/// Inputs that are shuffled together: members, or else covariates, by position.
pub type Group = ((Input, String), Vec<usize>);

/// For one group in one fold: each class's summed losses in Brier merit and in accuracy.
pub type Losses = ((Input, String), Vec<[f64; 2]>);

/// The losses in one fold.
pub fn losses(
    stack: &Stack,
    inputs: &Inputs,
    truth: &[usize],
    groups: Vec<Group>,
    identity: (u64, u64),
) -> Vec<Losses> {
    let merits = |probabilities: Probabilities| {
        let mut sums = vec![[0.0; 2]; inputs.classes];
        for (own, &label) in probabilities.rows().into_iter().zip(truth) {
            let merits = [Objective::Brier, Objective::Accuracy]
                .map(|objective| objective.merit(&own.to_vec(), label));
            sums[label] = [sums[label][0] + merits[0], sums[label][1] + merits[1]];
        }
        sums
    };
    let intact = merits(stack.predict(inputs));
    let mut rng = stream(&("importance", identity));
    let mut order = (0..truth.len()).collect_vec();
    let orders = (0..SHUFFLES).map(|_| (order.shuffle(&mut rng), order.clone()).1).collect_vec();
    let of_group = |(key, positions): Group| {
        let mut losses = vec![[0.0; 2]; inputs.classes];
        for order in &orders {
            let mut shuffled = inputs.clone();
            for &at in &positions {
                match key.0 {
                    Input::Covariate => shuffled
                        .covariates
                        .column_mut(at)
                        .assign(&inputs.covariates.column(at).select(Axis(0), order)),
                    _ => shuffled.members[at].assign(&inputs.members[at].select(Axis(0), order)),
                }
            }
            for (loss, intact, now) in
                itertools::izip!(&mut losses, &intact, merits(stack.predict(&shuffled)))
            {
                (0..2).for_each(|at| loss[at] += (intact[at] - now[at]) / SHUFFLES as f64);
            }
        }
        (key, losses)
    };
    groups.into_iter().map(of_group).collect()
}

/// Averages all folds' losses over the held-out rows, of which each class has `counts`. An input
/// counts 0 in a fold that does not use it. Each kind comes with its most important first.
pub fn summarise(all: Vec<Losses>, counts: &[usize]) -> Vec<Importance> {
    let of_input = |((input, name), folds): ((Input, String), Vec<Vec<[f64; 2]>>)| {
        let of_class = |class: Option<usize>| {
            let classes =
                || (0..counts.len()).filter(|&own| class.is_none_or(|class| class == own));
            let mean = |at: usize| {
                ratio(
                    folds.iter().flat_map(|fold| classes().map(move |c| fold[c][at])).sum(),
                    classes().map(|c| counts[c] as f64).sum(),
                )
            };
            Some(Importance {
                input,
                name: name.clone(),
                class,
                brier_increase: mean(0)?,
                accuracy_drop: mean(1)?,
            })
        };
        [None].into_iter().chain((0..counts.len()).map(Some)).filter_map(of_class).collect_vec()
    };
    let inputs =
        all.into_iter().into_group_map().into_iter().sorted_by(|a, b| a.0.cmp(&b.0)).map(of_input);
    inputs
        .sorted_by(|a, b| {
            a[0].input.cmp(&b[0].input).then(b[0].brier_increase.total_cmp(&a[0].brier_increase))
        })
        .flatten()
        .collect()
}
