//! What a caller keeps in hand during a long call: a size budget, cancellation and progress.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Mutex, PoisonError};
use std::thread::{self, ThreadId};
use std::time::{Duration, Instant};

use crate::{Error, Result};

/// The most candidates that one call generates, unless its caller says otherwise.
pub const DEFAULT_BUDGET: usize = 20_000_000;
pub(crate) const REPORT_EVERY: Duration = Duration::from_millis(50);

#[derive(Clone, Copy, Debug)]
pub struct Progress {
    pub stage: &'static str,
    pub done: usize,
    pub total: Option<usize>,
}

/// Hears of progress, on the thread that made the [`Control`], and returns false to cancel.
pub type Watcher<'a> = &'a (dyn Fn(Progress) -> bool + Sync);

pub struct Control<'a> {
    /// The most candidates that the call may generate.
    pub budget: usize,
    cancelled: AtomicBool,
    watcher: Option<(Watcher<'a>, ThreadId)>,
    /// When the watcher last heard, and how far its own thread has got.
    latest: Mutex<(Instant, Progress)>,
}

impl Default for Control<'_> {
    fn default() -> Self {
        Self {
            budget: DEFAULT_BUDGET,
            cancelled: AtomicBool::new(false),
            watcher: None,
            latest: Mutex::new((
                Instant::now(),
                Progress { stage: "working", done: 0, total: None },
            )),
        }
    }
}

impl<'a> Control<'a> {
    pub fn new(budget: usize, watcher: Watcher<'a>) -> Self {
        Self { budget, watcher: Some((watcher, thread::current().id())), ..Self::default() }
    }

    pub fn with_budget(budget: usize) -> Self {
        Self { budget, ..Self::default() }
    }

    pub fn cancel(&self) {
        self.cancelled.store(true, Relaxed);
    }

    /// Reports progress and fails once the call is cancelled. Any thread may call it, as often as
    /// every few microseconds.
    pub fn check(&self, stage: &'static str, done: usize, total: Option<usize>) -> Result<()> {
        if let Some((watcher, owner)) = self.watcher
            && owner == thread::current().id()
            && let progress = (Progress { stage, done, total })
            && self.note(progress)
            && !watcher(progress)
        {
            self.cancel();
        }
        if self.cancelled.load(Relaxed) { Err(Error::Cancelled) } else { Ok(()) }
    }

    /// Lets the watcher cancel while its thread has no work of its own.
    pub(crate) fn check_idly(&self) -> Result<()> {
        let latest = self.latest.lock().unwrap_or_else(PoisonError::into_inner).1;
        self.check(latest.stage, latest.done, latest.total)
    }

    /// Whether a report is due.
    fn note(&self, progress: Progress) -> bool {
        let mut latest = self.latest.lock().unwrap_or_else(PoisonError::into_inner);
        let is_due = latest.0.elapsed() >= REPORT_EVERY;
        *latest = (if is_due { Instant::now() } else { latest.0 }, progress);
        is_due
    }
}
