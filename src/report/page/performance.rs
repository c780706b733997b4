//! Figures of the held-out predictions.

use curvestack_core::internal::{Fold, Ranking, Scorer, mean, rankings_by_class};
use curvestack_core::{SELECTED, Score};
use itertools::Itertools;
use ndarray::Array2;

use super::Subject;
use super::chart::{Axis, Figure, Mark, Panel, colour};

impl Subject<'_> {
    /// The selected model's predictions in every fold of every seed.
    fn folds(&self) -> Vec<Fold> {
        let model = self.findings.outcome.model(SELECTED).expect("it is always there");
        let repeats = Scorer::new(&self.study.design, &self.study.target)
            .repeats(SELECTED, &model.probabilities);
        repeats.into_iter().flatten().collect()
    }

    pub(super) fn intervals(&self) -> Option<Figure> {
        let all = &self.findings.comparisons.intervals;
        let panel = |score: Score| {
            let marks = (0..).zip(all).filter_map(|(row, (id, intervals))| {
                let interval = intervals.get(&score)?;
                let y = f64::from(row);
                let style = usize::from(id == SELECTED);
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
        let folds = self.folds();
        let by_class = rankings_by_class(&folds);
        let diagonal = || Mark::Guide(vec![[0.0, 0.0], [1.0, 1.0]]);
        let roc = |(nth, rankings): (usize, &Vec<&Ranking>)| Mark::Line(mean_roc(rankings), nth);
        let all = by_class.iter().flatten().flat_map(|ranking| {
            ranking.ties().flatten().map(|(p, case)| (*p, case.truth == ranking.class))
        });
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
                    .chain(by_class.iter().take(21).enumerate().map(roc))
                    .collect(),
            ),
            panel(
                "Calibration",
                ["predicted probability", "observed share"],
                calibration.collect(),
            ),
        ];
        let caption = "The selected model on the held-out trials. The ROC is the mean of the folds' own. Calibration shows each tenth of the scale that holds five predictions or more.";
        Figure::new("roc-calibration", "ROC and calibration", caption, panels).with_legend(
            by_class.iter().map(|rankings| &self.study.target.classes()[rankings[0].class]),
        )
    }

    pub(super) fn confusion(&self) -> Option<Figure> {
        let classes = self.study.target.classes();
        let mut counts = Array2::<f64>::zeros((classes.len(), classes.len()));
        for case in self.folds().iter().flat_map(|fold| &fold.cases) {
            counts[[case.truth, case.predicted]] += 1.0;
        }
        let cell = |((truth, predicted), &count): ((usize, usize), &f64)| {
            let x = predicted as f64;
            let y = truth as f64;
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
            "Held-out trials of the selected model, once for each seed. A cell's shade is its share of its row.",
            vec![panel],
        );
        (classes.len() <= 30)
            .then_some(Figure { columns: if classes.len() > 5 { 1 } else { 2 }, ..figure })
    }
}

/// The folds' mean sensitivity at each hundredth of the false alarms. Its area is their mean AUC.
fn mean_roc(rankings: &[&Ranking]) -> Vec<[f64; 2]> {
    const STEPS: usize = 100;
    let mut sums = [0.0; STEPS + 1];
    for ranking in rankings {
        let [negatives, positives] = ranking.totals();
        let mut from = [0.0; 2];
        let mut open = sums
            .iter_mut()
            .enumerate()
            .map(|(step, sum)| (step as f64 / STEPS as f64 * negatives, sum))
            .peekable();
        for [alarms, hits] in ranking.ties().rev().map(|tied| ranking.counts(tied)) {
            while let Some((at, sum)) = open.next_if(|(at, _)| *at < from[0] + alarms) {
                *sum += (from[1] + hits * (at - from[0]) / alarms) / positives;
            }
            from = [from[0] + alarms, from[1] + hits];
        }
        open.for_each(|(_, sum)| *sum += 1.0);
    }
    let points = sums
        .iter()
        .enumerate()
        .map(|(step, sum)| [step as f64 / STEPS as f64, sum / rankings.len() as f64]);
    [[0.0; 2]].into_iter().chain(points).collect()
}
