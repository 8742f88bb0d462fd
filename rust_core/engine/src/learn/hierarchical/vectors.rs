//! Arithmetic on columns of [`Lanes`], and small matrices with a separate problem in each lane.

use crate::simd::{LANES, Lanes, keep_lanes, vectorized_with_fma};

pub type Column = Vec<Lanes>;

/// For arguments up to 700.
#[inline(always)]
pub fn exp(x: Lanes, fma: bool) -> Lanes {
    if fma { x.exp::<true>() } else { x.exp::<false>() }
}

#[inline(always)]
pub fn ln(x: Lanes, fma: bool) -> Lanes {
    if fma { x.ln::<true>() } else { x.ln::<false>() }
}

#[inline(always)]
pub fn load(numbers: &[f64], at: usize) -> Lanes {
    Lanes(*numbers[at..].first_chunk().expect("vectors are padded"))
}

#[inline(always)]
pub fn store(numbers: &mut [f64], at: usize, lanes: Lanes) {
    numbers[at..at + LANES].copy_from_slice(&lanes.0);
}

/// For what a loop has accumulated. Without it, the compiler keeps that as four pairs of numbers,
/// and runs the whole loop two lanes at a time.
#[inline(always)]
pub fn whole(accumulated: Lanes) -> Lanes {
    std::hint::black_box(accumulated)
}

/// [`crate::simd::dot`] for long vectors.
#[inline(always)]
pub fn long_dot(a: &[f64], b: &[f64]) -> f64 {
    let ((a, our_rest), (b, their_rest)) = (a.as_chunks::<LANES>(), b.as_chunks::<LANES>());
    let mut sums = Lanes::ZERO;
    for (&a, &b) in a.iter().zip(b) {
        keep_lanes();
        sums = sums + Lanes(a) * Lanes(b);
    }
    whole(sums).sum() + crate::simd::dot(our_rest, their_rest)
}

/// Σ a × b, in each lane.
#[inline(always)]
pub fn products(a: &[Lanes], b: &[Lanes]) -> Lanes {
    let mut sum = Lanes::ZERO;
    for (&a, &b) in a.iter().zip(b) {
        keep_lanes();
        sum = sum + a * b;
    }
    whole(sum)
}

pub fn inner(a: &[Lanes], b: &[Lanes]) -> f64 {
    vectorized_with_fma(
        #[inline(always)]
        |_| products(a, b).sum(),
    )
}

#[inline(always)]
pub fn add_scaled(sums: &mut [Lanes], factor: Lanes, terms: &[Lanes]) {
    for (sum, &term) in sums.iter_mut().zip(terms) {
        keep_lanes();
        *sum = *sum + factor * term;
    }
}

#[inline(always)]
pub fn set_scaled(results: &mut [Lanes], factor: Lanes, terms: &[Lanes]) {
    for (result, &term) in results.iter_mut().zip(terms) {
        keep_lanes();
        *result = factor * term;
    }
}

/// A position in some table for each lane.
#[derive(Clone, Copy)]
pub struct Places {
    pub each: [u32; LANES],
    /// As in a fully crossed design. One vector instruction then serves all the lanes.
    pub are_equal: bool,
}

impl Places {
    pub fn new(each: [u32; LANES]) -> Self {
        Self { each, are_equal: each == [each[0]; LANES] }
    }

    #[inline(always)]
    pub fn gather(&self, table: &[f64]) -> Lanes {
        if self.are_equal {
            return Lanes::splat(table[self.each[0] as usize]);
        }
        let mut found = Lanes::ZERO;
        for lane in 0..LANES {
            found.0[lane] = table[self.each[lane] as usize];
        }
        found
    }

    /// Each lane reads its own lane of the vector that starts at its place × `stride`.
    #[inline(always)]
    pub fn gather_lanes(&self, table: &[f64], stride: usize) -> Lanes {
        if self.are_equal {
            return load(table, self.each[0] as usize * stride);
        }
        let mut found = Lanes::ZERO;
        for lane in 0..LANES {
            found.0[lane] = table[self.each[lane] as usize * stride + lane];
        }
        found
    }

    /// Adds to the numbers that [`Self::gather_lanes`] reads. No two lanes wait for each other.
    #[inline(always)]
    pub fn scatter_lanes(&self, table: &mut [f64], stride: usize, terms: Lanes) {
        if self.are_equal {
            let at = self.each[0] as usize * stride;
            return store(table, at, load(table, at) + terms);
        }
        for lane in 0..LANES {
            table[self.each[lane] as usize * stride + lane] += terms.0[lane];
        }
    }
}

/// Σ a × b over the rows of each of `count` places.
#[inline(always)]
pub fn sums_by_place<'a>(
    places: &[Places],
    count: usize,
    (a, b): (&[Lanes], &[Lanes]),
    scratch: &'a mut Vec<f64>,
) -> impl Iterator<Item = f64> + use<'a> {
    scratch.clear();
    scratch.resize(count * LANES, 0.0);
    let sums = scratch.as_mut_slice();
    for (places, (&a, &b)) in places.iter().zip(a.iter().zip(b)) {
        places.scatter_lanes(sums, LANES, a * b);
    }
    scratch.as_chunks::<LANES>().0.iter().map(|&sums| Lanes(sums).sum())
}

/// Replaces the lower triangle of a matrix, stored by rows, with the inverse of its Cholesky
/// factor. Returns the logarithm of its determinant.
#[inline(always)]
pub fn invert_factor(matrix: &mut [Lanes], size: usize, fma: bool) -> Lanes {
    let mut log_determinant = Lanes::ZERO;
    for i in 0..size {
        for j in 0..=i {
            let known = products(&matrix[i * size..][..j], &matrix[j * size..][..j]);
            let rest = matrix[i * size + j] - known;
            matrix[i * size + j] = if j < i {
                rest * matrix[j * size + j]
            } else {
                // The matrix is the identity plus a positive one, so only rounding gives less.
                let pivot = rest.max(Lanes::splat(1.0));
                log_determinant = whole(log_determinant + ln(pivot, fma));
                Lanes::splat(1.0) / pivot.map(f64::sqrt)
            };
        }
    }
    for i in 0..size {
        for j in 0..i {
            let mut sum = Lanes::ZERO;
            for k in j..i {
                keep_lanes();
                sum = sum - matrix[i * size + k] * matrix[k * size + j];
            }
            matrix[i * size + j] = sum * matrix[i * size + i];
        }
    }
    log_determinant
}

/// x ← Lx, for a lower triangle stored by rows and a vector whose lanes are `stride` apart.
#[inline(always)]
pub fn times_lower(lower: &[Lanes], size: usize, x: &mut [f64], stride: usize) {
    for i in (0..size).rev() {
        let mut sum = Lanes::ZERO;
        for k in 0..=i {
            keep_lanes();
            sum = sum + lower[i * size + k] * load(x, k * stride);
        }
        store(x, i * stride, sum);
    }
}

/// Likewise, x ← Lᵀx.
#[inline(always)]
pub fn times_upper(lower: &[Lanes], size: usize, x: &mut [f64], stride: usize) {
    for i in 0..size {
        let mut sum = Lanes::ZERO;
        for k in i..size {
            keep_lanes();
            sum = sum + lower[k * size + i] * load(x, k * stride);
        }
        store(x, i * stride, sum);
    }
}
