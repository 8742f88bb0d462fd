//! Rules, `*FOCUS / LEFT _ RIGHT`, and the terms that they are made of.

use super::{Fault, Parsed, Side, Typed, library};
use crate::error::suggestion;

/// Characters that no segment's or class's name may hold.
pub const RESERVED: &[char] = &['[', ']', '{', '}', '(', ')', '#', '+', '!', '*', '/'];
const MAX_NESTING: usize = 32;
const HEADS: [&str; 12] = [
    "Ident",
    "Max",
    "Dep",
    "Linearity",
    "Uniformity",
    "Integrity",
    "Contiguity",
    "Anchor-L",
    "Anchor-R",
    "Align",
    "Max-Link",
    "Dep-Link",
];

#[derive(Debug)]
pub struct Rule<'a> {
    pub head: Head<'a>,
    pub relation: Relation,
    pub focus: Vec<Item<'a>>,
    pub context: Context<'a>,
}

/// The two forms that a rule compares, or the tier that it reads.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Relation {
    #[default]
    InputOutput,
    BaseReduplicant,
    OutputOutput,
    /// Input and output, on the tier of tones.
    Tones,
}

/// The association lines that a constraint counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LinkCount {
    Lost,
    Added,
    BeyondFirst,
}

#[derive(Clone, Copy, Debug)]
pub enum TemplateShape {
    Syllable { is_heavy: Option<bool> },
    Foot,
}

#[derive(Debug)]
pub enum Head<'a> {
    Markedness,
    /// With the features that it compares; with none, it compares whole segments.
    Ident(Vec<Typed<'a>>),
    Max,
    Dep,
    Linearity,
    Uniformity,
    Integrity,
    Contiguity,
    Anchor(Side),
    /// An edge of each of the first category, and the edge of the second that it should meet.
    Align(Box<[(Term<'a>, Side); 2]>),
    Links(LinkCount),
    /// The shape of the reduplicant.
    Template(TemplateShape),
}

impl Head<'_> {
    /// Whether it takes no focus and no context.
    pub fn stands_alone(&self) -> bool {
        matches!(
            self,
            Self::Contiguity
                | Self::Anchor(_)
                | Self::Align(_)
                | Self::Links(_)
                | Self::Template(_)
        )
    }
}

impl<'a> Rule<'a> {
    pub fn items(&self) -> impl Iterator<Item = &Item<'a>> {
        self.context.left.iter().chain(&self.focus).chain(&self.context.right)
    }
}

#[derive(Debug, Default)]
pub struct Context<'a> {
    pub left: Vec<Item<'a>>,
    pub right: Vec<Item<'a>>,
}

#[derive(Debug)]
pub struct Item<'a> {
    pub term: Term<'a>,
    pub repeat: Repeat,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Repeat {
    Once,
    Optional,
    Any,
}

#[derive(Debug)]
pub struct Term<'a> {
    pub kind: TermKind<'a>,
    pub typed: Typed<'a>,
}

#[derive(Debug)]
pub enum TermKind<'a> {
    /// A segment or a class.
    Name,
    Feature {
        plus: bool,
        name: Typed<'a>,
    },
    /// `#`, `+`, `(` or `)`.
    Edge(char),
    AllOf(Vec<Term<'a>>),
    AnyOf(Vec<Term<'a>>),
    Not(Box<Term<'a>>),
}

/// With syllables, `.` is a term by itself, and no part of a name.
pub fn parse_rule(typed: Typed<'_>, has_syllables: bool) -> Parsed<Rule<'_>> {
    let mut parser = Parser { has_syllables, ..Parser::new(typed) };
    let head = parser.head()?;
    if head.stands_alone() {
        parser.end("this constraint takes no focus and no context")?;
    }
    let focus = parser.items()?;
    let context = if parser.eat("/") { parser.context()? } else { Context::default() };
    parser.end("a rule has one focus, then at most one / and one _")?;
    Ok(Rule { head, relation: parser.relation, focus, context })
}

/// `LEFT _ RIGHT`.
pub fn parse_context(typed: Typed<'_>) -> Parsed<Context<'_>> {
    let mut parser = Parser::new(typed);
    let context = parser.context()?;
    parser.end("a context has the form LEFT _ RIGHT")?;
    Ok(context)
}

/// One side of a context, by itself.
pub fn parse_items(typed: Typed<'_>) -> Parsed<Vec<Item<'_>>> {
    let mut parser = Parser::new(typed);
    let items = parser.items()?;
    parser.end("a pattern is a sequence of terms without / or _, as in C C #")?;
    Ok(items)
}

/// One or more terms, side by side.
pub fn parse_terms(typed: Typed<'_>) -> Parsed<Vec<Term<'_>>> {
    let mut parser = Parser::new(typed);
    let mut terms = vec![parser.term(0)?];
    while !parser.ahead().is_empty() {
        terms.push(parser.term(0)?);
    }
    Ok(terms)
}

pub fn parse_term(typed: Typed<'_>) -> Parsed<Term<'_>> {
    let mut parser = Parser::new(typed);
    let term = parser.term(0)?;
    parser.end("expected one term; write {a b} for any of several, or [a b] for all")?;
    Ok(term)
}

struct Parser<'a> {
    typed: Typed<'a>,
    position: usize,
    has_syllables: bool,
    relation: Relation,
}

impl<'a> Parser<'a> {
    fn new(typed: Typed<'a>) -> Self {
        Self { typed, position: 0, has_syllables: false, relation: Relation::InputOutput }
    }

    /// What is left, after any spaces.
    fn ahead(&mut self) -> &'a str {
        let rest = self.typed.text[self.position..].trim_start();
        self.position = self.typed.text.len() - rest.len();
        rest
    }

    fn eat(&mut self, token: &str) -> bool {
        self.ahead();
        self.eat_adjacent(token)
    }

    fn eat_adjacent(&mut self, token: &str) -> bool {
        let found = self.typed.text[self.position..].starts_with(token);
        self.position += if found { token.len() } else { 0 };
        found
    }

    fn since(&self, start: usize) -> Typed<'a> {
        self.typed.slice(start..self.position)
    }

    fn fault_here(&mut self, cause: &str) -> Fault {
        let width = self.ahead().chars().next().map_or(0, char::len_utf8);
        self.typed.slice(self.position..self.position + width).fault(cause)
    }

    fn end(&mut self, cause: &str) -> Parsed<()> {
        if self.ahead().is_empty() { Ok(()) } else { Err(self.fault_here(cause)) }
    }

    fn head(&mut self) -> Parsed<Head<'a>> {
        const FORMS: &str = "a rule starts with *, Ident[feature], Max or Dep";
        if self.eat("*") {
            return Ok(Head::Markedness);
        }
        let name = self.name().map_err(|_| self.fault_here(FORMS))?;
        let has_parenthesis = self.typed.text[self.position..].starts_with('(');
        let bare;
        (bare, self.relation) = match name.text.rsplit_once('-') {
            Some((bare, "IO")) => (bare, Relation::InputOutput),
            Some((bare, "BR")) => (bare, Relation::BaseReduplicant),
            Some((bare, "OO")) => (bare, Relation::OutputOutput),
            _ => (name.text, Relation::InputOutput),
        };
        Ok(match bare {
            "Align" | "Max-Link" | "Dep-Link" if self.relation != Relation::InputOutput => {
                return Err(name.fault(format!("{bare} takes neither -BR nor -OO")));
            }
            "Max-Link" => Head::Links(LinkCount::Lost),
            "Dep-Link" => Head::Links(LinkCount::Added),
            "NoSpread" => Head::Links(LinkCount::BeyondFirst),
            template if template.starts_with("RED=") => Head::Template(match &template[4..] {
                "σ" => TemplateShape::Syllable { is_heavy: None },
                "σμ" => TemplateShape::Syllable { is_heavy: Some(false) },
                "σμμ" => TemplateShape::Syllable { is_heavy: Some(true) },
                "Foot" => TemplateShape::Foot,
                _ => {
                    return Err(name.fault("the templates are RED=σ, RED=σμ, RED=σμμ and RED=Foot"));
                }
            }),
            "Align" => Head::Align(self.alignment()?.into()),
            "Ident" | "Agree" | "OCP" if has_parenthesis => {
                let cause = format!("write the feature as in {}[voice]", name.text);
                return Err(self.fault_here(&cause));
            }
            "Max" | "Dep" | "Linearity" | "Uniformity" | "Integrity" if has_parenthesis => {
                return Err(self.fault_here("write what it applies to after a space, as in: Max V"));
            }
            "Ident" => Head::Ident(self.compared_features()?),
            "Max" => Head::Max,
            "Dep" => Head::Dep,
            "Linearity" => Head::Linearity,
            "Uniformity" => Head::Uniformity,
            "Integrity" => Head::Integrity,
            "Contiguity" => Head::Contiguity,
            "Anchor-L" => Head::Anchor(Side::Left),
            "Anchor-R" => Head::Anchor(Side::Right),
            "Agree" | "OCP" => {
                let head = name.text;
                let cause = format!("write {head}[voice], or with a class {head}[voice] [-son]");
                return Err(name.fault(cause));
            }
            head if library::names().any(|it| it == head) => {
                let cause = "a name from the library stands alone; put a comma or >> after it";
                return Err(name.fault(cause));
            }
            head => {
                let hint = suggestion(head, HEADS.into_iter().chain(library::names()));
                return Err(name.fault(format!("{FORMS}, or is a name from the library{hint}")));
            }
        })
    }

    fn alignment(&mut self) -> Parsed<[(Term<'a>, Side); 2]> {
        const FORM: &str = "write two categories, each with L or R, as in Align(Foot, L, Word, L)";
        let mut edge = |opening: &str| {
            let term = if self.eat(opening) { self.term(0) } else { Err(self.fault_here(FORM)) }?;
            let name = if self.eat(",") { self.name() } else { Err(self.fault_here(FORM)) }?;
            match name.text {
                "L" | "Left" | "left" => Ok((term, Side::Left)),
                "R" | "Right" | "right" => Ok((term, Side::Right)),
                _ => Err(name.fault(FORM)),
            }
        };
        let edges = [edge("(")?, edge(",")?];
        if self.eat(")") { Ok(edges) } else { Err(self.fault_here(FORM)) }
    }

    fn compared_features(&mut self) -> Parsed<Vec<Typed<'a>>> {
        let mut features = Vec::new();
        if self.eat_adjacent("[") {
            while features.is_empty() || !self.eat("]") {
                let cause = "Ident[…] lists features without signs, and ends in ]";
                features.push(self.name().map_err(|_| self.fault_here(cause))?);
                self.eat(",");
            }
        }
        Ok(features)
    }

    fn context(&mut self) -> Parsed<Context<'a>> {
        let left = self.items()?;
        if !self.eat("_") {
            return Err(self.fault_here("the context needs a _ where the focus stands"));
        }
        while self.eat_adjacent("_") {}
        Ok(Context { left, right: self.items()? })
    }

    fn items(&mut self) -> Parsed<Vec<Item<'a>>> {
        let mut items = Vec::new();
        while !(self.ahead().is_empty() || self.ahead().starts_with(['/', '_'])) {
            let start = self.position;
            if self.eat("...") || self.eat("…") {
                let term = Term { kind: TermKind::AllOf(Vec::new()), typed: self.since(start) };
                items.push(Item { term, repeat: Repeat::Any });
                continue;
            }
            let term = self.term(0)?;
            let repeat = match () {
                () if self.eat_adjacent("*") => Repeat::Any,
                () if self.eat_adjacent("?") => Repeat::Optional,
                () => Repeat::Once,
            };
            items.push(Item { term, repeat });
        }
        Ok(items)
    }

    fn term(&mut self, depth: usize) -> Parsed<Term<'a>> {
        if depth > MAX_NESTING {
            return Err(self.fault_here(&format!("terms nest more than {MAX_NESTING} deep")));
        }
        let first = self.ahead().chars().next();
        let start = self.position;
        let kind = match first {
            _ if self.eat("!") => TermKind::Not(Box::new(self.term(depth + 1)?)),
            _ if self.eat("[") => TermKind::AllOf(self.members(depth, "]")?),
            _ if self.eat("{") => TermKind::AnyOf(self.members(depth, "}")?),
            Some(edge @ ('#' | '+' | '(' | ')')) => {
                self.position += 1;
                TermKind::Edge(edge)
            }
            _ => self.name().map(|_| TermKind::Name)?,
        };
        Ok(Term { kind, typed: self.since(start) })
    }

    fn members(&mut self, depth: usize, close: &str) -> Parsed<Vec<Term<'a>>> {
        let opening = self.since(self.position - 1);
        let mut members = Vec::new();
        while !self.eat(close) {
            if self.ahead().is_empty() || self.ahead().starts_with(['/', '_']) {
                return Err(opening.fault(format!("this {} has no {close}", opening.text)));
            }
            let start = self.position;
            let in_matrix = close == "]";
            let plus = in_matrix && self.eat("+");
            members.push(if plus || in_matrix && (self.eat("-") || self.eat("−")) {
                let kind = TermKind::Feature { plus, name: self.name()? };
                Term { kind, typed: self.since(start) }
            } else {
                self.term(depth + 1)?
            });
            self.eat(",");
        }
        Ok(members)
    }

    /// A name may begin with `?`, the keyboard's glottal stop; anywhere else `?` means optional.
    fn name(&mut self) -> Parsed<Typed<'a>> {
        let rest = self.ahead();
        let ends_name = |(at, c): &(usize, char)| {
            c.is_whitespace() || RESERVED.contains(c) || *at > 0 && matches!(c, '?' | ',')
        };
        let length = rest.char_indices().find(ends_name).map_or(rest.len(), |(at, _)| at);
        let dot = rest[..length].find('.').filter(|_| self.has_syllables);
        let length = dot.map_or(length, |at| at.max(1));
        if length == 0 {
            return Err(self.fault_here("expected a segment, a class, [features] or an edge"));
        }
        self.position += length;
        Ok(self.since(self.position - length))
    }
}
