use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;
use crate::Control;
use crate::tableau::ConstraintName;

fn sheet(text: &str) -> Sheet<'_> {
    let dialect = Dialect { separator: b',', decimal: None, names_cells: false };
    Sheet { text: text.as_bytes(), dialect }
}

fn layout(roles: &[Role]) -> Layout {
    let marks = roles.iter().filter(|&&role| role == Role::Marks).count();
    Layout {
        start: 0,
        end: None,
        roles: roles.to_vec(),
        headings: Vec::new(),
        constraints: (0..marks).map(|k| ConstraintName::new(k.to_string())).collect(),
        may_negate: true,
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::with_cases(500)
    })]

    #[test]
    fn pieces_of_any_size_give_one_answer(
        text in r#"x,a,1\n((x|y|"y"||),[abc],[01]?,(|"\nx,a"|"a""b")(,(0|0|0\.5|-1|))?(\n|\r\n|\r|\n\n)){0,20}"#,
        piece_bytes in 0..40usize,
    ) {
        use Role::*;
        let layout = layout(&[Input, Output, Frequency, Ignored, Marks, Empty]);
        let read = |bytes| {
            let reading = sheet(&text).tableaux_in_pieces(&layout, bytes, &Control::default());
            reading.map(|reading| reading.tableaux)
        };
        prop_assert_eq!(read(piece_bytes), read(usize::MAX));
    }

    #[test]
    fn skipping_blanks_and_zeros_finds_what_a_plain_split_does(
        cells in prop::collection::vec("|||0|0|0|0|1|10|0\\.5|05| ", 1..40),
    ) {
        let mut roles = vec![Role::Input, Role::Output];
        roles.extend(cells.iter().map(|_| Role::Marks).chain([Role::Empty]));
        let text = format!("x,a,{}", cells.join(","));
        let reading = sheet(&text).tableaux(&layout(&roles), &Control::default()).unwrap();
        let plain: Vec<f64> = cells.iter().map(|cell| cell.parse().unwrap_or(0.0)).collect();
        prop_assert_eq!(reading.tableaux.marks(0).dense(cells.len()), plain);
    }
}
