//! External links, over HTTP.

mod anchors;
mod cache;
mod descriptors;
mod failure;
mod guard;
mod headers;
mod network;
mod pauses;
mod request;
#[cfg(test)]
mod tests;
mod workers;

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use reqwest::header::HeaderValue;
use url::{Position, Url};

use self::cache::Cache;
use self::failure::Failure;
use self::headers::Headers;
use self::network::{Network, System};
use self::request::{PageRequest, PageResult, Requester, host_of};
use crate::error::{Error, OptionsError};
use crate::external_options::ExternalOptions;

/// How many hosts known from the cache are tried before the network is taken to be down.
const NETWORK_TESTS: usize = 3;

/// What became of the external links.
#[derive(Debug)]
pub(crate) struct Answers {
    /// There is one for each URL that was given, in the same order.
    pub statuses: Vec<LinkStatus>,
    /// What the user should know about the run.
    pub notes: Vec<String>,
}

/// What became of one link. `moved_to` is where its redirects ended, if all were permanent.
#[derive(Clone, Debug, Eq, PartialEq)]
pub(crate) enum LinkStatus {
    Alive,
    /// The link works, after redirects that were all permanent.
    Moved(Url),
    Dead {
        cause: String,
        moved_to: Option<Url>,
    },
    Inconclusive {
        cause: String,
        moved_to: Option<Url>,
    },
    MissingAnchor,
    /// It is, or redirects to, a private address, which was not contacted.
    Private,
}

/// The links that differ only in their fragments.
struct PageLinks {
    request: PageRequest,
    /// The positions of the links among the URLs that were given.
    links: Vec<usize>,
    outcome: Option<PageResult>,
}

/// Requests each distinct URL once, and calls `progress` for each of `urls` as it is done.
pub(crate) fn ask(
    urls: &[Url],
    options: &ExternalOptions,
    progress: &(dyn Fn() + Sync),
) -> Result<Answers, Error> {
    ask_through(System::real(), urls, options, progress)
}

fn ask_through(
    system: System,
    urls: &[Url],
    options: &ExternalOptions,
    progress: &(dyn Fn() + Sync),
) -> Result<Answers, Error> {
    if options.timeout.is_zero() {
        return Err(OptionsError::ZeroTimeout.into());
    }
    let headers = Headers::read(&options.headers)?;
    let user_agent = user_agent(options)?;
    let mut notes = Vec::new();
    let mut cache = Cache::open(options, &mut notes);
    let mut pages = group_by_page(urls, options);
    for page in pages.iter_mut().filter(|page| !headers.are_set_for(&page.request.url)) {
        page.outcome = cache.get(&page.request);
    }
    let (cached, mut uncached): (Vec<_>, Vec<_>) =
        pages.iter_mut().partition(|page| page.outcome.is_some());
    cached.iter().flat_map(|page| &page.links).for_each(|_| progress());

    if !uncached.is_empty() {
        let network = Network::new(system, options, user_agent)?;
        let requester = Arc::new(Requester::new(network, headers, options.clone()));
        let requests: Vec<_> = uncached.iter().map(|page| page.request.clone()).collect();
        workers::fetch_all(&requester, requests.into_iter().enumerate(), |number, outcome| {
            let page = &mut uncached[number];
            cache.record(&page.request, &outcome);
            page.outcome = Some(outcome);
            page.links.iter().for_each(|_| progress());
        })
        .map_err(cannot_check)?;
        ensure_trustworthy(&requester, &uncached, &cached)?;
    }
    cache.save(&mut notes);

    let mut statuses = vec![LinkStatus::Alive; urls.len()];
    for page in &pages {
        let outcome = page.outcome.as_ref().ok_or_else(|| cannot_check("a request was lost"))?;
        page.links
            .iter()
            .for_each(|&link| statuses[link] = status_of(outcome, urls[link].fragment()));
    }
    Ok(Answers { statuses, notes })
}

fn user_agent(options: &ExternalOptions) -> Result<HeaderValue, Error> {
    let default = concat!("linkshift/", env!("CARGO_PKG_VERSION"), " (link checker)");
    let text = options.user_agent.as_deref().unwrap_or(default);
    HeaderValue::from_str(text)
        .map_err(|_| cannot_check("the user agent holds a line break or a control character"))
}

fn group_by_page(urls: &[Url], options: &ExternalOptions) -> Vec<PageLinks> {
    let mut pages = BTreeMap::new();
    for (link, url) in urls.iter().enumerate() {
        let page = pages.entry(&url[..Position::AfterQuery]).or_insert_with(|| {
            let mut request = PageRequest { url: url.clone(), fragments: Default::default() };
            request.url.set_fragment(None);
            PageLinks { request, links: Vec::new(), outcome: None }
        });
        page.links.push(link);
        let fragment = url.fragment().filter(|name| options.anchors && anchors::needs_page(name));
        page.request.fragments.extend(fragment.map(str::to_owned));
    }
    pages.into_values().collect()
}

/// Fails if the fault may lie with this machine and not with the links. Without a network some
/// resolvers say "no such host" of every name, so that counts only once some host has answered.
fn ensure_trustworthy(
    requester: &Arc<Requester>,
    asked: &[&mut PageLinks],
    cached: &[&mut PageLinks],
) -> Result<(), Error> {
    let mut failures = asked
        .iter()
        .filter_map(|page| Some((&page.request.url, page.outcome.as_ref()?.failure()?)))
        .filter(|(_, failure)| !matches!(failure, Failure::Private | Failure::Unrequestable));
    if failures.clone().any(|(_, failure)| failure == Failure::OutOfDescriptors) {
        return Err(cannot_check("too many open files; raise the limit with `ulimit -n`"));
    }
    let mut untrusted = failures.clone().filter(|&(_, failure)| failure == Failure::UnknownIssuer);
    if let Some((url, _)) = untrusted.next() {
        // One such host beside others that answer is more likely to be at fault itself.
        let is_widespread = untrusted.any(|(other, _)| host_of(other) != host_of(url));
        let is_suspect = || {
            !requester.has_trusted_a_certificate()
                && (is_widespread || !requester.has_reached_a_host())
        };
        if is_suspect() {
            test_network(requester, cached)?;
        }
        if is_suspect() {
            return Err(cannot_check(format_args!(
                "no certificate has a known issuer (the first is that of {}); if a proxy \
                 intercepts HTTPS, name its CA certificate in SSL_CERT_FILE",
                host_of(url)
            )));
        }
    }
    let Some((url, failure)) = failures.next() else { return Ok(()) };
    if !requester.has_reached_a_host() {
        test_network(requester, cached)?;
    }
    if requester.has_reached_a_host() {
        return Ok(());
    }
    Err(cannot_check(format_args!(
        "no host could be reached ({}: {failure}); check the network and the proxy settings, or, \
         if they work, fix or ignore the links to that host",
        host_of(url)
    )))
}

/// Tests the network on a few URLs that are known to be good. With a warm cache only the bad links
/// are requested, and they prove nothing either way.
fn test_network(requester: &Arc<Requester>, cached: &[&mut PageLinks]) -> Result<(), Error> {
    let mut urls: Vec<_> = cached.iter().map(|page| &page.request.url).collect();
    // HTTPS tests the certificate store too.
    urls.sort_by_key(|url| url.scheme() != "https");
    let mut hosts = HashSet::new();
    let known_good = urls.into_iter().filter(|url| hosts.insert(host_of(url))).take(NETWORK_TESTS);
    let requests =
        known_good.map(|url| PageRequest { url: url.clone(), fragments: Default::default() });
    workers::fetch_all(requester, requests.enumerate(), |_, _| {}).map_err(cannot_check)
}

fn cannot_check(cause: impl std::fmt::Display) -> Error {
    Error::Network(cause.to_string())
}

fn status_of(outcome: &PageResult, fragment: Option<&str>) -> LinkStatus {
    let mut moved_to = outcome.moved_to.clone();
    if let Some(url) = moved_to.as_mut().filter(|url| url.fragment().is_none()) {
        url.set_fragment(fragment);
    }
    match &outcome.result {
        Ok(missing) if fragment.is_some_and(|name| missing.fragments.contains(name)) => {
            if !missing.is_unverified {
                return LinkStatus::MissingAnchor;
            }
            let cause = "the page could not be read in full to look for the anchor".to_owned();
            LinkStatus::Inconclusive { cause, moved_to }
        }
        Ok(_) => moved_to.map_or(LinkStatus::Alive, LinkStatus::Moved),
        Err(Failure::Private) => LinkStatus::Private,
        Err(failure) if failure.is_conclusive() => {
            LinkStatus::Dead { cause: failure.to_string(), moved_to }
        }
        Err(failure) => LinkStatus::Inconclusive { cause: failure.to_string(), moved_to },
    }
}
