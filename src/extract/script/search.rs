//! The quick search that spares most scripts the parser.
//!
//! It tells keywords from the same words in a library's messages. Without that, the rustc guide takes
//! 2.2 times the instructions.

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
    let (mut may_declare, mut clause_end) = (false, 0);
    for at in KEYWORD_END.find_iter(text.as_bytes()) {
        let (before, after) = (&text[..at], &text[at + "port".len()..]);
        let (before, is_import) = match (before.strip_suffix("im"), before.strip_suffix("ex")) {
            (Some(before), _) => (before, true),
            (_, Some(before)) => (before, false),
            _ => continue,
        };
        if !may_precede_keyword(before) || after.starts_with(char::is_alphanumeric) {
            continue;
        }
        // A keyword within the last clause would be followed by the same ending.
        if !may_declare && at >= clause_end {
            let (clause, rest) = split_clause(after);
            may_declare = may_lead_to_specifier(clause, rest);
            clause_end = text.len() - rest.len();
        }
        let after = skip_space(after);
        let operand = after.strip_prefix('(').map_or(after, skip_space);
        if is_import && (may_be_specifier(operand) || after.starts_with(".meta")) {
            return true;
        }
    }
    may_declare
        && FROM
            .find_iter(text.as_bytes())
            .any(|at| may_be_specifier(skip_space(&text[at + "from".len()..])))
}

/// The word is no keyword in `reimport`, `loader.import`, `"@import"` or `"import`.
fn may_precede_keyword(text: &str) -> bool {
    let joins_word = |it: char| it.is_ascii_alphanumeric() || "_$#@.\"'`".contains(it);
    !text.ends_with(joins_word) || text.ends_with("...")
}

/// Splits off what may be the names of a declaration, as in `a, {b as c} from`.
fn split_clause(text: &str) -> (&str, &str) {
    let ends_clause = |it: char| it.is_ascii_punctuation() && !"{},*_$\\".contains(it);
    text.split_at(text.find(ends_clause).unwrap_or(text.len()))
}

/// Only a comment, a name in quotes or the specifier can interrupt a declaration's names.
fn may_lead_to_specifier(clause: &str, rest: &str) -> bool {
    let clause = clause.trim_end_matches(is_space);
    match rest.as_bytes() {
        [b'"' | b'\'', ..] => ["from", "as", "{", ","].iter().any(|it| clause.ends_with(it)),
        [b'/', b'/' | b'*', ..] => true,
        _ => false,
    }
}

fn skip_space(text: &str) -> &str {
    text.trim_start_matches(is_space)
}

/// JavaScript takes a byte order mark for a space.
fn is_space(character: char) -> bool {
    character.is_whitespace() || character == '\u{feff}'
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

    #[test]
    fn words_that_are_no_keywords_are_passed_over() {
        assert!(!may_have_links(r#"if (a == "@import") fail("No conversion from " + a)"#));
        assert!(!may_have_links(r#"warn("export failed"); "from" in options"#));
        assert!(!may_have_links("loader.import('./a.js'); reimport('./a.js')"));
        for script in [
            "[...import('./a.js')]",
            "`${import('./a.js')}`",
            "import é, { b as $c, _d } from\n'./a.js'",
            "import { 'a-b' as c } from './a.js'",
            "export { a, ',' as b } from './a.js'",
            "export * as 'a' from './a.js'",
            "import a /* ( */ from './a.js'",
            "import \\u{61} from './a.js'",
            "export { a }\nimport b from './a.js'",
            "export { a }; import b from\u{feff}'./a.js'",
        ] {
            assert!(may_have_links(script), "{script}");
        }
    }
}
