//! Finding and loading a server's files of rules.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use super::dialect::Dialect;
use super::parsed::{ParsedRules, Settings};
use super::rule::Rule;
use super::set::Rules;
use super::{netlify_toml, probe, redirects, vercel_json};
use crate::error::Error;
use crate::extract::{Document, Format, Link, Malformed, Source};
use crate::position::Locator;
use crate::resolve::Address;
use crate::server::behaviour::{Behaviour, Redirects, StripHtml, TrailingSlash, names};
use crate::server::lookup::Lookup;
use crate::tree::{FileId, Tree, read_whole};

/// A file of redirect rules that a server reads.
pub(crate) struct RuleFile {
    /// What findings call it: its path from the top of the tree.
    pub name: String,
    /// The file in the tree, or `None` if it lies outside the tree.
    pub file: Option<FileId>,
    pub bytes: Vec<u8>,
    kind: Kind,
    /// The number of its first rule among the server's.
    pub(in crate::server) first_rule: usize,
    pub(in crate::server) asks_for_fallback: bool,
    /// The rules that lead nowhere, by their number in this file, which rewriting keeps.
    faults: Vec<(usize, String)>,
    /// What was read from `bytes`, so that they are parsed once. A link's text is left empty
    /// where it is just what its span holds.
    document: Document<'static>,
    /// Where each rule's target is written in `bytes`.
    offsets: Vec<u32>,
}

#[derive(Clone, Copy)]
enum Kind {
    Redirects(Dialect),
    NetlifyToml,
    VercelJson,
}

impl Kind {
    fn read_by(redirects: Redirects) -> &'static [Self] {
        match redirects {
            Redirects::None => &[],
            Redirects::Plain => &[Self::Redirects(Dialect::Netlify)],
            Redirects::Netlify => &[Self::Redirects(Dialect::Netlify), Self::NetlifyToml],
            Redirects::CloudflarePages => &[Self::Redirects(Dialect::Cloudflare)],
            Redirects::GitlabPages => &[Self::Redirects(Dialect::Gitlab)],
            Redirects::Vercel => &[Self::VercelJson],
        }
    }

    fn usual_name(self) -> &'static str {
        match self {
            Self::Redirects(_) => "_redirects",
            Self::NetlifyToml => "netlify.toml",
            Self::VercelJson => "vercel.json",
        }
    }

    fn suits(self, path: &Path) -> bool {
        let extensions = Path::new(self.usual_name()).extension().zip(path.extension());
        extensions.is_some_and(|(usual, given)| usual.eq_ignore_ascii_case(given))
    }

    fn read(self, text: &str) -> Result<ParsedRules<'_>, Malformed> {
        match self {
            Self::Redirects(dialect) => Ok(redirects::read(text, dialect)),
            Self::NetlifyToml => netlify_toml::read(text),
            Self::VercelJson => vercel_json::read(text),
        }
    }
}

impl RuleFile {
    /// The rule targets in `text`, which is this file's or a rewritten form of it, as links, and
    /// the rules that the host drops or that cannot be judged offline, as `malformed`.
    pub fn extract<'a>(&self, text: &'a str) -> Document<'a> {
        let (mut document, offsets) = if Source::decode(&self.bytes, Format::Rules).text == text {
            let links = self.document.links.iter().map(|link| match link.text.is_empty() {
                true => Link { text: text[link.span.range()].into(), ..*link },
                false => link.clone(),
            });
            let malformed = self.document.malformed.clone();
            (
                Document { links: links.collect(), malformed, ..Document::default() },
                self.offsets.clone(),
            )
        } else {
            match self.kind.read(text) {
                Ok(parsed) => (parsed.document, parsed.offsets),
                Err(fault) => return Document { malformed: vec![fault], ..Document::default() },
            }
        };
        document.malformed.extend(self.faults.iter().filter_map(|(number, cause)| {
            Some(Malformed { offset: *offsets.get(*number)?, cause: cause.clone() })
        }));
        document.links.sort_by_key(|link| link.span.start);
        document.malformed.sort_by_key(|fault| fault.offset);
        document
    }
}

/// Whether a server with this behaviour reads a configuration file at `path`.
pub(in crate::server) fn reads(behaviour: &Behaviour, path: &Path) -> bool {
    Kind::read_by(behaviour.redirects).iter().any(|kind| kind.suits(path))
}

/// Reads the files that `behaviour` asks for, and changes it as they say.
pub(in crate::server) fn load(
    tree: &Tree,
    address: &Address,
    config_file: Option<&Path>,
    behaviour: &mut Behaviour,
    errors: &mut Vec<Error>,
) -> (Vec<RuleFile>, Option<Rules>) {
    let mut loader = Loader::default();
    for &kind in Kind::read_by(behaviour.redirects) {
        let (path, name) = match config_file.filter(|path| kind.suits(path)) {
            Some(path) => (path.to_owned(), name_from(tree.root(), path)),
            None => match tree.file(kind.usual_name().as_bytes()) {
                Some(file) => (tree.os_path(file), kind.usual_name().to_owned()),
                None => continue,
            },
        };
        let file = tree.file(name.as_bytes());
        let added = read_whole(File::open(&path), &path)
            .and_then(|bytes| loader.add(kind, path, name, file, bytes, behaviour));
        errors.extend(added.err());
    }
    loader.finish(Lookup { tree, address, behaviour })
}

#[derive(Default)]
struct Loader {
    files: Vec<RuleFile>,
    rules: Vec<Rule>,
    dialect: Option<Dialect>,
}

impl Loader {
    fn add(
        &mut self,
        kind: Kind,
        path: PathBuf,
        name: String,
        file: Option<FileId>,
        bytes: Vec<u8>,
        behaviour: &mut Behaviour,
    ) -> Result<(), Error> {
        let text = Source::decode(&bytes, Format::Rules).text;
        let ParsedRules { dialect, rules, settings, document, offsets } =
            kind.read(&text).map_err(|fault| {
                let line = Locator::new(&text).locate(fault.offset as usize).line;
                Error::Malformed { path, line, cause: fault.cause }
            })?;
        apply(settings, behaviour);
        let first_rule = self.rules.len();
        match first_rule {
            0 => self.rules = rules,
            _ => self.rules.extend(rules),
        }
        self.dialect = Some(dialect);
        let Settings { asks_for_fallback, .. } = settings;
        let document = detach(document, &text);
        let faults = Vec::new();
        self.files.push(RuleFile {
            name,
            file,
            bytes,
            kind,
            first_rule,
            asks_for_fallback,
            faults,
            document,
            offsets,
        });
        Ok(())
    }

    fn finish(mut self, lookup: Lookup<'_>) -> (Vec<RuleFile>, Option<Rules>) {
        let Some(dialect) = self.dialect.filter(|_| !self.rules.is_empty()) else {
            return (self.files, None);
        };
        let rules = Rules::new(self.rules, dialect, lookup.address);
        for (number, cause) in probe::faults(&rules, lookup) {
            if let Some(file) = self.files.iter_mut().rfind(|file| file.first_rule <= number) {
                file.faults.push((number - file.first_rule, cause));
            }
        }
        (self.files, Some(rules))
    }
}

fn detach(document: Document<'_>, text: &str) -> Document<'static> {
    let links = document.links.into_iter().map(|link| {
        let is_verbatim = link.text == text[link.span.range()];
        Link { text: if is_verbatim { "".into() } else { link.text.into_owned().into() }, ..link }
    });
    Document { links: links.collect(), malformed: document.malformed, ..Document::default() }
}

fn apply(settings: Settings, behaviour: &mut Behaviour) {
    if settings.clean_urls {
        behaviour.strip_html = StripHtml::Always;
        behaviour.extensions = names(&[".html"]);
    }
    if let Some(is_wanted) = settings.trailing_slash {
        behaviour.trailing_slash =
            if is_wanted { TrailingSlash::Add } else { TrailingSlash::Remove };
    }
}

/// The way from `root` to `path`, with `/` between its parts.
fn name_from(root: &Path, path: &Path) -> String {
    let real = |path| fs::canonicalize(path).ok();
    let way = real(path).zip(real(root)).and_then(|(path, root)| pathdiff::diff_paths(path, root));
    let Some(way) = way else { return path.display().to_string() };
    way.iter().map(|part| part.to_string_lossy()).collect::<Vec<_>>().join("/")
}
