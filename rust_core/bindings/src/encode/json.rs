//! JSON arrays of predictions and of tableaux.

use serde::Serialize;
use wugd_engine::tableau::Tableaux;

use super::Probabilities;

pub fn predictions(predictions: &impl Probabilities, with_frequencies: bool, out: &mut Vec<u8>) {
    let tableaux = predictions.tableaux();
    each_tableau(tableaux, out, |tableau, out| {
        array(tableaux.outputs(tableau), out, |output, out| {
            text(br#"{"output":"#, tableaux.output(output), out);
            field(br#","probability":"#, predictions.probability(output), out);
            if let Some(error) = predictions.standard_error(output) {
                field(br#","standard_error":"#, error, out);
            }
            if with_frequencies {
                field(br#","frequency":"#, tableaux.frequencies()[output], out);
            }
            out.push(b'}');
        });
        if let Some(remainder) = predictions.remainder(tableau) {
            field(br#","remainder":"#, remainder, out);
        }
        if predictions.is_unproven(tableau) {
            field(br#","unproven":"#, true, out);
        }
    });
}

/// One candidate per parse.
pub fn tableaux(tableaux: &Tableaux, out: &mut Vec<u8>) {
    let width = tableaux.constraints().len();
    each_tableau(tableaux, out, |tableau, out| {
        let with_parses = |output| tableaux.parses(output).map(move |parse| (output, parse));
        array(tableaux.outputs(tableau).flat_map(with_parses), out, |(output, parse), out| {
            field(br#"{"output":"#, tableaux.output(output), out);
            if !tableaux.parse(parse).is_empty() {
                field(br#","parse":"#, tableaux.parse(parse), out);
            }
            if tableaux.frequencies()[output] > 0.0 {
                field(br#","frequency":"#, tableaux.frequencies()[output], out);
            }
            out.extend_from_slice(br#","violations":"#);
            array(tableaux.marks(parse).dense(width), out, |count, out| match count as i32 {
                0 if count == 0.0 => out.push(b'0'),
                whole if f64::from(whole) == count => field(b"", whole, out),
                _ => field(b"", count, out),
            });
            out.push(b'}');
        });
    });
}

fn each_tableau(tableaux: &Tableaux, out: &mut Vec<u8>, candidates: impl Fn(usize, &mut Vec<u8>)) {
    array(0..tableaux.len(), out, |tableau, out| {
        text(br#"{"input":"#, tableaux.input(tableau), out);
        out.extend_from_slice(br#","candidates":"#);
        candidates(tableau, out);
        out.push(b'}');
    });
}

#[inline]
pub(super) fn array<T>(
    items: impl IntoIterator<Item = T>,
    out: &mut Vec<u8>,
    write: impl Fn(T, &mut Vec<u8>),
) {
    out.push(b'[');
    for (position, item) in items.into_iter().enumerate() {
        if position > 0 {
            out.push(b',');
        }
        write(item, out);
    }
    out.push(b']');
}

/// [`field`] for a string, which seldom has anything to escape.
#[inline]
fn text(lead: &[u8], value: &str, out: &mut Vec<u8>) {
    let needs_escape = |byte| (byte < b' ') | (byte == b'"') | (byte == b'\\');
    if value.bytes().fold(false, |any, byte| any | needs_escape(byte)) {
        return field(lead, value, out);
    }
    out.extend_from_slice(lead);
    out.push(b'"');
    out.extend_from_slice(value.as_bytes());
    out.push(b'"');
}

#[inline]
pub(super) fn field(lead: &[u8], value: impl Serialize, out: &mut Vec<u8>) {
    out.extend_from_slice(lead);
    serde_json::to_writer(out, &value).expect("strings and numbers always fit a vector");
}
