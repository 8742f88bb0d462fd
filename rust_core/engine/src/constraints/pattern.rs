//! A rule with its names resolved, laid out for the two directions of reading.

use indexmap::IndexSet;

use super::automaton::Automaton;
use crate::notation::{
    Context, Head, Item, Parsed, Repeat, Typed, parse_context, parse_items, parse_rule,
};
use crate::segments::{Classes, Feature, Inventory, Matcher, Symbol, SymbolSet};

/// An automaton keeps its places in a pattern as the bits of a `u64`.
const MAX_TERMS: usize = 63;

#[derive(Clone, Debug)]
pub struct Step {
    pub matcher: Matcher,
    pub repeat: Repeat,
}

/// What must hold of the focus's correspondent, for the rule to mark it.
#[derive(Clone, Debug)]
pub enum Kind {
    Markedness,
    /// By symbol, a number that is equal where the features compared are.
    Ident(Vec<u16>),
    Max,
    Dep,
}

#[derive(Debug)]
pub struct Pattern {
    pub kind: Kind,
    /// LEFT, then any edges that open the focus.
    pub forward: Vec<Step>,
    /// RIGHT and FOCUS, last term first, ending on the focus's first segment.
    pub backward: Vec<Step>,
    /// The segments in the focus.
    pub width: usize,
}

impl Pattern {
    pub fn parse(typed: Typed, tier: &SymbolSet, classes: &Classes) -> Parsed<Self> {
        let rule = parse_rule(typed)?;
        let kind = Kind::new(&rule.head, classes.inventory)?;
        let mut focus = steps(&rule.focus, tier, classes)?;
        for (step, item) in focus.iter().zip(&rule.focus) {
            let is_mixed = step.matcher.tests_edges() && !step.matcher.segments.is_clear();
            if step.repeat != Repeat::Once || is_mixed {
                let cause = "the focus has a fixed length; move this term into the context";
                return Err(item.term.typed.fault(cause));
            }
        }
        let is_faithfulness = !matches!(kind, Kind::Markedness);
        if is_faithfulness && focus.is_empty() {
            focus.push(Step::once(Matcher::of_segments(tier.clone())));
        }
        let (left, right) = sides(typed, &rule.context, focus.len(), tier, classes)?;
        match Self::new(kind, left, focus, right) {
            None => Err(typed.fault("the focus needs a segment; [] stands for any")),
            Some(pattern) if is_faithfulness && pattern.width > 1 => Err(typed.fault(
                "the focus of a faithfulness rule is one segment; move the rest into the context",
            )),
            Some(pattern) => Ok(pattern),
        }
    }

    pub fn is_faithfulness(&self) -> bool {
        !matches!(self.kind, Kind::Markedness)
    }

    /// `None` if the focus has no segment.
    pub fn new(
        kind: Kind,
        left: Vec<Step>,
        mut focus: Vec<Step>,
        right: Vec<Step>,
    ) -> Option<Self> {
        let is_segment = |step: &Step| !step.matcher.tests_edges();
        let mut backward = focus.split_off(focus.iter().position(is_segment)?);
        let width = backward.iter().filter(|step| is_segment(step)).count();
        backward.extend(right);
        backward.reverse();
        Some(Self { kind, forward: [left, focus].concat(), backward, width })
    }
}

impl Kind {
    fn new(head: &Head, inventory: &Inventory) -> Parsed<Self> {
        let names = match head {
            Head::Markedness => return Ok(Self::Markedness),
            Head::Max => return Ok(Self::Max),
            Head::Dep => return Ok(Self::Dep),
            Head::Ident(names) => names,
        };
        let mut features = Vec::new();
        for name in names {
            match inventory.feature(*name)? {
                Feature::Trait(_) => {
                    let cause = format!("inputs have no value of '{}' to keep", name.text);
                    return Err(name.fault(cause));
                }
                feature if !features.contains(&feature) => features.push(feature),
                _ => {}
            }
        }
        let (alphabet, mut seen) = (inventory.alphabet, IndexSet::<Vec<_>>::new());
        let mut numbers = vec![0; alphabet.symbol_count()];
        for symbol in alphabet.symbols() {
            let parts = alphabet.parts(symbol);
            let values = features.iter().map(|&feature| inventory.value(feature, parts));
            let number = match features[..] {
                [] => parts.segment,
                _ => seen.insert_full(values.collect()).0,
            };
            numbers[symbol.index()] = number as u16;
        }
        Ok(Self::Ident(numbers))
    }
}

impl Step {
    pub fn once(matcher: Matcher) -> Self {
        Self { matcher, repeat: Repeat::Once }
    }
}

pub fn steps(items: &[Item], tier: &SymbolSet, classes: &Classes) -> Parsed<Vec<Step>> {
    let step = |item: &Item| {
        let (matcher, typed) = (classes.resolve(&item.term)?, item.term.typed);
        let is_needed = item.repeat == Repeat::Once && !matcher.tests_edges();
        if is_needed && matcher.segments.is_disjoint(tier) {
            let cause = format!("the tier hides '{}', so it never matches", typed.text);
            return Err(typed.fault(cause));
        }
        Ok(Step { matcher, repeat: item.repeat })
    };
    // Past the limit, the rest need not be resolved.
    items.iter().take(MAX_TERMS + 1).map(step).collect()
}

fn sides(
    typed: Typed,
    context: &Context,
    focus: usize,
    tier: &SymbolSet,
    classes: &Classes,
) -> Parsed<(Vec<Step>, Vec<Step>)> {
    if context.left.len() + focus + context.right.len() > MAX_TERMS {
        return Err(typed.fault(format!("a rule has at most {MAX_TERMS} terms")));
    }
    Ok((steps(&context.left, tier, classes)?, steps(&context.right, tier, classes)?))
}

pub const TOO_INTRICATE: &str = "it needs too large an automaton; shorten its runs of fixed length";

/// An automaton that has matched in each gap where a sequence of terms ends.
pub fn sequence(typed: Typed, classes: &Classes) -> Parsed<Automaton> {
    let (tier, left) = (classes.inventory.all_segments(), parse_items(typed)?);
    if left.is_empty() {
        return Err(typed.fault("a pattern needs a term"));
    }
    let (steps, _) = sides(typed, &Context { left, right: Vec::new() }, 0, &tier, classes)?;
    Automaton::new(&steps, &tier).ok_or_else(|| typed.fault(TOO_INTRICATE))
}

/// `LEFT _ RIGHT` by itself, which holds of a segment or of the gap between two.
#[derive(Debug)]
pub struct Environment {
    forward: Automaton,
    backward: Automaton,
}

impl Environment {
    pub fn parse(typed: Typed, classes: &Classes) -> Parsed<Self> {
        let tier = classes.inventory.all_segments();
        let (left, mut right) = sides(typed, &parse_context(typed)?, 0, &tier, classes)?;
        right.reverse();
        let compile =
            |steps| Automaton::new(steps, &tier).ok_or_else(|| typed.fault(TOO_INTRICATE));
        Ok(Self { forward: compile(&left)?, backward: compile(&right)? })
    }

    /// For each gap of a form, first to last, whether LEFT ends there and whether RIGHT starts.
    pub fn gaps(&self, form: &[Symbol]) -> Vec<(bool, bool)> {
        let right = at_gaps(&self.backward, form.iter().rev());
        at_gaps(&self.forward, form.iter()).into_iter().zip(right.into_iter().rev()).collect()
    }
}

fn at_gaps<'a>(automaton: &Automaton, symbols: impl Iterator<Item = &'a Symbol>) -> Vec<bool> {
    let (mut state, mut holds) = (Automaton::START, Vec::new());
    for &symbol in symbols {
        holds.extend(symbol.is_segment().then(|| automaton.matched(state) != 0));
        state = automaton.next(state, symbol);
    }
    holds.push(automaton.matched(state) != 0);
    holds
}
