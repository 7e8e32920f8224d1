//! `netlify.toml`, `vercel.json` and `firebase.json`.

use super::{ROOT, Site, address};
use crate::error::Error;
use crate::server::{Profile, Server};
use crate::tree::Tree;

const FILES: &str = "index.html, new/index.html, posts/a.html, kept.txt";

#[test]
fn netlify_toml_follows_redirects() {
    let config = "\u{feff}[build]\r
        publish = 'dist'\r
        [[redirects]]\r
        from = '/a'\r
        to = \"/kept\\u002etxt\"\r
        [[redirects]]
        origin = '/kept.txt'
        destination = '''/new/'''
        force = true
        [[redirects]]
        from = '/q'
        to = '/posts/:id.html'
        status = 200
        query = { id = ':id' }
        [[redirects]]
        to = '/new/'
        [[redirects]]
        from = '/nz'
        to = '/new/'
        conditions = { Country = ['NZ'] }";
    let site = Site::new(FILES, &[("netlify.toml", config), ("_redirects", "/a /posts/a.html")]);
    let server = site.on("netlify");
    server.assert(&[
        ("/a", "/posts/a.html > posts/a.html"),
        ("/kept.txt", "/new/ > new/index.html"),
        ("/q?id=a", "posts/a.html"),
        ("/nz", "elsewhere"),
    ]);
    let (targets, warnings) = server.targets_and_warnings();
    assert_eq!(targets, ["/kept\\u002etxt", "/new/", "/new/"]);
    assert_eq!(warnings, [15, 19]);
    site.on("plain").assert(&[("/kept.txt", "kept.txt")]);
}

fn vercel(redirects: &[(&str, &str)], rewrites: &[(&str, &str)]) -> Site {
    let list = |rules: &[(&str, &str)]| -> Vec<_> {
        let entry = |(from, to): &(_, _)| serde_json::json!({"source": from, "destination": to});
        rules.iter().map(entry).collect()
    };
    let config = serde_json::json!({"redirects": list(redirects), "rewrites": list(rewrites)});
    Site::new(FILES, &[("vercel.json", &config.to_string())])
}

#[test]
fn vercel_sources() {
    for (source, destination, request, expected) in [
        ("/a", "/t", "/a?q", Some("/t?q")),
        ("/a", "/t", "/a/", None),
        ("/a", "/t", "/A", None),
        ("/a/:x", "/t/:x", "/a/b", Some("/t/b")),
        ("/a/:x*", "/t/:x*", "/a/b/c", Some("/t/b/c")),
        ("/a/:x*", "/t/:x*", "/a", Some("/t")),
        ("/a/:x*", "/t/:x*", "/a/b/", None),
        ("/a/:x+", "/t/:x+", "/a", None),
        ("/a/:x+/z", "/t/:x+", "/a/b/c/z", Some("/t/b/c")),
        ("/a/:x?", "/t/:x?", "/a", Some("/t")),
        ("/a/(.*)", "/t/$1", "/a/b/", Some("/t/b/")),
        ("/a/:x(\\d{2})", "/t?n=:x", "/a/12", Some("/t?n=12")),
        ("/a/:x(\\d{2})", "/t", "/a/123", None),
        ("/:l(en|fr)/(.*).php", "/t/$2/:l", "/fr/b/c.php", Some("/t/b/c/fr")),
        ("/a/:x((?!no/).*)", "/t/:x", "/a/yes/b", Some("/t/yes/b")),
        ("/a/:x((?!no/).*)", "/t/:x", "/a/no/b", None),
        ("/a{/}?", "/t", "/a/", Some("/t")),
        ("/a{-:x}?", "/t/:x", "/a-b", Some("/t/b")),
        ("/a\\(b\\)", "/t", "/a(b)", Some("/t")),
    ] {
        let site = vercel(&[(source, destination)], &[]);
        let server = site.on("vercel");
        let end = server.answer(&server.link(request)).redirected_to;
        assert_eq!(end, expected.map(|path| server.link(path)), "{source} for {request}");
    }
}

#[test]
fn vercel_redirects_beat_files_and_rewrites_do_not() {
    let rewrites = [
        ("/view/:x", "/inner/:x"),
        ("/inner/:x", "/posts/:x.html"),
        ("/f/(.*)", "/api/f"),
        ("/((?!assets/).*)", "/index.html"),
    ];
    vercel(&[("/kept.txt", "/new")], &rewrites).on("vercel").assert(&[
        ("/kept.txt", "/new > new/index.html"),
        ("/posts/a.html", "posts/a.html"),
        ("/view/a", "posts/a.html"),
        ("/f/a", "elsewhere"),
        ("/route", "fallback index.html"),
        ("/assets/gone.png", "404"),
    ]);
}

#[test]
fn an_expression_that_backtracks_without_end_is_given_up() {
    let site = vercel(&[("/((?:a|a(?=a))*(?!a)b)", "/new")], &[]);
    site.on("vercel").assert(&[(&format!("/{}", "a".repeat(60)), "404 ?")]);
}

#[test]
fn each_bad_vercel_rule_is_named_and_an_invalid_one_is_an_error() {
    let config = r#"{"cleanUrls": true, "redirects": [
        {"source": "/a/*", "destination": "/new"},
        {"source": "/b/([)", "destination": "/new"},
        {"source": "/c", "destination": "/new/:x"},
        {"source": "/d"},
        {"source": "/e", "destination": "/new", "permanent": true, "statusCode": 301},
        {"source": "/f.html", "destination": "/new"},
        {"source": "/g", "destination": "/:to", "has": [{"type": "cookie", "key": "to"}]},
        {"source": "/(.*)", "destination": "/:splat", "has": 3},
        {"source": "/:p*", "destination": "/:p*", "has": [{"type": "host", "value": "old.example"}]},
        {"source": "/h", "destination": "\/new"}], "rewrites": [
        {"source": "/i", "destination": "/index.html"}]}"#;
    let site = Site::new(FILES, &[("vercel.json", config)]);
    let mut errors = Vec::new();
    let server = Server::new(&site.tree, address(ROOT), "vercel".parse().unwrap(), &mut errors);
    assert!(matches!(errors[..], [Error::Malformed { line: 2, .. }]), "{errors:?}");
    let (targets, warnings) = server.targets_and_warnings();
    assert_eq!(targets, ["\\/new"]);
    assert_eq!(warnings, [2, 3, 4, 5, 6, 7, 8, 9, 12]);
    server.assert(&[("/h", "/new > new/index.html"), ("/g", "elsewhere"), ("/i", "404")]);
}

#[test]
fn a_file_that_does_not_parse_is_an_error_with_its_line() {
    let files = [("netlify.toml", "\n\n[[redirects]\n"), ("vercel.json", "{\n\n\"cleanUrls\": 1}")];
    let site = Site::new(FILES, &files);
    for (profile, (name, _)) in ["netlify", "vercel"].into_iter().zip(files) {
        let mut errors = Vec::new();
        Server::new(&site.tree, address(ROOT), profile.parse().unwrap(), &mut errors);
        assert!(
            matches!(&errors[..], [Error::Malformed { path, line: 3, .. }] if path.ends_with(name)),
            "{errors:?}"
        );
    }
}

#[test]
fn a_config_file_may_lie_outside_the_tree() {
    let config = "[[redirects]]\nfrom = '/old'\nto = '/a.html'";
    let Site { directory, .. } = Site::new("dist/a.html", &[("netlify.toml", config)]);
    let top = directory.path().to_owned();
    let site = Site { tree: Tree::walk(&top.join("dist"), &mut Vec::new()).unwrap(), directory };
    let with = |name: &str, file| name.parse::<Profile>().unwrap().with_config_file(top.join(file));
    let server = site.at(ROOT, with("netlify", "netlify.toml"));
    server.assert(&[("/old", "/a.html > a.html")]);
    let [file] = server.rule_files() else { panic!("not one file") };
    assert_eq!((file.name.as_str(), file.file), ("../netlify.toml", None));
    assert!(site.at(ROOT, with("vercel", "netlify.toml")).rule_files().is_empty());
    let mut errors = Vec::new();
    Server::new(&site.tree, address(ROOT), with("netlify", "gone.toml"), &mut errors);
    assert!(matches!(errors[..], [Error::Read { .. }]), "{errors:?}");
}

#[test]
fn vercel_has_services_and_rules_that_are_not_read() {
    let config = r#"{"bulkRedirectsPath": "r.csv",
        "rewrites": [{"source": "/s/(.*)", "destination": {"service": "s"}}]}"#;
    let site = Site::new(FILES, &[("vercel.json", config), ("vercel.ts", "")]);
    let server = site.on("vercel");
    server.assert(&[("/s/a", "elsewhere"), ("/t", "404")]);
    assert_eq!(server.targets_and_warnings(), (vec![], vec![1]));
    assert!(server.notes()[0].starts_with("vercel.ts is not read"));
}

#[test]
fn firebase_sources() {
    for (key, source, destination, request, expected) in [
        ("source", "a", "t", "/a?q", Some("/t?q")),
        ("source", "/é", "/t", "/é", Some("/t")),
        ("source", "/a/**", "/t", "/a/b/c", Some("/t")),
        ("source", "/a/**", "/t", "/a", None),
        ("source", "/a{,/**}", "/t", "/a", Some("/t")),
        ("source", "/a{,/**}", "/t", "/a/b/", Some("/t")),
        ("source", "/a/*.php", "/t", "/a/b/c.php", None),
        ("source", "**/*.@(php|asp)", "/t", "/c.asp", Some("/t")),
        ("source", "/a/!(b|c)", "/t", "/a/b", None),
        ("source", "/a/!(b|c)", "/t", "/a/bb", Some("/t")),
        ("source", "!/@(t|a)/**", "/t/", "/a/b", None),
        ("source", "!/@(t|a)/**", "/t/", "/b", Some("/t/")),
        ("source", "/a/:x", "/t/:x", "/a/b", Some("/t/b")),
        ("source", "/a/:x*", "/t/:x", "/a/b/c", Some("/t/b/c")),
        (
            "source",
            "/a/:x*",
            "https://b.example:8443/:x*",
            "/a/b",
            Some("https://b.example:8443/b"),
        ),
        ("regex", r"/a/(\d+)/(?P<x>[(a-z]+)", "/t/:x/:1", "/a/12/b", Some("/t/b/12")),
        ("regex", r"^/a\(b\)$", "/t", "/a(b)", Some("/t")),
    ] {
        let rule = serde_json::json!({key: source, "destination": destination});
        let config = serde_json::json!({"hosting": {"redirects": [rule]}}).to_string();
        let site = Site::new(FILES, &[("firebase.json", &config)]);
        let server = site.on("firebase");
        let end = server.answer(&server.link(request)).redirected_to;
        assert_eq!(end, expected.map(|path| server.link(path)), "{source} for {request}");
    }
}

#[test]
fn firebase_takes_the_site_whose_directory_is_checked() {
    let config = r#"{"hosting": [{"public": "other", "cleanUrls": true}, {"public": "./dist",
        "redirects": [{"source": "/kept.txt", "destination": "/index.html"}],
        "rewrites": [{"source": "/api/**", "function": "f"}, {"source": "**", "destination": "/index.html"}]
    }]}"#;
    let Site { directory, .. } =
        Site::new("dist/index.html, dist/kept.txt", &[("firebase.json", config)]);
    let profile = "firebase"
        .parse::<Profile>()
        .unwrap()
        .with_config_file(directory.path().join("firebase.json"));
    let site = Site {
        tree: Tree::walk(&directory.path().join("dist"), &mut Vec::new()).unwrap(),
        directory,
    };
    site.at(ROOT, profile).assert(&[
        ("/kept.txt", "/index.html > index.html"),
        ("/api/a", "elsewhere"),
        ("/route", "fallback index.html"),
    ]);
}
