//! How much input is too much. Each limit is far above real use.

use crate::{Error, ErrorKind, Result};

/// The most of something that is accepted.
#[derive(Debug, Clone, Copy)]
pub struct Limit {
    what: &'static str,
    /// The largest count that passes.
    pub most: usize,
}

/// Bytes in one row of a table, and so in one cell.
pub const ROW_BYTES: Limit = Limit { what: "bytes in one row", most: 32_000_000 };
/// Columns of a table.
pub const COLUMNS: Limit = Limit { what: "columns", most: 1_000_000 };
/// Samples of one curve.
pub const SAMPLES: Limit = Limit { what: "samples in one curve", most: 2_000_000 };
/// Events of one participant of a survey.
pub const EVENTS: Limit = Limit { what: "events of one participant", most: 5_000_000 };
/// Pages of one respondent in a Qualtrics export.
pub const PAGES: Limit = Limit { what: "pages of one respondent", most: 5_000 };
/// Levels of lists within lists, in R and Parquet files.
pub const NESTING: Limit = Limit { what: "levels of nesting", most: 64 };
/// Channels of a curve.
pub const CHANNELS: Limit = Limit { what: "channels", most: 2_000 };
/// Steps of a time-normalised curve.
pub const STEPS: Limit = Limit { what: "steps", most: 100_000 };
/// Trials of a dataset.
pub const TRIALS: Limit = Limit { what: "trials", most: 1_000_000 };
/// Classes of a label.
pub const CLASSES: Limit = Limit { what: "classes", most: 250 };
/// Different values of a covariate that is text.
pub const LEVELS: Limit = Limit { what: "different values in a text covariate", most: 250 };

/// The largest size of a number in the data.
pub const MAGNITUDE: f64 = 1e20;

/// The bytes that a compressed file of this size may expand to.
pub fn expanded_bytes(compressed: u64) -> Limit {
    let most = compressed.saturating_mul(100).max(256_000_000) as usize;
    Limit { what: "bytes after decompression", most }
}

impl Limit {
    /// Refuses a count past the limit.
    #[inline]
    pub fn check(self, count: usize) -> Result<()> {
        if count <= self.most { Ok(()) } else { Err(self.exceeded()) }
    }

    /// The refusal.
    #[cold]
    pub fn exceeded(self) -> Error {
        let message = format!("more than {} {}, which is the limit", self.most, self.what);
        Error::new(ErrorKind::Limit, message)
    }
}

/// Counts the numbers that were read, so that a file too large for this machine is refused
/// before it fills the memory.
#[derive(Debug, Clone, Copy)]
pub struct Budget(Limit, usize);

impl Default for Budget {
    fn default() -> Self {
        // A number takes 8 bytes, and up to three times that while lists grow and are prepared.
        let most = crate::memory::limit().map_or(usize::MAX, |bytes| bytes as usize / 24);
        Self(Limit { what: "numbers for this machine's memory", most }, 0)
    }
}

impl Budget {
    /// Counts some more.
    #[inline]
    pub fn spend(&mut self, numbers: usize) -> Result<()> {
        self.1 += numbers;
        self.0.check(self.1)
    }
}
