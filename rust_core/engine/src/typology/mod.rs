//! Factorial typology: every language that some ranking, or some positive weights, can give.
//!
//! A language picks one contender for each input. Candidates with the same marks are one contender.

mod implications;
mod ranked;
mod search;
mod serial;
mod ties;
mod weighted;

use foldhash::HashMap;

pub use implications::t_order;
pub use serial::SerialTypology;

use crate::frameworks::a_priori::APriori;
use crate::frameworks::bounding::{each_parse, simple_bound};
use crate::frameworks::masks::MAX_CONSTRAINTS;
use crate::tableau::{Spans, Tableaux};
use crate::{Control, Error, Result, too_large};

/// The most winners and values, over all languages, that a typology may hold.
const MAX_WINNERS: usize = 50_000_000;

/// The candidates that win in some language, numbered through all the tableaux.
#[derive(Clone, Debug, Default)]
pub struct Contenders {
    pub of_tableau: Spans,
    /// By contender: the parses that have its marks.
    pub parses: Vec<Vec<usize>>,
    /// The sets of parses with the same marks that were split into several contenders.
    pub ties: Vec<Vec<usize>>,
}

#[derive(Clone, Debug, Default)]
pub struct Typology {
    pub contenders: Contenders,
    pub count: usize,
    /// Languages × tableaux: the contender that wins.
    pub winners: Vec<u32>,
    /// Languages × constraints. In OT, each one's stratum, 0 being the highest; in HG, its weight.
    pub grammars: Vec<f64>,
    /// By language: the share of all rankings that give it. None if they are too many to count.
    pub volumes: Option<Vec<f64>>,
}

impl Typology {
    /// The languages of OT, or an error if there are more than `limit`.
    pub fn ranked(
        tableaux: &Tableaux,
        a_priori: &APriori,
        limit: usize,
        control: &Control,
    ) -> Result<Self> {
        let constraints = tableaux.constraints().len();
        if constraints > MAX_CONSTRAINTS {
            return Err(too_large!(
                "{constraints} constraints; a typology takes at most {MAX_CONSTRAINTS}"
            ));
        }
        let limit = capped(limit, tableaux);
        let (theory, contenders) = ranked::Rankings::new(tableaux, a_priori, control)?;
        search::languages(&theory, contenders, limit, control)
    }

    /// The languages of HG. Those that OT cannot give have a volume of 0.
    pub fn weighted(
        tableaux: &Tableaux,
        a_priori: &APriori,
        limit: usize,
        control: &Control,
    ) -> Result<Self> {
        let ranked = Self::ranked(tableaux, a_priori, limit, control)?;
        let (theory, contenders) = weighted::Weightings::new(tableaux, a_priori, control)?;
        let mut typology =
            search::languages(&theory, contenders, capped(limit, tableaux), control)?;
        typology.volumes = ranked.volumes.as_ref().map(|volumes| {
            let known: HashMap<_, _> = (0..ranked.count)
                .map(|language| ranked.first_parses(language))
                .zip(volumes)
                .collect();
            let volume =
                |language| known.get(&typology.first_parses(language)).map_or(0.0, |v| **v);
            (0..typology.count).map(volume).collect()
        });
        Ok(typology)
    }

    pub fn language(&self, language: usize) -> &[u32] {
        let inputs = self.contenders.of_tableau.len();
        &self.winners[language * inputs..][..inputs]
    }

    pub fn grammar(&self, language: usize) -> &[f64] {
        let constraints = self.grammars.len() / self.count;
        &self.grammars[language * constraints..][..constraints]
    }

    fn first_parses(&self, language: usize) -> Vec<u32> {
        let winners = self.language(language).iter();
        winners.map(|&winner| self.contenders.parses[winner as usize][0] as u32).collect()
    }
}

fn capped(limit: usize, tableaux: &Tableaux) -> usize {
    limit.min(MAX_WINNERS / (tableaux.len() + tableaux.constraints().len()).max(1))
}

fn too_many(limit: usize) -> Error {
    too_large!(
        "the typology has more than {limit} languages; use fewer inputs or constraints, fix some \
         rankings a priori, merge ties, or raise the limit on languages (which times the number \
         of inputs and constraints may be at most {MAX_WINNERS})"
    )
}

impl Contenders {
    /// `can_win(parse, rivals)` is asked once for each set of marks in a tableau.
    fn find(
        tableaux: &Tableaux,
        control: &Control,
        can_win: impl Fn(usize, &[usize]) -> Result<bool> + Sync,
    ) -> Result<Self> {
        let twins = each_parse(tableaux, control, |parse, rows| {
            if simple_bound(tableaux, parse, rows.clone()).is_some() {
                return Ok(None);
            }
            let (twins, rivals): (Vec<_>, Vec<_>) =
                rows.partition(|&other| tableaux.marks(other) == tableaux.marks(parse));
            Ok((twins[0] == parse && can_win(parse, &rivals)?).then_some(twins))
        })?;
        let (mut contenders, mut twins) = (Self::default(), twins.into_iter());
        for tableau in 0..tableaux.len() {
            contenders.parses.extend(twins.by_ref().take(tableaux.rows(tableau).len()).flatten());
            contenders.of_tableau.push(contenders.parses.len());
        }
        Ok(contenders)
    }

    /// For each contender, one of its parses, and one of each rival contender's.
    fn contests(&self) -> impl Iterator<Item = (usize, impl Iterator<Item = usize>)> {
        (0..self.of_tableau.len()).flat_map(move |tableau| {
            let field = self.of_tableau.get(tableau);
            field.clone().map(move |ours| {
                let rivals = field.clone().filter(move |&rival| rival != ours);
                (self.parses[ours][0], rivals.map(|rival| self.parses[rival][0]))
            })
        })
    }
}
