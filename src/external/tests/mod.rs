//! These contact only the servers that they start, and look up no real name.

mod anchors;
mod answers;
mod cache;
mod safety;
mod server;

use std::io;
use std::net::Ipv4Addr;
use std::sync::Arc;
use std::time::Duration;

use url::Url;

use self::server::{Reply, Server};
use super::network::System;
use super::{Answers, LinkStatus, ask_through};
use crate::Error;
use crate::external_options::{ExternalCache, ExternalOptions};

/// `*.test` is on loopback, `*.flaky` cannot be looked up, and no other name exists.
fn system() -> System {
    let failure = |text| io::Error::other(format!("failed to lookup address information: {text}"));
    System {
        lookup: Arc::new(move |name| match name.rsplit('.').next() {
            Some("test") => Ok(vec![Ipv4Addr::LOCALHOST.into()]),
            Some("flaky") => Err(failure("Temporary failure in name resolution")),
            _ => Err(failure("Name or service not known")),
        }),
        client: reqwest::Client::builder().no_proxy().tls_certs_only([]),
        has_proxy: false,
        backoff: Duration::from_millis(1),
    }
}

fn options() -> ExternalOptions {
    ExternalOptions { allow_private_hosts: true, cache: ExternalCache::Off, ..Default::default() }
}

fn parse(url: impl AsRef<str>) -> Url {
    url.as_ref().parse().unwrap()
}

fn try_ask(system: System, urls: &[String], options: &ExternalOptions) -> Result<Answers, Error> {
    ask_through(system, &urls.iter().map(parse).collect::<Vec<_>>(), options, &|| {})
}

fn statuses(urls: &[String], options: &ExternalOptions) -> Vec<LinkStatus> {
    try_ask(system(), urls, options).unwrap().statuses
}

fn dead(cause: &str) -> LinkStatus {
    LinkStatus::Dead { cause: cause.to_owned(), moved_to: None }
}

fn inconclusive(cause: &str) -> LinkStatus {
    LinkStatus::Inconclusive { cause: cause.to_owned(), moved_to: None }
}

impl Server {
    /// Answers `/404` with that status, and `/301/x` with that redirect to `/x`, or to `x` if it is
    /// absolute.
    fn by_path() -> Self {
        Self::start(|request| Reply::by_path(&request.path))
    }

    fn url_at(&self, host: &str, path: &str) -> String {
        format!("http://{host}:{}{path}", self.address.port())
    }
}

impl Reply {
    fn by_path(path: &str) -> Self {
        let status = path[1..4].parse().unwrap();
        match path[4..].strip_prefix('/') {
            Some(to) if to.starts_with(char::is_alphabetic) => Self::redirect(status, to),
            Some(to) => Self::redirect(status, &format!("/{to}")),
            None => Self::status(status),
        }
    }
}
