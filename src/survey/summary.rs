//! The mean, SD and range of many values, without keeping them.

/// What is known of some values.
#[derive(Debug, Clone, Copy)]
pub struct Summary {
    count: f64,
    /// Values are summed as distances from the first, which keeps the SD exact.
    first: f64,
    sum: f64,
    squares: f64,
    low: f64,
    high: f64,
}

impl Default for Summary {
    fn default() -> Self {
        Self {
            count: 0.0,
            first: 0.0,
            sum: 0.0,
            squares: 0.0,
            low: f64::INFINITY,
            high: f64::NEG_INFINITY,
        }
    }
}

impl Summary {
    /// What each of [`Summary::values`] is called.
    pub const NAMES: [&str; 4] = ["mean", "sd", "min", "max"];

    /// Takes in a value some number of times. One that is not finite is missing.
    #[inline]
    pub fn add_times(&mut self, value: f64, times: f64) {
        if !value.is_finite() || times <= 0.0 {
            return;
        }
        if self.count == 0.0 {
            self.first = value;
        }
        let offset = value - self.first;
        (self.count, self.sum, self.squares) =
            (self.count + times, self.sum + times * offset, self.squares + times * offset * offset);
        (self.low, self.high) = (self.low.min(value), self.high.max(value));
    }

    /// The mean, SD, minimum and maximum; NaN where there are too few values.
    pub fn values(&self) -> [f64; 4] {
        let variance =
            (self.squares - self.sum * self.sum / self.count).max(0.0) / (self.count - 1.0);
        let spread = if self.count > 1.0 { variance.sqrt() } else { f64::NAN };
        if self.count == 0.0 {
            [f64::NAN; 4]
        } else {
            [self.first + self.sum / self.count, spread, self.low, self.high]
        }
    }
}

impl Extend<f64> for Summary {
    fn extend<I: IntoIterator<Item = f64>>(&mut self, values: I) {
        values.into_iter().for_each(|value| self.add_times(value, 1.0));
    }
}

impl FromIterator<f64> for Summary {
    fn from_iter<I: IntoIterator<Item = f64>>(values: I) -> Self {
        let mut summary = Self::default();
        summary.extend(values);
        summary
    }
}
