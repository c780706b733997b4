//! Areas of interest, which turn a position into a symbol.

use std::collections::BTreeMap;

use itertools::Itertools;
use ndarray::{ArrayView1, ArrayView3, Axis};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::numeric::stats::{quantile, standard_deviation};
use crate::{Error, Result};

/// The most areas that a spec may give.
const MOST_AREAS: usize = 1024;
/// Derived cuts divide at most this many channels: those that vary most.
const MOST_CUT_CHANNELS: usize = 6;

/// Areas of interest, in the coordinates that the curves have after preparation.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(
    untagged,
    expecting = "expected \"recorded\", cuts, as in { x = [0], y = [100, 300] }, or rectangles, as in { left = { x = [0, 200], y = [0, 100] } }"
)]
pub enum Areas {
    /// For each channel, where to cut it. A value on a cut belongs above it.
    Cuts(BTreeMap<String, Vec<f64>>),
    /// Named rectangles: for each channel, from where (included) to where. The rest is one area.
    Rectangles(BTreeMap<String, BTreeMap<String, [f64; 2]>>),
    /// The rectangles that were recorded with the trials.
    Recorded(Recorded),
}

/// The word that asks for recorded areas.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Recorded {
    /// jsPsych's targets, or the items that the collector saw.
    Recorded,
}

impl Areas {
    pub(crate) fn check(&self) -> Result<()> {
        let (count, sides): (usize, Vec<&[f64]>) = match self {
            Self::Recorded(_) => return Ok(()),
            Self::Cuts(cuts) => {
                let count = cuts.values().fold(1usize, |n, cuts| n.saturating_mul(cuts.len() + 1));
                (count, cuts.values().map(Vec::as_slice).collect())
            }
            Self::Rectangles(all) => {
                (all.len() + 1, all.values().flat_map(|r| r.values().map(|s| &s[..])).collect())
            }
        };
        if !(2..=MOST_AREAS).contains(&count) {
            return Err(Error::input(format!("give 2 to {MOST_AREAS} areas, not {count}")));
        }
        let rises =
            |side: &&[f64]| side.is_sorted_by(|a, b| a < b) && !side.iter().any(|v| v.is_nan());
        if !sides.iter().all(rises) {
            return Err(Error::input("cuts and edges must be listed from low to high"));
        }
        let Self::Rectangles(all) = self else { return Ok(()) };
        let overlap = |a: &BTreeMap<String, [f64; 2]>, b: &BTreeMap<String, [f64; 2]>| {
            a.iter().all(|(channel, a)| b.get(channel).is_none_or(|b| a[0] < b[1] && b[0] < a[1]))
        };
        match all.iter().array_combinations().find(|[(_, a), (_, b)]| overlap(a, b)) {
            Some([(a, _), (b, _)]) => {
                Err(Error::input(format!("the rectangles `{a}` and `{b}` overlap")))
            }
            None => Ok(()),
        }
    }

    /// Looks the channels up.
    pub(crate) fn resolve(&self, channels: &[String]) -> Result<Partition> {
        let position = |name: &String| {
            let found = channels.iter().position(|channel| channel == name);
            found.ok_or_else(|| Error::unknown("channel", name, channels))
        };
        let sides = |rectangle: &BTreeMap<String, [f64; 2]>| {
            rectangle.iter().map(|(name, &side)| Ok((position(name)?, side))).collect()
        };
        Ok(match self {
            Self::Recorded(_) => return Err(Error::input("the recorded areas were not looked up")),
            Self::Cuts(all) => Partition::Cuts(
                all.iter()
                    .map(|(name, cuts)| Ok((position(name)?, cuts.clone())))
                    .collect::<Result<_>>()?,
            ),
            Self::Rectangles(all) => {
                Partition::Rectangles(all.values().map(sides).collect::<Result<_>>()?)
            }
        })
    }
}

/// Areas whose channels are known by position.
#[derive(Debug, Clone)]
pub enum Partition {
    Cuts(Vec<(usize, Vec<f64>)>),
    Rectangles(Vec<Vec<(usize, [f64; 2])>>),
}

impl Partition {
    /// Cuts at the quartiles of one or two channels, the tertiles of three, or the medians of more.
    pub fn derive(curves: ArrayView3<f64>) -> Self {
        let values = |channel| curves.index_axis(Axis(2), channel).iter().copied().collect_vec();
        let mut channels = (0..curves.dim().2).collect_vec();
        if channels.len() > MOST_CUT_CHANNELS {
            let spreads = channels
                .iter()
                .map(|&c| standard_deviation(&values(c)).unwrap_or(0.0))
                .collect_vec();
            channels.sort_by(|&a, &b| spreads[b].total_cmp(&spreads[a]));
            channels.truncate(MOST_CUT_CHANNELS);
        }
        let parts = match channels.len() {
            ..=2 => 4,
            3 => 3,
            _ => 2,
        };
        let cuts = |channel| {
            let mut values = values(channel);
            let cuts = (1..parts)
                .filter_map(|part| quantile(&mut values, f64::from(part) / f64::from(parts)));
            (channel, cuts.dedup().collect())
        };
        Self::Cuts(channels.into_iter().map(cuts).collect())
    }

    /// The number of areas.
    pub fn count(&self) -> usize {
        match self {
            Self::Cuts(all) => all.iter().map(|(_, cuts)| cuts.len() + 1).product(),
            Self::Rectangles(all) => all.len() + 1,
        }
    }

    /// The area that holds a point.
    pub fn locate(&self, point: ArrayView1<f64>) -> usize {
        match self {
            Self::Cuts(all) => all.iter().fold(0, |area, (channel, cuts)| {
                let value = point[*channel];
                area * (cuts.len() + 1) + cuts.iter().filter(|&&cut| cut <= value).count()
            }),
            Self::Rectangles(all) => {
                let holds = |&(channel, [low, high]): &(usize, [f64; 2])| {
                    (low..high).contains(&point[channel])
                };
                all.iter().position(|sides| sides.iter().all(holds)).unwrap_or(all.len())
            }
        }
    }
}
