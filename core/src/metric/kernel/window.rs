//! The cells near the diagonal that a warping path may visit.

use std::ops::Range;

#[derive(Clone, Copy)]
pub struct Window {
    columns: usize,
    /// How many columns before and after the diagonal a path may stray.
    before: usize,
    after: usize,
}

impl Window {
    /// `share` is of the longer sequence. The window widens by the difference in length, so there
    /// is always a path.
    #[inline(always)]
    pub fn new(rows: usize, columns: usize, share: Option<f64>) -> Self {
        let radius = (share.unwrap_or(1.0) * rows.max(columns) as f64) as usize;
        Self {
            columns,
            before: radius + rows.saturating_sub(columns),
            after: radius + columns.saturating_sub(rows),
        }
    }

    /// The columns of one row.
    #[inline(always)]
    pub fn band(self, row: usize) -> Range<usize> {
        row.saturating_sub(self.before)..self.columns.min(row + self.after + 1)
    }
}
