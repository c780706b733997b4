//! Digests the code whose results are cached, so that no cache entry outlives its algorithm.

use sha2::{Digest, Sha256};

const CACHED_CODE: [&str; 4] = ["src/numeric", "src/metric", "src/learn", "src/evaluate"];

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut digest = Sha256::new();
    for folder in CACHED_CODE {
        println!("cargo::rerun-if-changed={folder}");
        for file in glob::glob(&format!("{folder}/**/*.rs"))? {
            digest.update(std::fs::read(file?)?);
        }
    }
    println!("cargo::rustc-env=ALGORITHMS_DIGEST={:x}", digest.finalize());
    Ok(())
}
