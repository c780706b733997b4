//! The main table: baselines, ensembles and `selected`.

use curvestack_core::internal::SELECTED_ALONE;
use curvestack_core::results::{ModelResult, Role, Scores};
use curvestack_core::{SELECTED, Score};

use super::table::cells;
use super::{Cell, Findings, Table, caveats};

/// The baselines first, then the ensembles. Weak learners are left to Table 2.
fn models(findings: &Findings) -> Vec<&ModelResult> {
    let of = |role| findings.outcome.models.iter().filter(move |model| model.role == role);
    of(Role::Baseline).chain(of(Role::Ensemble)).collect()
}

/// The main table, for a page that gives the caveats above it.
pub(super) fn without_caveats(findings: &Findings) -> Table {
    let header = ["Model"].into_iter().chain(Score::ALL.map(|score| score.names().1));
    let header = header.chain(findings.nested.as_ref().map(|_| "Nested accuracy"));
    let mut table = Table::new(format!("{}: {}", findings.title, findings.description), header);
    for model in models(findings) {
        let name = if model.role == Role::Baseline {
            format!("{} (baseline)", model.id)
        } else {
            model.id.clone()
        };
        let mut row = cells![name];
        row.extend(Score::ALL.map(|score| Cell::from(model.scores.get(score))));
        row.extend(findings.nested_scores(&model.id).map(|scores| scores.accuracy().into()));
        table.rows.push(row.into_iter().map(|cell| cell.bold(model.id == SELECTED)).collect());
    }
    table.notes.push(match &findings.positive {
        Some(class) => format!("Sensitivity, specificity and F1 are for the class {class}."),
        None => "AUC, sensitivity, specificity and F1 are means of each class against the rest."
            .to_owned(),
    });
    table.notes.push(findings.scope.clone());
    if findings.outcome.model(SELECTED_ALONE).is_some() {
        table.notes.push(format!("{SELECTED_ALONE} looks at one trial at a time; the others also at the participant's other trials."));
    }
    let undefined =
        findings.outcome.model(SELECTED).map_or(0, |model| model.scores.undefined_folds);
    if undefined > 0 {
        table
            .notes
            .push(format!("The AUC leaves out {undefined} folds whose trials are of one class."));
    }
    table
}

/// The main table of one dataset, to stand by itself.
pub fn table(findings: &Findings) -> Table {
    let mut table = without_caveats(findings);
    table.notes.extend(caveats([findings]));
    table
}

/// The main tables of all datasets as one list of records.
pub fn records(all: &[Findings]) -> Table {
    let mut table = Table::new("", ["dataset"]);
    table.header.extend(all.first().map(|findings| scores(findings).header).unwrap_or_default());
    for findings in all {
        let rows = models(findings)
            .into_iter()
            .map(|model| [cells![&*findings.title], score_row(findings, model)].concat());
        table.rows.extend(rows);
    }
    table
}

/// `scores.csv`: every model.
pub fn scores(findings: &Findings) -> Table {
    let names = Score::ALL.map(|score| score.names().0);
    let mut table = Table::new(
        "",
        ["model", "role"].into_iter().chain(names).chain(["pooled_auc", "undefined_folds"]),
    );
    table
        .header
        .extend(findings.nested.iter().flat_map(|_| names.map(|name| format!("nested_{name}"))));
    table.rows = findings.outcome.models.iter().map(|model| score_row(findings, model)).collect();
    table
}

fn score_row(findings: &Findings, ModelResult { id, role, scores, .. }: &ModelResult) -> Vec<Cell> {
    let means = |scores: &Scores| Score::ALL.map(|score| Cell::from(scores.get(score))).to_vec();
    let nested = findings.nested_scores(id).map(means).unwrap_or_default();
    [
        cells![&**id, role.name()],
        means(scores),
        cells![scores.pooled_auc, scores.undefined_folds],
        nested,
    ]
    .concat()
}
