//! The most probable outputs, each summed over its parses.
//!
//! Finding them exactly is NP-hard (Casacuberta & de la Higuera 2000), so this is a beam search over
//! what has been heard so far. It prunes only whole prefixes, so each probability is exact, and no
//! output that is likelier than 1 / the beam's width can be missed.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::Distribution;
use crate::segments::Symbol;
use crate::{Control, Result, too_large};

const LEAST_BEAM: usize = 32;
/// Following this many arcs counts as one candidate of the budget.
const STEPS_PER_CANDIDATE: usize = 16;
const MAX_STEPS_AT_ONCE: usize = 4_000_000;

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

impl Distribution<'_> {
    /// Up to `count` outputs with their log probabilities, the likeliest first. `sounds` says, by
    /// label, what is heard of an arc.
    pub fn best_outputs(
        &self,
        count: usize,
        sounds: &[Option<Symbol>],
        control: &Control,
    ) -> Result<Vec<(Vec<Symbol>, f64)>> {
        let width = LEAST_BEAM.max(2 * count);
        let alphabet = sounds.iter().flatten().max().map_or(0, |symbol| symbol.index() + 1);
        let mut totals = vec![0.0; alphabet];
        let mut spread =
            Spread { masses: vec![0.0; self.lattice.end() + 1], waiting: BinaryHeap::new() };
        let mut beam =
            vec![Prefix { heard: Vec::new(), log_probability: 0.0, states: vec![(0, 1.0)] }];
        let mut outputs: Vec<(Vec<Symbol>, f64)> = Vec::new();
        let mut work = 0;
        while !beam.is_empty() {
            let (mut steps, mut longer) = (Vec::new(), Vec::new());
            for (at, prefix) in beam.iter().enumerate() {
                let first = steps.len();
                let ended = self.listen(prefix, sounds, &mut spread, &mut steps);
                work += steps.len() - first;
                if work / STEPS_PER_CANDIDATE > control.budget || steps.len() > MAX_STEPS_AT_ONCE {
                    return Err(too_large!(
                        "the search for its {count} likeliest outputs is too long; lower top"
                    ));
                }
                if at % 64 == 0 {
                    control.check("evaluating", 0, None)?;
                }
                if ended > 0.0 {
                    outputs.push((prefix.heard.clone(), prefix.log_probability + ended.ln()));
                }
                steps[first..].iter().for_each(|(sound, _, mass)| totals[sound.index()] += mass);
                for &(sound, ..) in &steps[first..] {
                    let total = std::mem::take(&mut totals[sound.index()]);
                    if total > 0.0 {
                        let log = prefix.log_probability + total.ln();
                        longer.push((log, total, at, sound, first..steps.len()));
                    }
                }
            }
            outputs.sort_by(|a, b| b.1.total_cmp(&a.1));
            outputs.truncate(count);
            let to_beat =
                outputs.get(count.wrapping_sub(1)).map_or(f64::NEG_INFINITY, |last| last.1);
            longer.retain(|option| option.0 > to_beat);
            longer.sort_by(|a, b| b.0.total_cmp(&a.0));
            let kept =
                longer.into_iter().take(width).map(|(log_probability, total, at, sound, own)| {
                    let own = steps[own].iter().filter(|step| step.0 == sound);
                    let states = own.map(|&(_, state, mass)| (state, mass / total)).collect();
                    Prefix {
                        heard: [&beam[at].heard[..], &[sound]].concat(),
                        log_probability,
                        states,
                    }
                });
            beam = kept.collect();
        }
        Ok(outputs)
    }

    /// Follows a prefix to each next sound, and gives the probability that the word ends instead.
    fn listen(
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
