//! Choosing the item whose answer will say the most.

use std::ops::Range;

use foldhash::fast::FixedState;
use foldhash::{HashMap, HashSet};
use indexmap::{IndexMap, IndexSet};
use rand::RngExt;

use crate::random::{self, Random};
use crate::{Control, Result, invalid};

/// What an experiment is to find out. Items that pose the same choice are of one *kind*, and
/// *answers* are numbered through all the kinds.
pub trait Aim: Sync {
    type Belief: Send;

    fn prior(&self) -> Self::Belief;
    /// Takes in all the answers so far, by their counts.
    fn update(&self, belief: &mut Self::Belief, counts: &[f64]);
    /// By kind: how much one more answer is expected to tell.
    fn gains(&self, belief: &Self::Belief) -> Vec<f64>;
    /// Allows for an item that is asked and not yet answered.
    fn anticipate(&self, belief: &mut Self::Belief, kind: usize);
    /// A way that things may be, and each answer's probability if they are.
    fn imagine(&self, random: &mut Random) -> (Vec<f64>, Vec<f64>);
    fn error(&self, belief: &Self::Belief, truth: &[f64]) -> f64;
    /// The error of many runs, from the mean of their own.
    fn reported(mean_error: f64) -> f64;
}

/// The items to choose from.
#[derive(Default)]
pub struct ItemPool {
    /// By input: its kind, and its outputs in the order of that kind's answers.
    items: IndexMap<String, (usize, Vec<String>), FixedState>,
    signatures: IndexSet<Vec<u64>, FixedState>,
    /// By kind.
    pub(super) members: Vec<Vec<usize>>,
    pub(super) answers: Vec<Range<usize>>,
}

impl ItemPool {
    /// Adds an item, and says whether it is the first with this signature.
    pub(super) fn add(&mut self, input: &str, outputs: Vec<String>, signature: Vec<u64>) -> bool {
        if self.items.contains_key(input) {
            return false;
        }
        let (kind, is_new) = self.signatures.insert_full(signature);
        if is_new {
            self.members.push(Vec::new());
            self.answers.push(self.answer_count()..self.answer_count() + outputs.len());
        }
        self.members[kind].push(self.items.len());
        self.items.insert(input.to_owned(), (kind, outputs));
        is_new
    }

    pub(super) fn answer_count(&self) -> usize {
        self.answers.last().map_or(0, |last| last.end)
    }

    pub(super) fn len(&self) -> usize {
        self.items.len()
    }

    pub(super) fn kind(&self, item: usize) -> usize {
        self.items[item].0
    }

    /// Fillers and typed answers that are no candidate say nothing, and are passed over.
    fn tally(&self, responses: &[(&str, &str, f64)]) -> Vec<f64> {
        let mut counts = vec![0.0; self.answer_count()];
        for &(input, choice, count) in responses {
            if let Some((kind, outputs)) = self.items.get(input)
                && let Some(at) = outputs.iter().position(|output| output == choice)
            {
                counts[self.answers[*kind].start + at] += count;
            }
        }
        counts
    }
}

pub struct Adviser<A> {
    pub(super) pool: ItemPool,
    pub(super) aim: A,
}

impl<A: Aim> Adviser<A> {
    pub(super) fn new(pool: ItemPool, aim: A, if_idle: &str) -> Result<Self> {
        if !aim.gains(&aim.prior()).iter().any(|&gain| gain > 1e-12) {
            return Err(invalid!("pool: {if_idle}"));
        }
        Ok(Self { pool, aim })
    }

    /// The next items for someone who has `seen` some, given everyone's (input, choice, count).
    pub fn next(
        &self,
        responses: &[(&str, &str, f64)],
        seen: &[&str],
        count: usize,
        seed: u64,
        control: &Control,
    ) -> Result<Vec<&str>> {
        let Self { pool, aim } = self;
        let mut belief = aim.prior();
        aim.update(&mut belief, &pool.tally(responses));
        let seen: HashSet<_> = seen.iter().filter_map(|it| pool.items.get_index_of(*it)).collect();
        let mut left = Vec::from_iter(pool.members.iter().map(Vec::len));
        seen.iter().for_each(|&item| left[pool.kind(item)] -= 1);

        let (mut chosen, mut random) = (Vec::new(), random::stream(seed, 0));
        let mut unseen = HashMap::<usize, Vec<usize>>::default();
        while chosen.len() < count
            && let Some(kind) = best(&aim.gains(&belief), &mut left)
        {
            control.check("choosing items", chosen.len(), Some(count))?;
            let members = pool.members[kind].iter().copied().filter(|it| !seen.contains(it));
            let members = unseen.entry(kind).or_insert_with(|| members.collect());
            let item = members.swap_remove(random.random_range(0..members.len()));
            chosen.extend(pool.items.get_index(item).map(|(input, _)| input.as_str()));
            aim.anticipate(&mut belief, kind);
        }
        Ok(chosen)
    }
}

/// The kind that gains most among those with items `left`, which then has one fewer.
pub(super) fn best(gains: &[f64], left: &mut [usize]) -> Option<usize> {
    let open = (0..gains.len()).filter(|&kind| left[kind] > 0);
    let kind = open.max_by(|&a, &b| gains[a].total_cmp(&gains[b]))?;
    left[kind] -= 1;
    Some(kind)
}
