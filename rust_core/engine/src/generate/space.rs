//! The candidates of one input, not yet listed.

use super::{Candidate, Candidates, Generator, Graph, Input, MAX_ARCS, MAX_CANDIDATES};
use crate::segments::{Alphabet, Form};
use crate::{Result, too_large};

#[derive(Debug)]
pub struct Space {
    pub graph: Graph,
    /// What the graph was grown from: the faithful candidates, or the supplied ones.
    pub sources: Vec<Candidate>,
    pub is_supplied: bool,
    /// It hears what tells one of these outputs from another.
    pub alphabet: Alphabet,
}

impl Space {
    /// Whether a path's morphemes have left the order in which they were typed.
    pub fn has_moved(&self, path: &[usize]) -> bool {
        self.sources[self.graph.source(path)].is_reordered
    }
}

impl Graph {
    pub fn form(&self, path: &[usize]) -> Form {
        path.iter().map(|&arc| self.moves()[arc].pair).collect()
    }

    fn source(&self, path: &[usize]) -> usize {
        self.moves()[path[0]].source as usize
    }
}

impl Generator {
    pub(super) fn check_arcs(&self, arcs: f64) -> Result<()> {
        if arcs > MAX_ARCS as f64 {
            return Err(too_large!(
                "its candidates would need about {arcs:.1e} arcs, from {}; the limit is {MAX_ARCS}",
                self.settings
            ));
        }
        Ok(())
    }

    pub fn check_listable(&self, count: f64) -> Result<()> {
        if count > MAX_CANDIDATES as f64 {
            return Err(too_large!(
                "it would have {} candidates, from {}; a tableau holds at most {MAX_CANDIDATES}, \
                 though predict, fit, rank and typology need no such list",
                about(count),
                self.settings,
            ));
        }
        Ok(())
    }

    /// Lists the candidates, with the parses of each output together.
    pub fn enumerate(&self, input: &Input, space: &Space, candidates: &mut Candidates) {
        candidates.clear();
        space.graph.paths(|path| {
            let (candidate, source) = (candidates.push(), &space.sources[space.graph.source(path)]);
            candidate.form.extend(path.iter().map(|&arc| space.graph.moves()[arc].pair));
            candidate.choices.extend(&source.choices);
            candidate.is_reordered = source.is_reordered;
            if space.is_supplied {
                candidate.text.push_str(&source.text);
                candidate.group = source.group;
            }
        });
        let (morphology, is_spaced, alphabet) =
            (&self.morphology, input.is_spaced(), space.alphabet);
        let mut pieces = (None, Vec::new());
        let name = |parses: &mut [Candidate]| {
            let first = &mut parses[0];
            if !space.is_supplied {
                if pieces.0.as_ref() != Some(&first.choices) {
                    pieces =
                        (Some(first.choices.clone()), morphology.pieces(input, &first.choices));
                }
                let pieces = if first.is_reordered { &[] } else { &pieces.1[..] };
                first.text = morphology.write_heard(&first.form, pieces, is_spaced, alphabet);
            }
            if parses.len() > 1 || alphabet.has_hidden_structure() {
                parses.iter_mut().for_each(|it| it.parse = morphology.write_parse(&it.form));
            }
        };
        if space.is_supplied {
            candidates.group(name)
        } else {
            candidates.group_by_output(alphabet, name)
        }
    }

    /// The output of a path through `graph`, which is the space's own or a part of it.
    pub fn write_path(
        &self,
        input: &Input,
        space: &Space,
        graph: &Graph,
        path: &[usize],
    ) -> String {
        let source = &space.sources[graph.source(path)];
        if space.is_supplied {
            return source.text.clone();
        }
        let pieces =
            self.morphology.pieces(input, if source.is_reordered { &[] } else { &source.choices });
        self.morphology.write_heard(&graph.form(path), &pieces, input.is_spaced(), space.alphabet)
    }
}

/// A count that may be past any whole number.
fn about(count: f64) -> String {
    match count {
        ..1e9 => format!("{count:.0}"),
        f64::INFINITY => "over 1e308".to_owned(),
        _ => format!("about {count:.1e}"),
    }
}
