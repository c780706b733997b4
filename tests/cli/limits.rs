//! Past a limit, the refusal is clear and needs little memory.
#![cfg(unix)]

use std::io::Write;
use std::process::Command;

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
        let mut capped = Command::new("sh");
        capped.args([
            "-c",
            "ulimit -v 1000000; exec \"$0\" check spec.toml --threads 2 --cache cache",
            env!("CARGO_BIN_EXE_curvestack"),
        ]);
        let output = capped.current_dir(sandbox.path("")).output().unwrap();
        let message = String::from_utf8_lossy(&output.stderr).to_lowercase();
        assert!(
            output.status.code() == Some(2) && message.contains(words),
            "expected {words}: {output:?}"
        );
    }
}
