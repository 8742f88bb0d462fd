//! Winner-loser pairs: what the observed outputs demand of a categorical grammar.

use foldhash::fast::RandomState;
use indexmap::IndexSet;
use serde::Serialize;

use crate::error::excerpt;
use crate::frameworks::a_priori::APriori;
use crate::frameworks::ercs::{Erc, Ercs};
use crate::learn::check_observed;
use crate::tableau::Tableaux;
use crate::{Control, Result, invalid};

/// A pair as it is reported. An a priori ranking has no input or candidates.
#[derive(Clone, Debug, Default, Serialize)]
pub struct WinnerLoserPair {
    pub input: Option<String>,
    pub winner: Option<String>,
    pub loser: Option<String>,
    pub prefer_winner: Vec<usize>,
    pub prefer_loser: Vec<usize>,
}

/// A tableau, its winning output with its best parse, and a losing output with one of its parses.
#[derive(Clone, Copy)]
struct Comparison {
    tableau: usize,
    winner: usize,
    winning_parse: usize,
    loser: usize,
    parse: usize,
}

/// Pairs are numbered with the a priori rankings first. Ties are kept apart.
pub struct Pairs<'a> {
    tableaux: &'a Tableaux,
    a_priori: &'a [(usize, usize)],
    comparisons: Vec<Comparison>,
    ties: Vec<Comparison>,
}

impl<'a> Pairs<'a> {
    pub fn new(tableaux: &'a Tableaux, a_priori: &'a APriori, most_frequent: bool) -> Result<Self> {
        let frequencies = tableaux.frequencies();
        check_observed(frequencies)?;
        let (mut comparisons, mut ties) = (Vec::new(), Vec::new());
        for tableau in tableaux.observed() {
            let outputs = tableaux.outputs(tableau);
            let more_frequent = |a: usize, b| if frequencies[b] > frequencies[a] { b } else { a };
            let winner = outputs.clone().fold(outputs.start, more_frequent);
            let winning_parse = best_parse(tableaux, tableau, winner)?;
            for loser in outputs.filter(|&output| output != winner) {
                let is_variant = frequencies[loser] > 0.0 && !most_frequent;
                for parse in tableaux.parses(loser) {
                    let comparison = Comparison { tableau, winner, winning_parse, loser, parse };
                    let is_tie = tableaux.marks(parse) == tableaux.marks(winning_parse);
                    match (is_tie, is_variant) {
                        (true, true) => {}
                        (true, false) => ties.push(comparison),
                        (false, false) => comparisons.push(comparison),
                        (false, true) => {
                            comparisons.push(comparison);
                            if parse == best_parse(tableaux, tableau, loser)? {
                                let (winner, loser) = (loser, winner);
                                let (winning_parse, parse) = (parse, winning_parse);
                                comparisons.push(Comparison {
                                    tableau,
                                    winner,
                                    winning_parse,
                                    loser,
                                    parse,
                                });
                            }
                        }
                    }
                }
            }
        }
        Ok(Self { tableaux, a_priori: a_priori.pairs(), comparisons, ties })
    }

    /// The loser's marks less the winner's, for each pair that comes from the data.
    pub fn margins(&self) -> impl Iterator<Item = impl Iterator<Item = (usize, f64)>> {
        self.comparisons.iter().map(|comparison| {
            self.tableaux
                .marks(comparison.parse)
                .minus(self.tableaux.marks(comparison.winning_parse))
        })
    }

    /// The distinct conditions, and for each the number of its first pair.
    pub fn ercs(&self, control: &Control) -> Result<(Ercs, Vec<usize>)> {
        let fixed = self.a_priori.iter().map(|&(higher, lower)| Erc::dominates(higher, lower));
        let mut sources = Vec::from_iter(0..self.a_priori.len());
        let mut distinct = IndexSet::with_hasher(RandomState::default());
        for (place, comparison) in self.comparisons.iter().enumerate() {
            if place % 1024 == 0 {
                control.check("comparing candidates", place, Some(self.comparisons.len()))?;
            }
            if distinct.insert(self.erc(comparison)) {
                sources.push(self.a_priori.len() + place);
            }
        }
        Ok((Ercs::new(self.tableaux.constraints().len(), fixed.chain(distinct)), sources))
    }

    pub fn ties(&self) -> Vec<WinnerLoserPair> {
        self.ties.iter().map(|comparison| self.pair(comparison)).collect()
    }

    pub fn describe(&self, numbers: impl IntoIterator<Item = usize>) -> Vec<WinnerLoserPair> {
        let describe = |number: usize| match self.a_priori.get(number) {
            Some(&(higher, lower)) => WinnerLoserPair {
                prefer_winner: vec![higher],
                prefer_loser: vec![lower],
                ..WinnerLoserPair::default()
            },
            None => self.pair(&self.comparisons[number - self.a_priori.len()]),
        };
        numbers.into_iter().map(describe).collect()
    }

    fn erc(&self, comparison: &Comparison) -> Erc {
        Erc::prefers(
            self.tableaux.marks(comparison.winning_parse),
            self.tableaux.marks(comparison.parse),
        )
    }

    fn pair(&self, comparison: &Comparison) -> WinnerLoserPair {
        let Erc { winners, losers } = self.erc(comparison);
        WinnerLoserPair {
            input: Some(self.tableaux.input(comparison.tableau).to_owned()),
            winner: Some(self.tableaux.output(comparison.winner).to_owned()),
            loser: Some(self.tableaux.output(comparison.loser).to_owned()),
            prefer_winner: winners,
            prefer_loser: losers,
        }
    }
}

/// The parse that is as good as all the output's others on every constraint, and so under every
/// ranking.
fn best_parse(tableaux: &Tableaux, tableau: usize, output: usize) -> Result<usize> {
    let is_as_good =
        |a: usize, b: usize| tableaux.marks(b).minus(tableaux.marks(a)).all(|it| it.1 >= 0.0);
    let others = tableaux.parses(output).skip(1);
    let better = |best, other| if is_as_good(best, other) { best } else { other };
    let best = others.fold(tableaux.parses(output).start, better);
    match tableaux.parses(output) {
        parses if parses.clone().all(|other| other == best || is_as_good(best, other)) => Ok(best),
        parses => Err(invalid!(
            "input '{}': the winner '{}' has {} parses, and this algorithm must know which one \
             wins; learn and fit can work with hidden structure",
            excerpt(tableaux.input(tableau)),
            excerpt(tableaux.output(output)),
            parses.len()
        )),
    }
}
