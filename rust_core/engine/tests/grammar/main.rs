//! Grammar files, from their text to tableaux and lattices.

mod brute_force;
mod errors;
mod fitting;
mod generators;
mod lattices;
mod random_grammars;
mod rules;

use wugd_engine::Control;
use wugd_engine::grammar::{Grammar, Observations, WordList};
use wugd_engine::tableau::Tableaux;

const CHART: &str = "
  syl voice lab
p -   -     +
b -   +     +
t -   -     -
d -   +     -
a +   +     0
i +   +     -
";

/// A grammar over [`CHART`], with the tag `loan`.
fn source(generator: &str, constraints: &str) -> String {
    format!(
        "wugd = 1\ntags = 'loan'\nchart = '''{CHART}'''\n[classes]\nV = '[+syl]'\nC = '!V'\n\
         [gen]\n{generator}\n[constraints]\n{constraints}\n"
    )
}

fn grammar(generator: &str, constraints: &str) -> Grammar {
    parsed(&source(generator, constraints))
}

fn parsed(source: &str) -> Grammar {
    Grammar::parse(source).unwrap_or_else(|error| panic!("{error}\n{source}"))
}

fn bundled(name: &str) -> Grammar {
    let path = format!("{}/../../service/wugd/examples/{name}.toml", env!("CARGO_MANIFEST_DIR"));
    parsed(&std::fs::read_to_string(path).unwrap())
}

fn weights(grammar: &Grammar) -> Vec<f64> {
    grammar.weights().iter().flatten().copied().collect()
}

fn tableau(grammar: &Grammar, input: &str) -> Tableaux {
    grammar.tableaux(&[input], &[], &Control::default()).unwrap()
}

fn outputs(tableaux: &Tableaux) -> Vec<&str> {
    (0..tableaux.output_count()).map(|output| tableaux.output(output)).collect()
}

/// The label and marks of each parse of an output.
fn parses<'a>(tableaux: &'a Tableaux, output: &str) -> Vec<(&'a str, Vec<f64>)> {
    let output = outputs(tableaux).iter().position(|it| *it == output).expect(output);
    let width = tableaux.constraints().len();
    tableaux
        .parses(output)
        .map(|it| (tableaux.parse(it), tableaux.marks(it).dense(width)))
        .collect()
}

/// Calls `use_it` with a list of (input, output, frequency).
fn with_words<T>(rows: &[(&str, &str, f64)], use_it: impl FnOnce(&WordList) -> T) -> T {
    let (inputs, outputs): (Vec<_>, Vec<_>) = rows.iter().map(|row| (row.0, row.1)).unzip();
    let frequencies: Vec<_> = rows.iter().map(|row| row.2).collect();
    use_it(&WordList {
        numbering: ("line", &(1..=rows.len()).collect::<Vec<_>>()),
        inputs: &inputs,
        observations: Observations::Outputs {
            outputs: &outputs,
            frequencies: &frequencies,
            own_candidates: false,
        },
    })
}
