//! From raters' verdicts to labels.

use std::collections::BTreeMap;

use curvestack_core::internal::ratio;
use itertools::Itertools;

use crate::data::events::ratings::Ratings;

/// How far the raters agree.
#[derive(Debug, Clone, Copy)]
pub struct Agreement {
    /// The number of raters.
    pub raters: usize,
    /// The items that have a verdict.
    pub rated: usize,
    /// Those that have a label.
    pub labelled: usize,
    /// The share of pairs of verdicts on one item that are the same.
    pub pairs_agreeing: Option<f64>,
    /// Krippendorff's alpha: 1 for full agreement, 0 for that of chance.
    pub alpha: Option<f64>,
}

/// The labels that ratings give.
#[derive(Debug, Clone)]
pub struct Verdicts {
    /// For each rated participant and item, whether it was uncertain; `None` if raters disagree.
    pub labels: BTreeMap<(String, String), Option<bool>>,
    /// How far the raters agree.
    pub agreement: Agreement,
}

impl Verdicts {
    /// A verdict counts if two raters give it and fewer give the other; a lone rater's all count.
    pub fn of(ratings: &Ratings) -> Self {
        let raters = ratings.values().flat_map(|verdicts| verdicts.keys()).unique().count();
        let tally = |verdicts: &BTreeMap<String, Option<bool>>| {
            [false, true].map(|v| verdicts.values().filter(|&&own| own == Some(v)).count())
        };
        let tallies = ratings
            .iter()
            .map(|(key, verdicts)| (key, tally(verdicts)))
            .filter(|(_, [no, yes])| no + yes > 0);
        let label =
            |[no, yes]: [usize; 2]| (no != yes && no.max(yes) >= raters.min(2)).then_some(yes > no);
        let labels: BTreeMap<_, _> =
            tallies.clone().map(|(key, tally)| (key.clone(), label(tally))).collect();

        let mut pairs = 0.0;
        let mut split_pairs = 0.0;
        let mut disagreement = 0.0;
        let mut totals = [0.0; 2];
        for [no, yes] in tallies
            .map(|(_, tally)| tally.map(|count| count as f64))
            .filter(|[no, yes]| no + yes > 1.0)
        {
            (pairs, split_pairs) =
                (pairs + (no + yes) * (no + yes - 1.0) / 2.0, split_pairs + no * yes);
            disagreement += no * yes / (no + yes - 1.0);
            totals = [totals[0] + no, totals[1] + yes];
        }
        let agreement = Agreement {
            raters,
            rated: labels.len(),
            labelled: labels.values().flatten().count(),
            pairs_agreeing: ratio(pairs - split_pairs, pairs),
            alpha: ratio(disagreement * (totals[0] + totals[1] - 1.0), totals[0] * totals[1])
                .map(|share| 1.0 - share),
        };
        Self { labels, agreement }
    }
}
