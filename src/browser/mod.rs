//! Loads pages in a real browser, whose every request is answered by the server model.
//!
//! This module only observes. What a [`Load`] means for the site is decided in `check`.

// Each of these imports only those above it.
mod load;

mod protocol;

mod program;

mod profile;

mod process;

mod connection;

mod respond;

mod recorder;

mod session;

mod visit;

use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};
use std::thread;
use std::time::{Duration, Instant};

use serde_json::json;

use self::connection::{Connection, Interruption};
pub(crate) use self::load::{
    Follow, Load, Location, Request, ResourceType, Snapshot, Stage, Timeout, UncaughtError, Visit,
};
use self::process::Process;
pub(crate) use self::respond::Host;
use self::session::Session;
use crate::error::{BrowserError, Error};
use crate::resolve::Address;

/// How long the browser may take to start, or to open a tab.
const START_TIME: Duration = Duration::from_secs(60);
/// Each tab is a process of its own, which takes 100 MB or more.
const MOST_TABS: usize = 8;

/// A browser that can reach nothing but the site. It ends when this is dropped.
pub(crate) struct Browser {
    program: PathBuf,
    process: Process,
    connection: Arc<Connection>,
    timeout: Duration,
}

impl Browser {
    /// Starts `program`, or else the browser that is installed. A page gets `timeout` to go quiet.
    pub fn start(program: Option<&Path>, timeout: Duration) -> Result<Self, Error> {
        let program = program::find(program)?;
        let started = Process::start(&program)
            .and_then(|(process, pipes)| Ok((process, Connection::open(pipes)?)));
        let (process, connection) = match started {
            Ok(started) => started,
            Err(cause) => {
                return Err(BrowserError::Start { program, cause: cause.to_string() }.into());
            }
        };
        let browser = Self { program, process, connection, timeout };
        // This catches the requests that belong to no tab, so that none reaches the disk either.
        match browser.connection.call("Fetch.enable", json!({}), Instant::now() + START_TIME) {
            Ok(_) => Ok(browser),
            Err(interruption) => {
                let cause = browser.explain(interruption);
                Err(BrowserError::Start { program: browser.program, cause }.into())
            }
        }
    }

    /// Makes each visit, several at a time, and counts it as a step of the site's progress.
    pub fn load(&self, host: Host<'_>, visits: &[Visit]) -> Result<Vec<Load>, Error> {
        let loads: Vec<_> = visits.iter().map(|_| OnceLock::new()).collect();
        let next = AtomicUsize::new(0);
        let failure = OnceLock::new();
        // A tab spends about half of its time waiting for quiet.
        let tabs = thread::available_parallelism().map_or(1, NonZero::get) * 2;
        let work = || {
            let mut session = None;
            while failure.get().is_none() {
                let index = next.fetch_add(1, Relaxed);
                let Some(visit) = visits.get(index) else { break };
                match self.load_one(&mut session, host, visit) {
                    Ok(load) => drop(loads[index].set(load)),
                    Err(error) => drop(failure.set(error)),
                }
                host.site.step();
            }
        };
        thread::scope(|scope| {
            for _ in 0..tabs.min(MOST_TABS).min(visits.len()) {
                scope.spawn(work);
            }
        });
        match failure.into_inner() {
            Some(error) => Err(error),
            None => Ok(loads.into_iter().filter_map(OnceLock::into_inner).collect()),
        }
    }

    /// Uses the tab that is `open`, if there is one, and leaves there a tab that can be used again.
    fn load_one<'a>(
        &'a self,
        open: &mut Option<Session<'a>>,
        host: Host<'a>,
        visit: &Visit,
    ) -> Result<Load, Error> {
        let stopped = |interruption| BrowserError::Stopped {
            program: self.program.clone(),
            url: Address::show(&visit.url).to_owned(),
            cause: self.explain(interruption),
        };
        let mut session = match open.take() {
            Some(session) => session,
            None => Session::open(&self.connection, host, Instant::now() + START_TIME)
                .map_err(stopped)?,
        };
        let load = visit::visit(&mut session, visit, self.timeout).map_err(stopped)?;
        if let Some(error) = session.unreadable.take() {
            return Err(error);
        }
        if load.timeout.is_none() {
            *open = Some(session);
        }
        Ok(load)
    }

    fn explain(&self, interruption: Interruption) -> String {
        match interruption {
            Interruption::TimedOut => "it does not answer".to_owned(),
            Interruption::TabCrashed => "the page's process crashed".to_owned(),
            Interruption::Refused(reason) => format!("it refused a command: {reason}"),
            Interruption::Disconnected => match self.process.last_words() {
                Some(line) => format!("it exited, and its last message was: {line}"),
                None => "it exited with no message".to_owned(),
            },
        }
    }
}
