//! For errors that allow for clusters of responses, where the weights are pooled.

use super::Trials;
use super::design::check_trials;
use crate::frameworks::maxent::{MaxEnt, log_sum_exp};
use crate::simd::axpy;
use crate::tableau::Tableaux;
use crate::{Control, Result, invalid};

/// Σ ssᵀ over the clusters, row by row, where s is the gradient of a cluster's log likelihood in
/// the weights over the temperature. This is the middle of the sandwich estimator.
pub fn score_products(
    tableaux: &Tableaux,
    trials: &Trials,
    clusters: &[u32],
    maxent: &MaxEnt,
    control: &Control,
) -> Result<Vec<f64>> {
    check_trials(tableaux, trials)?;
    let width = tableaux.constraints().len();
    if clusters.len() != trials.outputs.len() || maxent.effective_weights().len() != width {
        return Err(invalid!("the clusters or the weights do not match the trials"));
    }
    let tableau_of = |tableau| tableaux.outputs(tableau).map(move |_| tableau);
    let tableau_of: Vec<usize> = (0..tableaux.len()).flat_map(tableau_of).collect();
    let mut order: Vec<usize> = (0..clusters.len()).collect();
    order.sort_by_key(|&trial| clusters[trial]);
    let (mut products, mut harmonies) = (vec![0.0; width * width], Vec::new());
    for (done, cluster) in order.chunk_by(|&a, &b| clusters[a] == clusters[b]).enumerate() {
        let mut score = vec![0.0; width];
        for &trial in cluster {
            control.check("clustering", done, None)?;
            let output = trials.outputs[trial] as usize;
            let all = tableaux.rows(tableau_of[output]);
            maxent.harmonies(tableaux, tableau_of[output], &mut harmonies);
            for (parses, sign) in [(all.clone(), 1.0), (tableaux.parses(output), -1.0)] {
                let own = &harmonies[parses.start - all.start..parses.end - all.start];
                let total = log_sum_exp(own);
                for (parse, harmony) in parses.zip(own) {
                    let share = sign * trials.counts[trial] * (harmony - total).exp();
                    tableaux.marks(parse).iter().for_each(|(k, marks)| score[k] += share * marks);
                }
            }
        }
        for (row, &own) in products.chunks_exact_mut(width).zip(&score).filter(|it| *it.1 != 0.0) {
            axpy(row, own, &score);
        }
    }
    Ok(products)
}
