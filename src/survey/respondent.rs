//! All that is worked out from one participant's log alone.

use curvestack_core::internal::median;
use itertools::Itertools;

use super::Thresholds;
use super::behaviours::Behaviours;
use super::items::{Dealings, dealings};
use super::motion::Motion;
use super::visits::{Visit, interactions, visits};
use crate::data::Curve;
use crate::data::events::{Action, Corrections, Log};

/// Why a participant is set aside.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Unfit {
    Touch,
    NoMovement,
    NoItem,
}

/// One item that the pointer was on.
#[derive(Debug, Clone)]
pub struct Item {
    pub name: String,
    pub is_answered: bool,
    pub features: [f64; 15],
    /// The options that were pointed at, among the respondent's.
    pub options: Vec<u32>,
    pub curve: Option<Box<Curve>>,
}

/// The features of a participant who is not set aside.
#[derive(Debug, Clone)]
pub struct Analysis {
    pub motion: Motion,
    pub behaviours: Behaviours,
    /// The seconds on items but on none of their options.
    pub text_time: f64,
    /// In the survey's order.
    pub items: Vec<Item>,
    pub option_names: Vec<String>,
}

/// One participant's part of a survey.
#[derive(Debug, Clone)]
pub struct Respondent {
    pub(super) participant: String,
    pub(super) recorded: usize,
    pub(super) corrections: Corrections,
    /// The median time between events, by which a wrong unit shows.
    pub(crate) interval: Option<f64>,
    pub(super) analysis: Result<Analysis, Unfit>,
}

impl Respondent {
    /// Analyses a log. `order` lists the survey's items, if the spec does; others are then
    /// background. Curves are kept for the participants and items that `keeps_curve` accepts.
    pub fn of(
        mut log: Log,
        order: &[String],
        thresholds: &Thresholds,
        keeps_curve: &(dyn Fn(&str, &str) -> bool + Sync),
    ) -> Self {
        let listed = log
            .items
            .all
            .iter()
            .map(|item| order.iter().position(|listed| listed == item))
            .collect_vec();
        for event in log.events.iter_mut().filter(|_| !order.is_empty()) {
            if event.item.is_some_and(|item| listed[item as usize].is_none()) {
                (event.item, event.option) = (None, None);
            }
        }
        let gaps = log.events.iter().take(200).tuple_windows().map(|(a, b)| b.time - a.time);
        Self {
            interval: median(gaps.filter(|&gap| gap > 0.0)),
            analysis: analyse(&log, &listed, thresholds, keeps_curve),
            participant: log.participant,
            recorded: log.recorded,
            corrections: log.corrections,
        }
    }
}

fn analyse(
    log: &Log,
    listed: &[Option<usize>],
    thresholds: &Thresholds,
    keeps_curve: &(dyn Fn(&str, &str) -> bool + Sync),
) -> Result<Analysis, Unfit> {
    let times = |action| {
        log.events.iter().filter(move |event| event.action == action).map(|event| event.time)
    };
    let moves = times(Action::Move).collect_vec();
    let visits = visits(&log.events, thresholds);
    match () {
        () if (moves.len() as f64)
            < thresholds.moves_per_press * times(Action::Press).count() as f64 =>
        {
            return Err(Unfit::Touch);
        }
        () if moves.len() < 2 => return Err(Unfit::NoMovement),
        () if visits.is_empty() => return Err(Unfit::NoItem),
        () => {}
    }
    let interactions = interactions(&visits, thresholds);
    let dealings = dealings(&interactions, log.items.all.len());
    let in_order = order_items(&visits, listed);
    let mut ranks = vec![0; listed.len()];
    in_order
        .iter()
        .enumerate()
        .for_each(|(rank, &item)| ranks[item] = listed[item].unwrap_or(rank));
    let item = |item: usize| {
        let name = &log.items.all[item];
        let own: &Dealings = &dealings[item];
        Item {
            name: name.clone(),
            is_answered: !own.answers.is_empty(),
            features: own.features(&moves),
            options: own.options().collect(),
            curve: keeps_curve(&log.participant, name).then(|| own.curve().into()),
        }
    };
    Ok(Analysis {
        motion: Motion::of(&log.events, thresholds),
        behaviours: Behaviours::of(&log.events, &visits, &interactions, &ranks, thresholds),
        text_time: dealings.iter().map(|own| own.seconds_on(|option| option.is_none())).sum(),
        items: in_order.into_iter().map(item).collect(),
        option_names: log.options.all.clone(),
    })
}

/// The visited items as the spec lists them, or else by page and then from the top down. A page
/// that was loaded again counts as the one on which its items were first met.
fn order_items(visits: &[Visit], listed: &[Option<usize>]) -> Vec<usize> {
    let mut first_met: Vec<Option<usize>> = vec![None; listed.len()];
    for (load, on_page) in visits.chunk_by(|a, b| a.rows[0].page == b.rows[0].page).enumerate() {
        let page = on_page.iter().filter_map(|visit| first_met[visit.item]).min().unwrap_or(load);
        on_page
            .iter()
            .for_each(|visit| first_met[visit.item] = first_met[visit.item].or(Some(page)));
    }
    let by_item = visits.iter().into_group_map_by(|visit| visit.item);
    let level = |visits: &[&Visit]| {
        median(visits.iter().flat_map(|visit| visit.rows).map(|row| row.at[1])).unwrap_or(0.0)
    };
    let places =
        by_item.iter().map(|(&item, visits)| (listed[item], first_met[item], level(visits), item));
    places
        .sorted_by(|a, b| a.partial_cmp(b).expect("positions are finite"))
        .map(|place| place.3)
        .collect()
}
