//! A compiled grammar file, which makes tableaux or lattices for any word.

mod bases;
mod choices;
mod contenders;
mod explain;
mod forms;
mod levels;
mod lexicon;
mod probe;
mod rewrite;
mod strings;
mod summed;
mod surface;
mod tabulate;
mod word_list;

use std::sync::Arc;

pub use choices::{CandidateDistribution, Choice, Choices, WithHeard};
pub use contenders::{Selected, Selection};
pub use explain::{Explanation, PlacedMark};
pub use levels::Level;
use lexicon::Lexicon;
pub use lexicon::{USE_LISTED, most_frequent};
pub use probe::Probed;
pub use strings::{ANY_LENGTH, Vocabulary};
pub use summed::{Evidence, Shortlist, Whole, fingerprint};
pub use surface::Listed;
pub use tabulate::Words;
pub use word_list::{Observations, WordList};

use crate::constraints::{Constraints, Declared, Mark, Tally};
use crate::frameworks::Framework;
use crate::generate::{Generator, Origins, Space};
use crate::notation::{Fault, GrammarFile, Parsed, Texts};
use crate::segments::{Classes, Form, Inventory};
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
    ranking: Option<String>,
    inputs: Vec<String>,
    levels: Vec<Level>,
    /// What decides an output base that was not observed.
    evaluator: Option<(Framework, Vec<f64>)>,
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
        if file.levels.is_empty() {
            Self::of_file(source, &file)
        } else {
            Self::of_levels(source, file)
        }
    }

    fn of_file(source: &str, file: &GrammarFile) -> Parsed<Self> {
        let inventory = Arc::new(Inventory::new(source, file)?);
        let classes = Classes::new(source, file, &inventory)?;
        let mut generator = Generator::new(source, file, &inventory, &classes)?;
        let inputs = file.inputs.as_ref().map_or(Vec::new(), |inputs| Texts::items(source, inputs));
        rewrite::check_inputs(&generator, &inputs)?;
        let morphemes = rewrite::morphemes(&generator, inputs.iter().map(|it| it.text));
        let (constraints, mut declared) = Constraints::compile(source, file, &classes, &morphemes)?;
        let indexed = std::mem::take(&mut declared.indexed);
        let in_word = generator.origins.in_word || declared.reads_origins;
        generator.origins = Origins { in_word, indexed };
        if let Some(copy) = &mut generator.reduplication {
            copy.reads_structure = declared.reads_base_structure;
        }
        if let Some(strings) = &file.generator.strings
            && let Some(at) = declared.is_faithfulness.iter().position(|&it| it)
        {
            let name = &declared.names[at];
            return Err(Fault::at(strings, format!("strings have no input for {name} to keep")));
        }
        let twins = inventory.twins().into_iter().map(|group| group.join(", "));
        declared.warnings.extend(twins.map(|them| format!("The chart cannot tell {them} apart.")));
        let names = declared.names.iter().map(ConstraintName::new).collect();
        let ranking = file.ranking.as_ref().map(|ranking| ranking.get_ref().clone());
        let usual = ranking.as_ref().map(|_| rewrite::RANKED[0].to_owned());
        Ok(Self {
            source: source.to_owned(),
            generator,
            constraints,
            declared,
            names,
            lexicon: Lexicon::default(),
            framework: file.framework.as_ref().map(|it| it.get_ref().clone()).or(usual),
            ranking,
            inputs: inputs.iter().map(|it| it.text.to_owned()).collect(),
            levels: Vec::new(),
            evaluator: None,
            kept: Default::default(),
        })
    }

    /// The candidates of an input that is a form, as [`Generator::as_input`] makes of an output.
    pub fn candidates(&self, input: &Form) -> Result<Space> {
        self.generator.candidates(input)
    }

    /// A candidate's marks, in rising order of constraint.
    pub fn count<'t>(&self, form: &Form, tally: &'t mut Tally) -> &'t [Mark] {
        self.constraints.count(form, tally)
    }

    pub fn generator(&self) -> &Generator {
        &self.generator
    }

    /// The words for a command that is given none.
    pub fn inputs(&self) -> &[String] {
        &self.inputs
    }

    /// As the file has it.
    pub fn ranking(&self) -> Option<&str> {
        self.ranking.as_deref()
    }

    /// By constraint, its value under the file's ranking, if the framework goes by that: 1 for the
    /// lowest stratum, and so on up.
    pub fn ranking_values(&self) -> Option<Vec<Option<f64>>> {
        self.ranking
            .as_ref()
            .filter(|_| self.framework().is_some_and(|it| rewrite::RANKED.contains(&it)))?;
        let lowest = self.declared.strata.iter().flatten().max().copied().unwrap_or(0);
        Some(self.declared.strata.iter().map(|it| Some((1 + lowest - (*it)?) as f64)).collect())
    }

    /// (higher, lower) pairs that hold in every ranking, as the steps of `*Margin` do.
    pub fn fixed_rankings(&self) -> &[(usize, usize)] {
        &self.declared.fixed
    }

    /// Whether some constraint is to have a copy for each morpheme of the data.
    pub fn waits_for_morphemes(&self) -> bool {
        !self.declared.waits_for_morphemes.is_empty()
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

    /// By constraint: whether it is faithfulness, or a conjunction of such.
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
        self.generator.grows() || self.has_derivations()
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
