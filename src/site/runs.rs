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

fn lock(run: &Mutex<Range<usize>>) -> MutexGuard<'_, Range<usize>> {
    run.lock().unwrap_or_else(PoisonError::into_inner)
}

#[cfg(test)]
mod tests {
    use super::*;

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
