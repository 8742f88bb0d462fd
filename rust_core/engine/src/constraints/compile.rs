//! From the entries of `[constraints]` to automata.

use toml::Spanned;

use super::bank::Bank;
use super::ngrams::{MAX_NGRAMS, Template};
use super::pattern::{Kind, Pattern, TOO_INTRICATE};
use super::{Conjunction, Constraints, Ruler, Scale, State};
use crate::error::suggestion;
use crate::notation::{ConstraintEntry, Domain, Fault, GrammarFile, Parsed, Side, Typed};
use crate::segments::{Classes, SymbolSet};

/// The most cells in the tables of all a grammar's automata together.
const MAX_CELLS: usize = 1 << 25;
const MAX_CONJUNCTIONS: usize = 5000;

/// What a grammar file says of its constraints, besides how they count.
#[derive(Debug, Default)]
pub struct Declared {
    pub names: Vec<String>,
    pub weights: Vec<Option<f64>>,
    pub is_faithfulness: Vec<bool>,
    /// The templates that wait for data, to keep what is attested there.
    pub templates: Vec<Template>,
    pub warnings: Vec<String>,
    /// What compiles but cannot be meant, with its place.
    pub mistake: Option<String>,
}

struct Compiler<'a> {
    source: &'a str,
    classes: &'a Classes<'a>,
    constraints: Constraints,
    declared: Declared,
    /// Conjunctions may name later constraints, so they are resolved last.
    conjunctions: Vec<(usize, Typed<'a>, Domain)>,
    cells: usize,
}

impl Constraints {
    pub fn compile(
        source: &str,
        file: &GrammarFile,
        classes: &Classes,
    ) -> Parsed<(Self, Declared)> {
        let (constraints, declared, conjunctions) = Default::default();
        let mut compiler =
            Compiler { source, classes, constraints, declared, conjunctions, cells: 0 };
        for (name, entry) in &file.constraints {
            let name = Typed::within(source, name);
            if name.text.is_empty() {
                return Err(name.fault("a constraint needs a name"));
            }
            compiler
                .add(name, entry)
                .map_err(|fault| fault.of(format!("constraint {}", name.text)))?;
        }
        for &(constraint, both, domain) in &compiler.conjunctions {
            let owner = |fault: Fault| {
                fault.of(format!("constraint {}", compiler.declared.names[constraint]))
            };
            let conjuncts = compiler.conjuncts(both, domain).map_err(owner)?;
            compiler.constraints.conjunctions.push(Conjunction { constraint, conjuncts, domain });
            let is_faithfulness = &mut compiler.declared.is_faithfulness;
            is_faithfulness[constraint] = conjuncts.iter().all(|&k| is_faithfulness[k]);
        }
        compiler.constraints.banks.iter_mut().for_each(Bank::complete);
        let mistake = file.stray_parentheses(source);
        compiler.declared.mistake = mistake.map(|fault| fault.locate(source).to_string());
        Ok((compiler.constraints, compiler.declared))
    }
}

impl<'a> Compiler<'a> {
    fn add(&mut self, name: Typed, spanned: &'a Spanned<ConstraintEntry>) -> Parsed<()> {
        let entry = spanned.get_ref();
        check_keys(entry)?;
        let typed = |text| Typed::within(self.source, text);
        let tier = match &entry.tier {
            Some(tier) => self.classes.segments(typed(tier))?,
            None => self.classes.inventory.all_segments(),
        };
        let rules = Vec::from_iter(entry.all_rules().map(typed));
        match (&rules[..], entry.both.as_ref().map(typed), &entry.ngrams) {
            (&[rule, ref others @ ..], None, None) => {
                let pattern = Pattern::parse(rule, &tier, self.classes)?;
                for &other in others {
                    let alternative = Pattern::parse(other, &tier, self.classes)?;
                    if alternative.is_faithfulness() != pattern.is_faithfulness() {
                        return Err(other.fault("its rules are all markedness or all faithfulness"));
                    }
                    self.add_to_bank(&alternative, &tier, other)?;
                    self.constraints.has_alternatives = true;
                }
                self.add_rule(name.text.to_owned(), entry, &pattern, &tier, rule)
            }
            ([], Some(both), None) => {
                if self.conjunctions.len() == MAX_CONJUNCTIONS {
                    return Err(both
                        .fault(format!("a grammar has at most {MAX_CONJUNCTIONS} conjunctions")));
                }
                let domain = entry.within.as_ref().map_or(Domain::Segment, |it| *it.get_ref());
                self.conjunctions.push((self.declared.names.len(), both, domain));
                self.declare(name.text.to_owned(), entry, None, false);
                Ok(())
            }
            ([], None, Some(terms)) => self.add_ngrams(name, entry, typed(terms), tier),
            _ => Err(Fault::at(spanned, "give one of rule, rules, both and ngrams")),
        }
    }

    fn add_ngrams(
        &mut self,
        name: Typed,
        entry: &ConstraintEntry,
        terms: Typed,
        tier: SymbolSet,
    ) -> Parsed<()> {
        let template = Template::new(entry, terms, tier, self.classes)?;
        let ngrams = template.expand(entry)?;
        if ngrams.is_none() {
            let cause = format!("{} has over {MAX_NGRAMS} n-grams", name.text);
            if template.waits_at.is_none() {
                return Err(terms.fault(format!("{cause}; lower max, or set attested = true")));
            }
            self.declared.warnings.push(format!("{cause}, and none until it is fitted to data."));
        }
        for ngram in ngrams.into_iter().flatten() {
            let pattern =
                template.pattern(&ngram).ok_or_else(|| terms.fault("it has no segment"))?;
            let name = format!("{}[{}]", name.text, template.text(&ngram));
            self.add_rule(name, entry, &pattern, &template.tier, terms)?;
        }
        self.declared.templates.extend(template.waits_at.is_some().then_some(template));
        Ok(())
    }

    fn add_rule(
        &mut self,
        name: String,
        entry: &ConstraintEntry,
        pattern: &Pattern,
        tier: &SymbolSet,
        typed: Typed,
    ) -> Parsed<()> {
        self.add_to_bank(pattern, tier, typed)?;
        let rulers = &mut self.constraints.rulers;
        let distance = entry.distance.as_ref().map(|side| {
            let (from, reads_input) = (*side.get_ref(), matches!(pattern.kind, Kind::Max));
            let ruler = Ruler { from, reads_input, tier: tier.clone() };
            let at = rulers.iter().position(|other| *other == ruler).unwrap_or(rulers.len());
            rulers.extend((at == rulers.len()).then_some(ruler));
            (at, if from == Side::Right { pattern.width as State - 1 } else { 0 })
        });
        self.declare(name, entry, distance, pattern.is_faithfulness());
        Ok(())
    }

    /// As a rule of the constraint that is declared next.
    fn add_to_bank(&mut self, pattern: &Pattern, tier: &SymbolSet, typed: Typed) -> Parsed<()> {
        let bank = Bank::new(self.declared.names.len(), pattern, tier);
        let bank = bank.ok_or_else(|| typed.fault(TOO_INTRICATE))?;
        self.cells +=
            bank.forward.transition_count() + bank.backward.transition_count() + tier.len();
        if self.cells > MAX_CELLS {
            return Err(typed.fault("the grammar's automata have grown too large by this rule"));
        }
        let banks = &mut self.constraints.banks;
        let open = banks.iter_mut().rfind(|other| other.reads_input == bank.reads_input);
        if open.and_then(|open| open.absorb(&bank)).is_none() {
            banks.push(bank);
        }
        Ok(())
    }

    fn declare(
        &mut self,
        name: String,
        entry: &ConstraintEntry,
        distance: Option<(usize, State)>,
        is_faithfulness: bool,
    ) {
        self.constraints
            .scales
            .push(Scale { sign: if entry.reward { -1.0 } else { 1.0 }, distance });
        self.constraints.has_faithfulness |= is_faithfulness;
        self.declared.names.push(name);
        self.declared.weights.push(entry.weight.as_ref().map(|weight| *weight.get_ref()));
        self.declared.is_faithfulness.push(is_faithfulness);
    }

    fn conjuncts(&self, both: Typed, domain: Domain) -> Parsed<[usize; 2]> {
        let names = &self.declared.names;
        let position = |name: &str| names.iter().position(|other| other == name.trim());
        // Names may hold spaces, so any space may be the one between the two.
        let cuts = both.text.match_indices(' ').take(64).map(|(at, _)| both.text.split_at(at));
        let Some(found) = cuts.into_iter().find_map(|(a, b)| Some([position(a)?, position(b)?]))
        else {
            let unknown = both.words().find(|word| position(word.text).is_none());
            return Err(unknown.map_or(both.fault("both names two constraints"), |word| {
                let hint = suggestion(word.text, names.iter().map(String::as_str));
                word.fault(format!("no constraint is named '{}'{hint}", word.text))
            }));
        };
        if self.conjunctions.iter().any(|other| found.contains(&other.0)) {
            return Err(both.fault("a conjunction joins two rules, not other conjunctions"));
        }
        if found[0] == found[1] && domain == Domain::Segment {
            let cause = "a rule marks a segment once; set within to \"morpheme\" or \"word\"";
            return Err(both.fault(cause));
        }
        Ok(found)
    }
}

/// Refuses keys that would be ignored, and weights that cannot be used.
fn check_keys(entry: &ConstraintEntry) -> Parsed<()> {
    fn needs<T>(key: &Option<Spanned<T>>, holds: bool, cause: &str) -> Parsed<()> {
        key.as_ref().filter(|_| !holds).map_or(Ok(()), |value| Err(Fault::at(value, cause)))
    }
    let is_finite = entry.weight.as_ref().is_some_and(|weight| weight.get_ref().is_finite());
    needs(&entry.weight, is_finite, "a weight is a finite number")?;
    needs(&entry.rules, entry.rule.is_none(), "give rule or rules, not both")?;
    needs(&entry.distance, entry.rules.is_none(), "distance goes with a single rule")?;
    needs(&entry.within, entry.both.is_some(), "within goes with both")?;
    needs(&entry.max, entry.ngrams.is_some(), "max goes with ngrams")?;
    needs(&entry.attested, entry.ngrams.is_some(), "attested goes with ngrams")?;
    needs(&entry.tier, entry.both.is_none(), "a conjunction has no tier; its two rules may")?;
    needs(&entry.distance, entry.both.is_none(), "a conjunction has no distance")
}
