//! Degrees of well-formedness, for candidates that seldom or never win.

use std::ops::Range;

use super::bounding::each_parse;
use super::ercs::{Erc, Ercs};
use super::{Framework, Sampling};
use crate::tableau::{Builder, Tableaux};
use crate::{Control, Result, invalid, too_large};

const MAX_BANDS: usize = 2000;
const MAX_PAIRED_ROWS: usize = 4_000_000;

/// By output: its mean chance of winning a two-way contest with each rival (Boersma 2004), and the
/// most that this mean's standard error can be. An output without rivals gets 1.
pub fn pairwise(
    framework: &Framework,
    values: &[f64],
    tableaux: &Tableaux,
    sampling: Sampling,
    control: &Control,
) -> Result<Vec<(f64, f64)>> {
    let paired = |tableau| (tableaux.outputs(tableau).len() - 1) * tableaux.rows(tableau).len();
    let rows: usize = (0..tableaux.len()).map(paired).sum();
    if rows > MAX_PAIRED_ROWS {
        return Err(too_large!(
            "the two-way contests have {rows} candidates in all; the limit is {MAX_PAIRED_ROWS}"
        ));
    }
    let (mut pairs, mut entrants) = (Builder::default(), Vec::new());
    let mut scores = vec![(0.0, 0.0); tableaux.output_count()];
    for tableau in 0..tableaux.len() {
        let outputs = tableaux.outputs(tableau);
        if outputs.len() == 1 {
            scores[outputs.start].0 = 1.0;
        }
        for second in outputs.clone() {
            for first in outputs.start..second {
                pairs.input(tableaux.input(tableau));
                for output in [first, second] {
                    entrants.push((output, (outputs.len() - 1) as f64));
                    pairs.output("", 0.0);
                    for parse in tableaux.parses(output) {
                        pairs.parse(
                            "",
                            tableaux.multiplicities()[parse],
                            tableaux.marks(parse).iter(),
                        );
                    }
                }
            }
        }
    }
    let pairs = pairs.finish(tableaux.constraints().to_vec())?;
    let results = framework.evaluate(values, &pairs, sampling, control)?;
    for (entry, &(output, rivals)) in entrants.iter().enumerate() {
        scores[output].0 += results.probabilities[entry] / rivals;
        scores[output].1 += results.standard_errors[entry] / rivals;
    }
    Ok(scores)
}

/// By output: how many of its fringes each strictness band needs for the output to win (Hayes
/// 2000), or None if they are not enough. `cores` are (lowest, highest), and `fringes` are widths.
pub fn fringes_needed(
    cores: &[(f64, f64)],
    fringes: &[f64],
    tableaux: &Tableaux,
    control: &Control,
) -> Result<Vec<Option<usize>>> {
    let names = tableaux.constraints();
    if cores.len() != names.len() {
        return Err(invalid!("{} bands were given for {} constraints", cores.len(), names.len()));
    }
    if cores.len() > MAX_BANDS {
        return Err(too_large!("{} strictness bands; the limit is {MAX_BANDS}", cores.len()));
    }
    if let Some(k) = cores.iter().position(|(low, high)| !(0.0..f64::MAX).contains(&(high - low))) {
        let ((low, high), name) = (cores[k], &names[k].full);
        return Err(invalid!("the band of '{name}' must run upwards, not from {low} to {high}"));
    }
    if let Some(width) = fringes.iter().find(|width| !(0.0..f64::MAX).contains(width)) {
        return Err(invalid!("a fringe must have a width of at least 0, not {width}"));
    }
    // Points can be picked in any order that keeps each band above those wholly below it.
    let forced_rankings = (0..=fringes.len()).map(|used| {
        let reach = 2.0 * fringes[..used].iter().sum::<f64>();
        let is_above = |(low, high): (f64, f64), other: (f64, f64)| {
            low - other.1 >= reach && high + reach > other.0
        };
        let below =
            |k: usize| (0..cores.len()).filter(move |&j| j != k && is_above(cores[k], cores[j]));
        let ercs = (0..cores.len()).map(|k| Erc { winners: vec![k], losers: below(k).collect() });
        Ercs::new(cores.len(), ercs)
    });
    let forced_rankings: Vec<Ercs> = forced_rankings.collect();
    let by_parse = each_parse(tableaux, control, |parse, rows| {
        Ok(forced_rankings.iter().position(|forced| can_win(tableaux, parse, rows.clone(), forced)))
    })?;
    let best_parse = |output| by_parse[tableaux.parses(output)].iter().flatten().min().copied();
    Ok((0..tableaux.output_count()).map(best_parse).collect())
}

/// Whether a parse wins or ties under some ranking that meets the `forced` conditions. It never
/// hurts to rank next a constraint on which no rival that is left does better.
fn can_win(tableaux: &Tableaux, parse: usize, rows: Range<usize>, forced: &Ercs) -> bool {
    let (mut demotion, mut rivals) = (forced.demotion(), Vec::from_iter(rows));
    let mut free = demotion.free();
    while rivals.len() > 1 && !free.is_empty() {
        let mut stratum = Vec::new();
        free.retain(|&k| {
            let (marks, ours) = (|row| tableaux.marks(row).of(k), tableaux.marks(parse).of(k));
            let must_wait = rivals.iter().any(|&rival| marks(rival) < ours);
            if !must_wait {
                rivals.retain(|&rival| marks(rival) == ours);
                stratum.push(k);
            }
            must_wait
        });
        if stratum.is_empty() {
            return false;
        }
        free.extend(demotion.place(&stratum));
    }
    true
}
