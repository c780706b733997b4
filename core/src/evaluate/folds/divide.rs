//! Divides whole units into folds that each hold the classes in their shares.

use std::cmp::Reverse;

use itertools::Itertools;
use rand::seq::SliceRandom;

use super::Units;
use crate::cancel::checkpoint;
use crate::dataset::Target;
use crate::numeric::random::Stream;
use crate::numeric::stats::first_best;

/// The accuracy that guessing may lose to uneven folds before fewer are tried.
const TOLERATED_LOSS: f64 = 0.02;

/// Some rows, ready to be divided into any number of folds.
pub struct Divider<'a> {
    target: &'a Target,
    /// The rows of each unit: the largest units first, and otherwise at random.
    groups: Vec<Vec<usize>>,
    /// The rows of each class.
    totals: Vec<f64>,
}

#[derive(Clone)]
struct OpenFold {
    rows: Vec<usize>,
    /// The rows of each class.
    counts: Vec<f64>,
    units: usize,
}

impl<'a> Divider<'a> {
    pub fn new(rows: &[usize], units: &Units, target: &'a Target, mut rng: Stream) -> Self {
        let mut groups = units.groups(rows.iter().copied());
        groups.shuffle(&mut rng);
        groups.sort_by_key(|group| {
            (Reverse(group.len()), (group.len() == 1).then(|| target.of_rows()[group[0]]))
        });
        let mut totals = vec![0.0; target.classes().len()];
        rows.iter().for_each(|&row| totals[target.of_rows()[row]] += 1.0);
        Self { target, groups, totals }
    }

    /// The number of units.
    pub fn units(&self) -> usize {
        self.groups.len()
    }

    /// The rising rows of each of so many folds.
    pub fn divide(&self, count: usize) -> Vec<Vec<usize>> {
        let folds = self.deal(count).into_iter();
        folds.map(|fold| fold.rows.into_iter().sorted_unstable().collect()).collect()
    }

    /// The number of folds, from `most` down to half as many, that first is even, or else is the
    /// most even. Each fold must leave `to_learn` units, even if that takes more folds.
    pub fn fitting_count(&self, most: usize, to_learn: usize) -> usize {
        let most = most.min(self.units()).max(2);
        let leaves_enough = |count: &usize| {
            self.deal(*count).iter().all(|fold| self.units() - fold.units >= to_learn)
        };
        let fewer = (most.div_ceil(2).max(2)..=most).rev().filter(leaves_enough);
        let loss = |count: usize| self.guessing_loss(count).max(TOLERATED_LOSS);
        let more = || (most..=self.units().min(2 * to_learn)).find(leaves_enough);
        fewer.min_by(|&a, &b| loss(a).total_cmp(&loss(b))).or_else(more).unwrap_or(most)
    }

    /// How much worse it is to guess the most common class of the other folds than that of all rows.
    /// What a fold has too much of, the others lack, so uneven folds make any guess wrong.
    fn guessing_loss(&self, count: usize) -> f64 {
        let hits = |fold: &OpenFold| {
            let others = self.totals.iter().zip(&fold.counts).map(|(total, own)| total - own);
            fold.counts[first_best(others).expect("there are classes")]
        };
        let most_common = self.totals.iter().copied().fold(0.0, f64::max);
        (most_common - self.deal(count).iter().map(hits).sum::<f64>())
            / self.totals.iter().sum::<f64>()
    }

    /// Each unit goes to the fold that has least of its classes. Of equals, it takes the smallest that
    /// lacks them, or else the largest: so what the classes have left over meets in the same folds.
    fn deal(&self, count: usize) -> Vec<OpenFold> {
        let empty = OpenFold { rows: Vec::new(), counts: vec![0.0; self.totals.len()], units: 0 };
        let mut folds = vec![empty; count];
        for group in &self.groups {
            checkpoint();
            let classes = || group.iter().map(|&row| self.target.of_rows()[row]);
            let rank = |fold: &OpenFold| {
                let share =
                    |class: usize| fold.counts[class] / (self.totals[class] * self.totals[class]);
                let crowding: f64 = classes().map(share).sum();
                let size = fold.rows.len() as isize;
                (crowding, if crowding == 0.0 { size } else { -size })
            };
            let best = folds
                .iter()
                .map(rank)
                .position_min_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
            let fold = &mut folds[best.expect("there are folds")];
            fold.rows.extend(group);
            fold.units += 1;
            classes().for_each(|class| fold.counts[class] += 1.0);
        }
        folds
    }
}
