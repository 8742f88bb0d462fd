//! Errors name the cause and underline the text as it was typed.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use wugd_engine::Control;
use wugd_engine::grammar::{Grammar, Words};

use crate::{bundled, source};

/// The message's first line, and the text that it underlines.
fn fault(source: &str) -> (String, String) {
    let message = Grammar::parse(source).unwrap_err().to_string();
    let lines: Vec<_> = message.lines().collect();
    let [.., typed, carets] = lines[..] else { panic!("{message}") };
    let marked = typed.chars().zip(carets.chars()).filter(|pair| pair.1 == '^');
    (lines[0].to_owned(), marked.map(|pair| pair.0).collect())
}

#[track_caller]
fn assert_fault(source: &str, cause: &str, underlined: &str) {
    let (message, marked) = fault(source);
    assert!(message.contains(cause) && marked == underlined, "{message} at {marked:?}");
}

#[test]
fn faults_in_constraints() {
    for (entry, cause, underlined) in [
        (
            "'*[+voise]'",
            "constraint K: the chart has no feature 'voise'; did you mean 'voice'?",
            "voise",
        ),
        ("'*pa'", "neither a segment nor a class; terms are separated by spaces", "pa"),
        ("'*[+stress]'", "gen.stress supplies it", "stress"),
        ("'*[V +lab]'", "no segment is in the class", "[V +lab]"),
        ("'*C* / _ #'", "the focus has a fixed length", "C"),
        ("'*# / _ a'", "the focus needs a segment", "*# / _ a"),
        ("'*p / a'", "needs a _", "'"),
        ("'*{p b / _ a'", "this { has no }", "{"),
        ("'Idnet[voice]'", "a rule starts with *, Ident[feature], Max or Dep", "Idnet"),
        ("'Ident[+voice]'", "without signs", "+"),
        ("'Ident(voice)'", "as in Ident[voice]", "("),
        ("'Max C C'", "one segment", "Max C C"),
        ("{rule = '*p', tier = 'V'}", "the tier hides 'p'", "p"),
        ("{rule = '*p', wieght = 1}", "unknown key `wieght`", "wieght"),
        ("{rule = '*p', weight = nan}", "finite", "nan"),
        ("{rule = '*p', distance = 'up'}", "expected `left` or `right`", "'up'"),
        ("{rule = '*p', within = 'word'}", "within goes with both", "'word'"),
        ("{weight = 1}", "or is a name from the library", "K"),
        ("{rules = []}", "give one of", "K"),
        ("{rules = ['*p', 'Max']}", "all markedness or all faithfulness", "Max"),
        ("{rules = ['*p', '*b'], distance = 'left'}", "a single rule", "'left'"),
        ("'*[p b]'", "write {a b} for any of several", "[p b]"),
        ("“*p”", "straight quotes", "“*p”"),
        ("{rule = '*p', weight = '2,5'}", "a number without quotes", "'2,5'"),
        ("'*p'\n*Coda = '*p'", "needs quotes", "*"),
        ("{both = 'Other Othre'}", "did you mean 'Other'?", "Othre"),
        ("{both = 'Other Other'}", "set within", "Other Other"),
        ("{both = 'K Other'}", "not other conjunctions", "K Other"),
        ("{ngrams = 'C V'}", "needs max", "C V"),
        ("{ngrams = 'C +', max = 2}", "segments, classes and #", "+"),
        ("{ngrams = 'p b t d a i', max = 6}", "over 5000 n-grams", "p b t d a i"),
        ("{ngrams = 'C V', max = 2, attested = ['C p']}", "no sequence of the terms", "['C p']"),
    ] {
        assert_fault(&source("", &format!("K = {entry}\nOther = '*a'")), cause, underlined);
    }
}

#[test]
fn faults_in_generators() {
    for (keys, cause, underlined) in [
        ("change = 'voice place'", "no feature 'place'", "place"),
        ("delete = ['C']", "in one pair of quotes", "['C']"),
        ("insert = 'a'", "insert needs edits", "a"),
        ("edits = 2", "none is given", "2"),
        ("delete = 'C'\nedits = -1", "small whole number", "-1"),
        ("delete = '#'", "not an edge", "#"),
        ("delete = 'C'\nwhere = 'V'", "needs a _", "'"),
        ("feet = true", "feet need stress", "true"),
        ("stress = 'primary'", "one of `main`, `secondary`, `any`", "'primary'"),
        ("hidden = 'voice'", "the chart already has the feature", "voice"),
        ("hidden = 'b c d e f g h i j k l m n o'", "doubles the kinds of segment", "o"),
        ("strings = 3\ndelete = 'C'", "stands alone", "3"),
        ("frame = '_<lone>+a'", "not among the grammar's tags", "_<lone>"),
        ("allomorphs.X = 'a ax'", "unknown segment 'x' (U+0078)", "ax"),
        ("change = 'voice'\nlist.bad = 'bat bap'", "not among the candidates", "bap"),
    ] {
        assert_fault(&source(keys, ""), cause, underlined);
    }
}

#[test]
fn faults_in_segments() {
    let twins = "wugd = 1\nchart = '''\nvoice\np -\nb +\nd +\n'''\n";
    assert_eq!(crate::parsed(twins).warnings(), ["The chart cannot tell b, d apart."]);
    assert_fault(&format!("{twins}[gen]\nchange = 'voice'"), "p could become b or d", "voice");
    let segments = "wugd = 1\r\n[segments]\r\nS = 'á ő'\r\n[classes]\r\n";
    assert_fault(
        &format!("{segments}'ő' = 'S'"),
        "line 5, column 2: class ő is named like a segment",
        "ő",
    );
    assert_fault(&format!("{segments}A = '{{á B}}'\nB = '!A'"), "defined through itself", "A");
    assert_fault(&format!("{segments}ű = 'S'"), "needs quotes", "ű");
    assert!(fault("[segments]\nS = 'a'").0.contains("wugd = 1"));
}

#[test]
fn faults_in_rankings() {
    for (ranking, cause, underlined) in [
        ("Own >> Onset", "gen.syllables supplies it", "Onset"),
        ("Own >> Trochee", "it needs gen.feet", "Trochee"),
        ("Own, Align(Foot, L, Word, L)", "Foot needs gen.feet", "Foot"),
        ("Own, Align(V, up, Word, L)", "each with L or R", "up"),
        ("Own >> NoCodda", "did you mean 'NoCoda'?", "NoCodda"),
        ("Max >> Ownn", "did you mean 'Own'?", "Ownn"),
        ("Own > Max", "write a ranking as in", "Own > Max"),
        ("Own,, Max", "on each side of every >> and comma", ","),
        ("Own >> Max >> Max", "in the ranking twice", "Max"),
        ("Max", "the ranking lacks Own", "Own"),
        ("Own, *Margin", "stands alone between >>", "*Margin"),
        ("Own >> Max<pa>", "rank that too", "Max<pa>"),
        ("Own, Agree(voice)", "as in Agree[voice]", "("),
        ("Own, Contiguity V", "no focus and no context", "V"),
        ("Own, *[αvoise]", "did you mean 'voice'?", "voise"),
        ("Own, *[>αvoice]", "compare sonority", ">αvoice"),
        ("Own, *[αvoice] [αplace]", "its own letter", "αvoice"),
        ("Own, *k", "add it to ipa", "k"),
    ] {
        let source =
            format!("wugd = 1\nipa = 'p b m a'\nranking = '{ranking}'\nconstraints.Own = '*b'");
        assert_fault(&source, cause, underlined);
    }
}

#[test]
fn faults_in_ipa_and_structure() {
    for (keys, cause, underlined) in [
        ("ipa = 'p a X'", "give it a row in a chart", "X"),
        ("ipa = 'p a'\ninputs = 'pa ka'", "unknown segment 'k'", "ka"),
        ("ipa = 'p a'\nfeatures.a = 'back'", "starts with +, - or 0", "back"),
        ("ipa = 'p a'\nfeatures.a = '+bak'", "did you mean 'back'?", "bak"),
        ("ipa = 'p a'\nsonority = 'V > Stop'", "neither a segment nor a class", "Stop"),
        ("ipa = 'p a'\ngen.syllables = 'C V'", "exactly one term, the nucleus", "C V"),
        ("ipa = 'p a'\ngen.syllables = '(C) V'", "written C?", "("),
        ("ipa = 'p a'\ngen.moras = 'V'", "moras need gen.syllables", "'V'"),
        ("ipa = 'p a'\ngen.heard = 'feet'", "it needs gen.feet", "feet"),
        ("ipa = 'p a'\ngen.move = 'af'", "declare this one", "af"),
        ("ipa = 'p a'\ngen.change = 'p > a > p'", "a change has one >", "p > a > p"),
        (
            "ipa = 'p a'\nranking = 'Max [+coda]'\ngen.syllables = true",
            "has no syllables",
            "[+coda]",
        ),
    ] {
        assert_fault(&format!("wugd = 1\n{keys}"), cause, underlined);
    }
}

#[test]
fn faults_in_words() {
    for (name, word, cause) in [
        ("final-devoicing", "bad<lone>", "'lone' is not among the grammar's tags"),
        ("final-devoicing", "ˈbad", "stress marks need gen.stress"),
        ("final-devoicing", "bad++a", "+ needs a morpheme on each side"),
        ("final-devoicing", "b.a.d", "if it is a separator"),
        ("lexical-stress", "paaˈ", "ˈ stresses the next segment, and none follows"),
        ("lexical-stress", "paa'ta", "stress is written ˈ"),
    ] {
        let message =
            bundled(name).tableaux(&[word], &[], &Control::default()).unwrap_err().to_string();
        assert!(
            message.starts_with(&format!("input 1, '{word}'")) && message.contains(cause),
            "{message}"
        );
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 1500,
        rng_seed: RngSeed::Fixed(5),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn no_ranking_or_structured_output_panics(
        ranking in r"((Onset|Max|Align\(|\*|\[|\]|α|-|>|<|,|>>|σ|\.|L|\)|voice|place|Word|V|Agree) ?){1,7}",
        word in r"([pa]|<af>|[nʰ+ ˈː\u{361}\u{329}]){1,4}",
        own in r"[paan+.()ˈ \u{329}\u{32F}]{0,6}",
    ) {
        let keys = "move = 'af'\nmerge = '[]'\nedits = 1\nsyllables = 'C? [] C?'\nstress = 'any'\nfeet = true\nheard = 'feet'";
        let file = |ranking: &str| format!("wugd = 1\nipa = '...'\ntags = 'af'\nranking = '{ranking}'\n[gen]\n{keys}");
        let grammar = Grammar::parse(&file(&ranking)).unwrap_or_else(|_| crate::parsed(&file("Contiguity")));
        for words in [Words::Inputs(&[&word], &[]), Words::Inputs(&[], &[(&word, vec![&own])])] {
            if let Ok((tableaux, explanations)) = grammar.explain(words, &Control::default()) {
                prop_assert_eq!(tableaux.parse_count(), explanations.len());
            }
        }
    }

    #[test]
    fn no_rule_or_word_panics(
        rule in r"(\*|Max |Dep |Ident\[voice\] )((a|C|V|\[\]|[!#+()*?{}\[\]_/ő]|\.\.\.) ?){0,3}(/ ([aC#+)]\*? ){0,2}_ ([aV#(]\?? ){0,2})?",
        word in r"([pa]|<loan>|[pa+ ˈ∅\u{301}]){1,4}",
        own in r"[pat+ ˈ∅]{0,4}",
    ) {
        let keys = "insert = 'a'\ndelete = '[]'\nedits = 1\nstress = 'main'\nfeet = true";
        let constraints = format!("K = {{rule = '{rule}', distance = 'right'}}");
        let grammar = Grammar::parse(&source(keys, &constraints)).unwrap_or_else(|_| crate::grammar(keys, "K = '*a'"));
        let control = Control::default();
        for words in [Words::Inputs(&[&word], &[]), Words::Inputs(&[], &[(&word, vec![&own])])] {
            if let Ok((tableaux, explanations)) = grammar.explain(words, &control) {
                prop_assert_eq!(tableaux.parse_count(), explanations.len());
            }
        }
    }
}
