//! Rows of automaton states, numbered.

use foldhash::{HashMap, HashMapExt};

use crate::constraints::State;

const STATES_PER_WORD: usize = size_of::<u64>() / size_of::<State>();

/// Row 0 is the one that a sweep starts with. Rows are kept as whole words, since most fit in one,
/// and are then hashed and compared at once.
pub struct Rows {
    width: usize,
    stride: usize,
    words: Vec<u64>,
    /// By a digest of the row or, where that is taken, by the next free key.
    numbers: HashMap<u64, u32>,
    scratch: Vec<u64>,
}

impl Rows {
    pub fn new(width: usize) -> Self {
        let stride = width.div_ceil(STATES_PER_WORD).max(1);
        let mut numbers = HashMap::with_capacity(112);
        numbers.insert(0, 0);
        Self { width, stride, words: vec![0; stride], numbers, scratch: vec![0; stride] }
    }

    pub fn count(&self) -> usize {
        self.numbers.len()
    }

    #[inline(always)]
    pub fn get(&self, row: u32) -> &[State] {
        &bytemuck::cast_slice(&self.words[row as usize * self.stride..])[..self.width]
    }

    /// The number of row `from`, once `change` has been made to it.
    #[inline(always)]
    pub fn moved(&mut self, from: u32, change: impl FnOnce(&mut [State])) -> u32 {
        let Self { width, stride, words, numbers, scratch } = self;
        match &mut scratch[..] {
            [only] => *only = words[from as usize],
            row => row.copy_from_slice(&words[from as usize * *stride..][..*stride]),
        }
        change(&mut bytemuck::cast_slice_mut(scratch)[..*width]);
        let mix = |digest: u64, word: &u64| {
            digest.wrapping_mul(0x9E37_79B9_7F4A_7C15).rotate_left(29) ^ word
        };
        let (mut key, next) = (scratch.iter().fold(0, mix), numbers.len() as u32);
        loop {
            let number = *numbers.entry(key).or_insert(next);
            if number == next {
                words.extend_from_slice(scratch);
                return number;
            }
            if *stride == 1 || words[number as usize * *stride..][..*stride] == scratch[..] {
                return number;
            }
            key = key.wrapping_add(1);
        }
    }
}
