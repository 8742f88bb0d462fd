//! The automata against a matcher that backtracks over the text of each candidate.

use wugd_engine::grammar::Words;
use wugd_engine::{Control, random};

use crate::random_grammars::{Case, Item, Rule, Term, case};

/// One side of a candidate on one tier: its segments, with their positions, and the gaps round them.
struct View<'a> {
    segments: Vec<(usize, &'a str)>,
    gaps: Vec<String>,
}

fn letter(segment: &str) -> char {
    segment.trim_start_matches(['ˈ', 'ˌ']).chars().next().unwrap()
}

fn sides(position: &str) -> (&str, &str) {
    position.split_once('→').unwrap_or((position, position))
}

impl<'a> View<'a> {
    fn new(positions: &'a [String], rule: &Rule) -> Self {
        let mut view = Self { segments: Vec::new(), gaps: vec![String::new()] };
        for (at, position) in positions.iter().enumerate() {
            let (input, output) = sides(position);
            // No test word has an underlying stress, and no input has feet.
            let symbol = if rule.head == "Max" {
                input.trim_start_matches(['ˈ', 'ˌ', '(', ')'])
            } else {
                output
            };
            if ["#", "+", "(", ")"].contains(&symbol) {
                *view.gaps.last_mut().unwrap() += symbol;
            } else if !symbol.is_empty() && rule.tier.contains(letter(symbol)) {
                view.segments.push((at, symbol));
                view.gaps.push(String::new());
            }
        }
        view
    }

    /// Whether `items` match from a gap on, going by `step`.
    fn matches(&self, items: &[&Item], gap: usize, step: isize) -> bool {
        let Some((item, rest)) = items.split_first() else { return true };
        let next = self.segments.get(if step > 0 { gap } else { gap.wrapping_sub(1) });
        let fits = match item.term {
            Term::Edge(edge, is_there) => {
                return self.gaps[gap].contains(edge) == is_there && self.matches(rest, gap, step);
            }
            Term::Segments(members) => next.is_some_and(|it| members.contains(letter(it.1))),
            Term::Stressed(plus) => next.is_some_and(|it| it.1.starts_with(['ˈ', 'ˌ']) == plus),
        };
        let remaining = if item.repeat == '*' { items } else { rest };
        fits && self.matches(remaining, gap.wrapping_add_signed(step), step)
            || item.repeat != ' ' && self.matches(rest, gap, step)
    }
}

/// The marks of a rule, by position.
fn marks(rule: &Rule, positions: &[String]) -> Vec<f64> {
    let (view, mut marks) = (View::new(positions, rule), vec![0.0; positions.len()]);
    let before: Vec<_> = rule.left.iter().rev().collect();
    let after: Vec<_> = rule.focus.iter().chain(&rule.right).collect();
    let width = rule.focus.iter().filter(|item| !matches!(item.term, Term::Edge(..))).count();
    for (gap, &(at, _)) in view.segments.iter().enumerate() {
        let (input, output) = sides(&positions[at]);
        let is_paired = input != "∅" && output != "∅";
        let voiced = |segment| "bdai".contains(letter(segment));
        let applies = match rule.head {
            "Max" | "Dep" => !is_paired,
            "Ident" => is_paired && letter(input) != letter(output),
            "Ident[voice]" => is_paired && voiced(input) != voiced(output),
            _ => true,
        };
        if applies && view.matches(&before, gap, -1) && view.matches(&after, gap, 1) {
            let times = match rule.distance {
                Some("left") => gap,
                Some(_) => view.segments.len() - gap - width,
                None => 1,
            };
            marks[at] = times as f64 * if rule.reward { -1.0 } else { 1.0 };
        }
    }
    marks
}

fn totals(case: &Case, positions: &[String]) -> Vec<f64> {
    let by_rule: Vec<_> = case.rules.iter().map(|rule| marks(rule, positions)).collect();
    let conjoin = |&(a, b, domain): &(usize, usize, &str)| {
        let all: Vec<_> = (0..positions.len()).collect();
        let domains: Vec<_> = match domain {
            "segment" => all.chunks(1).collect(),
            "morpheme" => all.split(|&at| positions[at] == "+").collect(),
            _ => vec![&all],
        };
        let count = |rule: usize, domain: &[usize]| {
            domain.iter().filter(|&&at| by_rule[rule][at] != 0.0).count()
        };
        let needed = if a == b { 2 } else { 1 };
        domains.iter().filter(|it| count(a, it) >= needed && count(b, it) >= needed).count() as f64
    };
    by_rule
        .iter()
        .map(|marks| marks.iter().sum())
        .chain(case.conjunctions.iter().map(conjoin))
        .collect()
}

#[test]
fn automata_count_what_a_backtracking_matcher_does() {
    let mut marked = 0;
    for seed in 0..400 {
        let case = case(&mut random::stream(1, seed));
        let words = Words::Inputs(&[&case.word], &[]);
        let (tableaux, explanations) =
            crate::parsed(&case.source).explain(words, &Control::default()).unwrap();
        let width = tableaux.constraints().len();
        for (parse, explanation) in
            explanations.iter().enumerate().step_by(1 + explanations.len() / 60)
        {
            let (positions, counted) = (&explanation.positions, tableaux.marks(parse).dense(width));
            assert_eq!(counted, totals(&case, positions), "{positions:?}\n{}", case.source);
            for (k, rule) in case.rules.iter().enumerate() {
                let mut placed = vec![0.0; positions.len()];
                let own = explanation.marks.iter().filter(|mark| mark.constraint == k);
                own.for_each(|mark| placed[mark.position] += mark.count);
                assert_eq!(placed, marks(rule, positions), "{positions:?} K{k}\n{}", case.source);
            }
            marked += explanation.marks.len();
        }
    }
    assert!(marked > 5000, "the random rules should often match, and gave {marked} marks");
}
