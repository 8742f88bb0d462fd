//! A stratal grammar is one grammar for each level, all compiled from the same file.

use toml::Spanned;

use super::Grammar;
use super::rewrite::RANKED;
use crate::error::excerpt;
use crate::generate::{Graph, MAX_ARCS};
use crate::lattice::{Lattice, Order, Path};
use crate::notation::{Fault, GrammarFile, Parsed, Table, Text};
use crate::segments::Traits;
use crate::tableau::ConstraintName;
use crate::{Control, Result, invalid};

#[derive(Debug)]
pub struct Level {
    pub name: String,
    pub grammar: Grammar,
    /// Where its constraints start among those of all the levels.
    pub first: usize,
    /// Its name as a tag of the whole grammar.
    pub tag: Traits,
}

impl Level {
    /// The paths of a graph that no other beats.
    pub fn contenders(&self, graph: &Graph, order: &Order, control: &Control) -> Result<Vec<Path>> {
        let constraints = &self.grammar.constraints;
        let pruning = order.pruning(graph.longest_path()).filter(|_| !constraints.has_rewards());
        Lattice::new(graph, constraints, pruning.as_ref(), MAX_ARCS, control)?.contenders(
            order,
            &[],
            control,
        )
    }
}

impl Grammar {
    /// Its own constraints are those of its levels, named as `stem:Max`.
    pub(super) fn of_levels(source: &str, mut file: GrammarFile) -> Parsed<Self> {
        let framework = check_levels(&file)?;
        let defined = std::mem::take(&mut file.constraints);
        let mut whole = Self::of_file(source, &file)?;
        (file.constraints, file.framework) = (defined, Some(Spanned::new(0..0, framework.clone())));
        for (at, (name, level)) in file.levels.clone().into_iter().enumerate() {
            let (span, level) = (level.span(), level.into_inner());
            let listed = Vec::from_iter(level.weights.keys().map(|it| it.get_ref().as_str()));
            file.ranking = level.ranking.or(Some(Spanned::new(span, listed.join(" >> "))));
            file.generator = file.keys_of_levels[at].clone();
            let owner = |fault: Fault| fault.of(format!("level {}", name.get_ref()));
            let grammar = Self::of_file(source, &file).map_err(owner)?;
            let values = match grammar.ranking_values().filter(|_| level.weights.is_empty()) {
                Some(values) => values,
                None => grammar.weighted_by(&level.weights).map_err(owner)?,
            };
            whole.add_level(&name, grammar, values)?;
        }
        let is_used = |name: &str| {
            let has_it = |it: &String| it == name || it.starts_with(&format!("{name}["));
            let mut conjunctions =
                file.constraints.values().filter_map(|it| it.get_ref().both.as_ref());
            whole.levels.iter().any(|level| level.grammar.declared.names.iter().any(has_it))
                || conjunctions.any(|both| {
                    let both = format!(" {} ", both.get_ref());
                    [' ', '['].iter().any(|next| both.contains(&format!(" {name}{next}")))
                })
        };
        if let Some(name) = file.constraints.keys().find(|name| !is_used(name.get_ref())) {
            return Err(Fault::at(
                name,
                "no level names this constraint; add it to one, or remove it",
            ));
        }
        Ok(Self { framework: Some(framework), ..whole })
    }

    /// Its weights, with a level's own in their place.
    fn weighted_by(&self, own: &Table<Spanned<f64>>) -> Parsed<Vec<Option<f64>>> {
        let mut weights = self.declared.weights.clone();
        for (name, weight) in own {
            let (family, names) = (format!("{}[", name.get_ref()), &self.declared.names);
            let is_named =
                |&k: &usize| names[k].split_whitespace().eq(name.get_ref().split_whitespace());
            let mut named = Vec::from_iter((0..names.len()).filter(is_named));
            if named.is_empty() {
                named.extend((0..names.len()).filter(|&k| names[k].starts_with(&family)));
            }
            if named.is_empty() {
                return Err(Fault::at(name, "its ranking lacks this constraint"));
            }
            if !weight.get_ref().is_finite() {
                return Err(Fault::at(weight, "a weight is a finite number"));
            }
            named.into_iter().for_each(|k| weights[k] = Some(*weight.get_ref()));
        }
        Ok(weights)
    }

    fn add_level(&mut self, name: &Text, grammar: Self, values: Vec<Option<f64>>) -> Parsed<()> {
        let has_stress = |it: &Self| it.generator.alphabet().has_stress();
        if self.levels.last().is_some_and(|it| has_stress(&it.grammar)) && !has_stress(&grammar) {
            return Err(Fault::at(
                name,
                "the level before has stress, so give this one `stress` too",
            ));
        }
        if grammar.waits_for_data() {
            return Err(Fault::at(name, "a level takes no constraint with attested = true"));
        }
        let (name, first) = (name.get_ref().clone(), self.names.len());
        let (all, own) = (&mut self.declared, &grammar.declared);
        all.names.extend(own.names.iter().map(|it| format!("{name}:{it}")));
        all.weights.extend(values);
        all.strata.extend(&own.strata);
        all.is_faithfulness.extend(&own.is_faithfulness);
        all.waits_for_morphemes.extend_from_slice(&own.waits_for_morphemes);
        all.mistake = all.mistake.take().or(own.mistake.clone());
        self.names.extend(all.names[first..].iter().map(ConstraintName::new));
        let tag = self.inventory().tag(&name).unwrap_or(0);
        self.levels.push(Level { name, grammar, first, tag });
        Ok(())
    }

    /// Empty unless it is stratal.
    pub fn levels(&self) -> &[Level] {
        &self.levels
    }

    /// Whether an output comes by steps or levels, and not by one evaluation.
    pub fn has_derivations(&self) -> bool {
        self.generator.serial.is_some() || !self.levels.is_empty()
    }

    pub(super) fn check_parallel(&self) -> Result<()> {
        let key = match self.levels.first() {
            Some(first) => format!("levels, from {}", excerpt(&first.name)),
            None if self.has_derivations() => "gen.serial".to_owned(),
            None => return Ok(()),
        };
        Err(invalid!(
            "this needs one tableau for each input, but the grammar has derivations ({key}); \
             those go with predict, tableau, evaluate, a plain fit and, if serial, typology"
        ))
    }
}

/// The framework that the levels' values are for.
fn check_levels(file: &GrammarFile) -> Parsed<String> {
    let keys = &file.generator;
    if let Some(ranking) = &file.ranking {
        return Err(Fault::at(ranking, "with levels, each level has its own ranking"));
    }
    let others = [keys.serial.as_ref().filter(|_| keys.is_serial()).map(Spanned::span)];
    let others = others.into_iter().chain([
        keys.strings.as_ref().map(Spanned::span),
        keys.list.keys().next().map(Spanned::span),
    ]);
    if let Some(span) = others.flatten().next() {
        let cause = "levels do not go with gen.serial, gen.strings or gen.list".to_owned();
        return Err(Fault { span, cause });
    }
    let is_weighted = file.levels.values().any(|level| !level.get_ref().weights.is_empty());
    for (name, level) in &file.levels {
        let level = level.get_ref();
        if level.weights.is_empty() && level.ranking.is_none() {
            return Err(Fault::at(name, "a level needs a ranking or weights"));
        }
        if level.weights.is_empty() && is_weighted && file.framework.is_none() {
            return Err(Fault::at(name, "give weights to every level, or to none"));
        }
    }
    let usual = if is_weighted { "maxent" } else { RANKED[0] };
    Ok(file.framework.as_ref().map_or(usual, |it| it.get_ref()).to_owned())
}
