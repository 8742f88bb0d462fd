//! Constraints for alternations, written from templates when the learner errs (Pizzo 2013).
//!
//! A template writes a rule in the grammar's own notation, which is compiled like any other, so
//! the grammar that results counts marks just as the learner did.

mod rules;

use std::ops::Range;

use foldhash::HashSet;
use rand::seq::{IndexedRandom, SliceRandom};
use serde::{Deserialize, Serialize};

use super::perceptron::Perceptron;
use crate::constraints::{Constraints, Tally};
use crate::grammar::{Grammar, WordList};
use crate::random::{self, Random};
use crate::segments::Form;
use crate::tableau::Tableaux;
use crate::{Control, Result, invalid, parallel, too_large};
use rules::Templates;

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

/// An input's parses, those of its most frequent output, and all the others.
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
        let heard = outputs.clone().min_by(|&a, &b| frequencies[b].total_cmp(&frequencies[a]))?;
        let others = outputs.filter(|&output| output != heard);
        let rivals = Vec::from_iter(others.flat_map(|output| tableaux.parses(output)));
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
