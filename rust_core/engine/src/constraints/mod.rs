//! Constraints, compiled to automata that count marks in two sweeps over a form.
//!
//! A rule marks each position where a forward automaton has just matched LEFT and a backward one
//! has just matched RIGHT and FOCUS. Up to 64 rules share one pair of automata, a *bank*, so the
//! time per segment hardly grows with the number of constraints.
//!
//! A position's marks thus follow from two rows of states: the one *ahead* of it, which has read
//! all that precedes, and the one *behind*, which has read all that follows. Both start as zeros.

mod automaton;
mod bank;
mod compile;
mod edges;
mod entries;
mod indexed;
mod lower_bound;
mod ngrams;
mod pattern;
pub mod rewrites;
mod templates;
mod uses;

pub use automaton::{Automaton, State};
use bank::{Bank, Trail, bits};
pub use compile::Declared;
use edges::{Cells, EdgeConstraint};
pub use entries::{Entry, entries};
use indexed::Index;
pub use indexed::morpheme_key;
pub use lower_bound::SureRules;
pub use ngrams::NgramTemplate;
pub use pattern::{Environment, Pattern, Step, sequence};
use rewrites::{Matched, RewriteConstraints};
pub use uses::allomorph_key;

use crate::notation::{Domain, Side};
use crate::segments::{Alphabet, Form, Link, Pair, Symbol, SymbolSet};

/// A constraint and its number of marks.
pub type Mark = (usize, f64);

#[derive(Debug, Default)]
pub struct Constraints {
    banks: Vec<Bank>,
    counters: Vec<DistanceCounter>,
    conjunctions: Vec<Conjunction>,
    /// Each with its constraint, and where its states start among the further ones.
    edges: Vec<(EdgeConstraint, usize, usize)>,
    indexes: Vec<Index>,
    /// Only listed candidates have edits for these to mark.
    rewrites: RewriteConstraints,
    /// By the number of an allomorph, the `Use` constraints that mark it.
    uses: foldhash::HashMap<u16, Vec<usize>>,
    /// How many states `edges` and `indexes` add to a row.
    further: usize,
    /// By constraint. Those past `width` are only parts of conjunctions.
    mark_values: Vec<MarkValue>,
    width: usize,
    alphabet: Alphabet,
    has_faithfulness: bool,
    /// Whether some rule reads a base or the tier of tones.
    has_relations: bool,
    /// Whether some constraint has several rules.
    has_alternatives: bool,
}

/// What one match of a constraint counts for.
#[derive(Debug)]
struct MarkValue {
    sign: f64,
    /// The counter that multiplies it, and how much of the length is the focus's own.
    distance: Option<(usize, State)>,
    /// Its place in `indexes`, if morphemes have copies of it.
    index: Option<usize>,
}

/// Counts the segments of a tier, from one edge of the word.
#[derive(Debug, PartialEq)]
struct DistanceCounter {
    from: Side,
    reads_input: bool,
    tier: SymbolSet,
}

#[derive(Debug)]
struct Conjunction {
    constraint: usize,
    conjuncts: [usize; 2],
    domain: Domain,
}

/// Scratch space for [`Constraints::count`], under one grammar.
#[derive(Debug)]
pub struct Tally {
    /// The form that was swept last, and its trail in each bank.
    swept: Vec<Symbol>,
    trails: Vec<Trail>,
    counts: [u32; 64],
    states: Vec<State>,
    marks: Vec<Mark>,
    matched: Matched,
}

impl Default for Tally {
    fn default() -> Self {
        let (swept, trails, matched) = Default::default();
        Self { swept, trails, counts: [0; 64], states: Vec::new(), marks: Vec::new(), matched }
    }
}

impl Constraints {
    /// How many there are.
    pub fn width(&self) -> usize {
        self.width
    }

    /// The length of a row of states: one per bank, counter and conjunction, and the further ones.
    pub fn state_width(&self) -> usize {
        self.banks.len() + self.counters.len() + self.conjunctions.len() + self.further
    }

    /// Moves the states behind a pair to before it.
    #[inline]
    pub fn retreat(&self, behind: &mut [State], pair: Pair) {
        let (banks, counters) = behind.split_at_mut(self.banks.len());
        for (bank, state) in self.banks.iter().zip(banks) {
            *state = bank.retreat(*state, pair);
        }
        self.measure(Side::Right, counters, pair);
        if self.further > 0 {
            let further = &mut counters[self.counters.len() + self.conjunctions.len()..];
            self.edges.iter().for_each(|(it, _, at)| it.retreat(cells(further, *at), pair));
            self.indexes.iter().for_each(|index| index.retreat(further, pair));
        }
    }

    /// Moves the states ahead of a pair past it, and appends its marks.
    #[inline]
    pub fn advance(
        &self,
        ahead: &mut [State],
        behind: &[State],
        pair: Pair,
        marks: &mut Vec<Mark>,
    ) {
        let (banks, rest) = ahead.split_at_mut(self.banks.len());
        let (counters, rest) = rest.split_at_mut(self.counters.len());
        let (conjunctions, further) = rest.split_at_mut(self.conjunctions.len());
        let (first, further_behind) = (marks.len(), &behind[behind.len() - self.further..]);
        let add = |marks: &mut Vec<Mark>, constraint: usize, times: u32, width: usize| {
            let MarkValue { sign, index, .. } = self.mark_values[constraint];
            let count = sign * f64::from(times);
            if !self.has_alternatives || marks[first..].iter().all(|it| it.0 != constraint) {
                marks.push((constraint, count));
            }
            if let Some(index) = index {
                self.indexes[index].mark((pair, width), further_behind, count, marks, first);
            }
        };
        for ((bank, state), &after) in self.banks.iter().zip(banks).zip(behind) {
            let own = bank.view(pair);
            let [one, other] = match own.origin.link {
                Link::Merged => bank.merged_idents([*state, after], own, self.alphabet),
                _ => [0, 0],
            };
            for rule in bits(bank.advance(state, after, own) | one | other) {
                let constraint = bank.constraints[rule];
                let times = self.mark_values[constraint].distance.map_or(1, |(counter, own)| {
                    match self.counters[counter].from {
                        Side::Left => counters[counter],
                        Side::Right => behind[self.banks.len() + counter] - own,
                    }
                });
                if times > 0 {
                    add(
                        marks,
                        constraint,
                        u32::from(times) << ((one & other) >> rule & 1),
                        bank.widths[rule],
                    );
                }
            }
        }
        self.measure(Side::Left, counters, pair);
        for (edge, constraint, at) in &self.edges {
            let behind = std::array::from_fn(|cell| further_behind[at + cell]);
            if let times @ 1.. = edge.advance(cells(further, *at), &behind, pair) {
                add(marks, *constraint, times, 1);
            }
        }
        if pair.origin.index != 0 && matches!(pair.input, Symbol::WORD_EDGE | Symbol::MORPHEME_EDGE)
        {
            self.uses
                .get(&pair.origin.index)
                .into_iter()
                .flatten()
                .for_each(|&k| add(marks, k, 1, 1));
        }
        for (conjunction, seen) in self.conjunctions.iter().zip(conjunctions) {
            if conjunction.is_completed(seen, pair, &marks[first..]) {
                add(marks, conjunction.constraint, 1, 1);
            }
        }
        if self.mark_values.len() > self.width {
            marks.extract_if(first.., |mark| mark.0 >= self.width).for_each(drop);
        }
    }

    #[inline]
    fn measure(&self, from: Side, lengths: &mut [State], pair: Pair) {
        for (counter, length) in self.counters.iter().zip(lengths) {
            *length += counter.counts(from, pair);
        }
    }

    /// A form's marks, in rising order of constraint.
    #[inline]
    pub fn count<'t>(&self, form: &Form, tally: &'t mut Tally) -> &'t mut Vec<Mark> {
        tally.marks.clear();
        let may_be_unfaithful = self.has_faithfulness && !form.input.is_empty();
        let is_plain = self.state_width() == self.banks.len()
            && self.indexes.is_empty()
            && self.uses.is_empty()
            && self.rewrites.is_empty()
            && !self.has_relations;
        if may_be_unfaithful || self.has_alternatives || !is_plain {
            self.walk(form, tally, |_, _| ());
            if self.width <= u64::BITS as usize {
                add_up_few(&mut tally.marks)
            } else {
                add_up(&mut tally.marks)
            }
            return &mut tally.marks;
        }
        let Tally { swept, trails, counts, marks, .. } = tally;
        // An input's candidates mostly begin alike, and that part is read once.
        let shared = swept.iter().zip(&form.output).take_while(|(a, b)| a == b).count();
        swept.clone_from(&form.output);
        trails.resize_with(self.banks.len(), || Trail::with_capacity(32));
        for (bank, trail) in self.banks.iter().zip(trails).filter(|(bank, _)| !bank.reads_input) {
            trail.truncate(shared);
            for rule in bits(bank.sweep(&form.output, trail, counts)) {
                let (constraint, count) =
                    (bank.constraints[rule], std::mem::take(&mut counts[rule]));
                marks.push((constraint, self.mark_values[constraint].sign * f64::from(count)));
            }
        }
        marks
    }

    /// Shows each position of a form, with the marks that fall on it.
    pub fn walk(&self, form: &Form, tally: &mut Tally, mut visit: impl FnMut(usize, &[Mark])) {
        let (Tally { states, marks, matched, .. }, width) = (tally, self.state_width());
        // The row ahead, then the rows behind each position from the last to the first.
        states.clear();
        states.resize((1 + form.output.len()) * width, 0);
        let mut rows = states.chunks_exact_mut(width.max(1)).skip(1);
        let mut after = rows.next().unwrap_or_default();
        for (row, pair) in rows.zip(form.pairs().rev()) {
            if self.further > 0 {
                row.copy_from_slice(after);
                self.retreat(row, pair);
            } else {
                // A row is a few states, and copying it would take longer than the work.
                let (banks, counters) = row.split_at_mut(self.banks.len());
                for ((state, &after), bank) in banks.iter_mut().zip(&*after).zip(&self.banks) {
                    *state = bank.retreat(after, pair);
                }
                for ((length, after), counter) in
                    counters.iter_mut().zip(&after[banks.len()..]).zip(&self.counters)
                {
                    *length = after + counter.counts(Side::Right, pair);
                }
            }
            after = row;
        }
        let (ahead, behind) = states.split_at_mut(width);
        marks.clear();
        for (position, pair) in form.pairs().enumerate() {
            let (row, first) = (behind.len() - (position + 1) * width, marks.len());
            self.advance(ahead, &behind[row..row + width], pair, marks);
            visit(position, &marks[first..]);
        }
        if !self.rewrites.is_empty() {
            self.rewrites.find(form, matched, |position, mark| {
                marks.push(mark);
                visit(position, &[mark]);
            });
        }
    }
}

fn cells(states: &mut [State], at: usize) -> &mut Cells {
    &mut states[at..].as_chunks_mut().0[0]
}

impl DistanceCounter {
    #[inline]
    fn counts(&self, from: Side, pair: Pair) -> State {
        let symbol = if self.reads_input { pair.input } else { pair.output };
        State::from(self.from == from && self.tier.contains(symbol.index()))
    }
}

impl Conjunction {
    /// Whether this position gives the domain the second of its two marks. `seen` has a bit for
    /// each conjunct.
    fn is_completed(&self, seen: &mut State, pair: Pair, marks: &[Mark]) -> bool {
        const BOTH: State = 0b11;
        let [first, second] = self.conjuncts.map(|k| marks.iter().any(|mark| mark.0 == k));
        let is_self = self.conjuncts[0] == self.conjuncts[1];
        let now = *seen | State::from(first) | State::from(second && !(is_self && *seen == 0)) << 1;
        let is_completed = now == BOTH && *seen != BOTH;
        *seen = match self.domain {
            Domain::Segment => 0,
            Domain::Morpheme if pair.output == Symbol::MORPHEME_EDGE => 0,
            _ => now,
        };
        is_completed
    }
}

/// Sorts marks by constraint, and sums those of each.
pub fn add_up(marks: &mut Vec<Mark>) {
    marks.sort_unstable_by_key(|mark| mark.0);
    marks.dedup_by(|next, kept| {
        let is_same = next.0 == kept.0;
        kept.1 += if is_same { next.1 } else { 0.0 };
        is_same
    });
}

/// [`add_up`] without sorting, for the first 64 constraints.
#[inline]
fn add_up_few(marks: &mut Vec<Mark>) {
    let (mut sums, mut violated) = ([0.0; u64::BITS as usize], 0_u64);
    for (constraint, count) in marks.drain(..) {
        sums[constraint] += count;
        violated |= 1 << constraint;
    }
    marks.extend(bits(violated).map(|constraint| (constraint, sums[constraint])));
}
