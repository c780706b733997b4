//! Makes the outer and inner folds.

use std::collections::HashSet;

use itertools::{Itertools, iproduct};

use super::divide::Divider;
use super::{FoldSettings, Grouping, Units};
use crate::dataset::{Row, Target};
use crate::error::excerpt;
use crate::learn::{Problem, Split};
use crate::lenient::canonical;
use crate::numeric::random::stream;
use crate::trial::natural_order;
use crate::{Error, Result, memory};

/// The most folds by default, at each level. Crossed with stimuli, each side gets fewer.
pub const MOST_OUTER: usize = 10;
const MOST_INNER: usize = 5;
const MOST_CROSSED_OUTER: usize = 5;
const MOST_CROSSED_INNER: usize = 3;

/// The rising rows of each fold.
type Folds = Vec<Vec<usize>>;

pub struct Planner<'a> {
    settings: &'a FoldSettings,
    rows: &'a [Row],
    target: &'a Target,
    pub grouping: Grouping,
}

impl<'a> Planner<'a> {
    pub fn new(settings: &'a FoldSettings, rows: &'a [Row], target: &'a Target) -> Self {
        Self { settings, rows, target, grouping: Grouping::of(rows, target) }
    }

    /// The problem of learning from all training rows.
    pub fn whole(&self, seed: u64, training_rows: usize) -> Result<Problem> {
        self.problem(
            (seed, 0),
            (0..training_rows).collect(),
            (training_rows..self.rows.len()).collect(),
        )
    }

    /// The name of the one fold, and its problem for each seed.
    pub fn with_test_file(&self, training_rows: usize) -> Result<(Vec<String>, Vec<Problem>)> {
        let test = (training_rows..self.rows.len()).collect_vec();
        self.require_apart(&test, "participant", |row| &row.participant)?;
        if self.grouping.stimuli.is_some() {
            self.require_apart(&test, "stimulus", |row| &row.stimulus)?;
        }
        self.require_memory(1)?;
        let problems = self.settings.seeds.iter().map(|&seed| self.whole(seed, training_rows));
        Ok((vec!["test".to_owned()], problems.try_collect()?))
    }

    /// The names of the folds, and their problems. Where stimuli are crossed with participants, each
    /// fold of the one meets each fold of the other.
    pub fn cross_validation(&self) -> Result<(Vec<String>, Vec<Problem>)> {
        let all = (0..self.rows.len()).collect_vec();
        let (mut names, by_unit) = self.outer_unit_folds(&all)?;
        let by_stimulus = self.outer_stimulus_folds(&all);
        if let Some(first) = by_stimulus.first() {
            names = iproduct!(&names, 1..=first.len())
                .map(|(name, fold)| format!("{name}x{fold}"))
                .collect();
        }
        self.require_memory(names.len())?;
        let mut problems = Vec::new();
        for (nth, &seed) in self.settings.seeds.iter().enumerate() {
            let folds = (0..).zip(self.cross(&all, &by_unit[nth], by_stimulus.get(nth)));
            for (fold, (train, test)) in folds.filter(|(_, (_, test))| !test.is_empty()) {
                problems.push(self.problem((seed, fold), train, test)?);
            }
        }
        Ok((names, problems))
    }

    /// Each problem lists its rows, their labels, and the rows of each inner fold. Naming it in the
    /// cache takes as much again.
    fn require_memory(&self, outer: usize) -> Result<()> {
        let inner = self.settings.inner.unwrap_or(MOST_INNER).min(self.rows.len());
        let sizes =
            [self.settings.seeds.len(), outer, self.rows.len(), 2 + inner, 2 * size_of::<usize>()];
        let bytes = sizes.iter().map(|&size| size as f64).product();
        memory::require_more(bytes, "use fewer trials, folds or seeds")
    }

    /// A divider for each seed.
    fn outer_dividers(&self, all: &[usize], units: &Units, purpose: &str) -> Vec<Divider<'a>> {
        let seeds = self.settings.seeds.iter();
        seeds.map(|seed| Divider::new(all, units, self.target, stream(&(purpose, seed)))).collect()
    }

    /// The names of the participants' folds, and each seed's folds. The first seed settles their number.
    fn outer_unit_folds(&self, all: &[usize]) -> Result<(Vec<String>, Vec<Folds>)> {
        if self.settings.column.is_some() || self.rows[0].fold.is_some() {
            let (names, folds) = self.by_column()?;
            return Ok((names, vec![folds; self.settings.seeds.len()]));
        }
        let dividers = self.outer_dividers(all, &self.grouping.units, "outer folds");
        let most = if self.grouping.crossed.is_some() { MOST_CROSSED_OUTER } else { MOST_OUTER };
        let most = most.min(self.rarest(all, &self.grouping.units));
        let fitting = || dividers[0].fitting_count(most, self.settings.inner.unwrap_or(2));
        let count =
            self.require_units(self.settings.outer.unwrap_or_else(fitting), &dividers[0], "outer")?;
        let names = (1..=count).map(|fold| fold.to_string()).collect();
        Ok((names, dividers.iter().map(|divider| divider.divide(count)).collect()))
    }

    /// Each seed's folds of stimuli; none, unless they are crossed with the participants.
    fn outer_stimulus_folds(&self, all: &[usize]) -> Vec<Folds> {
        let Some(stimuli) = &self.grouping.crossed else { return Vec::new() };
        let dividers = self.outer_dividers(all, stimuli, "outer stimuli");
        let count = dividers[0].fitting_count(MOST_CROSSED_OUTER.min(self.rarest(all, stimuli)), 1);
        dividers.iter().map(|divider| divider.divide(count)).collect()
    }

    /// The fewest units that have a class: more folds could not all hold it. A class of one unit
    /// never can be in all.
    fn rarest(&self, rows: &[usize], units: &Units) -> usize {
        units
            .holders(rows, self.target)
            .into_iter()
            .filter(|&count| count > 1)
            .min()
            .unwrap_or(usize::MAX)
    }

    /// The inner folds are drawn from the training rows' labels alone.
    fn problem(
        &self,
        identity: (u64, u64),
        train: Vec<usize>,
        test: Vec<usize>,
    ) -> Result<Problem> {
        let divider = Divider::new(
            &train,
            &self.grouping.units,
            self.target,
            stream(&("inner folds", identity)),
        );
        let by_stimulus = self.inner_stimulus_folds(identity, &train);
        let most = if by_stimulus.is_some() { MOST_CROSSED_INNER } else { MOST_INNER };
        let count = self.settings.inner.unwrap_or_else(|| divider.fitting_count(most, 1));
        let by_unit = divider.divide(self.require_units(count, &divider, "inner")?);

        let mut folds = self.cross(&train, &by_unit, by_stimulus.as_ref());
        folds.retain(|(_, held)| !held.is_empty());
        if folds.iter().any(|(fit, _)| fit.is_empty()) {
            return Err(Error::input("too few participants share a stimulus to hold out both")
                .help("remove `stimulus`; the score then holds for these stimuli only")
                .key("stimulus"));
        }
        let positions = |rows: Vec<usize>| {
            rows.iter().map(|row| train.partition_point(|other| other < row)).collect()
        };
        let splits = folds
            .into_iter()
            .map(|(fit, held)| Split { fit: positions(fit), held: positions(held) })
            .collect();
        let labels = train.iter().map(|&row| self.target.of_rows()[row]).collect();
        Ok(Problem { identity, classes: self.target.classes().len(), train, labels, splits, test })
    }

    /// `None` unless stimuli are crossed, and each class still has two to learn from.
    fn inner_stimulus_folds(&self, identity: (u64, u64), train: &[usize]) -> Option<Folds> {
        let stimuli = self.grouping.crossed.as_ref()?;
        let rarest =
            stimuli.holders(train, self.target).into_iter().min().filter(|&count| count > 1)?;
        let divider =
            Divider::new(train, stimuli, self.target, stream(&("inner stimuli", identity)));
        Some(divider.divide(divider.fitting_count(MOST_CROSSED_INNER.min(rarest), 1)))
    }

    /// For each fold of units, and each of stimuli if there are any: the rows that share nothing with
    /// either, and the rows that are in both.
    fn cross(
        &self,
        rows: &[usize],
        by_unit: &[Vec<usize>],
        by_stimulus: Option<&Folds>,
    ) -> Vec<(Vec<usize>, Vec<usize>)> {
        let unit = &self.grouping.units.of_row;
        let folds = by_unit.iter().map(|held| {
            let mut is_held = vec![false; unit.len()];
            held.iter().for_each(|&row| is_held[unit[row]] = true);
            (rows.iter().copied().filter(|&row| !is_held[unit[row]]).collect_vec(), held.clone())
        });
        let Some(by_stimulus) = by_stimulus else { return folds.collect() };
        let cell = |((mut others, mut held), shown): ((Vec<usize>, Vec<usize>), &Vec<usize>)| {
            others.retain(|row| shown.binary_search(row).is_err());
            held.retain(|row| shown.binary_search(row).is_ok());
            (others, held)
        };
        folds.cartesian_product(by_stimulus).map(cell).collect()
    }

    /// The names and the rows of the folds that the data gives.
    fn by_column(&self) -> Result<(Vec<String>, Folds)> {
        let name = |row: usize| self.rows[row].fold.as_deref().unwrap_or_default();
        let folds = (0..self.rows.len()).into_group_map_by(|&row| canonical(name(row)));
        if folds.len() < 2 {
            let message = format!("every trial is in fold `{}`", excerpt(name(0)));
            return Err(Error::input(message).key("column").key("folds"));
        }
        let in_order = folds.into_iter().sorted_by(|(a, _), (b, _)| natural_order(a, b));
        let (names, folds): (_, Vec<_>) =
            in_order.map(|(_, rows)| (name(rows[0]).to_owned(), rows)).unzip();
        folds
            .iter()
            .try_for_each(|test| self.require_apart(test, "participant", |row| &row.participant))?;
        Ok((names, folds))
    }

    /// Refuses a given fold or file that shares a name under this `key` with the other rows.
    fn require_apart(
        &self,
        test: &[usize],
        key: &str,
        name: fn(&Row) -> &Option<String>,
    ) -> Result<()> {
        let tested: HashSet<&String> = test.iter().flat_map(|&row| name(&self.rows[row])).collect();
        let others = (0..self.rows.len()).filter(|row| test.binary_search(row).is_err());
        match others.flat_map(|row| name(&self.rows[row])).find(|name| tested.contains(name)) {
            Some(name) => Err(Error::input(format!("{key} `{}` has trials both to learn from and to test on", excerpt(name)))
                .help(format!("keep each {key} in one fold or file; to score new trials of known ones, remove `{key}`"))
                .key(key)),
            None => Ok(()),
        }
    }

    /// Refuses more folds than units.
    fn require_units(&self, count: usize, divider: &Divider, level: &str) -> Result<usize> {
        if count <= divider.units() {
            return Ok(count);
        }
        let units = divider.units();
        let name = self.grouping.units.name;
        let place = if level == "inner" { " to learn from" } else { "" };
        let has_copies = self.rows.iter().any(|row| row.copy_of.is_some());
        let copies =
            if has_copies { " (those that share a copy of a trial count as one)" } else { "" };
        let help = match count {
            2 => format!("tuning takes 2 {name}, and scoring a third"),
            _ => format!("set a lower `{level}` under `[folds]`, or none"),
        };
        let message = format!("{count} {level} folds, but only {units} {name}{place}{copies}");
        Err(Error::input(message).help(help).key(level).key("folds"))
    }
}
