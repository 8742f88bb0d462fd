//! Error-driven constraint demotion, cycling through pairs that are known to be consistent.

use crate::frameworks::ercs::Ercs;
use crate::frameworks::strata::by_depth;
use crate::{Control, Result};

/// A pair is an error unless it holds under every order within the strata. Pooling their marks
/// instead can stop at a hierarchy that no total ranking agrees with (Tesar 2000).
pub fn demote(ercs: &Ercs, control: &Control) -> Result<Vec<Vec<usize>>> {
    let mut depths = vec![0; ercs.constraints()];
    for pass in 0.. {
        control.check("demoting", pass, None)?;
        let mut erred = false;
        for erc in ercs.list() {
            let pivot = erc.winners.iter().map(|&k| depths[k]).min().unwrap_or(0);
            for &k in &erc.losers {
                erred |= depths[k] <= pivot;
                depths[k] = depths[k].max(pivot + 1);
            }
        }
        if !erred {
            break;
        }
    }
    Ok(by_depth(depths.into_iter()))
}
