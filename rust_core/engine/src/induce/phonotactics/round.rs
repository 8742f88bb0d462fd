//! Choosing constraints from one set of exact expectations.

use std::ops::Range;
use std::sync::atomic::AtomicU32;

use foldhash::HashSet;

use super::search::{Candidate, Criterion, Gain, Search, blocks};
use super::tier::{Slots, Tier};
use crate::{Result, parallel};

/// A constraint joins a round only if its gain is this share of the round's first.
const RIVALRY: f64 = 0.5;

/// A tier with the n-grams that it has already supplied, and its expected counts.
pub struct Field<'a> {
    pub tier: &'a Tier,
    pub used: HashSet<Slots>,
    pub expected: Vec<f64>,
}

#[derive(Clone, Copy, Debug)]
pub struct Pick {
    pub tier: usize,
    pub candidate: Candidate,
    /// The weight that it would have by itself.
    pub weight: f64,
}

pub struct Round<'a> {
    pub fields: Vec<Field<'a>>,
    pub variance: f64,
    pub pairs_only: bool,
    pub check: &'a (dyn Fn() -> Result<()> + Sync),
}

/// A block of first terms on a tier, and its best n-gram when it was last searched.
struct Leader {
    tier: usize,
    firsts: Range<usize>,
    candidate: Candidate,
    /// How many picks its tier had had then.
    picks: usize,
}

impl Round<'_> {
    fn search(&self, tier: usize, firsts: Range<usize>, criterion: Criterion) -> Option<Candidate> {
        let Field { tier, used, expected } = &self.fields[tier];
        Search { tier, expected, firsts, criterion, used, pairs_only: self.pairs_only }.best()
    }

    /// Among the unigrams and bigrams, or else among the trigrams.
    fn leaders(&self, criterion: Criterion, is_short: bool) -> Result<Vec<Leader>> {
        let of_tier = |(tier, field): (usize, &Field)| {
            blocks(field.tier, is_short).into_iter().map(move |firsts| (tier, firsts))
        };
        let all: Vec<_> = self.fields.iter().enumerate().flat_map(of_tier).collect();
        // The broadest classes are last, and what they find can spare the search of the others.
        let found = parallel::map(all.len(), |done| {
            (self.check)()?;
            let (tier, firsts) = all[all.len() - 1 - done].clone();
            let best = self.search(tier, firsts.clone(), criterion);
            Ok(best.map(|candidate| Leader { tier, firsts, candidate, picks: 0 }))
        })?;
        Ok(found.into_iter().rev().flatten().collect())
    }

    /// Hayes and Wilson's next constraint. Thresholds that admit no more are used up.
    pub fn most_general(&self, thresholds: &mut &[f64]) -> Result<Option<Pick>> {
        while let [threshold, later @ ..] = *thresholds {
            // Any bigram beats every trigram.
            for is_short in [true, false] {
                let broadest = AtomicU32::new(0);
                let leaders = self.leaders(Criterion::Accuracy(*threshold, &broadest), is_short)?;
                if let Some(at) = foremost(&leaders) {
                    return Ok(Some(self.pick(&leaders[at])));
                }
            }
            *thresholds = later;
        }
        Ok(None)
    }

    /// Up to `most` constraints, each with the highest gain once the earlier ones have lowered the
    /// expectations. Gains only fall, so a block is searched again only when it seems to lead.
    pub fn gainful(&mut self, mut gain: Gain, most: usize) -> Result<Vec<Pick>> {
        let share = match most {
            _ if self.pairs_only => 0.0,
            1 => 1.0,
            _ => RIVALRY,
        };
        let mut leaders = Vec::new();
        // The short ones are quickly searched, and their best prunes the search of trigrams.
        for is_short in [true, false] {
            leaders.extend(self.leaders(Criterion::Gain(gain), is_short)?);
            let best = foremost(&leaders).map_or(0.0, |at| leaders[at].candidate.merit[0]);
            gain.floor = gain.floor.max(share * best);
        }
        let mut picks = Vec::<Pick>::new();
        while picks.len() < most
            && let Some(at) = foremost(&leaders)
            && leaders[at].candidate.merit[0] >= gain.floor
        {
            (self.check)()?;
            let Leader { tier, ref firsts, candidate, picks: then } = leaders[at];
            let now = picks.iter().filter(|pick| pick.tier == tier).count();
            let pick = self.pick(&leaders[at]);
            if then < now {
                match self.search(tier, firsts.clone(), Criterion::Gain(gain)) {
                    Some(best) => (leaders[at].candidate, leaders[at].picks) = (best, now),
                    None => drop(leaders.remove(at)),
                }
            } else if picks.iter().any(|earlier| self.may_repeat(earlier, &pick)) {
                leaders.remove(at);
            } else {
                let Field { tier, used, expected } = &mut self.fields[tier];
                tier.discount(expected, candidate.slots, libm::exp(-pick.weight));
                used.insert(candidate.slots);
                picks.push(pick);
            }
        }
        Ok(picks)
    }

    /// A pick does not lower the expectations of other tiers, where the same gap may show.
    fn may_repeat(&self, a: &Pick, b: &Pick) -> bool {
        let [one, other] =
            [a, b].map(|it| self.fields[it.tier].tier.ngram(it.candidate.slots).terms);
        let meets = |some: &[u128], others: &[u128]| {
            some.iter().all(|term| others.iter().any(|other| term & other != 0))
        };
        a.tier != b.tier && (meets(&one, &other) || meets(&other, &one))
    }

    fn pick(&self, &Leader { tier, candidate, .. }: &Leader) -> Pick {
        // Newton's method for O + w/σ² = E exp(−w), which it approaches from below.
        let weight = (0..40).fold(0.0, |weight: f64, _| {
            let left = candidate.expected * libm::exp(-weight);
            let excess = left - candidate.observed - weight / self.variance;
            weight + excess / (left + self.variance.recip())
        });
        Pick { tier, candidate, weight }
    }
}

/// The first of the best.
fn foremost(leaders: &[Leader]) -> Option<usize> {
    let merit = |at: usize| leaders[at].candidate.merit;
    (0..leaders.len()).reduce(|best, at| if merit(at) > merit(best) { at } else { best })
}
