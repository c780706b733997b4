//! Digests the source and the versions of its dependencies, so that no cache entry outlives the code
//! that made it.

use std::path::Path;

use sha2::{Digest, Sha256};

/// In a packaged crate the core is a dependency like any other, which `Cargo.lock` covers.
const INPUTS: [(&str, &str); 3] =
    [("src", "/**/*.rs"), ("core/src", "/**/*.rs"), ("Cargo.lock", "")];

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut digest = Sha256::new();
    for (path, pattern) in INPUTS.into_iter().filter(|(path, _)| Path::new(path).exists()) {
        println!("cargo::rerun-if-changed={path}");
        for file in glob::glob(&format!("{path}{pattern}"))? {
            digest.update(std::fs::read(file?)?);
        }
    }
    println!("cargo::rustc-env=CODE_DIGEST={:x}", digest.finalize());
    Ok(())
}
