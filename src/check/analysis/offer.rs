//! Telling the reader when a browser would see much that a plain check cannot.

use hashbrown::{HashMap, HashSet};

use crate::check::model::Finding;
use crate::extract::{Document, Format, Link, Purpose, Source, Wanted};
use crate::resolve::Form;
use crate::site::Site;
use crate::tree::{FileId, Reader};

/// Authors mistype an anchor or two. More than this in one page were likelier left to a script.
const MANY_ANCHORS: usize = 10;
/// So many pages, spread evenly, stand for the site.
const SAMPLE_SIZE: usize = 5;

/// `pages` is the number of pages that the site has.
pub(in crate::check) fn offer(
    site: &Site<'_>,
    pages: usize,
    findings: &[Finding],
) -> Option<String> {
    let reader = &mut Reader::new(site.tree);
    if is_built_by_scripts(site, pages, reader) {
        let note = "scripts build most of this site, so its files show few of its links; \
                    --browser loads pages in a browser and checks those too";
        return Some(note.to_owned());
    }
    let has_script =
        |document: &Document<'_>| loads_script(document) || !document.scripts.is_empty();
    let mut lacking = pages_with_many_missing_anchors(findings).take(SAMPLE_SIZE);
    let page = lacking.find(|&page| ask(site, reader, page, has_script))?;
    Some(format!(
        "{} lacks many anchors, and its scripts may add them; --browser loads it in a browser to see",
        site.tree.name(page)
    ))
}

/// Whether most pages load a script and have no link to follow.
fn is_built_by_scripts(site: &Site<'_>, pages: usize, reader: &mut Reader<'_>) -> bool {
    let is_shell = |document: &Document<'_>| {
        // Such a page often links to another site for readers who have scripts turned off.
        let leads_on = |link: &Link<'_>| {
            link.purpose == Purpose::Hyperlink && !Form::of(&link.text).has_host()
        };
        loads_script(document) && document.refresh.is_none() && !document.links.iter().any(leads_on)
    };
    // The home page settles it for nearly every site, at the cost of one read.
    let Some(home) = site.server.file_at(site.address().url()) else { return false };
    if !ask(site, reader, home, is_shell) {
        return false;
    }
    let is_page = |&(file, format): &(FileId, Format)| {
        format.is_page() && site.is_source(file) && !site.server.is_error_page(file)
    };
    let sample = site.documents().filter(is_page).step_by(pages.div_ceil(SAMPLE_SIZE).max(1));
    let votes = sample.map(|(page, _)| if ask(site, reader, page, is_shell) { 1 } else { -1 });
    votes.sum::<i32>() >= 0
}

fn pages_with_many_missing_anchors(findings: &[Finding]) -> impl Iterator<Item = FileId> {
    let mut by_page = HashMap::<FileId, HashSet<&str>>::new();
    findings.iter().filter_map(move |finding| {
        let page = finding.page_without_anchor()?;
        let anchors = by_page.entry(page).or_default();
        let is_new = anchors.len() < MANY_ANCHORS && anchors.insert(&finding.fragment);
        (is_new && anchors.len() == MANY_ANCHORS).then_some(page)
    })
}

fn loads_script(document: &Document<'_>) -> bool {
    document.links.iter().any(|link| link.holder.element == Some("script"))
}

/// Puts a question to a file. The answer is no if it cannot be read.
fn ask(
    site: &Site<'_>,
    reader: &mut Reader<'_>,
    file: FileId,
    question: impl Fn(&Document<'_>) -> bool,
) -> bool {
    let (Ok(bytes), Some(format)) = (reader.read(file), site.format(file)) else { return false };
    let source = Source::decode(bytes, format);
    site.extract(file, &source, Wanted { scripts: true, ..Wanted::default() })
        .is_ok_and(|document| question(&document))
}
