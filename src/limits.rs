//! The limits past which input is refused. All are far above real use.

/// A limit on input. Past one, the file is refused and the run is not to be trusted.
#[derive(Clone, Copy, Debug, Eq, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Limit {
    /// The size of a file that is read for links.
    #[error("it is larger than the limit of {} MiB", FILE_BYTES >> 20)]
    FileSize,
    /// The length of one link. `data:` URLs are exempt.
    #[error("a link is longer than the limit of {} MiB", LINK_BYTES >> 20)]
    LinkLength,
    /// The length of a base, with the bases that it stands under. Each link under it repeats it.
    #[error("a base URL is longer than the limit of {} KiB", BASE_BYTES >> 10)]
    BaseLength,
    /// The number of links in one file.
    #[error("it has more links than the limit of {LINKS}")]
    LinkCount,
    /// The findings in one file. Each takes far more memory than its link does.
    #[error("it has more findings than the limit of {FINDINGS}")]
    FindingCount,
    /// The elements of a page whose markup is misnested, so that its tree must be built.
    #[error("its markup is misnested, and has more elements than the limit of {TREE_ELEMENTS}")]
    TreeSize,
    /// The depth of such a page's tree.
    #[error("its markup is misnested, and nests deeper than the limit of {TREE_DEPTH}")]
    TreeDepth,
    /// The work of building such a page's tree, which grows with size times depth.
    #[error("its markup is misnested, and repair takes more steps than the limit of {TREE_STEPS}")]
    TreeSteps,
    /// The depth of CSS blocks and functions.
    #[error("its CSS nests deeper than the limit of {CSS_DEPTH}")]
    CssDepth,
    /// The depth of `srcdoc` within `srcdoc`.
    #[error("its srcdoc frames nest deeper than the limit of {FRAME_DEPTH}")]
    FrameDepth,
    /// The size of all `srcdoc` values, each level of nesting counted again.
    #[error("its srcdoc frames add up to more than the limit of {} MiB", FILE_BYTES >> 20)]
    FrameSize,
    /// The depth of XML elements.
    #[error("its XML nests deeper than the limit of {XML_DEPTH}")]
    XmlDepth,
    /// The attributes of one XML element.
    #[error("an XML element has more attributes than the limit of {XML_ATTRIBUTES}")]
    XmlAttributes,
    /// The text that an XML file's own entities expand to.
    #[error(
        "its XML entities expand past the limit of {} MiB or {ENTITY_DEPTH} levels",
        ENTITY_BYTES >> 20
    )]
    EntityExpansion,
    /// The size of a script that may hold links, and so is parsed.
    #[error("a script is larger than the limit of {} MiB", SCRIPT_BYTES >> 20)]
    ScriptSize,
    /// The depth of brackets in such a script.
    #[error("a script nests brackets deeper than the limit of {SCRIPT_DEPTH}")]
    ScriptDepth,
    /// The address space that the system grants for the stack of the JavaScript parser.
    #[error("a script is too large to parse within this system's limit on memory")]
    ScriptStack,
    /// The paths that symbolic links to directories add to a tree.
    #[error(
        "symbolic links add more paths to the site than the limit of {SYMLINKED_PATHS}, or of {} MiB in length",
        SYMLINKED_BYTES >> 20
    )]
    SymlinkedPaths,
}

pub(crate) const FILE_BYTES: usize = 256 << 20;
pub(crate) const LINK_BYTES: usize = 2 << 20;
pub(crate) const BASE_BYTES: usize = 4 << 10;
pub(crate) const LINKS: usize = 10_000_000;
pub(crate) const FINDINGS: usize = 1_000_000;
pub(crate) const TREE_ELEMENTS: usize = 3_000_000;
pub(crate) const TREE_DEPTH: usize = 10_000;
pub(crate) const TREE_STEPS: usize = 400_000_000;
pub(crate) const CSS_DEPTH: u8 = 128;
pub(crate) const FRAME_DEPTH: usize = 8;
pub(crate) const XML_DEPTH: usize = 100_000;
pub(crate) const XML_ATTRIBUTES: usize = 1_000_000;
pub(crate) const ENTITY_BYTES: usize = 64 << 20;
pub(crate) const ENTITY_DEPTH: usize = 32;
pub(crate) const SCRIPT_BYTES: usize = 32 << 20;
pub(crate) const SCRIPT_DEPTH: usize = 10_000;
pub(crate) const SYMLINKED_PATHS: usize = 4_000_000;
pub(crate) const SYMLINKED_BYTES: usize = 512 << 20;
