//! A Wolfe line search along a path that bends at the bounds.

use std::hint::select_unpredictable;

use super::{Point, Search, difference, dot};
use crate::Result;
use crate::simd::sum;

const MAX_TRIALS: usize = 200;
/// A step that helps stops at this many units, and as many again as the point is from 0.
const FARTHEST: f64 = 100.0;
const SUFFICIENT_DECREASE: f64 = 1e-4;

impl Search<'_> {
    /// A lower point along `direction`, where the slope has shrunk by `flatness` if possible.
    pub(super) fn descend(
        &self,
        from: &Point,
        direction: &[f64],
        flatness: f64,
    ) -> Result<Option<Point>> {
        let first_slope = self.slope(from, direction);
        // Along a flat direction the slope is only rounding, and would be followed for ever.
        let terms = from.gradient.iter().zip(direction).map(|(g, d)| (g * d).abs());
        let terms = sum(&Vec::from_iter(terms));
        if first_slope >= -1e-13 * terms || first_slope.is_nan() {
            return Ok(None);
        }
        // Near the minimum, rounding hides differences in value, and slopes alone decide
        // (Hager & Zhang 2005).
        let rounding = 1e-13 * from.value.abs();
        let (mut short, mut long) = ((0.0, first_slope), None);
        // Flat coordinates ride along with the one that sets the length, and could go anywhere.
        let longest = (FARTHEST + self.length(&from.x)) / self.length(direction);
        let (mut best, mut length) = (None, longest.min(1.0));
        for _ in 0..MAX_TRIALS {
            let trial = self.point_at(from.x.iter().zip(direction).map(|(x, d)| x + length * d))?;
            if trial.x == from.x && long.is_some() {
                break;
            }
            let promised = dot(&from.gradient, &difference(&trial.x, &from.x)).min(0.0);
            let is_lower = trial.value <= from.value + SUFFICIENT_DECREASE * promised + rounding;
            let slope = self.slope(&trial, direction);
            if is_lower && slope.abs() <= -flatness * first_slope {
                return Ok(Some(trial));
            }
            if is_lower && slope < 0.0 {
                short = (length, slope);
            } else {
                long = Some((length, slope));
            }
            let to_beat = best.as_ref().unwrap_or(from).value;
            if trial.value < to_beat {
                best = Some(trial);
            }
            length = match long {
                None if length < 2.0 => 2.0 * length,
                None if length == longest && best.is_some() => break,
                None if length < longest => longest.min(4.0 * length),
                None => 4.0 * length,
                // A bend at a bound may leave no flat place to find.
                Some((end, _)) if best.is_some() && end - short.0 <= 1e-3 * end => break,
                Some((end, _)) if end - short.0 <= 1e-12 * end => break,
                Some(long) => between(short, long),
            };
        }
        Ok(best)
    }

    /// The derivative along the path, on which coordinates stop at their bounds.
    fn slope(&self, point: &Point, direction: &[f64]) -> f64 {
        let moving = |((&d, &x), &(low, high)): ((&f64, &f64), &(f64, f64))| {
            select_unpredictable((d < 0.0) & (x > low) | (d > 0.0) & (x < high), d, 0.0)
        };
        let path = direction.iter().zip(&point.x).zip(&self.problem.bounds).map(moving);
        dot(&point.gradient, &Vec::from_iter(path))
    }
}

/// Where the slope would vanish if it were linear, kept away from both ends.
fn between((start, falling): (f64, f64), (end, rising): (f64, f64)) -> f64 {
    let share = if rising > 0.0 { falling / (falling - rising) } else { 0.5 };
    start + (end - start) * if share.is_nan() { 0.5 } else { share.clamp(0.1, 0.9) }
}
