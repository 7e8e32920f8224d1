//! Small random sites in which every rule has something to find, and every cache something to share.
//!
//! A new rule or kind of link adds a row to one of these tables.

use std::fs;
use std::path::Path;

use tempfile::TempDir;

use crate::{CheckOptions, Ignore, Mount, SiteOptions};

const DIRECTORIES: &[&str] = &["", "a/", "a/b/", "c/", "c/b/"];
const PAGES: &[&str] = &["index.html", "p.html", "q.html", "b.html", "404.html"];

/// Each `{}` stands for a link, here and in the tables that follow.
const ELEMENTS: &[&str] = &[
    r#"<a href="{}">text</a>"#,
    r#"<a class="menu" href="{}">text</a>"#,
    r#"<a href="{}" data-linkshift-ignore></a>"#,
    r#"<img src="{}">"#,
    r#"<div class="data-proofer-ignore"><a href="{}"></a></div>"#,
    r##"<img srcset="{} big" usemap="#x">"##,
    r#"<script type="module" src="{}" integrity="sha256-AAAA"></script>"#,
    r#"<link rel="shortlink" href="{}">"#,
    r#"<script src="{}"></script>"#,
    r#"<link rel="stylesheet" href="{}">"#,
    r#"<link rel="canonical" href="{}">"#,
    r#"<meta property="og:image" content="{}">"#,
    r#"<iframe src="{}"></iframe>"#,
    r#"<img data-src="{}">"#,
    r#"<div hx-get="{}"></div>"#,
    r#"<form action="{}"></form>"#,
    r#"<form method="post" action="{}"></form>"#,
    r#"<p style="background:url('{}')">text</p>"#,
    r#"<svg><use href="{}"/></svg>"#,
    r#"<script>load("https://example.org/docs/a/p.html")</script>"#,
    r#"<table><tr><td style="color:red"><a href="{}">text</a></table>"#,
    r#"<h2 id="x">Text</h2>"#,
    r#"<h2 id="usage">Usage</h2>"#,
];

/// What a page may start with.
const HEADS: &[&str] = &[
    r#"<base href="{}">"#,
    r#"<base href="../">"#,
    r#"<base href="/docs">"#,
    r#"<meta http-equiv="refresh" content="0;url={}">"#,
    r#"<meta http-equiv="refresh" content="0;url=q.html">"#,
    r#"<meta http-equiv="refresh" content="60;url={}">"#,
    r#"<meta http-equiv="Content-Security-Policy" content="upgrade-insecure-requests">"#,
    r#"<meta charset="windows-1252">"#,
];

/// The other files of a directory.
const FILES: &[(&str, &str)] = &[
    ("i.png", ""),
    ("s.css", "@import '{}'; p{background:url('{}')} q{top:0} @font-face{src:url('{}')}"),
    ("app.js", "load('https://example.org/docs/')"),
    (
        "g.svg",
        r#"<svg xmlns="http://www.w3.org/2000/svg"><g id="x"><path d="M0 0" fill="red"/><a href="{}"/></g></svg>"#,
    ),
    ("rss.xml", r#"<rss version="2.0"><channel><link>{}</link><item></channel></rss>"#),
];

const REDIRECTS: &[&str] = &[
    "/a/q.html /c/p.html#usage 301!",
    "/gone.html /p.html 301",
    "/p /p/ 301",
    "/app/* /a/:splat 200",
    "/* /index.html 200",
    "/c/q.html /c/q.html 301!",
    "/out https://other.example/ 302",
    "/p.html /q.html 302 Country=nz",
];

const STARTS: &[&str] = &[
    "",
    "",
    "",
    "../",
    "../",
    "../../",
    "./",
    "a/",
    "b/",
    "/",
    "/a/",
    "/docs/",
    "/docs/c/",
    "/app/",
    "https://example.org/docs/",
    "http://example.org/docs/a/",
    "//example.org/",
    "https://www.example.org/old/",
    "/api/",
    "/docs/api/",
    "http://other.example/",
    "http://localhost:8000/",
    "http://[",
    "//a/",
    "\\\\b/",
    "www.example.org/",
];
const NAMES: &[&str] = &[
    "",
    "p.html",
    "p.html",
    "q.html",
    "index.html",
    "p",
    "b",
    "b/",
    "P.html",
    "gone.html",
    "i.png",
    "s.css",
    "g.svg",
    "app.js",
    "out",
    "404.html",
];
const ENDINGS: &[&str] =
    &["", "", "", "#x", "#usage", "#usages", "#gone", "?q=é", "?a&amp;b#x", "#"];

const SERVERS: &[&str] = &[
    "plain",
    "plain",
    "netlify",
    "netlify",
    "vercel",
    "cloudflare-pages",
    "github-pages",
    "nginx",
];

pub(super) struct Generator(fastrand::Rng);

impl Generator {
    pub fn new(seed: u64) -> Self {
        Self(fastrand::Rng::with_seed(seed))
    }

    pub fn site(&mut self) -> TempDir {
        let site = TempDir::new().unwrap();
        // Real pages repeat their menus, which is what most caches live on.
        let menu = self.elements(30);
        for directory in DIRECTORIES {
            let path = site.path().join(directory);
            fs::create_dir_all(&path).unwrap();
            for name in PAGES {
                if *name == "index.html" && directory.is_empty() || self.0.u8(..4) > 0 {
                    fs::write(path.join(name), self.page(&menu)).unwrap();
                }
            }
            for (name, template) in FILES {
                if self.0.bool() {
                    fs::write(path.join(name), self.fill(template)).unwrap();
                }
            }
        }
        if self.0.bool() {
            let rules: Vec<_> = (0..3).map(|_| self.pick(REDIRECTS)).collect();
            fs::write(site.path().join("_redirects"), rules.join("\n")).unwrap();
        }
        if self.0.bool() {
            link_directory(site.path());
        }
        site
    }

    /// A directory of `site` also serves as the other build of a mount.
    pub fn options(&mut self, site: &Path) -> CheckOptions {
        let base_url =
            self.pick(&["/", "/docs/", "https://example.org/docs/", "https://example.org/"]);
        let moves = ["/v2/", "https://example.net/", "http://example.org/docs/x/"];
        // A move to another origin needs to know the current one.
        let moves = if base_url.starts_with('/') { &moves[..1] } else { &moves };
        let ignore = Ignore { target: "**/q.html".parse().ok(), ..Ignore::default() };
        let alias = self.pick(&["https://www.example.org/old/", "none", "/app/"]).parse().ok();
        let mount_at = self.pick(&["/api/", "/docs/api/", "/", "none"]).parse().ok();
        CheckOptions {
            mounts: mount_at.map(|at| Mount { at, dir: site.join("a") }).into_iter().collect(),
            site: SiteOptions {
                base_url: base_url.parse().ok(),
                aliases: alias.into_iter().collect(),
                server: self.pick(SERVERS).parse().unwrap(),
                exclude: if self.0.u8(..4) == 0 { vec!["c/b".parse().unwrap()] } else { vec![] },
                ..SiteOptions::default()
            },
            move_to: (0..self.0.u8(..3)).map(|_| self.pick(moves).parse().unwrap()).collect(),
            move_to_server: (self.0.u8(..3) == 0).then(|| self.pick(SERVERS).parse().unwrap()),
            ignore: if self.0.u8(..4) == 0 { vec![ignore] } else { vec![] },
            orphans: self.0.bool(),
            ..CheckOptions::default()
        }
    }

    fn page(&mut self, menu: &str) -> Vec<u8> {
        let head = if self.0.u8(..4) == 0 { self.pick(HEADS) } else { "" };
        let (head, body) = (self.fill(head), self.elements(8));
        let mut page = format!("<!doctype html>{head}<nav>{menu}</nav>\n{body}").into_bytes();
        if self.0.u8(..8) == 0 {
            page.extend(b"<img src=\"caf\xe9.png\">");
        }
        page
    }

    fn elements(&mut self, count: usize) -> String {
        let element = |_| {
            let template = self.pick(ELEMENTS);
            self.fill(template) + "\n"
        };
        (0..count).map(element).collect()
    }

    fn fill(&mut self, template: &str) -> String {
        let mut parts = template.split("{}");
        let first = parts.next().unwrap_or_default().to_owned();
        parts.fold(first, |text, part| {
            text + self.pick(STARTS) + self.pick(NAMES) + self.pick(ENDINGS) + part
        })
    }

    fn pick<'t>(&mut self, choices: &[&'t str]) -> &'t str {
        choices[self.0.usize(..choices.len())]
    }
}

#[cfg(unix)]
fn link_directory(site: &Path) {
    std::os::unix::fs::symlink("a/b", site.join("b")).unwrap();
}

#[cfg(not(unix))]
fn link_directory(_: &Path) {}
