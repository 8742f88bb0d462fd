//! Up to 64 rules that share one pair of automata, each with one bit of every mask.

use super::automaton::{Automaton, State};
use super::pattern::{Kind, Pattern};
use crate::notation::Relation;
use crate::segments::{Alphabet, Link, Pair, Symbol, SymbolSet};

/// Past this many transitions a shared automaton would no longer stay in the cache.
const BANK_TRANSITIONS: usize = 1 << 14;

/// By position in a form: the rules whose LEFT holds there, and the forward state after it.
pub type Trail = Vec<(u64, State)>;

#[derive(Debug)]
pub struct Bank {
    /// By bit, in rising order.
    pub constraints: Vec<usize>,
    /// By bit, the segments in the focus.
    pub widths: Vec<usize>,
    /// `Max` and `Integrity` read the input, and every other rule the output.
    pub reads_input: bool,
    pub relation: Relation,
    pub forward: Automaton,
    pub backward: Automaton,
    /// [`Automaton::representatives`] of `backward`, once the bank is complete.
    representatives: Vec<State>,
    /// The rules whose LEFT always holds, once the bank is complete.
    without_left: u64,
    /// By symbol, the rules whose tier holds it.
    on_tier: Vec<u64>,
    markedness: u64,
    /// The rules that mark a segment without a correspondent: `Max` or `Dep`.
    unpaired: u64,
    /// By link, the rules that mark it.
    linked: [u64; Link::COUNT],
    idents: Vec<(u64, Vec<u16>)>,
}

impl Bank {
    /// `None` if the pattern needs too large an automaton.
    pub fn new(
        constraint: usize,
        pattern: &Pattern,
        tier: &SymbolSet,
        relation: Relation,
    ) -> Option<Self> {
        Some(Self {
            constraints: vec![constraint],
            widths: vec![pattern.width],
            reads_input: pattern.kind.reads_input(),
            relation,
            forward: Automaton::new(&pattern.forward, tier)?,
            backward: Automaton::new(&pattern.backward, tier)?,
            representatives: Vec::new(),
            without_left: 0,
            on_tier: (0..tier.len()).map(|symbol| tier.contains(symbol).into()).collect(),
            markedness: matches!(pattern.kind, Kind::Markedness).into(),
            unpaired: matches!(pattern.kind, Kind::Max | Kind::Dep).into(),
            linked: std::array::from_fn(|at| {
                matches!(pattern.kind, Kind::Linked(link) if link as usize == at).into()
            }),
            idents: match &pattern.kind {
                Kind::Ident(values) => vec![(1, values.clone())],
                _ => Vec::new(),
            },
        })
    }

    /// Takes in another bank's rules, if there is room.
    pub fn absorb(&mut self, other: &Self) -> Option<()> {
        let shift = self.constraints.len();
        if shift + other.constraints.len() > u64::BITS as usize {
            return None;
        }
        let forward = self.forward.product(&other.forward, shift, BANK_TRANSITIONS)?;
        self.backward = self.backward.product(&other.backward, shift, BANK_TRANSITIONS)?;
        self.forward = forward;
        for (ours, theirs) in self.on_tier.iter_mut().zip(&other.on_tier) {
            *ours |= theirs << shift;
        }
        self.markedness |= other.markedness << shift;
        self.unpaired |= other.unpaired << shift;
        self.idents.extend(other.idents.iter().map(|(bit, values)| (bit << shift, values.clone())));
        self.linked
            .iter_mut()
            .zip(other.linked)
            .for_each(|(ours, theirs)| *ours |= theirs << shift);
        self.constraints.extend(&other.constraints);
        self.widths.extend(&other.widths);
        Some(())
    }

    pub fn complete(&mut self) {
        self.representatives = self.backward.representatives();
        self.without_left = self.forward.always_matched();
    }

    /// A pair under the bank's relation.
    #[inline(always)]
    pub fn view(&self, pair: Pair) -> Pair {
        pair.under(self.relation, self.reads_input)
    }

    /// The symbol that the bank reads, and its correspondent.
    #[inline]
    fn sides(&self, pair: Pair) -> (Symbol, Symbol) {
        if self.reads_input { (pair.input, pair.output) } else { (pair.output, pair.input) }
    }

    /// Reads a pair backward, and forgets what no earlier mark depends on.
    #[inline]
    pub fn retreat(&self, behind: State, pair: Pair) -> State {
        self.representatives[usize::from(self.backward.next(behind, self.sides(self.view(pair)).0))]
    }

    /// The symbol that the bank reads, and the rules whose kind of mark the pair can have.
    #[inline(always)]
    fn applicable(&self, pair: Pair) -> (Symbol, u64) {
        let (symbol, other) = self.sides(pair);
        let mut applies = self.markedness;
        match pair.origin.link {
            Link::Plain if other == Symbol::NOTHING => applies |= self.unpaired,
            Link::Plain if other == symbol => {}
            Link::Unrelated => {}
            Link::Merged => applies |= self.linked[Link::Merged as usize],
            link => applies |= self.linked[link as usize] | self.differing(pair.source(), symbol),
        }
        (symbol, applies)
    }

    /// That symbol, and the rules that mark the pair if what follows fits, whatever precedes.
    pub fn sure_rules(&self, pair: Pair) -> (Symbol, u64) {
        let (symbol, applies) = self.applicable(self.view(pair));
        (symbol, applies & self.without_left & self.on_tier[symbol.index()])
    }

    /// Reads the [`Self::view`] of a pair forward, and gives the rules that mark it.
    #[inline]
    pub fn advance(&self, ahead: &mut State, behind: State, pair: Pair) -> u64 {
        let (symbol, applies) = self.applicable(pair);
        let left = self.forward.matched(*ahead) & self.on_tier[symbol.index()];
        *ahead = self.forward.next(*ahead, symbol);
        applies & left & self.backward.matched(self.backward.next(behind, symbol))
    }

    #[inline]
    fn differing(&self, source: Symbol, output: Symbol) -> u64 {
        let differ = self.idents.iter().filter(|(_, it)| it[source.index()] != it[output.index()]);
        differ.fold(0, |all, (bit, _)| all | bit)
    }

    /// For each source of a merged segment, the `Ident` rules that mark it, which see only that
    /// source's tags.
    pub fn merged_idents(
        &self,
        [ahead, behind]: [State; 2],
        pair: Pair,
        alphabet: Alphabet,
    ) -> [u64; 2] {
        [pair.input, pair.origin.other].map(|source| {
            let output = alphabet.with_tags_of(pair.output, source);
            let left = self.forward.matched(ahead) & self.on_tier[output.index()];
            self.differing(source, output)
                & left
                & self.backward.matched(self.backward.next(behind, output))
        })
    }

    /// Adds up the marks of the markedness rules alone, by bit, and gives the rules violated.
    ///
    /// `trail` comes with what is known of the form's start, and leaves with all of it.
    #[inline]
    pub fn sweep(&self, form: &[Symbol], trail: &mut Trail, counts: &mut [u32; 64]) -> u64 {
        let mut state = trail.last().map_or(Automaton::START, |&(_, state)| state);
        let known = trail.len();
        // Under `extend`, the state would pass through memory at each symbol.
        trail.resize(form.len(), (0, Automaton::START));
        for (&symbol, place) in form[known..].iter().zip(&mut trail[known..]) {
            let holds = self.forward.matched(state) & self.on_tier[symbol.index()];
            state = self.forward.next(state, symbol);
            *place = (holds & self.markedness, state);
        }
        // Nothing before the first place where some LEFT holds can be marked.
        let first = trail.iter().position(|&(holds, _)| holds != 0).unwrap_or(form.len());
        let (mut state, mut violated) = (Automaton::START, 0);
        for (&symbol, (left, _)) in form[first..].iter().zip(&trail[first..]).rev() {
            state = self.backward.next(state, symbol);
            let here = left & self.backward.matched(state);
            violated |= here;
            bits(here).for_each(|rule| counts[rule] += 1);
        }
        violated
    }
}

/// The positions of a mask's set bits, rising.
#[inline]
pub fn bits(mut mask: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = (mask != 0).then(|| mask.trailing_zeros() as usize)?;
        mask &= mask - 1;
        Some(lowest)
    })
}
