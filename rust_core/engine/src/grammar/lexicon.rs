//! Listed forms (Zuraw 2000): a known word has a stored form, and any other violates UseListed.

use foldhash::HashMap;
use indexmap::IndexMap;

use super::{Evidence, Grammar};
use crate::error::excerpt;
use crate::generate::{Candidate, Graph, Input, Key};
use crate::segments::Symbol;
use crate::tableau::{ConstraintName, Tableaux};
use crate::{Result, invalid};

pub const USE_LISTED: &str = "UseListed";

#[derive(Debug, Default)]
pub struct Lexicon(HashMap<Key, Forms>);

/// One word's stored forms, as written and as heard.
#[derive(Debug, Default)]
pub struct Forms {
    texts: Vec<String>,
    overt: Vec<Vec<Symbol>>,
}

impl Lexicon {
    #[inline]
    pub fn forms_of(&self, input: &Input) -> Option<&Forms> {
        if self.0.is_empty() { None } else { self.0.get(&input.key()) }
    }
}

impl Grammar {
    /// The grammar with these pairs of an input and a stored form, and UseListed after its own
    /// constraints.
    pub fn with_lexicon(mut self, entries: &[(&str, &str)]) -> Result<Self> {
        if self.declared.names.iter().any(|name| name == USE_LISTED) {
            return Err(invalid!(
                "a lexicon brings the constraint {USE_LISTED}; rename the grammar's"
            ));
        }
        if self.generator.ignores_input() {
            return Err(invalid!("gen.strings has no inputs to list forms for"));
        }
        let mut input = Input::default();
        for &(word, form) in entries {
            let read = self.generator.read(word, &mut input);
            let overt = read.and_then(|()| self.generator.morphology.read_overt(form));
            let overt = overt.map_err(|error| error.at(format!("lexicon, '{}'", excerpt(word))))?;
            let forms = self.lexicon.0.entry(input.key()).or_default();
            forms.texts.push(self.generator.morphology.fold(form));
            forms.overt.push(overt);
        }
        self.names.push(ConstraintName::new(USE_LISTED));
        self.declared.weights.push(None);
        self.declared.is_faithfulness.push(false);
        Ok(self)
    }

    /// Text counts too, since joined allomorphs may not read back as their segments.
    pub(super) fn is_among(&self, candidate: &Candidate, forms: &Forms) -> bool {
        let overt = self.generator.alphabet().overt(&candidate.form.output);
        forms.overt.iter().any(|form| overt.clone().eq(form.iter().copied()))
            || forms.texts.contains(&self.generator.morphology.fold(&candidate.text))
    }

    pub(super) fn note_listed(&self, input: &Input, graph: &mut Graph) {
        let noted = |forms: &Forms| graph.with_listed(&forms.overt, self.generator.alphabet());
        if let Some(noted) = self.lexicon.forms_of(input).and_then(noted) {
            *graph = noted;
        }
    }
}

/// Each observed input with its most frequent output, or with each of those that tie.
pub fn most_frequent<'a>(
    tableaux: &'a Tableaux,
    lattices: &'a [Evidence],
) -> Vec<(&'a str, &'a str)> {
    let mut tokens = IndexMap::<&str, IndexMap<&str, f64>>::new();
    let mut add = |input, output, frequency| {
        *tokens.entry(input).or_default().entry(output).or_default() += frequency;
    };
    for tableau in 0..tableaux.len() {
        for output in tableaux.outputs(tableau).filter(|&at| tableaux.frequencies()[at] > 0.0) {
            add(tableaux.input(tableau), tableaux.output(output), tableaux.frequencies()[output]);
        }
    }
    for Evidence { input, heard, .. } in lattices {
        heard.iter().for_each(|(output, frequency, _)| add(input, output, *frequency));
    }
    let mut entries = Vec::new();
    for (input, outputs) in tokens {
        let most = outputs.values().copied().fold(0.0, f64::max);
        entries.extend(outputs.into_iter().filter(|it| it.1 == most).map(|it| (input, it.0)));
    }
    entries
}
