//! The loss on lattices, against that on tableaux and against finite differences.

use rand::RngExt;
use wugd_engine::grammar::Evidence;
use wugd_engine::learn::batch::Packed;
use wugd_engine::{Control, random};

use crate::random_grammars::case;
use crate::{parsed, tableau, with_words};

#[test]
fn the_loss_and_its_derivatives_agree_on_random_grammars() {
    let control = &Control::default();
    for seed in 0..200 {
        let random = &mut random::stream(6, seed);
        let case = case(random);
        let (grammar, word) = (parsed(&case.source), case.word.as_str());
        let (all, width) = (tableau(&grammar, word), grammar.constraints().len());
        let rows =
            [1.0, 2.5].map(|n| (word, all.output(random.random_range(0..all.output_count())), n));
        let listed = with_words(&rows, |list| grammar.observe(list, control)).unwrap();
        let listed = Packed::new(&listed, false, control).unwrap();

        let choices = |output| grammar.choices(word, output, control).unwrap();
        let heard =
            rows.map(|(_, it, n)| (it.into(), n, choices(Some(it)).1.unwrap().lattice.into()));
        let whole = choices(None).0.lattice.into();
        let evidence = [Evidence { input: word.into(), whole, heard: heard.into() }];
        let none = grammar.tableaux(&[], &[], control).unwrap();
        let summed = Packed::with_lattices(&none, &evidence, false, control).unwrap();

        let weights: Vec<f64> = (0..width).map(|_| random.random_range(-1.0..2.0)).collect();
        let loss =
            |data: &Packed, weights: &[f64]| data.loss(&data.whole, weights, control).unwrap();
        let ((value, gradient), expected) = (loss(&summed, &weights), loss(&listed, &weights));
        let hessian = summed.hessian(&summed.whole, &weights, control).unwrap().dense;
        let close = |a: f64, b: f64, tolerance: f64| {
            assert!(
                (a - b).abs() <= tolerance * b.abs().max(1.0),
                "{a} is not {b}\n{}",
                case.source
            );
        };
        close(value, expected.0, 1e-9);
        let listed_hessian = listed.hessian(&listed.whole, &weights, control).unwrap().dense;
        for k in 0..width {
            close(gradient[k], expected.1[k], 1e-9);
            (0..width).for_each(|j| close(hessian[(j, k)], listed_hessian[(j, k)], 1e-9));
            assert_eq!(summed.columns[k].scale == 0.0, listed.columns[k].scale == 0.0);
            let [above, below] = [1e-5, -1e-5].map(|step| {
                let mut moved = weights.clone();
                moved[k] += step;
                loss(&summed, &moved)
            });
            close(gradient[k], (above.0 - below.0) / 2e-5, 1e-6);
            (0..width).for_each(|j| close(hessian[(j, k)], (above.1[j] - below.1[j]) / 2e-5, 1e-6));
        }
    }
}
