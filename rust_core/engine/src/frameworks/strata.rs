//! Anttila's grammars: every total order that respects the strata and a partial order is equally
//! likely. They are counted exactly, by following the sets of candidates that are still alive.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::a_priori::APriori;
use super::contests::Contests;
use super::masks::{self, Condition, MAX_CONSTRAINTS, Mask, Volumes};
use super::ranked_layout::{self, block_mask};
use crate::error::excerpt;
use crate::tableau::ConstraintName;
use crate::{Error, Result, bits, invalid, too_large};

const MAX_STATES: usize = 500_000;

pub struct Strata<'a> {
    values: &'a [f64],
    /// The constraints that the partial order binds. Masks refer to places in this list.
    bound: Vec<usize>,
    conditions: Vec<Condition>,
}

/// The rows still alive, and the bound constraints not yet placed. The counts come first so that
/// a state sorts after every state that leads to it.
type State = (Reverse<u32>, Reverse<u32>, Vec<u64>, Mask);

fn state(alive: Vec<u64>, unplaced: Mask) -> State {
    let survivors = alive.iter().map(|rows| rows.count_ones()).sum();
    (Reverse(survivors), Reverse(unplaced.count_ones()), alive, unplaced)
}

impl<'a> Strata<'a> {
    pub fn new(
        values: &'a [f64],
        partial_order: &[(usize, usize)],
        names: &[ConstraintName],
    ) -> Result<Self> {
        let mut strata = Self { values, bound: Vec::new(), conditions: Vec::new() };
        for &(higher, lower) in APriori::new(partial_order, names)?.pairs() {
            if values[higher] < values[lower] {
                let [higher, lower] = [higher, lower].map(|k| excerpt(&names[k].full));
                return Err(invalid!(
                    "'{higher}' is to dominate '{lower}', but its value is lower"
                ));
            }
            if values[higher] == values[lower] {
                let condition = Condition::dominates(strata.bind(higher)?, strata.bind(lower)?);
                strata.conditions.push(condition);
            }
        }
        Ok(strata)
    }

    fn place(&self, constraint: usize) -> Option<usize> {
        self.bound.iter().position(|&bound| bound == constraint)
    }

    fn bind(&mut self, constraint: usize) -> Result<usize> {
        let place = self.place(constraint).unwrap_or_else(|| {
            self.bound.push(constraint);
            self.bound.len() - 1
        });
        (place < MAX_CONSTRAINTS).then_some(place).ok_or_else(|| {
            too_large!("a partial order may involve at most {MAX_CONSTRAINTS} constraints")
        })
    }

    /// The share of the rankings under which each row wins.
    pub fn shares(
        &self,
        contests: &Contests,
        contest: usize,
        check: impl Fn() -> Result<()>,
    ) -> Result<Vec<f64>> {
        let (rows, columns) = (contests.rows(contest), contests.columns(contest));
        let value = |column: usize| self.values[columns[column] as usize];
        let mut order: Vec<usize> = (0..columns.len()).collect();
        order.sort_by(|&a, &b| value(b).total_cmp(&value(a)));

        let everyone = (0..rows.len().div_ceil(64)).map(|block| block_mask(block, &rows)).collect();
        let all_bound = (0..self.bound.len()).fold(0, |all, place| all | 1 << place);
        let mut waiting = BTreeMap::from([(state(everyone, all_bound), 1.0)]);
        let mut volumes = Volumes::new(self.conditions.clone(), MAX_STATES);
        let (mut shares, mut visited) = (vec![0.0; rows.len()], 0);
        while let Some(((Reverse(survivors), _, alive, unplaced), share)) = waiting.pop_first() {
            visited += 1;
            if visited + waiting.len() > MAX_STATES {
                return Err(too_many_orders());
            }
            if visited % 256 == 0 {
                check()?;
            }
            // Only constraints that strike someone out matter, and only the highest of those.
            let cut = |&column: &usize| {
                let mut left = alive.clone();
                let count = contests.ranked_layout.narrow(contest, column, &mut left);
                (count < survivors).then_some((columns[column] as usize, left))
            };
            let cuts = order
                .chunk_by(|&a, &b| value(a) == value(b))
                .take_while(|_| survivors > 1)
                .map(|stratum| stratum.iter().filter_map(cut).collect::<Vec<_>>())
                .find(|cuts| !cuts.is_empty());
            let Some(cuts) = cuts else {
                let size = |row| contests.multiplicity(contest, row);
                let total: f64 = ranked_layout::members(&alive).map(size).sum();
                ranked_layout::members(&alive)
                    .for_each(|row| shares[row] += share * size(row) / total);
                continue;
            };
            for (next, chance) in self.steps(&alive, unplaced, &cuts, &mut volumes)? {
                *waiting.entry(next).or_insert(0.0) += share * chance;
            }
        }
        Ok(shares)
    }

    /// Where the next constraint of a stratum leads, and how often. `cuts` are the stratum's
    /// constraints that narrow the field, with the rows that each leaves.
    fn steps(
        &self,
        alive: &[u64],
        unplaced: Mask,
        cuts: &[(usize, Vec<u64>)],
        volumes: &mut Volumes,
    ) -> Result<Vec<(State, f64)>> {
        let spared_by_all = |block: usize| cuts.iter().fold(!0, |rows, cut| rows & cut.1[block]);
        let unanimous: Vec<u64> = (0..alive.len()).map(spared_by_all).collect();
        if unanimous.iter().any(|&rows| rows != 0) {
            return Ok(vec![(state(unanimous, unplaced), 1.0)]);
        }
        let free: Vec<_> = cuts.iter().filter(|cut| self.place(cut.0).is_none()).collect();
        let is_rival = |&place: &usize| {
            free.len() < cuts.len() && self.values[self.bound[place]] == self.values[cuts[0].0]
        };
        let bound = bits::members(unplaced).filter(is_rival).fold(0, |all, k| all | 1 << k);
        let chance = 1.0 / (free.len() + Mask::count_ones(bound) as usize) as f64;
        let mut steps: Vec<_> =
            free.iter().map(|(_, left)| (state(left.clone(), unplaced), chance)).collect();
        for place in bits::members(bound & !masks::blocked(&self.conditions, bound)) {
            let mut volume = |unplaced| volumes.of(unplaced).ok_or_else(too_many_orders);
            let odds = volume(bound ^ 1 << place)? / volume(bound)?;
            let left = cuts.iter().find(|cut| cut.0 == self.bound[place]).map_or(alive, |c| &c.1);
            steps.push((state(left.to_vec(), unplaced ^ 1 << place), chance * odds));
        }
        Ok(steps)
    }
}

fn too_many_orders() -> Error {
    too_large!(
        "counting its rankings needs more than {MAX_STATES} steps; split the largest stratum, or \
         sample with stochastic-ot and values far apart"
    )
}

/// Strata, from each constraint's depth below the top.
pub fn by_depth(depths: impl Iterator<Item = usize>) -> Vec<Vec<usize>> {
    let mut strata = Vec::new();
    for (k, depth) in depths.enumerate() {
        strata.resize(strata.len().max(depth + 1), Vec::new());
        strata[depth].push(k);
    }
    strata
}
