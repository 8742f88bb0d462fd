//! What is drawn, or held out, as a whole.

use foldhash::fast::RandomState;
use indexmap::IndexMap;

use super::MergedTableaux;
use crate::{Result, invalid};

/// Tokens of one of the source's outputs.
#[derive(Clone, Copy, Debug)]
pub struct Response {
    pub output: usize,
    pub frequency: f64,
}

pub enum Unit {
    Token,
    /// All the tableaux with one label and the same marks, as when each trial has its own.
    Input,
    /// Each one's responses. Together they make up the frequencies.
    Participant(Vec<Vec<Response>>),
}

pub struct Units {
    pub(super) responses: Vec<Vec<Response>>,
    /// How many units have just those responses.
    pub(super) copies: Vec<u64>,
}

impl Units {
    pub fn new(pool: &MergedTableaux, unit: Unit) -> Result<Self> {
        let responses = match unit {
            Unit::Token => return Self::tokens(pool),
            Unit::Input => inputs(pool),
            Unit::Participant(responses) => responses,
        };
        let is_known = |it: &Response| pool.places.get(it.output).is_some_and(|it| it.1.is_some());
        if !responses.iter().flatten().all(is_known) {
            return Err(invalid!("a response is not among the observed tableaux"));
        }
        Ok(Self { copies: vec![1; responses.len()], responses })
    }

    fn tokens(pool: &MergedTableaux) -> Result<Self> {
        pool.check_whole("resampling by token", "; use the unit input")?;
        let observed = pool.frequencies.iter().enumerate().filter(|it| *it.1 > 0.0);
        let token = |(output, &count)| (vec![Response { output, frequency: 1.0 }], count as u64);
        let (responses, copies) = observed.map(|it: (usize, &f64)| token(it)).unzip();
        Ok(Self { responses, copies })
    }

    pub fn count(&self) -> u64 {
        self.copies.iter().sum()
    }

    /// Units that have the same effect on a fit, as one kind with its copies.
    pub(super) fn kinds(&self, pool: &MergedTableaux) -> IndexMap<Effect, u64, RandomState> {
        let mut kinds = IndexMap::default();
        for (responses, copies) in self.responses.iter().zip(&self.copies) {
            *kinds.entry(Effect::of(responses, pool)).or_default() += copies;
        }
        kinds
    }
}

fn inputs(pool: &MergedTableaux) -> Vec<Vec<Response>> {
    let mut inputs = IndexMap::<_, Vec<Response>, RandomState>::default();
    for tableau in 0..pool.source.len() {
        let outputs = pool.source.outputs(tableau);
        if let Some(place) = pool.places[outputs.start].1 {
            let response = |output| Response { output, frequency: pool.frequencies[output] };
            let own = inputs.entry((pool.source.input(tableau), place)).or_default();
            own.extend(outputs.map(response));
        }
    }
    inputs.into_values().collect()
}

/// What some responses add to the pooled outputs: places, and the bits of frequencies.
#[derive(PartialEq, Eq, Hash)]
pub(super) struct Effect(Vec<(usize, u64)>);

impl Effect {
    pub fn of(responses: &[Response], pool: &MergedTableaux) -> Self {
        let added = |it: &Response| Some((pool.places[it.output].1?, it.frequency.to_bits()));
        Self(responses.iter().filter(|it| it.frequency > 0.0).filter_map(added).collect())
    }

    pub fn add_to(&self, counts: &mut [f64], times: f64) {
        self.0.iter().for_each(|&(place, bits)| counts[place] += times * f64::from_bits(bits));
    }
}
