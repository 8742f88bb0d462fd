//! Exact sums over all the words of each length.
//!
//! A state pairs one of the *near* reader, which follows the n-grams that see every segment, with
//! one of the *far* reader, which follows the tiers. States that lead to the same places form a
//! group. A step is then a vector operation for each state and a scatter for each group, and one
//! pass each way serves every length.

use rand::RngExt;

use super::Check;
use super::reader::{
    History, Interner, Ngram, Reader, STATES_PER_CHECK, cell, too_many_states, width,
};
use crate::Result;
use crate::random::Random;
use crate::simd::{Kernel, LANES, Lanes, dispatch, keep_lanes};

/// The most states times positions. Each takes 16 bytes.
const MAX_CELLS: usize = 6_000_000;

pub struct Machine {
    pub near: Reader,
    pub far: Reader,
    pub longest: usize,
    ngrams: usize,
    /// By state, in the order of their groups: its state in the near reader, and its group.
    states: Vec<(u32, u32)>,
    /// By group: its state in the far reader, and where its states end.
    groups: Vec<(u32, u32)>,
    /// By group and column, the next state. The edge leads to one past the last.
    next: Vec<[u32; LANES]>,
}

/// The forward pass under some weights.
pub struct Sums {
    /// By length, the logarithm of Σ exp(harmony) over its words.
    pub log_z: Vec<f64>,
    near: Vec<Lanes>,
    far: Vec<Lanes>,
    /// By position and state. Each position is divided by its scale, against underflow.
    ahead: Vec<f64>,
    scales: Vec<f64>,
}

/// What to expect of a corpus with given numbers of words of each length.
pub struct Expectations {
    pub sums: Sums,
    /// By n-gram.
    pub marks: Vec<f64>,
    /// How often each state of the near reader reads each column, and of the far one.
    pub traffic: [Vec<Lanes>; 2],
    behind: Vec<f64>,
}

impl Machine {
    pub fn new(
        ngrams: &[Ngram],
        history: Option<History>,
        segments: usize,
        longest: usize,
        check: Check,
    ) -> Result<Self> {
        let check = |states: usize| check(states * (longest + 2));
        let reader = |is_near: bool| {
            let is_own = |tier: u128| (tier.count_ones() as usize == segments) == is_near;
            let own: Vec<_> = (0..ngrams.len()).filter(|&k| is_own(ngrams[k].tier)).collect();
            Reader::new(ngrams, &own, history.filter(|it| is_own(it.tier)), segments, &check)
        };
        let (near, far) = (reader(true)?, reader(false)?);

        let (mut found, mut groups) = (Interner::from_iter([(0, 0)]), Interner::default());
        let (mut group_of, mut targets) = (Vec::new(), Vec::new());
        while let Some(&(state, other)) = found.get_index(group_of.len()) {
            let row = near.row_of[state as usize] as usize;
            let (group, is_new) = groups.insert_full((row, other));
            group_of.push(group as u32);
            if is_new {
                let nears = &near.next[row * segments..][..segments];
                let fars = &far.next[far.row_of[other as usize] as usize * segments..];
                let pairs = nears.iter().copied().zip(fars.iter().copied());
                targets.extend(pairs.map(|pair| found.insert_full(pair).0 as u32));
            }
            if found.len() * (longest + 2) > MAX_CELLS || targets.len() > MAX_CELLS {
                return Err(too_many_states());
            }
            if group_of.len() % STATES_PER_CHECK == 0 {
                check(found.len())?;
            }
        }

        let mut order: Vec<usize> = (0..found.len()).collect();
        order.sort_by_key(|&state| group_of[state]);
        let mut groups: Vec<_> = groups.into_iter().map(|(_, other)| (other, 0)).collect();
        let mut number = vec![0; order.len()];
        for (at, &state) in order.iter().enumerate() {
            number[state] = at as u32;
            groups[group_of[state] as usize].1 = at as u32 + 1;
        }
        let mut next = vec![[order.len() as u32; LANES]; groups.len() * width(segments)];
        for (row, targets) in next.chunks_mut(width(segments)).zip(targets.chunks(segments)) {
            let cells = row.as_flattened_mut().iter_mut().zip(targets);
            cells.for_each(|(cell, &target)| *cell = number[target as usize]);
        }
        let states = order.into_iter().map(|state| (found[state].0, group_of[state])).collect();
        Ok(Self { near, far, longest, ngrams: ngrams.len(), states, groups, next })
    }

    pub fn cells(&self) -> usize {
        self.states.len() * (self.longest + 2)
    }

    /// A state's rows in two tables, which are by state of the near reader and of the far one, and
    /// the state that each column leads to.
    fn arcs<'a>(&'a self, state: usize, tables: [&'a [Lanes]; 2]) -> ([&'a [Lanes]; 2], &'a [u32]) {
        let ((near, group), width) = (self.states[state], width(self.near.segments));
        let far = self.groups[group as usize].0;
        let rows = [&tables[0][near as usize * width..], &tables[1][far as usize * width..]];
        (rows, &self.next[group as usize * width..].as_flattened()[..=self.near.segments])
    }

    pub fn sums(&self, weights: &[f64]) -> Sums {
        let factors: Vec<f64> = weights.iter().map(|&weight| libm::exp(-weight)).collect();
        dispatch(Forward(self, &factors))
    }

    /// `words` has a count for each length from 0.
    pub fn expect(&self, sums: Sums, words: &[f64]) -> Expectations {
        dispatch(Backward(self, sums, words))
    }

    /// Draws a word of the expected corpus, and shows each of its marks.
    pub fn sample(
        &self,
        Expectations { sums, behind, .. }: &Expectations,
        random: &mut Random,
        mut mark: impl FnMut(usize),
    ) -> Vec<u8> {
        let (edge, mut word, mut state) = (self.near.segments, Vec::new(), 0);
        let mut rising = vec![0.0; edge + 1];
        for after in behind.chunks_exact(self.states.len() + 1).skip(1) {
            let (([nears, fars], next), mut total) =
                (self.arcs(state, [&sums.near, &sums.far]), 0.0);
            for (column, sum) in rising.iter_mut().enumerate() {
                total += cell(nears, column) * cell(fars, column) * after[next[column] as usize];
                *sum = total;
            }
            let drawn = random.random::<f64>() * total;
            let column = rising.partition_point(|&sum| sum <= drawn).min(edge);
            let (near, group) = self.states[state];
            let far = self.groups[group as usize].0;
            for (k, ending) in self.near.marks(near as usize).chain(self.far.marks(far as usize)) {
                if cell(ending, column) > 0.0 {
                    mark(k);
                }
            }
            if column == edge || word.len() == self.longest {
                break;
            }
            word.push(column as u8);
            state = next[column] as usize;
        }
        word
    }

    /// Up to `count` words and their harmonies, the highest first. `endings` has a further harmony
    /// for each length.
    pub fn best(&self, sums: &Sums, endings: &[f64], count: usize) -> Vec<(Vec<u8>, f64)> {
        let logs = |table: &[Lanes]| Vec::from_iter(table.iter().map(|it| it.map(libm::log)));
        let (near, far, end) = (logs(&sums.near), logs(&sums.far), self.states.len());
        let steps = |state: usize| {
            let ([nears, fars], next) = self.arcs(state, [&near, &far]);
            let harmony = move |column| cell(nears, column) + cell(fars, column);
            next.iter().enumerate().map(move |(column, &to)| (column, harmony(column), to as usize))
        };
        // By position and state, the harmony of the best way on.
        let mut onward = vec![f64::NEG_INFINITY; sums.ahead.len()];
        for position in (0..=self.longest).rev() {
            let (before, after) = onward[position * (end + 1)..].split_at_mut(end + 1);
            after[end] = endings[position];
            for state in (0..end).filter(|state| sums.ahead[position * (end + 1) + state] > 0.0) {
                let ways = steps(state).map(|(_, harmony, to)| harmony + after[to]);
                before[state] = ways.fold(f64::NEG_INFINITY, f64::max);
            }
        }
        // Each of the best words begins with one of the beginnings that can end best.
        let (mut words, mut begun) = (Vec::new(), vec![(Vec::new(), 0.0, 0)]);
        for after in onward.chunks_exact(end + 1).skip(1) {
            let mut longer = Vec::new();
            for (start, so_far, state) in &begun {
                for (column, harmony, to) in steps(*state) {
                    longer.push((
                        so_far + harmony + after[to],
                        start,
                        column,
                        so_far + harmony,
                        to,
                    ));
                }
            }
            longer.retain(|it| it.0 > f64::NEG_INFINITY);
            longer.sort_by(|a, b| b.0.total_cmp(&a.0));
            let mut going_on = Vec::new();
            for (best, start, column, so_far, to) in longer.into_iter().take(count) {
                match to == end {
                    true => words.push((start.clone(), best)),
                    false => going_on.push(([start, &[column as u8][..]].concat(), so_far, to)),
                }
            }
            begun = going_on;
        }
        words.sort_by(|a, b| b.1.total_cmp(&a.1));
        words.truncate(count);
        words
    }
}

struct Forward<'a>(&'a Machine, &'a [f64]);

impl Kernel for Forward<'_> {
    type Output = Sums;

    #[inline(always)]
    fn run<const FMA: bool>(self) -> Sums {
        let Self(machine, factors) = self;
        let (near, far) = (machine.near.arc_values(factors), machine.far.arc_values(factors));
        let (end, width) = (machine.states.len(), width(machine.near.segments));
        let mut ahead = vec![0.0; (machine.longest + 2) * (end + 1)];
        ahead[0] = 1.0;
        let (mut log_z, mut scales, mut log_scale) = (Vec::new(), Vec::new(), 0.0);
        for position in 0..=machine.longest {
            let (before, after) = ahead[position * (end + 1)..].split_at_mut(end + 1);
            let (mut first, mut total) = (0, Lanes::ZERO);
            for (&(other, last), next) in machine.groups.iter().zip(machine.next.chunks(width)) {
                let own = std::mem::replace(&mut first, last as usize)..last as usize;
                let (states, masses) = (&machine.states[own.clone()], &before[own]);
                if masses.iter().all(|&mass| mass == 0.0) {
                    continue;
                }
                for (at, targets) in next.iter().enumerate() {
                    let mut flow = Lanes::ZERO;
                    for (&(state, _), &mass) in states.iter().zip(masses) {
                        flow = flow + near[state as usize * width + at] * Lanes::splat(mass);
                        keep_lanes();
                    }
                    flow = flow * far[other as usize * width + at];
                    total = total + flow;
                    let count = LANES.min(machine.near.segments + 1 - at * LANES);
                    for (&target, flow) in targets[..count].iter().zip(flow.0) {
                        after[target as usize] += flow;
                    }
                }
            }
            log_z.push(libm::log(after[end]) + log_scale);
            let scale = total.sum().max(f64::MIN_POSITIVE);
            after[..=end].iter_mut().for_each(|mass| *mass *= scale.recip());
            log_scale += libm::log(scale);
            scales.push(scale);
        }
        Sums { log_z, near, far, ahead, scales }
    }
}

struct Backward<'a>(&'a Machine, Sums, &'a [f64]);

impl Kernel for Backward<'_> {
    type Output = Expectations;

    #[inline(always)]
    fn run<const FMA: bool>(self) -> Expectations {
        let Self(machine, sums, words) = self;
        let Sums { near, far, ahead, scales, .. } = &sums;
        let (end, width) = (machine.states.len(), width(machine.near.segments));
        let mut behind = vec![0.0; ahead.len()];
        let mut traffic = [near, far].map(|values| vec![Lanes::ZERO; values.len()]);
        let [near_traffic, far_traffic] = &mut traffic;
        let mut futures = vec![Lanes::ZERO; width];
        for position in (0..=machine.longest).rev() {
            let (before, after) = behind[position * (end + 1)..].split_at_mut(end + 1);
            let masses = &ahead[position * (end + 1)..];
            // Words of this length join here, each length in its own proportion.
            if words[position] > 0.0 {
                after[end] = words[position] / masses[2 * end + 1];
            }
            let (mut first, shrink) = (0, Lanes::splat(scales[position].recip()));
            for (&(other, last), next) in machine.groups.iter().zip(machine.next.chunks(width)) {
                let own = std::mem::replace(&mut first, last as usize)..last as usize;
                if masses[own.clone()].iter().all(|&mass| mass == 0.0) {
                    continue;
                }
                let other = other as usize * width;
                for ((future, targets), &value) in futures.iter_mut().zip(next).zip(&far[other..]) {
                    *future = Lanes::widen(&targets.map(|it| after[it as usize])) * value * shrink;
                    keep_lanes();
                }
                let far_row = &mut far_traffic[other..other + width];
                for state in own {
                    let row = machine.states[state].0 as usize * width;
                    let (values, near_row) =
                        (&near[row..][..width], &mut near_traffic[row..][..width]);
                    let (mass, mut sum) = (Lanes::splat(masses[state]), Lanes::ZERO);
                    for at in 0..width {
                        let future = values[at] * futures[at];
                        sum = sum + future;
                        near_row[at] = near_row[at] + future * mass;
                        far_row[at] = far_row[at] + future * mass;
                        keep_lanes();
                    }
                    before[state] = sum.sum();
                }
            }
        }
        let mut marks = vec![Lanes::ZERO; machine.ngrams];
        machine.near.count(near_traffic, &mut marks);
        machine.far.count(far_traffic, &mut marks);
        let marks = marks.into_iter().map(Lanes::sum).collect();
        Expectations { sums, marks, traffic, behind }
    }
}
