//! The search for the Anttila strata whose rates come closest to the observed ones.

use rand::RngExt;
use serde::Serialize;

use crate::frameworks::a_priori::APriori;
use crate::frameworks::contests::Contests;
use crate::frameworks::strata::{Strata, by_depth};
use crate::frameworks::{Decision, Framework};
use crate::learn::check_observed;
use crate::tableau::Tableaux;
use crate::{Control, Result, parallel, random, too_large};

/// Try every stratification if that means evaluating no more tableaux than this.
const EXHAUSTIVE_TABLEAUX: usize = 1_500_000;
/// The number of stratifications of 0, 1, 2, … constraints.
const STRATIFICATIONS: [usize; 9] = [1, 1, 3, 13, 75, 541, 4683, 47_293, 545_835];
const RESTARTS: usize = 16;
const MAX_CONSTRAINTS: usize = 200;

#[derive(Clone, Debug, Serialize)]
pub struct BestStrata {
    pub strata: Vec<Vec<usize>>,
    /// Σ (predicted − observed share)², over the outputs of all observed inputs.
    pub squared_error: f64,
    /// Whether no other strata can do better.
    pub is_optimal: bool,
}

/// Each constraint's stratum, from the top, and how well that fits.
type Scored = (f64, Vec<usize>);

struct Search<'a> {
    contests: Contests<'a>,
    observed: Vec<usize>,
    shares: Vec<f64>,
    a_priori: &'a [(usize, usize)],
    control: &'a Control<'a>,
}

pub fn search(
    tableaux: &Tableaux,
    a_priori: &APriori,
    seed: u64,
    control: &Control,
) -> Result<BestStrata> {
    check_observed(tableaux.frequencies())?;
    let constraints = tableaux.constraints().len();
    if constraints > MAX_CONSTRAINTS {
        return Err(too_large!(
            "{constraints} constraints; the search for strata takes at most {MAX_CONSTRAINTS}"
        ));
    }
    let framework = Framework::new(Decision::Strata, 0.0);
    let observed = Vec::from_iter(tableaux.observed());
    let is_exhaustive = STRATIFICATIONS
        .get(constraints)
        .is_some_and(|&count| count <= 75 || count * observed.len() <= EXHAUSTIVE_TABLEAUX);
    let search = Search {
        contests: Contests::new(&framework, tableaux, observed.iter().copied()),
        observed,
        shares: tableaux.frequencies_per_input(),
        a_priori: a_priori.pairs(),
        control,
    };
    let found = if is_exhaustive {
        let mut all = vec![Vec::new()];
        for k in 0..constraints {
            all = all.iter().flat_map(|depths| insertions(depths, k)).collect();
        }
        parallel::map_ranges(all.len(), 256, |piece| {
            search.best((f64::INFINITY, Vec::new()), all[piece].iter().cloned())
        })?
    } else {
        parallel::map_long(RESTARTS, control, |restart| search.climb(seed, restart))?
    };
    let keep_better = |best, other| if is_better(&other, &best) { other } else { best };
    let (squared_error, depths) = found.into_iter().fold((f64::INFINITY, Vec::new()), keep_better);
    let is_optimal = is_exhaustive || squared_error < 1e-12;
    Ok(BestStrata { strata: by_depth(depths.into_iter()), squared_error, is_optimal })
}

/// Of two equally good fits, the one with fewer strata claims less.
fn is_better((error, depths): &Scored, (rival_error, rival): &Scored) -> bool {
    let is_simpler = depths.iter().max() < rival.iter().max();
    *error < rival_error - 1e-12 || (*error <= rival_error + 1e-12 && is_simpler)
}

/// Every way to add constraint `k`: into a stratum, or in a new one above, between or below them.
fn insertions(others: &[usize], k: usize) -> impl Iterator<Item = Vec<usize>> {
    let strata = others.iter().max().map_or(0, |deepest| deepest + 1);
    (0..=2 * strata).map(move |slot| {
        let mut depths: Vec<_> = others.iter().map(|depth| 2 * depth + 1).collect();
        depths.insert(k, slot);
        compact(depths)
    })
}

/// Renumbers strata so that none is empty.
fn compact(depths: Vec<usize>) -> Vec<usize> {
    let mut used = depths.clone();
    used.sort_unstable();
    used.dedup();
    depths.into_iter().map(|depth| used.partition_point(|&other| other < depth)).collect()
}

impl Search<'_> {
    /// From random strata, moves one constraint at a time to its best place until none moves.
    fn climb(&self, seed: u64, restart: usize) -> Result<Scored> {
        let constraints = self.contests.tableaux.constraints().len();
        let mut random = random::stream(seed, restart as u64);
        let mut start: Vec<_> =
            (0..constraints).map(|_| random.random_range(0..constraints)).collect();
        for &(higher, lower) in self.a_priori {
            start[lower] = start[lower].max(start[higher] + 1);
        }
        let mut best = self.best((f64::INFINITY, Vec::new()), [compact(start)].into_iter())?;
        loop {
            let before = best.1.clone();
            for k in 0..constraints {
                let mut others = best.1.clone();
                others.remove(k);
                best = self.best(best, insertions(&compact(others), k))?;
            }
            if best.1 == before {
                return Ok(best);
            }
        }
    }

    fn best(&self, mut best: Scored, options: impl Iterator<Item = Vec<usize>>) -> Result<Scored> {
        for depths in options {
            if self.a_priori.iter().all(|&(higher, lower)| depths[higher] < depths[lower]) {
                let scored = (self.error(&depths, best.0 + 1e-9)?, depths);
                if is_better(&scored, &best) {
                    best = scored;
                }
            }
        }
        Ok(best)
    }

    /// The squared error, or as much of it as exceeds `enough`.
    fn error(&self, depths: &[usize], enough: f64) -> Result<f64> {
        let tableaux = self.contests.tableaux;
        let check = || self.control.check("searching for strata", 0, None);
        check()?;
        let values: Vec<f64> = depths.iter().map(|&depth| -(depth as f64)).collect();
        let strata = Strata::new(&values, &[], tableaux.constraints())?;
        let mut error = 0.0;
        for (contest, &tableau) in self.observed.iter().enumerate() {
            let wins = strata.shares(&self.contests, contest, check)?;
            let first = tableaux.rows(tableau).start;
            for output in tableaux.outputs(tableau) {
                let predicted: f64 = tableaux.parses(output).map(|parse| wins[parse - first]).sum();
                error += (predicted - self.shares[output]).powi(2);
            }
            if error > enough {
                break;
            }
        }
        Ok(error)
    }
}
