//! The flat arrays that tableaux are kept in, so that a million candidates are a few allocations.

use std::ops::Range;

/// Consecutive ranges of some array, kept as their ends.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Spans(Vec<u32>);

impl Spans {
    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    #[inline]
    pub fn get(&self, index: usize) -> Range<usize> {
        self.cover(index..index + 1)
    }

    /// From the start of the first of `spans` to the end of the last.
    #[inline]
    pub fn cover(&self, spans: Range<usize>) -> Range<usize> {
        let start_of = |index: usize| index.checked_sub(1).map_or(0, |i| self.0[i] as usize);
        start_of(spans.start)..start_of(spans.end)
    }

    #[inline]
    pub fn push(&mut self, end: usize) {
        self.0.push(narrow(end));
    }

    pub(super) fn reserve(&mut self, spans: usize) {
        self.0.reserve(spans);
    }

    /// Lengthens the last span by one.
    #[inline]
    pub(super) fn grow(&mut self) {
        *self.0.last_mut().expect("a span is open") += 1;
    }

    pub(super) fn append(&mut self, other: &Self) {
        let offset = self.0.last().map_or(0, |&end| end as usize);
        self.0.extend(other.0.iter().map(|&end| narrow(offset + end as usize)));
    }
}

#[inline]
fn narrow(offset: usize) -> u32 {
    u32::try_from(offset).expect("size limits keep arrays under 2^32 items")
}

/// Many short strings in one buffer.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Labels {
    text: String,
    spans: Spans,
}

impl Labels {
    #[inline]
    pub fn get(&self, index: usize) -> &str {
        &self.text[self.spans.get(index)]
    }

    #[inline]
    pub fn push(&mut self, label: &str) {
        self.text.push_str(label);
        self.spans.push(self.text.len());
    }

    pub(super) fn reserve(&mut self, labels: usize, bytes_each: usize) {
        self.text.reserve(labels * bytes_each);
        self.spans.reserve(labels);
    }

    pub(super) fn append(&mut self, other: &Self) {
        self.text.push_str(&other.text);
        self.spans.append(&other.spans);
    }
}

/// One candidate's marks: only the constraints that it violates, in rising order.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Marks<'a> {
    pub constraints: &'a [u32],
    pub counts: &'a [f64],
}

impl<'a> Marks<'a> {
    #[inline]
    pub fn iter(self) -> impl Iterator<Item = (usize, f64)> + Clone + 'a {
        self.constraints.iter().zip(self.counts).map(|(&k, &count)| (k as usize, count))
    }

    /// The count for one constraint.
    #[inline]
    pub fn of(self, constraint: usize) -> f64 {
        self.constraints.binary_search(&(constraint as u32)).map_or(0.0, |at| self.counts[at])
    }

    /// Σ weight × marks. Harmony is its negative.
    #[inline]
    pub fn penalty(self, weights: &[f64]) -> f64 {
        self.iter().map(|(k, count)| weights[k] * count).sum()
    }

    /// The marks as a row of a table with `width` constraints.
    pub fn dense(self, width: usize) -> Vec<f64> {
        let mut row = vec![0.0; width];
        self.iter().for_each(|(k, count)| row[k] = count);
        row
    }

    /// `self − other`, without the marks that cancel.
    #[inline]
    pub fn minus(self, other: Self) -> impl Iterator<Item = (usize, f64)> + 'a {
        let (mut ours, mut theirs) = (0, 0);
        std::iter::from_fn(move || {
            let mark = |marks: Self, at: usize| match marks.constraints.get(at) {
                Some(&k) => (k, marks.counts[at]),
                None => (u32::MAX, 0.0),
            };
            let (a, b) = (mark(self, ours), mark(other, theirs));
            let next = a.0.min(b.0);
            ours += usize::from(a.0 == next);
            theirs += usize::from(b.0 == next);
            let count = |(k, count): (u32, f64)| count * f64::from(k == next);
            (next < u32::MAX).then(|| (next as usize, count(a) - count(b)))
        })
        .filter(|(_, difference)| *difference != 0.0)
    }
}

/// Rows of [`Marks`].
#[derive(Clone, Debug, Default, PartialEq)]
pub struct MarkRows {
    rows: Spans,
    constraints: Vec<u32>,
    counts: Vec<f64>,
}

impl MarkRows {
    #[inline]
    pub fn get(&self, row: usize) -> Marks<'_> {
        let span = self.rows.get(row);
        Marks { constraints: &self.constraints[span.clone()], counts: &self.counts[span] }
    }

    /// The marks of consecutive rows, end to end, and where each row ends among them.
    #[inline(always)]
    pub fn run(&self, rows: Range<usize>) -> (Marks<'_>, impl Iterator<Item = usize>) {
        let span = self.rows.cover(rows.clone());
        let ends = self.rows.0[rows].iter().map(move |&end| end as usize - span.start);
        (Marks { constraints: &self.constraints[span.clone()], counts: &self.counts[span] }, ends)
    }

    /// The marks of all rows together.
    pub fn mark_count(&self) -> usize {
        self.counts.len()
    }

    pub(super) fn are_small_and_whole(&self) -> bool {
        // Adding and subtracting 2^52 rounds to a whole number, in a form that vectorises.
        const ROUNDER: f64 = (1u64 << 52) as f64;
        let fits = |size: f64| (size < 64.0) & (size + ROUNDER - ROUNDER == size);
        self.counts.iter().fold(true, |all, count| all & fits(count.abs()))
    }

    /// Adds a row of (constraint, count) pairs in rising order. Zeros are left out.
    #[inline]
    pub fn push(&mut self, marks: impl IntoIterator<Item = (usize, f64)>) {
        for (constraint, count) in marks {
            if count != 0.0 {
                self.constraints.push(constraint as u32);
                self.counts.push(count);
            }
        }
        self.rows.push(self.counts.len());
    }

    pub fn reserve(&mut self, rows: usize, marks_each: usize) {
        self.rows.reserve(rows);
        self.constraints.reserve(rows * marks_each);
        self.counts.reserve(rows * marks_each);
    }

    pub(super) fn append(&mut self, other: &Self) {
        self.rows.append(&other.rows);
        self.constraints.extend_from_slice(&other.constraints);
        self.counts.extend_from_slice(&other.counts);
    }
}
