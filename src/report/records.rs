//! The CSV files that have a row for each trial.

use std::io::{self, Write};

use curvestack_core::internal::{Case, Design, Scorer, first_best};
use curvestack_core::results::Outcome;
use curvestack_core::{Exclusion, Frame, Row, Scored, Target};
use itertools::izip;

use super::CsvWriter;

/// `predictions.csv`: every model's prediction for each held-out row.
pub fn predictions(
    sink: impl Write,
    outcome: &Outcome,
    design: &Design,
    rows: &[Row],
    target: &Target,
) -> io::Result<()> {
    let fixed = ["model", "seed", "fold", "id", "truth", "predicted"].map(str::to_owned);
    let header: Vec<String> = fixed
        .into_iter()
        .chain(target.classes().iter().map(|class| format!("p_{class}")))
        .collect();
    let mut writer = CsvWriter::new(sink, &header)?;
    let scorer = Scorer::new(design, target);
    for model in &outcome.models {
        for (position, (problem, probabilities)) in
            design.problems.iter().zip(&model.probabilities).enumerate()
        {
            let seed = problem.identity.0.to_string();
            let fold = &design.folds[problem.identity.1 as usize];
            let cases = scorer.cases(&model.id, probabilities, position);
            for (Case { row, predicted, .. }, probabilities) in izip!(cases, probabilities.rows()) {
                let truth = &target.classes()[target.of_rows()[row]];
                let predicted = &target.classes()[predicted];
                [&model.id, &seed, fold, &rows[row].id, truth, predicted]
                    .iter()
                    .try_for_each(|text| writer.text(text))?;
                probabilities.iter().try_for_each(|&p| writer.number(p))?;
                writer.end_row()?;
            }
        }
    }
    writer.finish()
}

/// What `predict` prints. A trial without a score has empty cells. The votes of `members` follow.
pub fn scored(
    sink: impl Write,
    scored: &Scored,
    classes: &[String],
    members: &[&str],
) -> io::Result<()> {
    let sources =
        [String::new()].into_iter().chain(members.iter().map(|member| format!("{member}:")));
    let columns =
        itertools::iproduct!(sources, classes).map(|(source, class)| format!("{source}p_{class}"));
    let header: Vec<String> =
        ["id", "predicted"].map(str::to_owned).into_iter().chain(columns).collect();
    let mut writer = CsvWriter::new(sink, &header)?;
    let prediction = &scored.prediction;
    for (row, id) in scored.ids.iter().enumerate() {
        writer.text(id)?;
        writer.text(
            &classes[first_best(prediction.probabilities.row(row).iter().copied())
                .expect("there are classes")],
        )?;
        let all = [&prediction.probabilities]
            .into_iter()
            .chain(prediction.votes.iter().take(members.len()));
        all.flat_map(|probabilities| probabilities.row(row)).try_for_each(|&p| writer.number(p))?;
        writer.end_row()?;
    }
    for Exclusion { id, .. } in &scored.unscored {
        (0..header.len()).try_for_each(|column| writer.text(if column == 0 { id } else { "" }))?;
        writer.end_row()?;
    }
    writer.finish()
}

/// `exclusions.csv`.
pub fn exclusions(sink: impl Write, exclusions: &[Exclusion]) -> io::Result<()> {
    let mut writer = CsvWriter::new(sink, &["id", "reason"])?;
    for Exclusion { id, reason, .. } in exclusions {
        writer.text(id)?;
        writer.text(&reason.to_string())?;
        writer.end_row()?;
    }
    writer.finish()
}

/// A frame of numbers, with some columns of text before it.
pub fn frame<const KEYS: usize>(
    sink: impl Write,
    key_names: [&str; KEYS],
    keys: impl IntoIterator<Item = [impl AsRef<str>; KEYS]>,
    frame: &Frame,
) -> io::Result<()> {
    let header: Vec<&str> =
        key_names.into_iter().chain(frame.names.iter().map(String::as_str)).collect();
    let mut writer = CsvWriter::new(sink, &header)?;
    for (keys, values) in keys.into_iter().zip(frame.values.rows()) {
        keys.iter().try_for_each(|key| writer.text(key.as_ref()))?;
        values.iter().try_for_each(|&value| writer.number(value))?;
        writer.end_row()?;
    }
    writer.finish()
}
