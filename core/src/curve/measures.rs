//! Scalar measures of a trajectory, as the R package mousetrap defines them.

use itertools::{Itertools, izip};

use super::Polled;
use crate::numeric::stats::{dot, sign_changes, steps};

/// The ten scalar measures of the ensembles paper.
pub const PAPER_MEASURES: [&str; 10] = [
    "x_flips",
    "y_flips",
    "total_distance",
    "hovers",
    "hover_time",
    "response_time",
    "max_velocity",
    "max_acceleration",
    "initiation_time",
    "samples",
];

/// What counts as a hover and as a flip.
#[derive(Debug, Clone, Copy)]
pub struct MeasureThresholds {
    /// A standstill must be longer than this, in milliseconds.
    pub hover: f64,
    /// A movement in one direction must be longer than this.
    pub flip: f64,
}

/// The side of the line from start to end on which a deviation is positive.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum PositiveSide {
    /// Further in the y direction that the path travels, so that no mirroring changes a sign.
    #[default]
    Ahead,
    /// At higher y, which the models in formats 1 and 2 have learnt.
    HigherY,
}

/// A measure's name, the channels it needs, and its definition.
type Measure = (&'static str, usize, fn(&Path) -> f64);

const MEASURES: [Measure; 16] = [
    ("response_time", 1, |path| path.times[path.times.len() - 1]),
    ("initiation_time", 1, |path| {
        path.times[path.lengths.iter().take_while(|&&l| l == 0.0).count()]
    }),
    ("idle_time", 1, |path| path.pauses().fold(0.0, |sum, pause| sum + pause)),
    ("total_distance", 1, |path| path.lengths.iter().sum()),
    ("max_velocity", 1, |path| path.speeds().fold(0.0, f64::max)),
    ("max_acceleration", 1, |path| path.accelerations().fold(0.0, f64::max)),
    ("hovers", 1, |path| path.hovers().count() as f64),
    ("hover_time", 1, |path| path.hovers().fold(0.0, |sum, hover| sum + hover)),
    ("x_flips", 1, |path| path.flips(path.x)),
    ("y_flips", 2, |path| path.flips(path.y)),
    ("x_reversals", 1, |path| sign_changes(path.x.iter().copied()) as f64),
    ("y_reversals", 2, |path| sign_changes(path.y.iter().copied()) as f64),
    ("max_deviation", 2, |path| path.max_deviation()),
    ("mean_deviation", 2, |path| {
        dot(&path.deviations(), path.polls) / path.polls.iter().sum::<f64>()
    }),
    ("area_under_curve", 2, |path| path.area()),
    ("samples", 1, |path| path.recorded as f64),
];

fn measures_for(channels: usize) -> impl Iterator<Item = &'static Measure> {
    MEASURES.iter().filter(move |(_, needed, _)| *needed <= channels)
}

/// The names of the measures that curves with this many channels have.
pub fn measure_names(channels: usize) -> Vec<String> {
    measures_for(channels).map(|(name, ..)| (*name).to_owned()).collect()
}

/// The measures of a curve that had `recorded` samples, in the order of [`measure_names`].
/// `plane` gives the positions of the channels x and y.
pub fn measure(
    polled: &Polled,
    recorded: usize,
    plane: [usize; 2],
    limits: MeasureThresholds,
    positive_side: PositiveSide,
) -> Vec<f64> {
    let curve = &polled.curve;
    let mut squares = vec![0.0; curve.samples() - 1];
    for channel in &curve.channels {
        squares.iter_mut().zip(steps(channel)).for_each(|(sum, step)| *sum += step * step);
    }
    let path = Path {
        times: &curve.times,
        x: &curve.channels[plane[0]],
        y: &curve.channels[plane[1]],
        lengths: squares.into_iter().map(f64::sqrt).collect(),
        polls: &polled.polls,
        recorded,
        limits,
        positive_side,
    };
    measures_for(curve.channels.len()).map(|(.., definition)| definition(&path) + 0.0).collect()
}

struct Path<'a> {
    times: &'a [f64],
    x: &'a [f64],
    y: &'a [f64],
    /// The length of each step, over all channels.
    lengths: Vec<f64>,
    polls: &'a [f64],
    recorded: usize,
    limits: MeasureThresholds,
    positive_side: PositiveSide,
}

impl Path<'_> {
    fn speeds(&self) -> impl Iterator<Item = f64> {
        self.lengths.iter().zip(steps(self.times)).map(|(length, duration)| length / duration)
    }

    fn accelerations(&self) -> impl Iterator<Item = f64> {
        let changes = self.speeds().tuple_windows().map(|(now, next)| next - now);
        changes.zip(steps(self.times)).map(|(change, duration)| change / duration)
    }

    /// The duration of each unbroken standstill.
    fn pauses(&self) -> impl Iterator<Item = f64> {
        let runs = self.lengths.chunk_by(|&a, &b| a == 0.0 && b == 0.0);
        let spans = runs.scan(0, |end, run| {
            *end += run.len();
            Some((run[0] == 0.0).then(|| self.times[*end] - self.times[*end - run.len()]))
        });
        spans.flatten()
    }

    fn hovers(&self) -> impl Iterator<Item = f64> {
        self.pauses().filter(|&pause| pause > self.limits.hover)
    }

    fn flips(&self, values: &[f64]) -> f64 {
        let moves = steps(values).filter(|&step| step != 0.0);
        let runs =
            moves.coalesce(|a, b| if (a > 0.0) == (b > 0.0) { Ok(a + b) } else { Err((a, b)) });
        sign_changes(runs.filter(|run| run.abs() > self.limits.flip)) as f64
    }

    /// The samples, measured from the first.
    fn offsets(&self) -> impl Iterator<Item = (f64, f64)> {
        izip!(self.x, self.y).map(|(x, y)| (x - self.x[0], y - self.y[0]))
    }

    /// From the start to the end.
    fn chord(&self) -> (f64, f64) {
        (self.x[self.x.len() - 1] - self.x[0], self.y[self.y.len() - 1] - self.y[0])
    }

    /// 1 if the positive side is left of the chord, else -1.
    fn orientation(&self) -> f64 {
        let (across, up) = self.chord();
        let sign = |offset: f64| if offset < 0.0 { -1.0 } else { 1.0 };
        match self.positive_side {
            PositiveSide::Ahead => sign(across) * sign(up),
            PositiveSide::HigherY => sign(across),
        }
    }

    /// Each sample's signed distance from the chord; from the start, where the path returns to it.
    fn deviations(&self) -> Vec<f64> {
        let (across, up) = self.chord();
        let length = (across * across + up * up).sqrt();
        let orientation = self.orientation();
        let deviation = |(x, y): (f64, f64)| match length {
            0.0 => (x * x + y * y).sqrt() * if y < 0.0 { -1.0 } else { 1.0 },
            _ => orientation * (across * y - up * x) / length,
        };
        self.offsets().map(deviation).collect()
    }

    fn max_deviation(&self) -> f64 {
        let larger = |a: f64, b: f64| if b.abs() > a.abs() { b } else { a };
        self.deviations().into_iter().fold(0.0, larger)
    }

    fn area(&self) -> f64 {
        let corners = self.offsets().tuple_windows();
        let doubled: f64 = corners.map(|((x0, y0), (x1, y1))| x1 * y0 - x0 * y1).sum();
        self.orientation() * doubled / 2.0
    }
}
