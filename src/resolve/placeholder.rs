//! The placeholders that a template engine, a mailer or a script fills in after the build.

use super::reference::split_path_end;
use crate::bytes;

/// What opens a placeholder. The closing mark is not required, since a quote or a space in the
/// placeholder can end the link early.
const OPENERS: [&str; 10] = [
    "{{", // Mustache, Liquid, Jinja, Go and Vue
    "{%", // Liquid and Jinja statements
    "{#", // Jinja comments and Svelte blocks
    "{$", // Smarty
    "${", // JavaScript, FreeMarker and Thymeleaf
    "<%", // ERB, EJS and ASP
    "<?", // PHP
    "*|", // Mailchimp
    "%%", // Salesforce and Marketo
    "[[", // Mailjet and Polymer
];

/// The marks of `{name}` and `%NAME%`. File names hold them too, so they count only around a name.
const NAME_MARKS: [(char, char); 2] = [('{', '}'), ('%', '%')];

/// Whether a reference starts with a placeholder, so that not even its form is known.
///
/// A file can have such a name too, so a link that reaches a file is best taken at its word.
pub(crate) fn starts_with_placeholder(reference: &str) -> bool {
    OPENERS.iter().any(|opener| reference.starts_with(opener))
        || NAME_MARKS.iter().any(|&marks| starts_with_marked_name(reference, marks))
}

/// The offset of the first placeholder that begins before the query and the fragment.
pub(crate) fn find_placeholder(reference: &str) -> Option<usize> {
    let path = split_path_end(reference).0;
    let may_open = |byte| b"{$<*%[".iter().fold(false, |any, &first| any | (byte == first));
    if bytes::all(path.as_bytes(), |byte| !may_open(byte)) {
        return None;
    }
    (0..path.len())
        .find(|&at| may_open(path.as_bytes()[at]) && starts_with_placeholder(&reference[at..]))
}

fn starts_with_marked_name(text: &str, (open, close): (char, char)) -> bool {
    let Some(inside) = text.strip_prefix(open) else { return false };
    let after_name =
        inside.trim_start_matches(|c: char| c.is_ascii_alphabetic() || "_.".contains(c));
    let Some(after) = after_name.strip_prefix(close) else { return false };
    let starts_with_hex = |text: &str| {
        text.as_bytes()
            .first_chunk::<2>()
            .is_some_and(|pair| pair.iter().all(u8::is_ascii_hexdigit))
    };
    let is_percent_encoding = open == '%' && starts_with_hex(inside) && starts_with_hex(after);
    after_name.len() < inside.len() && !is_percent_encoding
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn placeholders_are_told_from_file_names_and_percent_encoding() {
        for (reference, offset) in [
            ("{{ url }}", Some(0)),
            ("*|UNSUB|*", Some(0)),
            ("%%leave%%", Some(0)),
            ("%PUBLIC_URL%/favicon.ico", Some(0)),
            ("{url}", Some(0)),
            ("/u/${id}", Some(3)),
            ("/u/<?= $id ?>", Some(3)),
            ("é/<%= id %>", Some(3)),
            ("/u?id={{ id }}", None),
            ("{3F2504E0-4F89}.png", None),
            ("%EF%BF%BD", None),
            ("%C3%AAtre%20l%C3%A0", None),
            ("100%.html", None),
        ] {
            assert_eq!(find_placeholder(reference), offset, "{reference}");
            assert_eq!(starts_with_placeholder(reference), offset == Some(0), "{reference}");
        }
    }
}
