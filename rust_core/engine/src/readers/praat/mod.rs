//! Praat's text files of the classes OTGrammar and PairDistribution, alone or in a Collection.

mod tokens;

use indexmap::IndexMap;

use crate::error::excerpt;
use crate::tableau::{Builder, ConstraintName, MAX_CONSTRAINTS, Tableaux};
use crate::{Control, Result, invalid, too_large};
use tokens::{Token, Tokens};

/// Praat's arrow, which joins an overt form to its parse.
pub const ARROW: &str = r" \-> ";

#[derive(Clone, Debug)]
pub struct OtGrammar {
    /// Without frequencies.
    pub tableaux: Tableaux,
    pub strategy: String,
    pub leak: f64,
    pub rankings: Vec<f64>,
    /// What each constraint's steps in learning are multiplied by.
    pub plasticities: Vec<f64>,
    /// Positions of constraints, the higher first.
    pub fixed_rankings: Vec<(usize, usize)>,
}

/// How often an output was observed for an input.
#[derive(Clone, Debug, PartialEq)]
pub struct ObservedPair {
    pub line: usize,
    pub input: String,
    pub output: String,
    pub frequency: f64,
}

/// Candidates with one label are parses of one output. With `split_at_arrow`, so are those whose
/// labels agree up to an [`ARROW`]. `name` chooses among the grammars of a Collection.
pub fn read_grammar(
    text: &[u8],
    name: Option<&str>,
    split_at_arrow: bool,
    control: &Control,
) -> Result<OtGrammar> {
    let mut tokens = Tokens::new(text);
    let class = tokens
        .class("OTGrammar", name)?
        .ok_or_else(|| invalid!("the Collection has no OTGrammar"))?;
    let strategy = tokens.enumeration();
    // Before version 2, there was no leak and no plasticity. Some files omit the version.
    let is_current = strategy.is_some() && class != "OTGrammar 1";
    let leak = if is_current { tokens.number("the leak")? } else { 0.0 };

    let (mut constraints, mut rankings, mut plasticities) = (Vec::new(), Vec::new(), Vec::new());
    let count = tokens.count("constraints")?;
    if count > MAX_CONSTRAINTS {
        return Err(too_large!("it declares {count} constraints; the limit is {MAX_CONSTRAINTS}"));
    }
    for listed in 0..count {
        constraints.push(ConstraintName::new(tokens.item(listed, count, "constraints")?));
        rankings.push(tokens.number("the constraint's ranking")?);
        tokens.number("the constraint's disharmony")?;
        plasticities.push(if is_current {
            tokens.number("the constraint's plasticity")?
        } else {
            1.0
        });
    }
    tokens.end_of_list(count, "constraints")?;

    let mut fixed_rankings = Vec::new();
    for _ in 0..tokens.count("fixed rankings")? {
        fixed_rankings.push((tokens.position(count)?, tokens.position(count)?));
    }

    let mut builder = Builder::default();
    let count = tokens.count("tableaus")?;
    for listed in 0..count {
        control.check("reading", listed, Some(count))?;
        builder.input(&tokens.item(listed, count, "tableaus")?);
        read_candidates(&mut tokens, constraints.len(), split_at_arrow, &mut builder)?;
    }
    tokens.end_of_object(count, "tableaus")?;
    Ok(OtGrammar {
        tableaux: builder.finish(constraints)?,
        strategy: strategy.unwrap_or_else(|| "OptimalityTheory".into()),
        leak,
        rankings,
        plasticities,
        fixed_rankings,
    })
}

fn read_candidates(
    tokens: &mut Tokens,
    constraints: usize,
    split_at_arrow: bool,
    builder: &mut Builder,
) -> Result<()> {
    let mut outputs = IndexMap::<String, Vec<_>, foldhash::fast::RandomState>::default();
    let count = tokens.count("candidates")?;
    for listed in 0..count {
        if tokens.is_at("input") {
            return Err(tokens.miscount(count, "candidates", listed));
        }
        let label = tokens.item(listed, count, "candidates")?;
        let (mut marks, mut written) = (Vec::new(), 0);
        while let Some(count) = tokens.next_number() {
            marks.extend((count != 0.0).then_some((written, count)));
            written += 1;
        }
        if written != constraints {
            let label = excerpt(&label);
            let cause = format!("'{label}' has {written} numbers for {constraints} constraints");
            return Err(tokens.fault_behind(cause));
        }
        let (output, parse) =
            label.split_once(ARROW).filter(|_| split_at_arrow).unwrap_or((&label, ""));
        outputs.entry(output.to_owned()).or_default().push((parse.to_owned(), marks));
    }
    if tokens.is_at("candidate") {
        return Err(tokens.miscount(count, "candidates", "more"));
    }
    for (output, parses) in outputs {
        builder.output(&output, 0.0);
        let sound_alike = parses.len() > 1;
        for (position, (mut parse, marks)) in parses.into_iter().enumerate() {
            if sound_alike && parse.is_empty() {
                parse = format!("parse {}", position + 1);
            }
            builder.parse(&parse, 1.0, marks);
        }
    }
    Ok(())
}

/// A Collection without a PairDistribution has no pairs.
pub fn read_pairs(text: &[u8], name: Option<&str>) -> Result<Vec<ObservedPair>> {
    let mut tokens = Tokens::new(text);
    let mut pairs = Vec::new();
    if tokens.class("PairDistribution", name)?.is_none() {
        return Ok(pairs);
    }
    let count = tokens.count("pairs")?;
    for listed in 0..count {
        let input = tokens.item(listed, count, "pairs")?;
        let line = tokens.line();
        let Some(Token::Text(output)) = tokens.take() else {
            return Err(tokens.fault_behind("an output in quotes should follow the input"));
        };
        let frequency = tokens.number("the pair's frequency")?;
        if frequency < 0.0 {
            return Err(tokens.fault_behind(format!("the frequency {frequency} is negative")));
        }
        // Jarosz's files go on with an identifier and the input again.
        if tokens.skip_unquoted().split_whitespace().next().is_some_and(|id| id.contains(',')) {
            return Err(tokens.fault_behind(
                "the pair lists morphemes whose underlying forms are to be learned; give those \
                 forms as hidden structure, in a table with a 'hidden' column",
            ));
        }
        pairs.push(ObservedPair { line, input, output, frequency });
    }
    tokens.end_of_object(count, "pairs")?;
    Ok(pairs)
}

/// The tableaux with the frequencies of `pairs` in place of their own, matched by label.
pub fn distribute(tableaux: &Tableaux, pairs: &[ObservedPair]) -> Result<Tableaux> {
    let mut builder = Builder::default();
    let mut outputs = foldhash::HashMap::default();
    for tableau in 0..tableaux.len() {
        builder.copy(tableaux, tableau);
        for output in tableaux.outputs(tableau) {
            builder.observe(output, -tableaux.frequencies()[output]);
            outputs.entry((tableaux.input(tableau), tableaux.output(output))).or_insert(output);
        }
    }
    for ObservedPair { line, input, output, frequency } in pairs {
        match outputs.get(&(input.as_str(), output.as_str())) {
            Some(&position) => builder.observe(position, *frequency),
            None if outputs.keys().any(|(known, _)| known == input) => {
                let (input, output) = (excerpt(input), excerpt(output));
                return Err(invalid!("line {line}: '{output}' is not a candidate of '{input}'"));
            }
            None => return Err(invalid!("line {line}: no tableau is for '{}'", excerpt(input))),
        }
    }
    builder.finish(tableaux.constraints().to_vec())
}
