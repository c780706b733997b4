//! Digests the source and the versions of its dependencies, so that no cache entry outlives the code
//! that made it.

use sha2::{Digest, Sha256};

const SOURCE: &str = "src";
const VERSIONS: &str = "Cargo.lock";

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo::rerun-if-changed={SOURCE}");
    println!("cargo::rerun-if-changed={VERSIONS}");
    let mut digest = Sha256::new();
    for file in glob::glob(&format!("{SOURCE}/**/*.rs"))?.chain(glob::glob(VERSIONS)?) {
        digest.update(std::fs::read(file?)?);
    }
    println!("cargo::rustc-env=CODE_DIGEST={:x}", digest.finalize());
    Ok(())
}
