//! The manual's examples.

use std::fs;
use std::process::Command;

use itertools::Itertools;

use crate::support::*;

/// The fenced blocks of a page, each with its language.
fn blocks(page: &str) -> Vec<(String, String)> {
    let text = fs::read_to_string(format!("{}/{page}", env!("CARGO_MANIFEST_DIR"))).unwrap();
    let blocks = text.split("```").skip(1).step_by(2).map(|block| block.split_once('\n').unwrap());
    blocks.map(|(language, code)| (language.to_owned(), code.to_owned())).collect()
}

#[test]
fn each_sample_file_is_read_by_the_spec_beside_it() {
    let pairs = blocks("docs/formats.md")
        .into_iter()
        .tuple_windows()
        .filter(|(a, b): &((String, _), (String, _))| a.0 == "text" && b.0 == "toml")
        .collect_vec();
    assert!(pairs.len() >= 8);
    for ((_, sample), (_, keys)) in pairs {
        let sandbox =
            Sandbox::new(&format!("[[dataset]]\nname = 'd'\npath = 'data.csv'\n{keys}"), sample);
        let answer = sandbox.ok("features");
        assert!(!sandbox.csv("out/d/measures.csv").is_empty(), "{keys}{}", answer.err);
    }
}

#[test]
#[cfg(unix)]
fn the_tutorial_runs() {
    let sandbox = Sandbox::empty();
    let export =
        trials().replacen("who,trial,label,fold,t", "participant,trial,condition,block,time", 1);
    ["export.csv", "next-year.csv"].iter().for_each(|file| sandbox.write(file, &export));
    let script = blocks("docs/tutorial.md")
        .into_iter()
        .filter(|block| block.0 == "sh")
        .map(|block| block.1)
        .join("");
    let mut shell = Command::new("sh");
    shell.args([
        "-ec",
        &format!("curvestack() {{ \"$0\" --cache cache \"$@\"; }}\n{script}"),
        env!("CARGO_BIN_EXE_curvestack"),
    ]);
    let output = shell.current_dir(sandbox.path("")).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    assert!(
        sandbox.path("results/study/report.html").exists()
            && sandbox.csv("predictions.csv").len() == 120
    );
}

#[test]
fn completions_name_the_commands() {
    assert_mentions(
        &Sandbox::empty().succeed(&["completions", "bash"]).out,
        &["predict", "--slurm"],
    );
}
