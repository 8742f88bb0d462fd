//! One candidate's chance of beating its rivals under noise, by conditional importance sampling.
//!
//! The noise on one constraint, the pivot, is integrated exactly: given the others, the candidate
//! wins on an interval. The others' noise is drawn around a point where it wins.

use super::contests::Contests;
use super::evaluator::TIE;
use super::normal::{self, NormalPoints};
use super::{Decision, Framework, Link};
use crate::simd::{self, Kernel, LANES, Lanes};
use crate::tableau::{MarkRows, Marks};

/// Smaller probabilities are lost to underflow.
pub const LEAST_CHANCE: f64 = 1e-300;
const INFINITY: Lanes = Lanes([f64::INFINITY; LANES]);

/// One row of a contest against all the others. Constraints are numbered as the contest's columns.
pub struct Rivals<'a> {
    pub(super) framework: &'a Framework,
    pub(super) values: Vec<f64>,
    /// By rival whose marks differ: its marks less the candidate's.
    pub(super) margins: MarkRows,
    /// By rival: its multiplicity over the candidate's.
    pub(super) counts: Vec<f64>,
    /// The same for the candidate itself, together with all that have its marks.
    pub(super) twins: f64,
}

/// Where noise is drawn.
#[derive(Clone, Debug)]
pub struct Proposal {
    /// By column: the mean, in standard deviations.
    pub(super) shift: Vec<f64>,
    /// By column: whether the candidate cannot win unless this weight is at its floor.
    pub(super) at_floor: Vec<bool>,
    pub(super) pivot: Option<usize>,
}

#[derive(Clone, Debug)]
pub struct Estimate {
    /// Each lane's estimate of the probability.
    pub chances: Lanes,
    /// By column: the probability's derivative in its value.
    pub slopes: Vec<f64>,
    /// Whether it was seen to win, although the probability may underflow.
    pub has_won: bool,
}

impl Estimate {
    pub fn zero(width: usize) -> Self {
        Self { chances: Lanes::ZERO, slopes: vec![0.0; width], has_won: false }
    }

    pub fn chance(&self) -> f64 {
        self.chances.sum() / LANES as f64
    }

    pub fn add(&mut self, other: &Self) {
        self.chances = self.chances + other.chances;
        self.slopes.iter_mut().zip(&other.slopes).for_each(|(sum, slope)| *sum += slope);
        self.has_won |= other.has_won;
    }
}

impl<'a> Rivals<'a> {
    /// `values` has one for each constraint of the tableaux.
    pub fn new(contests: &Contests<'a>, contest: usize, row: usize, values: &[f64]) -> Self {
        let (framework, columns) = (contests.framework, contests.columns(contest));
        let mut values = Vec::from_iter(columns.iter().map(|&k| values[k as usize]));
        if framework.ignores_shifts() {
            // Only differences matter, and this keeps exponentials in range.
            let top = values.iter().copied().fold(f64::MIN, f64::max);
            values.iter_mut().for_each(|value| *value -= top);
        }
        let (mut margins, mut counts, mut twins) = (MarkRows::default(), Vec::new(), 0.0);
        let column = |k: usize| columns.partition_point(|&other| (other as usize) < k);
        for rival in contests.rows(contest) {
            let (ours, theirs) = (contests.marks(contest, row), contests.marks(contest, rival));
            let count = contests.multiplicity(contest, rival) / contests.multiplicity(contest, row);
            if ours == theirs {
                twins += count;
            } else {
                margins.push(theirs.minus(ours).map(|(k, margin)| (column(k), margin)));
                counts.push(count);
            }
        }
        Self { framework, values, margins, counts, twins }
    }

    pub(super) fn margins(&self) -> impl Iterator<Item = Marks<'_>> + Clone {
        (0..self.counts.len()).map(|rival| self.margins.get(rival))
    }

    /// By column: the values, moved by so many standard deviations.
    pub(super) fn moved(&self, shift: &[f64]) -> Vec<f64> {
        self.values.iter().zip(shift).map(|(value, z)| value + self.framework.noise * z).collect()
    }

    /// The noise as it is. With one such proposal, a contest's estimates add up to exactly 1.
    pub fn unshifted(&self) -> Proposal {
        self.proposal(vec![0.0; self.values.len()], vec![false; self.values.len()])
    }

    /// The pivot is the column that does most to decide the closest contests.
    pub(super) fn proposal(&self, shift: Vec<f64>, at_floor: Vec<bool>) -> Proposal {
        let Framework { decision, link, noise, .. } = *self.framework;
        let mut centre = self.moved(&shift);
        let (link, noise) = if decision == Decision::Ranking {
            // Strict domination is much like weights that grow exponentially.
            centre.iter_mut().for_each(|value| *value /= noise);
            (Link::Exponential, 1.0)
        } else {
            (link, noise)
        };
        let weights = Vec::from_iter(centre.iter().map(|&value| link.weight(value)));
        let spread = |value: &f64| (link.weight(value + noise) - link.weight(value - noise)) / 2.0;
        let spreads = Vec::from_iter(centre.iter().map(spread));
        let mut scores = vec![0.0; centre.len()];
        for margin in self.margins() {
            let parts = margin.iter().map(|(k, marks)| (k, (marks * spreads[k]).powi(2)));
            let variance = parts.clone().map(|it| it.1).sum::<f64>() + f64::MIN_POSITIVE;
            let closeness = (1.0 + margin.penalty(&weights).powi(2) / variance).powi(-2);
            parts.for_each(|(k, part)| scores[k] += closeness * part / variance);
        }
        let free = (0..scores.len()).filter(|&k| !at_floor[k] && decision != Decision::Odds);
        let pivot = free.max_by(|&a, &b| scores[a].total_cmp(&scores[b]));
        Proposal { shift, at_floor, pivot }
    }

    /// From the first `count` points in each lane.
    pub fn estimate(&self, proposal: &Proposal, points: &NormalPoints, count: usize) -> Estimate {
        simd::dispatch(Sampler { rivals: self, proposal, points, count })
    }

    /// Where on the pivot's weight the candidate wins, given the others. The pivot's own is 0.
    #[inline(always)]
    fn winning_weights(&self, weights: &[Lanes], pivot: Option<usize>) -> Interval {
        let floor = self.framework.link.floor();
        let mut wins = Interval::everything(self.twins);
        for (margin, &count) in self.margins().zip(&self.counts) {
            let (mut lead, mut size, mut slope) = (Lanes::ZERO, Lanes::ZERO, 0.0);
            for (k, marks) in margin.iter() {
                let term = weights[k] * Lanes::splat(marks);
                (lead, size) = (lead + term, size + term.map(f64::abs));
                slope = if Some(k) == pivot { marks } else { slope };
            }
            let sharers = |lead: Lanes| {
                lead.zip(size, |lead, size| {
                    let unless_tied = if lead < 0.0 { f64::INFINITY } else { 0.0 };
                    if lead.abs() <= TIE * size { count } else { unless_tied }
                })
            };
            if slope == 0.0 {
                wins.sharers = wins.sharers + sharers(lead);
            } else if slope > 0.0 {
                wins.low = wins.low.max(lead * Lanes::splat(-slope.recip()));
            } else {
                wins.high = wins.high.zip(lead * Lanes::splat(-slope.recip()), f64::min);
            }
            if let Some(floor) = floor {
                wins.sharers_at_floor =
                    wins.sharers_at_floor + sharers(lead + Lanes::splat(slope * floor));
            }
        }
        wins
    }

    /// Likewise under strict domination, where the pivot's own point is −∞.
    #[inline(always)]
    fn winning_points(&self, points: &[Lanes], pivot: Option<usize>) -> Interval {
        let mut wins = Interval::everything(self.twins);
        for margin in self.margins() {
            // The highest constraints that prefer the candidate, and the rival.
            let (mut highest, mut slope) = ([Lanes::ZERO - INFINITY; 2], 0.0);
            for (k, marks) in margin.iter() {
                let side = &mut highest[usize::from(marks < 0.0)];
                *side = side.max(points[k]);
                slope = if Some(k) == pivot { marks } else { slope };
            }
            let [ours, theirs] = highest;
            if slope > 0.0 {
                let needed =
                    theirs.zip(ours, |theirs, ours| if theirs > ours { theirs } else { f64::MIN });
                wins.low = wins.low.max(needed);
                continue;
            }
            let loses =
                ours.zip(theirs, |ours, theirs| if ours > theirs { 0.0 } else { f64::INFINITY });
            wins.sharers = wins.sharers + loses;
            if slope < 0.0 {
                wins.high = wins.high.zip(ours, f64::min);
            }
        }
        wins
    }

    /// The candidate's probability under [`Decision::Odds`], as a share of the whole line.
    #[inline(always)]
    fn winning_share(&self, weights: &[Lanes]) -> Interval {
        let mut wins = Interval::everything(self.twins);
        for (margin, &count) in self.margins().zip(&self.counts) {
            let terms = margin.iter().map(|(k, marks)| weights[k] * Lanes::splat(marks));
            let lead = terms.fold(Lanes::ZERO, |sum, term| sum + term);
            let odds = lead.map(|lead| libm::exp((-lead / self.framework.temperature).min(690.0)));
            wins.sharers = wins.sharers + odds * Lanes::splat(count);
        }
        wins
    }
}

struct Interval {
    low: Lanes,
    high: Lanes,
    /// How many share the win inside it; infinite if the candidate loses.
    sharers: Lanes,
    /// The same where the pivot's weight is at its floor.
    sharers_at_floor: Lanes,
}

impl Interval {
    #[inline(always)]
    fn everything(twins: f64) -> Self {
        let sharers = Lanes::splat(twins);
        Self {
            low: Lanes::splat(f64::MIN),
            high: Lanes::splat(f64::MAX),
            sharers,
            sharers_at_floor: sharers,
        }
    }
}

struct Sampler<'a> {
    rivals: &'a Rivals<'a>,
    proposal: &'a Proposal,
    points: &'a NormalPoints,
    count: usize,
}

impl Sampler<'_> {
    /// A column's weight, as noise in standard deviations.
    fn noise_for(&self, column: usize, weight: f64) -> f64 {
        let Framework { link, noise, .. } = *self.rivals.framework;
        let value = if link == Link::Exponential { libm::log(weight.max(0.0)) } else { weight };
        ((value - self.rivals.values[column]) / noise).clamp(-1e3, 1e3)
    }

    /// In one lane, unless the candidate cannot win: its chance, and that times the pivot's mean
    /// noise. `clipped` has the same for the pivot's floor.
    fn integrate(&self, wins: &Interval, lane: usize, clipped: (f64, f64)) -> Option<(f64, f64)> {
        let (share, share_at_floor) =
            (wins.sharers.0[lane].recip(), wins.sharers_at_floor.0[lane].recip());
        let Some(pivot) = self.proposal.pivot else {
            return (share > 0.0).then_some((share, 0.0));
        };
        let floor = self.rivals.framework.link.floor();
        let mut found = (floor.is_some() && share_at_floor > 0.0)
            .then_some((share_at_floor * clipped.0, share_at_floor * clipped.1));
        let (low, high) = (wins.low.0[lane].max(floor.unwrap_or(f64::MIN)), wins.high.0[lane]);
        if share > 0.0
            && high - low > TIE * low.abs().min(high.abs())
            && let (low, high) = (self.noise_for(pivot, low), self.noise_for(pivot, high))
        {
            let (chance, moment) = found.get_or_insert((0.0, 0.0));
            *chance += share * normal::between(low, high);
            *moment += share * (normal::density(low) - normal::density(high));
        }
        found
    }
}

impl Kernel for Sampler<'_> {
    type Output = Estimate;

    #[inline(always)]
    fn run<const FMA: bool>(self) -> Estimate {
        let Self { rivals, proposal: Proposal { shift, at_floor, pivot }, points, count } = self;
        let Framework { decision, link, noise, .. } = *rivals.framework;
        let (width, floor) = (shift.len(), link.floor().unwrap_or(0.0));
        let drawn = Vec::from_iter((0..width).filter(|&k| !at_floor[k] && Some(k) != *pivot));
        let dimensions = points.dimensions(drawn.len());
        let clipped = |column: usize| {
            let z = self.noise_for(column, floor);
            (normal::below(z), -normal::density(z))
        };
        let mut weights = vec![Lanes::splat(floor); width];
        let clipped_pivot = pivot.map_or((0.0, 0.0), |pivot| {
            weights[pivot] =
                if decision == Decision::Ranking { Lanes::ZERO - INFINITY } else { Lanes::ZERO };
            clipped(pivot)
        });
        let mut found = Estimate::zero(width);
        // By dimension: the sums of its points, and of those times the estimates.
        let mut sums = vec![(Lanes::ZERO, Lanes::ZERO); drawn.len()];
        let mut pivot_moment = Lanes::ZERO;
        for point in 0..count {
            let mut log_ratio = Lanes::ZERO;
            for (&k, dimension) in drawn.iter().zip(&dimensions) {
                let (z, mean) = (dimension[point], Lanes::splat(shift[k]));
                log_ratio = log_ratio - mean * (z + Lanes::splat(shift[k] / 2.0));
                let value = Lanes::splat(rivals.values[k]) + Lanes::splat(noise) * (z + mean);
                weights[k] = value.map(|value| link.weight(value));
            }
            let wins = match decision {
                Decision::Odds => rivals.winning_share(&weights),
                Decision::Weighting => rivals.winning_weights(&weights, *pivot),
                _ => rivals.winning_points(&weights, *pivot),
            };
            let (mut chances, mut moments) = (Lanes::ZERO, Lanes::ZERO);
            for lane in 0..LANES {
                if let Some(won) = self.integrate(&wins, lane, clipped_pivot) {
                    (chances.0[lane], moments.0[lane]) = won;
                    found.has_won = true;
                }
            }
            // Without fused arithmetic, so that every processor gives the same answer.
            let ratio = log_ratio.exp::<false>();
            chances = chances * ratio;
            (found.chances, pivot_moment) =
                (found.chances + chances, pivot_moment + moments * ratio);
            for ((plain, weighted), dimension) in sums.iter_mut().zip(&dimensions) {
                (*plain, *weighted) =
                    (*plain + dimension[point], *weighted + dimension[point] * chances);
            }
        }
        // A derivative is the probability times the mean noise among the wins.
        let all = (count * LANES) as f64;
        let chance = found.chances.sum() / all;
        for (&k, (plain, weighted)) in drawn.iter().zip(sums) {
            found.slopes[k] = (weighted.sum() - chance * plain.sum()) / all + chance * shift[k];
        }
        if let Some(pivot) = *pivot {
            found.slopes[pivot] = pivot_moment.sum() / all;
        }
        if rivals.framework.ignores_shifts() {
            // The true slopes add up to 0. Any excess would make a fit drift for ever.
            let excess = found.slopes.iter().sum::<f64>() / drawn.len().max(1) as f64;
            drawn.iter().for_each(|&k| found.slopes[k] -= excess);
        }
        let mut all_at_floor = 1.0;
        for k in (0..width).filter(|&k| at_floor[k]) {
            let (below, moment) = clipped(k);
            all_at_floor *= below;
            found.slopes[k] = chance * moment / below.max(f64::MIN_POSITIVE);
        }
        found.chances = found.chances * Lanes::splat(all_at_floor / count as f64);
        found.slopes.iter_mut().for_each(|slope| *slope *= all_at_floor / noise);
        found
    }
}
