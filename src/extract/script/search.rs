//! The quick search that spares most scripts the parser.

use std::sync::LazyLock;

use memchr::memmem::Finder;

/// Every webpack runtime that loads chunks has this in its error message.
static CHUNK_LOADER: LazyLock<Finder> = LazyLock::new(|| Finder::new("Loading chunk "));
/// One search finds both `import` and `export`.
static KEYWORD_END: LazyLock<Finder> = LazyLock::new(|| Finder::new("port"));
static FROM: LazyLock<Finder> = LazyLock::new(|| Finder::new("from"));

pub(super) fn may_have_links(text: &str) -> bool {
    may_import(text) || has_webpack_loader(text)
}

pub(super) fn has_webpack_loader(text: &str) -> bool {
    CHUNK_LOADER.find(text.as_bytes()).is_some()
}

fn may_import(text: &str) -> bool {
    let mut may_declare = false;
    for at in KEYWORD_END.find_iter(text.as_bytes()) {
        let (before, after) = (&text[..at], &text[at + "port".len()..]);
        let is_import = before.ends_with("im");
        if !is_import && !before.ends_with("ex") || after.starts_with(char::is_alphanumeric) {
            continue;
        }
        may_declare = true;
        let after = after.trim_start();
        let operand = after.strip_prefix('(').map_or(after, str::trim_start);
        if is_import && (may_be_specifier(operand) || after.starts_with(".meta")) {
            return true;
        }
    }
    may_declare
        && FROM
            .find_iter(text.as_bytes())
            .any(|at| may_be_specifier(text[at + "from".len()..].trim_start()))
}

/// Whether a text starts with a specifier, or with a comment that may hide one. In `"import": [1]`,
/// as a search index has it, the quote only ends a string.
fn may_be_specifier(text: &str) -> bool {
    match text.as_bytes() {
        [b'"' | b'\'' | b'`', b',' | b':' | b']' | b'}', ..] => false,
        [b'"' | b'\'' | b'`', ..] | [b'/', b'/' | b'*', ..] => true,
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use super::may_have_links;

    #[test]
    fn the_words_of_a_search_index_are_no_imports() {
        assert!(!may_have_links(
            r#"set({"import": [1], "from": 2, "names": ["c/import", "import/export"]})"#
        ));
        for script in ["import'./a.js'", "import(/* c */ `./a.js`)", "export*from\"./a.js\""] {
            assert!(may_have_links(script), "{script}");
        }
    }
}
