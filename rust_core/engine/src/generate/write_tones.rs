//! The tier of tones in a parse, with numbers for its association lines.

use super::Morphology;
use crate::notation::Relation;
use crate::segments::{Correspondent, Symbol, ToneLink, ToneLinks, ToneTier};

#[derive(Default)]
pub(super) struct ToneWriter {
    tier: String,
    /// How many linked tones are written, and how many have met their first bearer.
    linked: usize,
    begun: usize,
}

impl ToneWriter {
    pub fn add(&mut self, own: Correspondent, tier: &ToneTier) {
        if own.is_in(Relation::Tones) && own.source != Symbol::MORPHEME_EDGE {
            self.tier.push(' ');
            write_tone(own, tier, &mut self.tier);
            if tier.is_linked(own.second) {
                self.linked += 1;
                subscript(self.linked, &mut self.tier);
            }
        }
    }

    pub fn write_links(&mut self, links: ToneLinks, text: &mut String) {
        for (at, link) in links.iter().enumerate() {
            self.begun += usize::from(link.is(ToneLink::FIRST));
            text.extend((at > 0).then_some(','));
            subscript(self.begun, text);
        }
    }

    pub fn finish(self, text: &mut String) {
        if !self.tier.is_empty() {
            text.extend([" ‖", &self.tier]);
        }
    }
}

impl Morphology {
    /// A pair that stands for a tone, or for a part of a base.
    pub(super) fn write_correspondent(&self, own: Correspondent, text: &mut String) {
        match &self.inventory.tones {
            Some(tier) if own.is_in(Relation::Tones) && own.source != Symbol::MORPHEME_EDGE => {
                write_tone(own, tier, text);
            }
            _ => text.extend(["⟨", self.spelling.name(own.source), "⟩"]),
        }
    }
}

/// `H` is linked, `(H)` floats, `∅→H` is inserted and `H→∅` is deleted.
fn write_tone(
    Correspondent { source, second, .. }: Correspondent,
    tier: &ToneTier,
    text: &mut String,
) {
    let name = |tone| tier.inventory.segment_name(tier.inventory.alphabet.parts(tone).segment);
    text.extend((source == Symbol::NOTHING).then_some("∅→"));
    match second {
        Symbol::NOTHING => text.extend([name(source), "→∅"]),
        tone if tier.is_linked(tone) => text.push_str(name(tone)),
        tone => text.extend(["(", name(tone), ")"]),
    }
}

fn subscript(number: usize, text: &mut String) {
    if number > 9 {
        subscript(number / 10, text);
    }
    text.extend(char::from_u32('₀' as u32 + (number % 10) as u32));
}
