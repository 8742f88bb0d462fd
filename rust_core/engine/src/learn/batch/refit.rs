//! The same tableaux fitted many times over, with other frequencies, from a good start.

use super::lattices::Lattices;
use super::loss::Loss;
use super::packed::Tally;
use super::prior::Prior;
use super::{Covariance, MAX_DENSE, Packed, Settings};
use crate::grammar::Evidence;
use crate::optimize::{self, Method, Problem, Stop};
use crate::tableau::Tableaux;
use crate::{Control, Result, too_large};

/// What all the refits share.
pub struct Refits<'a> {
    settings: &'a Settings,
    packed: Packed,
    tally: Tally,
    /// How many of the outputs are in tableaux. Those that were heard in lattices follow.
    listed: usize,
    evidence: &'a [Evidence],
    prior: Prior,
    problem: Problem,
    method: Method,
    /// Whether every weight that is fitted has a prior, which makes it finite and determined.
    is_settled: bool,
    /// What the tableaux would determine if every output were observed.
    design: Option<Covariance>,
}

impl<'a> Refits<'a> {
    /// No two of `tableaux` may be alike, and every output needs a frequency above 0.
    pub fn new(
        tableaux: &Tableaux,
        evidence: &'a [Evidence],
        settings: &'a Settings,
        control: &Control,
    ) -> Result<Self> {
        settings.check(tableaux)?;
        let packed = Packed::with_lattices(tableaux, evidence, false, control)?;
        let (prior, problem) = (settings.prior(), settings.problem(&packed).0);
        let mut pairs = prior.precisions.iter().zip(&problem.bounds);
        let is_settled = pairs.all(|(&precision, (low, high))| precision > 0.0 || low == high);
        if !is_settled && packed.dense_width() > MAX_DENSE {
            return Err(too_large!(
                "resampling more than {MAX_DENSE} constraints needs a prior (sigma) on each"
            ));
        }
        if !is_settled && !packed.lattices.suit_newton() {
            return Err(too_large!("resampling such large lattices needs a prior (sigma)"));
        }
        let listed = tableaux.output_count();
        let (method, tally) = (settings.method_for(&packed)?, Tally::new(tableaux, &packed));
        let mut refits = Self {
            settings,
            packed,
            tally,
            listed,
            evidence,
            prior,
            problem,
            method,
            is_settled,
            design: None,
        };
        if !is_settled {
            refits.design = refits.at_zero(&refits.packed, control)?;
        }
        Ok(refits)
    }

    pub fn has_hidden_structure(&self) -> bool {
        self.packed.has_hidden_structure
    }

    /// Whether no outcomes could determine a weight, unless a bound holds those it trades off with.
    pub fn trades_off(&self, k: usize) -> bool {
        self.design.as_ref().is_some_and(|design| !design.determines(k))
    }

    /// One for each thread.
    pub fn refitter(&self) -> Refitter<'_> {
        Refitter { shared: self, packed: self.packed.clone(), problem: self.problem.clone() }
    }

    /// At weights of 0 no candidate is improbable, so only what no outcome could decide is flat.
    fn at_zero(&self, packed: &Packed, control: &Control) -> Result<Option<Covariance>> {
        if packed.has_hidden_structure {
            return Ok(None);
        }
        let zeros = vec![0.0; packed.columns.len()];
        let lifted =
            |&(low, high): &(f64, f64)| (if low < high { f64::NEG_INFINITY } else { low }, high);
        let bounds: Vec<_> = self.problem.bounds.iter().map(lifted).collect();
        Covariance::within(&Loss::new(packed, &self.prior, control), &bounds, &zeros).map(Some)
    }
}

/// The lattices with other frequencies for their outputs, and without those that then have none.
pub fn with_frequencies(evidence: &[Evidence], frequencies: &[f64]) -> Vec<Evidence> {
    let (mut evidence, mut frequencies) = (evidence.to_vec(), frequencies.iter());
    for own in &mut evidence {
        own.heard.iter_mut().zip(&mut frequencies).for_each(|(heard, it)| heard.1 = *it);
        own.heard.retain(|heard| heard.1 > 0.0);
    }
    evidence.retain(|own| !own.heard.is_empty());
    evidence
}

pub struct Refitter<'a> {
    shared: &'a Refits<'a>,
    packed: Packed,
    problem: Problem,
}

pub struct Refit {
    pub weights: Vec<f64>,
    converged: bool,
    /// `None` where priors settle every weight.
    spread: Option<Covariance>,
}

impl Refitter<'_> {
    pub fn fit(&mut self, frequencies: &[f64], start: &[f64], control: &Control) -> Result<Refit> {
        let Refits { settings, prior, method, is_settled, .. } = self.shared;
        self.recount(frequencies);
        let data = &self.packed;
        self.problem.small_gain = settings.small_gain(data, &self.problem.scales);
        let loss = Loss::new(data, prior, control);
        let start: Vec<f64> = start.iter().map(|weight| weight / settings.temperature).collect();
        let minimum = optimize::minimize(&loss, &self.problem, *method, &start, control)?;
        let (x, bounds) = (minimum.point.x, &self.problem.bounds);
        let spread = (!is_settled).then(|| Covariance::within(&loss, bounds, &x));
        Ok(Refit {
            weights: x.iter().map(|x| x * settings.temperature).collect(),
            converged: minimum.stop == Stop::Converged,
            spread: spread.transpose()?,
        })
    }

    fn recount(&mut self, frequencies: &[f64]) {
        let (shared, packed) = (self.shared, &mut self.packed);
        let (listed, heard) = frequencies.split_at(shared.listed);
        shared.tally.recount(packed, listed);
        if !heard.is_empty() {
            let evidence = with_frequencies(shared.evidence, heard);
            packed.lattices = Lattices::new(&evidence, packed.columns.len(), false);
            packed.tokens += heard.iter().sum::<f64>();
            packed.least_frequency =
                packed.lattices.frequencies().fold(packed.least_frequency, f64::min);
        }
    }

    /// Whether any other start would have given the same probabilities to all the tableaux.
    pub fn is_unique(&self, refit: &Refit) -> bool {
        let is_full = match (&refit.spread, &self.shared.design) {
            (Some(spread), Some(design)) => spread.rank == design.rank,
            (spread, _) => spread.is_none(),
        };
        refit.converged && is_full && !self.packed.has_hidden_structure
    }

    /// The last fit's weights: ±∞ for those that grow without bound, and NaN for the undetermined.
    /// `is_complete` says that every tableau had tokens.
    pub fn estimates(
        &self,
        refit: Refit,
        is_complete: bool,
        control: &Control,
    ) -> Result<Vec<f64>> {
        let Refit { mut weights, converged, spread } = refit;
        let (shared, problem) = (self.shared, &self.problem);
        let is_fitted = |k: usize| problem.bounds[k].0 < problem.bounds[k].1;
        let is_flat = |k, spread: &Covariance| is_fitted(k) && !spread.determines(k);
        let flat = |k: &usize| spread.as_ref().is_some_and(|spread| is_flat(*k, spread));
        let flat: Vec<usize> = (0..weights.len()).filter(flat).collect();
        let own = (!is_complete && !flat.is_empty()).then(|| shared.at_zero(&self.packed, control));
        let own = own.transpose()?.flatten();
        let design = own.as_ref().or(shared.design.as_ref());
        for k in flat {
            let size = weights[k].abs() / shared.settings.temperature * problem.scales[k];
            let grows = size > 1.0 && !design.is_some_and(|design| is_flat(k, design));
            weights[k] = if grows { weights[k] * f64::INFINITY } else { f64::NAN };
        }
        for (k, assumption) in shared.settings.assumptions.iter().enumerate() {
            if assumption.fixed.is_none() && !(converged && is_fitted(k)) {
                weights[k] = f64::NAN;
            }
        }
        Ok(weights)
    }
}
