//! The terms of the loss, and the order in which they fill the vector lanes.

use std::hint::select_unpredictable;
use std::ops::Range;

use crate::simd::{LANES, Lanes};
use crate::tableau::Tableaux;

/// A contest with this many parses is spread over all lanes, where it would leave others idle.
const LONG: usize = 256;

/// One term of the loss: `tokens` × ln Σ e^harmony over some parses.
#[derive(Clone, Copy, Debug, Default)]
pub struct LossTerm {
    start: u32,
    end: u32,
    reference: u32,
    /// Whether it is an eighth of a long contest, which has a block to itself.
    pub is_part: bool,
    /// Negative for the parses of one observed output, whose sum is the likelihood's numerator.
    pub tokens: f64,
}

impl LossTerm {
    fn new(parses: Range<usize>, reference: usize, tokens: f64) -> Self {
        let [start, end, reference] = [parses.start, parses.end, reference].map(|at| at as u32);
        Self { start, end, reference, is_part: false, tokens }
    }

    #[inline(always)]
    pub fn parses(&self) -> Range<usize> {
        self.start as usize..self.end as usize
    }

    #[inline(always)]
    pub fn size(&self) -> usize {
        (self.end - self.start) as usize
    }

    /// The parse that the others, its rivals, are measured against.
    #[inline(always)]
    pub fn reference(&self) -> usize {
        self.reference as usize
    }

    /// How many rivals come before a parse.
    #[inline(always)]
    pub fn rivals_before(&self, parse: usize) -> usize {
        let passed = parse - self.start as usize;
        passed - usize::from(self.place_of_reference() < passed)
    }

    #[inline(always)]
    pub fn rival_count(&self) -> usize {
        self.rivals_before(self.end as usize)
    }

    /// The parse that is its `number`-th rival, or else one past its own.
    #[inline(always)]
    pub fn rival(&self, number: usize) -> usize {
        self.start as usize + number + usize::from(self.place_of_reference() <= number)
    }

    /// Beyond any parse's place if it lies in an earlier part.
    #[inline(always)]
    fn place_of_reference(&self) -> usize {
        self.reference.wrapping_sub(self.start) as usize
    }

    /// One part for each lane. They share the reference and the tokens.
    fn parts(self) -> impl Iterator<Item = Self> {
        let cut = move |lane| self.start + (self.size() * lane / LANES) as u32;
        let whole = Self { is_part: true, tokens: self.tokens / LANES as f64, ..self };
        (0..LANES).map(move |lane| Self { start: cut(lane), end: cut(lane + 1), ..whole })
    }
}

/// The contests of some tableaux, in blocks of eight.
pub struct LossTerms {
    pub contests: Vec<LossTerm>,
    /// By parse: an output's frequency stands with its first.
    pub frequencies: Vec<f64>,
    /// Every so many blocks make a sample; 1 if there is none.
    pub stride: usize,
}

impl LossTerms {
    pub fn new(
        tableaux: &Tableaux,
        chosen: &[usize],
        by_output: Vec<f64>,
        may_sample: bool,
    ) -> Self {
        let mut contests = Vec::with_capacity(chosen.len());
        let has_hidden_structure = tableaux.has_hidden_structure();
        let mut by_parse = vec![0.0; if has_hidden_structure { tableaux.parse_count() } else { 0 }];
        for &tableau in chosen {
            // Against the most frequent candidate, no large counts cancel in the gradient.
            let outputs = tableaux.outputs(tableau);
            let (tokens, likeliest) = total_and_greatest(&by_output[outputs.clone()]);
            let reference = tableaux.parses(outputs.start + likeliest).start;
            for output in outputs.filter(|&output| has_hidden_structure && by_output[output] > 0.0)
            {
                let (parses, frequency) = (tableaux.parses(output), by_output[output]);
                by_parse[parses.start] = frequency;
                if parses.len() > 1 {
                    contests.push(LossTerm::new(parses.clone(), parses.start, -frequency));
                }
            }
            contests.push(LossTerm::new(tableaux.rows(tableau), reference, tokens));
        }
        // Contests of like size share a block, so that few lanes idle.
        contests.sort_by_key(LossTerm::size);

        let is_convex = contests.len() == chosen.len();
        let width = tableaux.constraints().len();
        let stride = if may_sample && is_convex { sample_stride(&contests, width) } else { 1 };
        let long = contests.split_off(contests.partition_point(|it| it.size() < LONG));
        let parts = LANES * long.len();
        contests.splice(..0, long.into_iter().flat_map(LossTerm::parts));
        let runs = contests.chunks_exact_mut(LANES * stride).skip(parts.div_ceil(LANES * stride));
        runs.filter(|_| stride > 1).for_each(lead_with_heaviest);
        let frequencies = if has_hidden_structure { by_parse } else { by_output };
        Self { contests, frequencies, stride }
    }

    pub fn sampled_tokens(&self) -> f64 {
        self.contests.chunks(LANES).step_by(self.stride).flatten().map(|it| it.tokens).sum()
    }

    /// Of those above 0.
    pub fn least_frequency(&self) -> f64 {
        let lesser = |least: f64, it: f64| if it > 0.0 && it < least { it } else { least };
        let ((most, rest), none) = (self.frequencies.as_chunks(), Lanes::splat(f64::INFINITY));
        let least = most.iter().fold(none, |least, &more| least.zip(Lanes(more), lesser));
        least.0.iter().chain(rest).copied().fold(f64::INFINITY, lesser)
    }
}

/// The sum of some numbers, and the place of the first that none exceeds.
#[inline(always)]
fn total_and_greatest(numbers: &[f64]) -> (f64, usize) {
    let (mut total, mut most, mut greatest) = (0.0, 0.0, 0);
    for (place, &number) in numbers.iter().enumerate() {
        total += number;
        greatest = select_unpredictable(number > most, place, greatest);
        most = if number > most { number } else { most };
    }
    (total, greatest)
}

/// A stride that leaves enough contests and rivals for each constraint, or 1 for no sample.
fn sample_stride(contests: &[LossTerm], width: usize) -> usize {
    let rivals: usize = contests.iter().map(|contest| contest.size() - 1).sum();
    let stride = (contests.len() / (4 * width + 64)).min(rivals / (64 * width + 256));
    if stride >= 4 { stride.min(16) } else { 1 }
}

/// Gives a run's first block, which the sample takes, each lane's contest with the most tokens.
/// Tokens are usually skewed, and such a sample then tells several times as much.
fn lead_with_heaviest(run: &mut [LossTerm]) {
    for lane in 0..LANES {
        let (size, mut heaviest, mut most) = (run[lane].size(), lane, 0.0);
        for (at, contest) in run.iter().enumerate().skip(lane).step_by(LANES) {
            let is_heavier = (contest.tokens > most) & (contest.size() == size);
            (heaviest, most) =
                select_unpredictable(is_heavier, (at, contest.tokens), (heaviest, most));
        }
        run.swap(lane, heaviest);
    }
}
