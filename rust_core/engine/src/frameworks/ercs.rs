//! Elementary ranking conditions (Prince 2002), and the demotion that decides what follows from them.

use crate::tableau::Marks;

/// One of `winners` must dominate all of `losers`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Erc {
    pub winners: Vec<usize>,
    pub losers: Vec<usize>,
}

impl Erc {
    pub fn dominates(higher: usize, lower: usize) -> Self {
        Self { winners: vec![higher], losers: vec![lower] }
    }

    pub fn prefers(winner: Marks, loser: Marks) -> Self {
        // Unless there are rewards, only one candidate's marks can favour the other.
        let [winners, losers] = [loser, winner].map(|marks| Vec::with_capacity(marks.counts.len()));
        let mut erc = Self { winners, losers };
        for (k, excess) in loser.minus(winner) {
            (if excess > 0.0 { &mut erc.winners } else { &mut erc.losers }).push(k);
        }
        erc
    }
}

/// A list of conditions, indexed by constraint.
#[derive(Clone, Debug)]
pub struct Ercs {
    list: Vec<Erc>,
    /// By constraint: the conditions in which it prefers the winner.
    met_by: Vec<Vec<usize>>,
    /// By constraint: in how many conditions it prefers the loser.
    against: Vec<usize>,
}

impl Ercs {
    pub fn new(constraints: usize, list: impl IntoIterator<Item = Erc>) -> Self {
        let mut ercs = Self {
            list: Vec::new(),
            met_by: vec![Vec::new(); constraints],
            against: vec![0; constraints],
        };
        list.into_iter().for_each(|erc| ercs.push(erc));
        ercs
    }

    pub fn push(&mut self, erc: Erc) {
        erc.winners.iter().for_each(|&k| self.met_by[k].push(self.list.len()));
        erc.losers.iter().for_each(|&k| self.against[k] += 1);
        self.list.push(erc);
    }

    pub fn list(&self) -> &[Erc] {
        &self.list
    }

    pub fn constraints(&self) -> usize {
        self.against.len()
    }

    /// The start of demotion, with nothing placed.
    pub fn demotion(&self) -> Demotion<'_> {
        Demotion {
            ercs: self,
            is_unmet: vec![true; self.list.len()],
            against: self.against.clone(),
            is_placed: vec![false; self.constraints()],
        }
    }
}

/// A ranking that is being built from the top.
#[derive(Clone)]
pub struct Demotion<'a> {
    ercs: &'a Ercs,
    is_unmet: Vec<bool>,
    against: Vec<usize>,
    is_placed: Vec<bool>,
}

impl<'a> Demotion<'a> {
    pub fn is_placed(&self, constraint: usize) -> bool {
        self.is_placed[constraint]
    }

    /// Whether a constraint may come next: it prefers no loser that is still to be beaten.
    pub fn is_free(&self, constraint: usize) -> bool {
        !self.is_placed[constraint] && self.against[constraint] == 0
    }

    pub fn free(&self) -> Vec<usize> {
        (0..self.against.len()).filter(|&k| self.is_free(k)).collect()
    }

    /// The conditions that no placed constraint meets, with their numbers.
    pub fn unmet(&self) -> impl Iterator<Item = (usize, &'a Erc)> {
        self.ercs.list.iter().enumerate().filter(|(number, _)| self.is_unmet[*number])
    }

    /// The unmet conditions that a constraint would meet.
    pub fn met_by(&self, constraint: usize) -> impl Iterator<Item = (usize, &'a Erc)> {
        let numbers = self.ercs.met_by[constraint].iter().filter(|&&number| self.is_unmet[number]);
        numbers.map(|&number| (number, &self.ercs.list[number]))
    }

    /// Sets a condition aside, and tells `freed` of the constraints that only it held down.
    pub fn waive(&mut self, number: usize, mut freed: impl FnMut(usize)) {
        if std::mem::take(&mut self.is_unmet[number]) {
            for &k in &self.ercs.list[number].losers {
                self.against[k] -= 1;
                if self.against[k] == 0 {
                    freed(k);
                }
            }
        }
    }

    /// Places a stratum, and returns the constraints that this frees.
    pub fn place(&mut self, stratum: &[usize]) -> Vec<usize> {
        let mut freed = Vec::new();
        stratum.iter().for_each(|&k| self.place_one(k, &mut freed));
        freed.sort_unstable();
        freed
    }

    fn place_one(&mut self, constraint: usize, freed: &mut Vec<usize>) {
        self.is_placed[constraint] = true;
        for &number in &self.ercs.met_by[constraint] {
            self.waive(number, |k| freed.push(k));
        }
    }

    /// Recursive constraint demotion (Tesar & Smolensky 2000), as far as it goes with the
    /// constraints that `may_place`. Returns the strata.
    pub fn recurse(&mut self, may_place: impl Fn(usize) -> bool) -> Vec<Vec<usize>> {
        let (mut strata, mut stratum) = (Vec::new(), self.free());
        loop {
            stratum.retain(|&k| may_place(k));
            if stratum.is_empty() {
                return strata;
            }
            let freed = self.place(&stratum);
            strata.push(std::mem::replace(&mut stratum, freed));
        }
    }

    /// [`Self::recurse`] for when the strata are of no interest.
    pub fn exhaust(&mut self, may_place: impl Fn(usize) -> bool) {
        let mut free = self.free();
        while let Some(k) = free.pop() {
            if may_place(k) {
                self.place_one(k, &mut free);
            }
        }
    }

    /// Whether some ranking meets the conditions that are left.
    pub fn succeeds(&mut self) -> bool {
        self.exhaust(|_| true);
        self.is_placed.iter().all(|&is_placed| is_placed)
    }

    /// A minimal set of conditions that no ranking meets, once demotion is stuck.
    pub fn conflict(&self) -> Vec<usize> {
        const STARTS: usize = 200;
        let mut stuck: Vec<_> = self.unmet().filter(|(_, erc)| !erc.losers.is_empty()).collect();
        stuck.sort_by_key(|(_, erc)| erc.winners.len());
        let mut blockers = vec![Vec::new(); self.against.len()];
        for &(number, erc) in &stuck {
            erc.losers.iter().for_each(|&k| blockers[k].push(number));
        }
        // A set is inconsistent if every constraint that prefers a winner also prefers a loser.
        let close = |start: usize| {
            let (mut set, mut next) = (vec![start], 0);
            let mut role = vec![(false, false); self.against.len()];
            let note = |role: &mut [(bool, bool)], erc: &Erc| {
                erc.winners.iter().for_each(|&k| role[k].0 = true);
                erc.losers.iter().for_each(|&k| role[k].1 = true);
            };
            note(&mut role, &self.ercs.list[start]);
            while let Some(&number) = set.get(next) {
                for &k in &self.ercs.list[number].winners {
                    let new_needs = |&&other: &&usize| {
                        let winners = &self.ercs.list[other].winners;
                        winners.iter().filter(|&&j| role[j] == (false, false)).count()
                    };
                    if !role[k].1
                        && let Some(&other) = blockers[k].iter().take(STARTS).min_by_key(new_needs)
                    {
                        note(&mut role, &self.ercs.list[other]);
                        set.push(other);
                    }
                }
                next += 1;
            }
            set
        };
        let closures = stuck.iter().take(STARTS).map(|&(number, _)| close(number));
        let mut set = closures.min_by_key(Vec::len).unwrap_or_default();
        set.sort_unstable();
        let ercs = Ercs::new(self.against.len(), set.iter().map(|&n| self.ercs.list[n].clone()));
        let mut kept = ercs.demotion();
        for place in 0..set.len() {
            let mut without = kept.clone();
            without.waive(place, |_| ());
            if !without.clone().succeeds() {
                kept = without;
            }
        }
        kept.unmet().map(|(place, _)| set[place]).collect()
    }
}
