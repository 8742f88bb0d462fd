//! The steps that lay structure over a graph of segments.

use std::fmt::Debug;

use super::Graph;
use super::moras::Moras;
use super::prosody::Prosody;
use super::syllables::Syllables;
use crate::notation::{Gen, Parsed};
use crate::segments::Classes;

/// Turns each path of a graph into one path for each structure that it may have.
pub trait Stage: Debug + Send + Sync {
    /// `None` if no path has one. Candidates that were supplied keep what is written of them.
    fn apply(&self, graph: &Graph, is_supplied: bool) -> Option<Graph>;

    /// About how many arcs each arc becomes.
    fn fan_out(&self) -> f64;

    /// Why a form may have no such structure.
    fn obstacle(&self) -> &'static str;
}

/// Those that a grammar asks for, in the order in which they apply.
pub fn stages(source: &str, keys: &Gen, classes: &Classes) -> Parsed<Vec<Box<dyn Stage>>> {
    fn boxed(stage: Option<impl Stage + 'static>) -> Option<Box<dyn Stage>> {
        Some(Box::new(stage?))
    }
    let all = [
        boxed(Syllables::new(source, keys, classes)?),
        boxed(Moras::new(source, keys, classes)?),
        boxed(Prosody::new(keys, classes)?.filter(|_| !keys.is_serial())),
    ];
    Ok(all.into_iter().flatten().collect())
}
