//! The pages that a host sends at other URLs than their own.

use super::Site;
use crate::server::Server;
use crate::tree::FileId;

fn names(server: &Server<'_>, files: impl Iterator<Item = FileId>) -> String {
    let mut names: Vec<_> = files.map(|file| server.tree.name(file)).collect();
    names.sort();
    names.dedup();
    names.join(" ")
}

#[test]
fn each_host_has_its_own_error_pages() {
    let site = Site::new("index.html, 404.html, fr/404.html, 50x.html, 200.html, 405.html", &[]);
    let all = "200.html 404.html 50x.html fr/404.html";
    for (host, certain, possible) in [
        ("plain", "200.html 404.html 50x.html", all),
        ("nginx", "404.html 50x.html", all),
        ("github-pages", "404.html", "404.html"),
        ("netlify", "404.html", "404.html"),
        ("cloudflare-pages", "404.html fr/404.html", "404.html fr/404.html"),
        ("file", "", ""),
    ] {
        let server = site.on(host);
        let files = site.tree.files().filter(|&file| server.is_error_page(file));
        assert_eq!(names(&server, files), certain, "{host}");
        let files =
            site.tree.files().filter(|&file| server.may_be_error_page(site.tree.path(file)));
        assert_eq!(names(&server, files), possible, "{host}");
    }
}

#[test]
fn a_catch_all_sends_every_page_that_its_target_can_name() {
    let pages = "index.html, a.html, en/index.html, fr/index.html, fr/404.html, fr/d/index.html";
    for (host, rules, expected) in [
        ("plain", "/* /index.html 200", "index.html"),
        ("plain", "/:lang/* /:lang/index.html 200", "en/index.html fr/index.html"),
        ("plain", "/:lang/* /:lang/ 200", "en/index.html fr/index.html"),
        ("plain", "/:lang/* /:lang/404.html 404", "fr/404.html"),
        ("plain", "/latest/* /fr/:splat 200", ""),
        ("plain", "/:lang/* /:lang/ 301", ""),
        // With no 404.html at the top, this host falls back whether or not the site means it to.
        ("cloudflare-pages", "", "index.html"),
    ] {
        let site = Site::new(pages, &[("_redirects", rules)]);
        let server = site.on(host);
        assert_eq!(names(&server, server.files_sent_by_rules()), expected, "{rules}");
    }
}
