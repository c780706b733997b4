//! Figures that only a survey has.

use curvestack_core::Study;
use curvestack_core::internal::quantile;
use curvestack_core::results::Outcome;
use itertools::Itertools;

use super::FigureGroup;
use super::chart::{Axis, Figure, Mark, Panel, colour};
use super::data::GroupedCurves;
use crate::survey::{ITEM_FEATURES, Survey};
use crate::survey::{Share, UNCERTAINTY, Uncertainty};

const MOST_LISTED: usize = 30;
const BINS: usize = 16;

/// What the uncertainty model makes of a survey.
pub fn figure_group(
    survey: &Survey,
    model: &Uncertainty,
    study: &Study,
    outcome: &Outcome,
) -> FigureGroup {
    let figures = vec![
        Some(shares(survey, model)),
        Some(features(survey, model)),
        extreme_paths(study, outcome),
    ];
    FigureGroup { heading: "Uncertainty", figures }
}

fn shares(survey: &Survey, model: &Uncertainty) -> Figure {
    let panel = |title: &str, names: &[String], shares: &[Share]| {
        let known = names
            .iter()
            .zip(shares)
            .filter_map(|(name, share)| Some((name, share.raw?, share.corrected)));
        let top =
            known.sorted_by(|a, b| b.1.value.total_cmp(&a.1.value)).take(MOST_LISTED).collect_vec();
        let intervals = (0..).zip(&top).flat_map(|(row, (_, raw, corrected))| {
            [(f64::from(row) - 0.18, Some(*raw), 0), (f64::from(row) + 0.18, *corrected, 1)]
        });
        let marks = intervals.filter_map(|(y, interval, style)| {
            interval.map(|interval| {
                [
                    Mark::Trace(vec![[interval.low, y], [interval.high, y]], style),
                    Mark::Dot([interval.value, y], style),
                ]
            })
        });
        let title = format!("{title}: the top {} of {}", top.len(), names.len());
        let y = Axis::listing("", top.iter().map(|one| one.0));
        Panel {
            title,
            x: Axis::over("share of uncertain answers", [-0.02, 1.02]),
            y,
            marks: marks.flatten().collect(),
        }
    };
    let panels = vec![
        panel("Questions", &survey.items, &model.by_item),
        panel("Respondents", &survey.participants, &model.by_participant),
    ];
    let caption = "With 95% bootstrap intervals. by_item.csv and by_participant.csv list all.";
    Figure::new("uncertain-shares", "Where people were unsure", caption, panels)
        .with_legend(["flagged by the model", "corrected for its errors"])
}

fn features(survey: &Survey, model: &Uncertainty) -> Figure {
    let panel = |(feature, name): (usize, &&str)| {
        let scored = survey
            .item_features
            .values
            .column(feature)
            .into_iter()
            .zip(&model.probabilities)
            .filter_map(|(&value, p)| Some((value, (*p)? >= 0.5)));
        let scored = scored.filter(|(value, _)| value.is_finite()).collect_vec();
        let top = quantile(&mut scored.iter().map(|(value, _)| *value).collect_vec(), 0.99)
            .filter(|&top| top > 0.0)
            .unwrap_or(1.0);
        let is_count = top <= BINS as f64 && scored.iter().all(|(value, _)| value.fract() == 0.0);
        let (width, start, bins) =
            if is_count { (1.0, -0.5, top as usize + 1) } else { (top / BINS as f64, 0.0, BINS) };
        let histogram = |is_uncertain: bool| {
            let own = scored
                .iter()
                .filter(|one| one.1 == is_uncertain)
                .map(|one| (((one.0 - start) / width) as usize).min(bins - 1))
                .sorted()
                .collect_vec();
            let bar = |(count, bin): (usize, &usize)| {
                let left = start + width * *bin as f64;
                Mark::Box(
                    [[left, 0.0], [left + width, count as f64 / own.len() as f64]],
                    colour(is_uncertain.into()),
                    0.5,
                )
            };
            own.iter().dedup_with_count().map(bar).collect_vec()
        };
        Panel {
            title: (*name).to_owned(),
            x: Axis::named(""),
            y: Axis::named("share"),
            marks: [false, true].into_iter().flat_map(histogram).collect(),
        }
    };
    let caption = "All scored items, by the model's verdict, in seconds and pixels. The last bar includes all larger values.";
    Figure::new(
        "features",
        "Item features",
        caption,
        ITEM_FEATURES.iter().enumerate().map(panel).collect(),
    )
    .with_legend(["certain", "uncertain"])
}

fn extreme_paths(study: &Study, outcome: &Outcome) -> Option<Figure> {
    let curves = GroupedCurves::by_class(study);
    let held_out =
        study.design.repeats().next()?.iter().zip(&outcome.model(UNCERTAINTY)?.probabilities);
    let all = held_out.flat_map(|(problem, probabilities)| {
        problem.test.iter().copied().zip(probabilities.column(1).to_vec())
    });
    let ranked = all.sorted_by(|a, b| b.1.total_cmp(&a.1)).collect_vec();
    let extent = curves.extent();
    let ends = ranked
        .iter()
        .take(3)
        .map(|one| (one, 1))
        .chain(ranked.iter().skip(3).rev().take(3).map(|one| (one, 0)));
    let panel = |(&(row, p), style): (&(usize, f64), usize)| {
        let path = curves.path(row);
        curves.panel(
            format!("{p:.2}: {}", study.dataset.rows[row].id),
            extent,
            vec![Mark::Dot(path[0], style), Mark::Line(path, style)],
        )
    };
    let caption = "The rated items with the highest and the lowest held-out probability of uncertainty. A dot marks the start.";
    Some(Figure::new(
        "extreme-paths",
        "The most and the least uncertain paths",
        caption,
        ends.map(panel).collect(),
    ))
}
