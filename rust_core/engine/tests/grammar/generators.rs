//! What each key of `[gen]` generates.

use wugd_engine::Control;
use wugd_engine::frameworks::maxent::MaxEnt;
use wugd_engine::grammar::Grammar;

use crate::{bundled, grammar, outputs, parsed, parses, tableau, weights, with_words};

fn generated(generator: &str, input: &str) -> String {
    let tableaux = tableau(&grammar(generator, ""), input);
    let mut outputs = outputs(&tableaux);
    outputs.sort_unstable();
    outputs.join(" ")
}

fn winner(grammar: &Grammar, input: &str) -> (String, f64) {
    let (tableaux, maxent) =
        (tableau(grammar, input), MaxEnt::new(&weights(grammar), 1.0).unwrap());
    let logs = maxent.log_probabilities(&tableaux, &Control::default()).unwrap();
    let best = (0..logs.len()).max_by(|&a, &b| logs[a].total_cmp(&logs[b])).unwrap();
    (tableaux.output(best).to_owned(), logs[best].exp())
}

#[test]
fn edits_stay_within_their_limit_and_context() {
    assert_eq!(generated("change = 'voice'", "bad"), "bad bat pad pat");
    assert_eq!(generated("change = 'voice'\nedits = 1", "bad"), "bad bat pad");
    assert_eq!(generated("change = 'voice lab'\nedits = 1", "pa"), "ba da pa pi ta");
    assert_eq!(generated("change = 'voice'\nwhere = '_ +'", "bad+ab"), "badab batab");
    assert_eq!(generated("delete = '[]'", "pa"), "a p pa ∅");
    assert_eq!(generated("insert = 'i'\nedits = 1", "p+t"), "ipt pit pt pti");
    assert_eq!(generated("insert = 'a i'\nedits = 1\nwhere = 'C + _ C'", "pt+t"), "ptat ptit ptt");
    assert_eq!(
        generated("allomorphs.X = 'd ∅'\nchange = 'voice'\nwhere = '_ #'", "b+X"),
        "b bd bt p"
    );
}

#[test]
fn each_alignment_is_one_parse() {
    let grammar =
        grammar("insert = 'i'\ndelete = 't'\nedits = 2", "Max = 'Max / a _'\nDep = 'Dep / _ +'");
    assert_eq!(
        parses(&tableau(&grammar, "att"), "at"),
        [("a t t→∅", vec![0.0, 0.0]), ("a t→∅ t", vec![1.0, 0.0])]
    );
    // An insertion follows the deletion next to it, and joins the morpheme before.
    assert_eq!(parses(&tableau(&grammar, "at+a"), "aia"), [("", vec![1.0, 1.0])]);
    assert_eq!(parses(&tableau(&grammar, "a+ta"), "aia"), [("", vec![1.0, 0.0])]);
}

#[test]
fn devoicing_spares_onsets_and_loans() {
    let grammar = bundled("final-devoicing");
    for (input, output) in
        [("bad", "bat"), ("bad+a", "bada"), ("bad<loan>", "bad"), ("bad<loan>+ab", "badap")]
    {
        assert_eq!(winner(&grammar, input).0, output);
    }
}

#[test]
fn feet_give_praats_numbers_of_candidates() {
    let grammar = bundled("metrical-stress");
    let counts = (2..=7).map(|length| tableau(&grammar, &"L".repeat(length)).parse_count());
    assert_eq!(counts.collect::<Vec<_>>(), [6, 24, 88, 300, 984, 3136]);
    let tableaux = tableau(&grammar, "L H L");
    let labels: Vec<_> = parses(&tableaux, "L H1 L").into_iter().map(|parse| parse.0).collect();
    assert_eq!(labels, ["(L H1) L", "L (H1) L", "L (H1 L)"]);
}

#[test]
fn nazarovs_weights_give_latin_stress() {
    let grammar = bundled("lexical-stress");
    let tableaux = tableau(&grammar, "paaˈpaata");
    assert_eq!(tableaux.parse_count(), 56);
    assert_eq!(outputs(&tableaux), ["ˈpaapaata", "paaˈpaata", "paapaaˈta"]);
    assert!(parses(&tableaux, "ˈpaapaata").iter().all(|parse| parse.1[7] == 1.0));
    for bits in 0..8 {
        let [a, b, c] = [4, 2, 1].map(|bit| if bits & bit == 0 { "paa" } else { "ta" });
        let latin = if b == "paa" { format!("{a}ˈ{b}{c}") } else { format!("ˈ{a}{b}{c}") };
        let (output, probability) = winner(&grammar, &latin);
        assert!(output == latin && probability > 0.998, "{output} {probability}");
    }
}

#[test]
fn a_list_keeps_outputs_or_supplies_them() {
    assert_eq!(generated("change = 'voice'\nlist.bad = 'bat bad'", "bad"), "bad bat");
    assert_eq!(generated("change = 'voice'\nlist.bad = 'bat bad'", "ab"), "ab ap");
    assert_eq!(generated("allomorphs.X = 'a i d'\nlist.'b+X' = 'ba bi'", "b+X"), "ba bi");
    assert_eq!(generated("list.bad = 'pipi ∅'", "b a d"), "pipi ∅");
}

#[test]
fn supplied_candidates_are_aligned_by_least_edit_distance() {
    let constraints =
        "Voice = 'Ident[voice] loan'\nPlace = 'Ident[lab]'\nMax = 'Max'\nDep = 'Dep / _ +'";
    let own = [("abd<loan>+a", vec!["abda", "apa", "abdia", "abd+ia", "∅"])];
    let tableaux = grammar("", constraints).tableaux(&[], &own, &Control::default()).unwrap();
    let rows: Vec<_> = tableaux.rows(0).map(|parse| tableaux.marks(parse).dense(4)).collect();
    let expected = [[0, 0, 0, 0], [1, 0, 1, 0], [0, 0, 0, 1], [0, 0, 0, 0], [0, 0, 4, 0]];
    assert_eq!(rows, expected.map(|row| row.map(f64::from)));
}

#[test]
fn supplied_candidates_take_only_the_grammars_edits() {
    let grammar = grammar("insert = 'i'\ndelete = 'C'\nedits = 2", "Max = 'Max'\nDep = 'Dep'");
    let supply = |own| grammar.tableaux(&[], &[("patt", own)], &Control::default());
    let generated = tableau(&grammar, "patt");
    let supplied = supply(outputs(&generated)).unwrap();
    for output in outputs(&generated) {
        assert_eq!(parses(&supplied, output), parses(&generated, output));
    }
    assert_eq!(parses(&supply(vec!["pai"]).unwrap(), "pai"), [("", vec![2.0, 1.0])]);
    let message = supply(vec!["pad"]).unwrap_err().to_string();
    assert!(message.contains("candidate 'pad': the edits in [gen] cannot make it"), "{message}");
}

#[test]
fn supplied_stress_takes_every_footing() {
    let grammar = bundled("metrical-stress");
    let own = [("L H L", vec!["L H1 L", "L1 H1 L1"])];
    let tableaux = grammar.tableaux(&[], &own, &Control::default()).unwrap();
    assert_eq!(parses(&tableaux, "L H1 L"), parses(&tableau(&grammar, "L H L"), "L H1 L"));
    assert_eq!(parses(&tableaux, "L1 H1 L1").len(), 1);
}

#[test]
fn strings_are_one_tableau_in_which_an_input_names_one() {
    let grammar = grammar("strings = 3", "Length = '*[]'");
    assert_eq!(tableau(&grammar, "∅").output_count(), 6 + 36 + 216);
    let one = tableau(&grammar, "tip");
    assert_eq!((one.output_count(), Vec::from_iter(one.marks(0).iter())), (1, vec![(0, 3.0)]));
    let rows = [("pa", "pa", 2.0), ("tip", "tip", 1.0)];
    let observed = with_words(&rows, |list| grammar.observe(list, &Control::default())).unwrap();
    assert_eq!((observed.len(), observed.tokens(0)), (1, 3.0));
}

const DIGRAPHS: &str = "wugd = 1\nfold_case = true\n[segments]\nS = 's z sz zs dzs e á o ő t'\n\
                        [spelling]\nssz = 'sz sz'\n[gen]\n";

#[test]
fn what_is_unchanged_stays_as_typed() {
    let grammar = parsed(&format!(
        "{DIGRAPHS}delete = 'e'\ninsert = 'o'\nedits = 1\nwhere = '{{dzs sz}} _ sz'"
    ));
    assert_eq!(outputs(&tableau(&grammar, "Dzsessz")), ["Dzsessz", "Dzseszosz", "Dzsssz"]);
    let grammar = parsed(&format!("{DIGRAPHS}delete = 't'"));
    assert_eq!(outputs(&tableau(&grammar, "A\u{301}t")), ["A\u{301}t", "A\u{301}"]);
    assert_eq!(outputs(&tableau(&grammar, "e t ő")), ["e t ő", "e ő"]);
    // s and z side by side would read as sz.
    assert_eq!(outputs(&tableau(&grammar, "estz")), ["estz", "e s z"]);
}

#[test]
fn observed_outputs_are_compared_as_segments() {
    let grammar = bundled("hungarian");
    let rows = [
        ("dzsessz", "dzseszsz+nek", 1.0),
        ("DZSESSZ", "dzsessznek", 2.0),
        ("dzsessz", "dzsessznak", 4.0),
    ];
    let observed = with_words(&rows, |list| grammar.observe(list, &Control::default())).unwrap();
    assert_eq!(outputs(&observed), ["dzsessznak", "dzsessznek"]);
    assert_eq!(observed.frequencies(), [4.0, 3.0]);
}

#[test]
fn only_a_known_word_violates_use_listed() {
    let grammar = bundled("hungarian").with_lexicon(&[("híd", "hídnak")]).unwrap();
    let use_listed = |word| {
        let tableaux = tableau(&grammar, word);
        tableaux.rows(0).map(|parse| tableaux.marks(parse).dense(14)[13]).collect::<Vec<_>>()
    };
    assert_eq!([use_listed("HI\u{301}D"), use_listed("míd")], [[0.0, 1.0], [0.0, 0.0]]);
}

#[test]
fn an_output_is_the_input_of_another_evaluation() {
    use wugd_engine::generate::{Candidates, Input};
    use wugd_engine::segments::Form;

    let grammar = grammar("delete = 'C'\nedits = 1\nsyllables = true\nheard = 'syllables'", "");
    let generator = grammar.generator();
    let output = generator.morphology.read_output("pat+ta").unwrap();
    let (mut form, mut steps) = (Form { output, ..Form::default() }, Vec::new());
    for _ in 0..3 {
        let (space, mut listed) = (grammar.candidates(&form).unwrap(), Candidates::default());
        generator.enumerate(&Input::default(), &space, &mut listed);
        let outputs = listed.as_slice().iter().filter(|it| !it.shares_output);
        let shortest = outputs.min_by_key(|it| (it.text.len(), &it.text)).unwrap();
        steps.push(shortest.text.clone());
        form = generator.as_input(&shortest.form);
    }
    assert_eq!(steps, ["a.tta", "a.ta", "a.a"]);
}
