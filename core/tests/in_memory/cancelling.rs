//! Stopping work.

use std::sync::atomic::{AtomicU64, Ordering};

use curvestack_core::{
    Cancellation, Context, ErrorKind, Progress, Purpose, Settings, Study, Trials,
};

use crate::trials;

/// Cancels at the first step of one stage, and counts the steps of that stage that are left.
struct Impatient {
    stage: &'static str,
    cancellation: Cancellation,
    left: AtomicU64,
}

impl Progress for Impatient {
    fn begin(&self, stage: &str, steps: u64) {
        if stage.starts_with(self.stage) {
            self.left.store(steps, Ordering::Relaxed);
        }
    }

    fn advance(&self, steps: u64) {
        if self.left.load(Ordering::Relaxed) > 0 {
            self.left.fetch_sub(steps, Ordering::Relaxed);
            self.cancellation.cancel();
        }
    }
}

#[test]
fn work_stops_inside_each_stage_and_can_be_done_again() {
    let settings = Settings { permutations: 2, ..Settings::default() };
    let study = Study::new(Trials::pointer(trials(12)), &settings, Purpose::Score).unwrap();
    for stage in ["distances", "ensembles", "permutations"] {
        let progress = Impatient { stage, cancellation: Cancellation::default(), left: 0.into() };
        let result = progress.cancellation.run(|| study.evaluate(&Context::new(&progress)));
        assert_eq!(result.unwrap_err().kind(), ErrorKind::Cancelled);
        assert!(progress.left.into_inner() > 0, "{stage} ran to its end");
    }
    let evaluate = || study.evaluate(&Context::default());
    let [plain, cancellable] =
        [evaluate(), Cancellation::default().run(evaluate)].map(Result::unwrap);
    assert_eq!(
        plain.outcome.models.last().unwrap().probabilities,
        cancellable.outcome.models.last().unwrap().probabilities
    );
}
