//! Weights for a set of constraints that grows, moved by the online learners' own rule.

use crate::learn::online::{Mismatch, Rule, Updater};
use crate::random::Random;
use crate::tableau::Marks;

#[derive(Default)]
pub struct Perceptron {
    pub weights: Vec<f64>,
    rates: Vec<f64>,
    travel: Vec<f64>,
}

impl Perceptron {
    pub fn add(&mut self, weight: f64) {
        self.weights.push(weight);
        self.rates.push(1.0);
        self.travel.push(0.0);
    }

    /// `contrast` has the wrong form's marks less the right one's. No weight goes below 0.
    pub fn correct(&mut self, contrast: &[(usize, f64)], step: f64, random: &mut Random) {
        let Self { weights: values, rates, travel } = self;
        let none = Marks { constraints: &[], counts: &[] };
        let mismatch = Mismatch { heard: none, produced: none, contrast, points: &[] };
        let mut updater =
            Updater { values, travel, rates, floor: 0.0, step, by_marks: true, has_moved: false };
        Rule::Symmetric.apply(&mismatch, &mut updater, random);
    }
}
