//! A rule with its names resolved, laid out for the two directions of reading.

use indexmap::IndexSet;

use super::automaton::Automaton;
use crate::notation::{
    Context, Head, Item, Parsed, Relation, Repeat, Rule, Typed, parse_context, parse_items,
    parse_rule,
};
use crate::segments::{
    Alphabet, Binding, Classes, Feature, Inventory, Link, Matcher, Parts, Stress, Symbol, SymbolSet,
};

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
    /// Linearity, Uniformity or Integrity.
    Linked(Link),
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
    /// A rule without variables.
    pub fn parse(typed: Typed, tier: &SymbolSet, classes: &Classes) -> Parsed<Self> {
        let rule = parse_rule(typed, classes.inventory.alphabet.has_syllables())?;
        let kind = Kind::new(&rule.head, classes.inventory)?;
        let kind = kind.ok_or_else(|| typed.fault("it has no focus"))?;
        Self::bind((typed, &rule), kind, tier, classes, Binding::default())
    }

    /// A pattern for each binding of a rule's variables under which it can match, and how many
    /// bindings were tried.
    pub fn expand(
        (typed, rule): (Typed, &Rule),
        tier: &SymbolSet,
        classes: &Classes,
        usual: Binding,
    ) -> Parsed<(Vec<Self>, usize)> {
        let Some(kind) = Kind::new(&rule.head, classes.inventory)? else {
            return Ok((Vec::new(), 0));
        };
        let bindings = classes.bindings(typed, rule.items().map(|item| &item.term).collect())?;
        let (bindings, mut patterns) = (bindings.unwrap_or(vec![usual]), Vec::new());
        for &binding in &bindings {
            let pattern = Self::bind((typed, rule), kind.clone(), tier, classes, binding)?;
            let can_match =
                pattern.forward.iter().chain(&pattern.backward).all(|it| it.can_match(tier));
            patterns.extend(can_match.then_some(pattern));
        }
        if patterns.is_empty() && !usual.is_lenient && !classes.is_lenient {
            return Err(typed.fault("it matches nothing, whatever the values of its variables"));
        }
        Ok((patterns, bindings.len()))
    }

    fn bind(
        (typed, rule): (Typed, &Rule),
        kind: Kind,
        tier: &SymbolSet,
        classes: &Classes,
        binding: Binding,
    ) -> Parsed<Self> {
        let mut focus = steps(&rule.focus, tier, classes, binding)?;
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
        let (left, right) = sides(typed, &rule.context, focus.len(), tier, classes, binding)?;
        let mut terms = rule.items().map(|item| item.term.typed);
        if kind.reads_input()
            && rule.relation != Relation::InputOutput
            && let Some(edge) = terms.find(|it| [".", "(", ")"].contains(&it.text))
        {
            return Err(edge.fault(
                "this rule reads a base, which has no such edges; use features, as [+coda]",
            ));
        }
        if kind.reads_input()
            && rule.relation == Relation::InputOutput
            && classes.inventory.alphabet.has_syllables()
        {
            check_unsyllabified(
                rule.items().zip(left.iter().chain(&focus[..rule.focus.len()]).chain(&right)),
                classes,
            )?;
        }
        match Self::new(kind, left, focus, right) {
            None => Err(typed.fault("the focus needs a segment; [] stands for any")),
            Some(pattern) if is_faithfulness && pattern.width > 1 => Err(typed.fault(
                "the focus of a faithfulness rule is one segment; move the rest into the context",
            )),
            Some(pattern) => Ok(pattern),
        }
    }

    /// Whether it tells some sources apart by their stress, their tones or their syllables.
    pub fn reads_structure_of_source(&self, alphabet: Alphabet) -> bool {
        let bare = |symbol| {
            let Parts { segment, traits, .. } = alphabet.parts(symbol);
            alphabet.symbol(Parts { segment, stress: Stress::None, traits: traits & alphabet.tags })
        };
        let mut pairs = alphabet.symbols().map(|it| (it.index(), bare(it).index()));
        let sets = || self.forward.iter().chain(&self.backward).map(|it| &it.matcher.segments);
        match &self.kind {
            Kind::Ident(values) => pairs.any(|(a, b)| values[a] != values[b]),
            Kind::Max => pairs.any(|(a, b)| sets().any(|it| it.contains(a) != it.contains(b))),
            _ => false,
        }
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
    /// Whether its focus and context are read in the input.
    pub fn reads_input(&self) -> bool {
        matches!(self, Self::Max | Self::Linked(Link::Split))
    }

    /// `None` for a head that takes no focus.
    fn new(head: &Head, inventory: &Inventory) -> Parsed<Option<Self>> {
        let names = match head {
            Head::Markedness => return Ok(Some(Self::Markedness)),
            Head::Max => return Ok(Some(Self::Max)),
            Head::Dep => return Ok(Some(Self::Dep)),
            Head::Linearity => return Ok(Some(Self::Linked(Link::WentRight))),
            Head::Uniformity => return Ok(Some(Self::Linked(Link::Merged))),
            Head::Integrity => return Ok(Some(Self::Linked(Link::Split))),
            Head::Contiguity
            | Head::Anchor(_)
            | Head::Align(_)
            | Head::Links(_)
            | Head::Template(_) => return Ok(None),
            Head::Ident(names) => names,
        };
        let mut features = Vec::new();
        for name in names {
            for feature in inventory.features_named(*name)? {
                if matches!(feature, Feature::Trait(_) | Feature::Role(_)) {
                    let cause = format!("inputs have no value of '{}' to keep", name.text);
                    return Err(name.fault(cause));
                }
                if !features.contains(&feature) {
                    features.push(feature);
                }
            }
        }
        let (alphabet, mut seen) = (inventory.alphabet, IndexSet::<Vec<_>>::new());
        let mut numbers = vec![0; alphabet.symbol_count()];
        for symbol in alphabet.symbols() {
            // A syllable's stress counts once, on its nucleus.
            let heard = alphabet.heard(symbol);
            let parts = alphabet.parts(heard);
            let values = features.iter().map(|&feature| inventory.value(feature, parts));
            numbers[symbol.index()] = match features[..] {
                _ if heard < symbol => numbers[heard.index()],
                [] => parts.segment as u16,
                _ => seen.insert_full(values.collect()).0 as u16,
            };
        }
        Ok(Some(Self::Ident(numbers)))
    }
}

/// `Max [+coda]` would never mark anything.
fn check_unsyllabified<'a>(
    mut terms: impl Iterator<Item = (&'a Item<'a>, &'a Step)>,
    classes: &Classes,
) -> Parsed<()> {
    let Inventory { alphabet, .. } = classes.inventory;
    let bare =
        classes.inventory.with_variants(|it| it.traits & !(alphabet.tags | alphabet.melody) == 0);
    let needs_syllables = |(item, Step { matcher, .. }): &(&Item, &Step)| {
        item.term.typed.text == "." && matcher.tests_edges()
            || !matcher.segments.is_clear() && matcher.segments.is_disjoint(&bare)
    };
    terms.find(needs_syllables).map_or(Ok(()), |(item, _)| {
        Err(item.term.typed.fault(
            "this rule reads the input, which has no syllables; use segments, as in Max C / _ {C #}",
        ))
    })
}

impl Step {
    pub fn once(matcher: Matcher) -> Self {
        Self { matcher, repeat: Repeat::Once }
    }

    fn can_match(&self, tier: &SymbolSet) -> bool {
        let Self { matcher, repeat } = self;
        *repeat != Repeat::Once || matcher.tests_edges() || !matcher.segments.is_disjoint(tier)
    }
}

pub fn steps(
    items: &[Item],
    tier: &SymbolSet,
    classes: &Classes,
    binding: Binding,
) -> Parsed<Vec<Step>> {
    let step = |Item { term, repeat }: &Item| {
        let step = Step { matcher: classes.bind(term, binding)?, repeat: *repeat };
        if !(step.can_match(tier) || binding.is_lenient || classes.is_lenient) {
            let cause = format!("the tier hides '{}', so it never matches", term.typed.text);
            return Err(term.typed.fault(cause));
        }
        Ok(step)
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
    binding: Binding,
) -> Parsed<(Vec<Step>, Vec<Step>)> {
    if context.left.len() + focus + context.right.len() > MAX_TERMS {
        return Err(typed.fault(format!("a rule has at most {MAX_TERMS} terms")));
    }
    let side = |items| steps(items, tier, classes, binding);
    Ok((side(&context.left)?, side(&context.right)?))
}

pub const TOO_INTRICATE: &str = "it needs too large an automaton; shorten its runs of fixed length";

/// An automaton that has matched in each gap where a sequence of terms ends.
pub fn sequence(typed: Typed, classes: &Classes) -> Parsed<Automaton> {
    let (tier, left) = (classes.inventory.all_segments(), parse_items(typed)?);
    if left.is_empty() {
        return Err(typed.fault("a pattern needs a term"));
    }
    let context = Context { left, right: Vec::new() };
    let (steps, _) = sides(typed, &context, 0, &tier, classes, Binding::default())?;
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
        let context = parse_context(typed)?;
        let (left, mut right) = sides(typed, &context, 0, &tier, classes, Binding::default())?;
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
