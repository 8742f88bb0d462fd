//! How a segment, its stress and its traits make one symbol, which is all that an automaton reads.

use super::Symbol;

/// Any bits for tones, two for a role in the syllable, and one each for being footed, moraic or
/// heavy, for every hidden feature and for every tag.
pub type Traits = u16;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[repr(u8)]
pub enum Stress {
    None,
    Main,
    Secondary,
}

impl Stress {
    pub const ALL: [Self; 3] = [Self::None, Self::Main, Self::Secondary];

    pub fn sign(self) -> &'static str {
        ["", "ˈ", "ˌ"][self as usize]
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Parts {
    /// Its position among the declared segments.
    pub segment: usize,
    pub stress: Stress,
    pub traits: Traits,
}

/// What structure counts as part of an output, beside its segments and stress.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Hearing {
    pub syllables: bool,
    pub nuclei: bool,
    pub feet: bool,
}

/// Symbols run through the segments, then through them with each stress, then with each trait.
#[derive(Clone, Copy, Debug, Default)]
pub struct Alphabet {
    pub(super) segments: usize,
    pub(super) stresses: usize,
    pub(super) trait_bits: usize,
    /// The tones that a bearer sounds with. These are the lowest bits, and are heard.
    pub melody: Traits,
    pub footed: Traits,
    pub roles: Traits,
    pub moraic: Traits,
    pub heavy: Traits,
    pub hidden: Traits,
    pub tags: Traits,
    pub hearing: Hearing,
}

impl Alphabet {
    /// The tags among the traits of another alphabet, whose structure may take other bits.
    pub fn tags_from(self, other: Self, traits: Traits) -> Traits {
        match traits & other.tags {
            0 => 0,
            tags => tags >> other.tags.trailing_zeros() << self.tags.trailing_zeros(),
        }
    }

    /// Edges and segments together.
    pub fn symbol_count(self) -> usize {
        Symbol::FIRST_SEGMENT + ((self.segments * self.stresses) << self.trait_bits)
    }

    fn audible(self) -> usize {
        self.segments * self.stresses * (usize::from(self.melody) + 1)
    }

    pub fn has_stress(self) -> bool {
        self.stresses > 1
    }

    pub fn has_syllables(self) -> bool {
        self.roles != 0
    }

    /// Whether candidates have syllables, feet or hidden features.
    pub fn has_structure(self) -> bool {
        self.roles | self.footed | self.hidden != 0
    }

    pub fn has_hidden_structure(self) -> bool {
        let Hearing { syllables, feet, .. } = self.hearing;
        self.hidden | self.melody != 0 || self.roles != 0 && !syllables || self.footed != 0 && !feet
    }

    pub fn onset(self) -> Traits {
        self.roles ^ self.nucleus()
    }

    #[inline]
    pub fn nucleus(self) -> Traits {
        self.roles & self.roles << 1
    }

    pub fn coda(self) -> Traits {
        self.roles
    }

    pub fn is_nucleus(self, segment: Symbol) -> bool {
        self.has_syllables() && self.parts(segment).traits & self.roles == self.nucleus()
    }

    pub fn hearing(self, hearing: Hearing) -> Self {
        Self { hearing, ..self }
    }

    /// Every symbol that is a segment.
    pub fn symbols(self) -> impl Iterator<Item = Symbol> {
        (Symbol::FIRST_SEGMENT..self.symbol_count()).map(|index| Symbol(index as u16))
    }

    /// The declared segments, without stress or traits.
    pub fn plain(self) -> impl Iterator<Item = Symbol> {
        self.symbols().take(self.segments)
    }

    #[inline]
    pub fn symbol(self, Parts { segment, stress, traits }: Parts) -> Symbol {
        let variant = stress as usize + self.stresses * usize::from(traits);
        Symbol((Symbol::FIRST_SEGMENT + segment + self.segments * variant) as u16)
    }

    /// The parts of a symbol that is a segment.
    #[inline]
    pub fn parts(self, symbol: Symbol) -> Parts {
        let number = symbol.index() - Symbol::FIRST_SEGMENT;
        let variant = number / self.segments;
        Parts {
            segment: number % self.segments,
            stress: Stress::ALL[variant % self.stresses],
            traits: (variant / self.stresses) as Traits,
        }
    }

    /// A symbol without its traits, but for its melody and for being a nucleus where that is heard. A syllable's stress
    /// is heard on its nucleus.
    #[inline]
    pub fn heard(self, symbol: Symbol) -> Symbol {
        match symbol.index().checked_sub(Symbol::FIRST_SEGMENT) {
            Some(number) if number >= self.audible() && self.roles != 0 => {
                let Parts { segment, stress, traits } = self.parts(symbol);
                let is_margin = traits & self.onset() != 0;
                let stress = if is_margin { Stress::None } else { stress };
                let roles = if is_margin || !self.hearing.nuclei { 0 } else { self.roles };
                self.symbol(Parts { segment, stress, traits: traits & (roles | self.melody) })
            }
            Some(number) if number >= self.audible() => {
                Symbol((Symbol::FIRST_SEGMENT + number % self.audible()) as u16)
            }
            _ => symbol,
        }
    }

    #[inline]
    pub fn is_heard(self, symbol: Symbol) -> bool {
        symbol.is_segment()
            || self.hearing.syllables && symbol == Symbol::SYLLABLE_EDGE
            || self.hearing.feet && matches!(symbol, Symbol::FOOT_START | Symbol::FOOT_END)
    }

    /// All that can be heard of a form: its segments, their stress, and any heard structure.
    pub fn overt(self, form: &[Symbol]) -> impl Iterator<Item = Symbol> + Clone {
        form.iter().filter(move |&&it| self.is_heard(it)).map(move |&symbol| self.heard(symbol))
    }

    /// A segment with the tags of another in place of its own.
    pub fn with_tags_of(self, symbol: Symbol, other: Symbol) -> Symbol {
        let parts = self.parts(symbol);
        let traits = parts.traits & !self.tags | self.parts(other).traits & self.tags;
        self.symbol(Parts { traits, ..parts })
    }

    pub fn with_melody(self, symbol: Symbol, melody: Traits) -> Symbol {
        let parts = self.parts(symbol);
        self.symbol(Parts { traits: parts.traits & !self.melody | melody, ..parts })
    }

    pub fn with_traits(self, symbol: Symbol, traits: Traits) -> Symbol {
        let parts = self.parts(symbol);
        self.symbol(Parts { traits: parts.traits | traits, ..parts })
    }
}
