//! A model file, and the data files that it scores.

use std::fs::File;
use std::io::BufReader;
use std::path::Path;

pub use curvestack_core::Scored;
use curvestack_core::internal::SCALE_KEY;
use curvestack_core::{Model, Scoring};

use crate::files::unreadable;
use crate::source::{Conversion, NewData, Source};
use crate::work::Work;
use crate::{Error, Result};

/// What `train` saves, ready to score files.
pub struct SavedModel {
    model: Model,
    scoring: Scoring,
}

impl SavedModel {
    /// Reads a model file. A default model then scores each trial by itself.
    pub fn load(path: &Path) -> Result<Self> {
        Self::open(path, Scoring { within_participant: false, explain: true })
    }

    /// The same, for a model that uses each participant's other trials where there are enough.
    pub fn load_within_participant(path: &Path) -> Result<Self> {
        Self::open(path, Scoring { within_participant: true, explain: true })
    }

    pub(crate) fn open(path: &Path, scoring: Scoring) -> Result<Self> {
        let file = File::open(path).map_err(|cause| unreadable(path, cause))?;
        let model =
            Model::read(BufReader::with_capacity(1 << 16, file), scoring.within_participant);
        let model = model.map_err(|error| error.at(format!("cannot read {}", path.display())))?;
        Ok(Self { model, scoring })
    }

    /// The model, which also scores trials in memory.
    pub fn model(&self) -> &Model {
        &self.model
    }

    /// Predicts a file, or a pattern of files, that is laid out like the training data. `join` is
    /// the second table, if covariates came from one.
    pub fn predict(&self, data: &str, join: Option<&str>, work: &Work) -> Result<Scored> {
        self.predict_converted(data, join, &Conversion::default(), work)
    }

    /// The same for data in other units.
    pub(crate) fn predict_converted(
        &self,
        data: &str,
        join: Option<&str>,
        conversion: &Conversion,
        work: &Work,
    ) -> Result<Scored> {
        let source = Source::of_model(&self.model, self.scoring, data, join)?;
        let mut trials = NewData::read(source, conversion, work)?;
        let scored = self.model.predict_from(&mut trials, self.scoring, &work.context);
        scored.map_err(|error| with_way_to_convert(error, data))
    }
}

/// Names the option that states the unit, if the error is about one.
fn with_way_to_convert(error: Error, data: &str) -> Error {
    let help = match error.key_path() {
        [key] if key == "time_unit" => {
            "state the unit with --time-unit: s, ms, us or ns".to_owned()
        }
        [key, column] if key == SCALE_KEY => {
            format!("if it is in another unit, convert it with --scale {column}=FACTOR")
        }
        _ => return error,
    };
    error.help(help).at(data)
}
