//! The most probable outputs, each summed over its parses.
//!
//! This is a beam search over what has been heard so far, with an upper bound on the probability of
//! any one output that a prefix leads to. The list is proven once no prefix that was dropped could
//! beat its last output, and until then the beam is widened. The problem is NP-hard (Casacuberta &
//! de la Higuera 2000), so the widening has a limit. Each probability is exact in any case.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::Distribution;
use crate::segments::Symbol;
use crate::tableau::Spans;
use crate::{Control, Result, too_large};

/// The beam is widened until it has this width and has followed this many arcs.
const WIDEN_UNTIL: (usize, usize) = (32, 500_000);
/// Following this many arcs counts as one candidate of the budget.
const STEPS_PER_CANDIDATE: usize = 16;
const MAX_STEPS_AT_ONCE: usize = 4_000_000;
/// Log probabilities that are closer than this are a tie.
const TIE: f64 = 1e-10;
/// A bound that underflowed would no longer be one.
const LEAST_BOUND: f64 = 1e-200;

type Combine = fn(f64, f64) -> f64;

#[derive(Clone, Debug, Default)]
pub struct BestOutputs {
    /// With their log probabilities, the likeliest first.
    pub outputs: Vec<(Vec<Symbol>, f64)>,
    /// Whether it is certain that no other output is likelier than one of these.
    pub is_proven: bool,
}

struct Prefix {
    heard: Vec<Symbol>,
    /// That an output starts so.
    log_probability: f64,
    /// Where such a path may be, and how likely that is.
    states: Vec<(usize, f64)>,
}

/// Probability that is on its way through silent arcs.
struct Spread {
    masses: Vec<f64>,
    waiting: BinaryHeap<Reverse<usize>>,
}

impl Spread {
    fn add(&mut self, state: usize, mass: f64) {
        if self.masses[state] == 0.0 && mass > 0.0 {
            self.waiting.push(Reverse(state));
        }
        self.masses[state] += mass;
    }
}

struct Search<'a> {
    distribution: &'a Distribution<'a>,
    sounds: &'a [Option<Symbol>],
    count: usize,
    /// How many sounds there are.
    alphabet: usize,
    /// Bounds what several paths give to one output.
    combine: Combine,
    /// By state: no one continuation from it is likelier than this.
    bounds: Vec<f64>,
    spread: Spread,
    outputs: Vec<(Vec<Symbol>, f64)>,
    /// The arcs followed so far.
    work: usize,
}

impl Search<'_> {
    /// What a log probability must exceed to enter the list.
    fn to_beat(&self) -> f64 {
        let last = self.outputs.get(self.count - 1);
        last.map_or(f64::NEG_INFINITY, |last| last.1 + TIE)
    }

    fn offer(&mut self, heard: &[Symbol], log_probability: f64) {
        if log_probability > self.to_beat() && self.outputs.iter().all(|known| known.0 != heard) {
            let place = self.outputs.partition_point(|known| known.1 >= log_probability);
            self.outputs.insert(place, (heard.to_vec(), log_probability));
            self.outputs.truncate(self.count);
        }
    }

    /// Improves the list, and gives the highest log bound of a prefix that did not fit the beam.
    fn run_beam(&mut self, width: usize, control: &Control) -> Result<f64> {
        let mut beam =
            vec![Prefix { heard: Vec::new(), log_probability: 0.0, states: vec![(0, 1.0)] }];
        // By next sound: its probability, and the bound.
        let mut totals = vec![(0.0, 0.0); self.alphabet];
        let mut dropped = f64::NEG_INFINITY;
        while !beam.is_empty() {
            let (mut steps, mut longer) = (Vec::new(), Vec::new());
            for (at, prefix) in beam.iter().enumerate() {
                let first = steps.len();
                let ended =
                    self.distribution.follow(prefix, self.sounds, &mut self.spread, &mut steps);
                self.work += steps.len() - first;
                if self.work / STEPS_PER_CANDIDATE > control.budget
                    || steps.len() > MAX_STEPS_AT_ONCE
                {
                    let count = self.count;
                    return Err(too_large!(
                        "the search for its {count} likeliest outputs is too long; lower top"
                    ));
                }
                if at % 64 == 0 {
                    control.check("evaluating", 0, None)?;
                }
                if ended > 0.0 {
                    self.offer(&prefix.heard, prefix.log_probability + ended.ln());
                }
                for &(sound, state, mass) in &steps[first..] {
                    let (total, bound) = &mut totals[sound.index()];
                    *total += mass;
                    *bound = (self.combine)(*bound, mass * self.bounds[state]);
                }
                for &(sound, ..) in &steps[first..] {
                    let (total, bound) = std::mem::take(&mut totals[sound.index()]);
                    if total > 0.0 {
                        let log_bound = prefix.log_probability + bound.max(f64::MIN_POSITIVE).ln();
                        longer.push((log_bound, total, at, sound, first..steps.len()));
                    }
                }
            }
            longer.retain(|option| option.0 > self.to_beat());
            longer.sort_by(|a, b| b.0.total_cmp(&a.0));
            dropped = longer.get(width).map_or(dropped, |option| dropped.max(option.0));
            let kept = longer.into_iter().take(width).map(|(_, total, at, sound, own)| {
                let own = steps[own].iter().filter(|step| step.0 == sound);
                Prefix {
                    heard: [&beam[at].heard[..], &[sound]].concat(),
                    log_probability: beam[at].log_probability + total.ln(),
                    states: own.map(|&(_, state, mass)| (state, mass / total)).collect(),
                }
            });
            beam = kept.collect();
        }
        Ok(dropped)
    }
}

impl Distribution<'_> {
    /// Up to `count` outputs. `sounds` says, by label, what is heard of an arc. If no two
    /// paths sound the same, it `is_unambiguous`, and the bounds are exact.
    pub fn best_outputs(
        &self,
        count: usize,
        sounds: &[Option<Symbol>],
        is_unambiguous: bool,
        control: &Control,
    ) -> Result<BestOutputs> {
        if count == 0 {
            return Ok(BestOutputs { outputs: Vec::new(), is_proven: true });
        }
        let alphabet = sounds.iter().flatten().max().map_or(0, |symbol| symbol.index() + 1);
        let combine: Combine = if is_unambiguous { f64::max } else { |a, b| a + b };
        let mut search = Search {
            distribution: self,
            sounds,
            count,
            alphabet,
            combine,
            bounds: self.continuation_bounds(sounds, alphabet, combine),
            spread: Spread {
                masses: vec![0.0; self.lattice.end() + 1],
                waiting: BinaryHeap::new(),
            },
            outputs: Vec::new(),
            work: 0,
        };
        let mut width = 2 * count;
        loop {
            let is_proven = search.run_beam(width, control)? <= search.to_beat();
            if is_proven || (width >= WIDEN_UNTIL.0 && search.work >= WIDEN_UNTIL.1) {
                return Ok(BestOutputs { outputs: search.outputs, is_proven });
            }
            width *= 4;
        }
    }

    /// By state, a bound on the probability of any one continuation. Paths must agree on the next
    /// sound to be added up, but each may then go on in its own best way.
    fn continuation_bounds(
        &self,
        sounds: &[Option<Symbol>],
        alphabet: usize,
        combine: Combine,
    ) -> Vec<f64> {
        let (lattice, end) = (self.lattice, self.lattice.end());
        let mut bounds = vec![1.0; end + 1];
        // By state from the last: the bound for each next sound. `alphabet` stands for the end.
        let (mut by_sound, mut spans) = (vec![(alphabet, 1.0)], Spans::default());
        spans.push(1);
        let (mut sums, mut next_sounds) = (vec![0.0; alphabet + 1], Vec::new());
        for state in (0..end).rev() {
            let mut add = |sound: usize, bound: f64| {
                if sums[sound] == 0.0 && bound > 0.0 {
                    next_sounds.push(sound);
                }
                sums[sound] = combine(sums[sound], bound);
            };
            for arc in lattice.arcs_of_state.get(state) {
                let (target, chance) = (lattice.target(arc), self.chances[arc]);
                match sounds[lattice.arcs[arc].label as usize] {
                    Some(sound) => add(sound.index(), chance * bounds[target]),
                    None => by_sound[spans.get(end - target)]
                        .iter()
                        .for_each(|&(sound, bound)| add(sound, chance * bound)),
                }
            }
            bounds[state] = LEAST_BOUND;
            for sound in next_sounds.drain(..) {
                bounds[state] = f64::max(bounds[state], sums[sound]);
                by_sound.push((sound, std::mem::take(&mut sums[sound])));
            }
            spans.push(by_sound.len());
        }
        bounds
    }

    /// Follows a prefix to each next sound, and gives the probability that the word ends instead.
    fn follow(
        &self,
        prefix: &Prefix,
        sounds: &[Option<Symbol>],
        spread: &mut Spread,
        steps: &mut Vec<(Symbol, usize, f64)>,
    ) -> f64 {
        let lattice = self.lattice;
        prefix.states.iter().for_each(|&(state, mass)| spread.add(state, mass));
        while let Some(Reverse(state)) = spread.waiting.pop() {
            let here = std::mem::take(&mut spread.masses[state]);
            if state == lattice.end() {
                return here;
            }
            for arc in lattice.arcs_of_state.get(state) {
                let (target, mass) = (lattice.target(arc), here * self.chances[arc]);
                match sounds[lattice.arcs[arc].label as usize] {
                    Some(sound) => steps.push((sound, target, mass)),
                    None => spread.add(target, mass),
                }
            }
        }
        0.0
    }
}
