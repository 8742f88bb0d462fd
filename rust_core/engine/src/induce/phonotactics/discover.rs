//! Finding tiers: the classes within which neighbours are more restricted than local bigrams
//! explain.
//!
//! A scaffold of bigrams is learned first, and thrown away afterwards. Each class of one or two
//! feature values is then tried as a tier. The best is kept and its bigrams join the scaffold, so
//! that the next must explain something else.

use super::corpus::Corpus;
use super::learner::Learner;
use super::round::{Field, Pick, Round};
use super::tier::Tier;
use super::{Projection, Selection, Settings};
use crate::induce::classes::Features;
use crate::{Control, Error, Result, parallel};

const SCAFFOLD: usize = 80;
/// A tier is judged by the gain of this many bigrams.
const BIGRAMS: usize = 6;
/// The net gain that they need: in all, and for each word.
const LEAST_GAIN: (f64, f64) = (20.0, 0.01);
/// How many of the candidates are tried again after the first tier is found.
const RUNNERS_UP: usize = 24;

pub fn discover(
    features: &Features,
    corpus: &Corpus,
    settings: &Settings,
    control: &Control,
) -> Result<Vec<Projection>> {
    let whole = Projection::new(Vec::new(), features, 2);
    let classes = features.natural_classes(features.all, &whole.features)?.into_iter();
    let simple = |values: usize, size: u32| (1..=2).contains(&values) && size > 1;
    let classes: Vec<_> =
        classes.filter(|it| simple(it.values.len(), it.members.count_ones())).collect();

    let goal = ("finding tiers", SCAFFOLD + BIGRAMS * settings.max_tiers);
    let local = vec![Tier::new(whole, features, false, corpus)?];
    let mut scaffold = Learner::new(corpus, local, settings, goal, control);
    scaffold.grow(Selection::Gain, SCAFFOLD, 2)?;
    let mut candidates = parallel::map(classes.len(), |at| {
        scaffold.check()?;
        Tier::new(Projection::new(classes[at].values.clone(), features, 2), features, false, corpus)
    })?;

    let least = LEAST_GAIN.0.max(LEAST_GAIN.1 * corpus.tokens());
    while scaffold.tiers.len() <= settings.max_tiers {
        let found = match best_bigrams(&scaffold, &candidates, least) {
            Err(Error::TooLarge(_)) => break,
            found => found?,
        };
        let mut ranked: Vec<_> = found.into_iter().zip(candidates).collect();
        ranked.retain(|(picks, _)| total(picks) >= least);
        ranked.sort_by(|a, b| total(&b.0).total_cmp(&total(&a.0)));
        let mut ranked = ranked.into_iter();
        let Some((mut picks, best)) = ranked.next() else { break };
        candidates = ranked.take(RUNNERS_UP).map(|(_, tier)| tier).collect();
        picks.iter_mut().for_each(|pick| pick.tier = scaffold.tiers.len());
        scaffold.tiers.push(best);
        match scaffold.add(picks, 0.05 * least) {
            Err(Error::TooLarge(_)) => break,
            added => added?,
        }
    }
    let found = scaffold.tiers.into_iter().skip(1);
    Ok(found.map(|tier| Projection { grams: settings.tier_grams, ..tier.projection }).collect())
}

/// The best bigrams of each candidate.
fn best_bigrams(scaffold: &Learner, candidates: &[Tier], least: f64) -> Result<Vec<Vec<Pick>>> {
    let ((ngrams, weights), check) = (scaffold.ngrams(), || scaffold.check());
    parallel::map_long(candidates.len(), scaffold.control, |at| {
        let tier = &candidates[at];
        let expected = tier.expected(&ngrams, &weights, scaffold.corpus, &|_| check())?;
        let fields = vec![Field { tier, used: Default::default(), expected }];
        let mut round =
            Round { fields, variance: scaffold.variance(), pairs_only: true, check: &check };
        round.gainful(scaffold.criterion(least / BIGRAMS as f64), BIGRAMS)
    })
}

fn total(picks: &[Pick]) -> f64 {
    picks.iter().map(|pick| pick.candidate.merit[0]).sum()
}
