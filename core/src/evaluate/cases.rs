//! Held-out predictions beside the truth.

use itertools::Itertools;

use crate::numeric::stats::{mean, ratio};

/// One held-out trial.
#[derive(Debug, Clone, Copy)]
pub struct Case {
    /// The dataset's row.
    pub row: usize,
    /// Its class.
    pub truth: usize,
    /// The class with the highest probability.
    pub predicted: usize,
    /// Its Brier score.
    pub error: f64,
}

/// One fold's trials in the order of their probability of one class.
pub struct Ranking {
    /// The class.
    pub class: usize,
    /// Each case with that probability, rising.
    cases: Vec<(f64, Case)>,
}

/// One model's predictions in one fold.
pub struct Fold {
    /// The trials, in the order of their rows.
    pub cases: Vec<Case>,
    /// A ranking for each class that the AUC looks at, if the fold has trials in and out of it.
    pub rankings: Vec<Ranking>,
}

impl Ranking {
    /// `None` unless some cases are of the class and some are not.
    pub(super) fn new(class: usize, cases: impl Iterator<Item = (f64, Case)>) -> Option<Self> {
        let ranking = Self { class, cases: cases.sorted_by(|a, b| a.0.total_cmp(&b.0)).collect() };
        (!ranking.counts(&ranking.cases).contains(&0.0)).then_some(ranking)
    }

    /// Runs of cases with one probability, rising.
    pub fn ties(&self) -> impl DoubleEndedIterator<Item = &[(f64, Case)]> {
        self.cases.chunk_by(|a, b| a.0 == b.0)
    }

    /// How many of some cases are not of the class, and how many are.
    pub fn counts(&self, cases: &[(f64, Case)]) -> [f64; 2] {
        let positives = cases.iter().filter(|(_, case)| case.truth == self.class).count();
        [(cases.len() - positives) as f64, positives as f64]
    }

    /// The same of all its cases.
    pub fn totals(&self) -> [f64; 2] {
        self.counts(&self.cases)
    }

    /// The pairs of a case of the class and a case of another.
    pub fn pairs(&self) -> f64 {
        self.totals().iter().product()
    }

    /// The share of those pairs in which the class's own case has the higher probability.
    pub fn auc(&self) -> f64 {
        let mut wins = 0.0;
        let mut below = 0.0;
        for tied in self.ties() {
            let [negatives, positives] = self.counts(tied);
            wins += positives * (below + negatives / 2.0);
            below += negatives;
        }
        wins / self.pairs()
    }
}

/// The rankings of some folds, class by class.
pub fn rankings_by_class(folds: &[Fold]) -> Vec<Vec<&Ranking>> {
    let by_class =
        folds.iter().flat_map(|fold| &fold.rankings).into_group_map_by(|ranking| ranking.class);
    by_class.into_iter().sorted_by_key(|(class, _)| *class).map(|(_, rankings)| rankings).collect()
}

/// One class in a confusion matrix.
#[derive(Debug, Clone, Copy, Default)]
pub struct Counts {
    pub actual: f64,
    pub predicted: f64,
    pub hits: f64,
}

/// All that the scores other than the AUC need of some cases.
#[derive(Debug, Clone)]
pub struct Tally {
    pub classes: Vec<Counts>,
    pub total: f64,
    pub error: f64,
}

impl Tally {
    pub fn of<'a>(cases: impl IntoIterator<Item = &'a Case>, classes: usize) -> Self {
        let mut tally = Self { classes: vec![Counts::default(); classes], total: 0.0, error: 0.0 };
        cases.into_iter().for_each(|case| tally.add(case, 1.0));
        tally
    }

    /// Counts a case so many times; -1 takes it out.
    pub fn add(&mut self, case: &Case, times: f64) {
        self.classes[case.truth].actual += times;
        self.classes[case.predicted].predicted += times;
        self.classes[case.truth].hits += times * f64::from(case.truth == case.predicted);
        self.total += times;
        self.error += times * case.error;
    }

    pub fn accuracy(&self) -> Option<f64> {
        ratio(self.classes.iter().map(|counts| counts.hits).sum(), self.total)
    }

    pub fn brier(&self) -> Option<f64> {
        ratio(self.error, self.total)
    }

    pub fn sensitivity(&self, class: usize) -> Option<f64> {
        ratio(self.classes[class].hits, self.classes[class].actual)
    }

    pub fn specificity(&self, class: usize) -> Option<f64> {
        let Counts { actual, predicted, hits } = self.classes[class];
        ratio(self.total - actual - predicted + hits, self.total - actual)
    }

    pub fn f1(&self, class: usize) -> Option<f64> {
        let Counts { actual, predicted, hits } = self.classes[class];
        ratio(2.0 * hits, actual + predicted)
    }
}

/// The mean over the classes of each one's mean AUC in the folds.
pub fn auc(folds: &[Fold]) -> Option<f64> {
    mean(
        rankings_by_class(folds)
            .iter()
            .filter_map(|own| mean(own.iter().map(|ranking| ranking.auc()))),
    )
}

/// The same with each fold weighted by its pairs.
pub fn pooled_auc(folds: &[Fold]) -> Option<f64> {
    mean(rankings_by_class(folds).iter().filter_map(|own| {
        let wins = own.iter().map(|ranking| ranking.auc() * ranking.pairs()).sum();
        ratio(wins, own.iter().map(|ranking| ranking.pairs()).sum())
    }))
}
