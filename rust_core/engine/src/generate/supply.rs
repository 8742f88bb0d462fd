//! Outputs that come as text: supplied candidates, and observed forms.

use foldhash::HashSet;

use super::align::{align, with_own_edges};
use super::{Candidate, Generator, Graph, Move, Prosody, Space};
use crate::error::excerpt;
use crate::segments::{Pair, Parts, Symbol};
use crate::{Error, Result, invalid};

impl Generator {
    /// Aligns an input's own candidates with its `faithful` ones.
    pub(super) fn supply(
        &self,
        outputs: &[&str],
        faithful: &[Candidate],
    ) -> Result<Vec<Candidate>> {
        let (mut supplied, mut seen) = (Vec::new(), HashSet::default());
        for &text in outputs {
            let place = || format!("candidate '{}'", excerpt(text));
            let form = self.morphology.read_output(text).map_err(|error| error.at(place()))?;
            if !seen.insert(form.clone()) {
                return Err(invalid!("another candidate has the same segments").at(place()));
            }
            let parses =
                self.parses_of(text, &form, faithful).map_err(|error| error.at(place()))?;
            let parses = parses.into_iter().enumerate();
            let name =
                |(at, parse)| Candidate { text: text.into(), shares_output: at > 0, ..parse };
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
        let same = self.position(text, form, faithful).filter(|_| !text.contains('+'));
        if self.edits.are_possible() {
            return self.edited(form, same.map_or(form, |at| &faithful[at].form.output), faithful);
        }
        if let Some(first) = same {
            let others = faithful[first + 1..].iter().take_while(|other| other.shares_output);
            return Ok(faithful[first..=first + others.count()].to_vec());
        }
        let inventory = &self.morphology.inventory;
        let alignments = faithful.iter().map(|it| align(&it.form.output, form, inventory));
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
        let heard: Vec<_> = alphabet.overt(output).map(|it| alphabet.parts(it)).collect();
        let segments: Vec<_> = heard.iter().map(|parts| parts.segment).collect();
        let graph = self.edits.alignments(faithful, &segments, alphabet)?.ok_or_else(|| {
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

    /// Supplied candidates keep their stress, and take any feet and hidden features that fit it.
    pub(super) fn structure(&self, supplied: Vec<Candidate>) -> Option<Space> {
        let forms: Vec<Vec<_>> = supplied.iter().map(|it| it.form.pairs().collect()).collect();
        let chains = Graph::explore((0, 0), |(source, position), emit| {
            let sources = if position == 0 { 0..forms.len() } else { source..source + 1 };
            for source in sources {
                let next = (position + 1 < forms[source].len()).then_some((source, position + 1));
                emit(Move::new(forms[source][position], source as u32), next);
            }
        })?;
        let graph = Prosody { stresses: None, ..self.prosody }.dress(&chains)?;
        Some(Space { graph, sources: supplied, is_supplied: true })
    }

    /// The first candidate that is heard as `observed`.
    pub fn find(&self, observed: &str, candidates: &[Candidate]) -> Result<usize> {
        let form = self.morphology.read_output(observed)?;
        // Across a morpheme edge, longest match may read two letters as one segment.
        let letters = |text: &str| self.morphology.fold(text).replace([' ', '+'], "");
        let by_letters = || {
            let wanted = (!observed.contains(' ') && !self.grows()).then(|| letters(observed))?;
            candidates.iter().position(|c| !c.shares_output && letters(&c.text) == wanted)
        };
        self.position(observed, &form, candidates).or_else(by_letters).ok_or_else(|| {
            let outputs = candidates.iter().filter(|candidate| !candidate.shares_output);
            let mut shown: Vec<_> = outputs.take(7).map(|c| excerpt(&c.text)).collect();
            shown.get_mut(6).into_iter().for_each(|more| *more = "…".to_owned());
            not_generated(observed, &shown.join(", "))
        })
    }

    /// The part of a space that is heard as `observed`.
    pub fn find_in(&self, observed: &str, space: &Space) -> Result<Graph> {
        let overt = self.morphology.read_overt(observed)?;
        let found = space.graph.heard_as(&[overt], self.alphabet());
        found.ok_or_else(|| not_generated(observed, &format!("from {}", self.settings)))
    }

    /// The first parse of the output that is written as `text`, or else has the segments of `form`.
    fn position(&self, text: &str, form: &[Symbol], candidates: &[Candidate]) -> Option<usize> {
        let overt = |form| self.alphabet().overt(form);
        let as_typed = candidates.iter().position(|c| !c.shares_output && c.text == text);
        as_typed.or_else(|| candidates.iter().position(|c| overt(&c.form.output).eq(overt(form))))
    }
}

fn not_generated(observed: &str, candidates: &str) -> Error {
    invalid!("the output '{}' is not among the candidates ({candidates})", excerpt(observed))
}
