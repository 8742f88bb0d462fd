//! Deterministic automata that know, after each symbol, which patterns have just matched.

use std::hash::Hash;

use foldhash::fast::FixedState;
use indexmap::IndexSet;

use super::pattern::Step;
use crate::notation::Repeat;
use crate::segments::{GAPS, Gap, Matcher, Symbol, SymbolSet};

/// The most transitions of one side of one rule.
const MAX_TRANSITIONS: usize = 1 << 17;

pub type State = u16;

#[derive(Debug)]
pub struct Automaton {
    /// Symbols that behave alike share a column.
    column_of: Vec<u16>,
    columns: usize,
    transitions: Vec<State>,
    matched: Vec<u64>,
    /// By column: the patterns that match after it, from every state.
    always_after: Vec<u64>,
}

/// The places reached in a pattern, a bit each, and the edges seen since the last segment.
type Progress = (u64, Gap);

impl Automaton {
    pub const START: State = 0;

    /// Matches wherever the symbols read so far end in `steps`. Segments off the tier are skipped,
    /// which merges the gaps on their two sides.
    pub fn new(steps: &[Step], tier: &SymbolSet) -> Option<Self> {
        let is_tested = |edge: usize| {
            let tests = |matcher: &Matcher, gap: Gap| {
                matcher.matches_gap(gap) != matcher.matches_gap(gap | 1 << edge)
            };
            steps.iter().any(|step| {
                step.matcher.tests_edges() && (0..GAPS).any(|gap| tests(&step.matcher, gap))
            })
        };
        let letters = (0..tier.len()).map(|symbol| match symbol {
            edge if edge < Symbol::EDGES.len() && is_tested(edge) => Letter::Edge(1 << edge),
            _ if !tier.contains(symbol) => Letter::Edge(0),
            _ => Letter::Segment(places(steps, |step| step.matcher.segments.contains(symbol))),
        });
        let repeating = places(steps, |step| step.repeat == Repeat::Any);
        let mut passable = [places(steps, |step| step.repeat != Repeat::Once); GAPS as usize];
        for (place, step) in steps.iter().enumerate().filter(|(_, step)| step.matcher.tests_edges())
        {
            for (gap, passed) in (0..).zip(&mut passable) {
                *passed |= u64::from(step.matcher.matches_gap(gap)) << place;
            }
        }
        let pass_gap = |(mut reached, gap): Progress| {
            for place in 0..steps.len() {
                reached |= (reached & passable[usize::from(gap)] & 1 << place) << 1;
            }
            reached
        };
        let next = |progress: Progress, letter: Letter| match letter {
            Letter::Edge(edge) => (progress.0, progress.1 | edge),
            Letter::Segment(fitting) => {
                // No match runs on past a word's edge. Knowing so keeps `# [] [] …` small.
                let is_first = progress.1 >> Symbol::WORD_EDGE.index() & 1 == 1;
                let taken = pass_gap(if is_first { (1, progress.1) } else { progress }) & fitting;
                // Place 0 is always reached, since a match may begin anywhere.
                (1 | taken & repeating | (taken & !repeating) << 1, 0)
            }
        };
        let matched = |progress| pass_gap(progress) >> steps.len() & 1;
        Self::explore((1, 0), letters, next, matched, MAX_TRANSITIONS)
    }

    /// Both automata at once, with `other`'s patterns shifted up by `shift` bits.
    pub fn product(&self, other: &Self, shift: usize, max_transitions: usize) -> Option<Self> {
        let letters = self.column_of.iter().copied().zip(other.column_of.iter().copied());
        let next = |(a, b), (x, y)| (self.step(a, x), other.step(b, y));
        let matched = |(a, b)| self.matched(a) | other.matched(b) << shift;
        Self::explore((Self::START, Self::START), letters, next, matched, max_transitions)
    }

    /// Numbers the states that `next` can reach, given each symbol's letter.
    fn explore<S: Copy + Eq + Hash, L: Copy + Eq + Hash>(
        start: S,
        letters: impl Iterator<Item = L>,
        next: impl Fn(S, L) -> S,
        matched: impl Fn(S) -> u64,
        max_transitions: usize,
    ) -> Option<Self> {
        let mut alphabet = IndexSet::<L, FixedState>::default();
        let column_of = letters.map(|letter| alphabet.insert_full(letter).0 as u16).collect();
        let mut states = IndexSet::<S, FixedState>::from_iter([start]);
        let mut transitions = Vec::new();
        while let Some(&state) = states.get_index(transitions.len() / alphabet.len()) {
            if states.len() * alphabet.len() > max_transitions {
                return None;
            }
            for &letter in &alphabet {
                transitions.push(State::try_from(states.insert_full(next(state, letter)).0).ok()?);
            }
        }
        let matched = Vec::from_iter(states.into_iter().map(matched));
        let mut always_after = vec![!0; alphabet.len()];
        for row in transitions.chunks(alphabet.len()) {
            always_after
                .iter_mut()
                .zip(row)
                .for_each(|(all, &to)| *all &= matched[usize::from(to)]);
        }
        Some(Self { column_of, columns: alphabet.len(), transitions, matched, always_after })
    }

    /// By state, the first one that behaves alike from the next symbol on.
    pub fn representatives(&self) -> Vec<State> {
        let mut first_with = foldhash::HashMap::default();
        let rows = self.transitions.chunks(self.columns).enumerate();
        rows.map(|(state, row)| *first_with.entry(row).or_insert(state as State)).collect()
    }

    /// The patterns that match in every state.
    pub fn always_matched(&self) -> u64 {
        self.matched.iter().fold(!0, |all, matched| all & matched)
    }

    pub fn always_matched_after(&self, symbol: Symbol) -> u64 {
        self.always_after[usize::from(self.column_of[symbol.index()])]
    }

    pub fn transition_count(&self) -> usize {
        self.transitions.len()
    }

    #[inline]
    pub fn next(&self, state: State, symbol: Symbol) -> State {
        self.step(state, self.column_of[symbol.index()])
    }

    #[inline]
    fn step(&self, state: State, column: u16) -> State {
        self.transitions[usize::from(state) * self.columns + usize::from(column)]
    }

    /// A bit for each pattern that matches up to here.
    #[inline]
    pub fn matched(&self, state: State) -> u64 {
        self.matched[usize::from(state)]
    }
}

/// All that one pattern can tell about a symbol.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Letter {
    /// What it adds to the gap: nothing, for a hidden segment or an edge that is never tested.
    Edge(Gap),
    /// The places that it fits.
    Segment(u64),
}

fn places(steps: &[Step], holds: impl Fn(&Step) -> bool) -> u64 {
    steps.iter().enumerate().map(|(place, step)| u64::from(holds(step)) << place).sum()
}
