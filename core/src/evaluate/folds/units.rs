//! What is held out whole: participants and, where the label belongs to them, stimuli.

use itertools::Itertools;

use crate::cancel::checkpoint;
use crate::dataset::{Row, Target};

/// A label belongs to the stimulus if the stimulus explains this share of its variance.
const MOSTLY: f64 = 0.5;

/// Rows that are held out together.
#[derive(Debug, Clone)]
pub struct Units {
    /// For each row, a number that the rows of its unit share.
    pub of_row: Vec<usize>,
    /// What the units are, such as `participants`.
    pub name: &'static str,
}

/// The units of a dataset.
#[derive(Debug, Clone)]
pub struct Grouping {
    /// The participants, or the trials where none are named. Those that share a copy are one, and so
    /// are those that have a held-out stimulus to themselves.
    pub units: Units,
    /// The stimuli, where they are held out and participants share them.
    pub crossed: Option<Units>,
    /// The stimuli, where the label belongs to them and so they are held out in either way.
    pub stimuli: Option<Units>,
}

impl Grouping {
    /// Finds from the data what has to be held out.
    pub fn of(rows: &[Row], target: &Target) -> Self {
        let participants = Units::named("participants", rows.iter().map(|row| &row.participant));
        let copies = rows.iter().enumerate().filter_map(|(at, row)| Some((at, row.copy_of?)));
        let units = participants.unwrap_or_else(|| Units::trials(rows.len())).joined(copies);
        let stimuli = Units::named("stimuli", rows.iter().map(|row| &row.stimulus))
            .filter(|stimuli| stimuli.bear(target));
        let Some(shown) = &stimuli else { return Self { units, crossed: None, stimuli } };

        let groups = shown.groups(0..rows.len());
        let shared = groups.iter().flat_map(|rows| rows.iter().copied().tuple_windows());
        let nested = units.clone().joined(shared);
        match nested.count() {
            count if count == units.count() => Self { units, crossed: None, stimuli },
            count if count == shown.count() => {
                Self { units: Units { name: shown.name, ..nested }, crossed: None, stimuli }
            }
            _ => Self { units, crossed: stimuli.clone(), stimuli },
        }
    }

    /// The one or two kinds of unit that folds and intervals hold out.
    pub fn sides(&self) -> impl Iterator<Item = &Units> {
        [&self.units].into_iter().chain(&self.crossed)
    }
}

impl Units {
    /// So many rows, each by itself.
    pub fn trials(rows: usize) -> Self {
        Self { of_row: (0..rows).collect(), name: "trials" }
    }

    /// Numbers the names in their sorted order, if every row has one.
    fn named<'a>(
        name: &'static str,
        names: impl Iterator<Item = &'a Option<String>>,
    ) -> Option<Self> {
        let names: Vec<&String> = names.map(Option::as_ref).collect::<Option<_>>()?;
        let sorted = names.iter().sorted().dedup().collect_vec();
        let of_row = names.iter().map(|own| sorted.partition_point(|&other| other < own)).collect();
        Some(Self { of_row, name })
    }

    /// Makes one unit of the units of each pair of rows.
    fn joined(self, pairs: impl Iterator<Item = (usize, usize)>) -> Self {
        fn root(parents: &mut [usize], mut unit: usize) -> usize {
            while parents[unit] != unit {
                parents[unit] = parents[parents[unit]];
                unit = parents[unit];
            }
            unit
        }
        let mut parents = (0..self.of_row.len()).collect_vec();
        for pair in pairs {
            let [a, b] = [pair.0, pair.1].map(|row| root(&mut parents, self.of_row[row]));
            parents[a.max(b)] = a.min(b);
        }
        Self { of_row: self.of_row.iter().map(|&unit| root(&mut parents, unit)).collect(), ..self }
    }

    fn count(&self) -> usize {
        self.of_row.iter().unique().count()
    }

    /// Some rows, unit by unit.
    pub fn groups(&self, rows: impl IntoIterator<Item = usize>) -> Vec<Vec<usize>> {
        checkpoint();
        let groups = rows.into_iter().into_group_map_by(|&row| self.of_row[row]);
        groups.into_iter().sorted().map(|(_, rows)| rows).collect()
    }

    /// For each class among some rows, the number of units that have it.
    pub fn holders(&self, rows: &[usize], target: &Target) -> Vec<usize> {
        let holdings = rows.iter().map(|&row| (target.of_rows()[row], self.of_row[row])).unique();
        holdings.counts_by(|(class, _)| class).into_values().collect()
    }

    /// Whether the label belongs to these units, and each class has a second one to learn from.
    fn bear(&self, target: &Target) -> bool {
        let all = (0..self.of_row.len()).collect_vec();
        let squares = |rows: &Vec<usize>| {
            let counts = rows.iter().map(|&row| target.of_rows()[row]).counts();
            let alike: usize = counts.values().map(|count| count * count).sum();
            rows.len() as f64 - alike as f64 / rows.len() as f64
        };
        let groups = self.groups(all.iter().copied());
        let within =
            groups.iter().map(squares).sum::<f64>() / (all.len() - groups.len()).max(1) as f64;
        let overall = squares(&all) / (all.len() - 1) as f64;
        within <= (1.0 - MOSTLY) * overall
            && self.holders(&all, target).iter().all(|&units| units > 1)
    }
}
