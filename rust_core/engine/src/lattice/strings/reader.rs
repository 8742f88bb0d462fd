//! N-grams of classes, and one automaton that follows many of them.

use indexmap::IndexSet;

use super::Check;
use crate::bits::members;
use crate::simd::{LANES, Lanes};
use crate::{Result, too_large};

/// Rows of a chart, a bit for each. The highest bit is left for the word's edge.
pub type Segments = u128;

pub const MAX_SEGMENTS: usize = 127;
pub const EDGE: Segments = 1 << MAX_SEGMENTS;
const MAX_STATES: usize = 200_000;
pub(super) const STATES_PER_CHECK: usize = 256;

pub type Interner<T> = IndexSet<T, foldhash::fast::RandomState>;

/// One mark wherever its terms match in a row, among a tier's segments and the word's edges.
#[derive(Clone, Debug)]
pub struct Ngram {
    pub tier: Segments,
    /// Segments of the tier or, outermost, [`EDGE`].
    pub terms: Vec<Segments>,
}

/// The last one or two symbols on a tier, for a reader to remember.
#[derive(Clone, Copy, Debug)]
pub struct History {
    pub tier: Segments,
    pub depth: usize,
}

/// Its symbols, or *columns*, are the segments and then the edge.
pub struct Reader {
    pub segments: usize,
    /// By state, its row of `next`. States that differ only in the marks that they give share one.
    pub row_of: Vec<u32>,
    pub next: Vec<u32>,
    /// By state, the columns last read on the history's tier, the older first.
    pub last_read: Vec<[u8; 2]>,
    /// The n-grams that each state has matched but for their last term, from `starts` on.
    ready: Vec<u32>,
    starts: Vec<usize>,
    /// By n-gram, a row that is 1 in the columns of its last term.
    endings: Vec<Lanes>,
}

/// A bit for each term, set where those before it have just matched (the shift-and method).
struct Places {
    firsts: Vec<u64>,
    lasts: Vec<u64>,
    /// Those that bear on later states.
    lasting: Vec<u64>,
    /// By column: the terms before the last that accept it, and those whose tier hides it.
    columns: Vec<Vec<(u64, u64)>>,
    /// By the bit of its last term, each n-gram.
    ngram_at: Vec<u32>,
}

impl Places {
    fn new(ngrams: &[Ngram], own: &[usize], segments: usize) -> Self {
        let mut end = 0;
        let mut place = |&k: &usize| {
            let length = ngrams[k].terms.len();
            let start = if end % 64 + length > 64 { end / 64 * 64 + 64 } else { end };
            end = start + length;
            start
        };
        let starts: Vec<usize> = own.iter().map(&mut place).collect();
        let blank = vec![0; end.div_ceil(64)];
        let mut places = Self {
            columns: vec![vec![(0, 0); blank.len()]; segments + 1],
            ngram_at: vec![0; end],
            firsts: blank.clone(),
            lasts: blank.clone(),
            lasting: blank,
        };
        for (&k, start) in own.iter().zip(starts) {
            let Ngram { tier, terms } = &ngrams[k];
            let hidden = ((1 << segments) - 1) & !tier;
            let (word, first) = (start / 64, 1u64 << (start % 64));
            let last = first << (terms.len() - 1);
            let all = last - first + last;
            places.firsts[word] |= first;
            places.lasts[word] |= last;
            places.lasting[word] |= if hidden == 0 { all ^ last } else { all };
            places.ngram_at[start + terms.len() - 1] = k as u32;
            for (at, &term) in terms[..terms.len() - 1].iter().enumerate() {
                columns(term, segments).for_each(|x| places.columns[x][word].0 |= first << at);
            }
            members(hidden).for_each(|x| places.columns[x][word].1 |= all);
        }
        places
    }

    fn step(&self, state: &[u64], column: usize, next: &mut [u64]) {
        for (word, &(accepting, hiding)) in self.columns[column].iter().enumerate() {
            next[word] =
                state[word] & hiding | ((state[word] | self.firsts[word]) & accepting) << 1;
        }
    }
}

fn columns(set: Segments, segments: usize) -> impl Iterator<Item = usize> {
    members(set).map(move |row| row.min(segments))
}

impl Reader {
    /// Follows the n-grams numbered in `own`. State 0 has read the word's first edge.
    pub fn new(
        ngrams: &[Ngram],
        own: &[usize],
        history: Option<History>,
        segments: usize,
        check: Check,
    ) -> Result<Self> {
        let mut places = Places::new(ngrams, own, segments);
        // A state's last word is its history, a byte a symbol.
        let past = places.firsts.len();
        let History { tier, depth } = history.unwrap_or(History { tier: 0, depth: 0 });
        let kept = (1u64 << (8 * depth)) - 1;
        let hides_nothing = tier.count_ones() as usize == segments;
        places.lasting.push(if hides_nothing { kept >> 8 } else { kept });

        let (mut key, mut row) = (vec![0; past + 1], vec![0; past + 1]);
        places.step(&row, segments, &mut key);
        key[past] = (0x101 * segments as u64) & kept;
        let (mut states, mut rows) = (Interner::from_iter([key.clone()]), Interner::default());
        let (mut row_of, mut next) = (Vec::new(), Vec::new());
        while let Some(state) = states.get_index(row_of.len()) {
            (0..=past).for_each(|word| row[word] = state[word] & places.lasting[word]);
            row_of.push(intern(&mut rows, &row));
            if rows.len() * segments > next.len() {
                for column in 0..segments {
                    places.step(&row, column, &mut key);
                    let is_seen = tier >> column & 1 == 1;
                    key[past] = if is_seen { row[past] << 8 | column as u64 } else { row[past] };
                    key[past] &= kept;
                    next.push(intern(&mut states, &key));
                }
            }
            if states.len() > MAX_STATES {
                return Err(too_many_states());
            }
            if row_of.len() % STATES_PER_CHECK == 0 {
                check(states.len())?;
            }
        }

        let (mut ready, mut starts) = (Vec::new(), vec![0]);
        for state in &states {
            for (word, reached) in state[..past].iter().enumerate() {
                let bits = members(((reached | places.firsts[word]) & places.lasts[word]).into());
                ready.extend(bits.map(|bit| places.ngram_at[64 * word + bit]));
            }
            starts.push(ready.len());
        }
        let width = width(segments);
        let mut endings = vec![Lanes::ZERO; ngrams.len() * width];
        for &k in own {
            for column in columns(ngrams[k].terms.last().copied().unwrap_or(0), segments) {
                endings[k * width + column / LANES].0[column % LANES] = 1.0;
            }
        }
        let last_read = states.iter().map(|it| (it[past] as u16).to_be_bytes()).collect();
        Ok(Self { segments, row_of, next, last_read, ready, starts, endings })
    }

    /// The n-grams that a state marks, each with the columns in which it does.
    #[inline(always)]
    pub fn marks(&self, state: usize) -> impl Iterator<Item = (usize, &[Lanes])> {
        let width = width(self.segments);
        let ready = self.ready[self.starts[state]..self.starts[state + 1]].iter();
        ready.map(move |&k| (k as usize, &self.endings[k as usize * width..][..width]))
    }

    /// By state and column, exp(harmony), given exp(−weight) for each n-gram.
    #[inline(always)]
    pub fn arc_values(&self, factors: &[f64]) -> Vec<Lanes> {
        let (width, one) = (width(self.segments), Lanes::splat(1.0));
        let mut values = vec![one; self.row_of.len() * width];
        for (state, row) in values.chunks_exact_mut(width).enumerate() {
            row[width - 1].0[self.segments % LANES + 1..].fill(0.0);
            for (k, ending) in self.marks(state) {
                let factor = Lanes::splat(factors[k]);
                for (value, &is_marked) in row.iter_mut().zip(ending) {
                    *value = *value * (is_marked * factor + (one - is_marked));
                    crate::simd::keep_lanes();
                }
            }
        }
        values
    }

    /// Adds each n-gram's marks, given how often each state reads each column.
    #[inline(always)]
    pub fn count(&self, traffic: &[Lanes], counts: &mut [Lanes]) {
        for (state, row) in traffic.chunks_exact(width(self.segments)).enumerate() {
            for (k, ending) in self.marks(state) {
                counts[k] = counts[k] + dot(row, ending);
            }
        }
    }
}

/// The [`Lanes`] in a row of columns.
#[inline(always)]
pub fn width(segments: usize) -> usize {
    segments / LANES + 1
}

#[inline(always)]
pub fn cell(row: &[Lanes], column: usize) -> f64 {
    row[column / LANES].0[column % LANES]
}

#[inline(always)]
fn dot(a: &[Lanes], b: &[Lanes]) -> Lanes {
    let mut sum = Lanes::ZERO;
    for (&a, &b) in a.iter().zip(b) {
        sum = sum + a * b;
        crate::simd::keep_lanes();
    }
    sum
}

fn intern(known: &mut Interner<Vec<u64>>, key: &[u64]) -> u32 {
    known.get_index_of(key).unwrap_or_else(|| known.insert_full(key.to_vec()).0) as u32
}

pub fn too_many_states() -> crate::Error {
    too_large!("summing over all words needs too many states; use fewer or smaller tiers")
}
