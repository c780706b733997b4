//! Progress on standard error: a bar on a terminal, plain lines in a log.

use std::io::{self, Write};
use std::sync::{Mutex, MutexGuard};
use std::time::{Duration, Instant};

use crate::work::Progress;
use indicatif::{HumanDuration, ProgressBar, ProgressStyle};

/// A log gets a line this often while a stage lasts.
const LOG_INTERVAL: Duration = Duration::from_secs(15);

#[derive(Default)]
pub struct Reporter(Mutex<Option<Stage>>);

struct Stage {
    /// Hidden unless standard error is a terminal. It keeps count either way.
    bar: ProgressBar,
    last_line: Instant,
}

impl Reporter {
    /// Ends the current stage.
    pub fn finish(&self) {
        if let Some(Stage { bar, .. }) = self.stage().take() {
            bar.finish_and_clear();
            say(&format!("  {}: {:.1} s", bar.message(), bar.elapsed().as_secs_f64()));
        }
    }

    fn stage(&self) -> MutexGuard<'_, Option<Stage>> {
        self.0.lock().expect("reporting does not panic")
    }
}

impl Progress for Reporter {
    fn begin(&self, stage: &str, steps: u64) {
        self.finish();
        let style = ProgressStyle::with_template("  {msg} {wide_bar} {percent:>3}%, {eta} left")
            .expect("the template is valid");
        let bar = ProgressBar::new(steps).with_style(style).with_message(stage.replace('_', " "));
        *self.stage() = Some(Stage { bar, last_line: Instant::now() });
    }

    fn advance(&self, steps: u64) {
        let Some(Stage { bar, last_line }) = &mut *self.stage() else { return };
        bar.inc(steps);
        if bar.is_hidden() && last_line.elapsed() > LOG_INTERVAL {
            *last_line = Instant::now();
            let done = bar.position().max(1) as f64 / bar.length().unwrap_or(1).max(1) as f64;
            let left = HumanDuration(bar.elapsed().mul_f64((1.0 / done - 1.0).clamp(0.0, 1e6)));
            say(&format!("  {}: {:.0}%, {left} left", bar.message(), 100.0 * done));
        }
    }

    fn note(&self, message: &str) {
        self.finish();
        say(message);
    }
}

/// A closed standard error must not stop the work.
fn say(line: &str) {
    writeln!(io::stderr(), "{line}").ok();
}
