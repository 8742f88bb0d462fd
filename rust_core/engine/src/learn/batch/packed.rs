//! Observed tableaux, merged and packed once, for any number of fits.

mod recount;

use faer::Mat;
pub(super) use recount::Tally;

use super::curvature::{Covariances, Products, Variances};
use super::kernels::{Expectations, Pass};
use super::lattices::Lattices;
use super::merge;
use super::strips::{Chunk, Contest, Mark};
use super::survey::{SURVEYED, Survey};
use crate::grammar::Evidence;
use crate::simd::{LANES, dispatch};
use crate::tableau::Tableaux;
use crate::{Control, Result, invalid, parallel};

/// About 50 µs of work for a pass, which is what waking a thread can cost.
const MARKS_PER_CHUNK: usize = 50_000;
/// Each piece of a pass has sums of its own, which for a Hessian are large.
const MAX_PIECES: usize = 64;
const MAX_HESSIAN_PIECES: usize = 8;
/// A contest with this many parses is spread over all lanes, where it would leave others idle.
const LONG: usize = 256;
/// A rough Hessian samples the rivals that have less than this share of their contest's rivals.
const IMPROBABLE: f64 = 0.06;

#[derive(Clone, Debug)]
enum Chunks {
    Bytes(Vec<Chunk<i8>>),
    Floats(Vec<Chunk<f64>>),
}

impl Chunks {
    fn size(&self) -> (usize, usize) {
        let add = |sum: (usize, usize), size: (usize, usize)| (sum.0 + size.0, sum.1 + size.1);
        match self {
            Self::Bytes(chunks) => chunks.iter().map(Chunk::size).fold((0, 0), add),
            Self::Floats(chunks) => chunks.iter().map(Chunk::size).fold((0, 0), add),
        }
    }
}

/// What the data say of one constraint, relative to each tableau's reference candidate.
#[derive(Clone, Copy, Debug)]
pub struct Column {
    /// A typical difference in marks; 0 if there is none.
    pub scale: f64,
    /// Equal for constraints that make the same distinctions.
    pub fingerprint: f64,
}

/// All blocks, or a regular sample of them, with the part of their loss that is linear.
#[derive(Clone, Debug)]
pub struct Share {
    pub stride: usize,
    observed: Vec<f64>,
    offsets: f64,
}

#[derive(Clone, Debug)]
pub struct Packed {
    chunks: Chunks,
    /// In the order of the lanes.
    contests: Vec<Contest>,
    /// Whether rows are long and their strips mostly zeros.
    is_sparse: bool,
    pub whole: Share,
    /// For data so large that a sample tells much about the weights.
    pub sample: Option<Share>,
    pub columns: Vec<Column>,
    pub tokens: f64,
    /// The least frequency above 0, which sets the scale of what is negligible.
    pub least_frequency: f64,
    /// Whether some observed output has several parses, which makes the loss non-convex.
    pub has_hidden_structure: bool,
    pub(super) lattices: Lattices,
}

impl Packed {
    /// With `per_input`, each tableau's frequencies are first scaled to sum to 1.
    pub fn new(tableaux: &Tableaux, per_input: bool, control: &Control) -> Result<Self> {
        Self::with_lattices(tableaux, &[], per_input, control)
    }

    /// Also the inputs that have too many candidates for a tableau.
    pub fn with_lattices(
        tableaux: &Tableaux,
        evidence: &[Evidence],
        per_input: bool,
        control: &Control,
    ) -> Result<Self> {
        let lattices = Lattices::new(evidence, tableaux.constraints().len(), per_input);
        let mut by_output = tableaux.counted(per_input).into_owned();
        let tokens: f64 = by_output.iter().copied().chain(lattices.frequencies()).sum();
        if tokens <= 0.0 {
            return Err(invalid!(
                "there are no observations to fit: no candidate has a frequency above 0"
            ));
        }
        let distinct = merge::distinct(tableaux, &mut by_output, |_, _| ())?;
        let (mut contests, frequencies) = contests(tableaux, &distinct, by_output);
        // Contests of like size share a block, so that few lanes idle.
        contests.sort_by_key(|contest| contest.parses.len());

        let width = tableaux.constraints().len();
        let stride = if lattices.is_empty() { sample_stride(&contests, width) } else { 1 };
        let long = contests.split_off(contests.partition_point(|it| it.parses.len() < LONG));
        contests.splice(..0, long.into_iter().flat_map(Contest::parts));
        let packer = Packer { tableaux, contests: &contests, frequencies: &frequencies, stride };
        let (chunks, [whole, sample]) = if tableaux.has_small_whole_marks() {
            packer.pack(control).map(|(chunks, sums)| (Chunks::Bytes(chunks), sums))?
        } else {
            packer.pack(control).map(|(chunks, sums)| (Chunks::Floats(chunks), sums))?
        };
        let column = |&[_, size, square, fingerprint]: &[f64; SURVEYED]| Column {
            scale: if square > 0.0 { square / size } else { 0.0 },
            fingerprint,
        };
        let mut columns: Vec<_> = whole.as_chunks().0.iter().map(column).collect();
        lattices.survey(&mut columns, control)?;
        let observed = frequencies.iter().copied().filter(|&frequency| frequency > 0.0);
        let (rows, strips) = chunks.size();
        // This is the number of marks where all are 1, and near it otherwise.
        let count = |sums: &[f64; SURVEYED]| sums[1] * (sums[1] / sums[2].max(f64::MIN_POSITIVE));
        let marks: f64 = whole.as_chunks().0.iter().map(count).sum();
        Ok(Self {
            is_sparse: strips > 16 * rows && marks < 0.4 * (LANES * strips) as f64,
            chunks,
            columns,
            whole: Share::new(1, &whole),
            sample: (stride > 1).then(|| Share::new(stride, &sample)),
            tokens,
            least_frequency: observed.chain(lattices.frequencies()).fold(tokens, f64::min),
            has_hidden_structure: contests.iter().any(|contest| contest.tokens < 0.0)
                || lattices.have_hidden_structure(),
            lattices,
            contests,
        })
    }

    /// Rows and strips: the work of one pass.
    pub fn size(&self) -> (usize, usize) {
        self.chunks.size()
    }

    /// −log likelihood and its gradient.
    pub fn loss(
        &self,
        share: &Share,
        weights: &[f64],
        control: &Control,
    ) -> Result<(f64, Vec<f64>)> {
        let mut sums = self.sum(Quantity::Expectations, share, weights, control)?;
        let mut loss = sums.pop().unwrap_or(0.0) - share.offsets;
        for ((slope, observed), weight) in sums.iter_mut().zip(&share.observed).zip(weights) {
            loss += observed * weight;
            *slope = observed - *slope;
        }
        Ok((loss, sums))
    }

    pub fn diagonal(&self, share: &Share, weights: &[f64], control: &Control) -> Result<Vec<f64>> {
        let variances = self.sum(Quantity::Variances, share, weights, control)?;
        Ok(variances.into_iter().map(|variance| variance.max(0.0)).collect())
    }

    pub fn hessian(&self, share: &Share, weights: &[f64], control: &Control) -> Result<Mat<f64>> {
        let products =
            if self.is_sparse { Products::Sparse { cutoff: 0.0 } } else { Products::Dense };
        self.covariances(products, share, weights, control)
    }

    /// The Hessian with improbable rivals sampled, if that saves time.
    pub fn rough_hessian(
        &self,
        share: &Share,
        weights: &[f64],
        control: &Control,
    ) -> Result<Option<Mat<f64>>> {
        let products = Products::Sparse { cutoff: IMPROBABLE };
        let is_quicker = self.is_sparse && !self.has_hidden_structure;
        is_quicker.then(|| self.covariances(products, share, weights, control)).transpose()
    }

    fn covariances(
        &self,
        products: Products,
        share: &Share,
        weights: &[f64],
        control: &Control,
    ) -> Result<Mat<f64>> {
        let triangle = self.sum(Quantity::Covariances(products), share, weights, control)?;
        let cell = |i: usize, j: usize| triangle[i.max(j) * (i.max(j) + 1) / 2 + i.min(j)];
        Ok(Mat::from_fn(weights.len(), weights.len(), cell))
    }

    fn sum(
        &self,
        of: Quantity,
        share: &Share,
        weights: &[f64],
        control: &Control,
    ) -> Result<Vec<f64>> {
        let stride = share.stride;
        let listed = match &self.chunks {
            Chunks::Bytes(chunks) => of.sum(Pass { chunks, stride, weights }, control),
            Chunks::Floats(chunks) => of.sum(Pass { chunks, stride, weights }, control),
        };
        let summed = match of {
            _ if self.lattices.is_empty() => return listed,
            Quantity::Expectations => self.lattices.expectations(weights, control),
            Quantity::Variances => self.lattices.variances(weights, control),
            _ => self.lattices.covariances(weights, control),
        };
        Ok(add_up([listed?, summed?]))
    }
}

impl Share {
    fn new(stride: usize, survey: &[f64]) -> Self {
        let (columns, offsets) = survey.as_chunks::<SURVEYED>();
        Self { stride, observed: columns.iter().map(|sums| sums[0]).collect(), offsets: offsets[0] }
    }
}

#[derive(Clone, Copy)]
enum Quantity {
    Expectations,
    Variances,
    Covariances(Products),
}

impl Quantity {
    fn sum<M: Mark>(self, pass: Pass<M>, control: &Control) -> Result<Vec<f64>> {
        let count = pass.chunks.len();
        let per_piece = match self {
            Self::Covariances(_) => count.div_ceil(MAX_HESSIAN_PIECES),
            _ => count.div_ceil(MAX_PIECES).max(pass.stride.min(count.div_ceil(2))),
        };
        let pieces = parallel::map_ranges(count, per_piece, |piece| {
            control.check("fitting", 0, None)?;
            let pass = Pass { chunks: &pass.chunks[piece], ..pass };
            Ok(match self {
                Self::Expectations => dispatch(Expectations(pass)),
                Self::Variances => dispatch(Variances(pass)),
                Self::Covariances(products) => dispatch(Covariances(pass, products)),
            })
        })?;
        Ok(add_up(pieces))
    }
}

pub(super) fn add_up(pieces: impl IntoIterator<Item = Vec<f64>>) -> Vec<f64> {
    let add = |mut total: Vec<f64>, piece: Vec<f64>| {
        total.iter_mut().zip(piece).for_each(|(total, part)| *total += part);
        total
    };
    pieces.into_iter().reduce(add).unwrap_or_default()
}

/// The contests of some tableaux, and their frequencies by parse: an output's stands with its first.
fn contests(
    tableaux: &Tableaux,
    chosen: &[usize],
    by_output: Vec<f64>,
) -> (Vec<Contest>, Vec<f64>) {
    let mut contests = Vec::with_capacity(chosen.len());
    let mut by_parse = vec![0.0; tableaux.parse_count()];
    for &tableau in chosen {
        let parses = tableaux.rows(tableau);
        let mut contest = Contest::new(parses, 0.0);
        for output in tableaux.outputs(tableau).filter(|&output| by_output[output] > 0.0) {
            let (parses, frequency) = (tableaux.parses(output), by_output[output]);
            by_parse[parses.start] = frequency;
            contest.tokens += frequency;
            // Against the most frequent candidate, no large counts cancel in the gradient.
            if frequency > by_parse[contest.reference] {
                contest.reference = parses.start;
            }
            if parses.len() > 1 {
                contests.push(Contest::new(parses, -frequency));
            }
        }
        contests.push(contest);
    }
    (contests, by_parse)
}

/// A stride that leaves enough contests and rivals for each constraint, or 1 for no sample.
fn sample_stride(contests: &[Contest], width: usize) -> usize {
    let rivals: usize = contests.iter().map(|contest| contest.parses.len() - 1).sum();
    let is_convex = contests.iter().all(|contest| contest.tokens > 0.0);
    let stride = (contests.len() / (4 * width + 64)).min(rivals / (64 * width + 256));
    if is_convex && stride >= 4 { stride.min(16) } else { 1 }
}

/// Of all blocks, and of the sample.
type Surveys = [Vec<f64>; 2];

struct Packer<'a> {
    tableaux: &'a Tableaux,
    contests: &'a [Contest],
    frequencies: &'a [f64],
    stride: usize,
}

impl Packer<'_> {
    fn pack<M: Mark>(&self, control: &Control) -> Result<(Vec<Chunk<M>>, Surveys)> {
        let shares = self.shares();
        let packed = parallel::map(shares.len(), |index| {
            control.check("packing", index, Some(shares.len()))?;
            let (contests, frequencies) = (shares[index], self.frequencies);
            let chunk = Chunk::<M>::pack(self.tableaux, contests);
            let width = self.tableaux.constraints().len();
            let survey = |stride| {
                let blocks = (0..chunk.tokens.len()).step_by(stride);
                dispatch(Survey { chunk: &chunk, contests, frequencies, width, blocks })
            };
            let sample = if self.stride > 1 { survey(self.stride) } else { Vec::new() };
            let surveys = (survey(1), sample);
            Ok((chunk, surveys))
        })?;
        let (chunks, (whole, sample)): (_, (Vec<_>, Vec<_>)) = packed.into_iter().unzip();
        Ok((chunks, [add_up(whole), add_up(sample)]))
    }

    /// The contests in runs of about equal work, each a whole number of strides.
    fn shares(&self) -> Vec<&[Contest]> {
        let tableaux = self.tableaux;
        let per_parse = 2 + tableaux.mark_count() / tableaux.parse_count().max(1);
        let enough = MARKS_PER_CHUNK.max(50 * tableaux.constraints().len());
        let (mut shares, mut start, mut end, mut work) = (Vec::new(), 0, 0, 0);
        for run in self.contests.chunks(LANES * self.stride) {
            if work >= enough {
                shares.push(&self.contests[start..end]);
                (start, work) = (end, 0);
            }
            work += run.iter().map(|contest| contest.parses.len() * per_parse).sum::<usize>();
            end += run.len();
        }
        shares.push(&self.contests[start..]);
        shares
    }
}
