//! Vectors of sixteen lanes, on whichever instruction set the CPU has.
//!
//! Results do not depend on that set: the width is fixed, floats are never summed across lanes,
//! and no multiply-add is fused.

use std::sync::OnceLock;

use fearless_simd::{Level, f32x16, i32x16, prelude::*};

use crate::{Error, Result};

/// The number of lanes.
pub const LANES: usize = 16;

/// Sixteen floats in registers.
pub type Floats<S> = f32x16<S>;

/// Sixteen floats in memory, on one cache line.
#[derive(Debug, Clone, Copy, Default, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C, align(64))]
pub struct Lanes(pub [f32; LANES]);

impl Lanes {
    /// Loads the floats into registers.
    #[inline(always)]
    pub fn load<S: Simd>(&self, simd: S) -> Floats<S> {
        Floats::load_array_ref(simd, &self.0)
    }
}

impl<S: Simd> From<Floats<S>> for Lanes {
    #[inline(always)]
    fn from(floats: Floats<S>) -> Self {
        Self(floats.to_array())
    }
}

static LEVEL: OnceLock<Level> = OnceLock::new();

/// The instruction set in use: the CPU's best, unless [`choose`] named another.
pub fn level() -> Level {
    *LEVEL.get_or_init(Level::new)
}

/// The instruction sets that this CPU runs, by name, the best last.
pub fn levels() -> Vec<(&'static str, Level)> {
    let best = Level::new();
    #[cfg(target_arch = "x86_64")]
    let levels = [
        ("sse2", best.as_sse2().map(Level::Sse2)),
        ("sse4.2", best.as_sse4_2().map(Level::Sse4_2)),
        ("avx2", best.as_avx2().map(Level::Avx2)),
        ("avx512", best.as_avx512().map(Level::Avx512)),
    ];
    #[cfg(not(target_arch = "x86_64"))]
    let levels = [("native", Some(best))];
    levels.into_iter().filter_map(|(name, level)| Some((name, level?))).collect()
}

/// Chooses the instruction set for the rest of the process. Call it before any work.
pub fn choose(name: &str) -> Result<()> {
    let (names, levels): (Vec<_>, Vec<_>) = levels().into_iter().unzip();
    let unknown = || Error::unknown("instruction set on this CPU called", name, &names);
    let position = names.iter().position(|&known| known == name).ok_or_else(unknown)?;
    LEVEL.set(levels[position]).map_err(|_| Error::failure("an instruction set is already in use"))
}

/// 2 to the power of `x`, within 2e-7: exactly 1 at 0, and exactly 0 from -127 down.
#[inline(always)]
pub fn exp2<S: Simd>(x: Floats<S>) -> Floats<S> {
    // Adding 1.5 × 2²³ rounds to a whole number and leaves it, biased, in the low bits.
    const ROUNDER: f32 = 12_582_912.0 + 127.0;
    let x = x.max(-127.0).min(127.0);
    let biased = x + ROUNDER;
    let f = x - (biased - ROUNDER);
    let high = ((f * 1.535_336_2e-4 + 1.339_887_4e-3) * f + 9.618_437e-3) * f + 5.550_332_5e-2;
    let series = ((high * f + 2.402_264_8e-1) * f + 6.931_472e-1) * f + 1.0;
    series * (biased.bitcast::<i32x16<S>>() << 23).bitcast::<Floats<S>>()
}

/// The base-2 logarithm of a positive `x`; about -127 at 0.
#[inline(always)]
pub fn log2<S: Simd>(x: Floats<S>) -> Floats<S> {
    let bits: i32x16<S> = x.bitcast();
    let exponent = (bits - std::f32::consts::FRAC_1_SQRT_2.to_bits() as i32) >> 23;
    let mantissa: Floats<S> = (bits - (exponent << 23)).bitcast();
    // ln m = 2 artanh((m - 1) / (m + 1))
    let z = (mantissa - 1.0) / (mantissa + 1.0);
    let z2 = z * z;
    let series = ((z2 * (1.0 / 7.0) + 0.2) * z2 + 1.0 / 3.0) * z2 + 1.0;
    z * series * (2.0 * std::f32::consts::LOG2_E) + exponent.to_float::<Floats<S>>()
}

#[cfg(test)]
mod tests {
    use super::*;
    use fearless_simd::dispatch;

    #[test]
    fn exp2_and_log2_match_libm() {
        for step in -1200..1200 {
            let x = step as f32 * 0.1013;
            let exact = libm::exp2(x.into());
            let power = dispatch!(level(), simd => exp2(Floats::splat(simd, x))[0]);
            let log = dispatch!(level(), simd => log2(Floats::splat(simd, exact as f32))[0]);
            assert!((f64::from(power) / exact - 1.0).abs() < 2e-7, "2^{x}");
            assert!((log - x).abs() <= 2e-7 * x.abs().max(1.0), "log2 of 2^{x}");
        }
        assert_eq!(dispatch!(level(), simd => exp2(Floats::splat(simd, 0.0))[0]), 1.0);
        assert_eq!(dispatch!(level(), simd => exp2(Floats::splat(simd, f32::MIN))[0]), 0.0);
    }
}
