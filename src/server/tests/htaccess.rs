//! Apache's `.htaccess`. `real_servers.rs` compares the same rules with Apache itself.

use super::{ROOT, Site, address};
use crate::server::Server;

const FILES: &str = "index.html, new.html, img/a.png, old/kept.html, sorry.html";

#[test]
fn a_files_target_is_a_link_and_a_directorys_is_probed() {
    let rules = "Redirect 301 /old.html /new.html\nRedirect /images/ /img/\n\
                 Redirect /a /absent\nRedirect /b /b/c\nRedirect c.html /new.html\n";
    let site = Site::new(FILES, &[(".htaccess", rules)]);
    let server = site.on("apache");
    assert_eq!(server.targets_and_warnings(), (vec!["/new.html".to_owned()], vec![3, 4, 5]));
    server.assert(&[
        ("/old.html", "/new.html > new.html"),
        ("/images/a.png", "/img/a.png > img/a.png"),
    ]);
    site.on("nginx").assert(&[("/old.html", "404")]);
}

#[test]
fn a_source_is_a_path_from_the_hosts_root() {
    let rules = "Redirect /docs/a.html /docs/new.html\nRedirect /b.html /docs/new.html";
    let site = Site::new(FILES, &[(".htaccess", rules)]);
    let server = site.at("https://example.org/docs/", "apache".parse().unwrap());
    server.assert(&[("a.html", "/docs/new.html > new.html"), ("b.html", "404")]);
}

#[test]
fn a_note_names_what_is_not_read() {
    let rules = "\u{feff}RewriteEngine On\r\nRewriteRule a b\r\n<If \"true\">\r\nRedirect /x /new.html\r\n\
                 </If>\r\nErrorDocument 404 /sorry.html\r\n";
    let site = Site::new(FILES, &[(".htaccess", rules), ("old/.htaccess", "")]);
    let server = site.on("apache");
    let notes = server.notes();
    assert!(
        notes[0].starts_with(".htaccess also holds <If>, RewriteEngine, RewriteRule,"),
        "{notes:?}"
    );
    assert!(notes[1].starts_with("old/.htaccess is not read"), "{notes:?}");
    server.assert(&[("/x", "404")]);
    assert!(server.is_error_page(site.tree.file(b"sorry.html").unwrap()));
}

#[test]
fn a_line_that_takes_the_site_down_is_an_error() {
    for line in
        ["Redirect 301 /a /b # why", "Redirect /a b.html", "Redirect gone /a /b", "RedirectTemp /b"]
    {
        let site = Site::new(FILES, &[(".htaccess", &format!("\n{line}"))]);
        let mut errors = Vec::new();
        Server::new(&site.tree, address(ROOT), "apache".parse().unwrap(), &mut errors);
        assert!(errors[0].to_string().contains(".htaccess:2: Apache answers every"), "{errors:?}");
    }
}
