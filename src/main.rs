//! The `curvestack` command.

use std::process::ExitCode;

fn main() -> ExitCode {
    curvestack::cli::main()
}
