//! Every use of threads.
//!
//! Work is cut at places that depend on the data alone, and partial sums are added in a fixed
//! order, so the result has the same bits at any thread count.

use std::cell::Cell;
use std::ops::{Add, Range};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, OnceLock, PoisonError, RwLock};
use std::time::Duration;

use rayon::{ThreadPool, ThreadPoolBuilder};
use web_time::Instant;

/// Below this many cheap items, handing half to another thread costs more than it saves.
const CHUNK: usize = 2048;
/// A query of a search tree costs as much as this many cheap items.
pub const QUERY_COST: usize = 64;
/// Uneven work is cut into this many shares, for threads to take as they come free.
pub const SHARES: usize = 16;

/// Fewer rows than this are swept more quickly by one thread.
pub const SMALLEST_SPLIT: usize = 900;
/// A thread that has found nothing to take for this long goes back to the pool, which puts it to sleep.
const LONGEST_STANDBY: Duration = Duration::from_micros(200);

/// Not rayon's global pool: a waiting thread takes any job in its pool, and a game's long job would hold up the step.
/// `None` if no threads could be started, as in a browser.
static POOL: OnceLock<Option<ThreadPool>> = OnceLock::new();
/// The pool that is used in its place, if one has been given.
static SUPPLIED: RwLock<Option<Arc<ThreadPool>>> = RwLock::new(None);
/// How many callers of [`enter`] are sharing out work.
static SHARERS: AtomicUsize = AtomicUsize::new(0);

thread_local! {
    /// Whether this thread is on work that is too small to share.
    static WORKS_ALONE: Cell<bool> = const { Cell::new(false) };
}

fn builder() -> ThreadPoolBuilder {
    ThreadPoolBuilder::new().thread_name(|index| format!("cloth {index}"))
}

/// Runs `work` in our pool, unless the caller has put this thread in one. It is told whether there is a thread to share with.
fn in_pool<R: Send>(work: impl FnOnce(bool) -> R + Send) -> R {
    if rayon::current_thread_index().is_some() {
        return work(rayon::current_num_threads() > 1);
    }
    let supplied = SUPPLIED.read().unwrap_or_else(PoisonError::into_inner).clone();
    match supplied.as_deref().or_else(|| POOL.get_or_init(|| builder().build().ok()).as_ref()) {
        Some(pool) if pool.current_num_threads() > 1 => pool.install(|| work(true)),
        _ => work(false),
    }
}

/// Runs `work` inside the pool, where each later fork is cheap, if it is big enough to fork.
pub fn enter<R: Send>(items: usize, work: impl FnOnce() -> R + Send) -> R {
    if items < SMALLEST_SPLIT {
        alone(work)
    } else {
        in_pool(|can_share| if can_share { shared(work) } else { alone(work) })
    }
}

fn alone<R>(work: impl FnOnce() -> R) -> R {
    let before = WORKS_ALONE.replace(true);
    let result = work();
    WORKS_ALONE.set(before);
    result
}

fn shared<R: Send>(work: impl FnOnce() -> R + Send) -> R {
    let is_done = AtomicBool::new(false);
    let work = || {
        SHARERS.fetch_add(1, Ordering::Relaxed);
        let result = work();
        SHARERS.fetch_sub(1, Ordering::Relaxed);
        is_done.store(true, Ordering::Relaxed);
        result
    };
    rayon::join(work, || stand_by(&is_done)).0
}

/// Spins, and takes forks as they come. An idle thread would sleep between forks, and waking it takes longer than a fork.
///
/// It stops when several cloths step at once, since this thread may then have a step of its own to get back to.
fn stand_by(is_done: &AtomicBool) {
    let mut idle_since = Instant::now();
    while !is_done.load(Ordering::Relaxed)
        && SHARERS.load(Ordering::Relaxed) <= 1
        && idle_since.elapsed() < LONGEST_STANDBY
    {
        match rayon::yield_now() {
            Some(rayon::Yield::Executed) => idle_since = Instant::now(),
            _ => std::hint::spin_loop(),
        }
    }
}

/// Runs both closures, at once if this thread is in the pool and its work is worth sharing.
pub fn join<A: Send, B: Send>(a: impl FnOnce() -> A + Send, b: impl FnOnce() -> B + Send) -> (A, B) {
    if rayon::current_thread_index().is_some() && !WORKS_ALONE.get() { rayon::join(a, b) } else { (a(), b()) }
}

/// Adds up `work` over the chunks of `range`.
pub fn sum<R>(range: Range<usize>, work: &(impl Fn(Range<usize>) -> R + Sync)) -> R
where
    R: Add<Output = R> + Send,
{
    fill_strided_and_sum::<(), R>(range, 0, &mut [], &|range, _| work(range))
}

/// The greatest `work` of any chunk of `count` items.
pub fn greatest(count: usize, work: &(impl Fn(Range<usize>) -> f32 + Sync)) -> f32 {
    struct Greatest(f32);
    impl Add for Greatest {
        type Output = Self;
        fn add(self, other: Self) -> Self {
            Self(self.0.max(other.0))
        }
    }
    sum(0..count, &|range| Greatest(work(range))).0
}

/// Like [`sum`], and gives each chunk its own piece of every slice in `outputs`.
pub fn fill_and_sum<T: Send, R, const N: usize>(
    outputs: [&mut [T]; N],
    work: &(impl Fn(Range<usize>, [&mut [T]; N]) -> R + Sync),
) -> R
where
    R: Add<Output = R> + Send,
{
    fill_from(0, CHUNK, outputs, work)
}

/// Like [`sum`], and gives each chunk `stride` values of `output` for each of its items.
pub fn fill_strided_and_sum<T: Send, R>(
    range: Range<usize>,
    stride: usize,
    output: &mut [T],
    work: &(impl Fn(Range<usize>, &mut [T]) -> R + Sync),
) -> R
where
    R: Add<Output = R> + Send,
{
    if range.len() <= CHUNK {
        return work(range, output);
    }
    let (middle, (low, high)) = (range.start + range.len() / 2, output.split_at_mut(range.len() / 2 * stride));
    let (low, high) = join(
        || fill_strided_and_sum(range.start..middle, stride, low, work),
        || fill_strided_and_sum(middle..range.end, stride, high, work),
    );
    low + high
}

/// Gives each chunk its own piece of `output`.
pub fn fill<T: Send>(output: &mut [T], work: &(impl Fn(Range<usize>, &mut [T]) + Sync)) {
    fill_weighted(output, 1, work);
}

/// Each thread copies the part that it works on, which then stays in its own cache.
pub fn copy<T: Copy + Send + Sync>(to: &mut [T], from: &[T]) {
    fill(to, &|range, to| to.copy_from_slice(&from[range]));
}

/// Like [`fill`], for items that each cost as much as `weight` cheap ones.
pub fn fill_weighted<T: Send>(output: &mut [T], weight: usize, work: &(impl Fn(Range<usize>, &mut [T]) + Sync)) {
    fill_weighted_and_sum(output, weight, &|range, piece| {
        work(range, piece);
        0
    });
}

/// The same, and adds up what `work` returns.
pub fn fill_weighted_and_sum<T: Send, R: Add<Output = R> + Send>(
    output: &mut [T],
    weight: usize,
    work: &(impl Fn(Range<usize>, &mut [T]) -> R + Sync),
) -> R {
    fill_from(0, (CHUNK / weight.max(1)).max(1), [output], &|range, [piece]| work(range, piece))
}

/// Runs `work` on each of `shares`, with its number. All together cost as much as `cost` cheap items.
pub fn share_out<W: Send>(cost: usize, shares: &mut [W; SHARES], work: &(impl Fn(usize, &mut W) + Sync)) {
    fill_weighted(shares, cost / SHARES, &|numbers, shares| {
        numbers.zip(shares).for_each(|(it, share)| work(it, share))
    });
}

/// Which of `count` items fall to one of the [`SHARES`]. Few items go to few shares, which fills SIMD lanes.
pub fn part_of(count: usize, share: usize) -> Range<usize> {
    let size = count.div_ceil(SHARES).max(SHARES);
    (share * size).min(count)..((share + 1) * size).min(count)
}

fn fill_from<T: Send, R, const N: usize>(
    first: usize,
    chunk: usize,
    outputs: [&mut [T]; N],
    work: &(impl Fn(Range<usize>, [&mut [T]; N]) -> R + Sync),
) -> R
where
    R: Add<Output = R> + Send,
{
    let len = outputs[0].len();
    if len <= chunk {
        return work(first..first + len, outputs);
    }
    let (low, high) = split_all(outputs, len / 2);
    let (low, high) = join(|| fill_from(first, chunk, low, work), || fill_from(first + len / 2, chunk, high, work));
    low + high
}

/// Cuts every slice at the same place.
pub fn split_all<T, const N: usize>(mut slices: [&mut [T]; N], at: usize) -> ([&mut [T]; N], [&mut [T]; N]) {
    let heads = slices.each_mut().map(|slice| {
        let (head, tail) = std::mem::take(slice).split_at_mut(at);
        *slice = tail;
        head
    });
    (heads, slices)
}

/// Runs `work` on every job, spread over the pool.
pub fn for_each<T: Send>(jobs: &mut [T], work: impl Fn(&mut T) + Send + Sync) {
    use rayon::prelude::*;
    if let [] | [_] = jobs {
        return jobs.iter_mut().for_each(work);
    }
    in_pool(|can_share| if can_share { jobs.par_iter_mut().for_each(work) } else { jobs.iter_mut().for_each(work) });
}

/// Makes cloth step on a [`rayon`] `pool` from now on, in place of our own, which has a thread for each core.
///
/// If the pool has one thread, cloth steps on the thread that calls it. A call from inside any rayon pool stays in that one.
/// Results do not depend on the pool. A thread that waits inside a step takes any job of its pool, so a long job of
/// your own there can hold the step up.
///
/// ```
/// bevy_drape::sim::set_thread_pool(rayon::ThreadPoolBuilder::new().num_threads(4).build()?);
/// # Ok::<(), rayon::ThreadPoolBuildError>(())
/// ```
pub fn set_thread_pool(pool: impl Into<Arc<ThreadPool>>) {
    *SUPPLIED.write().unwrap_or_else(PoisonError::into_inner) = Some(pool.into());
}

/// Makes the pool that every later step uses, by default with a thread for each core. Call it before the first step.
///
/// If this thread will take the steps it should be one of the pool's, or each step begins and ends by waking another.
pub fn start(count: Option<usize>, includes_this_thread: bool) -> Result<(), rayon::ThreadPoolBuildError> {
    let builder = builder().num_threads(count.unwrap_or(0));
    let pool = if includes_this_thread { builder.use_current_thread() } else { builder }.build()?;
    set_thread_pool(pool);
    Ok(())
}
