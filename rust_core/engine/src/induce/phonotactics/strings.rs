//! A grammar file of n-grams as a distribution over words: its sums, and samples from it.

use super::machine::{Machine, Sums};
use super::reader::{EDGE, Ngram};
use crate::constraints::{Pattern, Step};
use crate::grammar::Grammar;
use crate::induce::classes::{MAX_SEGMENTS, Segments};
use crate::notation::{ConstraintEntry, Fault, Parsed, Repeat, Typed};
use crate::segments::{Classes, SymbolSet};
use crate::{Control, Result, invalid, parallel, random, too_large};

const NOT_AN_NGRAM: &str =
    "this needs a rule that is a plain row of classes, with # only outermost";
/// Words are drawn in pieces of this many, each from its own stream.
const PIECE: usize = 4096;

pub struct Strings<'a> {
    grammar: &'a Grammar,
    machine: Machine,
    sums: Sums,
    /// By length, the logarithm of Σ exp(harmony) over its words.
    pub log_z: Vec<f64>,
}

impl<'a> Strings<'a> {
    pub fn new(grammar: &'a Grammar, weights: &[f64]) -> Result<Self> {
        let (source, inventory) = (grammar.source(), grammar.inventory());
        let locate = |fault: Fault| fault.locate(source);
        let (file, classes) = grammar.reread()?;
        let Some(longest) = file.generator.strings.as_ref().map(|it| usize::from(*it.get_ref()))
        else {
            return Err(invalid!("this needs a phonotactic grammar, which has gen.strings"));
        };
        let segments = inventory.alphabet.plain().count();
        if segments > MAX_SEGMENTS {
            return Err(too_large!("this needs a grammar of at most {MAX_SEGMENTS} segments"));
        }
        let all: Segments = (1 << segments) - 1;
        let (mut ngrams, mut own, mut costs) = (Vec::new(), Vec::new(), vec![0.0; longest + 1]);
        for ((name, entry), &weight) in file.constraints.iter().zip(weights) {
            let ngram = read(source, entry.get_ref(), &classes).map_err(locate)?;
            let ngram = ngram.ok_or_else(|| locate(Fault::at(name, NOT_AN_NGRAM)))?;
            let weight = if entry.get_ref().reward { -weight } else { weight };
            match &ngram.terms[..] {
                // A rule that only counts segments would multiply the states for nothing.
                [EDGE, inner @ .., EDGE]
                    if ngram.tier == all && inner.iter().all(|&it| it == all) =>
                {
                    costs.get_mut(inner.len()).into_iter().for_each(|cost| *cost += weight);
                }
                _ => {
                    ngrams.push(ngram);
                    own.push(weight);
                }
            }
        }
        let machine = Machine::new(&ngrams, None, segments, longest)?;
        let sums = machine.sums(&own);
        let mut log_z: Vec<f64> = sums.log_z.iter().zip(costs).map(|(z, cost)| z - cost).collect();
        log_z[0] = f64::NEG_INFINITY;
        if log_z.iter().any(|z| z.is_nan() || *z == f64::INFINITY) {
            return Err(invalid!("the weights are too large to sum over all words"));
        }
        Ok(Self { grammar, machine, sums, log_z })
    }

    /// Words with spaces between their segments, drawn from those of these lengths.
    pub fn sample(
        self,
        count: usize,
        [shortest, longest]: [usize; 2],
        seed: u64,
        control: &Control,
    ) -> Result<Vec<String>> {
        let allowed = |(length, &z): (usize, &f64)| match (shortest..=longest).contains(&length) {
            true => z,
            false => f64::NEG_INFINITY,
        };
        let log_z: Vec<f64> = self.log_z.iter().enumerate().map(allowed).collect();
        let highest = log_z.iter().copied().fold(f64::NEG_INFINITY, f64::max);
        if highest == f64::NEG_INFINITY {
            let most = log_z.len() - 1;
            return Err(invalid!(
                "it makes no word of that length; its longest have {most} segments"
            ));
        }
        let shares: Vec<f64> = log_z.iter().map(|z| libm::exp(z - highest)).collect();
        let (machine, inventory) = (&self.machine, self.grammar.inventory());
        let corpus = machine.expect(self.sums, &shares);
        let pieces = parallel::map_ranges(count, PIECE, |range| {
            control.check("sampling", range.start, Some(count))?;
            let mut random = random::stream(seed, range.start as u64);
            let name = |segment: u8| inventory.segment_name(segment.into());
            let words = range.map(|_| machine.sample(&corpus, &mut random, |_| ()));
            Ok(Vec::from_iter(
                words.map(|word| Vec::from_iter(word.into_iter().map(name)).join(" ")),
            ))
        })?;
        Ok(pieces.concat())
    }
}

/// A constraint as an n-gram, if it is one.
fn read(source: &str, entry: &ConstraintEntry, classes: &Classes) -> Parsed<Option<Ngram>> {
    let (Some(rule), None) = (&entry.rule, &entry.distance) else { return Ok(None) };
    let visible = match &entry.tier {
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
        Pattern::parse(Typed::within(source, rule), &visible, classes)?;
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
