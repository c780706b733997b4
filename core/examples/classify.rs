//! Classifies simulated pointer trials of unequal length. No participant is both learnt from and scored.
#![expect(clippy::print_stdout, reason = "an example shows its result")]
use curvestack_core::{Context, Purpose, Result, SELECTED, Score, Settings, Study, Trial, Trials};

fn main() -> Result<()> {
    let trial = |number: u32| {
        let (class, bow) = if number % 2 == 1 { ("unsure", 90.0) } else { ("sure", 0.0) };
        let times: Vec<f64> = (0..40 + number * 7 % 31).map(|at| f64::from(10 * at)).collect();
        let xs = times.iter().map(|time| time - bow * (time / 200.0).sin()).collect();
        let ys = times.iter().map(|time| time * (1.0 + f64::from(number) / 500.0)).collect();
        Trial::new(times, [xs, ys]).by(number / 10).labelled(class)
    };
    let trials = Trials::pointer((0..120).map(trial));
    let study = Study::new(trials, &Settings::default(), Purpose::Score)?;
    let evaluation = study.evaluate(&Context::default())?;
    println!("simulated data: {:?}", evaluation.comparisons.interval(SELECTED, Score::Auc));
    Ok(())
}
