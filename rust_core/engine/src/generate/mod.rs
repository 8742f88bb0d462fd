//! Gen: from a written word to its candidates.
//!
//! Allomorphs give the faithful candidates, as a list, and `move` adds their reorderings. Edits grow
//! those into a graph, and each [`Stage`] lays more structure over it. Its paths are then listed
//! too, or left for a lattice to sum over.

mod align;
mod allomorphs;
mod candidates;
mod changes;
mod difference;
mod edits;
mod graph;
mod heard;
mod infixes;
mod input;
mod moras;
mod origins;
mod output_base;
mod prosody;
mod reduplication;
mod relations;
mod rewrites;
mod serial;
mod space;
mod stage;
mod supply;
mod syllables;
mod tones;
mod write;
mod write_tones;

use std::sync::Arc;

use foldhash::HashMap;

pub use candidates::{Candidate, Candidates};
pub use difference::{Aligner, vowel_feature};
use edits::Edits;
pub use graph::{Graph, Move};
pub use heard::Heard;
use heard::Nuclei;
use infixes::Movable;
pub use input::{Allomorph, Input, Key, Morpheme, Morphology, NULL};
pub use origins::Origins;
pub use output_base::OutputBase;
use reduplication::Reduplication;
pub use rewrites::{MAX_EDITS_PER_CHANGE, Rewrites, Scratch};
pub use serial::{Serial, Unit};
pub use space::Space;
pub use stage::Stage;
use tones::{InputTones, Tones};

use crate::notation::{Fault, Gen, GrammarFile, Parsed, Texts, Typed};
use crate::segments::{Alphabet, Classes, Form, Inventory, Origin, Pair, Parts, Symbol, Traits};
use crate::{Result, invalid};

/// The most candidates that one tableau may have.
pub const MAX_CANDIDATES: usize = 100_000;
/// The most arcs of one input's graph or lattice.
pub const MAX_ARCS: usize = 4_000_000;
const MAX_STRING: u16 = 1000;

#[derive(Debug)]
pub struct Generator {
    pub morphology: Morphology,
    /// What the constraints need to know of each segment.
    pub origins: Origins,
    movable: Movable,
    edits: Edits,
    rewrites: Rewrites,
    pub reduplication: Option<Reduplication>,
    stages: Vec<Box<dyn Stage>>,
    grows: bool,
    pub serial: Option<Serial>,
    tones: Option<Tones>,
    /// The tags of the morphemes that give a word an output base.
    base_tags: Traits,
    /// The length of the longest, if the candidates are all strings.
    pub strings: Option<usize>,
    /// The outputs of each input in `gen.list`.
    listed: HashMap<Key, Vec<String>>,
    /// The keys that multiply candidates, to name where there are too many.
    pub settings: String,
}

impl Generator {
    pub fn new(
        source: &str,
        file: &GrammarFile,
        inventory: &Arc<Inventory>,
        classes: &Classes,
    ) -> Parsed<Self> {
        let keys = &file.generator;
        let mut generator = Self {
            morphology: Morphology::new(source, file, inventory.clone())?,
            edits: Edits::new(source, keys.for_edits().as_ref().unwrap_or(keys), classes)?,
            rewrites: Rewrites::default(),
            origins: Origins::default(),
            movable: Movable::new(source, keys, inventory)?,
            stages: stage::stages(source, keys, classes)?,
            grows: false,
            serial: Serial::new(keys, classes)?,
            reduplication: None,
            tones: Tones::new(source, keys, classes)?,
            base_tags: inventory.tags_of_key(source, "base", &keys.base)?,
            strings: None,
            listed: HashMap::default(),
            settings: settings(keys),
        };
        generator.reduplication = Reduplication::new(keys, &generator.morphology);
        generator.grows = generator.edits.are_possible()
            || generator.has_relations()
            || generator.movable.is_some()
            || generator.serial.is_some()
            || !generator.stages.is_empty();
        generator.morphology.nuclei = Nuclei::new(source, keys, classes)?;
        if let Some(changes) = &keys.rewrite {
            if generator.offers_choices() || !keys.list.is_empty() || generator.alphabet().tags != 0
            {
                return Err(Fault::at(changes, "rewrite goes with no tags, and no key but frame"));
            }
            generator.rewrites = Rewrites::new(&Texts::each(source, changes), classes)?;
        }
        generator.origins.in_word = keys.copy.is_some() || keys.base.is_some();
        if let Some(longest) = &keys.strings {
            if generator.offers_choices() || keys.frame.is_some() || !keys.list.is_empty() {
                return Err(Fault::at(longest, "strings stands alone in [gen]"));
            }
            if !(1..=MAX_STRING).contains(longest.get_ref()) {
                return Err(Fault::at(longest, format!("strings is from 1 to {MAX_STRING}")));
            }
            (generator.strings, generator.grows) = (Some(usize::from(*longest.get_ref())), true);
        }
        let (mut input, mut listed) = (Input::default(), HashMap::default());
        for (word, outputs) in &keys.list {
            let (word, outputs) = (Typed::within(source, word), Typed::within(source, outputs));
            generator.read(word.text, &mut input).map_err(|error| word.fault(error))?;
            if listed.insert(input.key(), generator.check_list(&input, outputs)?).is_some() {
                return Err(word.fault(format!("the input '{}' is listed twice", word.text)));
            }
        }
        Ok(Self { listed, ..generator })
    }

    /// Beside other keys, a list keeps some of their outputs; alone, it supplies the outputs.
    fn check_list(&self, input: &Input, outputs: Typed) -> Parsed<Vec<String>> {
        let texts: Vec<_> = outputs.words().map(|output| output.text).collect();
        if texts.is_empty() {
            return Err(outputs.fault("it has no candidates"));
        }
        let (mut candidates, at_list) = (Candidates::default(), |error| outputs.fault(error));
        let space = self.propose(input, &[], &mut candidates).map_err(at_list)?;
        for output in outputs.words().filter(|_| self.offers_choices()) {
            let found = match &space {
                Some(space) => self.find_in(output.text, space).map(drop),
                None => self.find(output.text, candidates.as_slice()).map(drop),
            };
            found.map_err(|error| output.fault(error))?;
        }
        self.propose(input, &texts, &mut candidates).map_err(at_list)?;
        Ok(texts.into_iter().map(str::to_owned).collect())
    }

    #[inline]
    pub fn alphabet(&self) -> Alphabet {
        self.morphology.inventory.alphabet
    }

    /// Whether inputs get any rival to their one faithful candidate.
    pub fn offers_choices(&self) -> bool {
        self.morphology.has_allomorphs()
            || !self.listed.is_empty()
            || self.grows()
            || self.rewrites()
    }

    /// Whether candidates come from `gen.rewrite`.
    pub fn rewrites(&self) -> bool {
        !self.rewrites.is_empty()
    }

    /// Whether candidates come as a graph.
    #[inline]
    pub fn grows(&self) -> bool {
        self.grows
    }

    /// Whether the candidates are all strings, which compete in one tableau.
    #[inline]
    pub fn ignores_input(&self) -> bool {
        self.strings.is_some()
    }

    /// Whether an input names one of all strings, and not their whole tableau.
    #[inline]
    pub fn is_one_string(&self, word: &str) -> bool {
        self.ignores_input() && !matches!(word.trim(), "" | NULL)
    }

    /// Fails if a word is longer than all strings are.
    pub fn check_string(&self, word: &str) -> Result<()> {
        match (self.morphology.read_overt(word)?.len(), self.strings.unwrap_or(0)) {
            (0, _) => Err(invalid!("a word needs a segment")),
            (length, longest) if length > longest => Err(invalid!(
                "it has {length} segments and gen.strings = {longest}, so it has no probability; \
                 `phonotactics score` gives its penalty"
            )),
            _ => Ok(()),
        }
    }

    #[inline]
    pub fn read(&self, word: &str, input: &mut Input) -> Result<()> {
        if self.ignores_input() {
            word.clone_into(&mut input.text);
            return Ok(());
        }
        self.morphology.read_input(word, input)
    }

    /// About how many arcs an input's graph has, before it is built.
    pub fn estimate(&self, input: &Input, own: &[&str]) -> Result<usize> {
        let longest = |morpheme: &Morpheme| match morpheme {
            Morpheme::Written { segments, .. } => segments.len(),
            Morpheme::Listed(index) => {
                let allomorphs = self.morphology.morphemes[*index].iter();
                allomorphs.map(|allomorph| allomorph.segments.len()).max().unwrap_or(0)
            }
        };
        let symbols: usize = input.morphemes.iter().map(|it| 1 + longest(it)).sum();
        let placements = self.movable.placements(input, symbols)?;
        let arcs = self.stages.iter().map(|stage| stage.fan_out()).product::<f64>()
            * match self.strings {
                _ if !own.is_empty() => {
                    placements * own.iter().map(|it| symbols + it.len()).sum::<usize>() as f64
                }
                Some(longest) => (longest * self.alphabet().plain().count()) as f64,
                None => {
                    let forms = self.morphology.combinations(input)?;
                    (forms * symbols) as f64 * placements * self.edits.arcs_per_symbol()
                }
            };
        self.check_arcs(arcs)?;
        Ok(arcs as usize)
    }

    /// An input's candidates: its `own`, or generated ones if it brings none. They come as a space,
    /// or else in `candidates`.
    #[inline]
    pub fn propose(
        &self,
        input: &Input,
        own: &[&str],
        candidates: &mut Candidates,
    ) -> Result<Option<Space>> {
        self.morphology.combine(input, candidates)?;
        if self.tones.is_some() {
            self.remove_floating(candidates);
        }
        if self.origins.are_needed() {
            self.origins.note(input, &self.morphology, candidates.as_mut_slice())?;
        }
        if self.rewrites() {
            return self.rewrite(input, own, candidates).map(|()| None);
        }
        if own.is_empty() && self.listed.is_empty() && !self.grows() {
            return Ok(None);
        }
        self.propose_from(input, own, candidates)
    }

    // Kept out of the loop over words that have only allomorphs.
    #[inline(never)]
    fn propose_from(
        &self,
        input: &Input,
        own: &[&str],
        faithful: &mut Candidates,
    ) -> Result<Option<Space>> {
        let listed = self.listed.get(&input.key()).into_iter().flatten();
        let listed: Vec<_> = listed.map(String::as_str).collect();
        // No alignment could find the structure of these, so supplied outputs are generated too.
        let generates_own = self.reduplication.is_some() || self.tones.is_some();
        if self.grows() {
            self.estimate(input, if generates_own { &[] } else { own })?;
        }
        if self.has_relations() {
            self.note_positions(input, faithful)?;
        }
        if let Some(nuclei) =
            self.morphology.nuclei.as_ref().filter(|_| self.alphabet().has_stress())
        {
            let forms = faithful.as_mut_slice().iter_mut().map(|it| &mut it.form.output);
            forms.for_each(|form| nuclei.place_stress(form, self.alphabet()));
        }
        if self.movable.is_some() {
            self.movable.place(input, faithful);
        }
        if generates_own {
            self.separate(input, faithful)?;
        }
        match (own, &listed[..]) {
            ([_, ..], _) if generates_own => {
                self.keep_supplied(own, &self.grow(input, faithful.as_slice().to_vec())?).map(Some)
            }
            ([], _) if self.grows() => {
                let mut space = self.grow(input, faithful.as_slice().to_vec())?;
                if !listed.is_empty() {
                    let Heard { alphabet, outputs } = self.morphology.read_heard(&listed)?;
                    let kept = space.graph.heard_as(&outputs, alphabet);
                    space.graph =
                        kept.ok_or_else(|| invalid!("gen.list keeps none of its candidates"))?;
                }
                space.alphabet.hearing = input.hearing.unwrap_or(space.alphabet.hearing);
                Ok(Some(space))
            }
            ([], []) if self.morphology.has_allomorphs() => Ok(None),
            ([], []) => {
                Err(invalid!("gen.list has no candidates for it; list them, or send them with it"))
            }
            ([], outputs) | (outputs, _) => {
                let supplied = self.supply(outputs, faithful.as_slice())?;
                if self.alphabet().has_structure() || input.base.is_some() {
                    let space = self.structure(supplied)?;
                    let graph = relations::aligned_with_base(space.graph, input);
                    return Ok(Some(Space { graph, ..space }));
                }
                faithful.replace(supplied);
                Ok(None)
            }
        }
    }

    /// The candidates of an input that is a form: segments, with any stress and tags, and `+`.
    pub fn candidates(&self, input: &Form) -> Result<Space> {
        self.candidates_with(input, InputTones::default())
    }

    /// `tones` are linked to its segments, counting from 1.
    fn candidates_with(&self, input: &Form, tones: InputTones) -> Result<Space> {
        input::check_form(&input.output)?;
        let mut form = Form { output: input.output.clone(), ..Form::default() };
        let first_of_morphemes =
            input.pairs().zip(input.pairs().skip(1)).filter(|it| !it.0.output.is_segment());
        let indexes = Vec::from_iter(first_of_morphemes.map(|(_, first)| first.origin.index));
        if self.origins.are_needed() {
            self.origins.note_form(&mut form, &indexes);
        }
        if self.tones.is_some() {
            relations::number(&mut form, 1..);
        }
        self.grow(&Input::default(), vec![Candidate { form, tones, ..Candidate::default() }])
    }

    /// An output as the input of another evaluation: its segments, their stress and tags, and `+`.
    pub fn as_input(&self, output: &Form) -> Form {
        let alphabet = self.alphabet();
        let bare = |pair: Pair| {
            let symbol = match pair.output {
                edge @ (Symbol::WORD_EDGE | Symbol::MORPHEME_EDGE) => edge,
                segment if segment.is_segment() => {
                    let traits = alphabet.parts(segment).traits & alphabet.tags;
                    alphabet.symbol(Parts { traits, ..alphabet.parts(alphabet.heard(segment)) })
                }
                _ => return None,
            };
            let origin = Origin { index: pair.origin.index, ..Origin::PLAIN };
            Some(Pair { origin, ..Pair::faithful(symbol) })
        };
        output.pairs().filter_map(bare).collect()
    }

    fn grow(&self, input: &Input, sources: Vec<Candidate>) -> Result<Space> {
        let alphabet = self.alphabet();
        let graph = match self.strings {
            Some(longest) => all_strings(longest, alphabet),
            None => self.edits.graph(&sources),
        };
        let graph = graph.ok_or_else(|| invalid!("it has no candidates"))?;
        let graph = self.add_structure(graph, input, &sources)?;
        Ok(Space { graph, sources, is_supplied: false, alphabet })
    }
}

/// Every string of one segment or more, up to `longest`.
fn all_strings(longest: usize, alphabet: Alphabet) -> Option<Graph> {
    let step = |symbol| Move::new(Pair::faithful(symbol), 0);
    Graph::explore(None, |length, emit| match length {
        None => emit(step(Symbol::WORD_EDGE), Some(Some(0))),
        Some(length) => {
            if length > 0 {
                emit(step(Symbol::WORD_EDGE), None);
            }
            for segment in alphabet.plain().filter(|_| length < longest) {
                emit(step(segment), Some(Some(length + 1)));
            }
        }
    })
}

fn settings(keys: &Gen) -> String {
    let others = [&keys.delete, &keys.swap, &keys.merge, &keys.split];
    let unbounded = keys.edits.is_none()
        && !keys.is_serial()
        && (keys.change.is_some() || others.iter().any(|key| key.is_some()));
    let named = [
        keys.edits.as_ref().map(|edits| format!("gen.edits = {}", edits.get_ref())),
        unbounded.then(|| "edits without the limit gen.edits".to_owned()),
        keys.strings.as_ref().map(|longest| format!("gen.strings = {}", longest.get_ref())),
        keys.is_serial().then(|| "gen.serial".to_owned()),
        keys.movable.as_ref().map(|_| "gen.move".to_owned()),
        keys.copy.as_ref().map(|_| "gen.copy".to_owned()),
        keys.tones.as_ref().map(|_| "gen.tones".to_owned()),
        keys.has_syllables().then(|| "gen.syllables".to_owned()),
        keys.hidden.as_ref().map(|_| "gen.hidden".to_owned()),
        keys.has_feet().then(|| "gen.feet".to_owned()),
        keys.stress.as_ref().map(|_| "gen.stress".to_owned()),
        (!keys.allomorphs.is_empty()).then(|| "gen.allomorphs".to_owned()),
    ];
    named.into_iter().flatten().collect::<Vec<_>>().join(", ")
}
