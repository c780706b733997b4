//! Stratified folds, of which none shares a participant, a copy or a class's stimulus with the rows
//! that it learns from.

mod divide;
mod settings;
mod units;

use std::collections::HashSet;
use std::ops::Range;

use itertools::{Itertools, iproduct};

use crate::data::natural_order;
use crate::dataset::{Labels, Row};
use crate::error::excerpt;
use crate::learn::{Problem, Split};
use crate::lenient::canonical;
use crate::numeric::random::stream;
use crate::{Error, Result};
use divide::Divider;
pub use settings::FoldSettings;
pub use units::{Grouping, Units};

/// The most folds by default, at each level. Crossed with stimuli, each side gets fewer.
const MOST_OUTER: usize = 10;
const MOST_INNER: usize = 5;
const MOST_CROSSED_OUTER: usize = 5;
const MOST_CROSSED_INNER: usize = 3;

/// Every outer fold of every seed, as a problem to learn.
#[derive(Debug, Clone)]
pub struct Design {
    /// The names of the outer folds, by the number in a problem's identity.
    pub folds: Vec<String>,
    /// The problems, seed after seed.
    pub problems: Vec<Problem>,
    /// All training rows with the first seed, for a model to keep.
    pub whole: Problem,
    /// What is held out whole.
    pub grouping: Grouping,
}

impl Design {
    /// Divides the rows. Those from `training_rows` on are a test file, and the only outer fold.
    pub fn new(
        settings: &FoldSettings,
        rows: &[Row],
        training_rows: usize,
        labels: &Labels,
    ) -> Result<Self> {
        let planner = Planner { settings, rows, labels, grouping: Grouping::of(rows, labels) };
        let (folds, problems) = match training_rows < rows.len() {
            true => planner.with_test_file(training_rows)?,
            false => planner.cross_validation()?,
        };
        let whole = planner.whole(settings.seeds[0], training_rows)?;
        Ok(Self { folds, problems, whole, grouping: planner.grouping })
    }

    /// No outer folds: the one problem is to learn from all training rows.
    pub fn for_training(
        settings: &FoldSettings,
        rows: &[Row],
        training_rows: usize,
        labels: &Labels,
    ) -> Result<Self> {
        let planner = Planner { settings, rows, labels, grouping: Grouping::of(rows, labels) };
        let whole = planner.whole(settings.seeds[0], training_rows)?;
        Ok(Self::of_one(whole, planner.grouping))
    }

    pub(super) fn of_one(whole: Problem, grouping: Grouping) -> Self {
        Self { folds: vec![String::new()], problems: vec![whole.clone()], whole, grouping }
    }

    /// The problems of each seed.
    pub fn repeats(&self) -> impl Iterator<Item = &[Problem]> {
        self.problems.chunk_by(|a, b| a.identity.0 == b.identity.0)
    }

    /// The same, as positions among all problems.
    pub fn repeat_ranges(&self) -> impl Iterator<Item = Range<usize>> {
        self.repeats().scan(0, |end, problems| {
            *end += problems.len();
            Some(*end - problems.len()..*end)
        })
    }
}

struct Planner<'a> {
    settings: &'a FoldSettings,
    rows: &'a [Row],
    labels: &'a Labels,
    grouping: Grouping,
}

impl Planner<'_> {
    fn whole(&self, seed: u64, training_rows: usize) -> Result<Problem> {
        self.problem(
            (seed, 0),
            (0..training_rows).collect(),
            (training_rows..self.rows.len()).collect(),
        )
    }

    fn with_test_file(&self, training_rows: usize) -> Result<(Vec<String>, Vec<Problem>)> {
        let test = (training_rows..self.rows.len()).collect_vec();
        self.require_apart(&test, "participant", |row| &row.participant)?;
        if self.grouping.stimuli.is_some() {
            self.require_apart(&test, "stimulus", |row| &row.stimulus)?;
        }
        let problems = self.settings.seeds.iter().map(|&seed| self.whole(seed, training_rows));
        Ok((vec!["test".to_owned()], problems.try_collect()?))
    }

    /// Where stimuli are crossed with participants, each fold of the one meets each fold of the other.
    fn cross_validation(&self) -> Result<(Vec<String>, Vec<Problem>)> {
        let (all, first_seed) = ((0..self.rows.len()).collect_vec(), self.settings.seeds[0]);
        let of_units = |seed: u64| {
            Divider::new(&all, &self.grouping.units, self.labels, stream(&("outer folds", seed)))
        };
        let of_stimuli = |seed: u64| {
            let stimuli = self.grouping.crossed.as_ref()?;
            Some(Divider::new(&all, stimuli, self.labels, stream(&("outer stimuli", seed))))
        };
        let given = self.settings.column.as_ref().map(|_| self.by_column()).transpose()?;
        let mut names = match &given {
            Some((names, _)) => names.clone(),
            None => (1..=self.outer_count(&all, &of_units(first_seed))?)
                .map(|fold| fold.to_string())
                .collect(),
        };
        let unit_folds = names.len();
        let stimulus_folds =
            of_stimuli(first_seed).zip(self.grouping.crossed.as_ref()).map(|(divider, stimuli)| {
                divider.fitting_count(MOST_CROSSED_OUTER.min(self.rarest(&all, stimuli)), 1)
            });
        if let Some(count) = stimulus_folds {
            names =
                iproduct!(&names, 1..=count).map(|(name, fold)| format!("{name}x{fold}")).collect();
        }

        let mut problems = Vec::new();
        for &seed in &self.settings.seeds {
            let by_unit = given
                .as_ref()
                .map_or_else(|| of_units(seed).divide(unit_folds), |(_, folds)| folds.clone());
            let by_stimulus =
                of_stimuli(seed).zip(stimulus_folds).map(|(divider, count)| divider.divide(count));
            for (fold, (train, test)) in
                (0..).zip(self.cross(&all, &by_unit, by_stimulus.as_deref()))
            {
                if !test.is_empty() {
                    problems.push(self.problem((seed, fold), train, test)?);
                }
            }
        }
        Ok((names, problems))
    }

    fn outer_count(&self, all: &[usize], divider: &Divider) -> Result<usize> {
        let most = if self.grouping.crossed.is_some() { MOST_CROSSED_OUTER } else { MOST_OUTER };
        let most = most.min(self.rarest(all, &self.grouping.units));
        let fitting = || divider.fitting_count(most, self.settings.inner.unwrap_or(2));
        self.require_units(self.settings.outer.unwrap_or_else(fitting), divider, "outer")
    }

    /// The fewest units that have a class: more folds could not all hold it. A class of one unit
    /// never can be in all.
    fn rarest(&self, rows: &[usize], units: &Units) -> usize {
        units
            .holders(rows, self.labels)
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
            self.labels,
            stream(&("inner folds", identity)),
        );
        let by_stimulus = self.inner_stimulus_folds(identity, &train);
        let most = if by_stimulus.is_some() { MOST_CROSSED_INNER } else { MOST_INNER };
        let count = self.settings.inner.unwrap_or_else(|| divider.fitting_count(most, 1));
        let by_unit = divider.divide(self.require_units(count, &divider, "inner")?);

        let mut folds = self.cross(&train, &by_unit, by_stimulus.as_deref());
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
        let labels = train.iter().map(|&row| self.labels.of_row[row]).collect();
        Ok(Problem { identity, classes: self.labels.classes.len(), train, labels, splits, test })
    }

    /// `None` unless stimuli are crossed, and each class still has two to learn from.
    fn inner_stimulus_folds(
        &self,
        identity: (u64, u64),
        train: &[usize],
    ) -> Option<Vec<Vec<usize>>> {
        let stimuli = self.grouping.crossed.as_ref()?;
        let rarest =
            stimuli.holders(train, self.labels).into_iter().min().filter(|&count| count > 1)?;
        let divider =
            Divider::new(train, stimuli, self.labels, stream(&("inner stimuli", identity)));
        Some(divider.divide(divider.fitting_count(MOST_CROSSED_INNER.min(rarest), 1)))
    }

    /// For each fold of units, and each of stimuli if there are any: the rows that share nothing with
    /// either, and the rows that are in both.
    fn cross(
        &self,
        rows: &[usize],
        by_unit: &[Vec<usize>],
        by_stimulus: Option<&[Vec<usize>]>,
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
    fn by_column(&self) -> Result<(Vec<String>, Vec<Vec<usize>>)> {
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
        let (units, name) = (divider.units(), self.grouping.units.name);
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
