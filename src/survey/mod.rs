//! Web surveys: from event logs to the features of Cepeda et al., *Knowledge extraction from
//! pointer movements and its application to detect uncertainty*.

mod behaviours;
mod catalogue;
mod items;
mod motion;
mod ratings;
mod respondent;
mod settings;
mod simulate;
mod spline;
mod study;
mod summary;
mod visits;

pub use catalogue::{Domain, FEATURES, Feature};
pub use items::{ITEM_FEATURES, model_features};
pub use ratings::{Agreement, Verdicts};
pub use respondent::Respondent;
pub use settings::{OptionCounts, Thresholds};
pub use simulate::{Question, Simulation};
pub use study::{ItemRow, Survey, Validation};
