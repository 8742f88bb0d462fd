//! Threads that do not change the answer: work comes in fixed pieces, and results in their order.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Mutex, PoisonError};

use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::Result;

/// `work(0)`, `work(1)`, … `work(count - 1)`, or the error of the first piece that fails.
///
/// The calling thread takes pieces too, so it keeps polling for Ctrl-C, and a short job does not
/// wait for sleeping threads before it starts.
pub fn map<T: Send>(count: usize, work: impl Fn(usize) -> Result<T> + Sync) -> Result<Vec<T>> {
    let Some(pool) = (count > 1).then(pool).flatten() else {
        return (0..count).map(work).collect();
    };
    let next = AtomicUsize::new(0);
    let finished = Mutex::new(Vec::with_capacity(count));
    let take_pieces = || {
        while let piece = next.fetch_add(1, Relaxed)
            && piece < count
        {
            let result = work(piece);
            if result.is_err() {
                next.store(count, Relaxed);
            }
            finished.lock().unwrap_or_else(PoisonError::into_inner).push((piece, result));
        }
    };
    pool.in_place_scope(|scope| {
        for _ in 1..pool.current_num_threads().min(count) {
            scope.spawn(|_| take_pieces());
        }
        take_pieces();
    });
    let mut finished = finished.into_inner().unwrap_or_else(PoisonError::into_inner);
    finished.sort_unstable_by_key(|(piece, _)| *piece);
    finished.into_iter().map(|(_, result)| result).collect()
}

/// [`map`] over `0..length`, cut into ranges of `size`.
pub fn map_ranges<T: Send>(
    length: usize,
    size: usize,
    work: impl Fn(Range<usize>) -> Result<T> + Sync,
) -> Result<Vec<T>> {
    let size = size.max(1);
    map(length.div_ceil(size), |piece| work(piece * size..length.min((piece + 1) * size)))
}

/// Joins the results of [`map`] in order, as they come. Joining then overlaps with the work, and
/// later pieces reuse the memory of earlier ones.
pub fn fold<T: Send, A: Send>(
    count: usize,
    start: A,
    join: impl Fn(A, T) -> A + Sync,
    work: impl Fn(usize) -> Result<T> + Sync,
) -> Result<A> {
    let waiting = Mutex::new(BTreeMap::new());
    let joined = Mutex::new(Some((0, start)));
    let catch_up = |(mut next, mut all): (usize, A)| {
        let take = |piece| waiting.lock().unwrap_or_else(PoisonError::into_inner).remove(&piece);
        while let Some(result) = take(next) {
            (next, all) = (next + 1, join(all, result));
        }
        (next, all)
    };
    map(count, |piece| {
        let result = work(piece)?;
        waiting.lock().unwrap_or_else(PoisonError::into_inner).insert(piece, result);
        if let Ok(mut joined) = joined.try_lock() {
            *joined = joined.take().map(catch_up);
        }
        Ok(())
    })?;
    let joined = joined.into_inner().unwrap_or_else(PoisonError::into_inner);
    Ok(catch_up(joined.expect("each thread puts back what it takes")).1)
}

/// This process's pool. Threads do not survive a fork, so a child of Python's `multiprocessing`
/// would wait for ever on its parent's.
fn pool() -> Option<&'static ThreadPool> {
    static POOL: Mutex<Option<(u32, &'static ThreadPool)>> = Mutex::new(None);
    let process = std::process::id();
    let mut current = POOL.lock().unwrap_or_else(PoisonError::into_inner);
    if current.is_none_or(|(owner, _)| owner != process) {
        let pool = ThreadPoolBuilder::new().build().ok()?;
        *current = Some((process, Box::leak(Box::new(pool))));
    }
    current.map(|(_, pool)| pool).filter(|pool| pool.current_num_threads() > 1)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::invalid;

    #[test]
    fn results_keep_their_order_and_the_first_error_wins() {
        assert_eq!(map(1000, Ok), Ok((0..1000).collect()));
        let failing = map(1000, |i| if i % 300 == 299 { Err(invalid!("{i}")) } else { Ok(i) });
        assert_eq!(failing, Err(invalid!("299")));
        let joined = fold(1000, Vec::new(), |all, i| [all, vec![i]].concat(), Ok);
        assert_eq!(joined, Ok((0..1000).collect()));
    }
}
