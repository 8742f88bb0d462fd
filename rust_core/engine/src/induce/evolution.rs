//! Constraints that evolve (Moreton 2010). Each is a part of a form, and on an error those that
//! favour the legal form breed.

use rand::RngExt;
use rand::seq::IndexedRandom;
use serde::{Deserialize, Serialize};

use crate::random::{self, Random};
use crate::{Control, Result, invalid, parallel};

/// By slot, the number of its value.
pub type Form = Vec<usize>;
/// `None` matches any value.
type Constraint = Vec<Option<usize>>;

#[derive(Debug, Deserialize)]
pub struct Settings {
    pub population: usize,
    pub mutation: f64,
    pub trials: usize,
    pub runs: usize,
    pub seed: u64,
}

#[derive(Debug, Serialize)]
pub struct Run {
    /// Until every legal form beat every illegal one, if they came to.
    pub trials: Option<usize>,
    pub constraints: Vec<Constraint>,
}

/// `values` has the number of values that each slot may take.
pub fn evolve(
    legal: &[Form],
    illegal: &[Form],
    values: &[usize],
    settings: &Settings,
    control: &Control,
) -> Result<Vec<Run>> {
    if legal.is_empty() || illegal.is_empty() || settings.population == 0 {
        return Err(invalid!("evolution needs legal forms, illegal forms and a population"));
    }
    parallel::map_long(settings.runs, control, |run| {
        let random = &mut random::stream(settings.seed, run as u64);
        let mut population = Population::new(legal, illegal, values, settings, random);
        let mut trials = 0;
        while !population.is_right && trials < settings.trials {
            control.check("evolving", run, Some(settings.runs))?;
            population.trial(settings.mutation, random);
            trials += 1;
        }
        let Population { is_right, constraints, .. } = population;
        Ok(Run { trials: is_right.then_some(trials), constraints })
    })
}

struct Population<'a> {
    values: &'a [usize],
    /// The legal and the illegal forms, each with the number of constraints that match it.
    forms: [Vec<(&'a Form, i64)>; 2],
    constraints: Vec<Constraint>,
    is_right: bool,
}

fn matches(constraint: &Constraint, form: &Form) -> bool {
    constraint.iter().zip(form).all(|(slot, value)| slot.is_none_or(|it| it == *value))
}

fn any_slot(values: usize, random: &mut Random) -> Option<usize> {
    random.random_range(0..=values).checked_sub(1)
}

impl<'a> Population<'a> {
    fn new(
        legal: &'a [Form],
        illegal: &'a [Form],
        values: &'a [usize],
        settings: &Settings,
        random: &mut Random,
    ) -> Self {
        let forms = [legal, illegal].map(|forms| forms.iter().map(|form| (form, 0)).collect());
        let mut population = Self { values, forms, constraints: Vec::new(), is_right: false };
        for _ in 0..settings.population {
            let constraint = values.iter().map(|&values| any_slot(values, random)).collect();
            population.count(&constraint, 1);
            population.constraints.push(constraint);
        }
        population
    }

    fn count(&mut self, constraint: &Constraint, change: i64) {
        for (form, marks) in self.forms.iter_mut().flatten() {
            *marks += change * i64::from(matches(constraint, form));
        }
        let [legal, illegal] = self.forms.each_ref().map(|forms| forms.iter().map(|it| it.1));
        self.is_right = legal.max() < illegal.min();
    }

    fn trial(&mut self, mutation: f64, random: &mut Random) {
        let [legal, illegal] = self.forms.each_ref().map(|it| it[random.random_range(0..it.len())]);
        if illegal.1 > legal.1 {
            return;
        }
        let only = |ours: &Form, theirs: &Form| {
            let tells = |it: &Constraint| matches(it, ours) && !matches(it, theirs);
            Vec::from_iter((0..self.constraints.len()).filter(|&at| tells(&self.constraints[at])))
        };
        let (fit, unfit) = (only(illegal.0, legal.0), only(legal.0, illegal.0));
        let whole = illegal.0.iter().copied().map(Some).collect();
        let parents =
            [(); 2].map(|()| fit.choose(random).map_or(&whole, |&it| &self.constraints[it]));
        let slot = |(at, &values): (usize, &usize)| match random.random::<f64>() < mutation {
            true => any_slot(values, random),
            false => parents[random.random_range(0..2)][at],
        };
        let child: Constraint = self.values.iter().enumerate().map(slot).collect();
        let any = random.random_range(0..self.constraints.len());
        let place = unfit.choose(random).copied().unwrap_or(any);
        self.count(&child, 1);
        let replaced = std::mem::replace(&mut self.constraints[place], child);
        self.count(&replaced, -1);
    }
}
