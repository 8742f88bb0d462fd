//! Constraints for alternations, written from templates when the learner errs (Pizzo 2013).
//!
//! A template writes a rule in the grammar's own notation, which is compiled like any other, so
//! the grammar that results counts marks just as the learner did.

use std::ops::Range;

use foldhash::HashSet;
use rand::RngExt;
use rand::seq::{IndexedRandom, SliceRandom};
use serde::{Deserialize, Serialize};
use toml::Spanned;

use super::perceptron::Perceptron;
use crate::constraints::{Constraints, Tally};
use crate::grammar::{Grammar, WordList};
use crate::notation::{ConstraintEntry, GrammarFile, Typed};
use crate::random::{self, Random};
use crate::segments::{Classes, Feature, Form, Inventory, Symbol, SymbolSet};
use crate::tableau::Tableaux;
use crate::{Control, Result, invalid, parallel, too_large};

/// The most marks, zeros included, that the learner keeps.
const MAX_CELLS: usize = 250_000_000;
const FORMS_PER_PIECE: usize = 8192;

#[derive(Debug, Deserialize)]
pub struct Settings {
    pub passes: usize,
    /// How many constraints are drawn, on an error, in search of a new one against the rival.
    pub tries: usize,
    /// The chance of drawing faithfulness, and then of confining it to a tag.
    pub faithfulness: f64,
    pub tagged: f64,
    /// The chance of reading the rival on one of `tiers`.
    pub on_tier: f64,
    pub tiers: Vec<String>,
    /// The most symbols in a window, and the chance of keeping each of their features.
    pub width: usize,
    pub keep: f64,
    pub rate: f64,
    pub seed: u64,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
pub struct Written {
    pub rule: String,
    pub tier: Option<String>,
}

#[derive(Debug, Serialize)]
pub struct Learned {
    pub constraints: Vec<Written>,
    /// Of the grammar's own constraints, and then of those.
    pub weights: Vec<f64>,
    pub passes: Vec<Pass>,
}

#[derive(Debug, Serialize)]
pub struct Pass {
    pub trials: usize,
    pub errors: usize,
    pub constraints: usize,
}

/// An input's parses, those of its most frequent output, and which are of no observed output.
struct Datum {
    parses: Range<usize>,
    heard: Range<usize>,
    rivals: Vec<usize>,
}

pub fn learn(
    grammar: &Grammar,
    list: &WordList,
    settings: &Settings,
    control: &Control,
) -> Result<Learned> {
    let (_, classes) = grammar.reread()?;
    let (tableaux, forms) = grammar.forms(list, control)?;
    let templates = Templates::new(&classes, &forms, settings)?;
    let mut data = Vec::from_iter((0..tableaux.len()).filter_map(|at| Datum::new(&tableaux, at)));
    if data.is_empty() {
        return Err(invalid!("no observed word has a rival, so there is nothing to learn"));
    }

    let mut learner = Learner::new(&tableaux, &forms, grammar.weights())?;
    let (mut random, mut passes) = (random::stream(settings.seed, 0), Vec::<Pass>::new());
    let (mut constraints, mut used) = (Vec::new(), HashSet::default());
    while passes.len() < settings.passes && passes.last().is_none_or(|last| last.errors > 0) {
        data.shuffle(&mut random);
        let mut errors = 0;
        for datum in &data {
            control.check("learning", passes.len(), Some(settings.passes))?;
            let Some([heard, rival]) = learner.error(datum, &mut random) else { continue };
            errors += 1;
            for _ in 0..settings.tries {
                let drawn = templates.draw(&forms[rival], &mut random);
                if let Some(written) = drawn.filter(|written| !used.contains(written))
                    && let Some(compiled) = templates.compile(&written)
                    && counter(&compiled)(&forms[rival]) > counter(&compiled)(&forms[heard])
                {
                    learner.add(column(&compiled, &forms)?, 0.0)?;
                    constraints.push(written.clone());
                    used.insert(written);
                    break;
                }
            }
            let contrast = learner.columns.iter().map(|it| f64::from(it[rival] - it[heard]));
            let contrast = Vec::from_iter(contrast.enumerate());
            learner.perceptron.correct(&contrast, settings.rate, &mut random);
        }
        let trials = (passes.len() + 1) * data.len();
        passes.push(Pass { trials, errors, constraints: learner.columns.len() });
    }
    Ok(Learned { constraints, weights: learner.perceptron.weights, passes })
}

/// What counts a rule's marks on a form.
fn counter(rule: &Constraints) -> impl FnMut(&Form) -> f32 {
    let mut tally = Tally::default();
    move |form| rule.count(form, &mut tally).first().map_or(0.0, |mark| mark.1 as f32)
}

fn column(rule: &Constraints, forms: &[Form]) -> Result<Vec<f32>> {
    let piece = |piece: Range<usize>| Ok(Vec::from_iter(forms[piece].iter().map(counter(rule))));
    Ok(parallel::map_ranges(forms.len(), FORMS_PER_PIECE, piece)?.concat())
}

impl Datum {
    fn new(tableaux: &Tableaux, tableau: usize) -> Option<Self> {
        let (outputs, frequencies) = (tableaux.outputs(tableau), tableaux.frequencies());
        let heard = outputs.clone().max_by(|&a, &b| frequencies[a].total_cmp(&frequencies[b]))?;
        let unheard = outputs.filter(|&output| frequencies[output] == 0.0);
        let rivals = Vec::from_iter(unheard.flat_map(|output| tableaux.parses(output)));
        let datum = Self { parses: tableaux.rows(tableau), heard: tableaux.parses(heard), rivals };
        (frequencies[heard] > 0.0 && !datum.rivals.is_empty()).then_some(datum)
    }
}

#[derive(Default)]
struct Learner {
    /// By constraint, then by parse.
    columns: Vec<Vec<f32>>,
    perceptron: Perceptron,
    penalties: Vec<f64>,
}

impl Learner {
    fn new(tableaux: &Tableaux, forms: &[Form], weights: &[Option<f64>]) -> Result<Self> {
        let mut learner = Self::default();
        for k in 0..tableaux.constraints().len() {
            learner
                .add(vec![0.0; forms.len()], weights.get(k).copied().flatten().unwrap_or(0.0))?;
        }
        for parse in 0..forms.len() {
            tableaux.marks(parse).iter().for_each(|(k, it)| learner.columns[k][parse] = it as f32);
        }
        Ok(learner)
    }

    fn add(&mut self, marks: Vec<f32>, weight: f64) -> Result<()> {
        if (self.columns.len() + 1) * marks.len() > MAX_CELLS {
            return Err(too_large!(
                "{} constraints on {} candidates are over {MAX_CELLS} marks; lower passes or \
                 gen.edits, or learn from fewer words",
                self.columns.len() + 1,
                marks.len()
            ));
        }
        self.columns.push(marks);
        self.perceptron.add(weight);
        Ok(())
    }

    /// The best parse of the heard output and a best rival, unless the first is better.
    fn error(&mut self, datum: &Datum, random: &mut Random) -> Option<[usize; 2]> {
        self.penalties.clear();
        self.penalties.resize(datum.parses.len(), 0.0);
        for (marks, weight) in self.columns.iter().zip(&self.perceptron.weights) {
            let pairs = self.penalties.iter_mut().zip(&marks[datum.parses.clone()]);
            pairs.for_each(|(penalty, &count)| *penalty += weight * f64::from(count));
        }
        let penalty = |parse: usize| self.penalties[parse - datum.parses.start];
        let heard = datum.heard.clone().min_by(|&a, &b| penalty(a).total_cmp(&penalty(b)))?;
        let least = datum.rivals.iter().map(|&it| penalty(it)).fold(f64::INFINITY, f64::min);
        // Sums of the same weights in another order may differ by rounding.
        if least > penalty(heard) + 1e-9 * least.abs() {
            return None;
        }
        let best = Vec::from_iter(datum.rivals.iter().filter(|&&rival| penalty(rival) == least));
        Some([heard, **best.choose(random)?])
    }
}

struct Templates<'a> {
    settings: &'a Settings,
    classes: &'a Classes<'a>,
    inventory: &'a Inventory,
    features: Vec<(&'a str, Feature)>,
    tags: Vec<&'a str>,
    tiers: Vec<(&'a String, SymbolSet)>,
    /// The kinds of faithfulness that some candidate violates.
    heads: Vec<String>,
}

impl<'a> Templates<'a> {
    fn new(classes: &'a Classes<'a>, forms: &[Form], settings: &'a Settings) -> Result<Self> {
        let inventory = classes.inventory;
        let tier = |term: &'a String| match classes.segments(Typed::whole(term)) {
            Ok(segments) => Ok((term, segments)),
            Err(fault) => Err(fault.locate(term).at("tiers")),
        };
        let mut templates = Self {
            settings,
            classes,
            inventory,
            features: inventory.features().collect(),
            tags: inventory.tag_names().collect(),
            tiers: settings.tiers.iter().map(tier).collect::<Result<_>>()?,
            heads: Vec::new(),
        };
        if templates.features.is_empty() {
            return Err(invalid!("templates are made of features, and the grammar has no chart"));
        }
        let idents = templates.features.iter().map(|(name, _)| format!("Ident[{name}]"));
        let is_violated = |rule: &String| {
            let compiled = templates.compile(&Written { rule: rule.clone(), tier: None });
            compiled.is_some_and(|it| forms.iter().map(counter(&it)).any(|marks| marks > 0.0))
        };
        templates.heads = idents.chain(["Max".into(), "Dep".into()]).filter(is_violated).collect();
        Ok(templates)
    }

    /// `None` if the rule says nothing, as when it has only an edge.
    fn compile(&self, Written { rule, tier }: &Written) -> Option<Constraints> {
        let text = |text: &String| Spanned::new(0..0, text.clone());
        let (rule, tier) = (Some(text(rule)), tier.as_ref().map(text));
        let entry = Spanned::new(0..0, ConstraintEntry { rule, tier, ..Default::default() });
        let mut file = GrammarFile::default();
        file.constraints.insert(text(&"rule".into()), entry);
        Some(Constraints::compile("", &file, self.classes).ok()?.0)
    }

    fn draw(&self, rival: &Form, random: &mut Random) -> Option<Written> {
        let Settings { faithfulness, tagged, on_tier, width, .. } = *self.settings;
        if happens(faithfulness, random) {
            let head = self.heads.choose(random)?;
            let tag = self.tags.choose(random).filter(|_| happens(tagged, random));
            let rule = tag.map_or(head.clone(), |tag| format!("{head} {tag}"));
            return Some(Written { rule, tier: None });
        }
        let tier = self.tiers.choose(random).filter(|_| happens(on_tier, random));
        let is_seen = |symbol: &Symbol| match symbol.is_segment() {
            true => tier.is_none_or(|tier| tier.1.contains(symbol.index())),
            false => *symbol == Symbol::WORD_EDGE,
        };
        let seen = Vec::from_iter(rival.output.iter().copied().filter(is_seen));
        let width = random.random_range(1..=width.clamp(1, seen.len().max(1)));
        let window =
            seen.windows(width).nth(random.random_range(0..=seen.len().checked_sub(width)?))?;
        let terms = Vec::from_iter(window.iter().filter_map(|&symbol| self.term(symbol, random)));
        Some(Written { rule: format!("*{}", terms.join(" ")), tier: tier.map(|it| it.0.clone()) })
    }

    /// Some of a symbol's features. An edge has one, and without it there is nothing to match.
    fn term(&self, symbol: Symbol, random: &mut Random) -> Option<String> {
        let mut is_kept = || happens(self.settings.keep, random);
        if !symbol.is_segment() {
            return is_kept().then(|| "#".into());
        }
        let parts = self.inventory.alphabet.parts(symbol);
        let values = self.features.iter().filter_map(|&(name, feature)| {
            let sign = if self.inventory.value(feature, parts)? { '+' } else { '-' };
            is_kept().then(|| format!("{sign}{name}"))
        });
        Some(format!("[{}]", Vec::from_iter(values).join(" ")))
    }
}

fn happens(chance: f64, random: &mut Random) -> bool {
    random.random::<f64>() < chance
}
