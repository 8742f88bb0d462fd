//! The loss on lattices, against that on tableaux and against finite differences.

use rand::RngExt;
use wugd_engine::grammar::Evidence;
use wugd_engine::learn::batch::{self, Assumption, Packed, Restarts, Settings};
use wugd_engine::optimize::Stop;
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

#[test]
fn a_fit_that_samples_its_lattices_ends_at_an_optimum_of_them_all() {
    let control = &Control::default();
    for seed in 0..20 {
        let random = &mut random::stream(7, seed);
        let case = case(random);
        let (grammar, word) = (parsed(&case.source), case.word.as_str());
        let (all, width) = (tableau(&grammar, word), grammar.constraints().len());
        // The sample has every fourth word, and so hears only the first of these.
        let rows =
            [(); 4].map(|()| (word, all.output(random.random_range(0..all.output_count())), 300.0));
        let listed = with_words(&rows, |list| grammar.observe(list, control)).unwrap();
        let listed = Packed::new(&listed, false, control).unwrap();

        let choices = |output| grammar.choices(word, output, control).unwrap();
        let evidence = rows.map(|(_, output, _)| Evidence {
            input: word.into(),
            whole: choices(None).0.lattice.into(),
            heard: vec![(output.into(), 1.0, choices(Some(output)).1.unwrap().lattice.into())],
        });
        let evidence = Vec::from_iter(evidence.iter().cycle().take(1200).cloned());
        let none = grammar.tableaux(&[], &[], control).unwrap();
        let summed = Packed::with_lattices(&none, &evidence, false, control).unwrap();
        assert!(summed.sample.is_some());

        let settings = Settings {
            assumptions: vec![Assumption { sigma: Some(1.0), ..Assumption::default() }; width],
            allow_negative: true,
            temperature: 1.0,
            method: None,
            max_iterations: 1000,
            restarts: Restarts::default(),
        };
        let fit = batch::fit(&none, &summed, &settings, control).unwrap();
        let (loss, slopes) = listed.loss(&listed.whole, &fit.weights, control).unwrap();
        assert_eq!(fit.stop, Stop::Converged);
        assert!((loss + fit.log_likelihood).abs() < 1e-6, "{}", case.source);
        for (slope, weight) in slopes.iter().zip(&fit.weights) {
            assert!((slope + weight).abs() < 1e-2, "{slope} at {weight}\n{}", case.source);
        }
    }
}
