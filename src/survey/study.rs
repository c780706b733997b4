//! All respondents together: the tables of items and participants, and the paper's Table 1.

use std::collections::{BTreeMap, BTreeSet};

use curvestack_core::Frame;
use curvestack_core::internal::{FEWEST_TRIALS, excerpt, mean, ratio, z_scores};
use itertools::Itertools;
use ndarray::{Array2, s};

use super::catalogue::{Evidence, FEATURES};
use super::items::{ITEM_FEATURES, model_features, position};
use super::respondent::{Analysis, Respondent, Unfit};
use super::{OptionCounts, Thresholds};
use crate::data::Curve;
use crate::data::events::Corrections;
use crate::{Error, Result};

/// One participant's dealings with one item.
#[derive(Debug, Clone)]
pub struct ItemRow {
    /// The position among the survey's participants.
    pub participant: usize,
    /// The position among the survey's items.
    pub item: usize,
    /// Why the uncertainty model gives it no score, if it gives none.
    pub unscored: Option<&'static str>,
    /// The path in the item, where it was asked for.
    pub curve: Option<Box<Curve>>,
}

/// The paper's Table 1.
#[derive(Debug, Clone, Default)]
pub struct Validation {
    /// Participants with a log.
    pub original_subjects: usize,
    /// Those who were analysed.
    pub subjects: usize,
    /// Those who used a touch device.
    pub touch_screens: usize,
    /// The percentage of logs that lost samples.
    pub logs_with_losses: Option<f64>,
    /// The mean percentage of a log's samples that were lost.
    pub lost_samples: Option<f64>,
    /// The percentage of logs that came in several files.
    pub concatenated: Option<f64>,
    /// The events that were read.
    pub events: usize,
    /// What cleaning changed.
    pub corrections: Corrections,
}

/// The features of a survey.
#[derive(Debug, Clone)]
pub struct Survey {
    /// The participants who were analysed, in natural order.
    pub participants: Vec<String>,
    /// Their features.
    pub participant_features: Frame,
    /// The items, in the order in which they were first met.
    pub items: Vec<String>,
    /// The number of options of each item that was visited.
    pub option_counts: BTreeMap<String, usize>,
    /// A row for each item that a participant's pointer was on.
    pub rows: Vec<ItemRow>,
    /// For each row, the item features and their z-scores within the participant.
    pub item_features: Frame,
    /// The participants who were set aside, and why.
    pub set_aside: Vec<(String, &'static str)>,
    /// How sound the logs were.
    pub validation: Validation,
}

impl Survey {
    /// Brings the respondents together. `order` lists the items, if the spec does.
    pub fn of(
        mut all: Vec<Respondent>,
        order: &[String],
        options: Option<&OptionCounts>,
        thresholds: &Thresholds,
    ) -> Result<Self> {
        all.sort_by(|a, b| crate::data::natural_order(&a.participant, &b.participant));
        let validation = Validation::of(&all);
        let mut analysed = Vec::new();
        let mut set_aside = Vec::new();
        for Respondent { participant, analysis, .. } in all {
            match analysis {
                Ok(analysis) => analysed.push((participant, analysis)),
                Err(Unfit::Touch) => {
                    set_aside.push((participant, "touch device: too few moves for the presses"))
                }
                Err(Unfit::NoMovement) => set_aside.push((participant, "no pointer movement")),
                Err(Unfit::NoItem) => set_aside.push((participant, "never on an item")),
            }
        }
        let (participants, mut analyses): (Vec<String>, Vec<Analysis>) =
            analysed.into_iter().unzip();
        let met = analyses.iter().flat_map(|analysis| &analysis.items).map(|item| &item.name);
        let items = order.iter().chain(met).unique().cloned().collect_vec();
        let option_counts = share_options(&mut analyses, options)?;

        let features = |analysis| {
            let evidence = Evidence {
                analysis,
                items: items.len() as f64,
                overview_share: thresholds.overview_share,
            };
            FEATURES.iter().flat_map(|feature| feature.values(&evidence)).collect_vec()
        };
        let names = FEATURES.iter().flat_map(|feature| feature.columns()).collect();
        let participant_features =
            Frame::from_rows(names, &analyses.iter().map(features).collect_vec());
        let (rows, item_features) = item_table(analyses, &items);
        Ok(Self {
            participants,
            participant_features,
            items,
            option_counts,
            rows,
            item_features,
            set_aside,
            validation,
        })
    }

    /// A row's participant and item.
    pub fn names(&self, row: &ItemRow) -> [&str; 2] {
        [&self.participants[row.participant], &self.items[row.item]]
    }
}

/// Turns each count of options pointed at into a share of the item's options, and tells their numbers.
fn share_options(
    analyses: &mut [Analysis],
    given: Option<&OptionCounts>,
) -> Result<BTreeMap<String, usize>> {
    let mut met: BTreeMap<&str, BTreeSet<&str>> = BTreeMap::new();
    for Analysis { items, option_names, .. } in &*analyses {
        for item in items {
            met.entry(&item.name)
                .or_default()
                .extend(item.options.iter().map(|&option| &*option_names[option as usize]));
        }
    }
    let count = |(item, met): (&str, BTreeSet<&str>)| match given.and_then(|given| given.of(item)) {
        Some(count) if count < met.len() => {
            let message = format!(
                "the item `{}` has {} options in the logs, not {count}",
                excerpt(item),
                met.len()
            );
            Err(Error::input(message)
                .help("give each item's number, as in `options = { q1 = 5, q2 = 7 }`")
                .key("options"))
        }
        count => Ok((item.to_owned(), count.unwrap_or(met.len()))),
    };
    let counts: BTreeMap<String, usize> = met.into_iter().map(count).collect::<Result<_>>()?;
    let hovered = position("hovered_answers");
    for item in analyses.iter_mut().flat_map(|analysis| &mut analysis.items) {
        item.features[hovered] /= counts[&item.name] as f64;
    }
    Ok(counts)
}

fn item_table(analyses: Vec<Analysis>, names: &[String]) -> (Vec<ItemRow>, Frame) {
    let positions: BTreeMap<&str, usize> = names.iter().map(String::as_str).zip(0..).collect();
    let count = analyses.iter().map(|analysis| analysis.items.len()).sum();
    let mut rows = Vec::with_capacity(count);
    let mut values = Array2::zeros((count, 2 * ITEM_FEATURES.len()));
    for (participant, Analysis { items, .. }) in analyses.into_iter().enumerate() {
        let mut own = values.slice_mut(s![rows.len()..rows.len() + items.len(), ..]);
        for feature in 0..ITEM_FEATURES.len() {
            let raw = items.iter().map(|item| item.features[feature]).collect_vec();
            own.column_mut(ITEM_FEATURES.len() + feature).assign(&ndarray::aview1(&z_scores(&raw)));
            own.column_mut(feature).assign(&ndarray::aview1(&raw));
        }
        let too_few = (items.len() < FEWEST_TRIALS)
            .then_some("the participant has too few items for z-scores");
        rows.extend(items.into_iter().map(|item| {
            let unscored =
                if item.is_answered { too_few } else { Some("not answered with the pointer") };
            ItemRow { participant, item: positions[&*item.name], unscored, curve: item.curve }
        }));
    }
    (rows, Frame { names: model_features(), values })
}

impl Validation {
    fn of(all: &[Respondent]) -> Self {
        let count =
            |holds: &dyn Fn(&Respondent) -> bool| all.iter().filter(|one| holds(one)).count();
        let percentage = |holds: &dyn Fn(&Respondent) -> bool| {
            ratio(100.0 * count(holds) as f64, all.len() as f64)
        };
        let lost = |one: &Respondent| {
            ratio(
                100.0 * one.corrections.lost_samples as f64,
                (one.recorded + one.corrections.lost_samples) as f64,
            )
        };
        let mut corrections = Corrections::default();
        all.iter().for_each(|one| corrections += one.corrections);
        Self {
            original_subjects: all.len(),
            subjects: count(&|one| one.analysis.is_ok()),
            touch_screens: count(&|one| matches!(one.analysis, Err(Unfit::Touch))),
            logs_with_losses: percentage(&|one| one.corrections.lost_samples > 0),
            lost_samples: mean(all.iter().filter_map(lost)),
            concatenated: percentage(&|one| one.corrections.concatenated_files > 0),
            events: all.iter().map(|one| one.recorded).sum(),
            corrections,
        }
    }
}
