//! What must hold for any file of rules, for fuzzing and for seeded tests.

use std::fs;

use tempfile::TempDir;
use url::Url;

use super::answer::Outcome;
use super::model::Server;
use super::rules::RuleFile;
use crate::extract::{Format, Source};
use crate::tree::Tree;

const RULE_FILES: [&str; 6] =
    ["_redirects", "netlify.toml", "vercel.json", "firebase.json", "wrangler.toml", ".htaccess"];
const PAGES: [&str; 4] = ["index.html", "a.html", "a/index.html", "b/a.html"];
const REQUESTS: [&str; 8] = ["", "a", "a/", "a/b/a", "b/a?a=b", "x/%C3%A9", "x//y", "a%2Fb"];

thread_local! {
    static SITE: (TempDir, Tree) = {
        let directory = lay_out(RULE_FILES.iter().chain(&PAGES).map(|&path| (path, "")));
        let tree = Tree::walk(directory.path(), &mut Vec::new()).unwrap();
        (directory, tree)
    };
}

/// A directory that holds these files, each given as its path and its text.
pub(super) fn lay_out<'a>(files: impl IntoIterator<Item = (&'a str, &'a str)>) -> TempDir {
    let directory = TempDir::new().unwrap();
    for (path, text) in files {
        let path = directory.path().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
    directory
}

/// Reads `bytes` as each host's rules and follows some requests. Panics on a fault.
pub(crate) fn redirect_rules(bytes: &[u8]) {
    SITE.with(|(directory, tree)| {
        for name in RULE_FILES {
            fs::write(directory.path().join(name), bytes).unwrap();
        }
        for name in [
            "netlify",
            "cloudflare-pages",
            "gitlab-pages",
            "vercel",
            "cloudflare-workers",
            "firebase",
            "apache",
        ] {
            for base in ["https://example.org/", "https://example.org/b/"] {
                let server = Server::new(
                    tree,
                    base.parse().unwrap(),
                    name.parse().unwrap(),
                    &mut Vec::new(),
                );
                let targets = server.rule_files().iter().flat_map(checked_targets);
                let references = REQUESTS.map(String::from).into_iter().chain(targets.take(32));
                let urls = references.filter_map(|text| server.address().url().join(&text).ok());
                urls.for_each(|url| check_answer(&server, &url));
            }
        }
    });
}

fn checked_targets(file: &RuleFile) -> Vec<String> {
    let text = Source::decode(&file.bytes, Format::Rules).text;
    let document = file.extract(&text);
    for fault in &document.malformed {
        assert!(text.is_char_boundary(fault.offset as usize), "{fault:?} is out of place");
    }
    let longer = format!("{text}\n");
    let reread = file.extract(&longer);
    // One more byte can take a file past GitLab's limit.
    assert!(reread == document || text.len() == 64 << 10, "{reread:?} is not {document:?}");
    let mut end = 0;
    for link in &document.links {
        assert!(end <= link.span.start, "{link:?} overlaps the link before it");
        end = link.span.end;
        let written = &text[link.span.range()];
        assert!(written == link.text || written.contains(['\\', '\n']), "{link:?} is {written:?}");
    }
    document.links.into_iter().map(|link| link.text.into_owned()).collect()
}

fn check_answer(server: &Server<'_>, url: &Url) {
    let answer = server.answer(url);
    if let (Outcome::File(file), Some(end)) = (&answer.outcome, &answer.redirected_to) {
        let again = server.answer(end);
        assert_eq!((again.outcome, again.redirected_to), (Outcome::File(*file), None), "{url}");
    }
}
