//! Tableaux laid out once, for any number of evaluations.

use std::ops::Range;

use super::Framework;
use super::ranked_layout::RankedLayout;
use super::weighted_layout::WeightedLayout;
use crate::tableau::{Marks, Spans, Tableaux};

/// Some tableaux, laid out for a framework. They are numbered from 0, and so are each one's rows.
pub struct Contests<'a> {
    pub framework: &'a Framework,
    pub tableaux: &'a Tableaux,
    /// By contest: the parses that are its rows.
    pub(super) parses: Vec<Range<usize>>,
    /// By contest: the constraints that tell its rows apart.
    columns: Vec<u32>,
    columns_of_contest: Spans,
    pub(super) ranked_layout: RankedLayout,
    pub(super) weighted_layout: WeightedLayout,
    pub(super) has_multiplicities: bool,
}

impl<'a> Contests<'a> {
    pub fn new(
        framework: &'a Framework,
        tableaux: &'a Tableaux,
        chosen: impl IntoIterator<Item = usize>,
    ) -> Self {
        let mut contests = Self {
            framework,
            tableaux,
            parses: Vec::new(),
            columns: Vec::new(),
            columns_of_contest: Spans::default(),
            ranked_layout: RankedLayout::default(),
            weighted_layout: WeightedLayout::default(),
            has_multiplicities: false,
        };
        let count = tableaux.constraints().len();
        let (mut column_of, mut shared) = (vec![None; count], vec![0.0; count]);
        let mut tallies = vec![(0, 0.0, 0.0); count];
        let mut marked = Vec::new();
        for tableau in chosen {
            let rows = tableaux.rows(tableau);
            for (k, marks) in rows.clone().flat_map(|parse| tableaux.marks(parse).iter()) {
                let (violators, fewest, most) = &mut tallies[k];
                if *violators == 0 {
                    marked.push(k);
                    (*fewest, *most) = (marks, marks);
                }
                (*violators, *fewest, *most) =
                    (*violators + 1, marks.min(*fewest), marks.max(*most));
            }
            marked.sort_unstable();
            let first = contests.columns.len();
            for k in marked.drain(..) {
                let (violators, fewest, most) = std::mem::take(&mut tallies[k]);
                let is_universal = violators == rows.len();
                shared[k] = if is_universal { fewest } else { 0.0 };
                column_of[k] =
                    (!is_universal || fewest < most).then_some(contests.columns.len() - first);
                contests.columns.extend(column_of[k].map(|_| k as u32));
            }
            let columns = &contests.columns[first..];
            if framework.is_weighted() {
                contests.weighted_layout.push(tableaux, tableau, columns, &column_of, &shared);
            } else {
                contests.ranked_layout.push(tableaux, tableau, columns.len(), &column_of);
            }
            contests.columns_of_contest.push(contests.columns.len());
            contests.has_multiplicities |=
                tableaux.multiplicities()[rows.clone()].iter().any(|&count| count != 1.0);
            contests.parses.push(rows);
        }
        contests
    }

    #[inline(always)]
    pub fn columns(&self, contest: usize) -> &[u32] {
        &self.columns[self.columns_of_contest.get(contest)]
    }

    #[inline(always)]
    pub fn rows(&self, contest: usize) -> Range<usize> {
        0..self.parses[contest].len()
    }

    /// The number, among all the parses of the tableaux, of a contest's row.
    #[inline(always)]
    fn parse(&self, contest: usize, row: usize) -> usize {
        self.parses[contest].start + row
    }

    #[inline(always)]
    pub fn marks(&self, contest: usize, row: usize) -> Marks<'a> {
        self.tableaux.marks(self.parse(contest, row))
    }

    #[inline(always)]
    pub fn multiplicity(&self, contest: usize, row: usize) -> f64 {
        self.tableaux.multiplicities()[self.parse(contest, row)]
    }
}
