//! Where reduplicants, tones and output bases enter the generator.

use std::ops::Range;

use super::{Candidate, Candidates, Generator, Graph, Input, Morpheme};
use crate::notation::Relation;
use crate::segments::{Form, Origin, Pair, Role, Symbol, ToneTier};
use crate::{Result, invalid, too_large};

impl Generator {
    pub fn has_relations(&self) -> bool {
        self.reduplication.is_some() || self.tones.is_some() || self.has_bases()
    }

    /// Whether a word may have an output base.
    #[inline]
    pub fn has_bases(&self) -> bool {
        self.base_tags != 0
    }

    pub(super) fn tier(&self) -> Option<&ToneTier> {
        self.morphology.inventory.tones.as_deref()
    }

    /// By morpheme and allomorph, the positions of its segments. They count from 1 through them all.
    pub(super) fn positions(&self, input: &Input) -> Vec<Vec<Range<u16>>> {
        let mut end = 1_u16;
        let mut next = |length: usize| {
            let start = end;
            end = end.saturating_add(length as u16);
            start..end
        };
        let of_morpheme = |morpheme: &Morpheme| match morpheme {
            Morpheme::Written { segments, .. } => {
                vec![next(self.without_floating(&input.segments[segments.clone()]).count())]
            }
            Morpheme::Listed(index) => {
                let allomorphs = self.morphology.morphemes[*index].iter();
                allomorphs.map(|it| next(self.without_floating(&it.segments).count())).collect()
            }
        };
        input.morphemes.iter().map(of_morpheme).collect()
    }

    /// Some symbols of an input, but for the two that each floating tone takes.
    fn without_floating(&self, symbols: &[Symbol]) -> impl Iterator<Item = Symbol> {
        let (alphabet, floating) = (self.alphabet(), self.tier().map(ToneTier::floating));
        let is_sign = move |it: Symbol| {
            it.is_segment() && Some(alphabet.parts(it).traits & alphabet.melody) == floating
        };
        let mut follows_sign = false;
        symbols.iter().copied().filter(move |&symbol| {
            !(std::mem::replace(&mut follows_sign, is_sign(symbol)) || follows_sign)
        })
    }

    /// Takes the floating tones out of faithful forms.
    pub(super) fn remove_floating(&self, faithful: &mut Candidates) {
        for Candidate { form, .. } in faithful.as_mut_slice() {
            form.output = self.without_floating(&form.output).collect();
        }
    }

    /// Notes on each segment of the faithful forms where it stands in the input.
    pub(super) fn note_positions(&self, input: &Input, faithful: &mut Candidates) -> Result<()> {
        let positions = self.positions(input);
        if positions.iter().flatten().any(|it| it.end == u16::MAX) {
            return Err(too_large!("its allomorphs have over {} segments in all", u16::MAX - 2));
        }
        for Candidate { form, choices, .. } in faithful.as_mut_slice() {
            number(
                form,
                choices.iter().zip(&positions).flat_map(|(&choice, it)| it[choice].clone()),
            );
        }
        Ok(())
    }

    /// Gives each faithful candidate its tones, and sets its reduplicant aside.
    pub(super) fn separate(&self, input: &Input, faithful: &mut Candidates) -> Result<()> {
        let reduplicant = self.reduplication.as_ref().map_or(Ok(None), |it| it.find(input))?;
        let positions = self.positions(input);
        for candidate in faithful.as_mut_slice() {
            candidate.tones = self.input_tones(input, &candidate.choices, &positions);
            reduplicant.into_iter().for_each(|it| it.remove_from(candidate));
        }
        Ok(())
    }

    /// Lays the stages over a graph of segments: after any reduplicant, and before tones and a base.
    pub(super) fn add_structure(
        &self,
        mut graph: Graph,
        input: &Input,
        sources: &[Candidate],
    ) -> Result<Graph> {
        let copy = self.reduplication.as_ref();
        let reduplicant = copy.map_or(Ok(None), |it| it.find(input))?;
        if let Some(reduplicant) = reduplicant {
            graph = self.copy(&graph, reduplicant)?;
        }
        for stage in &self.stages {
            let obstacle = || invalid!("it has no candidates, since {}", stage.obstacle());
            graph = stage.apply(&graph, false).ok_or_else(obstacle)?;
        }
        graph = self.associate(graph, sources)?;
        if let Some(reduplicant) = reduplicant.filter(|_| copy.is_some_and(|it| it.reads_structure))
        {
            graph = self.copy_structure(&graph, reduplicant)?;
        }
        Ok(aligned_with_base(graph, input))
    }

    /// The edits of segments that a pair counts for, in a reduplicant too.
    pub(super) fn cost(&self, pair: Pair) -> u32 {
        let own = pair.origin.correspondent;
        match own.role {
            _ if !own.is_in(Relation::BaseReduplicant) => self.edits.cost(pair),
            Role::Lost | Role::Kept => 0,
            _ => self.edits.cost(pair.under(Relation::BaseReduplicant, false)),
        }
    }
}

pub(super) fn aligned_with_base(graph: Graph, input: &Input) -> Graph {
    input.base.as_ref().and_then(|base| base.align(&graph)).unwrap_or(graph)
}

/// Gives the segments of a form these positions.
pub(super) fn number(form: &mut Form, positions: impl Iterator<Item = u16>) {
    form.origins.resize(form.output.len(), Origin::PLAIN);
    let segments = form.origins.iter_mut().zip(&form.output).filter(|it| it.1.is_segment());
    segments.zip(positions).for_each(|((origin, _), position)| origin.position = position);
}
