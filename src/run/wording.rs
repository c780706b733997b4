//! What a job says of its folds.

use curvestack_core::Kind;
use curvestack_core::internal::{Problem, class_shares, excerpt, first_best};
use itertools::Itertools;

use super::Job;

impl Job<'_> {
    /// The folds, in words.
    pub fn describe_folds(&self) -> String {
        let outer = self.study.design.folds.len();
        let inner = self.study.design.problems.iter().map(|problem| problem.splits.len());
        let inner = inner.minmax().into_option().map(|(fewest, most)| [fewest, most]);
        let inner = inner.into_iter().flatten().dedup().join("–");
        let folds = match self.study.dataset.has_test_rows() {
            true => format!(
                "{} in the test file, {inner} inner folds",
                self.study.design.problems[0].test.len()
            ),
            false => format!("{outer} × {inner} folds"),
        };
        match self.study.design.repeats().count() {
            1 => folds,
            seeds => format!("{folds}, {seeds} seeds"),
        }
    }

    /// What the scores carry over to: only what the folds held out.
    pub fn scope(&self) -> String {
        let holds_out_stimuli = self.study.design.grouping.stimuli.is_some();
        let whom = match (self.study.dataset.participants() > 0, self.plan.source.kind()) {
            (true, _) => "new participants",
            (false, Kind::Curves) => "new curves from the same sources",
            (false, _) => "new trials of the same participants",
        };
        let what = match self.plan.source.kind() {
            _ if holds_out_stimuli => " and to new stimuli",
            Kind::Curves if self.plan.source.columns.stimulus.is_none() => "",
            _ => self.supplement.shared_task(),
        };
        format!("The scores carry over to {whom}{what}.")
    }

    /// What is amiss with the folds.
    pub fn warnings(&self) -> Vec<String> {
        self.small_classes().into_iter().chain(self.uneven_folds()).collect()
    }

    /// Folds that the spec has set, and in which guessing fares much worse than it should.
    fn uneven_folds(&self) -> Option<String> {
        const NOTABLE_LOSS: f64 = 0.1;
        let is_given = self.study.folds.outer.is_some() || self.study.folds.column.is_some();
        let problems =
            self.study.design.repeats().next().filter(|problems| is_given && problems.len() > 1)?;
        let hits = |problem: &Problem| {
            let guess = first_best(class_shares(&problem.labels, problem.classes, 1));
            problem
                .test
                .iter()
                .filter(|&&row| Some(self.study.target.of_rows()[row]) == guess)
                .count()
        };
        let share = |trials: usize| trials as f64 / self.study.target.of_rows().len() as f64;
        let guessed = share(problems.iter().map(hits).sum());
        let most_common = share(self.study.target.counts().into_iter().max()?);
        (guessed < most_common - NOTABLE_LOSS).then(|| {
            format!(
                "warning: the folds are so uneven that guessing gets {:.0}% right, not {:.0}%; the default folds fit the classes",
                100.0 * guessed,
                100.0 * most_common
            )
        })
    }

    /// Classes too small to be in every outer fold.
    fn small_classes(&self) -> Vec<String> {
        let fewest = self.study.design.folds.len().max(2);
        let small = self
            .study
            .target
            .classes()
            .iter()
            .zip(self.study.target.counts())
            .filter(|(_, count)| *count < fewest);
        let warn = |(class, count): (&String, usize)| {
            let trials = if count == 1 { "trial" } else { "trials" };
            format!(
                "warning: the class `{}` has only {count} {trials}, so some folds lack it",
                excerpt(class)
            )
        };
        small.map(warn).collect()
    }
}
