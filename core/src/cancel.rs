//! Stopping long work from another thread.
//!
//! Long loops call [`checkpoint`], which unwinds to [`Cancellation::run`], as the crate salsa does.
//! So no kernel or learner carries a token, or returns a `Result` for its sake.

use std::cell::OnceCell;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use crate::{Error, ErrorKind, Result};

thread_local! {
    /// What the work on this thread can be cancelled by.
    static CURRENT: OnceCell<Cancellation> = const { OnceCell::new() };
}

/// What a cancelled job unwinds with.
struct Cancelled;

/// Stops the jobs that it runs, within a second. Its clones stop the same jobs.
///
/// It unwinds the stack, and so does not work in a program that is built with `panic = "abort"`.
#[derive(Debug, Clone, Default)]
pub struct Cancellation(Arc<AtomicBool>);

impl Cancellation {
    /// Stops the jobs that are running, and any later ones.
    pub fn cancel(&self) {
        self.0.store(true, Ordering::Relaxed);
    }

    /// Runs a job on threads of its own, as many as rayon would give it here. Once it is cancelled,
    /// the answer is an error of the kind [`ErrorKind::Cancelled`].
    pub fn run<T: Send>(&self, job: impl FnOnce() -> Result<T> + Send) -> Result<T> {
        let own = self.clone();
        let pool = rayon::ThreadPoolBuilder::new()
            .num_threads(rayon::current_num_threads())
            .start_handler(move |_| CURRENT.with(|current| _ = current.set(own.clone())))
            .build()
            .map_err(Error::failure)?;
        match panic::catch_unwind(AssertUnwindSafe(|| pool.install(job))) {
            Ok(result) => result,
            Err(cause) if cause.is::<Cancelled>() => {
                Err(Error::new(ErrorKind::Cancelled, "the work was cancelled"))
            }
            Err(cause) => panic::resume_unwind(cause),
        }
    }
}

/// Leaves the job if it has been cancelled. Call it under no lock.
pub fn checkpoint() {
    let is_cancelled = |current: &OnceCell<Cancellation>| {
        current.get().is_some_and(|cancellation| cancellation.0.load(Ordering::Relaxed))
    };
    if CURRENT.with(is_cancelled) {
        panic::resume_unwind(Box::new(Cancelled));
    }
}

/// Does a job that has no checkpoints, such as a library's solver. If the work is cancelled, the job
/// is left to finish on a thread of its own.
pub fn abandonable<T: Send + 'static>(job: impl FnOnce() -> T + Send + 'static) -> T {
    const PATIENCE: Duration = Duration::from_millis(50);
    if CURRENT.with(|current| current.get().is_none()) {
        return job();
    }
    checkpoint();
    let (running, finished) = mpsc::channel::<()>();
    let thread = thread::spawn(move || {
        let _running = running;
        job()
    });
    while finished.recv_timeout(PATIENCE) == Err(RecvTimeoutError::Timeout) {
        checkpoint();
    }
    thread.join().unwrap_or_else(|cause| panic::resume_unwind(cause))
}
