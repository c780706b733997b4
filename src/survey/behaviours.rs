//! The micro-behaviours that span items (the paper's Table 4).

use itertools::Itertools;

use super::Thresholds;
use super::summary::Summary;
use super::visits::{Interaction, Visit};
use crate::data::events::{Action, Event};

/// Times are in seconds.
#[derive(Debug, Clone)]
pub struct Behaviours {
    /// For each stretch between two answers, how many items further the pointer went than both
    /// the furthest answer so far and the place it returned to.
    pub excursions: Vec<usize>,
    pub skipped_items: usize,
    pub zapps: usize,
    pub zapping_events: usize,
    pub items_zapped: usize,
    pub time_per_item: Summary,
    pub abandons: usize,
    pub abandon_time: f64,
    pub click_time: Summary,
    pub inter_item_interval: Summary,
    pub scrolls: usize,
}

impl Behaviours {
    /// `ranks` gives each item's place in the survey.
    pub fn of(
        events: &[Event],
        visits: &[Visit],
        interactions: &[Interaction],
        ranks: &[usize],
        thresholds: &Thresholds,
    ) -> Self {
        let zapping = visits.chunk_by(|a, b| a.is_zapp && b.is_zapp).filter(|run| run.len() > 1);
        let (abandons, kept): (Vec<_>, Vec<_>) =
            interactions.iter().partition(|interaction| interaction.is_abandon);
        let answered = visits
            .iter()
            .filter(|visit| visit.answers().next().is_some())
            .map(|visit| ranks[visit.item]);
        let is_behind = |furthest: &mut usize, rank: usize| {
            *furthest = rank.max(*furthest);
            Some(rank < *furthest)
        };
        let buttons =
            events.iter().filter(|event| matches!(event.action, Action::Press | Action::Release));
        let clicks = buttons.tuple_windows().filter(|(down, up)| {
            (down.action, up.action, down.page) == (Action::Press, Action::Release, up.page)
                && down.option.is_some()
        });
        let interval = |(this, next): (&Interaction, &Interaction)| {
            let answer = this.answers().last().filter(|_| !this.is_abandon)?;
            Some((next.visits[0].start() - answer.time) / 1000.0)
        };
        let scrolls = events.iter().filter(|event| event.action == Action::Scroll).collect_vec();
        Self {
            excursions: excursions(visits, ranks),
            skipped_items: answered
                .unique()
                .scan(0, is_behind)
                .filter(|&is_behind| is_behind)
                .count(),
            zapps: visits.iter().filter(|visit| visit.is_zapp).count(),
            zapping_events: zapping.clone().count(),
            items_zapped: zapping.map(<[_]>::len).sum(),
            time_per_item: kept.iter().map(|interaction| interaction.seconds()).collect(),
            abandons: abandons.len(),
            abandon_time: abandons.iter().fold(0.0, |sum, interaction| sum + interaction.seconds()),
            click_time: clicks.map(|(down, up)| (up.time - down.time) / 1000.0).collect(),
            inter_item_interval: interactions.iter().tuple_windows().filter_map(interval).collect(),
            scrolls: scrolls
                .chunk_by(|a, b| a.page == b.page && b.time - a.time < thresholds.pause_ms)
                .count(),
        }
    }
}

fn excursions(visits: &[Visit], ranks: &[usize]) -> Vec<usize> {
    let mut frontier = 0;
    let excursion = |stretch: &[Visit]| {
        let furthest =
            stretch.iter().map(|visit| ranks[visit.item]).max().expect("a stretch has visits");
        frontier = frontier.max(ranks[stretch[stretch.len() - 1].item]);
        furthest.saturating_sub(frontier)
    };
    visits
        .split_inclusive(|visit| visit.answers().next().is_some())
        .map(excursion)
        .filter(|&items| items > 0)
        .collect()
}
