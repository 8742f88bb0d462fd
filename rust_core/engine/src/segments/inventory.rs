//! A grammar's segments and their features.

use foldhash::HashMap;
use indexmap::IndexMap;

use super::chart::Chart;
use super::open::{ELLIPSES, Open};
use super::{
    Alphabet, Feature, Parts, Stress, Symbol, SymbolSet, ToneTier, Traits, ipa, normalized,
};
use crate::notation::{Gen, GrammarFile, Parsed, RESERVED, Text, Typed, library};

const MAX_SEGMENTS: usize = 4096;
const MAX_SYMBOLS: usize = 65_000;

#[derive(Debug, Default)]
pub struct Inventory {
    pub alphabet: Alphabet,
    /// Normalized names, in the order of their symbols, with the names as typed.
    segments: IndexMap<String, String>,
    /// A listed `ts` is also read as `t͡s`.
    pub(super) tied: HashMap<String, usize>,
    pub(super) features: IndexMap<String, Feature>,
    tags: IndexMap<String, Traits>,
    /// The values of the chart's segments, which come first. `None` is unspecified.
    pub chart: Vec<Vec<Option<bool>>>,
    /// Whether the chart begins with IPA's columns.
    pub is_ipa: bool,
    pub open: Option<Open>,
    pub tones: Option<Box<ToneTier>>,
}

impl Inventory {
    pub fn new(source: &str, file: &GrammarFile) -> Parsed<Self> {
        let mut inventory = Self::default();
        let keys = &file.generator;
        if keys.stress.is_some() {
            inventory.features.insert("stress".into(), Feature::Stress);
            inventory.features.insert("main".into(), Feature::Main);
        }
        inventory.tones = ToneTier::new(source, file)?;
        let melody_bits = inventory.tones.as_ref().map_or(0, |it| it.floating().ilog2() + 1);
        if keys.has_feet() {
            inventory.features.insert("footed".into(), Feature::Trait(1 << melody_bits));
        }
        let chart = file.chart.as_ref().map(|it| Chart::parse(Typed::within(source, it)));
        match (&file.ipa, chart.transpose()?) {
            (Some(list), chart) => inventory.add_ipa(source, file, list, chart)?,
            (None, Some(chart)) => inventory.add_chart(chart)?,
            (None, None) => {}
        }
        for list in file.segments.values() {
            for segment in Typed::within(source, list).words() {
                inventory.declare(segment)?;
            }
        }
        if inventory.segments.is_empty() {
            let cause = "the grammar has no segments; write ipa = \"...\", or declare them in \
                         [segments] or in a chart";
            return Err(Typed::whole("").fault(cause));
        }
        inventory.alphabet = Alphabet {
            segments: inventory.segments.len(),
            stresses: if keys.stress.is_some() { Stress::ALL.len() } else { 1 },
            trait_bits: usize::from(keys.has_feet()) + melody_bits as usize,
            melody: (1 << melody_bits) - 1,
            footed: Traits::from(keys.has_feet()) << melody_bits,
            ..Alphabet::default()
        };
        inventory.add_tones(keys)?;
        inventory.add_syllables(source, keys)?;
        inventory.add_traits(source, &keys.hidden, &file.tags)?;
        inventory.override_values(source, file)?;
        Ok(inventory)
    }

    /// Every segment gets a row: IPA's values, if it is IPA, and over them those of the file's chart.
    fn add_ipa(
        &mut self,
        source: &str,
        file: &GrammarFile,
        list: &Text,
        chart: Option<Chart>,
    ) -> Parsed<()> {
        let mut columns = Vec::new();
        for name in chart.iter().flat_map(|chart| &chart.features) {
            let added = columns.iter().filter(|&&it| it >= ipa::FEATURES.len()).count();
            columns.push(ipa::column(name.text).unwrap_or(ipa::FEATURES.len() + added));
        }
        chart.map_or(Ok(()), |chart| self.add_chart(chart))?;
        for feature in self.features.values_mut() {
            if let Feature::Charted(column) = feature {
                *column = columns[*column];
            }
        }
        let names = ipa::FEATURES.iter().enumerate();
        self.features.extend(names.map(|(at, it)| (it.0.to_owned(), Feature::Charted(at))));

        let list = Typed::within(source, list);
        for segment in list.words().filter(|word| !ELLIPSES.contains(&word.text)) {
            let name = normalized(segment.text);
            check_name(segment)?;
            if self.segment(&name).is_none() && ipa::features(&name).is_none() {
                return Err(segment.fault(format!(
                    "'{}' is not an IPA letter, or two, with diacritics that have features; \
                     put spaces between segments, or give it a row in a chart",
                    segment.text
                )));
            }
            self.declare(segment)?;
        }
        let declared = file.segments.values().flat_map(|it| Typed::within(source, it).words());
        declared.into_iter().try_for_each(|segment| self.declare(segment))?;
        for (segment, name) in self.segments.keys().enumerate() {
            if let Some(second) = ipa::after_segment(name).filter(|rest| !rest.is_empty()) {
                let first = &name[..name.len() - second.len()];
                let tied = ipa::TIES.map(|tie| (format!("{first}{tie}{second}"), segment));
                self.tied.extend(tied.into_iter().filter(|it| !self.segments.contains_key(&it.0)));
            }
        }
        self.open = Open::new(file, self.segments.keys().chain(self.tied.keys()));
        if let Some(found) = self.open.as_mut().map(|open| open.read_file(source, file)) {
            // An alphabet cannot be empty, so one segment stands in until words bring theirs.
            let stand_in = (found.is_empty() && self.segments.is_empty()).then_some("ə");
            for name in found.iter().map(String::as_str).chain(stand_in) {
                self.declare(Typed::spanning("", list.span(), name))?;
            }
        }

        let width = columns.iter().fold(ipa::FEATURES.len(), |width, &it| width.max(it + 1));
        let row = |(segment, name): (usize, &String)| {
            let mut row = ipa::features(name).map_or(Vec::new(), Vec::from);
            row.resize(width, None);
            let own = self.chart.get(segment).into_iter().flatten();
            own.zip(&columns).for_each(|(&value, &column)| row[column] = value);
            row
        };
        (self.chart, self.is_ipa) = (self.segments.keys().enumerate().map(row).collect(), true);
        Ok(())
    }

    fn add_tones(&mut self, keys: &Gen) -> Parsed<()> {
        let (Some(tier), Some(key)) = (self.tones.take(), &keys.tones) else { return Ok(()) };
        let name = |name| Typed::spanning("", key.span(), name);
        if self.alphabet.symbol_count() > MAX_SYMBOLS {
            let cause = format!("with tones there are over {MAX_SYMBOLS} kinds of segment");
            return Err(name("").fault(cause));
        }
        self.add_feature(name("toned"), Feature::Melody(tier.melodies_with(|it| !it.is_empty())))?;
        self.add_feature(name("contour"), Feature::Melody(tier.melodies_with(|it| it.len() > 1)))?;
        for (tone, own) in tier.names().enumerate() {
            self.add_feature(
                name(own),
                Feature::Melody(tier.melodies_with(|it| it.contains(&tone))),
            )?;
        }
        self.tones = Some(tier);
        Ok(())
    }

    fn add_syllables(&mut self, source: &str, keys: &Gen) -> Parsed<()> {
        if let Some(shape) = keys.syllables.as_ref().filter(|_| keys.has_syllables()) {
            let name = |name| Typed::spanning("", shape.span(), name);
            self.alphabet.roles = self.next_trait(name(""))? | self.next_trait(name(""))?;
            self.add_feature(name("onset"), Feature::Role(self.alphabet.onset()))?;
            self.add_feature(name("nucleus"), Feature::Role(self.alphabet.nucleus()))?;
            self.add_feature(name("coda"), Feature::Role(self.alphabet.coda()))?;
            if library::may_read_weight(source) {
                self.alphabet.moraic = self.next_trait(name(""))?;
                self.alphabet.heavy = self.next_trait(name(""))?;
                self.add_feature(name("moraic"), Feature::Trait(self.alphabet.moraic))?;
                self.add_feature(name("heavy"), Feature::Trait(self.alphabet.heavy))?;
            }
        }
        for word in keys.heard.iter().flat_map(|heard| Typed::within(source, heard).words()) {
            let hearing = &mut self.alphabet.hearing;
            match word.text.trim_end_matches(',') {
                "syllables" if keys.has_syllables() => {
                    (hearing.syllables, hearing.nuclei) = (true, true);
                }
                "feet" if keys.has_feet() => hearing.feet = true,
                "syllables" | "feet" => {
                    return Err(word.fault(format!("it needs gen.{}", word.text)));
                }
                _ => return Err(word.fault("heard takes syllables, feet or both")),
            }
        }
        Ok(())
    }

    fn add_chart(&mut self, chart: Chart) -> Parsed<()> {
        for (column, name) in chart.features.into_iter().enumerate() {
            self.add_feature(name, Feature::Charted(column))?;
        }
        for (segment, values) in chart.rows {
            if self.segment(segment.text).is_some() {
                return Err(segment.fault(format!("the chart has two rows '{}'", segment.text)));
            }
            self.declare(segment)?;
            self.chart.push(values);
        }
        Ok(())
    }

    fn add_feature(&mut self, name: Typed, feature: Feature) -> Parsed<()> {
        check_name(name)?;
        let cause = match (self.features.insert(normalized(name.text), feature), feature) {
            (None, _) => return Ok(()),
            (Some(Feature::Charted(_)), Feature::Charted(_)) => "the chart has two columns",
            (Some(Feature::Charted(_)), _) => "the chart already has the feature",
            _ => "[gen] already supplies the feature",
        };
        Err(name.fault(format!("{cause} '{}'", name.text)))
    }

    fn add_traits(
        &mut self,
        source: &str,
        hidden: &Option<Text>,
        tags: &Option<Text>,
    ) -> Parsed<()> {
        for name in hidden.iter().flat_map(|names| Typed::within(source, names).words()) {
            let bit = self.next_trait(name)?;
            self.alphabet.hidden |= bit;
            self.add_feature(name, Feature::Trait(bit))?;
        }
        for name in tags.iter().flat_map(|names| Typed::within(source, names).words()) {
            let bit = self.next_trait(name)?;
            self.alphabet.tags |= bit;
            self.tags.insert(normalized(name.text), bit);
        }
        Ok(())
    }

    fn next_trait(&mut self, name: Typed) -> Parsed<Traits> {
        self.alphabet.trait_bits += 1;
        if self.alphabet.symbol_count() > MAX_SYMBOLS {
            return Err(name.fault(format!(
                "each tag or hidden feature doubles the kinds of segment, and this one makes {}; \
                 the limit is {MAX_SYMBOLS}. For a constraint on single morphemes, use indexed",
                self.alphabet.symbols().size_hint().0
            )));
        }
        Ok(1 << (self.alphabet.trait_bits - 1))
    }

    fn declare(&mut self, segment: Typed) -> Parsed<()> {
        check_name(segment)?;
        let entry = self.segments.entry(normalized(segment.text));
        if entry.index() >= MAX_SEGMENTS {
            return Err(segment.fault(format!("a grammar has at most {MAX_SEGMENTS} segments")));
        }
        entry.or_insert_with(|| segment.text.to_owned());
        Ok(())
    }

    /// A segment's position among those declared.
    pub fn segment(&self, name: &str) -> Option<usize> {
        let name = normalized(name);
        self.segments.get_index_of(&name).or_else(|| self.tied.get(&name).copied())
    }

    /// Each segment, with its name as typed.
    pub fn segments(&self) -> impl Iterator<Item = (Symbol, &str)> {
        self.alphabet.plain().zip(self.segments.values().map(String::as_str))
    }

    pub fn segment_name(&self, segment: usize) -> &str {
        &self.segments[segment]
    }

    /// Every segment, with the stresses and traits for which something holds.
    pub fn with_variants(&self, holds: impl Fn(Parts) -> bool) -> SymbolSet {
        let (mut set, count) = (self.set_of([]), self.segments.len());
        for first in self.alphabet.symbols().step_by(count) {
            set.set_range(first.index()..first.index() + count, holds(self.alphabet.parts(first)));
        }
        set
    }

    /// Some declared segments, with any stress and traits.
    pub fn set_of(&self, segments: impl IntoIterator<Item = usize>) -> SymbolSet {
        let mut set = SymbolSet::with_capacity(self.alphabet.symbol_count());
        for segment in segments {
            set.extend((Symbol::FIRST_SEGMENT + segment..set.len()).step_by(self.segments.len()));
        }
        set
    }

    pub fn all_segments(&self) -> SymbolSet {
        let mut set = self.set_of([]);
        set.insert_range(Symbol::FIRST_SEGMENT..);
        set
    }

    pub fn tag(&self, name: &str) -> Option<Traits> {
        self.tags.get(&normalized(name)).copied()
    }

    /// The tags that a key of `[gen]` lists.
    pub fn tags_of_key(&self, source: &str, key: &str, names: &Option<Text>) -> Parsed<Traits> {
        let mut tags = 0;
        for name in names.iter().flat_map(|names| Typed::within(source, names).words()) {
            let cause =
                || format!("{key} takes tags; declare this one with tags = \"{}\"", name.text);
            tags |= self.tag(name.text).ok_or_else(|| name.fault(cause()))?;
        }
        Ok(tags)
    }

    pub fn tag_names(&self) -> impl Iterator<Item = &str> {
        self.tags.keys().map(String::as_str)
    }

    /// Groups of chart rows that no feature tells apart.
    pub fn twins(&self) -> Vec<Vec<&str>> {
        let mut by_values = IndexMap::<_, Vec<&str>>::new();
        for (values, name) in self.chart.iter().zip(self.segments.values()) {
            if !self.is_ipa || values.iter().any(Option::is_some) {
                by_values.entry(values).or_default().push(name);
            }
        }
        by_values.into_values().filter(|group| group.len() > 1).collect()
    }
}

/// A name must be one that a rule can mention.
pub(super) fn check_name(name: Typed) -> Parsed<()> {
    let reserved = name.text.char_indices().find(|&(at, c)| {
        RESERVED.contains(&c) || c.is_whitespace() || if at == 0 { c == '_' } else { c == ',' }
    });
    match reserved {
        _ if name.text.is_empty() => Err(name.fault("a name cannot be empty")),
        Some((_, ',')) => Err(name.fault("separate names with spaces, not commas")),
        Some((_, c)) => Err(name.fault(format!("a name cannot hold '{c}', which rules use"))),
        None => Ok(()),
    }
}
