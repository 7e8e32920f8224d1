//! The one routine that maps a path to a file, before any rule is applied.

use std::borrow::Cow;

use bstr::ByteSlice;
use memchr::memchr2;
use percent_encoding::percent_decode_str;
use unicode_normalization::UnicodeNormalization;
use url::Url;

use super::answer::MissReason;
use super::behaviour::Sensitivity::{Insensitive, Sensitive};
use super::behaviour::{Behaviour, Handling, Plus, Prefer, StripHtml, TrailingSlash};
use super::unpublished::UnpublishedFiles;
use crate::resolve::Address;
use crate::tree::{FileId, PathKind, Tree, child_path, split_path};

/// No form of a file's path takes this many redirects to reach the file.
const MOST_CANONICAL_REDIRECTS: usize = 4;

/// Finds the files of a tree that is served at an address, in the way that a behaviour describes.
#[derive(Clone, Copy)]
pub(super) struct Lookup<'a> {
    pub tree: &'a Tree,
    pub address: &'a Address,
    pub behaviour: &'a Behaviour,
}

/// A URL's path as the server reads it.
#[derive(Clone)]
pub(super) struct Request<'u> {
    /// The decoded path from the top of the tree, with no slash at either end.
    pub path: Cow<'u, [u8]>,
    pub has_slash: bool,
    /// How the server handles the doubled or encoded slashes that the path had.
    odd_slashes: Handling,
}

pub(super) enum Step {
    Serve(FileId),
    Redirect(Request<'static>),
    Miss(Absence),
}

#[derive(Clone, Copy)]
pub(super) enum Absence {
    NoFile,
    DanglingSymlink,
    NoIndex,
    /// The file is there, but is not sent, for this reason.
    Unpublished(&'static str),
}

impl Absence {
    pub fn reason(self) -> MissReason {
        match self {
            Self::NoFile => MissReason::NoFile,
            Self::DanglingSymlink => MissReason::DanglingSymlink,
            Self::NoIndex => MissReason::NoIndex,
            Self::Unpublished(why) => MissReason::Unpublished(why),
        }
    }
}

impl<'u> Request<'u> {
    pub fn new(path: impl Into<Cow<'u, [u8]>>, has_slash: bool) -> Self {
        Self { path: path.into(), has_slash, odd_slashes: Handling::Serve }
    }

    /// Whether the server has nothing for a path with such slashes as this one had.
    pub fn has_refused_slashes(&self) -> bool {
        self.odd_slashes == Handling::Missing
    }

    /// The tree path, with the final slash unless it is the top.
    pub fn path_with_slash(&self) -> Vec<u8> {
        if self.has_slash { child_path(&self.path, b"") } else { self.path.to_vec() }
    }
}

impl Lookup<'_> {
    /// Reads `url` as the server does. Returns `None` if it lies outside the tree.
    pub fn request<'u>(&self, url: &'u Url) -> Option<Request<'u>> {
        Some(self.request_for(self.address.path_in_tree(url)?))
    }

    /// Reads the part of a URL's path that [lies in the tree](Address::path_in_tree).
    pub fn request_for<'u>(&self, written: &'u str) -> Request<'u> {
        let bytes = written.as_bytes();
        let has_doubled_slash = (bytes.iter().zip(bytes.iter().skip(1)))
            .fold(false, |found, (&a, &b)| found | (a == b'/') & (b == b'/'));
        if has_doubled_slash || memchr2(b'%', b'+', bytes).is_some() {
            return self.decode(written);
        }
        let path = bytes.strip_suffix(b"/").unwrap_or(bytes);
        Request::new(path.get(1..).unwrap_or_default(), written.ends_with('/'))
    }

    fn decode(&self, written: &str) -> Request<'static> {
        let decoded: Cow<'_, [u8]> = match self.behaviour.plus {
            Plus::Literal => percent_decode_str(written).into(),
            Plus::Space => percent_decode_str(&written.replace('+', " ")).collect(),
        };
        let replies = [
            decoded.contains_str("//").then_some(self.behaviour.doubled_slash),
            (written.contains("%2F") || written.contains("%2f"))
                .then_some(self.behaviour.encoded_slash),
        ];
        if replies.contains(&Some(Handling::Missing)) {
            let path = written.as_bytes()[1..].to_vec();
            return Request { odd_slashes: Handling::Missing, ..Request::new(path, false) };
        }
        let is_redirected = replies.contains(&Some(Handling::Redirect));
        let mut odd_slashes = if is_redirected { Handling::Redirect } else { Handling::Serve };
        // An encoded slash can hide dot segments from the URL parser.
        let mut names = Vec::new();
        let mut has_slash = false;
        for name in decoded.split_str("/") {
            has_slash = matches!(name, b"" | b"." | b"..");
            if !has_slash {
                names.push(name);
            } else if name == b".." && names.pop().is_none() {
                odd_slashes = Handling::Missing;
            }
        }
        Request { odd_slashes, ..Request::new(names.join(&b'/'), has_slash) }
    }

    /// The URL that the server reads as `request`.
    pub fn url(&self, request: &Request<'_>) -> Url {
        let mut url = match request.has_slash {
            true => self.address.url_of(&request.path_with_slash()),
            false => self.address.url_of(&request.path),
        };
        if request.path.is_empty() && !request.has_slash {
            url.set_path(self.address.prefix().trim_end_matches('/'));
        } else if self.behaviour.plus == Plus::Space && request.path.contains(&b'+') {
            let (prefix, rest) = url.path().split_at(self.address.prefix().len());
            url.set_path(&format!("{prefix}{}", rest.replace('+', "%2B")));
        }
        url
    }

    /// The redirect that the path's shape alone causes, ahead of files and rules.
    pub fn early_redirect(&self, request: &Request<'_>) -> Option<Request<'static>> {
        let Request { path, has_slash, odd_slashes } = request;
        match odd_slashes {
            Handling::Serve => {}
            Handling::Redirect => return Some(Request::new(path.to_vec(), *has_slash)),
            Handling::Missing => return None,
        }
        if self.behaviour.strip_html == StripHtml::Always
            && let Some(short) = self.without_html(path)
        {
            return Some(short);
        }
        let wants_slash = match self.behaviour.trailing_slash {
            TrailingSlash::Keep | TrailingSlash::AddIfFound | TrailingSlash::RemoveIfFound => {
                return None;
            }
            TrailingSlash::Remove => path.is_empty() && self.address.prefix() == "/",
            TrailingSlash::Add if path.starts_with(b".well-known") => return None,
            TrailingSlash::Add => match split_path(path).1.rsplit_once_str(".") {
                None => true,
                Some(([_, ..], extension)) if is_word(extension) => false,
                Some(_) => return None,
            },
        };
        (wants_slash != *has_slash).then(|| Request::new(path.to_vec(), wants_slash))
    }

    /// Turns `a.html` into `a`, and `d/index` or `d/index.html` into the directory `d`.
    fn without_html(&self, path: &[u8]) -> Option<Request<'static>> {
        match split_path(path) {
            (directory, b"index" | b"index.html") => {
                let has_slash = self.behaviour.directory_without_slash != Handling::Serve;
                Some(Request::new(directory.to_vec(), has_slash || directory.is_empty()))
            }
            (_, b".html") => None,
            _ => Some(Request::new(path.strip_suffix(b".html")?.to_vec(), false)),
        }
    }

    /// The names of the files that can answer for `directory`, best first.
    pub fn index_names(&self, directory: &[u8]) -> &[String] {
        let is_root = || directory.is_empty() && self.address.prefix() == "/";
        if self.behaviour.index_only_at_root && !is_root() { &[] } else { &self.behaviour.index }
    }

    pub fn find(&self, request: &Request<'_>) -> Step {
        let step = self.find_as_written(request);
        if self.behaviour.strip_html == StripHtml::EitherForm
            && matches!(step, Step::Miss(Absence::NoFile))
            && !request.has_slash
            && let Some(short) = self.without_html(&request.path)
            && self.tree.file(&short.path).is_none()
            && !matches!(self.find_as_written(&short), Step::Miss(_))
        {
            return Step::Redirect(short);
        }
        step
    }

    fn find_as_written(&self, request: &Request<'_>) -> Step {
        let Request { path, has_slash, odd_slashes } = request;
        if *odd_slashes == Handling::Missing {
            return Step::Miss(Absence::NoFile);
        }
        let behaviour = self.behaviour;
        let reply = |reply, file| match reply {
            Handling::Serve => Some(Step::Serve(file)),
            Handling::Redirect => Some(Step::Redirect(Request::new(path.to_vec(), !has_slash))),
            Handling::Missing => None,
        };
        let entry = self.entry(path);
        let mut absence = Absence::NoFile;
        if let Some(file) = self.published(entry, &mut absence) {
            if !has_slash {
                return self.serve_by_name(path, file);
            } else if let Some(step) = reply(behaviour.file_with_slash, file) {
                return step;
            }
        }
        let page = |absence: &mut Absence| {
            let names = behaviour.extensions.iter().filter(|_| !path.is_empty());
            let file = self.first(names.map(|added| [path, added.as_bytes()].concat()), absence)?;
            match has_slash {
                true => reply(behaviour.page_with_slash, file),
                false => Some(self.serve_by_name(path, file)),
            }
        };
        let index = |absence: &mut Absence| {
            if let Absence::NoFile = absence {
                *absence = Absence::NoIndex;
            }
            let names = self.index_names(path).iter().map(|name| child_path(path, name.as_bytes()));
            let file = self.first(names, absence)?;
            *absence = Absence::NoFile;
            reply(
                if *has_slash { Handling::Serve } else { behaviour.directory_without_slash },
                file,
            )
        };
        let found = match behaviour.prefer {
            _ if entry != Some(PathKind::Directory) => page(&mut absence),
            Prefer::Directory => index(&mut absence),
            Prefer::Index => index(&mut absence).or_else(|| page(&mut absence)),
            Prefer::AsSpelled if *has_slash => index(&mut absence).or_else(|| page(&mut absence)),
            Prefer::AsSpelled | Prefer::Page => page(&mut absence).or_else(|| index(&mut absence)),
        };
        let wants_slash = match behaviour.trailing_slash {
            TrailingSlash::AddIfFound => true,
            TrailingSlash::RemoveIfFound => path.is_empty() && self.address.prefix() == "/",
            TrailingSlash::Keep | TrailingSlash::Add | TrailingSlash::Remove => *has_slash,
        };
        match found {
            Some(Step::Serve(_)) if wants_slash != *has_slash => {
                Step::Redirect(Request::new(path.to_vec(), wants_slash))
            }
            found => found.unwrap_or(Step::Miss(absence)),
        }
    }

    fn serve_by_name(&self, path: &[u8], file: FileId) -> Step {
        let strip_html = self.behaviour.strip_html;
        let leads_back = |short: &Request<'_>| {
            let behaviour = &Behaviour { strip_html: StripHtml::Never, ..self.behaviour.clone() };
            Lookup { behaviour, ..*self }.find_final(short).ok() == Some(file)
        };
        if matches!(strip_html, StripHtml::IfFound | StripHtml::EitherForm)
            && self.tree.path(file).ends_with(b".html")
            && let Some(short) = self.without_html(path)
            && self.tree.file(&short.path).is_none()
            && (strip_html == StripHtml::IfFound || leads_back(&short))
        {
            return Step::Redirect(short);
        }
        Step::Serve(file)
    }

    /// Calls [`Self::find`], and follows its redirects between the forms of one path.
    pub fn find_final(&self, request: &Request<'_>) -> Result<FileId, Absence> {
        let mut step = self.find(request);
        for _ in 0..MOST_CANONICAL_REDIRECTS {
            if let Step::Redirect(next) = &step {
                step = self.find(next);
            }
        }
        match step {
            Step::Serve(file) => Ok(file),
            Step::Redirect(_) => Err(Absence::NoFile),
            Step::Miss(absence) => Err(absence),
        }
    }

    /// Where `request` is redirected to in the end, unless another file than `file` is there.
    pub fn final_request<'u>(&self, mut request: Request<'u>, file: FileId) -> Option<Request<'u>> {
        for _ in 0..MOST_CANONICAL_REDIRECTS {
            match self.early_redirect(&request).map_or_else(|| self.find(&request), Step::Redirect)
            {
                Step::Redirect(next) => request = next,
                Step::Serve(found) => return (found == file).then_some(request),
                // A file that is not published still has the URL that it would have.
                Step::Miss(_) => return Some(request),
            }
        }
        None
    }

    fn first(
        &self,
        mut paths: impl Iterator<Item = Vec<u8>>,
        absence: &mut Absence,
    ) -> Option<FileId> {
        paths.find_map(|path| self.published(self.entry(&path), absence))
    }

    /// The file that `entry` is. If it is one that cannot be sent, `absence` is set to say why.
    fn published(&self, entry: Option<PathKind>, absence: &mut Absence) -> Option<FileId> {
        *absence = match entry? {
            PathKind::Directory => return None,
            PathKind::DanglingSymlink => Absence::DanglingSymlink,
            PathKind::File(file) => match self.never_published(file) {
                Some(kind) => Absence::Unpublished(kind.why),
                None => return Some(file),
            },
        };
        None
    }

    /// Why no way of deploying publishes `file`.
    pub fn never_published(&self, file: FileId) -> Option<&'static UnpublishedFiles> {
        let mut certain = self.behaviour.unpublished.iter().filter(|kind| kind.is_certain);
        certain.find(|kind| kind.applies(self.tree, self.tree.path(file)))
    }

    pub fn entry(&self, path: &[u8]) -> Option<PathKind> {
        let Behaviour { case, normalization, .. } = *self.behaviour;
        let exact = self.tree.get(path);
        // Of two names that differ only in case, a server that ignores it keeps the lower one.
        let may_be_hidden = || case == Insensitive && path.iter().any(u8::is_ascii_uppercase);
        if (case, normalization) == (Sensitive, Sensitive) || exact.is_some() && !may_be_hidden() {
            return exact;
        }
        let is_same = |real: &[u8]| match (case, normalization) {
            (Insensitive, Insensitive) => true,
            (Insensitive, Sensitive) => {
                real.eq_ignore_ascii_case(path)
                    || real.to_str_lossy().to_lowercase() == path.to_str_lossy().to_lowercase()
            }
            (Sensitive, _) => real.to_str_lossy().nfc().eq(path.to_str_lossy().nfc()),
        };
        let folded = self.tree.get_folded(path).filter(|(real, _)| is_same(real));
        match (folded, exact) {
            (Some((_, PathKind::Directory)), Some(PathKind::File(_)))
            | (Some((_, PathKind::File(_))), Some(PathKind::Directory))
            | (None, _) => exact,
            (Some((_, entry)), _) => Some(entry),
        }
    }

    /// The path that would succeed, if only the case or normalisation of `request` is wrong.
    pub fn other_case(&self, request: &Request<'_>) -> Option<Vec<u8>> {
        let forgiving =
            Behaviour { case: Insensitive, normalization: Insensitive, ..self.behaviour.clone() };
        let file = Lookup { behaviour: &forgiving, ..*self }.find_final(request).ok()?;
        let real = self.tree.path(file);
        // Leave off the extension or index name that the server adds, if it would add this one.
        let depth = |path: &[u8]| path.split_str("/").filter(|name| !name.is_empty()).count();
        let short = if depth(real) > depth(&request.path) {
            Some(split_path(real).0)
        } else if self
            .tree
            .get_folded(&request.path)
            .is_none_or(|(_, is)| is != PathKind::File(file))
        {
            self.behaviour.extensions.iter().find_map(|added| real.strip_suffix(added.as_bytes()))
        } else {
            None
        };
        let short = short.map(|path| Request::new(path, request.has_slash));
        let short = short.filter(|short| self.find_final(short).is_ok_and(|found| found == file));
        Some(short.map_or_else(|| real.to_vec(), |short| short.path_with_slash()))
    }
}

fn is_word(text: &[u8]) -> bool {
    !text.is_empty() && text.iter().all(|&byte| byte.is_ascii_alphanumeric() || byte == b'_')
}
