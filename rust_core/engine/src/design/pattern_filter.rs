//! A cell's patterns as one automaton, built only as far as words lead into it.

use foldhash::HashMap;
use foldhash::fast::FixedState;
use indexmap::IndexSet;

use crate::constraints::{Automaton, State};
use crate::segments::Symbol;

/// A pattern, and whether a word must have it or must not.
pub type Test<'a> = (&'a Automaton, bool);

/// By symbol, the state that follows a state, unless no word of the cell goes that way.
pub type Moves = HashMap<(u32, Symbol), Option<u32>>;

pub struct PatternFilter<'a> {
    tests: Vec<Test<'a>>,
    /// By test, its state, or `None` once it is met. Words start in the first of these.
    states: IndexSet<Vec<Option<State>>, FixedState>,
    pub moves: Moves,
}

impl<'a> PatternFilter<'a> {
    pub fn new(tests: Vec<Test<'a>>) -> Self {
        let opened = |test: &Test| Some(test.0.next(Automaton::START, Symbol::WORD_EDGE));
        let states = IndexSet::from_iter([tests.iter().map(opened).collect()]);
        Self { tests, states, moves: Moves::default() }
    }

    pub fn next(&mut self, state: u32, symbol: Symbol) -> Option<u32> {
        if let Some(&known) = self.moves.get(&(state, symbol)) {
            return known;
        }
        let next = self.read(state, symbol).map(|next| self.states.insert_full(next).0 as u32);
        self.moves.insert((state, symbol), next);
        next
    }

    /// A match counts once its gap is whole, since a pattern may end in `!#`.
    fn read(&self, state: u32, symbol: Symbol) -> Option<Vec<Option<State>>> {
        let step = |(&(automaton, is_wanted), &state): (&Test, &Option<State>)| {
            let Some(state) = state else { return Some(None) };
            let next = automaton.next(state, symbol);
            let has_matched = automaton.matched(if symbol.is_segment() { state } else { next });
            match (has_matched != 0, symbol.is_segment()) {
                (false, true) => Some(Some(next)),
                (has_matched, _) => (has_matched == is_wanted).then_some(None),
            }
        };
        self.tests.iter().zip(&self.states[state as usize]).map(step).collect()
    }
}
