//! The candidates of one step of Harmonic Serialism. Stress and feet persist from the step's input,
//! and each new stress or foot is an edit.

use toml::Spanned;

use super::tones::InputTones;
use super::{Candidate, Candidates, Generator, Input, Space};
use crate::Result;
use crate::notation::{Fault, Gen, Parsed, Stresses};
use crate::segments::{
    Alphabet, Classes, Form, Link, Origin, Pair, Parts, Stress, Symbol, SymbolSet, ToneTier,
};

const USUAL_STEPS: u16 = 100;
const MAX_STEPS: u16 = 1000;

#[derive(Debug)]
pub struct Serial {
    /// The most steps of a derivation.
    pub steps: usize,
    edits: u32,
    stresses: Option<Stresses>,
    /// In IPA without syllables, the vowels.
    bearers: Option<SymbolSet>,
    alphabet: Alphabet,
}

/// An edge or a segment of a step's input, which has no syllables. Any tones follow the word, as
/// [`add_tones`] writes them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Unit {
    symbol: Symbol,
    /// As [`Origin::index`].
    index: u16,
    /// On a nucleus, its foot, counting from 1.
    foot: u16,
}

/// Takes a candidate, and the next step's input unless it is this step's.
pub type Visit<'a> = dyn FnMut(&Form, Option<&[Unit]>) -> Result<()> + 'a;

/// Positions among a candidate's pairs. Without `gen.syllables`, each bearer of stress is one.
#[derive(Clone, Copy)]
struct Syllable {
    first: usize,
    nucleus: usize,
    last: usize,
    stress: Stress,
    foot: u16,
}

/// Gives the candidates that have one row of pairs.
struct Builder<'a, 'v> {
    serial: &'a Serial,
    /// The step's input, unless no candidate counts as unchanged.
    input: Option<&'a [Unit]>,
    pairs: &'a [Pair],
    tier: Option<&'a ToneTier>,
    syllables: Vec<Syllable>,
    built: Vec<Pair>,
    units: Vec<Unit>,
    form: Form,
    visit: &'a mut Visit<'v>,
}

impl Gen {
    /// As the edits of segments read them. In a serial grammar, feet share their limit.
    pub(super) fn for_edits(&self) -> Option<Self> {
        let serial = self.serial.as_ref().filter(|_| self.is_serial())?;
        let others = [&self.insert, &self.delete, &self.swap, &self.merge, &self.split];
        let has_edits = self.change.is_some() || others.iter().any(|key| key.is_some());
        let limit = self.edits.clone().unwrap_or(Spanned::new(serial.span(), 1));
        Some(Self { edits: has_edits.then_some(limit), ..self.clone() })
    }
}

impl Serial {
    pub fn new(keys: &Gen, classes: &Classes) -> Parsed<Option<Self>> {
        let Some(serial) = keys.serial.as_ref().filter(|_| keys.is_serial()) else {
            let stray = |steps| Err(Fault::at(steps, "steps needs serial = true"));
            return keys.steps.as_ref().map_or(Ok(None), stray);
        };
        if keys.hidden.is_some() || keys.strings.is_some() || !keys.list.is_empty() {
            return Err(Fault::at(serial, "serial does not go with hidden, strings or list"));
        }
        if keys.copy.is_some() || keys.base.is_some() {
            return Err(Fault::at(serial, "serial does not go with copy or base"));
        }
        if let Some(steps) =
            keys.steps.as_ref().filter(|it| !(1..=MAX_STEPS).contains(it.get_ref()))
        {
            return Err(Fault::at(steps, format!("steps is from 1 to {MAX_STEPS}")));
        }
        let (inventory, stresses) =
            (classes.inventory, keys.stress.as_ref().map(|it| *it.get_ref()));
        Ok(Some(Self {
            steps: keys.steps.as_ref().map_or(USUAL_STEPS, |it| *it.get_ref()).into(),
            edits: keys.edits.as_ref().map_or(1, |it| *it.get_ref()).into(),
            stresses,
            bearers: inventory.is_ipa.then(|| classes.syllables.clone()),
            alphabet: inventory.alphabet,
        }))
    }

    fn is_nucleus(&self, segment: Symbol) -> bool {
        match &self.bearers {
            _ if self.alphabet.has_syllables() => self.alphabet.is_nucleus(segment),
            Some(bearers) => bearers.contains(segment.index()),
            None => true,
        }
    }

    /// A candidate's syllables, with the stress and feet of their nuclei's sources. `None` if a
    /// foot loses its head, or a stress its nucleus.
    fn inherit(&self, input: &[Unit], pairs: &[Pair]) -> Option<Vec<Syllable>> {
        if self.stresses.is_none() {
            return Some(Vec::new());
        }
        let sources = Vec::from_iter(input.iter().filter(|unit| unit.symbol.is_segment()));
        let prosody =
            |at: usize| (self.alphabet.parts(sources[at].symbol).stress, sources[at].foot);
        let (mut syllables, mut read, mut first) = (Vec::<Syllable>::new(), 0, None);
        for (at, pair) in pairs.iter().enumerate() {
            let here = read;
            read += usize::from(pair.input.is_segment());
            first = first.filter(|_| pair.output != Symbol::SYLLABLE_EDGE);
            if !pair.output.is_segment() {
                continue;
            }
            let (stress, foot) = match pair.origin.link {
                _ if !pair.input.is_segment() => (Stress::None, 0),
                Link::WentLeft => prosody(here + 1),
                Link::WentRight => prosody(here - 1),
                Link::Merged => prosody(here).max(prosody(here - 1)),
                _ => prosody(here),
            };
            let has_syllables = self.alphabet.has_syllables();
            let start = if has_syllables { *first.get_or_insert(at) } else { at };
            if self.is_nucleus(pair.output) {
                syllables.push(Syllable { first: start, nucleus: at, last: at, stress, foot });
            } else if stress != Stress::None {
                return None;
            } else if let Some(open) = syllables.last_mut().filter(|it| it.first == start) {
                open.last = at;
            }
        }
        for foot in 1..=sources.iter().map(|unit| unit.foot).max().unwrap_or(0) {
            let find = |is_head: bool| {
                syllables
                    .iter()
                    .position(|it| it.foot == foot && (it.stress != Stress::None) == is_head)
            };
            let (head, weak) = (find(true)?, find(false));
            // A syllable that comes between the two of a foot takes the weak one's place.
            if let Some(weak) = weak.filter(|weak| weak.abs_diff(head) > 1) {
                let between = &mut syllables[if weak > head { head + 1 } else { head - 1 }];
                if between.foot != 0 || between.stress != Stress::None {
                    return None;
                }
                between.foot = foot;
                syllables[weak].foot = 0;
            }
        }
        Some(syllables)
    }
}

impl Builder<'_, '_> {
    /// The candidate as it is, and with up to `edits` more feet or stresses from a syllable on.
    fn extend(&mut self, from: usize, edits: u32) -> Result<()> {
        self.emit()?;
        let kinds: &[Stress] = match self.serial.stresses.filter(|_| edits > 0) {
            None => return Ok(()),
            Some(Stresses::Secondary) => &[Stress::Main, Stress::Secondary],
            Some(_) => &[Stress::Main],
        };
        let has_feet = self.serial.alphabet.footed != 0;
        // The length of each shape, and where its head is.
        let shapes: &[(usize, usize)] =
            if has_feet { &[(1, 0), (2, 0), (2, 1)] } else { &[(1, 0)] };
        let foot = self.syllables.iter().map(|it| it.foot).max().unwrap_or(0) + u16::from(has_feet);
        for start in from..self.syllables.len() {
            for &(length, head) in shapes {
                let is_free =
                    |it: &Syllable| it.foot == 0 && (has_feet || it.stress == Stress::None);
                let span = start..start + length;
                if !self.syllables.get(span.clone()).is_some_and(|it| it.iter().all(is_free)) {
                    continue;
                }
                let before = [self.syllables[start], self.syllables[span.end - 1]];
                for &kind in kinds {
                    for (at, syllable) in self.syllables[span.clone()].iter_mut().enumerate() {
                        syllable.stress = if at == head { kind } else { Stress::None };
                        syllable.foot = foot;
                    }
                    let mains = self.syllables.iter().filter(|it| it.stress == Stress::Main);
                    if kind != Stress::Main
                        || self.serial.stresses == Some(Stresses::Any)
                        || mains.count() == 1
                    {
                        self.extend(span.end, edits - 1)?;
                    }
                }
                self.syllables[span].copy_from_slice(&before[..length]);
            }
        }
        Ok(())
    }

    fn emit(&mut self) -> Result<()> {
        let Self { serial, syllables, built, units, .. } = self;
        let (alphabet, mut next, mut feet, mut is_footed) = (serial.alphabet, 0, 0, false);
        built.clear();
        units.clear();
        for (at, &pair) in self.pairs.iter().enumerate() {
            if !pair.output.is_segment() {
                built.push(pair);
                if matches!(pair.output, Symbol::WORD_EDGE | Symbol::MORPHEME_EDGE) {
                    units.push(Unit { symbol: pair.output, index: 0, foot: 0 });
                }
                continue;
            }
            let own = syllables.get(next).filter(|it| it.first <= at);
            if own.is_some_and(|it| it.foot != 0) && !is_footed {
                built.push(Pair::inserted(Symbol::FOOT_START));
                (feet, is_footed) = (feet + 1, true);
            }
            let (parts, stress) =
                (alphabet.parts(pair.output), own.map_or(Stress::None, |it| it.stress));
            let traits = parts.traits | if is_footed { alphabet.footed } else { 0 };
            built.push(Pair { output: alphabet.symbol(Parts { stress, traits, ..parts }), ..pair });
            let (stress, foot) = match own.filter(|it| it.nucleus == at) {
                Some(_) => (stress, if is_footed { feet } else { 0 }),
                None => (Stress::None, 0),
            };
            let symbol = alphabet.symbol(Parts {
                stress,
                traits: traits & (alphabet.tags | alphabet.melody),
                ..parts
            });
            units.push(Unit { symbol, index: pair.origin.index, foot });
            if let Some(own) = own.filter(|it| it.last == at) {
                next += 1;
                if is_footed && syllables.get(next).is_none_or(|it| it.foot != own.foot) {
                    built.push(Pair::inserted(Symbol::FOOT_END));
                    is_footed = false;
                }
            }
        }
        self.form.clear();
        self.form.extend(built.iter().copied());
        if let Some(tier) = self.tier {
            add_tones(&InputTones::of_form(&self.form, tier), units);
        }
        (self.visit)(&self.form, (self.input != Some(units)).then_some(units))
    }
}

/// Appends an empty unit, then the tier, then a unit for each link, with its position and its tone.
fn add_tones(tones: &InputTones, units: &mut Vec<Unit>) {
    let tier = std::iter::once(&Symbol::NOTHING).chain(&tones.symbols);
    units.extend(tier.map(|&symbol| Unit { symbol, index: 0, foot: 0 }));
    units.extend(tones.links().map(|(index, foot)| Unit { symbol: Symbol::NOTHING, index, foot }));
}

impl Generator {
    fn units_of(&self, Candidate { form, tones, .. }: &Candidate) -> Vec<Unit> {
        let index = |pair: Pair| if pair.output.is_segment() { pair.origin.index } else { 0 };
        let unit = |it: Pair| Unit { symbol: it.output, index: index(it), foot: 0 };
        let mut units = Vec::from_iter(form.pairs().map(unit));
        if self.tones.is_some() {
            add_tones(&tones.renumbered(form), &mut units);
        }
        units
    }

    /// The units of the word, and those of its tones.
    fn split_tiers<'u>(&self, units: &'u [Unit]) -> (&'u [Unit], &'u [Unit]) {
        let is_empty = |unit: &Unit| unit.symbol == Symbol::NOTHING;
        let end = self.tones.as_ref().and_then(|_| units.iter().position(is_empty));
        end.map_or((units, &[]), |end| (&units[..end], &units[end + 1..]))
    }

    /// A word as the first step's input, unless that step has allomorphs or places to choose among.
    pub fn only_source(&self, word: &Input) -> Result<Option<Vec<Unit>>> {
        Ok(self
            .propose(word, &[], &mut Candidates::default())?
            .and_then(|space| (space.sources.len() == 1).then(|| self.units_of(&space.sources[0]))))
    }

    pub fn first_step(&self, word: &Input, visit: &mut Visit) -> Result<()> {
        let Some(space) = self.propose(word, &[], &mut Candidates::default())? else {
            return Ok(());
        };
        let inputs = Vec::from_iter(space.sources.iter().map(|it| self.units_of(it)));
        self.step_through(&space, &inputs, visit)
    }

    pub fn next_step(&self, input: &[Unit], visit: &mut Visit) -> Result<()> {
        let pair = |unit: &Unit| Pair {
            origin: Origin { index: unit.index, ..Origin::PLAIN },
            ..Pair::faithful(unit.symbol)
        };
        let ((word, tier), mut tones) = (self.split_tiers(input), InputTones::default());
        let pairs = Vec::from_iter(word.iter().map(pair));
        if !self.edits.are_possible()
            && self.stages.is_empty()
            && !self.origins.in_word
            && self.tones.is_none()
        {
            return self.add_prosody(input, true, &pairs, visit);
        }
        for unit in tier {
            match unit.symbol {
                Symbol::NOTHING => tones.link(unit.index, unit.foot.into()),
                symbol => tones.symbols.push(symbol),
            }
        }
        let space = self.candidates_with(&pairs.into_iter().collect(), tones)?;
        self.step_through(&space, &[input.to_vec()], visit)
    }

    fn step_through(&self, space: &Space, inputs: &[Vec<Unit>], visit: &mut Visit) -> Result<()> {
        self.check_listable(space.graph.path_count())?;
        let (moves, mut pairs, mut result) = (space.graph.moves(), Vec::new(), Ok(()));
        space.graph.paths(|path| {
            if result.is_ok() {
                let source = moves[path[0]].source as usize;
                pairs.clear();
                pairs.extend(path.iter().map(|&arc| moves[arc].pair));
                let may_end = !space.sources[source].is_reordered;
                result = self.add_prosody(&inputs[source], may_end, &pairs, visit);
            }
        });
        result
    }

    fn add_prosody(
        &self,
        input: &[Unit],
        may_end: bool,
        pairs: &[Pair],
        visit: &mut Visit,
    ) -> Result<()> {
        let Some(serial) = &self.serial else { return Ok(()) };
        let Some(syllables) = serial.inherit(self.split_tiers(input).0, pairs) else {
            return Ok(());
        };
        let spent: u32 = pairs.iter().map(|&pair| self.edits.cost(pair)).sum();
        let tier = self.tier();
        let spent = spent + tier.map_or(0, |_| super::tones::serial_edits(pairs));
        let (input, (built, units, form)) = (may_end.then_some(input), Default::default());
        Builder { serial, input, pairs, tier, syllables, built, units, form, visit }
            .extend(0, serial.edits.saturating_sub(spent))
    }
}
