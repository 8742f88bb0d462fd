//! Searching a lexicon for contexts that a grammar has missed.
//!
//! A *frame* is a rule with one or two holes, and a *context* is a frame with a class in each. The
//! correction for trying so many is Westfall and Young's: a context's p is the share of shuffled
//! lexicons in which the best of all contexts does as well.

mod frame;
mod gain;
mod lexicon;

use rand::seq::SliceRandom;
use serde::{Deserialize, Serialize};

use frame::Frame;
use gain::{BATCH, Best, Gains, least_gain};
use lexicon::Lexicon;

use crate::error::excerpt;
use crate::grammar::{Grammar, WordList};
use crate::simd::{self, LANES, Lanes};
use crate::tableau::Tableaux;
use crate::{Control, Result, invalid, parallel, random, too_large};

/// Each takes 150 bytes.
const MAX_CONTEXTS: usize = 4_000_000;
/// Gains this close are tied: they differ only in the order of their sums.
const ROUNDING: f64 = 1e-7;

/// The grammar ends in probes: for each hole of each frame in turn, a rule for each segment, which
/// has that segment in that hole and admits any in the other.
#[derive(Debug, Deserialize)]
pub struct Plan {
    /// Each one's text, for messages, and its number of holes.
    pub frames: Vec<(String, u32)>,
    pub segments: u32,
    /// The simplest first, starting with that of all segments.
    pub classes: Vec<Class>,
}

#[derive(Debug, Deserialize)]
pub struct Class {
    /// In rising order.
    pub segments: Vec<u32>,
    /// How many feature values or names it takes to say.
    pub terms: u8,
}

#[derive(Debug, Deserialize)]
pub struct Test {
    /// The grammar's, fitted with each tableau counting once.
    pub weights: Vec<f64>,
    pub permutations: usize,
    pub seed: u64,
    /// How many contexts to report.
    pub top: usize,
}

#[derive(Debug, Serialize)]
pub struct Context {
    pub frame: usize,
    /// By hole.
    pub classes: Vec<u32>,
    /// What its gain is reduced by, when it is compared with simpler contexts.
    pub handicap: f64,
    pub p: f64,
}

#[derive(Debug, Serialize)]
pub struct Found {
    /// The best first.
    pub contexts: Vec<Context>,
    /// How many tableaux the shuffles could change.
    pub shuffled: usize,
}

#[derive(Debug)]
pub struct Search {
    frames: Vec<Frame>,
    /// By tableau.
    parses: Vec<usize>,
}

impl Search {
    /// `tableaux` are those of the list, under the grammar without its probes.
    pub fn new(
        probing: &Grammar,
        list: &WordList,
        tableaux: &Tableaux,
        plan: &Plan,
        control: &Control,
    ) -> Result<Self> {
        let holes = || plan.frames.iter().map(|frame| frame.1);
        if plan.segments == 0 || holes().any(|holes| !(1..=2).contains(&holes)) {
            return Err(invalid!("a frame has one or two holes, and needs segments to fill them"));
        }
        let count: usize = holes().map(|holes| plan.classes.len().saturating_pow(holes)).sum();
        if count > MAX_CONTEXTS {
            return Err(too_large!(
                "{} classes make {count} contexts, and the limit is {MAX_CONTEXTS}; lower \
                 max_features, or give fewer frames with two holes",
                plan.classes.len()
            ));
        }
        let probes = |frames: usize| holes().take(frames).sum::<u32>() * plan.segments;
        let probed = probing.probe(list, probes(plan.frames.len()) as usize, control)?;
        if probed.len() != tableaux.len() {
            return Err(invalid!("the tableaux are not those of the word list"));
        }
        let parses: Vec<_> = (0..tableaux.len()).map(|at| tableaux.rows(at).len()).collect();
        let frames = parallel::map_long(plan.frames.len(), control, |at| {
            let (text, holes) = &plan.frames[at];
            let made = Frame::new(&probed, |at| parses[at], (probes(at), *holes, plan.segments));
            let place = format!("the frame '{}'", excerpt(text));
            let (mut frame, fillings) = made.map_err(|error| error.at(place))?;
            frame.fill(&fillings, &plan.classes, control)?;
            Ok(frame)
        })?;
        Ok(Self { frames, parses })
    }

    /// By frame: how many contexts differ in what they mark.
    pub fn context_counts(&self) -> Vec<usize> {
        self.frames.iter().map(|frame| frame.handicaps.len()).collect()
    }

    /// The contexts that would add most to a grammar, which may have grown since [`Search::new`].
    pub fn run(&self, tableaux: &Tableaux, test: &Test, control: &Control) -> Result<Found> {
        let parses = (0..tableaux.len()).map(|tableau| tableaux.rows(tableau).len());
        if !parses.eq(self.parses.iter().copied())
            || test.weights.len() != tableaux.constraints().len()
        {
            return Err(invalid!("the tableaux or weights are not those of the word list"));
        }
        let lexicon = Lexicon::new(tableaux, &test.weights, control)?;
        let gains =
            parallel::map(self.frames.len(), |at| Ok(Gains::new(&self.frames[at], &lexicon)))?;
        let batches = test.permutations.div_ceil(BATCH * LANES);
        let chance = parallel::map(batches, |batch| {
            control.check("shuffling", batch, Some(batches))?;
            Ok(best_by_chance(&gains, &lexicon, random::stream(test.seed, batch as u64)))
        })?;
        let chance = &chance.concat()[..test.permutations];

        let mut ranked = Vec::new();
        for (frame, it) in gains.iter().enumerate() {
            let all = it.observed.iter().zip(&it.frame.handicaps).zip(it.frame.contexts());
            for ((&gain, &handicap), classes) in all.filter(|((gain, _), _)| **gain > ROUNDING) {
                ranked.push((gain - handicap, frame, classes, handicap));
            }
        }
        type Ranked = (f64, usize, [u32; 2], f64);
        let order = |a: &Ranked, b: &Ranked| b.0.total_cmp(&a.0).then((a.1, a.2).cmp(&(b.1, b.2)));
        if ranked.len() > test.top {
            ranked.select_nth_unstable_by(test.top, order);
            ranked.truncate(test.top);
        }
        ranked.sort_unstable_by(order);
        let describe = |(score, frame, classes, handicap): Ranked| {
            let counts = score + handicap > least_gain(handicap) + ROUNDING;
            let rivals = chance.iter().filter(|&&best| !counts || best >= score - ROUNDING).count();
            let classes = classes[2 - self.frames[frame].holes..].to_vec();
            Context { frame, classes, handicap, p: (1 + rivals) as f64 / (1 + chance.len()) as f64 }
        };
        let shuffled = lexicon.strata.iter().map(|stratum| stratum.tableaux.len()).sum();
        Ok(Found { contexts: ranked.into_iter().map(describe).collect(), shuffled })
    }
}

/// For each of a batch of shuffles, the best of all contexts' gains less their handicaps.
///
/// A shuffle deals a stratum's exceptions to tableaux drawn at random. Every constraint keeps its
/// observed marks, so the fitted weights stay the same.
fn best_by_chance(gains: &[Gains], lexicon: &Lexicon, mut random: random::Random) -> Vec<f64> {
    let regular = |it: &Gains| Vec::from_iter(it.regular.iter().map(|&o| [Lanes::splat(o); BATCH]));
    let mut marks: Vec<_> = gains.iter().map(regular).collect();
    for stratum in &lexicon.strata {
        let (mut tableaux, usual) =
            (stratum.tableaux.clone(), &lexicon.observed[stratum.commonest..]);
        for shuffle in 0..BATCH * LANES {
            let (drawn, _) = tableaux.partial_shuffle(&mut random, stratum.exceptions.len());
            for (it, marks) in gains.iter().zip(&mut marks) {
                for (&tableau, &outcome) in drawn.iter().zip(&stratum.exceptions) {
                    for site in it.frame.sites_of(tableau) {
                        let parse = site.parse as usize;
                        marks[site.filling as usize][shuffle / LANES].0[shuffle % LANES] +=
                            lexicon.observed[outcome + parse] - usual[parse];
                    }
                }
            }
        }
    }
    let mut best = [Lanes::splat(f64::NEG_INFINITY); BATCH];
    for (it, marks) in gains.iter().zip(&marks) {
        let found = simd::dispatch(Best(it, marks));
        best = std::array::from_fn(|at| best[at].max(found[at]));
    }
    best.into_iter().flat_map(|lanes| lanes.0).collect()
}

/// By constraint: in how many observed tableaux it tells some candidates from others.
pub fn decided(tableaux: &Tableaux) -> Vec<usize> {
    let mut counts = vec![(0, usize::MAX); tableaux.constraints().len()];
    for tableau in tableaux.observed() {
        let rows = tableaux.rows(tableau);
        let first = tableaux.marks(rows.start);
        for (k, _) in rows.flat_map(|row| tableaux.marks(row).minus(first)) {
            counts[k] = (counts[k].0 + usize::from(counts[k].1 != tableau), tableau);
        }
    }
    counts.into_iter().map(|count| count.0).collect()
}
