//! Stochastic OT's probabilities by numerical integration, for any number of candidates.
//!
//! An evaluation goes down the scale of noisy values, and each constraint that it meets narrows the
//! set of surviving candidates. Only the constraints that still tell survivors apart matter, and all
//! of those lie further down. So the chance of reaching a set is a function of one number, the
//! height, and it is an integral over the sets that lead to it.

use std::array::from_fn;
use std::ops::Range;
use std::sync::{LazyLock, OnceLock};

use foldhash::fast::FixedState;
use indexmap::IndexSet;

use super::contests::Contests;
use super::normal;
use super::ranked_layout::{block_mask, members};
use crate::simd::{LANES, Lanes};

/// Heights are in standard deviations of the noise. Integrals run this far beyond the values.
const MARGIN: usize = 7;
/// The normal density underflows this far from its mean.
const REACH: usize = 39;

/// Gauss-Legendre's rule on a panel of width 1.
struct Rule {
    nodes: Lanes,
    weights: Lanes,
    /// By node: its part in the integral from the panel's start to each node.
    partial_weights: [Lanes; LANES],
}

static RULE: LazyLock<Rule> = LazyLock::new(|| {
    const HALF: [(f64, f64); 4] = [
        (0.183_434_642_495_649_8, 0.362_683_783_378_362),
        (0.525_532_409_916_329, 0.313_706_645_877_887_3),
        (0.796_666_477_413_626_7, 0.222_381_034_453_374_5),
        (0.960_289_856_497_536_3, 0.101_228_536_290_376_3),
    ];
    let nodes = Lanes(from_fn(|j| 0.5 + [-0.5, 0.5][j % 2] * HALF[j / 2].0));
    let weights = Lanes(from_fn(|j| HALF[j / 2].1 / 2.0));
    let lagrange = |j: usize, x: f64| -> f64 {
        let others = (0..LANES).filter(|&m| m != j);
        others.map(|m| (x - nodes.0[m]) / (nodes.0[j] - nodes.0[m])).product()
    };
    let integral = |j, end: f64| end * (weights * nodes.map(|x| lagrange(j, end * x))).sum();
    Rule { nodes, weights, partial_weights: from_fn(|j| nodes.map(|end| integral(j, end))) }
});

/// Replaces a function by its integral up to each height or, if `from_above`, down to it.
fn accumulate(function: &mut [Lanes], from_above: bool) {
    let (rule, mut total) = (&*RULE, 0.0);
    let mut integrate = |panel: &mut Lanes| {
        let parts = rule.partial_weights.iter().zip(panel.0);
        let start = parts.fold(Lanes::ZERO, |sum, (&part, at)| sum + part * Lanes::splat(at));
        let whole = (*panel * rule.weights).sum();
        let within = if from_above { Lanes::splat(whole) - start } else { start };
        *panel = Lanes::splat(total) + within.max(Lanes::ZERO);
        total += whole;
    };
    if from_above {
        function.iter_mut().rev().for_each(&mut integrate);
    } else {
        function.iter_mut().for_each(&mut integrate);
    }
}

/// The distribution of a constraint's noisy value, on one panel.
struct Panel {
    z: Lanes,
    density: Lanes,
    below: Lanes,
}

/// The constraints' distributions on one scale, each tabulated when it is first needed.
pub struct Scale {
    noise: f64,
    /// By constraint. Gaps that no noise can cross are shortened.
    heights: Vec<f64>,
    panels: usize,
    /// By constraint: its first panel, and those from there on. Beyond them nothing changes.
    curves: Vec<OnceLock<(usize, Vec<Panel>)>>,
}

impl Scale {
    pub fn new(values: &[f64], noise: f64) -> Self {
        let mut order = Vec::from_iter(0..values.len());
        order.sort_by(|&a, &b| values[a].total_cmp(&values[b]));
        let (mut heights, mut top) = (vec![MARGIN as f64; values.len()], MARGIN as f64);
        for pair in order.windows(2) {
            top += ((values[pair[1]] - values[pair[0]]) / noise).min(2.0 * REACH as f64);
            heights[pair[1]] = top;
        }
        let curves = values.iter().map(|_| OnceLock::new()).collect();
        Self { noise, heights, panels: top as usize + MARGIN + 1, curves }
    }

    /// The panels that integrals over these constraints cover.
    pub fn panels(&self, constraints: &[u32]) -> Range<usize> {
        let heights = constraints.iter().map(|&k| self.heights[k as usize] as usize);
        let lowest = heights.clone().min().unwrap_or(MARGIN);
        lowest - MARGIN..heights.max().unwrap_or(0) + MARGIN + 1
    }

    fn curve(&self, constraint: usize, panels: Range<usize>) -> impl Iterator<Item = &Panel> {
        let (first, curve) = self.curves[constraint].get_or_init(|| {
            let height = self.heights[constraint];
            let first = (height as usize).saturating_sub(REACH + 1);
            let tabulate = |panel: usize| {
                let z = RULE.nodes + Lanes::splat(panel as f64 - height);
                Panel { z, density: z.map(normal::density), below: z.map(normal::below) }
            };
            (first, (first..self.panels.min(height as usize + REACH + 2)).map(tabulate).collect())
        });
        panels.map(move |panel| &curve[panel.saturating_sub(*first).min(curve.len() - 1)])
    }
}

/// One constraint's narrowing of one set of survivors.
struct Step {
    from: usize,
    to: usize,
    constraint: usize,
    /// In `Survivors::retired`: the other constraints that matter before it, and not after.
    retired: Range<usize>,
}

/// Every set of candidates that some ranking leaves on its way down. The first has them all.
pub struct Survivors {
    constraints: Vec<u32>,
    /// From larger sets to smaller.
    steps: Vec<Step>,
    retired: Vec<usize>,
    sets: usize,
    rows: usize,
    /// A set that nothing narrows, a row in it, and the row's share of the win.
    winners: Vec<(usize, usize, f64)>,
}

/// A contest's probabilities on a scale.
pub struct Integrated<'a> {
    survivors: &'a Survivors,
    scale: &'a Scale,
    panels: Range<usize>,
    /// By set and panel: the chance of having reached it by that height.
    reached: Vec<Lanes>,
    /// By row.
    pub chances: Vec<f64>,
}

impl Survivors {
    /// None if integrating would take more than `most_work` operations on each panel.
    pub fn new(contests: &Contests, contest: usize, most_work: usize) -> Option<Self> {
        const WORK_PER_STEP: usize = 6;
        let (rows, constraints) = (contests.rows(contest), contests.columns(contest));
        let mut alive = Vec::from_iter((0..rows.len().div_ceil(64)).map(|b| block_mask(b, &rows)));
        let mut sets = IndexSet::<_, FixedState>::from_iter([alive.clone()]);
        // By set: each column that narrows it, and to which set.
        let (mut exits, mut work) = (Vec::<Vec<(usize, usize)>>::new(), 0);
        while exits.len() < sets.len() {
            let (set, mut own) = (exits.len(), Vec::new());
            for column in 0..constraints.len() {
                alive.copy_from_slice(&sets[set]);
                contests.ranked_layout.narrow(contest, column, &mut alive);
                if alive != sets[set] {
                    let known = sets.get_index_of(&alive);
                    own.push((column, known.unwrap_or_else(|| sets.insert_full(alive.clone()).0)));
                }
            }
            work += own.len() * (WORK_PER_STEP + own.len() / 2) + constraints.len() * alive.len();
            if work > most_work {
                return None;
            }
            exits.push(own);
        }
        let mut order = Vec::from_iter(0..sets.len());
        order.sort_by_key(|&set| sets[set].iter().map(|block| block.count_zeros()).sum::<u32>());
        let (mut steps, mut retired, mut winners) = (Vec::new(), Vec::new(), Vec::new());
        for from in order {
            for &(column, to) in &exits[from] {
                let matters = |other| exits[to].binary_search_by_key(&other, |it| it.0).is_ok();
                let others = exits[from].iter().filter(|it| it.0 != column && !matters(it.0));
                let first = retired.len();
                retired.extend(others.map(|it| constraints[it.0] as usize));
                let constraint = constraints[column] as usize;
                steps.push(Step { from, to, constraint, retired: first..retired.len() });
            }
            if exits[from].is_empty() {
                let tied =
                    members(&sets[from]).map(|row| (row, contests.multiplicity(contest, row)));
                let total: f64 = tied.clone().map(|it| it.1).sum();
                winners.extend(tied.map(|(row, count)| (from, row, count / total)));
            }
        }
        let constraints = constraints.to_vec();
        Some(Self { constraints, steps, retired, sets: sets.len(), rows: rows.len(), winners })
    }

    pub fn work(&self) -> usize {
        self.steps.len() + self.retired.len()
    }

    pub fn integrate<'a>(&'a self, scale: &'a Scale) -> Integrated<'a> {
        let panels = scale.panels(&self.constraints);
        let width = panels.len();
        let mut reached = vec![Lanes::ZERO; self.sets * width];
        let mut flow = vec![Lanes::ZERO; width];
        reached[..width].fill(Lanes::splat(1.0));
        for steps in self.steps.chunk_by(|a, b| a.from == b.from) {
            let from = steps[0].from * width..(steps[0].from + 1) * width;
            if from.start > 0 {
                accumulate(&mut reached[from.clone()], true);
            }
            for step in steps {
                flow.copy_from_slice(&reached[from.clone()]);
                self.take(step, scale, &panels, &mut flow);
                add(&mut reached[step.to * width..], &flow);
            }
        }
        let mut chances = vec![0.0; self.rows];
        for &(set, row, share) in &self.winners {
            let chance = if set == 0 {
                1.0
            } else {
                integral(reached[set * width..][..width].iter().copied())
            };
            chances[row] += share * chance;
        }
        Integrated { survivors: self, scale, panels, reached, chances }
    }

    /// Multiplies by the density of a step at each height: its constraint is there, and those that
    /// it retires are below.
    fn take(&self, step: &Step, scale: &Scale, panels: &Range<usize>, flow: &mut [Lanes]) {
        for (flow, panel) in flow.iter_mut().zip(scale.curve(step.constraint, panels.clone())) {
            *flow = *flow * panel.density;
        }
        for &constraint in &self.retired[step.retired.clone()] {
            for (flow, panel) in flow.iter_mut().zip(scale.curve(constraint, panels.clone())) {
                *flow = *flow * panel.below;
            }
        }
    }
}

impl Integrated<'_> {
    /// By column: the derivative, in its value, of the chance that one of `rows` wins.
    pub fn slopes(&self, rows: &Range<usize>) -> Vec<f64> {
        let Self { survivors, scale, panels, reached, .. } = self;
        let width = panels.len();
        let mut slopes = vec![0.0; survivors.constraints.len()];
        let mut add_slope = |constraint: usize, slope: f64| {
            let column = survivors.constraints.partition_point(|&k| (k as usize) < constraint);
            slopes[column] += slope / scale.noise;
        };
        // By set and panel: the chance that all its constraints are lower, and that a row wins.
        let mut onward = vec![Lanes::ZERO; survivors.sets * width];
        let mut leads_to_win = vec![false; survivors.sets];
        let mut flow = vec![Lanes::ZERO; width];
        for &(set, _, share) in survivors.winners.iter().filter(|it| rows.contains(&it.1)) {
            flow.fill(Lanes::splat(share));
            add(&mut onward[set * width..], &flow);
            leads_to_win[set] = true;
        }
        for steps in survivors.steps.chunk_by(|a, b| a.from == b.from).rev() {
            let from = steps[0].from;
            for step in steps {
                if !leads_to_win[step.to] {
                    continue;
                }
                leads_to_win[from] = true;
                flow.copy_from_slice(&onward[step.to * width..][..width]);
                survivors.take(step, scale, panels, &mut flow);
                add(&mut onward[from * width..], &flow);
                flow.iter_mut().zip(&reached[from * width..]).for_each(|(it, by)| *it = *it * *by);
                let along = |constraint| scale.curve(constraint, panels.clone()).zip(&flow);
                let rise = along(step.constraint).map(|(panel, &flow)| flow * panel.z);
                add_slope(step.constraint, integral(rise));
                for &constraint in &survivors.retired[step.retired.clone()] {
                    let least = Lanes::splat(f64::MIN_POSITIVE);
                    let fall = along(constraint)
                        .map(|(panel, &flow)| flow * (panel.density / panel.below.max(least)));
                    add_slope(constraint, -integral(fall));
                }
            }
            if leads_to_win[from] {
                accumulate(&mut onward[from * width..][..width], false);
            }
        }
        slopes
    }
}

fn add(sums: &mut [Lanes], terms: &[Lanes]) {
    sums.iter_mut().zip(terms).for_each(|(sum, term)| *sum = *sum + *term);
}

fn integral(function: impl Iterator<Item = Lanes>) -> f64 {
    (function.fold(Lanes::ZERO, |sum, panel| sum + panel) * RULE.weights).sum()
}
