//! A grammar's segments and their features.

use indexmap::IndexMap;

use super::chart::Chart;
use super::{Symbol, SymbolSet, normalized};
use crate::notation::{GrammarFile, Parsed, RESERVED, Typed};

const MAX_SEGMENTS: usize = 4096;

#[derive(Debug, Default)]
pub struct Inventory {
    /// Normalized names, in the order of their symbols, with the names as typed.
    segments: IndexMap<String, String>,
    /// Per feature, the segments that are − and those that are +.
    features: IndexMap<String, [SymbolSet; 2]>,
    /// Groups of chart rows that no feature tells apart.
    pub twins: Vec<Vec<String>>,
}

impl Inventory {
    pub fn new(source: &str, file: &GrammarFile) -> Parsed<Self> {
        let mut inventory = Self::default();
        if let Some(chart) = &file.chart {
            inventory.add_chart(&Chart::parse(Typed::within(source, chart))?)?;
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
        let symbols = inventory.symbol_count();
        inventory.features.values_mut().flatten().for_each(|set| set.grow(symbols));
        Ok(inventory)
    }

    fn add_chart(&mut self, chart: &Chart) -> Parsed<()> {
        for feature in &chart.features {
            check_name(*feature)?;
            if self.features.insert(normalized(feature.text), Default::default()).is_some() {
                return Err(feature.fault(format!("the chart has two columns '{}'", feature.text)));
            }
        }
        let mut by_values = IndexMap::<_, Vec<String>>::new();
        for (segment, values) in &chart.rows {
            if self.segment(segment.text).is_some() {
                return Err(segment.fault(format!("the chart has two rows '{}'", segment.text)));
            }
            let symbol = self.declare(*segment)?;
            for (sets, value) in self.features.values_mut().zip(values) {
                if let Some(plus) = value {
                    sets[usize::from(*plus)].grow_and_insert(symbol.index());
                }
            }
            by_values.entry(values).or_default().push(segment.text.to_owned());
        }
        self.twins = by_values.into_values().filter(|group| group.len() > 1).collect();
        Ok(())
    }

    fn declare(&mut self, segment: Typed) -> Parsed<Symbol> {
        check_name(segment)?;
        let entry = self.segments.entry(normalized(segment.text));
        let position = entry.index();
        if position >= MAX_SEGMENTS {
            return Err(segment.fault(format!("a grammar has at most {MAX_SEGMENTS} segments")));
        }
        entry.or_insert_with(|| segment.text.to_owned());
        Ok(symbol_at(position))
    }

    /// Edges and segments together.
    pub fn symbol_count(&self) -> usize {
        Symbol::EDGES.len() + self.segments.len()
    }

    pub fn segment(&self, name: &str) -> Option<Symbol> {
        self.segments.get_index_of(&normalized(name)).map(symbol_at)
    }

    /// Each segment, with its name as typed.
    pub fn segments(&self) -> impl Iterator<Item = (Symbol, &str)> {
        self.segments.values().enumerate().map(|(at, name)| (symbol_at(at), name.as_str()))
    }

    pub fn set_of(&self, symbols: impl IntoIterator<Item = Symbol>) -> SymbolSet {
        let mut set = SymbolSet::with_capacity(self.symbol_count());
        set.extend(symbols.into_iter().map(Symbol::index));
        set
    }

    pub fn all_segments(&self) -> SymbolSet {
        self.set_of(self.segments().map(|(symbol, _)| symbol))
    }

    /// The segments specified with this value. Unspecified ones have neither.
    pub fn with_feature(&self, name: &str, plus: bool) -> Option<&SymbolSet> {
        self.features.get(&normalized(name)).map(|sets| &sets[usize::from(plus)])
    }

    pub fn feature_names(&self) -> impl Iterator<Item = &str> {
        self.features.keys().map(String::as_str)
    }
}

fn symbol_at(position: usize) -> Symbol {
    Symbol((Symbol::EDGES.len() + position) as u16)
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
