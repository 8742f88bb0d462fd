//! What each kind of constraint counts, and the traps in reading words.

use wugd_engine::Control;

use crate::{bundled, grammar, parsed, parses, tableau, with_words};

/// The marks that one constraint gives a word's faithful candidate.
fn count(entry: &str, word: &str) -> f64 {
    tableau(&grammar("", &format!("K = {entry}\nP = '*p'\nL = '*[+lab]'")), word).marks(0).dense(3)
        [0]
}

#[test]
fn positions_are_counted_and_not_matches() {
    assert_eq!(count("'*C C'", "pppp"), 3.0);
    assert_eq!(count("'*i / a ... _'", "aatai"), 1.0);
    assert_eq!(count("'*t / a _'", "a+t"), 1.0);
    assert_eq!(count("'*t / a + _'", "at+a+t"), 1.0);
    assert_eq!(count("'*t / + _'", "ta"), 0.0);
}

#[test]
fn several_rules_mark_a_position_once() {
    let agree = "{rules = ['*[C +voice] / __ [-voice]', '*[-voice] [C +voice]']}";
    assert_eq!(count(agree, "bpbapt"), 2.0);
    assert_eq!(count("{rules = ['*p', '*[+lab]', '*C / _ #']}", "pabatt"), 3.0);
    let grammar = grammar("change = 'voice'\ndelete = 'C'", "K = {rules = ['Max', 'Ident']}");
    assert_eq!(parses(&tableau(&grammar, "pat"), "ba")[0].1, [2.0]);
}

#[test]
fn a_chart_may_head_its_segments() {
    let grammar = parsed("wugd = 1\nchart = '''Segment F\na +\nb -'''\n[constraints]\nK = '*[+F]'");
    assert_eq!(tableau(&grammar, "aba").marks(0).dense(1), [2.0]);
}

#[test]
fn unspecified_is_neither_plus_nor_minus() {
    assert_eq!([count("'*[-lab]'", "pta"), count("'*![+lab]'", "pta")], [1.0, 2.0]);
}

#[test]
fn tiers_rewards_and_distances() {
    assert_eq!(count("{rule = '*a + i', tier = 'V'}", "at+pi"), 1.0);
    assert_eq!(count("{rule = '*a', reward = true}", "papa"), -2.0);
    assert_eq!(count("{rule = '*a', distance = 'left'}", "papa"), 4.0);
    assert_eq!(count("{rule = '*a', distance = 'left', tier = 'V'}", "papa"), 1.0);
    assert_eq!(count("{rule = '*p a', distance = 'right'}", "papa"), 2.0);
}

#[test]
fn a_conjunction_marks_each_domain_once() {
    let word = "ppp+pb+b";
    assert_eq!(count("{both = 'P L'}", word), 4.0);
    assert_eq!(count("{both = 'P L', within = 'morpheme'}", word), 2.0);
    assert_eq!(count("{both = 'P P', within = 'morpheme'}", word), 1.0);
    assert_eq!(count("{both = 'L L', within = 'word'}", word), 1.0);
}

#[test]
fn tags_index_morphemes_but_not_insertions() {
    let grammar = grammar("frame = '_<loan>+ta'\ninsert = 'i'\nedits = 1", "Loan = '*loan'");
    assert_eq!(parses(&tableau(&grammar, "pa"), "piata"), [("", vec![2.0])]);
}

#[test]
fn moving_a_stress_costs_plain_ident_two_marks() {
    let grammar =
        grammar("stress = 'main'", "Plain = 'Ident[stress]'\nOnce = 'Ident[stress] [+stress]'");
    assert_eq!(parses(&tableau(&grammar, "ˈai"), "aˈi"), [("", vec![2.0, 1.0])]);
}

#[test]
fn more_than_64_rules_keep_their_order() {
    let rules =
        String::from_iter((0..150).map(|k| format!("K{k} = '{}'\n", ["*p", "Max", "*a"][k % 3])));
    let tableaux = tableau(&grammar("delete = 't'", &rules), "paat");
    assert_eq!(parses(&tableaux, "paa")[0].1, [1.0, 1.0, 2.0].repeat(50));
}

#[test]
fn ngrams_keep_what_the_outputs_attest() {
    let all = bundled("ngram-stress");
    assert_eq!(all.constraints().len(), 120 + 2 * 39 + 12);
    let tableaux = tableau(&all, "000000");
    let marks = &parses(&tableaux, "102020")[0].1;
    let of = |ngram| {
        marks[all.constraints().iter().position(|it| it.full == format!("Gram[{ngram}]")).unwrap()]
    };
    assert_eq!(
        ["# 1", "# 2", "1 0", "2 0", "0 1", "0 2"].map(of),
        [-1.0, -1.0, -1.0, -3.0, 0.0, -2.0]
    );

    // Staubs's first two languages.
    for (language, expected) in [
        ("1 10 100 1020 10200 102020 1020200 10202020", 37),
        ("1 10 102 1020 10202 102020 1020202 10202020", 31),
    ] {
        let rows: Vec<_> = language.split(' ').map(|word| (word, word, 1.0)).collect();
        let kept = parsed(&with_words(&rows, |list| all.attested_in(list)).unwrap());
        assert_eq!(kept.constraints().len(), expected);
        assert!(all.waits_for_data() && !kept.waits_for_data());
    }
}

#[test]
fn letters_are_read_by_longest_match_but_not_out_of_their_marks() {
    let segments =
        "wugd = 1\n[segments]\nS = 'o h z s zs t tʰ g a:'\n[constraints]\nLength = '*[]'\n";
    let (grammar, control) = (parsed(segments), Control::default());
    for (word, length) in
        [("hozso", 4.0), ("hoz+so", 5.0), ("hoz so", 5.0), ("tʰth", 3.0), ("ɡaː", 2.0)]
    {
        assert_eq!(tableau(&grammar, word).marks(0).counts, [length], "{word}");
    }
    let error = grammar.tableaux(&["hoz", "hőz"], &[], &control).unwrap_err();
    assert_eq!(error.to_string(), "input 2, 'hőz': unknown segment 'ő' (U+0151)");
}
