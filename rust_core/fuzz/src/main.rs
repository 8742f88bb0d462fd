//! Any bytes, given to the parser that `WUGD_FUZZ` names, must give a result or an error.

#![no_main]

use std::sync::LazyLock;

use wugd_engine::grammar::Grammar;
use wugd_engine::readers::sheet::{Dialect, Layout, Role, Sheet};
use wugd_engine::tableau::ConstraintName;
use wugd_engine::{Control, praat};

static PARSER: LazyLock<fn(&[u8])> =
    LazyLock::new(|| match std::env::var("WUGD_FUZZ").as_deref() {
        Ok("grammar") => grammar,
        Ok("praat") => praat_files,
        Ok("sheet") => sheet,
        _ => panic!("set WUGD_FUZZ to grammar, praat or sheet"),
    });

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| PARSER(bytes));

fn grammar(bytes: &[u8]) {
    let _ = Grammar::parse(&String::from_utf8_lossy(bytes));
}

fn praat_files(bytes: &[u8]) {
    let _ = praat::read_grammar(bytes, None, true, &Control::default());
    let _ = praat::read_pairs(bytes, None);
}

fn sheet(text: &[u8]) {
    use Role::*;
    let dialect = Dialect { separator: b',', decimal: None, names_cells: true };
    let (sheet, control) = (Sheet { text, dialect }, Control::default());
    let _ = sheet.rows(usize::MAX);
    for third in [Hidden, TableauFrequency] {
        let layout = Layout {
            start: 0,
            end: None,
            roles: vec![Input, Output, third, Frequency, Marks, Marks, Empty],
            headings: Vec::new(),
            constraints: ["A", "B"].map(ConstraintName::new).into(),
            may_negate: true,
        };
        let _ = sheet.tableaux(&layout, &control);
        let _ = sheet.columns(0, &layout.roles, &[], &control);
    }
}
