//! Arithmetic on eight numbers at once, compiled for each instruction set and chosen at run time.
//!
//! Kernels are plain loops over arrays, marked `#[inline(always)]` so that they are compiled
//! inside [`dispatch`] with its instructions enabled.

use std::array::from_fn;
use std::f64::consts::{LOG2_E, SQRT_2};
use std::ops::{Add, Div, Mul, Sub};
use std::sync::LazyLock;

use pulp::{Arch, Simd, WithSimd};

pub const LANES: usize = 8;

/// A loop to vectorise. `FMA` says whether fused multiply-add is an instruction here.
pub trait Kernel {
    type Output;
    fn run<const FMA: bool>(self) -> Self::Output;
}

/// Runs a kernel with the widest instructions that this processor has, or with those that
/// `WUGD_SIMD` (`avx2`, `portable`) allows.
pub fn dispatch<K: Kernel>(kernel: K) -> K::Output {
    struct Enabled<K>(K);
    impl<K: Kernel> WithSimd for Enabled<K> {
        type Output = K::Output;
        #[inline(always)]
        fn with_simd<S: Simd>(self, _: S) -> K::Output {
            if S::IS_SCALAR { self.0.run::<false>() } else { self.0.run::<true>() }
        }
    }
    ARCH.dispatch(Enabled(kernel))
}

/// As [`dispatch`], for an `#[inline(always)]` closure that needs no fused multiply-add.
pub fn vectorized<T>(work: impl FnOnce() -> T) -> T {
    ARCH.dispatch(work)
}

/// The same, for a closure that is told whether there is one.
#[inline(always)]
pub fn vectorized_with_fma<T>(work: impl FnOnce(bool) -> T) -> T {
    struct Closure<F>(F);
    impl<T, F: FnOnce(bool) -> T> Kernel for Closure<F> {
        type Output = T;
        #[inline(always)]
        fn run<const FMA: bool>(self) -> T {
            self.0(FMA)
        }
    }
    dispatch(Closure(work))
}

pub(crate) static ARCH: LazyLock<Arch> =
    LazyLock::new(|| match std::env::var("WUGD_SIMD").as_deref() {
        Ok("portable") => Arch::Scalar,
        #[cfg(target_arch = "x86_64")]
        Ok("avx2") => pulp::x86::V3::try_new().map_or(Arch::Scalar, Arch::V3),
        _ => Arch::new(),
    });

/// Put in a loop over [`Lanes`], this stops the compiler from vectorising across its turns, with
/// gathers that take ten times as long.
#[inline(always)]
pub fn keep_lanes() {
    std::hint::black_box(());
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(align(64))]
pub struct Lanes(pub [f64; LANES]);

/// ln 2 in two parts. The first has trailing zeros, so its product with an exponent is exact.
const LN_2: (f64, f64) = (0.693_147_180_369_123_8, 1.908_214_929_270_587_7e-10);
/// Adding this leaves a number's nearest integer in the low bits.
pub const ROUNDER: f64 = 6_755_399_441_055_744.0;

impl Lanes {
    pub const ZERO: Self = Self([0.0; LANES]);

    #[inline(always)]
    pub fn splat(value: f64) -> Self {
        Self([value; LANES])
    }

    #[inline(always)]
    pub fn widen<T: Copy + Into<f64>>(values: &[T; LANES]) -> Self {
        Self(from_fn(|lane| values[lane].into()))
    }

    #[inline(always)]
    pub fn zip(mut self, other: Self, combine: impl Fn(f64, f64) -> f64) -> Self {
        for lane in 0..LANES {
            self.0[lane] = combine(self.0[lane], other.0[lane]);
        }
        self
    }

    #[inline(always)]
    pub fn map(self, change: impl Fn(f64) -> f64) -> Self {
        self.zip(self, |value, _| change(value))
    }

    #[inline(always)]
    pub fn max(self, other: Self) -> Self {
        self.zip(other, |a, b| if a > b { a } else { b })
    }

    #[inline(always)]
    pub fn sum(self) -> f64 {
        let [a, b, c, d, e, f, g, h] = self.0;
        ((a + e) + (c + g)) + ((b + f) + (d + h))
    }

    /// A bit for each lane in which `self` is the greater.
    #[inline(always)]
    pub fn above(self, other: Self) -> u32 {
        let mut lanes = 0;
        for lane in 0..LANES {
            lanes |= u32::from(self.0[lane] > other.0[lane]) << lane;
        }
        lanes
    }

    /// `self * factor + term`.
    #[inline(always)]
    pub fn mul_add<const FMA: bool>(mut self, factor: Self, term: Self) -> Self {
        for lane in 0..LANES {
            let (a, b, c) = (self.0[lane], factor.0[lane], term.0[lane]);
            self.0[lane] = if FMA { a.mul_add(b, c) } else { a * b + c };
        }
        self
    }

    #[inline(always)]
    fn polynomial<const FMA: bool, const N: usize>(self, coefficients: [f64; N]) -> Self {
        // Even and odd powers in two chains, each half as long to wait for. N is even.
        let square = self * self;
        let (mut even, mut odd) =
            (Self::splat(coefficients[N - 2]), Self::splat(coefficients[N - 1]));
        for pair in (0..N / 2 - 1).rev() {
            even = even.mul_add::<FMA>(square, Self::splat(coefficients[2 * pair]));
            odd = odd.mul_add::<FMA>(square, Self::splat(coefficients[2 * pair + 1]));
        }
        odd.mul_add::<FMA>(self, even)
    }

    /// e^x for x ≤ 700, to two units in the last place; 0 below −700.
    #[inline(always)]
    pub fn exp<const FMA: bool>(self) -> Self {
        const TAYLOR: [f64; 14] = {
            let (mut terms, mut power) = ([1.0; 14], 1);
            while power < 14 {
                terms[power] = terms[power - 1] / power as f64;
                power += 1;
            }
            terms
        };
        let x = self.max(Self::splat(-700.0));
        let rounded = x.mul_add::<FMA>(Self::splat(LOG2_E), Self::splat(ROUNDER));
        let exponent = rounded - Self::splat(ROUNDER);
        let rest = exponent.mul_add::<FMA>(Self::splat(-LN_2.0), x);
        let rest = exponent.mul_add::<FMA>(Self::splat(-LN_2.1), rest);
        let scaled = rest.polynomial::<FMA, 14>(TAYLOR).zip(rounded, |mantissa, rounded| {
            f64::from_bits(mantissa.to_bits().wrapping_add(rounded.to_bits() << 52))
        });
        scaled.zip(self, |value, x| if x > -700.0 { value } else { 0.0 })
    }

    /// ln x for finite x of at least 1e-300.
    #[inline(always)]
    pub fn ln<const FMA: bool>(self) -> Self {
        // ln m = 2 atanh((m − 1) / (m + 1)), for the mantissa m in [√½, √2).
        const ATANH: [f64; 10] = {
            let (mut terms, mut power) = ([0.0; 10], 0);
            while power < 10 {
                terms[power] = 2.0 / (2 * power + 1) as f64;
                power += 1;
            }
            terms
        };
        let biased = |x: f64| x.to_bits().wrapping_add(2f64.to_bits() - SQRT_2.to_bits()) >> 52;
        let exponent =
            self.map(|x| f64::from_bits(ROUNDER.to_bits() | biased(x)) - (ROUNDER + 1023.0));
        let mantissa = self
            .map(|x| f64::from_bits(x.to_bits().wrapping_sub(biased(x).wrapping_sub(1023) << 52)));
        let ratio = (mantissa - Self::splat(1.0)) / (mantissa + Self::splat(1.0));
        let series = (ratio * ratio).polynomial::<FMA, 10>(ATANH);
        let low = ratio.mul_add::<FMA>(series, exponent * Self::splat(LN_2.1));
        exponent.mul_add::<FMA>(Self::splat(LN_2.0), low)
    }
}

/// Σ a × b. Eight sums run side by side, where one would wait for each addition.
#[inline(always)]
pub fn dot(a: &[f64], b: &[f64]) -> f64 {
    let ((a, our_rest), (b, their_rest)) = (a.as_chunks::<LANES>(), b.as_chunks::<LANES>());
    let mut sums = Lanes::ZERO;
    for (&a, &b) in a.iter().zip(b) {
        sums = sums + Lanes(a) * Lanes(b);
    }
    our_rest.iter().zip(their_rest).fold(sums.sum(), |sum, (a, b)| sum + a * b)
}

/// Likewise, Σ numbers.
pub fn sum(numbers: &[f64]) -> f64 {
    let (numbers, rest) = numbers.as_chunks::<LANES>();
    let sums = numbers.iter().fold(Lanes::ZERO, |sums, &numbers| sums + Lanes(numbers));
    rest.iter().fold(sums.sum(), |sum, number| sum + number)
}

/// Likewise, the largest of some numbers and 0.
#[inline(always)]
pub fn largest(numbers: &[f64]) -> f64 {
    let (numbers, rest) = numbers.as_chunks::<LANES>();
    let most = numbers.iter().fold(Lanes::ZERO, |most, &numbers| Lanes(numbers).max(most));
    most.0.iter().chain(rest).copied().fold(0.0, f64::max)
}

/// sums += factor × terms.
#[inline(always)]
pub fn axpy(sums: &mut [f64], factor: f64, terms: &[f64]) {
    sums.iter_mut().zip(terms).for_each(|(sum, term)| *sum += factor * term);
}

macro_rules! lanewise {
    ($($operator:ident $method:ident),*) => {$(
        impl $operator for Lanes {
            type Output = Self;
            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                self.zip(other, f64::$method)
            }
        }
    )*};
}
lanewise!(Add add, Sub sub, Mul mul, Div div);

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn exp_and_ln_match_the_standard_library() {
        for step in 0..20_000 {
            let x = -0.0349 * f64::from(step);
            for exp in [Lanes::exp::<true>, Lanes::exp::<false>] {
                assert!((exp(Lanes::splat(x)).0[0] / x.exp() - 1.0).abs() < 5e-16, "exp {x}");
            }
            let y = 1.0 + f64::from(step).powi(3) * 1e-7;
            for ln in [Lanes::ln::<true>, Lanes::ln::<false>] {
                assert!((ln(Lanes::splat(y)).0[0] - y.ln()).abs() <= 5e-16 * y.ln(), "ln {y}");
            }
        }
        assert_eq!(Lanes::splat(f64::NEG_INFINITY).exp::<true>(), Lanes::ZERO);
    }
}
