//! When one candidate is sure to beat another, as far as the grammar is known.

use crate::frameworks::{Decision, Framework, Link};

/// Noise reverses a difference of so many standard deviations once in 10⁹ evaluations.
const DEVIATIONS: f64 = 6.0;
/// Penalties this close, relative to their size, may differ only by rounding.
pub(super) const ROUNDING: f64 = 1e-11;

/// A partial order on rows of marks. Adding the same marks to two rows never changes how they
/// compare, so a part of a path that is beaten can be dropped at once (Riggle 2004).
#[derive(Clone, Debug, PartialEq)]
pub enum Order {
    /// Under every ranking and all positive weights: simple harmonic bounding.
    Bounding,
    /// By ranking values. Constraints of equal value pool their marks, or come in any order.
    Strata { values: Vec<f64>, are_pooled: bool },
    /// By weights. The margin must exceed `noise` × the length of the difference in marks.
    Weights { weights: Vec<f64>, noise: f64 },
}

/// Weights under which no winner costs more than `slack` × the cost of any other candidate.
#[derive(Debug)]
pub struct Pruning {
    pub(super) weights: Vec<f64>,
    pub(super) slack: f64,
}

impl Order {
    /// `None` for MaxEnt, in which every candidate has a chance.
    pub fn of(framework: &Framework, values: &[f64]) -> Option<Self> {
        let (is_noisy, link) = (framework.noise > 0.0, framework.link);
        let highest = values.iter().copied().fold(f64::MIN, f64::max);
        let weight = |&value: &f64| match link {
            Link::Exponential => (value - highest).exp(),
            _ => link.floor().map_or(value, |floor| value.max(floor)),
        };
        Some(match (framework.decision, link) {
            (Decision::Odds, _) => return None,
            (Decision::Ranking, _) | (_, Link::AtLeastOne | Link::Exponential) if is_noisy => {
                Self::Bounding
            }
            (Decision::Weighting, _) => Self::Weights {
                weights: values.iter().map(weight).collect(),
                noise: DEVIATIONS * framework.noise,
            },
            (decision, _) => {
                Self::Strata { values: values.to_vec(), are_pooled: decision == Decision::Ranking }
            }
        })
    }

    /// For paths of up to `length` arcs. `None` if the order leaves too much open.
    pub fn pruning(&self, length: usize) -> Option<Pruning> {
        match self {
            Self::Weights { weights, noise: 0.0 } if weights.iter().all(|&it| it >= 0.0) => {
                Some(Pruning { weights: weights.clone(), slack: 1.0 + ROUNDING })
            }
            Self::Strata { values, are_pooled } => {
                // No stratum has more marks: a position has at most two for each unit of distance.
                let most = 2.0 * (length * length * values.len()) as f64;
                let mut levels = values.clone();
                levels.sort_by(|a, b| b.total_cmp(a));
                levels.dedup();
                let weight = |value: &f64| {
                    let depth = levels.partition_point(|level| level > value) as f64;
                    // The lowest strata of a very long ranking get no weight, and prune nothing.
                    Some((900.0 - depth * (16.0 * most).log2().ceil()).exp2())
                        .filter(|weight| weight.is_normal())
                        .unwrap_or(0.0)
                };
                let has_one_winner = *are_pooled || levels.len() == values.len();
                let slack = if has_one_winner { 1.0 + ROUNDING } else { most };
                Some(Pruning { weights: values.iter().map(weight).collect(), slack })
            }
            _ => None,
        }
    }
}
