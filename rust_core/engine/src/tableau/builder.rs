//! The one way to make [`Tableaux`], which checks what every learner then relies on.

use foldhash::HashSet;

use super::{ConstraintName, MarkRows, Tableaux};
use crate::error::excerpt;
use crate::{Result, invalid, parallel, too_large};

pub const MAX_CONSTRAINTS: usize = 100_000;
/// With these two limits, no sum of frequency × marks² leaves the range of `f64`.
pub const MAX_FREQUENCY: f64 = 1e200;
pub const MAX_MARKS: f64 = 1e30;
const PARSES_PER_PIECE: usize = 1 << 15;

/// Takes an input, then each of its outputs, each followed by its parses.
#[derive(Clone, Debug, Default)]
pub struct Builder(Tableaux);

impl Builder {
    /// Makes room for so many words with two candidates each, which is the least to expect.
    pub fn reserve(&mut self, inputs: usize) {
        let (all, outputs) = (&mut self.0, 2 * inputs);
        all.inputs.reserve(inputs, 16);
        all.outputs_of_tableau.reserve(inputs);
        all.outputs.reserve(outputs, 20);
        all.frequencies.reserve(outputs);
        all.parses_of_output.reserve(outputs);
        all.parses.reserve(outputs, 0);
        all.multiplicities.reserve(outputs);
        all.marks.reserve(outputs, 3);
    }

    #[inline]
    pub fn input(&mut self, label: &str) {
        self.0.inputs.push(label);
        self.0.outputs_of_tableau.push(self.0.output_count());
    }

    #[inline]
    pub fn output(&mut self, label: &str, frequency: f64) {
        self.0.outputs_of_tableau.grow();
        self.0.outputs.push(label);
        self.0.frequencies.push(frequency);
        self.0.parses_of_output.push(self.0.parse_count());
    }

    /// `marks` are (constraint, count) pairs in rising order of constraint.
    #[inline]
    pub fn parse(
        &mut self,
        label: &str,
        multiplicity: f64,
        marks: impl IntoIterator<Item = (usize, f64)>,
    ) {
        self.0.parses_of_output.grow();
        self.0.parses.push(label);
        self.0.multiplicities.push(multiplicity);
        self.0.marks.push(marks);
    }

    /// An output without hidden structure.
    #[inline]
    pub fn candidate(
        &mut self,
        output: &str,
        frequency: f64,
        marks: impl IntoIterator<Item = (usize, f64)>,
    ) {
        self.output(output, frequency);
        self.parse("", 1.0, marks);
    }

    /// Copies a tableau that has the same constraints.
    pub fn copy(&mut self, source: &Tableaux, tableau: usize) {
        self.input(source.input(tableau));
        for output in source.outputs(tableau) {
            self.output(source.output(output), source.frequencies[output]);
            for parse in source.parses(output) {
                let marks = source.marks(parse).iter();
                self.parse(source.parse(parse), source.multiplicities[parse], marks);
            }
        }
    }

    /// What has been added so far, not yet checked.
    pub fn so_far(&self) -> &Tableaux {
        &self.0
    }

    /// Adds tokens to an output that is already there.
    pub fn observe(&mut self, output: usize, frequency: f64) {
        self.0.frequencies[output] += frequency;
    }

    /// Joins the work of several threads, in order.
    pub fn concat(pieces: impl IntoIterator<Item = Self>) -> Self {
        let mut pieces = pieces.into_iter().skip_while(|piece| piece.0.is_empty());
        let Self(mut all) = pieces.next().unwrap_or_default();
        for Self(piece) in pieces {
            all.inputs.append(&piece.inputs);
            all.outputs_of_tableau.append(&piece.outputs_of_tableau);
            all.outputs.append(&piece.outputs);
            all.frequencies.extend_from_slice(&piece.frequencies);
            all.parses_of_output.append(&piece.parses_of_output);
            all.parses.append(&piece.parses);
            all.multiplicities.extend_from_slice(&piece.multiplicities);
            all.marks.append(&piece.marks);
        }
        Self(all)
    }

    pub fn finish(self, constraints: Vec<ConstraintName>) -> Result<Tableaux> {
        check_names(&constraints)?;
        let has_small_whole_marks = self.0.marks.are_small_and_whole();
        let tableaux = Tableaux { constraints, has_small_whole_marks, ..self.0 };
        let per_piece = PARSES_PER_PIECE * tableaux.len() / tableaux.parse_count().max(1);
        parallel::map_ranges(tableaux.len(), per_piece, |mut piece| {
            piece.try_for_each(|tableau| check_tableau(&tableaux, tableau))
        })?;
        Ok(tableaux)
    }
}

impl Tableaux {
    /// The same tableaux with other frequencies, by output.
    pub fn with_frequencies(&self, frequencies: Vec<f64>) -> Result<Self> {
        if frequencies.len() != self.output_count() {
            return Err(invalid!(
                "{} frequencies for {} outputs",
                frequencies.len(),
                self.output_count()
            ));
        }
        Builder(Self { frequencies, ..self.clone() }).finish(self.constraints.clone())
    }

    /// The same tableaux with only the constraints that are marked true.
    pub fn keeping(&self, is_kept: &[bool]) -> Result<Self> {
        let (mut names, mut places) = (Vec::new(), vec![None; self.constraints.len()]);
        for ((name, place), _) in
            self.constraints.iter().zip(&mut places).zip(is_kept).filter(|it| *it.1)
        {
            *place = Some(names.len());
            names.push(name.clone());
        }
        let mut marks = MarkRows::default();
        for parse in 0..self.parse_count() {
            marks.push(self.marks(parse).iter().filter_map(|(k, count)| Some((places[k]?, count))));
        }
        Builder(Self { marks, ..self.clone() }).finish(names)
    }
}

fn check_names(constraints: &[ConstraintName]) -> Result<()> {
    if constraints.len() > MAX_CONSTRAINTS {
        return Err(too_large!(
            "{} constraints; the limit is {MAX_CONSTRAINTS}",
            constraints.len()
        ));
    }
    let mut seen = HashSet::default();
    for (position, name) in constraints.iter().enumerate() {
        if name.full.is_empty() {
            return Err(invalid!("constraint {} has no name", position + 1));
        }
        if !seen.insert(&name.full) {
            return Err(invalid!(
                "two constraints are named '{}'; weights go by name, so rename one",
                excerpt(&name.full)
            ));
        }
    }
    Ok(())
}

fn check_tableau(tableaux: &Tableaux, tableau: usize) -> Result<()> {
    let place = || format!("input '{}'", excerpt(tableaux.input(tableau)));
    if tableaux.outputs(tableau).is_empty() {
        return Err(invalid!("it has no candidates").at(place()));
    }
    tableaux.outputs(tableau).try_for_each(|output| {
        check_output(tableaux, output).map_err(|error| {
            error.at(format!("{}, candidate '{}'", place(), excerpt(tableaux.output(output))))
        })
    })
}

#[inline]
fn check_output(tableaux: &Tableaux, output: usize) -> Result<()> {
    checked_frequency(tableaux.frequencies[output])?;
    if tableaux.parses(output).is_empty() {
        return Err(invalid!("it has no parse"));
    }
    for parse in tableaux.parses(output) {
        let multiplicity = tableaux.multiplicities[parse];
        if !(1.0..=MAX_FREQUENCY).contains(&multiplicity) {
            return Err(invalid!("the multiplicity {multiplicity} is not a number of at least 1"));
        }
        let mut unused = 0..tableaux.constraints.len();
        for (constraint, count) in tableaux.marks(parse).iter() {
            if !unused.contains(&constraint) {
                return Err(invalid!("its marks do not follow the list of constraints"));
            }
            if !(-MAX_MARKS..=MAX_MARKS).contains(&count) {
                let name = &tableaux.constraints[constraint].full;
                return Err(invalid!("{count:e} marks of '{name}' is not within ±{MAX_MARKS:e}"));
            }
            unused.start = constraint + 1;
        }
    }
    Ok(())
}

#[inline]
pub fn checked_frequency(frequency: f64) -> Result<f64> {
    match frequency {
        0.0..=MAX_FREQUENCY => Ok(frequency),
        ..0.0 => Err(invalid!("the frequency {frequency} is negative")),
        _ => Err(invalid!("the frequency {frequency:e} is not a number up to {MAX_FREQUENCY:e}")),
    }
}
