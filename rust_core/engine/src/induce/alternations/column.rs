//! The parts that a constraint marks, as a sparse bit set that is read eight parts at a time.
//!
//! Values have single precision, since moving them takes longer than the arithmetic.

use std::array::from_fn;

use crate::simd::{LANES, keep_lanes};

/// For each byte, its bits as 0 and 1.
static BITS: [[f32; LANES]; 256] = {
    let (mut all, mut cell) = ([[0.0; LANES]; 256], 0);
    while cell < 256 * LANES {
        all[cell / LANES][cell % LANES] = ((cell / LANES) >> (cell % LANES) & 1) as f32;
        cell += 1;
    }
    all
};

/// Each number is a block of parts, and then a byte with a bit for each part of that block.
#[derive(Clone, Debug, Hash)]
pub struct Column(Vec<u32>);

impl Column {
    /// `parts` are in rising order.
    pub fn new(parts: &[u32]) -> Self {
        let block = |own: &[u32]| own.iter().fold(own[0] >> 3 << 8, |all, it| all | 1 << (it & 7));
        Self(parts.chunk_by(|a, b| a >> 3 == b >> 3).map(block).collect())
    }

    /// Keeps the parts whose values pass a test. It has no branch, since that is hard to foresee.
    #[inline]
    pub fn retain<T>(&mut self, values: &[T], passes: impl Fn(&T) -> bool) {
        let (values, mut kept) = (values.as_chunks::<LANES>().0, 0);
        for at in 0..self.0.len() {
            let own = values[self.0[at] as usize >> 8].iter().enumerate();
            let bits = own.fold(!255, |all, (lane, it)| all | u32::from(passes(it)) << lane);
            self.0[kept] = self.0[at] & bits;
            kept += usize::from(self.0[kept] & 255 != 0);
        }
        self.0.truncate(kept);
        self.0.shrink_to_fit();
    }

    /// The total of its parts' values.
    #[inline(always)]
    pub fn sum(&self, values: &[f32]) -> f64 {
        let (values, mut total) = (values.as_chunks::<LANES>().0, 0.0);
        // Short runs keep rounding small.
        for run in self.0.chunks(256) {
            let mut sums = [0.0; LANES];
            for &block in run {
                let (own, bits) = (values[block as usize >> 8], BITS[block as usize & 255]);
                sums = from_fn(|lane| sums[lane] + own[lane] * bits[lane]);
                keep_lanes();
            }
            total += std::hint::black_box(sums).into_iter().map(f64::from).sum::<f64>();
        }
        total
    }

    #[inline(always)]
    pub fn add_to(&self, values: &mut [f32], term: f32) {
        let values = values.as_chunks_mut::<LANES>().0;
        for &block in &self.0 {
            let (own, bits) = (&mut values[block as usize >> 8], BITS[block as usize & 255]);
            *own = from_fn(|lane| own[lane] + term * bits[lane]);
            keep_lanes();
        }
    }
}
