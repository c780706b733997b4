//! Simulated pages with many items, each a row of text and five options.

use curvestack_core::internal::{Stream, log_normal, normal, stream};
use rand::Rng;

use super::hand::{Habits, Hand, Point};
use crate::data::events::{Action, Event, Log, Recorder};

const ITEMS_PER_PAGE: usize = 20;
const OPTIONS: usize = 5;
const TOP: f64 = 160.0;
const ROW_HEIGHT: f64 = 64.0;
const TEXT_LEFT: f64 = 40.0;
const OPTIONS_LEFT: f64 = 560.0;
const OPTION_WIDTH: f64 = 80.0;

pub fn item_name(item: usize) -> String {
    format!("item-{}", item + 1)
}

/// How unsure a respondent is of an item, above 0 for the unsure. Some items are harder and some
/// people more hesitant.
pub fn doubt(seed: u64, respondent: u64, item: usize) -> f64 {
    let draw = |what: &str, respondent: u64, item: usize| {
        normal(&mut stream(&(what, seed, respondent, item as u64)))
    };
    0.6 * draw("difficulty", 0, item)
        + 0.4 * draw("hesitancy", respondent, 0)
        + 0.7 * draw("doubt", respondent, item)
        - 0.7
}

fn option(row: usize, option: usize) -> Point {
    [OPTIONS_LEFT + OPTION_WIDTH * (option as f64 + 0.5), TOP + ROW_HEIGHT * (row as f64 + 0.5)]
}

/// One respondent's log of all pages.
pub fn log(participant: String, habits: &Habits, rng: &mut Stream, doubts: &[f64]) -> Log {
    let mut recorder = Recorder::new(Log { participant, ..Log::default() });
    for (page, doubts) in doubts.chunks(ITEMS_PER_PAGE).enumerate() {
        let mut hand = Hand::new(habits, rng, [900.0, 100.0]);
        fill_in(&mut hand, doubts);
        for sample in 0..hand.log.samples() {
            let time = hand.log.times[sample];
            let at = [0, 1].map(|axis| hand.log.channels[axis][sample]);
            let [column, row] = [(at[0] - OPTIONS_LEFT) / OPTION_WIDTH, (at[1] - TOP) / ROW_HEIGHT];
            let names = &mut recorder.log;
            let item = (0.0..doubts.len() as f64)
                .contains(&row)
                .then(|| names.items.number(&item_name(page * ITEMS_PER_PAGE + row as usize)));
            let option = (item.is_some() && (0.0..OPTIONS as f64).contains(&column))
                .then(|| names.options.number(&(column as usize + 1).to_string()));
            let event = Event { time, at, action: Action::Move, page: page as u32, item, option };
            if hand.presses.contains(&sample) {
                recorder.record(Event { action: Action::Press, ..event });
                recorder.record(Event {
                    action: Action::Release,
                    time: time + log_normal(hand.rng, 90.0, 0.25).round(),
                    ..event
                });
            } else {
                recorder.record(event);
            }
        }
    }
    recorder.log
}

fn fill_in(hand: &mut Hand, doubts: &[f64]) {
    let rows = doubts.len();
    if hand.chance(0.1) {
        hand.aim(option(rows - 1, 2), 200.0);
        hand.wait(600.0);
    }
    let mut order: Vec<usize> = (0..rows).collect();
    if hand.chance(0.15) {
        let skipped = order.remove(hand.rng.gen_range(0..rows as u32) as usize);
        order.push(skipped);
    }
    for row in order {
        let unsure = 1.0 / (1.0 + libm::exp(-3.0 * doubts[row]));
        let mut choice = hand.rng.gen_range(0..OPTIONS as u32) as usize;
        let rival = if choice == 0 || (choice + 1 < OPTIONS && hand.chance(0.5)) {
            choice + 1
        } else {
            choice - 1
        };
        let read = |hand: &mut Hand| hand.read([TEXT_LEFT, option(row, 0)[1]], 9.0);
        hand.aim([hand.at[0], option(row, 0)[1]], ROW_HEIGHT / 2.0);
        read(hand);
        // Doubt shows as wavering between neighbouring options, and as reading again.
        while hand.chance(0.05 + 0.65 * unsure) {
            for candidate in [choice, rival] {
                hand.aim(option(row, candidate), 40.0);
                hand.wait(350.0);
            }
            if hand.chance(0.3) {
                read(hand);
            }
        }
        if hand.chance(0.003) {
            hand.wait(90_000.0);
        }
        hand.aim(option(row, choice), 24.0);
        hand.click();
        if hand.chance(0.01 + 0.15 * unsure) {
            hand.wait(700.0);
            choice = rival;
            hand.aim(option(row, choice), 24.0);
            hand.click();
        }
        hand.wait(300.0);
        if row > 0 && doubts[row - 1] > 0.0 && hand.chance(0.2) {
            hand.aim(option(row - 1, choice), 24.0);
            hand.wait(900.0);
            if hand.chance(0.3) {
                hand.click();
            }
        }
    }
    hand.aim(option(rows + 1, OPTIONS), 40.0);
    hand.click();
}
