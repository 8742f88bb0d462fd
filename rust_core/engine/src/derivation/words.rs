//! The words to derive, each with whatever outputs were observed for it.

use indexmap::IndexMap;

use super::Network;
use crate::error::excerpt;
use crate::grammar::{Grammar, Observations, WordList, Words};
use crate::tableau::checked_frequency;
use crate::{Result, invalid};

pub struct Word<'a> {
    pub text: &'a str,
    /// To name it in messages.
    pub place: String,
    pub observed: Vec<(&'a str, f64)>,
}

pub fn words_of<'a>(grammar: &Grammar, words: Words<'a>) -> Result<Vec<Word<'a>>> {
    match words {
        Words::Inputs(inputs, []) => {
            Ok(Vec::from_iter((1..).zip(inputs).map(|(number, text)| Word {
                text,
                place: format!("input {number}, '{}'", excerpt(text)),
                observed: Vec::new(),
            })))
        }
        Words::Observed(WordList {
            numbering: (unit, numbers),
            inputs,
            observations: Observations::Outputs { outputs, frequencies, own_candidates: false },
        }) => {
            let mut words = IndexMap::new();
            let rows = numbers.iter().zip(*inputs).zip(outputs.iter().zip(*frequencies));
            for ((number, text), (&output, &frequency)) in rows {
                let place = format!("{unit} {number}, '{}'", excerpt(text));
                checked_frequency(frequency).map_err(|error| error.at(&place))?;
                let key = grammar.generator().morphology.fold(text.trim());
                let word = words.entry(key).or_insert(Word { text, place, observed: Vec::new() });
                word.observed.push((output, frequency));
            }
            Ok(words.into_values().collect())
        }
        _ => Err(invalid!(
            "a grammar with derivations makes its own candidates; give inputs, or a word list with \
             whole outputs"
        )),
    }
}

impl Word<'_> {
    /// Does some work on its network, which has its observed outputs from the start.
    pub fn with_network<'g, T>(
        &self,
        grammar: &'g Grammar,
        work: impl FnOnce(Network<'g>) -> Result<T>,
    ) -> Result<T> {
        Network::new(grammar, self.text, &self.observed)
            .and_then(work)
            .map_err(|it| it.at(&self.place))
    }
}
