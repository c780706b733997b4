//! A simulated survey, for want of the papers' data.
//!
//! The numbers here describe behaviour (reading speed, Fitts's law, window sizes). None was
//! fitted to a published score.

mod hand;
mod question;

use std::path::Path;
use std::sync::Arc;

use rayon::prelude::*;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Result;
use crate::data::{Place, Trial, Trials};
use crate::error::require;
use crate::numeric::random::stream;
use hand::Habits;
pub use question::Question;

const MOST_RESPONDENTS: usize = 250_000;

const COLUMNS: [&str; 10] = [
    "participant",
    "question",
    "condition",
    "position",
    "window_width",
    "window_height",
    "left",
    "right",
    "top",
    "bottom",
];

/// Simulated respondents who answer three baseline questions and one that is made difficult for
/// a random half of them.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Simulation {
    /// The question that comes in an easy and a difficult version.
    pub question: Question,
    /// The number of respondents.
    pub respondents: usize,
    /// Another seed gives other respondents.
    #[serde(default = "first_seed")]
    pub seed: u64,
}

fn first_seed() -> u64 {
    1
}

impl Simulation {
    pub(crate) fn check(&self) -> Result<()> {
        let message = format!("simulate 1 to {MOST_RESPONDENTS} respondents");
        require((1..=MOST_RESPONDENTS).contains(&self.respondents), "respondents", message)
    }

    /// One trial for each respondent and question, with times counted from the page's load.
    pub fn trials(&self) -> Trials {
        let place = Place { file: Arc::from(Path::new("the simulated survey")), line: 1 };
        let respondent = |number: usize| {
            let habits = Habits::draw(&mut stream(&("habits", self.seed, number as u64)));
            let place = place.clone();
            question::pages(self.question).into_iter().map(move |page| {
                let mut rng = stream(&("page", self.seed, number as u64, page.name));
                let answer = page.answer(&habits, &mut rng);
                let mut cells = vec![
                    format!("simulated-{number}"),
                    page.name.to_owned(),
                    answer.condition.to_owned(),
                    (answer.position + 1).to_string(),
                ];
                cells.extend(habits.window.iter().chain(&answer.edges).map(f64::to_string));
                let id = format!("{}/{}", cells[0], cells[1]);
                Trial { id, place: place.clone(), cells, curve: answer.path }
            })
        };
        Trials {
            channels: vec!["x".to_owned(), "y".to_owned()],
            columns: COLUMNS.map(str::to_owned).to_vec(),
            trials: (1..self.respondents + 1).into_par_iter().flat_map_iter(respondent).collect(),
        }
    }
}
