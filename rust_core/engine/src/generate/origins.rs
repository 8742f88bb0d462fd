//! Noting on each faithful segment which morpheme it belongs to, for the constraints that ask.

use indexmap::IndexSet;

use super::{Candidate, Input, Morpheme, Morphology};
use crate::constraints::{allomorph_key, morpheme_key};
use crate::segments::{Form, Origin, Symbol};
use crate::{Result, too_large};

#[derive(Debug, Default)]
pub struct Origins {
    /// Whether constraints ask for a segment's morpheme in the word, or if it ends the input.
    pub in_word: bool,
    /// The morphemes that have copies of constraints, and the allomorphs that `Use` marks.
    pub indexed: IndexSet<String>,
}

impl Origins {
    #[inline]
    pub fn are_needed(&self) -> bool {
        self.in_word || !self.indexed.is_empty()
    }

    #[inline(never)]
    pub fn note(
        &self,
        input: &Input,
        morphology: &Morphology,
        faithful: &mut [Candidate],
    ) -> Result<()> {
        if self.in_word && input.morphemes.len() > Origin::MAX_MORPHEMES {
            return Err(too_large!(
                "with copy, base, Contiguity, Anchor or Align of a tag, a word has at most {} morphemes",
                Origin::MAX_MORPHEMES
            ));
        }
        let index = |name: String| {
            self.indexed.get_index_of(&morpheme_key(&name)).map_or(0, |at| at as u16 + 1)
        };
        let indexes = Vec::from_iter(morphology.morpheme_names(input).map(index));
        for Candidate { form, choices, .. } in faithful {
            self.note_form(form, &indexes);
            let edges = form.output.iter().zip(&mut form.origins).filter(|it| !it.0.is_segment());
            for ((morpheme, &choice), (_, edge)) in
                input.morphemes.iter().zip(&*choices).zip(edges.skip(1))
            {
                if let Morpheme::Listed(at) = *morpheme {
                    let key = allomorph_key(
                        &morphology.names[at],
                        &morphology.morphemes[at][choice].name,
                    );
                    edge.index = self.indexed.get_index_of(&key).map_or(0, |at| at as u16 + 1);
                }
            }
        }
        Ok(())
    }

    pub fn note_form(&self, form: &mut Form, indexes: &[u16]) {
        let is_segment = |symbol: &Symbol| symbol.is_segment();
        let ends =
            [form.output.iter().position(is_segment), form.output.iter().rposition(is_segment)];
        let mut morpheme = 0;
        form.origins.clear();
        for (at, &symbol) in form.output.iter().enumerate() {
            morpheme += usize::from(symbol == Symbol::MORPHEME_EDGE);
            let mut origin = Origin::PLAIN;
            if symbol.is_segment() {
                origin.index = indexes.get(morpheme).copied().unwrap_or(0);
            }
            if symbol.is_segment() && self.in_word {
                origin.morphemes[0] = (morpheme % Origin::MAX_MORPHEMES) as u8 + 1;
                let [first, last] = ends.map(|end| u8::from(end == Some(at)));
                origin.ends = (first * Origin::FIRST) | (last * Origin::LAST);
            }
            form.origins.push(origin);
        }
    }
}

impl Morphology {
    /// As typed, without tags.
    pub fn morpheme_names(&self, input: &Input) -> impl Iterator<Item = String> {
        input.morphemes.iter().map(|morpheme| match morpheme {
            Morpheme::Written { text, .. } if self.fold_case => {
                input.text[text.clone()].to_lowercase()
            }
            Morpheme::Written { text, .. } => input.text[text.clone()].to_owned(),
            Morpheme::Listed(index) => self.names[*index].clone(),
        })
    }
}
