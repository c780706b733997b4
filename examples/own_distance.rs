//! Scores a semi-metric of one's own: `cargo run --release --example own_distance`.

use curvestack::metric::{Distance, SemiMetric};
use curvestack::spec::Plan;
use curvestack::work::Work;
use curvestack::{report, run};
use ndarray::ArrayView2;

/// How far apart two curves are halfway through.
struct Halfway;

impl Distance for Halfway {
    fn between(&self, a: ArrayView2<f64>, b: ArrayView2<f64>) -> f64 {
        let middle = a.nrows() / 2;
        (&a.row(middle) - &b.row(middle)).pow2().sum().sqrt()
    }

    fn version(&self) -> String {
        "1".to_owned()
    }
}

const SPEC: &str = r#"
[[dataset]]
name = "survey"
kind = "pointer"
simulate = { question = "employee-level", respondents = 200 }
keep = { question = "employee-level" }
label = "condition"

[[semi_metrics]]
use = ["dtw"]
"#;

#[expect(clippy::print_stdout, reason = "an example shows its result")]
fn main() -> Result<(), Box<dyn std::error::Error>> {
    let plan = Plan::parse(SPEC, "example.toml")?
        .with_metric(SemiMetric::from_distance("halfway", 0, Halfway));
    let out = tempfile::tempdir()?;
    print!("{}", report::markdown(&run::run(&plan, out.path(), &Work::default())?));
    print!("{}", std::fs::read_to_string(out.path().join("table2.md"))?);
    Ok(())
}
