//! Asking for one URL: HEAD then GET, redirects and retries.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Duration, Instant};

use percent_encoding::{CONTROLS, percent_encode};
use reqwest::cookie::{CookieStore, Jar};
use reqwest::header::{CONNECTION, COOKIE, HeaderMap, HeaderValue, LOCATION, SET_COOKIE};
use reqwest::{Method, Response};
use tokio::sync::{Mutex, Semaphore};
use tokio::{task, time};
use url::{Origin, Position, Url};

use super::anchors::{Body, MissingAnchors};
use super::failure::Failure;
use super::headers::Headers;
use super::network::Network;
use super::pauses::{LONGEST_WAIT, Pauses};
use crate::external_options::ExternalOptions;

/// Browsers follow this many redirects, and no more.
const MOST_REDIRECTS: usize = 20;
/// How many times a request waits for a descriptor before the run is given up.
const DESCRIPTOR_WAITS: u32 = 100;

/// One URL to ask for.
#[derive(Clone)]
pub(super) struct PageRequest {
    /// The URL, without a fragment.
    pub url: Url,
    /// The fragments whose anchors are looked for on the page.
    pub fragments: BTreeSet<String>,
}

/// What came of a request.
pub(super) struct PageResult {
    pub result: Result<MissingAnchors, Failure>,
    /// Where the redirects ended, if all were permanent. It has a fragment if one of them gave it.
    pub moved_to: Option<Url>,
    /// Whether a user name, a password or a configured header had a part in it.
    pub used_credentials: bool,
}

impl PageResult {
    pub fn failure(&self) -> Option<Failure> {
        self.result.as_ref().err().copied()
    }
}

/// The redirects followed so far.
struct RedirectChain {
    url: Url,
    redirects: usize,
    is_permanent: bool,
    was_downgraded: bool,
    used_credentials: bool,
    /// Some sites redirect in order to set a cookie, and loop if it does not come back.
    cookies: Jar,
    /// What is left of the timeout. Waiting for a turn at a busy host does not use it up.
    time_left: Duration,
}

impl RedirectChain {
    fn follow(&mut self, response: &Response, location: &[u8]) -> Result<(), Failure> {
        let location = percent_encode(location, CONTROLS).to_string();
        let mut next = self.url.join(&location).map_err(|_| Failure::Unrequestable)?;
        if next.fragment().is_none() {
            next.set_fragment(self.url.fragment());
        }
        self.cookies.set_cookies(&mut response.headers().get_all(SET_COOKIE).iter(), &self.url);
        self.redirects += 1;
        self.is_permanent &= matches!(response.status().as_u16(), 301 | 308);
        self.was_downgraded |= self.url.scheme() == "https" && next.scheme() != "https";
        self.url = next;
        if self.redirects > MOST_REDIRECTS { Err(Failure::TooManyRedirects) } else { Ok(()) }
    }

    /// Adds the cookies for the next request, after any that are configured.
    fn add_cookies(&self, headers: &mut HeaderMap) {
        let Some(mut cookies) = self.cookies.cookies(&self.url) else { return };
        if let Some(configured) = headers.get(COOKIE) {
            let both = [configured.as_bytes(), b"; ", cookies.as_bytes()].concat();
            cookies = HeaderValue::from_bytes(&both).unwrap_or(cookies);
        }
        headers.insert(COOKIE, cookies);
    }
}

/// What all requests of a run share.
pub(super) struct Requester {
    pub options: ExternalOptions,
    pub headers: Headers,
    network: Network,
    slots_by_host: Mutex<HashMap<String, Arc<Semaphore>>>,
    pauses: Pauses,
    reached_a_host: AtomicBool,
    trusted_a_certificate: AtomicBool,
}

impl Requester {
    pub fn new(network: Network, headers: Headers, options: ExternalOptions) -> Self {
        Self {
            options,
            headers,
            network,
            slots_by_host: Mutex::default(),
            pauses: Pauses::default(),
            reached_a_host: AtomicBool::new(false),
            trusted_a_certificate: AtomicBool::new(false),
        }
    }

    pub fn has_trusted_a_certificate(&self) -> bool {
        self.trusted_a_certificate.load(Relaxed)
    }

    pub fn has_reached_a_host(&self) -> bool {
        self.reached_a_host.load(Relaxed)
    }

    /// Asks until the answer is final or the retries are spent. Only a connection to `keep_open`
    /// is kept for later, since an idle one still holds a descriptor.
    pub async fn fetch(
        &self,
        request: &PageRequest,
        retries: u32,
        keep_open: Option<&Origin>,
    ) -> PageResult {
        let mut method = if request.fragments.is_empty() { Method::HEAD } else { Method::GET };
        let (mut retried, mut descriptor_waits) = (0, 0);
        loop {
            let outcome = self.attempt(request, &method, keep_open).await;
            let Some(failure) = outcome.failure() else { return outcome };
            if failure == Failure::OutOfDescriptors && descriptor_waits < DESCRIPTOR_WAITS {
                descriptor_waits += 1;
                time::sleep(self.network.backoff / 4).await;
                continue;
            }
            let is_get_worth_trying =
                method == Method::HEAD && failure.may_depend_on_method() && !failure.asks_to_wait();
            method = Method::GET;
            if is_get_worth_trying {
                continue;
            }
            match self.wait_before_retry(failure, retried) {
                Some(wait) if retried < retries => time::sleep(wait).await,
                _ => return outcome,
            }
            retried += 1;
        }
    }

    /// Returns `None` if a retry is of no use, or the host wants none within the longest wait.
    fn wait_before_retry(&self, failure: Failure, retried: u32) -> Option<Duration> {
        let backoff = self.network.backoff.saturating_mul(2_u32.saturating_pow(retried));
        let wait = backoff.min(LONGEST_WAIT).max(failure.retry_after().unwrap_or_default());
        (failure.may_pass() && wait <= LONGEST_WAIT).then_some(wait)
    }

    async fn attempt(
        &self,
        request: &PageRequest,
        method: &Method,
        keep_open: Option<&Origin>,
    ) -> PageResult {
        let mut chain = RedirectChain {
            url: request.url.clone(),
            redirects: 0,
            is_permanent: true,
            was_downgraded: false,
            used_credentials: false,
            cookies: Jar::default(),
            time_left: self.options.timeout,
        };
        let result = self.follow_redirects(&mut chain, &request.fragments, method, keep_open).await;
        let failure = result.as_ref().err();
        if chain.redirects > 0 || failure.is_none_or(|failure| failure.came_from_host()) {
            self.reached_a_host.store(true, Relaxed);
        }
        // A redirect that only sets a cookie ends where it began.
        let has_moved = chain.url[..Position::AfterQuery] != request.url[..Position::AfterQuery]
            && chain.is_permanent
            && !matches!(failure, Some(Failure::TooManyRedirects | Failure::Unrequestable))
            && !(chain.used_credentials && self.headers.are_echoed_in(&chain.url));
        let moved_to = has_moved.then_some(chain.url);
        PageResult { result, moved_to, used_credentials: chain.used_credentials }
    }

    async fn follow_redirects(
        &self,
        chain: &mut RedirectChain,
        fragments: &BTreeSet<String>,
        method: &Method,
        keep_open: Option<&Origin>,
    ) -> Result<MissingAnchors, Failure> {
        loop {
            let slots = self.slots(&chain.url).await;
            let _slot = slots.acquire().await;
            self.pauses.wait(&chain.url).await?;
            let start = Instant::now();
            let response = self.send(chain, method, keep_open).await?;
            chain.time_left = chain.time_left.saturating_sub(start.elapsed());
            if chain.url.scheme() == "https" {
                self.trusted_a_certificate.store(true, Relaxed);
            }
            if Failure::is_challenge(&response) {
                return Err(Failure::Challenge);
            }
            match (response.status().as_u16(), response.headers().get(LOCATION)) {
                (301..=303 | 307 | 308, Some(to)) => chain.follow(&response, to.as_bytes())?,
                // A redirect's own fragment takes the place of the link's.
                (200..=299, _) if fragments.is_empty() || chain.url.fragment().is_some() => {
                    return Ok(MissingAnchors::default());
                }
                (200, _) => return look_for(fragments.clone(), response).await,
                // The body of any other success is not the page, or not all of it.
                (201..=299, _) => {
                    return Ok(MissingAnchors {
                        fragments: fragments.clone(),
                        is_unverified: true,
                    });
                }
                _ => {
                    let failure = Failure::of_response(&response);
                    if let Some(length) = failure.retry_after() {
                        self.pauses.begin(&chain.url, length).await;
                    }
                    return Err(failure);
                }
            }
        }
    }

    async fn slots(&self, url: &Url) -> Arc<Semaphore> {
        let limit = self.options.per_host.get().min(Semaphore::MAX_PERMITS);
        let mut slots_by_host = self.slots_by_host.lock().await;
        let slots = slots_by_host.entry(host_of(url).to_owned());
        slots.or_insert_with(|| Arc::new(Semaphore::new(limit))).clone()
    }

    /// The one place where a request is sent, so none gets past the guard.
    async fn send(
        &self,
        chain: &mut RedirectChain,
        method: &Method,
        keep_open: Option<&Origin>,
    ) -> Result<Response, Failure> {
        let url = &chain.url;
        if !matches!(url.scheme(), "http" | "https") {
            return Err(Failure::Unrequestable);
        }
        let is_private = self.network.is_private(url).await;
        if is_private && !self.options.allow_private_hosts {
            return Err(Failure::Private);
        }
        chain.used_credentials |=
            !url.username().is_empty() || url.password().is_some() || self.headers.are_set_for(url);
        let mut headers = HeaderMap::new();
        if !chain.was_downgraded {
            headers = self.headers.to_send(url, is_private);
        }
        chain.add_cookies(&mut headers);
        let request = self.network.client.request(method.clone(), url.clone());
        let mut request = request.headers(headers).timeout(chain.time_left);
        if keep_open != Some(&url.origin()) {
            request = request.header(CONNECTION, "close");
        }
        request.send().await.map_err(|error| Failure::of_error(&error))
    }
}

/// What the per-host limit counts by.
pub(super) fn host_of(url: &Url) -> &str {
    url.host_str().unwrap_or_default().trim_end_matches('.')
}

async fn look_for(
    fragments: BTreeSet<String>,
    response: Response,
) -> Result<MissingAnchors, Failure> {
    let Some(body) = Body::read(response).await? else { return Ok(MissingAnchors::default()) };
    // The search leaves the thread that serves the sockets, or other requests could time out.
    let search = task::spawn_blocking(move || body.missing_anchors(fragments));
    search.await.map_err(|_| Failure::BrokenAnswer)
}
