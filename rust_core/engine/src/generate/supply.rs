//! Outputs that come as text: supplied candidates, and observed forms.

use foldhash::HashSet;

use super::align::{align, with_own_edges};
use super::{Candidate, Generator, Graph, Heard, Move, Space};
use crate::error::excerpt;
use crate::segments::{Alphabet, Pair, Parts, Symbol};
use crate::{Error, Result, invalid};

impl Generator {
    /// Aligns an input's own candidates with its `faithful` ones.
    pub(super) fn supply(
        &self,
        outputs: &[&str],
        faithful: &[Candidate],
    ) -> Result<Vec<Candidate>> {
        let (mut supplied, mut seen) = (Vec::new(), HashSet::default());
        for (group, &text) in outputs.iter().enumerate() {
            let place = || format!("candidate '{}'", excerpt(text));
            let form = self.morphology.read_output(text).map_err(|error| error.at(place()))?;
            let heard = self.morphology.read_heard(&[text])?;
            if !seen.insert((form.clone(), heard.outputs)) {
                return Err(invalid!("another candidate has the same segments").at(place()));
            }
            let parses =
                self.parses_of(text, &form, faithful).map_err(|error| error.at(place()))?;
            let parses = parses.into_iter().enumerate();
            let name = |(at, parse)| Candidate {
                text: text.into(),
                shares_output: at > 0,
                group,
                ..parse
            };
            supplied.extend(parses.map(name));
        }
        Ok(supplied)
    }

    fn parses_of(
        &self,
        text: &str,
        form: &[Symbol],
        faithful: &[Candidate],
    ) -> Result<Vec<Candidate>> {
        if self.ignores_input() {
            let form = form.iter().copied().map(Pair::faithful).collect();
            return Ok(vec![Candidate { form, ..Candidate::default() }]);
        }
        let segments = Vec::from_iter(form.iter().copied().filter(|it| it.is_segment()));
        let heard = Heard {
            alphabet: self.alphabet().hearing(Default::default()),
            outputs: vec![segments],
        };
        let same = position(text, &heard, faithful).filter(|_| !text.contains('+'));
        if self.edits.are_possible() || self.movable.is_some() {
            return self.edited(form, same.map_or(form, |at| &faithful[at].form.output), faithful);
        }
        if let Some(first) = same {
            let others = faithful[first + 1..].iter().take_while(|other| other.shares_output);
            return Ok(faithful[first..=first + others.count()].to_vec());
        }
        let inventory = &self.morphology.inventory;
        let alignments = faithful.iter().map(|it| align(&it.form, form, inventory));
        let nearest = alignments.min_by_key(|(distance, _)| *distance);
        Ok(Vec::from_iter(nearest.map(|(_, form)| Candidate { form, ..Candidate::default() })))
    }

    /// The parses that the grammar's edits give to an output, with the edges of `written`.
    fn edited(
        &self,
        written: &[Symbol],
        output: &[Symbol],
        faithful: &[Candidate],
    ) -> Result<Vec<Candidate>> {
        let alphabet = self.alphabet();
        let heard = Vec::from_iter(
            output.iter().filter(|it| it.is_segment()).map(|&it| alphabet.parts(it)),
        );
        let segments: Vec<_> = heard.iter().map(|parts| parts.segment).collect();
        let graph = self.edits.alignments(faithful, &segments)?.ok_or_else(|| {
            invalid!(
                "the edits in [gen] cannot make it from the input; \
                 add the segments or features that it needs to insert, delete or change"
            )
        })?;
        self.check_listable(graph.path_count())?;
        let mut parses = Vec::new();
        graph.paths(|path| {
            let mut pairs: Vec<_> = graph.form(path).pairs().collect();
            let outputs = pairs.iter_mut().map(|pair| &mut pair.output);
            for (output, &Parts { stress, .. }) in outputs.filter(|it| it.is_segment()).zip(&heard)
            {
                *output = alphabet.symbol(Parts { stress, ..alphabet.parts(*output) });
            }
            parses.push(Candidate { form: with_own_edges(pairs, written), ..Candidate::default() });
        });
        if parses.len() > 1 {
            parses.iter_mut().for_each(|it| it.parse = self.morphology.write_parse(&it.form));
        }
        Ok(parses)
    }

    /// Supplied candidates keep their stress, and take any structure that fits what is written.
    pub(super) fn structure(&self, supplied: Vec<Candidate>) -> Result<Space> {
        let path = |(source, it): (u32, &Candidate)| {
            it.form.pairs().map(|pair| Move::new(pair, source)).collect()
        };
        let chains = Graph::of_paths(&Vec::from_iter((0..).zip(&supplied).map(path)));
        let written = supplied.iter().map(|it| self.morphology.read_heard(&[&it.text]));
        let written = written.collect::<Result<Vec<_>>>()?;
        let mut graph = chains
            .and_then(|it| self.stages.iter().try_fold(it, |it, stage| stage.apply(&it, true)));
        if written.iter().any(|it| it.alphabet.hearing != Default::default()) {
            graph = graph.and_then(|graph| graph.heard_as_sources(&written));
        }
        let starts = graph.iter().flat_map(|graph| graph.exits(0));
        let kept = HashSet::from_iter(starts.map(|(step, _)| supplied[step.source as usize].group));
        let lost = supplied.iter().find(|it| !kept.contains(&it.group));
        let (Some(graph), None) = (graph, lost) else {
            let text = excerpt(lost.map_or("", |it| &it.text));
            return Err(invalid!("candidate '{text}': [gen] has no such syllables or feet"));
        };
        let texts = Vec::from_iter(supplied.iter().map(|it| it.text.as_str()));
        let alphabet = self.alphabet_of(&texts);
        Ok(Space { graph, sources: supplied, is_supplied: true, alphabet })
    }

    /// The candidates of a space that are heard as some outputs, as if they had been supplied.
    pub(super) fn keep_supplied(&self, outputs: &[&str], space: &Space) -> Result<Space> {
        let (mut paths, mut sources, mut seen) = (Vec::new(), Vec::new(), HashSet::default());
        for (group, &text) in outputs.iter().enumerate() {
            if !seen.insert(self.morphology.read_heard(&[text])?.outputs) {
                let text = excerpt(text);
                return Err(invalid!(
                    "candidate '{text}': another candidate has the same segments"
                ));
            }
            let part = self.find_in(text, space)?;
            self.check_listable(paths.len() as f64 + part.path_count())?;
            part.paths(|path| {
                let step = |&arc: &usize| Move::new(part.moves()[arc].pair, group as u32);
                paths.push(Vec::from_iter(path.iter().map(step)));
            });
            sources.push(Candidate { text: text.into(), group, ..Candidate::default() });
        }
        let graph = Graph::of_paths(&paths).ok_or_else(|| invalid!("it has no candidates"))?;
        let alphabet = self.alphabet_of(outputs);
        Ok(Space { graph, sources, is_supplied: true, alphabet })
    }

    /// It hears what tells some outputs apart.
    fn alphabet_of(&self, outputs: &[&str]) -> Alphabet {
        let together = self.morphology.read_heard(outputs).map(|heard| heard.alphabet);
        together.unwrap_or(self.alphabet().hearing(Default::default()))
    }

    /// The first candidate that is heard as `observed`.
    pub fn find(&self, observed: &str, candidates: &[Candidate]) -> Result<usize> {
        let heard = self.morphology.read_heard(&[observed])?;
        // Across a morpheme edge, longest match may read two letters as one segment.
        let letters = |text: &str| self.morphology.fold(text).replace([' ', '+'], "");
        let by_letters = || {
            let wanted = (!observed.contains(' ') && !self.grows()).then(|| letters(observed))?;
            candidates.iter().position(|c| !c.shares_output && letters(&c.text) == wanted)
        };
        position(observed, &heard, candidates).or_else(by_letters).ok_or_else(|| {
            let outputs = candidates.iter().filter(|candidate| !candidate.shares_output);
            let mut shown: Vec<_> = outputs.take(7).map(|c| excerpt(&c.text)).collect();
            shown.get_mut(6).into_iter().for_each(|more| *more = "…".to_owned());
            not_generated(observed, &shown.join(", "))
        })
    }

    /// The part of a space that is heard as `observed`.
    pub fn find_in(&self, observed: &str, space: &Space) -> Result<Graph> {
        let Heard { alphabet, outputs } = self.morphology.read_heard(&[observed])?;
        let found = space.graph.heard_as(&outputs, alphabet);
        found.ok_or_else(|| not_generated(observed, &format!("from {}", self.settings)))
    }
}

/// The first parse of the output that is written as `text`, or else is heard so.
fn position(text: &str, heard: &Heard, candidates: &[Candidate]) -> Option<usize> {
    let as_typed = candidates.iter().position(|c| !c.shares_output && c.text == text);
    as_typed.or_else(|| candidates.iter().position(|c| heard.has(&c.form.output)))
}

fn not_generated(observed: &str, candidates: &str) -> Error {
    invalid!("the output '{}' is not among the candidates ({candidates})", excerpt(observed))
}
