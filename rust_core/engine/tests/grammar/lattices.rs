//! Lattices against enumeration.

use std::collections::HashMap;
use std::sync::Arc;

use rand::RngExt;
use wugd_engine::frameworks::maxent::{MaxEnt, log_sum_exp};
use wugd_engine::grammar::{Choices, Grammar, Words};
use wugd_engine::tableau::Tableaux;
use wugd_engine::{Control, Error, random};

use crate::random_grammars::{case, textbook_case};
use crate::{bundled, grammar, outputs, parsed, tableau, weights};

#[track_caller]
fn assert_close(a: f64, b: f64, case: &str) {
    assert!((a - b).abs() <= 1e-9 * b.abs().max(1.0), "{a} is not {b}\n{case}");
}

fn log_probabilities(tableaux: &Tableaux, weights: &[f64]) -> Vec<f64> {
    MaxEnt::new(weights, 1.0).unwrap().log_probabilities(tableaux, &Control::default()).unwrap()
}

#[test]
fn sums_and_best_paths_equal_enumeration_on_random_grammars() {
    for seed in 0..600 {
        let random = &mut random::stream(2, seed);
        let (source, word) = &if seed < 400 {
            let case = case(random);
            (case.source, case.word)
        } else {
            textbook_case(random)
        };
        let mut grammar = parsed(source);
        let some_output = {
            let plain = tableau(&grammar, word);
            plain.output(random.random_range(0..plain.output_count())).to_owned()
        };
        if seed % 4 == 0 {
            grammar = grammar.with_lexicon(&[(word, &some_output)]).unwrap();
        }
        let listed = Arc::new(tableau(&grammar, word));
        let width = listed.constraints().len();
        // The large weights take the sums out of the range where they need no logarithms.
        let size = if seed % 3 == 0 { 400.0 } else { 3.0 };
        let weights: Vec<f64> = (0..width).map(|_| random.random_range(-0.3..1.0) * size).collect();
        let mut harmonies: Vec<_> =
            listed.rows(0).map(|it| -listed.marks(it).penalty(&weights)).collect();
        let log_z = log_sum_exp(&harmonies);
        let rows: Vec<_> = listed
            .rows(0)
            .map(|it| ((harmonies[it] - log_z).exp(), listed.marks(it).dense(width)))
            .collect();
        let mean = |k: usize| rows.iter().map(|(p, marks)| p * marks[k]).sum::<f64>();
        let (first, last) = (mean(0), mean(width - 1));
        let covariance =
            rows.iter().map(|(p, marks)| p * (marks[0] - first) * (marks[width - 1] - last)).sum();
        let variance = rows.iter().map(|(p, marks)| p * (marks[width - 1] - last).powi(2)).sum();
        harmonies.sort_by(|a, b| b.total_cmp(a));
        let at = outputs(&listed).iter().position(|it| *it == some_output).unwrap();

        let grown = grammar.choices(word, Some(&some_output), &Control::default()).unwrap();
        for (whole, heard) in
            [grown, Choices::of_tableau(listed.clone(), Some(&some_output)).unwrap()]
        {
            let distribution = whole.lattice.weigh(&weights).unwrap();
            assert_close(distribution.log_z, log_z, source);
            let mut expected = vec![0.0; width];
            distribution.add_expectations(1.0, &mut expected);
            (0..width).for_each(|k| assert_close(expected[k], mean(k), source));
            let (mut half, mut squares) = (vec![0.0; width * width], 0.0);
            distribution.add_half_covariances(1.0, width, &mut half);
            assert_close(half[width - 1] + half[(width - 1) * width], covariance, source);
            distribution.deviations(width - 1..width, |p, moved| squares += p * moved.0[0].powi(2));
            assert_close(squares, variance, source);

            let best = distribution.best(12);
            assert!(size > 100.0 || best.len() == harmonies.len().min(12));
            for (path, harmony) in
                best.into_iter().zip(&harmonies).filter(|it| *it.1 - log_z > -500.0)
            {
                assert_close(path.probability.ln(), harmony - log_z, source);
                let choice = whole.describe(path);
                assert_close(
                    -choice.marks.iter().map(|&(k, n)| weights[k] * n).sum::<f64>(),
                    *harmony,
                    source,
                );
                assert!(outputs(&listed).contains(&&*choice.output), "{choice:?}\n{source}");
            }
            let log = heard.unwrap().lattice.weigh(&weights).unwrap().log_z - log_z;
            assert_close(log, log_probabilities(&listed, &weights)[at], source);
        }
    }
}

fn shortlist(grammar: &Grammar, word: &str, weights: &[f64]) -> Vec<(String, f64)> {
    let words = Words::Inputs(&[word], &[]);
    let (tableaux, lists) = grammar.shortlist(words, weights, 10, &Control::default()).unwrap();
    outputs(&tableaux)
        .into_iter()
        .map(str::to_owned)
        .zip(lists[0].log_probabilities.clone())
        .collect()
}

#[test]
fn a_shortlist_has_the_likeliest_outputs_summed_over_their_parses() {
    let edits = "change = 'voice'\ninsert = 'V'\ndelete = '[]'\nedits = 3";
    let constraints = "A = '*C C'\nB = 'Max'\nC = 'Dep'\nD = 'Ident[voice]'\nE = '*V / V _'";
    for (grammar, word) in [
        (grammar(edits, constraints), "battadda+pa"),
        (bundled("metrical-stress"), "L H L L H L L L"),
        (bundled("lexical-stress"), "paataˈtapaatapaapaata"),
    ] {
        let listed = tableau(&grammar, word);
        for seed in 0..5 {
            let random = &mut random::stream(3, seed);
            let weights: Vec<_> =
                grammar.constraints().iter().map(|_| random.random_range(0.0..3.0)).collect();
            let mut logs = log_probabilities(&listed, &weights);
            let by_output: HashMap<_, _> = outputs(&listed).into_iter().zip(logs.clone()).collect();
            logs.sort_by(|a, b| b.total_cmp(a));
            let found = shortlist(&grammar, word, &weights);
            assert_eq!(found.len(), logs.len().min(10));
            for ((output, log), ranked) in found.iter().zip(logs) {
                assert_close(*log, by_output[&**output], word);
                assert_close(*log, ranked, word);
            }
        }
    }
}

#[test]
fn samples_follow_the_probabilities() {
    let (grammar, weights) = (bundled("final-devoicing"), [1.0, 0.5, 0.5, 0.0, 1.5, 1.5]);
    let (whole, _) = grammar.choices("bad", None, &Control::default()).unwrap();
    let (distribution, random) =
        (whole.lattice.weigh(&weights).unwrap(), &mut random::stream(4, 0));
    let drawn: Vec<_> = (0..20_000).map(|_| whole.output(&distribution.sample(random))).collect();
    let listed = tableau(&grammar, "bad");
    for (output, log) in outputs(&listed).into_iter().zip(log_probabilities(&listed, &weights)) {
        let (count, expected) =
            (drawn.iter().filter(|it| *it == output).count(), 20_000.0 * log.exp());
        assert!((count as f64 - expected).abs() < 4.0 * expected.sqrt(), "{output}: {count}");
    }
}

#[test]
fn long_words_need_lattices_that_grow_with_their_length() {
    let grammar = bundled("lexical-stress");
    let arcs = |length| {
        let (whole, _) = grammar.choices(&"ta".repeat(length), None, &Control::default()).unwrap();
        whole.lattice.arc_count()
    };
    assert_eq!(arcs(90) - arcs(60), arcs(60) - arcs(30));
    let word = "ta".repeat(28) + "paata";
    assert_eq!(shortlist(&grammar, &word, &weights(&grammar))[0].0, "ta".repeat(28) + "ˈpaata");
}

#[test]
fn what_is_too_large_is_refused_with_its_size_and_setting() {
    let control = Control::default();
    let refusal = |result| match result {
        Err(Error::TooLarge(message)) => message,
        other => panic!("{other:?}"),
    };
    let message =
        refusal(bundled("metrical-stress").tableaux(&[&"L".repeat(30)], &[], &control).map(drop));
    assert!(message.contains("about 1.5e14 candidates, from gen.feet, gen.stress"), "{message}");

    let wide = grammar("insert = '[]'\nedits = 1000", "");
    let message = refusal(wide.choices(&"pa".repeat(900), None, &control).map(drop));
    assert!(message.contains("1.3e7 arcs, from gen.edits = 1000"), "{message}");

    let memory = grammar(
        "strings = 40",
        "A = '*a / a [] [] [] [] [] [] [] [] [] _ [] [] [] [] [] [] [] [] [] i'",
    );
    let message = refusal(memory.choices("", None, &Control::with_budget(10_000)).map(drop));
    assert!(message.contains("lattice would need about") && message.contains("gen.strings = 40"));
}
