//! Parses that no constraint tells apart, as the winners of different languages.

use super::{Contenders, Typology, capped, too_many};
use crate::Result;
use crate::tableau::Tableaux;

impl Typology {
    /// Gives each of the parses that tie a language of its own, as OTSoft counts them. They share
    /// the grammar, and divide its volume by their multiplicities.
    pub fn split_ties(self, tableaux: &Tableaux, limit: usize) -> Result<Self> {
        // By contender as it was: the new contenders that it becomes, with their shares.
        let (mut contenders, mut heirs) = (Contenders::default(), Vec::new());
        let size =
            |parses: &[usize]| parses.iter().map(|&p| tableaux.multiplicities()[p]).sum::<f64>();
        for tableau in 0..tableaux.len() {
            for twins in &self.contenders.parses[self.contenders.of_tableau.get(tableau)] {
                let heir = |parses: &[usize]| {
                    contenders.parses.push(parses.to_vec());
                    (contenders.parses.len() as u32 - 1, size(parses) / size(twins))
                };
                heirs.push(Vec::from_iter(twins.chunks(1).map(heir)));
                if twins.len() > 1 {
                    contenders.ties.push(twins.clone());
                }
            }
            contenders.of_tableau.push(contenders.parses.len());
        }
        if contenders.ties.is_empty() {
            return Ok(self);
        }
        let options =
            |language| self.language(language).iter().map(|&winner| &heirs[winner as usize]);
        let variants = |language| options(language).map(Vec::len).fold(1, usize::saturating_mul);
        let count = (0..self.count).map(variants).fold(0, usize::saturating_add);
        if count > capped(limit, tableaux) {
            return Err(too_many(capped(limit, tableaux)));
        }
        let volumes = self.volumes.as_ref().map(|_| Vec::with_capacity(count));
        let mut split = Self { contenders, count, volumes, ..Self::default() };
        for language in 0..self.count {
            for mut variant in 0..variants(language) {
                let mut volume = self.volumes.as_ref().map_or(0.0, |volumes| volumes[language]);
                split.winners.extend(options(language).map(|heirs| {
                    if let [(only, _)] = heirs[..] {
                        return only;
                    }
                    let (heir, share) = heirs[variant % heirs.len()];
                    variant /= heirs.len();
                    volume *= share;
                    heir
                }));
                split.grammars.extend(self.grammar(language));
                split.volumes.iter_mut().for_each(|volumes| volumes.push(volume));
            }
        }
        Ok(split)
    }
}
