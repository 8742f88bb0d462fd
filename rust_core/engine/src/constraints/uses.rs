//! `Use[CAT bed]` marks a candidate that takes another form of CAT (Pater et al. 2012).
//!
//! The edge after a morpheme says which form was taken, in its [`Origin::index`].
//!
//! [`Origin::index`]: crate::segments::Origin

use super::morpheme_key;
use crate::error::suggestion;
use crate::notation::{Gen, Parsed, Typed};

pub const USE: &str = "Use";

/// Unlike the key of any morpheme, which has no space.
pub fn allomorph_key(morpheme: &str, allomorph: &str) -> String {
    format!("{} {}", morpheme_key(morpheme), morpheme_key(allomorph))
}

/// What `Use` alone stands for: a rule for each form of each morpheme that has several.
pub fn all_rules(keys: &Gen) -> impl Iterator<Item = String> {
    let with_choice =
        keys.allomorphs.iter().filter(|it| it.1.get_ref().split_whitespace().count() > 1);
    with_choice.flat_map(|(morpheme, forms)| {
        forms
            .get_ref()
            .split_whitespace()
            .map(move |form| format!("{USE}[{} {form}]", morpheme.get_ref()))
    })
}

/// The keys of the allomorphs that a rule marks. `None` for a rule of another kind.
pub fn marked_by(rule: Typed, keys: &Gen) -> Parsed<Option<Vec<String>>> {
    let Some(rest) =
        rule.text.trim().strip_prefix(USE).filter(|it| it.is_empty() || it.starts_with('['))
    else {
        return Ok(None);
    };
    if keys.allomorphs.is_empty() || keys.movable.is_some() {
        return Err(rule.fault("Use needs gen.allomorphs, and does not go with gen.move"));
    }
    let inside = rest.strip_prefix('[').and_then(|it| it.strip_suffix(']'));
    let Some((name, form)) = inside.and_then(|it| it.trim().rsplit_once(' ')) else {
        return Err(rule.fault("write a morpheme and one of its forms, as in Use[CAT bed]"));
    };
    let found =
        keys.allomorphs.iter().find(|it| morpheme_key(it.0.get_ref()) == morpheme_key(name));
    let Some(forms) = found.map(|it| it.1.get_ref()) else {
        let hint = suggestion(name, keys.allomorphs.keys().map(|it| it.get_ref().as_str()));
        return Err(rule.fault(format!("gen.allomorphs has no morpheme '{name}'{hint}")));
    };
    let all = forms.split_whitespace().map(|it| allomorph_key(name, it));
    let (own, others): (Vec<_>, Vec<_>) = all.partition(|key| *key == allomorph_key(name, form));
    if own.is_empty() {
        return Err(rule.fault(format!("the forms of {name} are {forms}, and not '{form}'")));
    }
    Ok(Some(others))
}
