//! `_redirects` in each dialect.

use super::Site;
use crate::server::invariants;

fn site(rules: &str) -> Site {
    let files = "index.html, 404.html, new/index.html, posts/a.html, posts/\u{e9}.html, kept.txt";
    Site::new(files, &[("_redirects", rules)])
}

#[test]
fn netlify_literals_splats_and_placeholders() {
    site(
        "/old /new/#top
         /older/ /old?own
         /blog/* /posts/:splat
         /u/:name/:n /posts/:name.html 302
         /x-* /posts/:splat.html
         /caf%C3%A9 /new/
         /out https://other.example/a
         /proxy/* https://other.example/:splat 200
         /f/* /.netlify/functions/f 200
         /cut/* /:splat",
    )
    .on("plain")
    .assert(&[
        ("/old/?q#own", "/new/?q#top > new/index.html"),
        ("/older", "/new/?own#top > new/index.html"),
        ("/OLD", "404"),
        ("/blog/a.html", "/posts/a.html > posts/a.html"),
        ("/blog/%c3%a9.html", "/posts/%C3%A9.html > posts/\u{e9}.html"),
        ("/blog/gone", "/posts/gone > 404"),
        ("/blog", "/posts/ > no index"),
        ("/blogs", "404"),
        ("/u/a/1", "/posts/a.html > posts/a.html"),
        ("/u/a", "404"),
        ("/u/a/1/2", "404"),
        ("/x-a", "/posts/a.html > posts/a.html"),
        ("/caf\u{e9}", "/new/ > new/index.html"),
        ("/out", "https://other.example/a > elsewhere"),
        ("/proxy/a", "elsewhere"),
        ("/f/a", "elsewhere"),
        ("/cut//kept.txt", "/kept.txt > kept.txt"),
    ]);
}

#[test]
fn the_first_rule_wins_whatever_its_shape() {
    let rules = ["/a/:x /new/", "/a/b /kept.txt", "/a/* /posts/a.html", "/:y/b /index.html"];
    for first in 0..rules.len() {
        let mut rules = rules;
        rules.rotate_left(first);
        let (_, target) = rules[0].split_once(' ').unwrap();
        assert!(
            site(&rules.join("\n")).on("plain").ask("/a/b").starts_with(&format!("{target} >"))
        );
    }
}

#[test]
fn netlify_force_rewrites_and_errors() {
    site(
        "/kept.txt /new/
         /posts/a.html /new/ 301!
         /view /new 200
         /chain /view 200
         /posts/* /404.html 404!
         /app/* /index.html 200
         /gone/* /404.html 410
         /* /new/",
    )
    .on("netlify")
    .assert(&[
        ("/kept.txt", "kept.txt"),
        ("/posts/a.html", "/new/ > new/index.html"),
        ("/view", "new/index.html"),
        ("/chain", "404"),
        ("/posts/\u{e9}.html", "unpublished"),
        ("/app/route", "fallback index.html"),
        ("/gone/a", "404"),
        ("/other.png", "/new/ > fallback new/index.html"),
    ]);
}

#[test]
fn netlify_queries_hosts_and_conditions() {
    site(
        "/p id=1 l=en /kept.txt
         /p id=:id /posts/:id.html
         https://old.example/* /new/ 301!
         http://example.org/* https://example.org/:splat 301!
         https://example.org/here /new/
         /members /new/ 200 Role=member
         /de /gone 302 Language=de
         /* https://other.example/:splat 302 Country=nz
         /* /new/:splat 302 Country=au",
    )
    .on("netlify")
    .assert(&[
        ("/p?l=en&id=1", "/kept.txt > kept.txt"),
        ("/p?id=a", "/posts/a.html > posts/a.html"),
        ("/p?id=a&more", "404"),
        ("/p", "404"),
        ("/", "index.html"),
        ("http://example.org/kept.txt", "/kept.txt > kept.txt"),
        ("/here", "/new/ > new/index.html"),
        ("/members", "elsewhere"),
        ("/de", "404"),
        ("/missing", "404"),
    ]);
}

#[test]
fn under_a_prefix_only_gitlab_needs_it_in_sources() {
    let site = site("/docs/a /docs/new/\n/b /docs/new/\n/docs/c /new/\n/* /docs/404.html 404");
    let at = |name: &str| site.at("https://example.org/docs/", name.parse().unwrap());
    let found = "/docs/new/ > new/index.html";
    at("plain").assert(&[("a", found), ("b", found), ("c", "/new/ > elsewhere")]);
    at("gitlab-pages").assert(&[("a", found), ("b", "404")]);
}

#[test]
fn a_bad_rule_is_named_and_stops_no_other() {
    let rules = "\u{feff}/a /new/ # why\r\n\r\n# note\r\n/lonely\r\n/b new\r\n/c /new/ 30l\r\n\
                 /d/*/e /new/\r\n/f?x=1 /new/\r\n/g /new/ 302 Country=nz\r\n/h/* /posts/:splat\r\n\
                 /i/* /404.html 404\r\n/j /Help:Index\r\n/posts/* 200";
    let site = site(rules);
    let server = site.on("plain");
    let (targets, warnings) = server.targets_and_warnings();
    assert_eq!(targets, ["/new/", "/new/", "/404.html", "/Help:Index"]);
    assert_eq!(warnings, [4, 5, 6, 7, 8, 9]);
    server
        .assert(&[("/a", "/new/ > new/index.html"), ("/h/a.html", "/posts/a.html > posts/a.html")]);
}

#[test]
fn loops_and_dead_ends() {
    let site = site(
        "/a /b
         /b /a
         /c/* /d/:splat
         /d/* /c/:splat
         /e/* /e/e/:splat 301!
         /f/* /nowhere/:splat
         /g/* /f/:splat
         /posts/* /posts/old/:splat
         /new /new/ 301!
         /twice/* /twice/:splat/:splat/:splat",
    );
    let server = site.on("plain");
    server.assert(&[("/a", "loop"), ("/c/x", "loop"), ("/e/x", "loop"), ("/new/", "loop")]);
    assert!(server.ask("/twice/x").ends_with("elsewhere"));
    assert_eq!(server.targets_and_warnings().1, [3, 4, 5, 6]);
}

#[test]
fn twenty_redirects_are_followed_and_no_more() {
    let mut rules: String = (1..=20).map(|n| format!("/{} /{n}\n", n + 1)).collect();
    rules.push_str("/1 /kept.txt");
    site(&rules).on("plain").assert(&[("/20", "/kept.txt > kept.txt"), ("/21", "loop")]);
}

#[test]
fn cloudflare() {
    let site = site(
        "/kept.txt /new/
         slashless /new/
         /view /posts/a.html 200
         /blog/* /posts/:splat
         /m/*/p-:name.php /posts/:name
         /forced /new/ 301!
         /gone /404.html 404
         /plain http://other.example/
         /kept.txt /again
         /* /index.html 200",
    );
    let server = site.on("cloudflare-pages");
    server.assert(&[
        ("/kept.txt", "/new/ > new/index.html"),
        ("/slashless", "/new/ > new/index.html"),
        ("/slashless/", "404"),
        ("/view", "/posts/a > posts/a.html"),
        ("/blog", "404"),
        ("/blog/a", "/posts/a > posts/a.html"),
        ("/m/x/y/p-a.php", "/posts/a > posts/a.html"),
        ("/forced", "404"),
    ]);
    assert_eq!(server.targets_and_warnings().1, [6, 7, 8, 9, 10]);
}

#[test]
fn gitlab() {
    let site = site(
        "/kept.txt /new/
         /Old/ /new/
         /a b /new/
         /m/*/:name/end /posts/:name:unbound.html
         /blog/* /posts/:splat 200
         /forced /new/ 301!
         /noted /new/ 301 # why",
    );
    let server = site.on("gitlab-pages");
    server.assert(&[
        ("/kept.txt", "kept.txt"),
        ("/oLD?q", "/new/ > new/index.html"),
        ("/M/x/y/a/end/", "/posts/a.html > posts/a.html"),
        ("/blog/a", "posts/a.html"),
        ("/forced", "404"),
        ("/_redirects", "unpublished"),
    ]);
    assert_eq!(server.targets_and_warnings().1, [3, 6, 7]);
}

#[test]
fn rules_past_a_hosts_limit_are_dropped() {
    let literal = |count| (1..=count).map(|n| format!("/{n} /new/\n")).collect::<String>();
    for (profile, rules, last, line) in [
        ("cloudflare-pages", literal(2001), 2000, 2001),
        ("cloudflare-pages", format!("/a/* /new/\n{}", literal(200)), 99, 101),
        ("gitlab-pages", literal(1200), 1000, 1001),
    ] {
        let site = site(&rules);
        let server = site.on(profile);
        assert_eq!(server.ask(&format!("/{last}")), "/new/ > new/index.html");
        assert_eq!(server.ask(&format!("/{}", last + 1)), "404");
        assert_eq!(server.targets_and_warnings().1, [line]);
    }
    site(&literal(9000)).on("gitlab-pages").assert(&[("/1", "404")]);
}

/// A search that had to try these one by one would be given up, and answer "elsewhere".
#[test]
fn thousands_of_rules_of_each_shape_are_indexed() {
    let shapes = |n| {
        ["/a/N", "/b/N/*", "/:x/N/c", "/d-N-*", "/e id=N l=en", "/f id=N l=:l"]
            .map(|source| format!("{} /new/#{n}\n", source.replace('N', &format!("{n}"))))
    };
    let site = site(&(0..2000).flat_map(shapes).collect::<String>());
    let server = site.on("netlify");
    for link in
        ["/a/1999", "/b/1999/x", "/x/1999/c", "/d-1999-x", "/e?id=1999&l=en", "/f?id=1999&l=x"]
    {
        assert!(server.ask(link).starts_with("/new/#1999 >"), "{link}");
    }
}

#[test]
fn a_search_that_takes_too_long_is_given_up() {
    let rules: String = (0..1000).map(|n| format!("/p a{n}=:a z=1 /new/\n")).collect();
    site(&rules).on("netlify").assert(&[("/p?z=1&b=2", "404 ?"), ("/p?z=2", "404")]);
}

#[test]
fn an_oversized_rule_is_dropped() {
    let (long, placeholders, pairs) = ("a".repeat(4096), ":a".repeat(65), "a=b ".repeat(33));
    let site =
        site(&format!("/{long} /new/\n/a /{long}\n/:a /{placeholders}\n/a {pairs}/new/\n/b /new/"));
    assert_eq!(
        site.on("plain").targets_and_warnings(),
        (vec!["/new/".to_owned()], vec![1, 2, 3, 4])
    );
}

#[test]
fn generated_rules_keep_the_invariants() {
    const PIECES: [&str; 30] = [
        "/", "/", "/a", "/a", "/b", "*", "/*", ":x", "/:x", ":splat", "/:x*", "(.*)", "(", ")",
        "{", "}", "?", "#", "%", "%2F", "\u{e9}", ".html", "$1", "\\\\", "+", "..", "//", "index",
        ":", "=",
    ];
    let mut random = fastrand::Rng::with_seed(5);
    for round in 0..600 {
        let mut path = || {
            let pieces = (0..random.usize(..4)).map(|_| PIECES[random.usize(..PIECES.len())]);
            format!("/{}", pieces.collect::<String>().trim_start_matches('/'))
        };
        let rules = ["301", "200", "302!", "404", "302"].map(|status| (path(), path(), status));
        let text = match round % 3 {
            0 => rules.map(|(from, to, status)| format!("{from} {to} {status}\n")).concat(),
            1 => rules
                .map(|(from, to, _)| format!("[[redirects]]\nfrom='{from}'\nto=\"{to}\"\n"))
                .concat(),
            _ => {
                let list = rules
                    .map(|(from, to, _)| format!(r#"{{"source":"{from}","destination":"{to}"}}"#));
                format!(
                    r#"{{"rewrites":[{}],"redirects":[{}]}}"#,
                    list[2..].join(","),
                    list[..2].join(",")
                )
            }
        };
        invariants::redirect_rules(text.as_bytes());
    }
}

#[test]
fn cloudflare_drops_the_query_of_a_source() {
    let site = site("/?p=1 /new/");
    let server = site.on("cloudflare-pages");
    server.assert(&[("/", "/new/ > new/index.html")]);
    assert_eq!(server.targets_and_warnings().1, [1]);
}

#[test]
fn netlify_passes_over_a_stray_word_but_needs_a_status_before_a_condition() {
    let site = site("/p foo /new/ 200\n/q /new/ Country=nz");
    let server = site.on("netlify");
    server.assert(&[("/p", "new/index.html"), ("/q", "404")]);
    assert_eq!(server.targets_and_warnings().1, [2]);
}
