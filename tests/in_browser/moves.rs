//! Pages that are loaded at two base URLs, and compared.

use crate::common::Scratch;
use crate::messages;

const MOVE: &str = "--base-url https://site.example/ --move-to /pr-17/ --browser";
const ABOUT: (&str, &str) = ("about.html", "<p>All about us");

fn site_with_script(script: &str) -> Scratch {
    let page = "<main></main><a href=about.html>About</a><script src=app.js></script>";
    let files = [("index.html", page), ("app.js", script), ("data.json", "{}"), ABOUT];
    Scratch::with(&files)
}

#[test]
#[ignore = "needs a browser"]
fn each_way_to_break_is_an_error_in_both_commands() {
    let at_root = "(location.pathname.length === 1)";
    let cases = [
        ("fetch(['', 'data.json'].join('/')).catch(() => {})".to_owned(), "pinned-prefix index.html /data.json"),
        (
            "fetch('.' + location.pathname + 'data.json')".to_owned(),
            "missing-target index.html /pr-17/pr-17/data.json",
        ),
        (format!("if (!{at_root}) null.render()"), "uncaught-error index.html "),
        (
            format!(
                "document.querySelector('main').append({at_root} ? 'Welcome to our site' : 'This page was not found')"
            ),
            "lost-text index.html ",
        ),
        (
            "onclick = (event) => { event.preventDefault(); history.pushState(0, '', ['', 'about'].join('/')) }"
                .to_owned(),
            "leaves-site index.html https://site.example/about",
        ),
        (
            format!("if (!{at_root}) location = location.origin"),
            "leaves-site index.html https://site.example/",
        ),
    ];
    for (script, expected) in cases {
        let site = site_with_script(&script);
        assert_eq!(site.findings(MOVE), [format!("moved error {expected}")], "{script}");
        let run = site.run(&format!("rewrite site --out out {MOVE}"));
        let rule = expected.split(' ').next().unwrap();
        assert!(run.status == 1 && run.stdout.contains(&format!("error[{rule}]")), "{run:?}");
    }
}

#[test]
#[ignore = "needs a browser"]
fn what_was_broken_before_is_not_the_fault_of_the_move() {
    let site = site_with_script(
        "fetch('gone' + '.json');
        document.querySelector('main').append(['one', 'two', 'three', 'four'][Math.floor(Math.random() * 4)].repeat(9));
        throw new Error('no route for ' + location.href + ' at ' + Date.now())",
    );
    assert_eq!(site.findings(MOVE), ["error missing-target index.html /gone.json"]);
    let run = site.run(&format!("rewrite site --out out {MOVE}"));
    assert!(run.status == 0 && run.stdout.contains("nothing fails that worked before"), "{run:?}");
}

#[test]
#[ignore = "needs a browser"]
fn a_check_loads_the_site_as_it_is_and_a_rewrite_what_it_has_written() {
    let site = Scratch::with(&[
        ("index.html", "<main></main><a href=/about.html>About</a><script src=/app.js></script>"),
        ("app.js", "document.querySelector('main').append('Welcome to our site')"),
        ABOUT,
    ]);
    assert_eq!(
        site.findings(MOVE),
        [
            "moved error leaves-site index.html https://site.example/about.html",
            "moved error lost-text index.html ",
            "moved error pinned-prefix index.html /about.html",
            "moved error pinned-prefix index.html /app.js",
        ]
    );
    assert_eq!(site.run(&format!("rewrite site --out out {MOVE}")).status, 0);
    let in_place =
        "rewrite site --base-url https://site.example/ --style relative --in-place --browser";
    assert_eq!(site.run(in_place).status, 0);
    assert_eq!(site.findings(MOVE), [""; 0]);
}

#[test]
#[ignore = "needs a browser"]
fn a_request_to_the_old_origin_stays_behind() {
    let site = site_with_script("fetch('https://site.' + 'example/data.json').catch(() => {})");
    let options = "--base-url https://site.example/ --move-to https://mirror.example/ --browser";
    assert_eq!(
        site.findings(options),
        ["moved error pinned-origin index.html https://site.example/data.json"]
    );
}

#[test]
#[ignore = "needs a browser"]
fn the_absence_of_an_external_resource_is_not_held_against_the_site() {
    let always =
        "<script src=https://cdn.example/jquery.js></script><script>$('p').show()</script>";
    let site = Scratch::with(&[("index.html", always)]);
    let report = site.report(MOVE);
    assert_eq!(messages(&report), [""; 0]);
    assert_eq!(report["summary"]["browser"]["withheld"], 1);

    let site =
        site_with_script("if (location.pathname.length > 1) fetch('https://preview.example/bar')");
    let report = site.report(MOVE);
    assert_eq!(report["summary"]["errors"], 0);
    assert!(
        messages(&report)[0].ends_with("because an external resource was withheld"),
        "{report}"
    );
}

#[test]
#[ignore = "needs a browser"]
fn a_module_does_not_load_from_disk() {
    let page = |kind| format!("<main></main><script {kind} src=app.js></script>");
    for (kind, status) in [("defer", 0), ("type=module", 1)] {
        let script = "document.querySelector('main').append('Welcome')";
        let site = Scratch::with(&[("index.html", &page(kind)), ("app.js", script)]);
        let run = site.run("rewrite site --move-to-server file --out out --browser");
        assert_eq!(
            (run.status, run.stdout.contains("lost-text")),
            (status, status == 1),
            "{run:?}"
        );
    }
}

#[test]
fn a_browser_needs_a_whole_site_that_is_written() {
    let site = site_with_script("");
    for (arguments, reason) in [
        ("site --diff", "a diff writes nothing"),
        ("site/index.html", "--browser takes a directory"),
    ] {
        let run = site.run(&format!("rewrite {arguments} --style relative --browser"));
        assert!(run.status == 2 && run.stderr.contains(reason), "{run:?}");
    }
}

#[test]
#[ignore = "needs a browser"]
#[cfg(feature = "scripts")]
fn a_frameworks_build_is_cleared_if_it_proves_to_work() {
    for (usage, status) in [("", 0), ("fetch(url('app.js'))", 1)] {
        let script = format!(r#"const rel = "modulepreload", url = (path) => "/" + path; {usage}"#);
        let site =
            Scratch::with(&[("index.html", "<script src=app.js></script>"), ("app.js", &script)]);
        assert_eq!(site.run("check site --move-to /v2/").status, 1);
        for command in ["check site", "rewrite site --out out"] {
            let run = site.run(&format!("{command} --move-to /v2/ --browser"));
            assert_eq!((run.status, run.stdout.contains("Vite")), (status, status == 1), "{run:?}");
        }
    }
}

#[test]
#[ignore = "needs a browser"]
#[cfg(feature = "scripts")]
fn nothing_is_cleared_that_the_browser_has_not_seen_to_work() {
    let build = r#"const rel = "modulepreload", url = (path) => "/" + path;"#;
    let page = "<script src=app.js></script>";
    let later = format!(r#"{build} onkeydown = () => fetch("/data.json")"#);
    let site = Scratch::with(&[
        ("index.html", page),
        ("app.js", &later),
        ("data.json", "{}"),
        ("other/index.html", page),
        ("other/app.js", build),
    ]);
    assert_eq!(
        site.findings("--move-to /v2/ --browser --browser-pages index.html"),
        [
            "moved error pinned-in-script app.js /data.json",
            "moved error pinned-in-script other/app.js /"
        ]
    );
}
