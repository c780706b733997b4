//! A `[[dataset]]` of the spec, read and prepared.

mod areas;
mod check;
mod convert;
mod copies;
mod covariates;
mod download;
mod labels;
mod personalise;
mod prepare;
mod reuse;
mod settings;
mod source;
mod survey;

use std::collections::HashSet;
use std::path::Path;

use ndarray::{Array3, ArrayView3, Axis};
use rayon::prelude::*;

use crate::curve::{self, Frame, Observations, PositiveSide, Repairs};
use crate::data::limits;
use crate::error::list;
use crate::metric::Areas;
use crate::numeric::stats::median;
use crate::work::Work;
use crate::{Error, Result};
pub use convert::Conversion;
use covariates::Coding;
pub use labels::Labels;
use personalise::Personaliser;
pub(crate) use prepare::{FASTEST_SAMPLING, SLOWEST_SAMPLING};
use prepare::{Prepared, Sifted};
pub use reuse::Preparation;
pub use settings::{DatasetSettings, JoinSettings, Kind, Personalise};
pub use source::FileDigest;
pub use survey::{SurveyData, each_log};

/// The number of steps, unless the spec or a shared even grid says otherwise.
pub(crate) const DEFAULT_STEPS: usize = 101;
/// The most steps that curves get for the sake of their detail.
const MOST_DETAILED_STEPS: usize = 1000;

/// What a command needs of a dataset besides curves and measures.
#[derive(Debug, Clone, Copy, Default)]
pub struct Needs<'a> {
    /// Whether to read labels. Trials without one are then excluded.
    pub labels: bool,
    /// The column that fixes the outer folds.
    pub fold_column: Option<&'a str>,
    /// The highest derivative that a semi-metric looks at.
    pub derivative: usize,
    /// Whether long curves keep about as many steps as they have samples, unless the spec sets `steps`.
    pub keeps_detail: bool,
    /// Whether to leave out the items of a survey that the uncertainty model gives no score.
    pub answered_only: bool,
    /// Whether to leave out the participants who have too few trials to compare within.
    pub peers: bool,
    /// The side on which deviations are positive.
    pub positive_side: PositiveSide,
}

/// What is known of a trial besides its curve.
#[derive(Debug, Clone, Default)]
pub struct Row {
    /// Unique in the dataset.
    pub id: String,
    /// Who made the trial.
    pub participant: Option<String>,
    /// What was shown.
    pub stimulus: Option<String>,
    /// The class.
    pub label: Option<String>,
    /// The outer fold that the data assigns.
    pub fold: Option<String>,
    /// The earlier row that has the same samples. Copies are looked for where labels are read.
    pub copy_of: Option<usize>,
}

/// A trial that was left out.
#[derive(Debug, Clone)]
pub struct Exclusion {
    /// The trial's id.
    pub id: String,
    /// Why it was left out.
    pub reason: String,
}

/// Trials that are ready for semi-metrics and learners.
#[derive(Debug, Clone)]
pub struct Dataset {
    /// The trials: those of the training file, then those of the test file.
    pub rows: Vec<Row>,
    /// Their curves and measures.
    pub observations: Observations,
    /// Their measures before personalisation.
    pub raw_measures: Frame,
    /// Their covariates, with an indicator column for each value of one that is text.
    pub covariates: Frame,
    /// The areas of interest, if the spec or the data gives any.
    pub areas: Option<Areas>,
    /// The trials that were left out.
    pub exclusions: Vec<Exclusion>,
    /// What cleaning changed.
    pub repairs: Repairs,
    /// The files that were read.
    pub files: Vec<FileDigest>,
    /// If the trials are a survey's items: the whole survey, rated or not.
    pub survey: Option<SurveyData>,
    preparation: Preparation,
}

impl Dataset {
    /// Reads and prepares the data. Paths in `settings` are relative to `folder`.
    pub fn load(
        settings: &DatasetSettings,
        folder: &Path,
        needs: Needs,
        work: &Work,
    ) -> Result<Self> {
        Self::prepare(source::read(settings, folder, needs, work)?, settings, needs, None)
    }

    /// Reads new data, and prepares it as the `known` data was, so that nothing is fitted on it.
    pub(crate) fn load_like(
        settings: &DatasetSettings,
        needs: Needs,
        known: &Preparation,
        conversion: &Conversion,
        work: &Work,
    ) -> Result<Self> {
        let mut source = source::read(settings, Path::new(""), needs, work)?;
        conversion.apply(&mut source.parts[0], settings)?;
        Self::prepare(source, settings, needs, Some(known))
    }

    /// Curves on one even grid, given as trials by steps by channels.
    pub(crate) fn from_curves(
        curves: ArrayView3<f64>,
        labels: Option<&[String]>,
        settings: &DatasetSettings,
        needs: Needs,
        known: Option<&Preparation>,
    ) -> Result<Self> {
        let settings =
            DatasetSettings { label: Some(crate::data::TS_LABEL.to_owned()), ..settings.clone() };
        let source = source::Source {
            parts: vec![crate::data::Trials::from_curves(curves, labels)?],
            files: Vec::new(),
            survey: None,
        };
        Self::prepare(source, &settings, needs, known)
    }

    fn prepare(
        source: source::Source,
        settings: &DatasetSettings,
        needs: Needs,
        known: Option<&Preparation>,
    ) -> Result<Self> {
        let source::Source { parts, files, survey } = source;
        let channels = known.map_or(&parts[0].channels, |known| &known.channels).clone();
        if let Some(other) = parts.iter().find(|part| part.channels != channels) {
            let expected = list(&channels);
            let found = list(&other.channels);
            return Err(Error::input(format!(
                "the training data has the channels {expected}, but this has {found}"
            ))
            .key("test_path"));
        }
        let sift = |(part, trials)| {
            let needs = Needs { fold_column: needs.fold_column.filter(|_| part == 0), ..needs };
            prepare::sift(trials, settings, needs)
        };
        let mut parts: Vec<Sifted> =
            parts.into_iter().enumerate().map(sift).collect::<Result<_>>()?;
        parts[0].exclusions.splice(..0, survey.iter().flat_map(|survey| survey.exclusions.clone()));
        if let [training, test] = &mut parts[..] {
            tell_ids_apart(training, test);
            if needs.labels {
                copies::exclude_from_training(training, test);
            }
        }
        let personaliser = known.map_or_else(
            || Personaliser::fit(settings.personalise.as_ref(), &parts[0]),
            |known| known.personaliser.clone(),
        );
        for (part, key) in parts.iter_mut().zip([settings.source_key(), "test_path"]) {
            if needs.peers
                || matches!(settings.personalise, Some(Personalise::WithinParticipant {}))
            {
                part.exclude_lone_trials();
            }
            personaliser.apply(settings.personalise.as_ref(), part);
            part.require_trials().map_err(|error| error.key(key))?;
        }
        let training_rows = parts[0].trials.len();
        let Sifted { mut trials, exclusions, repairs, measures, .. } =
            parts.into_iter().reduce(Sifted::append).expect("there is a training file");
        if needs.labels {
            copies::mark(&mut trials);
        }
        let training = &trials[..training_rows];
        let frame = |values: fn(&Prepared) -> &Vec<f64>| {
            Frame::from_rows(measures.clone(), &trials.iter().map(values).collect::<Vec<_>>())
        };
        let coding = known.map_or_else(
            || Coding::fit(&settings.covariates, training),
            |known| known.coding.require_seen(training).map(|()| known.coding.clone()),
        )?;
        let steps = known
            .map(|known| known.steps)
            .or(settings.steps)
            .unwrap_or_else(|| default_steps(settings.kind, needs, training));
        limits::STEPS.check(steps).map_err(|error| error.help("set `steps`").key("steps"))?;
        let observations = Observations {
            derivatives: normalise(&trials, settings.kind, steps, needs.derivative)?,
            channels: channels.clone(),
            durations: trials.iter().map(|trial| trial.curve.duration()).collect(),
            measures: frame(|trial| &trial.personalised),
            participants: number_participants(&trials),
            training_rows,
        };
        Ok(Self {
            observations,
            raw_measures: frame(|trial| &trial.measures),
            covariates: coding.apply(&trials)?,
            preparation: Preparation { channels, steps, personaliser, coding },
            areas: areas::resolve(settings, training)?,
            rows: trials.into_iter().map(|trial| trial.row).collect(),
            exclusions,
            repairs,
            files,
            survey,
        })
    }

    /// The number of participants; 0 if they are not named.
    pub fn participants(&self) -> usize {
        self.rows.iter().filter_map(|row| row.participant.as_ref()).collect::<HashSet<_>>().len()
    }

    /// The number of trials that repeat an earlier one.
    pub fn copies(&self) -> usize {
        self.rows.iter().filter(|row| row.copy_of.is_some()).count()
    }

    /// Whether the last rows come from a test file.
    pub fn has_test_file(&self) -> bool {
        self.observations.training_rows < self.rows.len()
    }
}

/// Puts `test/` before the test file's ids until none repeats an id of the training file.
fn tell_ids_apart(training: &mut Sifted, test: &mut Sifted) {
    let taken: HashSet<String> = training.ids().map(|id| id.clone()).collect();
    while test.ids().any(|id| taken.contains(id)) {
        test.ids().for_each(|id| id.insert_str(0, "test/"));
    }
}

fn number_participants(trials: &[Prepared]) -> Option<Vec<usize>> {
    let mut names = crate::data::events::Names::default();
    trials
        .iter()
        .map(|trial| Some(names.number(trial.row.participant.as_ref()?) as usize))
        .collect()
}

fn default_steps(kind: Kind, needs: Needs, training: &[Prepared]) -> usize {
    let first = &training[0].curve;
    let shared = || training.iter().all(|trial| trial.curve.times == first.times);
    let keeps_grid = kind == Kind::Curves && curve::has_even_grid(first) && shared();
    match median(training.iter().map(|trial| trial.curve.samples() as f64)) {
        _ if keeps_grid => first.samples(),
        Some(typical) if needs.keeps_detail => {
            (typical as usize).clamp(DEFAULT_STEPS, MOST_DETAILED_STEPS)
        }
        _ => DEFAULT_STEPS,
    }
}

fn normalise(
    trials: &[Prepared],
    kind: Kind,
    steps: usize,
    highest: usize,
) -> Result<Vec<Array3<f64>>> {
    const CHUNK: usize = 256;
    let shape = (trials.len(), steps, trials[0].curve.channels.len());
    let bytes =
        [shape.0, shape.1, shape.2, highest + 1, 8].map(|size| size as f64).iter().product();
    crate::memory::require(bytes, "lower `steps`").map_err(|error| error.key("steps"))?;
    let mut derivatives = vec![Array3::zeros(shape); highest + 1];
    let one = |trial: &Prepared| {
        let curve = &trial.curve;
        let is_on_grid =
            kind == Kind::Curves && curve.samples() == steps && curve::has_even_grid(curve);
        curve::normalise(curve, (!is_on_grid).then_some(steps), highest)
    };
    for (chunk, trials) in trials.chunks(CHUNK).enumerate() {
        let normalised: Vec<_> = trials.par_iter().map(one).collect();
        for (at, orders) in normalised.iter().enumerate() {
            if !orders.iter().flatten().all(|value| value.abs() <= limits::MAGNITUDE) {
                let message = "a derivative is too large, because samples are too close in time";
                return Err(Error::input(message).at(&trials[at].whereabouts));
            }
            for (all, one) in derivatives.iter_mut().zip(orders) {
                all.index_axis_mut(Axis(0), chunk * CHUNK + at).assign(one);
            }
        }
    }
    Ok(derivatives)
}
