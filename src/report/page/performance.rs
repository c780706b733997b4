//! Figures of the held-out predictions.

use itertools::Itertools;
use ndarray::Array2;

use super::Subject;
use super::chart::{Axis, Figure, Mark, Panel, colour};
use crate::evaluate::{Cases, SELECTED, Score, Scorer};
use crate::numeric::stats::mean;

impl Subject<'_> {
    /// The first seed's predictions of the selected model.
    fn cases(&self) -> Cases {
        let model = self.findings.outcome.model(SELECTED).expect("it is always there");
        Scorer::new(self.design, self.labels).pooled(SELECTED, &model.probabilities).remove(0)
    }

    pub(super) fn intervals(&self) -> Option<Figure> {
        let all = &self.findings.comparisons.intervals;
        let panel = |score: Score| {
            let marks = (0..).zip(all).filter_map(|(row, (id, intervals))| {
                let (interval, y, style) =
                    (intervals[score as usize]?, f64::from(row), usize::from(id == SELECTED));
                Some([
                    Mark::Line(vec![[interval.low, y], [interval.high, y]], style),
                    Mark::Dot([interval.value, y], style),
                ])
            });
            Panel {
                title: String::new(),
                x: Axis::named(score.names().1),
                y: Axis::listing("", all.iter().map(|(id, _)| id)),
                marks: marks.flatten().collect(),
            }
        };
        let caption = "Held-out scores with 95% intervals. best-weak is, in each fold, the weak learner with the best inner score.";
        (!all.is_empty()).then(|| {
            Figure::new(
                "scores",
                "Scores",
                caption,
                vec![panel(Score::Accuracy), panel(Score::Auc)],
            )
        })
    }

    pub(super) fn roc_and_calibration(&self) -> Figure {
        let rankings = self.cases().rankings().collect_vec();
        let diagonal = || Mark::Guide(vec![[0.0, 0.0], [1.0, 1.0]]);
        let roc = |(nth, (_, ranked)): (usize, &(usize, Vec<_>))| {
            let count = |cases: &[(f64, bool)], kind: bool| {
                cases.iter().filter(|case| case.1 == kind).count() as f64
            };
            let (totals, mut at) = ([false, true].map(|kind| count(ranked, kind)), [0.0; 2]);
            let corners = ranked.chunk_by(|a, b| a.0 == b.0).rev().map(|tied| {
                at =
                    [at[0] + count(tied, false) / totals[0], at[1] + count(tied, true) / totals[1]];
                at
            });
            Mark::Line(
                [[0.0; 2]]
                    .into_iter()
                    .chain(corners)
                    .dedup_by(|a, b| b[0] + b[1] - a[0] - a[1] < 0.005)
                    .chain([[1.0; 2]])
                    .collect(),
                nth,
            )
        };
        let all = rankings.iter().flat_map(|(_, ranked)| ranked.iter().copied());
        let bins = all
            .into_group_map_by(|(p, _)| ((p * 10.0) as usize).min(9))
            .into_iter()
            .filter(|(_, cases)| cases.len() >= 5)
            .sorted_by_key(|(bin, _)| *bin);
        let points = bins
            .filter_map(|(_, cases)| {
                Some([
                    mean(cases.iter().map(|c| c.0))?,
                    mean(cases.iter().map(|c| f64::from(c.1)))?,
                ])
            })
            .collect_vec();
        let panel = |title: &str, [x, y]: [&str; 2], marks| Panel {
            title: title.to_owned(),
            x: Axis::over(x, [-0.02, 1.02]),
            y: Axis::over(y, [-0.02, 1.02]),
            marks,
        };
        let calibration = [diagonal(), Mark::Line(points.clone(), 6)]
            .into_iter()
            .chain(points.into_iter().map(|point| Mark::Dot(point, 6)));
        let panels = vec![
            panel(
                "ROC",
                ["1 − specificity", "sensitivity"],
                [diagonal()]
                    .into_iter()
                    .chain(rankings.iter().take(21).enumerate().map(roc))
                    .collect(),
            ),
            panel(
                "Calibration",
                ["predicted probability", "observed share"],
                calibration.collect(),
            ),
        ];
        let caption = "The selected model on all held-out trials. Calibration shows each tenth of the scale that holds five predictions or more.";
        Figure::new("roc-calibration", "ROC and calibration", caption, panels)
            .with_legend(rankings.iter().map(|(class, _)| &self.labels.classes[*class]))
    }

    pub(super) fn confusion(&self) -> Option<Figure> {
        let classes = &self.labels.classes;
        let mut counts = Array2::<f64>::zeros((classes.len(), classes.len()));
        self.cases()
            .all
            .iter()
            .for_each(|&(_, truth, predicted, _)| counts[[truth, predicted]] += 1.0);
        let cell = |((truth, predicted), &count): ((usize, usize), &f64)| {
            let (x, y) = (predicted as f64, truth as f64);
            [
                Mark::Box(
                    [[x - 0.5, y - 0.5], [x + 0.5, y + 0.5]],
                    colour(5),
                    0.1 + 0.9 * count / counts.row(truth).sum(),
                ),
                Mark::Label([x, y], count.to_string()),
            ]
        };
        let marks =
            counts.indexed_iter().filter(|(_, count)| **count > 0.0).flat_map(cell).collect();
        let panel = Panel {
            title: String::new(),
            x: Axis::listing("predicted", classes),
            y: Axis::listing("true", classes),
            marks,
        };
        let figure = Figure::new(
            "confusion",
            "Confusion",
            "Held-out trials of the selected model. A cell's shade is its share of its row.",
            vec![panel],
        );
        (classes.len() <= 30)
            .then_some(Figure { columns: if classes.len() > 5 { 1 } else { 2 }, ..figure })
    }
}
