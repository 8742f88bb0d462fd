//! The best constraint among all of a tier's n-grams of classes.
//!
//! Counts of segment trigrams are summed into counts of class trigrams one position at a time,
//! for eight first classes at once. The shortfall (E − O)² / (E + O) is at least the gain, and
//! no sum of cells has more than the cells together, so most sums need never be made.

use std::ops::{Add, Range, Sub};
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use foldhash::HashSet;

use super::tier::{ANY, EDGE_TERM, Slots, Tier};
use crate::bits::members;
use crate::simd::{Kernel, LANES, Lanes, dispatch, keep_lanes};

#[derive(Clone, Copy, Debug)]
pub enum Criterion<'a> {
    Gain(Gain),
    /// The shortest and most general whose accuracy is below a threshold of at most 1/3. Searches
    /// share the breadth of the best trigram so far, and pass over narrower ones.
    Accuracy(f64, &'a AtomicU32),
}

/// The highest net gain: less `cost` for each term, and divided by `handicap` for being a trigram
/// and for having a complement. The gain needs to be `least`, and the net gain above `floor`.
#[derive(Clone, Copy, Debug)]
pub struct Gain {
    pub floor: f64,
    pub least: f64,
    pub cost: f64,
    pub handicap: f64,
}

/// What counts for an n-gram, besides its O and E.
#[derive(Clone, Copy)]
struct Shape {
    length: f64,
    /// The product of its terms' sizes.
    breadth: f64,
    handicaps: i32,
}

#[derive(Clone, Copy, Debug)]
pub struct Candidate {
    pub slots: Slots,
    pub observed: f64,
    pub expected: f64,
    /// Higher is better, and later numbers break ties.
    pub merit: [f64; 3],
}

/// The log likelihood that a new constraint would add, if its marks were independent events.
pub fn gain(observed: f64, expected: f64) -> f64 {
    expected - observed
        + if observed > 0.0 { observed * libm::log(observed / expected) } else { 0.0 }
}

/// The upper confidence limit of O/E (Hayes & Wilson 2008).
fn accuracy(observed: f64, expected: f64) -> f64 {
    let share = ((observed + 0.5) / (expected + 1.0)).min(1.0);
    share + 1.96 * (share * (1.0 - share) / expected).sqrt()
}

/// Seven digits, so that rounding does not decide between equals.
fn coarse(value: f64) -> f64 {
    f64::from(value as f32)
}

/// What an n-gram needs to be worth judging: a shortfall over `shortfall`, and O under `ratio` × E
/// by over `room`.
#[derive(Clone, Copy)]
struct Needs {
    shortfall: f64,
    ratio: f64,
    room: f64,
}

impl Criterion<'_> {
    fn merit(self, observed: f64, expected: f64, shape: Shape) -> Option<[f64; 3]> {
        let Shape { length, breadth, handicaps } = shape;
        match self {
            Self::Gain(Gain { floor, least, cost, handicap }) => {
                let gain = gain(observed, expected);
                let net = coarse((gain - cost * length) / handicap.powi(handicaps));
                (net > floor && gain >= least).then_some([net, -length, breadth])
            }
            Self::Accuracy(threshold, _) => {
                let accuracy = accuracy(observed, expected);
                (accuracy < threshold).then_some([-length, breadth, -coarse(accuracy)])
            }
        }
    }

    /// To beat `best` with at least this length and these handicaps.
    fn needs(self, length: f64, handicaps: i32, best: Option<&Candidate>) -> Needs {
        match self {
            Self::Gain(Gain { floor, least, cost, handicap }) => {
                let net = best.map_or(floor, |best| best.merit[0]);
                let gain = least.max(net * handicap.powi(handicaps) + cost * length);
                // What is left of a subtraction may be only its rounding.
                Needs { shortfall: gain * (1.0 - 1e-6), ratio: 1.0, room: 0.1 }
            }
            // The confidence limit's own margin is least where O = 0, and so is the shortfall.
            Self::Accuracy(ratio, _) => {
                let room = 0.5 - ratio + 1.96 * (0.5 * (1.0 - ratio)).sqrt();
                Needs { shortfall: room / ratio, ratio, room }
            }
        }
    }
}

/// The first terms to search together: for unigrams and bigrams, or else for trigrams.
pub fn blocks(tier: &Tier, is_short: bool) -> Vec<Range<usize>> {
    let kinds = match (is_short, tier.has_trigrams()) {
        (true, _) => [ANY..ANY + 1, 0..0],
        (false, true) => [0..tier.first_complement, tier.first_complement..tier.terms.len()],
        (false, false) => return Vec::new(),
    };
    let cut = |Range { start, end }: Range<usize>| {
        (start..end).step_by(LANES).map(move |first| first..end.min(first + LANES))
    };
    kinds.into_iter().flat_map(cut).collect()
}

#[derive(Clone, Copy, Default)]
struct Counts {
    observed: Lanes,
    expected: Lanes,
}

impl Add for Counts {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self { observed: self.observed + other.observed, expected: self.expected + other.expected }
    }
}

impl Sub for Counts {
    type Output = Self;

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        Self { observed: self.observed - other.observed, expected: self.expected - other.expected }
    }
}

impl Counts {
    /// Positive where the needs are met.
    #[inline(always)]
    fn margin(self, Needs { shortfall, ratio, room }: Needs) -> Lanes {
        let Self { observed, expected } = self;
        let lack = expected - observed;
        let excess = lack * lack - Lanes::splat(shortfall) * (expected + observed);
        let room = Lanes::splat(ratio) * expected - observed - Lanes::splat(room);
        excess.zip(room, |a, b| if a < b { a } else { b })
    }
}

#[inline(always)]
fn is_any_positive(lanes: Lanes) -> bool {
    lanes.0.iter().fold(false, |any, &value| any | (value > 0.0))
}

/// Whether some sum of these cells could fall short by over `needed`.
#[inline(always)]
fn is_promising(cells: &[Counts], needed: f64) -> bool {
    let mut bound = Lanes::splat(-needed);
    for &Counts { observed, expected } in cells {
        let lack = (expected - observed).max(Lanes::ZERO);
        bound = bound + lack * lack / (expected + observed).max(Lanes::splat(1e-9));
        keep_lanes();
    }
    is_any_positive(bound)
}

pub struct Search<'a> {
    pub tier: &'a Tier,
    pub expected: &'a [f64],
    pub firsts: Range<usize>,
    pub criterion: Criterion<'a>,
    pub used: &'a HashSet<Slots>,
    /// Whether to look only at bigrams of classes, which show what a tier adds.
    pub pairs_only: bool,
}

impl Search<'_> {
    pub fn best(self) -> Option<Candidate> {
        dispatch(self)
    }

    fn is_short(&self) -> bool {
        self.firsts.start == ANY
    }

    /// For each place of the first symbol, 1 in the lanes whose class has it.
    fn first_places(&self) -> Vec<Lanes> {
        let tier = self.tier;
        let mut places = vec![Lanes::ZERO; tier.side];
        for (lane, term) in self.firsts.clone().enumerate() {
            if term != ANY || self.is_short() {
                members(tier.places[term]).for_each(|place| places[place].0[lane] = 1.0);
            }
        }
        places
    }

    fn is_allowed(&self, [_, second, third]: Slots) -> bool {
        let Tier { projection, first_complement, .. } = self.tier;
        match (second, third) {
            (_, ANY) => false,
            (ANY | EDGE_TERM, _) | (_, EDGE_TERM) if self.pairs_only => false,
            // A unigram is the same on every tier.
            (ANY, _) => {
                projection.values.is_empty() && (ANY + 1..*first_complement).contains(&third)
            }
            _ => projection.grams > 1,
        }
    }

    fn handicaps(&self, terms: &[usize]) -> i32 {
        let has_complement = terms.iter().any(|&term| term >= self.tier.first_complement);
        i32::from(!self.is_short()) + i32::from(has_complement)
    }

    /// The fewest symbols that a third term needs, after a second term of this size.
    #[inline(always)]
    fn least_third(&self, second: u32) -> u32 {
        let Criterion::Accuracy(_, broadest) = self.criterion else { return 0 };
        // Terms of one kind come from the smallest.
        broadest.load(Relaxed).div_ceil(self.tier.size(self.firsts.end - 1) * second)
    }

    fn consider(&self, slots: Slots, observed: f64, expected: f64, best: &mut Option<Candidate>) {
        let terms = slots.iter().filter(|&&term| term != ANY);
        let sizes = terms.clone().map(|&term| f64::from(self.tier.size(term)));
        let (length, breadth) = (terms.count() as f64, sizes.product());
        let (observed, handicaps) = (observed.max(0.0), self.handicaps(&slots));
        if let Some(merit) =
            self.criterion.merit(observed, expected, Shape { length, breadth, handicaps })
            && best.is_none_or(|best| merit > best.merit)
            && self.is_allowed(slots)
            && !self.used.contains(&slots)
        {
            *best = Some(Candidate { slots, observed, expected, merit });
            if let (Criterion::Accuracy(_, broadest), false) = (self.criterion, self.is_short()) {
                broadest.fetch_max(breadth as u32, Relaxed);
            }
        }
    }
}

impl Kernel for Search<'_> {
    type Output = Option<Candidate>;

    #[inline(always)]
    fn run<const FMA: bool>(self) -> Option<Candidate> {
        let Tier { side, first_complement, ref additions, ref observed, .. } = *self.tier;
        let (length, mut best) = (if self.is_short() { 1.0 } else { 3.0 }, None);
        let needs = |terms: &[usize], best: &Option<Candidate>| {
            self.criterion.needs(length, self.handicaps(terms), best.as_ref())
        };

        if self.least_third(side as u32) >= side as u32 {
            return None;
        }

        // A row of third symbols for each second symbol, and then for each sum of them.
        let mut rows = Vec::with_capacity((side + additions.len()) * side);
        rows.resize(side * side, Counts::default());
        let planes = observed.chunks(side * side).zip(self.expected.chunks(side * side));
        for (has, (observed, expected)) in self.first_places().into_iter().zip(planes) {
            if is_any_positive(has) {
                for ((sum, &observed), &expected) in rows.iter_mut().zip(observed).zip(expected) {
                    let [observed, expected] = [Lanes::splat(observed), Lanes::splat(expected)];
                    *sum = *sum + Counts { observed: observed * has, expected: expected * has };
                    keep_lanes();
                }
            }
        }
        let first = self.firsts.start;
        if !is_promising(&rows, needs(&[first], &best).shortfall) {
            return None;
        }
        for &[one, other] in additions {
            for third in 0..side {
                let [one, other] = [one, other].map(|sum| usize::from(sum) * side + third);
                rows.push(rows[one] + rows[other]);
                keep_lanes();
            }
        }

        let sum_of = |term: usize| usize::from(self.tier.sums[term]);
        // An n-gram has at most one complement.
        let after = |term: usize| {
            if term < first_complement { self.tier.terms.len() } else { first_complement }
        };
        let (all, mut sums) =
            (sum_of(first_complement - 1), vec![Counts::default(); side + additions.len()]);
        for second in if self.is_short() { 0 } else { ANY + 1 }..after(first) {
            let least = self.least_third(self.tier.size(second));
            if least >= side as u32 {
                continue;
            }
            let row = &rows[sum_of(second) * side..][..side];
            for ((sum, &own), &whole) in sums.iter_mut().zip(row).zip(&rows[all * side..]) {
                *sum = if second < first_complement { own } else { whole - own };
                keep_lanes();
            }
            if !is_promising(&sums[..side], needs(&[first, second], &best).shortfall) {
                continue;
            }
            for (at, &[one, other]) in additions.iter().enumerate() {
                sums[side + at] = sums[usize::from(one)] + sums[usize::from(other)];
                keep_lanes();
            }
            for thirds in [0..first_complement, first_complement..after(first.max(second))] {
                let (whole, is_natural, slots) =
                    (sums[all], thirds.start == 0, [first, second, thirds.start]);
                let mut needed = needs(&slots, &best);
                let narrow = thirds.clone().take_while(|&it| self.tier.size(it) < least).count();
                let thirds = thirds.start + narrow..thirds.end;
                // Most rows have nothing, and a loop without branches finds that soonest.
                let mut highest = Lanes::ZERO;
                for &sum in &self.tier.sums[thirds.clone()] {
                    let own = sums[usize::from(sum)];
                    highest =
                        highest.max(if is_natural { own } else { whole - own }.margin(needed));
                    keep_lanes();
                }
                if !is_any_positive(highest) {
                    continue;
                }
                for third in thirds {
                    let counts =
                        if is_natural { sums[sum_of(third)] } else { whole - sums[sum_of(third)] };
                    let margin = counts.margin(needed);
                    if is_any_positive(margin) {
                        for lane in (0..self.firsts.len()).filter(|&lane| margin.0[lane] > 0.0) {
                            let (observed, expected) =
                                (counts.observed.0[lane], counts.expected.0[lane]);
                            self.consider(
                                [first + lane, second, third],
                                observed,
                                expected,
                                &mut best,
                            );
                        }
                        needed = needs(&slots, &best);
                    }
                }
            }
        }
        best
    }
}
