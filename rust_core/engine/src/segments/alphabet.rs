//! How a segment, its stress and its traits make one symbol, which is all that an automaton reads.

use super::Symbol;

/// A bit each for being footed, for every hidden feature and for every tag. None can be heard.
pub type Traits = u16;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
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

/// Symbols run through the segments, then through them with each stress, then with each trait.
#[derive(Clone, Copy, Debug, Default)]
pub struct Alphabet {
    pub(super) segments: usize,
    pub(super) stresses: usize,
    pub(super) trait_bits: usize,
    pub footed: Traits,
    pub hidden: Traits,
    pub tags: Traits,
}

impl Alphabet {
    /// Edges and segments together.
    pub fn symbol_count(self) -> usize {
        Symbol::FIRST_SEGMENT + (self.audible() << self.trait_bits)
    }

    fn audible(self) -> usize {
        self.segments * self.stresses
    }

    pub fn has_stress(self) -> bool {
        self.stresses > 1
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

    /// A symbol without its traits.
    #[inline]
    pub fn heard(self, symbol: Symbol) -> Symbol {
        match symbol.index().checked_sub(Symbol::FIRST_SEGMENT) {
            Some(number) if number >= self.audible() => {
                Symbol((Symbol::FIRST_SEGMENT + number % self.audible()) as u16)
            }
            _ => symbol,
        }
    }

    /// All that can be heard of a form: its segments, with their stress.
    pub fn overt(self, form: &[Symbol]) -> impl Iterator<Item = Symbol> + Clone {
        form.iter().filter(|symbol| symbol.is_segment()).map(move |&symbol| self.heard(symbol))
    }

    pub fn with_traits(self, symbol: Symbol, traits: Traits) -> Symbol {
        let parts = self.parts(symbol);
        self.symbol(Parts { traits: parts.traits | traits, ..parts })
    }
}
