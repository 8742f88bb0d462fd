//! The marks that a position gets whatever precedes it. Their cost guides a search for the best path.

use super::bank::bits;
use super::{Constraints, State};
use crate::segments::{Pair, Symbol};

/// For one bank: the symbol that it reads of some pair, and the rules that need nothing to its left.
pub type SureRules = (Symbol, u64);

impl Constraints {
    /// Whether some constraint's marks are negative, so that a path can get cheaper as it goes on.
    pub fn has_rewards(&self) -> bool {
        self.mark_values.iter().any(|scale| scale.sign < 0.0)
    }

    /// By bank.
    pub fn sure_rules(&self, pair: Pair) -> impl Iterator<Item = SureRules> {
        self.banks.iter().map(move |bank| bank.sure_rules(pair))
    }

    /// At most the penalty of the pair that has these `rules`, given any states behind it.
    #[inline(always)]
    pub fn least_penalty(
        &self,
        rules: &[SureRules],
        behind: Option<&[State]>,
        weights: &[f64],
    ) -> f64 {
        // Several rules of one constraint give one mark. Constraints that share a bit only lower
        // the bound.
        let (mut penalty, mut seen) = (0.0, 0_u64);
        for (at, (bank, &(symbol, sure))) in self.banks.iter().zip(rules).enumerate() {
            let matched = match behind {
                Some(states) => bank.backward.matched(bank.backward.next(states[at], symbol)),
                None => bank.backward.always_matched_after(symbol),
            };
            for rule in bits(sure & matched) {
                let constraint = bank.constraints[rule];
                let bit = 1 << (constraint % 64);
                let is_plain =
                    constraint < self.width && self.mark_values[constraint].distance.is_none();
                if is_plain && seen & bit == 0 {
                    penalty += weights[constraint];
                }
                seen |= bit;
            }
        }
        penalty
    }
}
