//! Learners that see all the data at once and look for a ranking, or for weights, that fits them.

mod arguments;
pub mod bayesian;
mod biased;
mod error_driven;
mod pairs;
pub mod strata;

use serde::{Deserialize, Serialize};

pub use arguments::Argument;
use pairs::Pairs;
pub use pairs::WinnerLoserPair;

use crate::frameworks::a_priori::APriori;
use crate::frameworks::simplex::{Simplex, push_dominance};
use crate::tableau::{MarkRows, Tableaux};
use crate::{Control, Result, invalid};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Algorithm {
    /// Recursive constraint demotion (Tesar & Smolensky 2000).
    Rcd,
    /// Biased constraint demotion (Prince & Tesar 2004).
    Bcd,
    /// Low faithfulness constraint demotion (Hayes 2004).
    Lfcd,
    /// Error-driven constraint demotion (Tesar & Smolensky 2000).
    Edcd,
    /// Harmonic Grammar weights by linear programming (Potts et al. 2010).
    Hg,
}

#[derive(Clone, Debug, Deserialize)]
pub struct Settings {
    pub algorithm: Algorithm,
    /// (higher, lower).
    pub a_priori: Vec<(usize, usize)>,
    /// By constraint.
    pub is_faithfulness: Vec<bool>,
    /// (specific, general). Without it, a constraint whose marks are a subset of another's.
    pub specificity: Option<Vec<(usize, usize)>>,
    /// Whether only each input's most frequent output counts as a winner.
    pub most_frequent: bool,
}

#[derive(Clone, Debug, Default, Serialize)]
pub struct Ranking {
    /// Highest first.
    pub strata: Vec<Vec<usize>>,
    pub weights: Vec<f64>,
    /// If no grammar fits: a minimal set of pairs that none gives together.
    pub conflict: Vec<WinnerLoserPair>,
    /// Winners with the same marks as a loser, which no grammar separates.
    pub ties: Vec<WinnerLoserPair>,
    /// The skeletal basis. None if it takes too long to find.
    pub arguments: Option<Vec<Argument>>,
    /// The constraints without which no ranking fits.
    pub necessary: Vec<usize>,
}

pub fn rank(tableaux: &Tableaux, settings: &Settings, control: &Control) -> Result<Ranking> {
    find(tableaux, settings, true, control)
}

/// [`rank`] without the arguments and the necessary constraints, which take most of its time.
pub fn grammar(tableaux: &Tableaux, settings: &Settings, control: &Control) -> Result<Ranking> {
    find(tableaux, settings, false, control)
}

fn find(
    tableaux: &Tableaux,
    settings: &Settings,
    argues: bool,
    control: &Control,
) -> Result<Ranking> {
    let constraints = tableaux.constraints().len();
    let mut related = settings.specificity.iter().flatten();
    if settings.is_faithfulness.len() != constraints || related.any(|p| p.0.max(p.1) >= constraints)
    {
        return Err(invalid!("the constraint classes do not follow the list of constraints"));
    }
    let a_priori = APriori::new(&settings.a_priori, tableaux.constraints())?;
    let pairs = Pairs::new(tableaux, &a_priori, settings.most_frequent)?;
    let ranking = Ranking { ties: pairs.ties(), ..Ranking::default() };
    if settings.algorithm == Algorithm::Hg {
        let mut margins = MarkRows::default();
        margins.reserve(tableaux.parse_count(), 2 * tableaux.mark_count() / tableaux.parse_count());
        let fixed = push_dominance(&mut margins, &a_priori);
        let rows = fixed + pairs.margins().map(|margin| margins.push(margin)).count();
        let mut simplex = Simplex::new(constraints)?;
        return Ok(match simplex.solve(&margins, 0..rows, control)? {
            Some(conflict) => {
                let rows = conflict.minimal(&margins, constraints, control)?;
                Ranking { conflict: pairs.describe(rows), ..ranking }
            }
            None => Ranking { weights: simplex.weights().collect(), ..ranking },
        });
    }
    let (ercs, sources) = pairs.ercs(control)?;
    let mut demotion = ercs.demotion();
    let recursive = demotion.recurse(|_| true);
    if !demotion.succeeds() {
        let conflict = demotion.conflict().into_iter().map(|number| sources[number]);
        return Ok(Ranking { conflict: pairs.describe(conflict), ..ranking });
    }
    let classes = &settings.is_faithfulness;
    let strata = match settings.algorithm {
        Algorithm::Rcd | Algorithm::Hg => recursive,
        Algorithm::Edcd => error_driven::demote(&ercs, control)?,
        Algorithm::Bcd => biased::bcd(&ercs, classes, control)?,
        Algorithm::Lfcd => {
            let generals = biased::generals(tableaux, classes, settings.specificity.as_deref());
            let is_fixed = |number: usize| sources[number] < a_priori.pairs().len();
            biased::lfcd(&ercs, classes, &generals, is_fixed, control)?
        }
    };
    if !argues {
        return Ok(Ranking { strata, ..ranking });
    }
    let arguments = arguments::skeletal_basis(&ercs, control)?;
    Ok(Ranking { strata, arguments, necessary: arguments::necessary(&ercs, control)?, ..ranking })
}
