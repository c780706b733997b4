//! Event tables in the long layout: a row for each event, with its item and option.

use std::collections::HashMap;
use std::path::PathBuf;

use itertools::Itertools;
use rayon::prelude::*;

#[cfg(feature = "collect")]
use super::Rectangle;
use super::{Action, Event, Log, Names, Recorder};
use crate::data::table::{Table, loosely};
use crate::data::{Column, Request, is_missing, limits};
use crate::files::unreadable;
use crate::{Error, Result};

/// Finished logs wait until they hold this many events, and are then analysed on all cores.
const BATCH_EVENTS: usize = 200_000;

/// The columns of an event table besides the time and the position.
#[derive(Debug, Clone)]
pub struct EventColumns {
    /// Who made the event.
    pub participant: Column,
    /// The item under the pointer.
    pub item: Column,
    /// The option under the pointer.
    pub option: Column,
    /// What happened. By default `event` or `type`.
    pub event: Option<Column>,
    /// What tells page loads apart. By default `visit` or `page`, if there is one.
    pub page: Option<Column>,
}

/// What a name in the event column stands for.
#[derive(Clone, Copy, PartialEq)]
enum Meaning {
    Known(Action),
    /// A press, unless the log has real ones, which a click only repeats.
    Click,
    Other,
}

fn meaning(name: &str) -> Meaning {
    let name = loosely(name);
    match name.trim_start_matches("mouse").trim_start_matches("pointer") {
        "move" | "moved" | "positionchanged" | "0" => Meaning::Known(Action::Move),
        "press" | "down" | "1" | "2" | "3" => Meaning::Known(Action::Press),
        "release" | "up" | "4" | "5" | "6" => Meaning::Known(Action::Release),
        "scroll" | "wheel" => Meaning::Known(Action::Scroll),
        "click" => Meaning::Click,
        _ => Meaning::Other,
    }
}

/// One participant's rows, in any order.
#[derive(Default)]
pub struct Rows {
    log: Log,
    kinds: Names,
    pages: Names,
    rows: Vec<(u32, Event)>,
}

impl Rows {
    /// No rows yet.
    pub fn of(participant: &str) -> Self {
        Self {
            log: Log { participant: participant.to_owned(), ..Log::default() },
            ..Self::default()
        }
    }

    /// Adds a row, given its event, page, item and option as text.
    pub fn push(&mut self, [kind, page, item, option]: [&str; 4], time: f64, at: [f64; 2]) {
        let item = (!is_missing(item)).then(|| self.log.items.number(item));
        let option =
            (item.is_some() && !is_missing(option)).then(|| self.log.options.number(option));
        let event =
            Event { time, at, action: Action::Move, page: self.pages.number(page), item, option };
        self.rows.push((self.kinds.number(kind), event));
    }

    /// Adds a part of the pages' layout.
    #[cfg(feature = "collect")]
    pub fn place(&mut self, rectangle: Rectangle) {
        self.log.rectangles.push(rectangle);
    }

    /// Counts events that were numbered, but never arrived.
    #[cfg(feature = "collect")]
    pub fn lose(&mut self, count: usize) {
        self.log.corrections.lost_samples += count;
    }

    /// The clean log. Pages on one clock go by time; pages with a clock each, by their first row.
    pub fn into_log(mut self) -> Log {
        let mut spans = vec![(f64::INFINITY, f64::NEG_INFINITY); self.pages.all.len()];
        let mut latest = vec![f64::NEG_INFINITY; spans.len()];
        for (_, Event { time, page, .. }) in
            self.rows.iter().filter(|(_, event)| !event.time.is_nan())
        {
            let span = &mut spans[*page as usize];
            let latest = &mut latest[*page as usize];
            self.log.corrections.reordered_lines += usize::from(time < latest);
            (*span, *latest) = ((span.0.min(*time), span.1.max(*time)), *time);
        }
        spans.sort_by(|a, b| a.0.total_cmp(&b.0));
        let is_one_clock =
            spans.iter().tuple_windows().all(|(a, b)| a.1 <= b.0) || spans[0].0 > 1e11;
        let page = |event: &Event| if is_one_clock { 0 } else { event.page };
        self.rows.sort_by(|(_, a), (_, b)| page(a).cmp(&page(b)).then(a.time.total_cmp(&b.time)));

        let meanings = self.kinds.all.iter().map(|name| meaning(name)).collect_vec();
        let has_presses = meanings.contains(&Meaning::Known(Action::Press));
        let mut recorder = Recorder::new(self.log);
        for (kind, event) in self.rows {
            match meanings[kind as usize] {
                Meaning::Known(action) => recorder.record(Event { action, ..event }),
                Meaning::Click if !has_presses => {
                    recorder.record(Event { action: Action::Press, ..event })
                }
                _ => recorder.ignore(true),
            }
        }
        recorder.log
    }
}

/// Reads the files, and hands each participant's log to `analyse`.
///
/// A first pass counts each participant's rows, so that a log is let go as soon as it is whole.
pub fn read<T: Send>(
    files: &[PathBuf],
    request: &Request,
    columns: &EventColumns,
    analyse: impl Fn(Log) -> T + Sync,
) -> Result<Vec<T>> {
    let mut participants = Names::default();
    let mut rows_left: Vec<usize> = Vec::new();
    for file in files {
        let mut table = Table::open(file, request)?;
        let participant = table.find(&columns.participant)?;
        while table.advance()? {
            let name = table.row.cell(participant);
            if name.is_empty() {
                return Err(Error::input("the participant is empty")
                    .at(&table.row.place)
                    .key("participant"));
            }
            let number = participants.number(name) as usize;
            rows_left.resize(participants.all.len(), 0);
            rows_left[number] += 1;
            limits::EVENTS.check(rows_left[number]).map_err(|error| error.at(&table.row.place))?;
        }
    }
    let mut open = HashMap::<u32, Rows>::new();
    let mut whole = Vec::<Rows>::new();
    let mut analysed = Vec::new();
    let mut flush = |whole: &mut Vec<Rows>| {
        analysed.par_extend(whole.par_drain(..).map(|rows| analyse(rows.into_log())))
    };
    for file in files {
        let mut table = Table::open(file, request)?;
        let (time, position) = request.sample_columns(&table)?;
        let participant = table.find(&columns.participant)?;
        let texts = columns.find_texts(&table)?;
        while table.advance()? {
            let Table { row, numbers, .. } = &mut table;
            let mut values = || {
                Ok((
                    numbers.time(row.cell(time.expect("checked")))?,
                    [numbers.parse(row.cell(position[0]))?, numbers.parse(row.cell(position[1]))?],
                ))
            };
            let (time, at) = values().map_err(|error: Error| error.at(&row.place))?;
            let number = participants.number(row.cell(participant));
            let left = rows_left.get_mut(number as usize).filter(|left| **left > 0);
            let left = left.ok_or_else(|| unreadable(file, "it changed while it was read"))?;
            let rows = open.entry(number).or_insert_with(|| Rows::of(row.cell(participant)));
            rows.push(texts.map(|column| column.map_or("", |column| row.cell(column))), time, at);
            *left -= 1;
            if *left == 0 {
                whole.extend(open.remove(&number));
                if whole.iter().map(|rows| rows.rows.len().max(1000)).sum::<usize>() > BATCH_EVENTS
                {
                    flush(&mut whole);
                }
            }
        }
    }
    flush(&mut whole);
    Ok(analysed)
}

impl EventColumns {
    /// The positions of the event, the page, the item and the option.
    fn find_texts(&self, table: &Table) -> Result<[Option<usize>; 4]> {
        let either = |key, [first, second]: [&str; 2]| {
            let find = |name: &str| table.find(&Column { key, name: name.to_owned() });
            find(first).or_else(|error| find(second).map_err(|_| error))
        };
        let event = self
            .event
            .as_ref()
            .map_or_else(|| either("event", ["event", "type"]), |column| table.find(column))?;
        let page = self.page.as_ref().map(|column| table.find(column)).transpose()?;
        let page = page.or_else(|| either("page", ["visit", "page"]).ok());
        Ok([Some(event), page, Some(table.find(&self.item)?), Some(table.find(&self.option)?)])
    }
}
