//! What a model keeps of a dataset, so that new data is prepared in the same way.

use serde::{Deserialize, Serialize};

use super::covariates::Coding;
use super::personalise::Personaliser;
use super::{Dataset, DatasetSettings, JoinSettings, Kind};
use crate::data::{Layout, loosely};
use crate::lenient::Text;
use crate::survey::OptionCounts;

/// What preparation learnt from the training trials.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Preparation {
    pub(super) channels: Vec<String>,
    pub(super) steps: usize,
    pub(super) personaliser: Personaliser,
    pub(super) coding: Coding,
}

impl Dataset {
    /// The settings and the preparation for new data. They name no file and no participant, and
    /// leave nothing to be inferred from who else is in the new data.
    pub(crate) fn for_new_data(
        &self,
        settings: &DatasetSettings,
        uses_covariates: bool,
    ) -> (DatasetSettings, Preparation) {
        let mut new = settings.clone();
        let mut preparation = self.preparation.clone();
        (new.path, new.url, new.sha256, new.test_path, new.ratings, new.simulate, new.areas) =
            Default::default();
        new.join = new.join.map(|join| JoinSettings { path: String::new(), table: None, ..join });
        // The model's ranges tell a wrong unit more surely than the sampling rate does.
        new.time_unit.get_or_insert_default();
        if settings.simulate.is_some() {
            new.layout = Some(Layout::Long);
            new.time = Some("t".to_owned());
            new.channels =
                Some(super::settings::Channels::Columns(vec!["x".to_owned(), "y".to_owned()]));
            new.id = if new.kind == Kind::Survey {
                Vec::new()
            } else {
                vec!["participant".to_owned(), "question".to_owned()]
            };
        }
        let sole_id = settings.id.first().filter(|_| settings.id.len() == 1).map(String::as_str);
        let unfiltered = [settings.participant_column(), settings.label_column(), sole_id]
            .map(|column| column.map(loosely));
        for filter in [&mut new.keep, &mut new.drop] {
            filter.retain(|column, _| !unfiltered.contains(&Some(loosely(column))));
        }
        if !uses_covariates {
            (new.covariates, preparation.coding) = Default::default();
        }
        if let Some(survey) = self.survey.as_ref().map(|data| &data.survey) {
            let mut counts = survey.option_counts.clone();
            counts.insert(
                OptionCounts::OTHERS.to_owned(),
                counts.values().copied().max().unwrap_or(1),
            );
            new.options = Some(if let Some(all @ OptionCounts::All(_)) = new.options {
                all
            } else {
                OptionCounts::Each(counts)
            });
            // A participant's features are per item of the survey.
            if !new.covariates.is_empty() {
                new.items = survey.items.iter().cloned().map(Text).collect();
            }
        }
        (new, preparation)
    }
}
