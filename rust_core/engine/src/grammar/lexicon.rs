//! Listed forms (Zuraw 2000): a known word has a stored form, and any other violates UseListed.

use foldhash::HashMap;
use indexmap::IndexMap;

use super::{Evidence, Grammar, Words};
use crate::error::excerpt;
use crate::generate::{Candidate, Graph, Heard, Input, Key};
use crate::tableau::{ConstraintName, Tableaux};
use crate::{Result, invalid};

pub const USE_LISTED: &str = "UseListed";

#[derive(Debug, Default)]
pub struct Lexicon {
    forms: HashMap<Key, Forms>,
    /// As they were given.
    pub entries: Option<Vec<(String, String)>>,
}

/// One word's stored forms, as written and as heard.
#[derive(Debug)]
pub struct Forms {
    texts: Vec<String>,
    heard: Heard,
}

impl Lexicon {
    #[inline]
    pub fn forms_of(&self, input: &Input) -> Option<&Forms> {
        if self.forms.is_empty() { None } else { self.forms.get(&input.key()) }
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
        let with_forms = Vec::from_iter(entries.iter().map(|&(word, form)| (word, vec![form])));
        if let Some(wider) = self.widened(Words::Inputs(&[], &with_forms))? {
            self = wider;
        }
        let (mut input, mut by_input) =
            (Input::default(), IndexMap::<Key, (&str, Vec<&str>)>::new());
        let place = |word: &str| format!("lexicon, '{}'", excerpt(word));
        for &(word, form) in entries {
            self.generator.read(word, &mut input).map_err(|error| error.at(place(word)))?;
            by_input.entry(input.key()).or_insert((word, Vec::new())).1.push(form);
        }
        let morphology = &self.generator.morphology;
        for (key, (word, forms)) in by_input {
            let heard = morphology.read_heard(&forms).map_err(|error| error.at(place(word)))?;
            let texts = forms.iter().map(|form| morphology.fold(form)).collect();
            self.lexicon.forms.insert(key, Forms { texts, heard });
        }
        self.lexicon.entries = Some(entries.iter().map(|it| (it.0.into(), it.1.into())).collect());
        self.declared.strata.push(None);
        self.names.push(ConstraintName::new(USE_LISTED));
        self.declared.weights.push(None);
        self.declared.is_faithfulness.push(false);
        Ok(self)
    }

    /// Text counts too, since joined allomorphs may not read back as their segments.
    pub(super) fn is_among(&self, candidate: &Candidate, forms: &Forms) -> bool {
        forms.heard.has(&candidate.form.output)
            || forms.texts.contains(&self.generator.morphology.fold(&candidate.text))
    }

    pub(super) fn note_listed(&self, input: &Input, graph: &mut Graph) {
        let noted = |it: &Forms| graph.with_listed(&it.heard.outputs, it.heard.alphabet);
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
