//! Constraints on the edges of words, feet, morphemes and tones: `Align`, `Anchor`, `Contiguity`,
//! templates and counts of links.
//!
//! No pattern says these, so each keeps a few states of its own, on either side of a position.

use super::State;
use super::templates::ProsodicTemplate;
use crate::notation::{Head, LinkCount, Parsed, Relation, Rule, Side, Term, Typed};
use crate::segments::{
    Alphabet, Classes, Link, Origin, Pair, Stress, Symbol, SymbolSet, ToneLink, Traits,
};

/// What lies on one side of a position: the flags below, the morphemes that have an output
/// segment there, and a count of units.
pub type Cells = [State; 3];

// The first flags are the edges between the position and the nearest output segment.
const WORD: State = 1;
const FOOT_START: State = 1 << 2;
const FOOT_END: State = 1 << 3;
const SYLLABLE: State = 1 << 4;
/// A main stress lies before the nearest edge of a foot.
const MAIN: State = 1 << 5;
/// The segment before ends the category whose right edge is to meet a left one.
const ENDED: State = 1 << 6;

#[derive(Debug)]
pub struct EdgeConstraint {
    kind: Kind,
    relation: Relation,
    /// Where a tone's edge is to meet another, the bearers: other segments are passed over.
    bearers: Option<SymbolSet>,
    alphabet: Alphabet,
    /// The flags that it reads to the left and to the right. Others would only multiply states.
    flags: [State; 2],
    reads_morphemes: bool,
}

#[derive(Debug)]
enum Kind {
    Contiguity,
    Anchor(Side),
    /// A mark for each unit between an edge and one of the word's.
    Distance(Edge, Side, SymbolSet),
    /// A mark for each edge of the first kind that is not one of the second.
    Meeting(Edge, Edge),
    Links(LinkCount),
    Template(ProsodicTemplate),
}

#[derive(Debug)]
struct Edge(Category, Side);

#[derive(Debug)]
enum Category {
    Word,
    Syllable,
    Foot,
    MainFoot,
    Morpheme(Traits),
    Segment(SymbolSet),
    Tone(Vec<usize>),
}

impl EdgeConstraint {
    /// `None` for the head of an ordinary rule.
    pub fn new(
        (typed, rule): (Typed, &Rule),
        tier: Option<&SymbolSet>,
        classes: &Classes,
    ) -> Parsed<Option<Self>> {
        let alphabet = classes.inventory.alphabet;
        let kind = match &rule.head {
            Head::Links(count) => Kind::Links(*count),
            Head::Template(shape) => {
                Kind::Template(ProsodicTemplate::new(*shape, typed, alphabet)?)
            }
            Head::Contiguity => Kind::Contiguity,
            Head::Anchor(side) => Kind::Anchor(*side),
            Head::Align(edges) => {
                let edge =
                    |(term, side): &(Term, Side)| Ok(Edge(Category::new(term, classes)?, *side));
                match (edge(&edges[0])?, edge(&edges[1])?) {
                    (each, Edge(Category::Word, side)) => {
                        let units = match (tier, &each.0) {
                            (Some(tier), _) => tier.clone(),
                            (_, Category::Foot | Category::MainFoot | Category::Tone(_)) => {
                                classes.syllables.clone()
                            }
                            _ => classes.inventory.all_segments(),
                        };
                        Kind::Distance(each, side, units)
                    }
                    (each, some) => Kind::Meeting(each, some),
                }
            }
            _ => return Ok(None),
        };
        let (mut flags, edges) = match &kind {
            Kind::Contiguity | Kind::Links(_) | Kind::Template(_) => ([0, 0], vec![]),
            Kind::Anchor(side) => ([WORD, if *side == Side::Right { WORD } else { 0 }], vec![]),
            Kind::Distance(each, ..) => ([0, 0], vec![each]),
            Kind::Meeting(each, some) => ([ENDED, 0], vec![each, some]),
        };
        let mut reads_morphemes = matches!(kind, Kind::Contiguity);
        let meets_tone =
            edges.len() == 2 && edges.iter().any(|it| matches!(it.0, Category::Tone(_)));
        for Edge(category, side) in edges {
            flags[*side as usize] |= category.flags(*side);
            match category {
                Category::MainFoot => flags[1 - *side as usize] |= MAIN,
                Category::Morpheme(_) => reads_morphemes = true,
                _ => {}
            }
        }
        let bearers = meets_tone.then(|| classes.syllables.clone());
        Ok(Some(Self { kind, relation: rule.relation, bearers, alphabet, flags, reads_morphemes }))
    }

    pub fn is_faithfulness(&self) -> bool {
        matches!(
            self.kind,
            Kind::Contiguity | Kind::Anchor(_) | Kind::Links(LinkCount::Lost | LinkCount::Added)
        )
    }

    pub fn counts_units(&self) -> bool {
        matches!(self.kind, Kind::Distance(..))
    }

    /// Whether it reads the [`Origin`] of each pair.
    pub fn reads_origins(&self) -> bool {
        self.reads_morphemes || matches!(self.kind, Kind::Anchor(_))
    }

    /// A pair under the constraint's relation, or an empty one if the constraint passes over it.
    #[inline]
    fn view(&self, pair: Pair) -> Pair {
        let (pair, output) = (pair.under(self.relation, false), pair.output);
        let is_hidden = match &self.bearers {
            Some(bearers) => output.is_segment() && !bearers.contains(output.index()),
            None => pair.origin.link == Link::Unrelated && self.is_faithfulness(),
        };
        if is_hidden { Pair::faithful(Symbol::NOTHING) } else { pair }
    }

    /// An output base may have its segments in another order, so `Contiguity-OO` keeps, in place of
    /// units, the morphemes that have a surviving segment there.
    #[inline]
    fn reads_base_order(&self) -> bool {
        self.relation == Relation::OutputOutput && matches!(self.kind, Kind::Contiguity)
    }

    /// Moves the cells behind a pair to before it.
    pub fn retreat(&self, behind: &mut Cells, pair: Pair) {
        self.read(Side::Right, behind, self.view(pair));
    }

    /// Takes a pair into the cells on one side.
    fn read(&self, side: Side, [flags, morphemes, units]: &mut Cells, pair: Pair) {
        if self.reads_base_order() && pair.input.is_segment() && !is_lost(pair) {
            *units |= if pair.origin.link == Link::Merged { 0 } else { morphemes_of(pair) };
        }
        match pair.output {
            Symbol::NOTHING => {}
            segment if segment.is_segment() => {
                *flags = *flags & (MAIN | ENDED) | if self.is_main(segment) { MAIN } else { 0 };
                *morphemes |= if self.reads_morphemes { morphemes_of(pair) } else { 0 };
                if let Kind::Distance(_, from, counted) = &self.kind {
                    *units += State::from(*from == side && counted.contains(segment.index()));
                }
            }
            edge @ (Symbol::FOOT_START | Symbol::FOOT_END) => {
                *flags = *flags & !MAIN | 1 << edge.index()
            }
            edge => *flags |= 1 << edge.index(),
        }
        *flags &= self.flags[side as usize];
    }

    /// Moves the cells ahead of a pair past it, and gives its marks.
    pub fn advance(&self, ahead: &mut Cells, behind: &Cells, pair: Pair) -> u32 {
        let pair = self.view(pair);
        let (sides, is_segment) = ([*ahead, *behind], pair.output.is_segment());
        let count = |edge: &Edge| if is_segment { self.count(edge, pair, &sides) } else { 0 };
        let has_flag = |side: Side, flag: State| sides[side as usize][0] & flag != 0;
        let marks = match &self.kind {
            Kind::Contiguity => {
                let (around, own) = (ahead[1] & behind[1], morphemes_of(pair));
                let survivors = if self.reads_base_order() { ahead[2] & behind[2] } else { around };
                u32::from(is_segment && around & !own != 0 || is_lost(pair) && survivors & own != 0)
            }
            Kind::Anchor(side) if is_segment => {
                let end = if *side == Side::Left { Origin::FIRST } else { Origin::LAST };
                u32::from(has_flag(*side, WORD) && pair.origin.ends & end == 0)
            }
            Kind::Anchor(_) => {
                u32::from(pair.output == Symbol::WORD_EDGE && has_flag(Side::Left, WORD))
            }
            Kind::Distance(each, from, units) => {
                let own = each.1 != *from && units.contains(pair.output.index());
                count(each) * (u32::from(sides[*from as usize][2]) + u32::from(own))
            }
            Kind::Meeting(each, some) if each.1 == some.1 => {
                count(each) * u32::from(count(some) == 0)
            }
            Kind::Meeting(each, some) if is_segment || pair.output == Symbol::WORD_EDGE => {
                let (ending, starting) =
                    if each.1 == Side::Right { (each, some) } else { (some, each) };
                let (ended, starts) = (has_flag(Side::Left, ENDED), count(starting) > 0);
                ahead[0] = ahead[0] & !ENDED | if count(ending) > 0 { ENDED } else { 0 };
                u32::from(if each.1 == Side::Right { ended && !starts } else { starts && !ended })
            }
            Kind::Meeting(..) => 0,
            Kind::Links(LinkCount::Lost) => pair.origin.tones.lost.into(),
            Kind::Links(LinkCount::Added) => links(pair, |it| it.is(ToneLink::ADDED)),
            Kind::Links(LinkCount::BeyondFirst) => links(pair, |it| !it.is(ToneLink::FIRST)),
            Kind::Template(template) => return template.advance(ahead, pair),
        };
        self.read(Side::Left, ahead, pair);
        // A morpheme that is over cannot matter again.
        ahead[1] &= behind[1];
        marks
    }

    /// How many of a category have this edge at a segment.
    fn count(&self, Edge(category, side): &Edge, pair: Pair, sides: &[Cells; 2]) -> u32 {
        let ([flags, morphemes, _], [inward, ..]) =
            (sides[*side as usize], sides[1 - *side as usize]);
        let is_at_edge = flags & category.flags(*side) != 0;
        match category {
            Category::Word | Category::Syllable | Category::Foot => is_at_edge.into(),
            Category::MainFoot => {
                (is_at_edge && (inward & MAIN != 0 || self.is_main(pair.output))).into()
            }
            Category::Segment(members) => members.contains(pair.output.index()).into(),
            Category::Tone(tones) => {
                let end = if *side == Side::Left { ToneLink::FIRST } else { ToneLink::LAST };
                links(pair, |it| it.is(end) && tones.contains(&it.tone()))
            }
            Category::Morpheme(tag) => {
                let tagged =
                    pair.sources().filter(|it| self.alphabet.parts(it.0).traits & tag != 0);
                (tagged.fold(0, |all, (_, bit)| all | bit) & !morphemes).count_ones()
            }
        }
    }

    fn is_main(&self, segment: Symbol) -> bool {
        self.alphabet.parts(segment).stress == Stress::Main
    }
}

fn is_lost(pair: Pair) -> bool {
    pair.output == Symbol::NOTHING && pair.origin.link == Link::Plain
}

fn links(pair: Pair, holds: impl Fn(&ToneLink) -> bool) -> u32 {
    pair.origin.tones.iter().filter(holds).count() as u32
}

fn morphemes_of(pair: Pair) -> State {
    pair.sources().fold(0, |all, (_, bit)| all | bit)
}

impl Category {
    fn new(term: &Term, classes: &Classes) -> Parsed<Self> {
        let (name, inventory) = (term.typed.text, classes.inventory);
        if let Some(tag) = inventory.tag(name) {
            return Ok(Self::Morpheme(tag));
        }
        if let Some(tones) = classes.of_tones(term, false) {
            return tones.plain_segments(term.typed).map(Self::Tone);
        }
        match name {
            "Word" | "PrWd" if !classes.defines(name) => Ok(Self::Word),
            "Foot" | "MainFoot" if !classes.defines(name) => match inventory.alphabet.footed {
                0 => Err(term.typed.fault(format!("{name} needs gen.feet"))),
                _ => Ok(if name == "Foot" { Self::Foot } else { Self::MainFoot }),
            },
            _ => match classes.segments(term.typed)? {
                nuclei
                    if name == "σ"
                        && inventory.alphabet.has_syllables()
                        && nuclei == classes.syllables =>
                {
                    Ok(Self::Syllable)
                }
                members => Ok(Self::Segment(members)),
            },
        }
    }

    /// The edges that show where it starts or ends.
    fn flags(&self, side: Side) -> State {
        match self {
            Self::Word => WORD,
            Self::Syllable => WORD | SYLLABLE,
            Self::Foot | Self::MainFoot if side == Side::Left => FOOT_START,
            Self::Foot | Self::MainFoot => FOOT_END,
            Self::Morpheme(_) | Self::Segment(_) | Self::Tone(_) => 0,
        }
    }
}
