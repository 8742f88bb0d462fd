//! A network whose connections are the constraints (Alderete, Tupper & Frisch 2013). It has one
//! hidden layer, and learns to tell each root from a copy with one segment redrawn.

use foldhash::HashSet;
use rand::RngExt;
use rand_distr::StandardNormal;
use serde::{Deserialize, Serialize};

use crate::random::{self, Random};
use crate::simd::dot;
use crate::{Control, Result, invalid};

/// The numbers of its segments.
pub type Root = Vec<usize>;

#[derive(Debug, Deserialize)]
pub struct Settings {
    pub hidden: usize,
    pub steps: usize,
    pub rate: f64,
    /// The standard deviation of the first weights.
    pub spread: f64,
    pub seed: u64,
}

/// A unit's weights, and last its bias.
type Unit = Vec<f64>;

#[derive(Debug, Serialize)]
pub struct Trained {
    pub hidden: Vec<Unit>,
    pub output: Unit,
    /// Of the test roots, from −1 to 1.
    pub scores: Vec<f64>,
}

struct Network<'a> {
    /// By segment.
    features: &'a [Vec<f64>],
    hidden: Vec<Unit>,
    output: Unit,
    /// The activity of the first two layers. Each ends in a 1, for the bias.
    inputs: Vec<f64>,
    activity: Vec<f64>,
}

pub fn train(
    features: &[Vec<f64>],
    roots: &[Root],
    tests: &[Root],
    settings: &Settings,
    control: &Control,
) -> Result<Trained> {
    let length = roots.first().map_or(0, Vec::len);
    let fits = |root: &Root| root.len() == length && root.iter().all(|&it| it < features.len());
    if length == 0 || !roots.iter().chain(tests).all(fits) {
        return Err(invalid!("the network needs roots of known segments, all of one length"));
    }
    let random = &mut random::stream(settings.seed, 0);
    let mut unit = |inputs: usize| new_unit(inputs, settings.spread, random);
    let hidden = (0..settings.hidden).map(|_| unit(length * features[0].len())).collect();
    let (output, inputs, activity) = (unit(settings.hidden), Vec::new(), Vec::new());
    let mut network = Network { features, hidden, output, inputs, activity };

    let known: HashSet<&Root> = roots.iter().collect();
    for step in 0..settings.steps {
        if step % 64 == 0 {
            control.check("training", step, Some(settings.steps))?;
        }
        let mut root = roots[random.random_range(0..roots.len())].clone();
        network.learn(&root, 1.0, settings.rate);
        root[random.random_range(0..length)] = random.random_range(0..features.len());
        if !known.contains(&root) {
            network.learn(&root, -1.0, settings.rate);
        }
    }
    let scores = tests.iter().map(|root| network.score(root)).collect();
    Ok(Trained { hidden: network.hidden, output: network.output, scores })
}

fn new_unit(inputs: usize, spread: f64, random: &mut Random) -> Unit {
    (0..inputs).map(|_| spread * random.sample::<f64, _>(StandardNormal)).chain([0.0]).collect()
}

fn fire(unit: &Unit, inputs: &[f64]) -> f64 {
    libm::tanh(dot(unit, inputs))
}

fn nudge(unit: &mut Unit, inputs: &[f64], step: f64) {
    unit.iter_mut().zip(inputs).for_each(|(weight, input)| *weight += step * input);
}

impl Network<'_> {
    fn score(&mut self, root: &Root) -> f64 {
        self.inputs.clear();
        self.inputs.extend(root.iter().flat_map(|&segment| &self.features[segment]).chain(&[1.0]));
        self.activity.clear();
        self.activity.extend(self.hidden.iter().map(|unit| fire(unit, &self.inputs)).chain([1.0]));
        fire(&self.output, &self.activity)
    }

    /// A step of backpropagation on half the squared error.
    fn learn(&mut self, root: &Root, target: f64, rate: f64) {
        let score = self.score(root);
        let step = rate * (target - score) * (1.0 - score * score);
        for ((unit, weight), own) in self.hidden.iter_mut().zip(&self.output).zip(&self.activity) {
            nudge(unit, &self.inputs, step * weight * (1.0 - own * own));
        }
        nudge(&mut self.output, &self.activity, step);
    }
}
