//! Figures of how the models were tuned and chosen, and of what they use.

use curvestack_core::Score;
use curvestack_core::internal::{MAJORITY, Objective, Setting, extremes, list, mean};
use curvestack_core::results::Input;
use curvestack_core::settings::Select;
use itertools::Itertools;

use super::Subject;
use super::chart::{Axis, Figure, Mark, Panel, colour};

impl Subject<'_> {
    /// What tuning aimed at, and the sign that turns a merit into it.
    fn aim(&self) -> (&'static str, f64) {
        if self.findings.outcome.protocol.objective() == Objective::Brier {
            ("inner Brier score", -1.0)
        } else {
            ("inner accuracy", 1.0)
        }
    }

    pub(super) fn weak_learners(&self) -> Option<Figure> {
        let experiment = &self.findings.experiment;
        let outcome = &self.findings.outcome;
        let group = |metric: usize| {
            (experiment.metrics[metric].family, experiment.metrics[metric].derivative)
        };
        let groups =
            experiment.weak.iter().map(|weak| group(weak.metric)).sorted().dedup().collect_vec();
        let names = groups.iter().map(|(family, order)| {
            format!(
                "{}, {}",
                family.name(),
                order.map_or("measures", |order| ["curve", "velocity", "acceleration"][order])
            )
        });
        let learners = experiment.weak.iter().map(|weak| &weak.name).unique().collect_vec();
        let panel = |score: Score| {
            let value = |id: &str| outcome.model(id)?.scores.get(score);
            let dots = experiment.weak.iter().filter_map(|weak| {
                let row = groups.binary_search(&group(weak.metric)).ok()?;
                let learner = learners.iter().position(|&name| *name == weak.name)?;
                Some(Mark::Dot(
                    [
                        value(&weak.id)?,
                        row as f64 + 0.5 * ((learner as f64 + 0.5) / learners.len() as f64 - 0.5),
                    ],
                    learner,
                ))
            });
            let guide = value(MAJORITY)
                .map(|chance| Mark::Guide(vec![[chance, -1.0], [chance, groups.len() as f64]]));
            Panel {
                title: String::new(),
                x: Axis::named(score.names().1),
                y: Axis::listing("", names.clone()),
                marks: guide.into_iter().chain(dots).collect(),
            }
        };
        let caption =
            "Each dot is one weak learner's held-out score. The dashed line is the majority class.";
        let figure = Figure::new(
            "weak-learners",
            "Weak learners by family and derivative",
            caption,
            vec![panel(Score::Accuracy), panel(Score::Auc)],
        );
        (!groups.is_empty()).then(|| figure.with_legend(&learners))
    }

    pub(super) fn tuning(&self) -> Option<Figure> {
        let weak = &self.findings.experiment.weak;
        let all = &self.findings.outcome.insight.tuning;
        let (aim, sign) = self.aim();
        let is_at_edge = |at: usize| {
            all[at]
                .iter()
                .filter(|(curve, chosen)| curve.len() > 1 && [0, curve.len() - 1].contains(chosen))
                .count()
                * 2
                > all[at].len()
        };
        let best =
            |at: usize| mean(all[at].iter().map(|(curve, chosen)| curve[*chosen].1)).unwrap_or(0.0);
        let tuned = (0..all.len())
            .filter(|&at| all[at][0].0.len() > 1)
            .sorted_by(|&a, &b| best(b).total_cmp(&best(a)))
            .collect_vec();
        let panel = |&at: &usize| {
            let place = |setting: Setting| match setting {
                Setting::Neighbours(k) => ("k", libm::log10(k as f64)),
                Setting::Bandwidth(bandwidth) => ("bandwidth", libm::log10(bandwidth)),
                Setting::Ridge { penalty, .. } => ("penalty", libm::log10(penalty)),
                Setting::Boosting { splits, trees } => {
                    ("splits in all trees", libm::log10((splits * trees) as f64))
                }
            };
            let point = |&(setting, merit): &(Setting, f64)| [place(setting).1, sign * merit];
            let (style, flag) = if is_at_edge(at) { (1, "⚠ ") } else { (0, "") };
            let marks = all[at].iter().take(20).flat_map(|(curve, chosen)| {
                let line = if all[at].len() == 1 { Mark::Line } else { Mark::Trace };
                [
                    line(curve.iter().map(point).collect(), style),
                    Mark::Dot(point(&curve[*chosen]), style),
                ]
            });
            let x = Axis { is_logarithmic: true, ..Axis::named(place(all[at][0].0[0].0).0) };
            Panel {
                title: format!("{flag}{}", weak[at].id),
                x,
                y: Axis::named(aim),
                marks: marks.collect(),
            }
        };
        let at_edge =
            tuned.iter().filter(|&&at| is_at_edge(at)).map(|&at| &weak[at].id).collect_vec();
        let warning = match at_edge.len() {
            0 => "No learner has its best value on the edge of its grid in most folds.".to_owned(),
            count => format!(
                "⚠ In most folds the best value lies on the edge of the grid, so a wider one may help ({count} in all): {}.",
                list(at_edge.iter().take(8)).replace('`', "")
            ),
        };
        let caption = format!(
            "The best weak learners: a line for each outer fold, with a dot at the chosen value. {warning}"
        );
        (!tuned.is_empty()).then(|| {
            Figure::new(
                "tuning",
                "Tuning curves",
                caption,
                tuned.iter().take(6).map(panel).collect(),
            )
        })
    }

    pub(super) fn forward_selection(&self) -> Option<Figure> {
        let ensembles = self.findings.experiment.ensembles.iter().enumerate();
        let (aim, sign) = self.aim();
        let panel = |(at, id): (usize, &String)| {
            let marks = self.findings.outcome.choices.iter().take(20).flat_map(|choice| {
                let steps = (2..)
                    .zip(&choice.selections[at].0)
                    .map(|(tried, step)| ([f64::from(tried), sign * step.score], step.kept));
                let kept =
                    steps.clone().filter(|(_, kept)| *kept).map(|(point, _)| Mark::Dot(point, 0));
                [Mark::Trace(steps.map(|(point, _)| point).collect(), 0)].into_iter().chain(kept)
            });
            Panel {
                title: id.clone(),
                x: Axis::named("weak learners tried"),
                y: Axis::named(aim),
                marks: marks.collect(),
            }
        };
        let panels = ensembles
            .filter(|(_, e)| e.select == Select::Forward && !e.is_baseline())
            .map(|(at, e)| panel((at, &e.id)))
            .take(12)
            .collect_vec();
        let caption =
            "A line for each sequence of trials. A dot marks a weak learner that was kept.";
        (!panels.is_empty())
            .then(|| Figure::new("forward-selection", "Forward selection", caption, panels))
    }

    pub(super) fn importance(&self) -> Option<Figure> {
        let all = &self.findings.outcome.insight.importance;
        let classes = self.study.target.classes();
        let shows_classes = classes.len() <= 5;
        let panel = |(input, title): (Input, &str)| {
            let top = all
                .iter()
                .filter(|one| one.input == input && one.class.is_none())
                .take(12)
                .collect_vec();
            let bars = (0..).zip(&top).map(|(row, one)| {
                Mark::Box(
                    [[0.0, f64::from(row) - 0.35], [one.brier_increase, f64::from(row) + 0.35]],
                    colour(6),
                    0.3,
                )
            });
            let dots =
                all.iter().filter(|one| one.input == input && shows_classes).filter_map(|one| {
                    Some(Mark::Dot(
                        [
                            one.brier_increase,
                            top.iter().position(|own| own.name == one.name)? as f64,
                        ],
                        one.class?,
                    ))
                });
            let y = Axis::listing("", top.iter().map(|one| &one.name));
            (!top.is_empty()).then(|| Panel {
                title: title.to_owned(),
                x: Axis::named("rise in the Brier score"),
                y,
                marks: bars.chain(dots).collect(),
            })
        };
        let panels = [
            (Input::SemiMetric, "Semi-metrics"),
            (Input::Family, "Families"),
            (Input::Covariate, "Measures and covariates"),
        ]
        .into_iter()
        .filter_map(panel)
        .collect_vec();
        let caption = "How much worse the selected model gets when one input is shuffled among the held-out trials: bars for all trials, dots for each class. Inputs that say the same share their importance.";
        let (_, largest) = extremes(all.iter().map(|one| one.brier_increase.abs()));
        let figure = Figure {
            columns: panels.len().clamp(1, 2),
            ..Figure::new("importance", "Permutation importance", caption, panels)
        };
        (largest > 0.0).then(|| figure.with_legend(classes.iter().filter(|_| shows_classes)))
    }
}
