//! A grammar's segments and their features.

use indexmap::IndexMap;

use super::chart::Chart;
use super::{Alphabet, Parts, Stress, Symbol, SymbolSet, Traits, normalized};
use crate::error::suggestion;
use crate::notation::{GrammarFile, Parsed, RESERVED, Text, Typed};

const MAX_SEGMENTS: usize = 4096;
const MAX_SYMBOLS: usize = 65_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Feature {
    /// A column of the chart.
    Charted(usize),
    Stress,
    Main,
    /// Being footed, or a hidden feature.
    Trait(Traits),
}

#[derive(Debug, Default)]
pub struct Inventory {
    pub alphabet: Alphabet,
    /// Normalized names, in the order of their symbols, with the names as typed.
    segments: IndexMap<String, String>,
    features: IndexMap<String, Feature>,
    tags: IndexMap<String, Traits>,
    /// The values of the chart's segments, which come first. `None` is unspecified.
    pub chart: Vec<Vec<Option<bool>>>,
}

impl Inventory {
    pub fn new(source: &str, file: &GrammarFile) -> Parsed<Self> {
        let mut inventory = Self::default();
        let keys = &file.generator;
        if keys.stress.is_some() {
            inventory.features.insert("stress".into(), Feature::Stress);
            inventory.features.insert("main".into(), Feature::Main);
        }
        if keys.has_feet() {
            inventory.features.insert("footed".into(), Feature::Trait(1));
        }
        if let Some(chart) = &file.chart {
            inventory.add_chart(Chart::parse(Typed::within(source, chart))?)?;
        }
        for list in file.segments.values() {
            for segment in Typed::within(source, list).words() {
                inventory.declare(segment)?;
            }
        }
        if inventory.segments.is_empty() {
            let cause = "the grammar has no segments; declare them in [segments] or in a chart";
            return Err(Typed::whole("").fault(cause));
        }
        inventory.alphabet = Alphabet {
            segments: inventory.segments.len(),
            stresses: if keys.stress.is_some() { Stress::ALL.len() } else { 1 },
            trait_bits: keys.has_feet().into(),
            footed: keys.has_feet().into(),
            ..Alphabet::default()
        };
        inventory.add_traits(source, &keys.hidden, &file.tags)?;
        Ok(inventory)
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
                 the limit is {MAX_SYMBOLS}",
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
        self.segments.get_index_of(&normalized(name))
    }

    /// Each segment, with its name as typed.
    pub fn segments(&self) -> impl Iterator<Item = (Symbol, &str)> {
        self.alphabet.plain().zip(self.segments.values().map(String::as_str))
    }

    pub fn segment_name(&self, segment: usize) -> &str {
        &self.segments[segment]
    }

    pub fn those(&self, holds: impl Fn(Parts) -> bool) -> SymbolSet {
        let mut set = SymbolSet::with_capacity(self.alphabet.symbol_count());
        let symbols = self.alphabet.symbols().filter(|&symbol| holds(self.alphabet.parts(symbol)));
        set.extend(symbols.map(Symbol::index));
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

    pub fn feature(&self, name: Typed) -> Parsed<Feature> {
        self.features.get(&normalized(name.text)).copied().ok_or_else(|| {
            let hint = match name.text {
                "stress" | "main" => "; gen.stress supplies it".to_owned(),
                "footed" => "; gen.feet supplies it".to_owned(),
                _ => suggestion(name.text, self.features.keys().map(String::as_str)),
            };
            name.fault(format!("the chart has no feature '{}'{hint}", name.text))
        })
    }

    pub fn features(&self) -> impl Iterator<Item = (&str, Feature)> {
        self.features.iter().map(|(name, feature)| (name.as_str(), *feature))
    }

    /// `None` is unspecified, which is neither + nor −.
    pub fn value(&self, feature: Feature, parts: Parts) -> Option<bool> {
        match feature {
            Feature::Charted(column) => self.chart.get(parts.segment)?[column],
            Feature::Stress => Some(parts.stress != Stress::None),
            Feature::Main => Some(parts.stress == Stress::Main),
            Feature::Trait(bit) => Some(parts.traits & bit != 0),
        }
    }

    pub fn tag(&self, name: &str) -> Option<Traits> {
        self.tags.get(&normalized(name)).copied()
    }

    pub fn tag_names(&self) -> impl Iterator<Item = &str> {
        self.tags.keys().map(String::as_str)
    }

    /// The hidden features among `traits`.
    pub fn hidden_names(&self, traits: Traits) -> impl Iterator<Item = &str> {
        self.features.iter().filter_map(move |(name, feature)| match feature {
            Feature::Trait(bit) if bit & traits & self.alphabet.hidden != 0 => Some(name.as_str()),
            _ => None,
        })
    }

    /// Groups of chart rows that no feature tells apart.
    pub fn twins(&self) -> Vec<Vec<&str>> {
        let mut by_values = IndexMap::<_, Vec<&str>>::new();
        for (values, name) in self.chart.iter().zip(self.segments.values()) {
            by_values.entry(values).or_default().push(name);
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
