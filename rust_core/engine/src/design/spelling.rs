//! Reading the words that wugs are to resemble, and spelling the wugs.

use indexmap::IndexMap;

use super::chain::{Chain, Ngrams};
use crate::error::excerpt;
use crate::generate::{Input, Morphology};
use crate::grammar::Grammar;
use crate::notation::{GrammarFile, Parsed, Typed};
use crate::segments::Symbol;
use crate::{Control, Error, Result, invalid};

/// A grammar's way of reading and writing bare words.
pub struct Spelling {
    morphology: Morphology,
    /// The spellings of several segments together, such as `ssz`, longest first.
    ligatures: Vec<(Vec<Symbol>, String)>,
}

impl Spelling {
    pub fn new(grammar: &Grammar, file: &GrammarFile) -> Parsed<Self> {
        let source = grammar.source();
        let morphology = Morphology::new(source, file, grammar.inventory().clone())?;
        let mut ligatures = Vec::new();
        for written in file.spelling.keys() {
            let segments = morphology.spelling.read_typed(Typed::within(source, written))?;
            ligatures.extend((segments.len() > 1).then(|| (segments, written.get_ref().clone())));
        }
        ligatures.sort_by_key(|ligature| std::cmp::Reverse(ligature.0.len()));
        Ok(Self { morphology, ligatures })
    }

    fn read(&self, word: &str) -> Result<Vec<Symbol>> {
        let mut input = Input::default();
        self.morphology.read_input(word, &mut input)?;
        Ok(input.segments)
    }

    /// `None` if the letters would read as other segments, as `z` and `s` do in Hungarian.
    pub fn write(&self, word: &[Symbol]) -> Option<String> {
        let (mut text, mut rest) = (String::new(), word);
        while let [first, ..] = rest {
            let ligature = self.ligatures.iter().find(|ligature| rest.starts_with(&ligature.0));
            text.push_str(ligature.map_or(self.morphology.spelling.name(*first), |it| &it.1));
            rest = &rest[ligature.map_or(1, |it| it.0.len())..];
        }
        (self.read(&text).ok()? == word).then_some(text)
    }

    /// A real word list has a few foreign words. No wug can be one of them, so they are left out.
    pub fn read_lexicon(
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

    pub fn read_stock(&self, words: &[String]) -> Result<Vec<Vec<Symbol>>> {
        let foreign = |word: &str, error: Error| {
            error.at(format_args!("phonotactics: the grammar cannot read its '{}'", excerpt(word)))
        };
        words.iter().map(|word| self.read(word).map_err(|error| foreign(word, error))).collect()
    }

    pub fn read_ngrams(&self, counts: &IndexMap<String, f64>) -> Result<Chain> {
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
