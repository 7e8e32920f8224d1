//! A link that spells out a file's path is not parsed as a URL. No result shows that.

mod common;

use common::{SERVERS, Scratch};

/// Pages that have each link, with `ending` after its path, on a line of its own.
fn site(ending: &str, rules: &str) -> Scratch {
    let starts = ["", "/", "../", "../../", "/docs/", "../docs/", "a/"];
    let paths =
        ["a", "a/", "a.html", "a/index.html", "A.html", "b", "c+d.html", "_e/f.png", "404.html"];
    let links: String = (starts.iter().flat_map(|start| paths.map(|path| [start, path].concat())))
        .map(|path| {
            let link = format!("{path}{ending}");
            format!(
                "<a href={link}#x></a>\n<img src={link}>\n<form method=post action={link}></form>\n"
            )
        })
        .collect();
    let under = |base: &str| format!("<base href={base}>\n{links}");
    Scratch::with(&[
        ("_redirects", rules),
        ("index.html", &links),
        ("404.html", &links),
        ("a/index.html", &links),
        ("a/other.html", &under("../")),
        ("insecure.html", &under("http://example.org/docs/")),
        ("elsewhere.html", &under("https://example.net/docs/")),
        ("slashless.html", &under("/docs")),
        ("a.html", "<p id=x><img src=_e/f.png>"),
        ("b.html", "<img src=_e/f.png>"),
        ("c+d.html", "<p id=x>"),
        ("_e/f.png", ""),
    ])
}

#[test]
fn a_link_has_the_findings_that_it_has_with_a_query_which_takes_the_parser() {
    let findings = |site: &Scratch, options: &str| -> Vec<String> {
        let report = site.report(options);
        let keys = ["file", "line", "severity", "rule", "move_to"];
        let findings = report["findings"].as_array().unwrap().iter();
        findings.map(|it| keys.map(|key| it[key].to_string()).join(" ")).collect()
    };
    for rules in ["/a.html /b.html 301", "/a.html /b.html 301!\n/docs/a.html /docs/b.html 301!"] {
        let sites = ["", "?q"].map(|ending| site(ending, rules));
        for server in SERVERS.into_iter().chain(["file"]) {
            let [now, then] = match server {
                "file" => ["", ""],
                _ => ["--base-url https://example.org/docs/", "--move-to /"],
            };
            for options in [
                format!("--server {server}"),
                format!("--server {server} {now}"),
                format!("--server plain {now} {then} --move-to-server {server}"),
            ] {
                let [evident, parsed] = sites.each_ref().map(|site| findings(site, &options));
                assert!(parsed.len() > 100, "{options}");
                assert!(evident == parsed, "{options}");
            }
        }
    }
}
