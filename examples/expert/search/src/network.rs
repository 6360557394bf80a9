//! A network with one hidden layer. Its inputs are 0 or 1, so that layer is the sum of a row for each input that is 1.
//!
//! All arithmetic here has a fixed order and calls no system library, so every machine gets the same numbers.

pub const WIDTH: usize = 64;
const LANES: usize = 8;
/// Weights are stored as whole numbers of these.
const STEP: f32 = 1.0 / 4096.0;

#[derive(Clone, Copy)]
#[repr(align(64))]
pub struct Row(pub [f32; WIDTH]);

impl Row {
    pub const ZERO: Row = Row([0.0; WIDTH]);

    #[inline(always)]
    pub fn add(&mut self, other: &Row, times: f32) {
        for (own, other) in self.0.iter_mut().zip(&other.0) {
            *own += times * other;
        }
    }

    /// Adds or, with `times` at -1, takes away some of a network's rows.
    #[inline(always)]
    pub fn add_rows(&mut self, rows: &[Row], inputs: &Inputs, times: f32) {
        let mut sum = *self;
        for &input in inputs.iter() {
            sum.add(&rows[usize::from(input)], times);
        }
        *self = sum;
    }

    /// The output for this hidden layer, each of whose values is cut to between 0 and 1, and squared.
    #[inline(always)]
    pub fn output(&self, weights: &Row) -> f32 {
        let mut sums = [0.0; LANES];
        for (values, weights) in self.0.as_chunks::<LANES>().0.iter().zip(weights.0.as_chunks::<LANES>().0) {
            for lane in 0..LANES {
                let value = cut(values[lane]);
                sums[lane] += value * value * weights[lane];
            }
        }
        sums.iter().sum()
    }
}

#[inline(always)]
pub fn cut(value: f32) -> f32 {
    let positive = if value > 0.0 { value } else { 0.0 };
    if positive < 1.0 { positive } else { 1.0 }
}

/// The numbers of the inputs that are 1.
#[derive(Clone, Copy)]
pub struct Inputs {
    numbers: [u16; 126],
    len: u16,
}

impl Inputs {
    pub const NONE: Inputs = Inputs { numbers: [0; 126], len: 0 };

    /// Sets the input of a block that has these coordinates. One that is too large counts as the largest.
    #[inline(always)]
    pub fn set<const N: usize>(&mut self, block: Block<N>, at: [usize; N]) {
        let mut index = 0;
        for (size, at) in block.sizes.into_iter().zip(at) {
            index = index * size + at.min(size - 1);
        }
        self.numbers[usize::from(self.len)] = (block.start + index) as u16;
        self.len += 1;
    }

    #[inline(always)]
    pub fn clear(&mut self) {
        self.len = 0;
    }

    #[inline(always)]
    pub fn iter(&self) -> std::slice::Iter<'_, u16> {
        self.numbers[..usize::from(self.len)].iter()
    }
}

/// Inputs that are laid out as a table.
#[derive(Clone, Copy)]
pub struct Block<const N: usize> {
    pub start: usize,
    pub sizes: [usize; N],
}

impl<const N: usize> Block<N> {
    pub const fn end(self) -> usize {
        let (mut inputs, mut axis) = (1, 0);
        while axis < N {
            inputs *= self.sizes[axis];
            axis += 1;
        }
        self.start + inputs
    }
}

/// Declares blocks one after another from `$start`, and then `$end`.
#[macro_export]
macro_rules! blocks {
    ($start:expr => $end:ident;) => { pub const $end: usize = $start; };
    ($start:expr => $end:ident; $(#[$doc:meta])* $name:ident $sizes:tt $($rest:tt)*) => {
        $(#[$doc])*
        const $name: $crate::network::Block<{ $sizes.len() }> = $crate::network::Block { start: $start, sizes: $sizes };
        $crate::blocks!($name.end() => $end; $($rest)*);
    };
}

pub fn to_bytes(rows: &[Row]) -> Vec<u8> {
    rows.iter().flat_map(|row| row.0).flat_map(|weight| ((weight / STEP).round() as i16).to_le_bytes()).collect()
}

pub fn from_bytes(bytes: &[u8]) -> Vec<Row> {
    let weight = |row: &[u8], at: usize| STEP * f32::from(i16::from_le_bytes([row[2 * at], row[2 * at + 1]]));
    bytes.chunks_exact(2 * WIDTH).map(|row| Row(std::array::from_fn(|at| weight(row, at)))).collect()
}

/// e to a power of at most 0, to about four digits.
#[inline(always)]
pub fn exp(power: f32) -> f32 {
    let x = power.max(-30.0) / 64.0;
    let mut result = 1.0 + x * (1.0 + x * (0.5 + x * (1.0 / 6.0 + x / 24.0)));
    for _ in 0..6 {
        result *= result;
    }
    result
}

/// Runs `work` with the processor's wide instructions, if it has them. All that it calls must be inlined to gain.
#[inline(always)]
pub fn with_wide_instructions<R>(work: impl FnOnce() -> R) -> R {
    #[cfg(target_arch = "x86_64")]
    if is_x86_feature_detected!("avx2") && is_x86_feature_detected!("popcnt") {
        #[target_feature(enable = "avx2,popcnt")]
        fn wide<R>(work: impl FnOnce() -> R) -> R {
            work()
        }
        // SAFETY: the processor has just said that it has both.
        return unsafe { wide(work) };
    }
    work()
}
