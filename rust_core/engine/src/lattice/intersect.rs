//! A generator's graph, intersected with the constraints' automata.
//!
//! A sweep from the end splits each node by the states behind it, and a sweep from the start splits
//! it again by the states ahead. Both are deterministic, so each candidate keeps exactly one path.

use foldhash::fast::FixedState;
use foldhash::{HashMap, HashMapExt};
use indexmap::IndexSet;

use super::{Arc, Lattice};
use crate::constraints::{Constraints, Mark, State, add_up};
use crate::generate::{Graph, Move};
use crate::segments::Pair;
use crate::{Control, Result, too_large};

/// Rows of automaton states, numbered. Row 0 is the one that a sweep starts with.
struct Rows(IndexSet<Box<[State]>, FixedState>, Vec<State>);

impl Rows {
    fn new(width: usize) -> Self {
        Self(IndexSet::from_iter([vec![0; width].into()]), vec![0; width])
    }

    /// The number of row `from`, once `change` has been made to it.
    fn moved(&mut self, from: u32, change: impl FnOnce(&mut [State])) -> u32 {
        let Self(rows, row) = self;
        row.copy_from_slice(&rows[from as usize]);
        change(row);
        rows.get_index_of(&row[..]).unwrap_or_else(|| rows.insert_full(row[..].into()).0) as u32
    }
}

/// A node of the graph, with one row of states behind it.
#[derive(Default)]
struct Split {
    behind: u32,
    /// Arcs of the graph, each with the split that it leads to.
    arcs: Vec<(u32, u32)>,
}

struct Intersection<'a> {
    graph: &'a Graph,
    /// By arc, a number that is equal where the automata read the same.
    kinds: Vec<u32>,
    constraints: &'a Constraints,
    behind: Rows,
    ahead: Rows,
    lattice: Lattice,
    rows: IndexSet<Vec<(usize, u64)>, FixedState>,
    /// Scratch space for one move's marks.
    marks: Vec<Mark>,
    key: Vec<(usize, u64)>,
    /// How often the automata were run, where nothing was remembered.
    runs: usize,
    max_arcs: usize,
    control: &'a Control<'a>,
}

impl Lattice {
    /// The paths of `graph` with their marks. An unlisted output violates one constraint more,
    /// which follows those of `constraints`.
    pub fn new(
        graph: &Graph,
        constraints: &Constraints,
        max_arcs: usize,
        control: &Control,
    ) -> Result<Self> {
        let width = constraints.state_width();
        let (behind, ahead) = (Rows::new(width), Rows::new(width));
        let (lattice, rows, runs, marks, key) = Default::default();
        let mut seen = IndexSet::<(Pair, bool), FixedState>::with_capacity_and_hasher(
            64,
            FixedState::default(),
        );
        let kinds = graph
            .moves()
            .iter()
            .map(|it| seen.insert_full((it.pair, it.is_unlisted)).0 as u32)
            .collect();
        let mut work = Intersection {
            graph,
            kinds,
            marks,
            key,
            constraints,
            behind,
            ahead,
            lattice,
            rows,
            runs,
            max_arcs,
            control,
        };
        let splits = work.sweep_back()?;
        work.sweep_on(&splits)?;
        Ok(work.lattice)
    }
}

impl Intersection<'_> {
    /// The splits of all nodes, from the end's to the start's; each of those two has one.
    fn sweep_back(&mut self) -> Result<Vec<Split>> {
        let (graph, mut splits, mut arcs) = (self.graph, vec![Split::default()], 0);
        let mut splits_of = vec![0..1; graph.end() + 1];
        let mut steps = HashMap::<(u32, u32), u32>::with_capacity(graph.end());
        // By row of states, the last split that was made for it.
        let mut latest = vec![0];
        for node in (0..graph.end()).rev() {
            let first = splits.len();
            for arc in graph.arcs(node) {
                let (pair, targets) =
                    (graph.moves()[arc].pair, splits_of[graph.target(arc)].clone());
                arcs += targets.len();
                for target in targets {
                    let after = splits[target].behind;
                    let retreat =
                        || self.behind.moved(after, |row| self.constraints.retreat(row, pair));
                    let behind = if node == 0 {
                        0
                    } else {
                        *steps.entry((after, self.kinds[arc])).or_insert_with(retreat)
                    };
                    latest.resize(self.behind.0.len(), 0);
                    if latest[behind as usize] < first {
                        latest[behind as usize] = splits.len();
                        splits.push(Split { behind, arcs: Vec::new() });
                    }
                    splits[latest[behind as usize]].arcs.push((arc as u32, target as u32));
                }
                self.check(arcs, graph.end() - node, graph.end())?;
            }
            splits_of[node] = first..splits.len();
            self.control.check("generating", 0, None)?;
        }
        Ok(splits)
    }

    fn sweep_on(&mut self, splits: &[Split]) -> Result<()> {
        let mut steps = HashMap::<(u32, u32, u32), (u32, u32)>::with_capacity(splits.len());
        // A state gets a ticket when an arc first reaches it, and its number when its turn comes.
        let mut tickets = HashMap::<(u32, u32), u32>::with_capacity(splits.len());
        let mut waiting = vec![Vec::new(); splits.len()];
        let mut numbers = vec![0];
        waiting[splits.len() - 1].push((0, 0));
        for (done, split) in (0..splits.len()).rev().enumerate() {
            for (ahead, ticket) in std::mem::take(&mut waiting[split]) {
                numbers[ticket as usize] = self.lattice.end() as u32;
                for &(label, next) in &splits[split].arcs {
                    let behind = splits[next as usize].behind;
                    let key = (ahead, behind, self.kinds[label as usize]);
                    let step = || self.step(ahead, behind, self.graph.moves()[label as usize]);
                    let (then, row) = *steps.entry(key).or_insert_with(step);
                    let then = if next == 0 { 0 } else { then };
                    let target = *tickets.entry((next, then)).or_insert_with(|| {
                        waiting[next as usize].push((then, numbers.len() as u32));
                        numbers.push(0);
                        numbers.len() as u32 - 1
                    });
                    self.lattice.arcs.push(Arc { target, row, label });
                }
                if split > 0 {
                    self.lattice.arcs_of_state.push(self.lattice.arcs.len());
                }
                self.check(self.lattice.arcs.len(), done + 1, splits.len())?;
            }
            if done % 64 == 63 {
                self.control.check("generating", 0, None)?;
            }
        }
        self.lattice.arcs.iter_mut().for_each(|arc| arc.target = numbers[arc.target as usize]);
        Ok(())
    }

    /// The states ahead after a move, and its row of marks.
    fn step(&mut self, ahead: u32, behind: u32, step: Move) -> (u32, u32) {
        self.runs += 1;
        let (constraints, behind) = (self.constraints, &self.behind.0[behind as usize]);
        let (marks, key) = (&mut self.marks, &mut self.key);
        marks.clear();
        let ahead =
            self.ahead.moved(ahead, |row| constraints.advance(row, behind, step.pair, marks));
        marks.extend(step.is_unlisted.then_some((constraints.width(), 1.0)));
        add_up(marks);
        key.clear();
        key.extend(marks.iter().map(|&(constraint, count)| (constraint, count.to_bits())));
        let row = self.rows.get_index_of(key).unwrap_or_else(|| {
            self.lattice.rows.push(marks.iter().copied());
            self.lattice.log_multiplicities.push(0.0);
            self.rows.insert_full(key.clone()).0
        });
        (ahead, row as u32)
    }

    /// Runs of the automata, and long rows of states and of marks, count as arcs too.
    #[inline]
    fn check(&self, arcs: usize, done: usize, total: usize) -> Result<()> {
        let states = (self.ahead.0.len() + self.behind.0.len()) * self.constraints.state_width();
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
