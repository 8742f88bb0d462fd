//! Observed tableaux, merged and packed once, for any number of fits.

mod recount;

use faer::Mat;
pub(super) use recount::Tally;

use super::column_stats::{Column, ColumnStats, SUMS_PER_COLUMN, add_up};
use super::curvature::{Covariances, Products, Variances};
use super::kernels::{Expectations, Pass};
use super::lattices::Lattices;
use super::loss_terms::{LossTerm, LossTerms};
use super::rare::LocalCovariances;
use super::strips::{Chunk, Mark};
use super::structure::Structure;
use super::transpose::Transpose;
use super::{MAX_DENSE, merge, rare};
use crate::grammar::Evidence;
use crate::optimize::Hessian;
use crate::products::first_cell;
use crate::simd::{self, LANES, dispatch};
use crate::tableau::Tableaux;
use crate::{Control, Result, invalid, parallel, too_large};

/// About 50 µs of work for a pass, which is what waking a thread can cost.
const MARKS_PER_CHUNK: usize = 50_000;
/// Each piece of a pass has sums of its own, which for a Hessian are large.
const MAX_PIECES: usize = 64;
const MAX_HESSIAN_PIECES: usize = 8;
/// A rough Hessian samples the rivals that have less than this share of their contest's rivals.
const IMPROBABLE: f64 = 0.06;
/// With hidden structure it leaves out those under this share, which shrinks as the fit nears
/// perfection.
const REMOTE: f64 = 1e-4;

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

/// All blocks, or every so many, with the part of their loss that is linear.
#[derive(Clone, Debug)]
pub struct Share {
    pub stride: usize,
    /// Its part of all the tokens.
    pub part: f64,
    observed: Vec<f64>,
    offsets: f64,
    /// A sample of the lattices, which counts for them all.
    lattices: Option<Lattices>,
}

#[derive(Clone, Debug)]
pub struct Packed {
    chunks: Chunks,
    structure: Option<Structure>,
    /// In the order of the lanes.
    contests: Vec<LossTerm>,
    /// Whether rows are long and their strips mostly zeros; and so much so that products are
    /// quicker a candidate at a time, even if none is left out.
    is_sparse: bool,
    is_very_sparse: bool,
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

/// Does some work on a pass, whichever type its marks have.
macro_rules! with_pass {
    ($data:expr, $share:expr, $all:expr, |$pass:ident| $work:expr) => {{
        let common = $data.structure.as_ref().map(|it| &it.blocks.common[..]);
        let picked = Vec::from_iter(common.into_iter().flatten().map(|&k| $all[k]));
        let (weights, rare_weights) = common.map_or(($all, &[][..]), |_| (&picked[..], $all));
        let (stride, common) = ($share.stride, common.unwrap_or_default());
        match &$data.chunks {
            Chunks::Bytes(chunks) => {
                let $pass = Pass { chunks, stride, weights, rare_weights, common };
                $work
            }
            Chunks::Floats(chunks) => {
                let $pass = Pass { chunks, stride, weights, rare_weights, common };
                $work
            }
        }
    }};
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
        let tokens = simd::sum(&by_output) + lattices.frequencies().sum::<f64>();
        if tokens <= 0.0 {
            return Err(invalid!(
                "there are no observations to fit: no candidate has a frequency above 0"
            ));
        }
        let chosen = merge::to_fit(tableaux, &mut by_output)?;
        let structure = lattices.is_empty().then(|| Structure::find(tableaux, &chosen)).flatten();
        let blocks = structure.as_ref().map(|it| &*it.blocks);
        let may_sample = lattices.is_empty() && blocks.is_none();
        let terms = LossTerms::new(tableaux, &chosen, by_output, may_sample);
        let packer = Packer { tableaux, terms: &terms, structure: structure.as_ref() };
        let (chunks, [whole, sample]) = if tableaux.has_small_whole_marks() {
            packer.pack(control).map(|(chunks, sums)| (Chunks::Bytes(chunks), sums))?
        } else {
            packer.pack(control).map(|(chunks, sums)| (Chunks::Floats(chunks), sums))?
        };
        let column = |&[_, size, square, fingerprint]: &[f64; SUMS_PER_COLUMN]| Column {
            scale: if square > 0.0 { square / size } else { 0.0 },
            fingerprint,
        };
        let mut columns: Vec<_> = whole.as_chunks().0.iter().map(column).collect();
        lattices.add_column_stats(&mut columns, control)?;
        let (rows, strips) = chunks.size();
        // This is the number of marks where all are 1, and near it otherwise.
        let count =
            |sums: &[f64; SUMS_PER_COLUMN]| sums[1] * (sums[1] / sums[2].max(f64::MIN_POSITIVE));
        let is_common = |&k: &usize| blocks.is_none_or(|it| it.place(k).is_err());
        let common = (0..columns.len()).filter(is_common);
        let marks: f64 = common.map(|k| count(&whole.as_chunks().0[k])).sum();
        let (stride, least) = (terms.stride, terms.least_frequency().min(tokens));
        let is_sparse = strips > 16 * rows && marks < 0.4 * (LANES * strips) as f64;
        let width = blocks.map_or(columns.len(), |it| it.common.len()) as f64;
        let (own, scanned) = (marks / (LANES * rows) as f64, strips as f64 / rows as f64);
        Ok(Self {
            is_sparse,
            is_very_sparse: is_sparse && 40.0 * scanned + 24.0 * own * own < width * width,
            chunks,
            structure,
            columns,
            whole: Share::new(1, 1.0, &whole),
            sample: match Lattices::sample(evidence, tableaux.constraints().len(), per_input) {
                None if stride == 1 => None,
                None => Some(Share::new(stride, terms.sampled_tokens() / tokens, &sample)),
                lattices => Some(Share { lattices, ..Share::new(1, 1.0, &whole) }),
            },
            tokens,
            least_frequency: lattices.frequencies().fold(least, f64::min),
            has_hidden_structure: terms.contests.iter().any(|contest| contest.tokens < 0.0)
                || lattices.have_hidden_structure(),
            lattices,
            contests: terms.contests,
        })
    }

    /// Rows and strips: the work of one pass.
    pub fn size(&self) -> (usize, usize) {
        self.chunks.size()
    }

    /// The constraints in the block-diagonal part of a Hessian.
    pub fn indexed(&self) -> &[usize] {
        let blocked = self.structure.as_ref().filter(|it| it.is_block_diagonal);
        blocked.map_or(&[], |it| &it.blocks.local)
    }

    /// How many constraints the dense part of a Hessian has.
    pub fn dense_width(&self) -> usize {
        self.columns.len() - self.indexed().len()
    }

    /// Roughly the nanoseconds that a step of Newton's method takes, if it needs no new Hessian.
    pub fn work_of_step(&self) -> f64 {
        let ((rows, strips), width) = (self.size(), self.dense_width() as f64);
        let indexed = self.indexed().len() as f64;
        (2 * strips + 20 * rows + 10 * self.lattices.arc_count()) as f64
            + width * width * (5.0 + width / 30.0)
            + indexed * (80.0 + width * width / 20.0)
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

    pub fn hessian(&self, share: &Share, weights: &[f64], control: &Control) -> Result<Hessian> {
        let products = match self.is_very_sparse {
            true => Products::Sparse { cutoff: 0.0 },
            false => Products::Dense { cutoff: 0.0 },
        };
        self.covariances(products, share, weights, control)
    }

    /// The Hessian with less care for improbable rivals, if that saves time.
    pub fn rough_hessian(
        &self,
        share: &Share,
        weights: &[f64],
        loss: f64,
        control: &Control,
    ) -> Result<Option<Hessian>> {
        if let Some(sample) = self.sample.as_ref().filter(|it| it.lattices.is_some()) {
            return self.hessian(sample, weights, control).map(Some);
        }
        let products = match (self.is_sparse, self.has_hidden_structure) {
            // The dense part must agree with the blocks, which take most of it away again.
            _ if self.structure.is_some() => return Ok(None),
            (true, false) if self.can_spare_rivals() => Products::Sparse { cutoff: IMPROBABLE },
            // Here it is a difference of covariances, which is about as small as the loss.
            (false, true) if self.lattices.is_empty() => {
                Products::Dense { cutoff: REMOTE * (10.0 * loss / self.tokens).clamp(0.0, 1.0) }
            }
            _ => return Ok(None),
        };
        self.covariances(products, share, weights, control).map(Some)
    }

    /// Whether a rough Hessian would keep enough rivals for each constraint to be near the truth.
    fn can_spare_rivals(&self) -> bool {
        let kept =
            self.contests.iter().map(|contest| IMPROBABLE.recip().min(contest.size() as f64));
        kept.sum::<f64>() >= 4.0 * self.columns.len() as f64
    }

    fn covariances(
        &self,
        products: Products,
        share: &Share,
        weights: &[f64],
        control: &Control,
    ) -> Result<Hessian> {
        if self.dense_width() > MAX_DENSE {
            return Err(too_large!("this needs a Hessian, which takes {MAX_DENSE} constraints"));
        }
        let triangle = self.sum(Quantity::Covariances(products), share, weights, control)?;
        let cell = |i: usize, j: usize| triangle[first_cell(i.max(j)) + i.min(j)];
        let local = self.structure.as_ref().map(|Structure { blocks, .. }| {
            with_pass!(self, share, weights, |pass| dispatch(LocalCovariances(pass, blocks)))
        });
        Ok(Hessian { dense: Mat::from_fn(self.dense_width(), self.dense_width(), cell), local })
    }

    fn sum(
        &self,
        of: Quantity,
        share: &Share,
        weights: &[f64],
        control: &Control,
    ) -> Result<Vec<f64>> {
        let listed = with_pass!(self, share, weights, |pass| of.sum(pass, control));
        let lattices = share.lattices.as_ref().unwrap_or(&self.lattices);
        let summed = match of {
            _ if lattices.is_empty() => return listed,
            Quantity::Expectations => lattices.expectations(weights, control),
            Quantity::Variances => lattices.variances(weights, control),
            _ => lattices.covariances(weights, control),
        };
        Ok(add_up([listed?, summed?]))
    }
}

impl Share {
    fn new(stride: usize, part: f64, stats: &[f64]) -> Self {
        let (columns, offsets) = stats.as_chunks::<SUMS_PER_COLUMN>();
        Self {
            stride,
            part,
            observed: columns.iter().map(|sums| sums[0]).collect(),
            offsets: offsets[0],
            lattices: None,
        }
    }

    pub fn is_whole(&self) -> bool {
        self.stride == 1 && self.lattices.is_none()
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
        let most = match self {
            Self::Covariances(_) => MAX_HESSIAN_PIECES,
            _ => MAX_PIECES,
        };
        // A sample of so many chunks is the work of one.
        let per_piece = count.div_ceil(most).max(pass.stride);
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

/// Of all blocks, and of the sample.
type ColumnSums = [Vec<f64>; 2];

struct Packer<'a> {
    tableaux: &'a Tableaux,
    terms: &'a LossTerms,
    structure: Option<&'a Structure>,
}

impl Packer<'_> {
    fn pack<M: Mark>(&self, control: &Control) -> Result<(Vec<Chunk<M>>, ColumnSums)> {
        let (tableaux, runs) = (self.tableaux, self.terms_by_chunk());
        let blocks = self.structure.map(|it| &*it.blocks);
        let (LossTerms { frequencies, stride, .. }, width) =
            (self.terms, blocks.map_or(tableaux.constraints().len(), |it| it.common.len()));
        let has_multiplicities =
            tableaux.multiplicities().iter().fold(false, |any, &count| any | (count != 1.0));
        let packed = parallel::map(runs.len(), |number| {
            control.check("packing", number, Some(runs.len()))?;
            let contests = runs[number];
            let mut chunk =
                dispatch(Transpose::<M>::new(tableaux, contests, blocks, has_multiplicities));
            let stats = |stride| {
                let blocks = (0..chunk.tokens.len()).step_by(stride);
                dispatch(ColumnStats {
                    chunk: &chunk,
                    number,
                    contests,
                    frequencies,
                    width,
                    blocks,
                })
            };
            let sample = if *stride > 1 { stats(*stride) } else { Vec::new() };
            let mut whole = stats(1);
            if let Some(structure @ Structure { blocks, .. }) = self.structure {
                let common = std::mem::replace(
                    &mut whole,
                    vec![0.0; SUMS_PER_COLUMN * blocks.places.len() + 1],
                );
                let ((all, offsets), common) = (whole.as_chunks_mut(), common.as_chunks());
                blocks.common.iter().zip(common.0).for_each(|(&k, sums)| all[k] = *sums);
                offsets.copy_from_slice(common.1);
                rare::list(&mut chunk, tableaux, contests, (structure, frequencies), all);
            }
            Ok((chunk, (whole, sample)))
        })?;
        let (chunks, (whole, sample)): (_, (Vec<_>, Vec<_>)) = packed.into_iter().unzip();
        Ok((chunks, [add_up(whole), add_up(sample)]))
    }

    /// The contests in runs of about equal work, each a whole number of strides.
    fn terms_by_chunk(&self) -> Vec<&[LossTerm]> {
        let (tableaux, LossTerms { contests, stride, .. }) = (self.tableaux, self.terms);
        let per_parse = 2 + tableaux.mark_count() / tableaux.parse_count().max(1);
        let enough = MARKS_PER_CHUNK.max(50 * tableaux.constraints().len());
        let (mut runs, mut start, mut end, mut work) = (Vec::new(), 0, 0, 0);
        for run in contests.chunks(LANES * stride) {
            if work >= enough {
                runs.push(&contests[start..end]);
                (start, work) = (end, 0);
            }
            work += run.iter().map(|contest| contest.size() * per_parse).sum::<usize>();
            end += run.len();
        }
        runs.push(&contests[start..]);
        runs
    }
}
