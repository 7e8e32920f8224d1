//! Redirects as small HTML pages, which work on any host.

use std::fmt::Write;
use std::path::{Component, Path};

use url::{Position, Url};

use super::plan::{Obstacle, Output};
use super::proof::Trial;
use super::syntax::{inert, page};
use super::wanted::Wanted;
use crate::error::Error;
use crate::extract::Format;
use crate::paths::{display_path, is_reserved};
use crate::resolve::{Form, serialize_reference};
use crate::server::{Outcome, Server};
use crate::site::Site;
use crate::tree::Tree;

/// Returns the pages as one text, and how to add them. Those that would not work get an obstacle.
pub(super) fn make(site: &Site<'_>, wanted: &mut [Wanted<'_>]) -> Result<(String, Output), Error> {
    let real_root = site.tree.real_root()?;
    for redirect in wanted.iter_mut().filter(|redirect| redirect.is_possible()) {
        let file = &redirect.published.file;
        if Format::of(file.as_bytes()) != Some(Format::Html) {
            redirect.obstacle = Some(Obstacle::NotAPage);
        } else if is_reserved(file.as_bytes()) {
            redirect.obstacle = Some(Obstacle::ReservedName);
        } else if !is_free(site.tree, &real_root, Path::new(file)) {
            redirect.obstacle = Some(Obstacle::FileInTheWay);
        }
    }
    let possible = || wanted.iter().filter(|redirect| redirect.is_possible());
    let paths = possible().flat_map(|it| [it.published.file.as_bytes(), site.tree.path(it.target)]);
    let trial = Trial::new(site, paths)?;
    possible().try_for_each(|redirect| trial.add(redirect.published.file.as_bytes(), b""))?;

    let mut text = String::new();
    let mut pages = Vec::new();
    trial.ask(None, |server, tree| {
        for redirect in wanted.iter_mut().filter(|redirect| redirect.is_possible()) {
            let Some(reference) = proved_reference(site, server, tree, redirect) else {
                redirect.obstacle = Some(Obstacle::NotFollowed);
                continue;
            };
            let url = &redirect.target_url;
            let canonical = [&url[..Position::BeforePath], &inert(url.path())].concat();
            // A host's name may hold a quote, though no real one does.
            let has_canonical = site.address().has_origin() && !canonical.contains(['"', '&']);
            let page = page(&reference, has_canonical.then_some(&canonical));
            let file = &redirect.published.file;
            let _ = writeln!(text, "==> {} <==\n{page}", file.escape_debug());
            pages.push((site.tree.root().join(file), page));
        }
    })?;
    Ok((text, Output::Pages(pages)))
}

/// Whether a new file at `file` would lie inside the site, and take nothing's place. A list of URLs
/// can give any path.
fn is_free(tree: &Tree, real_root: &Path, file: &Path) -> bool {
    // This comes first, since on Windows even a look at `//host/a.html` would contact the host.
    if !file.components().all(|part| matches!(part, Component::Normal(_))) {
        return false;
    }
    let exists = |path: &&Path| real_root.join(path).symlink_metadata().is_ok();
    let is_inside = |directory: &Path| {
        directory.canonicalize().is_ok_and(|real| real.is_dir() && real.starts_with(real_root))
    };
    file.ancestors().find(exists).is_some_and(|nearest| {
        // A file system that ignores case would put `Guide/a.html` in `guide`, at another URL.
        let is_spelled_so = tree.get(display_path(nearest).as_bytes()).is_some();
        nearest != file && is_spelled_so && is_inside(&real_root.join(nearest))
    })
}

/// A reference that leads to the target from wherever `server`, which serves the trial's `tree`,
/// sends the redirect page. A relative one is best, since it also works on a preview.
fn proved_reference(
    site: &Site<'_>,
    server: &Server<'_>,
    tree: &Tree,
    redirect: &Wanted<'_>,
) -> Option<String> {
    let page = tree.file(redirect.published.file.as_bytes())?;
    let target = tree.file(site.tree.path(redirect.target))?;
    let landing = |url: &Url| {
        let answer = server.answer(url);
        (answer.outcome == Outcome::File(page)).then(|| answer.redirected_to.unwrap_or(url.clone()))
    };
    let mut landings = redirect.known.iter().map(landing).collect::<Option<Vec<_>>>()?;
    landings.extend(server.spellings(page).iter().filter_map(landing));
    // The page may take the target's plainest URL for itself.
    let urls = server.spellings(target);
    let references = urls.iter().flat_map(|url| {
        [Form::PathRelative, Form::RootRelative]
            .map(|form| serialize_reference(url, form, landings.first()?, ""))
    });
    references.flatten().map(|reference| inert(&reference)).find(|reference| {
        let reaches = |base: &Url| base.join(reference).ok().and_then(|url| server.file_at(&url));
        landings.iter().all(|base| reaches(base) == Some(target))
    })
}
