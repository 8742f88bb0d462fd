//! Random numbers that repeat from a seed, on any machine and with any number of threads.

use rand::{RngExt, SeedableRng};
use sha2::{Digest, Sha256};

/// Learners draw several numbers in a trial of a few nanoseconds, so the generator's speed shows.
pub type Random = rand::rngs::Xoshiro256PlusPlus;

/// One of a seed's independent streams. Give each run or replicate its own.
pub fn stream(seed: u64, number: u64) -> Random {
    let digest = Sha256::new().chain_update(seed.to_le_bytes()).chain_update(number.to_le_bytes());
    Random::from_seed(digest.finalize().into())
}

/// A position, by its odds, unless they are all 0.
pub fn pick(odds: &[f64], random: &mut Random) -> Option<usize> {
    let mut lot = random.random::<f64>() * odds.iter().sum::<f64>();
    let passes = |odd: &f64| {
        lot -= odd;
        lot < 0.0
    };
    odds.iter().position(passes).or_else(|| odds.iter().rposition(|&odd| odd > 0.0))
}
