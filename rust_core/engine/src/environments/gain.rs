//! Each context's gain in log likelihood, while the grammar's own weights stay as they are.
//!
//! At weight w it is −w·O − K(w), where O counts the context's marks on what was observed and
//! K(w) = Σ ln E[e^(−w·marks)]. Only O changes when the lexicon is shuffled, so K is tabulated
//! once, on a grid of weights. Both add up over fillings. That is exact if a tableau has one
//! decisive filling, as with a choice of allomorph, and otherwise takes them as independent.

use super::frame::{Frame, add};
use super::lexicon::Lexicon;
use crate::simd::{Kernel, LANES, Lanes, keep_lanes};

/// Each is 1.4 times the last, so the best of them comes within 3% of the best of all.
const WEIGHTS: [Lanes; 2] = [
    Lanes([0.05, 0.07, 0.1, 0.14, 0.2, 0.28, 0.39, 0.55]),
    Lanes([0.77, 1.1, 1.5, 2.1, 3.0, 4.2, 5.9, 8.2]),
];
/// Shuffles are scored this many vectors at a time.
pub(super) const BATCH: usize = 4;

/// A lesser gain is never significant, so that most contexts need only a comparison.
#[inline(always)]
pub(super) fn least_gain(handicap: f64) -> f64 {
    f64::max(2.0, handicap - 5.0)
}

pub(super) struct Gains<'a> {
    pub frame: &'a Frame,
    /// By context: K at each of the weights.
    cumulants: Vec<[Lanes; 2]>,
    /// By context: the O below which it gains more than the least.
    thresholds: Vec<f64>,
    /// By context: its gain on the lexicon as it is.
    pub observed: Vec<f64>,
    /// By filling: O, before the exceptions are dealt out.
    pub regular: Vec<f64>,
}

impl<'a> Gains<'a> {
    pub fn new(frame: &'a Frame, lexicon: &Lexicon) -> Self {
        let mut by_filling = vec![[Lanes::ZERO; 3]; frame.filling_count];
        for sites in frame.sites.chunk_by(|a, b| (a.tableau, a.filling) == (b.tableau, b.filling)) {
            let (mut means, mut marks) = ([Lanes::splat(1.0); 2], 0.0);
            for alike in sites.chunk_by(|a, b| a.parse == b.parse) {
                let row = lexicon.starts[alike[0].tableau as usize] + alike[0].parse as usize;
                let (count, chance) = (alike.len() as f64, Lanes::splat(lexicon.predicted[row]));
                marks += count * lexicon.observed[row];
                let kept = WEIGHTS.map(|weights| (weights * Lanes::splat(-count)).exp::<false>());
                add(&mut means, &kept.map(|kept| chance * kept - chance));
            }
            // What rounding may have taken from a mean is given back, which errs towards no gain.
            let [low, high] = means.map(|mean| mean.max(Lanes::splat(1e-12)).ln::<false>());
            add(&mut by_filling[sites[0].filling as usize], &[low, high, Lanes::splat(marks)]);
        }
        let count = frame.handicaps.len();
        let (mut cumulants, mut sums) = (Vec::with_capacity(count), Vec::new());
        let (mut thresholds, mut observed) = (Vec::with_capacity(count), Vec::with_capacity(count));
        for family in &frame.families {
            frame.gather(family, &by_filling, &mut sums);
            for &last in &family.lasts {
                let [low, high, marks] = frame.total(last, &sums);
                let least = least_gain(frame.handicaps[thresholds.len()]);
                let reach = |k: Lanes, w: Lanes| (Lanes::splat(-least) - k) / w;
                thresholds.push(largest(reach(low, WEIGHTS[0]).max(reach(high, WEIGHTS[1]))));
                observed.push(gain(&[low, high], marks.0[0]));
                cumulants.push([low, high]);
            }
        }
        Self { frame, cumulants, thresholds, observed, regular: lexicon.regular_marks(frame) }
    }
}

#[inline(always)]
fn gain(cumulants: &[Lanes; 2], marks: f64) -> f64 {
    let at = |half: usize| Lanes::splat(-marks) * WEIGHTS[half] - cumulants[half];
    largest(at(0).max(at(1)))
}

#[inline(always)]
fn largest(lanes: Lanes) -> f64 {
    lanes.0.into_iter().fold(f64::NEG_INFINITY, f64::max)
}

/// The best gain less handicap in each of a batch of shuffles, given O by filling.
pub(super) struct Best<'a>(pub &'a Gains<'a>, pub &'a [[Lanes; BATCH]]);

impl Kernel for Best<'_> {
    type Output = [Lanes; BATCH];

    #[inline(always)]
    fn run<const FMA: bool>(self) -> Self::Output {
        let Self(Gains { frame, cumulants, thresholds, .. }, by_filling) = self;
        let (mut best, mut sums) = ([Lanes::splat(f64::NEG_INFINITY); BATCH], Vec::new());
        let mut contexts = thresholds.iter().zip(cumulants.iter().zip(&frame.handicaps));
        for family in &frame.families {
            frame.gather(family, by_filling, &mut sums);
            for (&last, (&threshold, (cumulants, handicap))) in
                family.lasts.iter().zip(&mut contexts)
            {
                for (marks, best) in frame.total(last, &sums).into_iter().zip(&mut best) {
                    if marks.0.iter().fold(false, |any, &marks| any | (marks < threshold)) {
                        let mut gain = Lanes::ZERO;
                        for at in 0..2 * LANES {
                            keep_lanes();
                            let of =
                                |grid: &[Lanes; 2]| Lanes::splat(-grid[at / LANES].0[at % LANES]);
                            gain = gain.max(marks * of(&WEIGHTS) + of(cumulants));
                        }
                        let least = least_gain(*handicap);
                        let net = |gain, best| if gain > least { gain - handicap } else { best };
                        *best = best.max(gain.zip(*best, net));
                    }
                }
            }
        }
        best
    }
}
