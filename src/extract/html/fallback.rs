//! How the scanner gives a page up to the tree builder.

/// Tree construction could change what the page links to.
#[derive(Debug)]
pub(in crate::extract) struct NeedsTreeBuilder;

pub(super) fn require(is_certain: bool) -> Result<(), NeedsTreeBuilder> {
    if is_certain { Ok(()) } else { Err(NeedsTreeBuilder) }
}
