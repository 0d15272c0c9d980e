//! Threads that share the host's half of a transfer. One core copies at a tenth of the speed of the bus.
//!
//! The caller works too, and waits only for shares that a helper has begun. Helpers never call the driver, so a
//! stream that is held up cannot hold them.

use std::mem::MaybeUninit;
use std::ops::Range;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::sync::{Arc, LazyLock};
use std::thread::{self, Thread};
use std::time::{Duration, Instant};

use rustix_futex_sync::RwLock;

use crate::sync::{Mutex, Workers};

/// With the caller. That many keep up with PCIe 5.
const MOST_THREADS: usize = 12;
/// A transfer gets a thread for each this many bytes, since waking one takes as long as copying them.
const WORTH_A_THREAD: usize = 256 << 10;
/// How long a helper looks for the transfer's next piece before it sleeps.
const LINGER: Duration = Duration::from_micros(300);
/// A result this large would only push the rest of the program out of the caches.
const UNCACHED: usize = 16 << 20;
/// The GPU is slow to read an upload of this size from the cache of the one core that has written it.
const UNCACHED_UPLOADS: Range<usize> = 64 << 10..2 * WORTH_A_THREAD;
const PAGE: usize = 4 << 10;
const HUGE_PAGE: usize = 2 << 20;

#[derive(Clone, Copy)]
enum Task {
    Copy { from: usize },
    CopyPastCaches { from: usize },
    CopyPagewisePastCaches { from: usize },
    Touch,
}

/// The destination is cut at each multiple of `share`.
struct Job {
    task: Task,
    start: usize,
    end: usize,
    share: usize,
    threads: usize,
    next: AtomicUsize,
    unfinished: AtomicUsize,
}

/// The latest job. One that it replaces is finished by its own caller. It is a leaf, locked only to copy the pointer.
static POSTED: RwLock<Option<Arc<Job>>> = RwLock::new(None);
static WORKERS: Workers = Workers::new("cudagst-copy");
static POSTINGS: AtomicUsize = AtomicUsize::new(0);
static AWAKE: AtomicUsize = AtomicUsize::new(0);
static SLEEPERS: Mutex<Vec<(Thread, Arc<AtomicBool>)>> = Mutex::new(Vec::new());
static THREADS: LazyLock<usize> =
    LazyLock::new(|| thread::available_parallelism().map_or(1, usize::from).min(MOST_THREADS));

/// Copies one piece of a transfer of `total` bytes into staging memory.
pub(super) fn copy_in(to: &mut [MaybeUninit<u8>], from: &[u8], total: usize) {
    let (to, from) = (&mut to[..from.len()], from.as_ptr() as usize);
    let task =
        if UNCACHED_UPLOADS.contains(&total) { Task::CopyPagewisePastCaches { from } } else { Task::Copy { from } };
    run(task, to, share_for(to.len()), total);
}

/// Copies one piece of a transfer of `total` bytes to the caller's memory.
pub(super) fn copy_out(to: &mut [MaybeUninit<u8>], from: &[u8], total: usize) {
    let (to, from) = (&mut to[..from.len()], from.as_ptr() as usize);
    let task = if total < UNCACHED { Task::Copy { from } } else { Task::CopyPastCaches { from } };
    run(task, to, share_for(to.len()), total);
}

/// Has the kernel supply the pages of a large destination that is about to be overwritten. Left to the copy, whose
/// pieces span only a few huge pages, most threads would wait for the few that are clearing them.
pub(crate) fn fault_in(space: &mut [MaybeUninit<u8>]) {
    if space.len() >= UNCACHED && *THREADS > 1 {
        run(Task::Touch, space, HUGE_PAGE, space.len());
    }
}

fn share_for(size: usize) -> usize {
    if size > HUGE_PAGE { 128 << 10 } else { 32 << 10 }
}

fn run(task: Task, to: &mut [MaybeUninit<u8>], share: usize, total: usize) {
    let (start, size) = (to.as_mut_ptr() as usize, to.len());
    if total < 2 * WORTH_A_THREAD || *THREADS == 1 {
        // SAFETY: both sides are borrowed for this call.
        return unsafe { task.run(start, 0, size) };
    }
    let job = Arc::new(Job {
        task,
        start,
        end: start + size,
        share,
        threads: THREADS.min(total / WORTH_A_THREAD),
        next: AtomicUsize::new(start - start % share),
        unfinished: AtomicUsize::new(size),
    });
    *POSTED.write() = Some(job.clone());
    POSTINGS.fetch_add(1, Release);
    wake_helper(job.threads);
    job.work();
    while job.unfinished.load(Acquire) > 0 {
        pause();
    }
}

/// Lets a thread that has a share and no core have this one.
fn pause() {
    (0..32).for_each(|_| std::hint::spin_loop());
    thread::yield_now();
}

impl Job {
    fn work(&self) {
        while self.next.load(Relaxed) < self.end {
            let cut = self.next.fetch_add(self.share, Relaxed);
            let (start, end) = (cut.max(self.start), (cut + self.share).min(self.end));
            if start < end {
                // SAFETY: this share is ours alone, and `run` keeps both sides borrowed while any is unfinished.
                unsafe { self.task.run(self.start, start - self.start, end - start) };
                self.unfinished.fetch_sub(end - start, Release);
            }
        }
    }
}

/// Adds one helper, if there are too few. It adds more, so that the caller pays for only one system call.
fn wake_helper(threads: usize) {
    if AWAKE.load(Relaxed) + 1 >= threads {
        return;
    }
    let mut sleepers = SLEEPERS.lock();
    if AWAKE.fetch_update(Relaxed, Relaxed, |awake| (awake + 1 < threads).then_some(awake + 1)).is_err() {
        return;
    }
    let sleeper = sleepers.pop();
    drop(sleepers);
    if let Some((thread, called)) = sleeper {
        called.store(true, Release);
        thread.unpark();
    } else if WORKERS.start(help).is_err() {
        AWAKE.fetch_sub(1, Relaxed);
    }
}

fn help() {
    let (called, mut seen) = (Arc::new(AtomicBool::new(false)), 0);
    loop {
        let mut idle_since = Instant::now();
        while idle_since.elapsed() < LINGER {
            if std::mem::replace(&mut seen, POSTINGS.load(Acquire)) == seen {
                pause();
                continue;
            }
            let posted = POSTED.read().clone();
            if let Some(job) = posted {
                (0..2).for_each(|_| wake_helper(job.threads));
                job.work();
            }
            idle_since = Instant::now();
        }
        // Under one lock, or a thread could be started while this one is counted nowhere.
        let mut sleepers = SLEEPERS.lock();
        sleepers.push((thread::current(), called.clone()));
        AWAKE.fetch_sub(1, Relaxed);
        drop(sleepers);
        while !called.swap(false, Acquire) {
            thread::park();
        }
    }
}

impl Task {
    /// # Safety
    /// `size` bytes at `offset` can be written in the destination and read in the source, by this thread alone.
    unsafe fn run(self, destination: usize, offset: usize, size: usize) {
        let to = (destination + offset) as *mut u8;
        // SAFETY: the caller's promise.
        unsafe {
            match self {
                Self::Copy { from } => to.copy_from_nonoverlapping((from + offset) as *const u8, size),
                Self::CopyPastCaches { from } => copy_past_caches::<4>(to, (from + offset) as *const u8, size),
                Self::CopyPagewisePastCaches { from } => copy_past_caches::<1>(to, (from + offset) as *const u8, size),
                Self::Touch => (0..size).step_by(PAGE).for_each(|page| to.add(page).write_volatile(0)),
            }
        }
    }
}

/// Plain stores would first read each line that they replace. Several pages at a time keep more reads in flight,
/// which helps only a large copy.
///
/// # Safety
/// That of `copy_nonoverlapping`.
#[cfg(target_arch = "x86_64")]
unsafe fn copy_past_caches<const PAGES: usize>(to: *mut u8, from: *const u8, size: usize) {
    use std::arch::x86_64::{_mm_loadu_si128, _mm_sfence, _mm_stream_si128};
    const LINE: usize = 64;
    let head = to.align_offset(LINE).min(size);
    let tail = size - (size - head) % (PAGES * PAGE);
    // SAFETY: every offset is below `size`, the streamed ones are aligned, and the fence publishes them.
    unsafe {
        to.copy_from_nonoverlapping(from, head);
        for group in (head..tail).step_by(PAGES * PAGE) {
            for line in (group..group + PAGE).step_by(LINE) {
                for page in 0..PAGES {
                    for word in 0..LINE / 16 {
                        let offset = line + page * PAGE + word * 16;
                        _mm_stream_si128(to.add(offset).cast(), _mm_loadu_si128(from.add(offset).cast()));
                    }
                }
            }
        }
        _mm_sfence();
        to.add(tail).copy_from_nonoverlapping(from.add(tail), size - tail);
    }
}

/// # Safety
/// That of `copy_nonoverlapping`.
#[cfg(not(target_arch = "x86_64"))]
unsafe fn copy_past_caches<const PAGES: usize>(to: *mut u8, from: *const u8, size: usize) {
    // SAFETY: the caller's promise.
    unsafe { to.copy_from_nonoverlapping(from, size) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn copies_exactly_its_bytes_from_many_callers_at_any_alignment() {
        let source: Vec<u8> = (0..400_000u32).map(|index| (index % 251) as u8).collect();
        let check = |caller: usize| {
            for (round, size) in [0, 1, 63, 16_384, 16_449, 131_073, 399_000].into_iter().cycle().take(70).enumerate() {
                let (mut space, skew) = (vec![MaybeUninit::new(0xFF); size + 200], round + caller);
                let (from, total) = (&source[round..][..size], [size, 1 << 20, 1 << 30][round % 3]);
                [copy_in, copy_out][round % 2](&mut space[skew..][..size], from, total);
                // SAFETY: the vector was initialised.
                let written: Vec<u8> = space.iter().map(|byte| unsafe { byte.assume_init() }).collect();
                assert!(written == [&vec![0xFF; skew], from, &vec![0xFF; 200 - skew]].concat());
            }
        };
        thread::scope(|scope| (0..3).for_each(|caller| drop(scope.spawn(move || check(caller)))));
        assert!(SLEEPERS.lock().len() < *THREADS);
    }
}
