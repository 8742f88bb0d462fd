//! Constraints that few tableaux have, such as those indexed to one word.
//!
//! Strips would hold mostly zeros for these *rare* constraints, so their marks are listed one by
//! one. If they also fall into small groups that share no tableau, the Hessian is block-diagonal
//! among them.

use std::sync::Arc;

use super::MAX_DENSE;
use crate::optimize::Blocks;
use crate::tableau::Tableaux;

/// With no more constraints than this, a dense Hessian is as quick.
const FEW: usize = 100;
/// A constraint is rare if fewer than one parse in so many violates it.
const RARE: usize = 32;
const MAX_BLOCK: u8 = 8;
/// The most rare × common constraints that a Hessian may have cells for.
const MAX_BORDER: usize = 30_000_000;

#[derive(Clone, Debug)]
pub struct Structure {
    /// The rare constraints are its local coordinates.
    pub blocks: Arc<Blocks>,
    /// Whether no tableau has constraints from two blocks.
    pub is_block_diagonal: bool,
}

impl Structure {
    /// Of the `chosen` tableaux. `None` if all constraints are best kept in strips.
    pub fn find(tableaux: &Tableaux, chosen: &[usize]) -> Option<Self> {
        let width = tableaux.constraints().len();
        if width <= FEW {
            return None;
        }
        let (mut counts, mut parses) = (vec![0u32; width], 0);
        for &tableau in chosen {
            parses += tableaux.rows(tableau).len();
            constraints_of(tableaux, tableau).iter().for_each(|&k| counts[k as usize] += 1);
        }
        counts.iter_mut().filter(|count| RARE * **count as usize >= parses).for_each(|it| *it = !0);
        let is_enough = |local: usize| {
            let common = width - local;
            common <= local.min(MAX_DENSE) && common * local <= MAX_BORDER
        };
        let count = |block_of: &[Option<u32>]| block_of.iter().flatten().count();
        let each_alone = Vec::from_iter((0..).zip(&counts).map(|(k, &n)| (n != !0).then_some(k)));
        let rare = count(&each_alone);
        let grouped = (2 * rare >= width).then(|| group(tableaux, chosen, &counts));
        let (block_of, is_block_diagonal) = match grouped.filter(|it| is_enough(count(it))) {
            Some(grouped) => (grouped, true),
            None if width > MAX_DENSE => (each_alone, false),
            None => return None,
        };
        Some(Self { blocks: Blocks::new(&block_of).into(), is_block_diagonal })
    }
}

fn constraints_of(tableaux: &Tableaux, tableau: usize) -> &[u32] {
    tableaux.run(tableaux.rows(tableau)).0.constraints
}

/// Each constraint's block, if it can have one. The rarest choose first: a constraint takes the
/// block that its tableaux already belong to, unless that is full or there are two.
fn group(tableaux: &Tableaux, chosen: &[usize], counts: &[u32]) -> Vec<Option<u32>> {
    let mut rare = Vec::from_iter((0..counts.len()).filter(|&k| counts[k] != !0));
    let (mut ends, mut total) = (vec![0; counts.len()], 0);
    for &k in &rare {
        (ends[k], total) = (total, total + counts[k]);
    }
    let mut tableaux_of = vec![0; total as usize];
    for (number, &tableau) in (0u32..).zip(chosen) {
        for k in constraints_of(tableaux, tableau).iter().map(|&k| k as usize) {
            if counts[k] != !0 {
                tableaux_of[ends[k] as usize] = number;
                ends[k] += 1;
            }
        }
    }
    rare.sort_by_key(|&k| counts[k]);
    let (mut block_of, mut owners) = (vec![None; counts.len()], vec![None; chosen.len()]);
    let mut sizes = Vec::<u8>::new();
    for k in rare {
        let own = &tableaux_of[(ends[k] - counts[k]) as usize..ends[k] as usize];
        let mut met = own.iter().filter_map(|&tableau| owners[tableau as usize]);
        let block = met.next().unwrap_or_else(|| {
            sizes.push(0);
            sizes.len() as u32 - 1
        });
        if sizes[block as usize] < MAX_BLOCK && met.all(|other| other == block) {
            sizes[block as usize] += 1;
            own.iter().for_each(|&tableau| owners[tableau as usize] = Some(block));
            block_of[k] = Some(block);
        }
    }
    block_of
}
