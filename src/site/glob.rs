//! Patterns for files and for the targets of links.

use std::cmp::Reverse;
use std::fmt;
use std::str::FromStr;
use std::sync::OnceLock;

use aho_corasick::AhoCorasick;
use globset::GlobBuilder;
use hashbrown::HashMap;
use percent_encoding::percent_decode_str;
use smallvec::SmallVec;
use url::{Position, Url};

use crate::error::Error;
use crate::resolve::Address;

/// A pattern such as `drafts/*`, `*.pdf` or `https://example.org/*`. A `*` also matches `/`.
#[derive(Clone, Debug, serde::Deserialize)]
#[serde(try_from = "String")]
pub struct Glob {
    written: String,
    parsed: globset::Glob,
    /// This is built on first use, since most patterns of a long list are never tried. A set of
    /// one needs no regular expression for the usual shapes.
    matcher: OnceLock<globset::GlobSet>,
}

impl Glob {
    fn is_match(&self, text: &str) -> bool {
        let compile = || globset::GlobSet::new([&self.parsed]).unwrap_or_default();
        self.matcher.get_or_init(compile).is_match(text)
    }

    /// Runs of characters that every match holds: `api` and `.html` for `/api/*.{old,new}.html`.
    fn literals(&self) -> Vec<&str> {
        let pattern = self.parsed.glob();
        // Classes, alternatives and escapes are passed over, with all that lies between them.
        let start = pattern.find(['[', '{', '\\']).unwrap_or(pattern.len());
        let end =
            pattern[start..].rfind([']', '}', '\\']).map_or(pattern.len(), |at| start + at + 1);
        let ends = [&pattern[..start], &pattern[end..]];
        let literals = ends.into_iter().flat_map(|text| text.split(['*', '?']));
        // A `**` can take the slash beside it along, and a source's path has no first slash.
        let trimmed = literals.map(|literal| literal.trim_matches('/'));
        trimmed.filter(|literal| !literal.is_empty()).collect()
    }

    /// Whether it matches this tree path, or a directory above it.
    fn covers(&self, path: &str) -> bool {
        let directories = path.match_indices('/').flat_map(|(at, _)| [&path[..at], &path[..=at]]);
        directories.chain([path]).any(|path| self.is_match(path))
    }

    /// Whether it matches a tree path, with or without a fragment.
    pub(crate) fn matches_file(&self, path: &str, fragment: Option<&str>) -> bool {
        let mut spellings = fragment
            .into_iter()
            .flat_map(|it| [it.into(), percent_decode_str(it).decode_utf8_lossy()]);
        self.covers(path) || spellings.any(|fragment| self.is_match(&format!("{path}#{fragment}")))
    }

    /// Whether it matches a source file, whose path it may write from `/`.
    pub(crate) fn matches_source(&self, path: &str) -> bool {
        self.covers(path) || self.written.starts_with('/') && self.covers(&format!("/{path}"))
    }

    /// Whether it matches a link as it is written, by its URL, or by its path in the tree, in
    /// each case with or without its fragment.
    pub(crate) fn matches_link(&self, written: &str, url: Option<&Url>, address: &Address) -> bool {
        let is_match = |text: &str| self.is_match(text);
        let Some(url) = url else { return is_match(written) };
        let whole = |from| {
            [Position::AfterPath, Position::AfterQuery, Position::AfterFragment]
                .map(|to| &url[from..to])
        };
        let in_tree = |path: &str| {
            let path = percent_decode_str(path.trim_start_matches('/')).decode_utf8_lossy();
            self.matches_file(&path, url.fragment())
        };
        is_match(written)
            || Address::names_origin(url) && whole(Position::BeforeScheme).into_iter().any(is_match)
            || address.shares_host(url) && whole(Position::BeforePath).into_iter().any(is_match)
            || address.path_in_tree(url).is_some_and(in_tree)
    }
}

/// Many patterns, matched together. Each is known by its position in the list that was given.
///
/// One search for a literal part of every pattern picks the few that are worth trying. A
/// `globset::GlobSet` would compile all patterns first, and try each `a/*/b.html` in turn.
pub(crate) struct GlobSet<'g> {
    globs: Vec<&'g Glob>,
    literals: Option<AhoCorasick>,
    /// For each of the literals, the patterns that cannot match without it.
    by_literal: Vec<Vec<usize>>,
    always_tried: Vec<usize>,
}

impl<'g> GlobSet<'g> {
    pub fn new(globs: impl IntoIterator<Item = &'g Glob>) -> Self {
        let globs: Vec<_> = globs.into_iter().collect();
        let mut uses = HashMap::<&str, usize>::new();
        for literal in globs.iter().flat_map(|glob| glob.literals()) {
            *uses.entry(literal).or_default() += 1;
        }
        let mut by_literal = HashMap::<&str, Vec<usize>>::new();
        let mut always_tried = Vec::new();
        for (number, glob) in globs.iter().enumerate() {
            let rarity = |literal: &&str| (uses[literal], Reverse(literal.len()));
            match glob.literals().into_iter().min_by_key(rarity) {
                Some(literal) => by_literal.entry(literal).or_default().push(number),
                None => always_tried.push(number),
            }
        }
        let (literals, by_literal): (Vec<_>, Vec<_>) = by_literal.into_iter().unzip();
        let literals = if literals.is_empty() { None } else { AhoCorasick::new(literals).ok() };
        if literals.is_none() {
            always_tried = (0..globs.len()).collect();
        }
        Self { globs, literals, by_literal, always_tried }
    }

    pub fn is_empty(&self) -> bool {
        self.globs.is_empty()
    }

    /// The patterns that [match a source file](Glob::matches_source).
    pub fn matching_source(&self, path: &str) -> impl Iterator<Item = usize> {
        let mut candidates = Candidates::from_slice(&self.always_tried);
        self.search(path, &mut candidates);
        self.matching(candidates, move |glob| glob.matches_source(path))
    }

    /// The patterns that [match a file](Glob::matches_file).
    pub fn matching_file(&self, path: &str, fragment: Option<&str>) -> impl Iterator<Item = usize> {
        let mut candidates = Candidates::from_slice(&self.always_tried);
        self.search_file(path, fragment, &mut candidates);
        self.matching(candidates, move |glob| glob.matches_file(path, fragment))
    }

    /// The patterns that [match a link](Glob::matches_link).
    pub fn matching_link(
        &self,
        written: &str,
        url: Option<&Url>,
        address: &Address,
    ) -> impl Iterator<Item = usize> {
        let mut candidates = Candidates::from_slice(&self.always_tried);
        self.search(written, &mut candidates);
        if let Some(url) = url
            && self.literals.is_some()
        {
            self.search(url.as_str(), &mut candidates);
            // Otherwise the URL holds all that the file's path and the fragment do.
            if url.query().is_some() || url.as_str().contains('%') {
                let path = percent_decode_str(url.path()).decode_utf8_lossy();
                self.search_file(&path, url.fragment(), &mut candidates);
            }
        }
        self.matching(candidates, move |glob| glob.matches_link(written, url, address))
    }

    fn search_file(&self, path: &str, fragment: Option<&str>, candidates: &mut Candidates) {
        let Some(fragment) = fragment else { return self.search(path, candidates) };
        self.search(&format!("{path}#{fragment}"), candidates);
        if fragment.contains('%') {
            let decoded = percent_decode_str(fragment).decode_utf8_lossy();
            self.search(&format!("{path}#{decoded}"), candidates);
        }
    }

    fn search(&self, text: &str, candidates: &mut Candidates) {
        for found in self.literals.iter().flat_map(|literals| literals.find_overlapping_iter(text))
        {
            candidates.extend_from_slice(&self.by_literal[found.pattern()]);
        }
    }

    fn matching(
        &self,
        mut candidates: Candidates,
        is_match: impl Fn(&Glob) -> bool,
    ) -> impl Iterator<Item = usize> {
        candidates.sort_unstable();
        candidates.dedup();
        candidates.into_iter().filter(move |&number| is_match(self.globs[number]))
    }
}

type Candidates = SmallVec<[usize; 8]>;

impl FromStr for Glob {
    type Err = Error;

    fn from_str(written: &str) -> Result<Self, Error> {
        let pattern = written.strip_prefix("./").unwrap_or(written);
        match GlobBuilder::new(pattern).backslash_escape(true).build() {
            Ok(parsed) => {
                Ok(Self { written: written.to_owned(), parsed, matcher: OnceLock::new() })
            }
            Err(cause) => {
                Err(Error::Glob { glob: written.to_owned(), cause: cause.kind().to_string() })
            }
        }
    }
}

impl TryFrom<String> for Glob {
    type Error = Error;

    fn try_from(written: String) -> Result<Self, Error> {
        written.parse()
    }
}

impl fmt::Display for Glob {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.written)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_set_matches_just_what_its_patterns_do() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut join = |pieces: &str| -> String {
            let pieces: Vec<_> = pieces.split(' ').collect();
            (0..random.usize(1..5)).map(|_| pieces[random.usize(..pieces.len())]).collect()
        };
        let syntax =
            r"a b é / / # . * * ** ? [ab] []a] [{] {a,b/} {a,{b,é}} \* \[ \\ \a ] , %C3 //a.";
        let globs: Vec<Glob> = (0..400).filter_map(|_| join(syntax).parse().ok()).collect();
        let set = GlobSet::new(&globs);
        let address: Address = "https://a.example/a/".parse().unwrap();
        let mut matches = 0;
        for _ in 0..200 {
            let text = join("a b a b é / / # ? . * [ ] , %C3%A9");
            let url = address.url().join(&text).ok();
            let each = |is_match: &dyn Fn(&Glob) -> bool| -> Vec<_> {
                (0..globs.len()).filter(|&number| is_match(&globs[number])).collect()
            };
            let links: Vec<_> = set.matching_link(&text, url.as_ref(), &address).collect();
            assert_eq!(
                links,
                each(&|glob| glob.matches_link(&text, url.as_ref(), &address)),
                "{text}"
            );
            let sources: Vec<_> = set.matching_source(&text).collect();
            assert_eq!(sources, each(&|glob| glob.matches_source(&text)), "{text}");
            let files: Vec<_> = set.matching_file(&text, Some("%C3%A9")).collect();
            assert_eq!(files, each(&|glob| glob.matches_file(&text, Some("%C3%A9"))), "{text}");
            matches += links.iter().filter(|number| !set.always_tried.contains(number)).count();
        }
        assert!(matches > 500, "{matches}");
    }

    #[test]
    fn a_pattern_that_cannot_match_is_never_compiled() {
        let globs: Vec<Glob> =
            (0..50).map(|n| format!("reference/*/p{n}.html").parse().unwrap()).collect();
        let matching: Vec<_> =
            GlobSet::new(&globs).matching_source("reference/a/p7.html").collect();
        assert_eq!(matching, [7]);
        assert_eq!(globs.iter().filter(|glob| glob.matcher.get().is_some()).count(), 1);
    }

    #[test]
    fn a_link_matches_by_tree_path_or_url_with_or_without_its_fragment() {
        let address = "https://a.example/docs/".parse().unwrap();
        let url = "https://a.example/docs/api/caf%C3%A9.html?v=1#x".parse().unwrap();
        let matches =
            |glob: &str| glob.parse::<Glob>().unwrap().matches_link("é", Some(&url), &address);
        for glob in [
            "api",
            "./api/",
            "*.html",
            "api/café.html#x",
            "/docs/api/*",
            "https://a.example/*.html",
        ] {
            assert!(matches(glob), "{glob}");
        }
        for glob in ["ap", "docs/*", "*.html#y", "https://b.example/*"] {
            assert!(!matches(glob), "{glob}");
        }
    }
}
