//! The features of IPA symbols, with the values of Hayes (2009), *Introductory Phonology*.
//!
//! All text here is in the form of [`normalized`]: `ː` is `:`, and `ç` is two characters.

use std::sync::LazyLock;

use foldhash::HashMap;

use super::normalized;

/// Each feature's name, and its other names.
pub const FEATURES: [(&str, &str); 27] = [
    ("syl", "syllabic syll"),
    ("long", ""),
    ("cons", "consonantal"),
    ("son", "sonorant"),
    ("cont", "continuant"),
    ("delrel", "delayed_release delayed-release delayedrelease"),
    ("approx", "approximant"),
    ("tap", ""),
    ("trill", ""),
    ("nasal", "nas"),
    ("voice", "voiced voi"),
    ("sg", "spread_glottis spread-glottis spreadglottis spread"),
    ("cg", "constricted_glottis constricted-glottis constrictedglottis constricted"),
    ("lab", "labial"),
    ("round", ""),
    ("labiodental", ""),
    ("cor", "coronal"),
    ("ant", "anterior"),
    ("dist", "distributed"),
    ("strid", "strident"),
    ("lat", "lateral"),
    ("dor", "dorsal"),
    ("high", ""),
    ("low", ""),
    ("front", ""),
    ("back", ""),
    ("tense", ""),
];

/// By feature; `None` is unspecified.
pub type Row = [Option<bool>; FEATURES.len()];

/// What a letter has unless [`CHART`] says otherwise. Every other feature is minus.
const UNSPECIFIED: &str = "0delrel 0ant 0dist 0strid 0high 0low 0front 0back 0tense";

/// Values, and the letters that have them. A later line overrides an earlier one.
const CHART: &[(&str, &str)] = &[
    // Vowels
    (
        "+syl +son +cont +approx +voice +dor -high -low -front -back -tense",
        "i y ɨ ʉ ɯ u ɪ ʏ ʊ e ø ɘ ɵ ɤ o ɛ œ ə ɜ ɞ ʌ ɔ ɚ ɝ æ ɶ a ɐ ɑ ɒ",
    ),
    ("+high", "i y ɨ ʉ ɯ u ɪ ʏ ʊ"),
    ("+low 0tense", "æ ɶ a ɐ ɑ ɒ"),
    ("+front", "i y ɪ ʏ e ø ɛ œ æ ɶ"),
    ("+back", "ɯ u ʊ ɤ o ʌ ɔ ɑ ɒ"),
    ("+lab +round", "y ʉ u ʏ ʊ ø ɵ o œ ɞ ɔ ɶ ɒ w ɥ ʍ"),
    ("+tense", "i y ɨ ʉ ɯ u e ø ɘ ɵ ɤ o j ɥ ɰ w ʍ"),
    ("-tense", "ɐ"),
    // Manner
    ("+cons -delrel", "p b t d ʈ ɖ c ɟ k g q ɢ ʔ ɓ ɗ ʄ ɠ ʛ"),
    ("+cons +delrel", "ʦ ʣ ʧ ʤ ʨ ʥ"),
    ("+cons +cont +delrel", "ɸ β f v θ ð s z ɬ ɮ ʃ ʒ ʂ ʐ ɕ ʑ ç ʝ x ɣ ɧ χ ʁ ħ"),
    ("+cons +cont -delrel", "ʕ"),
    ("+cont +delrel +sg", "h ɦ ʍ"),
    ("+cons +son +nasal +voice", "m ɱ n ɳ ɲ ŋ ɴ"),
    ("+cons +son +cont +approx +voice", "l ɫ ɭ ʎ ʟ ɺ ɾ ɽ ʙ r ʀ ɻ"),
    ("+son +cont +approx +voice", "j ɥ ɰ w ɹ ʋ"),
    ("+tap", "ɺ ɾ ɽ"),
    ("+trill", "ʙ r ʀ"),
    ("+voice", "b d ɖ ɟ g ɢ ɓ ɗ ʄ ɠ ʛ ʣ ʤ ʥ β v ð z ɮ ʒ ʐ ʑ ʝ ɣ ʁ ʕ ɦ"),
    ("+cg", "ʔ ɓ ɗ ʄ ɠ ʛ"),
    ("+lat", "l ɫ ɭ ʎ ʟ ɺ ɬ ɮ"),
    // Place
    ("+lab", "p b ɓ ɸ β m ʙ"),
    ("+lab +labiodental", "f v ɱ ʋ"),
    ("+cor +ant +dist -strid", "θ ð ɕ ʑ ʨ ʥ"),
    ("+cor +ant -dist -strid", "t d ɗ s z ʦ ʣ ɬ ɮ n l ɫ ɺ ɾ r"),
    ("+cor -ant +dist -strid", "ʃ ʒ ʧ ʤ ɹ ɧ c ɟ ʄ ç ʝ ɲ ʎ ɚ ɝ"),
    ("+cor -ant -dist -strid", "ʈ ɖ ʂ ʐ ɳ ɭ ɽ ɻ"),
    ("+strid", "s z ʦ ʣ ʃ ʒ ʧ ʤ ʂ ʐ ɕ ʑ ʨ ʥ ɧ"),
    ("+dor +high -low +front -back", "c ɟ ʄ ç ʝ ɲ ʎ ɕ ʑ ʨ ʥ ʟ j ɥ"),
    ("+dor +high -low", "k g ɠ x ɣ ɧ ŋ ɰ"),
    ("+dor +high -low -front +back", "w ʍ"),
    ("+dor -high -low -front +back", "q ɢ ʛ χ ʁ ɴ ʀ ɫ"),
    ("+dor -high +low -front +back", "ħ ʕ"),
];

/// Values, and the diacritics that give them.
const DIACRITICS: &[(&str, &str)] = &[
    ("+long", ":"),
    ("+nasal", "\u{303}"),
    ("+sg", "ʰʱ\u{324}"),
    ("+cg", "ʼ\u{330}"),
    ("-voice", "\u{325}\u{30A}"),
    ("+voice", "\u{32C}"),
    ("+syl", "\u{329}\u{30D}"),
    ("-syl", "\u{32F}\u{311}"),
    ("+ant +dist", "\u{32A}"),
    ("+lab +round", "ʷ"),
    ("+dor +high -low +front -back", "ʲ"),
    ("+dor +high -low -front +back", "ˠ"),
    ("+dor -high +low -front +back", "ˤˁ"),
    ("+cor -ant +dist -strid", "˞"),
    ("+front -back", "\u{31F}˖"),
    ("-front +back", RETRACTED),
];
const RETRACTED: &str = "\u{320}˗";
pub const TIES: [char; 2] = ['\u{361}', '\u{35C}'];
/// Each articulator, with the features that depend on it.
const ARTICULATORS: [&[&str]; 3] = [
    &["lab", "round", "labiodental"],
    &["cor", "ant", "dist", "strid"],
    &["dor", "high", "low", "front", "back"],
];

static LETTERS: LazyLock<HashMap<String, Row>> = LazyLock::new(|| {
    let (mut letters, mut usual) = (HashMap::default(), [Some(false); FEATURES.len()]);
    set(&mut usual, UNSPECIFIED);
    for (values, members) in CHART {
        let values = Vec::from_iter(parsed(values));
        for letter in members.split(' ') {
            let row = letters.entry(normalized(letter)).or_insert(usual);
            values.iter().for_each(|&(column, value)| row[column] = value);
        }
    }
    letters
});

/// The column of a feature, by any of its names.
pub fn column(name: &str) -> Option<usize> {
    let is_alias = |others: &str| others.split_whitespace().any(|it| it.eq_ignore_ascii_case(name));
    let by_name = FEATURES.iter().position(|feature| feature.0 == name);
    by_name.or_else(|| FEATURES.iter().position(|feature| is_alias(feature.1)))
}

fn parsed(values: &str) -> impl Iterator<Item = (usize, Option<bool>)> {
    values.split(' ').filter_map(|value| {
        let (sign, name) = value.split_at(1);
        Some((column(name)?, (sign != "0").then_some(sign == "+")))
    })
}

fn set(row: &mut Row, values: &str) {
    parsed(values).for_each(|(column, value)| row[column] = value);
}

fn has(row: &Row, values: &str) -> bool {
    parsed(values).all(|(column, value)| row[column] == value)
}

/// The letter that starts a text, and what follows it.
fn letter(text: &str) -> Option<(&'static Row, &str)> {
    let first = text.chars().next()?.len_utf8();
    let with_cedilla = text[first..].starts_with('\u{327}').then_some(first + 2);
    let found = |end: usize| Some((LETTERS.get(&text[..end])?, &text[end..]));
    with_cedilla.and_then(found).or_else(|| found(first))
}

/// What follows any diacritics that start a text.
pub fn after_diacritics(text: &str) -> &str {
    text.trim_start_matches(|c| DIACRITICS.iter().any(|(_, marks)| marks.contains(c)))
}

/// What follows the segment that starts a text: a letter or two tied ones, with their diacritics.
pub fn after_segment(text: &str) -> Option<&str> {
    let rest = after_diacritics(letter(text)?.1);
    let second = rest.strip_prefix(TIES).and_then(letter);
    Some(second.map_or(rest, |(_, rest)| after_diacritics(rest)))
}

/// The features of a segment. Two letters count as tied, whether they are or not.
pub fn features(name: &str) -> Option<Row> {
    let (first, rest) = letter(name)?;
    let mut row = match after_diacritics(rest) {
        "" => *first,
        rest => {
            let (second, rest) = letter(rest.strip_prefix(TIES).unwrap_or(rest))?;
            after_diacritics(rest).is_empty().then(|| tied(first, second))?
        }
    };
    for c in name.chars() {
        if RETRACTED.contains(c) && has(&row, "+cor -dor") {
            set(&mut row, "-ant +dist");
        } else if let Some((values, _)) = DIACRITICS.iter().find(|(_, marks)| marks.contains(c)) {
            set(&mut row, values);
        }
    }
    Some(row)
}

fn tied(first: &Row, second: &Row) -> Row {
    let with = |mut row: Row, values| {
        set(&mut row, values);
        row
    };
    if first == second || has(first, "+syl") {
        return with(*first, "+long");
    }
    if has(first, "-son -cont") && has(second, "+cons -son +cont") {
        return with(*second, "-cont +delrel");
    }
    if has(first, "+nasal") && has(second, "-son") {
        return with(*second, "+nasal");
    }
    let mut row = *first;
    for names in ARTICULATORS {
        let columns = Vec::from_iter(names.iter().filter_map(|name| column(name)));
        if first[columns[0]] == Some(false) {
            columns.into_iter().for_each(|column| row[column] = second[column]);
        }
    }
    row
}
