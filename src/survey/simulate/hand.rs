//! How a simulated person reads and moves a pointer.

use curvestack_core::internal::{Stream, log_normal, normal};
use rand::Rng;

use crate::data::Curve;

pub type Point = [f64; 2];

/// Common sizes of a browser's viewport, in pixels.
const WINDOWS: [Point; 5] =
    [[1366.0, 657.0], [1920.0, 969.0], [1536.0, 730.0], [1280.0, 881.0], [1680.0, 939.0]];
/// Browsers report movement once per frame.
const FRAME_MS: f64 = 1000.0 / 60.0;
/// Silent reading, at 240 words a minute.
const WORD_MS: f64 = 250.0;
/// The width of a word on the screen, in pixels.
pub const WORD_WIDTH: f64 = 48.0;

/// What stays the same for one person from page to page.
#[derive(Debug, Clone, Copy)]
pub struct Habits {
    pub window: Point,
    /// Factors on the time to read and to move.
    reading: f64,
    moving: f64,
    /// The chance that the pointer traces a line being read, and that it marks an option in view.
    traces: f64,
    pub marks: f64,
    /// How far an aimed movement misses, as a share of its length.
    scatter: f64,
    /// How far the path bows to one side, as a share of its length.
    bow: f64,
}

impl Habits {
    pub fn draw(rng: &mut Stream) -> Self {
        let traces: f64 = rng.r#gen();
        Self {
            window: WINDOWS[rng.gen_range(0..WINDOWS.len() as u32) as usize],
            reading: log_normal(rng, 1.0, 0.35),
            moving: log_normal(rng, 1.0, 0.25),
            traces: traces * traces * traces,
            marks: rng.r#gen(),
            scatter: log_normal(rng, 0.05, 0.3),
            bow: 0.05 * normal(rng),
        }
    }
}

/// A pointer on a page, and its log so far. Like a browser's, the log holds only movement.
pub struct Hand<'a> {
    pub habits: &'a Habits,
    pub rng: &'a mut Stream,
    pub time: f64,
    pub at: Point,
    pub log: Curve,
    /// The samples of the log that are presses.
    pub presses: Vec<usize>,
}

impl<'a> Hand<'a> {
    pub fn new(habits: &'a Habits, rng: &'a mut Stream, at: Point) -> Self {
        Self { habits, rng, time: 0.0, at, log: Curve::empty(2), presses: Vec::new() }
    }

    pub fn chance(&mut self, probability: f64) -> bool {
        self.rng.r#gen::<f64>() < probability
    }

    /// Stays still for about this long.
    pub fn wait(&mut self, milliseconds: f64) {
        self.time += log_normal(self.rng, milliseconds, 0.4);
    }

    /// Reads a line that begins at `start`, perhaps with the pointer under the words.
    pub fn read(&mut self, start: Point, words: f64) {
        let duration = words * WORD_MS * self.habits.reading;
        if self.chance(self.habits.traces) {
            self.aim(start, 60.0);
            let duration = log_normal(self.rng, duration, 0.4);
            self.glide([start[0] + words.min(14.0) * WORD_WIDTH, start[1]], duration);
        } else {
            self.wait(duration);
        }
    }

    /// Moves onto a target of this size: a quick reach in the time that Fitts's law gives, then
    /// corrections while it misses.
    pub fn aim(&mut self, target: Point, size: f64) {
        loop {
            let distance = libm::hypot(target[0] - self.at[0], target[1] - self.at[1]);
            if distance <= size / 2.0 {
                return;
            }
            let fitts = 100.0 + 120.0 * libm::log2(1.0 + distance / size);
            let duration = log_normal(self.rng, fitts * self.habits.moving, 0.15);
            let landing = target.map(|c| c + normal(self.rng) * self.habits.scatter * distance);
            self.glide(landing, duration);
        }
    }

    /// Presses the button where the pointer is.
    pub fn click(&mut self) {
        self.wait(180.0 * self.habits.moving);
        self.presses.push(self.log.samples());
        self.log.push(self.time.round(), self.at.map(f64::round));
    }

    /// A smooth (minimum-jerk) movement along a slight bow.
    fn glide(&mut self, to: Point, duration: f64) {
        let from = self.at;
        let frames = (duration / FRAME_MS).ceil();
        let across = to[0] - from[0];
        let down = to[1] - from[1];
        let bow = self.habits.bow + 0.04 * normal(self.rng);
        for frame in 1..=frames as usize {
            let t = frame as f64 / frames;
            let along = t * t * t * (10.0 - 15.0 * t + 6.0 * t * t);
            let aside = 4.0 * bow * along * (1.0 - along);
            let pixel = self.at.map(f64::round);
            self.at =
                [from[0] + along * across - aside * down, from[1] + along * down + aside * across];
            self.time += FRAME_MS;
            if self.at.map(f64::round) != pixel {
                self.log.push(self.time.round(), self.at.map(f64::round));
            }
        }
    }
}
