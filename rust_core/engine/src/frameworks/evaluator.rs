//! Single evaluations, many times over: what sampling and online learning spend their time on.

use std::ops::Range;

use rand::RngExt;
use rand_distr::StandardNormal;

use super::contests::Contests;
use super::ranked_layout::{self, block_mask};
use super::weighted_layout::covering;
use super::{Decision, Framework, Link};
use crate::random::Random;
use crate::simd::{LANES, Lanes, keep_lanes};

/// Penalties closer than this, relative to the terms that they differ in, are a tie.
pub(crate) const TIE: f64 = 1e-13;

/// One thread's scratch space for judging contests. [`Self::open`] starts each evaluation.
pub struct Evaluator<'a> {
    pub(super) contests: &'a Contests<'a>,
    contest: usize,
    /// By constraint, for the open contest's columns: the values with their noise, and as weights.
    points: Vec<f64>,
    weights: Vec<f64>,
    /// By column: integers that sort as the points do.
    keys: Vec<[i64; LANES]>,
    order: Vec<usize>,
    alive: Vec<u64>,
    totals: Vec<f64>,
    /// By row: penalties, or odds.
    scores: Vec<[f64; LANES]>,
    winners: Vec<usize>,
}

impl<'a> Evaluator<'a> {
    pub fn new(contests: &'a Contests<'a>) -> Self {
        let constraints = contests.tableaux.constraints().len();
        let rows = contests.parses.iter().map(Range::len).max().unwrap_or(0);
        Self {
            contests,
            contest: 0,
            points: vec![0.0; constraints],
            weights: vec![0.0; constraints],
            keys: vec![[0; LANES]; constraints / LANES + 1],
            order: Vec::new(),
            alive: vec![0; rows.div_ceil(64)],
            totals: Vec::new(),
            scores: vec![[0.0; LANES]; rows.div_ceil(LANES)],
            winners: Vec::new(),
        }
    }

    /// The noisy values of the open contest's constraints. The other entries mean nothing.
    #[inline(always)]
    pub fn points(&self) -> &[f64] {
        &self.points
    }

    /// Adds fresh noise to the values that matter in a contest.
    #[inline(always)]
    pub fn open(&mut self, contest: usize, values: &[f64], random: &mut Random) {
        if self.contests.framework.noise == 0.0 {
            return self.open_with(contest, values, || 0.0);
        }
        // A local copy stays in registers.
        let mut stream = random.clone();
        self.open_with(contest, values, || stream.sample(StandardNormal));
        *random = stream;
    }

    /// Likewise, with standard normal numbers from elsewhere.
    #[inline(always)]
    pub(super) fn open_with(
        &mut self,
        contest: usize,
        values: &[f64],
        mut normal: impl FnMut() -> f64,
    ) {
        let Framework { noise, link, decision, .. } = *self.contests.framework;
        let columns = self.contests.columns(contest);
        self.contest = contest;
        let is_plain = self.contests.framework.is_weighted() && link == Link::Identity;
        if is_plain && noise == 0.0 && values.len() <= LANES * columns.len() {
            // Copying every value is quicker than picking out those that matter.
            self.points.copy_from_slice(values);
            return self.weights.copy_from_slice(values);
        }
        self.keys[columns.len() / LANES] = [i64::MIN; LANES];
        let column_bits = column_bits(columns.len());
        for (column, (&k, key)) in columns.iter().zip(self.keys.as_flattened_mut()).enumerate() {
            let mut point = values[k as usize];
            if noise > 0.0 {
                point += noise * normal();
            }
            self.points[k as usize] = point;
            let bits = point.to_bits() as i64;
            *key = (bits ^ ((bits >> 63) & i64::MAX)) & !column_bits | column as i64;
        }
        if self.contests.framework.is_weighted() {
            let columns = columns.iter().map(|&k| k as usize);
            // Scaling all weights alike leaves the winner alone, and keeps exponentials in range.
            let shift = match (decision, link) {
                (Decision::Weighting, Link::Exponential) => {
                    columns.clone().map(|k| self.points[k]).fold(f64::MIN, f64::max) - 300.0
                }
                _ => 0.0,
            };
            columns.for_each(|k| self.weights[k] = link.weight(self.points[k] - shift));
        }
    }

    /// Draws the winner among some rows.
    #[inline(always)]
    pub fn choose<const FMA: bool>(&mut self, rows: Range<usize>, random: &mut Random) -> usize {
        if self.contests.framework.decision != Decision::Odds {
            return self.choose_best::<FMA>(rows, random);
        }
        let lot = random.random::<f64>() * self.fill_odds::<FMA>(&rows);
        self.row_at(rows, lot)
    }

    /// Under [`Decision::Odds`]: the chance that one of `heard` wins and, unless `lot` (from 0 to
    /// 1) is below it, the rival that wins instead.
    #[inline(always)]
    pub fn challenge<const FMA: bool>(
        &mut self,
        heard: Range<usize>,
        lot: f64,
    ) -> (f64, Option<usize>) {
        let rows = self.contests.rows(self.contest);
        let total = self.fill_odds::<FMA>(&rows);
        let odds = &mut self.scores.as_flattened_mut()[heard];
        let chance = odds.iter().sum::<f64>() / total;
        if lot < chance {
            return (chance, None);
        }
        odds.fill(0.0);
        (chance, Some(self.row_at(rows, (lot - chance) * total)))
    }

    /// The row at which the running sum of the odds passes `lot`.
    #[inline(always)]
    fn row_at(&self, rows: Range<usize>, mut lot: f64) -> usize {
        let mut panels = covering(&rows);
        let last = panels.next_back().unwrap_or(0);
        let reached = |&panel: &usize| {
            let odds = Lanes(self.scores[panel]).sum();
            lot < odds || {
                lot -= odds;
                false
            }
        };
        let panel = panels.find(reached).unwrap_or(last);
        let mut passed = 0;
        for odds in self.scores[panel] {
            lot -= odds;
            passed += usize::from(lot >= 0.0);
        }
        (panel * LANES + passed).clamp(rows.start, rows.end - 1)
    }

    /// Draws one of the most harmonic of some rows.
    #[inline(always)]
    pub fn choose_best<const FMA: bool>(
        &mut self,
        rows: Range<usize>,
        random: &mut Random,
    ) -> usize {
        if let &[winner] = self.best::<FMA>(rows) {
            return winner;
        }
        let shares = self.winners.iter().map(|&row| self.contests.multiplicity(self.contest, row));
        let mut lot = random.random::<f64>() * shares.clone().sum::<f64>();
        let passed = shares.take_while(|share| {
            lot -= share;
            lot >= 0.0
        });
        self.winners[passed.count().min(self.winners.len() - 1)]
    }

    /// The most harmonic of some rows: more than one if they tie.
    #[inline(always)]
    pub fn best<const FMA: bool>(&mut self, rows: Range<usize>) -> &[usize] {
        self.winners.clear();
        if rows.len() == 1 {
            self.winners.push(rows.start);
        } else if self.contests.framework.is_weighted() {
            self.weigh::<FMA>(rows);
        } else {
            self.rank(rows);
        }
        &self.winners
    }

    /// Sets the open contest's entries of `marks` to their means under [`Decision::Odds`], given
    /// that one of `rows` wins, less the marks that all rows share.
    #[inline(always)]
    pub fn expect<const FMA: bool>(&mut self, rows: Range<usize>, marks: &mut [f64]) {
        let scale = self.fill_odds::<FMA>(&rows).recip();
        self.contests.columns(self.contest).iter().for_each(|&k| marks[k as usize] = 0.0);
        self.contests.weighted_layout.add_marks(self.contest, &rows, &self.scores, scale, marks);
    }

    /// Numbers in proportion to some rows' chances under [`Decision::Odds`].
    #[inline(always)]
    pub(super) fn odds<const FMA: bool>(&mut self, rows: Range<usize>) -> &[f64] {
        self.fill_odds::<FMA>(&rows);
        &self.scores.as_flattened()[rows]
    }

    #[inline(always)]
    fn fill_odds<const FMA: bool>(&mut self, rows: &Range<usize>) -> f64 {
        let Contests { weighted_layout: layout, framework, has_multiplicities, .. } = self.contests;
        let least = layout.penalties::<FMA>(self.contest, rows, &self.weights, &mut self.scores);
        let coldness = Lanes::splat(framework.temperature.recip().min(f64::MAX));
        let panels = &mut self.scores[covering(rows)];
        for panel in &mut *panels {
            *panel = ((Lanes::splat(least) - Lanes(*panel)) * coldness).exp::<FMA>().0;
            // Or the compiler vectorises across panels. Summing here would halve its width twice.
            keep_lanes();
        }
        if !has_multiplicities {
            return panels.iter().fold(Lanes::ZERO, |total, &panel| total + Lanes(panel)).sum();
        }
        let odds = self.scores.as_flattened_mut();
        rows.clone().for_each(|row| odds[row] *= self.contests.multiplicity(self.contest, row));
        odds[rows.clone()].iter().sum()
    }

    #[inline(always)]
    fn weigh<const FMA: bool>(&mut self, rows: Range<usize>) {
        let layout = &self.contests.weighted_layout;
        let least = layout.penalties::<FMA>(self.contest, &rows, &self.weights, &mut self.scores);
        let columns = self.contests.columns(self.contest);
        let sizes = columns.iter().map(|&k| self.weights[k as usize].abs());
        let heaviest = sizes.fold(0.0, |most, size| if size > most { size } else { most });
        let bound = least + 2.0 * TIE * heaviest * layout.reach(self.contest);
        for panel in covering(&rows) {
            let is_near = |lane: usize| u64::from(self.scores[panel][lane] <= bound) << lane;
            let mut near = (0..LANES).fold(0, |set, lane| set | is_near(lane));
            while near != 0 {
                self.winners.push(panel * LANES + near.trailing_zeros() as usize);
                near &= near - 1;
            }
        }
        if self.winners.len() > 1 {
            self.settle_near_ties();
        }
    }

    /// Heavy marks that rows share can round away the light ones that decide: cancel them first.
    fn settle_near_ties(&mut self) {
        let marks = |row| self.contests.marks(self.contest, row);
        let mut kept = 1;
        for next in 1..self.winners.len() {
            let terms = marks(self.winners[next]).minus(marks(self.winners[0]));
            let (excess, size) = terms
                .map(|(k, difference)| self.weights[k] * difference)
                .fold((0.0, 0.0), |(sum, size), term| (sum + term, size + term.abs()));
            if excess < -TIE * size {
                kept = 0;
            }
            if excess <= TIE * size {
                self.winners[kept] = self.winners[next];
                kept += 1;
            }
        }
        self.winners.truncate(kept);
    }

    #[inline(always)]
    fn rank(&mut self, rows: Range<usize>) {
        let (contest, layout) = (self.contest, &self.contests.ranked_layout);
        let columns = self.contests.columns(contest);
        let blocks = self.contests.rows(contest).len().div_ceil(64);
        let is_noisy = self.contests.framework.noise > 0.0;
        let mut descent = Descent {
            keys: &self.keys[..columns.len().div_ceil(LANES)],
            column_bits: column_bits(columns.len()),
            ceiling: i64::MAX,
        };
        if is_noisy && blocks == 1 {
            let mut alive = block_mask(0, &rows);
            while alive & (alive - 1) != 0
                && let Some(column) = descent.next_column()
            {
                alive = layout.narrow_block(contest, column, alive);
            }
            while alive != 0 {
                self.winners.push(alive.trailing_zeros() as usize);
                alive &= alive - 1;
            }
            return;
        }
        let alive = &mut self.alive[..blocks];
        alive.iter_mut().enumerate().for_each(|(block, set)| *set = block_mask(block, &rows));
        if is_noisy {
            while let Some(column) = descent.next_column()
                && layout.narrow(contest, column, alive) > 1
            {}
        } else {
            let point = |column: usize| self.points[columns[column] as usize];
            self.order.clear();
            self.order.extend(0..columns.len());
            self.order.sort_unstable_by(|&a, &b| point(b).total_cmp(&point(a)));
            for stratum in self.order.chunk_by(|&a, &b| point(a) == point(b)) {
                let survivors = match stratum {
                    &[column] => layout.narrow(contest, column, alive),
                    _ => layout.narrow_pooled(contest, stratum, alive, &mut self.totals),
                };
                if survivors == 1 {
                    break;
                }
            }
        }
        self.winners.extend(ranked_layout::members(alive));
    }
}

/// The low bits of a sort key, which hold a column's number. They are as few as may be, since a
/// noise of 1e-9 is a common way to break ties.
#[inline(always)]
fn column_bits(columns: usize) -> i64 {
    (columns | 1).next_power_of_two() as i64 - 1
}

/// Columns from the highest down. A few usually decide, so finding each in turn beats sorting.
struct Descent<'a> {
    keys: &'a [[i64; LANES]],
    column_bits: i64,
    ceiling: i64,
}

impl Descent<'_> {
    #[inline(always)]
    fn next_column(&mut self) -> Option<usize> {
        let mut highest = [i64::MIN; LANES];
        for keys in self.keys {
            for lane in 0..LANES {
                let key = if keys[lane] < self.ceiling { keys[lane] } else { i64::MIN };
                highest[lane] = highest[lane].max(key);
            }
        }
        self.ceiling = highest.into_iter().fold(i64::MIN, i64::max);
        (self.ceiling > i64::MIN).then_some((self.ceiling & self.column_bits) as usize)
    }
}
