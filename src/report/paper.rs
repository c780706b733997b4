//! Tables 2 and 3 of the ensembles paper: as it prints them, and as lists of records.

use curvestack_core::internal::{EnsembleModel, MAJORITY, Selection, screen};
use curvestack_core::settings::{Protocol, Select};
use itertools::Itertools;

use super::table::cells;
use super::{Cell, Findings, Table, caveats};

/// Table 2 has this many datasets side by side.
const SIDE_BY_SIDE: usize = 2;

impl Findings {
    fn is_paper(&self) -> bool {
        self.outcome.protocol == Protocol::Paper
    }

    /// The weak learners by outer accuracy; under the paper's protocol, those that pass.
    fn ranking(&self) -> Vec<usize> {
        if self.is_paper() {
            return self.outcome.choices[0].ranked.clone();
        }
        let accuracies = self.experiment.weak.iter().filter_map(|weak| self.accuracy(&weak.id));
        screen(&accuracies.collect_vec(), |_| true)
    }

    /// A weak learner's family, semi-metric and derivative.
    fn describe(&self, weak: usize) -> Vec<Cell> {
        let weak = &self.experiment.weak[weak];
        let metric = &self.experiment.metrics[weak.metric];
        cells![metric.family.name(), weak.inputs(&metric.label), metric.derivative]
    }

    fn selections(&self, ensemble: usize) -> impl Iterator<Item = &Selection> {
        self.outcome.choices.iter().map(move |choice| &choice.selections[ensemble])
    }

    /// The choices in which an ensemble ended up with a weak learner.
    fn times_kept(&self, ensemble: usize, weak: usize) -> usize {
        self.selections(ensemble)
            .filter(|selection| selection.best().members.contains(&weak))
            .count()
    }

    /// Under the paper's protocol, the inner accuracy once a weak learner was added.
    fn inner_accuracy(&self, ensemble: usize, weak: usize) -> Option<f64> {
        let is_stepwise =
            self.is_paper() && self.experiment.ensembles[ensemble].select == Select::Forward;
        let steps = &self.selections(ensemble).next().filter(|_| is_stepwise)?.0;
        steps.iter().find(|step| step.members.last() == Some(&weak)).map(|step| step.score)
    }

    /// The ensembles with their positions, the type I ones first and the linear one last.
    fn ensembles(&self) -> impl Iterator<Item = (usize, &EnsembleModel)> {
        let competing =
            self.experiment.ensembles.iter().enumerate().filter(|(_, e)| !e.is_baseline());
        competing.sorted_by_key(|(_, ensemble)| {
            (ensemble.select == Select::All, ensemble.measures as u8)
        })
    }
}

/// What stands before the colon in an ensemble's id: its learner's name, or `pool`.
fn owner(ensemble: &EnsembleModel) -> &str {
    ensemble.id.split(':').next().unwrap_or_default()
}

/// Table 2: for each learner, its semi-metrics by outer accuracy.
pub fn table2(all: &[Findings]) -> Vec<Table> {
    let learners =
        all.iter().flat_map(|findings| &findings.experiment.weak).map(|weak| &weak.name).unique();
    let table = |(learner, shown): (&String, &[Findings])| {
        let which = if shown[0].is_paper() { " that reach 0.55" } else { "" };
        let header = ["Family", "Semi-metric", "a", "Accuracy"].repeat(shown.len());
        let mut table =
            Table::new(format!("Outer accuracy of the {learner} weak learners{which}"), header);
        let block = |findings: &Findings| {
            let weak = &findings.experiment.weak;
            let own =
                findings.ranking().into_iter().filter(|&position| weak[position].name == *learner);
            let rows = own.map(|position| {
                [findings.describe(position), cells![findings.accuracy(&weak[position].id)]]
                    .concat()
            });
            rows.collect_vec()
        };
        let blocks = shown.iter().map(block).collect_vec();
        for row in 0..blocks.iter().map(Vec::len).max().unwrap_or(0) {
            let parts = blocks
                .iter()
                .map(|block| block.get(row).cloned().unwrap_or(vec![Cell::default(); 4]));
            table.rows.push(parts.concat());
        }
        table.rows.push(
            shown
                .iter()
                .map(|f| cells!["baseline", "majority class", "", f.accuracy(MAJORITY)])
                .concat(),
        );
        table.groups = shown.iter().map(|findings| (findings.title.clone(), 4)).collect();
        table.notes = [vec!["a is the derivative.".to_owned()], caveats(shown)].concat();
        table
    };
    learners.cartesian_product(all.chunks(SIDE_BY_SIDE)).map(table).collect()
}

/// Table 2 with one row for each weak learner.
pub fn table2_records(all: &[Findings]) -> Table {
    let mut table =
        Table::new("", ["dataset", "model", "family", "semi_metric", "derivative", "accuracy"]);
    for findings in all {
        let row = |id: &str, description| {
            [cells![&*findings.title, id], description, cells![findings.accuracy(id)]].concat()
        };
        let weak = findings
            .ranking()
            .into_iter()
            .map(|weak| row(&findings.experiment.weak[weak].id, findings.describe(weak)));
        table.rows.extend(weak.chain([row(MAJORITY, cells!["baseline", "majority class", ""])]));
    }
    table
}

/// Table 3: for each learner, how its ensembles chose their members, and how they scored.
pub fn table3(all: &[Findings]) -> Vec<Table> {
    let Some(first) = all.first() else { return Vec::new() };
    let table = |name: &str| {
        let headings =
            first.ensembles().filter(|(_, e)| owner(e) == name).map(|(_, e)| &*e.heading);
        let header = ["Dataset", "Family", "Semi-metric", "a"].into_iter().chain(headings);
        let mut table = Table::new(format!("Members and accuracy of the {name} ensembles"), header);
        table.rows = all.iter().flat_map(|findings| block(findings, name)).collect();
        let reading = match first.outcome.protocol {
            Protocol::Paper => {
                "Inner accuracy as each weak learner is added, in bold where it stays. Outer accuracy \
                                in italics, in bold for the ensemble with the best inner accuracy."
            }
            Protocol::Nested => {
                "The number of outer folds in which each weak learner is a member. Outer accuracy in italics."
            }
        };
        let legend = "RF: random forest; GB: gradient boosting; LC: linear combination; LR: logistic regression. \
                      Type I takes the measures as semi-metrics, type II as covariates. a is the derivative.";
        table.notes = [vec![reading.to_owned(), legend.to_owned()], caveats(all)].concat();
        table
    };
    first.ensembles().map(|(_, ensemble)| owner(ensemble)).unique().map(table).collect()
}

/// One dataset's rows of Table 3.
fn block(findings: &Findings, name: &str) -> Vec<Vec<Cell>> {
    let ensembles =
        findings.ensembles().filter(|(_, ensemble)| owner(ensemble) == name).collect_vec();
    let row = |start: Vec<Cell>, cell: &dyn Fn(usize, &EnsembleModel) -> Cell| {
        [
            cells![""],
            start,
            ensembles.iter().map(|&(position, ensemble)| cell(position, ensemble)).collect(),
        ]
        .concat()
    };
    let is_shown = |&weak: &usize| match findings.outcome.protocol {
        Protocol::Paper => ensembles.iter().any(|(_, ensemble)| ensemble.pool.contains(&weak)),
        Protocol::Nested => {
            ensembles.iter().any(|&(position, _)| findings.times_kept(position, weak) > 0)
        }
    };
    let member = |weak: usize| {
        let mut start = findings.describe(weak);
        if findings.experiment.weak[weak].name != name {
            start[1] =
                format!("{} ({})", start[1].printed(), findings.experiment.weak[weak].name).into();
        }
        row(start, &|position, ensemble| match findings.times_kept(position, weak) {
            _ if !ensemble.pool.contains(&weak) => "–".into(),
            kept if findings.is_paper() => {
                Cell::from(findings.inner_accuracy(position, weak)).bold(kept > 0)
            }
            kept => kept.into(),
        })
    };
    let mut rows = findings.ranking().into_iter().filter(is_shown).map(member).collect_vec();
    let is_selected =
        |position| findings.is_paper() && findings.outcome.choices[0].selected == position;
    rows.push(row(cells!["", "outer accuracy", ""], &|position, ensemble| {
        Cell::from(findings.accuracy(&ensemble.id)).italic().bold(is_selected(position))
    }));
    if findings.nested.is_some() {
        let nested = |ensemble: &EnsembleModel| {
            findings.nested_scores(&ensemble.id).map(|scores| scores.accuracy())
        };
        rows.push(row(cells!["", "nested protocol", ""], &|_, ensemble| {
            Cell::from(nested(ensemble)).italic()
        }));
    }
    rows.push(row(cells!["baseline", "majority class", ""], &|_, _| {
        findings.accuracy(MAJORITY).into()
    }));
    rows[0][0] = findings.title.as_str().into();
    rows
}

/// Table 3 with one row for each ensemble and weak learner that it tried.
pub fn table3_records(all: &[Findings]) -> Table {
    let header = [
        "dataset",
        "ensemble",
        "weak_learner",
        "inner_accuracy",
        "times_kept",
        "outer_accuracy",
        "nested_accuracy",
        "majority_accuracy",
    ];
    let mut table = Table::new("", header);
    for findings in all {
        for (position, EnsembleModel { id, .. }) in findings.ensembles() {
            let steps = || findings.selections(position).flat_map(|selection| &selection.0);
            let tried = findings
                .ranking()
                .into_iter()
                .filter(|weak| steps().any(|step| step.members.contains(weak)));
            for weak in tried.map(Some).pad_using(1, |_| None) {
                table.rows.push(cells![
                    &*findings.title,
                    &**id,
                    weak.map(|weak| &*findings.experiment.weak[weak].id),
                    weak.and_then(|weak| findings.inner_accuracy(position, weak)),
                    weak.map(|weak| findings.times_kept(position, weak)),
                    findings.accuracy(id),
                    findings.nested_scores(id).map(|scores| scores.accuracy()),
                    findings.accuracy(MAJORITY),
                ]);
            }
        }
    }
    table
}
