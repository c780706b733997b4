//! The table of a participant's features: Tables 2, 3 and 4 of the paper.

use super::items::position;
use super::respondent::Analysis;
use super::summary::Summary;

/// Which of the paper's tables a feature belongs to.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Domain {
    /// Table 2.
    Spatial,
    /// Table 3.
    Temporal,
    /// Table 4.
    Behaviour,
    /// A count that the paper does not list.
    Count,
}

/// What a feature is worked out from.
pub struct Evidence<'a> {
    pub analysis: &'a Analysis,
    /// The number of items in the survey.
    pub items: f64,
    pub overview_share: f64,
}

impl Evidence<'_> {
    fn per_item(&self, count: usize) -> f64 {
        count as f64 / self.items
    }

    fn item_values(&self, feature: &str) -> impl Iterator<Item = f64> {
        let position = position(feature);
        self.analysis.items.iter().map(move |item| item.features[position])
    }
}

#[derive(Debug, Clone, Copy)]
enum Definition {
    Number(fn(&Evidence) -> f64),
    Vector(fn(&Evidence) -> Summary),
    /// The item feature of the same name, summed and divided by the number of items.
    PerItem,
    /// The values of the item feature of the same name.
    OverItems,
}

/// A feature of a participant.
#[derive(Debug, Clone, Copy)]
pub struct Feature {
    /// The table that lists it.
    pub domain: Domain,
    /// Its name.
    pub name: &'static str,
    /// Its unit.
    pub unit: &'static str,
    definition: Definition,
}

impl Feature {
    /// Its columns: one, or for a vector the mean, SD, minimum and maximum.
    pub fn columns(&self) -> Vec<String> {
        match self.definition {
            Definition::Number(_) | Definition::PerItem => vec![self.name.to_owned()],
            _ => Summary::NAMES.map(|statistic| format!("{}_{statistic}", self.name)).to_vec(),
        }
    }

    pub(super) fn values(&self, evidence: &Evidence) -> Vec<f64> {
        match self.definition {
            Definition::Number(number) => vec![number(evidence)],
            Definition::Vector(summary) => summary(evidence).values().to_vec(),
            Definition::PerItem => {
                vec![evidence.item_values(self.name).sum::<f64>() / evidence.items]
            }
            Definition::OverItems => {
                evidence.item_values(self.name).collect::<Summary>().values().to_vec()
            }
        }
    }
}

const fn feature(
    domain: Domain,
    name: &'static str,
    unit: &'static str,
    definition: Definition,
) -> Feature {
    Feature { domain, name, unit, definition }
}

/// Every feature of a participant.
#[rustfmt::skip]
pub const FEATURES: [Feature; 43] = {
    use {Definition::*, Domain::*};
    [
        feature(Spatial, "length", "px per item", Number(|e| e.analysis.motion.length / e.items)),
        feature(Spatial, "angle", "rad", Vector(|e| e.analysis.motion.angle)),
        feature(Spatial, "curvature", "rad/px", Vector(|e| e.analysis.motion.curvature)),
        feature(Spatial, "curvature_change", "rad/px²", Vector(|e| e.analysis.motion.curvature_change)),
        feature(Spatial, "stroke_length", "px", Vector(|e| e.analysis.motion.stroke_length)),
        feature(Spatial, "straightness", "", Vector(|e| e.analysis.motion.straightness)),
        feature(Spatial, "jitter", "", Number(|e| e.analysis.motion.smoothed_length / e.analysis.motion.length)),

        feature(Temporal, "total_time", "s per item", Number(|e| e.analysis.motion.total_time / e.items)),
        feature(Temporal, "velocity", "px/s", Vector(|e| e.analysis.motion.velocity)),
        feature(Temporal, "horizontal_velocity", "px/s", Vector(|e| e.analysis.motion.horizontal_velocity)),
        feature(Temporal, "vertical_velocity", "px/s", Vector(|e| e.analysis.motion.vertical_velocity)),
        feature(Temporal, "angular_velocity", "rad/s", Vector(|e| e.analysis.motion.angular_velocity)),
        feature(Temporal, "acceleration", "px/s²", Vector(|e| e.analysis.motion.acceleration)),
        feature(Temporal, "jerk", "px/s³", Vector(|e| e.analysis.motion.jerk)),

        feature(Behaviour, "overviews", "", Number(|e| {
            let is_overview = |&&items: &&usize| e.per_item(items) > e.overview_share;
            e.analysis.behaviours.excursions.iter().filter(is_overview).count() as f64
        })),
        feature(Behaviour, "skips", "per item", Number(|e| e.per_item(e.analysis.behaviours.skipped_items))),
        feature(Behaviour, "pause_time", "s", Vector(|e| e.analysis.motion.pauses.iter().copied().collect())),
        feature(Behaviour, "strokes", "per item", Number(|e| e.per_item(e.analysis.motion.strokes))),
        feature(Behaviour, "interaction_time", "s per item", Number(|e| {
            (e.analysis.motion.total_time - e.analysis.motion.pauses.iter().sum::<f64>()) / e.items
        })),
        feature(Behaviour, "zapping_events", "", Number(|e| e.analysis.behaviours.zapping_events as f64)),
        feature(Behaviour, "items_zapped", "per item", Number(|e| e.per_item(e.analysis.behaviours.items_zapped))),
        feature(Behaviour, "time_per_item", "s", Vector(|e| e.analysis.behaviours.time_per_item)),
        feature(Behaviour, "abandons", "", Number(|e| e.analysis.behaviours.abandons as f64)),
        feature(Behaviour, "abandon_time", "s", Number(|e| e.analysis.behaviours.abandon_time)),
        feature(Behaviour, "accumulated_time", "s", OverItems),
        feature(Behaviour, "hover_text", "s per item", Number(|e| e.analysis.text_time / e.items)),
        feature(Behaviour, "hovered_answers", "", OverItems),
        feature(Behaviour, "answer_ratio", "", OverItems),
        feature(Behaviour, "time_before_click", "s", OverItems),
        feature(Behaviour, "pause_before_click", "s", OverItems),
        feature(Behaviour, "click_time", "s", Vector(|e| e.analysis.behaviours.click_time)),
        feature(Behaviour, "distance_from_answer", "px", OverItems),
        feature(Behaviour, "turns", "per item", PerItem),
        feature(Behaviour, "corrections_within", "per item", PerItem),
        feature(Behaviour, "inter_item_interval", "s", Vector(|e| e.analysis.behaviours.inter_item_interval)),
        feature(Behaviour, "corrections_between", "per item", PerItem),
        feature(Behaviour, "revisits", "per item", PerItem),
        feature(Behaviour, "correction_time", "s", OverItems),

        feature(Count, "items_visited", "", Number(|e| e.analysis.items.len() as f64)),
        feature(Count, "items_answered", "", Number(|e| e.analysis.items.iter().filter(|item| item.is_answered).count() as f64)),
        feature(Count, "zapps", "", Number(|e| e.analysis.behaviours.zapps as f64)),
        feature(Count, "scrolls", "", Number(|e| e.analysis.behaviours.scrolls as f64)),
        feature(Count, "pauses", "", Number(|e| e.analysis.motion.pauses.len() as f64)),
    ]
};

#[cfg(test)]
mod tests {
    #[test]
    fn the_manual_lists_every_feature() {
        let page = include_str!("../../docs/surveys.md");
        let names = crate::survey::FEATURES
            .iter()
            .map(|feature| feature.name)
            .chain(crate::survey::ITEM_FEATURES);
        names.for_each(|name| assert!(page.contains(&format!("`{name}`")), "{name}"));
    }
}
