//! Growing a grammar: choose constraints, refit all the weights, and expect anew.

use super::corpus::Corpus;
use super::round::{Field, Pick, Round};
use super::search::{Gain, gain};
use super::tier::Tier;
use super::weights::Likelihood;
use super::{Constraint, Learned, Selection, Settings, Stopped};
use crate::lattice::strings::Ngram;
use crate::lattice::strings::machine::Machine;
use crate::{Control, Error, Result, parallel};

/// Hayes and Wilson's schedule.
const THRESHOLDS: [f64; 5] = [0.001, 0.01, 0.1, 0.2, 0.3];
/// The log likelihood that the last fit may leave ungained.
const SLACK: f64 = 1e-5;
/// Below this, a gain may be no more than what an unfinished fit has left.
const LEAST_GAIN: f64 = 0.5;
/// The constraints that share weight are mostly plain bigrams, and each pays this part of its cost.
const SHARING_HANDICAP: f64 = 4.0;
const SHARING_COST: f64 = 0.75;

pub struct Learner<'a> {
    pub corpus: &'a Corpus,
    pub tiers: Vec<Tier>,
    pub grammar: Vec<Pick>,
    /// The constraints whose weight fell to 0, which are not tried again.
    dropped: Vec<Pick>,
    settings: Settings,
    /// The stage, and how many constraints it may reach.
    goal: (&'static str, usize),
    pub control: &'a Control<'a>,
}

impl<'a> Learner<'a> {
    pub fn new(
        corpus: &'a Corpus,
        tiers: Vec<Tier>,
        settings: &Settings,
        goal: (&'static str, usize),
        control: &'a Control<'a>,
    ) -> Self {
        let settings = settings.clone();
        Self { corpus, tiers, grammar: Vec::new(), dropped: Vec::new(), settings, goal, control }
    }

    pub fn check(&self) -> Result<()> {
        self.control.check(self.goal.0, self.grammar.len(), Some(self.goal.1))
    }

    pub fn ngrams(&self) -> (Vec<Ngram>, Vec<f64>) {
        let ngram = |pick: &Pick| (self.tiers[pick.tier].ngram(pick.candidate.slots), pick.weight);
        self.grammar.iter().map(ngram).unzip()
    }

    fn fields(&self) -> Result<Vec<Field<'_>>> {
        let (ngrams, weights) = self.ngrams();
        parallel::map_long(self.tiers.len(), self.control, |at| {
            let tried = self.grammar.iter().chain(&self.dropped).filter(|pick| pick.tier == at);
            let (tier, used) = (&self.tiers[at], tried.map(|pick| pick.candidate.slots).collect());
            let expected = tier.expected(&ngrams, &weights, self.corpus, &|_| self.check())?;
            Ok(Field { tier, used, expected })
        })
    }

    pub fn criterion(&self, floor: f64) -> Gain {
        let Settings { min_gain, term_cost: cost, handicap, .. } = self.settings;
        Gain { floor, least: min_gain.max(LEAST_GAIN), cost, handicap }
    }

    pub fn variance(&self) -> f64 {
        self.settings.sigma * self.settings.sigma
    }

    /// Adds constraints until there are `most`, or none qualifies. A grammar of n constraints
    /// gains up to 1 + n / `caution` in a round.
    pub fn grow(&mut self, selection: Selection, most: usize, caution: usize) -> Result<Stopped> {
        let mut thresholds = &THRESHOLDS[..];
        while self.grammar.len() < most {
            let (check, size) = (|| self.check(), self.grammar.len());
            let fields = match self.fields() {
                Err(Error::TooLarge(_)) => return Ok(Stopped::Size),
                fields => fields?,
            };
            let mut round =
                Round { fields, variance: self.variance(), pairs_only: false, check: &check };
            let picks = match selection {
                Selection::Gain => {
                    round.gainful(self.criterion(0.0), (1 + size / caution).min(most - size))?
                }
                Selection::Accuracy => Vec::from_iter(round.most_general(&mut thresholds)?),
            };
            let slack = match (picks.first(), selection) {
                (None, _) => return Ok(Stopped::Exhausted),
                // The next choice needs weights only about as good as the gains at stake.
                (Some(first), Selection::Gain) => 0.05 * first.candidate.merit[0] + 0.05,
                (_, Selection::Accuracy) => SLACK,
            };
            match self.add(picks, slack) {
                Err(Error::TooLarge(_)) => return Ok(Stopped::Size),
                added => added?,
            }
            if selection == Selection::Gain {
                self.dropped.extend(self.grammar.extract_if(.., |pick| pick.weight == 0.0));
            }
        }
        Ok(Stopped::Constraints)
    }

    /// Tightens the prior step by step. That leaves part of each gap unexplained, so constraints
    /// that are about as good come in and share the weight, until there is no room for more.
    pub fn share_weight(&mut self, caution: usize) -> Result<()> {
        let Settings { least_sigma, max_constraints, handicap, term_cost, .. } = self.settings;
        self.settings.handicap = handicap.max(SHARING_HANDICAP);
        self.settings.term_cost = term_cost * SHARING_COST;
        while self.settings.sigma / 2.0 >= least_sigma {
            self.settings.sigma /= 2.0;
            self.dropped.clear();
            self.add(Vec::new(), LEAST_GAIN)?;
            if self.grow(Selection::Gain, max_constraints, caution)? != Stopped::Exhausted {
                break;
            }
        }
        Ok(())
    }

    /// Refits with these constraints too. If that fails, the grammar stays as it was.
    pub fn add(&mut self, picks: Vec<Pick>, slack: f64) -> Result<()> {
        let size = self.grammar.len();
        self.grammar.extend(picks);
        let fitted = self.with_likelihood(|likelihood, weights| likelihood.fit(weights, slack));
        let weights = fitted.inspect_err(|_| self.grammar.truncate(size))?;
        self.grammar.iter_mut().zip(weights).for_each(|(pick, weight)| pick.weight = weight);
        Ok(())
    }

    fn with_likelihood<T>(
        &self,
        work: impl FnOnce(&Likelihood, Vec<f64>) -> Result<T>,
    ) -> Result<T> {
        let (ngrams, weights) = self.ngrams();
        let (segments, longest) = (self.corpus.segments, self.corpus.longest());
        let likelihood = Likelihood {
            machine: &Machine::new(&ngrams, None, segments, longest, &|_| self.check())?,
            words: &self.corpus.lengths,
            observed: self.grammar.iter().map(|pick| pick.candidate.observed).collect(),
            variance: self.variance(),
            check: &|| self.check(),
            latest: Default::default(),
        };
        work(&likelihood, weights)
    }

    pub fn finish(mut self, stopped: Stopped) -> Result<Learned> {
        self.add(Vec::new(), SLACK)?;
        // The weights as printed are the model, so that every score recomputes from them.
        self.grammar.iter_mut().for_each(|pick| pick.weight = (pick.weight * 1e3).round() / 1e3);
        self.grammar.retain(|pick| pick.weight > 0.0 || self.settings.selection != Selection::Gain);
        self.with_likelihood(|likelihood, weights| {
            let found = likelihood.expectations(&weights);
            let constraint =
                |(&Pick { tier, candidate, weight }, &expected): (&Pick, &f64)| Constraint {
                    tier,
                    terms: self.tiers[tier].terms_of(candidate.slots).cloned().collect(),
                    weight,
                    observed: candidate.observed,
                    expected: candidate.expected,
                    gain: gain(candidate.observed, candidate.expected),
                    fitted: expected,
                };
            Ok(Learned {
                tiers: self.tiers.iter().map(|tier| tier.projection.clone()).collect(),
                constraints: self.grammar.iter().zip(&found.marks).map(constraint).collect(),
                lengths: self.corpus.lengths.clone(),
                log_z: found.sums.log_z.clone(),
                log_likelihood: likelihood.log_likelihood(&weights),
                stopped,
                sigma: self.settings.sigma,
            })
        })
    }
}
