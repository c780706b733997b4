//! The fifteen features of one participant's dealings with one item.

use curvestack_core::internal::{mean, median, ratio, sign_changes};
use itertools::Itertools;

use super::motion::distance;
use super::visits::{Interaction, Visit};
use crate::data::Curve;
use crate::data::events::{Action, Event};

/// The names of the item features.
pub const ITEM_FEATURES: [&str; 15] = [
    "interactions",
    "accumulated_time",
    "length",
    "velocity",
    "straightness",
    "turns",
    "hovered_answers",
    "answer_ratio",
    "time_before_click",
    "pause_before_click",
    "distance_from_answer",
    "corrections_within",
    "corrections_between",
    "revisits",
    "correction_time",
];

/// What the uncertainty model reads: the item features, then their z-scores within the participant.
pub fn model_features() -> Vec<String> {
    let raw = ITEM_FEATURES.map(str::to_owned);
    raw.into_iter().chain(ITEM_FEATURES.map(|name| format!("{name}_z"))).collect()
}

/// The position of an item feature.
pub fn position(feature: &str) -> usize {
    ITEM_FEATURES.iter().position(|&name| name == feature).expect("this is an item feature")
}

/// What happened on one item.
#[derive(Debug, Clone, Default)]
pub struct Dealings<'a> {
    /// The visits that are neither zapps nor part of an abandon.
    visits: Vec<Visit<'a>>,
    interactions: usize,
    revisits: usize,
    pub answers: Vec<&'a Event>,
    /// For each change of answer, its time, and whether another item was answered since the last.
    changes: Vec<(f64, bool)>,
}

/// The dealings with each of a log's `items`.
pub fn dealings<'a>(interactions: &[Interaction<'a>], items: usize) -> Vec<Dealings<'a>> {
    let mut all = vec![Dealings::default(); items];
    let mut last_answered = None;
    for interaction in interactions {
        let own = &mut all[interaction.item];
        let was_answered = !own.answers.is_empty();
        let changes = own.changes.len();
        for answer in interaction.answers() {
            if own.answers.last().is_some_and(|last| last.option != answer.option) {
                own.changes.push((answer.time, last_answered != Some(interaction.item)));
            }
            own.answers.push(answer);
            last_answered = Some(interaction.item);
        }
        if !interaction.is_abandon {
            own.visits.extend(&interaction.visits);
            own.interactions += 1;
            own.revisits += usize::from(was_answered && own.changes.len() == changes);
        }
    }
    all
}

impl Dealings<'_> {
    /// The features, with NaN for those that have no value. `hovered_answers` is still a count,
    /// because the number of options may be known only from all participants. `moves` holds the
    /// time of each of the log's moves.
    pub fn features(&self, moves: &[f64]) -> [f64; 15] {
        let rows = || self.visits.iter().flat_map(|visit| visit.rows);
        let steps =
            || self.visits.iter().flat_map(|visit| visit.rows.iter().tuple_windows::<(_, _)>());
        let seconds = self.seconds_before(f64::INFINITY);
        let length = steps().fold(0.0, |sum, (from, to)| sum + distance(from.at, to.at));
        let direct = self
            .visits
            .iter()
            .map(|visit| distance(visit.rows[0].at, visit.rows[visit.rows.len() - 1].at));
        let turns = |visit: &Visit| {
            sign_changes(visit.rows.windows(2).map(|step| step[1].at[0] - step[0].at[0]))
        };
        let first = self.answers.first();
        let last = self.answers.last();
        let pause = |answer: &Event| {
            let earlier = moves.partition_point(|&time| time <= answer.time);
            Some((answer.time - moves[..earlier].last()?) / 1000.0)
        };
        let distances = |last: &&Event| {
            mean(
                rows()
                    .filter(|row| row.action == Action::Move)
                    .map(|row| distance(row.at, last.at)),
            )
        };
        let corrections =
            |between: bool| self.changes.iter().filter(|change| change.1 == between).count() as f64;
        let correcting = first
            .zip(self.changes.last())
            .map(|(first, last)| self.seconds_before(last.0) - self.seconds_before(first.time));
        [
            Some(self.interactions as f64),
            Some(seconds),
            Some(length),
            ratio(length, seconds),
            ratio(direct.sum(), length),
            Some(self.visits.iter().map(turns).sum::<usize>() as f64),
            Some(self.options().count() as f64),
            last.and_then(|last| {
                ratio(
                    self.seconds_on(|option| option == last.option),
                    self.seconds_on(|option| option.is_some()),
                )
            }),
            first.map(|first| self.seconds_before(first.time)),
            mean(self.visits.iter().flat_map(Visit::answers).filter_map(pause)),
            last.and_then(distances),
            Some(corrections(false)),
            Some(corrections(true)),
            Some(self.revisits as f64),
            Some(correcting.unwrap_or(0.0)),
        ]
        .map(|value| value.unwrap_or(f64::NAN))
    }

    /// The options that were pointed at.
    pub fn options(&self) -> impl Iterator<Item = u32> {
        self.visits
            .iter()
            .flat_map(|visit| visit.rows)
            .filter_map(|row| row.option)
            .dedup()
            .sorted_unstable()
            .dedup()
    }

    /// The time in the item while the option under the pointer was one of some kind.
    pub fn seconds_on(&self, counts: impl Fn(Option<u32>) -> bool) -> f64 {
        let dwells = self.visits.iter().flat_map(Visit::dwells);
        dwells.filter(|(row, _)| counts(row.option)).fold(0.0, |sum, (_, seconds)| sum + seconds)
    }

    /// The time in the item up to a moment.
    fn seconds_before(&self, moment: f64) -> f64 {
        self.visits
            .iter()
            .fold(0.0, |sum, visit| sum + (visit.end.min(moment) - visit.start()).max(0.0))
            / 1000.0
    }

    /// The path in the item, on a clock that runs only there. y counts from its median, so that
    /// the item's place on the page does not show.
    pub fn curve(&self) -> Curve {
        let level = median(self.visits.iter().flat_map(|visit| visit.rows).map(|row| row.at[1]))
            .unwrap_or(0.0);
        let mut curve = Curve::empty(2);
        let mut elapsed = 0.0;
        for visit in &self.visits {
            for row in visit
                .rows
                .iter()
                .rev()
                .dedup_by(|a, b| a.time == b.time)
                .collect_vec()
                .into_iter()
                .rev()
            {
                if row.time < visit.end {
                    curve.push(elapsed + row.time - visit.start(), [row.at[0], row.at[1] - level]);
                }
            }
            elapsed += visit.end - visit.start();
        }
        if let Some(last) = self.visits.last().and_then(|visit| visit.rows.last()) {
            curve.push(elapsed, [last.at[0], last.at[1] - level]);
        }
        curve
    }
}
