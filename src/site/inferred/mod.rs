//! Inferring what the options leave open: a site's base URL, and its server.
//!
//! Each file here gathers one kind of evidence, and this one weighs it all.

mod absolute_links;
mod cname;
mod hosts;
mod paths;
mod prefix;
mod sample;
mod source;
mod stated;
mod versions;

pub(crate) use self::absolute_links::AbsoluteLinks;
pub(crate) use self::hosts::{server_of_domain, servers_with_signs};
pub(crate) use self::source::describe_sources;
pub use self::source::{AddressSource, ServerSource};
use super::options::SiteOptions;
use crate::extract::Format;
use crate::resolve::{Address, same_but_for_tls};
use crate::server::Profile;
use crate::tree::{FileId, Tree};

/// Where and how a site is served, and how that is known.
pub(super) struct Inference {
    pub address: Address,
    pub address_source: AddressSource,
    pub profile: Profile,
    pub server_source: ServerSource,
    /// Each says what evidence was passed over, and which option would follow it.
    pub conflicts: Vec<String>,
}

/// A base URL, and the evidence for it.
type Candidate = (Address, AddressSource);

pub(super) fn infer(
    tree: &Tree,
    formats: &[Option<Format>],
    pages: &[FileId],
    options: &SiteOptions,
) -> Inference {
    let mut conflicts = Vec::new();
    let cname = cname::read(tree);
    let domain = cname.as_ref().and_then(|cname| cname.as_ref().ok());
    let (address, address_source) = match &options.base_url {
        _ if options.server.is_disk() => (Address::disk(), AddressSource::Disk),
        Some(given) => (given.clone(), AddressSource::Given),
        None => {
            if cname.is_some() && domain.is_none() {
                conflicts.push("the CNAME file was ignored, since its first line is not a domain such as docs.example.org".into());
            }
            let sample = sample::read(tree, formats, pages, &options.server);
            let stated = stated::addresses(tree, &sample);
            let stated = stated.into_iter().map(|candidate| corrected(tree, candidate)).collect();
            let ranked = rank(tree, domain, stated, prefix::written_for(tree, &sample));
            conflicts.extend(conflicts_among(&ranked, &options.aliases));
            ranked.into_iter().next().unwrap_or((Address::default(), AddressSource::Unstated))
        }
    };

    let mut server = (options.server.clone(), ServerSource::Given);
    if options.server.is_default() {
        let is_at_cname =
            domain.is_some_and(|domain| !address.has_origin() || domain.shares_host(address.url()));
        let host = hosts::infer(tree, &address, is_at_cname, &mut conflicts);
        let inferred =
            host.and_then(|(name, source)| Some((options.server.on_host(name)?, source)));
        server = inferred.unwrap_or((server.0, ServerSource::Default));
    }
    let (profile, server_source) = server;
    Inference { address, address_source, profile, server_source, conflicts }
}

/// Corrects a stated base URL in the ways that metadata is often out of date.
fn corrected(tree: &Tree, (mut address, source): Candidate) -> Candidate {
    if server_of_domain(&address).is_some() {
        address = address.to_string().replacen("http://", "https://", 1).parse().unwrap_or(address);
    }
    match versions::own_address(tree.root(), &address) {
        Some(own) => (own, AddressSource::VersionFolder),
        None => (address, source),
    }
}

/// Puts the candidates in order, with the best first. `domain` is the one in the `CNAME` file.
fn rank(
    tree: &Tree,
    domain: Option<&Address>,
    mut ranked: Vec<Candidate>,
    prefix: Option<Candidate>,
) -> Vec<Candidate> {
    match domain {
        // GitHub ignores its own domain there, so the file says nothing of the path.
        Some(domain) if hosts::is_on_github_domain(domain) => {
            let address = prefix.as_ref().map_or(domain.clone(), |(path, _)| domain.beside(path));
            if ranked.is_empty() {
                ranked.push((address, AddressSource::Cname));
            }
        }
        Some(domain) => {
            // GitHub redirects a site's github.io URLs to its custom domain, so they are no conflict.
            ranked.retain(|(address, _)| !hosts::is_on_github_domain(address));
            let is_below = |(stated, _): &Candidate| {
                domain.shares_host(stated.url()) && stated.prefix() != "/"
            };
            let is_elsewhere = |(stated, _): &Candidate| !domain.shares_host(stated.url());
            // The file may be a copy from the site at the root, or be left from an earlier host.
            let is_doubtful = ranked.first().is_some_and(|best| {
                is_below(best) || is_elsewhere(best) && !hosts::config_files(tree).is_empty()
            });
            ranked.insert(usize::from(is_doubtful), (domain.clone(), AddressSource::Cname));
        }
        None => {}
    }
    ranked.extend(prefix);
    ranked
}

/// Names each other base URL that there is evidence for, unless it is known as an alias.
fn conflicts_among(ranked: &[Candidate], aliases: &[Address]) -> Vec<String> {
    let Some(((chosen, chosen_source), others)) = ranked.split_first() else { return Vec::new() };
    let mut known: Vec<_> = aliases.iter().chain([chosen]).map(|it| chosen.beside(it)).collect();
    let mut conflicts = Vec::new();
    for (other, source) in others {
        let other = chosen.beside(other);
        if known.iter().any(|known| same_but_for_tls(known.url(), other.url())) {
            continue;
        }
        let [chosen_evidence, evidence] =
            [chosen_source, source].map(|source| source.evidence().unwrap_or_default());
        conflicts.push(format!(
            "the site gives two base URLs: {chosen} in {chosen_evidence}, which was used, and {other} in {evidence}; \
             if the second is right, add --base-url {other}, and if both are, add --alias {other}"
        ));
        known.push(other);
    }
    conflicts
}
