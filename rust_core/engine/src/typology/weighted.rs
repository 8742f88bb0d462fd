//! Sets of weights, as the margins that define them and the lightest weights that give those.

use std::iter::once;
use std::ops::Range;

use super::Contenders;
use super::search::Theory;
use crate::frameworks::a_priori::APriori;
use crate::frameworks::simplex::{Simplex, push_dominance};
use crate::tableau::{MarkRows, Marks, Spans, Tableaux};
use crate::{Control, Result};

pub struct Weightings<'a> {
    margins: MarkRows,
    /// The rows of `margins` that are fixed a priori, and then those that each contender needs.
    demands: Spans,
    start: Simplex,
    control: &'a Control<'a>,
}

#[derive(Clone)]
pub struct Cone {
    rows: Vec<Range<usize>>,
    lightest: Simplex,
}

impl<'a> Weightings<'a> {
    pub fn new(
        tableaux: &Tableaux,
        a_priori: &APriori,
        control: &'a Control<'a>,
    ) -> Result<(Self, Contenders)> {
        let (mut margins, mut demands) = (MarkRows::default(), Spans::default());
        let mut rows = push_dominance(&mut margins, a_priori);
        demands.push(rows);
        let mut start = Simplex::new(tableaux.constraints().len())?;
        start.solve(&margins, 0..rows, control)?;
        let margin = |ours, rival| tableaux.marks(rival).minus(tableaux.marks(ours));
        let contenders = Contenders::find(tableaux, control, |ours, rivals| {
            let mut margins = margins.clone();
            rivals.iter().for_each(|&rival| margins.push(margin(ours, rival)));
            Ok(start.clone().solve(&margins, 0..rows + rivals.len(), control)?.is_none())
        })?;
        for (ours, rivals) in contenders.contests() {
            rows += rivals.map(|rival| margins.push(margin(ours, rival))).count();
            demands.push(rows);
        }
        Ok((Self { margins, demands, start, control }, contenders))
    }

    /// The part of a cone that meets more demands, if there is one.
    fn within(&self, cone: &Cone, demands: impl Iterator<Item = usize>) -> Result<Option<Cone>> {
        let added = demands.map(|contender| self.demands.get(contender + 1));
        let rows: Vec<_> = cone.rows.iter().cloned().chain(added).collect();
        let mut lightest = cone.lightest.clone();
        let conflict =
            lightest.solve(&self.margins, rows.iter().cloned().flatten(), self.control)?;
        Ok(conflict.is_none().then_some(Cone { rows, lightest }))
    }
}

impl Theory for Weightings<'_> {
    type Region = Cone;

    fn everything(&self) -> Cone {
        Cone { rows: vec![self.demands.get(0)], lightest: self.start.clone() }
    }

    fn add<'m>(&mut self, ours: Marks<'m>, rivals: impl Iterator<Item = Marks<'m>>) -> usize {
        let contender = self.demands.len() - 1;
        let rows = rivals.map(|rival| self.margins.push(rival.minus(ours))).count();
        self.demands.push(self.demands.get(contender).end + rows);
        contender
    }

    fn admits(&self, cone: &Cone, contender: usize) -> Result<bool> {
        // Most answers need no search: the lightest weights already let the contender win.
        let mut margins = self.demands.get(contender + 1).map(|row| self.margins.get(row));
        Ok(margins.all(|margin| cone.lightest.gives(margin))
            || self.within(cone, once(contender))?.is_some())
    }

    fn narrow(&self, cone: &Cone, contender: usize) -> Result<Cone> {
        self.within(cone, once(contender))?.ok_or_else(Simplex::imprecise)
    }

    /// The cone leaves out the winners that it decides, whose margins may be under 1.
    fn grammar(&self, cone: &Cone, winners: &[u32], into: &mut Vec<f64>) -> Result<()> {
        let whole = self.within(cone, winners.iter().map(|&winner| winner as usize))?;
        into.extend(whole.ok_or_else(Simplex::imprecise)?.lightest.weights());
        Ok(())
    }

    fn volume(&self, _: &Cone, _: usize) -> Option<(f64, usize)> {
        None
    }
}
