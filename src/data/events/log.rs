//! One participant's pointer events, and their cleaning.

use std::collections::HashMap;
use std::ops::AddAssign;

/// What the pointer did.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Action {
    /// It moved.
    Move,
    /// A button went down.
    Press,
    /// A button came up.
    Release,
    /// The page scrolled under it.
    Scroll,
}

/// One row of a log.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Event {
    /// Milliseconds.
    pub time: f64,
    /// Page coordinates.
    pub at: [f64; 2],
    /// What the pointer did.
    pub action: Action,
    /// Counts the pages that were loaded.
    pub page: u32,
    /// The item under the pointer, among the log's items.
    pub item: Option<u32>,
    /// The option under the pointer, among the log's options.
    pub option: Option<u32>,
}

impl Event {
    /// Whether it is a press on an option.
    pub fn is_answer(&self) -> bool {
        self.action == Action::Press && self.option.is_some()
    }
}

/// Names, numbered in the order in which they were met.
#[derive(Debug, Clone, Default)]
pub struct Names {
    /// The names.
    pub all: Vec<String>,
    numbers: HashMap<String, u32>,
    last: u32,
}

impl Names {
    /// The number of a name.
    pub fn number(&mut self, name: &str) -> u32 {
        if self.all.get(self.last as usize).is_none_or(|last| last != name) {
            self.last = self.numbers.get(name).copied().unwrap_or_else(|| {
                self.all.push(name.to_owned());
                self.numbers.insert(name.to_owned(), self.all.len() as u32 - 1);
                self.all.len() as u32 - 1
            });
        }
        self.last
    }
}

/// How often each of the paper's seven corrections was made, and what else was amiss.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Corrections {
    /// Lines that ran on from the one before.
    pub joined_lines: usize,
    /// Lines that stood after a later one.
    pub reordered_lines: usize,
    /// Files that have no counter, and so were read in their own order.
    pub files_without_counter: usize,
    /// Files that continue a participant's earlier one.
    pub concatenated_files: usize,
    /// Moves to where the pointer already was.
    pub repeated_positions: usize,
    /// Moves that a later one with the same timestamp replaced.
    pub repeated_timestamps: usize,
    /// Rows without a time or a position.
    pub rows_without_value: usize,
    /// Rows that are no move, press, release or scroll.
    pub other_events: usize,
    /// Counters that never appear.
    pub lost_samples: usize,
}

impl Corrections {
    /// Each count with its description, the paper's seven first.
    pub fn described(&self) -> [(usize, &'static str); 9] {
        [
            (self.joined_lines, "joined lines split"),
            (self.reordered_lines, "lines put in order"),
            (self.files_without_counter, "files without a counter"),
            (self.concatenated_files, "files concatenated"),
            (self.repeated_positions, "repeated positions removed"),
            (self.repeated_timestamps, "repeated timestamps removed"),
            (self.rows_without_value, "lines with NaN removed"),
            (self.other_events, "other events ignored"),
            (self.lost_samples, "samples lost"),
        ]
    }
}

impl AddAssign for Corrections {
    fn add_assign(&mut self, other: Self) {
        self.joined_lines += other.joined_lines;
        self.reordered_lines += other.reordered_lines;
        self.files_without_counter += other.files_without_counter;
        self.concatenated_files += other.concatenated_files;
        self.repeated_positions += other.repeated_positions;
        self.repeated_timestamps += other.repeated_timestamps;
        self.rows_without_value += other.rows_without_value;
        self.other_events += other.other_events;
        self.lost_samples += other.lost_samples;
    }
}

/// Where an item, or one of its options, stood on the page.
#[derive(Debug, Clone, PartialEq)]
pub struct Rectangle {
    /// The item.
    pub item: String,
    /// The option; empty for the whole item.
    pub option: String,
    /// The edges along x and along y.
    pub edges: [[f64; 2]; 2],
}

/// One participant's events, clean and in order.
#[derive(Debug, Clone, Default)]
pub struct Log {
    /// The participant.
    pub participant: String,
    /// The events. Their times never fall.
    pub events: Vec<Event>,
    /// The items that the events name.
    pub items: Names,
    /// The options that the events name.
    pub options: Names,
    /// The layout of the pages, where it was recorded.
    #[cfg_attr(not(feature = "collect"), expect(dead_code, reason = "replays show them"))]
    pub rectangles: Vec<Rectangle>,
    /// The rows that were recorded, before cleaning.
    pub recorded: usize,
    /// What cleaning changed.
    pub corrections: Corrections,
}

/// Makes a clean [`Log`] from events that arrive in order.
#[derive(Debug, Default)]
pub struct Recorder {
    /// The log so far.
    pub log: Log,
    /// What is added to the current page's times, so that they follow the last page's.
    shift: f64,
}

impl Recorder {
    /// Goes on with a log that has no events yet.
    pub fn new(log: Log) -> Self {
        Self { log, shift: 0.0 }
    }

    /// Counts a row that is no event of the pointer.
    pub fn ignore(&mut self, has_values: bool) {
        let Log { recorded, corrections, .. } = &mut self.log;
        *recorded += 1;
        *if has_values {
            &mut corrections.other_events
        } else {
            &mut corrections.rows_without_value
        } += 1;
    }

    /// Takes in an event. A press is never removed: without a position or time, it has the last.
    pub fn record(&mut self, mut event: Event) {
        let last = self.log.events.last().copied();
        let lacks_position = event.at.iter().any(|value| value.is_nan());
        if lacks_position || event.time.is_nan() {
            let Some(last) = last.filter(|_| event.action != Action::Move) else {
                return self.ignore(false);
            };
            event.at = if lacks_position { last.at } else { event.at };
        }
        let Log { events, recorded, corrections, .. } = &mut self.log;
        *recorded += 1;
        let Some(last) = last else { return events.push(event) };
        if event.page != last.page {
            self.shift = (last.time - event.time).max(0.0);
        }
        event.time = (event.time + self.shift).max(last.time);
        let follows_move =
            [event.action, last.action] == [Action::Move; 2] && event.page == last.page;
        if follows_move && event.at == last.at {
            corrections.repeated_positions += 1;
        } else if follows_move && event.time == last.time {
            corrections.repeated_timestamps += 1;
            *events.last_mut().expect("there is a last") = event;
        } else {
            events.push(event);
        }
    }
}
