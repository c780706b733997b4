//! The authors' scores, put through a run's own screening, selection and tables, give the paper's.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use curvestack_core::Score;
use curvestack_core::internal::{Choice, EnsembleModel, Experiment};
use curvestack_core::results::{ModelResult, Outcome, Role, Scores};
use curvestack_core::settings::{MeasureUse, Protocol};
use itertools::Itertools;

use super::{Findings, markdown, paper};
use crate::source::ReadFor;
use crate::spec::Plan;

type Record = HashMap<String, String>;

fn path(file: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../shared").join(file)
}

fn number(row: &Record, column: &str) -> f64 {
    row[column].parse().unwrap()
}

/// The models of `experiments/paper.toml`.
fn experiment() -> Experiment {
    let plan =
        Plan::load(&Path::new(env!("CARGO_MANIFEST_DIR")).join("experiments/paper.toml")).unwrap();
    let own = plan.datasets().next().unwrap();
    let loaded = own.source.load(
        own.folder(),
        ReadFor::Description,
        &own.settings.preparation,
        own.needs,
        &Default::default(),
    );
    let mut experiment = own.settings.models.resolve(&loaded.unwrap().dataset).unwrap();
    experiment.ensembles.retain(|ensemble| !ensemble.is_baseline());
    experiment
}

fn findings(question: &str) -> Findings {
    let published = |file: &str| {
        let reader = csv::Reader::from_path(path(&format!("reference/published/{file}.csv")));
        let rows = reader.unwrap().into_deserialize::<Record>().map(Result::unwrap);
        rows.filter(|row| row["question"] == question && row["learner"] == "kncd").collect_vec()
    };
    let experiment = experiment();
    let weak = published("weak_learners");
    let steps = published("forward_steps");
    assert!(
        experiment
            .metrics
            .iter()
            .map(|metric| &metric.id)
            .eq(weak.iter().map(|row| &row["semi_metric"]))
    );
    let accuracies = weak.iter().map(|row| number(row, "outer_accuracy")).collect_vec();
    let ranked = Protocol::screen_on_test_folds(&accuracies);

    // The linear ensemble has no published steps.
    let step = |ensemble: &EnsembleModel, members: &[usize]| {
        let eligible = ranked.iter().filter(|weak| ensemble.pool.contains(weak)).collect_vec();
        let ranks = members
            .iter()
            .map(|member| eligible.iter().position(|&weak| weak == member).unwrap() + 1)
            .join(" ");
        let kind = if ensemble.measures == MeasureUse::Covariates { "II" } else { "I" };
        let is_it = |row: &&Record| {
            ensemble.id.contains(&row["super_learner"])
                && row["type"] == kind
                && row["ranks"] == ranks
        };
        steps.iter().find(is_it).or_else(|| {
            (ensemble.id != "kncd:linear").then(|| panic!("{} never tried {ranks}", ensemble.id))
        })
    };
    let inner = |position: usize, members: &[usize]| {
        Ok((
            step(&experiment.ensembles[position], members)
                .map_or(0.0, |row| number(row, "inner_accuracy")),
            (),
        ))
    };
    let (choice, _) =
        Choice::make(Protocol::Paper, &experiment.ensembles, ranked.clone(), inner).unwrap();

    let model = |id: &str, role, accuracy| {
        let mut scores = Scores::default();
        scores.means.insert(Score::Accuracy, accuracy);
        ModelResult {
            id: id.to_owned(),
            role,
            probabilities: Vec::new(),
            inner: Vec::new(),
            scores,
        }
    };
    let linear = published("linear");
    let ensembles =
        experiment.ensembles.iter().zip(&choice.selections).map(|(ensemble, selection)| {
            model(
                &ensemble.id,
                Role::Ensemble,
                number(
                    step(ensemble, &selection.best().members).unwrap_or(&linear[0]),
                    "outer_accuracy",
                ),
            )
        });
    let weak = experiment
        .weak
        .iter()
        .zip(accuracies)
        .map(|(weak, accuracy)| model(&weak.id, Role::Weak, accuracy));
    let outcome = Outcome {
        protocol: Protocol::Paper,
        models: weak.chain(ensembles).collect(),
        choices: vec![choice],
        best_weak: None,
        insight: Default::default(),
    };
    Findings {
        title: question.to_owned(),
        simulated: false,
        description: String::new(),
        scope: String::new(),
        positive: None,
        experiment,
        outcome,
        nested: None,
        comparisons: Default::default(),
        permutations: None,
    }
}

/// The four-decimal figures of each line that has any, in units of 0.0001.
fn figures(table: &str) -> Vec<Vec<i32>> {
    let figure = |after: &str| {
        after.get(..4)?.parse().ok().filter(|_| !after[4..].starts_with(char::is_numeric))
    };
    let lines = table
        .lines()
        .map(|line| line.split('.').skip(1).filter_map(figure).filter(|&f| f > 5000).collect_vec());
    lines.filter(|figures| !figures.is_empty()).collect()
}

#[test]
#[ignore = "needs ../shared"]
fn the_published_scores_give_the_paper_s_tables() {
    let all = [findings("employment-detail"), findings("employee-level")];
    let table2 = markdown(&paper::table2(&all));
    let table3 = markdown(&paper::table3(&all));
    let text = std::fs::read_to_string(path("papers/ensembles.txt")).unwrap();
    let between = |from: &str, to: &str| text.split_once(from).unwrap().1.split_once(to).unwrap().0;
    let printed = [
        between("Table 2. Accuracies", "4. Discussion"),
        between("Table 3. Inner-loop", "Many existing methods"),
    ];

    let mut misprints = 0;
    for (ours, printed) in [&table2, &table3].into_iter().zip(printed) {
        for (ours, printed) in figures(ours).iter().zip_eq(figures(printed)) {
            for (ours, printed) in ours.iter().zip_eq(printed) {
                assert!((ours - printed).abs() < 10, "{ours} for {printed}");
                misprints += usize::from(*ours != printed);
            }
        }
    }
    assert_eq!(misprints, 5);
    // The ensembles that the paper selects, and the order of two tied learners.
    assert!(
        ["***0.6825***", "***0.7664***", "**0.7057**"].iter().all(|cell| table3.contains(cell))
    );
    assert!(table2.find("| mean ").unwrap() < table2.find("| hover time").unwrap());
}
