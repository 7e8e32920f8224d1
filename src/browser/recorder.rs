//! From the events of a tab to a [`Stage`], and to whether the page has gone quiet.

use std::time::{Duration, Instant};

use hashbrown::{HashMap, HashSet};
use url::{Position, Url};

use super::load::{Location, Request, ResourceType, Stage, UncaughtError};
use super::protocol::{ExceptionDetails, HttpRequest};
use crate::resolve::Address;

/// A page that makes requests or throws errors without end cannot fill the memory.
const MOST_REQUESTS: usize = 20_000;
const MOST_ERRORS: usize = 20;
const LONGEST_MESSAGE: usize = 300;

/// Every request is answered at once. One that takes longer than this has a body that nobody reads.
const LONGEST_REQUEST: Duration = Duration::from_secs(2);

pub(super) struct Recorder<'a> {
    address: &'a Address,
    pub stage: Stage,
    /// The requests that the page may be waiting for, and when each was made.
    in_flight: HashMap<String, Instant>,
    /// The external URLs that were asked for, without their queries.
    withheld: HashSet<String>,
    was_active: bool,
    /// Whether the tab has left the page of its previous visit.
    has_arrived: bool,
}

impl<'a> Recorder<'a> {
    pub fn new(address: &'a Address) -> Self {
        Self {
            address,
            stage: Stage::default(),
            in_flight: HashMap::new(),
            withheld: HashSet::new(),
            was_active: false,
            has_arrived: false,
        }
    }

    /// The browser tells of most requests twice, and of the initiator only once.
    pub fn request(&mut self, http: &HttpRequest, kind: ResourceType, initiator: Option<Location>) {
        let Ok(mut url) = Url::parse(&http.url) else { return };
        if !url.is_special() {
            return;
        }
        url.set_fragment(None);
        // A script that tries another host again and again does so only because we withhold it.
        self.was_active |= self.address.contains(&url)
            || self.withheld.insert(url[..Position::AfterPath].to_owned());
        if self.stage.requests.len() < MOST_REQUESTS {
            let new = Request { resource_type: kind, reads: http.reads(), initiator: None };
            let request = self.stage.requests.entry(url).or_insert(new);
            request.initiator = request.initiator.take().or(initiator);
        }
    }

    pub fn await_response(&mut self, request_id: String) {
        self.in_flight.insert(request_id, Instant::now());
    }

    pub fn end_response(&mut self, request_id: &str) {
        if self.in_flight.remove(request_id).is_some() {
            self.was_active = true;
        }
    }

    pub fn new_document(&mut self, url: &str) {
        if !self.has_arrived {
            *self = Self { has_arrived: true, ..Self::new(self.address) };
        }
        self.stage.document = Url::parse(url).ok();
        self.in_flight.clear();
        self.was_active = true;
    }

    pub fn error(&mut self, details: &ExceptionDetails) {
        if self.stage.errors.len() < MOST_ERRORS {
            let message = details.message().chars().take(LONGEST_MESSAGE).collect();
            self.stage
                .errors
                .insert(UncaughtError { message, thrower: details.thrower.location() });
        }
    }

    pub fn start_listening(&mut self) {
        self.was_active = false;
    }

    /// Whether nothing has happened since [`Self::start_listening`], and nothing is awaited.
    pub fn is_quiet(&self) -> bool {
        let is_awaited = |started: &Instant| started.elapsed() < LONGEST_REQUEST;
        !self.was_active && !self.in_flight.values().any(is_awaited)
    }
}
