//! Words as they are heard, with no input and no rivals: their segments, and their marks.

use std::sync::Arc;

use super::Grammar;
use crate::constraints::{Mark, Tally};
use crate::error::excerpt;
use crate::segments::{Form, Inventory, Symbol};
use crate::{Control, Error, Result};

/// Written words, with their lines in a file if they come from one.
#[derive(Clone, Copy)]
pub struct Listed<'a> {
    pub words: &'a [&'a str],
    pub lines: &'a [usize],
}

impl Grammar {
    pub fn inventory(&self) -> &Arc<Inventory> {
        &self.generator.morphology.inventory
    }

    /// Shows each word's number and segments. A fault is placed at its word.
    pub fn read_each(
        &self,
        words: Listed,
        control: &Control,
        visit: impl FnMut(usize, &[Symbol]) -> Result<()>,
    ) -> Result<()> {
        self.read_or(words, control, visit, Err)
    }

    /// The same, but `on_fault` decides whether a word that cannot be read is an error.
    pub fn read_or(
        &self,
        Listed { words, lines }: Listed,
        control: &Control,
        mut visit: impl FnMut(usize, &[Symbol]) -> Result<()>,
        on_fault: impl Fn(Error) -> Result<()>,
    ) -> Result<()> {
        let (mut normal, mut segments) = (String::new(), Vec::new());
        for (at, word) in words.iter().enumerate() {
            if at % 1024 == 0 {
                control.check("reading words", at, Some(words.len()))?;
            }
            let read = self.generator.morphology.read_surface(word, &mut normal, &mut segments);
            read.and_then(|()| visit(at, &segments)).or_else(&on_fault).map_err(|error| {
                let error = error.at(format_args!("'{}'", excerpt(word)));
                match lines.get(at) {
                    Some(line) => error.at(format_args!("line {line}")),
                    None => error,
                }
            })?;
        }
        Ok(())
    }

    /// Shows each word's segments, and its marks in rising order of constraint.
    pub fn mark_each(
        &self,
        words: Listed,
        control: &Control,
        mut visit: impl FnMut(&[Symbol], &[Mark]),
    ) -> Result<()> {
        let (mut form, mut tally) = (Form::default(), Tally::default());
        self.read_each(words, control, |_, segments| {
            visit(segments, self.constraints.count(enclose(segments, &mut form), &mut tally));
            Ok(())
        })
    }

    /// A word's marks, each with the segment on which it falls.
    pub fn place_marks(&self, segments: &[Symbol]) -> Vec<(usize, Mark)> {
        let (mut form, mut placed) = (Form::default(), Vec::new());
        self.constraints.walk(enclose(segments, &mut form), &mut Tally::default(), |at, marks| {
            placed.extend(marks.iter().map(|&mark| (at.clamp(1, segments.len()) - 1, mark)));
        });
        placed
    }

    pub fn segment_name(&self, symbol: Symbol) -> &str {
        self.generator.morphology.spelling.name(symbol)
    }
}

pub(super) fn enclose<'f>(segments: &[Symbol], form: &'f mut Form) -> &'f Form {
    form.clear();
    form.output
        .extend([&[Symbol::WORD_EDGE], segments, &[Symbol::WORD_EDGE]].into_iter().flatten());
    form
}
