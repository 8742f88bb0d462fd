//! Learning a grammar of alternations from pairs of a base and its derived form.
//!
//! The pairs are aligned, and their edits give the `changes` that make candidates. Constraints on
//! edits in `contexts` are then added in rounds, by their gain, and all `weights` are refitted. A
//! tenth of the bases is held out until σ is chosen and the accuracy is measured.

mod changes;
mod column;
mod contexts;
mod search;
mod table;
mod weights;

use foldhash::HashSet;
use foldhash::fast::FixedState;
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use changes::Writer;
use contexts::{ClassList, Template};
use search::{Constraint, Search};
use table::{Focus, Table};
use weights::Likelihood;

use crate::error::excerpt;
use crate::generate::{Aligner, vowel_feature};
use crate::grammar::{Grammar, Listed};
use crate::segments::{Feature, Symbol};
use crate::{Control, Result, invalid, too_large};

const MAX_LENGTH: usize = 200;
/// One base in so many is held out, if there are at least `FEWEST_TO_HOLD_OUT`.
const HELD_OUT: usize = 10;
const FEWEST_TO_HOLD_OUT: usize = 30;

#[derive(Clone, Debug, Deserialize)]
pub struct Settings {
    /// The names that the grammar has for the two classes.
    pub vowel: String,
    pub consonant: String,
    /// Whether frequencies count. Otherwise each base counts once, shared among its forms.
    pub tokens: bool,
    pub max_changes: usize,
    /// The most changes that are put together from the parts of others.
    pub combinations: usize,
    pub max_constraints: usize,
    /// Constraints are chosen under the first. Held-out bases then choose among all of them.
    pub sigmas: Vec<f64>,
    /// A smaller σ is preferred unless it loses this many standard errors of log likelihood.
    pub tolerance: f64,
    /// What multiplies σ for each [`Focus`].
    pub scales: [f64; 4],
    pub templates: Vec<(String, f64)>,
    /// The most feature values in a class.
    pub values: usize,
    /// Whether edits are grouped by their shape, their result, their target, and all together.
    pub generalise: [bool; 4],
    /// Whether there are constraints on the ends of outputs.
    pub outputs: bool,
    /// For each round: the share of `max_constraints` that it fills up to, the most that it takes
    /// from one family and template, and the steps of its fit. The last has all the bases.
    pub rounds: Vec<(f64, usize, usize)>,
    pub min_gain: f64,
    /// A family with less left to explain gets no pairs of classes, and no distant ones.
    pub least_for_pairs: f64,
    /// What is left of the gain of a class of several values, of a pair, and of a runner-up.
    pub value_share: f64,
    pub pair_share: f64,
    pub rival_share: f64,
    /// The same, for each constraint that a round has already taken from a family.
    pub family_share: f64,
}

struct Derived {
    output: Vec<Symbol>,
    weight: f64,
    /// Its first row in the data.
    row: usize,
}

struct Base {
    word: Vec<Symbol>,
    forms: Vec<Derived>,
}

#[derive(Debug, Serialize)]
pub struct LearnedConstraint {
    /// Without `*`.
    rule: String,
    /// Positive if it favours.
    weight: f64,
    /// The edit that it is about, if that is a single one.
    edit: Option<String>,
    importance: f64,
    /// Of the places that it marks in bases, how many are in attested forms.
    hits: f64,
    scope: f64,
}

#[derive(Debug, Default, Serialize)]
pub struct LearnedChange {
    rule: String,
    hits: f64,
    /// The bases that it applies to.
    scope: f64,
    /// Rows of the data.
    examples: Vec<usize>,
}

#[derive(Debug, Default, Serialize)]
pub struct Learned {
    changes: Vec<LearnedChange>,
    constraints: Vec<LearnedConstraint>,
    bases: usize,
    held_out: usize,
    accuracy: Option<f64>,
    sigma: f64,
    log_likelihood: f64,
    /// The row of a base whose likeliest output is not attested, its probability, and that output.
    exceptions: Vec<(usize, f64, Option<usize>)>,
    unaligned: Vec<usize>,
    candidates: usize,
}

/// The term for the vowels of a chart, such as `[+syllabic]`.
pub fn vowel_term(chart: &Grammar) -> Option<String> {
    let (column, plus) = vowel_feature(chart.inventory())?;
    let (name, _) = chart.inventory().features().find(|it| it.1 == Feature::Charted(column))?;
    Some(format!("[{}{name}]", if plus { '+' } else { '-' }))
}

fn read(chart: &Grammar, pairs: [Listed; 2], counts: &[f64], tokens: bool) -> Result<Vec<Base>> {
    let mut bases = IndexMap::<_, Vec<Derived>, FixedState>::default();
    for (row, &weight) in counts.iter().enumerate().filter(|it| *it.1 > 0.0) {
        let [word, output] = pairs.each_ref().map(|Listed { words, lines }| {
            let found = match chart.generator().morphology.read_overt(words[row]) {
                Ok(it) if it.len() > MAX_LENGTH => {
                    Err(too_large!("it has over {MAX_LENGTH} segments"))
                }
                Ok(it) if it.is_empty() => Err(invalid!("a word needs a segment")),
                found => found,
            };
            found.map_err(|error| {
                error.at(format!("line {}, '{}'", lines[row], excerpt(words[row])))
            })
        });
        let (forms, output) = (bases.entry(word?).or_default(), output?);
        match forms.iter_mut().find(|it| it.output == output) {
            Some(form) => form.weight += weight,
            None => forms.push(Derived { output, weight, row }),
        }
    }
    for forms in bases.values_mut().filter(|_| !tokens) {
        let total: f64 = forms.iter().map(|it| it.weight).sum();
        forms.iter_mut().for_each(|it| it.weight /= total);
    }
    Ok(bases.into_iter().map(|(word, forms)| Base { word, forms }).collect())
}

struct Learner<'a> {
    bases: &'a [Base],
    table: &'a Table,
    search: Search<'a>,
    likelihood: Likelihood<'a>,
    settings: &'a Settings,
    control: &'a Control<'a>,
    chosen: Vec<Constraint>,
    weights: Vec<f64>,
    /// Those already considered, and the hashes of the chosen ones' columns.
    tried: HashSet<Constraint>,
    columns: HashSet<u64>,
}

/// `chart` is a grammar with the segments and the classes of vowels and consonants.
pub fn learn(
    chart: &Grammar,
    pairs: [Listed; 2],
    counts: &[f64],
    settings: &Settings,
    control: &Control,
) -> Result<Learned> {
    let bases = read(chart, pairs, counts, settings.tokens)?;
    let (Some(&sigma), Some((last, rounds)), false) =
        (settings.sigmas.first(), settings.rounds.split_last(), bases.is_empty())
    else {
        return Err(invalid!("it has no pairs with a frequency above 0"));
    };
    let ((_, classes), inventory) = (chart.reread()?, chart.inventory());
    let writer =
        Writer { classes: &classes, vowel: &settings.vowel, consonant: &settings.consonant };
    let aligner = Aligner::new(inventory);
    let vowels = inventory.alphabet.plain().zip(0..128).filter(|it| aligner.is_vowel(it.0));
    let vowels = vowels.fold(0, |all, (_, segment)| all | 1 << segment);
    let class_list = ClassList::new(inventory, vowels, &writer, settings.values)?;
    let templates = Template::parse(&settings.templates)?;

    let (changes, unaligned) = changes::find(&bases, &writer, settings, control)?;
    let edges = ["/ # _", "_ #"]
        .map(|edge| changes.iter().flat_map(|it| it.split(" ; ")).any(|edit| edit.ends_with(edge)));
    let rewrites = writer.compile(&changes)?;
    let table = Table::new(&bases, (&rewrites, edges), (&class_list, &writer), settings, control)?;
    let mut learner = Learner {
        bases: &bases,
        table: &table,
        search: Search::new(&table, &class_list, &templates, settings),
        likelihood: Likelihood::new(&table, sigma),
        settings,
        control,
        chosen: Vec::new(),
        weights: Vec::new(),
        tried: HashSet::default(),
        columns: HashSet::default(),
    };
    let is_held =
        |base: usize| bases.len() >= FEWEST_TO_HOLD_OUT && base % HELD_OUT == HELD_OUT / 2;
    let held = Vec::from_iter((0..bases.len()).filter(|&base| is_held(base)));
    learner.likelihood.observe(forms(&bases, &table).filter(|it| !is_held(it.0)));
    rounds.iter().try_for_each(|round| learner.add_constraints(*round))?;
    let trained = forms(&bases, &table).filter(|it| !is_held(it.0)).map(|it| table.changes[it.1]);
    let accuracy = learner.choose_sigma(&held, &trained.collect(), last.2)?;
    learner.likelihood.observe(forms(&bases, &table));
    learner.add_constraints(*last)?;
    let learned = learner.report(changes, &writer);
    Ok(Learned { accuracy, held_out: held.len(), unaligned, ..learned })
}

/// Each attested form that is a candidate: its base, that candidate, and its weight.
fn forms<'a>(bases: &'a [Base], table: &'a Table) -> impl Iterator<Item = (usize, usize, f64)> {
    bases.iter().zip(&table.attested).enumerate().flat_map(|(number, (base, attested))| {
        let both = base.forms.iter().zip(attested);
        both.filter_map(move |(form, candidate)| {
            Some((number, (*candidate)? as usize, form.weight))
        })
    })
}

fn likeliest(probabilities: &[f64]) -> usize {
    let better =
        |best: usize, at: usize| if probabilities[at] > probabilities[best] { at } else { best };
    (0..probabilities.len()).fold(0, better)
}

impl Learner<'_> {
    fn add_constraints(&mut self, (share, most, steps): (f64, usize, usize)) -> Result<()> {
        let limit = (share * self.settings.max_constraints as f64).ceil() as usize;
        let sums = self.likelihood.sums(&self.weights);
        let mut found = self.search.run(&sums, self.likelihood.sigma, most, self.control)?;
        found.retain(|it| !self.tried.contains(&it.1));
        let mut taken = vec![0.0; self.table.families.len()];
        for (gain, constraint) in &mut found {
            *gain /= 1.0 + taken[constraint.family];
            taken[constraint.family] += self.settings.family_share as f32;
        }
        found.sort_by(|a, b| b.0.total_cmp(&a.0));
        for (_, constraint) in found {
            if self.chosen.len() >= limit.min(self.settings.max_constraints) {
                break;
            }
            let column = self.search.column(&constraint);
            self.tried.insert(constraint);
            let hash = std::hash::BuildHasher::hash_one(
                &foldhash::quality::FixedState::default(),
                &column,
            );
            if self.columns.insert(hash) {
                // A family's columns are kept together, so that its parts stay in the cache.
                let at = self.chosen.partition_point(|it| it.family <= constraint.family);
                let scale = self.search.scale(constraint.family, constraint.template);
                self.likelihood.columns.insert(at, column);
                self.likelihood.scales.insert(at, scale);
                self.chosen.insert(at, constraint);
                self.weights.insert(at, 0.0);
            }
        }
        self.weights = self.likelihood.fit(&self.weights, steps, self.control)?;
        Ok(())
    }

    /// Gives the accuracy on the held-out bases. A change that only they show counts as unknown.
    fn choose_sigma(
        &mut self,
        held: &[usize],
        known: &HashSet<Option<u16>>,
        steps: usize,
    ) -> Result<Option<f64>> {
        let (table, mut fits) = (self.table, Vec::new());
        for &sigma in self.settings.sigmas.iter().filter(|_| !held.is_empty()) {
            self.likelihood.sigma = sigma;
            let steps = if fits.is_empty() { 0 } else { steps };
            let weights = self.likelihood.fit(&self.weights, steps, self.control)?;
            let (mut scores, mut right) = (Vec::new(), 0.0);
            self.likelihood.predict(&weights, held.iter().copied(), |base, probabilities| {
                let (first, mut score) = (table.candidates(base).start, 0.0);
                let best = first + likeliest(probabilities);
                for (form, &candidate) in self.bases[base].forms.iter().zip(&table.attested[base]) {
                    let made = candidate.map(|it| it as usize);
                    if let Some(candidate) = made.filter(|&it| known.contains(&table.changes[it])) {
                        score +=
                            form.weight * libm::log(probabilities[candidate - first].max(1e-30));
                        right += f64::from(candidate == best);
                    }
                }
                scores.push(score);
            });
            fits.push((sigma, weights, scores, right / held.len() as f64));
        }
        let total = |scores: &[f64]| scores.iter().sum::<f64>();
        let Some(best) = fits.iter().max_by(|a, b| total(&a.2).total_cmp(&total(&b.2))) else {
            return Ok(None);
        };
        let is_as_good = |scores: &[f64]| {
            let losses = crate::optimize::difference(&best.2, scores);
            let (loss, squares) = (total(&losses), crate::simd::dot(&losses, &losses));
            loss <= self.settings.tolerance
                * (squares - loss * loss / held.len() as f64).max(0.0).sqrt()
        };
        let chosen = fits.iter().filter(|it| is_as_good(&it.2)).min_by(|a, b| a.0.total_cmp(&b.0));
        let (sigma, weights, _, accuracy) = chosen.unwrap_or(best);
        (self.likelihood.sigma, self.weights) = (*sigma, weights.clone());
        Ok(Some(*accuracy))
    }

    fn report(&self, changes: Vec<String>, writer: &Writer) -> Learned {
        let (table, likelihood) = (self.table, &self.likelihood);
        let changes = changes.into_iter().map(|rule| LearnedChange { rule, ..Default::default() });
        let mut learned = Learned { changes: changes.collect(), ..Learned::default() };
        likelihood.predict(&self.weights, 0..self.bases.len(), |number, probabilities| {
            let (base, candidates) = (&self.bases[number], table.candidates(number));
            let (best, attested) =
                (candidates.start + likeliest(probabilities), &table.attested[number]);
            for same in table.changes[candidates.clone()].chunk_by(PartialEq::eq) {
                if let Some(change) = same[0] {
                    learned.changes[usize::from(change)].scope +=
                        base.forms.iter().map(|it| it.weight).sum::<f64>();
                }
            }
            for (form, candidate) in base.forms.iter().zip(attested) {
                let probability = candidate.map(|it| probabilities[it as usize - candidates.start]);
                learned.log_likelihood += probability.map_or(0.0, |it| form.weight * libm::log(it));
                if let Some(change) = candidate.and_then(|it| table.changes[it as usize]) {
                    let LearnedChange { hits, examples, .. } =
                        &mut learned.changes[usize::from(change)];
                    *hits += form.weight;
                    examples.extend((examples.len() < 3).then_some(form.row));
                }
                if candidate.is_none() || !attested.contains(&Some(best as u32)) {
                    let expected = table.changes[best].map(usize::from);
                    learned.exceptions.push((form.row, probability.unwrap_or(0.0), expected));
                }
            }
        });
        let observed = Vec::from_iter(likelihood.observed.iter().map(|&it| it as f32));
        let rows =
            self.chosen.iter().zip(&likelihood.columns).zip(likelihood.importance(&self.weights));
        for (((constraint, column), importance), &weight) in rows.zip(&self.weights) {
            let family = &table.families[constraint.family];
            let classes =
                constraint.classes.map(|it| self.search.classes.all[usize::from(it)].text.as_str());
            learned.constraints.push(LearnedConstraint {
                rule: family
                    .write(self.search.templates[constraint.template].write(&classes, writer)),
                weight,
                edit: (family.focus == Focus::Exact).then(|| family.text.clone()),
                importance,
                hits: column.sum(&observed),
                scope: column.sum(&table.reach),
            });
        }
        learned.constraints.sort_by(|a, b| b.importance.total_cmp(&a.importance));
        let (bases, candidates) = (self.bases.len(), table.changes.len());
        Learned { bases, candidates, sigma: likelihood.sigma, ..learned }
    }
}
