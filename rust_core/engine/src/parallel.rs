//! Threads that do not change the answer: work comes in fixed pieces, and results in their order.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Mutex, PoisonError};

use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::control::REPORT_EVERY;
use crate::{Control, Result};

/// `work(0)`, `work(1)`, … `work(count - 1)`, or the error of the first piece that fails.
///
/// The calling thread takes pieces too, so it keeps polling for Ctrl-C, and a short job does not
/// wait for sleeping threads before it starts.
pub fn map<T: Send>(count: usize, work: impl Fn(usize) -> Result<T> + Sync) -> Result<Vec<T>> {
    share(count, None, work)
}

/// [`map`] where one piece may take long. Only the calling thread hears of a cancellation, so it
/// goes on listening while the others finish.
pub fn map_long<T: Send>(
    count: usize,
    control: &Control,
    work: impl Fn(usize) -> Result<T> + Sync,
) -> Result<Vec<T>> {
    share(count, Some(control), work)
}

/// [`map`] over `0..length`, cut into ranges of `size`.
pub fn map_ranges<T: Send>(
    length: usize,
    size: usize,
    work: impl Fn(Range<usize>) -> Result<T> + Sync,
) -> Result<Vec<T>> {
    let (count, range) = cut(length, size);
    map(count, |piece| work(range(piece)))
}

/// [`map_long`] over such ranges.
pub fn map_long_ranges<T: Send>(
    length: usize,
    size: usize,
    control: &Control,
    work: impl Fn(Range<usize>) -> Result<T> + Sync,
) -> Result<Vec<T>> {
    let (count, range) = cut(length, size);
    map_long(count, control, |piece| work(range(piece)))
}

fn cut(length: usize, size: usize) -> (usize, impl Fn(usize) -> Range<usize>) {
    let size = size.max(1);
    (length.div_ceil(size), move |piece| piece * size..length.min((piece + 1) * size))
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

fn share<T: Send>(
    count: usize,
    control: Option<&Control>,
    work: impl Fn(usize) -> Result<T> + Sync,
) -> Result<Vec<T>> {
    let Some(pool) = (count > 1).then(SharedThreads::of_process).flatten() else {
        return (0..count).map(work).collect();
    };
    let next = AtomicUsize::new(0);
    let finished = Mutex::new(Vec::with_capacity(count));
    let take_piece = &|| {
        let piece = next.fetch_add(1, Relaxed);
        if piece < count {
            let result = work(piece);
            if result.is_err() {
                next.store(count, Relaxed);
            }
            finished.lock().unwrap_or_else(PoisonError::into_inner).push((piece, result));
        }
        piece < count
    };
    pool.threads.in_place_scope(|scope| {
        // Nothing is sent: the channel closes when the last helper has finished.
        let (at_work, helpers) = mpsc::channel::<()>();
        let mut wanted = pool.threads.current_num_threads().min(count) - 1;
        loop {
            while wanted > 0
                && next.load(Relaxed) + 1 < count
                && let Some(seat) = pool.reserve()
            {
                wanted -= 1;
                let at_work = at_work.clone();
                scope.spawn(move |_| {
                    while take_piece() {}
                    drop((seat, at_work));
                });
            }
            if !take_piece() {
                break;
            }
        }
        drop(at_work);
        // One of the pool's own threads must wait as rayon does, ready to run what it spawned.
        if let Some(control) = control.filter(|_| pool.threads.current_thread_index().is_none()) {
            while helpers.recv_timeout(REPORT_EVERY) == Err(RecvTimeoutError::Timeout)
                && control.check_idly().is_ok()
            {}
        }
    });
    let mut finished = finished.into_inner().unwrap_or_else(PoisonError::into_inner);
    finished.sort_unstable_by_key(|(piece, _)| *piece);
    finished.into_iter().map(|(_, result)| result).collect()
}

struct SharedThreads {
    threads: ThreadPool,
    reserved: AtomicUsize,
}

/// A claim on one of a pool's threads.
struct Seat(&'static SharedThreads);

impl SharedThreads {
    /// Threads do not survive a fork, so a child of Python's `multiprocessing` would wait for ever
    /// on its parent's.
    fn of_process() -> Option<&'static Self> {
        static POOL: Mutex<Option<(u32, &'static SharedThreads)>> = Mutex::new(None);
        let process = std::process::id();
        let mut current = POOL.lock().unwrap_or_else(PoisonError::into_inner);
        if current.is_none_or(|(owner, _)| owner != process) {
            let threads = ThreadPoolBuilder::new().build().ok()?;
            let pool = Self { threads, reserved: AtomicUsize::new(0) };
            *current = Some((process, Box::leak(Box::new(pool))));
        }
        current.map(|(_, pool)| pool).filter(|pool| pool.threads.current_num_threads() > 1)
    }

    /// A call cannot return before all its helpers have run, so it takes only idle threads.
    /// Otherwise a prediction would wait for other requests' fits.
    fn reserve(&'static self) -> Option<Seat> {
        let one_more = |taken| (taken < self.threads.current_num_threads()).then_some(taken + 1);
        self.reserved.fetch_update(Relaxed, Relaxed, one_more).ok().map(|_| Seat(self))
    }
}

impl Drop for Seat {
    fn drop(&mut self) {
        self.0.reserved.fetch_sub(1, Relaxed);
    }
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::AtomicBool;
    use std::thread;
    use std::time::{Duration, Instant};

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

    /// Whether it came to hold within a minute.
    fn wait_until(holds: impl Fn() -> bool) -> bool {
        let start = Instant::now();
        while !holds() && start.elapsed() < Duration::from_secs(60) {
            thread::sleep(Duration::from_millis(1));
        }
        holds()
    }

    #[test]
    fn a_caller_without_work_still_hears_of_a_cancellation() {
        let (control, caller) = (Control::new(0, &|_| false), thread::current().id());
        let heard = map_long(4, &control, |_| {
            thread::sleep(Duration::from_millis(10));
            let is_cancelled = || control.check("waiting", 0, None).is_err();
            Ok(thread::current().id() == caller || wait_until(is_cancelled))
        });
        assert_eq!(heard, Ok(vec![true; 4]));
    }

    #[test]
    fn a_short_call_does_not_wait_for_long_ones() {
        let (started, is_over) = (AtomicUsize::new(0), AtomicBool::new(false));
        let piece = |_| Ok(wait_until(|| is_over.load(Relaxed)));
        thread::scope(|scope| {
            let long = || {
                started.fetch_add(1, Relaxed);
                map(64, piece)
            };
            let long = [scope.spawn(long), scope.spawn(long)];
            wait_until(|| started.load(Relaxed) == 2);
            thread::sleep(Duration::from_millis(20));
            assert_eq!(map(100, Ok), Ok((0..100).collect()));
            is_over.store(true, Relaxed);
            for call in long {
                assert_eq!(call.join().unwrap(), Ok(vec![true; 64]));
            }
        });
    }
}
