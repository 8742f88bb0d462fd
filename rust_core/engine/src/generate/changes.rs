//! What each segment may become, by `gen.change`.

use indexmap::IndexMap;

use crate::notation::{Parsed, Typed};
use crate::segments::{Classes, Feature, Inventory};

/// By segment, the others that it may become.
pub type Changes = Vec<Vec<usize>>;

const MAX_ALTERNATIVES: usize = 500;
/// In IPA, a change of the first feature may take the second with it.
const FOLLOWERS: [(&str, &str); 4] =
    [("back", "front"), ("round", "lab"), ("cont", "delrel"), ("nasal", "son")];

pub fn changes(alternatives: &[Typed], classes: &Classes) -> Parsed<Changes> {
    if let Some(extra) = alternatives.get(MAX_ALTERNATIVES) {
        return Err(extra.fault(format!("change has at most {MAX_ALTERNATIVES} alternatives")));
    }
    let inventory = classes.inventory;
    let mut all = vec![Vec::new(); inventory.alphabet.plain().count()];
    for &typed in alternatives {
        let is_feature = |word: Typed| inventory.find_feature(word.text).is_some();
        let (changes, cause) = if typed.text.contains('>') && !typed.words().all(is_feature) {
            (between_terms(typed, classes)?, "it changes no segment into another")
        } else {
            let columns = columns(typed, inventory)?;
            let changes = match inventory.is_ipa {
                true => in_ipa(&columns, inventory),
                false => in_chart(typed, &columns, inventory)?,
            };
            (changes, "no two rows of the chart differ in these features alone")
        };
        if changes.iter().all(Vec::is_empty) && inventory.open.is_none() {
            return Err(typed.fault(cause));
        }
        for (known, more) in all.iter_mut().zip(changes).filter(|it| !it.1.is_empty()) {
            let targets = std::mem::take(known).into_iter().chain(more);
            known.extend(indexmap::IndexSet::<usize>::from_iter(targets));
        }
    }
    Ok(all)
}

fn between_terms(typed: Typed, classes: &Classes) -> Parsed<Changes> {
    let [from, to] = Vec::from_iter(typed.split('>'))[..] else {
        return Err(typed.fault("a change has one >; list several as in [\"p > b\", \"t > d\"]"));
    };
    let (from, to) = (classes.plain_segments(from)?, classes.plain_segments(to)?);
    let mut changes = vec![Vec::new(); from.last().map_or(0, |last| last + 1)];
    for segment in from {
        changes[segment].extend(to.iter().filter(|&&target| target != segment));
    }
    Ok(changes)
}

fn columns(features: Typed, inventory: &Inventory) -> Parsed<Vec<usize>> {
    let mut columns = Vec::new();
    for name in features.words() {
        for feature in inventory.features_named(name)? {
            let Feature::Charted(column) = feature else {
                return Err(name.fault("change takes features of the chart"));
            };
            columns.push(column);
        }
    }
    Ok(columns)
}

/// The rows that differ in a listed feature, and in no other that both have and that is fixed.
fn in_ipa(listed: &[usize], inventory: &Inventory) -> Changes {
    let chart = &inventory.chart;
    let is = |column: usize, name| inventory.find_feature(name) == Some(Feature::Charted(column));
    let follows = |column: usize| {
        FOLLOWERS.iter().any(|it| is(column, it.1) && listed.iter().any(|&leader| is(leader, it.0)))
    };
    let fixed =
        Vec::from_iter((0..chart[0].len()).filter(|&it| !listed.contains(&it) && !follows(it)));
    let targets = |from: &Vec<Option<bool>>| {
        let is_target = |to: &Vec<Option<bool>>| {
            // A segment without any values would otherwise be one change from every other.
            let has_values = |row: &[Option<bool>]| row.iter().any(Option::is_some);
            fixed.iter().all(|&it| from[it].zip(to[it]).is_none_or(|(a, b)| a == b))
                && listed.iter().any(|&it| from[it] != to[it])
                && has_values(from)
                && has_values(to)
        };
        (0..chart.len()).filter(|&target| is_target(&chart[target])).collect()
    };
    chart.iter().map(targets).collect()
}

/// The rows that differ in no feature but these.
fn in_chart(typed: Typed, columns: &[usize], inventory: &Inventory) -> Parsed<Changes> {
    let mut families = IndexMap::<Vec<_>, Vec<usize>>::new();
    for (segment, row) in inventory.chart.iter().enumerate() {
        let mut others = row.clone();
        columns.iter().for_each(|&column| others[column] = None);
        families.entry(others).or_default().push(segment);
    }
    let mut changes = vec![Vec::new(); inventory.chart.len()];
    for (&segment, family) in families.values().flat_map(|it| it.iter().map(move |s| (s, it))) {
        let mut targets = IndexMap::new();
        for &target in family.iter().filter(|&&it| inventory.chart[it] != inventory.chart[segment])
        {
            if let Some(twin) = targets.insert(&inventory.chart[target], target) {
                let [from, a, b] = [segment, twin, target].map(|it| inventory.segment_name(it));
                let cause = format!("{from} could become {a} or {b}, which have the same features");
                return Err(typed.fault(cause));
            }
        }
        changes[segment] = targets.into_values().collect();
    }
    Ok(changes)
}
