//! The promise, on seeded trees, addresses, servers and styles.

use std::collections::BTreeSet;
use std::path::Path;

use fastrand::Rng;
use linkshift::{
    CheckOptions, Finding, Form, Note, Output, RewriteOptions, Rule, Severity, SiteOptions, Style,
};

use crate::common::{SERVERS, Scratch};
use crate::contents_of;

/// Windows allows no `:` in a name.
const LIKE_A_SCHEME: &str = if cfg!(windows) { "x-y.html" } else { "x:y.html" };
const PAGES: [&str; 8] = [
    "index.html",
    "a.html",
    "404.html",
    "d/index.html",
    "d/b.html",
    "d/e/é f.html",
    "d/e/index.html",
    LIKE_A_SCHEME,
];
const TARGETS: [&str; 15] = [
    "",
    "a.html",
    "a",
    "A.html",
    "d",
    "d/",
    "d/index.html",
    "d/b.html",
    "d//b.html",
    "d/e/é%20f.html",
    "d/e",
    LIKE_A_SCHEME,
    "d/s.css",
    "d/i.png",
    "gone/",
];
const ORIGINS: [&str; 3] = ["https://a.example", "http://a.example:8080", "https://b.example"];
const PREFIXES: [&str; 5] = ["/", "/p/", "/p/q/", "/d/", "/a,b(c)/"];
/// Every link stands between two `"`, and nothing else in a document does.
const PLACES: [&str; 7] = [
    "<a href=\"@\">text</a>",
    "<A  HREF = \"@\"><!-- <a href=/a.html> -->",
    "<img src=\"@\">\r\n",
    "<img srcset=\"@\">",
    "<style>p{b:url(\"@\")}</style>",
    "<form method=post action=\"@\"></form>",
    "<link rel=alternate hreflang=de href=\"@\">",
];
const STYLES: [Option<Style>; 4] =
    [None, Some(Style::Absolute), Some(Style::RootRelative), Some(Style::Relative)];

fn pick<T: Copy>(random: &mut Rng, choices: &[T]) -> T {
    choices[random.usize(..choices.len())]
}

/// A reference in any form, mostly to something in the tree, from the file at `path`.
fn reference(random: &mut Rng, [origin, prefix]: [&str; 2], path: &str) -> String {
    let (target, up) = (pick(random, &TARGETS), "../".repeat(path.matches('/').count()));
    let start = match random.u8(..12) {
        0..=2 => format!("./{up}{target}"),
        3 | 4 => format!("{prefix}{target}"),
        5 | 6 => format!("{origin}{prefix}{target}"),
        7 => format!("{}{prefix}{target}", origin.split_once(':').unwrap().1),
        8 => format!("{up}../../../.{prefix}{target}"),
        9 => format!("{up}../elsewhere/{target}"),
        _ => {
            pick(random, &["", "b.html", "/elsewhere", "mailto:s@a.example", "https://c.example/"])
                .into()
        }
    };
    start + pick(random, &["", "", "", "?q=é", "#top", "?#"])
}

fn tree(random: &mut Rng, home: [&str; 2]) -> Scratch {
    let scratch = Scratch::with(&[("d/i.png", "image")]);
    for path in PAGES {
        let base = (random.u8(..6) == 0).then_some("<base href=\"@\">");
        let places: Vec<_> =
            (0..random.usize(..6)).map(|_| pick(random, &PLACES)).chain(base).collect();
        let filled = places.iter().map(|place| place.replace('@', &reference(random, home, path)));
        scratch.write(&format!("site/{path}"), filled.collect::<String>());
    }
    scratch
        .write("site/d/s.css", format!("p{{b:url(\"{}\")}}", reference(random, home, "d/s.css")));
    scratch
}

/// Whether mixed content or a missed prefix is an error depends on the address, not on the text.
/// And `..` means something else in a page that is opened with a doubled slash.
fn is_error(finding: &Finding) -> bool {
    finding.severity() == Severity::Error
        && ![Rule::MixedContent, Rule::MissingPrefix].contains(&finding.rule())
        && !finding.message().contains("/d//b")
}

/// A link that may not work, or that leaves the tree when its page is opened at a further URL.
fn is_in_doubt(finding: &Finding) -> bool {
    finding.rule() != Rule::PinnedOrigin
        && (finding.rule() != Rule::OutsideTree || finding.message().contains("opens this page"))
}

/// Findings as a file and the number of a link there, which a rewrite does not change.
fn places(
    dir: &Path,
    site: &SiteOptions,
    is_wanted: fn(&Finding) -> bool,
) -> BTreeSet<(String, usize)> {
    let links = linkshift::list(dir, site).unwrap().links;
    let report =
        linkshift::check(dir, &CheckOptions { site: site.clone(), ..Default::default() }).unwrap();
    let errors = report.findings.iter().filter(|finding| is_wanted(finding));
    let placed = errors.map(|error| {
        let of_file = links.iter().filter(|link| &*link.file == error.file());
        let number = of_file
            .take_while(|link| (link.line, link.column) < (error.line(), error.column()))
            .count();
        (error.file().to_owned(), number)
    });
    placed.collect()
}

/// Where a URL is once the tree has moved.
pub fn carried(url: &str, from: &str, to: &str) -> String {
    let top = |address: &str| address.trim_end_matches('/').to_owned();
    match url.strip_prefix(&top(from)) {
        Some(rest) if rest.is_empty() || rest.starts_with(['/', '?', '#']) => {
            url::Url::parse(&(top(to) + rest)).unwrap().into()
        }
        _ => url.to_owned(),
    }
}

/// Rewrites the tree of one seed, checks the promise, and returns how many links changed.
fn try_seed(seed: u64, changes_server: bool) -> usize {
    let random = &mut Rng::with_seed(seed);
    let home = [pick(random, &ORIGINS), pick(random, &PREFIXES)];
    let (scratch, from) = (tree(random, home), home.concat());
    let to = if random.u8(..4) == 0 {
        from.clone()
    } else {
        [pick(random, &ORIGINS), pick(random, &PREFIXES)].concat()
    };
    // On CloudFront a move alone changes the URL of the home page, as a change of server does.
    let servers = SERVERS.into_iter().filter(|&name| changes_server || name != "s3-cloudfront");
    let old_server = pick(random, &servers.collect::<Vec<_>>());
    let new_server = if changes_server { pick(random, &SERVERS) } else { old_server };
    let style = pick(random, &STYLES);
    let [old_site, new_site] =
        [(&from, old_server), (&to, new_server)].map(|(address, server)| SiteOptions {
            base_url: Some(address.parse().unwrap()),
            server: server.parse().unwrap(),
            ..Default::default()
        });
    let options = RewriteOptions {
        site: old_site.clone(),
        style,
        move_to: new_site.base_url.clone(),
        move_to_server: Some(new_site.server.clone()),
        ..Default::default()
    };
    let (dir, out) = (scratch.path("site"), scratch.path("out"));
    let summary = linkshift::rewrite(&dir, &options, Output::Copy(&out)).unwrap();
    let (old, new) = (contents_of(&dir), contents_of(&out));
    let case = format!(
        "seed {seed}: {old_server} {from} to {new_server} {to}, {style:?}\n{old:#?}\n{new:#?}"
    );
    assert!(!summary.counts.contains_key(&Note::CannotBeKept), "{summary}{case}");

    assert!(old.keys().eq(new.keys()), "{case}");
    for (old, new) in old.values().zip(new.values()) {
        let [old, new] = [old, new].map(|text| text.split(|&byte| byte == b'"').step_by(2));
        assert!(old.eq(new), "{case}");
    }
    if !changes_server {
        let [old, new] = [(&dir, &old_site), (&out, &new_site)]
            .map(|(dir, site)| linkshift::list(dir, site).unwrap().links);
        assert_eq!(old.len(), new.len(), "{case}");
        for (old, new) in old.iter().zip(&new) {
            let is_left = old.resolved.form() == Form::SchemeRelative
                && old.scope == Some(linkshift::Scope::External);
            if let (Ok(url), false) = (old.resolved.url(), is_left) {
                assert_eq!(new.resolved.url(), Ok(&*carried(url, &from, &to)), "{old:?} {case}");
            }
        }
    }
    let mut diff = Vec::new();
    let again = RewriteOptions { site: new_site.clone(), ..options };
    linkshift::rewrite(&out, &again, Output::Diff(&mut diff)).unwrap();
    assert_eq!(String::from_utf8_lossy(&diff), "", "{case}");

    // A tree that grows to cover its old neighbours answers for links that were never its own.
    if from == to || !from.starts_with(&to) {
        let new_errors = &places(&out, &new_site, is_error) - &places(&dir, &old_site, is_in_doubt);
        assert!(new_errors.is_empty(), "{new_errors:?} {case}");
    }
    summary.links_changed
}

#[test]
fn every_link_resolves_as_before() {
    assert!((0..250).map(|seed| try_seed(seed, false)).sum::<usize>() > 1500);
}

#[test]
fn a_change_of_server_breaks_no_link() {
    assert!((1000..1250).map(|seed| try_seed(seed, true)).sum::<usize>() > 1500);
}
