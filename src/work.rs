//! What long work carries along: the cache, someone to tell, and a ledger.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Mutex;
use std::time::Instant;

use serde::Serialize;

use crate::cache::Cache;

/// Receives news of the work. Every method does nothing unless overridden.
pub trait Progress: Sync {
    /// A stage of `steps` steps begins, and the one before it is over.
    fn begin(&self, _stage: &str, _steps: u64) {}

    /// Some steps of the current stage are done.
    fn advance(&self, _steps: u64) {}

    /// Something the user should know, such as how many trials were excluded.
    fn note(&self, _message: &str) {}
}

/// Ignores all news.
#[derive(Debug, Clone, Copy)]
pub struct Silent;

impl Progress for Silent {}

/// What was done and how long it took: the content of `run.json`.
#[derive(Debug, Clone, Default, Serialize)]
pub struct Ledger {
    /// The wall-clock time of each stage.
    pub seconds: BTreeMap<&'static str, f64>,
    /// Distance matrices that were computed.
    pub matrices_computed: u64,
    /// Distance matrices that were not, because they or all that needs them were cached.
    pub matrices_cached: u64,
    /// Trees that were really grown.
    pub trees_fitted: u64,
}

/// The surroundings of a job. They change how fast it is, never what comes out.
pub struct Work<'a> {
    /// Where finished parts are kept.
    pub cache: Cache,
    /// A folder that holds the files that would otherwise be downloaded.
    pub data_folder: Option<PathBuf>,
    /// Who is told.
    pub progress: &'a dyn Progress,
    ledger: Mutex<Ledger>,
}

impl<'a> Work<'a> {
    /// Work with an empty ledger.
    pub fn new(cache: Cache, progress: &'a dyn Progress) -> Self {
        Self { cache, data_folder: None, progress, ledger: Mutex::default() }
    }

    /// The same surroundings, with no one to tell.
    pub fn quietly(&self) -> Work<'static> {
        Work { data_folder: self.data_folder.clone(), ..Work::new(self.cache.clone(), &Silent) }
    }

    /// What was done so far.
    pub fn ledger(&self) -> Ledger {
        self.record(|ledger| ledger.clone())
    }

    pub(crate) fn record<T>(&self, entry: impl FnOnce(&mut Ledger) -> T) -> T {
        entry(&mut self.ledger.lock().expect("no entry panics"))
    }

    /// Does a job and adds its time to a stage's.
    pub(crate) fn timed<T>(&self, stage: &'static str, job: impl FnOnce() -> T) -> T {
        let start = Instant::now();
        let result = job();
        self.record(|ledger| {
            *ledger.seconds.entry(stage).or_default() += start.elapsed().as_secs_f64()
        });
        result
    }
}

impl Default for Work<'_> {
    /// Silent, and with no cache.
    fn default() -> Self {
        Self::new(Cache::none(), &Silent)
    }
}
