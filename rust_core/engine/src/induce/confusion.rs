//! Constraints against what is hard to hear (Flack 2007).
//!
//! A listener takes each noisy token for the nearest prototype of its group, and bans a sound in a
//! context if it seldom recognises it there, or hears it more often where it is not.

use std::collections::VecDeque;

use rand::RngExt;
use rand_distr::StandardNormal;
use serde::{Deserialize, Serialize};

use crate::learn::online::AliasSampler;
use crate::random::{self, Random};
use crate::{Control, Result, parallel};

/// A segment in one context.
#[derive(Debug, Deserialize)]
pub struct Sound {
    /// Only sounds of one group are mistaken for each other.
    pub group: String,
    /// By cue: what the listener expects, and what speakers produce on average.
    pub prototype: Vec<f64>,
    pub mean: Vec<f64>,
    pub spread: f64,
    pub frequency: f64,
}

#[derive(Debug, Deserialize)]
pub struct Settings {
    /// In each context.
    pub tokens: usize,
    pub noise: f64,
    pub memory: usize,
    /// The share of the way that a prototype moves towards each token of its sound.
    pub learning_rate: f64,
    pub threshold: f64,
    /// The z that a difference between two rates of hits must pass.
    pub critical: f64,
    pub runs: usize,
    pub seed: u64,
}

#[derive(Debug, Serialize)]
pub struct Perception {
    pub hits: f64,
    pub false_alarms: f64,
    pub is_banned: bool,
}

/// The last few outcomes.
#[derive(Clone, Default)]
struct Memory(VecDeque<bool>);

impl Memory {
    fn note(&mut self, outcome: bool, span: usize) {
        if self.0.len() >= span {
            self.0.pop_front();
        }
        self.0.push_back(outcome);
    }

    fn size(&self) -> f64 {
        self.0.len() as f64
    }

    fn rate(&self) -> f64 {
        self.0.iter().filter(|&&outcome| outcome).count() as f64 / self.size().max(1.0)
    }

    /// The pooled two-proportion z, which is NaN if either has no tokens.
    fn shortfall(&self, other: &Self) -> f64 {
        let (ours, theirs) = (self.size(), other.size());
        let pooled = (self.rate() * ours + other.rate() * theirs) / (ours + theirs);
        let variance = pooled * (1.0 - pooled) * (1.0 / ours + 1.0 / theirs);
        if variance.is_finite() { (other.rate() - self.rate()) / variance.sqrt() } else { f64::NAN }
    }
}

/// By run, then by context, then by sound.
pub fn listen(
    contexts: &[Vec<Sound>],
    settings: &Settings,
    control: &Control,
) -> Result<Vec<Vec<Vec<Perception>>>> {
    parallel::map_long(settings.runs, control, |run| {
        let mut random = random::stream(settings.seed, run as u64);
        let check = || control.check("listening", run, Some(settings.runs));
        contexts.iter().map(|sounds| perceive(sounds, settings, &mut random, check)).collect()
    })
}

fn perceive(
    sounds: &[Sound],
    settings: &Settings,
    random: &mut Random,
    check: impl Fn() -> Result<()>,
) -> Result<Vec<Perception>> {
    let all = || 0..sounds.len();
    let group = |of: &Sound| Vec::from_iter(all().filter(|&at| sounds[at].group == of.group));
    let groups = Vec::from_iter(sounds.iter().map(group));
    let spoken = Vec::from_iter(all().filter(|&at| sounds[at].frequency > 0.0));
    let sampler = AliasSampler::new(&Vec::from_iter(spoken.iter().map(|&at| sounds[at].frequency)));
    let (mut hits, mut token) = (vec![Memory::default(); sounds.len()], Vec::new());
    let mut false_alarms = hits.clone();
    let mut prototypes = Vec::from_iter(sounds.iter().map(|it| it.prototype.clone()));

    for count in 0..if spoken.is_empty() { 0 } else { settings.tokens } {
        if count % 4096 == 0 {
            check()?;
        }
        let said = spoken[sampler.draw(random)];
        let Sound { mean, spread, .. } = &sounds[said];
        let blur = (spread * spread + settings.noise * settings.noise).sqrt();
        token.clear();
        token.extend(mean.iter().map(|cue| cue + blur * random.sample::<f64, _>(StandardNormal)));
        let distance = |&at: &usize| -> f64 {
            prototypes[at].iter().zip(&token).map(|(a, b)| (a - b) * (a - b)).sum()
        };
        let heard = groups[said].iter().min_by(|a, b| distance(a).total_cmp(&distance(b)));
        for at in &groups[said] {
            let memory = if *at == said { &mut hits } else { &mut false_alarms };
            memory[*at].note(heard == Some(at), settings.memory);
        }
        for (expected, cue) in prototypes[said].iter_mut().zip(&token) {
            *expected += settings.learning_rate * (cue - *expected);
        }
    }
    let perception = |(own, false_alarms): (&Memory, &Memory)| {
        let (rate, false_alarms) = (own.rate(), false_alarms.rate());
        let is_outdone = || hits.iter().any(|other| own.shortfall(other) > settings.critical);
        let is_banned = rate < false_alarms || (rate < settings.threshold && is_outdone());
        Perception { hits: rate, false_alarms, is_banned }
    };
    Ok(hits.iter().zip(&false_alarms).map(perception).collect())
}
