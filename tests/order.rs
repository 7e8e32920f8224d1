//! A check reads files out of order, and some only once for several paths. No result shows that.

mod common;

use common::Scratch;

#[test]
fn a_missing_anchor_of_a_later_page_is_found_however_the_link_is_written() {
    let site = Scratch::with(&[
        ("a.html", "<a href=z.html#here></a>\né<a href=z.html#gone></a><a href=lost.html></a>"),
        ("b.html", "<a href='z.html?a&amp;b#gone'></a><a href=z.html#gone></a>"),
        ("c.html", "<base href=d/><a href=../z.html#gone></a>"),
        ("e.html", "<a href=y.html#gone></a><a href=y.html#here></a>"),
        ("y.html", "<meta http-equiv=refresh content='0;url=z.html'>"),
        ("z.html", "<p id=here>"),
    ]);
    let report = site.report("--jobs 1");
    let places: Vec<_> = (report["findings"].as_array().unwrap().iter())
        .map(|it| format!("{} {}:{} {}", it["file"], it["line"], it["column"], it["link"]))
        .map(|place| place.replace('"', ""))
        .collect();
    assert_eq!(
        places,
        [
            "a.html 2:10 z.html#gone",
            "a.html 2:34 lost.html",
            "b.html 1:10 z.html?a&b#gone",
            "b.html 1:43 z.html#gone",
            "c.html 1:23 ../z.html#gone",
            "e.html 1:9 y.html#gone",
        ]
    );
    assert_eq!(report["summary"]["links"], 10);
}

#[test]
fn a_page_that_is_read_out_of_turn_is_checked_once_and_hides_no_earlier_link() {
    let opens = "<a href=app/x></a>";
    let site = Scratch::with(&[
        ("_redirects", "/app/* /page.html 200"),
        ("a.html", &"<a href=z.html#here></a>".repeat(100)),
        ("b.html", opens),
        ("page.html", "<img src=logo.png>"),
        ("logo.png", ""),
        ("z.html", &format!("<p id=here>{opens}<a href=gone.html></a>")),
    ]);
    let report = site.report("--jobs 1");
    let findings = report["findings"].as_array().unwrap();
    let messages: Vec<_> = findings.iter().map(|it| it["message"].as_str().unwrap()).collect();
    assert!(messages[0].ends_with("(when b.html opens this page at /app/x)"), "{messages:?}");
    assert_eq!(messages[1..], ["gone.html does not exist"]);
    assert_eq!(report["summary"]["pages"], 4);
}

#[test]
fn a_link_that_breaks_at_several_urls_of_its_page_names_the_first() {
    let site = Scratch::with(&[("logo.png", "")]);
    let (mut rules, mut links) = (String::new(), String::new());
    for page in 0..101 {
        site.write(&format!("site/p{page}.html"), "<img src=logo.png>");
        rules += &format!("/app{page}/* /p{page}.html 200\n");
        links.extend((1..8).map(|route| format!("<a href=app{page}/{route}/x></a>")));
    }
    site.write("site/_redirects", rules);
    site.write("site/index.html", links);
    for jobs in [2, 3, 16, 16, 16] {
        let report = site.report(&format!("--jobs {jobs}"));
        let findings = report["findings"].as_array().unwrap();
        let names_first =
            |it: &&serde_json::Value| it["message"].as_str().unwrap().ends_with("/1/x)");
        assert_eq!((findings.len(), findings.iter().filter(names_first).count()), (101, 101));
    }
}

#[test]
fn findings_are_in_the_order_of_their_paths() {
    let paths = ["a-b/x.html", "a.html", "a/b.html", "a/b/x.html", "a/b0.html", "a0.html"];
    let site = Scratch::with(&paths.map(|path| (path, "<img src=/x>")));
    assert_eq!(site.findings(""), paths.map(|path| format!("error missing-target {path} /x")));
}

#[test]
fn an_anchor_has_one_suggestion_whether_its_page_is_in_hand_or_not() {
    let links =
        ["usages", "u-sage", "usagess"].map(|to| format!("<a href=m.html#{to}></a>")).concat();
    let own = format!("<p id=usage>{links}");
    for files in [&[("m.html", &*own)][..], &[("a.html", &links), ("m.html", "<p id=usage>")]] {
        let report = Scratch::with(files).report("");
        let findings = report["findings"].as_array().unwrap().iter();
        let suggestions: Vec<_> = findings.map(|it| it["suggestion"].as_str()).collect();
        assert_eq!(suggestions, [Some("m.html#usage"), Some("m.html#usage"), None]);
    }
}

#[test]
fn a_link_that_depends_on_its_page_is_not_taken_for_its_neighbour() {
    let links = "<a href=?q#x></a><a href=https:?q#x></a><a href=a.html#x></a>";
    let site = Scratch::with(&[("a.html", &format!("<p id=x>{links}")), ("b.html", links)]);
    let findings = site.findings("--jobs 1 --base-url https://a.example/ --allow pinned-origin");
    assert_eq!(
        findings,
        ["error missing-anchor b.html ?q#x", "error missing-anchor b.html https:?q#x"]
    );
}

#[cfg(unix)]
#[test]
fn a_file_behind_symbolic_links_is_checked_as_its_copies_would_be() {
    let page = "<p id=v2><a href=../up.html#x></a><a href=p.html#v2></a><a href=p.html#v1></a>";
    let common = [
        ("docs/v2/p.html", page),
        ("docs/up.html", "<p id=x>"),
        ("docs/v2/p.txt", "<a href=text.html></a>"),
        ("p.html", "<a href=top.html></a>"),
        ("docs/p.html", "<a href=docs.html></a>"),
    ];
    let linked = Scratch::with(&common);
    for (link, target) in [
        ("latest", "docs/v2"),
        ("docs/stable", "../latest/"),
        ("one.html", "./latest/p.html"),
        ("text.html", "docs/v2/p.txt"),
        // Each `..` leads up from where the directory really is.
        ("docs/v2/above.html", "../p.html"),
        ("through.html", "latest/../p.html"),
    ] {
        linked.symlink(&format!("site/{link}"), target);
    }
    let copied = Scratch::with(&common);
    for path in
        ["one.html", "text.html", "through.html", "docs/v2/above.html"]
            .into_iter()
            .map(String::from)
            .chain(["latest", "docs/stable"].iter().flat_map(|top| {
                ["p.html", "p.txt", "above.html"].map(|name| format!("{top}/{name}"))
            }))
    {
        copied.write(&format!("site/{path}"), linked.read(&format!("site/{path}")));
    }
    for options in ["", "--exclude docs/v2", "--exclude latest"] {
        assert_eq!(linked.report(options), copied.report(options), "{options}");
    }
    assert!(
        linked.findings("").contains(&"error missing-target latest/p.html ../up.html#x".into())
    );
}

#[cfg(unix)]
#[test]
fn a_linked_directory_has_all_that_its_target_has_wherever_that_is() {
    let links = [
        "in/sub/p.html",
        "in/again/p.html",
        "in/dangling",
        "in/x.html",
        "out/q.html",
        "git/r.html",
    ];
    let page = links.map(|link| format!("<a href={link}></a>")).concat();
    let site = Scratch::with(&[
        ("index.html", &page),
        ("d/sub/p.html", ""),
        ("d-e/x.html", ""),
        (".git/r.html", ""),
    ]);
    site.write("elsewhere/q.html", "");
    for (link, target) in [
        ("in", "d"),
        ("d/again", "sub"),
        ("d/dangling", "gone"),
        ("out", "../elsewhere"),
        ("git", ".git"),
    ] {
        site.symlink(&format!("site/{link}"), target);
    }
    let report = site.report("");
    let findings = report["findings"].as_array().unwrap();
    let messages: Vec<_> = findings.iter().map(|it| it["message"].as_str().unwrap()).collect();
    assert_eq!(
        messages,
        ["in/dangling is a symbolic link that leads nowhere", "in/x.html does not exist"]
    );
}

#[cfg(unix)]
#[test]
fn a_file_that_is_refused_is_named_at_each_of_its_paths() {
    let site =
        Scratch::with(&[("a.html", &format!("<base href={}><a href=x>", "a/".repeat(4096)))]);
    site.symlink("site/b.html", "a.html");
    let run = site.run("check site");
    assert!(
        run.stderr.contains("a.html: refused") && run.stderr.contains("b.html: refused"),
        "{run:?}"
    );
}

#[test]
fn one_broken_link_gets_a_suggestion_for_each_directory_that_holds_it() {
    let links = "<a href=../b/Page.html></a><a href=../gone.html></a>";
    let site = Scratch::with(&[("a/p.html", links), ("b/page.html", links)]);
    let report = site.report("--jobs 1");
    let findings = report["findings"].as_array().unwrap();
    let suggestions: Vec<_> = findings.iter().map(|it| it["suggestion"].as_str()).collect();
    assert_eq!(suggestions, [Some("../b/page.html"), None, Some("page.html"), None]);
}

#[test]
fn missing_anchors_of_one_page_each_keep_their_own_message_and_suggestion() {
    let fragments = ["caf%C3%A9", "café", "instal:~:text=a", "other", "instal"];
    let links = fragments.map(|fragment| format!("<a href='b.html#{fragment}'></a>")).concat();
    let site = Scratch::with(&[("a.html", &links), ("b.html", "<p id=install>")]);
    let report = site.report("");
    let said: Vec<_> = (report["findings"].as_array().unwrap().iter())
        .map(|it| format!("{} {} {}", it["message"], it["resolved"], it["suggestion"]))
        .map(|said| said.replace('"', "").replace("b.html has no anchor ", ""))
        .collect();
    assert_eq!(
        said,
        [
            "#café /b.html#caf%C3%A9 null",
            "#café /b.html#caf%C3%A9 null",
            "#instal /b.html#instal:~:text=a b.html#install:~:text=a",
            "#other /b.html#other null",
            "#instal /b.html#instal b.html#install",
        ]
    );
    assert!(site.run("check site").stdout.contains("5 errors, 0 warnings from 3 causes"));
}
