//! The one cache in front of the rules. Each thread has its own.
//!
//! Pages repeat their links, so the rules see few of them. What a key holds decides who shares an
//! entry. For `../img/a.png#x` in `/docs/guide/p.html`:
//!
//! | Entry | Key | Instructions without it |
//! |---|---|---|
//! | The base of a page's links | `/docs/guide/` | +7% on the GTK docs |
//! | A whole link that works | `../img/a.png#x` and `/docs/` | +23% on the GTK docs |
//! | The target of a clean reference | `/docs/img/a.png` | +26% on the Python docs |
//! | Any other evaluation | The same, or the text and `/docs/guide/` if it quotes a relative link | +8% on the Python docs |
//! | The problem of a missing anchor | `../img/a.png`, `/docs/` and the page that lacks it | +26% on the GHC docs |
//! | The problem of relative metadata | `../img/a.png` and `/docs/` | +6% on the GTK docs |

use std::rc::Rc;
use std::sync::Arc;

use super::page::{KeyedBase, Location, Page, PageBases};
use crate::check::model::Problem;
use crate::check::rules::{self, Context, Destination, Evaluation, Reference, Target};
use crate::extract::Link;
use crate::shortcuts::Shortcut;
use crate::site::{BaseKeys, BoundedCache, CacheKey, DirectMappedCache};
use crate::tree::FileId;

pub(super) struct LinkCache<'a> {
    context: &'a Context<'a>,
    bases: BoundedCache<Rc<KeyedBase>>,
    recent_links: DirectMappedCache<Target>,
    clean_targets: BoundedCache<Target>,
    evaluations: BoundedCache<Rc<Evaluation>>,
    missing_anchors: BoundedCache<Arc<Problem>>,
    relative_metadata: BoundedCache<Arc<Problem>>,
    key_buffer: Vec<u8>,
    path_buffer: String,
}

/// A whole link, and what the cache has [recalled](LinkCache::recall) for it.
#[derive(Clone, Copy, Default)]
pub(super) struct RecentLink {
    key: CacheKey,
    found: (CacheKey, Target),
}

impl RecentLink {
    /// `base` is that of the link's directory.
    #[inline(always)]
    pub fn new(link: &Link<'_>, base: &KeyedBase) -> Self {
        Self { key: base.keys.shared_key(&link.text, link.purpose), found: Default::default() }
    }

    /// Its target, if it is [known to work](LinkCache::note_working), fragment and all.
    #[inline(always)]
    pub fn working(self) -> Option<Target> {
        let (key, target) = self.found;
        (key == self.key).then(|| {
            Shortcut::RecentLinks.fire();
            target
        })
    }
}

/// What the rules say of a reference.
pub(super) enum Lookup {
    /// Its evaluation [is clean](Evaluation::is_clean), and has this target.
    Clean(Target),
    Evaluated(Rc<Evaluation>),
}

impl Lookup {
    pub fn target(&self) -> Target {
        match self {
            Self::Clean(target) => *target,
            Self::Evaluated(evaluation) => evaluation.target,
        }
    }
}

impl<'a> LinkCache<'a> {
    /// `documents` is how many the thread may check.
    pub fn new(context: &'a Context<'a>, documents: usize) -> Self {
        let files = context.site.tree.len();
        Self {
            context,
            bases: BoundedCache::with_capacity(56),
            recent_links: DirectMappedCache::with_capacity((documents * 32).min(1 << 15)),
            // There is space for a link to every file, so that the share of hits is the same at any size.
            clean_targets: BoundedCache::with_capacity((files * 3 / 2).max(100_000)),
            evaluations: BoundedCache::with_capacity(1_500),
            missing_anchors: BoundedCache::with_capacity(25_000),
            relative_metadata: BoundedCache::with_capacity(1_500),
            key_buffer: Vec::new(),
            path_buffer: String::new(),
        }
    }

    /// Most references resolve alike from every page of a directory, so most pages need no URL.
    pub fn bases<'p>(&mut self, page: &'p Page<'p>) -> PageBases<'p>
    where
        'a: 'p,
    {
        let context = self.context;
        let own = || Rc::new(KeyedBase::of_page(context, page));
        let Location::Own(file) = page.location else {
            return PageBases::new(context, page, own());
        };
        let key = CacheKey::of(context.servers().map(|it| (it.home_directory(file), page.flags)));
        PageBases::new(context, page, cached(&mut self.bases, Shortcut::DirectoryBases, key, own))
    }

    /// What is remembered of recent links in the places of these keys. With no branch between the
    /// reads, they overlap.
    #[inline(always)]
    pub fn recall(&mut self, links: &mut [RecentLink]) {
        links.iter_mut().for_each(|link| link.found = *self.recent_links.slot(link.key));
    }

    /// Remembers a link whose reference is clean, and whose target has its fragment.
    #[inline(always)]
    pub fn note_working(&mut self, link: &Link<'_>, recent: RecentLink, target: Target) {
        if BaseKeys::is_alike_in_directory(&link.text) && Shortcut::RecentLinks.is_on() {
            *self.recent_links.slot(recent.key) = (recent.key, target);
        }
    }

    /// `keys` are those of the reference's base.
    #[inline(always)]
    pub fn look_up(&mut self, reference: Reference<'_>, keys: &BaseKeys) -> Lookup {
        let Reference { text, purpose, base } = reference;
        let by_path = keys.path_key(text, purpose, &base.urls, &mut self.key_buffer);
        if let Some(&target) = self.clean_targets.get(by_path) {
            Shortcut::CleanTargets.fire();
            return Lookup::Clean(target);
        }
        self.evaluate(reference, keys, by_path)
    }

    #[inline(never)]
    fn evaluate(&mut self, reference: Reference<'_>, keys: &BaseKeys, by_path: CacheKey) -> Lookup {
        let by_directory = keys.exact_key(reference.text, reference.purpose);
        if let Some(known) =
            [by_path, by_directory].iter().find_map(|&key| self.evaluations.get(key))
        {
            Shortcut::Evaluations.fire();
            return Lookup::Evaluated(Rc::clone(known));
        }
        if Shortcut::LiteralPaths.is_on()
            && let Some(file) = rules::clean_file(self.context, reference, &mut self.path_buffer)
        {
            Shortcut::LiteralPaths.fire();
            let target = Target::File(file);
            if cfg!(debug_assertions) {
                let full = rules::evaluate(self.context, reference);
                assert!(full.is_clean() && full.target == target, "{}: {full:?}", reference.text);
            }
            if Shortcut::CleanTargets.is_on() {
                self.clean_targets.insert(by_path, target);
            }
            return Lookup::Clean(target);
        }
        let evaluation = Rc::new(rules::evaluate(self.context, reference));
        if evaluation.is_clean() && Shortcut::CleanTargets.is_on() {
            self.clean_targets.insert(by_path, evaluation.target);
        } else if Shortcut::Evaluations.is_on() {
            let key = if evaluation.depends_on_directory { by_directory } else { by_path };
            self.evaluations.insert(key, Rc::clone(&evaluation));
        }
        Lookup::Evaluated(evaluation)
    }

    /// The problem of [`rules::markup::relative_metadata`]. A template puts one in every page.
    pub fn relative_metadata(
        &mut self,
        reference: Reference<'_>,
        keys: &BaseKeys,
        link: &Link<'_>,
        target: Target,
    ) -> Option<Arc<Problem>> {
        let readers = rules::markup::readers_of_relative_metadata(reference, link)?;
        let key = CacheKey::of([(keys.written_key(reference.text, reference.purpose), readers)]);
        Some(cached(&mut self.relative_metadata, Shortcut::RelativeMetadata, key, || {
            Arc::new(rules::markup::relative_metadata(self.context, reference, readers, target))
        }))
    }

    /// The problem of [`rules::fragment::missing_anchor`].
    pub fn missing_anchor(
        &mut self,
        reference: Reference<'_>,
        keys: &BaseKeys,
        destination: &Destination,
        page: FileId,
    ) -> Arc<Problem> {
        let key = keys.written_key(reference.text, reference.purpose);
        let key = CacheKey::of([(key, destination.deployment, page)]);
        cached(&mut self.missing_anchors, Shortcut::MissingAnchors, key, || {
            Arc::new(rules::fragment::missing_anchor(self.context, reference, destination, page))
        })
    }
}

fn cached<V: Clone>(
    map: &mut BoundedCache<V>,
    shortcut: Shortcut,
    key: CacheKey,
    make: impl FnOnce() -> V,
) -> V {
    if let Some(known) = map.get(key) {
        shortcut.fire();
        return known.clone();
    }
    let value = make();
    if shortcut.is_on() {
        map.insert(key, value.clone());
    }
    value
}
