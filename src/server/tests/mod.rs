mod config_files;
mod error_pages;
mod hosts;
mod htaccess;
mod profiles;
mod real_servers;
mod redirects;

use tempfile::TempDir;
use url::{Position, Url};

use super::invariants::lay_out;
use super::{MissReason, Outcome, Profile, Server};
use crate::extract::{Format, Source};
use crate::position::Locator;
use crate::resolve::Address;
use crate::tree::Tree;

const ROOT: &str = "https://example.org/";

fn address(base: &str) -> Address {
    if base.starts_with("file:") { Address::disk() } else { base.parse().unwrap() }
}

struct Site {
    directory: TempDir,
    tree: Tree,
}

impl Site {
    /// `empty` names files with nothing in them, with `,` between.
    fn new(empty: &str, files: &[(&str, &str)]) -> Self {
        let empty = empty.split(',').map(str::trim).filter(|path| !path.is_empty());
        Self::of(lay_out(empty.map(|path| (path, "")).chain(files.iter().copied())))
    }

    fn of(directory: TempDir) -> Self {
        Self { tree: Tree::walk(directory.path(), &mut Vec::new()).unwrap(), directory }
    }

    fn on(&self, name: &str) -> Server<'_> {
        self.at(ROOT, name.parse().unwrap())
    }

    fn at(&self, base: &str, profile: Profile) -> Server<'_> {
        let mut errors = Vec::new();
        let server = Server::new(&self.tree, address(base), profile, &mut errors);
        assert!(errors.is_empty(), "{errors:?}");
        server
    }
}

impl Server<'_> {
    fn link(&self, reference: &str) -> Url {
        self.address.url().join(reference).unwrap()
    }

    /// The answer in a few words: any redirect, the outcome, and `?` if it is unverified.
    fn ask(&self, reference: &str) -> String {
        let answer = self.answer(&self.link(reference));
        let outcome = match answer.outcome {
            Outcome::File(file) => self.tree.name(file).into_owned(),
            Outcome::Fallback(file) => format!("fallback {}", self.tree.name(file)),
            Outcome::Elsewhere => "elsewhere".to_owned(),
            Outcome::Loop => return "loop".to_owned(),
            Outcome::Missing(miss) => match miss.reason {
                MissReason::NoFile => "404".to_owned(),
                MissReason::NoIndex => "no index".to_owned(),
                MissReason::DanglingSymlink => "dangling".to_owned(),
                MissReason::Unpublished(_) => "unpublished".to_owned(),
                MissReason::OtherCase(path) => format!("case {}", String::from_utf8_lossy(&path)),
            },
        };
        let redirect = answer.redirected_to.map(|url| match self.address.shares_host(&url) {
            true => format!("{} > ", &url[Position::BeforePath..]),
            false => format!("{url} > "),
        });
        format!(
            "{}{outcome}{}",
            redirect.unwrap_or_default(),
            answer.unverified.map_or("", |_| " ?")
        )
    }

    #[track_caller]
    fn assert(&self, expected: &[(&str, &str)]) {
        for (reference, answer) in expected {
            assert_eq!(self.ask(reference), *answer, "{reference} on {}", self.profile.name());
        }
    }

    /// The targets in the last file of rules, as written, and the lines that it has warnings on.
    fn targets_and_warnings(&self) -> (Vec<String>, Vec<u32>) {
        let file = self.rule_files().last().unwrap();
        let text = Source::decode(&file.bytes, Format::Rules).text;
        let document = file.extract(&text);
        let mut locator = Locator::new(&text);
        let targets = document.links.iter().map(|link| text[link.span.range()].to_owned());
        let lines =
            document.malformed.iter().map(|fault| locator.locate(fault.offset as usize).line);
        (targets.collect(), lines.collect())
    }
}

#[test]
fn threads_can_share_a_server() {
    let site = Site::new("a.html", &[("_redirects", "/b /a.html")]);
    let server = site.on("plain");
    let answer = std::thread::scope(|scope| scope.spawn(|| server.ask("/b")).join().unwrap());
    assert_eq!(answer, "/a.html > a.html");
}
