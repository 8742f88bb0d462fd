//! A distribution over words, as a deterministic automaton with probabilities.

use foldhash::fast::FixedState;
use indexmap::IndexMap;

use crate::segments::Symbol;

/// A segment, or the edge that ends the word.
#[derive(Clone, Copy, Debug)]
pub struct Link {
    pub symbol: Symbol,
    pub next: u32,
    pub probability: f64,
}

/// Each state's links, in rising order of symbol. Words start in state 0.
#[derive(Debug)]
pub struct Chain(pub Vec<Vec<Link>>);

/// How often each symbol follows each context.
pub struct Ngrams {
    /// How many symbols a context has, once the word is that long.
    memory: usize,
    counts: IndexMap<Vec<Symbol>, Vec<(Symbol, f64)>, FixedState>,
}

impl Ngrams {
    pub fn new(order: usize) -> Self {
        let memory = order.saturating_sub(1);
        let start = Vec::from_iter((memory > 0).then_some(Symbol::WORD_EDGE));
        Self { memory, counts: IndexMap::from_iter([(start, Vec::new())]) }
    }

    /// Counts all that follows the opening edge of a word, or of its beginning.
    pub fn add_from_edge(&mut self, form: &[Symbol], count: f64) {
        (2..=form.len()).for_each(|end| self.add(&form[..end], count));
    }

    /// Counts the last symbol, after those before it.
    pub fn add(&mut self, symbols: &[Symbol], count: f64) {
        let Some((&last, before)) = symbols.split_last() else { return };
        let context = self.remembered(before);
        let at = self.counts.get_index_of(context);
        let at = at.unwrap_or_else(|| self.counts.insert_full(context.to_vec(), Vec::new()).0);
        let followers = &mut self.counts[at];
        match followers.binary_search_by_key(&last, |follower| follower.0) {
            Ok(known) => followers[known].1 += count,
            Err(place) => followers.insert(place, (last, count)),
        }
    }

    fn remembered<'s>(&self, symbols: &'s [Symbol]) -> &'s [Symbol] {
        &symbols[symbols.len().saturating_sub(self.memory)..]
    }

    /// Unsmoothed, so that every stretch of a wug is attested.
    pub fn chain(&self) -> Chain {
        let links = |(context, followers): (&Vec<Symbol>, &Vec<(Symbol, f64)>)| {
            let total: f64 = followers.iter().map(|follower| follower.1).sum();
            let link = |&(symbol, count): &(Symbol, f64)| {
                let longer = [context, &[symbol][..]].concat();
                let next = match symbol {
                    Symbol::WORD_EDGE => 0,
                    _ => self.counts.get_index_of(self.remembered(&longer))? as u32,
                };
                (count > 0.0).then(|| Link { symbol, next, probability: count / total })
            };
            followers.iter().filter_map(link).collect()
        };
        Chain(self.counts.iter().map(links).collect())
    }
}
