//! Cubic splines through points in the plane.
//!
//! The ends are "not-a-knot", as in SciPy, so that a cubic is reproduced exactly.

pub type Point = [f64; 2];

/// A point of a spline with its first and second derivative.
#[derive(Debug, Clone, Copy)]
pub struct Sample {
    pub at: Point,
    pub slope: Point,
    pub bend: Point,
}

/// Samples the spline through two or more points at rising `knots`, every `step` from the first.
pub fn resample<'a>(
    knots: &'a [f64],
    points: &'a [Point],
    step: f64,
) -> impl Iterator<Item = Sample> + 'a {
    let bends = second_derivatives(knots, points);
    let last = knots.len() - 1;
    let mut piece = 0;
    (0..=((knots[last] - knots[0]) / step + 1e-9) as usize).map(move |sample| {
        let place = knots[0] + sample as f64 * step;
        while piece + 1 < last && knots[piece + 1] <= place {
            piece += 1;
        }
        let width = knots[piece + 1] - knots[piece];
        let offset = place - knots[piece];
        let [x, y] = [0, 1].map(|axis| {
            let bend = bends[piece][axis];
            let next_bend = bends[piece + 1][axis];
            let slope = (points[piece + 1][axis] - points[piece][axis]) / width
                - width * (2.0 * bend + next_bend) / 6.0;
            let twist = (next_bend - bend) / width;
            let value = points[piece][axis]
                + offset * (slope + offset * (bend / 2.0 + offset * twist / 6.0));
            (value, slope + offset * (bend + offset * twist / 2.0), bend + offset * twist)
        });
        Sample { at: [x.0, y.0], slope: [x.1, y.1], bend: [x.2, y.2] }
    })
}

/// Solves the tridiagonal system for the second derivative at each knot.
fn second_derivatives(knots: &[f64], points: &[Point]) -> Vec<Point> {
    let last = knots.len() - 1;
    let width = |piece: usize| knots[piece + 1] - knots[piece];
    let kink = |knot: usize| {
        let slope = |piece: usize, axis: usize| {
            (points[piece + 1][axis] - points[piece][axis]) / width(piece)
        };
        [0, 1].map(|axis| 6.0 * (slope(knot, axis) - slope(knot - 1, axis)))
    };
    match last {
        1 => return vec![[0.0; 2]; 2],
        2 => return vec![kink(1).map(|kink| kink / (3.0 * (width(0) + width(1)))); 3],
        _ => {}
    }
    let mut bends = vec![[0.0; 2]; last + 1];
    let mut uppers = vec![0.0; last + 1];
    for knot in 1..last {
        let before = width(knot - 1);
        let after = width(knot);
        // At either end, the outermost unknown has been put in terms of the next two.
        let (lower, middle, upper) = match knot {
            1 => (0.0, (before + after) * (2.0 + before / after), after - before * before / after),
            _ if knot == last - 1 => {
                (before - after * after / before, (before + after) * (2.0 + after / before), 0.0)
            }
            _ => (before, 2.0 * (before + after), after),
        };
        let pivot = middle - lower * uppers[knot - 1];
        let kink = kink(knot);
        uppers[knot] = upper / pivot;
        bends[knot] = [0, 1].map(|axis| (kink[axis] - lower * bends[knot - 1][axis]) / pivot);
    }
    for knot in (1..last - 1).rev() {
        bends[knot] = [0, 1].map(|axis| bends[knot][axis] - uppers[knot] * bends[knot + 1][axis]);
    }
    let extend = |near: Point, far: Point, ratio: f64| {
        [0, 1].map(|axis| near[axis] + (near[axis] - far[axis]) * ratio)
    };
    bends[0] = extend(bends[1], bends[2], width(0) / width(1));
    bends[last] = extend(bends[last - 1], bends[last - 2], width(last - 1) / width(last - 2));
    bends
}
