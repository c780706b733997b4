//! Web surveys: from event logs to the features of Cepeda et al., *Knowledge extraction from
//! pointer movements and its application to detect uncertainty*.

mod behaviours;
mod catalogue;
mod items;
mod motion;
mod prevalence;
mod ratings;
pub mod recipe;
mod respondent;
mod settings;
mod simulate;
mod spline;
mod study;
mod summary;
mod uncertainty;
mod visits;

pub use catalogue::{Domain, FEATURES};
pub use items::{ITEM_FEATURES, model_features};
pub use prevalence::Share;
pub use ratings::{Agreement, Verdicts};
pub use recipe::UNCERTAINTY;
pub use respondent::Respondent;
pub use settings::{ITEM_COLUMNS, OptionCounts, SurveySettings, Thresholds};
pub use simulate::Simulation;
pub use study::{ItemRow, Survey, Validation};
pub use uncertainty::Uncertainty;
