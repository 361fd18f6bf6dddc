//! Choosing the vector instructions at run time.

use std::fmt;

use fearless_simd::Level;

/// A set of vector instructions that this processor has. Results are the same bit for bit wherever
/// the same set runs, and differ between sets only by rounding.
///
/// ```
/// use ctrnn_core::{InstructionSet, Network, Simulation};
///
/// let everywhere = InstructionSet::available()[0];
/// Simulation::new(1.0).instruction_set(everywhere).run(&Network::new([[1.0]])?)?;
/// # Ok::<(), ctrnn_core::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct InstructionSet {
    pub(super) level: Level,
    /// The width of a vector.
    pub(super) bytes: usize,
    name: &'static str,
}

impl InstructionSet {
    /// The fastest set, which runs use by default.
    pub fn best() -> Self {
        Self::candidates().last().unwrap_or_else(Self::baseline)
    }

    /// Every set that there are kernels for and that this processor has, slowest first.
    pub fn available() -> Vec<Self> {
        Self::candidates().collect()
    }

    /// `"sse2"`, `"avx2"`, `"avx512"`, `"neon"` or `"portable"`.
    pub fn name(self) -> &'static str {
        self.name
    }

    pub(crate) fn lanes<T>(self) -> usize {
        self.bytes / size_of::<T>()
    }

    fn baseline() -> Self {
        let name = match std::env::consts::ARCH {
            "x86_64" => "sse2",
            "aarch64" => "neon",
            _ => "portable",
        };
        Self { level: Level::baseline(), bytes: 16, name }
    }

    #[cfg(target_arch = "x86_64")]
    fn candidates() -> impl Iterator<Item = Self> {
        let level = Level::new();
        let avx2 = level.as_avx2().map(|token| Self {
            level: Level::Avx2(token),
            bytes: 32,
            name: "avx2",
        });
        let avx512 = level.as_avx512().map(|token| Self {
            level: Level::Avx512(token),
            bytes: 64,
            name: "avx512",
        });
        [Some(Self::baseline()), avx2, avx512].into_iter().flatten()
    }

    #[cfg(not(target_arch = "x86_64"))]
    fn candidates() -> impl Iterator<Item = Self> {
        std::iter::once(Self::baseline())
    }
}

impl Default for InstructionSet {
    fn default() -> Self {
        Self::best()
    }
}

impl fmt::Display for InstructionSet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name)
    }
}
