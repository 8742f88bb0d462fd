//! `gen.rewrite`: a list of changes, each of one edit or several. Those that apply to an input
//! make its candidates.

use std::ops::Range;

use foldhash::HashSet;
use indexmap::IndexMap;

use super::difference::Aligner;
use super::{Candidate, Candidates, Generator, Input, MAX_CANDIDATES};
use crate::constraints::rewrites::{Sequence, Surroundings, joined_edits, parse_edit};
use crate::error::excerpt;
use crate::notation::{Parsed, Repeat, Typed};
use crate::segments::{Classes, Form, Origin, Pair, Symbol};
use crate::{Result, invalid, too_large};

pub const MAX_EDITS_PER_CHANGE: usize = 8;
const MAX_CHANGES: usize = 20_000;

#[derive(Debug)]
struct Edit {
    old: Sequence,
    new: Vec<Symbol>,
    surroundings: Surroundings,
}

#[derive(Debug, Default)]
pub struct Rewrites {
    /// By their text.
    edits: IndexMap<String, Edit>,
    changes: Vec<Vec<usize>>,
}

/// An edit, by its number, at a stretch of a word.
#[derive(Clone, Debug)]
pub struct Site {
    pub edit: usize,
    pub span: Range<usize>,
}

/// Buffers that serve again for the next word.
#[derive(Debug, Default)]
pub struct Scratch {
    /// By edit, where it may start.
    starts: Vec<Vec<usize>>,
    sites: Vec<Site>,
    output: Vec<Symbol>,
    seen: HashSet<u64>,
}

impl Rewrites {
    pub fn new(changes: &[Typed], classes: &Classes) -> Parsed<Self> {
        let mut all = Self::default();
        for &change in changes {
            let edits = joined_edits(change);
            if edits.len() > MAX_EDITS_PER_CHANGE || all.changes.len() == MAX_CHANGES {
                let cause = format!(
                    "the limits are {MAX_CHANGES} changes, of {MAX_EDITS_PER_CHANGE} edits"
                );
                return Err(change.fault(cause));
            }
            let numbers = edits.into_iter().filter_map(|it| all.number(it, classes).transpose());
            let numbers = numbers.collect::<Parsed<_>>()?;
            all.changes.push(numbers);
        }
        Ok(all)
    }

    /// `None` for `∅ > ∅`.
    fn number(&mut self, typed: Typed, classes: &Classes) -> Parsed<Option<usize>> {
        if let Some(known) = self.edits.get_index_of(typed.text) {
            return Ok(Some(known));
        }
        let (from, to, surroundings) = parse_edit(typed, classes)?;
        let old = Sequence::parse(from, classes)?;
        if old.0.iter().any(|it| it.repeat != Repeat::Once || it.matcher.tests_edges()) {
            return Err(from.fault("what changes has a fixed length; move this into the context"));
        }
        let mut new = Vec::new();
        for step in Sequence::parse(to, classes)?.0 {
            let segments = Vec::from_iter(classes.members(&step.matcher.segments));
            let (&[segment], Repeat::Once) = (&segments[..], step.repeat) else {
                return Err(to.fault("an edit gives segments, not classes or edges"));
            };
            new.extend(classes.inventory.alphabet.plain().nth(segment));
        }
        let is_edit = !(old.0.is_empty() && new.is_empty());
        let edit = Edit { old, new, surroundings };
        Ok(is_edit.then(|| self.edits.insert_full(typed.text.to_owned(), edit).0))
    }

    pub fn is_empty(&self) -> bool {
        self.changes.is_empty()
    }

    /// What an edit writes.
    pub fn result(&self, edit: usize) -> &[Symbol] {
        &self.edits[edit].new
    }

    /// Shows each distinct output, with the first change that makes it and its sites in order. If
    /// there is none, the word stays as it is, by no change.
    pub fn apply(
        &self,
        word: &[Symbol],
        scratch: &mut Scratch,
        mut visit: impl FnMut(Option<usize>, &[Site], &[Symbol]),
    ) -> Result<()> {
        let Scratch { starts, sites, output, seen } = scratch;
        starts.resize(self.edits.len(), Vec::new());
        for (edit, starts) in self.edits.values().zip(starts.iter_mut()) {
            let (steps, length) = (&edit.old.0, edit.old.0.len());
            starts.clear();
            starts.extend((0..(word.len() + 1).saturating_sub(length)).rev().filter(|&start| {
                let mut pairs = steps.iter().zip(&word[start..]);
                pairs.all(|(step, symbol)| step.matcher.segments.contains(symbol.index()))
                    && edit.surroundings.hold(word, &(start..start + length))
            }));
        }
        seen.clear();
        let (hasher, mut tried) = (foldhash::quality::FixedState::default(), 0usize);
        for (change, edits) in self.changes.iter().enumerate() {
            if edits.iter().any(|&edit| starts[edit].is_empty()) {
                continue;
            }
            let count = edits.iter().fold(1usize, |n, &it| n.saturating_mul(starts[it].len()));
            tried = tried.saturating_add(count);
            if tried > MAX_CANDIDATES {
                return Err(too_large!("gen.rewrite gives it over {MAX_CANDIDATES} candidates"));
            }
            for mut number in 0..count {
                sites.clear();
                for &edit in edits {
                    let start = starts[edit][number % starts[edit].len()];
                    number /= starts[edit].len();
                    sites.push(Site { edit, span: start..start + self.edits[edit].old.0.len() });
                }
                sites.sort_by_key(|site| (site.span.start, site.span.end));
                if sites.windows(2).any(|pair| pair[0].span.end > pair[1].span.start) {
                    continue;
                }
                output.clear();
                let mut done = 0;
                for Site { edit, span } in sites.iter() {
                    output.extend_from_slice(&word[done..span.start]);
                    output.extend_from_slice(self.result(*edit));
                    done = span.end;
                }
                output.extend_from_slice(&word[done..]);
                if !output.is_empty()
                    && seen.insert(std::hash::BuildHasher::hash_one(&hasher, &*output))
                {
                    visit(Some(change), sites, output);
                }
            }
        }
        if seen.is_empty() {
            visit(None, &[], word);
        }
        Ok(())
    }
}

/// A faithful form with some edits made, and marked for the constraints to find.
fn edited<'a>(faithful: &Form, edits: impl Iterator<Item = (Range<usize>, &'a [Symbol])>) -> Form {
    let (mut pairs, mut form, mut done) = (faithful.pairs().peekable(), Form::default(), 0);
    form.extend(pairs.next());
    for (span, new) in edits {
        let (mut new, mut flags) = (new.iter(), Origin::STARTS_EDIT | Origin::IN_EDIT);
        let mut marked = |mut pair: Pair| {
            pair.origin.ends |= std::mem::replace(&mut flags, Origin::IN_EDIT);
            pair
        };
        while done < span.end
            && let Some(mut pair) = pairs.next()
        {
            if pair.input.is_segment() && done >= span.start {
                pair = marked(Pair { output: *new.next().unwrap_or(&Symbol::NOTHING), ..pair });
            }
            done += usize::from(pair.input.is_segment());
            form.extend([pair]);
        }
        form.extend(new.map(|&symbol| marked(Pair::inserted(symbol))));
    }
    form.extend(pairs);
    form
}

impl Generator {
    /// Replaces the one faithful candidate by its rewritings, or by the input's `own`.
    pub(super) fn rewrite(
        &self,
        input: &Input,
        own: &[&str],
        candidates: &mut Candidates,
    ) -> Result<()> {
        let (faithful, morphology) = (candidates.as_slice()[0].clone(), &self.morphology);
        let word =
            Vec::from_iter(faithful.form.output.iter().copied().filter(|it| it.is_segment()));
        let (pieces, mut made) = (morphology.pieces(input, &faithful.choices), IndexMap::new());
        self.rewrites.apply(&word, &mut Scratch::default(), |_, sites, output| {
            let edits = sites.iter().map(|it| (it.span.clone(), self.rewrites.result(it.edit)));
            made.insert(output.to_vec(), edited(&faithful.form, edits));
        })?;
        let (mut all, mut seen) = (Vec::new(), HashSet::default());
        for &text in own {
            let place = || format!("candidate '{}'", excerpt(text));
            let output = morphology.read_overt(text).map_err(|error| error.at(place()))?;
            let form = made.swap_remove(&output).unwrap_or_else(|| {
                let found = Aligner::new(&morphology.inventory).differences(&word, &output);
                let edits = found.into_iter().map(|(old, new)| (old, &output[new]));
                let mut form = edited(&faithful.form, edits);
                form.origins.resize(form.output.len(), Origin::PLAIN);
                form.origins[0].ends |= Origin::NEW_CHANGE;
                form
            });
            if !seen.insert(output) {
                return Err(invalid!("another candidate has the same segments").at(place()));
            }
            all.push(Candidate { text: text.into(), form, ..Candidate::default() });
        }
        for form in made.into_values().filter(|_| own.is_empty()) {
            let text = morphology.write_output(&form, &pieces, input.text.trim().contains(' '));
            all.push(Candidate { text, form, ..Candidate::default() });
        }
        candidates.replace(all);
        Ok(())
    }
}
