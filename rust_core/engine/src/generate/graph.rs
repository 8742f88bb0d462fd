//! All of an input's candidates as an acyclic graph, with one path for each.

use std::hash::Hash;
use std::ops::Range;

use foldhash::fast::FixedState;
use indexmap::IndexSet;

use super::Heard;
use crate::segments::{Alphabet, Pair, Symbol};

/// Room for so many spares a short word's graph from growing.
const USUAL_NODES: usize = 100;

#[derive(Clone, Copy, Debug)]
pub struct Move {
    pub pair: Pair,
    /// Which of the forms that the graph was grown from it belongs to.
    pub source: u32,
    /// On a path's last move: that the word has a listed form, and this is another.
    pub is_unlisted: bool,
}

impl Move {
    pub fn new(pair: Pair, source: u32) -> Self {
        Self { pair, source, is_unlisted: false }
    }

    #[inline]
    pub fn with_output(self, output: Symbol) -> Self {
        Self { pair: Pair { output, ..self.pair }, ..self }
    }
}

/// Paths run from node 0 to the last node, through rising numbers, and every node is on one.
#[derive(Clone, Debug)]
pub struct Graph {
    /// By node, and one more.
    first_arcs: Vec<u32>,
    moves: Vec<Move>,
    targets: Vec<u32>,
}

/// Takes a move and the state that it leads to, or `None` if it ends the word.
pub(super) type Emit<'a, S> = dyn FnMut(Move, Option<S>) + 'a;

impl Graph {
    /// The paths that `next` allows, if there are any. Every move must lead to a greater state.
    pub(super) fn explore<S: Copy + Ord + Hash>(
        start: S,
        mut next: impl FnMut(S, &mut Emit<S>),
    ) -> Option<Self> {
        let mut states = IndexSet::with_capacity_and_hasher(USUAL_NODES, FixedState::default());
        states.insert(start);
        let (mut first_arcs, mut arcs) = (vec![0], Vec::with_capacity(2 * USUAL_NODES));
        while let Some(&state) = states.get_index(first_arcs.len() - 1) {
            next(state, &mut |step, to| {
                arcs.push((step, to.map(|state| states.insert_full(state).0 as u32)));
            });
            first_arcs.push(arcs.len());
        }
        let arcs_of = |state: usize| &arcs[first_arcs[state]..first_arcs[state + 1]];
        let mut order: Vec<usize> = (0..states.len()).collect();
        order.sort_unstable_by_key(|&state| states[state]);

        // How many nodes follow each state's own; `None` for a dead end.
        let (mut ranks, mut live) = (vec![None; states.len()], 0);
        let rank =
            |ranks: &[Option<u32>], to: Option<u32>| to.map_or(Some(0), |s| ranks[s as usize]);
        for &state in order.iter().rev() {
            if arcs_of(state).iter().any(|arc| rank(&ranks, arc.1).is_some()) {
                live += 1;
                ranks[state] = Some(live);
            }
        }
        let (moves, targets) = (Vec::with_capacity(arcs.len()), Vec::with_capacity(arcs.len()));
        let mut graph = Self { first_arcs: vec![0], moves, targets };
        for &state in order.iter().filter(|&&state| ranks[state].is_some()) {
            for &(step, to) in arcs_of(state) {
                if let Some(rank) = rank(&ranks, to) {
                    graph.moves.push(step);
                    graph.targets.push(live - rank);
                }
            }
            graph.first_arcs.push(graph.moves.len() as u32);
        }
        (live > 0).then_some(graph)
    }

    /// Exactly these paths, in their order.
    pub fn of_paths(paths: &[Vec<Move>]) -> Option<Self> {
        Self::explore((0, 0), |(path, position), emit| {
            let taken = if position == 0 { 0..paths.len() } else { path..path + 1 };
            for path in taken {
                let next = (position + 1 < paths[path].len()).then_some((path, position + 1));
                emit(paths[path][position], next);
            }
        })
    }

    /// The last node, which has no arcs.
    pub fn end(&self) -> usize {
        self.first_arcs.len() - 1
    }

    /// By arc.
    pub fn moves(&self) -> &[Move] {
        &self.moves
    }

    #[inline]
    pub fn arcs(&self, node: usize) -> Range<usize> {
        self.first_arcs[node] as usize..self.first_arcs[node + 1] as usize
    }

    #[inline]
    pub fn target(&self, arc: usize) -> usize {
        self.targets[arc] as usize
    }

    /// The source of the paths through any node but the first and the last.
    #[inline]
    pub(super) fn source_at(&self, node: usize) -> u32 {
        self.moves[self.first_arcs[node] as usize].source
    }

    /// A node's moves, each with the node that it leads to, or `None` if it ends the word.
    pub(super) fn exits(&self, node: usize) -> impl Iterator<Item = (Move, Option<usize>)> {
        let target = |arc| Some(self.target(arc)).filter(|&target| target != self.end());
        self.arcs(node).map(move |arc| (self.moves[arc], target(arc)))
    }

    pub fn path_count(&self) -> f64 {
        let mut counts = vec![1.0; self.end() + 1];
        for node in (0..self.end()).rev() {
            counts[node] = self.arcs(node).map(|arc| counts[self.target(arc)]).sum();
        }
        counts[0]
    }

    pub fn longest_path(&self) -> usize {
        let mut lengths = vec![0; self.end() + 1];
        for node in (0..self.end()).rev() {
            lengths[node] =
                1 + self.arcs(node).map(|arc| lengths[self.target(arc)]).max().unwrap_or(0);
        }
        lengths[0]
    }

    /// The paths whose pairs cost least.
    pub fn cheapest(&self, cost: impl Fn(Pair) -> u32) -> Option<Self> {
        let mut onward = vec![0; self.end() + 1];
        let via = |onward: &[u32], step: Move, target: Option<usize>| {
            cost(step.pair) + target.map_or(0, |node| onward[node])
        };
        for node in (0..self.end()).rev() {
            let ways = self.exits(node).map(|(step, target)| via(&onward, step, target));
            onward[node] = ways.min().unwrap_or(0);
        }
        Self::explore(0, |node, emit| {
            for (step, target) in self.exits(node) {
                if via(&onward, step, target) == onward[node] {
                    emit(step, target);
                }
            }
        })
    }

    /// Each path's arcs, from the most faithful on.
    pub fn paths(&self, mut visit: impl FnMut(&[usize])) {
        let mut path = Vec::new();
        loop {
            self.complete(&mut path);
            visit(&path);
            while let Some(arc) = path.pop() {
                let node = path.last().map_or(0, |&before| self.target(before));
                if self.arcs(node).contains(&(arc + 1)) {
                    path.push(arc + 1);
                    break;
                }
            }
            if path.is_empty() {
                return;
            }
        }
    }

    /// Follows first arcs to the end.
    pub fn complete(&self, path: &mut Vec<usize>) {
        while let node = path.last().map_or(0, |&arc| self.target(arc))
            && node != self.end()
        {
            path.push(self.arcs(node).start);
        }
    }

    /// The paths that are heard as one of `outputs`.
    pub fn heard_as(&self, outputs: &[Vec<Symbol>], alphabet: Alphabet) -> Option<Self> {
        self.filter_outputs(outputs, alphabet, false)
    }

    /// The paths that are heard as their own source was written.
    pub(super) fn heard_as_sources(&self, written: &[Heard]) -> Option<Self> {
        Self::explore((0, 0), |(node, done), emit| {
            for (step, target) in self.exits(node) {
                let Heard { alphabet, outputs } = &written[step.source as usize];
                let (sound, expected) =
                    (alphabet.overt(&[step.pair.output]).next(), outputs[0].get(done));
                if sound.is_none() && target.is_some() || sound == expected.copied() {
                    emit(step, target.map(|node| (node, done + usize::from(sound.is_some()))));
                }
            }
        })
    }

    /// The same paths, with a note on those that are heard as none of `outputs`.
    pub fn with_listed(&self, outputs: &[Vec<Symbol>], alphabet: Alphabet) -> Option<Self> {
        self.filter_outputs(outputs, alphabet, true)
    }

    fn filter_outputs(
        &self,
        outputs: &[Vec<Symbol>],
        alphabet: Alphabet,
        keep_others: bool,
    ) -> Option<Self> {
        // What has been heard so far, as the first output that starts so and a length.
        type Prefix = Option<(usize, usize)>;
        let follow = |prefix: Prefix, next: Option<Symbol>| {
            let (first, length) = prefix?;
            let goes_on = |&at: &usize| {
                outputs[at].get(length).copied() == next
                    && (at == first || outputs[at].starts_with(&outputs[first][..length]))
            };
            Some(((first..outputs.len()).find(goes_on)?, length + 1))
        };
        Self::explore((0, Some((0, 0))), |(node, prefix), emit| {
            for (mut step, target) in self.exits(node) {
                let prefix = match (target, step.pair.output) {
                    (None, _) => follow(prefix, None),
                    (_, it) if alphabet.is_heard(it) => follow(prefix, Some(alphabet.heard(it))),
                    _ => prefix,
                };
                step.is_unlisted |= target.is_none() && prefix.is_none();
                if keep_others || prefix.is_some() {
                    emit(step, target.map(|node| (node, prefix)));
                }
            }
        })
    }
}
