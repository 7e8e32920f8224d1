//! Sharing a list of files among threads, so that each thread stays among neighbours.

use std::ops::Range;
use std::sync::{Mutex, MutexGuard, PoisonError};

use rayon::prelude::*;

/// Calls `work` once for each thread, with the items that fall to it.
///
/// A thread keeps its buffers and its memory of links for the whole job, and takes consecutive
/// items, which share both directory and links. One that runs out takes the far half of the
/// longest run that is left.
pub(crate) fn in_runs<T: Sync, R: Send>(
    items: &[T],
    work: impl Fn(&mut dyn Iterator<Item = &T>) -> R + Sync,
) -> Vec<R> {
    let threads = rayon::current_num_threads().min(items.len());
    let share = |thread| items.len() * thread / threads;
    let runs: Vec<_> =
        (0..threads).map(|thread| Mutex::new(share(thread)..share(thread + 1))).collect();
    let next = |own: &Mutex<Range<usize>>| loop {
        if let Some(index) = lock(own).next() {
            return Some(&items[index]);
        }
        let mut longest = lock(runs.iter().max_by_key(|run| lock(run).len())?);
        let stolen = longest.start.midpoint(longest.end)..longest.end;
        if stolen.is_empty() {
            return None;
        }
        longest.end = stolen.start;
        drop(longest);
        *lock(own) = stolen;
    };
    runs.par_iter().with_max_len(1).map(|own| work(&mut std::iter::from_fn(|| next(own)))).collect()
}

/// Gives each item to `work` in parallel, and each result to `consume` in order, until that fails.
///
/// Only two batches of results are held at a time: one is consumed while the next is worked out.
/// Workers outlive a batch, and so do their caches.
pub(crate) fn in_order<T: Sync, W: Send, R: Send, E>(
    items: &[T],
    new_worker: impl Fn() -> W + Sync,
    work: impl Fn(&mut W, &T) -> R + Sync,
    mut consume: impl FnMut(R) -> Result<(), E>,
) -> Result<(), E> {
    const ITEMS_PER_THREAD: usize = 64;
    let threads = rayon::current_num_threads();
    let idle: Vec<_> = (0..threads).map(|_| Mutex::new(None)).collect();
    let work_on = |item| {
        let own = &idle[rayon::current_thread_index().unwrap_or(0) % threads];
        let worker = lock(own).take();
        let mut worker = worker.unwrap_or_else(&new_worker);
        let result = work(&mut worker, item);
        *lock(own) = Some(worker);
        result
    };
    let mut results = Vec::new();
    for batch in items.chunks(ITEMS_PER_THREAD * threads) {
        let earlier = std::mem::take(&mut results);
        rayon::in_place_scope(|scope| {
            // Large files stand side by side, so any one must be free to go to another thread.
            scope.spawn(|_| results = batch.par_iter().with_max_len(1).map(work_on).collect());
            earlier.into_iter().try_for_each(&mut consume)
        })?;
    }
    results.into_iter().try_for_each(consume)
}

fn lock<T>(shared: &Mutex<T>) -> MutexGuard<'_, T> {
    shared.lock().unwrap_or_else(PoisonError::into_inner)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn results_come_in_order_until_one_is_refused() {
        let items: Vec<u32> = (0..10_000).collect();
        for refused in [0, 777, 9_999, 10_000] {
            let mut taken = Vec::new();
            let consume = |item| (item != refused).then(|| taken.push(item)).ok_or(item);
            let end = in_order(&items, || (), |(), &item| item, consume);
            assert_eq!(end.err(), (refused < 10_000).then_some(refused));
            assert_eq!(taken, items[..refused as usize]);
        }
    }

    #[test]
    fn every_item_is_taken_once() {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(7).build().unwrap();
        for length in [0, 1, 6, 10_000] {
            let items: Vec<u32> = (0..length).collect();
            let mut taken =
                pool.install(|| in_runs(&items, |run| run.copied().collect::<Vec<_>>())).concat();
            taken.sort_unstable();
            assert_eq!(taken, items);
        }
    }
}
