//! Batches of wug words that fill a design's cells.

use std::sync::Arc;

use indexmap::{IndexMap, IndexSet};
use serde::Deserialize;

use super::cell::{Taken, Urn};
use super::chain::{Chain, Ngrams};
use super::sieve::Sieve;
use crate::constraints::{Automaton, sequence};
use crate::error::excerpt;
use crate::generate::{Input, Morphology};
use crate::grammar::Grammar;
use crate::notation::{Fault, GrammarFile, Parsed, Typed};
use crate::random::{self, Random};
use crate::segments::{Classes, Inventory, Spelling, Symbol};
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
    script: Script,
    chain: Chain,
    cells: Vec<(Cell, Urn)>,
    /// The cells, rarest first, so that a broad one does not use up the words of a narrow one.
    turns: Vec<usize>,
    pub warnings: Vec<String>,
}

impl WugMaker {
    pub fn new(grammar: &Grammar, design: Design, control: &Control) -> Result<Self> {
        let (file, classes) = grammar.reread()?;
        let script = Script::new(grammar, &file).map_err(|fault| fault.locate(grammar.source()))?;

        let (lexicon, warning) = script.read_lexicon(&design.lexicon, control)?;
        let chain = if !design.stock.is_empty() {
            let stock = script.read_stock(&design.stock)?;
            count_words(&stock, usize::MAX)
        } else if !design.ngrams.is_empty() {
            script.read_ngrams(&design.ngrams)?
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
                Urn::new(&chain, Sieve::new(tests.collect()), lengths, max_states, control)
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
        Ok(Self { script, chain, cells, turns, warnings: Vec::from_iter(warning) })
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
            let written = self.script.write(&word);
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

/// A grammar's way of reading and writing bare words.
struct Script {
    morphology: Morphology,
    spelling: Spelling,
    /// The spellings of several segments together, such as `ssz`, longest first.
    ligatures: Vec<(Vec<Symbol>, String)>,
}

impl Script {
    fn new(source: &str, file: &GrammarFile, inventory: &Arc<Inventory>) -> Parsed<Self> {
        let spelling = Spelling::new(source, file, inventory)?;
        let mut ligatures = Vec::new();
        for written in file.spelling.keys() {
            let segments = spelling.read_typed(Typed::within(source, written))?;
            ligatures.extend((segments.len() > 1).then(|| (segments, written.get_ref().clone())));
        }
        ligatures.sort_by_key(|ligature| std::cmp::Reverse(ligature.0.len()));
        let morphology = Morphology::new(source, file, inventory.clone())?;
        Ok(Self { morphology, spelling, ligatures })
    }

    fn read(&self, word: &str) -> Result<Vec<Symbol>> {
        let mut input = Input::default();
        self.morphology.read_input(word, &mut input)?;
        Ok(input.segments)
    }

    /// `None` if the letters would read as other segments, as `z` and `s` do in Hungarian.
    fn write(&self, word: &[Symbol]) -> Option<String> {
        let (mut text, mut rest) = (String::new(), word);
        while let [first, ..] = rest {
            let ligature = self.ligatures.iter().find(|ligature| rest.starts_with(&ligature.0));
            text.push_str(ligature.map_or(self.spelling.name(*first), |it| &it.1));
            rest = &rest[ligature.map_or(1, |it| it.0.len())..];
        }
        (self.read(&text).ok()? == word).then_some(text)
    }

    /// A real word list has a few foreign words. No wug can be one of them, so they are left out.
    fn read_lexicon(
        &self,
        words: &[String],
        control: &Control,
    ) -> Result<(Vec<Vec<Symbol>>, Option<String>)> {
        let (mut read, mut first_fault) = (Vec::with_capacity(words.len()), None);
        for (done, word) in words.iter().enumerate() {
            control.check("reading the lexicon", done, Some(words.len()))?;
            match self.read(word) {
                Ok(segments) => read.push(segments),
                Err(error) => _ = first_fault.get_or_insert((word, error)),
            }
        }
        let unread = words.len() - read.len();
        let fault = first_fault.map(|(word, error)| {
            let (all, word) = (words.len(), excerpt(word));
            format!("the grammar cannot read {unread} of its {all} words, first '{word}': {error}")
        });
        match fault {
            Some(fault) if unread > words.len() / 10 => Err(invalid!("lexicon: {fault}")),
            _ => Ok((read, fault.map(|it| format!("Some of the lexicon is left out: {it}.")))),
        }
    }

    fn read_stock(&self, words: &[String]) -> Result<Vec<Vec<Symbol>>> {
        let foreign = |word: &str, error: Error| {
            error.at(format_args!("phonotactics: the grammar cannot read its '{}'", excerpt(word)))
        };
        words.iter().map(|word| self.read(word).map_err(|error| foreign(word, error))).collect()
    }

    fn read_ngrams(&self, counts: &IndexMap<String, f64>) -> Result<Chain> {
        let length = |text: &String| text.split_whitespace().count();
        let order = counts.keys().map(length).max().unwrap_or(0);
        let mut ngrams = Ngrams::new(order);
        for (text, &count) in counts {
            let placed = |error: Error| error.at(format_args!("ngrams: '{}'", excerpt(text)));
            let symbols = self.read_ngram(text).map_err(placed)?;
            let edges = symbols.iter().filter(|symbol| !symbol.is_segment()).count();
            let [opens, closes] = [symbols.first(), symbols.last()]
                .map(|end| order > 1 && end == Some(&Symbol::WORD_EDGE));
            if order > 1 && edges > usize::from(opens) + usize::from(closes) {
                return Err(placed(invalid!("# stands only at its ends, once at each")));
            }
            if symbols.len() != order && !(opens && closes) {
                return Err(placed(invalid!("it should have {order} terms, like the longest")));
            }
            if opens { ngrams.add_from_edge(&symbols, count) } else { ngrams.add(&symbols, count) }
        }
        Ok(ngrams.chain())
    }

    fn read_ngram(&self, text: &str) -> Result<Vec<Symbol>> {
        let symbol = |term| match term {
            "#" => Ok(Symbol::WORD_EDGE),
            _ => match self.read(term)?[..] {
                [segment] => Ok(segment),
                _ => Err(invalid!("put a space between any two of its segments")),
            },
        };
        text.split_whitespace().map(symbol).collect()
    }
}
