//! Batches of wug words that fill a design's cells.

use indexmap::{IndexMap, IndexSet};
use serde::Deserialize;

use super::cell::{Taken, Urn};
use super::chain::{Chain, Ngrams};
use super::pattern_filter::PatternFilter;
use super::spelling::Spelling;
use crate::constraints::{Automaton, sequence};
use crate::grammar::Grammar;
use crate::notation::Typed;
use crate::random::{self, Random};
use crate::segments::{Classes, Symbol};
use crate::{Control, Error, Result, invalid, parallel};

/// How many words in a row may be passed over because their letters would read as other segments.
const MAX_MISREAD: usize = 1000;
/// In weighing the words of one cell, and of all the cells.
const MAX_STATES: (usize, usize) = (3_000_000, 20_000_000);

#[derive(Debug, Deserialize)]
pub struct Cell {
    pub name: String,
    pub count: usize,
    pub must: Vec<String>,
    pub must_not: Vec<String>,
}

#[derive(Debug, Deserialize)]
pub struct Design {
    /// Never drawn. Its n-grams of this `order` are counted, unless one of the next two is given.
    pub lexicon: Vec<String>,
    pub order: usize,
    pub ngrams: IndexMap<String, f64>,
    /// Words drawn from some other model. Wugs are drawn from these, as often as they came.
    pub stock: Vec<String>,
    pub cells: Vec<Cell>,
    pub must: Vec<String>,
    pub must_not: Vec<String>,
    pub shortest: u8,
    pub longest: u8,
}

pub struct WugMaker {
    spelling: Spelling,
    chain: Chain,
    cells: Vec<(Cell, Urn)>,
    /// The cells, rarest first, so that a broad one does not use up the words of a narrow one.
    turns: Vec<usize>,
    pub warnings: Vec<String>,
}

impl WugMaker {
    pub fn new(grammar: &Grammar, design: Design, control: &Control) -> Result<Self> {
        let (file, classes) = grammar.reread()?;
        let spelling =
            Spelling::new(grammar, &file).map_err(|fault| fault.locate(grammar.source()))?;

        let (lexicon, warning) = spelling.read_lexicon(&design.lexicon, control)?;
        let chain = if !design.stock.is_empty() {
            let stock = spelling.read_stock(&design.stock)?;
            count_words(&stock, usize::MAX)
        } else if !design.ngrams.is_empty() {
            spelling.read_ngrams(&design.ngrams)?
        } else {
            count_words(IndexSet::<_>::from_iter(&lexicon), design.order)
        };
        let shared = compile(&design.must, &design.must_not, &classes)?;
        let max_states = MAX_STATES.0.min(MAX_STATES.1 / design.cells.len().max(1));
        let urns = parallel::map_long(design.cells.len(), control, |at| {
            let Cell { name, must, must_not, .. } = &design.cells[at];
            let named = |error: Error| error.at(format_args!("cell '{name}'"));
            let own = compile(must, must_not, &classes).map_err(named)?;
            let tests = shared.iter().chain(&own).map(|(pattern, wanted)| (pattern, *wanted));
            let lengths = design.shortest..=design.longest;
            let mut urn =
                Urn::new(&chain, PatternFilter::new(tests.collect()), lengths, max_states, control)
                    .map_err(named)?;
            if urn.mass(&chain, &Taken::default()) == 0.0 {
                return Err(named(invalid!(
                    "it cannot be filled: no word of {} to {} segments that resembles the source \
                     fits its patterns",
                    design.shortest,
                    design.longest
                )));
            }
            let mut barred = Taken::default();
            for word in &lexicon {
                urn.take(&chain, &mut barred, word);
            }
            urn.barred = barred;
            Ok(urn)
        })?;
        let mass = |&at: &usize| urns[at].mass(&chain, &Taken::default());
        let mut turns = Vec::from_iter(0..urns.len());
        turns.sort_by(|a, b| mass(a).total_cmp(&mass(b)));
        let cells = design.cells.into_iter().zip(urns).collect();
        Ok(Self { spelling, chain, cells, turns, warnings: Vec::from_iter(warning) })
    }

    /// By cell, its words. No two are alike.
    pub fn batch(&self, seed: u64, number: u64, control: &Control) -> Result<Vec<Vec<String>>> {
        let (mut random, mut used) = (random::stream(seed, number), Vec::new());
        let mut batch = vec![Vec::new(); self.cells.len()];
        for &at in &self.turns {
            let (cell, urn) = &self.cells[at];
            batch[at] = self.fill(cell, urn, &mut used, &mut random, control)?;
        }
        Ok(batch)
    }

    fn fill(
        &self,
        cell: &Cell,
        urn: &Urn,
        used: &mut Vec<Vec<Symbol>>,
        random: &mut Random,
        control: &Control,
    ) -> Result<Vec<String>> {
        let (mut taken, mut words, mut misread) = (Taken::default(), Vec::new(), 0);
        for word in &*used {
            urn.take(&self.chain, &mut taken, word);
        }
        while words.len() < cell.count {
            control.check("drawing words", used.len(), None)?;
            let drawn = urn.draw(&self.chain, &taken, random).filter(|_| misread < MAX_MISREAD);
            let Some(word) = drawn else {
                return Err(invalid!(
                    "cell '{}': it cannot be filled: it needs {} words, and only {} that fit it \
                     are new and can be spelled; loosen its patterns, or lower order",
                    cell.name,
                    cell.count,
                    words.len()
                ));
            };
            urn.take(&self.chain, &mut taken, &word);
            let written = self.spelling.write(&word);
            misread = if written.is_some() { 0 } else { misread + 1 };
            words.extend(written);
            used.push(word);
        }
        Ok(words)
    }
}

fn compile(
    must: &[String],
    must_not: &[String],
    classes: &Classes,
) -> Result<Vec<(Automaton, bool)>> {
    let all = must.iter().map(|text| (text, true)).chain(must_not.iter().map(|text| (text, false)));
    all.map(|(text, is_wanted)| {
        let key = if is_wanted { "must" } else { "must_not" };
        let pattern = sequence(Typed::whole(text), classes);
        Ok((pattern.map_err(|fault| fault.locate(text).at(key))?, is_wanted))
    })
    .collect()
}

fn count_words<'w>(words: impl IntoIterator<Item = &'w Vec<Symbol>>, order: usize) -> Chain {
    let mut ngrams = Ngrams::new(order);
    for word in words {
        let edge = &[Symbol::WORD_EDGE][..];
        ngrams.add_from_edge(&[edge, word, edge].concat(), 1.0);
    }
    ngrams.chain()
}
