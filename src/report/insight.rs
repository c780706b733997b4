//! Tables of how sure the scores are, and of what the classifier used.

use curvestack_core::Score;
use curvestack_core::internal::{Choice, Design};

use super::table::cells;
use super::{Findings, Table};

/// `intervals.csv`.
pub fn intervals(findings: &Findings) -> Table {
    let mut table = Table::new("95% intervals", ["model", "score", "value", "low", "high"]);
    for (model, intervals) in &findings.comparisons.intervals {
        table.rows.extend(intervals.iter().map(|(score, interval)| {
            cells![&**model, score.names().0, interval.value, interval.low, interval.high]
        }));
    }
    table
}

/// `comparisons.csv`.
pub fn comparisons(findings: &Findings) -> Table {
    let mut table = Table::new(
        "Paired differences",
        ["model", "against", "score", "difference", "low", "high", "p", "p_holm"],
    );
    for one in &findings.comparisons.differences {
        let [model, against] = &one.models;
        let interval = one.interval;
        table.rows.push(cells![
            &**model,
            &**against,
            one.score.names().0,
            interval.value,
            interval.low,
            interval.high,
            one.p,
            one.corrected_p
        ]);
    }
    table
}

/// `permutation_test.csv`, if the test was made.
pub fn permutation_test(findings: &Findings) -> Option<Table> {
    let mut table = Table::new(
        "Permutation test of the whole procedure",
        ["score", "p", "permutations", "shuffled"],
    );
    let test = findings.permutations.as_ref()?;
    table.rows = Score::ALL
        .iter()
        .map(|score| (score, test.p_values.get(score).copied()))
        .map(|(score, p)| cells![score.names().0, p, test.count, test.shuffling.name()])
        .collect();
    Some(table)
}

/// `importance.csv`.
pub fn importance(findings: &Findings, classes: &[String]) -> Table {
    let mut table = Table::new(
        "Permutation importance",
        ["kind", "name", "class", "brier_increase", "accuracy_drop"],
    );
    for one in &findings.outcome.insight.importance {
        table.rows.push(cells![
            one.input.name(),
            &*one.name,
            one.class.map(|class| &*classes[class]),
            one.brier_increase,
            one.accuracy_drop
        ]);
    }
    table
}

/// `weights.csv`: the linear ensembles' weights in each fold.
pub fn weights(findings: &Findings, design: &Design) -> Table {
    let experiment = &findings.experiment;
    let mut table = Table::new("Linear weights", ["model", "seed", "fold", "member", "weight"]);
    for (ensemble, problem, weights) in &findings.outcome.insight.weights {
        let (seed, fold) = design.problems[*problem].identity;
        let members =
            &Choice::of(&findings.outcome.choices, *problem).selections[*ensemble].best().members;
        table.rows.extend(members.iter().zip(weights).map(|(&member, &weight)| {
            cells![
                &*experiment.ensembles[*ensemble].id,
                seed.to_string(),
                &*design.folds[fold as usize],
                &*experiment.weak[member].id,
                weight
            ]
        }));
    }
    table
}

/// `selection.csv`: in how many folds each ensemble was `selected`, and each weak learner in it.
pub fn selection(findings: &Findings, folds: usize) -> Table {
    let experiment = &findings.experiment;
    let mut table = Table::new(
        "How often each model was selected",
        ["model", "role", "times_selected", "folds"],
    );
    let count = |holds: &dyn Fn(&Choice) -> bool| {
        (0..folds).filter(|&fold| holds(Choice::of(&findings.outcome.choices, fold))).count()
    };
    for (at, ensemble) in experiment.ensembles.iter().enumerate() {
        table.rows.push(cells![
            &*ensemble.id,
            "ensemble",
            count(&|choice| choice.selected == at),
            folds
        ]);
    }
    for (at, weak) in experiment.weak.iter().enumerate() {
        table.rows.push(cells![
            &*weak.id,
            "weak",
            count(&|choice| choice.selections[choice.selected].best().members.contains(&at)),
            folds
        ]);
    }
    table
}
