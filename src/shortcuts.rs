//! The switch with which tests turn off every cache and short cut.
//!
//! Code that saves work asks [`Shortcut::is_on`] first, and calls [`Shortcut::fire`] when it has
//! saved some. Outside tests both compile to nothing. `check/tests/shortcuts.rs` compares whole
//! reports with the switch on and off, and fails unless each short cut fired.

macro_rules! shortcuts {
    ($($(#[$doc:meta])* $name:ident,)*) => {
        /// A way to do less work for the same result.
        #[derive(Clone, Copy, Debug, Eq, Hash, PartialEq)]
        pub(crate) enum Shortcut {
            $($(#[$doc])* $name,)*
        }

        #[cfg(test)]
        impl Shortcut {
            pub const ALL: &[Self] = &[$(Self::$name),*];
        }
    };
}

shortcuts! {
    /// A link that was clean before, fragment and all, is not looked at again.
    RecentLinks,
    /// A reference to a path that was clean before is not evaluated again.
    CleanTargets,
    /// Any other evaluation is used again.
    Evaluations,
    /// Links that miss anchors of one page share a message.
    MissingAnchors,
    /// Pages that have the same relative URL in their metadata share its problem.
    RelativeMetadata,
    /// A missing anchor that was like no other is not searched for again.
    HopelessAnchors,
    /// A reference that spells out the path of a file is not parsed as a URL.
    LiteralPaths,
    /// The pages of a directory share their base URLs.
    DirectoryBases,
    /// A page that many links wait for is read out of turn.
    ReadAhead,
    /// A file that symbolic links show at several paths is read once.
    SymlinkAliases,
    /// A symbolic link whose text spells out a real path of the tree is not followed.
    SymlinkText,
    /// A directory that symbolic links show at several paths is listed once.
    SharedListings,
    /// A page is read with no tree, where that gives the same links.
    Scanner,
    /// What a page repeats of an earlier one is not read again.
    PreviousPage,
    /// Tags with no attribute but a class are not tokenized.
    Prefilter,
    /// The cells of a table that holds no other are not followed.
    InnermostTables,
    /// The commonest names of HTML elements and attributes are not looked up.
    CommonNames,
    /// An HTML element that can give only anchors and a hyperlink skips the link table.
    SimpleTags,
    /// An attribute value with no escape is not unescaped.
    PlainValues,
    /// `&amp;` and its kin are not looked up among all named references.
    PredefinedReferences,
    /// CSS in an attribute is not parsed unless it may have a function that takes a URL.
    CssWithoutFunctions,
    /// The rules of a style sheet that can hold no link are not parsed.
    CssRules,
    /// A page without the word `charset` is not tokenized for its encoding.
    CharsetSearch,
    /// The plainest XML start tags are read without quick-xml.
    PlainXmlTags,
    /// So are comments, and the end tags that are due.
    XmlEndTags,
    /// Attributes that cannot matter in SVG or XHTML are dropped as they are read.
    SkippedXmlAttributes,
    /// An XML element that can give only an anchor skips the link table.
    SimpleXmlElements,
    /// Pages in different directories share the new text of an absolute or root-relative link.
    SharedDecisions,
    /// A new text for a link is not escaped if no syntax would change it.
    PlainEdits,
    /// The plainest links of a standalone document are made absolute with no URL parser.
    PlainAbsolutes,
    /// A text is not read again if no edit to it could change how it reads.
    InertEdits,
    /// A standalone document with no link in a style or script is not searched for hashes of those.
    UnchangedCode,
    /// A list resolves each distinct reference once.
    ListedReferences,
    /// A page with a missing anchor is not parsed again to report it.
    PendingSpans,
}

impl Shortcut {
    /// Whether it is on, in which case it has fired. This is the last condition of a short cut.
    #[inline(always)]
    pub fn take(self) -> bool {
        let is_on = self.is_on();
        if is_on {
            self.fire();
        }
        is_on
    }
}

#[cfg(not(test))]
impl Shortcut {
    #[inline(always)]
    pub fn is_on(self) -> bool {
        true
    }

    #[inline(always)]
    pub fn fire(self) {}
}

#[cfg(test)]
pub(crate) use self::switch::Switch;

#[cfg(test)]
mod switch {
    use std::cell::OnceCell;
    use std::sync::Arc;
    use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

    use super::Shortcut;

    thread_local! {
        #[allow(clippy::missing_const_for_thread_local, reason = "a false alarm under MinGW")]
        static STATE: OnceCell<Arc<State>> = const { OnceCell::new() };
    }

    struct State {
        is_on: bool,
        fired: [AtomicUsize; Shortcut::ALL.len()],
    }

    impl Shortcut {
        pub fn is_on(self) -> bool {
            STATE.with(|state| state.get().is_none_or(|state| state.is_on))
        }

        pub fn fire(self) {
            STATE.with(|state| state.get().map(|it| it.fired[self as usize].fetch_add(1, Relaxed)));
        }
    }

    /// A thread pool in which all short cuts are on, or all are off. Other tests do not see it.
    pub(crate) struct Switch {
        state: Arc<State>,
        pool: rayon::ThreadPool,
    }

    impl Switch {
        pub fn on(threads: usize) -> Self {
            Self::new(true, threads)
        }

        pub fn off() -> Self {
            Self::new(false, 1)
        }

        fn new(is_on: bool, threads: usize) -> Self {
            let fired = std::array::from_fn(|_| AtomicUsize::new(0));
            let state = Arc::new(State { is_on, fired });
            let for_threads = Arc::clone(&state);
            let pool = rayon::ThreadPoolBuilder::new()
                .num_threads(threads)
                .start_handler(move |_| STATE.with(|it| drop(it.set(Arc::clone(&for_threads)))));
            Self { state, pool: pool.build().unwrap() }
        }

        pub fn run<T: Send>(&self, work: impl FnOnce() -> T + Send) -> T {
            self.pool.install(work)
        }

        /// How often a short cut has saved work in this pool.
        pub fn fired(&self, shortcut: Shortcut) -> usize {
            self.state.fired[shortcut as usize].load(Relaxed)
        }
    }

    #[test]
    fn a_switch_holds_in_its_own_pool_only() {
        let (on, off) = (Switch::on(2), Switch::off());
        assert!(!off.run(|| Shortcut::ReadAhead.is_on()));
        assert!(on.run(|| Shortcut::ReadAhead.is_on()) && Shortcut::ReadAhead.is_on());
        on.run(|| Shortcut::ReadAhead.fire());
        assert_eq!([&on, &off].map(|switch| switch.fired(Shortcut::ReadAhead)), [1, 0]);
    }
}
