//! Loads a model once, and times how long it takes to score a file: `score_one_trial MODEL DATA`.

use std::io::Write;
use std::time::Instant;

use curvestack::model::SavedModel;
use curvestack::work::Work;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let [_, model, data] = &std::env::args().collect::<Vec<_>>()[..] else {
        return Err("name a model file and a data file".into());
    };
    let model = SavedModel::load(model.as_ref())?;
    let mut milliseconds = Vec::new();
    for _ in 0..51 {
        let start = Instant::now();
        model.predict(data, None, &Work::default())?;
        milliseconds.push(1e3 * start.elapsed().as_secs_f64());
    }
    milliseconds.sort_by(f64::total_cmp);
    Ok(writeln!(std::io::stdout(), "{}", milliseconds[25])?)
}
