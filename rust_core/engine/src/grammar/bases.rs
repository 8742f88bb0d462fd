//! Finding a word's output base: the commonest observed output of its base's input, or else the
//! grammar's likeliest.

use foldhash::HashMap;
use indexmap::IndexMap;

use super::tabulate::Tabulator;
use super::{Grammar, Observations, Selection, Words};
use crate::error::excerpt;
use crate::frameworks::{Framework, Sampling};
use crate::generate::{Generator, Input, Key, OutputBase, Space};
use crate::lattice::Order;
use crate::segments::Form;
use crate::{Result, invalid};

/// Probabilities this close, relative to their size, are a tie.
const ROUNDING: f64 = 1e-9;

/// By input, the frequency of each observed output.
#[derive(Default)]
pub(super) struct ObservedOutputs(HashMap<Key, IndexMap<String, f64>>);

impl ObservedOutputs {
    pub fn new(generator: &Generator, words: Words) -> Self {
        let (mut observed, mut input) = (Self::default(), Input::default());
        if let Words::Observed(list) = words
            && let Observations::Outputs { outputs, frequencies, .. } = list.observations
            && generator.has_bases()
        {
            for ((word, output), &frequency) in list.inputs.iter().zip(outputs).zip(frequencies) {
                // A row that cannot be read is refused in its turn.
                if frequency > 0.0 && generator.read(word, &mut input).is_ok() {
                    let own = observed.0.entry(input.key()).or_default();
                    *own.entry(generator.morphology.fold(output.trim())).or_default() += frequency;
                }
            }
        }
        observed
    }
}

impl Grammar {
    pub fn has_bases(&self) -> bool {
        self.generator.has_bases()
    }

    /// The grammar that finds unobserved bases under these values.
    pub fn evaluated_by(&self, framework: &Framework, values: &[f64]) -> Result<Self> {
        framework.check(values, self.names.len())?;
        let grammar = self.with_source(&self.source)?;
        Ok(Self { evaluator: Some((framework.clone(), values.to_vec())), ..grammar })
    }
}

impl Tabulator<'_> {
    /// Gives the open input its base, if it has one.
    pub fn find_base(&mut self) -> Result<()> {
        let generator = self.grammar.generator();
        self.input.base = None;
        let Some((input, affix)) = generator.base_input(&self.input) else { return Ok(()) };
        let name = Vec::from_iter(generator.morphology.morpheme_names(&input)).join("+");
        let mut inner = self.beside(input);
        let base = inner
            .output()
            .and_then(|(form, is_observed)| OutputBase::new(&form, affix, is_observed));
        self.input.base =
            Some(base.map_err(|error| error.at(format!("its base '{}'", excerpt(&name))))?);
        inner.report()
    }

    /// For fitting, where the base cannot depend on the weights.
    pub fn check_observed_base(&self) -> Result<()> {
        match &self.input.base {
            Some(base) if !base.is_observed => Err(invalid!("its base: {UNOBSERVED}")),
            _ => Ok(()),
        }
    }

    /// The input's one output, and whether it was observed.
    fn output(&mut self) -> Result<(Form, bool)> {
        let (grammar, generator) = (self.grammar, self.grammar.generator());
        self.find_base()?;
        self.spend_on_arcs(generator.estimate(&self.input, &[])?)?;
        let space = generator.propose(&self.input, &[], &mut self.candidates)?;
        let mut space = space.ok_or_else(|| invalid!("it has no candidates"))?;
        if let Some(outputs) = self.observed().0.get(&self.input.key()) {
            let outputs =
                Vec::from_iter(outputs.iter().map(|(text, &count)| (text.as_str(), count)));
            let part = generator.find_in(outputs[best(&outputs, "frequent")?].0, &space)?;
            return Ok((generator.most_faithful(&part), true));
        }
        let (framework, values) =
            grammar.evaluator.as_ref().ok_or_else(|| invalid!("{UNOBSERVED}"))?;
        grammar.note_listed(&self.input, &mut space.graph);
        let form = match Order::of(framework, values) {
            Some(order) => self.winner(space, &order, framework, values),
            None => {
                let weight = |&value: &f64| framework.link.weight(value) / framework.temperature;
                self.likeliest_in_maxent(&space, &Vec::from_iter(values.iter().map(weight)))
            }
        };
        Ok((form?, false))
    }

    fn winner(
        &mut self,
        space: Space,
        order: &Order,
        framework: &Framework,
        values: &[f64],
    ) -> Result<Form> {
        self.space = Some(space);
        self.select(Selection {
            most_listed: 0,
            order,
            with_losers: false,
            without_entailed: false,
            asked: &[],
        })?;
        self.write()?;
        let tableau = std::mem::take(&mut self.builder).finish(self.grammar.names.clone())?;
        let sampling = Sampling { samples: None, seed: 0 };
        let found = framework.evaluate(values, &tableau, sampling, self.control())?;
        let outputs = found.probabilities.iter().enumerate();
        let outputs = Vec::from_iter(outputs.map(|(at, &it)| (tableau.output(at), it)));
        let parses = tableau.parses(best(&outputs, "likely")?);
        Ok(self.candidates.as_slice()[parses.start].form.clone())
    }

    fn likeliest_in_maxent(&mut self, space: &Space, weights: &[f64]) -> Result<Form> {
        let found = self.likeliest(space, weights, 2)?.outputs;
        let outputs = Vec::from_iter(
            found.iter().map(|(text, log)| (text.as_str(), (log - found[0].1).exp())),
        );
        let part = self.grammar.generator.find_in(outputs[best(&outputs, "likely")?].0, space)?;
        let parses = self.lattice(&part)?.weigh(weights)?.best(1);
        parses.first().map(|it| part.form(&it.labels)).ok_or_else(|| invalid!("it has no parse"))
    }
}

const UNOBSERVED: &str = "gen.base needs its output, and the data lack it; add it to them. \
                          Only a grammar with a ranking or weights can predict one";

/// The place of the output with the highest share, which must be the only one.
fn best(outputs: &[(&str, f64)], quality: &str) -> Result<usize> {
    let most = outputs.iter().map(|it| it.1).fold(0.0, f64::max);
    let mut tied = (0..outputs.len()).filter(|&at| outputs[at].1 >= most * (1.0 - ROUNDING));
    match (tied.next(), tied.next()) {
        (Some(only), None) => Ok(only),
        (Some(one), Some(other)) => {
            let [one, other] = [one, other].map(|at| excerpt(outputs[at].0));
            Err(invalid!(
                "'{one}' and '{other}' are equally {quality}, and gen.base needs one output"
            ))
        }
        _ => Err(invalid!("it has no candidates")),
    }
}
