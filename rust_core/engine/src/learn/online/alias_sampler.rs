//! Drawing by frequency with Walker's alias method. The one in `rand_distr` takes two random
//! numbers and an unpredictable branch, which is a quarter of a trial on a small grammar.

use std::hint::select_unpredictable;

use rand::Rng;

use crate::random::Random;

/// Equally likely slots. Each gives its own number below a threshold, and its alias above.
pub struct AliasSampler(Vec<(u64, usize)>);

impl AliasSampler {
    /// `odds` are positive, and there is at least one.
    pub fn new(odds: &[f64]) -> Self {
        let total: f64 = odds.iter().sum();
        let mut fills: Vec<f64> = odds.iter().map(|odd| odd / total * odds.len() as f64).collect();
        let mut slots: Vec<_> = (0..odds.len()).map(|own| (u64::MAX, own)).collect();
        let (mut short, mut full): (Vec<_>, Vec<_>) =
            (0..odds.len()).partition(|&i| fills[i] < 1.0);
        while let (Some(taker), Some(&giver)) = (short.pop(), full.last()) {
            slots[taker] = ((fills[taker] * u64::MAX as f64) as u64, giver);
            fills[giver] -= 1.0 - fills[taker];
            if fills[giver] < 1.0 {
                short.extend(full.pop());
            }
        }
        Self(slots)
    }

    #[inline(always)]
    pub fn draw(&self, random: &mut Random) -> usize {
        let lot = u128::from(random.next_u64()) * self.0.len() as u128;
        let (own, rest) = ((lot >> 64) as usize, lot as u64);
        let (threshold, alias) = self.0[own];
        select_unpredictable(rest < threshold, own, alias)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn draws_follow_the_odds() {
        let odds = [5.0, 0.25, 1.0, 12.0, 1e-30, 1.75];
        let (sampler, mut random) = (AliasSampler::new(&odds), crate::random::stream(1, 0));
        let mut counts = [0.0; 6];
        (0..200_000).for_each(|_| counts[sampler.draw(&mut random)] += 1.0);
        for (count, odd) in counts.iter().zip(odds) {
            let expected = odd * 10_000.0;
            assert!((count - expected).abs() < 4.0 * expected.sqrt(), "{count} for {expected}");
        }
    }
}
