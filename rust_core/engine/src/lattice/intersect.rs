//! A generator's graph, intersected with the constraints' automata.
//!
//! A sweep from the end splits each node by the states behind it, and a sweep from the start splits
//! it again by the states ahead. Both are deterministic, so each candidate keeps exactly one path.
//!
//! To find only winners, both sweeps leave out the arcs that cannot beat one good path (branch and
//! bound). The first works out a lower bound on the penalty from each split to the end.

use foldhash::fast::FixedState;
use foldhash::{HashMap, HashMapExt};
use indexmap::IndexSet;

use super::rows::Rows;
use super::{Arc, Lattice, Pruning};
use crate::constraints::{Constraints, Mark, SureRules, add_up};
use crate::generate::{Graph, Move};
use crate::segments::Pair;
use crate::{Control, Result, too_large};

/// A node of the graph, with one row of states behind it.
#[derive(Clone, Copy, Default)]
struct Split {
    behind: u32,
    /// Its exits are a linked list, in which 0 is the end.
    first: u32,
    last: u32,
    /// No way from here to the end has a lower penalty.
    least: f64,
}

/// An arc of the graph, from one split to another.
#[derive(Clone, Copy, Default)]
struct Exit {
    label: u32,
    target: u32,
    next: u32,
    /// As in [`Split`], for the ways that start with this arc.
    least: f64,
}

/// The splits of all nodes, from the end's to the start's; each of those two has one.
struct Splits {
    splits: Vec<Split>,
    exits: Vec<Exit>,
}

impl Splits {
    fn exits(&self, split: usize) -> impl Iterator<Item = Exit> {
        let at = |exit: u32| (exit > 0).then(|| self.exits[exit as usize]);
        std::iter::successors(at(self.splits[split].first), move |exit| at(exit.next))
    }

    #[inline]
    fn add_exit(&mut self, split: usize, exit: Exit) {
        let (split, number) = (&mut self.splits[split], self.exits.len() as u32);
        match std::mem::replace(&mut split.last, number) {
            0 => (split.first, split.least) = (number, exit.least),
            last => self.exits[last as usize].next = number,
        }
        split.least = split.least.min(exit.least);
        self.exits.push(exit);
    }
}

struct Intersection<'a> {
    graph: &'a Graph,
    /// By arc, a number that is equal where the automata read the same.
    kinds: Vec<u32>,
    constraints: &'a Constraints,
    pruning: Option<&'a Pruning>,
    behind: Rows,
    ahead: Rows,
    lattice: Lattice,
    /// By the rows ahead and behind and the kind of arc: what [`Self::step`] gave.
    steps: HashMap<(u32, u32, u32), (u32, u32)>,
    rows: IndexSet<Vec<(usize, u64)>, FixedState>,
    marks: Vec<Mark>,
    key: Vec<(usize, u64)>,
    /// By row of marks, with pruning.
    penalties: Vec<f64>,
    /// How often the automata were run, where nothing was remembered.
    runs: usize,
    max_arcs: usize,
    control: &'a Control<'a>,
}

impl Lattice {
    /// The paths of `graph` with their marks; with `pruning`, at least those that could win. An
    /// unlisted output violates one constraint more, which follows those of `constraints`.
    pub fn new(
        graph: &Graph,
        constraints: &Constraints,
        pruning: Option<&Pruning>,
        max_arcs: usize,
        control: &Control,
    ) -> Result<Self> {
        let width = constraints.state_width();
        let (behind, ahead) = (Rows::new(width), Rows::new(width));
        let (lattice, steps, rows, marks, key, penalties, runs) = Default::default();
        let mut seen =
            IndexSet::<(Pair, bool), _>::with_capacity_and_hasher(112, FixedState::default());
        let kind = |step: &Move| seen.insert_full((step.pair, step.is_unlisted)).0 as u32;
        let kinds = graph.moves().iter().map(kind).collect();
        let mut work = Intersection {
            graph,
            kinds,
            constraints,
            pruning,
            behind,
            ahead,
            lattice,
            steps,
            rows,
            marks,
            key,
            penalties,
            runs,
            max_arcs,
            control,
        };
        let (mut bounds, mut limit) = (Bounds::default(), f64::INFINITY);
        if let Some(Pruning { weights, slack }) = pruning {
            bounds = Bounds::new(&work, seen.iter().map(|kind| kind.0), weights);
            limit = slack * work.first_penalty();
        }
        let splits = work.sweep_back(&bounds, limit)?;
        if let Some(Pruning { slack, .. }) = pruning {
            limit = limit.min(slack * work.greedy_penalty(&splits));
        }
        work.sweep_on(&splits, limit)?;
        Ok(work.lattice)
    }
}

/// What is known before the sweeps of how much paths cost. Without pruning, it is empty.
#[derive(Default)]
struct Bounds {
    /// By kind of arc: its rules in each bank, and its least penalty in any context.
    rules: Vec<SureRules>,
    banks: usize,
    least: Vec<f64>,
    /// By node: no way to it has a lower penalty.
    before: Vec<f64>,
}

impl Bounds {
    fn new(work: &Intersection, pairs: impl Iterator<Item = Pair>, weights: &[f64]) -> Self {
        let (Intersection { graph, constraints, kinds, .. }, mut bounds) = (work, Self::default());
        for pair in pairs {
            let first = bounds.rules.len();
            bounds.rules.extend(constraints.sure_rules(pair));
            bounds.banks = bounds.rules.len() - first;
            bounds.least.push(constraints.least_penalty(&bounds.rules[first..], None, weights));
        }
        bounds.before = vec![f64::INFINITY; graph.end() + 1];
        bounds.before[0] = 0.0;
        for node in 0..graph.end() {
            for arc in graph.arcs(node) {
                let penalty = bounds.before[node] + bounds.least[kinds[arc] as usize];
                let known = &mut bounds.before[graph.target(arc)];
                *known = known.min(penalty);
            }
        }
        bounds
    }
}

impl Intersection<'_> {
    /// Like [`Self::sweep_on`], it leaves out arcs whose paths all have a penalty above `limit`.
    fn sweep_back(&mut self, bounds: &Bounds, limit: f64) -> Result<Splits> {
        let (graph, constraints) = (self.graph, self.constraints);
        let mut found = Splits { splits: vec![Split::default()], exits: vec![Exit::default()] };
        found.splits.reserve(graph.moves().len());
        found.exits.reserve(2 * graph.moves().len());
        let mut splits_of = vec![0..1; graph.end() + 1];
        let mut steps = HashMap::<(u32, u32), u32>::with_capacity(graph.end());
        // By row of states, the last split that was made for it.
        let mut latest = vec![0; self.behind.count()];
        for node in (0..graph.end()).rev() {
            let first = found.splits.len();
            for arc in graph.arcs(node) {
                let (pair, kind) = (graph.moves()[arc].pair, self.kinds[arc] as usize);
                for target in splits_of[graph.target(arc)].clone() {
                    let Split { behind: after, mut least, .. } = found.splits[target];
                    let retreat =
                        |rows: &mut Rows| rows.moved(after, |row| constraints.retreat(row, pair));
                    let behind = if let Some(Pruning { weights, .. }) = self.pruning {
                        if bounds.before[node] + bounds.least[kind] + least > limit {
                            continue;
                        }
                        let rules = &bounds.rules[kind * bounds.banks..][..bounds.banks];
                        least +=
                            constraints.least_penalty(rules, Some(self.behind.get(after)), weights);
                        if bounds.before[node] + least > limit {
                            continue;
                        }
                        if node == 0 { 0 } else { retreat(&mut self.behind) }
                    } else if node == 0 {
                        0
                    } else {
                        let known = steps.entry((after, kind as u32));
                        *known.or_insert_with(|| retreat(&mut self.behind))
                    };
                    latest.resize(self.behind.count(), 0);
                    if latest[behind as usize] < first {
                        latest[behind as usize] = found.splits.len();
                        found.splits.push(Split { behind, ..Split::default() });
                    }
                    let exit = Exit { label: arc as u32, target: target as u32, next: 0, least };
                    found.add_exit(latest[behind as usize], exit);
                }
                self.check(found.exits.len() - 1, graph.end() - node, graph.end())?;
            }
            splits_of[node] = first..found.splits.len();
            if node % 64 == 63 || splits_of[node].len() > 1000 {
                self.control.check("generating", 0, None)?;
            }
        }
        Ok(found)
    }

    /// The penalty of the first path, which is the most faithful.
    fn first_penalty(&mut self) -> f64 {
        let (graph, constraints, mut path) = (self.graph, self.constraints, Vec::new());
        graph.complete(&mut path);
        let mut behind = vec![0; path.len()];
        for at in (1..path.len()).rev() {
            let pair = graph.moves()[path[at]].pair;
            behind[at - 1] = self.behind.moved(behind[at], |row| constraints.retreat(row, pair));
        }
        let (mut ahead, mut penalty) = (0, 0.0);
        for (arc, behind) in path.into_iter().zip(behind) {
            let (then, row) = self.step(ahead, behind, arc as u32);
            (ahead, penalty) = (then, penalty + self.penalties[row as usize]);
        }
        penalty
    }

    /// The penalty of the path that always takes the most promising arc.
    fn greedy_penalty(&mut self, splits: &Splits) -> f64 {
        let (mut split, mut ahead, mut penalty) = (splits.splits.len() - 1, 0, 0.0);
        while split > 0 {
            let mut best = (f64::INFINITY, 0, 0, 0.0);
            for exit in splits.exits(split) {
                if exit.least < best.0 {
                    let target = splits.splits[exit.target as usize];
                    let (then, row) = self.step(ahead, target.behind, exit.label);
                    let own = self.penalties[row as usize];
                    if own + target.least < best.0 {
                        best = (own + target.least, exit.target as usize, then, own);
                    }
                }
            }
            (split, ahead, penalty) = (best.1, best.2, penalty + best.3);
        }
        penalty
    }

    /// Leaves out the arcs whose paths all have a penalty above `limit`.
    fn sweep_on(&mut self, found: &Splits, limit: f64) -> Result<()> {
        let splits = &found.splits;
        let expected = if self.pruning.is_some() { 48 } else { splits.len() };
        // A state gets a ticket when an arc first reaches it, and its number when its turn comes.
        let mut tickets = HashMap::<(u32, u32), u32>::with_capacity(expected);
        self.steps.reserve(expected);
        let mut waiting = vec![Vec::new(); splits.len()];
        // By ticket: that number, and the least penalty of reaching the state.
        let mut states = vec![(0, 0.0)];
        waiting[splits.len() - 1].push((0, 0));
        for (done, split) in (0..splits.len()).rev().enumerate() {
            for (ahead, ticket) in std::mem::take(&mut waiting[split]) {
                let (number, before) = &mut states[ticket as usize];
                *number = self.lattice.end() as u32;
                let before = *before;
                for exit in found.exits(split).filter(|exit| before + exit.least <= limit) {
                    let (label, next) = (exit.label, exit.target);
                    let (then, row) = self.step(ahead, splits[next as usize].behind, label);
                    let penalty = before + self.penalties.get(row as usize).unwrap_or(&0.0);
                    if penalty + splits[next as usize].least > limit {
                        continue;
                    }
                    let then = if next == 0 { 0 } else { then };
                    let target = *tickets.entry((next, then)).or_insert_with(|| {
                        waiting[next as usize].push((then, states.len() as u32));
                        states.push((0, penalty));
                        states.len() as u32 - 1
                    });
                    states[target as usize].1 = penalty.min(states[target as usize].1);
                    self.lattice.arcs.push(Arc { target, row, label });
                }
                if split > 0 {
                    self.lattice.arcs_of_state.push(self.lattice.arcs.len());
                }
                self.check(self.lattice.arcs.len(), done + 1, splits.len())?;
            }
            if done % 256 == 255 {
                self.control.check("generating", 0, None)?;
            }
        }
        self.lattice.arcs.iter_mut().for_each(|arc| arc.target = states[arc.target as usize].0);
        Ok(())
    }

    /// The states ahead after an arc of the graph, and its row of marks.
    #[inline]
    fn step(&mut self, ahead: u32, behind: u32, label: u32) -> (u32, u32) {
        let key = (ahead, behind, self.kinds[label as usize]);
        if let Some(&known) = self.steps.get(&key) {
            return known;
        }
        let found = self.run(ahead, behind, self.graph.moves()[label as usize]);
        self.steps.insert(key, found);
        found
    }

    fn run(&mut self, ahead: u32, behind: u32, step: Move) -> (u32, u32) {
        self.runs += 1;
        let (constraints, behind) = (self.constraints, self.behind.get(behind));
        let Self { marks, key, .. } = self;
        marks.clear();
        let ahead =
            self.ahead.moved(ahead, |row| constraints.advance(row, behind, step.pair, marks));
        marks.extend(step.is_unlisted.then_some((constraints.width(), 1.0)));
        add_up(marks);
        key.clear();
        key.extend(marks.iter().map(|&(constraint, count)| (constraint, count.to_bits())));
        let row = self.rows.get_index_of(key).unwrap_or_else(|| {
            let row = self.rows.insert_full(key.clone()).0;
            self.lattice.rows.push(marks.iter().copied());
            self.lattice.log_multiplicities.push(0.0);
            self.penalties
                .extend(self.pruning.map(|it| self.lattice.rows.get(row).penalty(&it.weights)));
            row
        });
        (ahead, row as u32)
    }

    /// Runs of the automata, and long rows of states and of marks, count as arcs too.
    #[inline]
    fn check(&self, arcs: usize, done: usize, total: usize) -> Result<()> {
        let states = (self.ahead.count() + self.behind.count()) * self.constraints.state_width();
        let size = arcs + 8 * self.runs + states / 8 + self.lattice.rows.mark_count();
        if size > self.max_arcs {
            let estimate = size as f64 * total as f64 / done as f64;
            return Err(too_large!(
                "its lattice would need about {estimate:.1e} arcs or more, and the limit is {}",
                self.max_arcs
            ));
        }
        Ok(())
    }
}
