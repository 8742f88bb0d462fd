//! Drawing counts, in time that does not grow with the number of tokens.

use rand::seq::index;
use rand_distr::{Binomial, Distribution};

use crate::random::Random;

fn binomial(trials: u64, chance: f64, random: &mut Random) -> u64 {
    Binomial::new(trials, chance.min(1.0)).map_or(0, |binomial| binomial.sample(random))
}

/// Each outcome's share of itself and all later ones, for [`multinomial`].
pub fn hazards(odds: &[f64]) -> Vec<f64> {
    let (mut hazards, mut rest) = (odds.to_vec(), 0.0);
    for hazard in hazards.iter_mut().rev().filter(|odds| **odds > 0.0) {
        rest += *hazard;
        *hazard /= rest;
    }
    hazards
}

pub fn multinomial<'a>(
    mut trials: u64,
    hazards: &'a [f64],
    random: &'a mut Random,
) -> impl Iterator<Item = f64> + 'a {
    hazards.iter().map(move |&hazard| {
        let drawn = if trials == 0 { 0 } else { binomial(trials, hazard, random) };
        trials -= drawn;
        drawn as f64
    })
}

/// Takes `wanted` units out of `left`, without replacement. A coin for each comes close to that
/// number, and the few that are over or short are then picked one by one.
pub fn take(left: &mut [u64], wanted: u64, random: &mut Random) -> Vec<u64> {
    let chance = wanted as f64 / left.iter().sum::<u64>() as f64;
    let mut taken: Vec<u64> = left.iter().map(|&count| binomial(count, chance, random)).collect();
    left.iter_mut().zip(&taken).for_each(|(left, taken)| *left -= taken);
    match taken.iter().sum::<u64>() {
        got if got > wanted => shift(&mut taken, left, got - wanted, random),
        got => shift(left, &mut taken, wanted - got, random),
    }
    taken
}

fn shift(from: &mut [u64], to: &mut [u64], count: u64, random: &mut Random) {
    let total = from.iter().sum::<u64>() as usize;
    let mut chosen = index::sample(random, total, count as usize).into_vec();
    chosen.sort_unstable();
    let (mut chosen, mut end) = (chosen.into_iter().peekable(), 0);
    for (from, to) in from.iter_mut().zip(to) {
        end += *from as usize;
        while chosen.next_if(|&unit| unit < end).is_some() {
            (*from, *to) = (*from - 1, *to + 1);
        }
    }
}
