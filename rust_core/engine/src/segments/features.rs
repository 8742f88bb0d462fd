//! Features by name, and their values.

use super::{Classes, Inventory, Parts, Stress, SymbolSet, Traits, ipa, normalized};
use crate::error::suggestion;
use crate::notation::{GrammarFile, Parsed, Typed};

/// What `place` stands for.
const PLACE: [&str; 6] = ["lab", "labiodental", "cor", "ant", "dist", "dor"];
/// Each override by a class reads all the classes again.
const MAX_OVERRIDES: usize = 100;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Feature {
    /// A column of the chart.
    Charted(usize),
    Stress,
    Main,
    /// Being footed, moraic or heavy, or a hidden feature.
    Trait(Traits),
    /// Being an onset, a nucleus or a coda.
    Role(Traits),
    /// Having one of some melodies, a bit for each.
    Melody(u32),
}

impl Inventory {
    pub fn find_feature(&self, name: &str) -> Option<Feature> {
        let by_alias = || ipa::column(name).filter(|_| self.is_ipa).map(Feature::Charted);
        self.features.get(&normalized(name)).copied().or_else(by_alias)
    }

    pub fn feature(&self, name: Typed) -> Parsed<Feature> {
        self.find_feature(name.text).ok_or_else(|| {
            let hint = match name.text {
                "stress" | "main" => "; gen.stress supplies it".to_owned(),
                "toned" | "contour" | "linked" if self.tones.is_none() => {
                    "; gen.tones supplies it".to_owned()
                }
                "footed" => "; gen.feet supplies it".to_owned(),
                "onset" | "nucleus" | "coda" | "moraic" | "heavy" => {
                    "; gen.syllables supplies it".to_owned()
                }
                "place" | "sonority" if self.is_ipa => {
                    format!("; it has many values, and takes a variable, as in [α{}]", name.text)
                }
                _ => match suggestion(name.text, self.features.keys().map(String::as_str)) {
                    hint if hint.is_empty() && ipa::column(name.text).is_some() => {
                        "; ipa = \"...\" supplies it".to_owned()
                    }
                    hint => hint,
                },
            };
            name.fault(format!("the chart has no feature '{}'{hint}", name.text))
        })
    }

    /// One feature, or all those of `place`.
    pub fn features_named(&self, name: Typed) -> Parsed<Vec<Feature>> {
        if name.text == "place" && self.find_feature(name.text).is_none() {
            let is_place = |name: &str| {
                ipa::column(name).is_some_and(|column| PLACE.contains(&ipa::FEATURES[column].0))
            };
            let place = Vec::from_iter(self.features().filter(|it| is_place(it.0)).map(|it| it.1));
            if place.len() > 1 {
                return Ok(place);
            }
        }
        Ok(vec![self.feature(name)?])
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
            Feature::Melody(all) => Some(all >> (parts.traits & self.alphabet.melody) & 1 == 1),
            Feature::Role(role) => Some(parts.traits & self.alphabet.roles == role),
        }
    }

    pub fn with_value(&self, feature: Feature, plus: bool) -> SymbolSet {
        match feature {
            Feature::Charted(column) => self
                .set_of((0..self.chart.len()).filter(|&at| self.chart[at][column] == Some(plus))),
            _ => self.with_variants(|parts| self.value(feature, parts) == Some(plus)),
        }
    }

    pub fn trait_names(&self, traits: Traits) -> impl Iterator<Item = &str> {
        self.features.iter().filter_map(move |(name, feature)| match feature {
            Feature::Trait(bit) if bit & traits != 0 => Some(name.as_str()),
            _ => None,
        })
    }

    /// Applies `[features]`, each line to the values that those before it leave.
    pub(super) fn override_values(&mut self, source: &str, file: &GrammarFile) -> Parsed<()> {
        let mut by_class = 0;
        for (term, values) in &file.features {
            let (term, values) = (Typed::within(source, term), Typed::within(source, values));
            let segments = match self.segment(term.text) {
                Some(segment) => vec![segment],
                None if by_class == MAX_OVERRIDES => {
                    return Err(term.fault(format!("features has at most {MAX_OVERRIDES} classes")));
                }
                None => {
                    by_class += 1;
                    Classes::provisional(source, file, self)?.plain_segments(term)?
                }
            };
            for value in values.words() {
                let (column, value) = self.read_value(value)?;
                for &segment in &segments {
                    let row = self.chart.get_mut(segment);
                    row.ok_or_else(|| term.fault("it has no row in the chart"))?[column] = value;
                }
            }
        }
        Ok(())
    }

    fn read_value(&self, typed: Typed) -> Parsed<(usize, Option<bool>)> {
        let (sign, value) = match typed.text.chars().next() {
            Some(sign @ '+') => (sign, Some(true)),
            Some(sign @ ('-' | '−')) => (sign, Some(false)),
            Some(sign @ '0') => (sign, None),
            _ => return Err(typed.fault("a value starts with +, - or 0, as in \"+back 0tense\"")),
        };
        match self.feature(typed.after(sign.len_utf8()))? {
            Feature::Charted(column) => Ok((column, value)),
            _ => Err(typed.fault("[gen] supplies this feature, so it has no fixed value")),
        }
    }
}
