//! What long work carries along: the cache, someone to tell, and a ledger.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};
use std::time::Instant;

use serde::Serialize;

use crate::cache::{Cache, Category, Store};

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

/// What was done and how long it took.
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
#[derive(Clone)]
pub struct Context<'a> {
    pub(crate) cache: Cache,
    pub(crate) progress: &'a dyn Progress,
    ledger: Arc<Mutex<Ledger>>,
}

impl<'a> Context<'a> {
    /// A context that reports to `progress`.
    pub fn new(progress: &'a dyn Progress) -> Self {
        Self { cache: Cache::default(), progress, ledger: Arc::default() }
    }

    /// What was done so far.
    pub fn ledger(&self) -> Ledger {
        self.record(|ledger| ledger.clone())
    }

    /// Keeps finished parts of the work in a store, and takes them from it.
    #[doc(hidden)]
    pub fn with_store(self, store: impl Store + 'static) -> Self {
        Self { cache: Cache::new(store), ..self }
    }

    /// Does a job and adds its time to a stage's.
    #[doc(hidden)]
    pub fn timed<T>(&self, stage: &'static str, job: impl FnOnce() -> T) -> T {
        let start = Instant::now();
        let result = job();
        self.record(|ledger| {
            *ledger.seconds.entry(stage).or_default() += start.elapsed().as_secs_f64()
        });
        result
    }

    /// The same surroundings, for a job that comes to some kinds of entry more than once.
    pub(crate) fn keeping(&self, categories: Vec<Category>) -> Self {
        Self { cache: self.cache.keeping(categories), ..self.clone() }
    }

    /// Silent surroundings with their own ledger, which cache nothing but matrices.
    pub(crate) fn for_permutation(&self) -> Context<'static> {
        Context { cache: self.cache.only(Category::Matrices), ..Context::default() }
    }

    pub(crate) fn record<T>(&self, entry: impl FnOnce(&mut Ledger) -> T) -> T {
        entry(&mut self.ledger.lock().expect("no entry panics"))
    }
}

impl Default for Context<'_> {
    /// Silent, and with no cache.
    fn default() -> Self {
        Self::new(&Silent)
    }
}
