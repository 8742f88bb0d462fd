//! A grammar of n-grams with `gen.strings`, as a distribution over words.

use std::ops::RangeInclusive;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use super::Grammar;
use super::choices::{CandidateDistribution, Choice};
use super::surface::enclose;
use crate::constraints::{Entry, Pattern, Step, Tally, entries};
use crate::lattice::strings::{EDGE, MAX_SEGMENTS, Ngram, Segments, Strings, Weighed};
use crate::notation::{Fault, Parsed, Repeat, Typed};
use crate::random::{self, Random};
use crate::segments::{Classes, Form, Symbol, SymbolSet};
use crate::{Control, Error, Result, invalid, parallel, too_large};

const NOT_AN_NGRAM: &str =
    "this needs a rule that is a plain row of classes, with # only outermost";
/// Words are drawn in pieces of this many, each from its own stream.
const PIECE: usize = 4096;
/// In the budget, a pass over this many of the automaton's cells counts as one candidate.
const CELLS_PER_CANDIDATE: usize = 4;

pub const ANY_LENGTH: RangeInclusive<usize> = 1..=usize::MAX;

/// Weights, lengths and their sums.
type Latest = (Vec<f64>, RangeInclusive<usize>, Arc<Weighed>);

/// The automaton, and its sums under the latest weights, so that a served model makes them once.
#[derive(Default)]
pub(super) struct Kept {
    strings: OnceLock<Arc<Strings>>,
    latest: Mutex<Option<Latest>>,
}

impl std::fmt::Debug for Kept {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        self.strings.fmt(formatter)
    }
}

/// A grammar's words under some weights.
pub struct Vocabulary<'a> {
    grammar: &'a Grammar,
    strings: Arc<Strings>,
    pub weighed: Arc<Weighed>,
    /// By row of the chart.
    symbols: Vec<Symbol>,
}

impl Grammar {
    pub(super) fn strings(&self, control: &Control) -> Result<Arc<Strings>> {
        if let Some(strings) = self.kept.strings.get() {
            return Ok(strings.clone());
        }
        let Some(longest) = self.generator.strings else {
            return Err(invalid!("this needs a phonotactic grammar, which has gen.strings"));
        };
        let segments = self.generator.alphabet().plain().count();
        if segments > MAX_SEGMENTS {
            return Err(too_large!("this needs a grammar of at most {MAX_SEGMENTS} segments"));
        }
        let (file, classes) = self.reread()?;
        let locate = |fault: Fault| fault.locate(&self.source);
        let entries = entries(&self.source, &file, &classes).map_err(locate)?;
        let ngrams = entries.iter().map(|entry| {
            let ngram = read(&self.source, entry, &classes)?;
            let count = if entry.keys.reward { -1.0 } else { 1.0 };
            Ok((ngram.ok_or_else(|| Fault::at(&entry.name, NOT_AN_NGRAM))?, count))
        });
        let ngrams = ngrams.collect::<Parsed<_>>().map_err(locate)?;
        let strings = Strings::new(ngrams, segments, longest, &|cells| afford(cells, control))?;
        Ok(self.kept.strings.get_or_init(|| strings.into()).clone())
    }

    /// The words of these lengths. `weights` are already divided by any temperature.
    pub fn vocabulary(
        &self,
        weights: &[f64],
        lengths: RangeInclusive<usize>,
        control: &Control,
    ) -> Result<Vocabulary<'_>> {
        self.check_weights(weights)?;
        let strings = self.strings(control)?;
        let latest = || self.kept.latest.lock().unwrap_or_else(PoisonError::into_inner);
        let known = latest().clone().filter(|known| known.0 == weights && known.1 == lengths);
        let weighed = match known {
            Some((.., weighed)) => weighed,
            None => {
                afford(strings.cells(), control)?;
                let weighed = Arc::new(strings.weigh(weights, lengths.clone())?);
                *latest() = Some((weights.to_vec(), lengths, weighed.clone()));
                weighed
            }
        };
        let symbols = self.generator.alphabet().plain().collect();
        Ok(Vocabulary { grammar: self, strings, weighed, symbols })
    }
}

fn afford(cells: usize, control: &Control) -> Result<()> {
    if cells / CELLS_PER_CANDIDATE > control.budget {
        return Err(too_large!("summing over all words needs over {} candidates", control.budget));
    }
    control.check("summing over words", 0, None)
}

/// `None` where the automaton cannot serve. A lattice takes any rule, and any weight.
pub(super) fn if_possible<T>(found: Result<T>) -> Result<Option<T>> {
    match found {
        Err(Error::Cancelled) => Err(Error::Cancelled),
        found => Ok(found.ok()),
    }
}

impl Vocabulary<'_> {
    /// With spaces between their segments.
    pub fn draw(&self, count: usize, seed: u64, control: &Control) -> Result<Vec<String>> {
        let pieces = parallel::map_ranges(count, PIECE, |range| {
            control.check("sampling", range.start, Some(count))?;
            let mut random = random::stream(seed, range.start as u64);
            let name = |row: u8| self.grammar.segment_name(self.symbols[usize::from(row)]);
            let words = range.map(|_| self.strings.sample(&self.weighed, &mut random));
            Ok(Vec::from_iter(
                words.map(|word| Vec::from_iter(word.into_iter().map(name)).join(" ")),
            ))
        })?;
        Ok(pieces.concat())
    }

    fn form(&self, rows: &[u8]) -> Form {
        let mut form = Form::default();
        enclose(&Vec::from_iter(rows.iter().map(|&row| self.symbols[usize::from(row)])), &mut form);
        form
    }

    fn write(&self, form: &Form) -> String {
        self.grammar.generator.morphology.write_output(form, &[], false)
    }
}

impl CandidateDistribution for Vocabulary<'_> {
    fn log_z(&self) -> f64 {
        self.weighed.log_z
    }

    fn add_expectations(&self, sums: &mut [f64]) {
        sums.iter_mut().zip(&self.weighed.marks).for_each(|(sum, marks)| *sum += marks);
    }

    fn best(&self, count: usize, control: &Control) -> Result<Vec<Choice>> {
        afford(self.strings.cells(), control)?;
        let (grammar, mut tally) = (self.grammar, Tally::default());
        let describe = |(rows, log): (Vec<u8>, f64)| {
            let form = self.form(&rows);
            Choice {
                output: self.write(&form),
                parse: grammar.generator.morphology.write_parse(&form),
                marks: grammar.constraints.count(&form, &mut tally).clone(),
                probability: libm::exp(log.min(0.0)),
            }
        };
        Ok(self.strings.best(&self.weighed, count).into_iter().map(describe).collect())
    }

    fn sample(&self, random: &mut Random) -> String {
        self.write(&self.form(&self.strings.sample(&self.weighed, random)))
    }
}

/// A constraint as an n-gram, if it is one.
fn read(source: &str, entry: &Entry, classes: &Classes) -> Parsed<Option<Ngram>> {
    let ([rule], None, None) = (&entry.rules[..], &entry.keys.distance, &entry.keys.indexed) else {
        return Ok(None);
    };
    let visible = match &entry.keys.tier {
        Some(tier) => classes.segments(Typed::within(source, tier))?,
        None => classes.inventory.all_segments(),
    };
    let rows = |set: &SymbolSet| -> Segments {
        let symbols = classes.inventory.alphabet.plain().enumerate();
        symbols.map(|(row, symbol)| Segments::from(set.contains(symbol.index())) << row).sum()
    };
    let tier = rows(&visible);
    let term = |Step { matcher, repeat }: &Step| match rows(&matcher.segments) & tier {
        0 if matcher.is_word_edge() => Some((EDGE, *repeat)),
        segments => (!matcher.tests_edges()).then_some((segments, *repeat)),
    };
    let Pattern { forward, backward, .. } =
        Pattern::parse(Typed::within(source, &rule.text), &visible, classes)?;
    let steps: Option<Vec<_>> = forward.iter().chain(backward.iter().rev()).map(term).collect();
    use Repeat::{Any, Once};
    Ok(steps.and_then(|steps| match steps[..] {
        // A word of such segments alone has nothing between its edges on the tier of the others.
        [(EDGE, Once), (some, Any), (last, Once), (EDGE, Once)] if some == last && last != EDGE => {
            (tier == rows(&classes.inventory.all_segments()))
                .then(|| Ngram { tier: tier ^ some, terms: vec![EDGE, EDGE] })
        }
        _ => {
            let terms: Vec<_> = steps.iter().map(|step| step.0).collect();
            let has_inner_edge = terms.iter().skip(1).rev().skip(1).any(|&term| term == EDGE);
            (steps.iter().all(|step| step.1 == Once) && !has_inner_edge)
                .then_some(Ngram { tier, terms })
        }
    }))
}
