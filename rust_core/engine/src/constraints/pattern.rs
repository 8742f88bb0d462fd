//! A rule with its names resolved, laid out for the two directions of reading.

use crate::notation::{Item, Parsed, Repeat, Typed, parse_rule};
use crate::segments::{Classes, Matcher, SymbolSet};

/// An automaton keeps its places in a pattern as the bits of a `u64`.
const MAX_TERMS: usize = 63;

#[derive(Debug)]
pub struct Step {
    pub matcher: Matcher,
    pub repeat: Repeat,
}

#[derive(Debug)]
pub struct Pattern {
    /// LEFT, then any edges that open the focus.
    pub forward: Vec<Step>,
    /// RIGHT and FOCUS, last term first, ending on the focus's first segment.
    pub backward: Vec<Step>,
}

impl Pattern {
    pub fn new(typed: Typed, tier: &SymbolSet, classes: &Classes) -> Parsed<Self> {
        let rule = parse_rule(typed)?;
        if rule.left.len() + rule.focus.len() + rule.right.len() > MAX_TERMS {
            return Err(typed.fault(format!("a rule has at most {MAX_TERMS} terms")));
        }
        let steps = |items: &[Item]| -> Parsed<Vec<Step>> {
            items.iter().map(|item| Step::new(item, tier, classes)).collect()
        };
        let mut focus = steps(&rule.focus)?;
        for (step, item) in focus.iter().zip(&rule.focus) {
            let is_mixed = step.matcher.tests_edges() && !step.matcher.segments.is_clear();
            if step.repeat != Repeat::Once || is_mixed {
                let cause = "the focus has a fixed length; move this term into the context";
                return Err(item.term.typed.fault(cause));
            }
        }
        let Some(first_segment) = focus.iter().position(|step| !step.matcher.tests_edges()) else {
            return Err(typed.fault("the focus needs a segment; [] stands for any"));
        };
        let mut backward = focus.split_off(first_segment);
        backward.extend(steps(&rule.right)?);
        backward.reverse();
        let mut forward = steps(&rule.left)?;
        forward.extend(focus);
        Ok(Self { forward, backward })
    }
}

impl Step {
    fn new(item: &Item, tier: &SymbolSet, classes: &Classes) -> Parsed<Self> {
        let (matcher, typed) = (classes.resolve(&item.term)?, item.term.typed);
        let is_needed = item.repeat == Repeat::Once && !matcher.tests_edges();
        if is_needed && matcher.segments.is_disjoint(tier) {
            return Err(
                typed.fault(format!("the tier hides '{}', so it never matches", typed.text))
            );
        }
        Ok(Self { matcher, repeat: item.repeat })
    }
}
