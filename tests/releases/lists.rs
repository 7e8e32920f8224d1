//! A release that is given as a sitemap or a plain list, and bad input.

use crate::releases;

const AT: &str = "--previous list --base-url https://a.example/docs/";

fn sitemap(urls: &[&str]) -> String {
    let entries: String = urls.iter().map(|url| format!("<url><loc>{url}</loc></url>")).collect();
    format!("<urlset xmlns='http://www.sitemaps.org/schemas/sitemap/0.9'>{entries}</urlset>")
}

#[test]
fn lists_read_alike_however_they_are_saved() {
    let utf_16 = |text: &str| text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>();
    let lists = [
        b"here.html\ngone/\n".to_vec(),
        b"\xef\xbb\xbf# Saved\r\n\r\n  /docs/here.html # kept\r\n/docs/gone/\r\n/about/".to_vec(),
        b"/here.html\r/gone/\r/gone/".to_vec(),
        b"HTTP://A.example/docs/here.html?x\nhttps://a.example/docs/gone/\nhttps://b.example/"
            .to_vec(),
        utf_16("\u{feff}./here.html\r\ngone/"),
        sitemap(&["https://a.example/docs/here.html", "\n https://a.example/docs/gone/ "]).into(),
    ];
    let site = releases(&[], &[("here.html", "")]);
    for list in lists {
        site.write("list", &list);
        let expected = ["error removed-page gone/index.html gone/"];
        assert_eq!(site.findings(AT), expected, "{}", String::from_utf8_lossy(&list));
    }
}

#[test]
fn a_listed_fragment_is_a_published_anchor() {
    let site = releases(&[], &[("a b.html", "<p id=é>")]);
    site.write("list", "https://any.example/a%20b.html#%C3%A9\na b.html#gone");
    let expected = ["warning removed-anchor a b.html a%20b.html#gone"];
    assert_eq!(site.findings("--previous list"), expected);
    assert!(site.run("check site --previous list").stdout.contains("list:2:1"));
}

#[test]
fn a_release_that_says_nothing_is_a_run_error_with_its_cause() {
    let cases: [(&[u8], &str); 14] = [
        (b"", "lists no URL"),
        (b"# Nothing\n\n", "lists no URL"),
        (b"{\"linkshift_urls\":1}\n", "lists no URL"),
        (b"{\"linkshift_urls\":2}\n", "version 2"),
        (b"{\"linkshift_urls\":1}\n{\"url\":\"\"}\n=======\n", "list:3: "),
        (b"{\"version\": 2, \"findings\": [\n]}", "neither an http(s) URL nor a path"),
        (b"/a\nThese are our pages", "list:2: "),
        (b"/a /b 301", "neither"),
        (b"/caf\xe9.html", "not UTF-8"),
        (b"\x1f\x8b\x08\0\0", "compressed"),
        (b"<!doctype html><p>Not found", "no sitemap"),
        (b"<sitemapindex></sitemapindex>", "index of sitemaps"),
        (b"<urlset><url><loc>https://a.example/docs/</loc></url></wrong>", "list:1: "),
        (b"https://b.example/a", "under https://a.example/docs/"),
    ];
    let site = releases(&[], &[]);
    let assert_fails = |cause: &str| {
        for command in ["check", "redirects"] {
            let run = site.run(&format!("{command} site {AT}"));
            assert!(run.status == 2 && run.stderr.contains(cause), "{cause}: {run:?}");
        }
    };
    assert_fails("list: cannot read");
    std::fs::create_dir(site.path("list")).unwrap();
    assert_fails("list: no HTML page");
    std::fs::remove_dir(site.path("list")).unwrap();
    for (list, cause) in cases {
        site.write("list", list);
        assert_fails(cause);
    }
}
