//! Past a limit, the refusal is clear and needs little memory.
#![cfg(unix)]

use std::io::Write;
use std::process::{Command, Output};

use crate::support::*;

/// A gzip file of `start`, then `part` many times over.
fn bomb(start: &str, part: &str, millions_of_bytes: usize) -> Vec<u8> {
    let zip = |text: &str| {
        let mut zipper = flate2::write::GzEncoder::new(Vec::new(), Default::default());
        zipper.write_all(text.as_bytes()).unwrap();
        zipper.finish().unwrap()
    };
    [zip(start), zip(&part.repeat(1_000_000 / part.len())).repeat(millions_of_bytes)].concat()
}

/// Runs a command under a memory cap of one gigabyte.
fn capped(sandbox: &Sandbox, arguments: &[&str]) -> Output {
    let script = "ulimit -v 1000000; exec \"$0\" \"$@\" --threads 2 --cache cache";
    let mut shell = Command::new("sh");
    shell.args(["-c", script, env!("CARGO_BIN_EXE_curvestack")]).args(arguments);
    shell.current_dir(sandbox.path("")).output().unwrap()
}

/// So many trials of two samples, in the long layout.
fn short_trials(count: usize) -> String {
    let trial = |number: usize| {
        let start = format!("p{},{number},{}", number / 10, ["easy", "hard"][number % 2]);
        format!("{start},0,0,0\n{start},250,{},300\n", number % 2 * 30 + number % 13)
    };
    "who,trial,label,t,x,y\n".to_owned() + &(0..count).map(trial).collect::<String>()
}

#[test]
fn trials_that_would_not_fit_are_refused_with_the_figure() {
    let sandbox = Sandbox::new(DATASET, short_trials(900_000));
    for command in ["check", "features"] {
        let output = capped(&sandbox, &[command, "spec.toml"]);
        assert_eq!(output.status.code(), Some(2), "{output:?}");
        assert_mentions(
            &String::from_utf8_lossy(&output.stderr),
            &["GB of memory, and there is 1.0 GB"],
        );
    }
}

#[test]
fn a_million_trials_are_scored_within_one_gigabyte() {
    let sandbox = Sandbox::new(
        &format!("{DATASET}steps = 5\n[[semi_metrics]]\nuse = 'l2'"),
        short_trials(100),
    );
    sandbox.succeed(&["train", "spec.toml", "--model", "model"]);
    let few = sandbox.succeed(&["predict", "model", "data.csv"]).out;
    sandbox.write("new.csv", short_trials(1_000_000));
    let output = capped(&sandbox, &["predict", "model", "new.csv"]);
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let all = String::from_utf8(output.stdout).unwrap();
    assert!(all.starts_with(&few));
    assert_eq!(all.lines().count(), 1 + 1_000_000);
}

#[test]
fn each_limit_is_named_under_a_memory_cap_of_one_gigabyte() {
    let header = "who,trial,label,t,x,y\n";
    let classes = trials_with(40, |who, trial| (format!("c{}", 8 * who + trial), 0.0));
    let deep_list =
        [b"X\n\0\0\0\x02\0\x04\0\0\0\x02\x03\0".to_vec(), b"\0\0\0\x13\0\0\0\x01".repeat(100_000)]
            .concat();
    let long = |data| (DATASET.to_owned(), data);
    let other = |layout: &str, data| {
        (
            format!(
                "[[dataset]]\nname = 'd'\nkind = 'curves'\npath = 'data.csv'\nlayout = '{layout}'\nlabel = 'class'"
            ),
            data,
        )
    };
    for ((spec, data), words) in [
        (long(bomb(&format!("{header}a,1,e,\""), "1", 2000)), "bytes in one row"),
        (long(bomb(header, "a,1,e,1,1,1\n", 2000)), "samples in one curve"),
        (long(bomb(header, &format!("{}\n", " ".repeat(999)), 2000)), "bytes after decompression"),
        (long(classes.into_bytes()), "250 classes"),
        (long(deep_list), "nesting"),
        (
            other(
                "ts",
                format!("@classLabel true a\n@data\n{}a", "1,2:".repeat(3000)).into_bytes(),
            ),
            "2000 channels",
        ),
        (other("wide", bomb("class,1,2\n", "a,1,2\n", 2000)), "1000000 trials"),
        (other("jspsych", "[".repeat(1_000_000).into_bytes()), "list of records"),
    ] {
        let sandbox = Sandbox::new(&spec, data);
        let output = capped(&sandbox, &["check", "spec.toml"]);
        let message = String::from_utf8_lossy(&output.stderr).to_lowercase();
        assert!(
            output.status.code() == Some(2) && message.contains(words),
            "expected {words}: {output:?}"
        );
    }
}
