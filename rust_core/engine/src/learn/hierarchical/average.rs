//! Probabilities for a new speaker or word: MaxEnt's, averaged over normal deviations.

use std::f64::consts::TAU;

use crate::frameworks::maxent::log_sum_exp;
use crate::simd::{axpy, dot};
use crate::tableau::Tableaux;
use crate::{Control, Result, invalid, parallel};

/// Pairs of opposite points, where harmonies vary in more than two directions.
const SCATTERED_PAIRS: usize = 4096;
/// A grid reaches this many standard deviations.
const REACH: f64 = 7.0;

/// Each output's log probability, when the parses' harmonies are `harmonies` + `loadings` × z for
/// a standard normal z. The loadings have a row for each parse.
///
/// With up to three candidates, a grid is exact to about 1e-8. With more, evenly scattered points
/// are good to about 1e-3.
pub fn averaged(
    tableaux: &Tableaux,
    harmonies: &[f64],
    loadings: &[f64],
    control: &Control,
) -> Result<Vec<f64>> {
    let width = loadings.len() / harmonies.len().max(1);
    if harmonies.len() != tableaux.parse_count() || loadings.len() != width * harmonies.len() {
        return Err(invalid!("the harmonies do not match the tableaux"));
    }
    if !harmonies.iter().chain(loadings).all(|it| it.is_finite()) {
        return Err(invalid!("the harmonies overflow"));
    }
    let pieces = parallel::map_ranges(tableaux.len(), 64, |piece| {
        let mut logs = Vec::new();
        for tableau in piece {
            control.check("evaluating", tableau, Some(tableaux.len()))?;
            let rows = tableaux.rows(tableau);
            let sizes = &tableaux.multiplicities()[rows.clone()];
            let centre: Vec<f64> =
                harmonies[rows.clone()].iter().zip(sizes).map(|(h, n)| h + n.ln()).collect();
            let own = average(
                &centre,
                &directions(&loadings[rows.start * width..rows.end * width], width),
            );
            logs.extend(
                tableaux
                    .outputs(tableau)
                    .map(|output| log_sum_exp(&own[tableaux.parses_within(tableau, output)])),
            );
        }
        Ok(logs)
    })?;
    Ok(pieces.concat())
}

/// As few independent directions as give the same differences of harmony, the widest first.
fn directions(loadings: &[f64], width: usize) -> Vec<Vec<f64>> {
    let from_first = |row: &[f64]| row.iter().zip(loadings).map(|(a, b)| a - b).collect();
    let mut rows: Vec<Vec<f64>> = loadings.chunks_exact(width.max(1)).map(from_first).collect();
    let mut found = Vec::new();
    while let Some(longest) = rows.iter().max_by(|a, b| dot(a, a).total_cmp(&dot(b, b)))
        && let length = dot(longest, longest).sqrt()
        && length > 1e-6
        && found.len() < width
    {
        let unit: Vec<f64> = longest.iter().map(|it| it / length).collect();
        let direction: Vec<f64> = rows.iter().map(|row| dot(row, &unit)).collect();
        rows.iter_mut().zip(&direction).for_each(|(row, along)| axpy(row, -along, &unit));
        found.push(direction);
    }
    found
}

fn average(centre: &[f64], directions: &[Vec<f64>]) -> Vec<f64> {
    let total = log_sum_exp(centre);
    let typical: Vec<f64> = centre.iter().map(|harmony| harmony - total).collect();
    let (mut sums, mut odds, mut weights) = (vec![0.0; centre.len()], typical.clone(), 0.0);
    let mut add = |point: &[f64], weight: f64| {
        odds.copy_from_slice(&typical);
        directions.iter().zip(point).for_each(|(direction, &z)| axpy(&mut odds, z, direction));
        let best = odds.iter().copied().fold(f64::NEG_INFINITY, f64::max);
        odds.iter_mut().for_each(|it| *it = (*it - best).exp());
        axpy(&mut sums, weight / odds.iter().sum::<f64>(), &odds);
        weights += weight;
    };
    // On a smooth function, the trapezoid rule's error falls exponentially with its step.
    let grid = |direction: &Vec<f64>| {
        let (low, high) =
            direction.iter().fold((0.0_f64, 0.0_f64), |(a, b), &x| (a.min(x), b.max(x)));
        let step = (0.9 / (high - low)).clamp(0.02, 0.7);
        let steps = (REACH / step) as i32;
        (-steps..=steps).map(move |k| f64::from(k) * step).map(|z| (z, (-z * z / 2.0).exp()))
    };
    match directions {
        [] => return typical,
        [only] => grid(only).for_each(|(z, weight)| add(&[z], weight)),
        [first, second] => {
            grid(first).for_each(|(x, a)| grid(second).for_each(|(y, b)| add(&[x, y], a * b)));
        }
        _ => {
            // A Kronecker sequence on the roots of primes, made normal by Box and Muller's method.
            let primes =
                (2_u32..).filter(|&n| (2..n).take_while(|d| d * d <= n).all(|d| n % d > 0));
            let steps =
                primes.take(directions.len().next_multiple_of(2)).map(|n| f64::from(n).sqrt());
            let steps: Vec<f64> = steps.collect();
            for number in 1..=SCATTERED_PAIRS {
                let pair = |steps: &[f64]| {
                    let [x, y] = [0, 1].map(|k| (number as f64 * steps[k]).fract());
                    let (radius, (sin, cos)) = ((-2.0 * x.ln()).sqrt(), (TAU * y).sin_cos());
                    [radius * cos, radius * sin]
                };
                let point: Vec<f64> = steps.chunks_exact(2).flat_map(pair).collect();
                add(&point, 1.0);
                add(&point.iter().map(|z| -z).collect::<Vec<_>>(), 1.0);
            }
        }
    }
    // A sum that underflows is no worse known than by the typical speaker's probability.
    let log =
        |(&sum, &typical): (&f64, &f64)| if sum > 0.0 { (sum / weights).ln() } else { typical };
    sums.iter().zip(&typical).map(log).collect()
}
