//! The classes of a dataset.

use itertools::Itertools;

use super::{DatasetSettings, Row};
use crate::data::events::ratings::UNCERTAIN;
use crate::data::limits;
use crate::error::{list, require};
use crate::lenient::canonical;
use crate::{Error, Result};

/// The classes, and each row's.
#[derive(Debug, Clone)]
pub struct Labels {
    /// The names of the classes, sorted.
    pub classes: Vec<String>,
    /// Each row's class, as a position in `classes`.
    pub of_row: Vec<usize>,
    /// The class that sensitivity, specificity and F1 are for. `None` means each in turn.
    pub positive: Option<usize>,
}

impl Labels {
    /// The labels of rows that were read with their labels.
    pub fn of(rows: &[Row], settings: &DatasetSettings) -> Result<Self> {
        let labels = rows.iter().map(|row| row.label.as_deref().expect("labels were read"));
        let classes = labels.clone().sorted().dedup().map(str::to_owned).collect_vec();
        limits::CLASSES
            .check(classes.len())
            .map_err(|error| error.help("`label` must name a column of categories").key("label"))?;
        require(
            classes.len() > 1,
            "label",
            format!("every trial has the label {}", list(&classes)),
        )?;
        check_spelling(&classes, settings)?;
        let position =
            |label| classes.binary_search_by_key(&label, String::as_str).expect("a class");
        let mut labels = Self { of_row: labels.map(position).collect(), classes, positive: None };
        labels.positive = match &settings.positive {
            Some(name) => {
                let exact = labels.classes.iter().position(|class| *class == name.0);
                let found = exact.or(labels.classes.iter().position(|class| name.matches(class)));
                let unknown = || Error::unknown("class", &name.0, &labels.classes).key("positive");
                Some(found.ok_or_else(unknown)?)
            }
            None if settings.kind == super::Kind::Survey => {
                labels.classes.iter().position(|class| class == UNCERTAIN)
            }
            None => match labels.counts()[..] {
                [first, second] => Some(usize::from(second <= first)),
                _ => None,
            },
        };
        Ok(labels)
    }

    /// The number of rows in each class.
    pub fn counts(&self) -> Vec<usize> {
        let mut counts = vec![0; self.classes.len()];
        self.of_row.iter().for_each(|&class| counts[class] += 1);
        counts
    }
}

/// `Easy` and `easy` are two classes only if the spec or a `.ts` file's header lists them.
fn check_spelling(classes: &[String], settings: &DatasetSettings) -> Result<()> {
    if !settings.classes.is_empty() {
        let listed = settings.classes.iter().map(|class| &class.0).collect_vec();
        return match classes.iter().find(|class| !listed.contains(class)) {
            Some(class) => Err(Error::unknown("listed class", class, &listed).key("classes")),
            None => Ok(()),
        };
    }
    let spelt_alike =
        classes.iter().array_combinations().find(|[a, b]| canonical(a) == canonical(b));
    match spelt_alike.filter(|_| settings.layout != Some(crate::data::Layout::Ts)) {
        Some(pair) => Err(Error::input(format!("the labels {} may be one class", list(pair)))
            .help("spell them alike in the data, or list every class in `classes`")
            .key("label")),
        None => Ok(()),
    }
}
