//! The fast path for references that spell out the path of a file, as most do.
//!
//! It answers only where no rule could have anything to say, and so needs no URL. A rule for such
//! links must be kept out of it here; debug builds evaluate each one in full and compare.
//! Without it, a check of the GTK or PostgreSQL docs takes 8% more instructions.

use super::context::Context;
use super::input::Reference;
use crate::extract::Purpose;
use crate::resolve::literal_path;
use crate::tree::FileId;

/// The file that a reference reaches, if it is plain that its evaluation would be clean.
pub(in crate::check) fn clean_file(
    context: &Context<'_>,
    reference: Reference<'_>,
    buffer: &mut String,
) -> Option<FileId> {
    use Purpose::*;
    let Reference { text, purpose, base } = reference;
    // A new purpose takes the rules until it is named here.
    let is_ordinary = purpose.is_refresh()
        || matches!(
            purpose,
            Hyperlink | Frame | Stylesheet | Media | Resource | Metadata | Informative
        );
    if !is_ordinary || base.flags.page.is_error_page {
        return None;
    }
    let text = text.strip_suffix('#').unwrap_or(text);
    let mut files = context.servers().zip(&base.urls).map(|(server, base)| {
        let address = server.address();
        // A `<base>` may name another scheme or host.
        base.as_str().strip_prefix(address.url().as_str())?;
        let path = literal_path(base, text, buffer)?;
        path.strip_prefix(address.prefix())?;
        server.file_at_home(&path[address.prefix().len() - 1..])
    });
    let file = files.next()??;
    files.all(|moved| moved == Some(file)).then_some(file)
}
