//! The files that only a survey has.

use std::path::Path;

use super::job::count_changes;
use super::output::{Output, folder_of};
use crate::Result;
use crate::dataset::{DatasetSettings, SurveyData};
use crate::evaluate::{Outcome, Uncertainty};
use crate::report::{self, SIMULATED, Table, records, survey as tables};
use crate::spec::Plan;
use crate::survey::{Domain, ITEM_FEATURES};
use crate::work::Work;

/// Reads one of the plan's surveys without its ratings, and tells what was mended or left out.
pub fn load_survey(plan: &Plan, index: usize, work: &Work) -> Result<SurveyData> {
    let settings = &plan.spec().datasets[index];
    let data = work
        .context
        .timed("read", || SurveyData::load(settings, plan.folder(), work))
        .map_err(|error| plan.blame(index, error))?;
    work.progress.note(&describe(settings, &data));
    Ok(data)
}

/// A survey's size and its corrections, in words.
pub fn describe(
    settings: &DatasetSettings,
    SurveyData { survey, exclusions, .. }: &SurveyData,
) -> String {
    let size = format!(
        "{}: {} participants, {} items",
        settings.title(),
        survey.participants.len(),
        survey.items.len()
    );
    [vec![size], count_changes(exclusions, survey.validation.corrections.described())]
        .concat()
        .join("\n  ")
}

/// What `features` writes. The item features are a survey's measures.
pub fn write_features(data: &SurveyData, folder: &Path, output: &Output) -> Result<()> {
    let survey = &data.survey;
    let raw = survey.item_features.select(&ITEM_FEATURES.map(str::to_owned))?;
    let names = survey.rows.iter().map(|row| survey.names(row));
    let participants = survey.participants.iter().map(|name| [name]);
    output.write(folder.join("items.csv"), |file| {
        records::frame(file, ["participant", "item"], names.clone(), &raw)
    })?;
    output.write(folder.join("measures.csv"), |file| {
        records::frame(file, ["id"], names.map(|names| [names.join("/")]), &raw)
    })?;
    output.write(folder.join("participants.csv"), |file| {
        records::frame(file, ["participant"], participants, &survey.participant_features)
    })?;
    output.csv(folder.join("validation.csv"), &tables::validation(&survey.validation))?;
    output.write(folder.join("exclusions.csv"), |file| records::exclusions(file, &data.exclusions))
}

/// What `run` writes: the uncertainty paper's tables, and the model's verdicts.
pub fn write_findings(
    settings: &DatasetSettings,
    data: &SurveyData,
    outcome: &Outcome,
    model: &Uncertainty,
    output: &Output,
) -> Result<()> {
    let survey = &data.survey;
    let folder = folder_of(settings);
    let numbered = [
        tables::validation(&survey.validation),
        tables::features(survey, Domain::Spatial),
        tables::features(survey, Domain::Temporal),
        tables::features(survey, Domain::Behaviour),
        tables::coefficients(model),
        tables::performance(outcome, data.agreement),
    ];
    let records = |table: &Table| table.with_first_column("dataset", &settings.title());
    output.csv(folder.join("validation.csv"), &numbered[0])?;
    for (number, mut table) in (1..).zip(numbered) {
        table.title = format!("{}: {}", settings.title(), table.title);
        table.notes.extend(settings.simulate.as_ref().map(|_| SIMULATED.to_owned()));
        output.tables(
            &folder.join(format!("table{number}")),
            std::slice::from_ref(&table),
            &records(&table),
        )?;
    }
    output.csv(
        folder.join("by_participant.csv"),
        &records(&tables::shares("participant", &survey.participants, &model.by_participant)),
    )?;
    output.csv(
        folder.join("by_item.csv"),
        &records(&tables::shares("item", &survey.items, &model.by_item)),
    )?;
    data.agreement.iter().try_for_each(|&agreement| {
        output.csv(folder.join("agreement.csv"), &records(&tables::agreement(agreement)))
    })?;
    output.write(folder.join("uncertainty.csv"), |file| {
        report::survey::scored_items(file, survey, model)
    })
}
