//! A scratch folder to run the binary in, and small data to run it on.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use ndarray::Array2;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use tempfile::TempDir;

pub type Record = BTreeMap<String, String>;

/// The start of a spec for [`trials`] in `data.csv`. More keys of the dataset may follow.
pub const DATASET: &str = r#"
[[dataset]]
name = "d"
kind = "pointer"
path = "data.csv"
layout = "long"
id = ["who", "trial"]
label = "label"
participant = "who"
time = "t"
channels = { x = "x", y = "y" }
"#;

/// A few semi-metrics and folds, for a quick run.
pub const SMALL: &str = r#"
[[semi_metrics]]
use = ["l2", "dtw", "max_x", "measure.response_time"]

[folds]
outer = 3
inner = 3
"#;

/// Both weak learners and every kind of super-learner.
pub const ALL_MODELS: &str = r#"
[[learner]]
kind = "fknn"

[[learner]]
kind = "kncd"

[[learner]]
kind = "ridge"

[[super_learner]]
kind = "linear"

[[super_learner]]
kind = "logistic"
pool = true

[[super_learner]]
kind = "forest"
measures = ["semi_metrics", "covariates", "only"]
trees = [5, 20]

[[super_learner]]
kind = "boosting"
measures = ["covariates"]
trees = [5, 20]
shrinkage = 0.1
"#;

pub fn rng(seed: u64) -> ChaCha8Rng {
    ChaCha8Rng::seed_from_u64(seed)
}

/// Random walks in the long layout: 8 trials for each participant, whose fold is their number
/// modulo 3. `class` gives each trial's label and how far its path bows.
pub fn trials_with(participants: usize, class: impl Fn(usize, usize) -> (String, f64)) -> String {
    let mut text = "who,trial,label,fold,t,x,y\n".to_owned();
    let mut rng = rng(7);
    for (who, trial) in itertools::iproduct!(0..participants, 0..8) {
        let (label, bow) = class(who, trial);
        let samples = rng.gen_range(12..20u32);
        let mut drift = 0.0;
        for sample in 0..samples {
            let share = f64::from(sample) / f64::from(samples - 1);
            drift += rng.gen_range(-8.0..8.0f64);
            let x = (drift + bow * share * (1.0 - share)).round();
            let y = (300.0 * share).round();
            writeln!(text, "p{who},{trial},{label},{},{},{x},{y}", who % 3, 16 * sample).unwrap();
        }
    }
    text
}

/// 120 trials of two classes that overlap a little.
pub fn trials() -> String {
    trials_with(
        15,
        |_, trial| if trial < 3 { ("hard".into(), 130.0) } else { ("easy".into(), 0.0) },
    )
}

pub struct Sandbox(TempDir);

#[derive(Debug)]
pub struct Answer {
    pub status: i32,
    pub out: String,
    pub err: String,
}

impl Sandbox {
    pub fn empty() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    /// A folder with `spec.toml` and `data.csv`.
    pub fn new(spec: &str, data: impl AsRef<[u8]>) -> Self {
        let sandbox = Self::empty();
        sandbox.write("spec.toml", spec);
        sandbox.write("data.csv", data);
        sandbox
    }

    pub fn path(&self, file: &str) -> PathBuf {
        self.0.path().join(file)
    }

    pub fn write(&self, file: &str, content: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(file).parent().unwrap()).unwrap();
        fs::write(self.path(file), content).unwrap();
    }

    pub fn read(&self, file: &str) -> String {
        fs::read_to_string(self.path(file)).unwrap_or_else(|cause| panic!("{file}: {cause}"))
    }

    /// The binary, in this folder and with a cache of its own.
    pub fn sha256(&self, file: &str) -> String {
        use sha2::{Digest, Sha256};
        format!("{:x}", Sha256::digest(fs::read(self.path(file)).unwrap()))
    }

    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_curvestack"));
        command
            .current_dir(self.0.path())
            .env("CURVESTACK_CACHE", self.path("cache"))
            .args(arguments);
        command
    }

    pub fn call(&self, arguments: &[&str]) -> Answer {
        let output = self.command(arguments).output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Answer {
            status: output.status.code().unwrap(),
            out: text(output.stdout),
            err: text(output.stderr),
        }
    }

    #[track_caller]
    pub fn succeed(&self, arguments: &[&str]) -> Answer {
        let answer = self.call(arguments);
        assert_eq!(answer.status, 0, "{}", answer.err);
        answer
    }

    /// Runs a command on `spec.toml`, with results in `out`.
    #[track_caller]
    pub fn ok(&self, command: &str) -> Answer {
        self.succeed(&[command, "spec.toml", "--out", "out"])
    }

    /// Checks that a command on `spec.toml` is refused as bad input, with all these words.
    #[track_caller]
    pub fn refuses(&self, command: &str, words: &[&str]) {
        let answer = self.call(&[command, "spec.toml", "--out", "out"]);
        assert_eq!(answer.status, 2, "expected {words:?}: {answer:?}");
        assert_mentions(&answer.err, words);
    }

    pub fn csv(&self, file: &str) -> Vec<Record> {
        read_csv(&self.path(file))
    }

    pub fn matrix(&self, file: &str) -> Array2<f32> {
        ndarray_npy::read_npy(self.path(file)).unwrap()
    }

    /// One model's rows of the dataset `d`'s predictions.
    pub fn predictions(&self, model: &str) -> Vec<Record> {
        let rows: Vec<_> = self
            .csv("out/d/predictions.csv")
            .into_iter()
            .filter(|row| row["model"] == model)
            .collect();
        assert!(!rows.is_empty(), "there is no model {model}");
        rows
    }

    pub fn score(&self, dataset: &str, model: &str, score: &str) -> f64 {
        number(find(&self.csv(&format!("out/{dataset}/scores.csv")), "model", model), score)
    }

    /// The ends of one of the dataset `d`'s intervals.
    pub fn interval(&self, model: &str, score: &str) -> [f64; 2] {
        let mut all = self.csv("out/d/intervals.csv");
        all.retain(|row| row["model"] == model);
        ["low", "high"].map(|end| number(find(&all, "score", score), end))
    }

    /// How `selected` differs from another model there, unless they predict the same.
    pub fn difference(&self, against: &str, score: &str) -> Option<Record> {
        let mut all = self.csv("out/d/comparisons.csv").into_iter();
        all.find(|row| {
            [&row["model"], &row["against"], &row["score"]] == ["selected", against, score]
        })
    }

    /// A count from `out/run.json`.
    pub fn ledger(&self, count: &str) -> u64 {
        serde_json::from_str::<serde_json::Value>(&self.read("out/run.json")).unwrap()[count]
            .as_u64()
            .unwrap()
    }

    /// Every file under a folder but `run.json`.
    pub fn files(&self, folder: &str) -> BTreeMap<PathBuf, Vec<u8>> {
        let root = self.path(folder);
        let all = glob::glob(&format!("{}/**/*", root.display())).unwrap().map(Result::unwrap);
        let files = all.filter(|path| path.is_file() && !path.ends_with("run.json"));
        files
            .map(|path| (path.strip_prefix(&root).unwrap().to_owned(), fs::read(path).unwrap()))
            .collect()
    }

    /// Checks that two folders hold the same bytes.
    #[track_caller]
    pub fn assert_same(&self, folder: &str, other: &str) {
        let files = self.files(folder);
        let others = self.files(other);
        assert!(
            !files.is_empty() && files.keys().eq(others.keys()),
            "{folder} and {other} hold other files"
        );
        files.iter().for_each(|(path, bytes)| {
            assert!(others[path] == *bytes, "{} differs in {other}", path.display())
        });
    }
}

pub fn read_csv(path: &Path) -> Vec<Record> {
    csv::Reader::from_path(path).unwrap().into_deserialize().map(Result::unwrap).collect()
}

#[track_caller]
pub fn find<'a>(rows: &'a [Record], column: &str, value: &str) -> &'a Record {
    rows.iter()
        .find(|row| row[column] == value)
        .unwrap_or_else(|| panic!("no row has {column} = {value}"))
}

#[track_caller]
pub fn number(row: &Record, column: &str) -> f64 {
    row[column].parse().unwrap_or_else(|_| panic!("{column} is no number in {row:?}"))
}

#[track_caller]
pub fn assert_close(found: f64, expected: f64, tolerance: f64) {
    assert!((found - expected).abs() <= tolerance, "found {found}, expected {expected}");
}

#[track_caller]
pub fn assert_mentions(text: &str, words: &[&str]) {
    words.iter().for_each(|word| assert!(text.contains(word), "`{word}` is missing from:\n{text}"));
}
