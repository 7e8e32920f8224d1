//! If a rewrite or a fix succeeds, a check of the result finds no new error.
//!
//! The sites are seeded, and have redirect rules, redirect pages, error pages and symbolic links.
//! `LINKSHIFT_SEEDS=20000` runs more of them.

use std::path::Path;

use fastrand::Rng;
use linkshift::{
    CheckOptions, Error, Finding, Output, RewriteOptions, Rule, Severity, SiteOptions, Style,
};
use url::Url;

use crate::common::{SERVERS, Scratch};
use crate::contents_of;

const PAGES: [&str; 10] = [
    "index.html",
    "a.html",
    "404.html",
    "50x.html",
    "d.html",
    "d/index.html",
    "d/b.html",
    "d/404.html",
    "d/e/é f.html",
    "d/e/index.html",
];
const TARGETS: [&str; 25] = [
    "",
    "a.html",
    "a",
    "a/",
    "A.html",
    "d",
    "d/",
    "d.html",
    "d/index.html",
    "d/b.html",
    "d/b",
    "D/B.html",
    "d/e/é%20f.html",
    "d/e",
    "d/e/",
    "d/s.css",
    "d/i.png",
    "gone/",
    "old",
    "latest/",
    "latest/b.html",
    "latest/e/",
    "app/x/y",
    "l/b.html",
    "l.html",
];
const PLACES: [&str; 9] = [
    "<a href=\"@\"></a>",
    "<a href=\"@\"></a>",
    "<a href=\"@\"></a>",
    "<img src=\"@\">",
    "<iframe src=\"@\"></iframe>",
    "<link rel=stylesheet href=\"@\">",
    "<link rel=alternate hreflang=de href=\"@\">",
    "<form action=\"@\"></form>",
    "<style>p{--b:url(\"@\")}</style>",
];
/// Each is a source, a target and a status, with `@` for the prefix.
const RULES: [[&str; 3]; 8] = [
    ["@old", "@d/", "301"],
    ["@old", "@d/b.html#x", "302"],
    ["@old", "https://c.example/", "301"],
    ["@old", "@d/b.html", "200"],
    ["@latest/*", "@d/:splat", "200"],
    ["@latest/*", "@d/:splat", "301"],
    ["@app/*", "@a.html", "200"],
    ["@*", "@index.html", "200"],
];
#[cfg(unix)]
const SYMLINKS: [(&str, &str); 3] =
    [("l", "d"), ("l.html", "d/b.html"), ("d/up.html", "../a.html")];
const ORIGINS: [&str; 3] = ["https://a.example", "http://a.example:8080", "https://b.example"];
const PREFIXES: [&str; 5] = ["/", "/", "/p/", "/p/q/", "/d/"];
const STYLES: [Option<Style>; 4] =
    [None, Some(Style::Absolute), Some(Style::RootRelative), Some(Style::Relative)];

fn pick<T: Copy>(random: &mut Rng, choices: &[T]) -> T {
    choices[random.usize(..choices.len())]
}

/// A reference in any form, mostly to something in the site, from the file at `path`.
fn reference(random: &mut Rng, [origin, prefix]: [&str; 2], path: &str) -> String {
    let target = pick(random, &TARGETS);
    let up = "../".repeat(path.matches('/').count());
    let start = match random.u8(..12) {
        0..=2 => format!("./{up}{target}"),
        3..=5 => format!("{prefix}{target}"),
        6 | 7 => format!("{origin}{prefix}{target}"),
        8 => format!("/{target}"),
        9 => format!("{}/{target}", pick(random, &ORIGINS)),
        _ => pick(random, &["", "b.html", "./", "e/", "../a.html", "i.png", "/elsewhere"]).into(),
    };
    start + pick(random, &["", "", "", "", "?q", "#x"])
}

fn site(random: &mut Rng, home: [&str; 2]) -> Scratch {
    let scratch = Scratch::with(&[("d/i.png", "image")]);
    for path in PAGES {
        if path != "index.html" && random.u8(..5) == 0 {
            continue;
        }
        let mut places = vec!["<p id=x>"];
        places.extend((0..random.usize(..4)).map(|_| pick(random, &PLACES)));
        match random.u8(..12) {
            0 => places.push("<base href=\"@\">"),
            1 | 2 => places.push("<meta http-equiv=refresh content=\"0;url=@\">"),
            _ => {}
        }
        let filled = places.iter().map(|place| place.replace('@', &reference(random, home, path)));
        scratch.write(&format!("site/{path}"), filled.collect::<Vec<_>>().join("\n"));
    }
    let sheet = format!("p{{b:url(\"{}\")}}", reference(random, home, "d/s.css"));
    scratch.write("site/d/s.css", sheet);

    let rules: Vec<_> = (0..random.usize(..3)).map(|_| pick(random, &RULES)).collect();
    if !rules.is_empty() {
        let lines: Vec<_> = rules.iter().map(|rule| rule.join(" ").replace('@', home[1])).collect();
        scratch.write("site/_redirects", lines.join("\n"));
        scratch.write("site/vercel.json", vercel_json(&rules).replace('@', home[1]));
    }
    // Windows lets only some users make symbolic links.
    #[cfg(unix)]
    for (path, target) in SYMLINKS {
        if random.u8(..5) == 0 {
            scratch.symlink(&format!("site/{path}"), target);
        }
    }
    scratch
}

fn vercel_json(rules: &[[&str; 3]]) -> String {
    let list = |is_rewrite: bool| {
        let rules = rules.iter().filter(|[.., status]| (*status == "200") == is_rewrite);
        let objects = rules.map(|[source, target, _]| {
            let (source, target) = (source.replace('*', "(.*)"), target.replace(":splat", "$1"));
            format!("\n{{\"source\":\"{source}\",\"destination\":\"{target}\"}}")
        });
        objects.collect::<Vec<_>>().join(",")
    };
    format!("{{\"redirects\":[{}],\"rewrites\":[{}]}}", list(false), list(true))
}

fn findings(dir: &Path, site: &SiteOptions) -> Vec<Finding> {
    let options = CheckOptions { site: site.clone(), ..Default::default() };
    linkshift::check(dir, &options).unwrap().findings
}

/// Whether `error` comes from a link that `before`, on the line `markup`, had already called
/// broken or doubtful. Each link has a line of its own.
fn is_old_fault(error: &Finding, before: &Finding, markup: &str, prefix: &str) -> bool {
    let is_same_link = error.file() == before.file()
        && (error.line() == before.line() || markup.contains("<base"));
    // A loop is reported at each link into it.
    let is_its_loop = error.rule() == Rule::RedirectLoop && markup.contains("refresh");
    // A link that was dead may now open a page in another directory.
    let opens_page = before.rule() != Rule::OutsideTree
        && before.resolved().and_then(|url| Url::parse(&url).ok()).is_some_and(|url| {
            let path = url.path().strip_prefix(prefix).unwrap_or(&url.path()[1..]);
            error.message().contains(&format!("{} opens this page", before.file()))
                && error.message().to_lowercase().ends_with(&format!("/{path})").to_lowercase())
        });
    before.rule() != Rule::PinnedOrigin && (is_same_link || is_its_loop || opens_page)
}

/// Runs one seed. Returns `None` if the job did not succeed, and else a description of the new
/// errors, which is empty if there are none.
fn try_seed(seed: usize, is_fix: bool) -> Option<String> {
    let servers = [&SERVERS[..], &["file"]].concat();
    let random = &mut Rng::with_seed(seed as u64);
    let home = [pick(random, &ORIGINS), pick(random, &PREFIXES)];
    let scratch = site(random, home);
    let old_server = servers[seed % servers.len()];
    let keeps_server = is_fix || random.u8(..4) == 0;
    let new_server =
        if keeps_server { old_server } else { servers[seed / servers.len() % servers.len()] };
    let from = home.concat();
    let stays = is_fix || random.bool();
    let to = if stays {
        from.clone()
    } else {
        [pick(random, &ORIGINS), pick(random, &PREFIXES)].concat()
    };
    let style = pick(random, &STYLES);
    let [old_site, new_site] =
        [(&from, old_server), (&to, new_server)].map(|(address, server)| SiteOptions {
            base_url: (server != "file").then(|| address.parse().unwrap()),
            server: server.parse().unwrap(),
            ..Default::default()
        });

    let (dir, out) = (scratch.path("site"), scratch.path("out"));
    let result = if is_fix {
        let options = CheckOptions { site: old_site.clone(), ..Default::default() };
        linkshift::fix(&linkshift::check(&dir, &options).unwrap(), &old_site, Output::Copy(&out))
    } else {
        let options = RewriteOptions {
            site: old_site.clone(),
            style,
            move_to: new_site.base_url.clone(),
            move_to_server: Some(new_site.server.clone()),
            ..Default::default()
        };
        linkshift::rewrite(&dir, &options, Output::Copy(&out))
    };
    let summary = match result {
        Err(Error::Options(_)) => return None,
        result => result.unwrap(),
    };
    let new = contents_of(&out);
    let all_text = format!("{summary}{new:?}");
    assert!(!all_text.contains("unnamed-"), "seed {seed}: {all_text}");
    if !summary.kept_every_link() {
        return None;
    }
    let old_findings = findings(&dir, &old_site);
    let read = |top: &str, file: &str| scratch.read(&format!("{top}/{file}"));
    let markup_of = |finding: &Finding| {
        let text = read("site", finding.file());
        text.lines().nth(finding.line() as usize - 1).unwrap_or_default().to_owned()
    };
    let is_new_error = |error: &Finding| {
        let is_old = |before| is_old_fault(error, before, &markup_of(before), home[1]);
        // Under a base on the new host, an external link keeps its URL but now looks like a slip.
        let is_external = error.rule() == Rule::MissingPrefix
            && Url::parse(&to).is_ok_and(|to| {
                let origin = to.origin().ascii_serialization();
                origin != home[0]
                    && read("site", error.file()).contains(&format!("<base href=\"{origin}/"))
            });
        error.severity() == Severity::Error && !is_external && !old_findings.iter().any(is_old)
    };
    let Some(error) = findings(&out, &new_site).into_iter().find(is_new_error) else {
        return Some(String::new());
    };
    let (file, line) = (error.file(), error.line());
    Some(format!(
        "seed {seed}: {old_server} {from} to {new_server} {to}, {style:?}\n  {file}:{line} {}\n  \
         old: {:?}\n  new: {:?}\n  rules: {:?}\n",
        error.message(),
        read("site", file),
        read("out", file),
        new.get("_redirects"),
    ))
}

fn try_seeds(default: usize, is_fix: bool) {
    let seeds = std::env::var("LINKSHIFT_SEEDS").map_or(default, |seeds| seeds.parse().unwrap());
    let mut results: Vec<_> = (0..seeds).filter_map(|seed| try_seed(seed, is_fix)).collect();
    let succeeded = results.len();
    println!("{succeeded} of {seeds} succeeded");
    results.retain(|new_errors| !new_errors.is_empty());
    assert!(results.is_empty(), "{} left a new error:\n{}", results.len(), results.concat());
    assert!(succeeded > seeds / 3);
}

#[test]
fn a_rewrite_that_succeeds_adds_no_error() {
    try_seeds(400, false);
}

#[test]
fn a_fix_that_succeeds_adds_no_error() {
    try_seeds(100, true);
}
