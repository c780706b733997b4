//! Survey logs: corrections, features with known answers, ratings and the uncertainty model.

use std::f64::consts::TAU;
use std::fmt::Write;

use itertools::Itertools;

use crate::support::*;

const SPEC: &str = "[[dataset]]\nname = 'd'\nkind = 'survey'\nlayout = 'limesurvey'\npath = 'logs/*'\noptions = 5\n";
const EPOCH: u64 = 1_700_000_000_000;

/// Writes a log in the `limesurvey` layout, and the same as an event table.
#[derive(Default, Clone)]
struct Script {
    lines: Vec<String>,
    table: String,
    time: u64,
}

impl Script {
    fn event(
        &mut self,
        wait: u64,
        code: usize,
        (item, option): (usize, usize),
        [x, y]: [f64; 2],
    ) -> &mut Self {
        self.time += wait;
        let counter = self.lines.len() + 1;
        let time = EPOCH + self.time;
        let element = match (item, option) {
            (0, _) => "-1".to_owned(),
            (_, 0) => format!("javatbdq{item}"),
            _ => format!("answerq{item}-A{option}"),
        };
        self.lines.push(format!(
            "{counter}\t{code}\t{element}\t0\t0\t{x}\t{y}\t0\tfalse\tfalse\tfalse\t{time}"
        ));
        let named = |prefix: &str, number: usize| {
            if number == 0 { String::new() } else { format!("{prefix}{number}") }
        };
        let event = ["mousemove", "mousedown", "", "", "mouseup"][code];
        writeln!(
            self.table,
            "p,{event},{time},{x},{y},{},{}",
            named("q", item),
            named("A", option)
        )
        .unwrap();
        self
    }

    /// Moves onto an item's text (option 0) or one of its options.
    fn point(&mut self, wait: u64, item: usize, option: usize) -> &mut Self {
        self.event(wait, 0, (item, option), [100.0 * option as f64, 50.0 * item as f64])
    }

    /// Presses for 80 ms where [`Script::point`] went.
    fn click(&mut self, wait: u64, item: usize, option: usize) -> &mut Self {
        let at = [100.0 * option as f64, 50.0 * item as f64];
        self.event(wait, 1, (item, option), at).event(80, 4, (item, option), at)
    }

    /// Enters an item after 120 ms, and has answered it 880 ms later.
    fn answer(&mut self, item: usize, option: usize) -> &mut Self {
        self.point(120, item, 0).point(500, item, option).click(300, item, option)
    }

    fn text(&self) -> String {
        self.lines.join("\n") + "\n"
    }

    fn along(points: impl Iterator<Item = [f64; 2]>) -> Self {
        points.fold(Self::default(), |mut script, at| script.event(10, 0, (1, 0), at).clone())
    }
}

fn survey(keys: &str, files: &[(&str, String)]) -> Sandbox {
    let sandbox = Sandbox::new(&format!("{SPEC}{keys}"), "");
    files.iter().for_each(|(name, text)| sandbox.write(&format!("logs/{name}"), text));
    sandbox.ok("features");
    sandbox
}

#[track_caller]
fn assert_features(keys: &str, script: &Script, tolerance: f64, expected: &[(&str, f64)]) {
    let row = survey(keys, &[("p_1.txt", script.text())]).csv("out/d/participants.csv").remove(0);
    for &(name, value) in expected {
        assert!(
            (number(&row, name) - value).abs() <= tolerance * value.abs().max(1e-3),
            "{name} is {}, not {value}",
            row[name]
        );
    }
}

#[test]
fn a_circle_has_its_curvature_and_angular_velocity() {
    // Two turns of radius 200, each in 2 s.
    let circle = Script::along(
        (0..=400)
            .map(|step| f64::from(step) * TAU / 200.0)
            .map(|a| [200.0 * a.cos(), 200.0 * a.sin()]),
    );
    let speed = 100.0 * TAU;
    let rate = TAU / 2.0;
    assert_features(
        "",
        &circle,
        2e-3,
        &[
            ("length", 400.0 * TAU),
            ("stroke_length_mean", 400.0 * TAU),
            ("jitter", 1.0),
            ("total_time", 4.0),
            ("curvature_min", 0.005),
            ("curvature_max", 0.005),
            ("curvature_change_mean", 0.0),
            ("angle_mean", 1.25 * TAU),
            ("angular_velocity_min", rate),
            ("angular_velocity_max", rate),
            ("velocity_mean", speed),
            ("horizontal_velocity_max", speed),
            ("vertical_velocity_mean", speed * 4.0 / TAU),
            ("straightness_mean", 0.0),
        ],
    );
}

#[test]
fn a_cubic_along_a_line_has_its_jerk_and_is_straight() {
    // s = 1000 t³ along a 3-4-5 line, with some samples missing so that the spline has work to do.
    let mut script = Script::default();
    for (before, step) in (0..=100u32).filter(|step| step % 7 != 3).tuple_windows() {
        let s = 1000.0 * (f64::from(step) / 100.0).powi(3);
        script.event(u64::from(10 * (step - before)), 0, (1, 0), [0.6 * s, 0.8 * s]);
    }
    let heading = 0.8f64.atan2(0.6);
    assert_features(
        "",
        &script,
        1e-5,
        &[
            ("jerk_min", 6000.0),
            ("jerk_max", 6000.0),
            ("acceleration_mean", 6000.0 * 0.505),
            ("straightness_min", 1.0),
            ("angle_min", heading),
            ("angle_max", heading),
            ("curvature_max", 0.0),
        ],
    );
}

#[test]
fn pauses_end_strokes_and_count_as_no_speed() {
    let mut script = Script::along((0..=100).map(|step| [f64::from(step), 0.0]));
    (0..=100).for_each(|step| {
        _ = script.event(
            if step == 0 { 2000 } else { 10 },
            0,
            (1, 0),
            [101.0 + f64::from(step), 0.0],
        )
    });
    let expected = [
        ("strokes", 2.0),
        ("pause_time_max", 2.0),
        ("interaction_time", 2.0),
        ("velocity_mean", 50.0),
        ("velocity_min", 0.0),
    ];
    assert_features("", &script, 1e-9, &expected);
    assert_features(
        "thresholds = { pause_ms = 2500 }",
        &script,
        1e-9,
        &[("strokes", 1.0), ("pauses", 0.0)],
    );
}

#[test]
fn scripted_behaviours_are_counted() {
    let mut plain = Script::default();
    (1..=20).for_each(|item| _ = plain.answer(item, 2));
    plain.point(120, 0, 0);
    assert_features(
        "",
        &plain,
        1e-9,
        &[
            ("overviews", 0.0),
            ("skips", 0.0),
            ("zapps", 0.0),
            ("abandons", 0.0),
            ("revisits", 0.0),
            ("items_answered", 20.0),
            ("time_per_item_mean", 1.0),
            ("accumulated_time_sd", 0.0),
            ("hover_text", 0.5),
            ("hovered_answers_max", 0.2),
            ("click_time_mean", 0.08),
            ("inter_item_interval_mean", 0.2),
            ("time_before_click_mean", 0.8),
            ("pause_before_click_mean", 0.3),
            ("distance_from_answer_mean", 100.0),
            ("answer_ratio_min", 1.0),
        ],
    );

    // An overview: down through all items, a rest, and back up.
    let mut script = Script::default();
    (1..=20).for_each(|item| _ = script.point(20, item, 0));
    (2..=19).rev().for_each(|item| _ = script.point(if item == 19 { 500 } else { 20 }, item, 0));
    script.point(20, 1, 1);
    // Items 3 and 4 are skipped at first.
    [1, 2, 5, 4, 3].into_iter().chain(6..=20).for_each(|item| _ = script.answer(item, 2));
    script
        .point(100, 20, 4)
        .click(200, 20, 4)
        .answer(19, 3)
        .point(100, 18, 0)
        .point(3_600_000, 17, 1)
        .point(400, 0, 0);
    assert_features(
        "",
        &script,
        1e-9,
        &[
            ("overviews", 1.0),
            ("skips", 0.1),
            ("zapping_events", 2.0),
            ("items_zapped", 37.0 / 20.0),
            ("abandons", 1.0),
            ("abandon_time", 3600.0),
            ("corrections_within", 0.05),
            ("corrections_between", 0.05),
            ("revisits", 0.05),
            ("correction_time_max", 1.0),
            ("accumulated_time_max", 1.98),
        ],
    );
    let reversed =
        format!("items = {:?}", (1..=20).rev().map(|item| format!("q{item}")).collect_vec());
    assert_features(&reversed, &plain, 1e-9, &[("skips", 0.95)]);
}

fn three_items() -> Script {
    Script::default().answer(1, 1).answer(2, 3).answer(3, 5).point(200, 0, 0).clone()
}

#[test]
fn each_correction_is_made_and_counted() {
    let clean = three_items();
    let lines = three_items().lines;
    let numbered =
        |counter: usize, line: &str| format!("{counter}\t{}", line.split_once('\t').unwrap().1);
    let mut faulty = lines.clone();
    let nan = format!("0\t0\t-1\tNaN\tNaN\tNaN\tNaN\t0\tfalse\tfalse\tfalse\t{}", EPOCH + 130);
    faulty.splice(
        1..1,
        [lines[0].replace("000120", "000125"), nan, lines[1].replace("\t100\t", "\t77\t")],
    );
    // The last counter skips two.
    let mut faulty = faulty
        .iter()
        .enumerate()
        .map(|(at, line)| numbered(at + if at == 15 { 3 } else { 1 }, line))
        .collect_vec();
    faulty.swap(6, 7);
    let files = [
        ("clean_1.txt", clean.text()),
        (
            "faulty_b.txt",
            format!("# a comment\n{}{}\n", faulty[..5].join("\n"), faulty[5..9].join("\n")),
        ),
        ("faulty_a.txt", faulty[9..].join("\r\n")),
        ("old.txt", lines.iter().map(|line| line.split_once('\t').unwrap().1).join("\n")),
    ];
    let sandbox = survey("", &files);
    let items = sandbox.read("out/d/items.csv");
    assert_eq!(
        items
            .lines()
            .skip(1)
            .map(|line| line.split_once(',').unwrap().1)
            .counts()
            .into_values()
            .collect_vec(),
        [3, 3, 3]
    );
    insta::assert_snapshot!(sandbox.read("out/d/validation.csv"));
}

#[test]
fn an_event_table_gives_what_the_tracker_s_files_give() {
    let script = three_items();
    let keys = "layout = 'long'\ntime = 't'\nchannels = ['x', 'y']\npath = 'data.csv'";
    let spec = SPEC.replace("layout = 'limesurvey'\npath = 'logs/*'", keys);
    let table = Sandbox::new(
        &spec,
        format!("participant,event,t,x,y,item,option\n{}\n", script.table.lines().rev().join("\n")),
    );
    table.ok("features");
    let files = survey("", &[("p_1.txt", script.text())]);
    ["items", "participants"].iter().for_each(|file| {
        assert_eq!(
            table.read(&format!("out/d/{file}.csv")),
            files.read(&format!("out/d/{file}.csv"))
        )
    });
}

#[test]
fn odd_respondents_and_damaged_files_are_listed_and_stop_no_one() {
    let mut touch = Script::default();
    (1..=3).for_each(|item| _ = touch.point(900, item, 1).click(0, item, 1));
    let keyboard = Script::default().point(0, 1, 0).point(500, 2, 0).point(500, 0, 0).text();
    let files = [
        ("fine_1.txt", three_items().text()),
        ("cut_1.txt", three_items().text() + "14\t0\tjava"),
        ("junk_1.txt", "<html>\n<p>Not found</p>\n".to_owned()),
        ("keyboard_1.txt", keyboard),
        ("still_1.txt", Script::default().point(0, 1, 0).text()),
        ("touch_1.txt", touch.text()),
    ];
    let sandbox = survey("", &files);
    insta::assert_snapshot!(sandbox.read("out/d/exclusions.csv"));
    let items = sandbox.csv("out/d/items.csv");
    let unanswered = find(&items, "participant", "keyboard");
    assert_eq!(
        [
            &unanswered["time_before_click"],
            &unanswered["straightness"],
            &unanswered["accumulated_time"]
        ],
        ["", "", "0.5"]
    );
    assert!(
        sandbox.files("out").values().all(|bytes| !String::from_utf8_lossy(bytes).contains(",NaN"))
    );
}

#[test]
fn an_ip_address_reaches_no_output() {
    let later = Script { time: 9000, ..Script::default() }.answer(1, 4).point(100, 0, 0).text();
    let files = [
        ("10.0.0.9_1.txt", later),
        ("192.0.2.77_1.txt", three_items().text()),
        ("192.0.2.77_2.txt", "junk".to_owned()),
        ("1_1.txt", three_items().text()),
    ];
    let sandbox = survey("", &files);
    let answered = sandbox
        .csv("out/d/participants.csv")
        .iter()
        .map(|row| format!("{}: {}", row["participant"], row["items_answered"]))
        .join(", ");
    assert_eq!(answered, "1: 3, 2: 3, 3: 1");
    assert_mentions(&sandbox.read("out/d/exclusions.csv"), &["2_2.txt"]);
    assert!(
        sandbox
            .files("out")
            .values()
            .all(|bytes| !String::from_utf8_lossy(bytes).contains("192.0"))
    );
}

/// Four participants with twelve items each. Those that `wavers` picks take longer and go back and
/// forth; the raters see that, but for a few.
fn rated_survey(wavers: fn(usize) -> bool) -> Sandbox {
    use rand::Rng;
    let sandbox = Sandbox::new(&format!("{SPEC}ratings = 'data.csv'"), "");
    let mut rng = rng(3);
    let mut ratings = "participant,item,rater,rating\nnobody,q1,a,certain\n".to_owned();
    for who in 0..4 {
        let mut script = Script::default();
        for item in 1..=12 {
            script.point(150, item, 0);
            for turn in 0..if wavers(item) { rng.gen_range(2..6u32) } else { rng.gen_range(1..3) } {
                script.point(
                    rng.gen_range(200..700),
                    item,
                    if turn % 2 == 0 { 5 } else { rng.gen_range(1..5u32) as usize },
                );
            }
            if (who, item) != (0, 12) {
                script.point(200, item, 2).click(rng.gen_range(100..400), item, 2);
            }
            let verdict =
                |dissents: bool| if wavers(item) != dissents { "Uncertain" } else { "certain" };
            let third = if item == 1 { "skip" } else { verdict(false) };
            writeln!(
                ratings,
                "p{who},q{item},a,{}\np{who},q{item},b,{}\np{who},q{item},c,{third}",
                verdict(false),
                verdict(item <= 2)
            )
            .unwrap();
        }
        sandbox.write(&format!("logs/p{who}_1.txt"), script.point(100, 0, 0).text());
    }
    sandbox.write("data.csv", ratings);
    sandbox
}

#[test]
fn ratings_become_labels_and_every_answered_item_gets_a_score() {
    let sandbox = rated_survey(|item| item % 3 == 0);
    assert_mentions(
        &sandbox.ok("run").out,
        &["43 trials, 4 × 3 folds", "for the class uncertain", "1 of 48 items have no score"],
    );
    assert_mentions(
        &sandbox.read("out/d/exclusions.csv"),
        &["p1/q1,no two raters agree", "p0/q12,not answered", "nobody/q1,\"rated, but"],
    );
    // krippendorff 0.9 (PyPI): alpha(level_of_measurement="nominal")
    assert_close(number(&sandbox.csv("out/d/agreement.csv")[0], "alpha"), 0.7636054422, 1e-9);
    assert!(sandbox.predictions("uncertainty").iter().all(|row| row["id"].starts_with('p')));
    assert_eq!(
        sandbox
            .predictions("uncertainty")
            .iter()
            .map(|row| (&row["id"][..2], &row["fold"]))
            .unique()
            .count(),
        4
    );
    assert_eq!(sandbox.score("d", "selected", "brier"), sandbox.score("d", "uncertainty", "brier"));

    let shares = sandbox.csv("out/d/by_item.csv");
    assert_eq!(["q1", "q12"].map(|item| number(find(&shares, "item", item), "scored")), [4.0, 3.0]);
    for row in &shares {
        assert!(["share_low", "share", "share_high"].map(|column| number(row, column)).is_sorted());
        assert!(
            ["corrected_low", "corrected", "corrected_high"]
                .map(|column| number(row, column))
                .is_sorted()
        );
    }
    assert!(
        number(find(&shares, "item", "q6"), "share") > number(find(&shares, "item", "q5"), "share")
    );
    (1..=6).for_each(|table| {
        assert!(sandbox.read(&format!("out/d/table{table}.tex")).contains("longtable"))
    });
}

#[test]
fn coefficients_match_scikit_learn_whichever_class_is_more_common() {
    // scikit-learn 1.9.1: LogisticRegression(C=1, tol=1e-12) on these rows of items.csv and their
    // z-scores within participants, standardised, less each that has |r| > 0.9 with an earlier one.
    type Rule = fn(usize) -> bool;
    let cases: [(Rule, _); 2] = [
        (|item| item % 3 == 0, (9, [0.436584, 0.145219, -0.560460])),
        (|item| item % 3 != 0, (8, [0.291644, -0.013172, 1.964133])),
    ];
    for (wavers, (kept, expected)) in cases {
        let sandbox = rated_survey(wavers);
        sandbox.ok("run");
        let table = sandbox.csv("out/d/table5.csv");
        assert_eq!(table.len(), kept + 1);
        for (feature, expected) in
            ["accumulated_time", "velocity", "(intercept)"].into_iter().zip(expected)
        {
            assert_close(number(find(&table, "feature", feature), "coefficient"), expected, 1e-4);
        }
    }
}

#[test]
fn ensembles_run_on_items_beside_the_uncertainty_model() {
    let sandbox = rated_survey(|item| item % 3 == 0);
    let models = "\ncovariates = ['total_time']\n[[semi_metrics]]\nuse = ['dtw', 'measure.turns']\n\
                  [[super_learner]]\nkind = 'forest'\nmeasures = 'covariates'\ntrees = 50";
    sandbox.write("spec.toml", sandbox.read("spec.toml") + models);
    sandbox.ok("run");
    let folds = |model| {
        sandbox
            .predictions(model)
            .into_iter()
            .map(|row| (row["id"].clone(), row["fold"].clone()))
            .collect_vec()
    };
    assert_eq!(folds("kncd:forest-II"), folds("uncertainty"));
    assert!(sandbox.score("d", "kncd:dtw.d0", "auc") > 0.7);
}
