//! Rankings, as in `A >> B, C >> D`.

use super::{Parsed, Typed};

const DOMINATES: [&str; 3] = [">>", "≫", "»"];

/// The strata, highest first. Commas inside brackets, braces or `Align(…)` divide nothing.
pub fn parse_ranking(typed: Typed<'_>) -> Parsed<Vec<Vec<Typed<'_>>>> {
    let (text, mut strata, mut stratum) = (typed.text, Vec::new(), Vec::new());
    let item = |start: usize, end: usize, separator: usize| match typed.slice(start..end).trim() {
        item if item.text.is_empty() => Err(typed
            .slice(end..end + separator)
            .fault("a ranking has a constraint on each side of every >> and comma")),
        item => Ok(item),
    };
    let (mut start, mut depth, mut in_align) = (0, 0_usize, false);
    for (at, c) in text.char_indices() {
        // In Max<bad>>>Dep, the first > closes the morpheme.
        let sign = DOMINATES.iter().find(|&sign| text[at..].starts_with(sign));
        let sign = sign.filter(|_| !text[at..].starts_with(">>>"));
        match (c, sign) {
            _ if at < start => {}
            (_, Some(sign)) => {
                stratum.push(item(start, at, sign.len())?);
                strata.push(std::mem::take(&mut stratum));
                (start, depth, in_align) = (at + sign.len(), 0, false);
            }
            (',', _) if depth == 0 && !in_align => {
                stratum.push(item(start, at, 1)?);
                start = at + 1;
            }
            ('[' | '{', _) => depth += 1,
            (']' | '}', _) => depth = depth.saturating_sub(1),
            ('(', _) if text[..at].trim_end().ends_with("Align") => in_align = true,
            (')', _) => in_align = false,
            _ => {}
        }
    }
    stratum.push(item(start, text.len(), 0)?);
    strata.push(stratum);
    Ok(strata)
}
