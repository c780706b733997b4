//! Stratified folds that never split a participant.

use std::cmp::Reverse;

use itertools::Itertools;
use rand::seq::SliceRandom;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::data::natural_order;
use crate::dataset::{Labels, Row};
use crate::error::{excerpt, require};
use crate::learn::{Problem, Split};
use crate::lenient::{self, canonical};
use crate::numeric::random::{Stream, stream};
use crate::{Error, Result};

const DEFAULT_OUTER: usize = 10;
const DEFAULT_INNER: usize = 5;
const MOST_SEEDS: usize = 1000;

/// How the rows are divided for nested cross-validation.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, default)]
pub struct FoldSettings {
    /// The number of outer folds, on which models are scored. By default 10.
    pub outer: Option<usize>,
    /// The column that gives each trial's outer fold, in place of `outer`.
    pub column: Option<String>,
    /// The number of inner folds, on which models are tuned. By default 5.
    pub inner: Option<usize>,
    /// Each seed is one repeat of the whole procedure.
    #[serde(deserialize_with = "lenient::list")]
    #[schemars(with = "lenient::List<u64>")]
    pub seeds: Vec<u64>,
}

impl Default for FoldSettings {
    fn default() -> Self {
        Self { outer: None, column: None, inner: None, seeds: vec![1] }
    }
}

impl FoldSettings {
    /// Lowers the default numbers of folds to what this many participants allow, as a survey with
    /// few rated participants needs.
    pub fn for_few(&self, participants: usize) -> Self {
        let outer = self.outer.unwrap_or(DEFAULT_OUTER.min(participants).max(2));
        let training = participants - participants.div_ceil(outer);
        Self {
            outer: Some(outer),
            inner: self.inner.or(Some(DEFAULT_INNER.min(training).max(2))),
            ..self.clone()
        }
    }

    /// Checks all that can be checked without the data.
    pub fn check(&self) -> Result<()> {
        require(
            self.outer.is_none() || self.column.is_none(),
            "column",
            "give `outer` or `column`, not both",
        )?;
        require(
            self.outer.is_none_or(|outer| outer >= 2),
            "outer",
            "there must be at least 2 outer folds",
        )?;
        require(
            self.inner.is_none_or(|inner| inner >= 2),
            "inner",
            "there must be at least 2 inner folds",
        )?;
        require(
            (1..=MOST_SEEDS).contains(&self.seeds.len()),
            "seeds",
            format!("give 1 to {MOST_SEEDS} seeds"),
        )?;
        require(self.seeds.iter().all_unique(), "seeds", "a seed is listed twice")
    }
}

/// Every outer fold of every seed, as a problem to learn.
#[derive(Debug, Clone)]
pub struct Design {
    /// The names of one seed's outer folds.
    pub folds: Vec<String>,
    /// The problems, seed after seed.
    pub problems: Vec<Problem>,
    /// All training rows with the first seed, for a model to keep.
    pub whole: Problem,
}

impl Design {
    /// Divides the rows. Those from `training_rows` on are a test file, and the only outer fold.
    pub fn new(
        settings: &FoldSettings,
        rows: &[Row],
        training_rows: usize,
        labels: &Labels,
    ) -> Result<Self> {
        let divider = Divider { rows, labels, inner: settings.inner.unwrap_or(DEFAULT_INNER) };
        let all = (0..rows.len()).collect_vec();
        let fixed = match settings.column {
            _ if training_rows < rows.len() => {
                Some((vec!["test".to_owned()], vec![all[training_rows..].to_vec()]))
            }
            Some(_) => Some(by_column(rows).map_err(|error| error.key("column").key("folds"))?),
            None => None,
        };
        let count = settings.outer.unwrap_or(DEFAULT_OUTER);
        let mut problems = Vec::new();
        for &seed in &settings.seeds {
            let tests = match &fixed {
                Some((_, tests)) => tests.clone(),
                None => {
                    divider.divide(&all, count, "outer", &mut stream(&("outer folds", seed)))?
                }
            };
            for (fold, test) in (0..).zip(tests) {
                problems.push(divider.problem((seed, fold), test)?);
            }
        }
        let numbered = || (1..=count).map(|fold| fold.to_string()).collect();
        let whole = divider.problem((settings.seeds[0], 0), all[training_rows..].to_vec())?;
        Ok(Self { folds: fixed.map_or_else(numbered, |(names, _)| names), problems, whole })
    }

    /// The problems of each seed.
    pub fn repeats(&self) -> std::slice::Chunks<'_, Problem> {
        self.problems.chunks(self.folds.len())
    }
}

/// The names and the rows of the folds that the data gives.
fn by_column(rows: &[Row]) -> Result<(Vec<String>, Vec<Vec<usize>>)> {
    let name = |row: usize| rows[row].fold.as_deref().unwrap_or_default();
    let folds = (0..rows.len()).into_group_map_by(|&row| canonical(name(row)));
    if folds.len() < 2 {
        return Err(Error::input(format!("every trial is in fold `{}`", excerpt(name(0)))));
    }
    let in_order = folds.into_iter().sorted_by(|(a, _), (b, _)| natural_order(a, b));
    Ok(in_order.map(|(_, rows)| (name(rows[0]).to_owned(), rows)).unzip())
}

struct Divider<'a> {
    rows: &'a [Row],
    labels: &'a Labels,
    inner: usize,
}

impl Divider<'_> {
    /// The inner folds are drawn from the training rows' labels alone.
    fn problem(&self, identity: (u64, u64), test: Vec<usize>) -> Result<Problem> {
        let train = complement(&test, self.rows.len());
        self.check_apart(&train, &test)?;
        let folds =
            self.divide(&train, self.inner, "inner", &mut stream(&("inner folds", identity)))?;
        let splits = folds
            .into_iter()
            .map(|held| Split { fit: complement(&held, train.len()), held })
            .collect();
        let labels = train.iter().map(|&row| self.labels.of_row[row]).collect();
        Ok(Problem { identity, classes: self.labels.classes.len(), train, labels, splits, test })
    }

    fn check_apart(&self, train: &[usize], test: &[usize]) -> Result<()> {
        let participant = |row: &usize| self.rows[*row].participant.as_deref();
        let tested: std::collections::HashSet<&str> = test.iter().filter_map(participant).collect();
        match train.iter().filter_map(participant).find(|name| tested.contains(name)) {
            Some(name) => Err(Error::input(format!("participant `{}` has trials both to learn from and to test on", excerpt(name)))
                .help("keep each participant in one fold or file; to score new trials of known people, remove `participant`")
                .key("participant")),
            None => Ok(()),
        }
    }

    /// Divides positions among `rows` into folds. Participants go largest first, each to the fold
    /// that has least of their classes.
    fn divide(
        &self,
        rows: &[usize],
        count: usize,
        level: &str,
        rng: &mut Stream,
    ) -> Result<Vec<Vec<usize>>> {
        let participant = |position: usize| self.rows[rows[position]].participant.as_deref();
        let class = |position: usize| self.labels.of_row[rows[position]];
        let by_participant =
            (0..rows.len()).sorted_by_key(|&position| participant(position)).collect_vec();
        let same =
            |&a: &usize, &b: &usize| participant(a).is_some() && participant(a) == participant(b);
        let mut groups = by_participant.chunk_by(same).collect_vec();
        if groups.len() < count {
            let units = if self.rows[0].participant.is_some() { "participants" } else { "trials" };
            let place = if level == "inner" { " to learn from" } else { "" };
            return Err(Error::input(format!(
                "{count} {level} folds, but only {} {units}{place}",
                groups.len()
            ))
            .help(format!("set a lower `{level}` under `[folds]`"))
            .key(level)
            .key("folds"));
        }
        groups.shuffle(rng);
        groups.sort_by_key(|group| {
            (Reverse(group.len()), (group.len() == 1).then(|| class(group[0])))
        });
        let mut totals = vec![0.0; self.labels.classes.len()];
        (0..rows.len()).for_each(|position| totals[class(position)] += 1.0);
        let mut folds: Vec<(Vec<usize>, Vec<f64>)> =
            vec![(Vec::new(), vec![0.0; totals.len()]); count];
        for group in groups {
            let crowding = |(members, counts): &(Vec<usize>, Vec<f64>)| {
                let share = |&position: &usize| {
                    counts[class(position)] / (totals[class(position)] * totals[class(position)])
                };
                (group.iter().map(share).sum::<f64>(), members.len())
            };
            let emptiest = folds
                .iter()
                .map(crowding)
                .position_min_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
            let (members, counts) = &mut folds[emptiest.expect("there are folds")];
            members.extend(group);
            group.iter().for_each(|&position| counts[class(position)] += 1.0);
        }
        Ok(folds
            .into_iter()
            .map(|(members, _)| members.into_iter().sorted_unstable().collect())
            .collect())
    }
}

/// The numbers below `end` that the rising `taken` lacks.
fn complement(taken: &[usize], end: usize) -> Vec<usize> {
    let mut taken = taken.iter().peekable();
    (0..end).filter(|number| taken.next_if_eq(&number).is_none()).collect()
}
