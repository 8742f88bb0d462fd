//! Error-driven induction of phonotactics (Naradowsky, Pater & Smith 2011).
//!
//! The learner compares each word that it hears with a neighbour that it has not heard lately.
//! Unless the neighbour is already worse, it writes constraints against it, and moves the weights.

use foldhash::HashMap;
use foldhash::fast::FixedState;
use indexmap::IndexSet;
use rand::seq::IndexedRandom;
use serde::{Deserialize, Serialize};

use super::classes::{Features, Value};
use super::perceptron::Perceptron;
use crate::bits::members;
use crate::constraints::{Mark, add_up};
use crate::lattice::strings::Segments;
use crate::learn::online::AliasSampler;
use crate::random::{self, Random};
use crate::{Control, Result, invalid};

/// Drawing among all constraints until one qualifies is drawing among those that do, without
/// listing them. After this many draws, none is taken to be left.
const MAX_DRAWS: usize = 2000;

/// Rows of the chart.
pub type Word = Vec<u8>;

#[derive(Debug, Deserialize)]
pub struct Settings {
    /// The trials after which the curve has a point, in rising order. The last ends the learning.
    pub checkpoints: Vec<usize>,
    /// A segment is as likely a neighbour as exp(−`closeness` × features that differ).
    pub closeness: f64,
    /// A neighbour that is among so many last words is taken to be a word.
    pub memory: usize,
    pub per_error: usize,
    pub max_constraints: usize,
    pub initial: f64,
    pub rate: f64,
    pub seed: u64,
}

#[derive(Debug, Serialize)]
pub struct Learned {
    /// Each is one or two matrices of feature values.
    pub constraints: Vec<Vec<Vec<Value>>>,
    pub weights: Vec<f64>,
    pub curve: Vec<Point>,
}

#[derive(Debug, Serialize)]
pub struct Point {
    pub trials: usize,
    /// Since the point before.
    pub errors: usize,
    pub constraints: usize,
    /// Of the test words.
    pub penalties: Vec<f64>,
}

/// Up to two values, in order.
type Matrix = [Option<Value>; 2];

struct Learner<'a> {
    features: &'a Features,
    /// By segment, every matrix that it matches.
    matrices: Vec<Vec<Matrix>>,
    constraints: IndexSet<(Matrix, Option<Matrix>), FixedState>,
    /// By segment, a bit for each constraint whose first matrix it matches.
    firsts: Vec<Vec<u64>>,
    /// Likewise for the second, if there is one. The last row is for the end of the word.
    seconds: Vec<Vec<u64>>,
    perceptron: Perceptron,
}

/// `counts` say how often each word is heard.
pub fn learn(
    chart: &[Vec<Option<bool>>],
    words: &[Word],
    counts: &[f64],
    tests: &[Word],
    settings: &Settings,
    control: &Control,
) -> Result<Learned> {
    let features = Features::new(chart)?;
    let (words, counts): (Vec<&Word>, Vec<f64>) =
        words.iter().zip(counts).filter(|(_, count)| **count > 0.0).unzip();
    if words.is_empty() {
        return Err(invalid!("no word has a count above 0"));
    }
    let neighbours = Vec::from_iter(chart.iter().map(|row| neighbours(chart, row, settings)));
    let (sampler, mut random) = (AliasSampler::new(&counts), random::stream(settings.seed, 0));
    let (mut learner, mut curve, mut done) = (Learner::new(&features, chart), Vec::new(), 0);
    let (mut last_heard, mut rival) = (HashMap::<&[u8], usize>::default(), Word::new());

    for &trials in &settings.checkpoints {
        let mut errors = 0;
        for trial in std::mem::replace(&mut done, trials)..trials {
            if trial % 256 == 0 {
                control.check("learning", trial, settings.checkpoints.last().copied())?;
            }
            let heard = words[sampler.draw(&mut random)];
            last_heard.insert(heard, trial);
            rival.clear();
            rival.extend(heard.iter().map(|&it| neighbours[it as usize].draw(&mut random) as u8));
            let is_known = last_heard.get(&*rival).is_some_and(|at| trial - at < settings.memory);
            // Ties are errors, or else a learner without constraints would never make one.
            if !is_known && learner.penalty(&rival) <= learner.penalty(heard) {
                errors += 1;
                learner.correct(heard, &rival, settings, &mut random);
            }
        }
        let penalties = tests.iter().map(|word| learner.penalty(word)).collect();
        curve.push(Point { trials, errors, constraints: learner.constraints.len(), penalties });
    }
    let listed = |&(first, second): &(Matrix, Option<Matrix>)| {
        [first].into_iter().chain(second).map(values).collect()
    };
    let constraints = learner.constraints.iter().map(listed).collect();
    Ok(Learned { constraints, weights: learner.perceptron.weights, curve })
}

fn neighbours(
    chart: &[Vec<Option<bool>>],
    row: &[Option<bool>],
    settings: &Settings,
) -> AliasSampler {
    let distance = |other: &Vec<_>| other.iter().zip(row).filter(|(a, b)| a != b).count() as f64;
    AliasSampler::new(&Vec::from_iter(
        chart.iter().map(|it| (-settings.closeness * distance(it)).exp()),
    ))
}

fn values(matrix: Matrix) -> Vec<Value> {
    matrix.into_iter().flatten().collect()
}

impl<'a> Learner<'a> {
    fn new(features: &'a Features, chart: &[Vec<Option<bool>>]) -> Self {
        let matrices = |row: &Vec<Option<bool>>| {
            let specified = row.iter().enumerate().filter_map(|(at, it)| Some((at, (*it)?)));
            let slots = Vec::from_iter([None].into_iter().chain(specified.map(Some)));
            let pairs = (1..slots.len()).flat_map(|j| (0..j).map(move |i| (i, j)));
            [[None; 2]].into_iter().chain(pairs.map(|(i, j)| [slots[i], slots[j]])).collect()
        };
        Self {
            features,
            matrices: chart.iter().map(matrices).collect(),
            constraints: IndexSet::default(),
            firsts: vec![Vec::new(); chart.len()],
            seconds: vec![Vec::new(); chart.len() + 1],
            perceptron: Perceptron::default(),
        }
    }

    /// Shows the constraint of each of a word's marks.
    fn each_mark(&self, word: &[u8], mut visit: impl FnMut(usize)) {
        for (at, &segment) in word.iter().enumerate() {
            let next = word.get(at + 1).map_or(self.firsts.len(), |&next| next.into());
            let blocks = self.firsts[segment as usize].iter().zip(&self.seconds[next]);
            for (block, (first, second)) in blocks.enumerate() {
                members((first & second).into()).for_each(|bit| visit(64 * block + bit));
            }
        }
    }

    fn penalty(&self, word: &[u8]) -> f64 {
        let mut penalty = 0.0;
        self.each_mark(word, |k| penalty += self.perceptron.weights[k]);
        penalty
    }

    fn correct(&mut self, heard: &[u8], rival: &[u8], settings: &Settings, random: &mut Random) {
        let room = settings.max_constraints.saturating_sub(self.constraints.len());
        // Where a constraint may start, whether it has a second matrix, and how many such there are.
        let size = |at: usize| self.matrices[rival[at] as usize].len();
        let singles = (0..rival.len()).map(|at| (at, false, size(at)));
        let pairs = (1..rival.len()).map(|at| (at - 1, true, size(at - 1) * size(at)));
        let places = Vec::from_iter(singles.chain(pairs));
        let sampler = AliasSampler::new(&Vec::from_iter(places.iter().map(|it| it.2 as f64)));
        for _ in 0..settings.per_error.min(room) {
            let mut draws = (0..MAX_DRAWS).filter_map(|_| {
                let (at, is_pair, _) = places[sampler.draw(random)];
                let mut matrix = |at: usize| self.matrices[rival[at] as usize].choose(random);
                let drawn = (*matrix(at)?, if is_pair { Some(*matrix(at + 1)?) } else { None });
                self.qualifies(drawn, at, heard, rival).then_some(drawn)
            });
            let Some(constraint) = draws.next() else { break };
            self.add(constraint, settings.initial);
        }
        let mut contrast = Vec::<Mark>::new();
        self.each_mark(rival, |k| contrast.push((k, 1.0)));
        self.each_mark(heard, |k| contrast.push((k, -1.0)));
        add_up(&mut contrast);
        self.perceptron.correct(&contrast, settings.rate, random);
    }

    /// Whether it is new, marks the rival more, and marks it `at` the first place where it does
    /// not mark the heard word. Asking for the first keeps it from being drawn twice as often.
    fn qualifies(
        &self,
        constraint: (Matrix, Option<Matrix>),
        at: usize,
        heard: &[u8],
        rival: &[u8],
    ) -> bool {
        let (first, second) =
            (self.matching(constraint.0), constraint.1.map(|it| self.matching(it)));
        let marks = |word: &[u8], at: usize| {
            let has = |set: Segments, at: usize| word.get(at).is_some_and(|it| set >> it & 1 == 1);
            has(first, at) && second.is_none_or(|second| has(second, at + 1))
        };
        let count = |word: &[u8]| (0..word.len()).filter(|&at| marks(word, at)).count();
        (0..rival.len()).find(|&at| marks(rival, at) && !marks(heard, at)) == Some(at)
            && count(rival) > count(heard)
            && !self.constraints.contains(&constraint)
    }

    fn matching(&self, matrix: Matrix) -> Segments {
        let each = matrix.into_iter().flatten().map(|value| self.features.matching(&[value]));
        each.fold(self.features.all, |both, one| both & one)
    }

    fn add(&mut self, constraint: (Matrix, Option<Matrix>), weight: f64) {
        let (k, _) = self.constraints.insert_full(constraint);
        let first = self.matching(constraint.0);
        let second = constraint.1.map_or(Segments::MAX, |matrix| self.matching(matrix));
        for (rows, set) in [(&mut self.firsts, first), (&mut self.seconds, second)] {
            for (segment, row) in rows.iter_mut().enumerate() {
                row.resize(k / 64 + 1, 0);
                row[k / 64] |= ((set >> segment & 1) as u64) << (k % 64);
            }
        }
        self.perceptron.add(weight);
    }
}
