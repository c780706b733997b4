//! Simulated pages with one question and a list of options.

use curvestack_core::internal::{Stream, normal};
use rand::Rng;
use rand::distributions::WeightedIndex;
use rand::seq::SliceRandom;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::hand::{Habits, Hand, Point, WORD_WIDTH};
use crate::data::Curve;

/// The target questions of the ensembles paper.
#[derive(Debug, Clone, Copy, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Question {
    /// Nine options, in simple or in complex language.
    EmploymentDetail,
    /// Four options, in their natural order or shuffled.
    EmployeeLevel,
    /// Eleven options, in their natural order or shuffled.
    EducationLevel,
}

/// What makes the difficult version difficult.
#[derive(Debug, Clone, Copy, PartialEq)]
enum Manipulation {
    None,
    Wording,
    Order,
}

#[derive(Debug, Clone, Copy)]
pub struct Page {
    pub name: &'static str,
    option_words: f64,
    /// How many people each option is true of, in the natural order.
    shares: &'static [u32],
    manipulation: Manipulation,
}

pub struct Answer {
    pub condition: &'static str,
    /// The row of the chosen option.
    pub position: usize,
    /// The left, right, top and bottom edge of the question on the screen.
    pub edges: [f64; 4],
    pub path: Curve,
}

const QUESTION_WORDS: f64 = 14.0;
const CONTENT_WIDTH: f64 = 800.0;
const FIRST_ROW: f64 = 210.0;
const ROW_HEIGHT: f64 = 34.0;

/// The baseline questions, then the target.
pub fn pages(target: Question) -> [Page; 4] {
    let page = |name, option_words, shares, manipulation| Page {
        name,
        option_words,
        shares,
        manipulation,
    };
    let target = match target {
        Question::EmploymentDetail => {
            page("employment-detail", 5.0, &[2, 9, 3, 2, 1, 1, 1, 1, 1][..], Manipulation::Wording)
        }
        Question::EmployeeLevel => page("employee-level", 10.0, &[1, 4, 4, 1], Manipulation::Order),
        Question::EducationLevel => {
            page("education-level", 4.0, &[1, 1, 3, 1, 5, 1, 3, 12, 1, 1, 1], Manipulation::Order)
        }
    };
    [
        page("baseline-1", 2.0, &[1, 1], Manipulation::None),
        page("baseline-2", 3.0, &[1, 2, 3, 3, 1], Manipulation::None),
        page("baseline-3", 4.0, &[3, 3, 2, 2, 1, 1], Manipulation::None),
        target,
    ]
}

impl Page {
    /// One respondent reads the question, searches the options, chooses one and submits.
    pub fn answer(&self, habits: &Habits, rng: &mut Stream) -> Answer {
        let is_difficult = self.manipulation != Manipulation::None && rng.r#gen::<bool>();
        let is_complex = is_difficult && self.manipulation == Manipulation::Wording;
        let is_shuffled = is_difficult && self.manipulation == Manipulation::Order;
        let options = self.shares.len();
        let truth = rng.sample(WeightedIndex::new(self.shares).expect("shares are positive"));
        let mut order: Vec<usize> = (0..options).collect();
        if is_shuffled {
            order.shuffle(rng);
        }
        let position = order.iter().position(|&option| option == truth).expect("a permutation");

        // The content is centred, and the pointer is where the last page's button was.
        let left = (habits.window[0] - CONTENT_WIDTH) / 2.0;
        let row = |row: usize| -> Point { [left + 20.0, FIRST_ROW + ROW_HEIGHT * row as f64] };
        let button = |options: usize| [left + CONTENT_WIDTH - 60.0, row(options)[1] + 50.0];
        let resting = button(rng.gen_range(2..8u32) as usize).map(|c| c + 12.0 * normal(rng));
        let mut hand = Hand::new(habits, rng, resting);
        let words = self.option_words * if is_complex { 1.5 } else { 1.0 };
        let consider = |hand: &mut Hand, at: usize, words: f64| {
            if hand.chance(habits.marks) {
                let across = hand.rng.r#gen::<f64>() * words * WORD_WIDTH;
                hand.aim([row(at)[0] + across, row(at)[1]], ROW_HEIGHT);
            }
            hand.read([row(at)[0] + 20.0, row(at)[1]], words);
        };

        hand.wait(400.0);
        hand.read([left, FIRST_ROW - 70.0], QUESTION_WORDS);
        for at in self.search(position, is_shuffled, &mut hand) {
            let share_read = if at == position { 1.0 } else { 0.5 };
            consider(&mut hand, at, words * share_read);
        }
        // Doubt: back and forth between the answer and the option closest in meaning.
        let neighbour = if truth == 0 { 1 } else { truth - 1 };
        let rival = order.iter().position(|&option| option == neighbour).expect("a permutation");
        while hand.chance(if is_complex { 0.4 } else { 0.25 }) {
            consider(&mut hand, rival, words);
            consider(&mut hand, position, words);
        }
        if hand.chance(0.03) {
            hand.wait(20_000.0);
        }
        hand.aim(row(position), 16.0);
        hand.click();
        hand.wait(300.0);
        hand.aim(button(options), 40.0);
        hand.click();
        let condition = if is_difficult { "difficult" } else { "easy" };
        let edges = [left, left + CONTENT_WIDTH, FIRST_ROW - 90.0, button(options)[1] + 20.0];
        Answer { condition, position, edges, path: hand.log }
    }

    /// The rows that a respondent reads to find the one at `position`.
    fn search(&self, position: usize, is_shuffled: bool, hand: &mut Hand) -> Vec<usize> {
        let last = self.shares.len() - 1;
        if self.manipulation == Manipulation::Order && !is_shuffled {
            // On a scale one knows roughly where one stands, starts there, and steps closer.
            let guess = position as f64 + normal(hand.rng) * last as f64 / 4.0;
            let guess = (guess.round() as usize).min(last);
            let rows = guess.min(position)..=guess.max(position);
            return if guess > position { rows.rev().collect() } else { rows.collect() };
        }
        // Any other list is read from the top, by some only until an option fits.
        (0..=if hand.chance(0.5) { last } else { position }).collect()
    }
}
