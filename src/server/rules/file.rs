//! Finding and loading a server's files of rules.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::path::{Path, PathBuf};

use super::dialect::Dialect;
use super::parsed::ParsedRules;
use super::rule::Rule;
use super::set::Rules;
use super::{firebase_json, htaccess, netlify_toml, probe, redirects, vercel_json, wrangler};
use crate::error::Error;
use crate::extract::{Document, Format, Link, Malformed, Source};
use crate::paths::display_path;
use crate::position::Locator;
use crate::resolve::Address;
use crate::server::behaviour::{Behaviour, Redirects};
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
    /// The real path of the site.
    directory: PathBuf,
    /// The names of the directives and keys that were passed over.
    pub(in crate::server) unread: BTreeSet<String>,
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
    FirebaseJson,
    WranglerJson,
    WranglerToml,
    Htaccess,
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
            Redirects::CloudflareWorkers => {
                &[Self::WranglerToml, Self::WranglerJson, Self::Redirects(Dialect::Cloudflare)]
            }
            Redirects::Firebase => &[Self::FirebaseJson],
            Redirects::Apache => &[Self::Htaccess],
        }
    }

    fn usual_names(self) -> &'static [&'static str] {
        match self {
            Self::Redirects(_) => &["_redirects"],
            Self::NetlifyToml => &["netlify.toml"],
            Self::VercelJson => &["vercel.json"],
            Self::FirebaseJson => &["firebase.json"],
            Self::WranglerJson => &["wrangler.json", "wrangler.jsonc"],
            Self::WranglerToml => &["wrangler.toml"],
            Self::Htaccess => &[".htaccess"],
        }
    }

    /// Whether `path` has this kind's extension, and is not named after another host.
    fn suits(self, path: &Path) -> bool {
        const HOSTS: [&str; 4] = ["netlify", "vercel", "firebase", "wrangler"];
        let stem = path.file_stem().unwrap_or_default();
        self.usual_names().iter().map(Path::new).any(|usual| {
            let extensions = usual.extension().zip(path.extension());
            extensions.is_some_and(|(usual, given)| usual.eq_ignore_ascii_case(given))
                && (usual.file_stem() == Some(stem) || HOSTS.iter().all(|&host| host != stem))
        })
    }

    fn read<'a>(self, text: &'a str, directory: &Path) -> Result<ParsedRules<'a>, Malformed> {
        match self {
            Self::Redirects(dialect) => Ok(redirects::read(text, dialect)),
            Self::NetlifyToml => netlify_toml::read(text),
            Self::VercelJson => vercel_json::read(text),
            Self::FirebaseJson => firebase_json::read(text, directory),
            Self::WranglerJson => wrangler::read_json(text),
            Self::WranglerToml => wrangler::read_toml(text),
            Self::Htaccess => htaccess::read(text),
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
            match self.kind.read(text, &self.directory) {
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
    let mut loader = Loader { tree, address, files: Vec::new(), rules: Vec::new(), dialect: None };
    for &kind in Kind::read_by(behaviour.redirects) {
        let given = config_file.filter(|path| kind.suits(path));
        let found =
            given.map(|path| (path.to_owned(), name_from(tree.root(), path))).or_else(|| {
                let mut names = kind.usual_names().iter();
                names.find_map(|&name| {
                    Some((tree.os_path(tree.file(name.as_bytes())?), name.to_owned()))
                })
            });
        if let Some((path, name)) = found {
            errors.extend(loader.add(kind, &path, name, behaviour).err());
        }
    }
    loader.finish(Lookup { tree, address, behaviour })
}

struct Loader<'a> {
    tree: &'a Tree,
    address: &'a Address,
    files: Vec<RuleFile>,
    rules: Vec<Rule>,
    dialect: Option<Dialect>,
}

impl Loader<'_> {
    /// The valid rules of a file that the host refuses are still added, so that the report shows
    /// what will be broken once the file is corrected.
    fn add(
        &mut self,
        kind: Kind,
        path: &Path,
        name: String,
        behaviour: &mut Behaviour,
    ) -> Result<(), Error> {
        let bytes = read_whole(File::open(path), path)?;
        let text = Source::decode(&bytes, Format::Rules).text;
        let error = |fault: Malformed| {
            let line = Locator::new(&text).locate(fault.offset as usize).line;
            Error::Malformed { path: path.to_owned(), line, cause: fault.cause }
        };
        let directory = fs::canonicalize(self.tree.root()).unwrap_or_default();
        let ParsedRules { dialect, rules, settings, document, offsets, unread, refusal } =
            kind.read(&text, &directory).map_err(error)?;
        let refusal = refusal.map(error);
        settings.apply(dialect, self.address, behaviour);
        let first_rule = self.rules.len();
        match first_rule {
            0 => self.rules = rules,
            _ => self.rules.extend(rules),
        }
        self.dialect = Some(dialect);
        let document = detach(document, &text);
        self.files.push(RuleFile {
            file: self.tree.file(name.as_bytes()),
            name,
            bytes,
            kind,
            directory,
            unread,
            first_rule,
            asks_for_fallback: settings.asks_for_fallback || settings.always_falls_back,
            faults: Vec::new(),
            document,
            offsets,
        });
        refusal.map_or(Ok(()), Err)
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

/// The way from `root` to `path`, with `/` between its parts.
fn name_from(root: &Path, path: &Path) -> String {
    let real = |path| fs::canonicalize(path).ok();
    let way = real(path).zip(real(root)).and_then(|(path, root)| pathdiff::diff_paths(path, root));
    let Some(way) = way else { return display_path(path) };
    way.iter().map(|part| part.to_string_lossy()).collect::<Vec<_>>().join("/")
}
