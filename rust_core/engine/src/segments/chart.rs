//! The feature chart inside a grammar file: feature names, then a row per segment.

use crate::notation::{Parsed, Typed};

pub struct Chart<'a> {
    pub features: Vec<Typed<'a>>,
    /// Each segment with its values; `None` is unspecified.
    pub rows: Vec<(Typed<'a>, Vec<Option<bool>>)>,
}

impl<'a> Chart<'a> {
    pub fn parse(chart: Typed<'a>) -> Parsed<Self> {
        let mut lines = chart.split('\n').filter(|line| !line.text.is_empty());
        let header = lines.next().ok_or_else(|| chart.fault("the chart is empty"))?;
        let mut features: Vec<_> = header.words().collect();
        let is_corner = |word: &Typed| word.text.eq_ignore_ascii_case("segment");
        let mut lines = lines.peekable();
        // A chart that was pasted from a spreadsheet has a heading above its segments too.
        if features.first().is_some_and(is_corner)
            && lines.peek().is_some_and(|line| line.words().count() == features.len())
        {
            features.remove(0);
        }
        let rows = lines.map(|line| row(line, features.len())).collect::<Parsed<_>>()?;
        Ok(Self { features, rows })
    }
}

fn row(line: Typed<'_>, features: usize) -> Parsed<(Typed<'_>, Vec<Option<bool>>)> {
    let mut cells = line.words();
    let segment = cells.next().unwrap_or(line);
    let values = cells.map(|cell| match cell.text {
        "+" => Ok(Some(true)),
        "-" | "−" | "–" => Ok(Some(false)),
        "0" => Ok(None),
        other => Err(cell.fault(format!("a feature's value is +, - or 0, not '{other}'"))),
    });
    let values: Vec<_> = values.collect::<Parsed<_>>()?;
    if values.len() != features {
        return Err(line.fault(format!(
            "'{}' has {} values, but the chart's first row names {features} features",
            segment.text,
            values.len()
        )));
    }
    Ok((segment, values))
}
