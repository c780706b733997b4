//! A log as visits to items: zapps, interactions and abandons.

use curvestack_core::internal::mean;
use itertools::Itertools;

use super::Thresholds;
use crate::data::events::{Action, Event};

/// From the first row on an item to the first row elsewhere, or to the page's last row.
#[derive(Debug, Clone, Copy)]
pub struct Visit<'a> {
    pub item: usize,
    pub rows: &'a [Event],
    pub end: f64,
    pub is_zapp: bool,
}

impl<'a> Visit<'a> {
    pub fn start(&self) -> f64 {
        self.rows[0].time
    }

    pub fn seconds(&self) -> f64 {
        (self.end - self.start()) / 1000.0
    }

    /// The presses on an option.
    pub fn answers(&self) -> impl Iterator<Item = &'a Event> + use<'a> {
        self.rows.iter().filter(|row| row.is_answer())
    }

    /// Each row, with the seconds until the next.
    pub fn dwells(&self) -> impl Iterator<Item = (&'a Event, f64)> + use<'a> {
        let ends = self.rows[1..].iter().map(|row| row.time).chain([self.end]);
        self.rows.iter().zip(ends).map(|(row, end)| (row, (end - row.time) / 1000.0))
    }
}

/// Visits to one item that are neighbours once the zapps are gone.
#[derive(Debug, Clone)]
pub struct Interaction<'a> {
    pub item: usize,
    pub visits: Vec<Visit<'a>>,
    /// If so, only its answers count.
    pub is_abandon: bool,
}

impl<'a> Interaction<'a> {
    pub fn seconds(&self) -> f64 {
        self.visits.iter().map(Visit::seconds).sum()
    }

    pub fn answers(&self) -> impl Iterator<Item = &'a Event> {
        self.visits.iter().flat_map(Visit::answers)
    }
}

pub fn visits<'a>(events: &'a [Event], thresholds: &Thresholds) -> Vec<Visit<'a>> {
    let mut next = 0;
    let visit = |rows: &'a [Event]| {
        next += rows.len();
        let last = &rows[rows.len() - 1];
        let end = events.get(next).filter(|next| next.page == last.page).unwrap_or(last).time;
        let is_zapp = end - rows[0].time < thresholds.zapp_ms
            && rows.iter().all(|row| row.action != Action::Press);
        Some(Visit { item: last.item? as usize, rows, end, is_zapp })
    };
    events.chunk_by(|a, b| (a.item, a.page) == (b.item, b.page)).filter_map(visit).collect()
}

pub fn interactions<'a>(visits: &[Visit<'a>], thresholds: &Thresholds) -> Vec<Interaction<'a>> {
    let kept = visits.iter().copied().filter(|visit| !visit.is_zapp).collect_vec();
    let interaction = |visits: &[Visit<'a>]| Interaction {
        item: visits[0].item,
        visits: visits.to_vec(),
        is_abandon: false,
    };
    let mut all = kept.chunk_by(|a, b| a.item == b.item).map(interaction).collect_vec();
    let longest =
        thresholds.abandon_factor * mean(all.iter().map(Interaction::seconds)).unwrap_or(0.0);
    all.iter_mut().for_each(|interaction| interaction.is_abandon = interaction.seconds() > longest);
    all
}
