//! The search for languages: choose a winner for one input, strike out the contenders that this
//! rules out elsewhere, and go on to the next input that still has a choice. No branch is a dead end.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use super::{Contenders, Typology, too_many};
use crate::tableau::Marks;
use crate::{Control, Result, parallel};

/// Enough subtrees to keep threads busy, whatever their number.
const SUBTREES: usize = 200;
/// Steps of counting rankings that all languages may take together, and that any one may.
pub(super) const ALL_VOLUME_STEPS: usize = 20_000_000;
pub(super) const VOLUME_STEPS: usize = 1_000_000;

pub trait Theory: Sync {
    /// A set of grammars that is not empty.
    type Region: Clone + Sync;

    fn everything(&self) -> Self::Region;
    /// Takes in one more contender, and gives its number.
    fn add<'m>(&mut self, ours: Marks<'m>, rivals: impl Iterator<Item = Marks<'m>>) -> usize;
    /// Whether a contender wins anywhere in a region.
    fn admits(&self, region: &Self::Region, contender: usize) -> Result<bool>;
    /// The part of a region in which a contender that it admits wins.
    fn narrow(&self, region: &Self::Region, contender: usize) -> Result<Self::Region>;
    /// Adds one number per constraint: a grammar from the region of a whole language.
    fn grammar(&self, region: &Self::Region, winners: &[u32], into: &mut Vec<f64>) -> Result<()>;
    /// The share of all rankings in a region, and the steps it took, if `steps` are enough.
    fn volume(&self, region: &Self::Region, steps: usize) -> Option<(f64, usize)>;
}

/// Some choices of winners, and the grammars that give them.
#[derive(Clone)]
struct Partial<R> {
    /// By tableau, where it is decided.
    winners: Vec<u32>,
    /// (tableau, contender) for the tableaux that are not, in order.
    open: Vec<(u32, u32)>,
    region: R,
}

struct Search<'a, T> {
    theory: &'a T,
    contenders: &'a Contenders,
    control: &'a Control<'a>,
    limit: usize,
}

pub fn languages<T: Theory>(
    theory: &T,
    contenders: Contenders,
    limit: usize,
    control: &Control,
) -> Result<Typology> {
    let inputs = contenders.of_tableau.len();
    let search = Search { theory, contenders: &contenders, control, limit };
    // The first inputs have no more languages than all do, and show a hopeless case far sooner.
    for depth in (1..).map(|power| 1 << power).take_while(|depth| depth * 4 <= inputs) {
        search.visit(depth, |(): &mut (), _, _| Ok(()))?;
    }
    let spent = AtomicUsize::new(0);
    let is_countable = || spent.load(Relaxed) < ALL_VOLUME_STEPS;
    let pieces = search.visit(inputs, |piece: &mut Typology, winners, region| {
        piece.count += 1;
        piece.winners.extend_from_slice(winners);
        if is_countable() {
            let (volume, steps) =
                theory.volume(region, VOLUME_STEPS).unwrap_or((0.0, ALL_VOLUME_STEPS));
            piece.volumes.get_or_insert_default().push(volume);
            spent.fetch_add(steps, Relaxed);
        }
        theory.grammar(region, winners, &mut piece.grammars)
    })?;
    let (mut all, mut volumes) = (Typology::default(), Vec::new());
    for piece in pieces {
        all.count += piece.count;
        all.winners.extend(piece.winners);
        all.grammars.extend(piece.grammars);
        volumes.extend(piece.volumes.unwrap_or_default());
    }
    Ok(Typology { contenders, volumes: is_countable().then_some(volumes), ..all })
}

impl<T: Theory> Search<'_, T> {
    /// Shows `found` each language of the first `depth` inputs, in order within and across pieces.
    fn visit<P: Default + Send>(
        &self,
        depth: usize,
        found: impl Fn(&mut P, &[u32], &T::Region) -> Result<()> + Sync,
    ) -> Result<Vec<P>> {
        let fields = (0..depth).map(|tableau| self.contenders.of_tableau.get(tableau));
        let entries = fields.clone().enumerate().filter(|(_, field)| field.len() > 1);
        let mut roots = vec![Partial {
            winners: fields.map(|field| field.start as u32).collect(),
            open: entries.flat_map(|(t, field)| field.map(move |c| (t as u32, c as u32))).collect(),
            region: self.theory.everything(),
        }];
        while roots.len() < SUBTREES && roots.iter().any(|root| !root.open.is_empty()) {
            for root in std::mem::take(&mut roots) {
                self.control.check("finding languages", 0, None)?;
                if root.open.is_empty() {
                    roots.push(root)
                } else {
                    self.branch(&root, &mut roots)?
                }
            }
        }
        let count = AtomicUsize::new(0);
        parallel::map_long(roots.len(), self.control, |root| {
            let (mut piece, mut stack) = (P::default(), vec![roots[root].clone()]);
            while let Some(partial) = stack.pop() {
                self.control.check("finding languages", count.load(Relaxed), None)?;
                if !partial.open.is_empty() {
                    let first = stack.len();
                    self.branch(&partial, &mut stack)?;
                    stack[first..].reverse();
                } else if count.fetch_add(1, Relaxed) < self.limit {
                    found(&mut piece, &partial.winners, &partial.region)?;
                } else {
                    return Err(too_many(self.limit));
                }
            }
            Ok(piece)
        })
    }

    /// Adds a branch for each contender of the first open tableau. A winner that the region decides
    /// adds nothing to the region's definition.
    fn branch(
        &self,
        parent: &Partial<T::Region>,
        into: &mut Vec<Partial<T::Region>>,
    ) -> Result<()> {
        let mut fields = parent.open.chunk_by(|a, b| a.0 == b.0);
        for &(tableau, chosen) in fields.next().unwrap_or_default() {
            let region = self.theory.narrow(&parent.region, chosen as usize)?;
            let (mut winners, mut open) = (parent.winners.clone(), Vec::new());
            winners[tableau as usize] = chosen;
            for field in fields.clone() {
                let first = open.len();
                for (place, &entry) in field.iter().enumerate() {
                    let is_last_hope = place + 1 == field.len() && open.len() == first;
                    if is_last_hope || self.theory.admits(&region, entry.1 as usize)? {
                        open.push(entry);
                    }
                }
                if let [(tableau, winner)] = open[first..] {
                    winners[tableau as usize] = winner;
                    open.pop();
                }
            }
            into.push(Partial { winners, open, region });
        }
        Ok(())
    }
}
