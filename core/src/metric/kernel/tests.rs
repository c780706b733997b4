//! Every kernel against its plain definition, in both argument orders and on every instruction set.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;
use crate::numeric::simd::levels;

type Points = Vec<Vec<f64>>;

fn gap(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| (a - b) * (a - b)).sum::<f64>().sqrt()
}

/// Fills a whole table, in which `cell` sees the left, upper and diagonal neighbour.
fn table(rows: usize, columns: usize, cell: impl Fn(usize, usize, [f64; 3]) -> f64) -> f64 {
    let mut table = vec![vec![f64::INFINITY; columns + 1]; rows + 1];
    for i in 0..rows {
        for j in 0..columns {
            table[i + 1][j + 1] = cell(i, j, [table[i + 1][j], table[i][j + 1], table[i][j]]);
        }
    }
    table[rows][columns]
}

fn discrete_frechet(a: &Points, b: &Points) -> f64 {
    table(a.len(), b.len(), |i, j, [left, up, diagonal]| {
        gap(&a[i], &b[j]).max(if i + j == 0 { 0.0 } else { left.min(up).min(diagonal) })
    })
}

fn correlation(a: &Points, b: &Points) -> f64 {
    let centred = |points: &Points| {
        let n = points.len() as f64;
        let means: Vec<f64> =
            points.iter().map(|p| points.iter().map(|q| gap(p, q)).sum::<f64>() / n).collect();
        let all = means.iter().sum::<f64>() / n;
        let pairs = itertools::iproduct!(0..points.len(), 0..points.len());
        pairs
            .map(|(k, l)| gap(&points[k], &points[l]) - means[k] - means[l] + all)
            .collect::<Vec<_>>()
    };
    let dot = |u: &[f64], v: &[f64]| u.iter().zip(v).map(|(u, v)| u * v).sum::<f64>();
    let u = centred(a);
    let v = centred(b);
    match dot(&u, &u) * dot(&v, &v) {
        0.0 => f64::from(a != b),
        product => 1.0 - (dot(&u, &v) / product.sqrt()).max(0.0).sqrt(),
    }
}

fn plain(kernel: Kernel, a: &Points, b: &Points) -> f64 {
    let differences = || a.iter().flatten().zip(b.iter().flatten()).map(|(a, b)| (a - b).abs());
    let farthest = |a: &Points, b: &Points| {
        a.iter().map(|p| b.iter().map(|q| gap(p, q)).fold(f64::MAX, f64::min)).fold(0.0, f64::max)
    };
    match kernel {
        Kernel::Minkowski(p) => differences().map(|d| d.powf(p)).sum::<f64>().powf(1.0 / p),
        Kernel::Hamming => differences().filter(|&d| d > 0.0).count() as f64,
        Kernel::Correlation => correlation(a, b),
        Kernel::Hausdorff => farthest(a, b).max(farthest(b, a)),
        Kernel::DiscreteFrechet => discrete_frechet(a, b),
        Kernel::Frechet
        | Kernel::Adtw { .. }
        | Kernel::Msm { .. }
        | Kernel::Twe { .. }
        | Kernel::Srv => unreachable!("these are tested otherwise"),
        Kernel::Dtw { window } => table(a.len(), b.len(), |i, j, [left, up, diagonal]| {
            let cost = gap(&a[i], &b[j]);
            let radius = window.unwrap_or(1.0) * a.len().max(b.len()) as f64;
            let offset = j as f64 - i as f64;
            let skew = b.len() as f64 - a.len() as f64;
            match offset < skew.min(0.0) - radius || offset > skew.max(0.0) + radius {
                true => f64::INFINITY,
                false if i + j == 0 => cost,
                false => (left + cost).min(up + cost).min(diagonal + 2.0 * cost),
            }
        }),
        Kernel::Levenshtein => {
            table(a.len() + 1, b.len() + 1, |i, j, [left, up, diagonal]| match i.min(j) {
                0 => (i + j) as f64,
                _ => (left + 1.0).min(up + 1.0).min(diagonal + f64::from(a[i - 1] != b[j - 1])),
            })
        }
    }
}

/// The kernel's distance, once it is known to be the same bits on every instruction set.
fn fast(kernel: Kernel, a: &Points, b: &Points) -> f64 {
    let on = |level| {
        let block = |points: &Points| {
            let sequence = points.iter().flatten().map(|&value| value as f32).collect();
            let width = points[0].len();
            kernel.prepare(level, Block::new(vec![kernel.arrange(sequence, width)], width))
        };
        kernel.band(level, &block(a), &[block(b)])[0][0].0[0]
    };
    let all: Vec<f32> = levels().into_iter().map(|(_, level)| on(level)).collect();
    assert!(all.iter().all(|value| value.to_bits() == all[0].to_bits()), "{kernel:?}: {all:?}");
    all[0].into()
}

fn agrees(kernel: Kernel, a: &Points, b: &Points) {
    let expected = plain(kernel, a, b);
    // Near a correlation of 0, the square root magnifies rounding.
    let floor = if kernel == Kernel::Correlation && expected > 0.99 { 1e-3 } else { 1e-5 };
    for found in [fast(kernel, a, b), fast(kernel, b, a)] {
        assert!(
            (found - expected).abs() <= floor * expected.max(1.0),
            "{kernel:?}: {found} for {expected}"
        );
    }
}

/// Points on a coarse grid, so that repeats, ties and constant curves are common.
fn curve(points: usize, width: usize, levels: u8) -> impl Strategy<Value = Points> {
    prop::collection::vec(prop::collection::vec((0..levels).prop_map(f64::from), width), points)
}

fn pair(
    equal_lengths: bool,
    longest: usize,
    widest: usize,
) -> impl Strategy<Value = (Points, Points)> {
    (2..longest, 2..longest, 1..=widest, 1..9u8).prop_flat_map(move |(n, m, width, levels)| {
        (curve(n, width, levels), curve(if equal_lengths { n } else { m }, width, levels))
    })
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn lock_step_kernels_match_their_definitions((a, b) in pair(true, 40, 4)) {
        for power in [1.0, 1.5, 2.0, 3.0, 4.0, 60.0] {
            agrees(Kernel::Minkowski(power), &a, &b);
        }
        agrees(Kernel::Correlation, &a, &b);
        prop_assert_eq!(fast(Kernel::Correlation, &a, &a), 0.0);
    }

    #[test]
    fn symbol_kernels_match_their_definitions((a, b) in pair(true, 140, 1)) {
        agrees(Kernel::Levenshtein, &a, &b);
        agrees(Kernel::Hamming, &a, &b);
    }

    #[test]
    fn a_shared_beginning_of_any_length_costs_no_edit((a, b) in pair(true, 80, 1), shared in 0..100usize) {
        // A full block, since a spare lane begins otherwise.
        let block = |points: &Points| {
            let string = std::iter::repeat_n(3.0, shared).chain(points.iter().map(|point| point[0] as f32));
            Kernel::Levenshtein.prepare(Level::new(), Block::new(vec![string.collect(); LANES], 1))
        };
        let found = Kernel::Levenshtein.band(Level::new(), &block(&a), &[block(&b)])[0][0].0[0];
        prop_assert_eq!(f64::from(found), plain(Kernel::Levenshtein, &a, &b));
    }

    #[test]
    fn channels_of_zeros_change_no_elastic_distance((a, b) in pair(true, 30, 2)) {
        let wider = |points: &Points| points.iter().map(|point| [&point[..], &[0.0; 3]].concat()).collect();
        for window in [None, Some(0.15)] {
            for kernel in [Kernel::Adtw { window, penalty: 0.5 }, Kernel::Twe { window, penalty: 0.5, stiffness: 0.1 }] {
                prop_assert_eq!(fast(kernel, &wider(&a), &wider(&b)), fast(kernel, &a, &b));
            }
        }
    }

    #[test]
    fn elastic_kernels_match_their_definitions((a, b) in pair(false, 30, 4)) {
        agrees(Kernel::Hausdorff, &a, &b);
        agrees(Kernel::DiscreteFrechet, &a, &b);
        let widening = [Some(0.0), Some(0.1), Some(0.4), None].map(|window| Kernel::Dtw { window });
        widening.iter().for_each(|&kernel| agrees(kernel, &a, &b));
        prop_assert!(widening.map(|kernel| fast(kernel, &a, &b)).is_sorted_by(|a, b| a >= b && a.is_finite()));
    }

    /// Their values are checked against aeon and fdasrsf, through the binary.
    #[test]
    fn penalised_kernels_are_symmetric_and_a_narrower_window_gives_no_less((a, b) in pair(true, 30, 1)) {
        let kernels: [fn(Option<f64>) -> Kernel; 4] = [
            |window| Kernel::Adtw { window, penalty: 0.5 },
            |window| Kernel::Msm { window, penalty: 0.5 },
            |window| Kernel::Twe { window, penalty: 0.5, stiffness: 0.1 },
            |_| Kernel::Srv,
        ];
        for widening in kernels.map(|kernel| [Some(0.0), Some(0.2), None].map(kernel)) {
            let distances = widening.map(|kernel| fast(kernel, &a, &b));
            prop_assert!(distances.is_sorted_by(|a, b| a >= b && a.is_finite()));
            prop_assert!((fast(widening[1], &b, &a) - distances[1]).abs() < 1e-3);
            prop_assert_eq!(fast(widening[2], &a, &a), 0.0);
        }
    }

    /// Cutting each segment into pieces brings the discrete distance within one piece of the continuous.
    #[test]
    fn frechet_is_the_limit_of_the_discrete_distance((a, b) in pair(false, 8, 3)) {
        const PIECES: usize = 64;
        let finer = |points: &Points| -> Points {
            let between = |k: usize| {
let from = &points[k / PIECES];
let share = (k % PIECES) as f64 / PIECES as f64;
                from.iter().zip(&points[k.div_ceil(PIECES)]).map(|(p, q)| p + share * (q - p)).collect()
            };
            (0..=(points.len() - 1) * PIECES).map(between).collect()
        };
        let piece = a.windows(2).chain(b.windows(2)).map(|s| gap(&s[0], &s[1])).fold(0.0, f64::max) / PIECES as f64;
let limit = discrete_frechet(&finer(&a), &finer(&b));
let found = fast(Kernel::Frechet, &a, &b);
        prop_assert!(found <= limit + 1e-4 && found >= limit - piece - 1e-4, "{found} for {limit}");
        prop_assert!((found - fast(Kernel::Frechet, &b, &a)).abs() < 1e-4);
    }
}
