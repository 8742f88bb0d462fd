//! What stands round an edit, and the classes and templates that constraints describe it with.

use indexmap::IndexMap;

use super::changes::Writer;
use crate::bits::members;
use crate::induce::classes::Features;
use crate::lattice::strings::Segments;
use crate::segments::{Feature, Inventory};
use crate::{Result, invalid, too_large};

/// In a slot, in place of a segment: the word's edge, and what lies past it.
pub const EDGE: u8 = 126;
pub const NOTHING: u8 = 127;

// The slots of one side, counted outwards from the edit.
const SEGMENTS: usize = 0;
const VOWELS: usize = 5;
/// The adjacent segment, if it is a consonant.
const CONSONANT: usize = 8;
/// These are counted inwards from the word's edge.
const FROM_EDGE: usize = 9;
/// Any segment, however far.
const ANYWHERE: usize = 13;
const PER_SIDE: usize = 14;
pub const SLOTS: usize = 2 * PER_SIDE;
/// Those of one template.
pub const MAX_SLOTS: usize = 6;

#[derive(Clone, Debug)]
pub struct Context {
    pub slots: [u8; SLOTS],
    /// The segments on each side.
    pub present: [Segments; 2],
}

impl Context {
    pub fn new(left: &[u8], right: &[u8], vowels: Segments) -> Self {
        let mut context = Self { slots: [NOTHING; SLOTS], present: [0; 2] };
        context.fill(0, left.iter().rev().copied(), vowels);
        context.fill(1, right.iter().copied(), vowels);
        context
    }

    fn fill(
        &mut self,
        side: usize,
        outwards: impl DoubleEndedIterator<Item = u8> + Clone,
        vowels: Segments,
    ) {
        fn put(slots: &mut [u8], segments: impl Iterator<Item = u8>) {
            slots.iter_mut().zip(segments).for_each(|(slot, segment)| *slot = segment);
        }
        let (slots, is_vowel) =
            (&mut self.slots[side * PER_SIDE..], |it: &u8| vowels >> it & 1 == 1);
        put(&mut slots[SEGMENTS..VOWELS], outwards.clone().chain([EDGE]));
        put(&mut slots[VOWELS..CONSONANT], outwards.clone().filter(is_vowel).chain([EDGE]));
        put(&mut slots[CONSONANT..FROM_EDGE], outwards.clone().take(1).filter(|it| !is_vowel(it)));
        put(&mut slots[FROM_EDGE..ANYWHERE], outwards.clone().rev());
        self.present[side] = outwards.fold(0, |all, segment| all | 1 << segment);
    }
}

/// The slots that a constraint looks at. One or two take classes, and more take single segments.
#[derive(Clone, Debug, PartialEq)]
pub struct Template {
    pub slots: Vec<usize>,
    /// Multiplies the prior's σ.
    pub scale: f64,
}

impl Template {
    /// Such as `L1 LV2`: the first segment on the left, and the second vowel there. `LC1` is an
    /// adjacent consonant, `LE1` the word's first segment, and `LA1` any one. Each comes with its
    /// mirror image.
    pub fn parse(names: &[(String, f64)]) -> Result<Vec<Self>> {
        let slot = |name: &str| {
            let (side, rest) = name.split_at_checked(1)?;
            let (view, number) = rest.split_at_checked(rest.len().checked_sub(1)?)?;
            let views = [("", SEGMENTS), ("V", VOWELS), ("C", CONSONANT), ("E", FROM_EDGE)];
            let first = views.iter().chain(&[("A", ANYWHERE)]).find(|it| it.0 == view)?.1;
            let slot = first + number.parse::<usize>().ok()?.checked_sub(1)?;
            (slot < PER_SIDE).then_some(slot + PER_SIDE * usize::from(side == "R"))
        };
        let mut all = vec![Self { slots: Vec::new(), scale: 1.0 }];
        for (names, scale) in names {
            let slots: Option<Vec<_>> = names.split_whitespace().map(slot).collect();
            let slots = slots.filter(|it| it.len() <= MAX_SLOTS);
            let slots = slots.ok_or_else(|| invalid!("'{names}' is no template"))?;
            for shift in [0, PER_SIDE] {
                let mut slots = Vec::from_iter(slots.iter().map(|it| (it + shift) % SLOTS));
                slots.sort_unstable();
                match all.iter_mut().find(|it| it.slots == slots) {
                    Some(known) => known.scale = *scale,
                    None => all.push(Self { slots, scale: *scale }),
                }
            }
        }
        Ok(all)
    }

    pub fn looks(&self, side: usize) -> bool {
        self.slots.iter().any(|slot| slot / PER_SIDE == side)
    }

    pub fn looks_anywhere(&self) -> Option<usize> {
        self.slots.iter().find(|&slot| slot % PER_SIDE == ANYWHERE).map(|slot| slot / PER_SIDE)
    }

    /// Whether it looks only at the three nearest segments.
    pub fn is_local(&self) -> bool {
        self.slots.iter().all(|slot| slot % PER_SIDE < 3)
    }

    /// Each side's terms, outwards.
    pub fn write(&self, classes: &[&str], writer: &Writer) -> [Vec<String>; 2] {
        let gap = format!("{}*", writer.consonant);
        [0, 1].map(|side| {
            let term = |slot: usize| {
                self.slots.iter().position(|&it| it == side * PER_SIDE + slot).map(|it| classes[it])
            };
            let run = |slots: std::ops::Range<usize>, other| {
                let end = slots.clone().rfind(|&it| term(it).is_some()).map_or(0, |last| last + 1);
                Vec::from_iter((slots.start..end).map(|it| term(it).unwrap_or(other)))
            };
            let mut terms = run(SEGMENTS..VOWELS, "[]");
            terms.extend(term(CONSONANT));
            terms
                .extend(run(VOWELS..CONSONANT, writer.vowel).into_iter().flat_map(|it| [&gap, it]));
            if let from_edge @ [_, ..] = &run(FROM_EDGE..ANYWHERE, "[]")[..] {
                terms.extend(["..."].iter().chain(from_edge.iter().rev()).chain(&["#"]));
            }
            terms.extend(term(ANYWHERE).into_iter().flat_map(|class| ["...", class]));
            terms.into_iter().map(str::to_owned).collect()
        })
    }
}

#[derive(Debug)]
pub struct Class {
    pub members: Segments,
    pub segments: Vec<usize>,
    pub text: String,
    /// How many feature values it takes. A segment counts as one.
    pub values: usize,
}

#[derive(Debug)]
pub struct ClassList {
    /// The simplest first.
    pub all: Vec<Class>,
    /// By segment, the class that has it alone.
    pub single: Vec<usize>,
    pub vowels: Segments,
}

impl ClassList {
    pub fn new(
        inventory: &Inventory,
        vowels: Segments,
        writer: &Writer,
        most: usize,
    ) -> Result<Self> {
        if inventory.chart.len() > usize::from(EDGE) {
            return Err(too_large!(
                "it has {} segments, and the limit is {EDGE}",
                inventory.chart.len()
            ));
        }
        let features = Features::new(&inventory.chart)?;
        let name = |column| inventory.features().find(|it| it.1 == Feature::Charted(column));
        let columns = Vec::from_iter((0..features.count()).filter(|&it| name(it).is_some()));
        let mut found = vec![(1 << EDGE, "#".to_owned(), 0)];
        let kinds = [(features.all, ""), (vowels, writer.vowel), (!vowels, writer.consonant)];
        for (among, kind) in kinds.into_iter().filter(|it| it.0 & features.all != 0) {
            for class in features.classes_of_at_most(most, among & features.all, &columns)? {
                let values = class.values.iter().filter_map(|&(column, plus)| {
                    Some(format!("{}{}", if plus { '+' } else { '-' }, name(column)?.0))
                });
                let terms = Vec::from_iter([kind.to_owned()].into_iter().chain(values)).join(" ");
                let is_named = class.values.is_empty() && !kind.is_empty();
                let text = if is_named { terms } else { format!("[{}]", terms.trim_start()) };
                found.extend((class.members.count_ones() > 1).then_some((
                    class.members,
                    text,
                    class.values.len(),
                )));
            }
        }
        let segments = 0..inventory.chart.len();
        found.extend(segments.map(|it| (1 << it, inventory.segment_name(it).to_owned(), 1)));
        found.sort_by_key(|it| it.2);
        let mut all = IndexMap::<Segments, Class>::new();
        for (set, text, values) in found {
            let segments = members(set).collect();
            all.entry(set).or_insert(Class { members: set, segments, text, values });
        }
        let single = (0..NOTHING).map(|it| all.get_index_of(&(1u128 << it)).unwrap_or(0)).collect();
        Ok(Self { all: all.into_values().collect(), single, vowels })
    }

    /// Those of at most so many values that can fill a slot.
    pub fn for_slot(&self, slot: usize, most_values: usize) -> Vec<usize> {
        let allowed = match slot % PER_SIDE {
            VOWELS..CONSONANT => self.vowels | 1 << EDGE,
            CONSONANT => !self.vowels & !(1 << EDGE),
            FROM_EDGE.. => !(1 << EDGE),
            _ => !0,
        };
        let fits = |it: &Class| it.members & !allowed == 0 && it.values <= most_values;
        (0..self.all.len()).filter(|&it| fits(&self.all[it])).collect()
    }
}
