//! What one thread remembers of the references that it has had judged.

use std::rc::Rc;

use super::Checker;
use super::judge::{Judge, Reach, Verdict};
use super::pass::Page;
use super::scope::Scope;
use super::scopes::Scopes;
use super::visit::{Landing, Visit};
use crate::extract::{Link, Purpose};
use crate::resolve::split_fragment;
use crate::site::{Contexts, Key, Memo};
use crate::tree::FileId;

/// A link, less its fragment, where it stands.
pub(super) struct Reference<'r> {
    head: &'r str,
    purpose: Purpose,
    contexts: &'r Contexts,
    pub scope: &'r Scope,
    from: Option<FileId>,
}

impl<'r> Reference<'r> {
    /// The link as a reference, and its fragment.
    #[inline(always)]
    pub fn of<'l: 'r>(
        page: &Page<'_>,
        link: &'l Link<'_>,
        scopes: &'r mut Scopes<'_>,
    ) -> (Self, &'l str) {
        let (contexts, scope) = scopes.of(link, &page.document.links);
        let (head, fragment) = split_fragment(&link.text);
        // A stub's refresh and its fallback link are then judged once.
        let purpose = if link.purpose.is_refresh() { Purpose::Hyperlink } else { link.purpose };
        (Self { head, purpose, contexts, scope, from: page.file }, fragment)
    }

    fn judge(&self, checker: &Checker<'_>, judge: &Judge<'_>) -> Verdict {
        let verdict = judge.judge(self.head, self.purpose, self.scope);
        if verdict.reach == Reach::Outside {
            checker.policy.note_outside_link(self.head, &verdict.urls[0]);
        }
        verdict
    }
}

/// A reference that there is nothing to say about.
pub(super) struct Plain {
    pub reach: Reach,
    /// Whether it opens a page at a further URL.
    pub opens_page: bool,
}

pub(super) struct References<'a> {
    checker: &'a Checker<'a>,
    judge: &'a Judge<'a>,
    /// By path key: where a reference leads, or `None` if there is more to say about it.
    reaches: Memo<Option<Reach>>,
    /// By path key, for a plain reference that opens a page at a further URL: that page, and the
    /// first file that is known to hold the reference.
    openings: Memo<(FileId, FileId)>,
    /// By written key, or by exact key if it depends on the base. Each is much larger than a reach.
    verdicts: Memo<Rc<Verdict>>,
    key_room: Vec<u8>,
    path_room: String,
    pub landings: Vec<Visit>,
}

impl<'a> References<'a> {
    pub fn new(checker: &'a Checker<'a>, judge: &'a Judge<'a>) -> Self {
        // Room for a link to every file, so that the share of hits is the same at any size.
        let capacity = 100_000.max(judge.site.tree.len() * 3 / 2);
        Self {
            checker,
            judge,
            reaches: Memo::with_capacity(capacity),
            openings: Memo::with_capacity(capacity),
            verdicts: Memo::with_capacity(1_500),
            key_room: Vec::new(),
            path_room: String::new(),
            landings: Vec::new(),
        }
    }

    pub fn reach(&mut self, reference: &Reference<'_>) -> Reach {
        self.plain(reference).map_or_else(|| self.verdict(reference).reach, |plain| plain.reach)
    }

    #[inline(always)]
    pub fn key(&mut self, reference: &Reference<'_>) -> Key {
        let Reference { head, purpose, contexts, scope, .. } = *reference;
        contexts.path_key(head, purpose, &scope.urls, &mut self.key_room)
    }

    /// The file that the reference with this key is known to reach.
    #[inline(always)]
    pub fn known_file(&self, key: Key) -> Option<FileId> {
        (*self.reaches.get(key)?)?.file()
    }

    #[inline(always)]
    pub fn plain(&mut self, reference: &Reference<'_>) -> Option<Plain> {
        let key = self.key(reference);
        match self.reaches.get(key) {
            Some(known) => known.map(|reach| Plain { reach, opens_page: false }),
            None => self.first_sight(reference, key),
        }
    }

    #[cold]
    fn first_sight(&mut self, reference: &Reference<'_>, key: Key) -> Option<Plain> {
        if let Some(&(page, first)) = self.openings.get(key)
            && reference.from.is_none_or(|from| first <= from)
        {
            return Some(Plain { reach: Reach::File(page), opens_page: true });
        }
        let Reference { head, purpose, scope, .. } = *reference;
        if let Some(file) = self.judge.evident_file(head, purpose, scope, &mut self.path_room) {
            let reach = Reach::File(file);
            debug_assert!(
                self.would_say_only(reference, reach),
                "{head} against {:?} is not as evident as it seems",
                scope.urls
            );
            self.reaches.insert(key, Some(reach));
            return Some(Plain { reach, opens_page: false });
        }
        let verdict = reference.judge(self.checker, self.judge);
        if !self.checker.is_plain(&verdict) {
            self.reaches.insert(key, None);
            self.remember(reference, verdict);
            return None;
        }
        match (&verdict.landing, reference.from) {
            (None, _) => self.reaches.insert(key, Some(verdict.reach)),
            (Some((page, _)), Some(from)) => self.openings.insert(key, (*page, from)),
            (Some(_), None) => {}
        }
        self.note_landing(&verdict, reference.from);
        Some(Plain { reach: verdict.reach, opens_page: verdict.landing.is_some() })
    }

    fn would_say_only(&self, reference: &Reference<'_>, reach: Reach) -> bool {
        let verdict = reference.judge(self.checker, self.judge);
        self.checker.is_plain(&verdict) && verdict.landing.is_none() && verdict.reach == reach
    }

    #[cold]
    pub fn verdict(&mut self, reference: &Reference<'_>) -> Rc<Verdict> {
        let Reference { head, purpose, contexts, .. } = *reference;
        let known = (self.verdicts.get(contexts.written_key(head, purpose)))
            .or_else(|| self.verdicts.get(contexts.exact_key(head, purpose)));
        let verdict = known
            .cloned()
            .unwrap_or_else(|| self.remember(reference, reference.judge(self.checker, self.judge)));
        self.note_landing(&verdict, reference.from);
        verdict
    }

    fn remember(&mut self, reference: &Reference<'_>, verdict: Verdict) -> Rc<Verdict> {
        let key = if verdict.depends_on_base { Contexts::exact_key } else { Contexts::written_key };
        let verdict = Rc::new(verdict);
        self.verdicts.insert(
            key(reference.contexts, reference.head, reference.purpose),
            Rc::clone(&verdict),
        );
        verdict
    }

    /// Findings at a landing name the first file that opens it, in whatever order files are read.
    fn note_landing(&mut self, verdict: &Verdict, from: Option<FileId>) {
        if let (Some((file, urls)), Some(from)) = (&verdict.landing, from)
            && verdict.first_opener.get().is_none_or(|first| from < first)
        {
            verdict.first_opener.set(Some(from));
            let landing = Some(Box::new(Landing { urls: urls.clone(), from }));
            self.landings.push(Visit { file: *file, landing });
        }
    }
}
