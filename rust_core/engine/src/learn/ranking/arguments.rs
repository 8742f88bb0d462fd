//! What consistent data require of every ranking that fits them.

use std::collections::BTreeMap;

use crate::frameworks::ercs::{Demotion, Erc, Ercs};
use crate::{Control, Result};

/// Conditions and constraints that may be visited in all: a second or two.
const MAX_WORK: usize = 200_000_000;

/// One of the first must dominate all of the second.
pub type Argument = (Vec<usize>, Vec<usize>);

/// The fewest, simplest conditions that say as much as `ercs`. Fusional reduction (Brasoveanu &
/// Prince 2011) finds the same, but can take exponential time.
pub fn skeletal_basis(ercs: &Ercs, control: &Control) -> Result<Option<Vec<Argument>>> {
    let constraints = ercs.constraints();
    let mut informative: Vec<_> = ercs.list().iter().filter(|erc| !erc.losers.is_empty()).collect();
    informative.sort_by_key(|erc| erc.winners.len());
    let mut work = 0;
    let mut can_afford = |known: &Ercs, tests: usize| {
        work += tests * (known.list().len() + constraints);
        control.check("finding ranking arguments", work, None).map(|()| work <= MAX_WORK)
    };

    // Keep only what the simpler conditions do not entail, one loser-preferrer at a time.
    let mut enough = Ercs::new(constraints, []);
    for erc in informative {
        if !can_afford(&enough, 1)? {
            return Ok(None);
        }
        let reachable = without(enough.demotion(), &erc.winners);
        let news: Vec<_> = erc.losers.iter().filter(|&&k| reachable.is_placed(k)).collect();
        for &lower in news {
            enough.push(Erc { winners: erc.winners.clone(), losers: vec![lower] });
        }
    }
    // Drop each winner-preferrer that cannot be the one to dominate.
    let mut narrowest = enough.list().to_vec();
    for erc in &mut narrowest {
        if !can_afford(&enough, erc.winners.len() + 1)? {
            return Ok(None);
        }
        for place in (0..erc.winners.len()).rev() {
            let candidate = erc.winners.remove(place);
            if without(enough.demotion(), &erc.winners).is_placed(erc.losers[0]) {
                erc.winners.insert(place, candidate);
            }
        }
    }
    // Drop each condition that follows from the rest.
    let narrowest = Ercs::new(constraints, narrowest);
    let (mut kept, mut basis) = (narrowest.demotion(), BTreeMap::<_, Vec<usize>>::new());
    for (number, erc) in narrowest.list().iter().enumerate() {
        control.check("finding ranking arguments", number, Some(narrowest.list().len()))?;
        let mut rest = kept.clone();
        rest.waive(number, |_| ());
        if without(rest.clone(), &erc.winners).is_placed(erc.losers[0]) {
            basis.entry(erc.winners.clone()).or_default().push(erc.losers[0]);
        } else {
            kept = rest;
        }
    }
    basis.values_mut().for_each(|lower| lower.sort_unstable());
    Ok(Some(basis.into_iter().collect()))
}

/// The constraints without which some winner would lose or tie.
pub fn necessary(ercs: &Ercs, control: &Control) -> Result<Vec<usize>> {
    // Only a constraint that is alone at the top of some condition can be needed there.
    let mut demotion = ercs.demotion();
    let mut suspects = Vec::new();
    for stratum in ercs.demotion().recurse(|_| true) {
        let is_alone = |k: usize, erc: &Erc| {
            erc.winners.iter().all(|&other| other == k || !demotion.is_free(other))
        };
        let alone = |&&k: &&usize| demotion.met_by(k).any(|(_, erc)| is_alone(k, erc));
        suspects.extend(stratum.iter().filter(alone));
        demotion.place(&stratum);
    }
    suspects.sort_unstable();
    let mut necessary = Vec::new();
    for k in suspects {
        control.check("finding necessary constraints", k, Some(ercs.constraints()))?;
        if without(ercs.demotion(), &[k]).unmet().next().is_some() {
            necessary.push(k);
        }
    }
    Ok(necessary)
}

/// Demotion as far as it goes while some constraints are held back.
fn without<'a>(mut demotion: Demotion<'a>, withheld: &[usize]) -> Demotion<'a> {
    demotion.exhaust(|k| !withheld.contains(&k));
    demotion
}
