//! What the tracker sends.

use serde::Deserialize;

use crate::data::collected::Entry;
use curvestack_core::internal::Text;

/// The bytes of a request's body.
pub const BODY_BYTES: usize = 1 << 20;
/// The bytes of one text.
const FIELD_BYTES: usize = 200;
/// The size of a time or a coordinate.
const MAGNITUDE: f64 = 1e15;

/// Some events of one page load.
#[derive(Deserialize)]
pub struct Batch {
    pub participant: String,
    pub visit: String,
    pub page: Text,
    /// When the page load began, in milliseconds since 1970.
    pub began: Option<f64>,
    pub events: Vec<Entry>,
}

impl Batch {
    /// Reads a body, or says what is wrong with it.
    pub fn parse(body: &[u8]) -> Result<Self, String> {
        let batch: Self = serde_json::from_slice(body)
            .map_err(|cause| format!("this is no batch of events: {cause}"))?;
        batch.check().map(|()| batch)
    }

    fn check(&self) -> Result<(), String> {
        let names = [&self.participant, &self.visit, &self.page.0].map(String::as_str);
        let mut texts = self
            .events
            .iter()
            .flat_map(|event| event.texts().into_iter().chain([&*event.kind]))
            .chain(names);
        let mut numbers = self
            .events
            .iter()
            .flat_map(|event| [Some(event.t), event.x, event.y, event.width, event.height])
            .chain([self.began])
            .flatten();
        if names.iter().any(|name| name.trim().is_empty()) {
            Err("participant, visit and page must not be empty".to_owned())
        } else if texts.any(|text| text.len() > FIELD_BYTES || text.contains(char::is_control)) {
            Err(format!("a text has a control character, or more than {FIELD_BYTES} bytes"))
        } else if numbers.any(|number| number.abs() > MAGNITUDE) {
            Err(format!("a number is larger than {MAGNITUDE:e}"))
        } else {
            Ok(())
        }
    }
}
