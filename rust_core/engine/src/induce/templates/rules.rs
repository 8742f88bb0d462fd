//! The templates, and the rules that are drawn from them.

use rand::RngExt;
use rand::seq::IndexedRandom;
use toml::Spanned;

use super::{Settings, Written, counter};
use crate::constraints::Constraints;
use crate::notation::{ConstraintEntry, GrammarFile, Typed};
use crate::random::Random;
use crate::segments::{Classes, Feature, Form, Inventory, Symbol, SymbolSet};
use crate::{Result, invalid};

pub struct Templates<'a> {
    settings: &'a Settings,
    classes: &'a Classes<'a>,
    inventory: &'a Inventory,
    features: Vec<(&'a str, Feature)>,
    tags: Vec<&'a str>,
    tiers: Vec<(&'a String, SymbolSet)>,
    /// The kinds of faithfulness that some candidate violates.
    heads: Vec<String>,
}

impl<'a> Templates<'a> {
    pub fn new(classes: &'a Classes<'a>, forms: &[Form], settings: &'a Settings) -> Result<Self> {
        let inventory = classes.inventory;
        let tier = |term: &'a String| match classes.segments(Typed::whole(term)) {
            Ok(segments) => Ok((term, segments)),
            Err(fault) => Err(fault.locate(term).at("tiers")),
        };
        let mut templates = Self {
            settings,
            classes,
            inventory,
            features: inventory.features().collect(),
            tags: inventory.tag_names().collect(),
            tiers: settings.tiers.iter().map(tier).collect::<Result<_>>()?,
            heads: Vec::new(),
        };
        if templates.features.is_empty() {
            return Err(invalid!("templates are made of features, and the grammar has no chart"));
        }
        let idents = templates.features.iter().map(|(name, _)| format!("Ident[{name}]"));
        let is_violated = |rule: &String| {
            let compiled = templates.compile(&Written { rule: rule.clone(), tier: None });
            compiled.is_some_and(|it| forms.iter().map(counter(&it)).any(|marks| marks > 0.0))
        };
        templates.heads = idents.chain(["Max".into(), "Dep".into()]).filter(is_violated).collect();
        Ok(templates)
    }

    /// `None` if the rule says nothing, as when it has only an edge.
    pub fn compile(&self, Written { rule, tier }: &Written) -> Option<Constraints> {
        let text = |text: &String| Spanned::new(0..0, text.clone());
        let (rule, tier) = (Some(text(rule)), tier.as_ref().map(text));
        let entry = Spanned::new(0..0, ConstraintEntry { rule, tier, ..Default::default() });
        let mut file = GrammarFile::default();
        file.constraints.insert(text(&"rule".into()), entry);
        Some(Constraints::compile("", &file, self.classes, &[]).ok()?.0)
    }

    pub fn draw(&self, rival: &Form, random: &mut Random) -> Option<Written> {
        let Settings { faithfulness, tagged, on_tier, width, .. } = *self.settings;
        if happens(faithfulness, random) {
            let head = self.heads.choose(random)?;
            let tag = self.tags.choose(random).filter(|_| happens(tagged, random));
            let rule = tag.map_or(head.clone(), |tag| format!("{head} {tag}"));
            return Some(Written { rule, tier: None });
        }
        let tier = self.tiers.choose(random).filter(|_| happens(on_tier, random));
        let is_seen = |symbol: &Symbol| match symbol.is_segment() {
            true => tier.is_none_or(|tier| tier.1.contains(symbol.index())),
            false => *symbol == Symbol::WORD_EDGE,
        };
        let seen = Vec::from_iter(rival.output.iter().copied().filter(is_seen));
        let width = random.random_range(1..=width.clamp(1, seen.len().max(1)));
        let window =
            seen.windows(width).nth(random.random_range(0..=seen.len().checked_sub(width)?))?;
        let terms = Vec::from_iter(window.iter().filter_map(|&symbol| self.term(symbol, random)));
        Some(Written { rule: format!("*{}", terms.join(" ")), tier: tier.map(|it| it.0.clone()) })
    }

    /// Some of a symbol's features. An edge has one, and without it there is nothing to match.
    fn term(&self, symbol: Symbol, random: &mut Random) -> Option<String> {
        let mut is_kept = || happens(self.settings.keep, random);
        if !symbol.is_segment() {
            return is_kept().then(|| "#".into());
        }
        let parts = self.inventory.alphabet.parts(symbol);
        let values = self.features.iter().filter_map(|&(name, feature)| {
            let sign = if self.inventory.value(feature, parts)? { '+' } else { '-' };
            is_kept().then(|| format!("{sign}{name}"))
        });
        Some(format!("[{}]", Vec::from_iter(values).join(" ")))
    }
}

fn happens(chance: f64, random: &mut Random) -> bool {
    random.random::<f64>() < chance
}
