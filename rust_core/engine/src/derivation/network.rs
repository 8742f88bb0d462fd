//! The forms that one word's derivations reach, each with its tableau, made when first asked for.

use foldhash::fast::FixedState;
use indexmap::{IndexMap, IndexSet};

use super::levels::AtLevel;
use crate::constraints::Tally;
use crate::generate::{Candidates, Generator, Input, MAX_CANDIDATES, Unit};
use crate::grammar::Grammar;
use crate::lattice::Order;
use crate::segments::{Alphabet, Form, Hearing, Symbol};
use crate::tableau::MarkRows;
use crate::{Control, Error, Result, too_large};

/// The most tableaux of one word, and the most candidates in them together.
pub const MAX_FORMS: usize = 100_000;
const MAX_ROWS: usize = 3_000_000;

/// Where a candidate leads.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Target {
    Output(usize),
    State(usize),
}

/// A state's tableau, with the constraints of all levels. It has no rows at a dead end.
#[derive(Debug, Default)]
pub struct Step {
    pub marks: MarkRows,
    pub targets: Vec<Target>,
}

/// The input of an evaluation.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
enum State {
    /// Its allomorphs and their places are still to be chosen.
    Word,
    Form(Vec<Unit>),
    Level(AtLevel),
}

/// Where a level has more than `most` candidates and an order, only those that can win are listed.
#[derive(Clone, Debug, Default)]
pub struct LevelSelection {
    pub most: usize,
    /// By level.
    pub orders: Vec<Option<Order>>,
}

/// Derivations start at state 0.
pub struct Network<'g> {
    pub grammar: &'g Grammar,
    word: Input,
    states: IndexSet<State, FixedState>,
    steps: Vec<Option<Step>>,
    /// By what is heard of each, a parse of it, once one has been met.
    outputs: IndexMap<Vec<Symbol>, Option<Form>, FixedState>,
    hearing: Alphabet,
    /// The first outputs, as they were written, with their frequencies.
    pub observed: Vec<(String, f64)>,
    /// Why the first dead end has no candidates.
    pub obstacle: Option<Error>,
    pub shortlist: LevelSelection,
    forms: usize,
    rows: usize,
    tally: Tally,
}

impl<'g> Network<'g> {
    pub fn new(grammar: &'g Grammar, text: &str, observed: &[(&str, f64)]) -> Result<Self> {
        let (generator, mut word) = (grammar.generator(), Input::default());
        generator.read(text, &mut word)?;
        let first = match grammar.levels() {
            [] => generator.only_source(&word)?.map(State::Form),
            _ => AtLevel::first(grammar, &word).map(State::Level),
        };
        let mut network = Self {
            grammar,
            word,
            states: IndexSet::from_iter([first.unwrap_or(State::Word)]),
            steps: Vec::new(),
            outputs: IndexMap::default(),
            hearing: last_generator(grammar).alphabet(),
            observed: Vec::new(),
            obstacle: None,
            shortlist: LevelSelection::default(),
            forms: 0,
            rows: 0,
            tally: Tally::default(),
        };
        if !observed.is_empty() {
            let texts = Vec::from_iter(observed.iter().map(|it| it.0));
            let heard = last_generator(grammar).morphology.read_heard(&texts)?;
            network.hearing = heard.alphabet;
            for (output, &(text, frequency)) in heard.outputs.into_iter().zip(observed) {
                match network.outputs.insert_full(output, None) {
                    (_, None) => network.observed.push((text.to_owned(), frequency)),
                    (known, Some(_)) => network.observed[known].1 += frequency,
                }
            }
        }
        Ok(network)
    }

    /// The most evaluations of one derivation.
    pub fn most_steps(&self) -> usize {
        self.grammar.generator().serial.as_ref().map_or(usize::MAX, |serial| serial.steps)
    }

    pub fn state_count(&self) -> usize {
        self.states.len()
    }

    /// Whether some candidate so far ends in this output.
    pub fn reaches(&self, output: usize) -> bool {
        self.outputs[output].is_some()
    }

    pub fn known(&self, state: usize) -> Option<&Step> {
        self.steps.get(state)?.as_ref()
    }

    /// Refuses, before any of them is made, tableaux that would be too many.
    pub fn check_room(&self, states: impl Iterator<Item = usize>) -> Result<()> {
        let forms = self.forms + states.filter(|&state| self.known(state).is_none()).count();
        let rows = self.rows / self.forms.max(1) * forms;
        if forms <= MAX_FORMS && rows <= MAX_ROWS {
            return Ok(());
        }
        let keys = match self.grammar.levels() {
            [] => "gen.serial; allow fewer edits, or lower gen.steps",
            _ => "levels; allow fewer edits",
        };
        Err(too_large!(
            "its derivations would reach at least {forms} forms with about {rows} candidates, and \
             the limits are {MAX_FORMS} and {MAX_ROWS}. They come from {keys}"
        ))
    }

    pub fn step(&mut self, state: usize, control: &Control) -> Result<&Step> {
        self.steps.resize_with(self.states.len(), || None);
        if self.steps[state].is_none() {
            self.check_room([state].into_iter())?;
            control.check("deriving", self.forms, None)?;
            let step = match self.evaluate(state, control) {
                Err(error @ Error::Invalid(_)) if state > 0 => {
                    self.obstacle.get_or_insert(error);
                    Step::default()
                }
                step => step?,
            };
            (self.forms, self.rows) = (self.forms + 1, self.rows + step.targets.len());
            if self.rows > control.budget {
                return Err(too_large!("its derivations need over {} candidates", control.budget));
            }
            self.steps[state] = Some(step);
        }
        Ok(self.steps[state].get_or_insert_default())
    }

    fn evaluate(&mut self, state: usize, control: &Control) -> Result<Step> {
        let (own, first) = self.evaluator(state);
        let Self { grammar, word, states, outputs, hearing, tally, shortlist, .. } = self;
        let (input, mut step) = (states[state].clone(), Step::default());
        candidates(grammar, word, &input, (shortlist, control), &mut |form, next| {
            if step.targets.len() == MAX_CANDIDATES {
                let keys = &own.generator().settings;
                return Err(too_large!(
                    "one step has over {MAX_CANDIDATES} candidates, from {keys}"
                ));
            }
            step.marks.push(own.count(form, tally).iter().map(|&(k, count)| (first + k, count)));
            step.targets.push(match next {
                Some(next) => Target::State(states.insert_full(next).0),
                None => {
                    let entry = outputs.entry(hearing.overt(&form.output).collect());
                    let output = entry.index();
                    entry.or_default().get_or_insert_with(|| form.clone());
                    Target::Output(output)
                }
            });
            Ok(())
        })?;
        Ok(step)
    }

    /// Where a stratal grammar evaluates a state.
    pub fn level(&self, state: usize) -> Option<usize> {
        if let State::Level(at) = &self.states[state] { Some(at.level) } else { None }
    }

    /// The grammar that evaluates a state, and where its constraints start.
    fn evaluator(&self, state: usize) -> (&'g Grammar, usize) {
        let level = self.level(state).map(|level| &self.grammar.levels()[level]);
        level.map_or((self.grammar, 0), |level| (&level.grammar, level.first))
    }

    /// A state's candidates, by row. They are made again, since few are ever shown.
    pub fn forms(&self, state: usize) -> Result<Vec<Form>> {
        let mut forms = Vec::new();
        candidates(
            self.grammar,
            &self.word,
            &self.states[state],
            (&self.shortlist, &Control::default()),
            &mut |form, _| {
                forms.push(form.clone());
                Ok(())
            },
        )?;
        Ok(forms)
    }

    /// One of a state's candidates. A step shows any feet, since the next step depends on them.
    pub fn write(&self, state: usize, form: &Form, with_syllables: bool) -> String {
        let generator = self.evaluator(state).0.generator();
        let (alphabet, is_serial) = (generator.alphabet(), generator.serial.is_some());
        let shows_syllables = with_syllables && alphabet.has_syllables();
        let hearing = Hearing {
            syllables: alphabet.hearing.syllables || shows_syllables,
            nuclei: alphabet.hearing.nuclei || shows_syllables,
            feet: alphabet.hearing.feet || is_serial && alphabet.footed != 0,
        };
        generator.morphology.write_heard(
            form,
            &[],
            self.word.is_spaced(),
            alphabet.hearing(hearing),
        )
    }

    /// Empty where the output tells all: it has no other parse, and no tones on their own tier.
    pub fn write_parse(&self, state: usize, form: &Form, is_alone: bool) -> String {
        let morphology = &self.evaluator(state).0.generator().morphology;
        let is_plain = is_alone && morphology.inventory.tones.is_none();
        if is_plain { String::new() } else { morphology.write_parse(form) }
    }

    pub fn write_output(&self, output: usize) -> String {
        let morphology = &last_generator(self.grammar).morphology;
        match (self.observed.get(output), &self.outputs[output]) {
            (Some((text, _)), _) => text.clone(),
            (_, Some(form)) => {
                morphology.write_heard(form, &[], self.word.is_spaced(), self.hearing)
            }
            _ => String::new(),
        }
    }

    /// What a level evaluates.
    pub fn write_run(&self, state: usize) -> Option<String> {
        let State::Level(at) = &self.states[state] else { return None };
        Some(at.label(self.grammar, &self.word))
    }
}

fn last_generator(grammar: &Grammar) -> &Generator {
    grammar.levels().last().map_or(grammar, |level| &level.grammar).generator()
}

/// Shows each candidate of a state, with the state that it leads to unless it is an output.
fn candidates(
    grammar: &Grammar,
    word: &Input,
    state: &State,
    (shortlist, control): (&LevelSelection, &Control),
    visit: &mut dyn FnMut(&Form, Option<State>) -> Result<()>,
) -> Result<()> {
    let mut serial =
        |form: &Form, next: Option<&[Unit]>| visit(form, next.map(|it| State::Form(it.to_vec())));
    let at = match state {
        State::Word => return grammar.generator().first_step(word, &mut serial),
        State::Form(units) => return grammar.generator().next_step(units, &mut serial),
        State::Level(at) => at,
    };
    let level = &grammar.levels()[at.level];
    let place = |error: Error| error.at(format!("level {}", level.name));
    let (generator, mut listed) = (level.grammar.generator(), Candidates::default());
    let space = generator.propose(&at.input(grammar, word), &[], &mut listed).map_err(place)?;
    let mut take = |form: &Form, has_moved| {
        visit(form, at.after(form, has_moved, grammar, word).map(State::Level))
    };
    let Some(space) = space else {
        return listed.as_slice().iter().try_for_each(|it| take(&it.form, false));
    };
    if let Some(Some(order)) = shortlist.orders.get(at.level)
        && space.graph.path_count() > shortlist.most as f64
    {
        let paths = level.contenders(&space.graph, order, control).map_err(place)?;
        return paths
            .iter()
            .try_for_each(|it| take(&space.graph.form(&it.labels), space.has_moved(&it.labels)));
    }
    generator.check_listable(space.graph.path_count()).map_err(place)?;
    let mut result = Ok(());
    space.graph.paths(|path| {
        if result.is_ok() {
            result = take(&space.graph.form(path), space.has_moved(path));
        }
    });
    result
}
