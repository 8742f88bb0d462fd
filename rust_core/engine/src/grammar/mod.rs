//! A compiled grammar file, which makes tableaux for any word.

mod tabulate;
mod word_list;

pub use word_list::{Observations, WordList};

use crate::constraints::Constraints;
use crate::generate::{Generator, Morphology};
use crate::notation::{Fault, GrammarFile, Parsed, Typed};
use crate::segments::{Classes, Inventory, Spelling};
use crate::tableau::ConstraintName;
use crate::{Result, too_large};

const MAX_GRAMMAR_BYTES: usize = 4 << 20;

/// Immutable, so that threads and requests share it.
#[derive(Debug)]
pub struct Grammar {
    generator: Generator,
    constraints: Constraints,
    names: Vec<ConstraintName>,
    weights: Vec<Option<f64>>,
    warnings: Vec<String>,
}

impl Grammar {
    pub fn parse(source: &str) -> Result<Self> {
        if source.len() > MAX_GRAMMAR_BYTES {
            return Err(too_large!("a grammar file has at most {} MiB", MAX_GRAMMAR_BYTES >> 20));
        }
        let source =
            source.trim_start_matches('\u{FEFF}').replace("\r\n", "\n").replace('\r', "\n");
        Self::compile(&source).map_err(|fault| fault.locate(&source))
    }

    fn compile(source: &str) -> Parsed<Self> {
        let file = GrammarFile::parse(source)?;
        let inventory = Inventory::new(source, &file)?;
        let classes = Classes::new(source, &file, &inventory)?;
        let spelling = Spelling::new(source, &file, &inventory)?;
        let morphology = Morphology::new(source, &file.generator, spelling, file.fold_case)?;
        let twins = inventory.twins.iter().map(|group| group.join(", "));
        let mut grammar = Self {
            generator: Generator::new(source, &file.generator, morphology)?,
            constraints: Constraints::default(),
            names: Vec::new(),
            weights: Vec::new(),
            warnings: twins.map(|twins| format!("The chart cannot tell {twins} apart.")).collect(),
        };
        for (name, entry) in &file.constraints {
            let (name, entry) = (Typed::within(source, name), entry.get_ref());
            if name.text.is_empty() {
                return Err(name.fault("a constraint needs a name"));
            }
            let owner = |fault: Fault| fault.of(format!("constraint {}", name.text));
            grammar.constraints.add(source, entry, &classes).map_err(owner)?;
            if let Some(weight) = entry.weight.as_ref().filter(|w| !w.get_ref().is_finite()) {
                let cause = "a weight is a finite number".to_owned();
                return Err(owner(Fault { span: weight.span(), cause }));
            }
            grammar.weights.push(entry.weight.as_ref().map(|weight| *weight.get_ref()));
            grammar.names.push(ConstraintName::new(name.text));
        }
        Ok(grammar)
    }

    pub fn constraints(&self) -> &[ConstraintName] {
        &self.names
    }

    /// Each constraint's weight, where the file gives one.
    pub fn weights(&self) -> &[Option<f64>] {
        &self.weights
    }

    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// The allomorphs of each morpheme that has several.
    pub fn allomorphs(&self) -> Vec<Vec<&str>> {
        let morphemes = self.generator.morphology.morphemes.iter().filter(|all| all.len() > 1);
        morphemes.map(|all| all.iter().map(|allomorph| allomorph.name.as_str()).collect()).collect()
    }
}
