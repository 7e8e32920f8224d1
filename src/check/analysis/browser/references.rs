//! The requests that a page made and the links that its scripts added, as references for the rules.

use std::collections::BTreeSet;

use hashbrown::HashSet;
use url::{Position, Url};

use super::written::Written;
use crate::browser::{Request, ResourceType, Snapshot, Stage};
use crate::extract::{Format, Purpose, Source, Wanted, extract, opt_outs};
use crate::resolve::{Address, split_fragment};
use crate::site::fragment::is_served;

/// A request, or a link that is in the page but not in its file.
pub(super) struct Observed<'s> {
    /// The reference, which keeps the `#` of a fragment.
    pub text: String,
    pub fragment: String,
    pub purpose: Purpose,
    /// What the reference resolves against.
    pub base: &'s Url,
    /// The URL, if the reference parses.
    pub url: Option<Url>,
    pub request: Option<&'s Request>,
}

/// All that is referred to in one stage of a visit. `page` is the URL of the stage's document.
///
/// After a click only the requests count that the `landing` did not make. By then a router may have
/// put another page's links into the document.
pub(super) fn observed<'s>(
    stage: &'s Stage,
    landing: Option<&Stage>,
    page: &'s Url,
    address: &Address,
    written: &mut Written<'_>,
) -> Vec<Observed<'s>> {
    let mut all = Vec::new();
    for (url, request) in &stage.requests {
        if !request.reads || landing.is_some_and(|landing| landing.requests.contains_key(url)) {
            continue;
        }
        // Browsers ask for this whether or not a page names it.
        if url.path() == "/favicon.ico" && request.resource_type == ResourceType::Other {
            continue;
        }
        all.push(Observed {
            text: reference_to(url, page, address),
            fragment: String::new(),
            purpose: purpose_of(request.resource_type),
            base: page,
            url: Some(url.clone()),
            request: Some(request),
        });
    }
    if let (Some(snapshot), None) = (&stage.snapshot, landing) {
        // A router may have put another page's content in place of the document's own.
        let mut texts = written.at(page).texts.clone();
        texts.extend(written.at(&snapshot.url).texts.iter().cloned());
        let mut added = added_links(snapshot, &texts, address);
        drop_routes(&mut added, snapshot);
        let is_requested = |link: &Observed<'_>| {
            link.fragment.is_empty()
                && link.url.as_ref().is_some_and(|url| stage.requests.contains_key(url))
        };
        all.extend(added.into_iter().filter(|link| !is_requested(link)));
    }
    all
}

/// The anchors of a page as its scripts have left it.
pub(super) fn anchors(snapshot: &Snapshot) -> HashSet<String> {
    let source = source_of(snapshot);
    let document = extract(&source, Wanted::default()).unwrap_or_default();
    document.anchors.iter().map(ToString::to_string).collect()
}

/// A script that adds many links to anchors which its page lacks is a router that handles them.
fn drop_routes(added: &mut Vec<Observed<'_>>, snapshot: &Snapshot) {
    const MANY_ROUTES: usize = 10;
    let anchors = anchors(snapshot);
    let is_route = |link: &Observed<'_>| {
        link.text == "#" && !is_served(&link.fragment, |anchor| anchors.contains(anchor))
    };
    if added.iter().filter(|link| is_route(link)).count() >= MANY_ROUTES {
        added.retain(|link| !is_route(link));
    }
}

fn added_links<'s>(
    snapshot: &'s Snapshot,
    written: &HashSet<String>,
    address: &Address,
) -> Vec<Observed<'s>> {
    let source = source_of(snapshot);
    let document = extract(&source, Wanted::default()).unwrap_or_default();
    let base = &snapshot.base_url;
    let mut seen = BTreeSet::new();
    let mut added = Vec::new();
    let opted_out = opt_outs(&source, &[]);
    for link in &document.links {
        // Whatever a script stands behind has been requested, if it matters.
        let is_judged = link.purpose.needs_file()
            && link.holder.element != Some("script")
            && opted_out.binary_search(&link.span.start).is_err();
        let is_written = written.contains(&*link.text)
            || base.join(&link.text).is_ok_and(|url| written.contains(url.as_str()));
        if !is_judged || is_written || !seen.insert(&*link.text) {
            continue;
        }
        let (text, fragment) = split_fragment(&link.text);
        let mut url = base.join(text).ok();
        if url.as_ref().is_some_and(|url| !url.is_special()) {
            continue;
        }
        // Scripts build URLs on `location`, so one that spells out the origin may well follow it.
        let text = match &url {
            Some(url) if !link.purpose.must_be_absolute() && !text.starts_with('#') => {
                reference_to(url, base, address)
            }
            _ => text.to_owned(),
        };
        url.iter_mut().for_each(|url| url.set_fragment(None));
        let (fragment, purpose) = (fragment.to_owned(), link.purpose);
        added.push(Observed { text, fragment, purpose, base, url, request: None });
    }
    added
}

/// The browser has decoded the page already, whatever encoding it declares.
fn source_of(snapshot: &Snapshot) -> Source<'_> {
    let text = snapshot.html.as_str();
    Source { bytes: text.as_bytes(), text: text.into(), ..Source::decode(b"", Format::Html) }
}

/// How a script on the page at `base` would most likely have written `url`.
fn reference_to(url: &Url, base: &Url, address: &Address) -> String {
    if address.is_disk() && address.contains(url) {
        if let Some(relative) = base.make_relative(url) {
            return relative;
        }
    } else if url[..Position::BeforePath] == base[..Position::BeforePath]
        && !url.path().starts_with("//")
    {
        return url[Position::BeforePath..].to_owned();
    }
    url.to_string()
}

fn purpose_of(resource_type: ResourceType) -> Purpose {
    match resource_type {
        ResourceType::Document => Purpose::Hyperlink,
        ResourceType::Stylesheet => Purpose::Stylesheet,
        ResourceType::Image | ResourceType::Media => Purpose::Media,
        ResourceType::Font => Purpose::Font,
        ResourceType::Script | ResourceType::Fetch | ResourceType::Other => Purpose::Resource,
    }
}
