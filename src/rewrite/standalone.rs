//! Rewrites a document that stands alone, of which no other file is known.

use std::path::Path;

use super::decision::LinkRewriter;
use super::document::DocumentRewriter;
use super::edits::{Edits, Splice};
use super::hashes::update_own_policy;
use super::heading::begin_summary;
use super::maps::Maps;
use super::options::RewriteOptions;
use super::policy_sources::{SitePolicies, name_stale_policy};
use super::summary::{Note, RewriteSummary};
use crate::error::{Error, OptionsError};
use crate::extract::{Document, Link, Source, Wanted};
use crate::resolve::{Address, DocumentUrl};
use crate::server::{Profile, Server};
use crate::shortcuts::Shortcut;
use crate::site::{GlobSet, extract_standalone};
use crate::tree::Tree;

/// Gives the new content of the document that is at `now`, and that remarks call `name`.
pub(crate) fn rewrite_standalone<T: AsRef<[u8]>>(
    splice: Splice<T>,
    name: &Path,
    source: &Source<'_>,
    now: &DocumentUrl,
    move_to: Option<&DocumentUrl>,
    options: &RewriteOptions,
) -> Result<(T, RewriteSummary), Error> {
    refuse_options_for_site(options)?;
    let tree = Tree::empty();
    let server_at = |address| Server::new(&tree, address, Profile::default(), &mut Vec::new());
    let after = move_to.map(|to| now.moved_to(to)).transpose()?;
    let old = &server_at(if after.is_some() { now.directory() } else { now.root() });
    let moved = after.as_ref().map(|after| server_at(after.directory()));
    let new = moved.as_ref().unwrap_or(old);
    let urls = [now.url(), after.as_ref().unwrap_or(now).url()];
    let standalone = Some((now.url(), after.as_ref().map(DocumentUrl::url)));
    let keep = GlobSet::new(&options.keep);
    let maps = Maps::new(&options.map, old.address(), new.address());
    let link_rewriter = LinkRewriter { old, new, options, keep, maps, standalone }.validated()?;
    let mut document_rewriter = DocumentRewriter::new(&link_rewriter);

    let wanted = document_rewriter.wanted();
    let document = extract_standalone(name, source, wanted)?;
    let mut edits = Edits::new(source, &document);
    document_rewriter.add_edits(
        &mut edits,
        urls.map(Clone::clone),
        new.may_be_error_page(urls[1].path().trim_start_matches('/').as_bytes()),
    );
    SitePolicies::default().name_blocked_links(&mut edits, &link_rewriter);
    name_stale_policy(&mut edits, &link_rewriter);
    let mut summary = begin_summary(Path::new(""), &link_rewriter, Address::show(now.url()));
    let content = finish(splice, name, edits, wanted, &mut summary)?;
    summary.conclude(link_rewriter.is_move());
    Ok((content, summary))
}

/// Gives the document's content with new texts for some links, which come by rising index.
pub(crate) fn replace_links<T: AsRef<[u8]>>(
    splice: Splice<T>,
    name: &Path,
    source: &Source<'_>,
    document: &Document<'_>,
    replacements: impl Iterator<Item = (usize, String)>,
) -> Result<(T, RewriteSummary), Error> {
    let mut edits = Edits::new(source, document);
    edits.has_arbitrary_texts = true;
    for (index, text) in replacements {
        let link = &document.links[index];
        // A browser strips these too.
        let text = text.trim_matches(|character| character <= ' ');
        if text != link.text && edits.change(index, link.text.len(), &text.into()).is_err() {
            edits.note_link(link, Note::CannotBeKept);
        }
    }
    let mut summary = RewriteSummary::default();
    let content = finish(splice, name, edits, Wanted::default(), &mut summary)?;
    Ok((content, summary))
}

fn finish<T: AsRef<[u8]>>(
    splice: Splice<T>,
    name: &Path,
    mut edits: Edits<'_>,
    wanted: Wanted,
    summary: &mut RewriteSummary,
) -> Result<T, Error> {
    // The search for hashes would add 5% to the instructions on a Jekyll site, and 53% on a Hugo site.
    let Document { links, scripts, .. } = edits.document;
    let keeps_code = scripts.is_empty() && !links.iter().any(Link::may_be_in_code);
    if !(keeps_code && Shortcut::UnchangedCode.take()) {
        update_own_policy(&mut edits);
    }
    let old = edits.source;
    let content = edits.finish_with(
        splice,
        &name.to_string_lossy(),
        &|source| extract_standalone(name, source, Wanted { scripts: false, ..wanted }),
        summary,
    )?;
    summary.files_changed = usize::from(content.is_some());
    Ok(content.unwrap_or_else(|| splice(old, &[])))
}

fn refuse_options_for_site(options: &RewriteOptions) -> Result<(), OptionsError> {
    let site = &options.site;
    let fields = [
        ("site.base_url", site.base_url.is_some()),
        ("site.server", site.server != Profile::default()),
        ("site.exclude", !site.exclude.is_empty()),
        ("site.only", !site.only.is_empty()),
        ("site.aliases", !site.aliases.is_empty()),
        ("site.link_attributes", !site.link_attributes.is_empty()),
        ("move_to", options.move_to.is_some()),
        ("move_to_server", options.move_to_server.is_some()),
        ("browser", options.browser.is_some()),
    ];
    match fields.into_iter().find(|&(_, is_set)| is_set) {
        Some((name, _)) => Err(OptionsError::NeedsSite(name)),
        None => Ok(()),
    }
}
