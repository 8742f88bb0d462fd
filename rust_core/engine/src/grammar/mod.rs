//! A compiled grammar file, which makes tableaux or lattices for any word.

mod choices;
mod explain;
mod forms;
mod lexicon;
mod probe;
mod strings;
mod summed;
mod surface;
mod tabulate;
mod word_list;

use std::sync::Arc;

pub use choices::{Choice, Choices, Odds, WithHeard};
pub use explain::{Explanation, PlacedMark};
use lexicon::Lexicon;
pub use lexicon::{USE_LISTED, most_frequent};
pub use probe::Probed;
pub use strings::{ANY_LENGTH, Vocabulary};
pub use summed::{Evidence, Shortlist, Whole, fingerprint};
pub use surface::Listed;
pub use tabulate::Words;
pub use word_list::{Observations, WordList};

use crate::constraints::{Constraints, Declared};
use crate::generate::Generator;
use crate::notation::{Fault, GrammarFile, Parsed};
use crate::segments::{Classes, Inventory};
use crate::tableau::ConstraintName;
use crate::{Result, too_large};

const MAX_GRAMMAR_BYTES: usize = 4 << 20;

/// Immutable, so that threads and requests share it.
#[derive(Debug)]
pub struct Grammar {
    source: String,
    generator: Generator,
    constraints: Constraints,
    declared: Declared,
    names: Vec<ConstraintName>,
    lexicon: Lexicon,
    framework: Option<String>,
    kept: strings::Kept,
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
        let inventory = Arc::new(Inventory::new(source, &file)?);
        let classes = Classes::new(source, &file, &inventory)?;
        let generator = Generator::new(source, &file, &inventory, &classes)?;
        let (constraints, mut declared) = Constraints::compile(source, &file, &classes)?;
        if let Some(strings) = &file.generator.strings
            && let Some(at) = declared.is_faithfulness.iter().position(|&it| it)
        {
            let name = &declared.names[at];
            return Err(Fault::at(strings, format!("strings have no input for {name} to keep")));
        }
        let twins = inventory.twins().into_iter().map(|group| group.join(", "));
        declared.warnings.extend(twins.map(|them| format!("The chart cannot tell {them} apart.")));
        let names = declared.names.iter().map(ConstraintName::new).collect();
        let (source, lexicon) = (source.to_owned(), Lexicon::default());
        let (framework, kept) = (file.framework, Default::default());
        Ok(Self { source, generator, constraints, declared, names, lexicon, framework, kept })
    }

    pub fn source(&self) -> &str {
        &self.source
    }

    /// Its file and its classes, read anew, for whatever compiles more rules against them.
    pub(crate) fn reread(&self) -> Result<(GrammarFile, Classes<'_>)> {
        let locate = |fault: Fault| fault.locate(&self.source);
        let file = GrammarFile::parse(&self.source).map_err(locate)?;
        let classes = Classes::new(&self.source, &file, self.inventory()).map_err(locate)?;
        Ok((file, classes))
    }

    pub fn constraints(&self) -> &[ConstraintName] {
        &self.names
    }

    /// Each constraint's weight, where the file gives one.
    pub fn weights(&self) -> &[Option<f64>] {
        &self.declared.weights
    }

    /// The name of the framework that the weights are for, where the file gives one.
    pub fn framework(&self) -> Option<&str> {
        self.framework.as_deref()
    }

    /// By constraint: whether it is `Ident`, `Max`, `Dep`, or a conjunction of those.
    pub fn is_faithfulness(&self) -> &[bool] {
        &self.declared.is_faithfulness
    }

    pub fn warnings(&self) -> &[String] {
        &self.declared.warnings
    }

    /// What compiles but cannot be meant, with its place.
    pub fn mistake(&self) -> Option<&str> {
        self.declared.mistake.as_deref()
    }

    /// Whether an input can have too many candidates to list.
    pub fn may_need_lattices(&self) -> bool {
        self.generator.grows()
    }

    /// Whether it generates all strings, so that a word list needs no inputs.
    pub fn ignores_input(&self) -> bool {
        self.generator.ignores_input()
    }

    /// Whether some template keeps only the n-grams that data attest.
    pub fn waits_for_data(&self) -> bool {
        !self.declared.templates.is_empty()
    }

    /// The allomorphs of each morpheme that has several.
    pub fn allomorphs(&self) -> Vec<Vec<&str>> {
        let morphemes = self.generator.morphology.morphemes.iter().filter(|all| all.len() > 1);
        morphemes.map(|all| all.iter().map(|allomorph| allomorph.name.as_str()).collect()).collect()
    }
}
