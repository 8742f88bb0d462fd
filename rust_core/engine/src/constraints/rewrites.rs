//! Constraints on the edits of `gen.rewrite`: `*A > B / LEFT _ RIGHT`, read in the input.
//!
//! A learned grammar has thousands, and each edit meets few of them. So they are grouped by what
//! they rewrite and matched where an edit is, without automata to compile.

use std::ops::Range;

use foldhash::HashMap;
use indexmap::IndexMap;

use super::Mark;
use super::pattern::{Step, steps};
use crate::bits::members;
use crate::notation::{Item, Parsed, Repeat, Typed, parse_context, parse_items};
use crate::segments::{Binding, Classes, Form, Origin, Symbol};

/// The rule that marks a supplied candidate which no rewrite makes.
pub const NEW_CHANGE: &str = "*NewChange";
const MAX_TERMS: usize = 63;

/// Terms, in the order in which they are read.
#[derive(Debug, Default)]
pub struct Sequence(pub Vec<Step>);

impl Sequence {
    fn new(typed: Typed, items: &[Item], classes: &Classes) -> Parsed<Self> {
        if items.len() > MAX_TERMS {
            return Err(typed.fault(format!("a rule has at most {MAX_TERMS} terms")));
        }
        let steps = steps(items, &classes.inventory.all_segments(), classes, Binding::default())?;
        let mut edges = steps.iter().map(|it| &it.matcher).filter(|it| it.tests_edges());
        if edges.any(|it| !it.matches_gap(0) && !it.matches_gap(1)) {
            return Err(typed.fault("a rule with > sees no edge but #"));
        }
        Ok(Self(steps))
    }

    /// One side of `>`.
    pub fn parse(typed: Typed, classes: &Classes) -> Parsed<Self> {
        match typed.text {
            "" => Err(typed.fault("write ∅ for no segments")),
            "∅" | "0" if !classes.defines(typed.text) => Ok(Self::default()),
            _ => Self::new(typed, &parse_items(typed)?, classes),
        }
    }

    /// The places that follow from `places` without reading a segment.
    #[inline]
    fn close(&self, mut places: u64, is_at_edge: bool) -> u64 {
        let mut waiting = places;
        while let Some(step) = self.0.get(waiting.trailing_zeros() as usize) {
            let place = waiting & waiting.wrapping_neg();
            waiting ^= place;
            if step.repeat != Repeat::Once || step.matcher.matches_gap(is_at_edge.into()) {
                (places, waiting) = (places | place << 1, waiting | place << 1);
            }
        }
        places
    }

    /// Whether it matches all of `symbols` or, as a context does, their beginning.
    #[inline]
    pub fn matches<'s>(&self, symbols: impl Iterator<Item = &'s Symbol>, is_whole: bool) -> bool {
        let (end, mut places) = (1 << self.0.len(), 1);
        for symbol in symbols {
            let open = self.close(places, false);
            if open & end != 0 && !is_whole {
                return true;
            }
            places = 0;
            for at in members(u128::from(open & !end)) {
                let Step { matcher, repeat } = &self.0[at];
                let next = at + usize::from(*repeat != Repeat::Any);
                places |= u64::from(matcher.segments.contains(symbol.index())) << next;
            }
            if places == 0 {
                return false;
            }
        }
        self.close(places, !is_whole) & end != 0
    }
}

/// `LEFT _ RIGHT`, each read outwards.
#[derive(Debug, Default)]
pub struct Surroundings {
    left: Sequence,
    right: Sequence,
}

impl Surroundings {
    #[inline]
    pub fn hold(&self, word: &[Symbol], span: &Range<usize>) -> bool {
        self.right.matches(word[span.end..].iter(), false)
            && self.left.matches(word[..span.start].iter().rev(), false)
    }
}

/// The text before and after the first word that is one of `signs`.
fn cut<'a>(typed: Typed<'a>, signs: &[&str]) -> Option<(Typed<'a>, Typed<'a>)> {
    let sign = typed.text.split_whitespace().find(|word| signs.contains(word))?;
    let at = sign.as_ptr().addr() - typed.text.as_ptr().addr();
    Some((typed.slice(0..at).trim(), typed.after(at + sign.len()).trim()))
}

const ARROWS: [&str; 2] = [">", "→"];

/// The edits that ` ; ` joins.
pub fn joined_edits(mut typed: Typed) -> Vec<Typed> {
    let mut edits = Vec::new();
    while let Some((first, rest)) = cut(typed, &[";"]) {
        edits.push(first);
        typed = rest;
    }
    edits.push(typed.trim());
    edits
}

/// `OLD > NEW / LEFT _ RIGHT`.
pub fn parse_edit<'a>(
    typed: Typed<'a>,
    classes: &Classes,
) -> Parsed<(Typed<'a>, Typed<'a>, Surroundings)> {
    const FORM: &str = "write an edit as in \"t > d / V _ #\", with spaces round the >";
    let (old, rest) = cut(typed, &ARROWS).ok_or_else(|| typed.fault(FORM))?;
    let Some(slash) = rest.text.find('/') else { return Ok((old, rest, Surroundings::default())) };
    let context = parse_context(rest.after(slash + 1))?;
    let mut left = Sequence::new(typed, &context.left, classes)?;
    left.0.reverse();
    let right = Sequence::new(typed, &context.right, classes)?;
    Ok((old, rest.slice(0..slash).trim(), Surroundings { left, right }))
}

/// The patterns that share their two sides, each with its number.
#[derive(Debug)]
struct Family {
    old: Sequence,
    new: Sequence,
    patterns: Vec<(usize, Surroundings)>,
}

#[derive(Debug, Default)]
pub struct RewriteConstraints {
    families: IndexMap<(String, String), Family>,
    /// By pattern: its constraint, if it is the whole of one.
    owners: Vec<Option<Mark>>,
    /// The constraints of several patterns, which match edits in this order.
    joint: Vec<(Mark, Range<usize>)>,
    new_change: Vec<usize>,
}

/// The patterns that each edit of one input matches. Its candidates share most of their edits.
#[derive(Debug, Default)]
pub struct Matched {
    input: Vec<Symbol>,
    patterns: HashMap<Edit, Vec<usize>>,
}

/// A stretch of the input, and what it becomes.
type Edit = (Range<usize>, Vec<Symbol>);

impl RewriteConstraints {
    pub fn is_rule(typed: Typed) -> bool {
        typed.text.trim() == NEW_CHANGE || cut(typed, &ARROWS).is_some()
    }

    pub fn is_empty(&self) -> bool {
        self.owners.is_empty() && self.new_change.is_empty()
    }

    pub fn has(&self, constraint: usize) -> bool {
        let mut marks = self.owners.iter().flatten().chain(self.joint.iter().map(|it| &it.0));
        marks.any(|mark| mark.0 == constraint) || self.new_change.contains(&constraint)
    }

    /// A rule without `*` favours its edit, so its marks are negative.
    pub fn add(&mut self, constraint: usize, rule: Typed, classes: &Classes) -> Parsed<()> {
        let rule = rule.trim();
        if rule.text == NEW_CHANGE {
            self.new_change.push(constraint);
            return Ok(());
        }
        let is_penalty = rule.text.starts_with('*');
        let mark = (constraint, if is_penalty { 1.0 } else { -1.0 });
        let (edits, first) = (joined_edits(rule.after(is_penalty.into())), self.owners.len());
        for &edit in &edits {
            let (old, new, surroundings) = parse_edit(edit, classes)?;
            let key = (old.text.to_owned(), new.text.to_owned());
            if !self.families.contains_key(&key) {
                let (old, new) = (Sequence::parse(old, classes)?, Sequence::parse(new, classes)?);
                self.families.insert(key.clone(), Family { old, new, patterns: Vec::new() });
            }
            self.families[&key].patterns.push((self.owners.len(), surroundings));
            self.owners.push((edits.len() == 1).then_some(mark));
        }
        self.joint.extend((edits.len() > 1).then_some((mark, first..self.owners.len())));
        Ok(())
    }

    fn matching(&self, word: &[Symbol], (span, new): &Edit) -> Vec<usize> {
        // `...` stands for any edit, and an edge that is left alone is none.
        let is_kept = span.is_empty() && new.is_empty();
        let families = self.families.values().filter(|it| {
            is_kept == (it.old.0.is_empty() && it.new.0.is_empty())
                && it.old.matches(word[span.clone()].iter(), true)
                && it.new.matches(new.iter(), true)
        });
        let patterns = families.flat_map(|family| &family.patterns);
        let mut found = Vec::from_iter(patterns.filter(|it| it.1.hold(word, span)).map(|it| it.0));
        found.sort_unstable();
        found
    }

    /// Gives each mark with its position in the form.
    pub fn find(&self, form: &Form, known: &mut Matched, mut visit: impl FnMut(usize, Mark)) {
        let (word, edits) = edits_of(form);
        if known.input != word {
            known.patterns.clear();
            known.input = word;
        }
        for (_, edit) in &edits {
            if !known.patterns.contains_key(edit) {
                known.patterns.insert(edit.clone(), self.matching(&known.input, edit));
            }
        }
        let matched = Vec::from_iter(edits.iter().map(|(at, edit)| (*at, &known.patterns[edit])));
        for &(at, patterns) in &matched {
            patterns.iter().filter_map(|&it| self.owners[it]).for_each(|mark| visit(at, mark));
        }
        for (mark, patterns) in &self.joint {
            let mut rest = matched.iter();
            if patterns.clone().all(|it| rest.any(|edit| edit.1.binary_search(&it).is_ok())) {
                visit(0, *mark);
            }
        }
        if form.origins.first().is_some_and(|it| it.ends & Origin::NEW_CHANGE != 0) {
            self.new_change.iter().for_each(|&constraint| visit(0, (constraint, 1.0)));
        }
    }
}

/// A form's input, and its edits with their positions. An edge that none touches has an empty one.
fn edits_of(form: &Form) -> (Vec<Symbol>, Vec<(usize, Edit)>) {
    let (mut word, mut edits, mut is_open) = (Vec::new(), Vec::<(usize, Edit)>::new(), false);
    for (position, pair) in form.pairs().enumerate() {
        if pair.origin.ends & Origin::STARTS_EDIT != 0 {
            edits.push((position, (word.len()..word.len(), Vec::new())));
        }
        is_open = pair.origin.ends & Origin::IN_EDIT != 0 || is_open && !pair.input.is_segment();
        word.extend(pair.input.is_segment().then_some(pair.input));
        if let Some((_, (span, new))) = edits.last_mut().filter(|_| is_open) {
            span.end = word.len();
            new.extend(pair.output.is_segment().then_some(pair.output));
        }
    }
    let touches_end = edits.last().is_some_and(|(_, (span, _))| span.end == word.len());
    if edits.first().is_none_or(|(_, (span, _))| span.start > 0) {
        edits.insert(0, (0, (0..0, Vec::new())));
    }
    if !touches_end {
        edits.push((form.output.len() - 1, (word.len()..word.len(), Vec::new())));
    }
    (word, edits)
}
