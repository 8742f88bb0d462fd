//! Repeated `Prediction` and `Tableau` messages, as field 1 of whichever reply holds them.

use prost::encoding::{WireType, double, encode_key, encode_varint};
use wugd_engine::tableau::Tableaux;

use super::Probabilities;

pub fn predictions(predictions: &impl Probabilities, with_frequencies: bool, out: &mut Vec<u8>) {
    let (tableaux, mut candidate) = (predictions.tableaux(), Vec::new());
    each_tableau(tableaux, out, |tableau, out| {
        for output in tableaux.outputs(tableau) {
            candidate.clear();
            delimited(1, tableaux.output(output).as_bytes(), &mut candidate);
            double::encode(2, &predictions.probability(output), &mut candidate);
            if let Some(error) = predictions.standard_error(output) {
                double::encode(4, &error, &mut candidate);
            }
            if with_frequencies {
                double::encode(3, &tableaux.frequencies()[output], &mut candidate);
            }
            delimited(2, &candidate, out);
        }
        if let Some(remainder) = predictions.remainder(tableau) {
            double::encode(3, &remainder, out);
        }
        if predictions.is_unproven(tableau) {
            prost::encoding::bool::encode(4, &true, out);
        }
    });
}

/// One candidate per parse.
pub fn tableaux(tableaux: &Tableaux, out: &mut Vec<u8>) {
    let (width, mut candidate) = (tableaux.constraints().len(), Vec::new());
    each_tableau(tableaux, out, |tableau, out| {
        for output in tableaux.outputs(tableau) {
            for parse in tableaux.parses(output) {
                candidate.clear();
                delimited(1, tableaux.output(output).as_bytes(), &mut candidate);
                double::encode_packed(2, &tableaux.marks(parse).dense(width), &mut candidate);
                if tableaux.frequencies()[output] > 0.0 {
                    double::encode(3, &tableaux.frequencies()[output], &mut candidate);
                }
                if !tableaux.parse(parse).is_empty() {
                    delimited(4, tableaux.parse(parse).as_bytes(), &mut candidate);
                }
                delimited(2, &candidate, out);
            }
        }
    });
}

fn each_tableau(
    tableaux: &Tableaux,
    out: &mut Vec<u8>,
    mut candidates: impl FnMut(usize, &mut Vec<u8>),
) {
    let mut message = Vec::new();
    for tableau in 0..tableaux.len() {
        message.clear();
        delimited(1, tableaux.input(tableau).as_bytes(), &mut message);
        candidates(tableau, &mut message);
        delimited(1, &message, out);
    }
}

#[inline]
pub(super) fn delimited(field: u32, content: &[u8], out: &mut Vec<u8>) {
    encode_key(field, WireType::LengthDelimited, out);
    encode_varint(content.len() as u64, out);
    out.extend_from_slice(content);
}
