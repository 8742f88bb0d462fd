//! Bayesian ranking (after Albro 2000): a uniform prior on total rankings, and tokens that are
//! errors with a small probability. Rankings that give the same winners are taken together.

use serde::Serialize;

use crate::frameworks::a_priori::APriori;
use crate::frameworks::maxent::log_sum_exp;
use crate::frameworks::strata::by_depth;
use crate::learn::check_observed;
use crate::tableau::{Builder, Tableaux};
use crate::typology::Typology;
use crate::{Control, Result, invalid, too_large};

const MAX_LANGUAGES: usize = 1_000_000;
const HYPOTHESES_LISTED: usize = 10;

/// The rankings that give one language.
#[derive(Clone, Debug, Serialize)]
pub struct Hypothesis {
    /// Their posterior together, which they share equally.
    pub probability: f64,
    pub rankings: f64,
    /// The tokens that they treat as errors.
    pub errors: f64,
    pub strata: Vec<Vec<usize>>,
}

/// The most probable hypotheses, best first.
pub fn posterior(
    tableaux: &Tableaux,
    a_priori: &APriori,
    error_rate: f64,
    control: &Control,
) -> Result<Vec<Hypothesis>> {
    if !(error_rate > 0.0 && error_rate < 1.0) {
        return Err(invalid!("the error rate must be between 0 and 1, not {error_rate}"));
    }
    check_observed(tableaux.frequencies())?;
    let mut observed = Builder::default();
    for tableau in tableaux.observed() {
        observed.copy(tableaux, tableau);
    }
    let tableaux = &observed.finish(tableaux.constraints().to_vec())?;
    let typology = Typology::ranked(tableaux, a_priori, MAX_LANGUAGES, control)?;
    let Some(volumes) = &typology.volumes else {
        return Err(too_large!("the rankings are too many to count; use fewer constraints"));
    };

    let contenders = &typology.contenders;
    let mut fits = Vec::new();
    for tableau in 0..tableaux.len() {
        let winners = &contenders.parses[contenders.of_tableau.get(tableau)];
        fits.extend(winners.iter().map(|twins| fit(tableaux, tableau, twins, error_rate)));
    }
    let total = |language: usize, part: fn(&(f64, f64)) -> f64| -> f64 {
        typology.language(language).iter().map(|&winner| part(&fits[winner as usize])).sum()
    };
    let likelihoods: Vec<f64> = (0..typology.count).map(|l| total(l, |fit| fit.0)).collect();
    let best = likelihoods.iter().copied().fold(f64::MIN, f64::max);
    let logs: Vec<f64> = likelihoods.iter().zip(volumes).map(|(l, v)| l - best + v.ln()).collect();
    let evidence = log_sum_exp(&logs);

    let mut order = Vec::from_iter(0..typology.count);
    order.sort_by(|&a, &b| logs[b].total_cmp(&logs[a]));
    let constraints = tableaux.constraints().len();
    let all_rankings: f64 = (1..=constraints).map(|k| k as f64).product();
    let hypothesis = |&language: &usize| {
        let depths = typology.grammar(language);
        Hypothesis {
            probability: (logs[language] - evidence).exp(),
            rankings: (volumes[language] * all_rankings).round(),
            errors: total(language, |fit| fit.1),
            strata: by_depth(depths.iter().map(|&depth| depth as usize)),
        }
    };
    Ok(order.iter().take(HYPOTHESES_LISTED).map(hypothesis).collect())
}

/// The log likelihood of a tableau's tokens if `twins` win, and how many tokens are then errors.
fn fit(tableaux: &Tableaux, tableau: usize, twins: &[usize], error_rate: f64) -> (f64, f64) {
    let size = |parse: &usize| tableaux.multiplicities()[*parse];
    let rivals = (tableaux.outputs(tableau).len() - 1).max(1) as f64;
    let (mut log_likelihood, mut errors) = (0.0, 0.0);
    for output in tableaux.outputs(tableau).filter(|&output| tableaux.frequencies()[output] > 0.0) {
        let ours = twins.iter().filter(|parse| tableaux.parses(output).contains(parse));
        let share = ours.map(size).sum::<f64>() / twins.iter().map(size).sum::<f64>();
        let chance = share * (1.0 - error_rate) + (1.0 - share) * error_rate / rivals;
        let frequency = tableaux.frequencies()[output];
        log_likelihood += frequency * chance.max(f64::MIN_POSITIVE).ln();
        errors += if share == 0.0 { frequency } else { 0.0 };
    }
    (log_likelihood, errors)
}
