//! A survey's logs and ratings, and its items as trials.

use std::path::Path;
use std::sync::Arc;

use itertools::Itertools;

use super::source::{self, FileDigest};
use super::{DatasetSettings, Exclusion, Needs, prepare};
use crate::data::events::ratings::{self, CERTAIN, UNCERTAIN};
use crate::data::events::table::{self, EventColumns};
use crate::data::events::{Damage, Log, limesurvey};
use crate::data::{self, Column, Layout, Place, Trial, Trials};
use crate::numeric::stats::median;
use crate::survey::{Agreement, Respondent, Survey, Verdicts};
use crate::work::Work;
use crate::{Error, Result};

/// The columns of a survey's trials. The participant's features follow them.
pub const COLUMNS: [&str; 3] = ["participant", "item", "rating"];

/// A survey, read and analysed.
#[derive(Debug, Clone)]
pub struct SurveyData {
    /// The features.
    pub survey: Survey,
    /// How far the raters agree, if ratings were read.
    pub agreement: Option<Agreement>,
    /// Damaged files, and participants who were set aside.
    pub exclusions: Vec<Exclusion>,
    /// The files that were read.
    pub files: Vec<FileDigest>,
}

/// Hands each participant's log to `visit`. Answers also with the damage, and the files read.
pub fn each_log<T: Send>(
    settings: &DatasetSettings,
    folder: &Path,
    work: &Work,
    visit: impl Fn(Log) -> T + Sync,
) -> Result<(Vec<T>, Vec<Damage>, Vec<FileDigest>)> {
    if let Some(simulation) = &settings.simulate {
        return Ok((simulation.logs(visit), Vec::new(), Vec::new()));
    }
    let (pattern, files) = source::main_files(settings, folder, work)?;
    let column =
        |key: &'static str, name: &Option<String>| name.clone().map(|name| Column { key, name });
    let or_its_key =
        |key: &'static str, name| column(key, name).unwrap_or(Column { key, name: key.to_owned() });
    let (visited, damage) = match settings.layout {
        Some(Layout::Limesurvey) => limesurvey::read(&files, visit),
        #[cfg(feature = "collect")]
        Some(Layout::Collector) => (data::collected::logs(&files, visit)?, Vec::new()),
        _ => {
            let columns = EventColumns {
                participant: or_its_key("participant", &settings.participant),
                item: or_its_key("item", &settings.item),
                option: or_its_key("option", &settings.option),
                event: column("event", &settings.event),
                page: column("page", &settings.page),
            };
            let request = source::request(settings, Needs::default())?;
            let texts =
                vec![columns.participant.clone(), columns.item.clone(), columns.option.clone()];
            let request = data::Request {
                time: request.time.clone(),
                channels: request.channels.clone(),
                table: request.table.clone(),
                ..request.only(texts)
            };
            (table::read(&files, &request, &columns, visit)?, Vec::new())
        }
    };
    Ok((visited, damage, vec![FileDigest::of(&pattern, &files)]))
}

impl SurveyData {
    /// Reads the logs for their features alone.
    pub fn load(settings: &DatasetSettings, folder: &Path, work: &Work) -> Result<Self> {
        Self::read(settings, folder, work, &|_, _| false)
    }

    fn read(
        settings: &DatasetSettings,
        folder: &Path,
        work: &Work,
        keeps_curve: &(dyn Fn(&str, &str) -> bool + Sync),
    ) -> Result<Self> {
        let order = settings.items.iter().map(|item| item.0.clone()).collect_vec();
        let thresholds = settings.thresholds.unwrap_or_default();
        let (respondents, damage, files) = each_log(settings, folder, work, |log| {
            Respondent::of(log, &order, &thresholds, keeps_curve)
        })?;
        if settings.layout == Some(Layout::Long) {
            prepare::check_time_unit(
                median(respondents.iter().filter_map(|respondent| respondent.interval)),
                settings,
            )?;
        }
        let survey = Survey::of(respondents, &order, settings.options.as_ref(), &thresholds)?;
        let damaged =
            damage.into_iter().map(|Damage { file, reason }| Exclusion { id: file, reason });
        let unfit = survey
            .set_aside
            .iter()
            .map(|(id, reason)| Exclusion { id: id.clone(), reason: (*reason).to_owned() });
        Ok(Self { exclusions: damaged.chain(unfit).collect(), survey, agreement: None, files })
    }

    /// Reads the logs, and makes a trial of each item; if labels are needed, of each labelled one.
    pub(super) fn with_trials(
        settings: &DatasetSettings,
        folder: &Path,
        needs: Needs,
        work: &Work,
    ) -> Result<(Self, Trials)> {
        let rated = needs.labels.then(|| read_ratings(settings, folder)).transpose()?;
        let label = |participant: &str, item: &str| {
            Some(*rated.as_ref()?.0.labels.get(&(participant.to_owned(), item.to_owned()))?)
        };
        let mut data = Self::read(settings, folder, work, &|participant, item| {
            !needs.labels || label(participant, item).is_some()
        })?;
        let place = Place {
            file: Arc::from(Path::new(settings.path.as_deref().unwrap_or("the simulated survey"))),
            line: 1,
        };
        let curves = data.survey.rows.iter_mut().map(|row| row.curve.take()).collect_vec();
        let survey = &data.survey;
        let mut trials = Vec::new();
        let mut found = std::collections::BTreeSet::new();
        for (position, curve) in curves.into_iter().enumerate() {
            let (Some(curve), row) = (curve, &survey.rows[position]) else { continue };
            let [participant, item] = survey.names(row);
            let id = format!("{participant}/{item}");
            let label = label(participant, item);
            found.insert((participant, item));
            if let Some(reason) = row
                .unscored
                .filter(|_| needs.labels || needs.answered_only)
                .or((label == Some(None)).then_some("no two raters agree"))
            {
                data.exclusions.push(Exclusion { id, reason: reason.to_owned() });
                continue;
            }
            let rating = label
                .flatten()
                .map_or("", |is_uncertain| if is_uncertain { UNCERTAIN } else { CERTAIN });
            let own = survey.participant_features.values.row(row.participant);
            let cells = [participant, item, rating]
                .map(str::to_owned)
                .into_iter()
                .chain(own.iter().map(f64::to_string));
            let measures = survey.item_features.values.row(position).to_vec();
            trials
                .push(Trial { measures, ..Trial::new(id, place.clone(), cells.collect(), *curve) });
        }
        if let Some((verdicts, files)) = rated {
            let unseen = verdicts
                .labels
                .keys()
                .filter(|(participant, item)| !found.contains(&(participant, item)));
            let reason = "rated, but not in the logs";
            data.exclusions.extend(unseen.map(|(participant, item)| Exclusion {
                id: format!("{participant}/{item}"),
                reason: reason.to_owned(),
            }));
            data.agreement = Some(verdicts.agreement);
            data.files.extend(files);
        }
        let columns = COLUMNS
            .map(str::to_owned)
            .into_iter()
            .chain(survey.participant_features.names.clone())
            .collect();
        let trials = Trials {
            channels: vec!["x".to_owned(), "y".to_owned()],
            columns,
            measures: survey.item_features.names.clone(),
            trials,
        };
        Ok((data, trials))
    }
}

fn read_ratings(
    settings: &DatasetSettings,
    folder: &Path,
) -> Result<(Verdicts, Option<FileDigest>)> {
    match (&settings.ratings, &settings.simulate) {
        (Some(pattern), _) => {
            let files = data::files(folder, pattern).map_err(|error| error.key("ratings"))?;
            let ratings = ratings::read(&files, &source::request(settings, Needs::default())?)?;
            Ok((Verdicts::of(&ratings), Some(FileDigest::of(pattern, &files))))
        }
        (None, Some(simulation)) => Ok((Verdicts::of(&simulation.ratings()), None)),
        (None, None) => Err(Error::input("`ratings` is missing")
            .help("name a table with the columns participant, item, rater and rating; `features` needs none")
            .key("ratings")),
    }
}
