//! A model to keep: a classifier, and how its data was read and prepared.

mod file;
mod ranges;

use std::path::Path;

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use crate::curve::PositiveSide;
use crate::curve::personalise::FEWEST_TRIALS;
use crate::dataset::{
    Conversion, Dataset, DatasetSettings, Exclusion, JoinSettings, Needs, Preparation,
};
use crate::evaluate::{Classifier, Prediction, Predictor};
use crate::work::Work;
use crate::{Error, Result};
pub use file::is_model;
use ranges::Ranges;

/// What `train` saves. It holds the training curves and their labels, but no ids and no paths.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct SavedModel {
    /// The names of the classes.
    pub classes: Vec<String>,
    /// Whether it learnt from simulated data.
    pub simulated: bool,
    settings: DatasetSettings,
    preparation: Preparation,
    classifier: Classifier,
    #[serde(default = "positive_side_before_format_3")]
    positive_side: PositiveSide,
    /// Before format 3 there are none, and they are taken from the training curves.
    #[serde(default)]
    ranges: Option<Ranges>,
}

fn positive_side_before_format_3() -> PositiveSide {
    PositiveSide::HigherY
}

impl SavedModel {
    /// Joins a classifier to the way in which its dataset was made.
    pub fn new(
        classifier: Classifier,
        classes: Vec<String>,
        settings: &DatasetSettings,
        dataset: &Dataset,
    ) -> Result<Self> {
        if let Some(own) =
            classifier.metrics().find(|metric| metric.family == crate::metric::Family::Own)
        {
            return Err(Error::input(format!(
                "`{}` is not built in, so a model cannot measure new trials with it",
                own.id
            ))
            .help("leave it out of the spec"));
        }
        let simulated = settings.simulate.is_some();
        let uses_covariates = classifier.takes_covariates();
        let (settings, preparation) = dataset.for_new_data(settings, uses_covariates);
        let positive_side = PositiveSide::default();
        let covariates = uses_covariates.then_some(&dataset.covariates);
        let ranges = Some(Ranges::of(&dataset.observations, covariates));
        Ok(Self { classes, simulated, settings, preparation, classifier, positive_side, ranges })
    }

    /// The classifier.
    pub fn classifier(&self) -> &Classifier {
        &self.classifier
    }

    /// Writes the model file.
    pub fn save(&self, path: &Path) -> Result<()> {
        file::write(path, self)
    }

    /// Reads a model file, and readies it for prediction. A default model then scores each trial by itself.
    pub fn load(path: &Path) -> Result<LoadedModel> {
        let model = file::read::<Self>(path)?;
        Self { classifier: model.classifier.alone(), ..model }.into_loaded()
    }

    /// The same, for a model that uses each participant's other trials where there are enough.
    pub fn load_within_participant(path: &Path) -> Result<LoadedModel> {
        file::read::<Self>(path)?.into_loaded()
    }

    /// Readies the model for prediction.
    pub fn into_loaded(self) -> Result<LoadedModel> {
        let Self { classes, simulated, settings, preparation, classifier, positive_side, ranges } =
            self;
        Ok(LoadedModel {
            classes,
            simulated,
            settings,
            preparation,
            positive_side,
            ranges: ranges.unwrap_or_else(|| Ranges::of(classifier.training(), None)),
            predictor: classifier.into_predictor()?,
        })
    }
}

/// A model that is ready for new data.
pub struct LoadedModel {
    /// The names of the classes.
    pub classes: Vec<String>,
    /// Whether it learnt from simulated data.
    pub simulated: bool,
    settings: DatasetSettings,
    preparation: Preparation,
    positive_side: PositiveSide,
    ranges: Ranges,
    predictor: Predictor,
}

/// The predictions for new data.
#[derive(Debug, Clone)]
pub struct Scored {
    /// Each scored trial's id, and its row in `prediction`.
    pub rows: Vec<(String, usize)>,
    /// The probabilities.
    pub prediction: Prediction,
    /// The trials that have no score.
    pub unscored: Vec<Exclusion>,
}

impl LoadedModel {
    /// The classifier.
    pub fn classifier(&self) -> &Classifier {
        self.predictor.classifier()
    }

    /// Predicts a file, or a pattern of files, that is laid out like the training data. `join` is
    /// the second table, if covariates came from one.
    pub fn predict(&self, data: &str, join: Option<&str>, work: &Work) -> Result<Scored> {
        self.predict_converted(data, join, &Conversion::default(), work)
    }

    /// The same for data in other units. Data that is far outside what the model saw is refused; if
    /// only some participants are, they get no score.
    pub fn predict_converted(
        &self,
        data: &str,
        join: Option<&str>,
        conversion: &Conversion,
        work: &Work,
    ) -> Result<Scored> {
        let mut settings = conversion
            .settings(DatasetSettings { path: Some(data.to_owned()), ..self.settings.clone() })?;
        settings.join = settings
            .join
            .zip(join)
            .map(|(own, path)| JoinSettings { path: path.to_owned(), ..own });
        let dataset =
            Dataset::load_like(&settings, self.needs(), &self.preparation, conversion, work)?;
        let objections = self.objections(&dataset).map_err(|error| error.at(data))?;
        self.score(dataset, objections)
    }

    /// Predicts curves that are given as trials by steps by channels.
    pub fn predict_curves(&self, curves: ndarray::ArrayView3<f64>) -> Result<Scored> {
        let dataset = Dataset::from_curves(
            curves,
            None,
            &self.settings,
            self.needs(),
            Some(&self.preparation),
        )?;
        self.score(dataset, vec![None; curves.dim().0])
    }

    fn needs(&self) -> Needs<'static> {
        let derivative =
            self.classifier().metrics().filter_map(|metric| metric.derivative).max().unwrap_or(0);
        Needs {
            derivative,
            answered_only: true,
            positive_side: self.positive_side,
            ..Needs::default()
        }
    }

    /// For each trial, why it can have no score.
    fn objections(&self, dataset: &Dataset) -> Result<Vec<Option<String>>> {
        let trials = &dataset.observations;
        let comparison = self.ranges.beside(trials, &dataset.covariates);
        let all = (0..trials.rows()).collect_vec();
        if let Some(stray) = comparison.stray(&all) {
            return Err(stray.refusal(&self.settings));
        }
        let requires_peers = self.classifier().requires_peers();
        let lone = |has_peers: bool| {
            (requires_peers && !has_peers)
                .then(|| format!("the participant has fewer than {FEWEST_TRIALS} trials"))
        };
        let mut objections = trials.has_peers().into_iter().map(lone).collect_vec();
        let participant = |&row: &usize| trials.participants.as_ref().map_or(row, |all| all[row]);
        for rows in all.into_iter().into_group_map_by(participant).into_values() {
            if let Some(stray) = comparison.stray(&rows) {
                rows.iter().for_each(|&row| objections[row] = Some(stray.describe(&self.settings)));
            }
        }
        Ok(objections)
    }

    fn score(&self, dataset: Dataset, objections: Vec<Option<String>>) -> Result<Scored> {
        let mut scored = Scored {
            rows: Vec::new(),
            prediction: self.predictor.predict(&dataset.observations, &dataset.covariates)?,
            unscored: dataset.exclusions,
        };
        for (position, (row, objection)) in dataset.rows.into_iter().zip(objections).enumerate() {
            match objection {
                Some(reason) => scored.unscored.push(Exclusion { id: row.id, reason }),
                None => scored.rows.push((row.id, position)),
            }
        }
        Ok(scored)
    }
}
