//! Asking for many URLs at a time, within the limits.
//!
//! A worker sends one host's requests, one after another, on one connection. A host has up
//! to `per_host` workers, and a bounded number of workers run at a time.

use std::cmp::Reverse;
use std::collections::{BTreeMap, VecDeque};
use std::sync::{Arc, mpsc};
use std::{io, thread};

use tokio::runtime;
use tokio::sync::Mutex;
use tokio::task::JoinSet;

use super::descriptors;
use super::failure::Failure;
use super::request::{PageRequest, PageResult, Requester, host_of};

const MOST_WORKERS: usize = 256;
/// There are fewer workers when each may hold a whole page in memory.
const MOST_WORKERS_WITH_ANCHORS: usize = 64;
/// This many pairs of descriptors are left to the runtime and the rest of the process.
const SPARE_PAIRS: usize = 6;
/// After this many URLs in a row fail despite retries, a host gets no more retries.
const FAILURES_TO_END_RETRIES: usize = 10;
/// After this many URLs in a row time out or are rate-limited, a host is left alone.
const OVERLOADS_TO_GIVE_UP: usize = 20;

/// A request, and the number by which the caller knows it.
type Job = (usize, PageRequest);

#[derive(Default)]
struct HostQueue {
    waiting: VecDeque<Job>,
    failures_in_a_row: usize,
    overloads_in_a_row: usize,
}

impl HostQueue {
    fn record(&mut self, failure: Option<Failure>) {
        let extend = |streak: usize, goes_on| if goes_on { streak + 1 } else { 0 };
        self.failures_in_a_row =
            extend(self.failures_in_a_row, failure.is_some_and(Failure::may_pass));
        self.overloads_in_a_row =
            extend(self.overloads_in_a_row, failure.is_some_and(Failure::is_overload));
    }
}

/// Sends every request, and hands each result to `on_outcome` on the calling thread.
pub(super) fn fetch_all(
    requester: &Arc<Requester>,
    jobs: impl IntoIterator<Item = Job>,
    mut on_outcome: impl FnMut(usize, PageResult),
) -> io::Result<()> {
    let workers = plan(jobs, requester.options.per_host.get());
    let most = if requester.options.anchors { MOST_WORKERS_WITH_ANCHORS } else { MOST_WORKERS };
    // A worker may hold two sockets: one idle and one for a redirect, or one for each IP version.
    let free_pairs = descriptors::free_pairs(workers.len().min(most) + SPARE_PAIRS);
    let at_a_time = free_pairs.saturating_sub(SPARE_PAIRS).max(1);
    let (sender, outcomes) = mpsc::channel();
    let run_workers = async move {
        let mut running = JoinSet::new();
        for host in workers {
            if running.len() >= at_a_time {
                running.join_next().await;
            }
            running.spawn(run_worker(requester.clone(), host, sender.clone()));
        }
        while running.join_next().await.is_some() {}
    };
    // The runtime gets a thread of its own, as the caller's thread may belong to another runtime.
    thread::scope(|scope| {
        let worker = thread::Builder::new().spawn_scoped(scope, || {
            let runtime = runtime::Builder::new_current_thread().enable_all().build()?;
            runtime.block_on(run_workers);
            // A lookup that has timed out cannot be cancelled, and is not worth waiting for.
            runtime.shutdown_background();
            Ok(())
        })?;
        outcomes.iter().for_each(|(number, outcome)| on_outcome(number, outcome));
        worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}

/// Gives each worker its queue. The busiest come first, as they decide when the run ends.
fn plan(jobs: impl IntoIterator<Item = Job>, per_host: usize) -> Vec<Arc<Mutex<HostQueue>>> {
    let mut by_name = BTreeMap::<String, HostQueue>::new();
    for job in jobs {
        by_name.entry(host_of(&job.1.url).to_owned()).or_default().waiting.push_back(job);
    }
    let mut workers = Vec::new();
    for host in by_name.into_values() {
        let requests = host.waiting.len();
        let host = Arc::new(Mutex::new(host));
        workers.extend((1..=requests.min(per_host)).map(|nth| (requests / nth, host.clone())));
    }
    workers.sort_by_key(|&(share, _)| Reverse(share));
    workers.into_iter().map(|(_, host)| host).collect()
}

async fn run_worker(
    requester: Arc<Requester>,
    host: Arc<Mutex<HostQueue>>,
    outcomes: mpsc::Sender<(usize, PageResult)>,
) {
    loop {
        let mut state = host.lock().await;
        let Some((number, request)) = state.waiting.pop_front() else { return };
        let outcome = if state.overloads_in_a_row >= OVERLOADS_TO_GIVE_UP {
            let result = Err(Failure::HostOverloaded);
            PageResult { result, moved_to: None, used_credentials: false }
        } else {
            let is_failing = state.failures_in_a_row >= FAILURES_TO_END_RETRIES;
            let retries = if is_failing { 0 } else { requester.options.retries };
            // The other workers may take the requests before this one, and leave us none.
            let surely_left = state.waiting.get(requester.options.per_host.get() - 1);
            let keep_open = surely_left.map(|(_, later)| later.url.origin());
            drop(state);
            let outcome = requester.fetch(&request, retries, keep_open.as_ref()).await;
            host.lock().await.record(outcome.failure());
            outcome
        };
        if outcomes.send((number, outcome)).is_err() {
            return;
        }
    }
}
