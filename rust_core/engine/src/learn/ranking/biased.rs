//! Demotion that keeps faithfulness low, and so finds restrictive grammars.

use std::collections::BTreeSet;

use crate::frameworks::ercs::{Demotion, Erc, Ercs};
use crate::tableau::Tableaux;
use crate::{Control, Result, too_large};

/// Finding the smallest set of constraints that frees another is set cover, which is NP-hard.
const MAX_SETS_TRIED: usize = 2_000_000;

/// Places markedness whenever it can, and otherwise what `choose` takes of active faithfulness.
/// Inactive faithfulness goes last.
fn demote(
    ercs: &Ercs,
    is_faithfulness: &[bool],
    control: &Control,
    mut choose: impl FnMut(&Demotion, Vec<usize>) -> Result<Vec<usize>>,
) -> Result<Vec<Vec<usize>>> {
    let (mut demotion, mut strata) = (ercs.demotion(), Vec::new());
    loop {
        control.check("demoting", strata.len(), None)?;
        strata.extend(demotion.recurse(|k| !is_faithfulness[k]));
        let free = demotion.free();
        let active: Vec<_> =
            free.iter().copied().filter(|&k| demotion.met_by(k).next().is_some()).collect();
        if free.is_empty() {
            return Ok(strata);
        }
        let stratum = if active.is_empty() { free } else { choose(&demotion, active)? };
        demotion.place(&stratum);
        strata.push(stratum);
    }
}

/// Takes the smallest set that frees markedness: of several, the first that frees most in cascade.
pub fn bcd(ercs: &Ercs, is_faithfulness: &[bool], control: &Control) -> Result<Vec<Vec<usize>>> {
    let mut covers = Covers { found: BTreeSet::new(), tried: 0, control };
    demote(ercs, is_faithfulness, control, |demotion, active| {
        // For each markedness constraint and each pair that holds it down: who could meet the pair.
        let mut needs = vec![BTreeSet::new(); ercs.constraints()];
        for (_, erc) in demotion.unmet() {
            let free = erc.winners.iter().copied().filter(|&k| demotion.is_free(k));
            for &k in erc.losers.iter().filter(|&&k| !is_faithfulness[k]) {
                needs[k].insert(free.clone().collect::<Vec<_>>());
            }
        }
        needs.retain(|need| need.first().is_some_and(|helpers| !helpers.is_empty()));
        if needs.is_empty() {
            return Ok(active);
        }
        covers.found.clear();
        for size in 1..=active.len() {
            for need in &needs {
                covers.search(
                    &Vec::from_iter(need.iter().map(Vec::as_slice)),
                    &mut Vec::new(),
                    size,
                )?;
            }
            if !covers.found.is_empty() {
                break;
            }
        }
        let mut best = (0, active);
        for set in &covers.found {
            control.check("demoting", covers.tried, None)?;
            let mut trial = demotion.clone();
            trial.place(set);
            let freed = trial.recurse(|k| !is_faithfulness[k]).concat().len();
            if freed > best.0 {
                best = (freed, set.clone());
            }
        }
        Ok(best.1)
    })
}

struct Covers<'a> {
    found: BTreeSet<Vec<usize>>,
    tried: usize,
    control: &'a Control<'a>,
}

impl Covers<'_> {
    /// Finds the ways to add at most `room` constraints so that one is chosen from each need.
    fn search(&mut self, needs: &[&[usize]], chosen: &mut Vec<usize>, room: usize) -> Result<()> {
        self.tried += 1;
        self.control.check("choosing faithfulness", self.tried, None)?;
        if self.tried > MAX_SETS_TRIED {
            return Err(too_large!(
                "BCD would try more than {MAX_SETS_TRIED} sets of faithfulness constraints; LFCD \
                 needs no such search"
            ));
        }
        match needs.iter().min_by_key(|helpers| helpers.len()) {
            None => {
                let mut set = chosen.clone();
                set.sort_unstable();
                self.found.insert(set);
            }
            Some(_) if room == 0 => {}
            Some(hardest) => {
                for k in *hardest {
                    let left: Vec<_> = needs.iter().copied().filter(|n| !n.contains(k)).collect();
                    chosen.push(*k);
                    self.search(&left, chosen, room - 1)?;
                    chosen.pop();
                }
            }
        }
        Ok(())
    }
}

/// Takes the most specific constraints, and of those the ones that need the fewest helpers.
pub fn lfcd(
    ercs: &Ercs,
    is_faithfulness: &[bool],
    generals: &[Vec<usize>],
    is_a_priori: impl Fn(usize) -> bool,
    control: &Control,
) -> Result<Vec<Vec<usize>>> {
    demote(ercs, is_faithfulness, control, |demotion, active| {
        let too_general: BTreeSet<_> = active.iter().flat_map(|&k| &generals[k]).collect();
        let mut specific: Vec<_> = active.iter().filter(|k| !too_general.contains(k)).collect();
        if specific.is_empty() {
            specific.extend(&active);
        }
        let helpers = |k: usize| {
            let others = |erc: &Erc| {
                erc.winners.iter().filter(|&&j| j != k && !generals[k].contains(&j)).count()
            };
            let pairs = demotion.met_by(k).filter(|(number, _)| !is_a_priori(*number));
            pairs.map(|(_, erc)| others(erc)).min().unwrap_or(usize::MAX)
        };
        let fewest = specific.iter().map(|&&k| helpers(k)).min();
        Ok(specific.into_iter().copied().filter(|&k| Some(helpers(k)) == fewest).collect())
    })
}

/// By constraint: the faithfulness constraints of which it is a specific version.
pub fn generals(
    tableaux: &Tableaux,
    is_faithfulness: &[bool],
    stated: Option<&[(usize, usize)]>,
) -> Vec<Vec<usize>> {
    let mut wider: Vec<Option<Vec<usize>>> = vec![None; is_faithfulness.len()];
    for &(specific, general) in stated.unwrap_or_default() {
        wider[specific].get_or_insert_default().push(general);
    }
    for parse in (0..tableaux.parse_count()).filter(|_| stated.is_none()) {
        let marks = tableaux.marks(parse);
        let faithfulness = marks.iter().filter(|&(k, _)| is_faithfulness[k]);
        for (k, count) in faithfulness.clone() {
            let includes = |&j: &usize| {
                let place = marks.constraints.binary_search(&(j as u32));
                place.is_ok_and(|place| marks.counts[place] / count >= 1.0)
            };
            let all = || faithfulness.clone().map(|(j, _)| j).collect();
            wider[k].get_or_insert_with(all).retain(includes);
        }
    }
    let wider = |k: usize| wider[k].as_deref().unwrap_or_default();
    let strictly = |k| wider(k).iter().copied().filter(|&j| !wider(j).contains(&k)).collect();
    (0..is_faithfulness.len()).map(strictly).collect()
}
