//! The one normal form in which all text is compared.

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::{decompose_canonical, is_combining_mark};

/// Replaces `normal` with `text` in NFD, with `ɡ` as `g` and `ː` as `:`.
///
/// NFKC would turn `ʰ` into `h`. This goes character by character because the library's iterator,
/// which only stacked marks need, would take most of a prediction's time.
#[inline]
pub fn normalize(text: &str, fold_case: bool, normal: &mut String) {
    normal.clear();
    let (mut after_mark, mut has_stacked_marks) = (false, false);
    let mut push = |c: char| {
        let is_mark = is_mark(c);
        has_stacked_marks |= after_mark && is_mark;
        after_mark = is_mark;
        match c {
            'A'..='Z' if fold_case => normal.push(c.to_ascii_lowercase()),
            _ if c.is_ascii() || is_mark => normal.push(c),
            _ if fold_case => normal.extend(c.to_lowercase().map(keyboard_twin)),
            _ => normal.push(keyboard_twin(c)),
        }
    };
    for c in text.chars() {
        if c.is_ascii() { push(c) } else { decompose_canonical(c, &mut push) }
    }
    if has_stacked_marks {
        *normal = normal.nfd().collect();
    }
}

/// [`normalize`] for the grammar's own names, whose case always matters.
pub fn normalized(text: &str) -> String {
    let mut normal = String::new();
    normalize(text, false, &mut normal);
    normal
}

#[inline]
pub(super) fn is_mark(c: char) -> bool {
    c >= '\u{300}' && (c <= '\u{36F}' || is_combining_mark(c))
}

fn keyboard_twin(c: char) -> char {
    match c {
        'ɡ' => 'g',
        'ː' => ':',
        _ => c,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn agrees_with_plain_nfd() {
        for text in ["hádél", "ő\u{323}", "a\u{301}\u{323}x", "ệ", "tʰ", "한", "ǖ"] {
            assert_eq!(normalized(text), text.nfd().collect::<String>());
        }
        assert_eq!(normalized("ɡaː"), "ga:");
    }
}
