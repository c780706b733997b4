//! The spatial and temporal features of a whole log (the paper's Tables 2 and 3).

use std::f64::consts::{PI, TAU};

use curvestack_core::internal::steps;
use itertools::Itertools;

use super::Thresholds;
use super::spline::{Point, resample};
use super::summary::Summary;
use crate::data::events::{Action, Event};

/// Pixels and seconds throughout.
#[derive(Debug, Clone, Default)]
pub struct Motion {
    pub length: f64,
    pub smoothed_length: f64,
    pub angle: Summary,
    pub curvature: Summary,
    pub curvature_change: Summary,
    pub stroke_length: Summary,
    pub straightness: Summary,
    pub total_time: f64,
    pub velocity: Summary,
    pub horizontal_velocity: Summary,
    pub vertical_velocity: Summary,
    pub angular_velocity: Summary,
    pub acceleration: Summary,
    pub jerk: Summary,
    pub strokes: usize,
    pub pauses: Vec<f64>,
}

pub fn distance(a: Point, b: Point) -> f64 {
    ((a[0] - b[0]) * (a[0] - b[0]) + (a[1] - b[1]) * (a[1] - b[1])).sqrt()
}

impl Motion {
    pub fn of(events: &[Event], thresholds: &Thresholds) -> Self {
        let mut motion = Self::default();
        if let [first, .., last] = events {
            motion.total_time = (last.time - first.time) / 1000.0;
        }
        let moves = events.iter().filter(|event| event.action == Action::Move).collect_vec();
        moves.chunk_by(|a, b| a.page == b.page).for_each(|page| motion.add_path(page));
        let is_pause = |a: &Event, b: &Event| b.time - a.time >= thresholds.pause_ms;
        let pauses = moves.iter().tuple_windows().filter(|(a, b)| is_pause(a, b));
        motion.pauses = pauses.map(|(a, b)| (b.time - a.time) / 1000.0).collect();
        let mut samples = 0.0;
        let mut seconds = 0.0;
        for stroke in moves.chunk_by(|a, b| a.page == b.page && !is_pause(a, b)) {
            let (times, points): (Vec<f64>, Vec<Point>) = stroke
                .iter()
                .dedup_by(|a, b| a.time == b.time)
                .map(|event| ((event.time - stroke[0].time) / 1000.0, event.at))
                .unzip();
            if let [_, .., duration] = times[..] {
                let step = thresholds.time_step_factor * duration / (times.len() - 1) as f64;
                motion.add_stroke(&times, &points, step);
                (samples, seconds) = (samples + duration / step, seconds + duration);
            }
        }
        // The pointer's speed in a pause is 0, sampled as densely as the strokes are.
        if seconds > 0.0 {
            motion
                .velocity
                .add_times(0.0, (motion.pauses.iter().sum::<f64>() * samples / seconds).round());
        }
        motion
    }

    /// One page's path, as a spline in arc length.
    fn add_path(&mut self, moves: &[&Event]) {
        let mut knots = vec![0.0];
        let mut points = vec![moves[0].at];
        for event in moves {
            let before = knots[knots.len() - 1];
            let at = points[points.len() - 1];
            if before + distance(at, event.at) > before {
                knots.push(before + distance(at, event.at));
                points.push(event.at);
            }
        }
        let [_, .., length] = knots[..] else { return };
        let step = length / (knots.len() - 1) as f64;
        let mut compass = Compass::default();
        let mut previous = None;
        for sample in resample(&knots, &points, step) {
            let [dx, dy] = sample.slope;
            let [ddx, ddy] = sample.bend;
            let squared_speed = dx * dx + dy * dy;
            let curvature = (dx * ddy - dy * ddx).abs() / (squared_speed * squared_speed.sqrt());
            self.curvature.extend([curvature]);
            if let Some((at, its_curvature)) = previous.replace((sample.at, curvature)) {
                self.smoothed_length += distance(at, sample.at);
                self.angle
                    .extend([compass.heading(sample.at[0] - at[0], sample.at[1] - at[1]).abs()]);
                self.curvature_change.extend([(curvature - its_curvature) / step]);
            }
        }
        self.length += length;
    }

    /// One stroke, as a spline in time.
    fn add_stroke(&mut self, times: &[f64], points: &[Point], step: f64) {
        let length: f64 = points.windows(2).map(|pair| distance(pair[0], pair[1])).sum();
        self.strokes += 1;
        self.stroke_length.extend([length]);
        self.straightness.extend([distance(points[0], points[points.len() - 1]) / length]);
        let mut compass = Compass::default();
        let mut speeds = Vec::new();
        let mut headings = Vec::new();
        for (from, to) in resample(times, points, step).map(|sample| sample.at).tuple_windows() {
            let across = (to[0] - from[0]) / step;
            let down = (to[1] - from[1]) / step;
            self.horizontal_velocity.extend([across.abs()]);
            self.vertical_velocity.extend([down.abs()]);
            speeds.push(distance(from, to) / step);
            headings.push(compass.heading(across, down));
        }
        let rates = |values: &[f64]| steps(values).map(|change| change / step).collect_vec();
        let accelerations = rates(&speeds);
        self.angular_velocity.extend(rates(&headings));
        self.jerk.extend(rates(&accelerations));
        self.acceleration.extend(accelerations);
        self.velocity.extend(speeds);
    }
}

/// Headings that run on past ±π and never jump by a whole turn.
#[derive(Default)]
struct Compass {
    angle: f64,
    turns: f64,
}

impl Compass {
    /// NaN if there is no movement.
    fn heading(&mut self, across: f64, down: f64) -> f64 {
        if across == 0.0 && down == 0.0 {
            return f64::NAN;
        }
        let angle = libm::atan2(down, across);
        self.turns += f64::from(angle - self.angle < -PI) - f64::from(angle - self.angle > PI);
        self.angle = angle;
        angle + TAU * self.turns
    }
}
