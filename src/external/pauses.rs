//! Leaving a host alone for as long as its `Retry-After` asks.

use std::collections::HashMap;
use std::time::Duration;

use tokio::sync::Mutex;
use tokio::time::{self, Instant};
use url::Url;

use super::failure::Failure;

/// A host that asks for a longer pause gets no more requests in this run.
pub(super) const LONGEST_WAIT: Duration = Duration::from_secs(60);

/// A host's name, and its port unless that is the default.
type Authority = (String, Option<u16>);

/// The hosts that have asked for a pause. A pause holds for all of a host's URLs.
#[derive(Default)]
pub(super) struct Pauses(Mutex<HashMap<Authority, Pause>>);

#[derive(Clone, Copy, Eq, Ord, PartialEq, PartialOrd)]
enum Pause {
    Until(Instant),
    RestOfRun,
}

impl Pauses {
    /// Records that the host of `url` wants no request for `length`.
    pub async fn begin(&self, url: &Url, length: Duration) {
        let pause = if length > LONGEST_WAIT {
            Pause::RestOfRun
        } else {
            Pause::Until(Instant::now() + length)
        };
        let mut pauses = self.0.lock().await;
        let longest = pauses.entry(authority(url)).or_insert(pause);
        *longest = pause.max(*longest);
    }

    /// Returns once the host of `url` takes requests, and fails if it takes no more.
    pub async fn wait(&self, url: &Url) -> Result<(), Failure> {
        // An answer that was already on its way may lengthen the pause meanwhile.
        loop {
            let pause = self.0.lock().await.get(&authority(url)).copied();
            match pause {
                Some(Pause::RestOfRun) => return Err(Failure::HostPaused),
                Some(Pause::Until(end)) if end > Instant::now() => time::sleep_until(end).await,
                _ => return Ok(()),
            }
        }
    }
}

fn authority(url: &Url) -> Authority {
    (url.host_str().unwrap_or_default().to_owned(), url.port())
}
