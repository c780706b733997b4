//! Tables 1 to 6 of the uncertainty paper, and the shares of uncertain items.

use std::io::{self, Write};

use curvestack_core::Score;
use curvestack_core::internal::{MAJORITY, extremes, median};
use curvestack_core::results::{Interval, Outcome};
use itertools::Itertools;

use super::table::cells;
use super::{Cell, CsvWriter, Table};
use crate::survey::{Agreement, Domain, FEATURES, Survey, Validation};
use crate::survey::{Share, UNCERTAINTY, Uncertainty};

/// Table 1, with the count of each correction below it.
pub fn validation(validation: &Validation) -> Table {
    let mut table = Table::new("Validation of the logs", ["result", "output"]);
    table.rows = vec![
        cells!["# original subjects", validation.original_subjects],
        cells!["# subjects", validation.subjects],
        cells!["# touch screen", validation.touch_screens],
        cells!["% files without samples", validation.logs_with_losses],
        cells!["% lost samples", validation.lost_samples],
        cells!["% concatenated files", validation.concatenated],
        cells!["# events", validation.events],
    ];
    table.rows.extend(
        validation.corrections.described().map(|(count, what)| cells![format!("# {what}"), count]),
    );
    table
}

/// Table 2, 3 or 4: each feature's range, and its median over participants.
pub fn features(survey: &Survey, domain: Domain) -> Table {
    let title = match domain {
        Domain::Spatial => "Spatial features",
        Domain::Temporal => "Temporal features",
        _ => "Micro-behaviours",
    };
    let mut table = Table::new(title, ["feature", "unit", "median", "minimum", "maximum"]);
    let values = |column: &String| {
        survey
            .participant_features
            .column(column)
            .into_iter()
            .flatten()
            .copied()
            .filter(|v| v.is_finite())
            .collect_vec()
    };
    for feature in FEATURES.iter().filter(|feature| feature.domain == domain) {
        // A vector's columns are its mean, SD, minimum and maximum.
        let columns = feature.columns();
        let (low, high) = extremes(columns.iter().rev().take(2).flat_map(values));
        table.rows.push(cells![feature.name, feature.unit, median(values(&columns[0])), low, high]);
    }
    table.notes.push(
        "The median is over participants, of their means where a feature has many values."
            .to_owned(),
    );
    table
}

/// Table 5.
pub fn coefficients(model: &Uncertainty) -> Table {
    let mut table = Table::new("Coefficients of the uncertainty model", ["feature", "coefficient"]);
    table.rows = model.coefficients.iter().map(|(name, slope)| cells![&**name, *slope]).collect();
    table.rows.push(cells!["(intercept)", model.intercept]);
    let note = "Log odds of uncertainty per standard deviation, fitted on all rated items. A name that ends in _z is the \
                z-score within the participant. Features that were dropped for their correlation are not listed.";
    table.notes.push(note.to_owned());
    table
}

/// Table 6.
pub fn performance(outcome: &Outcome, agreement: Option<Agreement>) -> Table {
    let scores = [Score::Sensitivity, Score::Specificity, Score::Accuracy, Score::F1];
    let mut table = Table::new(
        "Held-out performance of the uncertainty model",
        ["model"].into_iter().chain(scores.map(|s| s.names().0)),
    );
    for model in [UNCERTAINTY, MAJORITY].iter().filter_map(|id| outcome.model(id)) {
        table.rows.push(
            [cells![&*model.id], scores.map(|score| Cell::from(model.scores.get(score))).to_vec()]
                .concat(),
        );
    }
    table.notes.extend(agreement.map(describe_agreement));
    table
}

/// The raters' agreement in words.
pub fn describe_agreement(
    Agreement { raters, rated, labelled, pairs_agreeing, alpha }: Agreement,
) -> String {
    let pairs =
        pairs_agreeing.map(|share| format!(" Pairs of raters agree on {:.0}%", 100.0 * share));
    let alpha =
        alpha.map_or(String::new(), |alpha| format!("; Krippendorff's alpha is {alpha:.2}"));
    format!(
        "Raters: {raters}. Of {rated} rated items, {labelled} have a label.{}",
        pairs.map_or(String::new(), |pairs| pairs + &alpha + ".")
    )
}

/// `agreement.csv`.
pub fn agreement(agreement: Agreement) -> Table {
    let mut table = Table::new("", ["raters", "rated", "labelled", "pairs_agreeing", "alpha"]);
    table.rows.push(cells![
        agreement.raters,
        agreement.rated,
        agreement.labelled,
        agreement.pairs_agreeing,
        agreement.alpha
    ]);
    table
}

/// The raw and the corrected share of uncertain answers for each of some participants or items.
pub fn shares(unit: &str, names: &[String], shares: &[Share]) -> Table {
    let header = [
        unit,
        "scored",
        "uncertain",
        "share",
        "share_low",
        "share_high",
        "corrected",
        "corrected_low",
        "corrected_high",
    ];
    let mut table = Table::new(format!("Share of uncertain answers by {unit}"), header);
    let interval = |interval: Option<Interval>| {
        cells![interval.map(|i| i.value), interval.map(|i| i.low), interval.map(|i| i.high)]
    };
    let row = |(name, share): (&String, &Share)| {
        [
            cells![&**name, share.scored, share.flagged],
            interval(share.raw),
            interval(share.corrected),
        ]
        .concat()
    };
    table.rows = names.iter().zip(shares).map(row).collect();
    table
}

/// The ten questions with the largest share of uncertain answers.
pub fn most_uncertain(title: &str, survey: &Survey, model: &Uncertainty) -> Table {
    let raw = |share: &Share| share.raw.map_or(0.0, |raw| raw.value);
    let top = survey
        .items
        .iter()
        .cloned()
        .zip(model.by_item.iter().copied())
        .sorted_by(|a, b| raw(&b.1).total_cmp(&raw(&a.1)));
    let (names, top): (Vec<_>, Vec<_>) = top.take(10).unzip();
    let unscored = model.probabilities.iter().filter(|p| p.is_none()).count();
    let notes = vec![format!(
        "Intervals are 95% bootstrap intervals. {unscored} of {} items have no score.",
        model.probabilities.len()
    )];
    Table {
        title: format!("{title}: the questions with the most uncertain answers"),
        notes,
        ..shares("item", &names, &top)
    }
}

/// `uncertainty.csv`: the model's verdict on every item.
pub fn scored_items(sink: impl Write, survey: &Survey, model: &Uncertainty) -> io::Result<()> {
    let mut writer = CsvWriter::new(sink, &["participant", "item", "p_uncertain", "unscored"])?;
    for (row, probability) in survey.rows.iter().zip(&model.probabilities) {
        survey.names(row).iter().try_for_each(|name| writer.text(name))?;
        writer.number(probability.unwrap_or(f64::NAN))?;
        writer.text(row.unscored.unwrap_or(""))?;
        writer.end_row()?;
    }
    writer.finish()
}
