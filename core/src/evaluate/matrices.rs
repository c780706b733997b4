//! Distance matrices, from the cache or computed.

use std::sync::atomic::{AtomicU64, Ordering};

use rayon::prelude::*;
use sha2::{Digest, Sha256};

use crate::Result;
use crate::cache::{Category, Key};
use crate::cancel::checkpoint;
use crate::context::Context;
use crate::curve::Observations;
use crate::metric::{Matrix, SemiMetric, Shape};

/// Matrices are held together while they take no more than this many bytes.
const BATCH_BYTES: usize = 64 << 20;

/// The bytes that are hashed between two chances to stop.
const HASHED_AT_ONCE: usize = 16 << 20;

/// The matrices of some semi-metrics on one dataset.
pub struct Matrices<'a> {
    data: &'a Observations,
    metrics: &'a [SemiMetric],
    shape: Shape,
    keys: &'a [Key],
}

/// The names of some matrices in the cache. Making them reads all curves.
#[derive(Debug, Clone)]
pub struct MatrixKeys {
    shape: Shape,
    keys: Vec<Key>,
}

impl MatrixKeys {
    /// Names each matrix by the part of the data that it depends on.
    pub fn new(shape: Shape, data: &Observations, metrics: &[SemiMetric]) -> Self {
        let digest = |order: usize| {
            let is_used = metrics.iter().any(|metric| metric.derivative == Some(order));
            let curves = data.derivatives[order].as_standard_layout();
            let values = curves.as_slice().expect("the layout is standard");
            let bytes: &[u8] = bytemuck::cast_slice(if is_used { values } else { &[] });
            let chunks = bytes.chunks(HASHED_AT_ONCE).inspect(|_| checkpoint());
            let hash: [u8; 32] = chunks.fold(Sha256::new(), Sha256::chain_update).finalize().into();
            (curves.dim(), &data.channels, hash)
        };
        let derivatives: Vec<_> = (0..data.derivatives.len()).into_par_iter().map(digest).collect();
        let key = |metric: &SemiMetric| {
            let curves = metric.derivative.and_then(|order| derivatives.get(order));
            Key::new(
                Category::Matrices,
                &(metric.identity(data), curves, data.training_rows, shape),
            )
        };
        Self { shape, keys: metrics.iter().map(key).collect() }
    }
}

impl<'a> Matrices<'a> {
    /// The matrices that `keys` names. Computes none.
    pub fn new(data: &'a Observations, metrics: &'a [SemiMetric], keys: &'a MatrixKeys) -> Self {
        Self { data, metrics, shape: keys.shape, keys: &keys.keys }
    }

    /// The pairs that each matrix holds.
    pub fn shape(&self) -> Shape {
        self.shape
    }

    /// How many matrices of a shape are held at once.
    pub fn batch_size(shape: Shape) -> usize {
        (BATCH_BYTES / shape.bytes().max(1)).max(1)
    }

    pub(super) fn key(&self, metric: usize) -> Key {
        self.keys[metric]
    }

    /// How many of the matrices are in the cache.
    pub fn cached(&self, context: &Context) -> usize {
        self.keys.iter().filter(|&&key| context.cache.has(key)).count()
    }

    /// Hands each of the `wanted` matrices to `visit`, with few in memory at a time. `stage`
    /// names the visits in the ledger, and one visit weighs like `visit_cost` nanoseconds a pair.
    pub fn visit<T: Send>(
        &self,
        wanted: &[usize],
        (stage, visit_cost): (&'static str, u64),
        context: &Context,
        visit: impl Fn(usize, &Matrix) -> Result<T> + Sync,
    ) -> Result<Vec<T>> {
        let pairs = self.shape.pairs() as u64;
        let cost = |&metric: &usize| {
            if context.cache.has(self.keys[metric]) {
                1
            } else {
                self.metrics[metric].cost(self.data)
            }
        };
        let costs: Vec<(usize, u64)> =
            wanted.iter().map(|metric| (*metric, cost(metric))).collect();
        let steps = costs.iter().map(|(_, cost)| (cost + visit_cost) * pairs).sum();
        context.progress.begin(&format!("distances and {stage}"), steps);
        context
            .record(|ledger| ledger.matrices_cached += (self.metrics.len() - wanted.len()) as u64);
        let mut visited = Vec::new();
        for batch in costs.chunks(Self::batch_size(self.shape)) {
            let batch = batch.par_iter().with_max_len(1);
            let fetch = |&(metric, cost): &(usize, u64)| self.fetch(metric, cost, context);
            let matrices: Vec<Matrix> =
                context.timed("distances", || batch.clone().map(fetch).collect::<Result<_>>())?;
            let visit = |(&(metric, _), matrix): (&(usize, u64), Matrix)| {
                visit(metric, &matrix).inspect(|_| context.progress.advance(visit_cost * pairs))
            };
            visited.extend(
                context
                    .timed(stage, || batch.zip(matrices).map(visit).collect::<Result<Vec<T>>>())?,
            );
        }
        Ok(visited)
    }

    pub(super) fn fetch(&self, metric: usize, cost: u64, context: &Context) -> Result<Matrix> {
        let key = self.keys[metric];
        let shape = self.shape;
        let left = AtomicU64::new(shape.pairs() as u64);
        let advance = |pairs: u64| {
            left.fetch_sub(pairs, Ordering::Relaxed);
            context.progress.advance(pairs * cost);
        };
        let matrix =
            match context.cache.read(key).and_then(|values| Matrix::new(shape, values).ok()) {
                Some(matrix) => {
                    context.record(|ledger| ledger.matrices_cached += 1);
                    matrix
                }
                None => {
                    let matrix =
                        self.metrics[metric].matrix_in(shape, self.data, None, &advance)?;
                    context.cache.write(key, matrix.triangle())?;
                    context.record(|ledger| ledger.matrices_computed += 1);
                    matrix
                }
            };
        advance(left.load(Ordering::Relaxed));
        Ok(matrix)
    }
}
