//! T-orders (Anttila & Andrus 2006): which mappings entail which others, in every language.

use super::Typology;
use crate::bits::members;
use crate::frameworks::masks::Mask;
use crate::{Control, Result};

const MAX_CONTENDERS: usize = 20_000;
const MAX_IMPLICATIONS: usize = 200_000;
const BITS: usize = Mask::BITS as usize;

/// Pairs of contenders such that wherever the first wins, so does the second. Contenders that win
/// in every language are left out. None if the pairs are too many to list.
pub fn t_order(typology: &Typology, control: &Control) -> Result<Option<Vec<(usize, usize)>>> {
    let fields = &typology.contenders.of_tableau;
    let is_open = |tableau: &usize| fields.get(*tableau).len() > 1;
    let open: Vec<usize> = (0..fields.len()).filter(is_open).collect();
    let count = typology.contenders.parses.len();
    if count > MAX_CONTENDERS {
        return Ok(None);
    }
    let words = count.div_ceil(BITS);
    let (mut companions, mut present) = (vec![Mask::MAX; count * words], vec![0; words]);
    for language in 0..typology.count {
        if language % 64 == 0 {
            control.check("finding implications", language, Some(typology.count))?;
        }
        let winners = open.iter().map(|&tableau| typology.language(language)[tableau] as usize);
        present.fill(0);
        winners.clone().for_each(|winner| present[winner / BITS] |= 1 << (winner % BITS));
        for winner in winners {
            for (always, now) in companions[winner * words..][..words].iter_mut().zip(&present) {
                *always &= now;
            }
        }
    }
    let implied = |premise: usize| {
        let sets = companions[premise * words..][..words].iter().enumerate();
        sets.flat_map(move |(word, &set)| members(set).map(move |bit| (premise, word * BITS + bit)))
    };
    let pairs = open.iter().flat_map(|&tableau| fields.get(tableau)).flat_map(implied);
    let pairs: Vec<_> = pairs.filter(|(a, b)| a != b).take(MAX_IMPLICATIONS + 1).collect();
    Ok((pairs.len() <= MAX_IMPLICATIONS).then_some(pairs))
}
