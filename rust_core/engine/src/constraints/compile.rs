//! From the entries of `[constraints]` to automata.

use std::ops::Range;

use indexmap::IndexSet;
use toml::Spanned;

use super::bank::Bank;
use super::edges::{Cells, EdgeConstraint};
use super::entries::{Entry, RuleText, entries, stray_parentheses};
use super::indexed::{Index, MAX_MORPHEMES, copies, morpheme_key};
use super::ngrams::{MAX_NGRAMS, NgramTemplate};
use super::pattern::{Pattern, TOO_INTRICATE};
use super::rewrites::RewriteConstraints;
use super::{Conjunction, Constraints, DistanceCounter, MarkValue, State, uses};
use crate::error::suggestion;
use crate::notation::{
    ConstraintEntry, Domain, Fault, Gen, GrammarFile, Head, Indexed, Parsed, Relation, Rule, Side,
    Typed, parse_rule,
};
use crate::segments::{Binding, Classes, SymbolSet};

/// The most cells in the tables of all a grammar's automata together.
const MAX_CELLS: usize = 1 << 25;
const MAX_CONJUNCTIONS: usize = 5000;
/// For `Align` and its kind, which take three each, and for the foci of indexed constraints.
const MAX_FURTHER_STATES: usize = 5000;
const MAX_CONSTRAINTS: usize = 500_000;

/// What a grammar file says of its constraints, besides how they count.
#[derive(Debug, Default)]
pub struct Declared {
    pub names: Vec<String>,
    pub weights: Vec<Option<f64>>,
    /// Under a ranking, counting from the highest.
    pub strata: Vec<Option<usize>>,
    /// (higher, lower) pairs that hold in every ranking.
    pub fixed: Vec<(usize, usize)>,
    pub is_faithfulness: Vec<bool>,
    /// The morphemes that have copies of constraints, by [`morpheme_key`].
    pub indexed: IndexSet<String>,
    /// Where the file says `indexed = true`, and so waits for the morphemes of data.
    pub waits_for_morphemes: Vec<Range<usize>>,
    /// Whether some constraint asks which morpheme or end of the input a segment comes from.
    pub reads_origins: bool,
    /// Whether one asks for the stress, tones or syllables of a reduplicant's base.
    pub reads_base_structure: bool,
    /// The templates that wait for data, to keep what is attested there.
    pub templates: Vec<NgramTemplate>,
    pub warnings: Vec<String>,
    /// What compiles but cannot be meant, with its place.
    pub mistake: Option<String>,
}

struct Compiler<'a> {
    source: &'a str,
    keys: &'a Gen,
    classes: &'a Classes<'a>,
    constraints: Constraints,
    declared: Declared,
    /// Conjunctions may name later constraints, so they are resolved last.
    conjunctions: Vec<(usize, Typed<'a>, Domain)>,
    cells: usize,
    has_rewrites: bool,
}

impl Constraints {
    /// `morphemes` are those of the file's own inputs.
    pub fn compile(
        source: &str,
        file: &GrammarFile,
        classes: &Classes,
        morphemes: &[String],
    ) -> Parsed<(Self, Declared)> {
        let entries = entries(source, file, classes)?;
        let constraints = Self { alphabet: classes.inventory.alphabet, ..Self::default() };
        let (declared, conjunctions) = Default::default();
        let has_rewrites = file.generator.rewrite.is_some();
        let mut compiler = Compiler {
            source,
            keys: &file.generator,
            classes,
            constraints,
            declared,
            conjunctions,
            cells: 0,
            has_rewrites,
        };
        let mut previous = 0;
        for entry in &entries {
            let (name, first) = (entry.name.get_ref(), compiler.declared.names.len());
            compiler
                .add(entry, morphemes)
                .map_err(|fault| fault.of(format!("constraint {name}")))?;
            if entry.stratum.is_some() || file.ranking.is_none() {
                compiler.constraints.width = compiler.declared.names.len();
                compiler.declared.fixed.extend(entry.is_fixed_below.then_some((previous, first)));
            }
            previous = first;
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
        let Compiler { mut constraints, mut declared, .. } = compiler;
        constraints.banks.iter_mut().for_each(Bank::complete);
        for (general, scale) in constraints.mark_values.iter().enumerate() {
            for &copy in scale.index.iter().flat_map(|&it| constraints.indexes[it].copies.values())
            {
                declared.is_faithfulness[copy] = declared.is_faithfulness[general];
            }
        }
        declared.names.truncate(constraints.width);
        declared.weights.truncate(constraints.width);
        declared.strata.truncate(constraints.width);
        declared.is_faithfulness.truncate(constraints.width);
        let mistake = stray_parentheses(source, file, &entries);
        declared.mistake = mistake.map(|fault| fault.locate(source).to_string());
        Ok((constraints, declared))
    }
}

impl<'a> Compiler<'a> {
    fn add(&mut self, entry: &'a Entry, morphemes: &[String]) -> Parsed<()> {
        let (keys, name) = (&entry.keys, entry.name.get_ref());
        check_keys(keys)?;
        let typed = |text| Typed::within(self.source, text);
        let classes = self.classes_for(entry)?;
        let own_tier = keys.tier.as_ref().map(|it| classes.segments(typed(it))).transpose()?;
        let tier = own_tier.clone().unwrap_or_else(|| classes.inventory.all_segments());
        let (general, mut focus) = (self.declared.names.len(), (1, tier.clone()));
        match (&entry.rules[..], keys.both.as_ref().map(typed), &keys.ngrams) {
            ([rule], None, None)
                if self.has_rewrites && RewriteConstraints::is_rule(typed(&rule.text)) =>
            {
                if keys.tier.is_some()
                    || keys.reward
                    || keys.distance.is_some()
                    || keys.indexed.is_some()
                {
                    return Err(typed(&rule.text).fault("a rule with > takes no key but weight"));
                }
                self.constraints.rewrites.add(general, typed(&rule.text), self.classes)?;
                self.declare(name.clone(), entry, None, false);
            }
            ([_, ..], None, None) => focus = self.add_rules(entry, own_tier.as_ref(), classes)?,
            ([], Some(both), None) => {
                if self.conjunctions.len() == MAX_CONJUNCTIONS {
                    return Err(both
                        .fault(format!("a grammar has at most {MAX_CONJUNCTIONS} conjunctions")));
                }
                let domain = keys.within.as_ref().map_or(Domain::Segment, |it| *it.get_ref());
                self.conjunctions.push((general, both, domain));
                self.declare(name.clone(), entry, None, false);
            }
            ([], None, Some(terms)) => self.add_ngrams(entry, typed(terms), tier)?,
            _ => return Err(typed(&entry.name).fault("give one of rule, rules, both and ngrams")),
        }
        keys.indexed.as_ref().map_or(Ok(()), |key| self.add_copies(entry, key, focus, morphemes))
    }

    /// Those of the tier of tones, if its rules name tones.
    fn classes_for(&self, entry: &Entry) -> Parsed<&'a Classes<'a>> {
        let classes = self.classes;
        for RuleText { text, is_standard, .. } in
            entry.rules.iter().filter(|_| classes.tones.is_some())
        {
            let rule = parse_rule(
                Typed::within(self.source, text),
                classes.inventory.alphabet.has_syllables(),
            )?;
            if let Some(tones) =
                rule.items().find_map(|it| classes.of_tones(&it.term, *is_standard))
            {
                return Ok(tones);
            }
        }
        Ok(classes)
    }

    /// What a rule compares or reads, if the generator and the constraint's keys allow that.
    fn relation(
        &self,
        entry: &Entry,
        (typed, rule): (Typed, &Rule),
        is_on_tones: bool,
    ) -> Parsed<Relation> {
        let (keys, own) = (self.keys, &entry.keys);
        let cause = match (&rule.head, rule.relation) {
            (Head::Template(_), _) | (_, Relation::BaseReduplicant) if keys.copy.is_none() => {
                "it needs gen.copy"
            }
            (_, Relation::OutputOutput) if keys.base.is_none() => "it needs gen.base",
            (Head::Links(_), _) if keys.tones.is_none() => "it needs gen.tones",
            (_, Relation::InputOutput) if !is_on_tones => return Ok(rule.relation),
            _ if own.distance.is_some() || own.indexed.is_some() => {
                "a rule on tones, or with -BR or -OO, takes neither distance nor indexed; \
                 for single morphemes, use a tag"
            }
            (_, Relation::InputOutput) => return Ok(Relation::Tones),
            _ if is_on_tones => "compare the tones of bearers, as in Ident-BR[H] or Ident-OO[H]",
            _ => return Ok(rule.relation),
        };
        Err(typed.fault(cause))
    }

    /// Declares a constraint of rules, and gives the width and tier of its widest focus.
    fn add_rules(
        &mut self,
        entry: &Entry,
        own_tier: Option<&SymbolSet>,
        classes: &Classes,
    ) -> Parsed<(usize, SymbolSet)> {
        let (is_on_tones, all) =
            (!std::ptr::addr_eq(classes, self.classes), classes.inventory.all_segments());
        let (mut is_faithfulness, mut distance, mut widest, mut count) = (None, None, (1, &all), 0);
        for RuleText { text, is_standard, is_on_syllables } in &entry.rules {
            let typed = Typed::within(self.source, text);
            if let Some(allomorphs) = uses::marked_by(typed, self.keys)? {
                return self.add_use(entry, allomorphs, typed).map(|()| (1, all));
            }
            let rule = parse_rule(typed, classes.inventory.alphabet.has_syllables())?;
            let relation = self.relation(entry, (typed, &rule), is_on_tones)?;
            if let Some(edges) = EdgeConstraint::new((typed, &rule), own_tier, classes)? {
                return self.add_edges(entry, edges, typed).map(|()| (1, all));
            }
            if *is_standard
                && typed.text.contains(['(', ')'])
                && classes.inventory.alphabet.footed == 0
            {
                return Err(typed.fault("it needs gen.feet"));
            }
            let keeps_input = !matches!(rule.head, Head::Markedness);
            if *is_faithfulness.get_or_insert(keeps_input) != keeps_input {
                return Err(typed.fault("its rules are all markedness or all faithfulness"));
            }
            let tier = own_tier.unwrap_or(if *is_on_syllables { &classes.syllables } else { &all });
            let usual = Binding::lenient_if(*is_standard);
            let (patterns, tried) = Pattern::expand((typed, &rule), tier, classes, usual)?;
            self.cells += (tried - patterns.len()) * tier.len();
            self.check_size(typed)?;
            for pattern in patterns {
                self.add_to_bank(&pattern, tier, relation, typed)?;
                self.declared.reads_base_structure |= relation == Relation::BaseReduplicant
                    && pattern.reads_structure_of_source(classes.inventory.alphabet);
                distance = self.distance(&entry.keys, &pattern, tier);
                widest = if pattern.width > widest.0 { (pattern.width, tier) } else { widest };
                count += 1;
            }
        }
        self.constraints.has_alternatives |= count > 1;
        self.declare(entry.name.get_ref().clone(), entry, distance, is_faithfulness == Some(true));
        Ok((widest.0, widest.1.clone()))
    }

    fn add_edges(&mut self, entry: &Entry, edges: EdgeConstraint, typed: Typed) -> Parsed<()> {
        if entry.rules.len() > 1 || entry.keys.distance.is_some() {
            return Err(typed.fault("this constraint takes no other rules, and no distance"));
        }
        if let Some(tier) = entry.keys.tier.as_ref().filter(|_| !edges.counts_units()) {
            return Err(Fault::at(tier, "here a tier gives the units of Align(…, Word, …) alone"));
        }
        self.cells += self.classes.inventory.alphabet.symbol_count();
        self.check_size(typed)?;
        self.declared.reads_origins |= edges.reads_origins();
        let constraint = self.declared.names.len();
        self.declare(entry.name.get_ref().clone(), entry, None, edges.is_faithfulness());
        self.constraints.edges.push((edges, constraint, self.constraints.further));
        self.constraints.further += Cells::default().len();
        Ok(())
    }

    fn add_use(&mut self, entry: &Entry, allomorphs: Vec<String>, typed: Typed) -> Parsed<()> {
        if entry.rules.len() > 1 || entry.keys.distance.is_some() || entry.keys.tier.is_some() {
            return Err(typed.fault("Use takes no other rules, no tier and no distance"));
        }
        for key in allomorphs {
            let number = 1 + self.declared.indexed.insert_full(key).0;
            if number > MAX_MORPHEMES {
                return Err(typed.fault(format!("the limit is {MAX_MORPHEMES} allomorphs")));
            }
            self.constraints.uses.entry(number as u16).or_default().push(self.declared.names.len());
        }
        self.declare(entry.name.get_ref().clone(), entry, None, false);
        Ok(())
    }

    /// Declares the copies of the constraint that was declared last.
    fn add_copies(
        &mut self,
        entry: &Entry,
        key: &Spanned<Indexed>,
        (width, tier): (usize, SymbolSet),
        morphemes: &[String],
    ) -> Parsed<()> {
        let general = self.declared.names.len() - 1;
        let cells = self.constraints.further..self.constraints.further + width - 1;
        let mut index = Index { copies: Default::default(), cells, tier };
        for copy in copies(entry, morphemes) {
            let number = 1 + self.declared.indexed.insert_full(morpheme_key(copy.morpheme)).0;
            let constraint = self.declared.names.len();
            if number > MAX_MORPHEMES || constraint > MAX_CONSTRAINTS {
                let cause = format!(
                    "the limits are {MAX_MORPHEMES} morphemes and {MAX_CONSTRAINTS} copies"
                );
                return Err(Fault::at(key, cause));
            }
            if copy.weight.is_some_and(|weight| !weight.is_finite()) {
                return Err(Fault::at(key, "a weight is a finite number"));
            }
            index.copies.insert(number as u16, constraint);
            self.declare(
                format!("{}<{}>", entry.name.get_ref(), copy.morpheme),
                entry,
                None,
                false,
            );
            self.declared.weights[constraint] = copy.weight;
            self.declared.strata[constraint] = copy.stratum;
        }
        let waits = matches!(key.get_ref(), Indexed::All(true));
        self.declared.waits_for_morphemes.extend(waits.then(|| key.span()));
        self.constraints.further = index.cells.end;
        self.constraints.mark_values[general].index = Some(self.constraints.indexes.len());
        self.constraints.indexes.push(index);
        Ok(())
    }

    fn add_ngrams(&mut self, entry: &Entry, terms: Typed, tier: SymbolSet) -> Parsed<()> {
        let template = NgramTemplate::new(&entry.keys, terms, tier, self.classes)?;
        let (ngrams, name) = (template.expand(&entry.keys)?, entry.name.get_ref());
        if ngrams.is_none() {
            let cause = format!("{name} has over {MAX_NGRAMS} n-grams");
            if template.waits_at.is_none() {
                return Err(terms.fault(format!("{cause}; lower max, or set attested = true")));
            }
            self.declared.warnings.push(format!("{cause}, and none until it is fitted to data."));
        }
        for ngram in ngrams.into_iter().flatten() {
            let pattern =
                template.pattern(&ngram).ok_or_else(|| terms.fault("it has no segment"))?;
            self.add_to_bank(&pattern, &template.tier, Relation::InputOutput, terms)?;
            let distance = self.distance(&entry.keys, &pattern, &template.tier);
            self.declare(format!("{name}[{}]", template.text(&ngram)), entry, distance, false);
        }
        self.declared.templates.extend(template.waits_at.is_some().then_some(template));
        Ok(())
    }

    fn distance(
        &mut self,
        keys: &ConstraintEntry,
        pattern: &Pattern,
        tier: &SymbolSet,
    ) -> Option<(usize, State)> {
        let (from, counters) = (*keys.distance.as_ref()?.get_ref(), &mut self.constraints.counters);
        let counter =
            DistanceCounter { from, reads_input: pattern.kind.reads_input(), tier: tier.clone() };
        let at = counters.iter().position(|other| *other == counter).unwrap_or(counters.len());
        counters.extend((at == counters.len()).then_some(counter));
        Some((at, if from == Side::Right { pattern.width as State - 1 } else { 0 }))
    }

    fn check_size(&self, typed: Typed) -> Parsed<()> {
        if self.cells > MAX_CELLS || self.constraints.further > MAX_FURTHER_STATES {
            return Err(typed.fault("the grammar's automata have grown too large by this rule"));
        }
        Ok(())
    }

    /// As a rule of the constraint that is declared next.
    fn add_to_bank(
        &mut self,
        pattern: &Pattern,
        tier: &SymbolSet,
        relation: Relation,
        typed: Typed,
    ) -> Parsed<()> {
        let bank = Bank::new(self.declared.names.len(), pattern, tier, relation);
        self.constraints.has_relations |= relation != Relation::InputOutput;
        let bank = bank.ok_or_else(|| typed.fault(TOO_INTRICATE))?;
        self.cells +=
            bank.forward.transition_count() + bank.backward.transition_count() + tier.len();
        self.check_size(typed)?;
        let banks = &mut self.constraints.banks;
        let open = banks
            .iter_mut()
            .rfind(|other| (other.reads_input, other.relation) == (bank.reads_input, relation));
        if open.and_then(|open| open.absorb(&bank)).is_none() {
            banks.push(bank);
        }
        Ok(())
    }

    fn declare(
        &mut self,
        name: String,
        Entry { keys, stratum, .. }: &Entry,
        distance: Option<(usize, State)>,
        is_faithfulness: bool,
    ) {
        self.constraints.mark_values.push(MarkValue {
            sign: if keys.reward { -1.0 } else { 1.0 },
            distance,
            index: None,
        });
        self.constraints.has_faithfulness |= is_faithfulness;
        self.declared.names.push(name);
        self.declared.weights.push(keys.weight.as_ref().map(|weight| *weight.get_ref()));
        self.declared.strata.push(*stratum);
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
        if found.iter().any(|&it| self.constraints.rewrites.has(it)) {
            return Err(both.fault("a conjunction takes no rule with >; join edits with ;"));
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
    needs(&entry.indexed, entry.ngrams.is_none(), "indexed goes with a rule or a conjunction")?;
    needs(&entry.within, entry.both.is_some(), "within goes with both")?;
    needs(&entry.max, entry.ngrams.is_some(), "max goes with ngrams")?;
    needs(&entry.attested, entry.ngrams.is_some(), "attested goes with ngrams")?;
    needs(&entry.tier, entry.both.is_none(), "a conjunction has no tier; its two rules may")?;
    needs(&entry.distance, entry.both.is_none(), "a conjunction has no distance")
}
