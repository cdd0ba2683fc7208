//! The product of 8-bit matrices. Its sums are whole numbers, so every instruction set gives the very same.

use std::ops::{Deref, DerefMut};

/// The columns that lie together, four rows at a time, as one AVX-512 tile reads them.
const PANEL: usize = 64;
/// The widest tile. A weight's columns are padded to a multiple of it.
const WIDEST: usize = 2 * PANEL;
/// Every tile's height divides this. A left operand of more than one row has a multiple of it.
pub(super) const ROW_BLOCK: usize = 12;
/// The size of the greatest 8-bit value.
pub(super) const TOP: f32 = 127.0;

/// Instructions for 8-bit products that this machine is known to have.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Path {
    #[cfg(target_arch = "x86_64")]
    Vnni,
    #[cfg(target_arch = "x86_64")]
    Avx2,
    #[cfg(target_arch = "aarch64")]
    NeonDot,
    #[cfg(target_arch = "aarch64")]
    Neon,
    Portable,
}

impl Path {
    /// All of this machine's, the fastest first.
    pub fn available() -> impl Iterator<Item = Self> {
        [
            #[cfg(target_arch = "x86_64")]
            (is_x86_feature_detected!("avx512f") && is_x86_feature_detected!("avx512vnni")).then_some(Self::Vnni),
            #[cfg(target_arch = "x86_64")]
            is_x86_feature_detected!("avx2").then_some(Self::Avx2),
            #[cfg(target_arch = "aarch64")]
            std::arch::is_aarch64_feature_detected!("dotprod").then_some(Self::NeonDot),
            #[cfg(target_arch = "aarch64")]
            std::arch::is_aarch64_feature_detected!("neon").then_some(Self::Neon),
            Some(Self::Portable),
        ]
        .into_iter()
        .flatten()
    }

    pub fn best() -> Self {
        Self::available().next().unwrap_or(Self::Portable)
    }

    /// The byte that stands for 0 in a left operand. x86 takes that operand without a sign.
    pub fn zero(self) -> u8 {
        match self {
            #[cfg(target_arch = "x86_64")]
            Self::Vnni | Self::Avx2 => 128,
            _ => 0,
        }
    }
}

/// Rounds a value within ±[`TOP`] to the byte that stands for it. Unlike a cast, this is done a vector at a time.
#[inline(always)]
pub(super) fn byte(value: f32, zero: u8) -> u8 {
    // Adding 1.5 × 2^23 leaves the nearest whole number in the low bits.
    (value + (12_582_912.0 + f32::from(zero))).to_bits() as u8
}

/// Values that start on a cache line, since a vector that lies across two takes twice as long to load.
#[derive(Debug)]
pub(super) struct Aligned<T> {
    buffer: Vec<T>,
    start: usize,
}

impl<T: Copy> Aligned<T> {
    pub fn new(value: T, length: usize) -> Self {
        let mut buffer = vec![value; length + 64 / size_of::<T>()];
        let start = buffer.as_ptr().addr().wrapping_neg() % 64 / size_of::<T>();
        buffer.truncate(start + length);
        Self { buffer, start }
    }
}

impl<T> Deref for Aligned<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        &self.buffer[self.start..]
    }
}

impl<T> DerefMut for Aligned<T> {
    fn deref_mut(&mut self) -> &mut [T] {
        &mut self.buffer[self.start..]
    }
}

/// A right operand, with each column rounded on its own scale.
#[derive(Debug)]
pub(super) struct Packed {
    pub path: Path,
    values: Aligned<i8>,
    /// Where each column's sum starts, to make up for [`Path::zero`].
    starts: Aligned<i32>,
    /// What 1 stands for in each column.
    pub scales: Aligned<f32>,
    pub rows: usize,
    /// The rows, padded to a multiple of four.
    pub depth: usize,
}

impl Packed {
    /// `value` gives the weight at a row and a column.
    ///
    /// AVX2 adds each two rows' products in 16 bits. So that they fit, the scale is set by the two weights' sizes
    /// together, which round to at most 128.
    pub fn new(path: Path, (rows, columns): (usize, usize), value: impl Fn(usize, usize) -> f32) -> Self {
        let (depth, width) = (rows.next_multiple_of(4), columns.next_multiple_of(WIDEST));
        let mut values = Aligned::new(0, depth * width);
        let (mut starts, mut scales) = (Aligned::new(0, width), Aligned::new(0.0, width));
        for column in 0..columns {
            let pair = |first: usize| (first..rows.min(first + 2)).map(|row| value(row, column).abs()).sum::<f32>();
            let top = (0..rows).step_by(2).map(pair).fold(f32::MIN_POSITIVE * TOP, f32::max);
            scales[column] = top / TOP;
            for row in 0..rows {
                let rounded = (byte(value(row, column) * (TOP / top), 0) as i8).max(-i8::MAX);
                let place = (column / PANEL * depth / 4 + row / 4) * PANEL + column % PANEL;
                values[4 * place + row % 4] = rounded;
                starts[column] -= i32::from(path.zero()) * i32::from(rounded);
            }
        }
        Self { path, values, starts, scales, rows, depth }
    }

    /// The columns, with their padding.
    pub fn width(&self) -> usize {
        self.scales.len()
    }

    /// Puts `left × self` in `out`. `left` has one row of [`depth`](Self::depth) bytes, or whole [`ROW_BLOCK`]s of them.
    ///
    /// One row takes the columns from the last if `turned`. Turning at each call starts with those that are in the cache.
    pub fn multiply(&self, left: &[u8], turned: bool, out: &mut [i32]) {
        let rows = left.len() / self.depth;
        assert!((rows == 1 || rows.is_multiple_of(ROW_BLOCK)) && rows * self.width() <= out.len());
        let job = Job { left: left.as_ptr(), rows, turned, right: self, out: out.as_mut_ptr() };
        // SAFETY: the sizes have just been checked, and a `Path` is made only where the machine has its instructions.
        unsafe {
            match self.path {
                #[cfg(target_arch = "x86_64")]
                Path::Vnni => super::x86::with_vnni(job),
                #[cfg(target_arch = "x86_64")]
                Path::Avx2 => super::x86::with_avx2(job),
                #[cfg(target_arch = "aarch64")]
                Path::NeonDot => super::arm::with_dot_product(job),
                #[cfg(target_arch = "aarch64")]
                Path::Neon => super::arm::with_neon(job),
                Path::Portable => job.run::<Portable, 2, 1, 2>(),
            }
        }
    }
}

/// A vector of 32-bit sums, each of which takes four products at a time.
///
/// Every method needs the instructions that the type stands for, and pointers to as much as it reads or writes.
pub(super) trait Sums: Copy {
    const LANES: usize;
    /// Four bytes of a left operand, made ready for every lane.
    type Left: Copy;
    /// Four weights for each lane.
    type Right: Copy;

    unsafe fn load(from: *const i32) -> Self;
    unsafe fn store(self, to: *mut i32);
    unsafe fn left(bytes: i32) -> Self::Left;
    unsafe fn right(from: *const i8) -> Self::Right;
    unsafe fn add(self, left: Self::Left, right: Self::Right) -> Self;
}

/// A product whose sizes [`Packed::multiply`] has checked.
#[derive(Clone, Copy)]
pub(super) struct Job<'a> {
    left: *const u8,
    rows: usize,
    turned: bool,
    right: &'a Packed,
    out: *mut i32,
}

impl Job<'_> {
    /// Works in tiles of `ROWS × VECTORS`, or of `1 × ALONE` for a single row, which needs more sums side by side.
    ///
    /// # Safety
    /// The machine must have the instructions of `S`.
    #[inline(always)]
    pub unsafe fn run<S: Sums, const ROWS: usize, const VECTORS: usize, const ALONE: usize>(self) {
        const { assert!(ROW_BLOCK.is_multiple_of(ROWS)) };
        const { assert!(WIDEST.is_multiple_of(VECTORS * S::LANES) && WIDEST.is_multiple_of(ALONE * S::LANES)) };
        // SAFETY: the tiles divide the rows and the columns, as asserted above.
        unsafe {
            if self.rows == 1 {
                let tiles = self.right.width() / (ALONE * S::LANES);
                for tile in 0..tiles {
                    self.tile::<S, 1, ALONE>(0, if self.turned { tiles - 1 - tile } else { tile } * ALONE * S::LANES);
                }
                return;
            }
            for column in (0..self.right.width()).step_by(VECTORS * S::LANES) {
                for row in (0..self.rows).step_by(ROWS) {
                    self.tile::<S, ROWS, VECTORS>(row, column);
                }
            }
        }
    }

    /// # Safety
    /// As for [`run`](Self::run), and the tile must lie inside the output, at a multiple of its own width.
    #[inline(always)]
    unsafe fn tile<S: Sums, const ROWS: usize, const VECTORS: usize>(self, top: usize, first: usize) {
        let (depth, width) = (self.right.depth, self.right.width());
        // SAFETY: the tile's rows of `left`, its columns of the weights and their starts, and its part of `out` exist.
        unsafe {
            let weights = self.right.values.as_ptr().add(first / PANEL * PANEL * depth + first % PANEL * 4);
            let mut sums = [[S::load(self.right.starts.as_ptr()); VECTORS]; ROWS];
            for vector in 0..VECTORS {
                let start = S::load(self.right.starts.as_ptr().add(first + vector * S::LANES));
                sums.iter_mut().for_each(|row| row[vector] = start);
            }
            for k in (0..depth / 4).map(|group| 4 * group) {
                let mut right = [S::right(weights); VECTORS];
                for (vector, right) in right.iter_mut().enumerate() {
                    let column = vector * S::LANES;
                    *right = S::right(weights.add((column / PANEL * depth + k) * PANEL + column % PANEL * 4));
                }
                for (row, sums) in sums.iter_mut().enumerate() {
                    let left = S::left(self.left.add((top + row) * depth + k).cast::<i32>().read_unaligned());
                    for (sum, &right) in sums.iter_mut().zip(&right) {
                        *sum = sum.add(left, right);
                    }
                }
            }
            for (row, sums) in sums.iter().enumerate() {
                for (vector, sum) in sums.iter().enumerate() {
                    sum.store(self.out.add((top + row) * width + first + vector * S::LANES));
                }
            }
        }
    }
}

#[derive(Clone, Copy)]
struct Portable([i32; 16]);

impl Sums for Portable {
    const LANES: usize = 16;
    type Left = [i8; 4];
    type Right = [[i8; 4]; 16];

    unsafe fn load(from: *const i32) -> Self {
        // SAFETY: the trait's promise.
        Self(unsafe { from.cast::<[i32; 16]>().read() })
    }

    unsafe fn store(self, to: *mut i32) {
        // SAFETY: the trait's promise.
        unsafe { to.cast::<[i32; 16]>().write(self.0) }
    }

    unsafe fn left(bytes: i32) -> [i8; 4] {
        bytes.to_ne_bytes().map(|byte| byte as i8)
    }

    unsafe fn right(from: *const i8) -> Self::Right {
        // SAFETY: the trait's promise.
        unsafe { from.cast::<Self::Right>().read() }
    }

    #[inline(always)]
    unsafe fn add(mut self, left: [i8; 4], right: Self::Right) -> Self {
        for (sum, right) in self.0.iter_mut().zip(right) {
            *sum += left.iter().zip(right).map(|(&left, right)| i32::from(left) * i32::from(right)).sum::<i32>();
        }
        self
    }
}

/// The name of the instructions that 8-bit products use on this machine.
pub fn int8_instruction_set() -> &'static str {
    match Path::best() {
        #[cfg(target_arch = "x86_64")]
        Path::Vnni => "AVX-512 VNNI",
        #[cfg(target_arch = "x86_64")]
        Path::Avx2 => "AVX2",
        #[cfg(target_arch = "aarch64")]
        Path::NeonDot => "NEON's dot product",
        #[cfg(target_arch = "aarch64")]
        Path::Neon => "NEON",
        Path::Portable => "portable",
    }
}

/// As [`repeat_product`](crate::repeat_product), in 8 bits.
pub fn repeat_int8_product(times: usize) -> usize {
    let right = Packed::new(Path::best(), (160, WIDEST), |_, _| 1.0);
    let (left, mut out) = (vec![1; ROW_BLOCK * right.depth], Aligned::new(0, ROW_BLOCK * WIDEST));
    (0..times).for_each(|_| right.multiply(&left, false, std::hint::black_box(&mut out)));
    times * 2 * left.len() * WIDEST
}
