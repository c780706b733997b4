//! How far each participant, or each stimulus, moves a score while the predictions stay as they are.

use itertools::{Itertools, izip};
use ndarray::{Array1, Array2};
use rand::seq::SliceRandom;

use crate::dataset::Target;
use crate::evaluate::cases::{Fold, Tally, rankings_by_class};
use crate::evaluate::{Case, Score, Units};
use crate::numeric::random::stream;
use crate::numeric::stats::{add_scaled, mean, ratio};

/// More units than this are dealt into as many blocks, which are as independent as they are.
const MOST_BLOCKS: usize = 500;

/// The independent parts of the held-out rows.
pub struct Blocks {
    /// Each held-out row's block.
    pub of_row: Vec<usize>,
    pub count: usize,
}

impl Blocks {
    pub fn new(units: &Units, tested: impl IntoIterator<Item = usize>) -> Self {
        let mut groups = units.groups(tested);
        groups.shuffle(&mut stream(&"blocks"));
        let mut of_row = vec![0; units.of_row.len()];
        for (nth, rows) in groups.iter().enumerate() {
            rows.iter().for_each(|&row| of_row[row] = nth % MOST_BLOCKS);
        }
        Self { of_row, count: groups.len().min(MOST_BLOCKS) }
    }

    /// The variance of a sum, from each block's part of it less the mean part.
    pub fn variance(&self, squares: f64) -> f64 {
        squares * self.count as f64 / (self.count - 1) as f64
    }
}

/// The parts of a score's error.
#[derive(Clone)]
pub struct Influence {
    /// Each block's part.
    blocks: Array1<f64>,
    /// In an AUC, the part of each pair of blocks, which both of them count as their own.
    pairs: Array1<f64>,
}

impl Influence {
    /// The mean influence over the seeds, given each one's folds.
    pub fn of(score: Score, repeats: &[Vec<Fold>], blocks: &Blocks, target: &Target) -> Self {
        let each = repeats.iter().map(|folds| match score {
            Score::Auc => Self::on_auc(folds, blocks),
            _ => Self::by_jackknife(score, folds, blocks, target),
        });
        let sum =
            each.reduce(|a, b| Self { blocks: a.blocks + b.blocks, pairs: a.pairs + b.pairs });
        let sum = sum.expect("there is a seed");
        let seeds = repeats.len() as f64;
        Self { blocks: sum.blocks / seeds, pairs: sum.pairs / seeds }
    }

    fn by_jackknife(score: Score, folds: &[Fold], blocks: &Blocks, target: &Target) -> Self {
        let cases = folds.iter().flat_map(|fold| &fold.cases);
        let whole = Tally::of(cases.clone(), target.classes().len());
        let by_block = cases.into_group_map_by(|case| blocks.of_row[case.row]);
        let without = |block: usize| {
            let mut tally = whole.clone();
            by_block[&block].iter().for_each(|case| tally.add(case, -1.0));
            score.counted(&[tally], target.positive())
        };
        let left = (0..blocks.count).map(without).collect_vec();
        let centre = mean(left.iter().flatten().copied()).unwrap_or(0.0);
        let count = blocks.count as f64;
        let part =
            |left: Option<f64>| left.map_or(0.0, |left| (centre - left) * (count - 1.0) / count);
        Self { blocks: left.into_iter().map(part).collect(), pairs: Array1::zeros(0) }
    }

    /// The AUC is a weighted sum over pairs of cases. Each adds its excess over the mean to its two blocks.
    fn on_auc(folds: &[Fold], blocks: &Blocks) -> Self {
        let mut excess = Array2::<f64>::zeros((blocks.count, blocks.count));
        let by_class = rankings_by_class(folds);
        for rankings in &by_class {
            let auc =
                mean(rankings.iter().map(|ranking| ranking.auc())).expect("a class has rankings");
            for ranking in rankings {
                let weight = 1.0 / (ranking.pairs() * (rankings.len() * by_class.len()) as f64);
                let blocks_in = |cases: &[(f64, Case)], is_own: bool| {
                    let cases =
                        cases.iter().filter(|(_, case)| (case.truth == ranking.class) == is_own);
                    cases.map(|(_, case)| blocks.of_row[case.row]).collect_vec()
                };
                // What a case of the class would gain against each block's others, as the probability rises.
                let mut gains = vec![0.0; blocks.count];
                ranking
                    .ties()
                    .flat_map(|tied| blocks_in(tied, false))
                    .for_each(|block| gains[block] -= auc);
                for tied in ranking.ties() {
                    let others = blocks_in(tied, false);
                    others.iter().for_each(|&block| gains[block] += 0.5);
                    for block in blocks_in(tied, true) {
                        add_scaled(
                            excess.row_mut(block).into_slice().expect("rows are contiguous"),
                            &gains,
                            weight,
                        );
                    }
                    others.iter().for_each(|&block| gains[block] += 0.5);
                }
            }
        }
        let both_ways = &excess + &excess.t();
        let own = izip!(both_ways.rows(), excess.diag())
            .map(|(row, itself)| row.iter().sum::<f64>() - itself);
        let pairs = (0..blocks.count).array_combinations().map(|[a, b]| both_ways[[a, b]]);
        Self { blocks: own.collect(), pairs: pairs.collect() }
    }

    /// The influence on this score less another model's.
    pub fn less(&self, other: &Self) -> Self {
        Self { blocks: &self.blocks - &other.blocks, pairs: &self.pairs - &other.pairs }
    }

    /// The variance of the score.
    pub fn variance(&self, blocks: &Blocks) -> f64 {
        blocks.variance(squares(&self.blocks) * self.unshared())
    }

    /// The degrees of freedom of that variance. Two blocks that meet only each other are as one.
    pub fn degrees(&self, blocks: &Blocks) -> f64 {
        (blocks.count - 1) as f64 * self.unshared()
    }

    /// What is left of the blocks' squares once each pair counts once: half at the least.
    fn unshared(&self) -> f64 {
        ratio(squares(&self.pairs), squares(&self.blocks))
            .map_or(1.0, |twice| (1.0 - twice).max(0.5))
    }
}

fn squares(parts: &Array1<f64>) -> f64 {
    parts.iter().map(|part| part * part).sum()
}
