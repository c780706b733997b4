//! Summaries of plain numbers.

/// The mean, or `None` of no values.
pub fn mean(values: impl IntoIterator<Item = f64>) -> Option<f64> {
    let (sum, count) = values.into_iter().fold((0.0, 0.0), |(sum, n), v| (sum + v, n + 1.0));
    ratio(sum, count)
}

/// The sample standard deviation, or `None` of fewer than two values.
pub fn standard_deviation(values: &[f64]) -> Option<f64> {
    let mean = mean(values.iter().copied())?;
    // The mean of equal values can be off in its last bit, which would pass for variation.
    let varies = values.iter().any(|&v| v != values[0]);
    let squares = if varies { values.iter().map(|v| (v - mean) * (v - mean)).sum() } else { 0.0 };
    ratio(squares, (values.len() - 1) as f64).map(f64::sqrt)
}

/// A quotient, or `None` where the divisor is 0.
pub fn ratio(dividend: f64, divisor: f64) -> Option<f64> {
    (divisor != 0.0).then(|| dividend / divisor)
}

/// The quantile with linear interpolation, as R and NumPy default to. Reorders `values`.
pub fn quantile(values: &mut [f64], share: f64) -> Option<f64> {
    let position = share * values.len().checked_sub(1)? as f64;
    let (_, &mut low, above) = values.select_nth_unstable_by(position as usize, f64::total_cmp);
    let high = above.iter().copied().reduce(f64::min).unwrap_or(low);
    Some(low + (high - low) * position.fract())
}

/// The median, or `None` of no values.
pub fn median(values: impl IntoIterator<Item = f64>) -> Option<f64> {
    quantile(&mut values.into_iter().collect::<Vec<_>>(), 0.5)
}

/// The smallest and the largest value; infinite if there are none.
pub fn extremes(values: impl IntoIterator<Item = f64>) -> (f64, f64) {
    let start = (f64::INFINITY, f64::NEG_INFINITY);
    values.into_iter().fold(start, |(low, high), v| (low.min(v), high.max(v)))
}

/// The position of the largest value; of equals, the first.
pub fn first_best(values: impl IntoIterator<Item = f64>) -> Option<usize> {
    let best = values.into_iter().enumerate().reduce(|a, b| if b.1 > a.1 { b } else { a });
    best.map(|(position, _)| position)
}

/// The dot product, summed in a fixed order that compilers can vectorise.
#[inline(always)]
pub fn dot(a: &[f64], b: &[f64]) -> f64 {
    let (a, a_rest) = a.as_chunks::<16>();
    let (b, b_rest) = b.as_chunks::<16>();
    let mut sums = [0.0; 16];
    for (a, b) in a.iter().zip(b) {
        (0..16).for_each(|i| sums[i] += a[i] * b[i]);
    }
    sums.iter().sum::<f64>() + a_rest.iter().zip(b_rest).map(|(a, b)| a * b).sum::<f64>()
}

/// Adds a multiple of some values to others.
#[inline(always)]
pub fn add_scaled(sums: &mut [f64], values: &[f64], factor: f64) {
    sums.iter_mut().zip(values).for_each(|(sum, value)| *sum += factor * value);
}

/// How often the sign changes from one non-zero value to the next.
pub fn sign_changes(values: impl IntoIterator<Item = f64>) -> usize {
    use itertools::Itertools;
    let signs = values.into_iter().filter(|&v| v != 0.0).map(|v| v > 0.0);
    signs.dedup().count().saturating_sub(1)
}

/// The differences between neighbours.
pub fn steps(values: &[f64]) -> impl Iterator<Item = f64> + Clone {
    values.windows(2).map(|pair| pair[1] - pair[0])
}

/// Turns scores into probabilities, in place.
pub fn softmax(scores: &mut [f64]) {
    let (_, top) = extremes(scores.iter().copied());
    scores.iter_mut().for_each(|score| *score = libm::exp(*score - top));
    let total: f64 = scores.iter().sum();
    scores.iter_mut().for_each(|score| *score /= total);
}
