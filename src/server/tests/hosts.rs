//! Each host's lookup, with no rules.

use super::{ROOT, Site};
use crate::server::Profile;

const PAGES: &str = "file.html, folder/index.html, both.html, both/index.html, 404.html";
const REQUESTS: &str =
    "/file /file/ /file.html /folder /folder/ /folder/index.html /folder/index /both /both/";

/// A cell is the file that answers or 404, after the URL that the request ends at, if it moves.
#[track_caller]
fn assert_row(profile: &str, config: &str, row: &str) {
    let name = match profile {
        "netlify" => "netlify.toml",
        "cloudflare-workers" => "wrangler.toml",
        "firebase" => "firebase.json",
        _ => "vercel.json",
    };
    let site = Site::new(PAGES, &[(name, config)]);
    let server = site.on(profile);
    let short = [
        ("folder/index.html", "I"),
        ("both/index.html", "BI"),
        ("file.html", "F"),
        ("both.html", "BH"),
        ("no index", "listing"),
        (" > ", ">"),
    ];
    let cells = REQUESTS.split(' ').map(|request| {
        short.iter().fold(server.ask(request), |cell, (long, short)| cell.replace(long, short))
    });
    assert_eq!(cells.collect::<Vec<_>>().join(" "), row, "{profile} {config}");
}

#[test]
fn each_host_matches_its_row_of_the_request_table() {
    for profile in ["plain", "nginx", "apache", "s3", "read-the-docs"] {
        assert_row(profile, "", "404 404 F /folder/>I I I 404 /both/>BI BI");
    }
    assert_row("github-pages", "", "F 404 F /folder/>I I I I BH BI");
    assert_row("gitlab-pages", "", "F F F /folder/>I I I I /both/>BI BI");
    assert_row("netlify", "", "F /file>F F /folder/>I I I I BH /both>BH");
    assert_row(
        "cloudflare-pages",
        "",
        "F /file>F /file>F /folder/>I I /folder/>I /folder/>I BH BI",
    );
    assert_row("file", "", "404 404 F listing listing I 404 listing listing");
}

#[test]
fn netlify_without_pretty_urls_redirects_nothing() {
    assert_row("netlify", "build.processing.html.pretty_urls = false", "F F F I I I I BH BH");
}

#[test]
fn cloudfront_has_an_index_only_at_the_root() {
    assert_row("s3-cloudfront", "", "404 404 F listing listing I 404 listing listing");
    let site = Site::new("index.html", &[]);
    site.on("s3-cloudfront").assert(&[("/", "index.html")]);
    site.at("https://example.org/d/", "s3-cloudfront".parse().unwrap())
        .assert(&[("/d/", "no index")]);
}

#[test]
fn workers_match_their_four_rows() {
    let row = |mode: &str, row| {
        assert_row("cloudflare-workers", &format!("assets.html_handling = '{mode}'"), row);
    };
    row("auto-trailing-slash", "F /file>F /file>F /folder/>I I /folder/>I /folder/>I BH BI");
    row(
        "force-trailing-slash",
        "/file/>F F /file/>F /folder/>I I /folder/>I /folder/>I /both/>BI BI",
    );
    row("drop-trailing-slash", "F /file>F /file>F I /folder>I /folder>I /folder>I BH /both>BH");
    row("none", "404 404 F listing listing I 404 listing listing");
}

#[test]
fn workers_find_a_page_in_either_form_and_fall_back_only_if_told_to() {
    let files = format!("{PAGES}, index.html");
    Site::new(&files, &[]).on("cloudflare-workers").assert(&[
        ("/folder.html", "/folder/ > folder/index.html"),
        ("/file/index.html", "/file > file.html"),
        ("/file.html.html", "404"),
    ]);
    Site::new("index.html", &[]).on("cloudflare-workers").assert(&[("/route", "404")]);
    let config = r#"{"assets": {"not_found_handling": "single-page-application", // Why.
        "html_handling": "force-trailing-slash",}}"#;
    Site::new(&files, &[("wrangler.jsonc", config)])
        .on("cloudflare-workers")
        .assert(&[("/route", "fallback index.html"), ("/both.html", "both.html")]);
}

#[test]
fn firebase_matches_its_rows() {
    let row =
        |keys: &str, row| assert_row("firebase", &format!("{{\"hosting\": {{{keys}}}}}"), row);
    row("", "404 404 F /folder/>I I I 404 /both/>BI BI");
    row(r#""trailingSlash": true"#, "404 404 F /folder/>I I I 404 /both/>BI BI");
    row(r#""trailingSlash": false"#, "404 404 F I /folder>I I 404 BI /both>BI");
    row(r#""cleanUrls": true"#, "F 404 /file>F /folder/>I I /folder/>I /folder/>I /both/>BI BI");
    row(
        r#""cleanUrls": true, "trailingSlash": false"#,
        "F /file>F /file>F I /folder>I /folder>I /folder>I BI /both>BI",
    );
    row(
        r#""cleanUrls": true, "trailingSlash": true"#,
        "/file/>F F /file/>F /folder/>I I /folder/>I /folder/>I /both/>BI BI",
    );
}

#[test]
fn vercel_matches_its_six_rows() {
    let row = |config, row| assert_row("vercel", config, row);
    row("{}", "404 404 F I I I 404 BI BI");
    row(r#"{"trailingSlash": false}"#, "404 /file>404 F I /folder>I I 404 BI /both>BI");
    row(
        r#"{"trailingSlash": true}"#,
        "/file/>404 404 F /folder/>I I I /folder/index/>404 /both/>BI BI",
    );
    row(r#"{"cleanUrls": true}"#, "F F /file>F I I /folder>I /folder>I BH BH");
    row(
        r#"{"cleanUrls": true, "trailingSlash": false}"#,
        "F /file>F /file>F I /folder>I /folder>I /folder>I BH /both>BH",
    );
    row(
        r#"{"cleanUrls": true, "trailingSlash": true}"#,
        "/file/>F F /file/>F /folder/>I I /folder/>I /folder/>I /both/>BH BH",
    );
}

#[test]
fn vercel_takes_the_slash_off_a_dotted_directory() {
    let config = [("vercel.json", r#"{"trailingSlash": true}"#)];
    let site = Site::new("index.html, v1.2/index.html, .well-known/a", &config);
    site.on("vercel").assert(&[
        ("/v1.2/", "/v1.2 > v1.2/index.html"),
        ("/.well-known/a", ".well-known/a"),
        ("/", "index.html"),
    ]);
}

#[test]
fn a_page_beside_a_directory_with_no_index() {
    let site = Site::new("x.html, x/child.html", &[]);
    for profile in ["cloudflare-pages", "netlify", "github-pages"] {
        site.on(profile).assert(&[("/x", "x.html")]);
    }
    for profile in ["gitlab-pages", "nginx", "apache", "s3", "vercel", "plain"] {
        site.on(profile).assert(&[("/x", "no index")]);
    }
}

#[test]
fn odd_paths() {
    let site = Site::new("a/b.html, a+b.html, c d.html, 100%.html, old/index.htm", &[]);
    site.on("plain").assert(&[
        ("/a//b.html", "a/b.html"),
        ("/a%2fb.html", "a/b.html"),
        ("/..%2Fa+b.html", "404"),
        ("/a+b.html?q", "a+b.html"),
        ("/100%25.html", "100%.html"),
        ("/a/b.html/", "404"),
        ("/old?q#f", "/old/?q > old/index.htm"),
    ]);
    site.on("apache").assert(&[("/a%2Fb.html", "404"), ("/old/", "old/index.htm")]);
    site.on("s3").assert(&[
        ("/a+b.html", "404"),
        ("/a%2Bb.html", "a+b.html"),
        ("/c+d.html", "c d.html"),
        ("/a//b.html", "404 ?"),
    ]);
    site.on("vercel").assert(&[("/a//b.html", "/a/b.html > a/b.html"), ("/a%2Fb.html", "404 ?")]);
    site.on("gitlab-pages").assert(&[("/a/b.html/", "a/b.html")]);
    site.on("github-pages").assert(&[("/old/", "no index ?"), ("/a/", "no index")]);
    site.on("netlify").assert(&[("/.netlify/functions/f", "elsewhere")]);
}

#[test]
fn the_top_of_a_tree_under_a_prefix_is_a_directory() {
    let site = Site::new("index.html", &[("vercel.json", r#"{"trailingSlash": false}"#)]);
    let at = |name: &str| site.at("https://example.org/docs/", name.parse().unwrap());
    at("plain").assert(&[("/docs", "/docs/ > index.html"), ("/other", "elsewhere")]);
    at("vercel").assert(&[("/docs/", "/docs > index.html")]);
}

#[test]
fn another_case_is_found_in_files_directories_indexes_and_extensions() {
    let site = Site::new("Docs/index.html, up/INDEX.html, about.html, b.HTML, caf\u{e9}.png", &[]);
    site.on("github-pages").assert(&[
        ("/ABOUT.html", "case about.html"),
        ("/About", "case about"),
        ("/b", "case b.HTML"),
        ("/docs/", "case Docs/"),
        ("/docs", "case Docs"),
        ("/up/", "case up/INDEX.html"),
        ("/cafe\u{301}.png", "case caf\u{e9}.png ?"),
    ]);
    site.on("plain").assert(&[("/About", "404"), ("/cafe\u{301}.png", "case caf\u{e9}.png")]);
    site.on("netlify").assert(&[
        ("/ABOUT", "about.html"),
        ("/docs/", "Docs/index.html"),
        ("/CAF\u{c9}.png", "caf\u{e9}.png"),
        ("/cafe\u{301}.png", "case caf\u{e9}.png ?"),
    ]);
    site.on("gitlab-pages").assert(&[("/About", "case about")]);
    site.on("cloudflare-pages").assert(&[("/About", "case about ?")]);
}

#[test]
fn what_a_host_leaves_out_is_missing() {
    let files = "_static/a.css, .well-known/a, .hidden, .htaccess, _headers, functions/index.html";
    let site = Site::new(files, &[]);
    site.on("plain").assert(&[("/.htaccess", ".htaccess"), ("/_headers", "_headers")]);
    site.on("apache").assert(&[("/.htaccess", "unpublished"), ("/.hidden", ".hidden")]);
    site.on("github-pages").assert(&[("/_static/a.css", "_static/a.css")]);
    site.on("cloudflare-pages")
        .assert(&[("/functions/", "functions/index.html"), ("/.hidden", ".hidden")]);
    let netlify = site.on("netlify");
    netlify.assert(&[
        ("/_headers", "unpublished"),
        ("/.hidden", ".hidden"),
        ("/.well-known/a", ".well-known/a"),
    ]);
    let publishes = |path: &str| netlify.publishes(site.tree.file(path.as_bytes()).unwrap());
    assert_eq!(["_headers", ".hidden", "_static/a.css"].map(publishes), [false, true, true]);
}

#[test]
fn one_note_names_what_some_deploys_leave_out() {
    let note = |host, files| Site::new(files, &[]).on(host).note_on_unpublished_files();
    let both =
        note("github-pages", "_a/a.css, _a/b.png, .well-known/a.txt, .doctrees/a.doctree").unwrap();
    assert!(both.starts_with("github-pages may not publish _a/a.css and 1 more: "), "{both}");
    assert!(both.contains(".nojekyll file; nor .well-known/a.txt: "), "{both}");
    assert_eq!(note("github-pages", "_a/a.css, .nojekyll, .buildinfo"), None);
    assert_eq!(note("github-pages", "vendor/jquery/a.js"), None);
    assert!(note("github-pages", "vendor/bundle/a.js").is_some());
    assert!(note("netlify", "a.eot#v1").unwrap().contains("refuses the whole deploy"));
    // Windows allows no `?` in a name.
    #[cfg(not(windows))]
    assert!(note("netlify", "a.eot?v=1").unwrap().contains("refuses the whole deploy"));
    assert_eq!(note("nginx", "_a/a.css"), None);
}

#[cfg(unix)]
#[test]
fn a_dangling_symlink_is_named_as_one() {
    let Site { directory, .. } = Site::new("d/a", &[]);
    std::os::unix::fs::symlink("gone", directory.path().join("d/index.html")).unwrap();
    Site::of(directory).on("plain").assert(&[("/d/index.html", "dangling"), ("/d/", "dangling")]);
}

#[test]
fn cloudflare_falls_back_only_where_the_site_means_it_to() {
    let ask = |files, rules| {
        Site::new(files, &[("_redirects", rules)]).on("cloudflare-pages").ask("/app/route")
    };
    let spa_rule = "/* /index.html 200";
    assert_eq!(ask("index.html, app.js", ""), "fallback index.html");
    assert_eq!(ask("index.html, about.html", ""), "404");
    assert_eq!(ask("index.html, about.html", spa_rule), "fallback index.html");
    assert_eq!(ask("index.html, 404.html", spa_rule), "404");
    assert_eq!(ask("index.html, app/404.html", spa_rule), "404");
    assert_eq!(ask("index.html, other/404.html", spa_rule), "fallback index.html");
}

#[test]
fn urls_of_files() {
    let files = format!("{PAGES}, index.html, index.htm, a+b.html");
    let site = Site::new(&files, &[("vercel.json", r#"{"cleanUrls":true,"trailingSlash":false}"#)]);
    for (profile, path, expected) in [
        ("plain", "folder/index.html", "/folder/: /folder/ /folder/index.html /folder"),
        ("plain", "index.html", "/: / /index.html"),
        ("plain", "index.htm", "/index.htm: /index.htm"),
        ("s3", "a+b.html", "/a%2Bb.html: /a%2Bb.html"),
        ("github-pages", "file.html", "/file.html: /file.html /file"),
        (
            "netlify",
            "both/index.html",
            "/both/index.html: /both/index.html /both/index /both/index/",
        ),
        ("cloudflare-pages", "file.html", "/file: /file /file.html /file/"),
        ("vercel", "index.html", "/: / /index.html /index /index/"),
        ("file", "folder/index.html", "/folder/index.html: /folder/index.html"),
    ] {
        let (server, file) = (site.on(profile), site.tree.file(path.as_bytes()).unwrap());
        let spellings = server.spellings(file);
        let spellings: Vec<_> = spellings.iter().map(|url| url.path()).collect();
        let found = format!("{}: {}", server.url_of(file).path(), spellings.join(" "));
        assert_eq!(found, expected, "{profile}");
    }
}

#[test]
fn every_file_is_at_its_own_url_on_every_host() {
    // Windows allows no `?` in a name.
    let odd = if cfg!(windows) { "c#/+ %41.html" } else { "c#/+ %41?.html" };
    let site = Site::new(&format!("index.html, a.html, a, d/index.html, d/index.htm, {odd}"), &[]);
    for name in Profile::names() {
        let base = if name == "file" { "file:///site/" } else { ROOT };
        let server = site.at(base, name.parse().unwrap());
        for file in site.tree.files() {
            assert_eq!(server.ask(server.url_of(file).as_str()), site.tree.name(file), "{name}");
        }
    }
}

#[test]
fn differences_are_named() {
    let files = "index.html, about.html, a+b.html, d/index.htm, x.html, x/y, .hta, over.html";
    let site = Site::new(files, &[("_redirects", "/old /about.html 301!\n/over.html /gone 301")]);
    for (from, to, link, expected) in [
        ("github-pages", "s3", "/about", "github-pages adds .html; s3 does not"),
        ("netlify", "nginx", "/About.html", "netlify ignores letter case; nginx does not"),
        ("netlify", "nginx", "/About", "netlify adds .html; nginx does not"),
        ("netlify", "github-pages", "/old", "netlify reads _redirects; github-pages does not"),
        ("github-pages", "s3", "/a+b.html", "s3 reads + as a space"),
        ("plain", "s3", "/d/", "plain serves index.htm for a directory; s3 does not"),
        ("plain", "file", "/", "plain serves index.html for a directory; file does not"),
        ("nginx", "apache", "/.hta", "nginx publishes this file; apache does not"),
        (
            "netlify",
            "github-pages",
            "/about/",
            "netlify allows a slash after a page; github-pages does not",
        ),
        (
            "github-pages",
            "gitlab-pages",
            "/x",
            "gitlab-pages prefers a directory to the page of the same name",
        ),
        (
            "netlify",
            "gitlab-pages",
            "/old",
            "netlify applies a rule of _redirects; gitlab-pages does not",
        ),
        (
            "nginx",
            "cloudflare-pages",
            "/over.html",
            "cloudflare-pages reads _redirects; nginx does not",
        ),
        ("nginx", "s3", "/about.html", ""),
        ("nginx", "s3", "/gone", ""),
    ] {
        let (from, to) = (site.on(from), site.on(to));
        let url = from.link(link);
        assert_eq!(to.difference(&url, &from, &url).unwrap_or_default(), expected);
    }
}
