//! What a rater sees of one participant's dealings with one item.

use std::collections::BTreeMap;

use itertools::Itertools;
use serde::Serialize;

use crate::data::events::{Action, Event, Log};

/// Time spent on other items is cut to this many milliseconds.
const ABSENCE: f64 = 500.0;

/// It goes to the browser without the participant's name.
#[derive(Serialize)]
pub struct Replay {
    #[serde(skip)]
    pub participant: String,
    pub item: String,
    /// The time, the position, and 1 for a press.
    samples: Vec<[f32; 4]>,
    /// The edges of each option along x and y; the item's own stand under the empty name.
    layout: BTreeMap<String, [[f64; 2]; 2]>,
}

impl Replay {
    /// A replay for each item that was answered.
    pub fn all(log: Log) -> Vec<Self> {
        let by_item = log
            .events
            .iter()
            .enumerate()
            .filter_map(|(at, event)| Some((event.item?, (at, event))))
            .into_group_map();
        let answered = by_item
            .into_iter()
            .filter(|(_, events)| events.iter().any(|(_, event)| event.is_answer()));
        answered
            .map(|(item, events)| Self::of(&log, &log.items.all[item as usize], &events))
            .collect()
    }

    fn of(log: &Log, item: &str, events: &[(usize, &Event)]) -> Self {
        let mut samples = Vec::new();
        let mut time = 0.0;
        let mut last = events[0];
        // Where no layout was recorded, an option stands where the pointer met it.
        let mut layout = BTreeMap::<String, [[f64; 2]; 2]>::new();
        for &(at, event) in events {
            let gap = event.time - last.1.time;
            (time, last) =
                (time + if at > last.0 + 1 { gap.min(ABSENCE) } else { gap }, (at, event));
            samples.push(
                [time, event.at[0], event.at[1], f64::from(event.action == Action::Press)]
                    .map(|value| value as f32),
            );
            let name = event.option.map_or("", |option| &log.options.all[option as usize]);
            let edges = layout.entry(name.to_owned()).or_insert(event.at.map(|value| [value; 2]));
            *edges = [0, 1].map(|axis| {
                [edges[axis][0].min(event.at[axis]), edges[axis][1].max(event.at[axis])]
            });
        }
        layout.extend(
            log.rectangles
                .iter()
                .filter(|own| own.item == item)
                .map(|own| (own.option.clone(), own.edges)),
        );
        Self { participant: log.participant.clone(), item: item.to_owned(), samples, layout }
    }
}
