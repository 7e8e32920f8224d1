//! The document in hand, and the bases that its links resolve against.

use std::rc::Rc;

use url::Url;

use crate::check::rules::{Base, Context, PageFlags};
use crate::extract::{Link, Source};
use crate::site::{BaseKeys, Bases};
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
    pub keys: BaseKeys,
}

impl KeyedBase {
    /// The base of a page's links that stand under no `<base>`.
    pub fn of_page(context: &Context<'_>, page: &Page<'_>) -> Self {
        let urls = match page.location {
            Location::Own(file) => context.servers().map(|server| server.url_of(file)).collect(),
            Location::At(urls) => urls.to_vec(),
        };
        Self::new(Base::of_page(urls, page.flags))
    }

    fn new(base: Base) -> Self {
        Self { keys: BaseKeys::new(&base.urls, base.flags), base }
    }
}

/// The bases of one page, each worked out when a link first needs it.
pub(super) struct PageBases<'p> {
    context: &'p Context<'p>,
    page: &'p Page<'p>,
    directory: Rc<KeyedBase>,
    own: Option<Bases<KeyedBase>>,
}

impl<'p> PageBases<'p> {
    /// `directory` is the base of any page that is in the same directory, and has the same flags.
    pub fn new(context: &'p Context<'p>, page: &'p Page<'p>, directory: Rc<KeyedBase>) -> Self {
        Self { context, page, directory, own: None }
    }

    /// What `link`, one of `links`, resolves against.
    #[inline(always)]
    pub fn of(&mut self, link: &Link<'_>, links: &[Link<'_>]) -> &KeyedBase {
        if link.base.is_none() {
            return self.of_text(&link.text);
        }
        let context = self.context;
        self.own().of(link, links, |fallback, element, _| {
            KeyedBase::new(fallback.base.with_element(element, context))
        })
    }

    /// What `link` resolves against if it is alike throughout a directory.
    #[inline(always)]
    pub fn of_directory(&mut self, link: &Link<'_>, links: &[Link<'_>]) -> &KeyedBase {
        if link.base.is_none() { &self.directory } else { self.of(link, links) }
    }

    /// What a reference that stands under no `<base>` resolves against.
    #[inline(always)]
    pub fn of_text(&mut self, text: &str) -> &KeyedBase {
        if BaseKeys::is_alike_in_directory(text) { &self.directory } else { self.own().document() }
    }

    #[inline(never)]
    fn own(&mut self) -> &mut Bases<KeyedBase> {
        self.own.get_or_insert_with(|| Bases::new(KeyedBase::of_page(self.context, self.page)))
    }
}
