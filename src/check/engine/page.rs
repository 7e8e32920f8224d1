//! The document in hand, and the bases that its links resolve against.
//!
//! Most references resolve alike from every page of a directory, so most pages need no URL of
//! their own. Without that, a check of the GTK docs takes 7% more instructions.

use std::rc::Rc;

use url::Url;

use crate::check::rules::{Base, Context, PageFlags};
use crate::extract::{Link, Source};
use crate::shortcuts::Shortcut;
use crate::site::{Bases, Contexts, Memo, Seed};
use crate::tree::FileId;

/// A document at one of its URLs.
pub(super) struct Page<'p> {
    /// A host's configuration may lie outside the site, and is then no file of it.
    pub file: Option<FileId>,
    pub name: &'p str,
    pub source: &'p Source<'p>,
    pub location: Location<'p>,
    pub flags: PageFlags,
    /// Whether its findings are wanted. If not, it still has anchors and leads to other files.
    pub is_checked: bool,
}

/// Where a document is served.
#[derive(Clone, Copy)]
pub(super) enum Location<'a> {
    /// It is at this file's own URLs.
    Own(FileId),
    /// It is at these URLs, one for each deployment.
    At(&'a [Url]),
}

/// A base, with the means to make cache keys for the references under it.
pub(super) struct KeyedBase {
    pub base: Base,
    pub keys: Contexts,
}

/// For each recent directory, the base of some page in it.
pub(super) struct DirectoryBases {
    seed: Seed,
    recent: Memo<Rc<KeyedBase>>,
}

impl Default for DirectoryBases {
    fn default() -> Self {
        Self { seed: Seed::default(), recent: Memo::with_capacity(56) }
    }
}

impl DirectoryBases {
    pub fn of<'p>(&mut self, context: &'p Context<'p>, page: &'p Page<'p>) -> PageBases<'p> {
        let seed = &self.seed;
        let own = || Rc::new(own_base(seed, context, page));
        let directory = match page.location {
            Location::Own(file) if Shortcut::DirectoryBases.is_on() => {
                let homes = context.servers().map(|it| (it.home_directory(file), page.flags));
                let key = seed.key(homes);
                if self.recent.get(key).is_some() {
                    Shortcut::DirectoryBases.fire();
                }
                Rc::clone(self.recent.get_or_insert_with(key, own))
            }
            _ => own(),
        };
        PageBases { seed: seed.clone(), context, page, directory, own: None }
    }
}

/// The bases of one page, each worked out when a link first needs it.
pub(super) struct PageBases<'p> {
    seed: Seed,
    context: &'p Context<'p>,
    page: &'p Page<'p>,
    directory: Rc<KeyedBase>,
    own: Option<Bases<KeyedBase>>,
}

impl PageBases<'_> {
    /// What `link`, one of `links`, resolves against.
    #[inline(always)]
    pub fn of(&mut self, link: &Link<'_>, links: &[Link<'_>]) -> &KeyedBase {
        if link.base.is_none() {
            return self.of_text(&link.text);
        }
        let (seed, context) = (self.seed.clone(), self.context);
        self.own().of(link, links, |fallback, element, _| {
            keyed(&seed, fallback.base.with_element(element, context))
        })
    }

    /// What a reference that stands under no `<base>` resolves against.
    #[inline(always)]
    pub fn of_text(&mut self, text: &str) -> &KeyedBase {
        if Contexts::is_alike_in_directory(text) { &self.directory } else { self.own().document() }
    }

    #[inline(never)]
    fn own(&mut self) -> &mut Bases<KeyedBase> {
        self.own.get_or_insert_with(|| Bases::new(own_base(&self.seed, self.context, self.page)))
    }
}

fn own_base(seed: &Seed, context: &Context<'_>, page: &Page<'_>) -> KeyedBase {
    let urls = match page.location {
        Location::Own(file) => context.servers().map(|server| server.url_of(file)).collect(),
        Location::At(urls) => urls.to_vec(),
    };
    keyed(seed, Base::of_page(urls, page.flags))
}

fn keyed(seed: &Seed, base: Base) -> KeyedBase {
    KeyedBase { keys: Contexts::new(seed, &base.urls, base.flags), base }
}
