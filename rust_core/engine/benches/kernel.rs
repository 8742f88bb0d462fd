//! One pass of the fitting kernel, against what the machine can multiply and what it can read.

use std::hint::black_box;
use std::time::Instant;

use rand::RngExt;
use wugd_engine::learn::batch::Packed;
use wugd_engine::simd::{Kernel, LANES, Lanes, dispatch, keep_lanes};
use wugd_engine::tableau::{Builder, ConstraintName, Tableaux};
use wugd_engine::{Control, Result, random};

/// Eight marks of a byte each, and their constraint's number.
const STRIP_BYTES: usize = 12;
/// The vector operations that a pass cannot do without. A strip is widened (two) and multiplied
/// (one), for harmony and again for the gradient. A row needs an exponential and its bookkeeping.
const OPERATIONS: (usize, usize) = (6, 30);

fn main() -> Result<()> {
    let control = Control::default();
    let peak = Multiplying::OPERATIONS as f64 / best_seconds(|| dispatch(Multiplying));
    println!(
        "| Workload | One pass | Vector operations a second | Of the limit | Read | Of the limit |"
    );
    println!("| --- | --- | --- | --- | --- | --- |");
    for (inputs, candidates, width) in [(10_000, 2, 13), (2000, 50, 40), (20_000, 50, 100)] {
        let data = Packed::new(&workload(inputs, candidates, width)?, false, &control)?;
        let weights = vec![0.5; width];
        let seconds = best_seconds(|| data.loss(&data.whole, &weights, &control));
        let (rows, strips) = data.size();
        let operations = (OPERATIONS.0 * strips + OPERATIONS.1 * rows) as f64 / seconds;
        let memory = vec![[1; LANES]; STRIP_BYTES * strips / size_of::<[u64; LANES]>()];
        println!(
            "| {inputs}×{candidates}×{width} | {:.0} µs | {:.1} billion | {:.0}% | {:.1} GB/s | {:.0}% |",
            seconds * 1e6,
            operations / 1e9,
            100.0 * operations / peak,
            (STRIP_BYTES * strips) as f64 / seconds / 1e9,
            100.0 * best_seconds(|| dispatch(Reading(black_box(&memory)))) / seconds,
        );
    }
    println!("\nThe limit is {:.1} billion multiply-adds of eight numbers a second.", peak / 1e9);
    Ok(())
}

fn best_seconds<T>(work: impl Fn() -> T) -> f64 {
    let once = |_| {
        let start = Instant::now();
        black_box(work());
        start.elapsed().as_secs_f64()
    };
    (0..40).map(once).fold(f64::INFINITY, f64::min)
}

/// A few common constraints and many rare ones, as in the `fitting` benchmark.
fn workload(inputs: usize, candidates: usize, width: usize) -> Result<Tableaux> {
    let (mut builder, mut random) = (Builder::default(), random::stream(1, 0));
    let rates: Vec<f64> = (1..=width).map(|k| (k as f64).powf(-0.7)).collect();
    let scale = (0.3 * width as f64).min(8.0) / rates.iter().sum::<f64>();
    for input in 0..inputs {
        builder.input(&input.to_string());
        for output in 0..candidates {
            let marks = rates.iter().map(|rate| {
                let is_violated = random.random_bool((scale * rate).min(0.7));
                if is_violated { f64::from(random.random_range(1..4)) } else { 0.0 }
            });
            builder.candidate(&output.to_string(), f64::from(output == 0), marks.enumerate());
        }
    }
    builder.finish((0..width).map(|k| ConstraintName::new(format!("C{k}"))).collect())
}

/// Independent multiply-adds on registers: all that the processor can do.
struct Multiplying;

impl Multiplying {
    const CHAINS: usize = 10;
    const OPERATIONS: usize = Self::CHAINS << 18;
}

impl Kernel for Multiplying {
    type Output = [Lanes; Self::CHAINS];

    #[inline(always)]
    fn run<const FMA: bool>(self) -> Self::Output {
        let (factor, mut chains) = black_box((Lanes::splat(0.5), [Lanes::ZERO; Self::CHAINS]));
        for _ in 0..Self::OPERATIONS / Self::CHAINS {
            chains.iter_mut().for_each(|chain| *chain = chain.mul_add::<FMA>(factor, factor));
            keep_lanes();
        }
        chains
    }
}

/// As many bytes as a pass reads, and no other work.
struct Reading<'a>(&'a [[u64; LANES]]);

impl Kernel for Reading<'_> {
    type Output = u64;

    #[inline(always)]
    fn run<const FMA: bool>(self) -> u64 {
        self.0.as_flattened().iter().fold(0, |all, word| all ^ word)
    }
}
