//! Cutting a large request into pieces, without the GIL. Python then parses one piece at a time.

use std::collections::BTreeMap;

use prost::encoding::{self, DecodeContext, WireType};
use pyo3::prelude::*;
use serde::de::IgnoredAny;

use crate::call::InvalidInput;

/// Neighbouring members of a list or object, or records of a field. Its stub describes the fields.
#[pyclass(frozen, get_all, module = "wugd._core")]
#[derive(Default)]
pub struct Piece {
    start: usize,
    end: usize,
    members: usize,
    items: usize,
    value: Option<usize>,
}

/// Adds one member, to the last piece if it has room.
fn append(pieces: &mut Vec<Piece>, member: Piece, size: usize) {
    match pieces.last_mut() {
        Some(last) if member.end - last.start <= size => {
            last.end = member.end;
            last.members += 1;
            last.items += member.items;
        }
        _ => {
            let value = member.value.filter(|_| member.end - member.start > size);
            pieces.push(Piece { value, ..member });
        }
    }
}

#[pyfunction]
pub fn check_json(py: Python<'_>, text: &[u8]) -> PyResult<()> {
    let checked = py.detach(|| serde_json::from_slice::<IgnoredAny>(text));
    checked.map(drop).map_err(|error| InvalidInput::new_err(format!("this is not JSON: {error}")))
}

#[pyfunction]
pub fn json_pieces(py: Python<'_>, text: &[u8], start: usize, size: usize) -> Vec<Piece> {
    py.detach(|| split_json(text, start, size))
}

fn split_json(text: &[u8], start: usize, size: usize) -> Vec<Piece> {
    let from = |start| Piece { start, value: Some(start), members: 1, ..Piece::default() };
    let (mut pieces, mut member) = (Vec::new(), from(start + 1));
    // Keys and the items of lists are alike in following no colon. Each colon takes back its key.
    let (mut depth, mut follows_colon, mut is_empty) = (0, false, true);
    let mut bytes = text.iter().enumerate().skip(start + 1);
    while let Some((at, &byte)) = bytes.next() {
        match byte {
            b' ' | b'\t' | b'\n' | b'\r' => continue,
            b',' | b']' | b'}' if depth == 0 => {
                if !is_empty {
                    append(&mut pieces, Piece { end: at, ..member }, size);
                }
                if byte != b',' {
                    break;
                }
                member = from(at + 1);
            }
            b']' | b'}' => depth -= 1,
            b'[' | b'{' => {
                depth += 1;
                member.items += usize::from(!follows_colon);
            }
            b':' if depth == 0 => member.value = Some(at + 1),
            b':' => member.items = member.items.saturating_sub(1),
            b'"' => {
                member.items += usize::from(!follows_colon);
                while let Some((_, &byte)) = bytes.next().filter(|(_, byte)| **byte != b'"') {
                    if byte == b'\\' {
                        bytes.next();
                    }
                }
            }
            _ => {}
        }
        (follows_colon, is_empty) = (byte == b':', false);
    }
    pieces
}

/// A field's records one after another, and their pieces.
type Records = (Vec<u8>, Vec<Piece>);

#[pyfunction]
pub fn protobuf_pieces(
    py: Python<'_>,
    wire: &[u8],
    numbers: Vec<u32>,
    size: usize,
) -> Option<BTreeMap<u32, Records>> {
    py.detach(|| split_protobuf(wire, &numbers, size).ok())
}

fn split_protobuf(
    mut wire: &[u8],
    numbers: &[u32],
    size: usize,
) -> Result<BTreeMap<u32, Records>, prost::DecodeError> {
    let mut fields = BTreeMap::<u32, Records>::new();
    while !wire.is_empty() {
        let rest = wire;
        let (number, kind) = encoding::decode_key(&mut wire)?;
        let mut payload = wire;
        encoding::skip_field(kind, number, &mut wire, DecodeContext::default())?;
        if numbers.contains(&number) {
            let (records, pieces) = fields.entry(number).or_default();
            let start = records.len();
            records.extend_from_slice(&rest[..rest.len() - wire.len()]);
            let end = records.len();
            let value = match kind {
                WireType::LengthDelimited => {
                    Some(end - encoding::decode_varint(&mut payload)? as usize)
                }
                _ => None,
            };
            append(pieces, Piece { start, end, members: 1, items: 1, value }, size);
        }
    }
    Ok(fields)
}
