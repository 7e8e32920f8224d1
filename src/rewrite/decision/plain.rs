//! Makes the plainest links of a standalone document absolute, with no URL parser.
//!
//! Such a document has no neighbours to share a cache of decisions with. Without this, the pages of
//! a Jekyll site take twice the instructions, and those of a Hugo site 59% more.

use url::{Position, Url};

use super::{Decision, Input, LinkRewriter, Replacement};
use crate::extract::Purpose;
use crate::resolve::{literal_path, split_path_end};
use crate::rewrite::options::Style;
use crate::rewrite::summary::Note;
use crate::shortcuts::Shortcut;

impl LinkRewriter<'_> {
    /// Gives what [`Self::decide`] would, if that takes no more than joining texts.
    #[inline]
    pub fn decide_plainly(&self, input: &Input<'_>, buffer: &mut String) -> Option<Decision> {
        let Some((home, None)) = self.standalone else { return None };
        let applies = self.options.style == Some(Style::Absolute)
            && self.keep.is_empty()
            && self.options.map.is_empty()
            && !input.flags.has_placeholder_in_base
            && takes_style(input.purpose)
            && Shortcut::PlainAbsolutes.is_on();
        if !applies {
            return None;
        }
        let written = input.written;
        let decision = match written.strip_prefix("https://").or(written.strip_prefix("http://")) {
            Some(after_scheme) => already_absolute(after_scheme, home)?,
            // These can be most of a page.
            None if matches!(
                written.as_bytes(),
                [b'd', b'a', b't', b'a', b':', b'a'..=b'z', ..]
            ) =>
            {
                Note::Opaque.into()
            }
            None => joined(split_path_end(written).0, &input.bases[0], buffer)?,
        };
        Shortcut::PlainAbsolutes.fire();
        Some(decision)
    }
}

/// The purposes are listed, so that a new one takes the long way.
fn takes_style(purpose: Purpose) -> bool {
    use Purpose::*;
    matches!(
        purpose,
        Hyperlink | Frame | Stylesheet | Media | Font | Resource | Metadata | Canonical | Published
    )
}

/// A URL always parses if its host is a name in lower case that is neither a number nor Punycode.
fn already_absolute(after_scheme: &str, home: &Url) -> Option<Decision> {
    let is_in_name = |byte: &u8| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-' | b'.');
    let (host, rest) = after_scheme.split_at(after_scheme.bytes().take_while(is_in_name).count());
    let last_label = host.as_bytes().rsplit(|&byte| byte == b'.').next()?;
    let is_plain = matches!(rest.as_bytes(), [] | [b'/' | b'?' | b'#', ..])
        && last_label.first()?.is_ascii_lowercase()
        && !host.as_bytes().windows(2).any(|pair| pair == b"--");
    let is_home = home.port().is_none() && home.host_str() == Some(host);
    is_plain.then(|| Decision::leave((!is_home).then_some(Note::External)))
}

fn joined(path: &str, base: &Url, buffer: &mut String) -> Option<Decision> {
    if !matches!(base.scheme(), "https" | "http") {
        return None;
    }
    let undotted = path.strip_prefix("./").filter(|rest| !rest.starts_with('/')).unwrap_or(path);
    literal_path(base, undotted, buffer)?;
    buffer.insert_str(0, &base[..Position::BeforePath]);
    let replacement = Replacement::Start(path.len(), buffer.as_str().into());
    Some(Decision { replacement: Some(replacement), ..Decision::default() })
}
