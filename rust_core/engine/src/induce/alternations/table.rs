//! Every base's candidates, as sums of parts that they share.
//!
//! A part is an edit at one place of one base, a combination of edits, or the end of an output. A
//! constraint marks parts, so the work grows with those and hardly with the candidates.

use foldhash::HashMap;
use foldhash::fast::FixedState;
use indexmap::{IndexMap, IndexSet};

use super::changes::Writer;
use super::contexts::{ClassList, Context};
use super::{Base, Settings};
use crate::generate::{Rewrites, Scratch};
use crate::segments::Symbol;
use crate::simd::LANES;
use crate::{Control, Result, too_large};

type Map<K, V> = IndexMap<K, V, FixedState>;

/// Past this many parts of candidates, learning would take over a gigabyte.
const MAX_CELLS: usize = 120_000_000;
const EDGE_LENGTH: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Focus {
    /// One edit, with its segments.
    Exact,
    /// Several that are alike.
    General,
    /// Two edits in one candidate.
    Joint,
    Output,
}

/// The parts that a constraint can mark, before its context narrows them.
#[derive(Debug)]
pub struct Family {
    pub text: String,
    pub focus: Focus,
    pub parts: Vec<u32>,
    /// Whether all its parts are at the left edge, and at the right.
    pub is_at_edge: [bool; 2],
}

#[derive(Debug, Default)]
pub struct Table {
    /// Where each base's candidates start, and each candidate's parts.
    pub candidate_starts: Vec<u32>,
    pub part_starts: Vec<u32>,
    pub parts: Vec<u32>,
    /// By candidate.
    pub changes: Vec<Option<u16>>,
    /// By base and form: the candidate that it is.
    pub attested: Vec<Vec<Option<u32>>>,
    /// By part.
    pub context_of: Vec<u32>,
    /// The bases that have it.
    pub reach: Vec<f32>,
    pub contexts: Vec<Context>,
    pub families: Vec<Family>,
}

/// An edit's old and new segments. An edge that is left alone has none, and its side.
type Kind = (Vec<Symbol>, Vec<Symbol>, Option<usize>);

impl Table {
    pub fn candidates(&self, base: usize) -> std::ops::Range<usize> {
        self.candidate_starts[base] as usize..self.candidate_starts[base + 1] as usize
    }

    #[inline]
    pub fn parts_of(&self, candidate: usize) -> &[u32] {
        &self.parts[self.part_starts[candidate] as usize..self.part_starts[candidate + 1] as usize]
    }

    fn add_part(&mut self, context: usize) -> u32 {
        self.context_of.push(context as u32);
        self.reach.push(0.0);
        self.context_of.len() as u32 - 1
    }

    /// `edges` are those that some change touches.
    pub fn new(
        bases: &[Base],
        (rewrites, edges): (&Rewrites, [bool; 2]),
        (classes, writer): (&ClassList, &Writer),
        settings: &Settings,
        control: &Control,
    ) -> Result<Self> {
        let alphabet = writer.classes.inventory.alphabet;
        let number = |&it: &Symbol| alphabet.parts(it).segment as u8;
        let mut table = Self { candidate_starts: vec![0], part_starts: vec![0], ..Self::default() };
        table.contexts.push(Context::new(&[], &[], 0));
        let mut kinds = Map::<Kind, (Vec<u32>, [bool; 2])>::default();
        let (mut kind_of_edit, mut combinations) =
            (HashMap::default(), Map::<Vec<u32>, u32>::default());
        let mut ends = [Map::<[u8; EDGE_LENGTH + 1], u32>::default(), Map::default()];
        let (mut sites, mut spans) = (HashMap::default(), HashMap::default());
        let (mut scratch, mut last_base, mut own) = (Scratch::default(), Vec::new(), Vec::new());
        for (done, base) in bases.iter().enumerate() {
            control.check("generating", done, Some(bases.len()))?;
            let (word, length) = (Vec::from_iter(base.word.iter().map(number)), base.word.len());
            let (mut attested, first) = (vec![None; base.forms.len()], table.parts.len());
            sites.clear();
            spans.clear();
            rewrites.apply(&base.word, &mut scratch, |change, edits, output| {
                let keeps = [
                    edges[0] && edits.first().is_none_or(|it| it.span.start > 0),
                    edges[1] && edits.last().is_none_or(|it| it.span.end < length),
                ];
                let kept =
                    |side: usize| keeps[side].then_some((Err(side), side * length, side * length));
                let all = edits.iter().map(|it| (Ok(it.edit), it.span.start, it.span.end));
                own.clear();
                for (edit, start, end) in kept(0).into_iter().chain(all).chain(kept(1)) {
                    let (part, kind) = *sites.entry((edit, start)).or_insert_with(|| {
                        let kind = *kind_of_edit.entry(edit).or_insert_with(|| {
                            let new = edit.map_or(&[][..], |edit| rewrites.result(edit));
                            let key = (base.word[start..end].to_vec(), new.to_vec(), edit.err());
                            let entry = kinds.entry(key);
                            let kind = entry.index();
                            entry.or_insert((Vec::new(), [true; 2]));
                            kind
                        });
                        let context = *spans.entry((start, end)).or_insert_with(|| {
                            let context =
                                Context::new(&word[..start], &word[end..], classes.vowels);
                            table.contexts.push(context);
                            table.contexts.len() - 1
                        });
                        let (part, (parts, edge)) = (table.add_part(context), &mut kinds[kind]);
                        parts.push(part);
                        *edge = [edge[0] && start == 0, edge[1] && end == length];
                        (part, kind as u32)
                    });
                    table.parts.push(part);
                    own.push(kind);
                }
                if own.len() > 1 {
                    let known = combinations.get(&own).copied();
                    let part = known.unwrap_or_else(|| table.add_part(0));
                    combinations.extend(known.is_none().then(|| (own.clone(), part)));
                    table.parts.push(part);
                }
                for side in (0..2).filter(|&side| settings.outputs && (edges[side] || side == 1)) {
                    let size = output.len().min(EDGE_LENGTH);
                    let end =
                        if side == 0 { &output[..size] } else { &output[output.len() - size..] };
                    let mut key = [size as u8; EDGE_LENGTH + 1];
                    key.iter_mut().zip(end).for_each(|(slot, symbol)| *slot = number(symbol));
                    let part = *ends[side].entry(key).or_insert_with(|| {
                        let sides =
                            if side == 0 { [&[], &key[..size]] } else { [&key[..size], &[]] };
                        table.contexts.push(Context::new(sides[0], sides[1], classes.vowels));
                        table.add_part(table.contexts.len() - 1)
                    });
                    table.parts.push(part);
                }
                for (form, found) in base.forms.iter().zip(&mut attested) {
                    *found =
                        found.or((form.output == output).then_some(table.changes.len() as u32));
                }
                table.changes.push(change.map(|it| it as u16));
                table.part_starts.push(table.parts.len() as u32);
            })?;
            last_base.resize(table.reach.len(), usize::MAX);
            let weight = base.forms.iter().map(|it| it.weight as f32).sum::<f32>();
            for &part in &table.parts[first..] {
                if std::mem::replace(&mut last_base[part as usize], done) != done {
                    table.reach[part as usize] += weight;
                }
            }
            table.candidate_starts.push(table.changes.len() as u32);
            table.attested.push(attested);
            if table.parts.len() > MAX_CELLS {
                return Err(too_large!(
                    "the changes give these words too many candidates; lower max_changes, and \
                     check that all the pairs are of one inflection"
                ));
            }
        }
        let of_kind = table.add_edit_families(&kinds, classes, writer, settings);
        table.add_joint_families(&combinations, &of_kind);
        for (side, own) in ends.iter().enumerate().filter(|it| !it.1.is_empty()) {
            let (parts, is_at_edge) = (own.values().copied().collect(), [side == 0, side == 1]);
            table.families.push(Family {
                text: String::new(),
                focus: Focus::Output,
                parts,
                is_at_edge,
            });
        }
        table.group_parts();
        Ok(table)
    }

    /// Renumbers the parts family by family, so that a constraint marks few blocks of them.
    fn group_parts(&mut self) {
        while !self.reach.len().is_multiple_of(LANES) {
            self.add_part(0);
        }
        let (mut numbers, mut order) = (vec![u32::MAX; self.reach.len()], Vec::new());
        let in_families = self.families.iter().flat_map(|it| &it.parts).map(|&it| it as usize);
        for part in in_families.chain(0..numbers.len()) {
            if numbers[part] == u32::MAX {
                numbers[part] = order.len() as u32;
                order.push(part);
            }
        }
        self.context_of = order.iter().map(|&part| self.context_of[part]).collect();
        self.reach = order.iter().map(|&part| self.reach[part]).collect();
        let renumber =
            |parts: &mut [u32]| parts.iter_mut().for_each(|it| *it = numbers[*it as usize]);
        renumber(&mut self.parts);
        for family in &mut self.families {
            renumber(&mut family.parts);
            family.parts.sort_unstable();
        }
    }

    /// Gives the families of each kind of edit.
    fn add_edit_families(
        &mut self,
        kinds: &Map<Kind, (Vec<u32>, [bool; 2])>,
        classes: &ClassList,
        writer: &Writer,
        settings: &Settings,
    ) -> Vec<Vec<usize>> {
        let alphabet = writer.classes.inventory.alphabet;
        let is_vowel = |it: &Symbol| classes.vowels >> alphabet.parts(*it).segment & 1 == 1;
        // `V V*`, `C C*` and their like, so that a diphthong goes with the vowels.
        let shape = |segments: &[Symbol]| {
            let runs = segments.chunk_by(|a, b| is_vowel(a) && is_vowel(b)).map(|run| {
                let Writer { vowel, consonant, .. } = writer;
                if is_vowel(&run[0]) {
                    format!("{vowel} {vowel}*")
                } else {
                    (*consonant).to_owned()
                }
            });
            if segments.is_empty() { "∅".to_owned() } else { Vec::from_iter(runs).join(" ") }
        };
        let mut members = Map::<(String, Option<usize>), Vec<usize>>::default();
        for (kind, (old, new, side)) in kinds.keys().enumerate() {
            let text = format!("{} > {}", writer.segments(old), writer.segments(new));
            members.entry((text, *side)).or_default().push(kind);
        }
        for (kind, (old, new, _)) in kinds.keys().enumerate().filter(|it| it.1.2.is_none()) {
            let (from, to) = (writer.segments(old), writer.segments(new));
            let general = [
                format!("{} > {}", shape(old), shape(new)),
                format!("... > {to}"),
                format!("{from} > ..."),
                "... > ...".to_owned(),
            ];
            for (text, _) in general.into_iter().zip(settings.generalise).filter(|it| it.1) {
                members.entry((text, None)).or_default().push(kind);
            }
        }
        let (mut seen, mut of_kind) =
            (IndexSet::<_, FixedState>::default(), vec![Vec::new(); kinds.len()]);
        for ((text, _), own) in members.into_iter().filter(|it| seen.insert(it.1.clone())) {
            own.iter().for_each(|&kind| of_kind[kind].push(self.families.len()));
            let parts = Vec::from_iter(own.iter().flat_map(|&it| &kinds[it].0).copied());
            let is_at_edge = [0, 1].map(|side| own.iter().all(|&it| kinds[it].1[side]));
            let focus = if own.len() == 1 { Focus::Exact } else { Focus::General };
            self.families.push(Family { text, focus, parts, is_at_edge });
        }
        of_kind
    }

    fn add_joint_families(&mut self, combinations: &Map<Vec<u32>, u32>, of_kind: &[Vec<usize>]) {
        let mut joint = Map::<[usize; 2], Vec<u32>>::default();
        for (kinds, &part) in combinations {
            for (at, &first) in kinds.iter().enumerate() {
                for &second in kinds[at + 1..].iter().flat_map(|&it| &of_kind[it as usize]) {
                    for &first in &of_kind[first as usize] {
                        let parts = joint.entry([first, second]).or_default();
                        parts.extend((parts.last() != Some(&part)).then_some(part));
                    }
                }
            }
        }
        joint.sort_by_cached_key(|pair, _| pair[0] + pair[1]);
        let mut seen = IndexSet::<_, FixedState>::default();
        for (pair, parts) in joint.into_iter().filter(|it| seen.insert(it.1.clone())) {
            let text = pair.map(|it| self.families[it].write([Vec::new(), Vec::new()])).join(" ; ");
            self.families.push(Family { text, focus: Focus::Joint, parts, is_at_edge: [false; 2] });
        }
    }
}

impl Family {
    /// A rule without its `*`, from each side's terms.
    pub fn write(&self, mut sides: [Vec<String>; 2]) -> String {
        for (terms, _) in sides.iter_mut().zip(self.is_at_edge).filter(|it| it.1) {
            *terms = vec!["#".to_owned()];
        }
        if self.focus != Focus::Output {
            return format!("{}{}", self.text, Writer::context(sides));
        }
        sides[0].reverse();
        sides.concat().join(" ")
    }
}
