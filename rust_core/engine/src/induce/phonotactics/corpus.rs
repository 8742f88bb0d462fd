//! The words to learn from.

use super::LONGEST;
use crate::grammar::{Grammar, Listed};
use crate::{Control, Result, invalid, too_large};

pub struct Corpus {
    /// How many the chart has.
    pub segments: usize,
    /// The count of words of each length, from 0 to the longest.
    pub lengths: Vec<f64>,
    /// All the words in a row, as rows of the chart, with the length and count of each.
    text: Vec<u8>,
    entries: Vec<(usize, f64)>,
}

impl Corpus {
    pub fn read(chart: &Grammar, words: Listed, counts: &[f64], control: &Control) -> Result<Self> {
        let (alphabet, segments) = (chart.inventory().alphabet, chart.inventory().chart.len());
        let (mut lengths, mut text, mut entries) = (Vec::new(), Vec::new(), Vec::new());
        chart.read_each(words, control, |at, word| {
            if word.len() > LONGEST {
                return Err(too_large!(
                    "it has {} segments, and the limit is {LONGEST}",
                    word.len()
                ));
            }
            if let Some(&count) = counts.get(at).filter(|count| **count > 0.0) {
                lengths.resize(lengths.len().max(word.len() + 1), 0.0);
                lengths[word.len()] += count;
                text.extend(word.iter().map(|&symbol| alphabet.parts(symbol).segment as u8));
                entries.push((word.len(), count));
            }
            Ok(())
        })?;
        let corpus = Self { segments, lengths, text, entries };
        match corpus.tokens() {
            0.0 => Err(invalid!("no word has a count above 0")),
            ..=1e12 => Ok(corpus),
            _ => Err(too_large!("the counts may sum to at most 10¹²")),
        }
    }

    pub fn longest(&self) -> usize {
        self.lengths.len() - 1
    }

    pub fn tokens(&self) -> f64 {
        self.lengths.iter().sum()
    }

    pub fn words(&self) -> impl Iterator<Item = (&[u8], f64)> {
        self.entries.iter().scan(0, |end, &(length, count)| {
            *end += length;
            Some((&self.text[*end - length..*end], count))
        })
    }
}
